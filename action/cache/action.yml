name: readygate build cache
description: Restores or saves a build from source. It stands apart so that a run with a binary fetches no other action.
inputs:
  save:
    description: true to save the folder, and anything else to restore it.
  folder:
    description: The build.
  key:
    description: A digest of its source.
runs:
  using: composite
  steps:
    - if: inputs.save != 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ inputs.folder }}
        key: ${{ inputs.key }}
    - if: inputs.save == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ inputs.folder }}
        key: ${{ inputs.key }}
