//! The scan behind `init`: it looks at a site with no policy, and drafts one that passes.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::scanner::{Job, Scanner};
use super::targets::Address;
use super::{Fetching, Observer, probes};
use crate::checks::crawl::agents::AGENTS;
use crate::crawl::apis::calls;
use crate::crawl::apis::mcp::Probe;
use crate::expectations::Expectations;
use crate::expectations::requests::Call;
use crate::hosts;
use crate::policy::{self, Choices, Starter, drafted, starter};
use crate::snapshot::{Outcome, Snapshot};

pub struct Draft {
    /// The site as it is judged under the draft.
    pub target: Snapshot,
    /// None if the site was not seen in full.
    pub starter: Option<Starter>,
    pub has_unprobed_mcp: bool,
}

pub async fn draft_policy(
    address: Address,
    file: &Path,
    fetching: Fetching,
    probe: Option<&Probe>,
    observer: Observer,
) -> Result<Draft> {
    let max_pages = fetching.max_pages;
    let scanner = Scanner::new(fetching, Some(file.to_owned()), observer.on_progress);
    let shown_host = || match &address {
        Address::Directory(path) => hosts::shown_by(&scanner.folders(path, Path::new(""))),
        _ => None,
    };
    let host = scanner.settings.host.or_else(shown_host);
    let wanted = Arc::new(Expectations {
        production_url: scanner.settings.production_url.clone(),
        host,
        ..Expectations::default()
    });
    let mut job = scanner.job(address.name(), address, wanted, None, Path::new(""))?;
    probes::probe_mcp(&mut job, probe)?;
    let mut scan = scanner.begin(job.clone()).await?.finish().await;
    let mut target = scan.judge();
    let has_unprobed_mcp = scan
        .evidence
        .as_ref()
        .is_ok_and(|evidence| evidence.mcp.unprobed_path().is_some());
    if target.not_observed.is_some() || target.cut_short.is_some() {
        return Ok(Draft {
            target: scan.secrets.removed_from(target),
            starter: None,
            has_unprobed_mcp,
        });
    }

    // Declaring the production URL and the agents changes what some checks ask, so the site is judged again under the
    // draft. If it contradicts the agents that the draft allows, the second round leaves them out.
    let calls = working_calls(&scanner, job, drafted::candidates(&target)).await?;
    let mut choices = Choices {
        host,
        max_pages,
        with_agents: true,
        calls,
    };
    for _ in 0..2 {
        let draft = crate::policy::parse_policy(
            &starter(&target, &choices).text,
            Path::new(policy::FILE_NAME),
        )?;
        if let Ok(evidence) = &mut scan.evidence {
            (evidence.wanted, evidence.scope.inferred) =
                (Arc::new(draft.expectations(false)), false);
        }
        target = scan.judge();
        choices.with_agents &= target
            .check(AGENTS.id)
            .is_some_and(|check| check.outcome != Outcome::Fail);
    }
    Ok(Draft {
        starter: Some(starter(&target, &choices)),
        has_unprobed_mcp,
        target,
    })
}

async fn working_calls(scanner: &Scanner, job: Job, mut calls: Vec<Call>) -> Result<Vec<Call>> {
    if calls.is_empty() {
        return Ok(calls);
    }
    let wanted = Arc::new(Expectations {
        calls: calls.clone(),
        ..(*job.wanted).clone()
    });
    let scan = scanner
        .begin(Job {
            wanted,
            max_pages: Some(1),
            ..job
        })
        .await?
        .finish()
        .await;
    let made = scan
        .evidence
        .map(|evidence| evidence.calls)
        .unwrap_or_default();
    calls.retain(|call| {
        made.iter().any(|called| {
            called.name == call.name && matches!(called.outcome, calls::Outcome::AsExpected)
        })
    });
    Ok(calls)
}
