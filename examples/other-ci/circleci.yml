# Replace the image with one built from readygate's Dockerfile.
version: 2.1
jobs:
  build:
    docker:
      - image: cimg/node:lts
    steps:
      - checkout
      - run: npm ci && npm run build
      - persist_to_workspace:
          root: .
          paths: [dist, readygate.toml]
  readygate:
    docker:
      - image: images.example/readygate
    steps:
      - attach_workspace:
          at: .
      - run: readygate scan dist --junit results/readygate.xml --html readygate.html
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
