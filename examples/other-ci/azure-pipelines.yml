# READYGATE_REPOSITORY is a pipeline variable with the Git address of readygate.
# Azure Repos ignores `pr`. There, add this pipeline to the branch's build validation policy.
pr: [main]
pool:
  vmImage: ubuntu-latest
steps:
  - checkout: self
    fetchDepth: 2 # the merge, and the base branch as its first parent
  - script: npm ci && npm run build
    displayName: Build
  - script: cargo install --locked --git "$READYGATE_REPOSITORY" readygate
    displayName: Install readygate
  - script: |
      if git show HEAD^:readygate.toml > base-policy.toml; then set -- --base-policy base-policy.toml; fi
      readygate scan dist "$@" --junit TEST-readygate.xml
    displayName: Agent readiness
  - task: PublishTestResults@2
    condition: succeededOrFailed()
    inputs:
      testResultsFormat: JUnit
      testResultsFiles: TEST-readygate.xml
