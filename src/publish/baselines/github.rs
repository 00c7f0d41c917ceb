//! Baselines in GitHub's artifacts. A cache would not do: a pull request can plant one that is found first.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{COMMIT_PAGES, Commit, Looked, NOT_SAVED, RUN_PAGES, Saved, asks_for_auto, nearest};
use crate::diff::identity::Identity;
use crate::parse::json::text_of;
use crate::publish::GitHub;
use crate::publish::api::encoded;
use crate::util::environment::variable;
use crate::util::environment::workflow_file;
use crate::util::git;
use crate::util::json_value::plain;
use crate::util::limits::REPORT_BYTES;
use crate::util::text::pattern;

/// Other events, such as `pull_request_target`, run on the default branch too, and may build a fork's code.
const TRUSTED_EVENTS: [&str; 4] = ["push", "schedule", "workflow_dispatch", "deployment_status"];

/// Each may take a request.
const LATER_COMMITS: usize = 50;
const NOT_RECOGNISED: &str = "the default branch has saved reports, and none that is known to be of this site. \
    If they have expired, run its job again. If this site is new, give it a `production_url` or a `name` in its policy";

impl GitHub {
    pub const ARTIFACT_PREFIX: &str = "readygate-baseline-";

    pub const HISTORY_PREFIX: &str = "readygate-history-";

    /// Whether this run is of code that the default branch has, so that later runs may rely on what it saves.
    pub async fn is_trusted_run(&self) -> Result<bool> {
        let event = variable("GITHUB_EVENT_NAME").unwrap_or_default();
        match variable("GITHUB_REF") {
            Some(reference) => Ok(TRUSTED_EVENTS.contains(&event.as_str())
                && reference == format!("refs/heads/{}", self.default_branch().await?)),
            None => {
                self.deploys_the_branch(&event, self.event_commit().unwrap_or_default())
                    .await
            }
        }
    }

    /// A deployment may name only a commit, as Vercel's do. Its workflow is that commit's, so the default branch has to have it.
    async fn deploys_the_branch(&self, event: &str, commit: &str) -> Result<bool> {
        if event != "deployment_status" || commit.is_empty() {
            return Ok(false);
        }
        let range = format!(
            "{}...{}",
            encoded(commit),
            encoded(&self.default_branch().await?)
        );
        let compared = self
            .api
            .get(&format!("{}/compare/{range}?per_page=1", self.repository))
            .await?;
        Ok(compared["merge_base_commit"]["sha"] == commit)
    }

    /// Those of `files` that the newest trusted artifact of this name has.
    pub async fn history<'a>(
        &self,
        artifact_name: &str,
        files: &[&'a str],
    ) -> Result<Vec<(&'a str, Vec<u8>)>> {
        let mut artifacts = self
            .artifacts(
                &format!("?name={artifact_name}"),
                &self.default_branch().await?,
            )
            .await?;
        artifacts.sort_by_key(|artifact| {
            std::cmp::Reverse((
                text_of(&artifact["created_at"]).to_owned(),
                artifact["id"].as_u64(),
            ))
        });
        let Some(archive) = self.first_archive(artifacts.iter()).await? else {
            return Ok(Vec::new());
        };
        let unpack = || {
            let mut archive = zip::ZipArchive::new(Cursor::new(archive))?;
            let present: Vec<(&str, usize)> = files
                .iter()
                .filter_map(|name| Some((*name, archive.index_for_name(name)?)))
                .collect();
            anyhow::ensure!(!present.is_empty(), "it holds no history");
            present
                .into_iter()
                .map(|(name, index)| Ok((name, unpacked(&mut archive, index)?)))
                .collect::<Result<Vec<_>>>()
        };
        unpack().context("its artifact is damaged; delete that, and the one before it is used")
    }

    /// `identify` tells whether a report that was saved under another name is of this site.
    pub async fn baseline(
        &self,
        artifact_name: &str,
        identify: impl AsyncFn(&[u8]) -> Result<Identity>,
    ) -> Result<Looked> {
        let branch = self.default_branch().await?;
        if self.is_trusted_run().await? {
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
            (*identity, saved.as_ref().map(|saved| saved.later.len()))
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

    /// Those that were merged since the baseline, or are ahead in a merge queue. What they accepted must not block again.
    pub async fn later_pull_requests(&self, saved: &Saved) -> Vec<u64> {
        let in_title = pattern(r"^Merge pull request #([0-9]+)|\(#([0-9]+)\)$");
        let mut numbers = Vec::new();
        for commit in saved.later.iter().take(LATER_COMMITS) {
            let titled = in_title
                .captures(&commit.title)
                .and_then(|found| found.iter().skip(1).flatten().next()?.as_str().parse().ok());
            let number = match titled {
                Some(number) => Some(number),
                None => self.merged_by(&commit.id).await,
            };
            numbers.extend(number.filter(|number| !numbers.contains(number)));
        }
        numbers
    }

    /// A rebase leaves no number in the titles of its commits.
    async fn merged_by(&self, commit: &str) -> Option<u64> {
        let pulls = self
            .api
            .list(&format!(
                "{}/commits/{}/pulls",
                self.repository,
                encoded(commit)
            ))
            .await
            .ok()?;
        pulls.iter().find(|pull| pull["merged_at"].is_string())?["number"].as_u64()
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
        let of_commit = artifacts
            .iter()
            .filter(|artifact| artifact["workflow_run"]["head_sha"] == commit);
        let only_file = |archive| unpacked(&mut zip::ZipArchive::new(Cursor::new(archive))?, 0);
        self.first_archive(of_commit).await?.map(only_file).transpose().context("the baseline's artifact is damaged; delete it, or run the default branch's job again")
    }

    /// Of the first that a trusted run saved, and that is still there.
    async fn first_archive(
        &self,
        artifacts: impl Iterator<Item = &Value>,
    ) -> Result<Option<Vec<u8>>> {
        let actions = format!("{}/actions", self.repository);
        for artifact in artifacts.filter(|artifact| artifact["expired"] != true) {
            let origin = &artifact["workflow_run"];
            let run = self
                .api
                .get(&format!("{actions}/runs/{}", plain(&origin["id"])))
                .await?;
            let is_trusted = match text_of(&run["event"]) {
                event if event == "deployment_status" || names_only_a_commit(origin) => {
                    self.deploys_the_branch(event, text_of(&origin["head_sha"]))
                        .await?
                }
                event => TRUSTED_EVENTS.contains(&event),
            };
            if is_trusted
                && let Some(archive) = self
                    .api
                    .download(&format!(
                        "{actions}/artifacts/{}/zip",
                        plain(&artifact["id"])
                    ))
                    .await?
            {
                return Ok(Some(archive));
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
    is_our_own && (run["head_branch"] == branch || names_only_a_commit(run))
}

fn names_only_a_commit(run: &Value) -> bool {
    text_of(&run["head_branch"]).is_empty() || run["head_branch"] == run["head_sha"]
}

fn unpacked(archive: &mut zip::ZipArchive<Cursor<Vec<u8>>>, index: usize) -> Result<Vec<u8>> {
    let mut content = Vec::new();
    archive
        .by_index(index)?
        .take(REPORT_BYTES as u64)
        .read_to_end(&mut content)?;
    Ok(content)
}
