name: repro
description: >-
  On pull_request, runs the change's own tests on its base and its head. On issues, reproduces the issue.
  On workflow_run, or with `post`, posts that answer as a comment.

inputs:
  post:
    description: For an issue, set this in a second job, which posts what the first one found.
    default: "false"

runs:
  using: composite
  steps:
    - if: ${{ !contains(fromJSON('["pull_request", "workflow_run", "issues"]'), github.event_name) }}
      shell: bash
      run: echo "Use this action on pull_request, workflow_run or issues, and never on pull_request_target." >&2 && exit 2
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.15"
        # The caller's later steps keep their own Python.
        update-environment: false
    - shell: bash
      run: pipx install --python "$PYTHON" "$GITHUB_ACTION_PATH"
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}

    # A stranger's code runs in these steps, in containers that get no token. They save no cache.
    - if: github.event_name == 'pull_request'
      uses: actions/checkout@v5
      with:
        fetch-depth: 0
        submodules: true
        persist-credentials: false
    - if: github.event_name == 'pull_request'
      shell: bash
      run: repro check --pr="$NUMBER" --description=<(printf '%s\n' "$TITLE" "$BODY") --gate --json > "$RUNNER_TEMP/repro-answer.json"
      env:
        NUMBER: ${{ github.event.pull_request.number }}
        TITLE: ${{ github.event.pull_request.title }}
        BODY: ${{ github.event.pull_request.body }}
    - if: github.event_name == 'issues' && inputs.post != 'true'
      shell: bash
      # That an issue is not reproduced is an answer too.
      run: repro try "$GITHUB_REPOSITORY#$NUMBER" --json > "$RUNNER_TEMP/repro-answer.json" || test -s "$RUNNER_TEMP/repro-answer.json"
      env:
        NUMBER: ${{ github.event.issue.number }}
        GITHUB_TOKEN: ${{ github.token }}
    - if: ${{ !cancelled() && github.event_name != 'workflow_run' && inputs.post != 'true' }}
      shell: bash
      run: repro comment "$RUNNER_TEMP/repro-answer.json" >> "$GITHUB_STEP_SUMMARY"
    - if: ${{ !cancelled() && github.event_name != 'workflow_run' && inputs.post != 'true' }}
      uses: actions/upload-artifact@v6
      with:
        name: repro-answer
        path: ${{ runner.temp }}/repro-answer.json

    # These have a token that can write, and run nothing of a stranger's.
    - if: github.event_name == 'workflow_run' || (github.event_name == 'issues' && inputs.post == 'true')
      uses: actions/download-artifact@v7
      with:
        name: repro-answer
        path: ${{ runner.temp }}/repro-answer
        run-id: ${{ github.event.workflow_run.id || github.run_id }}
        github-token: ${{ github.token }}
    - if: github.event_name == 'workflow_run' || (github.event_name == 'issues' && inputs.post == 'true')
      shell: bash
      run: repro comment "$RUNNER_TEMP/repro-answer/repro-answer.json" --post="$GITHUB_EVENT_PATH"
      env:
        GITHUB_TOKEN: ${{ github.token }}
