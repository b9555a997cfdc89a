name: Install repro
description: Installs this checkout on the Python that it needs, which is newer than the runner's.

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version-file: .python-version
    - shell: bash
      run: pipx install --python "$PYTHON" .
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
