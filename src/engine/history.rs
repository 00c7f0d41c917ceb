//! `--history`: a folder with each site's last good scan, and a line for each run.
//!
//! Both files are replaced whole, the report first. So a reader needs no lock, and a crash loses one line at most.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};

use crate::report::{PastRun, Report, Target, VerdictKind, json, stored};
use crate::util::files;
use crate::util::limits::{HISTORY_DAYS, HISTORY_RUNS, REPORT_BYTES};

const LAST_GOOD: &str = "last-good.json";
const RUNS: &str = "runs.jsonl";

pub struct History {
    folder: PathBuf,
    /// By site, the oldest first.
    runs: BTreeMap<String, Vec<PastRun>>,
    pub last_good: Option<Report>,
}

impl History {
    pub const FILES: [&str; 2] = [LAST_GOOD, RUNS];

    /// It changes nothing in a folder that it refuses.
    pub fn open(folder: &Path) -> Result<Self> {
        let history = Self::read(folder).with_context(|| {
            format!("cannot use the history {}, which is left as it is (restore it, or delete it to start again)", folder.display())
        })?;
        files::check_writable(&folder.join(RUNS))?;
        Ok(history)
    }

    fn read(folder: &Path) -> Result<Self> {
        ensure!(!folder.is_file(), "it is a file, and a history is a folder");
        let (mut runs, [report, lines]) = (
            BTreeMap::<String, Vec<PastRun>>::new(),
            Self::FILES.map(|name| folder.join(name)),
        );
        let text = lines
            .try_exists()?
            .then(|| files::read_text(&lines, REPORT_BYTES))
            .transpose()
            .context(RUNS)?;
        for (number, line) in text
            .iter()
            .flat_map(|text| text.lines())
            .enumerate()
            .filter(|(_, line)| !line.trim().is_empty())
        {
            let run: PastRun = serde_json::from_str(line)
                .ok()
                .with_context(|| format!("line {} of {RUNS} is damaged", number + 1))?;
            runs.entry(run.site.clone()).or_default().push(run);
        }
        let last_good = report
            .try_exists()?
            .then(|| stored::read(&report, "report"))
            .transpose()?;
        ensure!(
            last_good.is_some() || runs.values().flatten().all(|run| !run.kept),
            "{LAST_GOOD} is missing"
        );
        Ok(Self {
            folder: folder.to_owned(),
            runs,
            last_good,
        })
    }

    /// The place of the scan that this site is compared with. A lone site may have changed its name.
    fn place_of(&self, target: &Target) -> Option<usize> {
        let stored = &self.last_good.as_ref()?.targets;
        let by_name = stored
            .iter()
            .position(|good| good.snapshot.name == target.snapshot.name);
        by_name.or((stored.len() == 1
            && !target.verdict.gate.is_in_a_fleet
            && target.verdict.comparison.is_some())
        .then_some(0))
    }

    fn started(&self, target: &Target) -> Option<&str> {
        Some(
            &self.last_good.as_ref()?.targets[self.place_of(target)?]
                .snapshot
                .run
                .started,
        )
    }

    /// Adds this run, keeps the sites that pass, and gives each site of the report its runs.
    pub fn record(&self, report: &mut Report) -> Result<()> {
        let mut record = || {
            let lock = File::create(self.folder.join("lock"))?;
            lock.lock()?;
            Self::read(&self.folder)?.add(report, self)
        };
        record().with_context(|| {
            format!(
                "cannot add this run to the history {}",
                self.folder.display()
            )
        })
    }

    /// `at_the_start` is the history that the run was compared with.
    fn add(mut self, report: &mut Report, at_the_start: &Self) -> Result<()> {
        let mut good = self
            .last_good
            .as_ref()
            .map_or_else(Vec::new, |report| report.targets.clone());
        let (mut has_changed, mut added) = (false, Vec::new());
        for target in &mut report.targets {
            // If another run has saved meanwhile, this one was not compared with that, and may lack what it has.
            let is_kept = target.verdict.kind == VerdictKind::Pass
                && self.started(target) == at_the_start.started(target);
            if is_kept {
                let mut kept = target.clone();
                kept.verdict.comparison = None;
                match self.place_of(target) {
                    Some(place) => good[place] = kept,
                    None => added.push(kept),
                }
                has_changed = true;
            }
            let name = &target.snapshot.name;
            if self.runs.len() == 1
                && !target.verdict.gate.is_in_a_fleet
                && let Some((_, mut runs)) = self.runs.pop_first()
            {
                runs.iter_mut().for_each(|run| run.site.clone_from(name));
                self.runs.insert(name.clone(), runs);
            }
            let runs = self.runs.entry(name.clone()).or_default();
            runs.push(PastRun::of(target, runs, is_kept));
            runs.drain(..runs.len().saturating_sub(HISTORY_RUNS));
            target.verdict.gate.history.clone_from(runs);
        }
        let long_ago = Timestamp::now() - SignedDuration::from_hours(24 * HISTORY_DAYS);
        let is_retired = |runs: &[PastRun]| {
            runs.last()
                .and_then(|run| run.started.parse::<Timestamp>().ok())
                .is_some_and(|last| last < long_ago)
        };
        if has_changed {
            good.retain(|target| {
                !self
                    .runs
                    .get(&target.snapshot.name)
                    .is_some_and(|runs| is_retired(runs))
            });
            self.runs.retain(|_, runs| !is_retired(runs));
        }
        good.extend(added);
        self.write(has_changed.then(|| Report::new(good, Vec::new(), Vec::new())))
    }

    fn write(&self, last_good: Option<Report>) -> Result<()> {
        // A run that was killed leaves its half-written files. Another run's test of the folder is empty, and its own to remove.
        for entry in std::fs::read_dir(&self.folder)?.flatten() {
            if entry
                .file_name()
                .to_string_lossy()
                .starts_with(files::STAGED_PREFIX)
                && entry.metadata().is_ok_and(|file| file.len() > 0)
            {
                std::fs::remove_file(entry.path())?;
            }
        }
        let mut staged = Vec::new();
        if let Some(report) = &last_good {
            staged.push(
                files::stage(&self.folder.join(LAST_GOOD), &|out| {
                    json::write_report(report, out)
                })?
                .synced()?,
            );
        }
        let lines = self
            .runs
            .values()
            .flatten()
            .map(|run| Ok(serde_json::to_string(run)? + "\n"))
            .collect::<Result<String>>()?;
        staged.push(
            files::stage(&self.folder.join(RUNS), &|out| {
                Ok(out.write_all(lines.as_bytes())?)
            })?
            .synced()?,
        );
        files::commit(staged)
    }
}
