//! The sentences and rows about a whole scan, which the formats for people share.

use std::collections::HashSet;

use super::causes::{self, Issue};
use super::verdict;
use crate::report::{Difference, Report, Target, VerdictKind};
use crate::snapshot::{Band, Basis, Outcome, Pillar};
use crate::util::text::{count, quote, some_of};

/// The one site that a report is about, if it is about one.
pub fn single(report: &Report) -> Option<&Target> {
    match &report.targets[..] {
        [target] if report.missing_shards.is_empty() => Some(target),
        _ => None,
    }
}

pub fn worst_first(report: &Report) -> Vec<&Target> {
    let mut targets: Vec<&Target> = report.targets.iter().collect();
    targets.sort_by_key(|target| std::cmp::Reverse(target.verdict.kind));
    targets
}

/// Whether a site of a fleet gets more than its row.
pub fn needs_attention(target: &Target) -> bool {
    let gate = &target.verdict.gate;
    target.verdict.kind != VerdictKind::Pass
        || !gate.loosened.is_empty()
        || !gate.accepted.is_empty()
        || !gate.not_accepted.is_empty()
}

pub fn accept_line(issue: &Issue) -> String {
    format!("Readygate-Accept: {}", issue.id)
}

/// An acceptance ends with its pull request, and the policy would then fail every later run.
pub fn lasting_way_out(issue: &Issue) -> Option<String> {
    let command = format!("`readygate accept REPORT {} --reason TEXT`", issue.id);
    (issue.is_required() && issue.check.is_some()).then(|| format!("The policy asks for this in later runs too, so change it as well, by hand or with {command}."))
}

/// What is worth a line and does not block, the most pressing first, each after its label.
pub fn remarks(target: &Target) -> Vec<(&'static str, String)> {
    let advice = causes::new_advice(target).into_iter().map(|issue| {
        let (location, message) = issue.located(issue.first());
        let location = location
            .map(|location| format!(" ({})", quote(location)))
            .unwrap_or_default();
        format!(
            "{}{location}. {message} {}",
            issue.title(),
            issue.first().fault.fix
        )
    });
    let lists = [
        ("To review", target.verdict.gate.policy_notes.clone()),
        ("Changed", untold_changes(target)),
        ("Advice", advice.collect()),
        ("Note", other_notes(target)),
    ];
    lists
        .into_iter()
        .flat_map(|(label, texts)| texts.into_iter().map(move |text| (label, text)))
        .collect()
}

/// The changes that no blocking finding has told in the same words, apart from their subject.
fn untold_changes(target: &Target) -> Vec<String> {
    fn predicate(sentence: &str) -> &str {
        sentence.split_once(' ').map_or(sentence, |(_, rest)| rest)
    }
    let told: HashSet<&str> = target
        .verdict
        .violations
        .iter()
        .chain(&target.verdict.consequences)
        .map(|violation| predicate(&violation.finding.observation))
        .collect();
    changes(target)
        .into_iter()
        .filter(|change| !told.contains(predicate(change)))
        .collect()
}

pub struct ScoreRow {
    pub name: String,
    pub value: Option<f64>,
    /// Against the baseline, over the checks that both sides could measure.
    pub change: Option<f64>,
}

impl ScoreRow {
    pub fn shown(&self) -> String {
        self.value
            .map_or("not measured".into(), |value| format!("{value:.1}"))
    }

    pub fn in_brackets(&self) -> String {
        self.shown_change()
            .map(|change| format!(" ({change})"))
            .unwrap_or_default()
    }

    pub fn percent(&self) -> f64 {
        self.value.unwrap_or(0.0).clamp(0.0, 100.0)
    }

    pub fn shown_change(&self) -> Option<String> {
        self.change.map(|change| {
            if change.abs() < 0.05 {
                "±0".into()
            } else {
                format!("{change:+.1}")
            }
        })
    }
}

/// The overall score, then each pillar.
pub fn score_rows(target: &Target) -> Vec<ScoreRow> {
    let Some(score) = &target.snapshot.score else {
        return Vec::new();
    };
    let compared = target.verdict.comparison.as_ref().and_then(|comparison| {
        comparison
            .scores_now
            .as_ref()
            .zip(comparison.scores_before.as_ref())
    });
    let row = |pillar: Option<Pillar>| ScoreRow {
        name: pillar.map_or("overall".into(), |pillar| pillar.to_string()),
        value: score.shown.of(pillar),
        change: compared.and_then(|(now, before)| Some(now.of(pillar)? - before.of(pillar)?)),
    };
    [None]
        .into_iter()
        .chain(Pillar::ALL.map(Some))
        .map(row)
        .collect()
}

