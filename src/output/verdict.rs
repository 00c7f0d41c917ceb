//! The verdict in words: its name, and the one or two sentences that say why.

use super::causes;
use super::readings;
use crate::report::Explanation;
use crate::report::{Report, Target, VerdictKind};
use crate::snapshot::FaultKind;
use crate::util::text::{count, quote, shell_word, some_of, with_thousands};

/// A scan with no rule and no baseline passes whatever it finds, so it must not be called a pass.
pub fn is_audit(target: &Target) -> bool {
    target.verdict.kind == VerdictKind::Pass
        && !target.verdict.gate.applied
        && !target.verdict.gate.missing_from_baseline
}

pub fn word(target: &Target) -> &'static str {
    match target.verdict.kind {
        VerdictKind::Inconclusive if target.snapshot.not_observed.is_some() => "not observed",
        _ if is_audit(target) => "audit",
        VerdictKind::Pass => "pass",
        VerdictKind::Fail => "fail",
        VerdictKind::Inconclusive => "inconclusive",
    }
}

pub fn fleet_word(report: &Report) -> String {
    let is_all_audits = report.verdict == VerdictKind::Pass
        && !report.targets.is_empty()
        && report.targets.iter().all(is_audit);
    if is_all_audits {
        "audit".into()
    } else {
        report.verdict.to_string()
    }
}

/// "4 pages", or for a sample "50 of 2,001 pages".
pub fn pages_read(target: &Target) -> String {
    if target.snapshot.site.is_a_description {
        return count(
            target
                .snapshot
                .site
                .apis
                .iter()
                .map(|api| api.operations.len())
                .sum(),
            "operation",
        );
    }
    let left_out = target
        .snapshot
        .discovered
        .iter()
        .filter(|path| target.snapshot.page(path).is_none())
        .count();
    if target.snapshot.site.unsampled_pages > 0 && left_out > 0 {
        return format!(
            "{} of {} pages",
            with_thousands(target.snapshot.pages.len()),
            with_thousands(target.snapshot.pages.len() + left_out)
        );
    }
    match target.snapshot.html_pages().count() {
        1 => "1 page".into(),
        read => format!("{} pages", with_thousands(read)),
    }
}

/// Why the verdict is what it is.
pub fn headline(target: &Target) -> String {
    let headline = match target
        .verdict
        .gate
        .baseline_note
        .as_ref()
        .filter(|_| target.snapshot.not_observed.is_none())
    {
        Some(note) => format!("{} {note}", reason(target)),
        None => reason(target),
    };
    headline + &super::history::sentences(target)
}

fn reason(target: &Target) -> String {
    let allowed = if target.verdict.gate.inconclusive_allowed {
        " `allow_inconclusive` lets this exit 0."
    } else {
        ""
    };
    if let Some(unseen) = &target.snapshot.not_observed {
        return format!(
            "The site was not observed (`{}`), so it has no score: {}.{allowed}",
            unseen.reason, unseen.detail
        );
    }
    let read = pages_read(target);
    let headline = match target.verdict.kind {
        VerdictKind::Fail => format!("{}, with {read} read.", what_blocks(target)),
        VerdictKind::Inconclusive => format!(
            "Nothing blocks in {read} read, but something that could not be read might.{allowed}"
        ),
        VerdictKind::Pass
            if target.verdict.comparison.is_none()
                && (target.verdict.gate.baseline_note.is_some()
                    || !target.verdict.gate.history.is_empty()) =>
        {
            format!("Nothing blocks in {read} read.")
        }
        VerdictKind::Pass if is_audit(target) => {
            format!(
                "{read} read. Nothing was gated: there is no baseline and no `[gate]` rule. `readygate init {}` writes a policy.",
                shell_word(&target.snapshot.url)
            )
        }
        VerdictKind::Pass if !target.verdict.accepted.is_empty() => {
            format!("Nothing blocks in {read} read, apart from what was accepted.")
        }
        VerdictKind::Pass if target.verdict.comparison.is_some() => passed(target, &read),
        VerdictKind::Pass => {
            format!("The policy is met in {read} read. With no baseline, nothing was compared.")
        }
    };
    let headline = headline + &unread_pages(target);
    match target
        .verdict
        .comparison
        .as_ref()
        .map_or(0, |comparison| comparison.pages_not_compared)
    {
        _ if target.verdict.gate.missing_from_baseline
            && target.verdict.gate.history.is_empty() =>
        {
            format!("{headline} The baseline has no site of this name.")
        }
        0 => headline,
        pages => format!(
            "{headline} Not compared: {} that only one side read.",
            count(pages, "page")
        ),
    }
}

