name: Check a pull request

on:
  workflow_dispatch:
    inputs:
      report:
        description: "The report: owner/repo#number, or a case's name"
        required: true
      repository:
        description: "The library's repository: owner/repo"
        required: true
      pull_request:
        description: The number of the pull request
        required: true

# A stranger's code runs here, in Docker. The job uses no secret, keeps no token on disk and saves no cache.
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: repro check --backend=docker --source="$GITHUB_SERVER_URL/$REPOSITORY" --pr="$NUMBER" --out=results -- "$REPORT"
        env:
          REPORT: ${{ inputs.report }}
          REPOSITORY: ${{ inputs.repository }}
          NUMBER: ${{ inputs.pull_request }}
      - if: ${{ !cancelled() && hashFiles('results/comment.md') != '' }}
        run: cat results/comment.md >> "$GITHUB_STEP_SUMMARY"
