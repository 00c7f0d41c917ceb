name: readygate
description: Compare what AI agents get from a website before and after a change, and block the losses
branding:
  icon: check-circle
  color: green

inputs:
  target:
    description: A URL, a host or a built directory, one on each line. The default is the URL of a deployment_status event.
  serve:
    description: A shell command that starts the application at `target`. It is stopped after the scan.
  policy:
    description: The policy file. The default is readygate.toml, if it is there.
  preview:
    description: true if the target is not production. The default is true with `serve`, and for a deployment_status event that is not for production.
  production-url:
    description: Production's address, which overrides the policy's.
  host:
    description: The static host that a built directory is deployed to, which overrides the policy's.
  fix:
    description: true to run `readygate fix` on the built directory before it is scanned, and on a baseline that is a directory.
    default: "false"
  baseline:
    description: "A saved report, a URL or a directory to compare with; or auto, which needs a run on each push to the default branch; or last-good, the last scan that passed. Those two need `actions: read`. Empty is an error."
    default: none
  baseline-days:
    description: For how many days GitHub keeps a report that `baseline` auto saves. The default is the repository's setting.
  since:
    description: The commit that the baseline was built from. The default is a saved report's own, or else the pull request's base.
  headers:
    description: "Headers for the target's origin, one `Name: value` on each line."
  allow-private:
    description: true to let the target be loopback or private.
    default: "false"
  wait:
    description: Seconds to poll until the root can be observed.
  wait-for:
    description: Text, such as a commit id, that the root's headers or body must hold. Empty is an error.
    default: none
  comment:
    description: "Keep a comment on the pull request up to date. It needs `pull-requests: write`."
    default: "true"
  issue:
    description: "Keep one issue for the site, open while it has a loss. It needs `issues: write`."
    default: "false"
  accept:
    description: The ids of causes to let through in this run, with commas between them.
  comment-author:
    description: Whose earlier comment to edit, for a GitHub App's token, such as my-app[bot].
  upload-sarif:
    description: "Upload to code scanning. It needs `security-events: write`."
    default: "false"
  sarif-ref:
    description: The branch to file alerts under, for a deployment that names only a commit.
  token:
    description: For the comment, the upload, the baseline and the base branch's policy.
    default: ${{ github.token }}
  binary:
    description: A readygate binary to use in place of a release or a build.
  args:
    description: More flags for `readygate scan`. They are split as a shell would, and nothing in them is expanded.

outputs:
  verdict:
    description: pass, fail or inconclusive.
    value: ${{ steps.scan.outputs.verdict }}
  score:
    description: The overall score, or the lowest of several sites. Empty when not observed.
    value: ${{ steps.scan.outputs.score }}
  band:
    description: ready, partial, not-ready or not-observed.
    value: ${{ steps.scan.outputs.band }}
  level:
    description: The highest level that is met, from 0 to 3. Empty when not observed.
    value: ${{ steps.scan.outputs.level }}
  json:
    description: The JSON report's path.
    value: ${{ steps.scan.outputs.json }}
  sarif:
    description: The SARIF file's path. Empty when no site was seen in full.
    value: ${{ steps.scan.outputs.sarif }}
  junit:
    description: The JUnit file's path.
    value: ${{ steps.scan.outputs.junit }}
  markdown:
    description: The Markdown report's path.
    value: ${{ steps.scan.outputs.markdown }}
  html:
    description: The HTML report's path.
    value: ${{ steps.scan.outputs.html }}

