//! The GitHub run that readygate is part of: its event, its pull request, and that pull request's comments.

use anyhow::{Context, Result, bail};
use base64::Engine;
use reqwest::Method;
use serde_json::Value;
use tokio::sync::OnceCell;

use super::api::{Api, encoded};
use super::comments::Thread;
use super::runner;
use crate::fetch::Network;
use crate::report::Report;
use crate::util::environment::variable;

/// Who comments with a workflow's own token.
const WORKFLOW_AUTHOR: &str = "github-actions[bot]";

pub struct GitHub {
    pub(super) api: Api,
    /// `/repos/OWNER/NAME`.
    pub(super) repository: String,
    pub(super) event: Value,
    pull: OnceCell<Option<PullRequest>>,
}

#[derive(Clone)]
pub struct PullRequest {
    pub number: u64,
    pub base_commit: Option<String>,
    pub head_commit: Option<String>,
}

impl PullRequest {
    fn from_json(pull: &Value) -> Option<Self> {
        Some(Self {
            number: pull["number"].as_u64()?,
            base_commit: pull["base"]["sha"].as_str().map(str::to_owned),
            head_commit: pull["head"]["sha"].as_str().map(str::to_owned),
        })
    }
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
            pull: OnceCell::new(),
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

    /// The pull request that the event is about, where it holds one.
    fn pull_in_event(&self) -> Option<PullRequest> {
        // A run lists every pull request of its branch, in other repositories too.
        let run = &self.event["workflow_run"];
        let started_it = |pull: &&Value| {
            pull["head"]["sha"] == run["head_sha"]
                && pull["base"]["repo"]["id"] == self.event["repository"]["id"]
        };
        let of_run = crate::util::json_value::one_or_many(&run["pull_requests"])
            .iter()
            .find(started_it);
        PullRequest::from_json(of_run.unwrap_or(&self.event["pull_request"]))
    }

    /// The same, where it holds only the number.
    fn number_in_event(&self) -> Option<u64> {
        let issue = &self.event["issue"];
        let queued = || {
            self.event["merge_group"]["head_ref"]
                .as_str()?
                .rsplit_once("/pr-")?
                .1
                .split('-')
                .next()?
                .parse()
                .ok()
        };
        issue["number"]
            .as_u64()
            .filter(|_| issue["pull_request"].is_object())
            .or_else(queued)
    }

    /// No open pull request is listed for a commit of the default branch.
    fn is_on_default_branch(&self) -> bool {
        let branch = self.event["repository"]["default_branch"]
            .as_str()
            .map(|name| format!("refs/heads/{name}"));
        variable("GITHUB_EVENT_NAME").as_deref() == Some("schedule")
            || branch.is_some() && branch == variable("GITHUB_REF")
    }

    async fn pull_json(&self, number: u64) -> Result<Value> {
        self.api
            .get(&format!("{}/pulls/{number}", self.repository))
            .await
    }

    pub async fn pull_request(&self) -> Result<Option<PullRequest>> {
        self.pull
            .get_or_try_init(|| self.find_pull_request())
            .await
            .cloned()
    }

    async fn find_pull_request(&self) -> Result<Option<PullRequest>> {
        if let Some(pull) = self.pull_in_event() {
            return Ok(Some(pull));
        }
        if let Some(number) = self.number_in_event() {
            return Ok(PullRequest::from_json(&self.pull_json(number).await?));
        }
        let own_commit = || variable("GITHUB_SHA").filter(|_| !self.is_on_default_branch());
        let Some(commit) = self.event_commit().map(str::to_owned).or_else(own_commit) else {
            return Ok(None);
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
        self.description_of(pull.number).await
    }

    pub async fn description_of(&self, number: u64) -> Result<Option<String>> {
        Ok(self.pull_json(number).await?["body"]
            .as_str()
            .map(str::to_owned))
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

    /// The login under which this token writes. Only a person's token may ask who it is.
    pub(super) async fn author(&self, given: Option<String>) -> String {
        let asked = async {
            self.api.get("/user").await.ok()?["login"]
                .as_str()
                .map(str::to_owned)
        };
        let known = if given.is_some() { given } else { asked.await };
        known.unwrap_or_else(|| WORKFLOW_AUTHOR.into())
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
        // Two runs may overlap, and the older may end last.
        if let Some(built) = self.event["pull_request"]["head"]["sha"].as_str()
            && let Ok(pull) = self.pull_json(number).await
            && pull["head"]["sha"]
                .as_str()
                .is_some_and(|head| head != built)
        {
            return Ok(format!(
                "Pull request {number} has a newer commit, whose run writes the comment."
            ));
        }
        let thread = Thread {
            api: &self.api,
            path: format!("{}/issues/{number}/comments", self.repository),
            edit: (
                Method::PATCH,
                format!("{}/issues/comments", self.repository),
            ),
            author: ("/user/login", self.author(author).await.into()),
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
