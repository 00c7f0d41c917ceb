//! The jobs for GitLab CI.

use super::shell::{in_a_subshell, path_word};
use super::{Build, Job, yaml};
use crate::util::json_value::one_or_many;
use crate::util::text::{pattern, shell_word};

const MERGE_REQUESTS: &str = r#"  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
"#;

/// Where a merge request has a pipeline of its own, only that one decides whether it may merge. So these jobs start one only
/// where every job joins it, or where the project has one already. Otherwise they have no rules, as the project's tests have none.
fn placement(existing: Option<&str>) -> String {
    let Some(existing) = existing else {
        return format!(
            "workflow:\n{}    - if: $CI_COMMIT_TAG\n\n.readygate:\n{MERGE_REQUESTS}",
            MERGE_REQUESTS
        );
    };
    let rules = if pattern(r"(?m)^[^#\n]*(merge_request_event|merge_requests|CI_MERGE_REQUEST_I)")
        .is_match(existing)
    {
        MERGE_REQUESTS
    } else {
        ""
    };
    // The file may have tags such as `!reference`, so only this key is parsed.
    let stages = pattern(r"(?m)^stages:.*(\r?\n([ \t#-].*)?)*")
        .find(existing)
        .and_then(|key| crate::parse::yaml::parse(key.as_str()).ok())
        .unwrap_or_default();
    let stages: Vec<&str> = one_or_many(&stages["stages"])
        .iter()
        .filter_map(|stage| stage.as_str())
        .filter(|stage| !stage.starts_with('.'))
        .collect();
    let stage = stages
        .first()
        .filter(|_| !stages.contains(&"test"))
        .unwrap_or(&"test");
    format!(".readygate:\n  stage: {}\n{rules}", yaml::value(stage, 4))
}

/// A job has one image, which is that of the runtime that the generator itself needs.
fn image(build: &Build) -> String {
    let runtime = ["python", "ruby", "node"]
        .into_iter()
        .find_map(|name| Some(format!("{name}:{}", build.runtimes.get(name)?)));
    runtime.unwrap_or_else(|| if build.needs_go { "golang:1" } else { "rust:1" }.into())
}

/// `existing` is the text of the project's `.gitlab-ci.yml`.
pub fn jobs(job: &Job, existing: Option<&str>) -> String {
    let Build { target, serve, .. } = &job.build;
    let options = [
        ("--serve", serve),
        ("--policy", &job.policy),
        ("--host", &job.host),
    ];
    let options = options
        .into_iter()
        .filter_map(|(flag, value)| Some(format!("{flag} {}", shell_word(value.as_ref()?))));
    let words: Vec<String> = [path_word(target)]
        .into_iter()
        .chain(options)
        .chain(serve.iter().map(|_| "--preview".into()))
        .chain(job.flags.clone())
        .collect();
    let scan = format!(
        "./readygate-bin scan {} --baseline auto $base_policy --json readygate.json --junit readygate.xml --gitlab code-quality.json --html readygate.html",
        words.join(" ")
    );
    let lacks_node = job.build.runtimes.len() > 1;
    let node = lacks_node.then(|| "apt-get update && apt-get install -y npm".to_owned());
    let scripts = [&job.build.install, &job.build.build]
        .into_iter()
        .filter(|lines| !lines.is_empty())
        .map(|lines| in_a_subshell(&lines.join("\n")));
    let steps: String = node
        .into_iter()
        .chain(scripts)
        .map(|lines| format!("    - {}\n", yaml::value(&lines, 6)))
        .collect();
    let submodules = if job.build.needs_submodules {
        "    GIT_SUBMODULE_STRATEGY: recursive\n"
    } else {
        ""
    };
    let policy = shell_word(job.policy.as_deref().unwrap_or(crate::policy::FILE_NAME));
    let (placement, image, scan) = (
        placement(existing),
        image(&job.build),
        yaml::value(&scan, 6),
    );
    format!(
        r#"# Blocks a merge request by which AI agents lose something. Each pipeline of the default branch saves the baseline.
# It needs two CI/CD variables. READYGATE_IMAGE is an image built from readygate's Dockerfile. GITLAB_TOKEN is a project
# or personal token with the `api` scope. Mask it, and do not protect it: merge requests get no protected variables.
{placement}  inherit:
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
  image: {image}
  variables:
    GIT_DEPTH: "0"
{submodules}  script:
{steps}    - |
      base=${{CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}}
      if [ -z "$base" ] && [ "$CI_COMMIT_BRANCH" != "$CI_DEFAULT_BRANCH" ]; then
        git fetch origin "$CI_DEFAULT_BRANCH"
        base=$(git merge-base FETCH_HEAD HEAD)
        export CI_MERGE_REQUEST_DIFF_BASE_SHA="$base"
      fi
      if [ -n "$base" ]; then
        git cat-file -e "$base" || git fetch origin "$base"
        if git show "$base":{policy} > base-policy.toml; then base_policy=--base-policy=base-policy.toml; fi
      fi
    - {scan}
  after_script:
    - if [ -n "$CI_MERGE_REQUEST_IID$CI_OPEN_MERGE_REQUESTS" ]; then ./readygate-bin comment readygate.json; fi
  artifacts:
    when: always
    expire_in: 14 days # GitLab keeps those of a branch's last successful pipeline for longer.
    paths: [readygate.json, readygate.html]
    reports:
      junit: readygate.xml
      codequality: code-quality.json
"#
    )
}
