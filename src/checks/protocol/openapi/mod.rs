//! Whether an API description holds together, and what its operations can lose against a baseline.

mod losses;
mod operation;
mod whole_api;

use url::Url;

use crate::checks::action::offer::{operations, subject_of};
use crate::checks::prelude::*;
use crate::crawl::{ApiFile, Misdirection, misdirection};
use crate::parse::openapi::Api;
use crate::util::text::code;

pub const OPENAPI: Check = Check {
    id: "protocol/openapi",
    title: "The API keeps its callers working",
    effort: 3,
    clause: "An OpenAPI description's references lead somewhere, and it has a server that agents can reach. Against a baseline, each operation still takes what it took and returns what it returned.",
    outcomes: "`info` when there is no description. What breaks a caller is found only against a baseline.",
    citation: "OpenAPI 2.0 to 3.2",
    remediation: "Add to an API and do not take from it. Mark an operation or a field `deprecated` in one release, and remove it in a later one.",
    why: "Agents and the tools that were made for them go on calling an API as they first learnt it.",
    bad: "`GET /search` gains a required `country`.",
    good: "It gains an optional `country`, with a default.",
    faults: &[
        DANGLING,
        MISSING_FILE,
        BUILD_SERVER,
        REMOVED,
        NOW_REQUIRED,
        INPUT_NARROWED,
        OUTPUT_LOST,
        NOW_SECURED,
        SCOPE_REQUIRED,
        SIGN_IN_MOVED,
        BASE_PATH_CHANGED,
        STYLE_CHANGED,
        WEBHOOK_REMOVED,
        SHARED_ID,
        CHANGED,
        UNPROVEN,
    ],
    show: Show::Start,
    judge: openapi,
    compare: losses::compare,
    ..Usual::SITE
};

const BROKEN: Fault = Fault { ..Fault::BROKEN };
pub const LOST: Fault = Fault {
    kind: Lost,
    ..BROKEN
};

const DANGLING: Fault = Fault {
    code: "dangling-ref",
    sentence: "a reference in the API description names nothing",
    effect: "Agents cannot tell what to send, and most tools refuse the whole file.",
    fix: "Restore the schema that the `$ref` names, or correct the `$ref`.",
    show: Some(Show::Phrase),
    ..BROKEN
};

const MISSING_FILE: Fault = Fault {
    code: "missing-file",
    sentence: "a part of the API description is not published",
    effect: "Agents get the description without the schemas in that file.",
    fix: "Publish the file beside the description, or bundle the two into one.",
    ..BROKEN
};

const BUILD_SERVER: Fault = Fault {
    code: "build-server",
    sentence: "the API's servers name only the build",
    effect: "Agents send their calls where the API is not.",
    fix: "Put production's address, or a relative one such as `/api`, in `servers`.",
    show: Some(Show::Phrase),
    ..BROKEN
};

pub const REMOVED: Fault = Fault {
    code: "removed",
    sentence: "an operation is gone",
    effect: "Agents that call it get an error.",
    fix: "Restore it, and mark it `deprecated` for a release before it goes.",
    ..LOST
};

pub const NOW_REQUIRED: Fault = Fault {
    code: "now-required",
    sentence: "an input is newly required",
    effect: "Calls that worked are refused, since they leave it out.",
    fix: "Make it optional, with a default.",
    ..LOST
};

pub const INPUT_NARROWED: Fault = Fault {
    code: "input-narrowed",
    sentence: "an input takes less than it did",
    effect: "Calls that worked may be refused.",
    fix: "Go on taking what was taken before.",
    ..LOST
};

pub const OUTPUT_LOST: Fault = Fault {
    code: "output-lost",
    sentence: "an answer no longer has what it had",
    effect: "Agents that read it find it missing, or of another type.",
    fix: "Keep the old field beside any new one, and mark it `deprecated` for a release before it goes.",
    ..LOST
};

pub const NOW_SECURED: Fault = Fault {
    code: "now-secured",
    sentence: "a call needs credentials that it did not need",
    effect: "Agents that call it as before are refused.",
    fix: "Keep the old way in beside the new; for a key that is optional, add `{}` to `security`. Accept the loss if it is meant.",
    ..LOST
};

pub const CHANGED: Fault = Fault {
    code: "changed",
    sentence: "a contract has changed in a small way",
    effect: "A strict caller may notice.",
    fix: "Check that it is meant.",
    ..Fault::ADVICE
};