/// The score in one line, with what it is, since a site can pass with a low one.
pub fn score_sentence(target: &Target) -> Option<String> {
    // A score of what happened to be read would pass for the site's.
    let overall = score_rows(target)
        .into_iter()
        .next()
        .filter(|_| target.verdict.gate.doubts.is_empty())?;
    let is_gated = target
        .verdict
        .gate
        .thresholds
        .iter()
        .any(|threshold| threshold.name.starts_with("min_score"));
    // Beside a comparison, a score that has not moved is no news.
    if !is_gated && overall.shown_change().is_some_and(|change| change == "±0") {
        return None;
    }
    Some(format!(
        "The whole site scores {} of 100{} for agents.",
        overall.shown(),
        overall.in_brackets()
    ))
}

pub fn band(target: &Target) -> String {
    let band = match target.snapshot.band {
        Band::Ready => "ready for agents",
        Band::Partial => "partly ready for agents",
        Band::NotReady => "offers agents little so far",
        Band::NotObserved => "not observed",
    };
    let is_partial = target
        .snapshot
        .score
        .as_ref()
        .is_some_and(|score| !score.complete);
    format!(
        "{band}{}",
        if is_partial {
            ", by the checks that this scan could measure"
        } else {
            ""
        }
    )
}

fn test_agent_ran(target: &Target) -> bool {
    target
        .verdict
        .check("page/test-agent")
        .is_some_and(|check| check.outcome != Outcome::Skip)
}

/// Each level's name and state.
pub fn levels(target: &Target) -> Vec<(&'static str, String)> {
    let Some(levels) = &target.snapshot.levels else {
        return Vec::new();
    };
    vec![
        ("discoverable", levels.discoverable.to_string()),
        ("understandable", levels.understandable.to_string()),
        ("actionable", levels.actionable.to_string()),
    ]
}

pub fn level(target: &Target) -> String {
    let before = target
        .verdict
        .comparison
        .as_ref()
        .and_then(|comparison| comparison.level_before)
        .filter(|before| Some(*before) != target.snapshot.level);
    format!(
        "Level {} of 3{}",
        target.snapshot.level.unwrap_or(0),
        before
            .map(|before| format!(" (was {before})"))
            .unwrap_or_default()
    )
}

/// What agents can do at the site's level, and what keeps it from the next.
pub fn level_meaning(target: &Target) -> String {
    let level = target.snapshot.level.unwrap_or(0);
    let meaning = match level {
        0 => "agents may not find or fetch all of the site",
        1 => "agents can find and fetch the pages",
        2 => "agents can find the pages and understand them",
        _ => "agents can find and understand the site, and act on it safely",
    };
    let failing = target.verdict.checks.iter().filter(|check| {
        check.level == Some(level.saturating_add(1)) && check.outcome == Outcome::Fail
    });
    match some_of(failing.map(|check| format!("`{}`", check.id)), 4) {
        none if none.is_empty() => format!("{meaning}."),
        checks => format!("{meaning}. The next level needs {checks}."),
    }
}

pub fn levels_rest_on(target: &Target) -> String {
    let probed = target
        .verdict
        .checks
        .iter()
        .any(|check| check.basis == Some(Basis::Verified));
    let tried = match (test_agent_ran(target), probed) {
        (true, true) => "A model answered questions on them, and the actions were tried",
        (true, false) => "A model answered questions on them, and no action was tried",
        (false, true) => "The actions were tried, and no model was asked",
        (false, false) => "No model was asked, and no action was tried",
    };
    format!("That rests on {}. {tried}.", verdict::pages_read(target))
}

/// The levels in one sentence, for formats that have no room for more.
pub fn levels_sentence(target: &Target) -> String {
    format!(
        "{}: {} {}",
        level(target),
        level_meaning(target),
        levels_rest_on(target)
    )
}

/// What changed for an agent, and what the comparison found besides regressions.
pub fn changes(target: &Target) -> Vec<String> {
    let Some(comparison) = &target.verdict.comparison else {
        return Vec::new();
    };
    let pages = |verb: &str, pages: &[String]| {
        (!pages.is_empty()).then(|| {
            format!(
                "{} {verb}: {}.",
                count(pages.len(), "page"),
                some_of(pages.iter().map(quote), 5)
            )
        })
    };
    comparison
        .changes
        .iter()
        .cloned()
        .chain(pages("added", &comparison.added_pages))
        .chain(pages("removed", &comparison.removed_pages))
        .collect()
}

