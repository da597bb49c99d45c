name: spirolo
description: Find green tests that prove nothing. Annotates the pull request and writes a job summary.
branding:
  icon: check-circle
  color: green

inputs:
  paths:
    description: Files and folders to report on, one a line. Default is the whole repository.
    default: ""
  since:
    description: Report only what the merge base with this ref lacks. Needs `fetch-depth` 0.
    default: ""
  config:
    description: The config file. Default is the nearest `.spirolorc.jsonc`.
    default: ""
  advisory:
    description: If `true`, findings never fail the step.
    default: "false"
  python:
    description: A Python of version 3.11 or later.
    default: python3

runs:
  using: composite
  steps:
    - name: Install spirolo
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/spirolo"
        bin="$RUNNER_TEMP/spirolo/bin"
        if [[ "$RUNNER_OS" == Windows ]]; then bin="$RUNNER_TEMP/spirolo/Scripts"; fi
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - name: Check the tests
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        SINCE: ${{ inputs.since }}
        CONFIG: ${{ inputs.config }}
        ADVISORY: ${{ inputs.advisory }}
      run: |
        export PATH="$RUNNER_TEMP/spirolo/bin:$RUNNER_TEMP/spirolo/Scripts:$PATH"
        given=()
        if [[ -n "$SINCE" ]]; then given+=("--since=$SINCE"); fi
        if [[ -n "$CONFIG" ]]; then given+=("--config=$CONFIG"); fi
        if [[ "$ADVISORY" == [Tt]rue ]]; then given+=(--advisory); fi
        given+=(--)
        while IFS= read -r path; do
          if [[ -n "$path" ]]; then given+=("$path"); fi
        done <<< "$PATHS"

        # The second run reads the first one's cache, and its exit status is the step's.
        spirolo check --advisory --format=markdown "${given[@]}" >> "$GITHUB_STEP_SUMMARY"
        spirolo check --format=github "${given[@]}"
