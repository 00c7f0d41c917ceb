//! The sentences and rows about a whole scan, which the formats for people share.

use super::causes::blocking;
use crate::report::{Basis, Difference, Outcome, Pillar, Report, Target, Verdict};
use crate::text::{count, quote, some_of};

pub fn verdict_word(target: &Target) -> &'static str {
    match target.verdict {
        _ if target.not_observed.is_some() => "not observed",
        Verdict::Pass => "pass",
        Verdict::Fail => "fail",
        Verdict::Inconclusive => "inconclusive",
    }
}

/// Why the verdict is what it is.
pub fn headline(target: &Target) -> String {
    let allowed = if target.gate.inconclusive_allowed {
        " `allow_inconclusive` lets this exit 0."
    } else {
        ""
    };
    if let Some(unseen) = &target.not_observed {
        return format!(
            "The site was not observed (`{}`), so it has no score: {}.{allowed}",
            unseen.reason, unseen.detail
        );
    }
    let read = count(target.html_pages().count(), "page");
    let issues = blocking(target);
    let regressions = issues.iter().filter(|issue| issue.is_regression()).count();
    let counts = [
        (regressions, "regression"),
        (issues.len() - regressions, "policy violation"),
    ];
    let counts: Vec<String> = counts
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| count(number, noun))
        .collect();
    let headline = match target.verdict {
        Verdict::Fail => format!("{}, with {read} read.", counts.join(" and ")),
        Verdict::Inconclusive => format!(
            "No violation in {read} read, but the verdict depends on what could not be measured.{allowed}"
        ),
        Verdict::Pass if !target.gate.applied && !target.gate.missing_from_baseline => {
            format!(
                "{read} read. Nothing was gated: there is no `[gate]` rule and no baseline. `readygate init` writes a policy."
            )
        }
        Verdict::Pass if target.comparison.is_some() => {
            format!("No regression and no violation in {read}.")
        }
        Verdict::Pass => format!("No violation in {read}."),
    };
    match target
        .comparison
        .as_ref()
        .map_or(0, |comparison| comparison.pages_not_compared)
    {
        _ if target.gate.missing_from_baseline => {
            format!("{headline} The baseline has no site of this name, so nothing was compared.")
        }
        0 => headline,
        pages => format!(
            "{headline} Not compared: {} that only one side could read.",
            count(pages, "page")
        ),
    }
}

/// For a report of several sites, or of a fleet with shards missing.
pub fn fleet_headline(report: &Report) -> String {
    let tally = ["fail", "not observed", "inconclusive", "pass"]
        .into_iter()
        .filter_map(|word| {
            let number = report
                .targets
                .iter()
                .filter(|target| verdict_word(target) == word)
                .count();
            (number > 0).then(|| format!(", {number} {word}"))
        });
    let missing = some_of(
        report
            .missing_shards
            .iter()
            .map(|shard| format!("{}/{}", shard.index, shard.count)),
        20,
    );
    let missing = if missing.is_empty() {
        missing
    } else {
        format!(" Missing shards: {missing}. Their sites were not judged.")
    };
    let new = some_of(
        report
            .targets
            .iter()
            .filter(|target| target.gate.missing_from_baseline)
            .map(|target| quote(&target.name)),
        10,
    );
    let new = if new.is_empty() {
        new
    } else {
        format!(" Not in the baseline, and so not compared: {new}.")
    };
    format!(
        "{}{}.{missing}{new}",
        count(report.targets.len(), "site"),
        tally.collect::<String>()
    )
}

/// The one site that a report is about, if it is about one.
pub fn single(report: &Report) -> Option<&Target> {
    match &report.targets[..] {
        [target] if report.missing_shards.is_empty() => Some(target),
        _ => None,
    }
}

