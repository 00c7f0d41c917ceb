//! Gathers violations into causes: what follows from another violation is set apart, and each cause gets its id.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::Weighing;
use super::breadth::declaration;
use crate::checks;
use crate::checks::changes::New;
use crate::web::page_path::key;
use crate::web::trees::folders_of;

use crate::report::Violation;
use crate::snapshot::{Fault, FaultKind, Identity, Text};
use crate::util::digest::short_id;

/// A rule and a fault.
type Cause<'a> = (&'a str, &'a str);

/// `site` is a name that is the same on every run, or empty. It keeps one site's id from accepting another's loss.
pub fn settle(target: &mut Weighing, mut violations: Vec<Violation>, site: &str) {
    let order: HashMap<Text, usize> = target
        .verdict
        .checks
        .iter()
        .enumerate()
        .map(|(place, check)| (check.id.clone(), place))
        .collect();
    violations.sort_by(|a, b| {
        let rank = |violation: &Violation| (violation.kind, order.get(&violation.rule).copied());
        (rank(a), &a.rule, &a.finding.page).cmp(&(rank(b), &b.rule, &b.finding.page))
    });

    let causes = causes(&violations);
    let ids = ids(&violations, &causes, site);
    let follows: Vec<bool> = violations
        .iter()
        .zip(&causes)
        .map(|(violation, cause)| violation.cause() != *cause)
        .collect();
    for (violation, id) in violations.iter_mut().zip(ids) {
        violation.id = id;
    }
    let mut follows = follows.into_iter();
    target.verdict.consequences = violations
        .extract_if(.., |_| follows.next() == Some(true))
        .collect();
    target.verdict.violations = violations;

    // A check's first finding may be an old one. Its command should show the one that blocks.
    for check in &mut target.verdict.checks {
        let first = target
            .verdict
            .violations
            .iter()
            .chain(&target.verdict.consequences)
            .find(|violation| violation.rule == check.id);
        if let Some(violation) = first {
            check.reproduce = violation.finding.reproduce.to_string();
        }
    }
}

/// Drops each new finding that another of its check, on the same subject, says better. A fault that leaves nothing usable
/// says more than a loss, and a loss says more than advice on the same part.
pub fn without_lesser(mut new: Vec<New>) -> Vec<New> {
    let place = |one: &New| {
        (
            one.check.clone(),
            one.finding.subject.clone(),
            one.finding.origin.clone(),
        )
    };
    let places = |holds: fn(&Fault) -> bool| -> BTreeSet<_> {
        new.iter()
            .filter(|one| one.finding.origin.is_some() && holds(&one.finding.fault))
            .map(place)
            .collect()
    };
    let unusable =
        places(|fault| fault.total && matches!(fault.kind, FaultKind::Broken | FaultKind::Missing));
    let lost = places(|fault| fault.kind == FaultKind::Lost);
    new.retain(|one| match one.finding.fault.kind {
        FaultKind::Lost => !unusable.contains(&place(one)),
        FaultKind::Advice => !lost.contains(&place(one)),
        FaultKind::Broken | FaultKind::Missing => true,
    });
    new
}

