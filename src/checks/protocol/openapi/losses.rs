//! What callers of an API lose: operations, inputs that were taken, and outputs that were promised.

use foldhash::{HashMap, HashSet};

use super::{
    CHANGED, NOW_SECURED, OPENAPI, REMOVED, SCOPE_REQUIRED, STYLE_CHANGED, operation, whole_api,
};
use crate::checks::action::interface::INTERFACE;
use crate::checks::loss_prelude::*;
use crate::checks::protocol::callables::{Callable, doubt_if_exhausted, report_all};
use crate::contract::{
    Api, Comparer, Operation, Shapes, Types, credential, without_parameter_names,
};
use crate::snapshot::{CoverageState, Subject, SubjectKind};
use crate::util::text::{code, some_of};

/// An operation with the place of its description among the site's.
type Found<'a> = (usize, &'a Operation);

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let (before, now) = (&sides.before.target.site.apis, &sides.now.target.site.apis);
    let index = Index::of(now);
    let (mut differences, mut moved) = (Vec::new(), Vec::new());
    let mut comparers: HashMap<(usize, usize), Comparer> = HashMap::default();
    let (mut seen, mut kept) = (HashSet::default(), HashSet::default());
    for (old_place, old) in all(before).filter(|(_, old)| seen.insert(address(old))) {
        let found = index.find(old);
        let described_in = found.map_or(&before[old_place], |(place, _)| &now[place]);
        let named = found.map_or(old, |(_, new)| new);
        let callable = Callable {
            sides,
            check: &OPENAPI,
            subject: Subject::new(
                SubjectKind::Operation,
                &without_parameter_names(&named.name()),
            ),
            name: named.name(),
            file: &described_in.file,
            phrase: &named.path,
        };
        let Some((place, new)) = found else {
            removed(&callable, old, changes);
            continue;
        };
        kept.insert(address(new));
        if let Some(says) = shut_out(old, new) {
            callable.report(changes, &NOW_SECURED, "", &says);
        } else if let Some(scope) = newly_needed_scope(old, new) {
            callable.report(
                changes,
                &SCOPE_REQUIRED,
                scope,
                &format!("now needs the scope {}", code(scope)),
            );
        }
        for (name, says) in restyled(old, new, &before[old_place].shapes) {
            callable.report(changes, &STYLE_CHANGED, name, &says);
        }
        moved.extend((new.base != old.base && new.path == old.path).then_some((
            &*now[place].file,
            &*old.base,
            &*new.base,
        )));
        let comparer = comparers
            .entry((old_place, place))
            .or_insert_with(|| Comparer::new(&before[old_place].shapes, &now[place].shapes));
        differences.push((callable, operation::differences(comparer, old, new)));
    }
    let is_known_in_full = |file: &str| knows_every_operation(sides.now.target, file);
    differences.extend(whole_api::webhooks(sides, changes, is_known_in_full));
    whole_api::sign_in(sides, changes, is_known_in_full);
    whole_api::base_paths(sides, changes, moved);
    report_all(changes, &differences, &CHANGED);
    // With the description in hand, its own diff says whether the operations that went were a loss.
    if !before.is_empty() && now.first().is_some_and(|api| is_known_in_full(&api.file)) {
        let follows_from_operations = |check: &str| {
            check.starts_with("action/") && check != INTERFACE.id
                || check == crate::checks::guidance::SCHEMAS.id
        };
        changes.new.retain(|new| {
            *new.finding.fault.code != *"gone" || !follows_from_operations(&new.check)
        });
    }
    comparers
        .values()
        .for_each(|comparer| doubt_if_exhausted(changes, &OPENAPI, comparer));
    let added: Vec<String> = all(now)
        .filter(|(_, new)| kept.insert(address(new)))
        .map(|(_, new)| code(&new.name()))
        .collect();
    if !added.is_empty() && !before.is_empty() {
        changes
            .api_changelog
            .splice(..0, added.iter().map(|name| format!("{name} is new.")));
        changes.tell(format!("The API gains {}.", some_of(added, 3)));
    }
}

fn all(apis: &[Api]) -> impl Iterator<Item = Found<'_>> {
    apis.iter().enumerate().flat_map(|(place, api)| {
        api.operations
            .iter()
            .map(move |operation| (place, operation))
    })
}

fn address(operation: &Operation) -> String {
    without_parameter_names(&format!(
        "{} {}{}",
        operation.method, operation.base, operation.path
    ))
}

struct Index<'a> {
    by_address: HashMap<String, Found<'a>>,
    by_name: HashMap<String, Found<'a>>,
}

impl<'a> Index<'a> {
    fn of(apis: &'a [Api]) -> Self {
        let by = |key: fn(&Operation) -> String| {
            all(apis)
                .collect::<Vec<_>>()
                .into_iter()
                .rev()
                .map(|found| (key(found.1), found))
                .collect()
        };
        Self {
            by_address: by(address),
            by_name: by(|operation| without_parameter_names(&operation.name())),
        }
    }

