//! Settings in, report out. It runs the stages in order for each site: collect, check, score, compare, gate.
//!
//! Start at [`Scan::run`]. `scan`, `init` and the Action all come through here.

mod baseline;
mod cache;
pub mod changed;
mod confirmation;

mod description_file;
mod draft;
mod fixing;
mod history;
mod policy;
mod probes;

mod scanner;
mod secrets;
mod settings;
mod since;
mod site;
pub mod targets;
mod view;

pub use draft::{Draft, draft_policy};
pub use fixing::{Fixing, Proved, plan_fix};
pub use history::History;
pub use settings::{ActionsOn, Caching, Fetching, Observer, PolicyFiles, Probing, Settings};
pub use view::{Unseen, Viewed, Viewing, view};

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};

use self::baseline::{Baseline, Source};
use self::cache::Cache;
use self::policy::Chosen;
use self::scanner::{Job, Scanner};
use self::targets::Address;
use crate::crawl::apis::actions::Interrupt;
use crate::crawl::same_host;
use crate::expectations::Expectations;
use crate::explain::Repository;
use crate::gate::Terms;
use crate::report::{Report, Shard, Target};
use crate::sources::Places;
use crate::web::page_path::key;
use crate::web::source_path::Changed;

/// Each site keeps its own pace, so more at once would only cost memory.
const SITES_AT_ONCE: usize = 8;

/// A scan whose files have been read and found sound. It has made no request yet.
pub struct Scan {
    settings: Settings,
    chosen: Chosen,
    places: Places,
    wanted: Arc<Expectations>,
    addresses: BTreeMap<String, Address>,
    /// The names of a fleet's sites, in all of its shards.
    fleet: Option<BTreeSet<String>>,
    shard: Option<Shard>,
    baseline: Option<Source>,
    changed: Vec<String>,
    repository: Option<Repository>,
}

impl Scan {
    pub fn prepare(settings: Settings) -> Result<Self> {
        let chosen = policy::choose(&settings.policy)?;
        let places = Places::find(chosen.file.as_deref())?;
        let wanted = Arc::new(policy::expectations(
            chosen.policy.as_ref(),
            &settings.fetching,
        ));
        let mut addresses = targets::gather(&settings.targets, settings.target_list.as_deref())?;
        let is_fleet = addresses.len() > 1 || settings.target_list.is_some();
        let baseline = settings
            .baseline
            .as_deref()
            .map(|typed| {
                Source::open(
                    typed,
                    addresses
                        .values()
                        .all(|address| matches!(address, Address::Description(_))),
                )
            })
            .transpose()?
            .or(settings.last_good.clone().map(Source::Saved));
        let fleet = is_fleet.then(|| addresses.keys().cloned().collect());
        let shard = settings
            .shard
            .map(|shard| targets::take_shard(&mut addresses, shard));
        let repository = since::repository(&settings, baseline.as_ref(), &places)?;
        let changed = match (&settings.changed, &repository) {
            (Some(list), _) => changed::read(list)?,
            (None, repository) => repository
                .iter()
                .flat_map(Repository::changed_files)
                .map(str::to_owned)
                .collect(),
        };
        Ok(Self {
            changed,
            repository,
            settings,
            chosen,
            places,
            wanted,
            addresses,
            fleet,
            shard,
            baseline,
        })
    }

    pub fn policy_file(&self) -> Option<&Path> {
        self.chosen.file.as_deref()
    }

    /// For all of its sites.
    pub fn time_allowed(&self) -> Duration {
        let rounds = self.addresses.len().div_ceil(SITES_AT_ONCE).max(1);
        self.settings
            .fetching
            .time_allowed()
            .saturating_mul(rounds.try_into().unwrap_or(u32::MAX))
    }

