//! The GitHub Action's logic: inputs in, one scan, then the summary, annotations, comment, upload and outputs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::Parser;
use serde_json::Value;

use super::action_inputs::{input, scan_arguments, switch};
use super::scan::{self, Args};
use super::{EXIT_MISUSE, EXIT_UNSEEN, console, fix, flags, watchdog};
use crate::engine::Fixing;
use crate::fetch::Options;
use crate::output::{annotations, markdown, readings};
use crate::policy;
use crate::publish::{GitHub, base_commit, runner};
use crate::report::Report;
use crate::sources::Places;
use crate::util::environment::variable;
use crate::util::{escape, git};

fn annotate(level: &str, message: &str) {
    // The step's outcome does not depend on its log.
    let _ = console::print(&annotations::command(
        level,
        &[("title", "readygate")],
        message,
    ));
}

pub async fn run() -> Result<u8> {
    match scan_and_publish().await {
        Err(error) => {
            watchdog::checkpoint();
            let message = format!("{error:#}");
            annotate("error", &message);
            runner::add_summary(&format!(
                "## ❌ readygate could not run\n\n{}",
                escape::code_block(&message, "")
            ))?;
            Ok(EXIT_MISUSE)
        }
        outcome => outcome,
    }
}

async fn scan_and_publish() -> Result<u8> {
    let (comment, upload) = (
        switch("comment")?.unwrap_or(true),
        switch("upload-sarif")?.unwrap_or(false),
    );
    let keeps_an_issue = switch("issue")?.unwrap_or(false);
    let event = runner::event();
    let mut args = Args::try_parse_from(scan_arguments(&event)?).map_err(|error| {
        anyhow!(
            "{}",
            error
                .to_string()
                .lines()
                .next()
                .unwrap_or_default()
                .replace("error:", "in the inputs:")
        )
    })?;
    let temporary = variable("RUNNER_TEMP").map_or_else(std::env::temp_dir, PathBuf::from);
    let folder = tempfile::Builder::new()
        .prefix("readygate-")
        .tempdir_in(temporary)
        .context("cannot make a folder for the reports")?
        .keep();
    let outputs = &mut args.outputs;
    let formats = [
        ("json", &mut outputs.json, "readygate.json"),
        ("sarif", &mut outputs.sarif, "readygate.sarif"),
        ("junit", &mut outputs.junit, "readygate.xml"),
        ("markdown", &mut outputs.markdown, "readygate.md"),
        ("html", &mut outputs.html, "readygate.html"),
    ];
    let paths = formats
        .map(|(name, path, file)| (name, path.get_or_insert_with(|| folder.join(file)).clone()));
    let github =
        GitHub::from_environment(&*flags::network(Options::default(), None)?, input("token"));
    if args.base_policy.is_none() && !args.policy.disabled {
        match base_policy(&args, &event, github.as_ref().ok(), &folder).await {
            Ok(file) => args.base_policy = file,
            Err(error) => {
                annotate(
                    "warning",
                    &format!(
                        "The base branch's policy could not be read, so a loosened or deleted one is not noticed: {error:#}"
                    ),
                );
                args.base_is_unknown = true;
            }
        }
    }
    if let Some(github) = github.as_ref().ok().filter(|_| args.changed.is_none()) {
        // Without the list, a sample is only less well aimed.
        match changed_files(github, &folder).await {
            Ok(list) => args.changed = list,
            Err(error) => {
                console::aside(&format!("The changed files could not be listed: {error:#}"))
            }
        }
    }
    let history = folder.join("history");
    let history_name = args
        .find_history(github.as_ref().ok(), history.clone())
        .await
        .context("cannot fetch the baseline `last-good`")?;
    args.find_baseline(github.as_ref().ok()).await?;
    args.token = input("token");
    if args.has_a_live_baseline() {
        args.base_commit = match &github {
            Ok(github) if event["merge_group"].is_null() => github.base_of_change().await,
            _ => base_commit::of_event(&event, Path::new("."), None).await,
        };
    }
    if switch("fix")?.unwrap_or(false) {
        for fixing in Fixing::before_a_scan(&args.settings()?).context("in the input `fix`")? {
            match fix::fix(fixing, false).await? {
                0 => {}
                // The scan then says why the directory cannot be seen.
                EXIT_UNSEEN => annotate(
                    "warning",
                    "The build could not be fixed, and is scanned as it is. The log says why.",
                ),
                _ => bail!(
                    "the build could not be fixed safely, and must not be deployed as it is. The log says why"
                ),
            }
        }
    }
    let report = scan::scan(&args, github.as_ref().ok()).await?;
    let written = paths.map(|(name, path)| {
        (
            name,
            if path.is_file() {
                path.to_string_lossy().into_owned()
            } else {
                String::new()
            },
        )
    });
    let to_save = args
        .auto
        .save_as
        .clone()
        .filter(|_| report.can_be_a_baseline());
    // The folder's name is random, so the jobs of a matrix do not overwrite each other's report.
    let to_upload = folder.file_name().filter(|_| {
        report
            .targets
            .iter()
            .any(|target| !readings::of(target).is_empty())
    });
    let to_upload = to_upload.map(|name| format!("report-{}", name.to_string_lossy()));
    let recorded = [
        runner::set_outputs(
            &[
                &results(&report)[..],
                &written,
                &[
                    ("save-as", to_save.unwrap_or_default()),
                    ("upload-as", to_upload.unwrap_or_default()),
                    ("history-as", history_name.unwrap_or_default()),
                    ("history", history.to_string_lossy().into_owned()),
                ],
            ]
            .concat(),
        ),
        runner::add_summary(&markdown::render(&report)),
        console::print(&annotations::render(&report)),
    ];
    recorded
        .into_iter()
        .filter_map(Result::err)
        .for_each(|error| annotate("warning", &format!("{error:#}")));
    let github = || {
        github
            .as_ref()
            .map_err(|_| anyhow!("the input `token` is empty, or GITHUB_REPOSITORY is not set"))
    };
    if comment {
        tell(
            "The comment was not posted, and the job summary has the report",
            async { post_comment(github()?, &report).await }.await,
        );
    }
    if keeps_an_issue {
        tell(
            "The issue was not updated, and the job summary has the report",
            async {
                github()?
                    .keep_issues(&report, input("comment-author"))
                    .await
            }
            .await,
        );
    }
    if upload {
        tell(
            "The SARIF upload failed",
            async {
                github()?
                    .upload_sarif(&report, input("sarif-ref").as_deref())
                    .await
            }
            .await,
        );
    }
    Ok(report.exit_code())
}

