//! The GitHub Action: its logic in the binary, and the real `action.yml` under act.

use serde_json::{Value, json};

use crate::support::forge::{FORK_TOKEN, Forge, HEAD, TOKEN, pull_request_event};
use crate::support::manual_in_git::SAMPLE_HTML;
use crate::support::{PRODUCTION, Project, Reply, Run, Server, Site, assert_has, repository};

const POLICY: &str = "[gate]\nmin_level = 1\n";

pub fn action(
    forge: &Forge,
    project: Project,
    event: &Value,
    inputs: &[(&str, &str)],
) -> (Project, Run) {
    let temporary = project.path("").display().to_string();
    let project = forge
        .workflow(project, event)
        .env("GITHUB_OUTPUT", "outputs")
        .env("GITHUB_STEP_SUMMARY", "summary")
        .env("RUNNER_TEMP", &temporary);
    let inputs = [("TOKEN", TOKEN), ("ALLOW_PRIVATE", "true")]
        .iter()
        .chain(inputs);
    let project = inputs.fold(project, |project, (name, value)| {
        project.env(&format!("READYGATE_INPUT_{name}"), value)
    });
    let run = project.run("action");
    (project, run)
}

#[test]
fn a_deployment_event_gives_the_target_and_says_that_it_is_a_preview() {
    let (forge, preview) = (
        Forge::start(),
        Site::healthy()
            .naming(PRODUCTION)
            .hook(|request, reply| {
                if request.header("x-bypass") == "s3cret" {
                    reply
                } else {
                    Reply::status(401)
                }
            })
            .serve(),
    );
    let event = |state: &str| json!({ "deployment": { "sha": HEAD }, "deployment_status": { "state": state, "environment": "Preview", "environment_url": preview.origin } });
    let (project, run) = action(
        &forge,
        Project::with_policy(POLICY),
        &event("success"),
        &[
            ("HEADERS", "x-bypass: s3cret\n"),
            ("ARGS", "--max-pages 2 --gitlab 'a b.json'"),
        ],
    );
    run.exits(0).prints("(preview)").prints("2 of 3 pages");
    assert_has(
        project.read("outputs"),
        "verdict=pass\nscore=100.0\nband=ready\nlevel=2\njson=",
    );
    assert!(forge.bodies().len() == 1 && project.path("a b.json").exists());
    action(&forge, Project::new(), &event("pending"), &[])
        .1
        .exits(2)
        .prints("state == 'success'");
}

#[test]
fn an_empty_target_a_bad_input_and_a_deleted_policy_are_errors() {
    let (forge, server) = (Forge::start(), Site::healthy().serve());
    action(&forge, Project::new(), &pull_request_event(), &[])
        .1
        .exits(2)
        .prints("::error title=readygate::the input `target` is empty");
    action(
        &forge,
        Project::new(),
        &pull_request_event(),
        &[("TARGET", &server.origin), ("PREVIEW", "yes")],
    )
    .1
    .exits(2)
    .prints("true or false");
    action(
        &forge,
        Project::new(),
        &pull_request_event(),
        &[("TARGET", &server.origin), ("WAIT", "soon")],
    )
    .1
    .exits(2)
    .prints("--wait");
    forge.state().base_policy = Some(POLICY.into());
    let (project, run) = action(
        &forge,
        Project::new(),
        &pull_request_event(),
        &[("TARGET", &server.origin)],
    );
    run.exits(2);
    assert_has(project.read("summary"), "is missing here");
    assert!(server.requests().is_empty());
}

/// Runs `action.yml` in a workflow. `with` is the step's inputs, as YAML flow mapping entries.
fn under_act(forge: &Forge, token: &str, with: &str) -> Run {
    let home = tempfile::tempdir().unwrap();
    let project = Project::with_policy(POLICY)
        .env("ACT_DISABLE_VERSION_CHECK", "1")
        .env("HOME", home.path().to_str().unwrap());
    for file in ["action.yml", "Cargo.toml", "action/find-binary.sh"] {
        project.write(
            &format!("gate/{file}"),
            std::fs::read(repository(file)).unwrap(),
        );
    }
    let workflow = format!(
        "on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - id: gate
        uses: ./gate
        with: {{ allow-private: true, upload-sarif: true, token: {token}, {with} }}
      - if: always()
        run: echo \"got ${{{{ steps.gate.outputs.verdict }}}},${{{{ steps.gate.outputs.score }}}},${{{{ steps.gate.outputs.band }}}},${{{{ steps.gate.outputs.level }}}}\"; head -n 1 \"${{{{ steps.gate.outputs.markdown }}}}\"
"
    );
    project.write(".github/workflows/gate.yml", workflow);
    project.write("event.json", pull_request_event().to_string());
    let git =
        "git init -q . && git add . && git -c user.name=t -c user.email=t@example.com commit -qm t";
    let act = "act pull_request -P ubuntu-latest=-self-hosted --action-offline-mode --no-cache-server --container-daemon-socket - -e event.json";
    project.shell(&format!(
        "{git} && {act} --env GITHUB_REPOSITORY=o/r --env GITHUB_API_URL={}",
        forge.api_url()
    ))
}