    /// `interrupt` lets the caller stop action probes, and wait until they have undone what they made.
    pub async fn run(self, observer: Observer, interrupt: &Arc<Interrupt>) -> Result<Report> {
        let settings = &self.settings;
        let cache = settings
            .caching
            .as_ref()
            .map(|caching| Cache::open(caching, self.cache_key(), observer.on_warning))
            .transpose()?;
        let scanner = Scanner {
            settings: settings.fetching.clone(),
            on_progress: observer.on_progress,
            policy: settings.policy.file.clone(),
            changed: Changed::new(self.changed.iter().map(String::as_str)),
        };
        let mut jobs = Vec::new();
        for (name, address) in &self.addresses {
            jobs.push(self.job(&scanner, name, address, interrupt).await?);
        }

        let terms = Terms {
            policy: self.chosen.policy.as_ref(),
            preview: settings.fetching.preview,
            wanted: &self.wanted,
            loosened: &self.chosen.loosened,
            description_counts: self.chosen.description_counts(settings.fetching.preview)
                && !settings.policy.base_is_unknown,
            is_fleet: self.fleet.is_some(),
            missing_baseline: settings.missing_baseline.as_deref(),
            today: today(),
            places: &self.places,
            repository: self.repository.as_ref(),
        };
        let scans = stream::iter(jobs).map(async |(job, baseline)| {
            let has_joined_the_fleet = self.baseline.is_some() && baseline.is_none();
            let mut target =
                site::scan_and_gate(&scanner, job, baseline, cache.as_ref(), &terms).await?;
            target.verdict.gate.missing_from_baseline = has_joined_the_fleet;
            anyhow::Ok(target)
        });
        let targets: Vec<Target> = scans.buffer_unordered(SITES_AT_ONCE).try_collect().await?;
        crate::util::spool::check()?;
        Ok(Report::new(
            targets,
            self.shard.iter().cloned().collect(),
            Vec::new(),
        ))
    }

    /// What to scan for one site, and what to compare it with.
    async fn job(
        &self,
        scanner: &Scanner,
        name: &str,
        address: &Address,
        interrupt: &Arc<Interrupt>,
    ) -> Result<(Job, Option<Baseline<'_>>)> {
        self.refuse_production_as_preview(address)?;
        let name = if self.fleet.is_some() {
            name.to_owned()
        } else {
            self.site_name(address)
        };
        let max_pages = self
            .chosen
            .policy
            .as_ref()
            .and_then(|policy| policy.max_pages);
        let mut job = scanner.job(
            name,
            address.clone(),
            self.wanted.clone(),
            max_pages,
            Path::new(""),
        )?;
        probes::equip(&mut job, &self.settings.probing, scanner, interrupt).await?;
        job.extras.is_saved = self.settings.is_saved;
        let baseline = match &self.baseline {
            Some(source) => {
                source
                    .for_job(
                        scanner,
                        &job,
                        self.fleet.as_ref(),
                        &self.settings.baseline_headers,
                    )
                    .await?
            }
            None => None,
        };
        Ok((job, baseline))
    }

    /// The name must be the same on every pull request, so a preview's host is never part of it.
    fn site_name(&self, address: &Address) -> String {
        let in_policy = self
            .chosen
            .policy
            .as_ref()
            .and_then(|policy| policy.name.clone());
        let is_preview = self.settings.fetching.preview && address.url().is_some();
        in_policy
            .or_else(|| {
                self.wanted
                    .production_url
                    .as_ref()
                    .map(targets::host_and_base)
            })
            .unwrap_or_else(|| {
                if is_preview {
                    "preview".into()
                } else {
                    address.name()
                }
            })
    }

    fn refuse_production_as_preview(&self, address: &Address) -> Result<()> {
        let both = address.url().zip(self.wanted.production_url.as_ref());
        let is_production = both.is_some_and(|(url, production)| {
            same_host(url, production) && key(url.path()) == key(production.path())
        });
        ensure!(
            !(self.settings.fetching.preview && is_production),
            "`--preview` is given, and the target is `production_url`; give the preview's address, or drop the flag"
        );
        Ok(())
    }

    /// All that changes what a scan sees, besides its target and its baseline.
    fn cache_key(&self) -> String {
        let Fetching {
            max_pages,
            negotiate,
            ignore_robots,
            allow_private,
            also_fetch,
            ca_cert,
            ..
        } = &self.settings.fetching;
        let flags = (
            max_pages,
            negotiate,
            ignore_robots,
            allow_private,
            also_fetch,
            ca_cert,
            self.settings.probing.agents,
            self.wanted.host,
            &self.changed,
        );
        format!(
            "{flags:?}\n{:?}\n{:?}\n{}",
            self.wanted.production_url, self.chosen.file, self.chosen.text
        )
    }
}

/// In UTC, by which waivers expire.
pub fn today() -> jiff::civil::Date {
    jiff::tz::Offset::UTC
        .to_datetime(jiff::Timestamp::now())
        .date()
}
