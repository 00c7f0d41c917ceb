//! `init`, and the commands by which the product describes itself.

use crate::support::{Project, Reply, Site, assert_has, assert_lacks};

#[test]
fn init_writes_a_policy_that_passes_today_and_catches_tomorrow() {
    let (project, site) = (
        Project::new(),
        Site::healthy()
            .without_h1("/docs")
            .remove("/.well-known/api-catalog"),
    );
    project.build("dist", &site).run("init dist").exits(0);
    let policy = project.read("readygate.toml");
    assert!(
        policy.lines().count() < 30
            && policy.contains("production_url = \"https://example.com/\"")
            && !policy.contains("page/h1"),
        "{policy}"
    );
    project.scan_at("dist", "").exits(0);
    project
        .scan(
            &site.clone().naming("https://example.com").serve(),
            "--preview",
        )
        .exits(0);
    project
        .build("dist", &site.edit("/", "sameAs", "url"))
        .scan_at("dist", "")
        .exits(1);
    project.run("init dist").exits(2).prints("--force");
    project.run("init dist --force").exits(0);
    project.scan_at("dist", "").exits(0);
}

#[test]
fn init_does_not_ask_for_agents_that_some_page_shuts_out() {
    let (project, server) = (
        Project::new(),
        Site::healthy()
            .robots("User-agent: *\nDisallow: /docs")
            .serve(),
    );
    project
        .run(&format!("init {} --allow-private", server.origin))
        .exits(0);
    project.scan(&server, "").exits(0);
}

#[test]
fn init_warns_before_enshrining_something_suspect_and_writes_nothing_unseen() {
    let (project, down) = (
        Project::new(),
        Site::healthy().set("/", Reply::status(500)).serve(),
    );
    project
        .run(&format!("init {} --allow-private", down.origin))
        .exits(3);
    assert!(!project.path("readygate.toml").exists());
    project
        .build(
            "dist",
            &Site::healthy().robots("User-agent: *\nDisallow: /"),
        )
        .run("init dist")
        .exits(0)
        .prints("warning: robots.txt shuts every search and user agent out");
    assert_lacks(project.read("readygate.toml"), "block");
    project.scan_at("dist", "").exits(0);
}

#[test]
fn checks_explain_and_a_scan_name_the_same_checks() {
    let project = Project::new();
    project.run("checks --json checks.json").exits(0);
    let ids = |list: &[serde_json::Value]| {
        list.iter()
            .map(|check| check["id"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let listed = ids(project.json("checks.json").as_array().unwrap());
    assert_eq!(
        listed,
        ids(project
            .build("dist", &Site::healthy())
            .scan_at("dist", "")
            .list("checks"))
    );
    assert_eq!(project.run("checks").stdout.lines().count(), listed.len());
    project
        .run("explain discovery/api-catalog")
        .exits(0)
        .prints("RFC 9727")
        .prints("25 points");
    project
        .run("explain h1")
        .exits(2)
        .prints("did you mean `page/h1`");
}

#[test]
fn completions_offer_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Project::new()
            .run(&format!("completions {shell}"))
            .exits(0)
            .prints("base-policy");
    }
}

#[test]
fn help_says_whose_sites_to_scan() {
    for command in ["--help", "scan --help", "init --help"] {
        assert_has(
            &Project::new().run(command).exits(0).stdout,
            "own or have leave to scan",
        );
    }
}

#[test]
fn what_init_writes_allows_for_a_waiver_and_a_hidden_preview() {
    let (project, site) = (
        Project::new(),
        Site::healthy().remove("/.well-known/api-catalog"),
    );
    project.build("dist", &site).run("init dist").exits(0);
    let more = "[preview]\nhidden_by = ['robots-txt']\n[[waiver]]\ncheck = 'entity/same-as'\nreason = 'No profiles'";
    project.write("readygate.toml", project.read("readygate.toml") + more);
    let preview = site
        .edit("/", "sameAs", "url")
        .robots("User-agent: *\nDisallow: /")
        .naming("https://example.com")
        .serve();
    project.scan(&preview, "--preview").exits(0);
}