/// It says "Agents lose nothing" only where no text and no page went.
fn passed(target: &Target, read: &str) -> String {
    let changes = readings::of(target);
    let pages = |explanation: Explanation| {
        changes
            .iter()
            .filter(|change| change.explanation == Some(explanation))
            .count()
    };
    let (has_repository, has_lost_pages) =
        target
            .verdict
            .comparison
            .as_ref()
            .map_or((false, false), |compared| {
                let has_a_dead_end = compared.advice.iter().any(|advice| {
                    advice.finding.fault.kind == FaultKind::Broken && advice.finding.fault.links
                });
                (
                    compared.since.is_some(),
                    !compared.removed_pages.is_empty() || has_a_dead_end,
                )
            });
    let waived = if target.verdict.gate.waived.is_empty() {
        ""
    } else {
        ", apart from what the policy waives"
    };
    let unexplained =
        pages(Explanation::Accident) + pages(Explanation::Unsure) + pages(Explanation::Unknown);
    let changed = count(changes.chunk_by(|a, b| a.path == b.path).count(), "page");
    let has_removed_text = has_lost_pages
        || changes
            .iter()
            .any(|change| change.removed > 0 || change.lines.is_empty());
    match unexplained {
        0 if has_repository && !changes.is_empty() => {
            format!("{changed} changed, as edited. Nothing blocks in {read} read{waived}.")
        }
        0 if has_removed_text => format!("Nothing blocks in {read} read{waived}."),
        0 => format!("Agents lose nothing in {read} read{waived}."),
        _ if has_repository => format!(
            "Nothing blocks in {read} read{waived}. {} lost text that your edits do not account for.",
            count(unexplained, "page")
        ),
        _ => format!(
            "Nothing blocks in {read} read{waived}. {} lost text, and edits could not be told from accidents without the repository's diff (`--since`).",
            count(unexplained, "page")
        ),
    }
}

/// Where no rule turns on them, no doubt names them.
fn unread_pages(target: &Target) -> String {
    let unread = target
        .snapshot
        .pages
        .iter()
        .filter(|page| page.unread.is_some());
    match some_of(unread.map(|page| quote(&page.path)), 3) {
        paths if paths.is_empty() || !target.verdict.gate.doubts.is_empty() => String::new(),
        paths => format!(" Could not be read: {paths}."),
    }
}

fn what_blocks(target: &Target) -> String {
    let issues = causes::blocking(target);
    let new = issues.iter().filter(|issue| issue.is_regression()).count();
    let counts = [
        (new, "new problem", "for agents"),
        (issues.len() - new, "rule", "of the policy not met"),
    ];
    let parts = counts
        .into_iter()
        .filter(|(number, ..)| *number > 0)
        .map(|(number, noun, rest)| format!("{} {rest}", count(number, noun)));
    parts.collect::<Vec<_>>().join(" and ")
}

/// For a report of several sites, or of a fleet with shards missing.
pub fn fleet_headline(report: &Report) -> String {
    let mut text = count(report.targets.len(), "site");
    for name in ["fail", "not observed", "inconclusive", "pass", "audit"] {
        match report
            .targets
            .iter()
            .filter(|target| word(target) == name)
            .count()
        {
            0 => {}
            number => text += &format!(", {number} {name}"),
        }
    }
    text.push('.');
    if !report.missing_shards.is_empty() {
        let missing = report
            .missing_shards
            .iter()
            .map(|shard| format!("{}/{}", shard.index, shard.count));
        text += &format!(
            " Missing shards: {}. Their sites were not judged.",
            some_of(missing, 20)
        );
    }
    let new: Vec<String> = report
        .targets
        .iter()
        .filter(|target| target.verdict.gate.missing_from_baseline)
        .map(|target| quote(&target.snapshot.name))
        .collect();
    if !new.is_empty() {
        text += &format!(
            " Not in the baseline, and so not compared: {}.",
            some_of(new, 10)
        );
    }
    text
}

/// What the reader has to know before anything else: what was let through, and what could not be.
pub fn accepted(target: &Target) -> Vec<String> {
    let line = |issue: &causes::Issue| {
        let way = target
            .verdict
            .gate
            .accepted
            .iter()
            .find(|accepted| accepted.id == issue.id)
            .map_or("", |accepted| &accepted.way);
        format!(
            "{}. {} Accepted as `{}` in {way}.",
            capitalised(&issue.title()),
            issue.first().message(),
            issue.id
        )
    };
    causes::accepted(target).iter().map(line).collect()
}

/// A file's name, such as llms.txt, stays as it is.
pub fn capitalised(sentence: &str) -> String {
    let starts_with_a_name = sentence
        .split(' ')
        .next()
        .is_some_and(|word| word.contains('.'));
    let mut characters = sentence.chars();
    let first = characters.next().map(|first| {
        if starts_with_a_name {
            first
        } else {
            first.to_ascii_uppercase()
        }
    });
    first.into_iter().chain(characters).collect()
}
