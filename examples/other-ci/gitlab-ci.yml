# Blocks a merge request by which AI agents lose something. Each pipeline of the default branch saves the baseline.
# It needs two CI/CD variables. READYGATE_IMAGE is an image built from readygate's Dockerfile. GITLAB_TOKEN is a project
# or personal token with the `api` scope. Mask it, and do not protect it: merge requests get no protected variables.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_TAG

.readygate:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  inherit:
    default: [tags]

readygate-binary:
  extends: .readygate
  needs: []
  image: $READYGATE_IMAGE
  variables:
    GIT_STRATEGY: none
  script:
    - cp "$(command -v readygate)" readygate-bin
  artifacts:
    paths: [readygate-bin]
    expire_in: 1 hour

readygate:
  extends: .readygate
  needs: [readygate-binary]
  image: node:24
  variables:
    GIT_DEPTH: "0"
  script:
    - "(npm ci)"
    - "(npm run build)"
    - |
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
      if [ -z "$base" ] && [ "$CI_COMMIT_BRANCH" != "$CI_DEFAULT_BRANCH" ]; then
        git fetch origin "$CI_DEFAULT_BRANCH"
        base=$(git merge-base FETCH_HEAD HEAD)
        export CI_MERGE_REQUEST_DIFF_BASE_SHA="$base"
      fi
      if [ -n "$base" ]; then
        git cat-file -e "$base" || git fetch origin "$base"
        if git show "$base":readygate.toml > base-policy.toml; then base_policy=--base-policy=base-policy.toml; fi
      fi
    - "./readygate-bin scan dist --baseline auto $base_policy --json readygate.json --junit readygate.xml --gitlab code-quality.json --html readygate.html"
  after_script:
    - if [ -n "$CI_MERGE_REQUEST_IID$CI_OPEN_MERGE_REQUESTS" ]; then ./readygate-bin comment readygate.json; fi
  artifacts:
    when: always
    expire_in: 14 days # GitLab keeps those of a branch's last successful pipeline for longer.
    paths: [readygate.json, readygate.html]
    reports:
      junit: readygate.xml
      codequality: code-quality.json
