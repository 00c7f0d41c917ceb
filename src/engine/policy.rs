//! Which policy a scan runs under, and how it differs from the base branch's.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Fetching, PolicyFiles};
use crate::expectations::Expectations;
use crate::policy::{self, Policy};

#[derive(Default)]
pub struct Chosen {
    pub file: Option<PathBuf>,
    pub text: String,
    pub policy: Option<Policy>,
    pub loosened: Vec<String>,
    /// The base branch's policy, if one is named. Inside, none if it is not valid.
    base: Option<Option<Policy>>,
}

impl Chosen {
    /// A change must not be able to turn this on for itself, so the base branch has to allow it too.
    pub fn description_counts(&self, preview: bool) -> bool {
        let allows = |policy: &Policy| policy.rules(preview).accepts_in_description();
        self.policy.as_ref().is_none_or(allows)
            && self
                .base
                .as_ref()
                .is_none_or(|base| base.as_ref().is_some_and(allows))
    }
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
    let text = crate::policy::read_policy_text(&file)?;
    let policy = crate::policy::parse_policy(&text, &file)?;
    // A broken policy on the base branch must not block the change that mends it.
    let read_base = |base: &Path| {
        anyhow::Ok(crate::policy::parse_policy(&crate::policy::read_policy_text(base)?, base).ok())
    };
    let base = named.base.as_deref().map(read_base).transpose()?;
    let loosened = match &base {
        Some(Some(base)) => policy::loosened(base, &policy),
        Some(None) => vec![
            "The base branch's policy is not valid, so any loosening has to be found by eye."
                .into(),
        ],
        None => Vec::new(),
    };
    Ok(Chosen {
        file: Some(file),
        text,
        policy: Some(policy),
        loosened,
        base,
    })
}

pub fn expectations(policy: Option<&Policy>, fetching: &Fetching) -> Expectations {
    let wanted = policy
        .map(|policy| policy.expectations(fetching.preview))
        .unwrap_or_default();
    Expectations {
        production_url: fetching.production_url.clone().or(wanted.production_url),
        host: fetching.host.or(wanted.host),
        hidden_by_header: wanted.hidden_by_header || fetching.preview && !fetching.is_own_server,
        ..wanted
    }
}
