//! The opt-in probes, and what must hold before any of them sends a request.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use url::Url;

use super::scanner::{Job, Scanner};
use super::{ActionsOn, Probing};
use crate::collect::actions::{Interrupt, Probes};
use crate::collect::same_host;
use crate::expectations::Action;
use crate::publish::variable;

pub async fn equip(
    job: &mut Job,
    probing: &Probing,
    scanner: &Scanner,
    interrupt: &Arc<Interrupt>,
) -> Result<()> {
    job.extras.probe_agents = probing.agents;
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
    job.extras.probes = Some(Probes {
        tokens: tokens(&job.wanted.actions)?,
        interrupt: interrupt.clone(),
    });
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

fn tokens(actions: &[Action]) -> Result<HashMap<String, String>> {
    let mut tokens = HashMap::new();
    for name in actions
        .iter()
        .flat_map(|action| action.token_env.iter().chain(&action.weak_token_env))
    {
        let token = variable(name).with_context(|| {
            format!("the variable {name}, which an `[[action]]` names, is empty or not set")
        })?;
        tokens.insert(name.clone(), token);
    }
    Ok(tokens)
}
