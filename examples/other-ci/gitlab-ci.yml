# Blocks a merge request by which AI agents lose something. Each pipeline of the default branch saves the baseline.
# It needs two CI/CD variables. READYGATE_IMAGE is an image built from readygate's Dockerfile. GITLAB_TOKEN is a project
# or personal token with the `api` scope. Mask it, and do not protect it: merge requests get no protected variables.
.readygate:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

readygate-binary:
  extends: .readygate
  image: $READYGATE_IMAGE
  script:
    - cp "$(command -v readygate)" readygate-bin
  artifacts:
    paths: [readygate-bin]
    expire_in: 1 day

readygate:
  extends: .readygate
  needs: [readygate-binary]
  image: node:24
  script:
    - "(npm ci)"
    - "(npm run build)"
    - |
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
      if [ -n "$base" ]; then
        git cat-file -e "$base" || git fetch --depth 1 origin "$base"
        if git show "$base":readygate.toml > base-policy.toml; then base_policy=--base-policy=base-policy.toml; fi
      fi
    - "./readygate-bin scan dist --baseline auto $base_policy --json readygate.json --junit readygate.xml --gitlab code-quality.json --html readygate.html"
  after_script:
    - if [ -n "$CI_MERGE_REQUEST_IID" ]; then ./readygate-bin comment readygate.json; fi
  artifacts:
    when: always
    expire_in: 90 days
    paths: [readygate.json, readygate.html]
    reports:
      junit: readygate.xml
      codequality: code-quality.json
