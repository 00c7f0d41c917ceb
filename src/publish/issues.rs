//! Keeps one GitHub issue for each site: open while it has a loss, and closed once it passes.

use anyhow::Result;
use reqwest::Method;
use serde_json::{Value, json};

use super::GitHub;
use super::api::encoded;
use super::comments::parts;
use crate::output::markdown;
use crate::parse::json::text_of;
use crate::report::{Report, VerdictKind};
use crate::util::json_value::plain;
use crate::util::text::excerpt;

impl GitHub {
    /// Says what was done.
    pub async fn keep_issues(&self, report: &Report, author: Option<String>) -> Result<String> {
        if !self.is_trusted_run().await? {
            return Ok("Only a run of the default branch changes the site's issue.".into());
        }
        let (issues, author) = (
            format!("{}/issues", self.repository),
            self.author(author).await,
        );
        let existing = self
            .api
            .list(&format!("{issues}?state=all&creator={}", encoded(&author)))
            .await?;
        let (mut open, mut closed) = (0, 0);
        for (marker, part) in parts(report) {
            // Anyone can paste the marker, so the author counts too.
            let is_ours = |issue: &&Value| {
                issue["user"]["login"] == *author
                    && issue["pull_request"].is_null()
                    && text_of(&issue["body"]).starts_with(&marker)
            };
            let (ours, body) = (
                existing.iter().find(is_ours),
                format!("{marker}\n{}", markdown::render(&part)),
            );
            let (method, path, fields) = match (
                ours.map(|issue| format!("{issues}/{}", plain(&issue["number"]))),
                part.verdict,
            ) {
                (None, VerdictKind::Fail) => (
                    Method::POST,
                    issues.clone(),
                    json!({ "title": title(&part), "body": body }),
                ),
                (Some(path), VerdictKind::Fail) => (
                    Method::PATCH,
                    path,
                    json!({ "state": "open", "body": body }),
                ),
                (Some(path), VerdictKind::Pass)
                    if ours.is_some_and(|issue| issue["state"] == "open") =>
                {
                    (
                        Method::PATCH,
                        path,
                        json!({ "state": "closed", "state_reason": "completed", "body": body }),
                    )
                }
                // An inconclusive scan shows neither a loss nor a recovery.
                _ => continue,
            };
            self.api
                .send(method, &path, Some(&fields))
                .await?
                .or_error()?;
            *if part.verdict == VerdictKind::Fail {
                &mut open
            } else {
                &mut closed
            } += 1;
        }
        Ok(format!("Issues: {open} opened or edited, {closed} closed."))
    }
}

fn title(report: &Report) -> String {
    match &report.targets[..] {
        [only] => format!(
            "Agents have lost something on {}",
            excerpt(&only.snapshot.name, 120)
        ),
        all => format!("Agents have lost something on some of {} sites", all.len()),
    }
}
