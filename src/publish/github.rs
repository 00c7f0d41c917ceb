//! The GitHub run that readygate is part of: its event, its pull request, and that pull request's comments.

use anyhow::{Context, Result, bail};
use base64::Engine;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use serde_json::Value;

use super::api::Api;
use super::comments::Thread;
use super::{runner, variable};
use crate::fetch::Network;
use crate::report::Report;

/// Who comments with a workflow's own token.
const WORKFLOW_AUTHOR: &str = "github-actions[bot]";

pub struct GitHub {
    pub(super) api: Api,
    /// `/repos/OWNER/NAME`.
    pub(super) repository: String,
    pub(super) event: Value,
}

pub struct PullRequest {
    pub number: u64,
    pub base_commit: Option<String>,
}

impl PullRequest {
    fn from_json(pull: &Value) -> Option<Self> {
        Some(Self {
            number: pull["number"].as_u64()?,
            base_commit: pull["base"]["sha"].as_str().map(str::to_owned),
        })
    }
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(
        text,
        &const {
            NON_ALPHANUMERIC
                .remove(b'.')
                .remove(b'-')
                .remove(b'_')
                .remove(b'/')
        },
    )
    .to_string()
}

impl GitHub {
    pub fn from_environment(network: &Network, token: Option<String>) -> Result<Self> {
        let token = token.context(
            "GITHUB_TOKEN is not set; give the step `env: GITHUB_TOKEN: ${{ github.token }}`",
        )?;
        let repository = variable("GITHUB_REPOSITORY")
            .context("GITHUB_REPOSITORY is not set; set it to OWNER/NAME")?;
        let base = variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".into());
        let api = Api::new(
            network,
            &base,
            &[
                ("authorization", &format!("Bearer {token}")),
                ("accept", "application/vnd.github+json"),
            ],
        )?;
        Ok(Self {
            api,
            repository: format!("/repos/{repository}"),
            event: runner::event(),
        })
    }

    /// The commit that the event is about, where it names one and no pull request.
    pub(super) fn event_commit(&self) -> Option<&str> {
        [
            "/workflow_run/head_sha",
            "/deployment/sha",
            "/client_payload/git/sha",
        ]
        .iter()
        .find_map(|place| self.event.pointer(place)?.as_str())
    }

    pub async fn pull_request(&self) -> Result<Option<PullRequest>> {
        let named = ["/pull_request", "/workflow_run/pull_requests/0"]
            .iter()
            .find_map(|place| PullRequest::from_json(self.event.pointer(place)?));
        let Some(commit) = self
            .event_commit()
            .map(str::to_owned)
            .or_else(|| variable("GITHUB_SHA"))
            .filter(|_| named.is_none())
        else {
            return Ok(named);
        };
        // Merged pull requests, and those that have moved on, are listed too.
        let at_commit = |pulls: Vec<Value>| {
            pulls
                .iter()
                .find(|pull| pull["state"] == "open" && pull["head"]["sha"] == commit)
                .and_then(PullRequest::from_json)
        };
        let found = self
            .api
            .list(&format!(
                "{}/commits/{}/pulls",
                self.repository,
                encoded(&commit)
            ))
            .await
            .map(at_commit);
        let run = &self.event["workflow_run"];
        match (
            found,
            run["head_repository"]["owner"]["login"]
                .as_str()
                .zip(run["head_branch"].as_str()),
        ) {
            // A fork's commit is not listed with its pull request.
            (Ok(None) | Err(_), Some((owner, branch))) => self
                .api
                .list(&format!(
                    "{}/pulls?state=open&head={}:{}",
                    self.repository,
                    encoded(owner),
                    encoded(branch)
                ))
                .await
                .map(at_commit),
            (found, _) => found,
        }
    }

    /// The pull request's description as it is now. Nothing if there is no pull request.
    pub async fn description(&self) -> Result<Option<String>> {
        let Some(pull) = self.pull_request().await? else {
            return Ok(None);
        };
        let pull = self
            .api
            .get(&format!("{}/pulls/{}", self.repository, pull.number))
            .await?;
        Ok(pull["body"].as_str().map(str::to_owned))
    }

    /// The files that the pull request touches, a renamed one by both its names. GitHub lists the first 3,000.
    pub async fn changed_files(&self) -> Result<Option<Vec<String>>> {
        let Some(pull) = self.pull_request().await? else {
            return Ok(None);
        };
        let files = self
            .api
            .list(&format!("{}/pulls/{}/files", self.repository, pull.number))
            .await?;
        let names = files
            .iter()
            .flat_map(|file| [&file["filename"], &file["previous_filename"]]);
        Ok(Some(
            names.filter_map(Value::as_str).map(str::to_owned).collect(),
        ))
    }

    /// A file of the repository at a commit; none if it is not there.
    pub async fn file(&self, path: &str, commit: &str) -> Result<Option<Vec<u8>>> {
        let reply = self
            .api
            .send(
                Method::GET,
                &format!(
                    "{}/contents/{}?ref={}",
                    self.repository,
                    encoded(path),
                    encoded(commit)
                ),
                None,
            )
            .await?;
        if reply.status == 404 {
            return Ok(None);
        }
        let content = reply.or_error()?.json["content"]
            .as_str()
            .context("the API's answer is not a file")?
            .replace(['\n', '\r'], "");
        Ok(Some(
            base64::engine::general_purpose::STANDARD.decode(content)?,
        ))
    }

    /// Says what was done.
    pub async fn comment(
        &self,
        report: &Report,
        number: Option<u64>,
        author: Option<String>,
    ) -> Result<String> {
        let number = match number {
            Some(number) => number,
            None => match self.pull_request().await? {
                Some(pull) => pull.number,
                None => {
                    bail!("no open pull request has this commit as its head; `--pr N` names one")
                }
            },
        };
        // Only a person's token may ask who it is.
        let asked = async {
            self.api.get("/user").await.ok()?["login"]
                .as_str()
                .map(str::to_owned)
        };
        let author = if author.is_some() {
            author
        } else {
            asked.await
        };
        let thread = Thread {
            api: &self.api,
            path: format!("{}/issues/{number}/comments", self.repository),
            edit: (
                Method::PATCH,
                format!("{}/issues/comments", self.repository),
            ),
            author: (
                "/user/login",
                author.as_deref().unwrap_or(WORKFLOW_AUTHOR).into(),
            ),
            commit: self.event["pull_request"]["head"]["sha"]
                .as_str()
                .or(self.event_commit())
                .map(str::to_owned)
                .or_else(|| variable("GITHUB_SHA")),
        };
        Ok(format!(
            "Comments on pull request {number}: {}.",
            thread.publish(report).await?
        ))
    }
}
