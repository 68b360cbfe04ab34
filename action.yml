name: Chatbot tester
description: Tests a chatbot in a web page as a person would use it, and reports on the issue that asked for the test
branding:
  icon: message-circle
  color: blue

inputs:
  target:
    description: An issue's or a page's URL, a case file or a folder; several on lines of their own
    default: ${{ github.event.issue.html_url }}
  audit:
    description: Audit in place of a plain run, which also reads the site, holds the bot's answers to it and probes the bot
    default: "false"
  github-token:
    description: Reads the issue and comments on it; needs the permission issues:write
    default: ${{ github.token }}
  password:
    description: The value of CHATBOT-TEST-PASSWORD, for a case that signs in; an issue's case gets it only with allowed-hosts
  allowed-hosts:
    description: The only hosts on which pages open and passwords are typed, separated by commas
  allowed-secrets:
    description: Variables that an issue may name besides those that begin with CHATBOT-TEST-
  results-repo:
    description: The repository that keeps the history, as owner/name
  results-token:
    description: A token that may write to the contents of the results repository
  allow-partial:
    description: Let the step pass on the verdict PARTIAL
    default: "false"
  dry-run:
    description: Post no comment and add nothing to the history
    default: "false"

outputs:
  verdict:
    description: PASSED, PARTIAL, FAILED or BLOCKED; the worst if there are several cases, and empty if none ran
    value: ${{ steps.test.outputs.verdict }}
  fault:
    description: bot, case, tester or judge; empty for a pass
    value: ${{ steps.test.outputs.fault }}
  findings:
    description: The number of findings in all cases, whatever their severity
    value: ${{ steps.test.outputs.findings }}
  major-findings:
    description: The number of findings that make a run FAILED
    value: ${{ steps.test.outputs.major-findings }}
  minor-findings:
    description: The number of findings that make a run PARTIAL
    value: ${{ steps.test.outputs.minor-findings }}
  review-findings:
    description: The number of findings that are left for a person to decide
    value: ${{ steps.test.outputs.review-findings }}
  exit-code:
    description: The exit code of chatbot-tester
    value: ${{ steps.test.outputs.exit-code }}
  folder:
    description: The folder that holds the report, the result and any screenshots
    value: ${{ steps.test.outputs.folder }}
  report:
    description: The path of the whole Markdown report
    value: ${{ steps.test.outputs.report }}
  result:
    description: The path of the JSON result
    value: ${{ steps.test.outputs.result }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" key
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
    - if: steps.source.outputs.key != ''
      uses: actions/cache/restore@v4
      id: cache
      with:
        path: ${{ runner.temp }}/chatbot-tester
        key: ${{ steps.source.outputs.key }}
    - if: steps.source.outputs.key != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" build
    # Saved now, because the usual saving at the job's end is skipped when the test fails.
    - if: steps.source.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/chatbot-tester
        key: ${{ steps.source.outputs.key }}
    - id: test
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_AUDIT: ${{ inputs.audit }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_PASSWORD: ${{ inputs.password }}
        INPUT_ALLOWED_HOSTS: ${{ inputs.allowed-hosts }}
        INPUT_ALLOWED_SECRETS: ${{ inputs.allowed-secrets }}
        INPUT_RESULTS_REPO: ${{ inputs.results-repo }}
        INPUT_RESULTS_TOKEN: ${{ inputs.results-token }}
        INPUT_ALLOW_PARTIAL: ${{ inputs.allow-partial }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
