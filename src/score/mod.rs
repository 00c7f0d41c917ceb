//! Pillars, bands and levels, from the results of the checks.

use crate::snapshot::{
    Band, Basis, CheckResult, LevelState, Levels, Outcome, Pillar, Score, Scores, Snapshot,
};

/// In percent, as the method fixes them.
const WEIGHTS: [(Pillar, u32); 4] = [
    (Pillar::Discovery, 30),
    (Pillar::Entity, 30),
    (Pillar::Content, 25),
    (Pillar::Transport, 15),
];
const _: () = assert!(
    WEIGHTS[0].1 + WEIGHTS[1].1 + WEIGHTS[2].1 + WEIGHTS[3].1 == 100,
    "the weights must sum to one"
);
const READY_FROM: f64 = 80.0;
const PARTIAL_FROM: f64 = 50.0;

/// Fills in the score, the band, the levels and what each fix would gain.
pub fn apply(target: &mut Snapshot) {
    let checks = &target.checks;
    let Some(shown) = scores(checks, |check| check.outcome) else {
        return;
    };
    let if_unknown = |then: Outcome| {
        scores(checks, |check| {
            if check.outcome == Outcome::Unknown {
                then
            } else {
                check.outcome
            }
        })
    };
    let counted = || {
        checks
            .iter()
            .filter(|check| check.points.is_some() || check.bonus.is_some())
    };
    let range = if_unknown(Outcome::Fail)
        .zip(if_unknown(Outcome::Pass))
        .filter(|_| counted().any(|check| check.outcome == Outcome::Unknown));
    let complete = !counted().any(|check| {
        check.points.is_some() && matches!(check.outcome, Outcome::Unknown | Outcome::Skip)
    });
    let gain = |fixed: &CheckResult| {
        let better = scores(checks, |check| {
            if check.id == fixed.id {
                Outcome::Pass
            } else {
                check.outcome
            }
        })?;
        Some(round(better.overall - shown.overall))
            .filter(|gain| *gain > 0.0 && fixed.outcome.is_fault())
    };
    let gains: Vec<Option<f64>> = checks.iter().map(gain).collect();
    let states = [1, 2, 3].map(|level| level_state(checks, level));

    target.band = band(shown.overall);
    target.score = Some(Score {
        shown,
        complete,
        range: range.map(Into::into),
    });
    target.level = u8::try_from(
        states
            .iter()
            .take_while(|state| **state == LevelState::Met)
            .count(),
    )
    .ok();
    target.levels = Some(Levels {
        discoverable: states[0],
        understandable: states[1],
        actionable: states[2],
    });
    target
        .checks
        .iter_mut()
        .zip(gains)
        .for_each(|(check, gain)| check.gain = gain);
}

/// The scores if each check had the outcome that `outcome_of` gives it; none if nothing is measured.
pub fn scores(
    checks: &[CheckResult],
    outcome_of: impl Fn(&CheckResult) -> Outcome,
) -> Option<Scores> {
    let pillars = WEIGHTS.map(|(pillar, weight)| {
        (
            pillar,
            f64::from(weight),
            pillar_score(checks, pillar, &outcome_of),
        )
    });
    let measured = || {
        pillars
            .iter()
            .filter_map(|(_, weight, score)| Some((weight, (*score)?)))
    };
    let total_weight: f64 = measured().map(|(weight, _)| weight).sum();
    (total_weight > 0.0).then(|| Scores {
        overall: round(
            measured()
                .map(|(weight, score)| weight * score)
                .sum::<f64>()
                / total_weight,
        ),
        pillars: pillars
            .iter()
            .map(|(pillar, _, score)| (*pillar, score.map(round)))
            .collect(),
    })
}

fn pillar_score(
    checks: &[CheckResult],
    pillar: Pillar,
    outcome_of: impl Fn(&CheckResult) -> Outcome,
) -> Option<f64> {
    let (name, mut earned, mut possible, mut bonus) = (pillar.to_string(), 0.0, 0.0, 0.0);
    for check in checks.iter().filter(|check| check.group() == name) {
        let share = match outcome_of(check) {
            Outcome::Pass => 1.0,
            Outcome::Warn => 0.5,
            Outcome::Fail => 0.0,
            Outcome::Unknown | Outcome::Skip | Outcome::Info => continue,
        };
        let points = f64::from(check.points.unwrap_or(0));
        (earned, possible) = (earned + share * points, possible + points);
        bonus += f64::floor(share) * f64::from(check.bonus.unwrap_or(0));
    }
    (possible > 0.0).then(|| (100.0 * earned / possible + bonus).clamp(0.0, 100.0))
}

/// To one decimal, halves up. The nudge keeps a half that binary fractions put just below it.
pub fn round(value: f64) -> f64 {
    (value * 10.0 + 1e-9).round() / 10.0
}

fn band(overall: f64) -> Band {
    match overall {
        READY_FROM.. => Band::Ready,
        PARTIAL_FROM.. => Band::Partial,
        _ => Band::NotReady,
    }
}

fn level_state(checks: &[CheckResult], level: u8) -> LevelState {
    let any = |holds: &dyn Fn(&CheckResult) -> bool| {
        checks
            .iter()
            .any(|check| check.level == Some(level) && holds(check))
    };
    if any(&|check| check.outcome == Outcome::Fail) {
        LevelState::Unmet
    } else if any(&|check| check.outcome == Outcome::Unknown) {
        LevelState::Unknown
    } else if level < 3 || any(&|check| check.basis == Some(Basis::Verified)) {
        LevelState::Met
    } else if any(&|check| check.basis == Some(Basis::Declared)) {
        LevelState::Declared
    } else {
        LevelState::Absent
    }
}
