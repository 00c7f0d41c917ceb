//! Takes one address through fetching, collecting, checking and scoring.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use tokio::time::Instant;
use url::Url;

use super::flags::FetchFlags;
use super::targets::Address;
use crate::checks::{self, Access};
use crate::collect::actions::Probes;
use crate::collect::{Evidence, Horizon, Model, OnProgress, PLACEHOLDER_URL, Plan, Survey};
use crate::common::expectations::Expectations;
use crate::common::text::shell_word;
use crate::fetch::{
    Credentials, Directory, Fetcher, Guard, Network, SecretHeader, without_credentials,
};
use crate::gate::{self, Terms};
use crate::report::{Kind, NotObserved, Reason, Run, Target};
use crate::score;

const PAGES_OF_A_URL: usize = 50;

/// What all scans of one command share.
pub struct Scanner {
    pub flags: FetchFlags,
    pub headers: Vec<SecretHeader>,
    pub network: Arc<Network>,
    pub on_progress: OnProgress,
    /// As `--policy` named it, for the command that runs the probes again.
    pub policy: Option<PathBuf>,
}

/// One scan that is to be made.
#[derive(Clone)]
pub struct Job {
    pub name: String,
    pub address: Address,
    pub kind: Kind,
    pub wanted: Arc<Expectations>,
    pub max_pages: usize,
    pub headers: Vec<SecretHeader>,
    /// Opened beforehand, so that a bad host file is found before any request.
    pub directory: Option<Arc<Directory>>,
    /// Set for a target, and not for a baseline.
    pub extras: Extras,
}

#[derive(Clone, Default)]
pub struct Extras {
    pub waits: bool,
    pub probe_agents: bool,
    pub probes: Option<Probes>,
    pub model: Option<Model>,
    pub horizon: Option<Arc<Horizon>>,
}

/// A scan that has its own sample, or has found that it cannot observe the site.
pub struct Underway {
    job: Job,
    fetcher: Fetcher,
    access: Access,
    started: (jiff::Timestamp, Instant),
    pub survey: Result<Survey, NotObserved>,
}

impl Scanner {
    /// `host_files` is where a directory's host files are looked for when it has none itself.
    pub fn job(
        &self,
        name: String,
        address: Address,
        wanted: Arc<Expectations>,
        max_pages: Option<usize>,
        host_files: &Path,
    ) -> Result<Job> {
        let (kind, directory, usual_pages) = match &address {
            Address::Directory(path) => (
                Kind::Directory,
                Some(Arc::new(Directory::open(path, host_files)?)),
                usize::MAX,
            ),
            Address::Url(_) => (
                if self.flags.preview {
                    Kind::Preview
                } else {
                    Kind::Production
                },
                None,
                PAGES_OF_A_URL,
            ),
        };
        let max_pages = self.flags.max_pages.or(max_pages).unwrap_or(usual_pages);
        Ok(Job {
            name,
            address,
            kind,
            wanted,
            max_pages,
            headers: self.headers.clone(),
            directory,
            extras: Extras {
                waits: true,
                ..Extras::default()
            },
        })
    }

    pub fn guard(&self, url: &Url) -> Guard {
        let named = url
            .host_str()
            .map(str::to_owned)
            .into_iter()
            .chain(self.flags.also_fetch.iter().cloned());
        Guard::new(named.filter(|_| self.flags.allow_private).collect())
    }

    pub async fn begin(&self, job: Job) -> Result<Underway> {
        let (flags, started) = (&self.flags, (jiff::Timestamp::now(), Instant::now()));
        let deadline = started.1 + flags.deadline + flags.wait();
        let typed = job
            .address
            .url()
            .cloned()
            .map_or_else(|| Url::parse(PLACEHOLDER_URL), Ok)?;
        let fetcher = match &job.directory {
            Some(directory) => Fetcher::directory(
                self.network.clone(),
                directory.clone(),
                typed.clone(),
                deadline,
            ),
            None => Fetcher::http(
                self.network.clone(),
                self.guard(&typed),
                Credentials::new(&typed, &job.headers),
                deadline,
            )?,
        };
        let plan = Plan {
            url: without_credentials(&typed),
            kind: job.kind,
            wanted: job.wanted.clone(),
            max_pages: job.max_pages,
            also_fetch: flags.also_fetch.clone(),
            negotiate: flags.negotiate,
            ignore_robots: flags.ignore_robots,
            wait: if job.extras.waits {
                flags.wait()
            } else {
                Default::default()
            },
            wait_for: flags.wait_for.clone().filter(|_| job.extras.waits),
            probe_agents: job.extras.probe_agents,
            probes: job.extras.probes.clone(),
            model: job.extras.model.clone(),
            horizon: job.extras.horizon.clone(),
            on_progress: self.on_progress.clone(),
        };
        let survey = Box::pin(Survey::begin(fetcher.clone(), plan)).await;
        Ok(Underway {
            access: self.access(&typed, &job.headers),
            job,
            fetcher,
            started,
            survey,
        })
    }

