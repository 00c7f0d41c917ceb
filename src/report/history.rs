//! One line of a site's history.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Target, VerdictKind};
use crate::snapshot::Scores;

/// One scan of one site.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PastRun {
    pub site: String,
    pub started: String,
    pub commit: Option<String>,
    pub verdict: VerdictKind,
    pub scores: Option<Scores>,
    /// It became the last good scan.
    pub kept: bool,
    /// The causes that blocked.
    pub losses: Vec<PastLoss>,
    /// The causes that blocked in the run before, and that this one did not find.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recovered: Vec<PastLoss>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct PastLoss {
    /// As `check:fault`.
    pub cause: String,
    pub sentence: String,
    /// When the first run that found it started.
    pub since: String,
}

impl PastRun {
    /// `earlier` are the site's runs, the oldest first.
    pub fn of(target: &Target, earlier: &[Self], kept: bool) -> Self {
        let (snapshot, verdict) = (&target.snapshot, &target.verdict);
        // An inconclusive run shows neither that a loss stands nor that it is gone.
        let before = earlier
            .iter()
            .rfind(|run| run.verdict != VerdictKind::Inconclusive)
            .map_or(&[][..], |run| &run.losses);
        let name = |(rule, fault): (&str, &str)| format!("{rule}:{fault}");
        let mut losses: Vec<PastLoss> = Vec::new();
        for violation in &verdict.violations {
            let cause = name(violation.cause());
            if losses.iter().all(|loss| loss.cause != cause) {
                let since = before
                    .iter()
                    .find(|loss| loss.cause == cause)
                    .map_or(&snapshot.run.started, |loss| &loss.since)
                    .clone();
                losses.push(PastLoss {
                    cause,
                    sentence: violation.finding.fault.sentence.to_string(),
                    since,
                });
            }
        }
        let is_still_there = |loss: &PastLoss| {
            verdict
                .objections()
                .any(|violation| name(violation.cause()) == loss.cause)
                || verdict
                    .gate
                    .waived
                    .iter()
                    .any(|waived| loss.cause.split(':').next() == Some(&waived.check))
        };
        let is_conclusive = verdict.gate.doubts.is_empty() && snapshot.not_observed.is_none();
        Self {
            site: snapshot.name.clone(),
            started: snapshot.run.started.clone(),
            commit: snapshot.run.commit.clone(),
            verdict: verdict.kind,
            scores: snapshot.score.as_ref().map(|score| score.shown.clone()),
            kept,
            recovered: before
                .iter()
                .filter(|loss| is_conclusive && !is_still_there(loss))
                .cloned()
                .collect(),
            losses,
        }
    }
}
