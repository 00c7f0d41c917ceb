//! Comments and SARIF uploads, against an API on loopback.

use serde_json::{Value, json};

use crate::support::forge::{FORK_TOKEN, Forge, HEAD, TOKEN, pull_request_event};
use crate::support::{Project, Reply, Site, assert_has};

/// A workflow run with a failing report in `out.json`.
fn after_scan(forge: &Forge, event: &Value) -> Project {
    let project = forge.workflow(Project::with_policy("[gate]\nmin_level = 2"), event);
    project
        .build("dist", &Site::healthy().without_h1("/docs"))
        .scan_at("dist", "")
        .exits(1);
    project
}

#[test]
fn our_comment_on_the_second_page_is_edited_and_a_pasted_marker_is_not() {
    let forge = Forge::start();
    let project = after_scan(&forge, &pull_request_event());
    project.run("comment out.json").exits(0).prints("1 created");
    let ours = forge.bodies().remove(0);
    forge.state().comments.clear();
    (0..120).for_each(|_| forge.state().add_comment("someone", &ours));
    forge.state().add_comment("github-actions[bot]", &ours);
    project.run("comment out.json").prints("1 unchanged");

    project
        .build("dist", &Site::healthy())
        .scan_at("dist", "")
        .exits(0);
    project
        .run("comment out.json")
        .exits(0)
        .prints("0 created, 1 updated");
    let bodies = forge.bodies();
    assert!(
        bodies.len() == 121
            && bodies[..120].iter().all(|body| *body == ours)
            && bodies[120].contains("readygate: pass")
    );
}

#[test]
fn each_site_has_its_own_comment() {
    let forge = Forge::start();
    let project = after_scan(&forge, &pull_request_event());
    project.run("comment out.json");
    project
        .build("blog", &Site::healthy())
        .scan_at("dist blog", "");
    project.run("comment out.json").prints("1 created");
    project
        .run("comment out.json")
        .prints("0 created, 0 updated, 2 unchanged");
}

#[test]
fn a_read_only_token_warns_and_a_missing_one_is_misuse() {
    let forge = Forge::start();
    let project = after_scan(&forge, &pull_request_event()).env("GITHUB_TOKEN", FORK_TOKEN);
    project
        .run("comment out.json")
        .exits(0)
        .prints("warning")
        .prints("read-only");
    project
        .env("GITHUB_TOKEN", "")
        .run("comment out.json")
        .exits(2)
        .prints("GITHUB_TOKEN");
    assert!(forge.bodies().is_empty());
}

#[test]
fn the_pull_request_is_found_for_each_kind_of_event() {
    let fork_run = json!({ "workflow_run": { "head_sha": HEAD, "head_branch": "change", "pull_requests": [], "head_repository": { "owner": { "login": "forker" } } } });
    let events = [
        (
            json!({ "deployment": { "sha": HEAD }, "deployment_status": {} }),
            "",
        ),
        (fork_run, ""),
        (json!({ "pull_request": { "number": 9 } }), "--pr 7"),
    ];
    for (event, flags) in events {
        let forge = Forge::start();
        forge.state().from_fork = !event["workflow_run"].is_null();
        after_scan(&forge, &event)
            .run(&format!("comment out.json {flags}"))
            .exits(0)
            .prints("pull request 7: 1 created");
    }
    after_scan(&Forge::start(), &json!({ "deployment": { "sha": "cccc" } }))
        .run("comment out.json")
        .exits(0)
        .prints("no open pull request");
}

#[test]
fn a_rate_limit_is_waited_out() {
    let forge = Forge::start();
    forge.state().limited = 2;
    after_scan(&forge, &pull_request_event())
        .run("comment out.json")
        .exits(0)
        .prints("1 created");
}

#[test]
fn a_merge_request_note_is_created_and_then_edited() {
    let forge = Forge::start();
    let project = Project::new()
        .env("CI_API_V4_URL", &format!("{}/api/v4", forge.server.origin))
        .env("CI_PROJECT_ID", "5")
        .env("CI_MERGE_REQUEST_IID", "7")
        .env("GITLAB_TOKEN", TOKEN);
    project
        .build("dist", &Site::healthy().link("/", "/close"))
        .scan_at("dist", "");
    project.run("comment out.json").prints("1 created");
    project.build("dist", &Site::healthy()).scan_at("dist", "");
    project.run("comment out.json").prints("1 updated");
    assert_eq!(forge.bodies().len(), 1);
}

#[test]
fn sarif_is_uploaded_and_github_s_errors_are_shown() {
    let forge = Forge::start();
    let project = after_scan(
        &forge,
        &json!({ "deployment": { "sha": HEAD, "ref": HEAD } }),
    )
    .env("GITHUB_REF", "");
    project
        .run("upload-sarif out.json")
        .exits(0)
        .prints("processed 1 SARIF run");
    let upload = forge.state().uploads[0].clone();
    assert_eq!(
        (&upload["ref"], &upload["commit_sha"]),
        (&json!("refs/pull/7/head"), &json!(HEAD))
    );
    assert_has(
        upload["sarif"]["runs"][0]["results"].to_string(),
        "dist/docs.html",
    );
    forge.state().processing_error = Some("Code Security must be enabled");
    project
        .run("upload-sarif out.json")
        .exits(2)
        .prints("Code Security must be enabled");
}

#[test]
fn a_large_fleet_is_uploaded_twenty_runs_at_a_time_and_shares_one_comment() {
    let forge = Forge::start();
    let project = forge.workflow(Project::new(), &pull_request_event());
    let names: Vec<String> = (0..21).map(|n| format!("site{n}")).collect();
    names
        .iter()
        .for_each(|name| Site::healthy().write(&project.path(name)));
    project.scan_at(&names.join(" "), "").exits(0);
    project.run("upload-sarif out.json").exits(0);
    project.run("comment out.json").prints("1 created");
    assert_eq!(forge.state().uploads.len(), 2);
}

#[test]
fn nothing_is_uploaded_after_an_unobserved_scan() {
    let forge = Forge::start();
    let project = forge.workflow(Project::new(), &pull_request_event());
    project
        .scan(&Site::healthy().set("/", Reply::status(500)).serve(), "")
        .exits(3);
    project
        .run("upload-sarif out.json")
        .exits(0)
        .prints("No SARIF was uploaded");
    assert!(forge.server.requests().is_empty());
}
