//! The scan behind `init`: it looks at a site with no policy, and drafts one that passes.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::scanner::Scanner;
use super::targets::Address;
use super::{Fetching, Observer};
use crate::checks::crawl::agents::AGENTS;
use crate::expectations::Expectations;
use crate::files;
use crate::policy::{self, Starter, starter};
use crate::report::{Outcome, Target};

pub struct Draft {
    /// The site as it is judged under the draft.
    pub target: Target,
    /// None if the site was not seen in full.
    pub starter: Option<Starter>,
}

pub async fn draft_policy(
    address: Address,
    fetching: Fetching,
    observer: Observer,
) -> Result<Draft> {
    let max_pages = fetching.max_pages;
    let wanted = Arc::new(Expectations {
        production_url: fetching.production_url.clone(),
        ..Expectations::default()
    });
    let scanner = Scanner {
        settings: fetching,
        on_progress: observer.on_progress,
        policy: None,
        changed: Default::default(),
    };
    let job = scanner.job(address.name(), address, wanted, None, Path::new(""))?;
    let mut scan = scanner.begin(job).await?.finish().await;
    let mut target = scan.judge();
    if target.not_observed.is_some() || target.cut_short.is_some() {
        return Ok(Draft {
            target: scan.secrets.removed_from(target),
            starter: None,
        });
    }

    // Declaring the production URL and the agents changes what some checks ask, so the site is judged again under the
    // draft. If it contradicts the agents that the draft allows, the second round leaves them out.
    let mut with_agents = true;
    for _ in 0..2 {
        let draft = files::parse_policy(
            &starter(&target, max_pages, with_agents).text,
            Path::new(policy::FILE_NAME),
        )?;
        if let Ok(evidence) = &mut scan.evidence {
            (evidence.wanted, evidence.scope.inferred) =
                (Arc::new(draft.expectations(false)), false);
        }
        target = scan.judge();
        with_agents &= target
            .check(AGENTS.id)
            .is_some_and(|check| check.outcome != Outcome::Fail);
    }
    Ok(Draft {
        starter: Some(starter(&target, max_pages, with_agents)),
        target,
    })
}
