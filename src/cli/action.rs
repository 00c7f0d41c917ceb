//! The GitHub Action's logic: inputs in, one scan, then the summary, annotations, comment, upload and outputs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Parser;
use serde_json::Value;

use super::scan::{self, Args};
use super::{EXIT_MISUSE, Interrupted, console, fix, flags};
use crate::engine::Fixing;
use crate::fetch::Options;
use crate::files;
use crate::output::{annotations, escape, markdown};
use crate::policy;
use crate::publish::{GitHub, runner, variable};
use crate::report::Report;

fn variable_of(input: &str) -> String {
    format!("READYGATE_INPUT_{}", input.to_uppercase().replace('-', "_"))
}

fn input(name: &str) -> Option<String> {
    variable(&variable_of(name))
}

/// For an input without which the gate would pass more. Its default is `none`, so an empty one is a slip.
fn safeguard(name: &str) -> Result<Option<String>> {
    let is_empty = input(name).is_none() && std::env::var_os(variable_of(name)).is_some();
    ensure!(
        !is_empty,
        "the input `{name}` is empty; check any step output that fills it, or give `none`"
    );
    Ok(input(name).filter(|value| value != "none"))
}

fn switch(name: &str) -> Result<Option<bool>> {
    input(name)
        .map(|value| {
            value
                .to_lowercase()
                .parse()
                .map_err(|_| anyhow!("the input `{name}` must be true or false"))
        })
        .transpose()
}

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
        Err(error) if !error.is::<Interrupted>() => {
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
    if args.base_policy.is_none() && !args.no_policy {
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
    if switch("fix")?.unwrap_or(false) {
        for fixing in Fixing::before_a_scan(&args.settings()?).context("in the input `fix`")? {
            if fix::fix(fixing, false).await? != 0 {
                annotate(
                    "warning",
                    "The build could not be fixed, and is scanned as it is. The log says why.",
                );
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
    let recorded = [
        runner::set_outputs(&[&results(&report)[..], &written].concat()),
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
    if upload {
        tell(
            "The SARIF upload failed",
            async { github()?.upload_sarif(&report).await }.await,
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
        Some(pull) => github.comment(report, Some(pull.number), None).await,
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
    let score =
        |target: &crate::report::Target| target.score.as_ref().map(|score| score.shown.overall);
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
                .map(|target| target.band.to_string())
                .unwrap_or_default(),
        ),
        (
            "level",
            report
                .targets
                .iter()
                .map(|target| target.level)
                .min()
                .flatten()
                .map(|level| level.to_string())
                .unwrap_or_default(),
        ),
    ]
}

fn scan_arguments(event: &Value) -> Result<Vec<String>> {
    let mut arguments = shlex::split(&input("args").unwrap_or_default())
        .context("the input `args` has a quote that is not closed")?;
    let has_list = arguments
        .iter()
        .any(|argument| argument.starts_with("--targets"));
    let (targets, is_preview) = match input("target") {
        Some(targets) => (targets, false),
        None if has_list => (String::new(), false),
        None => deployed_target(event)?,
    };
    for name in ["baseline", "wait-for"] {
        arguments.extend(safeguard(name)?.map(|value| format!("--{name}={value}")));
    }
    for name in ["policy", "production-url", "host", "wait"] {
        arguments.extend(input(name).map(|value| format!("--{name}={value}")));
    }
    let lines = |text: &str| {
        text.lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    arguments.extend(
        lines(&input("headers").unwrap_or_default())
            .into_iter()
            .map(|header| format!("--header={header}")),
    );
    for (name, usual) in [("preview", is_preview), ("allow-private", false)] {
        let flag = format!("--{name}");
        if switch(name)?.unwrap_or(usual) && !arguments.contains(&flag) {
            arguments.push(flag);
        }
    }
    Ok([arguments, vec!["--".into()], lines(&targets)].concat())
}

/// The URL of a `deployment_status` event, and whether it is a preview. `target_url` is not used: it may be a log page.
fn deployed_target(event: &Value) -> Result<(String, bool)> {
    let status = &event["deployment_status"];
    ensure!(
        !status.is_null(),
        "the input `target` is empty; give a URL or a built directory, and check any step output that fills it"
    );
    ensure!(
        status["state"] == "success",
        "the deployment is not ready; add `if: github.event.deployment_status.state == 'success'` to the job"
    );
    let Some(url) = status["environment_url"]
        .as_str()
        .filter(|url| url.starts_with("http"))
    else {
        bail!(
            "the input `target` is empty, and the deployment has no `environment_url`; set `target`"
        );
    };
    let environment = status["environment"]
        .as_str()
        .or(event["deployment"]["environment"].as_str())
        .unwrap_or_default()
        .to_lowercase();
    let says = |words: &[&str]| {
        environment
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| words.contains(&word))
    };
    let is_named_so = says(&["production", "prod"]) && !says(&["preview", "staging", "pre", "non"])
        || environment == "github-pages";
    let is_production = event["deployment"]["production_environment"] == true || is_named_so;
    Ok((url.to_owned(), !is_production))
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
        .clone()
        .unwrap_or_else(|| policy::FILE_NAME.into());
    let commit = match (event["pull_request"]["base"]["sha"].as_str(), github) {
        (Some(commit), _) => Some(commit.to_owned()),
        (None, Some(github)) => github
            .pull_request()
            .await?
            .and_then(|pull| pull.base_commit),
        (None, None) => None,
    };
    let Some((commit, path)) = commit.zip(files::places(None)?.in_repository(&file)) else {
        return Ok(None);
    };
    let in_checkout = std::process::Command::new("git")
        .args(["show", "--end-of-options", &format!("{commit}:{path}")])
        .output()
        .ok()
        .filter(|git| git.status.success());
    let bytes = match in_checkout {
        Some(git) => Some(git.stdout),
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