/// "New", "Fixed" and "Already known", each with its checks.
pub fn differences(target: &Target) -> Vec<String> {
    let Some(comparison) = &target.verdict.comparison else {
        return Vec::new();
    };
    let list = |differences: &[Difference]| {
        let entry = |difference: &Difference| match &difference.pages[..] {
            [page] if *page == target.snapshot.site.root => format!("`{}`", difference.check),
            [page] => format!("`{}` on {}", difference.check, quote(page)),
            pages => format!("`{}` on {}", difference.check, count(pages.len(), "page")),
        };
        if differences.is_empty() {
            "none".into()
        } else {
            some_of(differences.iter().map(entry), 6)
        }
    };
    [
        ("New", &comparison.new),
        ("Fixed", &comparison.fixed),
        ("Already known", &comparison.known),
    ]
    .map(|(name, differences)| format!("{name}: {}", list(differences)))
    .into()
}

/// Why the verdict cannot be `pass`. That a site was not observed is its headline.
pub fn doubts(target: &Target) -> Vec<String> {
    // One page that cannot be read leaves many checks in doubt.
    let mut rules_by_message: Vec<(&str, Vec<String>)> = Vec::new();
    for doubt in target
        .verdict
        .gate
        .doubts
        .iter()
        .filter(|_| target.snapshot.not_observed.is_none())
    {
        let rule = format!("`{}`", doubt.rule);
        match rules_by_message
            .iter_mut()
            .find(|(message, _)| *message == doubt.message)
        {
            Some((_, rules)) => rules.push(rule),
            None => rules_by_message.push((&doubt.message, vec![rule])),
        }
    }
    rules_by_message
        .into_iter()
        .map(|(message, rules)| format!("{message} ({})", some_of(rules, 2)))
        .collect()
}

pub fn left_behind(target: &Target) -> Vec<String> {
    target
        .snapshot
        .run
        .not_undone
        .iter()
        .map(|left| format!("{left}."))
        .collect()
}

pub fn api_changelog(target: &Target) -> &[String] {
    target
        .verdict
        .comparison
        .as_ref()
        .map_or(&[], |comparison| &comparison.api_changelog)
}

pub fn notes(target: &Target) -> Vec<String> {
    [
        target.verdict.gate.policy_notes.clone(),
        other_notes(target),
    ]
    .concat()
}

fn other_notes(target: &Target) -> Vec<String> {
    let deferred = target.verdict.gate.deferred.iter().map(|remark| {
        match remark.message.strip_prefix("Deferred to production: ") {
            Some(why) => format!("`{}` is deferred to production: {why}", remark.rule),
            None => format!("`{}` is deferred. {}", remark.rule, remark.message),
        }
    });
    let waived = target.verdict.gate.waived.iter().map(|waived| {
        let until = waived
            .expires
            .as_ref()
            .map(|date| format!(" until {date}"))
            .unwrap_or_default();
        format!(
            "`{}` is waived{until} on {}: {}.",
            waived.check,
            some_of(waived.pages.iter().map(quote), 3),
            quote(&waived.reason)
        )
    });
    let cached = target.snapshot.run.cached.then(|| {
        format!(
            "Read from the cache; scanned at {}.",
            target.snapshot.run.started
        )
    });
    waived
        .chain(deferred)
        .chain(target.snapshot.notes.iter().cloned())
        .chain(cached)
        .collect()
}

/// Agents that robots.txt treats alike, as purpose, agents, access and deciding line.
pub fn agent_rows(target: &Target) -> Vec<[String; 4]> {
    let alike = target
        .snapshot
        .agents
        .chunk_by(|a, b| (a.purpose, a.line) == (b.purpose, b.line));
    let row = |agents: &[crate::snapshot::AgentAccess]| {
        let first = agents.first()?;
        let deciding = first
            .line
            .zip(first.rule.as_ref())
            .map_or("no rule".into(), |(line, rule)| {
                format!("line {line}: {}", quote(rule))
            });
        let names = some_of(agents.iter().map(|agent| format!("`{}`", agent.agent)), 30);
        Some([
            first.purpose.name().into(),
            names,
            if first.allowed {
                "allowed"
            } else {
                "disallowed"
            }
            .into(),
            deciding,
        ])
    };
    alike.filter_map(row).collect()
}
