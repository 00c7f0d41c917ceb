//! The three ways to accept a loss.

use crate::support::forge::{Forge, TOKEN, pull_request_event};
use crate::support::{Project, Run, Site, assert_has, assert_lacks};

const POLICY: &str = "# Ours.\nversion = 1\nrules = 2 # the latest\n\n[gate]\n# Keep this.\nrequire = ['discovery/robots']\n";

fn one_loss() -> Site {
    Site::manual().without_h1("/docs")
}

fn scan(project: &Project, now: &Site, flags: &str) -> Run {
    project
        .build("old", &Site::manual())
        .build("new", now)
        .scan_at("new", &format!("--baseline old --markdown out.md {flags}"))
}

fn id_of_the_loss() -> String {
    let run = scan(&Project::with_policy(POLICY), &one_loss(), "");
    run.exits(1).list("violations")[0]["id"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn an_id_accepts_its_loss_and_never_a_second() {
    let (project, id) = (Project::with_policy(POLICY), id_of_the_loss());
    let flag = format!("--accept {id}");
    scan(&project, &one_loss(), &flag)
        .exits(0)
        .prints("Accepted");
    assert_has(project.read("out.md"), "**Accepted**");
    assert_eq!(
        scan(&project, &one_loss().remove("/llms.txt"), &flag).causes(),
        ["content/llms-txt:gone"]
    );
    scan(&project, &one_loss().without_h1("/pricing"), &flag).exits(1);
    scan(&project, &Site::manual().without_h1("/pricing"), &flag)
        .exits(1)
        .prints("matches nothing");
}

#[test]
fn accept_writes_the_narrowest_waiver_and_keeps_the_comments() {
    let project = Project::with_policy(POLICY);
    scan(&project, &one_loss(), "");
    project
        .run("accept out.json --reason 'The \"hero\" is an image'")
        .exits(0)
        .prints("1 waiver added");
    let policy = project.read("readygate.toml");
    assert!(
        policy.starts_with(POLICY) && policy.contains("expires"),
        "{policy}"
    );
    project.run("accept out.json --reason again").exits(0);
    assert_eq!(project.read("readygate.toml"), policy);
    scan(&project, &one_loss(), "").exits(0);
    assert_eq!(
        scan(&project, &one_loss().without_h1("/pricing"), "").blocked(),
        ["page/h1:none /pricing"]
    );
}

#[test]
fn a_loss_that_the_policy_forbids_too_says_so_and_gets_a_waiver_that_lasts() {
    const HINT: &str = "in later runs too";
    let project = Project::with_policy(POLICY);
    assert_lacks(scan(&project, &one_loss(), "").text(), HINT);
    project.write(
        "readygate.toml",
        POLICY.replace("discovery/robots", "page/h1"),
    );
    scan(&project, &one_loss(), "").exits(1).prints(HINT);
    assert_has(project.read("out.md"), HINT);
    project.run("accept out.json --reason meant").exits(0);
    assert_lacks(project.read("readygate.toml"), "expires");
    project.scan_at("new", "").exits(0);
}

#[test]
fn accept_with_no_policy_makes_one_that_covers_a_move_and_what_follows_from_it() {
    let (project, moved) = (
        Project::new(),
        Site::manual().move_article("/guide/soil", "/soil"),
    );
    scan(&project, &moved, "").exits(1);
    project
        .run("accept out.json --reason 'Never published'")
        .exits(0);
    scan(&project, &moved, "").exits(0);
    scan(&project, &moved.move_article("/guide/light", "/light"), "").exits(1);
}

#[test]
fn prune_drops_only_the_waivers_that_have_expired_or_match_nothing() {
    let waiver = |page: &str, rest: &str| {
        format!("\n[[waiver]]\ncheck = 'page/h1'\npages = ['{page}']\n{rest}\n")
    };
    let waivers = [
        waiver("/docs", "reason = 'live'"),
        waiver("/pricing", "reason = 'idle'"),
        waiver("/docs", "reason = 'old'\nexpires = 2020-01-01"),
    ];
    let project = Project::with_policy(&format!("{POLICY}{}", waivers.concat()));
    scan(&project, &one_loss(), "").exits(0);
    project
        .run("accept out.json --prune")
        .exits(0)
        .prints("2 removed");
    assert_eq!(
        project.read("readygate.toml"),
        format!("{POLICY}{}", waivers[0])
    );
}

#[test]
fn accept_leaves_the_policy_untouched_when_it_refuses() {
    let project = Project::with_policy(&format!("name = 'shop'\n{POLICY}"));
    scan(&project, &one_loss(), "");
    for (policy, ids, cause) in [
        (format!("name = 'blog'\n{POLICY}"), "", "another site"),
        (
            format!("name = 'shop'\n{POLICY}[site]\nproduction_url = 'https://blog.example'"),
            "",
            "another site",
        ),
        (format!("{POLICY}[[waiver"), "", "readygate.toml"),
        (
            format!("name = 'shop'\n{POLICY}"),
            "0123456789ab",
            "matches nothing",
        ),
    ] {
        project.write("readygate.toml", &policy);
        project
            .run(&format!("accept out.json {ids} --reason why"))
            .exits(2)
            .prints(cause);
        assert_eq!(project.read("readygate.toml"), policy);
    }
}

#[test]
fn a_github_description_is_read_afresh_unless_the_base_branch_turns_it_off() {
    let (forge, line) = (
        Forge::start(),
        format!("Why.\r\n\r\nReadygate-Accept: {}\r\n", id_of_the_loss()),
    );
    let mut event = pull_request_event();
    event["pull_request"]["body"] = line.clone().into();
    let project = forge
        .workflow(Project::with_policy(POLICY), &event)
        .env("READYGATE_INPUT_TARGET", "new")
        .env("READYGATE_INPUT_BASELINE", "old")
        .env("RUNNER_TEMP", ".")
        .env("READYGATE_INPUT_TOKEN", TOKEN);
    project
        .build("old", &Site::manual())
        .build("new", &one_loss());
    forge.state().base_policy = Some(POLICY.into());
    project.run("action").exits(1);

    forge.state().description = line;
    project.run("action").exits(0);
    assert_has(&forge.bodies()[0], "in the description");

    forge.state().base_policy = Some(format!("{POLICY}accept_in_description = false\n"));
    project
        .run("action")
        .exits(1)
        .prints("accept_in_description");
    assert_lacks(&forge.bodies()[0], "add this line");
}

#[test]
fn a_gitlab_description_is_read_afresh() {
    let forge = Forge::start();
    let project = Project::with_policy(POLICY)
        .env("GITLAB_CI", "true")
        .env("CI_API_V4_URL", &format!("{}/api/v4", forge.server.origin))
        .env("CI_PROJECT_ID", "5")
        .env("CI_MERGE_REQUEST_IID", "7")
        .env("GITLAB_TOKEN", TOKEN);
    scan(&project, &one_loss(), "").exits(1);
    forge.state().description = format!("Readygate-Accept: {}", id_of_the_loss());
    scan(&project, &one_loss(), "").exits(0);
}

#[test]
fn prune_keeps_a_waiver_for_a_loss_that_the_report_could_not_see_and_a_comment_that_stands_apart() {
    let waivers = "\n# Losses\n\n# Since the move.\n[[waiver]]\ncheck = 'content/llms-txt'\nfault = 'gone'\nreason = 'meant'\n";
    let project = Project::with_policy(&format!("{POLICY}{waivers}"));
    assert_lacks(
        project
            .build("new", &Site::manual())
            .scan_at("new", "")
            .text(),
        "unused",
    );
    project
        .run("accept out.json --prune")
        .prints("nothing to add or remove");
    scan(&project, &Site::manual(), "").prints("unused");
    project
        .run("accept out.json --prune")
        .prints("Removed the waiver for content/llms-txt");
    assert_eq!(
        project.read("readygate.toml"),
        format!("{POLICY}\n# Losses\n")
    );
}