fn with_binary(target: &Server) -> String {
    format!(
        "binary: '{}', target: '{}'",
        env!("CARGO_BIN_EXE_readygate"),
        target.origin
    )
}

#[test]
#[ignore = "needs act"]
fn the_action_passes_comments_uploads_and_reports_a_loosened_policy() {
    let forge = Forge::start();
    forge.state().base_policy = Some("[gate]\nmin_level = 2".into());
    let server = Site::healthy().serve();
    under_act(
        &forge,
        TOKEN,
        &format!("{}, args: '--header \"x-a: $(id)\"'", with_binary(&server)),
    )
    .exits(0)
    .prints("got pass,100.0,ready,2");
    assert_has(&forge.bodies()[0], "`min_level` is lowered from 2 to 1");
    assert_eq!(
        (
            forge.state().uploads.len(),
            server.requests()[0].header("x-a")
        ),
        (1, "$(id)")
    );
}

#[test]
#[ignore = "needs act"]
fn the_action_publishes_a_regression_and_then_fails() {
    let (forge, production, preview) = (
        Forge::start(),
        Site::healthy().serve(),
        Site::healthy().without_h1("/docs").serve(),
    );
    let run = under_act(
        &forge,
        TOKEN,
        &format!(
            "{}, baseline: '{}'",
            with_binary(&preview),
            production.origin
        ),
    );
    run.exits(1)
        .prints("got fail,100.0,ready,1")
        .prints("::error file=readygate.toml,line=1");
    assert_has(&forge.bodies()[0], "there is no H1");
    assert_eq!(forge.state().uploads.len(), 1);
}

#[test]
#[ignore = "needs act"]
fn the_action_tells_an_accident_in_a_shallow_checkout_with_no_remote() {
    let (forge, home) = (Forge::start(), tempfile::tempdir().unwrap());
    let project = Project::manual_in_git("")
        .env("ACT_DISABLE_VERSION_CHECK", "1")
        .env("HOME", home.path().to_str().unwrap());
    project.run("scan old --json base.json").exits(0);
    project.edit("mkdocs.yml", "  - snippets\n", "");
    project.git("commit -qam change");
    project.drop_from("script", SAMPLE_HTML);
    project.git("clone -q --bare . server/o/r");
    project.git("clone -q --depth 1 \"file://$PWD\" job");
    project.git("-C job remote remove origin");
    for file in [
        "action.yml",
        "Cargo.toml",
        "action/find-binary.sh",
        "action/upload/action.yml",
    ] {
        project.write(
            &format!("job/gate/{file}"),
            std::fs::read(repository(file)).unwrap(),
        );
    }
    let (binary, baseline) = (env!("CARGO_BIN_EXE_readygate"), project.path("base.json"));
    let step = format!(
        "{{ uses: ./gate, with: {{ binary: '{binary}', target: site, baseline: '{}', token: {TOKEN} }} }}",
        baseline.display()
    );
    project.write("job/.github/workflows/gate.yml", format!("on: pull_request\njobs:\n  gate:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v7\n      - {step}\n"));
    project.write("event.json", pull_request_event().to_string());
    let act = "act pull_request -P ubuntu-latest=-self-hosted --action-offline-mode --no-cache-server --container-daemon-socket - --use-gitignore=false -e ../event.json";
    let environment = format!(
        "--env GITHUB_REPOSITORY=o/r --env GITHUB_API_URL={} --env GITHUB_SERVER_URL=file://{}",
        forge.api_url(),
        project.path("server").display()
    );
    project
        .shell(&format!("cp -R site job && cd job && {act} {environment}"))
        .exits(1)
        .prints("::error file=mkdocs.yml,line=3");
    assert_has(&forge.bodies()[0], "examples/water.py:1");
    assert_has(&forge.bodies()[0], "#artifacts");
}

#[test]
#[ignore = "needs act"]
fn the_action_fails_an_unobserved_site_and_uploads_nothing() {
    let (forge, server) = (
        Forge::start(),
        Site::healthy().set("/", Reply::status(401)).serve(),
    );
    under_act(&forge, TOKEN, &with_binary(&server))
        .exits(1)
        .prints("got inconclusive,,not-observed,");
    assert_has(&forge.bodies()[0], "not observed");
    assert!(forge.state().uploads.is_empty());
}