pub const UNPROVEN: Fault = Fault {
    code: "unproven",
    sentence: "a schema has changed in a way that may break a caller",
    effect: "Some calls that worked may be refused, or get other answers.",
    fix: "Check that the keyword's new value allows all that the old one did.",
    ..Fault::ADVICE
};
const SCOPE_REQUIRED: Fault = Fault {
    code: "scope-required",
    sentence: "a call needs a scope that it did not need",
    effect: "Agents whose tokens were enough are refused.",
    fix: "Go on taking the old scopes beside the new.",
    ..LOST
};
const SIGN_IN_MOVED: Fault = Fault {
    code: "sign-in-moved",
    sentence: "an address at which callers get a token is gone",
    effect: "Agents that know it can no longer sign in.",
    fix: "Keep the old flow and its addresses, or accept the loss if the old address still answers.",
    ..LOST
};
const BASE_PATH_CHANGED: Fault = Fault {
    code: "base-path-changed",
    sentence: "the API has moved to another base path",
    effect: "Agents go on sending their calls to the old one.",
    fix: "Keep the old path in `servers`, or accept the loss if it still answers.",
    ..LOST
};
const STYLE_CHANGED: Fault = Fault {
    code: "style-changed",
    sentence: "a parameter is written in another way",
    effect: "Calls that write it as before are misread.",
    fix: "Restore its `style` and `explode`.",
    ..LOST
};
const WEBHOOK_REMOVED: Fault = Fault {
    code: "webhook-removed",
    sentence: "a webhook or a callback is gone",
    effect: "Agents that wait for it wait in vain.",
    fix: "Restore it, and mark it `deprecated` for a release before it goes.",
    ..LOST
};
const SHARED_ID: Fault = Fault {
    code: "shared-id",
    sentence: "two operations have one `operationId`",
    effect: "Tools are named after it, so agents get only one of the two.",
    fix: "Give each operation an `operationId` of its own.",
    show: Some(Show::Phrase),
    ..BROKEN
};

fn openapi(evidence: &Evidence) -> Judgement {
    let read: Vec<(&ApiFile, &Api)> = evidence
        .apis
        .iter()
        .filter_map(|file| Some((file, file.fetched.found()?)))
        .collect();
    let Some((first, _)) = read.first() else {
        return Observation::info("No API description was read").into();
    };
    let others: Vec<Subject> = operations(evidence).map(subject_of).collect();
    let summary = Observation::pass(format!(
        "{} with {}",
        count(read.len(), "API description"),
        count(others.len(), "operation")
    ));
    let found = read
        .iter()
        .flat_map(|(file, api)| faults(evidence, file, api));
    Judgement {
        others,
        ..Judgement::of_site(found, summary.about(&first.fetched.url))
            .resting_on(evidence.name_of(&first.fetched.url))
    }
}

fn faults(evidence: &Evidence, file: &ApiFile, api: &Api) -> Vec<Observation> {
    let name = quote(evidence.name_of(&file.fetched.url));
    let dangling = api.dangling.iter().map(|reference| {
        DANGLING
            .seen(format!("In {name}, {} names nothing", code(reference)))
            .item(reference)
            .with_phrase(reference)
    });
    let mut by_id = std::collections::BTreeMap::<&str, Vec<String>>::new();
    for operation in api
        .operations
        .iter()
        .filter(|operation| !operation.id.is_empty())
    {
        by_id
            .entry(&operation.id)
            .or_default()
            .push(code(&operation.name()));
    }
    let shared_ids = by_id
        .into_iter()
        .filter(|(_, names)| names.len() > 1)
        .map(|(id, names)| {
            SHARED_ID
                .seen(format!(
                    "In {name}, {} are all called {}",
                    crate::util::text::some_of(names, 3),
                    code(id)
                ))
                .item(id)
                .with_phrase(id)
        });
    let own = dangling
        .chain(shared_ids)
        .chain(build_server(evidence, api, &name))
        .map(|seen| seen.about(&file.fetched.url).at_line(1));
    let missing = file
        .unread_files
        .iter()
        .filter(|part| part.is_broken() || part.is_unknown());
    let missing = missing.map(|part| {
        MISSING_FILE
            .in_file(evidence, part)
            .item(evidence.name_of(&part.url))
            .adding(format!("{name} refers to it"))
    });
    own.chain(missing).collect()
}

/// One server that works is enough: many list a local one too.
fn build_server(evidence: &Evidence, api: &Api, name: &str) -> Option<Observation> {
    let names_the_build = |server: &String| {
        Url::parse(server).is_ok_and(|url| {
            matches!(
                misdirection(&evidence.scope, &url),
                Some((Misdirection::Host | Misdirection::Scheme, _))
            )
        })
    };
    let first = api
        .servers
        .first()
        .filter(|_| api.servers.iter().all(names_the_build))?;
    Some(
        BUILD_SERVER
            .seen(format!("In {name}, the server is {}", quote(first)))
            .with_phrase(first),
    )
}
