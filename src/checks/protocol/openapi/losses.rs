//! What callers of an API lose: operations, inputs that were taken, and outputs that were promised.

use foldhash::{HashMap, HashSet};

use super::{CHANGED, NOW_SECURED, OPENAPI, REMOVED};
use crate::checks::action::interface::INTERFACE;
use crate::checks::loss_prelude::*;
use crate::checks::protocol::callables::{Callable, doubt_if_exhausted};
use crate::contract::{
    Api, Body, Change, Comparer, Difference, Flow, Operation, Parameter, Response, credential,
    without_parameter_names,
};
use crate::snapshot::{CoverageState, Subject, SubjectKind};
use crate::util::text::{code, some_of};

/// An operation with the place of its description among the site's.
type Found<'a> = (usize, &'a Operation);

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let (before, now) = (&sides.before.target.site.apis, &sides.now.target.site.apis);
    let index = Index::of(now);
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
        }
        let comparer = comparers
            .entry((old_place, place))
            .or_insert_with(|| Comparer::new(&before[old_place].shapes, &now[place].shapes));
        callable.report_all(changes, differences(comparer, old, new), &CHANGED);
    }
    comparers
        .values()
        .for_each(|comparer| doubt_if_exhausted(changes, &OPENAPI, comparer));
    let added: Vec<String> = all(now)
        .filter(|(_, new)| kept.insert(address(new)))
        .map(|(_, new)| code(&new.name()))
        .collect();
    if !added.is_empty() && !before.is_empty() {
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

fn difference(change: Change, item: &str, says: String) -> Difference {
    Difference {
        change,
        item: item.to_owned(),
        says,
    }
}

fn differences(comparer: &mut Comparer, old: &Operation, new: &Operation) -> Vec<Difference> {
    let mut found = parameters(comparer, old, new);
    if new.needs_body && !old.needs_body {
        found.push(difference(
            Change::NowRequired,
            "body",
            "now requires a body".into(),
        ));
    }
    if new.bodies.is_empty() && !old.bodies.is_empty() {
        found.push(difference(
            Change::InputRemoved,
            "body",
            "no longer takes a body".into(),
        ));
    } else {
        found.extend(bodies(comparer, Flow::Input, &old.bodies, &new.bodies));
    }
    found.extend(
        old.responses
            .iter()
            .flat_map(|response| responses(comparer, response, &new.responses)),
    );
    if new.base != old.base && new.path == old.path {
        found.push(difference(
            Change::Minor,
            "server",
            format!(
                "is now below {}, not {}",
                code(&format!("{}/", new.base)),
                code(&format!("{}/", old.base))
            ),
        ));
    }
    if !old.id.is_empty() && new.id != old.id && new.path == old.path {
        found.push(difference(
            Change::Minor,
            "operationId",
            format!("no longer has the `operationId` {}", code(&old.id)),
        ));
    }
    found
}

/// A path's parameter is known by its position, and a header in any case.
fn identity(operation: &Operation, parameter: &Parameter) -> String {
    let position = operation
        .path
        .split(['{', '}'])
        .skip(1)
        .step_by(2)
        .position(|name| name == parameter.name);
    match (parameter.place.as_str(), position) {
        ("path", Some(position)) => format!("path {position}"),
        ("header", _) => format!("header {}", parameter.name.to_lowercase()),
        (place, _) => format!("{place} {}", parameter.name),
    }
}

fn parameters(comparer: &mut Comparer, old: &Operation, new: &Operation) -> Vec<Difference> {
    let mut before: HashMap<String, &Parameter> = old
        .parameters
        .iter()
        .map(|parameter| (identity(old, parameter), parameter))
        .collect();
    let mut found = Vec::new();
    for parameter in &new.parameters {
        let (was, name) = (before.remove(&identity(new, parameter)), &parameter.name);
        // A path's own parameter had to be sent, whether or not it was listed.
        if parameter.is_required
            && parameter.place != "path"
            && !was.is_some_and(|was| was.is_required)
        {
            found.push(difference(
                Change::NowRequired,
                name,
                format!("now requires {}", code(name)),
            ));
        }
        found.extend(was.into_iter().flat_map(|was| {
            comparer.differences(Flow::Parameter, was.shape, parameter.shape, name)
        }));
    }
    let gone = old.parameters.iter().filter(|parameter| {
        parameter.place != "path" && before.contains_key(&identity(old, parameter))
    });
    found.extend(gone.map(|gone| {
        difference(
            Change::InputRemoved,
            &gone.name,
            format!("no longer takes {}", code(&gone.name)),
        )
    }));
    found
}

fn bodies(comparer: &mut Comparer, flow: Flow, old: &[Body], new: &[Body]) -> Vec<Difference> {
    let covers = |range: &str, media_type: &str| {
        range == "*/*"
            || range
                .strip_suffix('*')
                .is_some_and(|start| media_type.starts_with(start))
    };
    let of_one = |was: &Body| {
        let same = new.iter().find(|body| body.media_type == was.media_type);
        let akin = || {
            new.iter().find(|body| {
                covers(&body.media_type, &was.media_type)
                    || covers(&was.media_type, &body.media_type)
            })
        };
        match (same.or_else(akin), flow) {
            (Some(body), _) => comparer.differences(flow, was.shape, body.shape, ""),
            (None, Flow::Output) => vec![difference(
                Change::OutputLost,
                &was.media_type,
                format!("no longer returns {}", code(&was.media_type)),
            )],
            (None, _) => vec![difference(
                Change::InputNarrowed,
                &was.media_type,
                format!("no longer takes {}", code(&was.media_type)),
            )],
        }
    };
    old.iter().flat_map(of_one).collect()
}

fn responses(comparer: &mut Comparer, old: &Response, new: &[Response]) -> Vec<Difference> {
    let same = new.iter().find(|response| response.status == old.status);
    let Some(now) = same.or_else(|| {
        new.iter()
            .find(|response| response.status == "2XX" || old.status == "2XX")
    }) else {
        return vec![difference(
            Change::OutputLost,
            &old.status,
            format!("no longer answers {}", code(&old.status)),
        )];
    };
    let lost = old
        .headers
        .iter()
        .filter(|name| !now.headers.contains(name));
    let lost = lost.map(|name| {
        difference(
            Change::OutputLost,
            name,
            format!("may now leave out the header {}", code(name)),
        )
    });
    lost.chain(bodies(comparer, Flow::Output, &old.bodies, &now.bodies))
        .collect()
}
