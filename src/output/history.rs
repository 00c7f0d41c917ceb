//! What a site's history says of this run, in words and as the lines of a chart.

use crate::report::{PastLoss, PastRun, Target, VerdictKind};
use crate::snapshot::Pillar;
use crate::util::text::{count, excerpt, some_of};

/// "2026-03-01", from the time at which a run started.
pub fn day(started: &str) -> String {
    started.parse::<jiff::Timestamp>().map_or_else(
        |_| "an unknown day".into(),
        |time| time.strftime("%F").to_string(),
    )
}

/// Each sentence follows a space.
pub fn sentences(target: &Target) -> String {
    let Some((now, earlier)) = target.verdict.gate.history.split_last() else {
        return String::new();
    };
    let mut text = match (&target.verdict.comparison, earlier.iter().rfind(|run| run.kept)) {
        (None, _) if now.kept => " This is the first good scan in the history, so nothing was compared. Later scans are held to it.".into(),
        (Some(_), Some(good)) if now.verdict != VerdictKind::Pass => format!(" The last good scan is of {}.", day(&good.started)),
        _ => String::new(),
    };
    let (new, standing): (Vec<&PastLoss>, Vec<&PastLoss>) = now
        .losses
        .iter()
        .partition(|loss| loss.since == now.started);
    let name = |loss: &PastLoss| excerpt(&loss.sentence, 120);
    let lists = [
        ("New", some_of(new.into_iter().map(name), 3)),
        (
            "Standing",
            some_of(
                standing
                    .into_iter()
                    .map(|loss| format!("{} (since {})", name(loss), day(&loss.since))),
                3,
            ),
        ),
        ("Recovered", some_of(now.recovered.iter().map(name), 3)),
    ];
    text.extend(
        lists
            .into_iter()
            .filter(|(_, list)| !list.is_empty())
            .map(|(word, list)| format!(" {word}: {list}.")),
    );
    text
}

/// One score over time, in a box of 100 by 100.
pub struct ScoreLine {
    pub name: String,
    pub points: String,
    /// Its first value and its last.
    pub summary: String,
}

/// One run, with a height for the causes that blocked.
pub struct Bar {
    pub verdict: VerdictKind,
    pub percent: usize,
    pub label: String,
}

pub struct Trend {
    pub lines: Vec<ScoreLine>,
    pub bars: Vec<Bar>,
    pub failures: String,
    pub caption: String,
}

/// Nothing until there are two runs.
pub fn trend(target: &Target) -> Option<Trend> {
    let runs = &target.verdict.gate.history[..];
    let [first, .., last] = runs else { return None };
    let most = runs
        .iter()
        .map(|run| run.losses.len())
        .max()
        .unwrap_or(0)
        .max(1);
    let bar = |run: &PastRun| Bar {
        verdict: run.verdict,
        percent: 100 * run.losses.len() / most,
        label: format!(
            "{}: {}, with {}",
            day(&run.started),
            run.verdict,
            count(run.losses.len(), "cause")
        ),
    };
    Some(Trend {
        lines: [None]
            .into_iter()
            .chain(Pillar::ALL.map(Some))
            .filter_map(|pillar| score_line(runs, pillar))
            .collect(),
        bars: runs.iter().map(bar).collect(),
        failures: format!(
            "{} failed",
            runs.iter()
                .filter(|run| run.verdict == VerdictKind::Fail)
                .count()
        ),
        caption: format!(
            "{}, from {} to {}. Scores are drawn from 0 to 100. A tall red bar is a run that failed, and a purple one was inconclusive.",
            count(runs.len(), "run"),
            day(&first.started),
            day(&last.started)
        ),
    })
}

fn score_line(runs: &[PastRun], pillar: Option<Pillar>) -> Option<ScoreLine> {
    let scores: Vec<(usize, f64)> = runs
        .iter()
        .enumerate()
        .filter_map(|(place, run)| Some((place, run.scores.as_ref()?.of(pillar)?)))
        .collect();
    let point = |(place, score): &(usize, f64)| {
        format!(
            "{:.2},{:.1} ",
            100.0 * (*place as f64 + 0.5) / runs.len() as f64,
            100.0 - score
        )
    };
    Some(ScoreLine {
        name: super::verdict::capitalised(
            &pillar.map_or("overall".into(), |pillar| pillar.to_string()),
        ),
        points: scores.iter().map(point).collect(),
        summary: format!("{:.0} → {:.0}", scores.first()?.1, scores.last()?.1),
    })
}
