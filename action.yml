name: bpgen
description: Validate GPU and TPU cluster blueprints, and say which running jobs a pull request would kill.

inputs:
  paths:
    description: Blueprints, or folders of them, one per line.
    default: ""
  plan:
    description: The output of `terraform show -json`, to review instead of predicting the change from the blueprints.
    default: ""
  base:
    description: The git ref to compare with. By default, the commit that the pull request is merged onto.
    default: ""
  fail-on:
    description: The lowest impact level that fails the step. Leave it empty to never fail on impact.
    default: restart
  acknowledge:
    description: Changes to let through the gate, one SUBJECT or SUBJECT=LEVEL per line.
    default: ""
  check-render:
    description: Whether to fail when the committed Terraform is out of date, or has no blueprint.
    default: "true"
  output:
    description: The folder with the rendered Terraform, if it is not the default one.
    default: ""
  policy:
    description: A policy file to enforce. Keep it where the pull request cannot edit it.
    default: ""
  comment:
    description: Whether to post the review as a pull request comment, and update it on each run.
    default: "true"
  name:
    description: The comment's title. Steps with different names post separate comments.
    default: ""
  token:
    description: The token that posts the comment.
    default: ${{ github.token }}

outputs:
  impact:
    description: The worst impact level, or `unknown` if nothing could be reviewed.
    value: ${{ steps.review.outputs.impact }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install bpgen
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv bpgen
        bpgen/bin/pip install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "${GITHUB_ACTION_PATH}[action]"

    - id: review
      name: Review
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ACKNOWLEDGE: ${{ inputs.acknowledge }}
        INPUT_CHECK_RENDER: ${{ inputs.check-render }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: |
        "$RUNNER_TEMP/bpgen/bin/python" -P -m bpgen.reviews.action