pub fn worst_first(report: &Report) -> Vec<&Target> {
    let mut targets: Vec<&Target> = report.targets.iter().collect();
    targets.sort_by_key(|target| std::cmp::Reverse(target.verdict));
    targets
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
    let Some(score) = &target.score else {
        return Vec::new();
    };
    let compared = target.comparison.as_ref().and_then(|comparison| {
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

pub fn band(target: &Target) -> String {
    let is_partial = target.score.as_ref().is_some_and(|score| !score.complete);
    format!(
        "{}{}",
        target.band,
        if is_partial {
            " (a partial score: some checks were not measured)"
        } else {
            ""
        }
    )
}

fn test_agent_ran(target: &Target) -> bool {
    target
        .check("page/test-agent")
        .is_some_and(|check| check.outcome != Outcome::Skip)
}

/// Each level's name and state.
pub fn levels(target: &Target) -> Vec<(&'static str, String)> {
    let Some(levels) = &target.levels else {
        return Vec::new();
    };
    let inputs_only = if test_agent_ran(target) {
        ""
    } else {
        " (inputs only)"
    };
    vec![
        ("discoverable", levels.discoverable.to_string()),
        (
            "understandable",
            format!("{}{inputs_only}", levels.understandable),
        ),
        ("actionable", levels.actionable.to_string()),
    ]
}

pub fn level(target: &Target) -> String {
    let before = target
        .comparison
        .as_ref()
        .and_then(|comparison| comparison.level_before)
        .filter(|before| Some(*before) != target.level);
    format!(
        "Level {}{}",
        target.level.unwrap_or(0),
        before
            .map(|before| format!(" (was {before})"))
            .unwrap_or_default()
    )
}

pub fn levels_rest_on(target: &Target) -> String {
    let ran = |did: bool| if did { "ran" } else { "did not run" };
    let probed = target
        .checks
        .iter()
        .any(|check| check.basis == Some(Basis::Verified));
    let (pages, discovered) = (
        count(target.html_pages().count(), "page"),
        target.discovered.len(),
    );
    let of = if target.site.crawl_complete {
        String::new()
    } else {
        format!(" of {discovered} discovered")
    };
    format!(
        "Rests on {pages}{of}; the test agent {}, and action probes {}.",
        ran(test_agent_ran(target)),
        ran(probed)
    )
}

pub fn level_states(target: &Target) -> String {
    levels(target)
        .into_iter()
        .map(|(name, state)| format!("{name} {state}"))
        .collect::<Vec<_>>()
        .join(", ")
}

/// The levels in one sentence, for formats that have no room for more.
pub fn levels_sentence(target: &Target) -> String {
    format!(
        "{}: {}. {}",
        level(target),
        level_states(target),
        levels_rest_on(target)
    )
}

/// What changed for an agent, and what the comparison found besides regressions.
pub fn changes(target: &Target) -> Vec<String> {
    let Some(comparison) = &target.comparison else {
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
    let Some(comparison) = &target.comparison else {
        return Vec::new();
    };
    let list = |differences: &[Difference]| {
        let entry = |difference: &Difference| match &difference.pages[..] {
            [page] if *page == target.site.root => format!("`{}`", difference.check),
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
    target
        .gate
        .doubts
        .iter()
        .filter(|_| target.not_observed.is_none())
        .map(|doubt| format!("`{}`: {}", doubt.rule, doubt.message))
        .collect()
}

pub fn left_behind(target: &Target) -> Vec<String> {
    target
        .run
        .not_undone
        .iter()
        .map(|left| format!("{left}."))
        .collect()
}

pub fn notes(target: &Target) -> Vec<String> {
    let deferred = target.gate.deferred.iter().map(|remark| {
        match remark.message.strip_prefix("Deferred to production: ") {
            Some(why) => format!("`{}` is deferred to production: {why}", remark.rule),
            None => format!("`{}` is deferred. {}", remark.rule, remark.message),
        }
    });
    let waived = target.gate.waived.iter().map(|waived| {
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
    let cached = target
        .run
        .cached
        .then(|| format!("Read from the cache; scanned at {}.", target.run.started));
    target
        .gate
        .policy_notes
        .iter()
        .cloned()
        .chain(waived)
        .chain(deferred)
        .chain(target.notes.iter().cloned())
        .chain(cached)
        .collect()
}

/// Agents that robots.txt treats alike, as purpose, agents, access and deciding line.
pub fn agent_rows(target: &Target) -> Vec<[String; 4]> {
    let alike = target
        .agents
        .chunk_by(|a, b| (a.purpose, a.line) == (b.purpose, b.line));
    let row = |agents: &[crate::report::AgentAccess]| {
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