/// The cause of each violation: its own, or that of the violation that best explains its origin.
fn causes(violations: &[Violation]) -> Vec<Cause<'_>> {
    let mut sizes: HashMap<Cause, usize> = HashMap::new();
    for violation in violations {
        *sizes.entry(violation.cause()).or_default() += 1;
    }
    // The thing itself before links to it, its total loss before a part, and the widest cause so that one entry is left.
    let rank = |violation: &Violation| {
        let fault = &violation.finding.fault;
        (
            violation.kind,
            fault.links,
            !fault.total,
            fault.kind != FaultKind::Lost,
            Reverse(sizes[&violation.cause()]),
        )
    };
    let mut best: HashMap<&str, &Violation> = HashMap::new();
    for violation in violations {
        let Some(origin) = violation.finding.origin.as_deref() else {
            continue;
        };
        let leader = best.entry(origin).or_insert(violation);
        if rank(violation) < rank(leader) {
            *leader = violation;
        }
    }
    let leader = |violation: &Violation| best.get(violation.finding.origin.as_deref()?).copied();
    let is = |violation: &Violation, holds: fn(&checks::Fault) -> bool| {
        declaration(&violation.rule, &violation.finding).is_some_and(holds)
    };
    let folders = violations
        .iter()
        .filter(|violation| is(violation, |fault| fault.covers_its_folder));
    let folders: HashMap<&str, &Violation> = folders
        .map(|violation| (key(&violation.finding.subject.name), violation))
        .collect();
    let of_its_folder = |Violation { finding, .. }: &Violation| {
        let paths = [
            finding.origin.as_deref(),
            finding.item.as_deref(),
            Some(&*finding.subject.name),
        ];
        paths
            .into_iter()
            .flatten()
            .flat_map(folders_of)
            .find_map(|folder| folders.get(folder).copied())
    };
    // Pages that lose their links while as many links go wrong are the pages that those links meant.
    let wrong_links = violations
        .iter()
        .filter(|violation| violation.finding.fault.links)
        .max_by_key(|violation| sizes[&violation.cause()]);
    violations
        .iter()
        .map(|violation| {
            let is_its_cause = |links: &&Violation| {
                is(violation, |fault| fault.follows_from_wrong_links)
                    && sizes[&links.cause()] >= sizes[&violation.cause()]
            };
            let violation = wrong_links.filter(is_its_cause).unwrap_or(violation);
            of_its_folder(violation)
                .or_else(|| leader(violation))
                .unwrap_or(violation)
                .cause()
        })
        .collect()
}

/// A cause's id covers every finding in it with its amount, so that accepting one loss never covers a second or a larger one.
fn ids(violations: &[Violation], causes: &[Cause], site: &str) -> Vec<Text> {
    type Members<'a> = BTreeSet<(Identity<'a>, Option<String>)>;
    let mut members: HashMap<Cause, Members> = HashMap::new();
    for (Violation { finding, rule, .. }, cause) in violations.iter().zip(causes) {
        let amount = finding.amount.map(|amount| amount.to_string());
        members
            .entry(*cause)
            .or_default()
            .insert((finding.identity(rule), amount));
    }
    let id_of = |cause: Cause, members: &Members| {
        let parts = members
            .iter()
            .flat_map(|(identity, amount)| identity.iter().copied().chain(amount.as_deref()));
        short_id([site, cause.0, cause.1].into_iter().chain(parts))
    };
    let ids: HashMap<Cause, Text> = members
        .iter()
        .map(|(cause, members)| (*cause, id_of(*cause, members).into()))
        .collect();
    causes.iter().map(|cause| ids[cause].clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::testing::{finding, scan};
    use crate::report::{Verdict, ViolationKind};
    use crate::snapshot::Finding;

    fn settled(found: &[(&str, &str, &str)]) -> Verdict {
        let violation = |&(name, page, origin): &(&str, &str, &str)| {
            let finding = Finding {
                origin: Some(origin.into()),
                ..finding(name, page, None)
            };
            Violation::new(
                ViolationKind::Regression,
                &name.split(':').next().unwrap().into(),
                finding,
            )
        };
        let snapshot = &scan([]);
        let mut target = Weighing {
            snapshot,
            verdict: Verdict::pending(snapshot),
        };
        settle(&mut target, found.iter().map(violation).collect(), "");
        target.verdict
    }

    #[test]
    fn links_to_a_lost_page_follow_from_it_and_other_links_do_not() {
        let target = settled(&[
            ("crawl/status:dead-link", "/", "/a"),
            ("crawl/status:dead-link", "/b", "/typo"),
            ("crawl/status:gone", "/a", "/a"),
        ]);
        let codes: Vec<&str> = target
            .violations
            .iter()
            .map(|violation| &*violation.finding.fault.code)
            .collect();
        assert_eq!(codes, ["gone", "dead-link"]);
        assert_eq!(
            (target.consequences.len(), &target.consequences[0].id),
            (1, &target.violations[0].id)
        );
    }

    #[test]
    fn an_id_does_not_depend_on_order_or_spelling() {
        let id = |pages: [&str; 2]| {
            settled(&pages.map(|page| ("page/h1:none", page, page))).violations[0]
                .id
                .clone()
        };
        assert_eq!(id(["/a", "/b"]), id(["/b/", "/a.html"]));
        assert_ne!(id(["/a", "/b"]), id(["/a", "/c"]));
    }
}
