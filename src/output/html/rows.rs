//! Every finding as data, of which a script draws a screenful, so that the report's size does not slow it.

use std::collections::HashMap;

use serde_json::json;

use crate::output::{causes, digest};
use crate::report::Report;
use crate::util::escape::line;

/// Thousands of findings share a few texts, so each row holds their numbers.
#[derive(Default)]
struct Texts {
    in_order: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Texts {
    fn number(&mut self, text: &str) -> usize {
        if let Some(&number) = self.numbers.get(text) {
            return number;
        }
        self.numbers.insert(text.to_owned(), self.in_order.len());
        self.in_order.push(line(text));
        self.in_order.len() - 1
    }
}

/// Safe inside a `<script>`. Nothing if there are no findings.
pub fn as_json(report: &Report) -> Option<String> {
    let (mut texts, mut rows) = (Texts::default(), Vec::new());
    for target in digest::worst_first(report) {
        let violated = causes::violated(target);
        let site = if report.targets.len() > 1 {
            target.snapshot.name.as_str()
        } else {
            ""
        };
        for check in &target.verdict.checks {
            for finding in check.findings_and_gaps() {
                let blocks = violated.contains(&finding.identity(&check.id));
                let status = if blocks {
                    "blocks"
                } else {
                    causes::excuse(check, finding).unwrap_or_default()
                };
                let cells = [
                    &finding.outcome.to_string(),
                    &*check.id,
                    &format!("{site}{}", finding.page),
                    &finding.observation,
                    status,
                ];
                rows.push((
                    !blocks,
                    finding.outcome,
                    cells.map(|cell| texts.number(cell)),
                ));
            }
        }
    }
    rows.first()?;
    rows.sort_by_key(|&(later, outcome, _)| (later, outcome));
    let rows: Vec<[usize; 5]> = rows.into_iter().map(|(.., cells)| cells).collect();
    Some(
        json!({ "texts": texts.in_order, "rows": rows })
            .to_string()
            .replace('<', r"\u003c"),
    )
}
