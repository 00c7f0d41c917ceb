//! The commit that the change in a GitHub run is to be compared with.

use std::path::Path;

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::Value;

use super::GitHub;
use super::api::encoded;
use crate::parse::json::text_of;
use crate::util::environment::variable;
use crate::util::git;
use crate::util::json_value::one_or_many;

/// Where the event tells it. `base.sha` can lag behind the merge that was checked out, whose first parent does not.
pub async fn of_event(event: &Value, checkout: &Path, github: Option<&GitHub>) -> Option<String> {
    if let Some(base) = event["merge_group"]["base_sha"].as_str() {
        return Some(base.to_owned());
    }
    let pull = &event["pull_request"];
    let stated = pull["base"]["sha"].as_str()?;
    let merge = variable("GITHUB_SHA").unwrap_or_default();
    let parents = match (git::parents(checkout, &merge), github) {
        (None, Some(github)) => github.parents(&merge).await,
        (parents, _) => parents,
    };
    match parents.as_deref() {
        Some([base, head]) if pull["head"]["sha"] == *head => Some(base.clone()),
        _ => Some(stated.to_owned()),
    }
}

/// A merge request's pipeline builds its branch, or that merged into the target.
pub fn of_gitlab() -> Option<String> {
    variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
        .or_else(|| variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"))
}

/// In CI, brings a commit into a checkout that is shallow and may hold no credentials. The token goes only to GitHub's own server.
pub fn fetch(checkout: &Path, commit: &str, token: Option<&str>) {
    let server = variable("GITHUB_SERVER_URL");
    let mut settings = Vec::new();
    if let Some((server, token)) = server.as_ref().zip(token) {
        let (key, login) = (
            format!("http.{server}/.extraheader"),
            BASE64.encode(format!("x-access-token:{token}")),
        );
        // An empty value drops the header that a checkout may have stored.
        settings = vec![
            (key.clone(), String::new()),
            (key, format!("Authorization: Basic {login}")),
        ];
    }
    let on_github = server
        .zip(variable("GITHUB_REPOSITORY"))
        .map(|(server, repository)| format!("{server}/{repository}"));
    // GitLab's address holds the job's token, so it is given by the environment too.
    let on_gitlab = variable("CI_REPOSITORY_URL")
        .map(|url| settings.push(("remote.readygate.url".into(), url)))
        .map(|()| "readygate".to_owned());
    if let Some(remote) = on_github.or(on_gitlab) {
        let _ = git::fetch(checkout, "origin", commit, &settings)
            || git::fetch(checkout, &remote, commit, &settings);
    }
}

impl GitHub {
    /// The commit that a live baseline of this run's change is taken to be built from.
    pub async fn base_of_change(&self) -> Option<String> {
        self.pull_request().await.ok()??;
        self.built_on(&self.default_branch().await.ok()?).await.ok()
    }

    async fn parents(&self, commit: &str) -> Option<Vec<String>> {
        let commit = self
            .api
            .get(&format!(
                "{}/git/commits/{}",
                self.repository,
                encoded(commit)
            ))
            .await
            .ok()?;
        Some(
            one_or_many(&commit["parents"])
                .iter()
                .map(|parent| text_of(&parent["sha"]).to_owned())
                .collect(),
        )
    }

    pub(super) async fn default_branch(&self) -> Result<String> {
        let repository = match &self.event["repository"] {
            known if known["default_branch"].is_string() => known.clone(),
            _ => self.api.get(&self.repository).await?,
        };
        Ok(text_of(&repository["default_branch"]).to_owned())
    }

    /// The newest commit of the base that is part of what was built. A branch that is built unmerged lacks the later ones.
    pub(super) async fn built_on(&self, default_branch: &str) -> Result<String> {
        let (here, own_head) = (
            Path::new("."),
            self.event["pull_request"]["head"]["sha"].as_str(),
        );
        let is_unmerged =
            own_head.is_some() && git::text(here, &["rev-parse", "HEAD"]).as_deref() == own_head;
        if !is_unmerged && let Some(base) = of_event(&self.event, here, Some(self)).await {
            return Ok(base);
        }
        let pull = self.pull_request().await?;
        let (base, head) = pull
            .map(|pull| (pull.base_commit, pull.head_commit))
            .unwrap_or_default();
        let head = head
            .or(self.event_commit().map(str::to_owned))
            .or_else(|| variable("GITHUB_SHA"))
            .context("GITHUB_SHA is not set")?;
        let range = format!(
            "{}...{}",
            encoded(base.as_deref().unwrap_or(default_branch)),
            encoded(&head)
        );
        let compared = self
            .api
            .get(&format!("{}/compare/{range}?per_page=1", self.repository))
            .await?;
        Ok(text_of(&compared["merge_base_commit"]["sha"]).to_owned())
    }
}
