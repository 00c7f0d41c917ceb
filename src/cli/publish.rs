//! `readygate comment` and `readygate upload-sarif`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{console, flags};
use crate::fetch::Options;
use crate::publish::{GitHub, GitLab};
use crate::report::stored;
use crate::util::environment::variable;

#[derive(clap::Args)]
#[command(
    after_help = "On GitHub it reads GITHUB_TOKEN and the standard GITHUB_* variables; on GitLab, GITLAB_TOKEN and CI_*.\n\
                        If the service refuses, as it does a fork's read-only token, it warns and exits 0."
)]
pub struct CommentArgs {
    #[command(flatten)]
    upload: ReportArgs,
    /// The pull or merge request's number [default: found from the event]
    #[arg(long, value_name = "N")]
    pr: Option<u64>,
    /// Whose earlier comment to edit, for a GitHub App's token [default: the token's user, or github-actions[bot]]
    #[arg(long, value_name = "LOGIN")]
    author: Option<String>,
}

#[derive(clap::Args)]
pub struct UploadArgs {
    #[command(flatten)]
    upload: ReportArgs,
    /// The branch to file the alerts under, for an event that names none
    #[arg(long = "ref", value_name = "BRANCH")]
    reference: Option<String>,
}

#[derive(clap::Args)]
struct ReportArgs {
    /// A file that `--json` wrote
    report: PathBuf,
    /// Extra trust roots for the API, as PEM
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,
}

pub async fn comment(args: CommentArgs) -> Result<u8> {
    let report = stored::read(&args.upload.report, "report")?;
    let network = flags::network(Options::default(), args.upload.ca_cert.as_ref())?;
    let outcome = match GitLab::is_running() {
        true => {
            GitLab::from_environment(&network)?
                .comment(&report, args.pr, args.author)
                .await
        }
        false => {
            GitHub::from_environment(&network, variable("GITHUB_TOKEN"))?
                .comment(&report, args.pr, args.author)
                .await
        }
    };
    match outcome {
        Ok(done) => console::print(&format!("{done}\n"))?,
        Err(error) => console::warn(&format!("the comment was not posted: {error:#}")),
    }
    Ok(0)
}

pub async fn upload_sarif(args: UploadArgs) -> Result<u8> {
    let report = stored::read(&args.upload.report, "report")?;
    let github = GitHub::from_environment(
        &*flags::network(Options::default(), args.upload.ca_cert.as_ref())?,
        variable("GITHUB_TOKEN"),
    )?;
    let done = github
        .upload_sarif(&report, args.reference.as_deref())
        .await
        .context("the SARIF upload failed")?;
    console::print(&format!("{}\n", crate::util::escape::line(&done))).map(|()| 0)
}
