//! The opt-in probes, and what must hold before any of them sends a request.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use url::Url;

use super::scanner::{Job, Scanner};
use crate::collect::actions::{Interrupt, Probes};
use crate::collect::{Model, same_host};
use crate::publish::variable;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ActionsOn {
    Preview,
    Production,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Probes")]
pub struct ProbeFlags {
    /// Ask for the root once more for each allowed agent, naming it in the User-Agent
    #[arg(long)]
    pub probe_agents: bool,
    /// Play each [[action]] against a preview or private target, and undo it. It creates real records
    #[arg(long, value_name = "production", num_args = 0..=1, require_equals = true, default_missing_value = "preview", hide_possible_values = true)]
    run_actions: Option<ActionsOn>,
    /// An OpenAI-compatible endpoint that answers each [[question]]. Its key is read from READYGATE_MODEL_KEY
    #[arg(long, value_name = "URL", requires = "model")]
    model_url: Option<String>,
    /// The model to ask there
    #[arg(long, value_name = "NAME", requires = "model_url")]
    model: Option<String>,
}

impl ProbeFlags {
    pub async fn equip(
        &self,
        job: &mut Job,
        scanner: &Scanner,
        interrupt: &Arc<Interrupt>,
    ) -> Result<()> {
        job.extras.probe_agents = self.probe_agents;
        if let Some((url, name)) = self.model_url.as_ref().zip(self.model.clone()) {
            let url = Url::parse(url)
                .ok()
                .filter(|url| matches!(url.scheme(), "http" | "https"))
                .context("`--model-url` is not an http or https URL")?;
            job.extras.model = Some(Model {
                url,
                name,
                key: variable("READYGATE_MODEL_KEY"),
            });
        }
        let Some(allowed_on) = self.run_actions else {
            return Ok(());
        };
        let url = job
            .address
            .url()
            .context("`--run-actions` needs a served site, and the target is a directory")?;
        if allowed_on != ActionsOn::Production {
            const WAY_OUT: &str =
                "to create and undo real records there, write `--run-actions=production`";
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
                scanner.flags.allow_private && scanner.guard(url).admit(url).await.unwrap_or(false)
            };
            ensure!(
                scanner.flags.preview || is_private().await,
                "`--run-actions` needs `--preview`, or a private target with `--allow-private`; {WAY_OUT}"
            );
        }
        ensure!(
            !job.wanted.actions.is_empty(),
            "`--run-actions` is given, and the policy has no `[[action]]`"
        );
        let names = job
            .wanted
            .actions
            .iter()
            .flat_map(|action| action.token_env.iter().chain(&action.weak_token_env));
        let token = |name: &String| {
            Ok((
                name.clone(),
                variable(name).with_context(|| {
                    format!("the variable {name}, which an `[[action]]` names, is empty or not set")
                })?,
            ))
        };
        job.extras.probes = Some(Probes {
            tokens: names.map(token).collect::<Result<_>>()?,
            interrupt: interrupt.clone(),
        });
        Ok(())
    }
}