    fn access(&self, typed: &Url, headers: &[SecretHeader]) -> Access {
        let variable = |header: &SecretHeader| {
            header.variable.clone().unwrap_or_else(|| {
                header
                    .name
                    .as_str()
                    .to_uppercase()
                    .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
            })
        };
        let user = (!typed.username().is_empty() || typed.password().is_some())
            .then(|| "-u \"$USER_AND_PASSWORD\"".to_owned());
        let ca_cert = self
            .flags
            .ca_cert
            .as_ref()
            .map(|file| shell_word(&file.to_string_lossy()));
        let switches = [
            (self.flags.preview, "--preview "),
            (self.flags.allow_private, "--allow-private "),
        ]
        .into_iter()
        .filter(|(on, _)| *on)
        .map(|(_, flag)| flag.to_owned());
        let policy = self
            .policy
            .iter()
            .map(|file| format!("--policy {} ", shell_word(&file.to_string_lossy())));
        let rerun = switches
            .chain(policy)
            .chain(ca_cert.iter().map(|file| format!("--ca-cert {file} ")));
        Access {
            rerun: rerun
                .chain(
                    headers.iter().map(|header| {
                        format!("--header-env {}={} ", header.name, variable(header))
                    }),
                )
                .collect(),
            trust: ca_cert
                .iter()
                .map(|file| format!("--cacert {file}"))
                .collect(),
            credentials: headers
                .iter()
                .map(|header| format!("-H \"{}: ${}\"", header.name, variable(header)))
                .chain(user)
                .collect(),
            query_variable: typed.query().map(|_| "TARGET_QUERY"),
        }
    }
}

/// A finished scan, which can be judged more than once.
pub struct Finished {
    blank: Target,
    access: Access,
    credentials: Arc<Credentials>,
    pub evidence: Result<Evidence, NotObserved>,
}

impl Underway {
    pub async fn finish(self) -> Finished {
        let Self {
            job,
            fetcher,
            access,
            started,
            survey,
        } = self;
        let made_up_path = survey.as_ref().ok().map(Survey::made_up_path);
        let evidence = match survey {
            Ok(survey) => Ok(Box::pin(survey.finish()).await),
            Err(unseen) if job.kind == Kind::Directory && unseen.reason == Reason::Status => Err(NotObserved {
                detail: "the directory has no `index.html` at its top; give the folder that the build writes the site to".into(),
                ..unseen
            }),
            Err(unseen) => Err(unseen),
        };
        let run = Run {
            started: format!("{:.3}", started.0),
            duration_ms: started
                .1
                .elapsed()
                .as_millis()
                .try_into()
                .unwrap_or(u64::MAX),
            requests: fetcher.requests(),
            made_up_path,
            deadline_reached: fetcher.deadline_reached(),
            ..Run::default()
        };
        Finished {
            blank: Target::blank(job.name, job.address.shown(), job.kind, run),
            access,
            credentials: fetcher.credentials,
            evidence,
        }
    }
}

impl Finished {
    /// The target still holds any secret that the site echoed, since the verdict must not depend on their removal.
    pub fn judge(&self) -> Target {
        let mut target = self.blank.clone();
        match &self.evidence {
            Ok(evidence) => {
                target.checks = checks::run(evidence, &self.access);
                checks::describe_site(evidence, &mut target);
                score::apply(&mut target);
            }
            Err(unseen) => target.not_observed = Some(unseen.clone()),
        }
        target
    }

    pub fn redact(&self, target: &mut Target) {
        self.credentials
            .redactor()
            .into_iter()
            .for_each(|redact| target.edit_site_text(redact));
    }

    /// A saved baseline, made ready to be compared with `own`.
    pub fn align<'a>(&self, saved: &'a Target, own: &mut Target) -> Cow<'a, Target> {
        let mut saved = Cow::Borrowed(saved);
        // It was redacted. Where this scan has the same text, such as a page's path, that is put back.
        if let Some(redact) = self.credentials.redactor() {
            let mut originals = HashMap::new();
            own.edit_site_text(|text| {
                let mut redacted = text.clone();
                redact(&mut redacted);
                originals.extend((redacted != *text).then(|| (redacted, text.clone())));
            });
            saved.to_mut().edit_site_text(|text| {
                originals
                    .get(text)
                    .into_iter()
                    .for_each(|original| text.clone_from(original))
            });
        }
        // A page that it could not have found is like one that it found and did not fetch: not compared.
        for path in self
            .evidence
            .iter()
            .flat_map(|evidence| &evidence.crawl.beyond_horizon)
        {
            saved.to_mut().discovered.push(path.clone());
        }
        saved
    }

    /// Gates the judged target, and only then takes the secrets out of it.
    pub fn gate(&self, mut target: Target, baseline: Option<&Target>, terms: &Terms) -> Target {
        gate::apply(&mut target, baseline, terms);
        self.evidence.iter().for_each(|evidence| {
            checks::reproduce_what_blocks(evidence, &self.access, &mut target)
        });
        self.redact(&mut target);
        target
    }
}
