//! Takes one address through fetching, collecting, checking and scoring.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use tokio::time::Instant;
use url::Url;

use super::Fetching;
use super::description_file::{self, DescriptionFile};
use super::secrets::Secrets;
use super::targets::Address;
use crate::checks;
use crate::checks::reproduce::Shell;
use crate::crawl::Extras;
use crate::crawl::{Evidence, OnProgress, ParseCache, Plan, SiteCrawl, Viewer};
use crate::expectations::Expectations;
use crate::fetch::{Credentials, Directory, Fetcher, Guard, SecretHeader, without_credentials};
use crate::hosts::{Folders, PLACEHOLDER_URL};
use crate::score;
use crate::snapshot::{Access, Kind, NotObserved, Reason, Run, Snapshot};
use crate::util::text::{code, shell_word};
use crate::web::source_path::Changed;

/// What all scans of one command share.
pub struct Scanner {
    pub settings: Fetching,
    pub on_progress: OnProgress,
    /// As `--policy` named it. Rule files may be beside it.
    pub policy: Option<PathBuf>,
    pub changed: Changed,
}

/// One scan that is to be made.
#[derive(Clone)]
pub struct Job {
    pub name: String,
    pub address: Address,
    pub kind: Kind,
    pub wanted: Arc<Expectations>,
    pub max_pages: Option<usize>,
    pub headers: Vec<SecretHeader>,
    /// Opened beforehand, so that a bad host file is found before any request.
    pub directory: Option<Arc<Directory>>,
    /// Set where several scans share one deadline.
    pub deadline: Option<Instant>,
    /// That of an earlier scan of this job, whose recorded answers are judged again.
    pub earlier: Option<Fetcher>,
    /// It has a baseline or a policy, so a finding may block and has to be confirmed.
    pub may_block: bool,
    /// The one file that is judged, where there is no site.
    pub description: Option<PathBuf>,
    pub parse_cache: Option<Arc<ParseCache>>,

    pub extras: Extras,
}

/// A scan that has its own sample, or has found that it cannot observe the site.
pub struct Underway {
    job: Job,
    fetcher: Fetcher,
    shell: Shell,
    started: (jiff::Timestamp, Instant),
    pub site_crawl: Result<SiteCrawl, NotObserved>,
}

impl Scanner {
    pub fn new(settings: Fetching, policy: Option<PathBuf>, on_progress: OnProgress) -> Self {
        Self {
            settings,
            on_progress,
            policy,
            changed: Changed::default(),
        }
    }

    /// `checkout` is the top of the project that a directory was built from.
    pub fn job(
        &self,
        name: String,
        address: Address,
        wanted: Arc<Expectations>,
        max_pages: Option<usize>,
        checkout: &Path,
    ) -> Result<Job> {
        if let Address::Description(file) = &address {
            let description = DescriptionFile::at(file);
            let wanted = Arc::new(Expectations::default());
            let job = self.job(
                name,
                Address::Directory(description.folder.clone()),
                wanted,
                None,
                checkout,
            )?;
            let directory = job
                .directory
                .as_ref()
                .map(|directory| directory.overlaid(Arc::new(description)))
                .transpose()?
                .map(Arc::new);
            return Ok(Job {
                directory,
                max_pages: Some(1),
                description: Some(file.clone()),
                ..job
            });
        }
        let (kind, directory) = match &address {
            Address::Directory(path) => (
                Kind::Directory,
                Some(Arc::new(Directory::open(
                    self.folders(path, checkout),
                    wanted.host,
                )?)),
            ),
            _ if self.settings.preview => (Kind::Preview, None),
            _ => (Kind::Production, None),
        };
        let max_pages = self.settings.max_pages.or(max_pages);
        Ok(Job {
            name,
            address,
            kind,
            wanted,
            max_pages,
            headers: self.settings.headers.clone(),
            directory,
            deadline: None,
            earlier: None,
            may_block: true,
            description: None,
            parse_cache: None,
            extras: Extras {
                wait_for: self.settings.wait_for.clone(),
                ..Extras::default()
            },
        })
    }

    pub fn folders(&self, directory: &Path, checkout: &Path) -> Folders {
        let from_here = |file: &Path| {
            let (file, here) = (
                std::path::absolute(file).ok()?,
                std::env::current_dir().ok()?,
            );
            let folder = file.parent()?;
            Some(folder.strip_prefix(here).unwrap_or(folder).to_owned())
        };
        Folders {
            directory: directory.to_owned(),
            checkout: checkout.to_owned(),
            policy: self.policy.as_deref().and_then(from_here),
        }
    }

