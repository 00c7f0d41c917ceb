//! `--cache`: scans of production that are recent enough to be gated again with no request.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::{console, files, stored};
use crate::common::limits::REPORT_BYTES;
use crate::common::{VERSION, sha256_hex};
use crate::output::json;
use crate::report::{Outcome, Report, Target};

pub struct Cache {
    folder: PathBuf,
    lifetime: Duration,
    /// All that changes what a scan sees, besides its target.
    settings: String,
}

impl Cache {
    pub fn open(folder: &Path, lifetime: Duration, settings: String) -> Result<Self> {
        files::check_writable(&folder.join("entry.json"))?;
        Ok(Self {
            folder: folder.to_owned(),
            lifetime,
            settings,
        })
    }

    fn file(&self, url: &str) -> PathBuf {
        self.folder.join(format!(
            "{}.json",
            &sha256_hex(format!("{VERSION}\n{url}\n{}", self.settings))[..32]
        ))
    }

    /// A damaged entry is a miss. Age goes by the scan's own time, since restoring a CI cache resets a file's.
    pub fn get(&self, url: &str) -> Option<Target> {
        let mut target = stored::parse(&files::read_text(&self.file(url), REPORT_BYTES).ok()?)
            .ok()?
            .targets
            .pop()?;
        let age =
            Duration::try_from(Timestamp::now().duration_since(target.run.started.parse().ok()?))
                .ok()?;
        (target.run.cached, target.run.requests) = (true, 0);
        (age < self.lifetime).then_some(target)
    }

    /// A scan with a gap in it is not kept: the next one may do better.
    pub fn put(&self, target: Target) {
        let has_gap = target.not_observed.is_some()
            || target.cut_short.is_some()
            || target
                .checks
                .iter()
                .any(|check| check.outcome == Outcome::Unknown);
        let write = || files::write(&self.file(&target.url), &json::render(&Report::of(target))?);
        if !has_gap && let Err(error) = write() {
            console::warn(&format!("the scan is not cached: {error:#}"));
        }
    }
}
