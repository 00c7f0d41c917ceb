//! The opt-in probes, and what must hold before any of them sends a request.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use url::Url;

use super::scanner::{Job, Scanner};
use super::{ActionsOn, Probing};
use crate::crawl::apis::actions::{Interrupt, Probes};
use crate::crawl::apis::mcp;
use crate::crawl::same_host;
use crate::expectations::requests::Action;
use crate::util::environment::variable;

pub async fn equip(
    job: &mut Job,
    probing: &Probing,
    scanner: &Scanner,
    interrupt: &Arc<Interrupt>,
) -> Result<()> {
    job.extras.probe_agents = probing.agents;
    probe_mcp(job, probing.mcp.as_ref())?;
    job.extras.model.clone_from(&probing.model);
    let Some(allowed_on) = probing.actions else {
        return Ok(());
    };
    let url = job
        .address
        .url()
        .context("`--run-actions` needs a served site, and the target is a directory")?;
    if allowed_on != ActionsOn::Production {
        refuse_production(url, job, scanner).await?;
    }
    ensure!(
        !job.wanted.actions.is_empty(),
        "`--run-actions` is given, and the policy has no `[[action]]`"
    );
    match tokens(&job.wanted.actions) {
        Ok(tokens) => {
            job.extras.probes = Some(Probes {
                tokens,
                interrupt: interrupt.clone(),
            })
        }
        Err(name) => {
            let why = format!(
                "The action probes were skipped: the variable {name} is empty or not set. A pull request from a fork gets no secrets."
            );
            job.extras.probes_skipped = Some(why);
        }
    }
    Ok(())
}

pub fn probe_mcp(job: &mut Job, probe: Option<&mcp::Probe>) -> Result<()> {
    ensure!(
        probe.is_none() || job.address.url().is_some(),
        "`--probe-mcp` needs a served site, and the target is a directory"
    );
    job.extras.probe_mcp = probe.cloned();
    Ok(())
}

async fn refuse_production(url: &Url, job: &Job, scanner: &Scanner) -> Result<()> {
    const WAY_OUT: &str = "to create and undo real records there, write `--run-actions=production`";
    let is_production = job
        .wanted
        .production_url
        .as_ref()
        .is_some_and(|production| same_host(url, production));
    ensure!(
        !is_production,
        "`--run-actions` is given, and the target is on `production_url`'s host; {WAY_OUT}"
    );
    let is_private = async || {
        scanner.settings.allow_private && scanner.guard(url).admit(url).await.unwrap_or(false)
    };
    ensure!(
        scanner.settings.preview || is_private().await,
        "`--run-actions` needs `--preview`, or a private target with `--allow-private`; {WAY_OUT}"
    );
    Ok(())
}

/// The error is the first variable that has none.
fn tokens(actions: &[Action]) -> Result<HashMap<String, String>, String> {
    let names = actions
        .iter()
        .flat_map(|action| action.token_env.iter().chain(&action.weak_token_env));
    names
        .map(|name| {
            variable(name)
                .map(|token| (name.clone(), token))
                .ok_or_else(|| name.clone())
        })
        .collect()
}
