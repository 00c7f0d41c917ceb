//! The workflow for GitHub Actions.

use super::{Build, Job, yaml};

pub const PLACEHOLDER: &str = "OWNER/readygate@main";

const CHECKOUT: &str = "actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0";
const SETUP_NODE: &str = "actions/setup-node@48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0";
const SETUP_PYTHON: &str = "actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0";
const SETUP_RUBY: &str = "ruby/setup-ruby@95ef2b042f9d7a56d8268cba8559e2842e2ad01b # v1.321.0";

/// GitHub works out what stands in `${{ }}`, even inside a YAML string.
fn value(text: &str, indent: usize) -> String {
    yaml::value(&text.replace("${{", "${{ '${{' }}"), indent)
}

pub fn workflow(job: &Job, action: &str) -> String {
    let (branch, build) = (serde_json::Value::from(&*job.default_branch), &job.build);
    let checkout = [
        (build.needs_submodules, "submodules: recursive"),
        (build.needs_history, "fetch-depth: 0"),
    ];
    let checkout: String = checkout
        .iter()
        .filter(|(is_needed, _)| *is_needed)
        .map(|(_, input)| format!("          {input}\n"))
        .collect();
    let (steps, gate) = (build_steps(build), step(job, action));
    format!(
        "\
# Blocks a pull request by which AI agents lose something.
# Each push to the default branch saves the baseline, and the weekly run renews it.
name: Agent readiness
on:
  push:
    branches: [{branch}]
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:
  schedule:
    - cron: \"17 4 * * 1\"
  workflow_dispatch:
permissions: {{}}
concurrency:
  group: readygate-${{{{ github.event.pull_request.number || github.run_id }}}}
  cancel-in-progress: true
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
{checkout}{steps}{gate}          # Only a private repository pays for storage. There, a push's baseline has to last only until the weekly run.
          baseline-days: ${{{{ !github.event.repository.private && 90 || github.event_name == 'push' && 8 || 22 }}}}
"
    )
}

fn build_steps(build: &Build) -> String {
    let setups = build.runtimes.iter().map(|(runtime, version)| {
        let (action, more) = match *runtime {
            // The runner's own copy may be some releases behind.
            "node" => (SETUP_NODE, "          check-latest: true\n"),
            "python" => (SETUP_PYTHON, ""),
            _ => (SETUP_RUBY, ""),
        };
        format!(
            "      - uses: {action}\n        with:\n          {runtime}-version: {}\n{more}",
            value(version, 0)
        )
    });
    let scripts = [("Install", &build.install), ("Build", &build.build)]
        .into_iter()
        .filter(|(_, lines)| !lines.is_empty());
    setups
        .chain(scripts.map(|(name, lines)| {
            format!(
                "      - name: {name}\n        run: {}\n",
                value(&lines.join("\n"), 10)
            )
        }))
        .collect()
}

/// The step that scans, which fits into any job that has built the site.
pub fn step(job: &Job, action: &str) -> String {
    let flags = Some(job.flags.join(" ")).filter(|flags| !flags.is_empty());
    let inputs = [
        ("target", Some(&job.build.target)),
        ("serve", job.build.serve.as_ref()),
        ("policy", job.policy.as_ref()),
        ("host", job.host.as_ref()),
        ("args", flags.as_ref()),
    ];
    let inputs: String = inputs
        .into_iter()
        .filter_map(|(name, text)| Some(format!("          {name}: {}\n", value(text?, 12))))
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
    format!("      - uses: {action}{remark}\n        with:\n{inputs}          baseline: auto\n")
}