    pub fn guard(&self, url: &Url) -> Guard {
        let named = url
            .host_str()
            .map(str::to_owned)
            .into_iter()
            .chain(self.settings.also_fetch.iter().cloned());
        Guard::new(named.filter(|_| self.settings.allow_private).collect())
    }

    pub async fn begin(&self, job: Job) -> Result<Underway> {
        let started = (jiff::Timestamp::now(), Instant::now());
        let (fetcher, plan, typed) = self.prepare(&job)?;
        let site_crawl = Box::pin(SiteCrawl::begin(fetcher.clone(), plan)).await;
        Ok(Underway {
            shell: self.shell(&typed, &job.headers),
            job,
            fetcher,
            started,
            site_crawl,
        })
    }

    /// Reaches the site, and scans nothing.
    pub async fn viewer(&self, job: &Job) -> Result<(Result<Viewer, NotObserved>, Secrets)> {
        let (fetcher, plan, _) = self.prepare(job)?;
        let secrets = Secrets(fetcher.credentials.clone());
        Ok((Box::pin(Viewer::open(fetcher, &plan)).await, secrets))
    }

    /// Also gives the URL as it was typed.
    fn prepare(&self, job: &Job) -> Result<(Fetcher, Plan, Url)> {
        let flags = &self.settings;
        let deadline = job
            .deadline
            .unwrap_or_else(|| Instant::now() + flags.time_allowed());
        let typed = job
            .address
            .url()
            .cloned()
            .map_or_else(|| Url::parse(PLACEHOLDER_URL), Ok)?;
        let fetcher = match (&job.directory, &job.earlier) {
            (Some(directory), _) => Fetcher::directory(
                flags.network.clone(),
                directory.clone(),
                typed.clone(),
                deadline,
            ),
            (None, Some(earlier)) => {
                earlier.start_replaying();
                earlier.clone()
            }
            (None, None) => {
                let credentials = Credentials::new(&typed, &job.headers);
                let fetcher = Fetcher::http(
                    flags.network.clone(),
                    self.guard(&typed),
                    credentials,
                    deadline,
                );
                if job.may_block {
                    fetcher
                } else {
                    fetcher.without_recording()
                }
            }
        };
        let plan = Plan {
            url: without_credentials(&typed),
            kind: job.kind,
            wanted: job.wanted.clone(),
            max_pages: job.max_pages,
            changed: self.changed.clone(),
            also_fetch: flags.also_fetch.clone(),
            negotiate: flags.negotiate,
            ignore_robots: flags.ignore_robots,
            wait: if job.earlier.is_some() {
                std::time::Duration::ZERO
            } else {
                flags.wait
            },
            extras: job.extras.clone(),
            parse_cache: job.parse_cache.clone(),
            on_progress: self.on_progress.clone(),
        };
        Ok((fetcher, plan, typed))
    }

    fn shell(&self, typed: &Url, headers: &[SecretHeader]) -> Shell {
        let ca_cert = self
            .settings
            .ca_cert
            .as_ref()
            .map(|file| shell_word(&file.to_string_lossy()));
        let has_user = !typed.username().is_empty() || typed.password().is_some();
        let user = has_user.then(|| "-u \"$USER_AND_PASSWORD\"".to_owned());
        let access = Access {
            trust: ca_cert
                .iter()
                .map(|file| format!("--cacert {file}"))
                .collect(),
            credentials: headers
                .iter()
                .map(|header| format!("-H \"{}: ${}\"", header.name, variable_for(header)))
                .chain(user)
                .collect(),
            query_variable: typed.query().map(|_| "TARGET_QUERY".into()),
        };

        let switches = [
            (self.settings.preview, "--preview "),
            (self.settings.allow_private, "--allow-private "),
        ];
        let mut rerun: String = switches
            .into_iter()
            .filter(|(is_on, _)| *is_on)
            .map(|(_, flag)| flag)
            .collect();
        rerun.extend(
            self.policy
                .iter()
                .map(|file| format!("--policy {} ", shell_word(&file.to_string_lossy()))),
        );
        rerun.extend(ca_cert.map(|file| format!("--ca-cert {file} ")));
        rerun.extend(
            headers
                .iter()
                .map(|header| format!("--header-env {}={} ", header.name, variable_for(header))),
        );
        Shell { access, rerun }
    }
}

