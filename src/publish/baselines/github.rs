//! Baselines in GitHub's artifacts. A cache would not do: a pull request can plant one that is found first.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{COMMIT_PAGES, Commit, Looked, NOT_SAVED, RUN_PAGES, asks_for_auto, nearest};
use crate::diff::identity::Identity;
use crate::parse::json::text_of;
use crate::publish::GitHub;
use crate::publish::api::encoded;
use crate::util::environment::variable;
use crate::util::environment::workflow_file;
use crate::util::git;
use crate::util::json_value::plain;
use crate::util::limits::REPORT_BYTES;

/// Other events, such as `pull_request_target`, run on the default branch too, and may build a fork's code.
const TRUSTED_EVENTS: [&str; 4] = ["push", "schedule", "workflow_dispatch", "deployment_status"];

const NOT_RECOGNISED: &str = "the default branch has saved reports, and none that is known to be of this site. \
    If they have expired, run its job again. If this site is new, give it a `production_url` or a `name` in its policy";

impl GitHub {
    pub const ARTIFACT_PREFIX: &str = "readygate-baseline-";

    /// `identify` tells whether a report that was saved under another name is of this site.
    pub async fn baseline(
        &self,
        artifact_name: &str,
        identify: impl AsyncFn(&[u8]) -> Result<Identity>,
    ) -> Result<Looked> {
        let branch = self.default_branch().await?;
        let is_trusted = variable("GITHUB_EVENT_NAME")
            .is_some_and(|name| TRUSTED_EVENTS.contains(&name.as_str()));
        if is_trusted && variable("GITHUB_REF") == Some(format!("refs/heads/{branch}")) {
            return Ok(Looked::IsTheBaseline);
        }
        let own = self
            .artifacts(&format!("?name={artifact_name}"), &branch)
            .await?;
        let base = self.built_on(&branch).await?;
        let history = format!("{}/commits?sha={}", self.repository, encoded(&base));
        let history = self.api.list_start(&history, "", COMMIT_PAGES).await?;
        let history: Vec<Commit> = history
            .iter()
            .filter_map(|commit| Commit::of(&commit["sha"], &commit["commit"]["message"]))
            .collect();
        if let Some(saved) = nearest(&history, async |commit| {
            self.first_report(&own, commit).await
        })
        .await?
        {
            return Ok(Looked::Found(saved));
        }

        // The artifact is named after the site's folder and policy, which this change may rename.
        let mut others: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        for artifact in self.artifacts("", &branch).await? {
            let name = text_of(&artifact["name"]).to_owned();
            if name.starts_with(Self::ARTIFACT_PREFIX) && name != artifact_name {
                others.entry(name).or_default().push(artifact);
            }
        }
        let mut candidates = Vec::new();
        for artifacts in others.values() {
            let saved = nearest(&history, async |commit| {
                self.first_report(artifacts, commit).await
            })
            .await?;
            let identity = match &saved {
                Some(saved) => identify(&saved.json).await?,
                None => Identity::Unknown,
            };
            candidates.push((identity, saved));
        }
        let likeliest = candidates.into_iter().min_by_key(|(identity, saved)| {
            (
                *identity,
                saved.as_ref().map(|saved| saved.later_titles.len()),
            )
        });
        Ok(match likeliest {
            Some((Identity::SameAddress | Identity::SameText, Some(saved))) => Looked::Found(saved),
            _ if !own.is_empty() => Looked::Missing(NOT_SAVED),
            Some((Identity::Different, _)) => Looked::FirstChange,
            Some(_) => Looked::Missing(NOT_RECOGNISED),
            None if self.had_the_gate(&base).await? => Looked::Missing(NOT_SAVED),
            None => Looked::FirstChange,
        })
    }

    /// Those that the branch's own runs have saved, expired or not.
    async fn artifacts(&self, query: &str, branch: &str) -> Result<Vec<Value>> {
        let listing = format!("{}/actions/artifacts{query}", self.repository);
        let mut artifacts = self
            .api
            .list_start(&listing, "/artifacts", RUN_PAGES)
            .await
            .context("the job needs `permissions: actions: read`")?;
        artifacts.retain(|artifact| is_of_the_branch(artifact, branch));
        Ok(artifacts)
    }

    /// GitHub stops listing an artifact some time after it expires, and then only the base's workflow shows that there was one.
    async fn had_the_gate(&self, base: &str) -> Result<bool> {
        let Some(workflow) = workflow_file() else {
            return Ok(false);
        };
        let text = match git::file(Path::new("."), base, &workflow) {
            None => self.file(&workflow, base).await?,
            in_checkout => in_checkout,
        };
        Ok(text.is_some_and(|text| asks_for_auto(&text)))
    }

    async fn first_report(&self, artifacts: &[Value], commit: &str) -> Result<Option<Vec<u8>>> {
        let actions = format!("{}/actions", self.repository);
        for artifact in artifacts.iter().filter(|artifact| {
            artifact["workflow_run"]["head_sha"] == commit && artifact["expired"] != true
        }) {
            let run = self
                .api
                .get(&format!(
                    "{actions}/runs/{}",
                    plain(&artifact["workflow_run"]["id"])
                ))
                .await?;
            if !TRUSTED_EVENTS.contains(&text_of(&run["event"])) {
                continue;
            }
            if let Some(archive) = self
                .api
                .download(&format!(
                    "{actions}/artifacts/{}/zip",
                    plain(&artifact["id"])
                ))
                .await?
            {
                return only_file(archive).map(Some).context("the baseline's artifact is damaged; delete it, or run the default branch's job again");
            }
        }
        Ok(None)
    }
}

/// A fork can upload the same name from a branch of the same name.
fn is_of_the_branch(artifact: &Value, branch: &str) -> bool {
    let run = &artifact["workflow_run"];
    let is_our_own =
        run["repository_id"].is_u64() && run["head_repository_id"] == run["repository_id"];
    is_our_own && run["head_branch"] == branch
}

fn only_file(archive: Vec<u8>) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    zip::ZipArchive::new(Cursor::new(archive))?
        .by_index(0)?
        .take(REPORT_BYTES as u64)
        .read_to_end(&mut content)?;
    Ok(content)
}
