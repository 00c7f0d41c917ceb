//! The Action on a live site: the baseline `last-good`, the site's issue, and both recipes under act.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::support::forge::{Forge, HEAD, TOKEN, pull_request_event};
use crate::support::history::Artifact;
use crate::support::{Project, Reply, Run, Site, assert_has, assert_lacks, page, repository};

const NIGHTLY: (&str, &str) = ("schedule", "refs/heads/main");

fn spoilt() -> Site {
    Site::healthy().without_h1("/docs")
}

/// Also gives the history that the run asks to have uploaded.
fn run(
    forge: &Forge,
    (name, reference): (&str, &str),
    mut event: Value,
    site: &Site,
) -> (Run, Option<Artifact>) {
    event["repository"] = json!({ "default_branch": "main" });
    let project = forge
        .workflow(Project::new(), &event)
        .env("GITHUB_EVENT_NAME", name)
        .env("GITHUB_REF", reference)
        .env("GITHUB_OUTPUT", "outputs");
    let temporary = project.path("").display().to_string();
    let inputs = [
        ("TOKEN", TOKEN),
        ("TARGET", "dist"),
        ("BASELINE", "last-good"),
        ("ISSUE", "true"),
    ];
    let project = inputs.iter().fold(
        project.env("RUNNER_TEMP", &temporary),
        |project, (name, value)| project.env(&format!("READYGATE_INPUT_{name}"), value),
    );
    let run = project.build("dist", site).run("action");
    let outputs = std::fs::read_to_string(project.path("outputs")).unwrap_or_default();
    let output = |name: &str| {
        outputs
            .lines()
            .find_map(|line| line.strip_prefix(name))
            .filter(|value| !value.is_empty())
    };
    let artifact = output("history-as=").map(|name| Artifact {
        files: ["last-good.json", "runs.jsonl"]
            .map(|file| {
                (
                    file.to_owned(),
                    project.read(&format!("{}/{file}", output("history=").unwrap())),
                )
            })
            .into(),
        ..Artifact::of_a_push(name, HEAD, "")
    });
    (run, artifact)
}

fn nightly(forge: &Forge, site: &Site) -> Run {
    let (run, artifact) = run(forge, NIGHTLY, json!({}), site);
    forge.state().history.artifacts.extend(artifact);
    run
}

