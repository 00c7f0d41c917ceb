# READYGATE_REPOSITORY is a pipeline variable with the Git address of readygate.
pr: [main]
pool:
  vmImage: ubuntu-latest
steps:
  - script: npm ci && npm run build
    displayName: Build
  - script: cargo install --locked --git "$READYGATE_REPOSITORY"
    displayName: Install readygate
  - script: readygate scan dist --junit TEST-readygate.xml
    displayName: Agent readiness
  - task: PublishTestResults@2
    condition: succeededOrFailed()
    inputs:
      testResultsFormat: JUnit
      testResultsFiles: TEST-readygate.xml
