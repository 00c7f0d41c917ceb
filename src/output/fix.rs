//! What `fix` prints: what it adds, what that mends, and what is left for a person.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anstyle::Style;
use anyhow::Result;
use similar::TextDiff;

use super::{audit, view};
use crate::checks::changes::New;
use crate::engine::Proved;
use crate::fetch::Overlay;
use crate::fix::{Change, Kind, Plan, Work};
use crate::snapshot::{FaultKind, Finding, Snapshot, SubjectKind};
use crate::util::escape;
use crate::util::text::{count, quote, some_of};

const BOLD: Style = Style::new().bold();
const EXAMPLES: usize = 3;

/// The findings of each fault, by its check and code.
type ByFault<'a> = BTreeMap<(&'a str, &'a str), Vec<&'a Finding>>;

/// With colour codes.
pub fn summary(proved: &Proved, is_written: bool) -> String {
    let mut out = String::new();
    let (work, plan) = (&proved.work, &proved.work.plan);
    if !proved.may_be_applied() {
        let paths = |files: &[String]| {
            files
                .iter()
                .map(|file| plan.directory.path_of(file).display().to_string())
                .collect::<Vec<_>>()
                .into_iter()
        };
        section(
            &mut out,
            "Nothing was written, because the result would be worse",
            proved.worse.iter().map(in_full),
        );
        section(
            &mut out,
            "Nothing was written. These look like an earlier run's files, have no mark, and are stale or hold a page that is now closed. Delete them, or build into an empty folder. To keep llms.txt as your own, reword its last line",
            paths(&work.outdated),
        );
        section(
            &mut out,
            "Nothing was written. Anybody can fetch these, and they are the Markdown of pages that are closed. Delete them, or close them too",
            paths(&proved.leaking_mirrors),
        );
        return out;
    }
    let directory = plan.directory.path().display();
    let heading = match (work.to_write.is_empty(), is_written) {
        (true, _) => format!("Nothing to add to {directory}"),
        (false, true) => format!("Added to {directory}"),
        (false, false) => format!("Would add to {directory}"),
    };
    let _ = writeln!(out, "{BOLD}{}{BOLD:#}", escape::line(&heading));
    additions(work).for_each(|line| out += &format!("  {}\n", escape::line(&line)));
    let undone =
        (!work.to_undo.is_empty()).then(|| some_of(work.to_undo.iter().map(|file| &file[1..]), 10));
    let heading = if is_written {
        "Took back what an earlier run wrote"
    } else {
        "Would take back what an earlier run wrote"
    };
    section(&mut out, heading, undone.into_iter());
    out += &format!("\n{}\n", standing(proved));

    let [before, after] = [
        (&proved.before, &proved.losses[0]),
        (&proved.after, &proved.losses[1]),
    ]
    .map(|(target, lost)| by_fault(target, lost));
    section(
        &mut out,
        "These faults are now mended",
        mended(&before, &after).filter(|_| !work.is_empty()),
    );
    for rules in plan
        .lines_to_add
        .iter()
        .filter(|rules| !rules.lines.is_empty())
    {
        section(&mut out, rules.advice, rules.lines.iter().cloned());
    }
    section(&mut out, "These are left for you", left(&after));
    section(
        &mut out,
        "Held back, because a scan of the result found this",
        proved.withheld.iter().take(10).map(in_full),
    );
    section(&mut out, "Notes", notes(proved));
    out
}

fn section(out: &mut String, heading: &str, entries: impl Iterator<Item = String>) {
    for (place, entry) in entries.enumerate() {
        if place == 0 {
            let _ = writeln!(out, "\n{BOLD}{heading}{BOLD:#}");
        }
        escape::lines(&entry)
            .lines()
            .for_each(|line| *out += &format!("  {line}\n"));
    }
}

fn additions(work: &Work) -> impl Iterator<Item = String> {
    let plan = &work.plan;
    let mut by_kind: BTreeMap<Kind, Vec<&str>> = BTreeMap::new();
    for (kind, file) in &work.to_write {
        by_kind.entry(*kind).or_default().push(&file[1..]);
    }
    by_kind.into_iter().map(|(kind, files)| {
        let (number, names) = (files.len(), some_of(&files, EXAMPLES));
        match kind {
            Kind::Mirror => format!("{}: {names}", count(number, "Markdown mirror")),
            Kind::Head => format!(
                "links or JSON-LD in the head of {}: {names}",
                count(number, "page")
            ),
            Kind::Stub => format!("{}: {names}", count(number, "redirect stub")),
            _ if matches!(
                plan.edits[&format!("/{}", files[0])].change,
                Change::Insert(_)
            ) =>
            {
                format!("lines in {names}")
            }
            _ => names,
        }
    })
}