#[test]
#[ignore = "needs act"]
fn a_fork_s_token_changes_no_verdict_and_the_summary_has_the_report() {
    let (forge, server) = (Forge::start(), Site::healthy().serve());
    let run = under_act(&forge, FORK_TOKEN, &with_binary(&server));
    run.exits(0)
        .prints("got pass")
        .prints("The comment was not posted")
        .prints("Summary - ## ✅ readygate: pass");
    assert!(forge.bodies().is_empty());
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs curl and sha256sum"]
fn a_release_is_used_only_if_it_is_of_this_source_and_matches_its_checksum() {
    use sha2::Digest;
    let digest: String = sha2::Sha256::digest("binary")
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let sums = format!(
        "{digest}  readygate-{}-unknown-linux-musl\n",
        std::env::consts::ARCH
    );
    let (sums, login) = (Reply::text(sums), Reply::html("<h1>Sign in</h1>"));
    let source = Reply::text(
        Project::new()
            .shell(&format!(
                "bash {}",
                repository("action/source-digest.sh").display()
            ))
            .stdout,
    );
    for (source, sums, served, code, output) in [
        (
            source.clone(),
            sums.clone(),
            Reply::text("binary"),
            0,
            "path=",
        ),
        (source.clone(), sums.clone(), Reply::text("tampered"), 1, ""),
        (
            Reply::text(digest.clone()),
            sums.clone(),
            Reply::text("binary"),
            0,
            "build-key=",
        ),
        (source, sums, Reply::status(404), 0, "build-key="),
        (login.clone(), login.clone(), login, 0, "build-key="),
    ] {
        let folder = format!(
            "/o/readygate/releases/download/v{}/",
            env!("CARGO_PKG_VERSION")
        );
        let releases = Server::start(move |request| {
            request
                .path
                .strip_prefix(&folder)
                .map_or(Reply::status(404), |name| match name {
                    "SOURCE" => source.clone(),
                    "SHA256SUMS" => sums.clone(),
                    _ => served.clone(),
                })
        });
        let project = Project::new()
            .env("GITHUB_SERVER_URL", &releases.origin)
            .env("ACTION_REPOSITORY", "o/readygate");
        project.write("outputs", "");
        let script = format!(
            "GITHUB_OUTPUT=$PWD/outputs RUNNER_TEMP=$PWD RUNNER_TOOL_CACHE=$PWD GITHUB_ACTION_PATH={0} bash {0}/action/find-binary.sh",
            repository("").display()
        );
        project.shell(&script).exits(code);
        assert!(
            project.read("outputs").starts_with(output)
                && (code == 0 || project.read("outputs").is_empty())
        );
    }
}

#[test]
fn an_empty_baseline_is_an_error_and_the_comment_names_its_commit() {
    let (forge, server) = (Forge::start(), Site::healthy().serve());
    let with = |input| {
        action(
            &forge,
            Project::new(),
            &pull_request_event(),
            &[("TARGET", &server.origin), input],
        )
        .1
    };
    with(("BASELINE", ""))
        .exits(2)
        .prints("`baseline` is empty");
    with(("WAIT_FOR", " "))
        .exits(2)
        .prints("`wait-for` is empty");
    with(("BASELINE", "none")).exits(0);
    assert_has(&forge.bodies()[0], &format!("Commit {HEAD}"));
}

#[test]
fn an_environment_is_production_by_a_whole_word() {
    let (forge, server) = (Forge::start(), Site::healthy().serve());
    for (environment, kind) in [
        ("product-docs", "(preview)"),
        ("pre-production", "(preview)"),
        ("acme (Production)", "(production)"),
    ] {
        let event = json!({ "deployment_status": { "state": "success", "environment": environment, "environment_url": server.origin } });
        action(&forge, Project::new(), &event, &[]).1.prints(kind);
    }
}

#[test]
fn the_fix_input_fixes_both_builds_before_the_scan() {
    let (forge, project) = (Forge::start(), Project::new());
    project
        .plain_site("base/dist", &[("old/index.html", "Water")])
        .plain_site("dist", &[("new/index.html", "Water")]);
    let inputs = [
        ("TARGET", "dist"),
        ("BASELINE", "base/dist"),
        ("FIX", "true"),
        ("HOST", "netlify"),
        ("PRODUCTION_URL", PRODUCTION),
    ];
    let (project, run) = action(&forge, project, &pull_request_event(), &inputs);
    run.exits(0);
    assert_has(project.read("outputs"), "band=ready");
    assert_eq!(
        project.read("dist/_redirects"),
        "/old.md /new.md 301\n/old/ /new/ 301\n"
    );

    let of_a_url = [("TARGET", "https://example.com"), ("FIX", "true")];
    action(&forge, Project::new(), &pull_request_event(), &of_a_url)
        .1
        .exits(2)
        .prints("only a built directory");
}

#[test]
fn an_event_that_runs_on_the_default_branch_files_its_alerts_with_the_pull_request() {
    let comment = json!({ "issue": { "number": 7, "pull_request": {} } });
    let run = |number: u32, head: &str, repository: u32| json!({ "number": number, "head": { "sha": head }, "base": { "repo": { "id": repository } } });
    let of_a_run = json!({ "repository": { "id": 1 }, "workflow_run": { "head_sha": HEAD, "pull_requests": [run(3, "other", 1), run(5, HEAD, 2), run(7, HEAD, 1)] } });
    for event in [pull_request_event(), comment, of_a_run] {
        let (forge, server) = (Forge::start(), Site::healthy().serve());
        let project = forge
            .workflow(Project::with_policy(POLICY), &event)
            .env("GITHUB_REF", "refs/heads/main")
            .env("GITHUB_SHA", "main-head");
        project.scan(&server, "").exits(0);
        project.run("upload-sarif out.json").exits(0);
        let upload = forge.state().uploads[0].clone();
        assert_eq!(
            (&upload["ref"], &upload["commit_sha"]),
            (&json!("refs/pull/7/head"), &json!(HEAD))
        );
    }
}

#[test]
fn a_deployment_of_a_bare_commit_takes_its_ref_from_an_input_and_a_failed_one_fails() {
    let (forge, server) = (Forge::start(), Site::healthy().serve());
    let event = |state: &str| json!({ "deployment": { "sha": "c0ffee", "ref": "c0ffee" }, "deployment_status": { "state": state, "environment_url": server.origin } });
    let uploading = |reference: &str| {
        action(
            &forge,
            Project::with_policy(POLICY),
            &event("success"),
            &[("UPLOAD_SARIF", "true"), ("SARIF_REF", reference)],
        )
        .1
    };
    uploading("").prints("`sarif-ref`");
    uploading("main").prints("refs/heads/main");
    action(&forge, Project::new(), &event("failure"), &[])
        .1
        .exits(2)
        .prints("the deployment failed");
}

#[test]
fn an_apps_comment_is_edited_by_its_login() {
    let (forge, server) = (Forge::start(), Site::healthy().serve());
    let inputs = [("TARGET", &*server.origin), ("COMMENT_AUTHOR", "gate[bot]")];
    action(&forge, Project::new(), &pull_request_event(), &inputs);
    forge.state().comments[0]["user"]["login"] = json!("gate[bot]");
    action(&forge, Project::new(), &pull_request_event(), &inputs);
    assert_eq!(forge.bodies().len(), 1);
}

#[test]
fn a_scheduled_run_looks_for_no_pull_request() {
    let (forge, server) = (Forge::start(), Site::healthy().serve());
    action(
        &forge,
        Project::new().env("GITHUB_EVENT_NAME", "schedule"),
        &json!({}),
        &[("TARGET", &server.origin)],
    )
    .1
    .exits(0);
    assert!(forge.server.requests().is_empty());
}

#[test]
fn the_base_policy_is_found_for_a_merge_queue_and_a_checkout_in_a_folder() {
    let (forge, server, project) = (Forge::start(), Site::healthy().serve(), Project::new());
    forge.state().base_policy = Some("[gate]\nmin_level = 2".into());
    project.write("site/.git/HEAD", "");
    project.write("site/readygate.toml", POLICY);
    let event = json!({ "merge_group": { "base_sha": crate::support::forge::BASE } });
    action(
        &forge,
        project,
        &event,
        &[
            ("TARGET", &server.origin),
            ("POLICY", "site/readygate.toml"),
        ],
    )
    .1
    .prints("lowered from 2 to 1");
}

#[test]
fn the_run_of_an_older_commit_leaves_the_comment_alone() {
    let (forge, server) = (Forge::start(), Site::healthy().serve());
    let mut event = pull_request_event();
    event["pull_request"]["head"]["sha"] = json!("c0ffee");
    action(
        &forge,
        Project::new(),
        &event,
        &[("TARGET", &server.origin)],
    )
    .1
    .exits(0)
    .prints("has a newer commit");
    assert!(forge.bodies().is_empty());
}