    /// A prefix may move between the paths and the server, and a preview's server may have another.
    fn find(&self, old: &Operation) -> Option<Found<'a>> {
        self.by_address
            .get(&address(old))
            .or_else(|| self.by_name.get(&without_parameter_names(&old.name())))
            .copied()
    }
}

/// How a caller that got in before is now refused.
fn shut_out(old: &Operation, new: &Operation) -> Option<String> {
    // A key may have been described as a plain parameter.
    let in_parameters: Vec<String> = old
        .parameters
        .iter()
        .map(|parameter| credential(&parameter.place, &parameter.name))
        .collect();
    let gets_in = |sent: &[String]| {
        new.ways_in.iter().any(|way| {
            way.iter()
                .all(|one| sent.contains(one) || in_parameters.contains(one))
        })
    };
    let named = |way: &[String]| {
        way.iter()
            .map(|one| code(one))
            .collect::<Vec<_>>()
            .join(" with ")
    };
    let (needed, no_credentials) = (new.ways_in.first()?, [Vec::new()]);
    let ways_before = if old.ways_in.is_empty() {
        &no_credentials[..]
    } else {
        &old.ways_in
    };
    Some(match ways_before.iter().find(|way| !gets_in(way))? {
        way if way.is_empty() => format!("now needs credentials: {}", named(needed)),
        way => format!(
            "now needs {}, where {} was enough",
            named(needed),
            named(way)
        ),
    })
}

/// One that no way in lacks, and that a token which was enough does not have.
fn newly_needed_scope<'a>(old: &Operation, new: &'a Operation) -> Option<&'a str> {
    let ways = |operation: &Operation| 0..operation.ways_in.len();
    ways(old).find_map(|before| {
        let had = old.scopes.get(before).map_or(&[][..], Vec::as_slice);
        let open = ways(new).filter(|&now| {
            new.ways_in[now]
                .iter()
                .all(|one| old.ways_in[before].contains(one))
        });
        let lacking = open.map(|now| {
            new.scopes
                .get(now)?
                .iter()
                .find(|scope| !had.contains(scope))
        });
        lacking
            .collect::<Option<Vec<_>>>()?
            .first()
            .map(|scope| scope.as_str())
    })
}

/// Each parameter that has to be written otherwise, with a sentence. One plain value is written alike in most styles.
fn restyled<'a>(old: &Operation, new: &'a Operation, shapes: &Shapes) -> Vec<(&'a str, String)> {
    let named = |style: &str| {
        if style.is_empty() {
            "the default style".to_owned()
        } else {
            code(style)
        }
    };
    let of_one = |now: &'a crate::contract::Parameter| {
        let was = old.parameters.iter().find(|was| {
            was.style != now.style && operation::identity(old, was) == operation::identity(new, now)
        })?;
        let has_parts = shapes
            .leaves(was.shape)
            .into_iter()
            .map(|leaf| shapes.get(leaf).types)
            .any(|types| {
                types != Types::ALL && types.and(Types::ARRAY.or(Types::OBJECT)) != Types::NONE
            });
        let has_a_prefix = |style: &str| {
            ["label", "matrix"]
                .iter()
                .position(|name| style.contains(name))
        };
        (has_parts || has_a_prefix(&was.style) != has_a_prefix(&now.style)).then(|| {
            (
                &*now.name,
                format!(
                    "now takes {} in {}, not {}",
                    code(&now.name),
                    named(&now.style),
                    named(&was.style)
                ),
            )
        })
    };
    new.parameters.iter().filter_map(of_one).collect()
}

fn removed(callable: &Callable, old: &Operation, changes: &mut Changes) {
    let now = callable.sides.now.target;
    let promised_until = old
        .sunset
        .as_deref()
        .filter(|date| **date > *now.run.started);
    match promised_until {
        _ if !knows_every_operation(now, callable.file) => {}
        Some(date) if old.is_deprecated => callable.report(
            changes,
            &REMOVED,
            "",
            &format!("is gone, and was promised until {}", code(date)),
        ),
        _ if old.is_deprecated => changes.tell(format!(
            "{} was deprecated, and is gone.",
            code(&callable.name)
        )),
        _ => callable.report(changes, &REMOVED, "", "is gone"),
    }
}

/// Where a whole description is gone, broken or unread, that is the finding, and not each of its operations.
fn knows_every_operation(now: &Snapshot, file: &str) -> bool {
    let is_read_in_full = |id: &str| {
        now.check(id).is_some_and(|check| {
            check.coverage.unread.is_empty() && check.coverage.site == CoverageState::Judged
        })
    };
    let is_at_fault = now
        .check(INTERFACE.id)
        .into_iter()
        .flat_map(|check| &check.findings)
        .any(|finding| {
            finding.fault.total && finding.item.as_deref().is_none_or(|item| item == file)
        });
    is_read_in_full(INTERFACE.id) && is_read_in_full(OPENAPI.id) && !is_at_fault
}
