//! The baseline `auto`: which saved report a change is compared with, and which never.

use serde_json::{Value, json};

use crate::support::forge::{BASE, Forge, HEAD, TOKEN, pull_request_event};
use crate::support::history::Artifact;
use crate::support::{Project, Reply, Run, Site, article, assert_has, assert_lacks};

const NO_BASELINE: &str = "There is no baseline, so losses are not seen";

fn spoilt() -> Site {
    Site::healthy().without_h1("/docs")
}

fn forge() -> Forge {
    let forge = Forge::start();
    forge.state().history.commits = [
        ("newer", "Newer"),
        (BASE, "Drop a heading (#6)"),
        ("older", "Older"),
    ]
    .map(|(id, title)| (id.to_owned(), title))
    .into();
    forge
}

fn run(
    forge: &Forge,
    (name, reference): (&str, &str),
    mut event: Value,
    folder: &str,
    site: &Site,
) -> (Project, Run) {
    event["repository"] = json!({ "default_branch": "main" });
    let project = forge
        .workflow(Project::new(), &event)
        .env("GITHUB_EVENT_NAME", name)
        .env("GITHUB_REF", reference)
        .env(
            "GITHUB_WORKFLOW_REF",
            "o/r/.github/workflows/gate.yml@refs/heads/main",
        )
        .env("GITHUB_OUTPUT", "outputs");
    let inputs = [
        ("TOKEN", TOKEN),
        ("TARGET", folder),
        ("BASELINE", "auto"),
        ("ARGS", "--json out.json"),
    ];
    let project = inputs.iter().fold(project, |project, (name, value)| {
        project.env(&format!("READYGATE_INPUT_{name}"), value)
    });
    let temporary = project.path("").display().to_string();
    let project = project.env("RUNNER_TEMP", &temporary);
    let run = project.build(folder, site).run("action");
    (project, run)
}

fn name_to_save(project: &Project) -> String {
    project
        .read("outputs")
        .lines()
        .find_map(|line| line.strip_prefix("save-as="))
        .unwrap()
        .to_owned()
}

/// What a push to the default branch would upload.
fn pushed(commit: &str, folder: &str, site: &Site) -> Artifact {
    let (project, run) = run(
        &forge(),
        ("push", "refs/heads/main"),
        json!({}),
        folder,
        site,
    );
    run.exits(0).prints("This report is the baseline");
    assert_eq!(
        project.json("out.json")["targets"][0]["run"]["commit"],
        HEAD
    );
    Artifact::of_a_push(&name_to_save(&project), commit, &project.read("out.json"))
}

fn pull_request(forge: &Forge, site: &Site) -> Run {
    let (project, run) = run(
        forge,
        ("pull_request", "refs/pull/7/merge"),
        pull_request_event(),
        "dist",
        site,
    );
    assert!(run.code == 2 || name_to_save(&project).is_empty());
    run
}

#[test]
fn a_pull_request_is_compared_with_its_base_and_the_first_says_that_it_is_not() {
    let forge = forge();
    pull_request(&forge, &spoilt()).exits(0).prints(NO_BASELINE);
    let later = vec![pushed("newer", "dist", &spoilt()); 150];
    forge.state().history.artifacts =
        [vec![pushed(BASE, "dist", &Site::healthy())], later].concat();
    assert_lacks(
        pull_request(&forge, &spoilt())
            .exits(1)
            .prints("there is no H1")
            .text(),
        "The baseline is of",
    );
    pull_request(&forge, &Site::healthy())
        .exits(0)
        .prints("Agents lose nothing");
}

#[test]
fn only_the_default_branchs_own_report_of_this_site_counts() {
    let (honest, planted) = (
        pushed("older", "dist", &Site::healthy()),
        pushed(BASE, "dist", &spoilt()),
    );
    let useless = [
        Artifact {
            is_of_a_fork: true,
            ..planted.clone()
        },
        Artifact {
            branch: "change",
            ..planted.clone()
        },
        Artifact {
            event: "pull_request",
            ..planted.clone()
        },
        Artifact {
            event: "pull_request_target",
            ..planted.clone()
        },
        Artifact {
            is_expired: true,
            ..planted.clone()
        },
        Artifact {
            is_deleted: true,
            ..planted.clone()
        },
        pushed(BASE, "other/dist", &spoilt()),
    ];
    let forge = forge();
    forge.state().history.artifacts = [&[honest], &useless[..]].concat();
    pull_request(&forge, &spoilt())
        .exits(1)
        .prints("The baseline is of older, 1 commit before");
    forge.state().history.artifacts.push(planted);
    pull_request(&forge, &spoilt()).exits(0);
}

#[test]
fn the_base_is_what_was_really_built_on() {
    let forge = forge();
    forge.state().history.artifacts = vec![
        pushed(BASE, "dist", &Site::healthy()),
        pushed("newer", "dist", &spoilt()),
    ];
    // The event still names the base from before the default branch lost the heading.
    forge.state().history.merge_parents = vec!["newer", HEAD];
    pull_request(&forge, &spoilt())
        .exits(0)
        .prints("Agents lose nothing");

    forge.state().history.branched_from = BASE;
    run(
        &forge,
        ("push", "refs/heads/change"),
        json!({}),
        "dist",
        &spoilt(),
    )
    .1
    .exits(1);
}

