name: repro check
description: >-
  On pull_request, runs the change's own tests on its base and its head. On workflow_run, posts that answer as a comment.

runs:
  using: composite
  steps:
    - if: github.event_name != 'pull_request' && github.event_name != 'workflow_run'
      shell: bash
      run: echo "Use this action on pull_request or workflow_run, and never on pull_request_target." >&2 && exit 2
    - shell: bash
      run: pipx install "$GITHUB_ACTION_PATH"

    # A stranger's code runs in these steps. They pass it no token, and save no cache.
    - if: github.event_name == 'pull_request'
      uses: actions/checkout@v5
      with:
        path: repro-source
        fetch-depth: 0
        submodules: true
        persist-credentials: false
    - if: github.event_name == 'pull_request'
      shell: bash
      # GitHub checks out its trial merge, whose first parent is the target.
      run: |
        printf '%s\n' "$TITLE" "$BODY" > repro-description.txt
        repro check --source=repro-source --base='HEAD^' --head=HEAD --description=repro-description.txt \
          --backend=docker --gate --json > repro-answer.json
      env:
        TITLE: ${{ github.event.pull_request.title }}
        BODY: ${{ github.event.pull_request.body }}
    - if: ${{ !cancelled() && github.event_name == 'pull_request' }}
      shell: bash
      run: repro comment repro-answer.json >> "$GITHUB_STEP_SUMMARY"
    - if: ${{ !cancelled() && github.event_name == 'pull_request' }}
      uses: actions/upload-artifact@v4
      with:
        name: repro-answer
        path: repro-answer.json

    # These have a token that can write, and run nothing of the pull request's.
    - if: github.event_name == 'workflow_run'
      uses: actions/download-artifact@v5
      with:
        name: repro-answer
        path: ${{ runner.temp }}/repro-answer
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ github.token }}
    - if: github.event_name == 'workflow_run'
      shell: bash
      run: repro comment "$RUNNER_TEMP/repro-answer/repro-answer.json" --post="$GITHUB_EVENT_PATH"
      env:
        GITHUB_TOKEN: ${{ github.token }}
