//! The part of GitHub's and GitLab's APIs that knows commits, runs and their artifacts.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use super::forge::paged;
use super::{Reply, Request};

#[derive(Clone, Default)]
pub struct Artifact {
    pub name: String,
    pub commit: String,
    pub report: String,
    /// A history's, by name, in place of the report.
    pub files: Vec<(String, String)>,
    pub branch: &'static str,
    pub event: &'static str,
    pub is_of_a_fork: bool,
    pub is_expired: bool,
    /// Listed, and gone when it is asked for.
    pub is_deleted: bool,
}

impl Artifact {
    pub fn of_a_push(name: &str, commit: &str, report: &str) -> Self {
        Self {
            name: name.into(),
            commit: commit.into(),
            report: report.into(),
            branch: "main",
            event: "push",
            ..Self::default()
        }
    }
}

#[derive(Default)]
pub struct History {
    /// Of the default branch, the newest first, each with its title.
    pub commits: Vec<(String, &'static str)>,
    /// Of the commit that a pull request's run checks out.
    pub merge_parents: Vec<&'static str>,
    pub branched_from: &'static str,
    /// The oldest first. An artifact has the id of its run.
    pub artifacts: Vec<Artifact>,
    pub refuses: bool,
    uploading: Vec<(String, String)>,
}

impl History {
    /// The file store, which takes no token.
    pub fn store(&mut self, request: &Request) -> Option<Reply> {
        let rest = request.path.strip_prefix("/store/")?;
        if let Some((name, file)) = rest.split_once('/') {
            // A history's files come one by one, and its runs last.
            self.uploading.push((
                file.to_owned(),
                String::from_utf8_lossy(&request.body).into_owned(),
            ));
            if file == "runs.jsonl" {
                self.artifacts.push(Artifact {
                    files: std::mem::take(&mut self.uploading),
                    ..Artifact::of_a_push(name, &request.query, "")
                });
            }
            return Some(Reply::json("{}"));
        }
        if request.method == "PUT" {
            self.artifacts.push(Artifact::of_a_push(
                rest,
                &request.query,
                &String::from_utf8_lossy(&request.body),
            ));
            return Some(Reply::json("{}"));
        }
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let artifact = &self.artifacts[rest.parse::<usize>().unwrap()];
        let report = [("readygate.json".to_owned(), artifact.report.clone())];
        for (name, text) in if artifact.files.is_empty() {
            &report[..]
        } else {
            &artifact.files
        } {
            archive
                .start_file(name, zip::write::SimpleFileOptions::default())
                .unwrap();
            archive.write_all(text.as_bytes()).unwrap();
        }
        let file = Reply::new("application/zip", archive.finish().unwrap().into_inner());
        Some(if request.header("authorization").is_empty() {
            file
        } else {
            Reply::status(400)
        })
    }

    pub fn answer(&self, request: &Request, path: &str) -> Option<Reply> {
        let asked = |name: &str| {
            request
                .query
                .split('&')
                .find_map(|pair| pair.strip_prefix(name))
                .unwrap_or_default()
        };
        let artifact = |id: &str| &self.artifacts[id.parse::<usize>().unwrap()];
        let newest_first = || self.artifacts.iter().enumerate().rev();
        let from = |start: &str| {
            let commits = self.commits.iter().skip_while(|(id, _)| id != start);
            let commits: Vec<Value> = commits.map(|(id, title)| json!({ "sha": id, "commit": { "message": title }, "id": id, "title": title })).collect();
            paged(request, &commits, |page| page)
        };
        Some(match path.split('/').collect::<Vec<_>>()[..] {
            ["actions", ..] if self.refuses => Reply::status(403),
            ["actions", "artifacts"] => {
                let named: Vec<Value> = newest_first()
                    .filter(|(_, one)| ["", &one.name].contains(&asked("name=")))
                    .map(listed)
                    .collect();
                paged(request, &named, |page| json!({ "artifacts": page }))
            }
            ["actions", "runs", id] => Reply::json(json!({ "event": artifact(id).event })),
            ["actions", "artifacts", id, "zip"] | ["jobs", id, "artifacts", _]
                if artifact(id).is_deleted =>
            {
                Reply::status(410)
            }
            // Another name for this server makes another origin.
            ["actions", "artifacts", id, "zip"] => Reply::redirect(&format!(
                "http://{}/store/{id}",
                request.header("host").replace("127.0.0.1", "localhost")
            )),
            ["commits"] => from(asked("sha=")),
            ["git", "commits", _] => Reply::json(
                json!({ "parents": self.merge_parents.iter().map(|id| json!({ "sha": id })).collect::<Value>() }),
            ),
            ["compare", _] => {
                Reply::json(json!({ "merge_base_commit": { "sha": self.branched_from } }))
            }
            ["repository", "commits"] => from(asked("ref_name=")),
            ["pipelines"] => {
                let all: Vec<Value> = newest_first().map(|(id, one)| json!({ "id": id, "sha": one.commit, "ref": one.branch, "source": one.event })).collect();
                paged(request, &all, |page| page)
            }
            ["pipelines", id, "jobs"] => {
                Reply::json(json!([{ "id": id, "name": artifact(id).name }]))
            }
            ["jobs", id, "artifacts", _] => Reply::json(&artifact(id).report),
            _ => return None,
        })
    }
}

fn listed((id, artifact): (usize, &Artifact)) -> Value {
    let run = json!({ "id": id, "repository_id": 1, "head_repository_id": 1 + u8::from(artifact.is_of_a_fork), "head_branch": artifact.branch, "head_sha": artifact.commit });
    json!({ "id": id, "name": artifact.name, "expired": artifact.is_expired, "workflow_run": run })
}
