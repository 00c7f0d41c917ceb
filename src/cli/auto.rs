//! `--baseline auto`: fetches the base's saved report, and makes it a file for the engine.

use std::path::Path;

use anyhow::{Context, Result, bail};
use tokio::sync::OnceCell;

use super::flags;
use crate::diff::identity::{Identity, identify};
use crate::engine::Settings;
use crate::engine::targets::Address;
use crate::fetch::Options;
use crate::policy;
use crate::publish::{GitHub, GitLab, Looked};
use crate::report::{Report, Target, stored};
use crate::sources::Places;
use crate::util::digest::short_id;
use crate::util::scratch::Scratch;
use crate::web::address::is_loopback;

#[derive(Default)]
pub struct Auto {
    /// For the verdict's line.
    pub note: Option<String>,
    /// Why there is no baseline, where there should be one.
    pub missing: Option<String>,
    /// The artifact that this run's report is to become.
    pub save_as: Option<String>,
    pub later_pull_requests: Vec<u64>,
    pub report: Option<Scratch>,
}

/// `json` is where this run writes its report. `scan_roots` is called only if there is no report under the usual name.
pub async fn look(
    settings: &Settings,
    json: Option<&Path>,
    github: Option<&GitHub>,
    scan_roots: impl AsyncFn() -> Result<Report>,
) -> Result<Auto> {
    let roots = OnceCell::new();
    let identify = async |json: &[u8]| {
        let seen = roots.get_or_try_init(|| scan_roots()).await?;
        Ok(identity(&stored::parse(json)?, seen))
    };
    let name = artifact_name(GitHub::ARTIFACT_PREFIX, settings)?;
    let looked = match github {
        Some(github) => github.baseline(&name, identify).await?,
        None if GitLab::is_running() => {
            let file = json.and_then(|json| Places::find(None).ok()?.in_repository(json));
            let file = file.context(
                "add `--json readygate.json`, and keep that file as an artifact of this job",
            )?;
            GitLab::baseline(&*flags::network(Options::default(), None)?, &file).await?
        }
        None => bail!(
            "it works in the GitHub Action, with its `token`, and in GitLab CI; here, give a report, a URL or a directory"
        ),
    };
    let mut auto = Auto {
        note: looked.note(),
        ..Auto::default()
    };
    match looked {
        Looked::IsTheBaseline => auto.save_as = Some(name),
        Looked::FirstChange => {}
        Looked::Missing(why) => {
            auto.missing = Some(format!(
                "There is no baseline, so losses cannot be seen: {why}."
            ))
        }
        Looked::Found(saved) => {
            let mut file = Scratch::new(
                tempfile::Builder::new().suffix(".json"),
                &std::env::temp_dir(),
            )?;
            std::io::Write::write_all(file.file(), &saved.json)?;
            auto.report = Some(file);
            if let Some(github) = github {
                auto.later_pull_requests = github.later_pull_requests(&saved).await;
            }
        }
    }
    Ok(auto)
}

/// Of the two sites that are most alike.
fn identity(saved: &Report, seen: &Report) -> Identity {
    let of_pair = |saved: &Target, seen: &Target| match identify(
        &saved.snapshot,
        &seen.snapshot,
        saved.verdict.gate.policy_name != seen.verdict.gate.policy_name,
    ) {
        // Its folder is still built, so it was not renamed to this one.
        Identity::SameText | Identity::Unknown
            if saved.snapshot.url != seen.snapshot.url
                && Path::new(&saved.snapshot.url).is_dir() =>
        {
            Identity::Different
        }
        identity => identity,
    };
    let pairs = saved
        .targets
        .iter()
        .flat_map(|saved| seen.targets.iter().map(move |seen| of_pair(saved, seen)));
    pairs.min().unwrap_or(Identity::Unknown)
}

/// It tells the sites of one repository apart. A deployed address changes from one preview to the next, so it is left out.
pub fn artifact_name(prefix: &str, settings: &Settings) -> Result<String> {
    let places = Places::find(None)?;
    let of_file = |file: &Path| {
        places
            .in_repository(file)
            .unwrap_or_else(|| file.to_string_lossy().into_owned())
    };
    let of_target = |typed: &String| match Address::parse(typed).ok()? {
        Address::Directory(folder) | Address::Description(folder) => Some(of_file(&folder)),
        Address::Url(url) => is_loopback(&url).then(|| url.to_string()),
    };
    let policy = of_file(
        settings
            .policy
            .file
            .as_deref()
            .unwrap_or(Path::new(policy::FILE_NAME)),
    );
    let list = settings.target_list.as_deref().map(of_file);
    let shard = settings
        .shard
        .map(|(index, count)| format!("{index}/{count}"));
    let parts: Vec<String> = settings
        .targets
        .iter()
        .filter_map(of_target)
        .chain([policy])
        .chain(list)
        .chain(shard)
        .collect();
    Ok(format!(
        "{prefix}{}",
        short_id(parts.iter().map(String::as_str))
    ))
}