/// The variable that stands for a header's value in a command.
fn variable_for(header: &SecretHeader) -> String {
    let from_name = || {
        header
            .name
            .as_str()
            .to_uppercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    };
    header.variable.clone().unwrap_or_else(from_name)
}

/// A finished scan, which can be judged more than once.
pub struct Finished {
    description: Option<PathBuf>,
    blank: Snapshot,
    shell: Shell,
    pub secrets: Secrets,
    pub evidence: Result<Evidence, NotObserved>,
    viewer: Option<Viewer>,
}

impl Underway {
    pub async fn finish(self) -> Finished {
        let Self {
            job,
            fetcher,
            shell,
            started,
            site_crawl,
        } = self;
        let made_up_path = site_crawl.as_ref().ok().map(SiteCrawl::made_up_path);
        let viewer = site_crawl.as_ref().ok().map(SiteCrawl::viewer);
        let evidence = match site_crawl {
            Ok(site_crawl) => Box::pin(site_crawl.finish()).await,
            Err(unseen) => match &job.directory {
                Some(directory) if unseen.reason == Reason::Status => {
                    Err(without_a_root(directory))
                }
                _ => Err(unseen),
            },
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
            description: job.description,
            blank: Snapshot {
                url: job.address.shown(),
                name: job.name,
                kind: job.kind,
                run,
                ..Snapshot::default()
            },
            shell,
            secrets: Secrets(fetcher.credentials),
            evidence,
            viewer,
        }
    }
}

fn without_a_root(directory: &Directory) -> NotObserved {
    let absent = "the directory has no `index.html` at its top; give the folder that the build writes the site to";
    NotObserved::new(
        Reason::Status,
        directory.links_out().unwrap_or_else(|| absent.into()),
    )
}

impl Finished {
    /// The target still holds any secret that the site echoed, since the verdict must not depend on their removal.
    pub fn judge(&self) -> Snapshot {
        let mut target = self.blank.clone();
        match &self.evidence {
            Ok(evidence) => {
                let describe = || checks::describe_site(evidence, &self.shell.access, &mut target);
                target.checks = rayon::join(|| checks::run(evidence, &self.shell), describe).0;
                score::apply(&mut target);
                if self.description.is_some() {
                    description_file::keep_only_the_api(&mut target);
                }
            }
            Err(unseen) => {
                target.not_observed = Some(unseen.clone());
                target.site.access = self.shell.access.clone();
            }
        }
        target
    }

    /// Two files that cannot be read would otherwise be found alike.
    pub fn check_description(&self) -> Result<()> {
        let Some((file, evidence)) = self.description.as_ref().zip(self.evidence.as_ref().ok())
        else {
            return Ok(());
        };
        match evidence
            .apis
            .iter()
            .find(|api| api.fetched.found().is_none())
        {
            Some(api) => bail!(
                "cannot use the API description {}: {}",
                file.display(),
                api.fetched.describe(&evidence.scope)
            ),
            None => Ok(()),
        }
    }

    /// A description that cannot be read, or a selector that matches nothing, is the user's to mend and no fault of the site.
    pub fn check_what_the_user_gave(&self) -> Result<()> {
        self.check_description()?;
        let evidence = self
            .evidence
            .as_ref()
            .ok()
            .filter(|evidence| evidence.crawl.cut_short.is_none());
        match evidence.and_then(Evidence::unmatched_selector) {
            Some(selector) => bail!(
                "{} under `[reading]` matches nothing on any page that was read; correct it, or remove it",
                code(&selector.setting())
            ),
            None => Ok(()),
        }
    }

    /// Drops the evidence, which nothing after the checks may read.
    pub fn into_judged(self) -> Judged {
        Judged {
            target: self.judge(),
            was_widened: self
                .evidence
                .as_ref()
                .is_ok_and(|evidence| evidence.crawl.was_widened),
            secrets: self.secrets,
            viewer: self.viewer,
        }
    }
}

pub struct Judged {
    pub target: Snapshot,
    /// A baseline made it ask for something.
    pub was_widened: bool,
    pub secrets: Secrets,
    pub viewer: Option<Viewer>,
}
