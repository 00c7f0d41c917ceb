//! `--baseline`: a saved report, a URL or a directory, and how both sides come to cover the same pages.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use url::Url;

use super::scanner::{Finished, Job, Judged, Scanner, Underway};
use super::targets::Address;
use crate::crawl::Extras;
use crate::crawl::{KnownUrls, same_host};
use crate::diff::identity::{Identity, identify};
use crate::expectations::Expectations;
use crate::fetch::{SecretHeader, joined};
use crate::report::{Report, stored};
use crate::snapshot::{Kind, Snapshot};
use crate::util::digest::short_id;
use crate::util::text::{quote, some_of};
use crate::web::address::names_private_host;

pub enum Source {
    Saved(Report),
    Live(Address),
}

pub enum Baseline<'a> {
    Saved(&'a Snapshot),
    Live(Box<Job>),
}

impl Source {
    /// Beside a target that is an API description, a file may be one too.
    pub fn open(typed: &str, may_be_a_description: bool) -> Result<Self> {
        ensure!(
            !typed.trim().is_empty(),
            "the baseline is empty; if it comes from a variable or an earlier step, check that it was set"
        );
        let path = Path::new(typed);
        let start = || {
            std::fs::File::open(path)
                .and_then(|file| {
                    let mut start = Vec::new();
                    std::io::Read::read_to_end(&mut std::io::Read::take(file, 200), &mut start)
                        .map(|_| start)
                })
                .unwrap_or_default()
        };
        if may_be_a_description
            && path.is_file()
            && !crate::util::encoding::decode(&start(), None).contains("\"schema_version\"")
        {
            return Ok(Self::Live(Address::Description(path.to_owned())));
        }
        if !typed.contains("://")
            && !path.is_dir()
            && (path.exists() || typed.to_lowercase().ends_with(".json"))
        {
            return stored::read(path, "baseline").map(Self::Saved);
        }
        Address::parse(typed)
            .map(Self::Live)
            .context("cannot use the baseline")
    }

    /// `fleet` has the names of all of a fleet's sites. Gives nothing for one that has joined it since the baseline was saved.
    pub async fn for_job(
        &self,
        scanner: &Scanner,
        job: &Job,
        fleet: Option<&BTreeSet<String>>,
        headers: &[SecretHeader],
    ) -> Result<Option<Baseline<'_>>> {
        let report = match self {
            Self::Live(_) if fleet.is_some() => bail!(
                "several targets need a saved report as their baseline, in which each is found by its name"
            ),
            Self::Live(address) => {
                return live_job(scanner, job, address, headers)
                    .map(|job| Some(Baseline::Live(Box::new(job))));
            }
            Self::Saved(report) => report,
        };
        let sites: Vec<&Snapshot> = report
            .targets
            .iter()
            .map(|target| &target.snapshot)
            .collect();
        let by_name = sites.iter().copied().find(|site| site.name == job.name);
        let (saved, is_of_use) = match (by_name, fleet, &sites[..]) {
            (Some(same), ..) => (Some(same), true),
            (_, None, [only]) if !has_another_address(only, job) => (Some(*only), true),
            // The flag says outright which site this is, and the policy may be following a move.
            (_, None, _) if scanner.settings.production_url.is_some() => (None, false),
            (_, None, all) => (under_another_name(scanner, job, all.to_vec()).await?, false),
            (_, Some(fleet), all) => {
                let left: Vec<&Snapshot> = all
                    .iter()
                    .copied()
                    .filter(|saved| !fleet.contains(&saved.name))
                    .collect();
                let has_others = all.is_empty() || left.len() < all.len();
                (under_another_name(scanner, job, left).await?, has_others)
            }
        };
        ensure!(
            saved.is_some() || is_of_use,
            "the baseline is foreign: it is a report of {}, and this site is {}; give this site's report, or the same `name` in the policy",
            site_names(report),
            quote(&job.name)
        );
        Ok(saved.map(Baseline::Saved))
    }
}

fn site_names(report: &Report) -> String {
    some_of(
        report
            .targets
            .iter()
            .map(|target| quote(&target.snapshot.name)),
        5,
    )
}

/// Names differ between a build, a preview and production, so only two known public addresses tell sites apart.
fn has_another_address(saved: &Snapshot, job: &Job) -> bool {
    let own = job
        .wanted
        .production_url
        .as_ref()
        .or(job.address.url().filter(|_| job.kind == Kind::Production));
    saved
        .public_address()
        .zip(own)
        .is_some_and(|(saved, own)| !names_private_host(own) && !same_host(&saved, own))
}

/// The saved site that this one is, going by a scan of its root.
async fn under_another_name<'a>(
    scanner: &Scanner,
    job: &Job,
    candidates: Vec<&'a Snapshot>,
) -> Result<Option<&'a Snapshot>> {
    if candidates.is_empty() {
        return Ok(None);
    }
    let root_alone = Job {
        max_pages: Some(1),
        extras: Extras::default(),
        ..job.clone()
    };
    let seen = scanner
        .begin(root_alone)
        .await?
        .finish()
        .await
        .into_judged()
        .target;
    // Two addresses that are served at once are two sites, however alike they are.
    let loosest = if job.kind == Kind::Production && job.wanted.production_url.is_none() {
        Identity::SameAddress
    } else {
        Identity::SameText
    };
    let ranked = candidates
        .into_iter()
        .map(|saved| (identify(saved, &seen, false), saved));
    Ok(ranked
        .filter(|(identity, _)| *identity <= loosest)
        .min_by_key(|(identity, _)| *identity)
        .map(|(_, saved)| saved))
}

