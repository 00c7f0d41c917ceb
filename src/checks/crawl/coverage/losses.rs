//! What the baseline offered and this comparison could not see. Each is a doubt, since a loss could hide there.

use foldhash::HashSet;

use super::COVERAGE;
use crate::checks::changes::InconclusiveReason;
use crate::checks::content::llms_full::LLMS_FULL;
use crate::checks::loss_prelude::*;
use crate::checks::protocol::mcp::MCP;
use crate::contract::Reached;
use crate::snapshot::{CoverageState, Kind};

pub fn compare(sides: &Sides, changes: &mut Changes) {
    unread_in_baseline(sides, changes);
    not_read_whole(sides, changes);
    unlisted_tools(sides, changes);
    unread_bundles(sides, changes);
}

/// A page that the baseline could not read may have had any text, mirror or markup, so any loss on it would go unseen.
fn unread_in_baseline(sides: &Sides, changes: &mut Changes) {
    let pages = sides.before.target.pages.iter();
    let unread: Vec<(&str, &String)> = pages
        .filter_map(|page| Some((&*page.path, page.unread.as_ref()?)))
        .collect();
    if let Some((_, why)) = unread.first() {
        let pages: Vec<&str> = unread.iter().map(|(path, _)| *path).collect();
        changes.doubt_baseline(format!(
            "The baseline could not read {}: {why}. Scan the baseline again.",
            pages_named(&pages)
        ));
    }
}

fn gaps(target: &Snapshot) -> &[Finding] {
    target
        .check(COVERAGE.id)
        .map_or(&[], |check| &check.coverage.unread)
}

fn not_read_whole(sides: &Sides, changes: &mut Changes) {
    let (before, now) = (gaps(sides.before.target), gaps(sides.now.target));
    let is_among = |gaps: &[Finding], gap: &Finding| {
        gaps.iter().any(|other| key(&other.page) == key(&gap.page))
    };
    // A description that no longer parses is a finding, and one that parses again is mended.
    let own = now
        .iter()
        .filter(|gap| gap.lasting || is_among(before, gap));
    let only_before = before
        .iter()
        .filter(|gap| gap.lasting && !is_among(now, gap) && !sides.now.found_gone(&gap.page));
    let doubts: Vec<InconclusiveReason> = own
        .map(|gap| (gap, ""))
        .chain(only_before.map(|gap| (gap, "In the baseline, ")))
        .map(|(gap, side)| InconclusiveReason {
            finding: Some(gap.clone()),
            ..InconclusiveReason::lasting(COVERAGE.id, format!("{side}{}", gap.observation))
        })
        .collect();

    // Every check that needs the file has the same doubt, and one line of the policy has to lift them all.
    let files: HashSet<&str> = now.iter().map(|gap| key(&gap.page)).collect();
    let is_told = |gap: &Finding| {
        gap.lasting && files.contains(key(gap.origin.as_deref().unwrap_or(&gap.page)))
    };
    changes
        .doubts
        .retain(|doubt| !doubt.finding.as_ref().is_some_and(is_told));
    changes.doubts.extend(doubts);
}

fn unlisted_tools(sides: &Sides, changes: &mut Changes) {
    let target = sides.now.target;
    for old in &sides.before.target.site.mcp_servers {
        let mut now = target.site.mcp_servers.iter();
        let new = now.find(|server| key(&server.path) == key(&old.path));
        let path = quote(&old.path);
        let says = match (old.reached, new.map(|new| new.reached)) {
            (Reached::Listed, None) if target.kind == Kind::Directory => {
                changes.tell(format!(
                    "The tools at {path} were not compared, since a directory has no server."
                ));
                continue;
            }
            (Reached::Listed, None | Some(Reached::Answers | Reached::Absent)) => {
                "pass `--probe-mcp`"
            }
            (Reached::Answers, Some(Reached::Listed)) => "scan the baseline with `--probe-mcp` too",
            _ => continue,
        };
        let message = format!("The tools at {path} were not compared: {says}.");
        changes
            .doubts
            .push(InconclusiveReason::lasting(MCP.id, message));
    }
}

fn unread_bundles(sides: &Sides, changes: &mut Changes) {
    let check = sides.now.target.check(LLMS_FULL.id);
    let was_skipped = check.is_some_and(|check| check.coverage.site == CoverageState::Skipped);
    if let Some(bundle) = sides
        .before
        .target
        .site
        .bundles
        .first()
        .filter(|_| was_skipped)
    {
        let message = format!(
            "{} was not compared, since a scan of one page does not read it.",
            quote(&bundle.path)
        );
        changes
            .doubts
            .push(InconclusiveReason::lasting(LLMS_FULL.id, message));
    }
}