runs:
  using: composite
  steps:
    - name: Find the binary
      id: binary
      shell: bash
      env:
        BINARY: ${{ inputs.binary }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/action/find-binary.sh"

    # A self-hosted runner keeps its tool cache by itself. A local action is looked for in the workspace alone.
    - name: Prepare the build cache
      id: cache
      if: steps.binary.outputs.build-key != '' && runner.environment == 'github-hosted' && !env.ACT
      shell: bash
      run: cp -R "$GITHUB_ACTION_PATH/action/cache" "$GITHUB_WORKSPACE/.readygate-cache"

    - name: Restore an earlier build
      if: steps.cache.outcome == 'success'
      uses: ./.readygate-cache
      with:
        folder: ${{ steps.binary.outputs.build-folder }}
        key: ${{ steps.binary.outputs.build-key }}

    - name: Build from source
      id: build
      if: steps.binary.outputs.build-key != ''
      shell: bash
      env:
        BUILT: ${{ steps.binary.outputs.path }}
        BUILD_FOLDER: ${{ steps.binary.outputs.build-folder }}
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"

    # Saved now, because a job that the gate fails saves nothing at its end.
    - name: Save the build
      if: steps.cache.outcome == 'success' && steps.build.outputs.fresh == 'true'
      uses: ./.readygate-cache
      with:
        save: true
        folder: ${{ steps.binary.outputs.build-folder }}
        key: ${{ steps.binary.outputs.build-key }}

    - name: Leave the workspace as it was
      if: always() && steps.cache.outcome == 'success'
      shell: bash
      run: rm -r "$GITHUB_WORKSPACE/.readygate-cache"

    - name: Scan and publish
      id: scan
      shell: bash
      env:
        READYGATE: ${{ steps.binary.outputs.path }}
        READYGATE_INPUT_TARGET: ${{ inputs.target }}
        READYGATE_INPUT_SERVE: ${{ inputs.serve }}
        READYGATE_INPUT_POLICY: ${{ inputs.policy }}
        READYGATE_INPUT_PREVIEW: ${{ inputs.preview }}
        READYGATE_INPUT_PRODUCTION_URL: ${{ inputs.production-url }}
        READYGATE_INPUT_HOST: ${{ inputs.host }}
        READYGATE_INPUT_FIX: ${{ inputs.fix }}
        READYGATE_INPUT_BASELINE: ${{ inputs.baseline }}
        READYGATE_INPUT_SINCE: ${{ inputs.since }}
        READYGATE_INPUT_HEADERS: ${{ inputs.headers }}
        READYGATE_INPUT_ALLOW_PRIVATE: ${{ inputs.allow-private }}
        READYGATE_INPUT_WAIT: ${{ inputs.wait }}
        READYGATE_INPUT_WAIT_FOR: ${{ inputs.wait-for }}
        READYGATE_INPUT_COMMENT: ${{ inputs.comment }}
        READYGATE_INPUT_ISSUE: ${{ inputs.issue }}
        READYGATE_INPUT_ACCEPT: ${{ inputs.accept }}
        READYGATE_INPUT_UPLOAD_SARIF: ${{ inputs.upload-sarif }}
        READYGATE_INPUT_COMMENT_AUTHOR: ${{ inputs.comment-author }}
        READYGATE_INPUT_SARIF_REF: ${{ inputs.sarif-ref }}
        READYGATE_INPUT_TOKEN: ${{ inputs.token }}
        READYGATE_INPUT_ARGS: ${{ inputs.args }}
      run: |
        code=0
        "$READYGATE" action || code=$?
        echo "exit-code=$code" >> "$GITHUB_OUTPUT"

    - name: Prepare to upload
      id: upload
      if: steps.scan.outputs.save-as != '' || steps.scan.outputs.history-as != '' || steps.scan.outputs.upload-as != ''
      shell: bash
      run: cp -R "$GITHUB_ACTION_PATH/action/upload" "$GITHUB_WORKSPACE/.readygate-upload"

    # A full store of artifacts refuses an upload, which is no reason to fail the check.
    - name: Save the baseline
      if: steps.upload.outcome == 'success' && steps.scan.outputs.save-as != ''
      id: baseline
      continue-on-error: true
      uses: ./.readygate-upload
      with:
        days: ${{ inputs.baseline-days }}
        name: ${{ steps.scan.outputs.save-as }}
        report: ${{ steps.scan.outputs.json }}

    - name: Save the history
      if: steps.upload.outcome == 'success' && steps.scan.outputs.history-as != ''
      id: history
      continue-on-error: true
      uses: ./.readygate-upload
      with:
        name: ${{ steps.scan.outputs.history-as }}
        report: ${{ steps.scan.outputs.history }}

    # The comment links to it.
    - name: Upload the HTML report
      if: steps.upload.outcome == 'success' && steps.scan.outputs.upload-as != ''
      continue-on-error: true
      uses: ./.readygate-upload
      with:
        name: ${{ steps.scan.outputs.upload-as }}
        report: ${{ steps.scan.outputs.html }}
        days: 14

    - name: Say that nothing was saved
      if: steps.baseline.outcome == 'failure' || steps.history.outcome == 'failure'
      shell: bash
      run: echo "::warning title=readygate::GitHub refused the upload, so later runs compare with an older report. See whether the storage for artifacts is full."

    - name: Remove what uploaded them
      if: always() && steps.upload.outcome == 'success'
      shell: bash
      run: rm -r "$GITHUB_WORKSPACE/.readygate-upload"

    - name: Give the verdict
      shell: bash
      env:
        EXIT_CODE: ${{ steps.scan.outputs.exit-code }}
      run: exit "${EXIT_CODE:-2}"
