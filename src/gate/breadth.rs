//! Small and lone is advice, and the same thing across the site blocks.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::checks::changes::{Before, New};
use crate::checks::{self, Fault};
use crate::snapshot::{CheckResult, FaultKind, Finding, Outcome, Snapshot, SubjectKind, Text};
use crate::util::thresholds::{PAGES_OF_A_TEMPLATE, is_most};

pub fn declaration(check: &str, finding: &Finding) -> Option<&'static Fault> {
    checks::find(check)?
        .faults
        .iter()
        .find(|fault| *fault.code == *finding.fault.code)
}

fn blocks_by_breadth(check: &str, finding: &Finding) -> bool {
    declaration(check, finding).is_some_and(|fault| fault.blocks_by_breadth)
}

/// The codes of a check's faults that block by their breadth, and that the site has too few of.
pub fn lone_faults<'a>(snapshot: &Snapshot, check: &'a CheckResult) -> HashSet<&'a str> {
    let mut by_fault: HashMap<&str, Vec<&Finding>> = HashMap::default();
    for finding in check
        .findings_and_gaps()
        .filter(|finding| blocks_by_breadth(&check.id, finding))
    {
        by_fault
            .entry(&finding.fault.code)
            .or_default()
            .push(finding);
    }
    by_fault
        .into_iter()
        .filter(|(_, all)| !is_wide(snapshot, all))
        .map(|(code, _)| code)
        .collect()
}

/// For each check and fault that blocks by its breadth, whether this change has it across the site.
pub fn of(snapshot: &Snapshot, new: &[New]) -> HashMap<(Text, Text), bool> {
    let mut by_fault: HashMap<(Text, Text), Vec<&Finding>> = HashMap::default();
    for one in new
        .iter()
        .filter(|one| blocks_by_breadth(&one.check, &one.finding))
    {
        // What is absent from a new page was not lost.
        let counts = one.before == Before::Sound || one.finding.fault.kind == FaultKind::Broken;
        by_fault
            .entry((one.check.clone(), one.finding.fault.code.clone()))
            .or_default()
            .extend(counts.then_some(&one.finding));
    }
    by_fault
        .into_iter()
        .map(|(fault, all)| (fault, is_wide(snapshot, &all)))
        .collect()
}

fn is_wide(snapshot: &Snapshot, findings: &[&Finding]) -> bool {
    let pages = findings
        .iter()
        .map(|finding| &finding.subject)
        .collect::<BTreeSet<_>>()
        .len();
    let items = findings
        .iter()
        .map(|finding| finding.item_key())
        .collect::<HashSet<_>>()
        .len();
    // The site as a subject has entries, and a fault in half of them is a failure.
    let is_of_many = findings.iter().any(|finding| match finding.subject.kind {
        SubjectKind::ManyPages => true,
        SubjectKind::Site => {
            finding.outcome == Outcome::Fail || finding.amount >= Some(PAGES_OF_A_TEMPLATE as u64)
        }
        _ => false,
    });
    is_of_many
        || pages.max(items) >= PAGES_OF_A_TEMPLATE
        || pages > 1 && is_most(pages, snapshot.html_pages().count())
}
