//! The workflow files themselves.

use super::{Build, Runtime};
use crate::util::text::shell_word;

pub const PLACEHOLDER: &str = "OWNER/readygate@main";
const CHECKOUT: &str = "actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0";

/// Its paths and commands are from the repository's top.
pub struct Job {
    pub build: Build,
    /// If it is not the usual file.
    pub policy: Option<String>,
    pub host: Option<String>,
    /// More for `scan`.
    pub flags: Vec<String>,
    pub default_branch: String,
}

/// A JSON string is a YAML string too.
fn yaml(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || " ./-_&:@".contains(c))
        && !text.contains(": ")
        && !text.ends_with([':', ' ']);
    if is_plain {
        text.to_owned()
    } else {
        serde_json::Value::from(text).to_string()
    }
}

pub fn github(job: &Job, action: &str) -> String {
    let Build {
        commands,
        target,
        serve,
        ..
    } = &job.build;
    let steps: String = commands
        .iter()
        .map(|command| format!("      - run: {}\n", yaml(command)))
        .collect();
    let flags = Some(job.flags.join(" ")).filter(|flags| !flags.is_empty());
    let inputs = [
        ("target", Some(target)),
        ("serve", serve.as_ref()),
        ("policy", job.policy.as_ref()),
        ("host", job.host.as_ref()),
        ("args", flags.as_ref()),
    ];
    let inputs: String = inputs
        .into_iter()
        .filter_map(|(name, value)| Some(format!("          {name}: {}\n", yaml(value?))))
        .collect();
    let is_pinned = action
        .rsplit('@')
        .next()
        .is_some_and(|commit| commit.len() == 40);
    let remark = if is_pinned {
        ""
    } else {
        " # zizmor: ignore[unpinned-uses]"
    };
    let branch = yaml(&job.default_branch);
    format!(
        "\
# Blocks a pull request by which AI agents lose something. Each push to the default branch saves the baseline.
name: Agent readiness
on:
  push:
    branches: [{branch}]
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:
permissions: {{}}
jobs:
  readygate:
    runs-on: ubuntu-latest
    permissions:
      actions: read # for the baseline
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: {CHECKOUT}
        with:
          persist-credentials: false
{steps}      - uses: {action}{remark}
        with:
{inputs}          baseline: auto
"
    )
}

pub fn gitlab(job: &Job) -> String {
    let Build {
        commands,
        target,
        serve,
        runtime,
        ..
    } = &job.build;
    let image = if *runtime == Runtime::Python {
        "python:3.13"
    } else {
        "node:24"
    };
    let options = [
        ("--serve", serve),
        ("--policy", &job.policy),
        ("--host", &job.host),
    ];
    let options = options
        .into_iter()
        .filter_map(|(flag, value)| Some(format!("{flag} {}", shell_word(value.as_ref()?))));
    let words: Vec<String> = [shell_word(target)]
        .into_iter()
        .chain(options)
        .chain(serve.iter().map(|_| "--preview".into()))
        .chain(job.flags.clone())
        .collect();
    let scan = yaml(&format!(
        "./readygate-bin scan {} --baseline auto $base_policy --json readygate.json --junit readygate.xml --gitlab code-quality.json --html readygate.html",
        words.join(" ")
    ));
    // A command may change folder.
    let steps: String = commands
        .iter()
        .map(|command| format!("    - {}\n", yaml(&format!("({command})"))))
        .collect();
    let policy = shell_word(job.policy.as_deref().unwrap_or(crate::policy::FILE_NAME));
    format!(
        r#"# Blocks a merge request by which AI agents lose something. Each pipeline of the default branch saves the baseline.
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
  image: {image}
  script:
{steps}    - |
      base=${{CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}}
      if [ -n "$base" ]; then
        git cat-file -e "$base" || git fetch --depth 1 origin "$base"
        if git show "$base":{policy} > base-policy.toml; then base_policy=--base-policy=base-policy.toml; fi
      fi
    - {scan}
  after_script:
    - if [ -n "$CI_MERGE_REQUEST_IID" ]; then ./readygate-bin comment readygate.json; fi
  artifacts:
    when: always
    expire_in: 90 days
    paths: [readygate.json, readygate.html]
    reports:
      junit: readygate.xml
      codequality: code-quality.json
"#
    )
}