fn states(forge: &Forge) -> Vec<String> {
    forge
        .state()
        .issues
        .iter()
        .map(|issue| issue["state"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn one_issue_is_opened_edited_closed_and_opened_again() {
    let forge = Forge::start();
    nightly(&forge, &Site::healthy())
        .exits(0)
        .prints("first good scan");
    assert!(states(&forge).is_empty());
    for (site, code, state, words) in [
        (spoilt(), 1, "open", "New: "),
        (spoilt(), 1, "open", "Standing: "),
        (Site::healthy(), 0, "closed", "Recovered: "),
        (spoilt(), 1, "open", "New: "),
    ] {
        nightly(&forge, &site).exits(code);
        assert_eq!(states(&forge), [state]);
        let body = forge.state().issues[0]["body"].to_string();
        assert_has(&body, words);
        assert_lacks(&body, "Readygate-Accept");
    }
}

#[test]
fn someone_elses_issue_is_left_alone_and_a_sites_text_stays_text() {
    let forge = Forge::start();
    nightly(&forge, &Site::healthy());
    nightly(&forge, &spoilt());
    forge.state().issues[0]["user"]["login"] = "stranger".into();
    nightly(&forge, &Site::healthy()).exits(0);
    assert_eq!(states(&forge), ["open"]);

    nightly(&forge, &Site::healthy().link("/", "/@everyone")).exits(1);
    let body = forge.state().issues[1]["body"].as_str().unwrap().to_owned();
    assert_has(&body, "`/@everyone`");
    let outside_code = body
        .split("```")
        .step_by(2)
        .flat_map(|text| text.split('`').step_by(2));
    assert_lacks(outside_code.collect::<String>(), "@everyone");
}

#[test]
fn a_pull_request_reads_the_history_and_cannot_plant_one() {
    let forge = Forge::start();
    let planted = run(&forge, NIGHTLY, json!({}), &spoilt()).1.unwrap();
    nightly(&forge, &Site::healthy()).exits(0);
    forge.state().history.artifacts.extend([
        Artifact {
            is_of_a_fork: true,
            ..planted.clone()
        },
        Artifact {
            branch: "change",
            ..planted.clone()
        },
        Artifact {
            event: "pull_request_target",
            ..planted.clone()
        },
        Artifact {
            event: "deployment_status",
            ..planted.clone()
        },
        Artifact {
            event: "deployment_status",
            branch: "",
            ..planted.clone()
        },
        Artifact {
            branch: "",
            ..planted.clone()
        },
    ]);
    let (red, artifact) = run(
        &forge,
        ("pull_request", "refs/pull/7/merge"),
        pull_request_event(),
        &spoilt(),
    );
    red.exits(1);
    assert!(artifact.is_none() && states(&forge).is_empty());

    forge.state().history.artifacts.push(Artifact {
        files: Vec::new(),
        ..planted
    });
    nightly(&forge, &spoilt()).exits(2).prints("damaged");
}

#[test]
fn a_deployment_that_names_only_a_commit_saves_if_the_default_branch_has_that() {
    let forge = Forge::start();
    let deployed = |site: &Site| {
        run(
            &forge,
            ("deployment_status", ""),
            json!({ "deployment": { "sha": HEAD } }),
            site,
        )
    };
    assert!(deployed(&Site::healthy()).1.is_none());
    forge.state().history.branched_from = HEAD;
    let saved = deployed(&Site::healthy()).1.unwrap();
    forge.state().history.artifacts.push(Artifact {
        event: "deployment_status",
        branch: "",
        ..saved
    });
    deployed(&spoilt()).0.exits(1);
}

/// Runs an example on a site that is sound, then loses a heading, and then has it again. Only the upload has a stand-in.
fn through_a_loss(example: &str, event: &str) -> (Forge, Vec<String>) {
    let (forge, home, is_spoilt) = (
        Forge::start(),
        tempfile::tempdir().unwrap(),
        Arc::new(AtomicBool::new(false)),
    );
    let project = Project::new()
        .env("ACT_DISABLE_VERSION_CHECK", "1")
        .env("HOME", home.path().to_str().unwrap());
    let (flag, deployed) = (is_spoilt.clone(), project.path("deployed"));
    let server = Site::healthy()
        .hook(move |request, reply| match &*request.path {
            "/docs" if flag.load(SeqCst) => Reply::html(page("/docs").replace("h1>", "h2>")),
            "/" => reply.with(
                "x-commit",
                std::fs::read_to_string(&deployed)
                    .unwrap_or_default()
                    .trim(),
            ),
            _ => reply,
        })
        .serve();
    for file in ["action.yml", "Cargo.toml", "action/find-binary.sh"] {
        project.write(
            &format!("gate/{file}"),
            std::fs::read(repository(file)).unwrap(),
        );
    }
    let upload = format!(
        r#"for file in last-good.json runs.jsonl; do [ ! -d "$REPORT" ] || curl -sSf -T "$REPORT/$file" "{}/store/$NAME/$file"; done"#,
        forge.server.origin
    );
    project.write("gate/action/upload/action.yml", format!("inputs: {{ name: {{}}, report: {{}} }}\nruns:\n  using: composite\n  steps:\n    - shell: bash\n      env: {{ NAME: '${{{{ inputs.name }}}}', REPORT: '${{{{ inputs.report }}}}' }}\n      run: '{upload}'\n"));
    project.write(
        "scripts/deploy",
        format!(
            "#!/bin/sh\necho \"$GITHUB_SHA\" > {}\necho {}\n",
            project.path("deployed").display(),
            server.origin
        ),
    );
    for step in ["promote", "roll-back"] {
        project.write(
            &format!("scripts/{step}"),
            format!("#!/bin/sh\necho did {step}\n"),
        );
    }
    let local = format!(
        "./gate\n        with:\n          binary: {}\n          allow-private: true\n          token: {TOKEN}\n",
        env!("CARGO_BIN_EXE_readygate")
    );
    let workflow =
        std::fs::read_to_string(repository(&format!("examples/github/{example}.yml"))).unwrap();
    project.write(
        ".github/workflows/gate.yml",
        workflow
            .replace("OWNER/readygate@main\n        with:\n", &local)
            .replace(
                "target: https://example.com",
                &format!("target: {}", server.origin),
            ),
    );
    project.write(
        "event.json",
        json!({ "ref": "refs/heads/main", "repository": { "default_branch": "main" } }).to_string(),
    );
    project.shell("chmod +x scripts/*").exits(0);
    for command in ["init -q -b main", "add .", "commit -qm first"] {
        project.git(command);
    }
    let act = format!(
        "act {event} -P ubuntu-latest=-self-hosted --action-offline-mode --no-cache-server --container-daemon-socket - -e event.json --env GITHUB_REPOSITORY=o/r --env GITHUB_API_URL={}",
        forge.api_url()
    );
    let logs = [false, true, false].map(|spoils| {
        is_spoilt.store(spoils, SeqCst);
        project.shell(&act).exits(spoils.into()).text()
    });
    assert_has(&logs[2], "Recovered: there is no H1");
    (forge, logs.into())
}

#[test]
#[ignore = "needs act"]
fn the_promotion_recipe_promotes_rolls_back_and_promotes_again() {
    let (_, logs) = through_a_loss("gate-promotion", "push");
    let done: Vec<_> = logs
        .iter()
        .map(|log| (log.contains("did promote"), log.contains("did roll-back")))
        .collect();
    assert_eq!(done, [(true, false), (false, true), (true, false)]);
}

#[test]
#[ignore = "needs act"]
fn the_watching_recipe_opens_an_issue_and_closes_it() {
    assert_eq!(
        states(&through_a_loss("production-watch", "schedule").0),
        ["closed"]
    );
}
