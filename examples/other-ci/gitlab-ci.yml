# READYGATE_IMAGE is an image built from readygate's Dockerfile. GITLAB_TOKEN is a project token with the `api` scope.
build:
  stage: build
  image: node:24
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - npm ci && npm run build
  artifacts:
    paths: [dist]

readygate:
  stage: test
  image: $READYGATE_IMAGE
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - readygate scan dist --json readygate.json --junit readygate.xml --gitlab code-quality.json --html readygate.html
  after_script:
    - if [ -n "$CI_MERGE_REQUEST_IID" ]; then readygate comment readygate.json; fi
  artifacts:
    when: always
    paths: [readygate.html]
    reports:
      junit: readygate.xml
      codequality: code-quality.json
