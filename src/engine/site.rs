//! One site's way from its job to its verdict: scanned or taken from the cache, compared, gated, and redacted last.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::Result;
use tokio::time::Instant;

use super::baseline::{self, Baseline};
use super::cache::Cache;
use super::confirmation::{Confirmation, Look, confirm};
use super::scanner::{Job, Judged, Scanner};
use super::secrets::Secrets;
use crate::compare::compare;
use crate::crawl::{SavedParses, SavedSample, Viewer};
use crate::diff::readings;
use crate::gate::{self, Terms};
use crate::report::Target;
use crate::snapshot::{Kind, Snapshot};
use crate::sources::Finder;

/// A site with its verdict. It still has to lose its secrets.
struct Gated<'a> {
    target: Target,
    baseline: Option<Cow<'a, Snapshot>>,
    /// The target's, and a live baseline's.
    viewers: [Option<Viewer>; 2],
    secrets: Vec<Secrets>,
    /// As it was before the gate.
    to_cache: Option<Snapshot>,
}

impl Look for Gated<'_> {
    fn target(&self) -> &Target {
        &self.target
    }

    fn baseline(&self) -> Option<&Snapshot> {
        self.baseline.as_deref()
    }

    fn viewer(&self) -> Option<&Viewer> {
        self.viewers[0].as_ref()
    }
}

pub async fn scan_and_gate(
    scanner: &Scanner,
    mut job: Job,
    baseline: Option<Baseline<'_>>,
    cache: Option<&Cache>,
    terms: &Terms<'_>,
) -> Result<Target> {
    job.deadline = Some(Instant::now() + scanner.settings.time_allowed());
    job.may_block = baseline.is_some() || terms.policy.is_some();
    let (saved, live) = match baseline {
        Some(Baseline::Saved(saved)) => (Some(saved), None),
        Some(Baseline::Live(live)) => (
            None,
            Some(Job {
                deadline: job.deadline,
                ..*live
            }),
        ),
        None => (None, None),
    };
    let cache = cache.filter(|_| live.is_none() && Cache::may_keep(&job, &scanner.settings));
    if let Some(cached) = cache.and_then(|cache| cache.get(&job.address.shown(), saved)) {
        return Ok(decide(
            Snapshot {
                name: job.name,
                ..cached
            },
            saved,
            terms,
            &Confirmation::default(),
        ));
    }
    let scan = async |[own, of_baseline]: [Option<Viewer>; 2]| {
        let after = |job: &Job, viewer: Option<Viewer>| Job {
            earlier: viewer.map(|viewer| viewer.scope_and_fetcher().1.clone()),
            ..job.clone()
        };
        match &live {
            Some(live) => {
                against_live(scanner, after(&job, own), after(live, of_baseline), terms).await
            }
            None => against_saved(scanner, after(&job, own), saved, cache.is_some(), terms).await,
        }
    };
    let mut gated = scan([None, None]).await?;
    // Action probes create records, so they are not played twice.
    if job.extras.probes.is_none() {
        let scan_again = async |last: Gated| {
            // The rest of the last scan is freed before the next begins.
            let Gated { viewers, .. } = { last };
            scan(viewers).await
        };
        let (last, confirmation) =
            Box::pin(confirm(gated, job.extras.wait_for.is_some(), scan_again)).await?;
        gated = last.without_noise(&confirmation, terms);
    }
    if let Some((cache, target)) = cache.zip(gated.to_cache.take()) {
        cache.put(target);
    }
    Ok(gated.redacted())
}

impl Gated<'_> {
    fn without_noise(mut self, confirmation: &Confirmation, terms: &Terms) -> Self {
        if let Some(viewer) = self.viewer() {
            self.target.snapshot.run.requests = viewer.scope_and_fetcher().1.requests();
        }
        if !confirmation.was_judged_again {
            return self;
        }
        let mut snapshot = self.target.snapshot;
        snapshot.notes.extend(confirmation.noise.note());
        self.target = decide(snapshot, self.baseline.as_deref(), terms, confirmation);
        if confirmation.is_undecided {
            gate::withhold(
                &mut self.target.verdict,
                "The site's answers kept changing, and what would block could not be confirmed."
                    .into(),
            );
        }
        gate::excuse_nothing(&mut self.target.verdict);
        // A cached scan is not confirmed, so its noise would block.
        self.to_cache.take_if(|_| !confirmation.noise.is_empty());
        self
    }

    fn redacted(self) -> Target {
        self.secrets.iter().fold(self.target, |target, secrets| {
            secrets.removed_from_target(target)
        })
    }
}

