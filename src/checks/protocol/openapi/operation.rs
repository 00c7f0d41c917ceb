//! What differs between an operation and its old self: in its parameters, its bodies and its responses.

use foldhash::HashMap;

use crate::contract::{Body, Change, Comparer, Difference, Flow, Operation, Parameter, Response};
use crate::util::text::code;

fn difference(change: Change, item: &str, says: String) -> Difference {
    Difference {
        change,
        item: item.to_owned(),
        says,
        in_schema: None,
    }
}

pub fn differences(comparer: &mut Comparer, old: &Operation, new: &Operation) -> Vec<Difference> {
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
    for error in &old.errors {
        // Few callers read more of an error than its status, so all of this is advice.
        let same: Vec<Response> = new
            .errors
            .iter()
            .filter(|now| now.status == error.status)
            .cloned()
            .collect();
        let is_noted = |found: &Difference| found.change == Change::Noted || same.is_empty();
        found.extend(
            responses(comparer, error, &same)
                .into_iter()
                .map(|found| Difference {
                    change: if is_noted(&found) {
                        Change::Noted
                    } else {
                        Change::Minor
                    },
                    item: format!("{}: {}", error.status, found.item),
                    says: if same.is_empty() {
                        found.says.clone()
                    } else {
                        format!("{} with {}", found.says, code(&error.status))
                    },
                    ..found
                }),
        );
    }
    let is_new = |response: &&Response| {
        old.responses
            .iter()
            .all(|before| before.status != response.status)
    };
    found.extend(new.responses.iter().filter(is_new).map(|response| {
        difference(
            Change::Noted,
            &response.status,
            format!("may now also answer {}", code(&response.status)),
        )
    }));
    if new.is_deprecated && !old.is_deprecated {
        found.push(difference(
            Change::Noted,
            "deprecated",
            "is deprecated".into(),
        ));
    }
    if let Some((was, is)) = old
        .sunset
        .as_ref()
        .zip(new.sunset.as_ref())
        .filter(|(was, is)| is < was)
    {
        found.push(difference(
            Change::Minor,
            "sunset",
            format!("is now promised until {}, not {}", code(is), code(was)),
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
pub fn identity(operation: &Operation, parameter: &Parameter) -> String {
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
    let (mut found, mut added) = (Vec::new(), Vec::new());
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
        if was.is_none() && !parameter.is_required {
            found.push(difference(
                Change::Noted,
                name,
                format!("now also takes {}", code(name)),
            ));
            added.push(parameter);
        }
        found.extend(was.into_iter().flat_map(|was| {
            comparer.differences(Flow::Parameter, was.shape, parameter.shape, name)
        }));
    }
    let gone = old.parameters.iter().filter(|parameter| {
        parameter.place != "path" && before.contains_key(&identity(old, parameter))
    });
    for gone in gone {
        let (name, is_its_new_name) = (&gone.name, |other: &&&Parameter| {
            other.place == gone.place && comparer.have_the_same_types(gone.shape, other.shape)
        });
        found.push(match added.iter().find(is_its_new_name) {
            Some(other) => difference(
                Change::InputNarrowed,
                name,
                format!("takes {} in place of {}", code(&other.name), code(name)),
            ),
            None => difference(
                Change::InputRemoved,
                name,
                format!("no longer takes {}", code(name)),
            ),
        });
    }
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
            (Some(body), _) => {
                let mut found = comparer.differences(flow, was.shape, body.shape, "");
                // A stream's reader passes over the events that it does not know.
                let is_a_stream = flow == Flow::Output
                    && ["event-stream", "jsonl", "ndjson", "json-seq"]
                        .iter()
                        .any(|end| was.media_type.ends_with(end));
                found
                    .iter_mut()
                    .filter(|found| is_a_stream && found.item == "kinds")
                    .for_each(|found| found.change = Change::Noted);
                found
            }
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
    let dropped = old
        .optional_headers
        .iter()
        .filter(|name| !now.headers.contains(name) && !now.optional_headers.contains(name));
    let dropped = dropped.map(|name| {
        difference(
            Change::Minor,
            name,
            format!("no longer has the header {}", code(name)),
        )
    });
    lost.chain(dropped)
        .chain(bodies(comparer, Flow::Output, &old.bodies, &now.bodies))
        .collect()
}

/// The API sends a webhook's body, so that may only become more exact.
pub fn of_a_webhook(comparer: &mut Comparer, old: &Operation, new: &Operation) -> Vec<Difference> {
    let mut found = bodies(comparer, Flow::Output, &old.bodies, &new.bodies);
    for (before, now) in old.responses.iter().filter_map(|before| {
        Some((
            before,
            new.responses
                .iter()
                .find(|now| now.status == before.status)?,
        ))
    }) {
        found.extend(bodies(comparer, Flow::Input, &before.bodies, &now.bodies));
    }
    found
}
