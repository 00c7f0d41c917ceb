//! Keeps one comment for each site up to date, on either service.

use anyhow::Result;
use reqwest::Method;
use serde_json::{Value, json};

use super::api::Api;
use crate::output::markdown;
use crate::report::Report;
use crate::util::digest::sha256_hex;

/// More sites than this share one comment.
const SITES_APART: usize = 10;

/// The comments of one pull or merge request.
pub struct Thread<'a> {
    pub api: &'a Api,
    /// Where comments are listed and created.
    pub path: String,
    /// How one is edited: the method, and the path that its id is appended to.
    pub edit: (Method, String),
    /// A JSON pointer to a comment's author, and the value that is ours.
    pub author: (&'static str, Value),
    /// Named in the comment, which outlives a later run that fails before it has a report.
    pub commit: Option<String>,
}

/// The marker of each comment or issue, and the part of the report that it is for.
pub fn parts(report: &Report) -> Vec<(String, Report)> {
    let marked = |identity: &str, report: &Report| {
        (
            format!("<!-- readygate:{} -->", &sha256_hex(identity)[..16]),
            report.clone(),
        )
    };
    if report.targets.len() > SITES_APART || !report.shards.is_empty() {
        return vec![marked("\nfleet", report)];
    }
    report
        .targets
        .iter()
        .map(|target| {
            marked(
                &target.snapshot.name,
                &Report::new(vec![target.clone()], Vec::new(), Vec::new()),
            )
        })
        .collect()
}

impl Thread<'_> {
    /// Says what was done.
    pub async fn publish(&self, report: &Report) -> Result<String> {
        let existing = self.api.list(&self.path).await?;
        let commit = self
            .commit
            .as_ref()
            .filter(|id| id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let commit = commit
            .map(|id| format!(" <sub>Commit {id}.</sub>"))
            .unwrap_or_default();
        let (mut created, mut updated, mut unchanged) = (0, 0, 0);
        for (marker, part) in parts(report) {
            let text = markdown::render(&part);
            // Anyone can paste the marker, so the author counts too.
            let is_ours = |comment: &&Value| {
                comment.pointer(self.author.0) == Some(&self.author.1)
                    && comment["body"]
                        .as_str()
                        .is_some_and(|body| body.starts_with(&marker))
            };
            let body = json!({ "body": format!("{marker}\n{}{commit}", text.trim_end()) });
            let edited = match existing.iter().find(is_ours) {
                Some(ours) if ours["body"] == body["body"] => {
                    unchanged += 1;
                    continue;
                }
                Some(ours) => Some(
                    self.api
                        .send(
                            self.edit.0.clone(),
                            &format!("{}/{}", self.edit.1, ours["id"].as_u64().unwrap_or(0)),
                            Some(&body),
                        )
                        .await?,
                ),
                None => None,
            };
            // It may have been deleted since it was listed.
            match edited.filter(|reply| reply.status != 404) {
                Some(reply) => reply.or_error().map(|_| updated += 1)?,
                None => self
                    .api
                    .send(Method::POST, &self.path, Some(&body))
                    .await?
                    .or_error()
                    .map(|_| created += 1)?,
            }
        }
        Ok(format!(
            "{created} created, {updated} updated, {unchanged} unchanged"
        ))
    }
}
