//! Uploads SARIF to GitHub code scanning, and waits until it is processed.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use reqwest::Method;
use serde_json::json;
use serde_sarif::sarif::Sarif;

use super::GitHub;
use crate::output::sarif;
use crate::report::Report;
use crate::util::environment::variable;
use crate::util::json_value::{one_or_many, plain};
use crate::util::text::{count, quote, some_of};

const GZIPPED_BYTES: usize = 10_000_000;
const PATIENCE: Duration = Duration::from_secs(120);

impl GitHub {
    /// Says what was done. `given` is the ref for an event that names none.
    pub async fn upload_sarif(&self, report: &Report, given: Option<&str>) -> Result<String> {
        let Some(mut log) = sarif::log(report) else {
            return Ok("No SARIF was uploaded: no site was seen in full, and a missing result would close its alert.".into());
        };
        let (commit, reference) = self.scanned_commit(given).await?;
        let runs = std::mem::take(&mut log.runs);
        for part in runs.chunks(sarif::RUNS_PER_UPLOAD) {
            let body = json!({ "commit_sha": commit, "ref": reference, "sarif": packed(&Sarif { runs: part.to_vec(), ..log.clone() })? });
            let accepted = self
                .api
                .send(
                    Method::POST,
                    &format!("{}/code-scanning/sarifs", self.repository),
                    Some(&body),
                )
                .await?
                .or_error()?;
            self.wait_for_processing(&plain(&accepted.json["id"]))
                .await?;
        }
        Ok(format!(
            "Code scanning has processed {} for {reference}.",
            count(runs.len(), "SARIF run")
        ))
    }

    /// For these events `GITHUB_REF` is empty or names the default branch.
    async fn scanned_commit(&self, given: Option<&str>) -> Result<(String, String)> {
        let is_about_a_pull = self.event["pull_request"].is_object()
            || self.event["issue"]["pull_request"].is_object();
        let runs_on_the_pull =
            variable("GITHUB_REF").is_some_and(|name| name.starts_with("refs/pull/"));
        if is_about_a_pull && !runs_on_the_pull {
            let pull = self.pull_request().await?.and_then(|pull| {
                Some((pull.head_commit?, format!("refs/pull/{}/head", pull.number)))
            });
            return pull.context("the pull request names no commit");
        }
        let Some(commit) = self.event_commit() else {
            let reference = given.map(full_ref).or_else(|| variable("GITHUB_REF"));
            return variable("GITHUB_SHA")
                .zip(reference)
                .context("GITHUB_SHA and GITHUB_REF must be set");
        };
        let reference = match self.pull_request().await? {
            Some(pull) => Some(format!("refs/pull/{}/head", pull.number)),
            None => {
                let branch = ["/deployment/ref", "/client_payload/git/ref"]
                    .iter()
                    .find_map(|place| self.event.pointer(place)?.as_str())
                    .filter(|name| *name != commit);
                let own = variable("GITHUB_REF")
                    .filter(|_| variable("GITHUB_SHA").as_deref() == Some(commit));
                given.map(full_ref).or(own).or_else(|| branch.map(full_ref))
            }
        };
        let reference = reference.context("the event names no branch or pull request for its commit; give the input `sarif-ref`, or `--ref`")?;
        Ok((commit.to_owned(), reference))
    }

    async fn wait_for_processing(&self, id: &str) -> Result<()> {
        let (give_up, mut pause) = (
            tokio::time::Instant::now() + PATIENCE,
            Duration::from_millis(250),
        );
        while tokio::time::Instant::now() < give_up {
            let reply = self
                .api
                .send(
                    Method::GET,
                    &format!("{}/code-scanning/sarifs/{id}", self.repository),
                    None,
                )
                .await?;
            // An upload is not found for a moment after it is accepted.
            let state = if reply.status == 404 {
                json!({})
            } else {
                reply.or_error()?.json
            };
            match state["processing_status"].as_str() {
                Some("complete") => return Ok(()),
                Some("failed") => bail!(
                    "GitHub could not process it: {}",
                    some_of(
                        one_or_many(&state["errors"])
                            .iter()
                            .map(|error| quote(plain(error))),
                        10
                    )
                ),
                _ => tokio::time::sleep(pause).await,
            }
            pause = (pause * 2).min(Duration::from_secs(5));
        }
        bail!(
            "GitHub accepted it, and had not processed it after {} s",
            PATIENCE.as_secs()
        )
    }
}

fn full_ref(name: &str) -> String {
    if name.starts_with("refs/") {
        name.to_owned()
    } else {
        format!("refs/heads/{name}")
    }
}

fn packed(log: &Sarif) -> Result<String> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(&serde_json::to_vec(log)?)?;
    let gzipped = gzip.finish()?;
    ensure!(
        gzipped.len() <= GZIPPED_BYTES,
        "it is beyond GitHub's limit of 10 MB gzipped; upload fewer sites at a time"
    );
    Ok(base64::engine::general_purpose::STANDARD.encode(gzipped))
}