fn live_job(
    scanner: &Scanner,
    target: &Job,
    address: &Address,
    headers: &[SecretHeader],
) -> Result<Job> {
    if let (Address::Directory(baseline), Address::Directory(own)) = (address, &target.address) {
        ensure!(
            !is_same_file(baseline, own),
            "the baseline is the target itself; give the base commit's build"
        );
    }
    let mut job = scanner.job(
        target.name.clone(),
        address.clone(),
        target.wanted.clone(),
        // A directory is read whole, and its baseline with it.
        target
            .max_pages
            .or((target.kind == Kind::Directory).then_some(usize::MAX)),
        &checkout_of(address, &target.address),
    )?;
    let shares_origin = address
        .url()
        .zip(target.address.url())
        .is_some_and(|(ours, theirs)| ours.origin() == theirs.origin());
    if !shares_origin || !headers.is_empty() {
        job.headers = headers.to_vec();
    }
    job.extras = Extras {
        probe_agents: target.extras.probe_agents,
        probe_mcp: target.extras.probe_mcp.clone(),
        ..Extras::default()
    };
    let is_production = |url: &Url| {
        target
            .wanted
            .production_url
            .as_ref()
            .is_none_or(|production| same_host(url, production))
    };
    Ok(
        if job.kind == Kind::Preview && address.url().is_some_and(is_production) {
            as_production(job)
        } else {
            job
        },
    )
}

fn as_production(job: Job) -> Job {
    let wanted = Expectations {
        hidden_by_meta: false,
        hidden_by_header: false,
        hidden_by_robots: false,
        ..(*job.wanted).clone()
    };
    Job {
        kind: Kind::Production,
        wanted: Arc::new(wanted),
        ..job
    }
}

/// With `dist` as the target, `base/dist` is another checkout's build, and that checkout has its own `vercel.json`.
pub(super) fn checkout_of(baseline: &Address, target: &Address) -> PathBuf {
    let (Address::Directory(baseline), Address::Directory(target)) = (baseline, target) else {
        return PathBuf::new();
    };
    let checkout = || {
        let own = target
            .canonicalize()
            .ok()?
            .strip_prefix(Path::new(".").canonicalize().ok()?)
            .ok()?
            .to_owned();
        let baseline = baseline
            .canonicalize()
            .ok()
            .filter(|baseline| baseline.ends_with(&own))?;
        baseline
            .ancestors()
            .nth(own.iter().count())
            .map(Path::to_owned)
    };
    checkout().unwrap_or_default()
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize()
        .is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// A note for when both directories are served by the working directory's host file.
pub fn shared_host_file(target: &Job, baseline: &Job) -> Option<String> {
    let (own, theirs) = (
        &target.directory.as_ref()?.hosting.files,
        &baseline.directory.as_ref()?.hosting.files,
    );
    let shared = own
        .iter()
        .find(|file| theirs.iter().any(|other| is_same_file(file, other)))?;
    Some(format!(
        "The baseline is served by this checkout's {} too, so a change to that file is not seen.",
        quote(shared.to_string_lossy())
    ))
}

/// A digest of all in a saved baseline that decides which pages the target's scan reads.
pub fn reach(saved: &Snapshot) -> String {
    let sampling = format!(
        "{} {:?}",
        saved.site.unsampled_pages, saved.site.sitemap_urls
    );
    let known = format!("{:?}", KnownUrls::of(saved));
    short_id([sampling.as_str(), known.as_str()])
}

pub async fn cover_saved(target: &mut Underway, saved: &Snapshot) {
    if let Some(site_crawl) = target
        .site_crawl
        .as_mut()
        .ok()
        .filter(|_| saved.not_observed.is_none())
    {
        site_crawl.follow(KnownUrls::of(saved)).await;
    }
}

/// Scans the target and a live baseline together, and returns them in that order.
pub async fn scan_both(
    scanner: &Scanner,
    mut job: Job,
    mut baseline: Job,
) -> Result<(Judged, Judged)> {
    // Two servers have two addresses, and the network sets their time.
    if job.kind == Kind::Directory && baseline.kind == Kind::Directory {
        job.parse_cache = Some(Arc::default());
        baseline.parse_cache.clone_from(&job.parse_cache);
    }
    let (target, old) = tokio::join!(scanner.begin(job.clone()), scanner.begin(baseline.clone()));
    let (mut target, mut old) = (target?, old?);
    // With no production URL set, the baseline was taken for production. The target may show that it is a preview too.
    let inferred = target
        .site_crawl
        .as_ref()
        .ok()
        .and_then(|site_crawl| site_crawl.production())
        .filter(|_| scanner.settings.preview && job.wanted.production_url.is_none());
    if inferred
        .zip(baseline.address.url())
        .is_some_and(|(production, url)| !same_host(url, production))
    {
        old = scanner
            .begin(Job {
                kind: Kind::Preview,
                wanted: job.wanted,
                ..baseline
            })
            .await?;
    }
    if let (Ok(site_crawl), Ok(old)) = (&mut target.site_crawl, &mut old.site_crawl) {
        site_crawl.align_with(old).await;
    }
    let (target, old) = tokio::join!(target.finish(), old.finish());
    target.check_what_the_user_gave()?;
    old.check_description()?;
    Ok(tokio::join!(judged_aside(target), judged_aside(old)))
}

/// On another thread, so that the two sides are judged at once.
async fn judged_aside(seen: Finished) -> Judged {
    joined(tokio::task::spawn_blocking(|| seen.into_judged())).await
}