fn standing(proved: &Proved) -> String {
    let [old, new] = [&proved.before, &proved.after].map(|target| {
        let score = target
            .score
            .as_ref()
            .map_or(0.0, |score| score.shown.overall);
        format!(
            "score {score:.1}, {}, Level {}",
            target.band,
            target.level.unwrap_or(0)
        )
    });
    if old == new || proved.work.is_empty() {
        format!("It has {new}.")
    } else {
        format!("Before: {old}.\nAfter:  {new}.")
    }
}

fn by_fault<'a>(target: &'a Snapshot, lost: &'a [New]) -> ByFault<'a> {
    let own = target
        .checks
        .iter()
        .flat_map(|check| check.findings.iter().map(|finding| (&*check.id, finding)))
        .filter(|(check, finding)| !audit::does_not_apply(target, check, finding));
    let of_baseline = lost
        .iter()
        .filter(|new| new.finding.fault.kind == FaultKind::Lost)
        .map(|new| (&*new.check, &new.finding));
    let mut by_fault = ByFault::new();
    for (check, finding) in own.chain(of_baseline) {
        by_fault
            .entry((check, &finding.fault.code))
            .or_default()
            .push(finding);
    }
    by_fault
}

fn mended<'a>(before: &'a ByFault, after: &'a ByFault) -> impl Iterator<Item = String> {
    before.iter().filter_map(|(name, findings)| {
        let identity = |finding: &&'a Finding| (finding.subject.key(), finding.item_key());
        let left: BTreeSet<_> = after
            .get(name)
            .into_iter()
            .flatten()
            .map(identity)
            .collect();
        let gone: Vec<&Finding> = findings
            .iter()
            .filter(|finding| !left.contains(&identity(finding)))
            .copied()
            .collect();
        Some(line(*name, gone.first()?, &gone))
    })
}

/// Advice is only counted, since a scan lists it.
fn left(after: &ByFault) -> impl Iterator<Item = String> {
    let (advice, faults): (Vec<_>, Vec<_>) = after
        .iter()
        .partition(|(_, findings)| findings[0].fault.kind == FaultKind::Advice);
    let advice: usize = advice.iter().map(|(_, findings)| findings.len()).sum();
    let faults = faults.into_iter().map(|(name, findings)| {
        let fix = match findings[0].line_to_add {
            Some(_) => "It needs a redirect that `fix` cannot write on this host.",
            None => &findings[0].fault.fix,
        };
        format!("{}\n  {fix}", line(*name, findings[0], findings))
    });
    faults.chain((advice > 0).then(|| {
        format!(
            "`readygate scan` also has {} of advice.",
            count(advice, "piece")
        )
    }))
}

fn line((check, code): (&str, &str), first: &Finding, findings: &[&Finding]) -> String {
    let on_pages = findings
        .iter()
        .filter(|finding| finding.subject.kind == SubjectKind::Page);
    let pages: BTreeSet<&str> = on_pages.map(|finding| &*finding.subject.name).collect();
    match findings {
        [_] if pages.is_empty() => format!("{check}:{code}  {}", first.observation),
        _ if pages.is_empty() => format!(
            "{check}:{code}  {} ({} times)",
            first.fault.sentence,
            findings.len()
        ),
        _ => format!(
            "{check}:{code}  {}: {}",
            first.fault.sentence,
            some_of(pages, EXAMPLES)
        ),
    }
}

fn in_full(new: &New) -> String {
    format!(
        "{}:{}  {}",
        new.check,
        new.finding.fault.code,
        new.finding.message()
    )
}

fn notes(proved: &Proved) -> impl Iterator<Item = String> {
    let site = &proved.before.site;
    let inferred = site
        .production_url
        .as_ref()
        .filter(|_| site.production_is_inferred && !proved.work.is_empty());
    let inferred = inferred.map(|url| {
        format!(
            "Production is inferred to be {}; set `production_url` to be sure.",
            quote(url)
        )
    });
    proved.work.plan.notes.iter().cloned().chain(inferred)
}

/// The unified diff of one file of the plan, with colour codes.
pub fn diff(plan: &Plan, file: &str) -> Result<String> {
    let [mut old, new] = [plan.old_content(file)?, plan.read(file)?]
        .map(|bytes| escape::document(&String::from_utf8_lossy(&bytes)));
    // A host's rule files are not public, and may hold passwords. None of the owner's lines is shown.
    let is_private = matches!(plan.edits[file].kind, Kind::Headers | Kind::Redirects);
    if is_private && !old.is_empty() && !old.ends_with('\n') {
        old.push('\n');
    }
    let name = escape::line(&plan.directory.path_of(file).to_string_lossy());
    let old_name = if plan.directory.has(file) {
        &name
    } else {
        "/dev/null"
    };
    Ok(view::painted(
        &TextDiff::from_lines(&old, &new)
            .unified_diff()
            .context_radius(if is_private { 0 } else { 3 })
            .header(old_name, &name)
            .to_string(),
    ))
}
