//! The work behind `fix`: scan a directory, plan what it lacks, and scan it again with the plan laid over it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::baseline::{self, Baseline, Source};
use super::scanner::{Finished, Job, Scanner};
use super::targets::{self, Address};
use super::{Fetching, PolicyFiles, Settings, Unseen, policy};
use crate::checks::changes::New;
use crate::checks::crawl::agents::{AGENTS, NEWLY_OPEN};
use crate::compare::compare;
use crate::crawl::OnProgress;
use crate::fetch::SecretHeader;
use crate::fix::{self, Drafts, Earlier, Moves, Site, Withheld, Work};
use crate::gate;
use crate::snapshot::Snapshot;

pub struct Fixing {
    pub directory: PathBuf,
    /// The top of the project that it was built from.
    pub checkout: PathBuf,
    /// As typed.
    pub baseline: Option<String>,
    pub baseline_headers: Vec<SecretHeader>,
    pub policy: PolicyFiles,
    pub fetching: Fetching,
}

impl Fixing {
    /// For each directory that a scan would read. A baseline's comes first, so that like is compared with like.
    pub fn before_a_scan(settings: &Settings) -> Result<Vec<Self>> {
        let addresses = targets::gather(&settings.targets, settings.target_list.as_deref())?;
        let of = |address: &Address, checkout: PathBuf, baseline: Option<String>| match address {
            Address::Url(_) | Address::Description(_) => bail!(
                "only a built directory can be fixed, and {} is none",
                address.shown()
            ),
            Address::Directory(directory) => Ok(Self {
                directory: directory.clone(),
                checkout,
                baseline,
                baseline_headers: settings.baseline_headers.clone(),
                policy: PolicyFiles {
                    file: settings.policy.file.clone(),
                    base: None,
                    ..settings.policy
                },
                fetching: Fetching {
                    max_pages: None,
                    ..settings.fetching.clone()
                },
            }),
        };
        let baseline = settings.baseline.as_ref().filter(|_| addresses.len() == 1);
        let base_build = baseline
            .filter(|typed| Path::new(typed).is_dir())
            .map(|typed| Address::Directory(typed.into()));
        let of_baseline = base_build
            .iter()
            .zip(addresses.values())
            .map(|(build, target)| of(build, baseline::checkout_of(build, target), None));
        of_baseline
            .chain(
                addresses
                    .values()
                    .map(|address| of(address, PathBuf::new(), baseline.cloned())),
            )
            .collect()
    }
}

/// A plan with its proof. Nothing has been written.
pub struct Proved {
    pub work: Work,
    pub before: Snapshot,
    pub after: Snapshot,
    /// What is lost against the baseline, without the plan and with it.
    pub losses: [Vec<New>; 2],
    /// Why parts of the first plan were left out.
    pub withheld: Vec<New>,
    /// What the plan would still make worse. If there is any, it must not be applied.
    pub worse: Vec<New>,
    /// Open files with the text of pages that need credentials. The plan must not be applied beside them either.
    pub leaking_mirrors: Vec<String>,
}

impl Proved {
    pub fn may_be_applied(&self) -> bool {
        self.worse.is_empty() && self.leaking_mirrors.is_empty() && self.work.outdated.is_empty()
    }
}

