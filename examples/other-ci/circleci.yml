# Replace the image with one built from readygate's Dockerfile.
version: 2.1
jobs:
  build:
    docker:
      - image: cimg/node:lts
    steps:
      - checkout
      - run: npm ci && npm run build
      - run: git fetch origin main && (git show FETCH_HEAD:readygate.toml > base-policy.toml || cp readygate.toml base-policy.toml)
      # The image has no git, and the scan needs the host's rule files and the pages' sources.
      - run: rm -rf node_modules
      - persist_to_workspace:
          root: .
          paths: [.]
  readygate:
    docker:
      - image: images.example/readygate
    steps:
      - attach_workspace:
          at: .
      - run: readygate scan dist --base-policy base-policy.toml --junit results/readygate.xml --html readygate.html
      - store_test_results:
          path: results
      - store_artifacts:
          path: readygate.html
workflows:
  gate:
    jobs:
      - build
      - readygate:
          requires: [build]