/// Saves the list of the pull request's files. Nothing if there is no pull request.
async fn changed_files(github: &GitHub, folder: &Path) -> Result<Option<PathBuf>> {
    let Some(names) = github.changed_files().await? else {
        return Ok(None);
    };
    let list = folder.join("changed-files.txt");
    std::fs::write(&list, names.join("\n"))?;
    Ok(Some(list))
}

async fn post_comment(github: &GitHub, report: &Report) -> Result<String> {
    match github.pull_request().await? {
        Some(pull) => {
            github
                .comment(report, Some(pull.number), input("comment-author"))
                .await
        }
        None => Ok("There is no open pull request to comment on.".into()),
    }
}

fn tell(failure: &str, outcome: Result<String>) {
    match outcome {
        Ok(done) => console::aside(&done),
        Err(error) => annotate("warning", &format!("{failure}: {error:#}")),
    }
}

/// For several sites, the lowest of each.
fn results(report: &Report) -> [(&'static str, String); 4] {
    let score = |target: &crate::report::Target| {
        target
            .snapshot
            .score
            .as_ref()
            .map(|score| score.shown.overall)
    };
    let lowest = report.targets.iter().min_by(|a, b| {
        score(a)
            .unwrap_or(-1.0)
            .total_cmp(&score(b).unwrap_or(-1.0))
    });
    [
        ("verdict", report.verdict.to_string()),
        (
            "score",
            lowest
                .and_then(score)
                .map(|score| format!("{score:.1}"))
                .unwrap_or_default(),
        ),
        (
            "band",
            lowest
                .map(|target| target.snapshot.band.to_string())
                .unwrap_or_default(),
        ),
        (
            "level",
            report
                .targets
                .iter()
                .map(|target| target.snapshot.level)
                .min()
                .flatten()
                .map(|level| level.to_string())
                .unwrap_or_default(),
        ),
    ]
}

/// Saves the policy as the pull request's base has it. Nothing if there is no pull request, or no policy there.
async fn base_policy(
    args: &Args,
    event: &Value,
    github: Option<&GitHub>,
    folder: &Path,
) -> Result<Option<PathBuf>> {
    let file = args
        .policy
        .file
        .clone()
        .unwrap_or_else(|| policy::FILE_NAME.into());
    // The checkout may lie in a folder of the workspace.
    let places = Places::find(None)?;
    let places = Places {
        repository: git::checkout_of(&places.absolute(&file))
            .unwrap_or_else(|| places.repository.clone()),
        ..places
    };
    let commit = match (
        base_commit::of_event(event, &places.repository, github).await,
        github,
    ) {
        (Some(commit), _) => Some(commit),
        (None, Some(github)) => github
            .pull_request()
            .await?
            .and_then(|pull| pull.base_commit),
        (None, None) => None,
    };
    let Some((commit, path)) = commit.zip(places.in_repository(&file)) else {
        return Ok(None);
    };
    let bytes = match git::file(&places.repository, &commit, &path) {
        Some(bytes) => Some(bytes),
        None => {
            github
                .context("the checkout lacks the base commit, and there is no token")?
                .file(&path, &commit)
                .await?
        }
    };
    let saved = folder.join("base-policy.toml");
    Ok(bytes
        .map(|bytes| std::fs::write(&saved, bytes))
        .transpose()?
        .map(|()| saved))
}
