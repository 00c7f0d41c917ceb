//! The files through which a step talks to the GitHub Actions runner.

use std::io::Write;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::util::environment::variable;
use crate::util::escape;

/// The event's payload; null outside a workflow.
pub fn event() -> Value {
    variable("GITHUB_EVENT_PATH")
        .and_then(|path| serde_json::from_slice(&std::fs::read(path).ok()?).ok())
        .unwrap_or_default()
}

fn append(name: &str, text: &str) -> Result<()> {
    let Some(path) = variable(name) else {
        return Ok(());
    };
    let file = std::fs::OpenOptions::new()
        .create(true)
        .append(true)
        .open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write to {name}"))
}

pub fn add_summary(markdown: &str) -> Result<()> {
    append("GITHUB_STEP_SUMMARY", markdown)
}

/// Each value is made one line, so that none can define another output.
pub fn set_outputs(outputs: &[(&str, String)]) -> Result<()> {
    append(
        "GITHUB_OUTPUT",
        &outputs
            .iter()
            .map(|(name, value)| format!("{name}={}\n", escape::line(value)))
            .collect::<String>(),
    )
}
