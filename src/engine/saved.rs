//! Opens a saved JSON report, and says which way a file is not one.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::files;
use crate::limits::REPORT_BYTES;
use crate::product::{PRODUCT_TOKEN, VERSION};
use crate::report::Report;
use crate::report::stored::{self, SCHEMA_VERSION};
use crate::text::{excerpt, quote};

#[derive(Deserialize)]
struct Envelope {
    #[serde(default)]
    schema_version: Value,
    #[serde(default)]
    tool: Value,
}

/// `role` is what the user calls the file: "baseline" or "report".
pub fn read(path: &Path, role: &str) -> Result<Report> {
    files::read_text(path, REPORT_BYTES)
        .and_then(|text| parse(&text))
        .with_context(|| format!("cannot use the {role} {}", path.display()))
}

pub fn parse(text: &str) -> Result<Report> {
    const FOREIGN: &str =
        "it is foreign: not a readygate JSON report; give a file that `--json` wrote";
    ensure!(
        !text.trim().is_empty(),
        "it is empty, as a truncated file is; save it again with `--json`"
    );
    let envelope: Envelope = match serde_json::from_str(text) {
        Ok(envelope) => envelope,
        Err(error) if error.is_eof() => {
            bail!(
                "it is truncated: the JSON ends early, at line {}; save it again with `--json`",
                error.line()
            )
        }
        Err(error) if text.contains("\"schema_version\"") => {
            bail!(
                "it is damaged or truncated: {}; save it again with `--json`",
                excerpt(&error.to_string(), 200)
            )
        }
        Err(_) => bail!(FOREIGN),
    };
    let Some(version) = envelope
        .schema_version
        .as_u64()
        .filter(|&version| version > 0 && envelope.tool["name"] == PRODUCT_TOKEN)
    else {
        bail!(FOREIGN)
    };
    ensure!(
        version <= u64::from(SCHEMA_VERSION),
        "it is of a newer version: readygate {} wrote it with schema version {version}, and readygate {VERSION} reads up to {SCHEMA_VERSION}; upgrade readygate",
        quote(envelope.tool["version"].as_str().unwrap_or_default())
    );
    serde_json::from_str::<stored::Report>(text)
        .map(Report::from)
        .map_err(|error| {
            anyhow::anyhow!(
                "it is damaged: {}; save it again with `--json`",
                excerpt(&error.to_string(), 200)
            )
        })
}
