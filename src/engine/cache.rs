//! `--cache`: scans of production that are recent enough to be gated again with no request.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::scanner::Job;
use super::{Caching, Fetching, baseline};
use crate::crawl::KnownUrls;
use crate::fetch::without_credentials;
use crate::report::{Report, json, stored};
use crate::snapshot::{Kind, Snapshot};
use crate::util::digest::sha256_hex;
use crate::util::files;
use crate::util::product::VERSION;
use crate::web::page_path::key;

pub struct Cache {
    folder: PathBuf,
    lifetime: Duration,
    /// All that changes what a scan sees, besides its target and its baseline.
    settings: String,
    on_warning: fn(&str),
}

impl Cache {
    pub fn open(caching: &Caching, settings: String, on_warning: fn(&str)) -> Result<Self> {
        files::check_writable(&caching.folder.join("entry.json"))?;
        Ok(Self {
            folder: caching.folder.clone(),
            lifetime: caching.lifetime,
            settings,
            on_warning,
        })
    }

    /// Only what anyone may see of production, and only when no flag asks for something that happens now.
    pub fn may_keep(job: &Job, fetching: &Fetching) -> bool {
        let is_public = job
            .address
            .url()
            .is_some_and(|url| *url == without_credentials(url))
            && job.headers.is_empty();
        let must_be_fresh = job.extras.probes.is_some()
            || job.extras.probes_skipped.is_some()
            || job.extras.probe_mcp.is_some()
            || job.extras.model.is_some()
            || fetching.wait_for.is_some();
        job.kind == Kind::Production && is_public && !must_be_fresh
    }

    fn file(&self, url: &str) -> PathBuf {
        let digest = sha256_hex(format!("{VERSION}\n{url}\n{}", self.settings));
        self.folder.join(format!("{}.json", &digest[..32]))
    }

    /// A damaged entry is a miss. Age goes by the scan's own time, since restoring a CI cache resets a file's.
    pub fn get(&self, url: &str, baseline: Option<&Snapshot>) -> Option<Snapshot> {
        let mut target = stored::read(&self.file(url), "cached scan")
            .ok()?
            .targets
            .pop()?
            .snapshot;
        let age =
            Duration::try_from(Timestamp::now().duration_since(target.run.started.parse().ok()?))
                .ok()?;
        (target.run.cached, target.run.requests) = (true, 0);
        (age < self.lifetime && has_the_same_pages(&target, baseline)).then_some(target)
    }

    /// A scan with a gap in it is not kept: the next one may do better.
    pub fn put(&self, target: Snapshot) {
        let has_unread = target
            .checks
            .iter()
            .any(|check| !check.coverage.unread.is_empty());
        if has_unread || target.not_observed.is_some() || target.cut_short.is_some() {
            return;
        }
        let (file, report) = (self.file(&target.url), Report::of_ungated(target));
        if let Err(error) = files::stage(&file, &|out| json::write_report(&report, out))
            .and_then(|staged| files::commit([staged]))
        {
            (self.on_warning)(&format!("the scan is not cached: {error:#}"));
        }
    }
}

/// Whether a fresh scan beside this baseline would read the pages that the cached one did.
fn has_the_same_pages(cached: &Snapshot, baseline: Option<&Snapshot>) -> bool {
    let Some(baseline) = baseline else {
        return cached.run.widened_for.is_none();
    };
    if let Some(reach) = &cached.run.widened_for {
        return *reach == baseline::reach(baseline);
    }
    let fetched: HashSet<&str> = cached.pages.iter().map(|page| key(&page.path)).collect();
    let known: HashSet<&str> = baseline.discovered.iter().map(|path| key(path)).collect();
    let both_are_whole = cached.site.unsampled_pages == 0 && baseline.site.unsampled_pages == 0;
    let has_nothing_new = both_are_whole
        || cached
            .discovered
            .iter()
            .all(|path| known.contains(key(path)));
    let known_urls = KnownUrls::of(baseline);
    let own = KnownUrls::of(cached);
    let has_all = |own: &[String], wanted: &[String]| {
        let own: HashSet<&String> = own.iter().collect();
        wanted.iter().all(|path| own.contains(path))
    };
    has_nothing_new
        && known_urls
            .sample
            .iter()
            .chain(&known_urls.extras)
            .all(|path| fetched.contains(key(path)))
        && known_urls
            .listed_unread
            .iter()
            .all(|path| fetched.contains(key(path)) || cached.site.lists(path))
        && has_all(&own.redirects, &known_urls.redirects)
// Markdown is asked for again only where the scan's own look found none.
&& known_urls.mirrors.iter().all(|mirror| own.mirrors.binary_search(mirror).is_ok())
&& has_all(&own.negotiated, &known_urls.negotiated)
&& has_all(&own.bundles, &known_urls.bundles)
}
