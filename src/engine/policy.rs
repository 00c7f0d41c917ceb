//! Which policy a scan runs under, and how it differs from the base branch's.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Fetching, PolicyFiles};
use crate::expectations::Expectations;
use crate::files;
use crate::gate::Places;
use crate::policy::{self, Policy};

#[derive(Default)]
pub struct Chosen {
    pub file: Option<PathBuf>,
    pub text: String,
    pub policy: Option<Policy>,
    pub loosened: Vec<String>,
}

pub fn choose(named: &PolicyFiles) -> Result<Chosen> {
    let file = named
        .file
        .clone()
        .unwrap_or_else(|| policy::FILE_NAME.into());
    // A symbolic link that leads nowhere is a policy that cannot be read, and not an absent one.
    let is_absent = file.symlink_metadata().is_err();
    ensure!(
        !(is_absent && named.base.is_some()),
        "the base branch has a policy, and {} is missing here; restore it, or remove the gate in a change of its own",
        file.display()
    );
    if named.disabled || is_absent && named.file.is_none() {
        return Ok(Chosen::default());
    }
    let text = files::read_policy_text(&file)?;
    let policy = files::parse_policy(&text, &file)?;
    let loosened = named
        .base
        .as_deref()
        .map(|base| loosened(base, &policy))
        .transpose()?
        .unwrap_or_default();
    Ok(Chosen {
        file: Some(file),
        text,
        policy: Some(policy),
        loosened,
    })
}

/// A broken policy on the base branch must not block the change that mends it.
fn loosened(base: &Path, policy: &Policy) -> Result<Vec<String>> {
    Ok(
        match files::parse_policy(&files::read_policy_text(base)?, base) {
            Ok(base) => policy::loosened(&base, policy),
            Err(_) => vec![
                "The base branch's policy is not valid, so any loosening has to be found by eye."
                    .into(),
            ],
        },
    )
}

pub fn expectations(policy: Option<&Policy>, fetching: &Fetching, places: &Places) -> Expectations {
    let mut wanted = policy
        .map(|policy| policy.expectations(fetching.preview))
        .unwrap_or_default();
    wanted.production_url = fetching.production_url.clone().or(wanted.production_url);
    // In a monorepo, `source` is as likely to be written from the policy's folder as from the repository's root.
    for source in wanted
        .pages
        .iter_mut()
        .filter_map(|page| page.source.as_mut())
    {
        let beside_policy = places
            .policy
            .as_ref()
            .and_then(|file| Some(file.parent()?.join(&*source)));
        let beside_policy =
            beside_policy.filter(|file| file.exists() && file.starts_with(&places.repository));
        *source = beside_policy
            .unwrap_or_else(|| places.repository.join(&*source))
            .to_string_lossy()
            .into_owned();
    }
    wanted
}