#[test]
fn a_merge_queue_keeps_what_its_pull_requests_accepted() {
    let forge = forge();
    forge.state().history.artifacts = vec![pushed("older", "dist", &Site::healthy())];
    let reference = format!("refs/heads/gh-readonly-queue/main/pr-7-{BASE}");
    let event = json!({ "merge_group": { "base_sha": BASE, "head_ref": reference } });
    let queued = || {
        run(
            &forge,
            ("merge_group", &reference),
            event.clone(),
            "dist",
            &spoilt(),
        )
    };
    let (project, red) = queued();
    red.exits(1);
    let line = format!(
        "Readygate-Accept: {}",
        project.json("out.json")["targets"][0]["violations"][0]["id"]
            .as_str()
            .unwrap()
    );
    forge.state().earlier_description = line.clone();
    queued().1.exits(0).prints("pull request 6");
    // A rebase leaves no number in the title.
    forge.state().history.commits[1].1 = "Drop a heading";
    queued().1.exits(0).prints("pull request 6");
    forge.state().earlier_description.clear();
    forge.state().description = line;
    queued().1.exits(0).prints("the description");
}

#[test]
fn an_api_that_refuses_is_an_error_and_so_is_auto_outside_ci() {
    let forge = forge();
    forge.state().history.refuses = true;
    pull_request(&forge, &spoilt())
        .exits(2)
        .prints("actions: read");
    Project::new()
        .build("dist", &spoilt())
        .scan_at("dist", "--baseline auto")
        .exits(2)
        .prints("GitLab CI");
}

#[test]
fn gitlab_takes_the_same_jobs_report_from_the_default_branch() {
    let forge = forge();
    let merge_request = |token: &str, source_project: &str| {
        let variables = [
            ("CI_API_V4_URL", &*format!("{}/api/v4", forge.server.origin)),
            ("CI_DEFAULT_BRANCH", "main"),
            ("CI_JOB_NAME", "gate"),
            ("CI_MERGE_REQUEST_IID", "7"),
            ("CI_MERGE_REQUEST_PROJECT_ID", "5"),
            ("CI_MERGE_REQUEST_SOURCE_PROJECT_ID", source_project),
            ("CI_MERGE_REQUEST_DIFF_BASE_SHA", BASE),
            ("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", HEAD),
            ("CI_COMMIT_SHA", "merged"),
            ("GITLAB_TOKEN", token),
        ];
        let project = variables
            .iter()
            .fold(Project::new(), |project, (name, value)| {
                project.env(name, value)
            });
        let run = project
            .build("dist", &spoilt())
            .scan_at("dist", "--baseline auto");
        project.run("comment out.json");
        run
    };
    merge_request(TOKEN, "5").exits(0).prints(NO_BASELINE);
    assert_has(&forge.bodies()[0], HEAD);
    let of_the_job = |commit: &str, site: &Site| Artifact {
        name: "gate".into(),
        ..pushed(commit, "dist", site)
    };
    let planted = Artifact {
        event: "merge_request_event",
        ..of_the_job(BASE, &spoilt())
    };
    forge.state().history.artifacts = vec![
        of_the_job("older", &Site::healthy()),
        planted,
        pushed(BASE, "dist", &spoilt()),
    ];
    merge_request(TOKEN, "5")
        .exits(1)
        .prints("The baseline is of older");
    merge_request("", "5").exits(2).prints("GITLAB_TOKEN");
    merge_request("", "9").exits(3).prints("parent project");
    forge.state().history.artifacts = vec![Artifact {
        is_deleted: true,
        ..of_the_job(BASE, &Site::healthy())
    }];
    merge_request(TOKEN, "5").exits(3).prints("it has expired");
}

#[test]
fn a_renamed_folder_keeps_its_baseline_and_a_new_site_has_none() {
    let forge = forge();
    forge.state().history.artifacts = vec![pushed(BASE, "build", &Site::healthy())];
    pull_request(&forge, &spoilt())
        .exits(1)
        .prints("there is no H1");
    let another = Site::healthy()
        .naming("https://other.example")
        .set("/", Reply::html(article("/", "another")));
    pull_request(&forge, &another).exits(0).prints(NO_BASELINE);
}

#[test]
fn expired_artifacts_are_inconclusive() {
    let forge = forge();
    for folder in ["dist", "build"] {
        forge.state().history.artifacts = vec![Artifact {
            is_expired: true,
            ..pushed(BASE, folder, &Site::healthy())
        }];
        pull_request(&forge, &Site::healthy())
            .exits(3)
            .prints("expired")
            .prints("job");
    }
    forge.state().history.artifacts.clear();
    for (workflow, code) in [
        ("with:\n  baseline: 'auto'\n", 3),
        ("# baseline: auto\n", 0),
    ] {
        forge.state().base_workflow = workflow;
        pull_request(&forge, &Site::healthy()).exits(code);
    }
}

#[test]
fn a_branch_s_pipeline_on_gitlab_comments_on_its_open_merge_request() {
    let forge = forge();
    let api = format!("{}/api/v4", forge.server.origin);
    let variables = [
        ("CI_API_V4_URL", &*api),
        ("CI_PROJECT_ID", "5"),
        ("CI_PROJECT_PATH", "o/r"),
        ("CI_DEFAULT_BRANCH", "main"),
        ("CI_COMMIT_BRANCH", "change"),
        ("CI_OPEN_MERGE_REQUESTS", "upstream/r!3,o/r!7"),
        ("GITLAB_TOKEN", TOKEN),
    ];
    let project = variables
        .iter()
        .fold(Project::new(), |project, (name, value)| {
            project.env(name, value)
        });
    project.build("dist", &Site::healthy()).scan_at("dist", "");
    project.run("comment out.json").exits(0);
    assert_eq!(forge.bodies().len(), 1);
}