pub async fn plan_fix(fixing: Fixing, on_progress: OnProgress) -> Result<Proved> {
    ensure!(
        fixing.fetching.max_pages.is_none(),
        "`fix` reads every page, so that it lists them all; drop `--max-pages`"
    );
    let chosen = policy::choose(&fixing.policy)?;
    let wanted = Arc::new(policy::expectations(
        chosen.policy.as_ref(),
        &fixing.fetching,
    ));
    let scanner = Scanner::new(fixing.fetching, fixing.policy.file, on_progress);
    let address = directory_at(&fixing.directory)?;
    let mut job = scanner.job(address.name(), address, wanted, None, &fixing.checkout)?;
    job.name = chosen
        .policy
        .and_then(|policy| policy.name)
        .unwrap_or(job.name);
    let earlier = Earlier::find(job.directory.take().context("it is no directory")?)?;
    let directory = earlier.as_built.clone();
    job.directory = Some(directory.clone());
    let baseline = match &fixing.baseline {
        Some(typed) => Some(baseline_of(typed, &scanner, &job, &fixing.baseline_headers).await?),
        None => None,
    };

    let mut first = job.clone();
    first.extras.keeps_link_graph = true;
    let scan = scan_covering(&scanner, first, baseline.as_ref().as_slice()).await?;
    scan.check_what_the_user_gave()?;
    let site = scan
        .evidence
        .as_ref()
        .ok()
        .map(|evidence| Site::of(evidence, directory.clone()));
    let before = seen_whole(scan.into_judged().target, "directory")?;
    let site = site.context("the directory was not observed")??;
    ensure!(site.scope.production.is_some(), NO_PRODUCTION_URL);
    let losses_in = |target: &Snapshot| {
        baseline
            .iter()
            .flat_map(|baseline| gate::losses(compare(baseline, target, &job.wanted, None)))
            .collect()
    };
    let moves = baseline
        .as_ref()
        .map(|baseline| Moves::between(baseline, &before))
        .unwrap_or_default()
        .keeping(earlier.redirects());
    let lost_before = losses_in(&before);

    let drafts = Drafts::read(&site, &scanner.on_progress)?;

    let mut withheld = Withheld::sparing(&earlier, baseline.as_ref());
    loop {
        let plan = Arc::new(fix::plan(&site, &drafts, &earlier, &moves, &withheld)?);
        let overlaid = Job {
            directory: Some(Arc::new(directory.overlaid(plan.clone())?)),
            ..job.clone()
        };
        let covered: Vec<&Snapshot> = baseline.iter().chain([&before]).collect();
        let after = seen_whole(
            scan_covering(&scanner, overlaid, &covered)
                .await?
                .into_judged()
                .target,
            "directory",
        )?;
        let mut changes = compare(&before, &after, &job.wanted, None);
        let is_opened =
            |new: &mut New| *new.check == *AGENTS.id && *new.finding.fault.code == *NEWLY_OPEN.code;
        let mut worse: Vec<New> = changes.new.extract_if(.., is_opened).collect();
        worse.extend(gate::losses(changes));
        if let Err(worse) = withheld.widen(&site, worse) {
            crate::util::spool::check()?;
            let losses = [lost_before, losses_in(&after)];
            return Ok(Proved {
                work: Work::for_plan(plan, earlier)?,
                leaking_mirrors: site.leaking_mirrors,
                before,
                after,
                losses,
                withheld: withheld.reasons,
                worse,
            });
        }
    }
}

const NO_PRODUCTION_URL: &str = "the site's address is not known, and canonicals, the sitemap and llms.txt need it; \
    pass `--production-url https://example.com`, or set `production_url` in the policy";

fn directory_at(path: &Path) -> Result<Address> {
    let typed = path.to_string_lossy();
    match Address::parse(&typed)? {
        Address::Url(_) => bail!(
            "{typed} is not a directory; `fix` adds files to a built site, so give the folder that the build writes"
        ),
        directory => Ok(directory),
    }
}

async fn baseline_of(
    typed: &str,
    scanner: &Scanner,
    job: &Job,
    headers: &[SecretHeader],
) -> Result<Snapshot> {
    let source = Source::open(typed, false)?;
    let target = match source
        .for_job(scanner, job, None, headers)
        .await?
        .context("the baseline has no such site")?
    {
        Baseline::Saved(saved) => saved.clone(),
        Baseline::Live(live) => {
            let judged = scanner.begin(*live).await?.finish().await.into_judged();
            judged.secrets.removed_from(judged.target)
        }
    };
    seen_whole(target, "baseline")
}

/// Also asks for all that these earlier scans had.
async fn scan_covering(scanner: &Scanner, job: Job, earlier: &[&Snapshot]) -> Result<Finished> {
    let mut underway = scanner.begin(job).await?;
    for target in earlier {
        baseline::cover_saved(&mut underway, target).await;
    }
    Ok(underway.finish().await)
}

fn seen_whole(target: Snapshot, role: &str) -> Result<Snapshot> {
    match (&target.not_observed, &target.cut_short) {
        (Some(unseen), _) => Err(Unseen(format!(
            "the {role} was not observed ({}): {}",
            unseen.reason, unseen.detail
        ))
        .into()),
        (_, Some(why)) => Err(Unseen(format!(
            "the scan of the {role} was cut short, so nothing was written: {why}"
        ))
        .into()),
        _ => Ok(target),
    }
}
