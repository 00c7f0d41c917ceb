//! `--since`: the repository's diff from the commit that the baseline was built from.

use anyhow::{Result, bail};

use super::Settings;
use super::baseline::Source;
use crate::explain::Repository;
use crate::sources::Places;
use crate::util::git;
use crate::util::text::quote;

/// Nothing where there is no checkout, or no commit is known.
pub fn repository(
    settings: &Settings,
    baseline: Option<&Source>,
    places: &Places,
) -> Result<Option<Repository>> {
    let is_an_id = |commit: &&String| {
        commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let usual = match baseline {
        // A report may come from anywhere, so only an id is taken from it, and only one that all its sites share.
        Some(Source::Saved(report)) => {
            let mut commits = report
                .targets
                .iter()
                .map(|target| target.snapshot.run.commit.as_ref());
            commits
                .next()
                .flatten()
                .filter(is_an_id)
                .filter(|first| commits.all(|other| other == Some(*first)))
        }
        Some(Source::Live(_)) => settings.base_commit.as_ref(),
        None => None,
    };
    let (Some(since), Some(root)) = (
        settings.since.as_ref().or(usual),
        git::checkout_of(&places.repository),
    ) else {
        return Ok(None);
    };
    if git::commit(&root, since).is_none() && is_an_id(&since) {
        (settings.fetch_commit)(&root, since);
    }
    match Repository::open(&root, since) {
        None if settings.since.is_some() => bail!(
            "`--since` names {}, and git finds no such commit in this checkout; give a branch, a tag or a commit that it has, or fetch it with `git fetch origin REF`",
            quote(since)
        ),
        repository => Ok(repository.map(|mut repository| {
            let named = settings
                .reports
                .iter()
                .filter_map(|file| places.in_repository(file));
            repository.reports.extend(named);
            repository.excuses_editors =
                matches!(baseline, Some(Source::Saved(_))) && settings.last_good.is_none();
            repository
        })),
    }
}
