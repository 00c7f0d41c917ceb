name: readygate upload
description: Keeps a report as an artifact. It stands apart so that a run which uploads nothing fetches no other action.
inputs:
  name:
    description: The artifact's name.
  report:
    description: The report's file, or a history's folder.
  days:
    description: How long it is kept. Empty is the repository's setting.
runs:
  using: composite
  steps:
    - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ inputs.name }}
        path: ${{ inputs.report }}
        retention-days: ${{ inputs.days }}
        overwrite: true
        if-no-files-found: error
