//! What belongs to a whole API and to no one operation: its webhooks, its base path, and where callers get a token.

use url::Url;

use super::{BASE_PATH_CHANGED, CHANGED, OPENAPI, SIGN_IN_MOVED, WEBHOOK_REMOVED, operation};
use crate::checks::loss_prelude::*;
use crate::checks::protocol::callables::{Callable, doubt_if_exhausted};
use crate::contract::{Api, Comparer, Difference, without_parameter_names};
use crate::snapshot::{Spot, Subject, SubjectKind};
use crate::util::text::code;
use crate::web::address::names_private_host;

/// Each description of the baseline, with the one that has taken its place.
fn pairs<'a>(sides: &Sides<'a>) -> impl Iterator<Item = (&'a Api, &'a Api)> {
    let (before, now) = (&sides.before.target.site.apis, &sides.now.target.site.apis);
    before.iter().filter_map(move |old| {
        Some((
            old,
            now.iter()
                .find(|new| new.file == old.file || now.len() == 1 && before.len() == 1)?,
        ))
    })
}

pub fn webhooks<'a>(
    sides: &'a Sides<'a>,
    changes: &mut Changes,
    is_known_in_full: impl Fn(&str) -> bool,
) -> Vec<(Callable<'a>, Vec<Difference>)> {
    let mut differences = Vec::new();
    for (before, now) in pairs(sides) {
        let mut comparer = Comparer::new(&before.shapes, &now.shapes);
        let by_name = |api: &'a Api| {
            api.webhooks
                .iter()
                .map(|hook| (without_parameter_names(&hook.name()), hook))
                .collect::<std::collections::BTreeMap<_, _>>()
        };
        let (old_hooks, new_hooks) = (by_name(before), by_name(now));
        for (key, old) in &old_hooks {
            let phrase = old.path.split(" of ").next().unwrap_or_default();
            let callable = Callable {
                sides,
                check: &OPENAPI,
                subject: Subject::new(SubjectKind::Operation, key),
                name: old.name(),
                file: &now.file,
                phrase,
            };
            // A callback goes with its operation, which has its own finding.
            let has_its_operation = key.split_once(" of ").is_none_or(|(_, owner)| {
                now.operations
                    .iter()
                    .any(|operation| without_parameter_names(&operation.name()) == owner)
            });
            match new_hooks.get(key) {
                Some(new) => {
                    differences.push((callable, operation::of_a_webhook(&mut comparer, old, new)))
                }
                None if old.is_deprecated || !has_its_operation || !is_known_in_full(&now.file) => {
                }
                None => callable.report(changes, &WEBHOOK_REMOVED, "", "is no longer sent"),
            }
        }
        let is_recorded = sides.baseline_looked_for(OPENAPI.id, WEBHOOK_REMOVED.code);
        let added = new_hooks
            .iter()
            .filter(|(key, _)| is_recorded && !old_hooks.contains_key(*key));
        changes
            .api_changelog
            .extend(added.map(|(_, hook)| format!("The webhook {} is new.", code(&hook.name()))));
        doubt_if_exhausted(changes, &OPENAPI, &comparer);
    }
    differences
}

fn report(
    sides: &Sides,
    changes: &mut Changes,
    fault: &'static Fault,
    [file, item, phrase]: [&str; 3],
    observation: &str,
) {
    let finding = Loss::new(&OPENAPI, fault, &sides.now).on_site(file, observation);
    let (spot, reproduce) = (
        Spot {
            phrase: Some(phrase.into()),
            ..Spot::on(file)
        },
        crate::checks::reproduce::for_definition(sides.now.target, file, phrase),
    );
    changes.lost(
        OPENAPI.id,
        Finding {
            item: Some(item.into()),
            spot: Some(spot),
            reproduce: reproduce.into(),
            ..finding
        },
    );
}

pub fn sign_in(sides: &Sides, changes: &mut Changes, is_known_in_full: impl Fn(&str) -> bool) {
    // A preview or a local server has its own host, and may have its own issuer.
    let is_the_same = |old: &str, new: &str| match (Url::parse(old), Url::parse(new)) {
        (Ok(old), Ok(new))
            if sides.before.target.kind != sides.now.target.kind
                || names_private_host(&old)
                || names_private_host(&new)
                || is_on(sides.now.target, &new) =>
        {
            old.path() == new.path()
        }
        (Ok(old), Err(_)) => old.path() == new,
        (Err(_), Ok(new)) => old == new.path(),
        _ => old == new,
    };
    for (before, now) in pairs(sides).filter(|(_, now)| {
        is_known_in_full(&now.file)
            && now
                .operations
                .iter()
                .any(|operation| operation.needs_credentials)
    }) {
        for old in &before.sign_in {
            let [flow, key, url] = &old[..] else { continue };
            let mut of_the_flow = now
                .sign_in
                .iter()
                .filter(|new| new.starts_with(&old[..2]))
                .filter_map(|new| new.last());
            let says = of_the_flow
                .clone()
                .next()
                .map_or("is gone".into(), |new| format!("is now {}", quote(new)));
            if !of_the_flow.any(|new| is_the_same(url, new)) {
                let observation = format!(
                    "The {} of the {} flow was {}, and {says}.",
                    code(key),
                    code(flow),
                    quote(url)
                );
                report(
                    sides,
                    changes,
                    &SIGN_IN_MOVED,
                    [&now.file, &format!("{flow} {key}"), flow],
                    &observation,
                );
            }
        }
    }
}

fn is_on(site: &Snapshot, url: &Url) -> bool {
    Url::parse(&site.url).is_ok_and(|own| own.host() == url.host())
}

/// `moved` has the description, the old base and the new one of each operation that is now below another.
pub fn base_paths(sides: &Sides, changes: &mut Changes, mut moved: Vec<(&str, &str, &str)>) {
    // A preview's server may lie elsewhere than production's.
    let fault = if sides.before.target.kind == sides.now.target.kind {
        &BASE_PATH_CHANGED
    } else {
        &CHANGED
    };
    moved.sort_unstable();
    for same in moved.chunk_by(|a, b| a == b) {
        let (file, old, new) = (
            same[0].0,
            format!("{}/", same[0].1),
            format!("{}/", same[0].2),
        );
        let observation = format!(
            "{} now below {}, not {}.",
            if same.len() == 1 {
                "1 operation is".into()
            } else {
                format!("{} operations are", same.len())
            },
            code(&new),
            code(&old)
        );
        report(sides, changes, fault, [file, &old, "servers"], &observation);
    }
}
