name: ctxgate
description: Reports what a pull request makes worse in the instructions that Claude Code loads
branding:
  icon: git-pull-request
  color: orange

inputs:
  base:
    description: The branch or commit to compare with. By default, the one that the event names.
    default: ""
  path:
    description: The checkout, relative to the workspace.
    default: .
  strict:
    description: Whether a warning fails the job too.
    default: "false"
  comment:
    description: >-
      When to comment on a pull request: on-findings, always or never.
      Unless it is never, a comment that already exists is kept up to date.
    default: on-findings
  accept-label:
    description: A pull request with this label is checked under its own policy, until its next push.
    default: accept-ctxgate-policy
  token:
    description: For fetching history, reading and removing the label, and commenting.
    default: ${{ github.token }}
  comment-author:
    description: The login that the token comments as. Needed only for the token of your own GitHub App.
    default: github-actions[bot]
  binary:
    description: A ctxgate that is already on the runner, to use instead of getting one.
    default: ""
  release:
    description: The tag of a ctxgate release to download. By default, the action builds its own source.
    default: ""

outputs:
  exit-code:
    description: 0 if the change passes, 1 if it does not, 2 if it could not be checked.
    value: ${{ steps.gate.outputs.exit-code }}
  report:
    description: The path of the Markdown report.
    value: ${{ steps.gate.outputs.report }}
  sarif:
    description: >-
      The path of the SARIF report: the regressions of a pull request, and otherwise every finding.
      Empty if the change could not be checked.
    value: ${{ steps.gate.outputs.sarif }}

# Every value reaches a script through its environment, so that none is ever read as code.
runs:
  using: composite
  steps:
    - name: Download ctxgate
      if: inputs.binary == '' && inputs.release != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" download
      env:
        GH_TOKEN: ${{ inputs.token }}
        RELEASE: ${{ inputs.release }}
        RELEASE_REPOSITORY: ${{ github.action_repository || github.repository }}

    - name: Identify the source
      id: source
      if: inputs.binary == '' && inputs.release == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" key

    - name: Look for an earlier build
      id: cache
      if: steps.source.outputs.key
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/ctxgate/bin
        key: ${{ steps.source.outputs.key }}

    - name: Build ctxgate
      id: build
      if: steps.source.outputs.key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" build

    # Saved now, since the usual save at the end of the job is skipped when the gate fails.
    - name: Keep the build
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/ctxgate/bin
        key: ${{ steps.source.outputs.key }}

    - name: Check the change
      id: gate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh"
      env:
        GH_TOKEN: ${{ inputs.token }}
        INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_AUTHOR: ${{ inputs.comment-author }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_STRICT: ${{ inputs.strict }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PULL_ACTION: ${{ github.event.action }}
        PULL_NEW_LABEL: ${{ github.event.label.name == inputs.accept-label }}
        PULL_FROM_FORK: ${{ github.event.pull_request.head.repo.full_name != github.repository }}
        PULL_NUMBER: ${{ github.event.pull_request.number }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_ACCEPTED: ${{ contains(github.event.pull_request.labels.*.name, inputs.accept-label) }}
        PUSH_BEFORE: ${{ github.event.before }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
