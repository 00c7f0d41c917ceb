//! `auto`: the report that a run on the default branch saved, for a change's base or its nearest ancestor.

mod github;
mod gitlab;

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde_json::Value;

use crate::util::text::{count, pattern};

/// Of 100 each.
const COMMIT_PAGES: usize = 3;
const RUN_PAGES: usize = 10;

pub enum Looked {
    /// This run is on the default branch. Its change was judged before it was merged.
    IsTheBaseline,
    Found(Saved),
    /// The default branch has never had the gate.
    FirstChange,
    /// With the cause and the way out.
    Missing(&'static str),
}

const NOT_SAVED: &str = "the default branch has saved no report of this site for this change's base, or it has expired. \
    Run the default branch's job, and then this one again";

/// Whether the text of a workflow or a pipeline asks for this baseline.
fn asks_for_auto(configuration: &[u8]) -> bool {
    static AUTO: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[^#\n]*baseline\W+auto\b"));
    AUTO.is_match(&String::from_utf8_lossy(configuration))
}

pub struct Saved {
    pub json: Vec<u8>,
    commit: String,
    /// The commits after it, up to the change's base.
    later: Vec<Commit>,
}

#[derive(Clone)]
struct Commit {
    id: String,
    title: String,
}

impl Commit {
    fn of(id: &Value, message: &Value) -> Option<Self> {
        let title = message
            .as_str()
            .unwrap_or_default()
            .lines()
            .next()
            .unwrap_or_default();
        Some(Self {
            id: id.as_str()?.to_owned(),
            title: title.trim().to_owned(),
        })
    }
}

/// `history` is the base and its ancestors, the nearest first.
async fn nearest(
    history: &[Commit],
    report_of: impl AsyncFn(&str) -> Result<Option<Vec<u8>>>,
) -> Result<Option<Saved>> {
    for (place, commit) in history.iter().enumerate() {
        if let Some(json) = report_of(&commit.id).await? {
            return Ok(Some(Saved {
                json,
                commit: commit.id.clone(),
                later: history[..place].to_vec(),
            }));
        }
    }
    Ok(None)
}

impl Looked {
    /// For the verdict's line.
    pub fn note(&self) -> Option<String> {
        match self {
            Self::IsTheBaseline => Some("This report is the baseline for later changes.".into()),
            Self::FirstChange => Some("There is no baseline, so losses are not seen: the default branch has no gate for this site yet. Its next run saves one.".into()),
Self::Missing(_) => None,
Self::Found(saved) if saved.later.is_empty() => None,
            Self::Found(saved) => Some(format!(
                "The baseline is of {:.7}, {} before this change's base, whose changes count too.",
                saved.commit,
                count(saved.later.len(), "commit")
            )),
        }
    }
}
