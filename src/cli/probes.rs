//! The flags of the opt-in probes.

use anyhow::{Context, Result};
use url::Url;

use crate::crawl::Model;
use crate::crawl::apis::mcp::Probe;
use crate::engine::{ActionsOn, Probing};
use crate::util::environment::variable;

#[derive(clap::Args)]
#[command(next_help_heading = "Probes")]
pub struct ProbeFlags {
    /// Ask for the root once more for each allowed agent, naming it in the User-Agent
    #[arg(long)]
    pub probe_agents: bool,
    #[command(flatten)]
    mcp: McpFlag,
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

#[derive(clap::Args)]
pub struct McpFlag {
    /// Connect to the MCP server and list its tools: at PATH, else where its card says, else at /mcp
    #[arg(long, value_name = "PATH", num_args = 0..=1, require_equals = true, value_parser = endpoint_path, help_heading = "Probes")]
    probe_mcp: Option<Option<String>>,
}

impl McpFlag {
    pub fn probe(&self) -> Option<Probe> {
        self.probe_mcp
            .clone()
            .map(|path| path.map_or(Probe::Named, Probe::At))
    }
}

fn endpoint_path(typed: &str) -> Result<String, &'static str> {
    let is_a_path =
        !typed.contains("//") && !typed.contains(['?', '#']) && !typed.trim().is_empty();
    is_a_path
        .then(|| format!("/{}", typed.trim().trim_start_matches('/')))
        .ok_or("give a path on the target, such as /mcp, with no host or query")
}

impl ProbeFlags {
    pub fn settings(&self) -> Result<Probing> {
        let model = self
            .model_url
            .as_deref()
            .zip(self.model.clone())
            .map(|(url, name)| model(url, name));
        Ok(Probing {
            agents: self.probe_agents,
            mcp: self.mcp.probe(),
            actions: self.run_actions,
            model: model.transpose()?,
        })
    }
}

fn model(url: &str, name: String) -> Result<Model> {
    let url = Url::parse(url)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    Ok(Model {
        url: url.context("`--model-url` is not an http or https URL")?,
        name,
        key: variable("READYGATE_MODEL_KEY"),
        replies: Default::default(),
    })
}