/// Scans the site and gates it, against a saved baseline or none.
async fn against_saved<'a>(
    scanner: &Scanner,
    job: Job,
    saved: Option<&'a Snapshot>,
    is_cached: bool,
    terms: &Terms<'_>,
) -> Result<Gated<'a>> {
    let Judged {
        mut target,
        secrets,
        viewer,
        ..
    } = scan_beside(scanner, job, saved).await?;
    let to_cache = is_cached.then(|| secrets.removed_from(target.clone()));
    let baseline = saved.map(|saved| secrets.restored_in(saved, &mut target));
    Ok(Gated {
        target: decide(target, baseline.as_deref(), terms, &Confirmation::default()),
        baseline,
        viewers: [viewer, None],
        secrets: vec![secrets],
        to_cache,
    })
}

/// Scans the site, and with it the pages that a saved baseline has.
async fn scan_beside(scanner: &Scanner, mut job: Job, saved: Option<&Snapshot>) -> Result<Judged> {
    job.extras.saved_sample = saved.and_then(SavedSample::of).map(Arc::new);
    job.extras.saved_parses = saved
        .filter(|_| job.kind == Kind::Directory)
        .map(SavedParses::of)
        .map(Arc::new);
    let mut underway = scanner.begin(job).await?;
    if let Some(saved) = saved {
        baseline::cover_saved(&mut underway, saved).await;
    }
    let finished = underway.finish().await;
    finished.check_what_the_user_gave()?;
    let mut judged = finished.into_judged();
    let was_widened = judged.was_widened || !judged.target.site.beyond_horizon.is_empty();
    judged.target.run.widened_for = saved.filter(|_| was_widened).map(baseline::reach);
    Ok(judged)
}

async fn against_live<'a>(
    scanner: &Scanner,
    job: Job,
    baseline: Job,
    terms: &Terms<'_>,
) -> Result<Gated<'a>> {
    let note = baseline::shared_host_file(&job, &baseline);
    let (mut now, before) = baseline::scan_both(scanner, job, baseline).await?;
    now.target.notes.extend(note);
    let target = decide(
        now.target,
        Some(&before.target),
        terms,
        &Confirmation::default(),
    );
    Ok(Gated {
        target,
        baseline: Some(Cow::Owned(before.target)),
        viewers: [now.viewer, before.viewer],

        secrets: vec![now.secrets, before.secrets],
        to_cache: None,
    })
}

fn decide(
    snapshot: Snapshot,
    baseline: Option<&Snapshot>,
    terms: &Terms,
    confirmation: &Confirmation,
) -> Target {
    let built = baseline.filter(|baseline| baseline.kind == Kind::Directory);
    let finder = Finder::new(
        &snapshot,
        built.map(|baseline| &*baseline.url),
        terms.wanted,
        terms.places,
    );
    let changes = baseline.map(|baseline| {
        compare(
            baseline,
            &snapshot,
            terms.wanted,
            terms.repository.map(|repository| (repository, &finder)),
        )
    });
    let mut verdict = gate::apply(&snapshot, changes, &finder, terms, &confirmation.noise);
    verdict.gate.baseline_note = baseline.and_then(|baseline| baseline_note(baseline, &snapshot));
    if let Some((baseline, comparison)) = baseline.zip(verdict.comparison.as_mut()) {
        let blocking = verdict
            .violations
            .iter()
            .chain(&verdict.consequences)
            .filter_map(|violation| violation.page())
            .collect();
        readings::add_lines(
            &mut comparison.readings,
            &blocking,
            [baseline, &snapshot],
            &confirmation.unsteady_text,
        );
    }
    Target { snapshot, verdict }
}

/// What the baseline could not show, for the verdict's line.
fn baseline_note(baseline: &Snapshot, target: &Snapshot) -> Option<String> {
    let note = if baseline
        .not_observed
        .as_ref()
        .is_some_and(|unseen| unseen.leads_away)
    {
        "The baseline's root led away from the site, so it had nothing to lose."
    } else if baseline.html_pages().any(|page| page.content.is_none()) {
        "The baseline holds no text, so only the sizes of pages were compared: save the baseline again."
    } else if baseline.texts().any(|(_, text)| !text.summary().has_text) {
        "The baseline was read with credentials and holds only fingerprints, so the layout of code and edits within a block were not compared."
    } else if baseline.not_observed.is_none() && baseline.site.reading != target.site.reading {
        "The baseline was read under another `[reading]`, which may account for differences: save the baseline again."
    } else {
        return None;
    };
    Some(note.into())
}
