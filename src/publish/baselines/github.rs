//! Baselines in GitHub's artifacts. A cache would not do: a pull request can plant one that is found first.

use std::io::{Cursor, Read};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{COMMIT_PAGES, Commit, Looked, RUN_PAGES, nearest};
use crate::limits::REPORT_BYTES;
use crate::parse::json::{plain, text_of};
use crate::publish::api::encoded;
use crate::publish::{GitHub, variable};

/// Other events, such as `pull_request_target`, run on the default branch too, and may build a fork's code.
const TRUSTED_EVENTS: [&str; 4] = ["push", "schedule", "workflow_dispatch", "deployment_status"];

impl GitHub {
    pub async fn baseline(&self, artifact_name: &str) -> Result<Looked> {
        let branch = self.default_branch().await?;
        let is_trusted = variable("GITHUB_EVENT_NAME")
            .is_some_and(|name| TRUSTED_EVENTS.contains(&name.as_str()));
        if is_trusted && variable("GITHUB_REF") == Some(format!("refs/heads/{branch}")) {
            return Ok(Looked::IsTheBaseline);
        }
        let listing = format!("{}/actions/artifacts?name={artifact_name}", self.repository);
        let mut artifacts = self
            .api
            .list_start(&listing, "/artifacts", RUN_PAGES)
            .await
            .context("the job needs `permissions: actions: read`")?;
        artifacts.retain(|artifact| is_of_the_branch(artifact, &branch));

        let history = format!(
            "{}/commits?sha={}",
            self.repository,
            encoded(&self.built_on(&branch).await?)
        );
        let history = self.api.list_start(&history, "", COMMIT_PAGES).await?;
        let history = history
            .iter()
            .filter_map(|commit| Commit::of(&commit["sha"], &commit["commit"]["message"]));
        nearest(history.collect(), async |commit| {
            self.first_report(&artifacts, commit).await
        })
        .await
    }

    async fn first_report(&self, artifacts: &[Value], commit: &str) -> Result<Option<Vec<u8>>> {
        let actions = format!("{}/actions", self.repository);
        for artifact in artifacts
            .iter()
            .filter(|artifact| artifact["workflow_run"]["head_sha"] == commit)
        {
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
    is_our_own && run["head_branch"] == branch && artifact["expired"] != true
}

fn only_file(archive: Vec<u8>) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    zip::ZipArchive::new(Cursor::new(archive))?
        .by_index(0)?
        .take(REPORT_BYTES as u64)
        .read_to_end(&mut content)?;
    Ok(content)
}
