//! Level 3 as API descriptions and WebMCP forms declare it. A declaration can warn, but proves no failure.

use std::collections::HashSet;

use crate::checks::judgement::Seen;
use crate::checks::protocol::SHOW_FORMS;
use crate::collect::{ApiFile, Evidence, State};
use crate::common::text::{count, quote, some_of};
use crate::parse::html::ToolForm;
use crate::parse::openapi::{Api, NOT_OPENAPI, Operation};

const RISKY: &[&str] = &[
    "order",
    "checkout",
    "purchase",
    "buy",
    "pay",
    "payment",
    "charge",
    "transfer",
    "payout",
    "withdrawal",
    "withdraw",
    "booking",
    "book",
    "reservation",
    "reserve",
    "subscription",
    "subscribe",
];
const CONFIRMING: &[&str] = &[
    "confirm",
    "confirmation",
    "quote",
    "preview",
    "estimate",
    "calculate",
    "capture",
    "approve",
    "authorize",
    "reauthorize",
    "complete",
    "validate",
];
const UNDOING: &[&str] = &[
    "cancel",
    "delete",
    "refund",
    "void",
    "revert",
    "reverse",
    "reversal",
    "rollback",
    "undo",
    "archive",
    "revoke",
    "remove",
    "disable",
    "return",
    "terminate",
];
const ONLY_READING: &[&str] = &[
    "search", "query", "list", "retrieve", "get", "find", "lookup",
];
const SIGNING_IN: &[&str] = &[
    "login", "signin", "signup", "register", "token", "oauth", "oauth2", "auth", "webhook",
];
const LOGGING: &[&str] = &[
    "audit",
    "auditlog",
    "log",
    "activity",
    "activitie",
    "history",
];
const HELPING: &[&str] = &[
    "support",
    "contact",
    "handoff",
    "escalate",
    "escalation",
    "helpdesk",
];

fn descriptions(evidence: &Evidence) -> impl Iterator<Item = &Api> {
    evidence.apis.iter().filter_map(|api| api.fetched.found())
}

pub fn operations(evidence: &Evidence) -> impl Iterator<Item = &Operation> {
    descriptions(evidence).flat_map(|api| &api.operations)
}

/// All that the site offers to act through.
pub struct Offer<'a> {
    evidence: &'a Evidence,
    /// A POST that only searches is not among them.
    mutations: Vec<&'a Operation>,
    forms: Vec<&'a ToolForm>,
}

impl<'a> Offer<'a> {
    pub fn new(evidence: &'a Evidence) -> Self {
        let only_reads = |operation: &Operation| {
            operation.method == "POST" && has_word(last_name(operation), ONLY_READING)
        };
        let mutations = operations(evidence)
            .filter(|operation| operation.mutates() && !only_reads(operation))
            .collect();
        let mut names = HashSet::new();
        let forms = evidence
            .html_pages()
            .flat_map(|(_, facts)| &facts.tool_forms)
            .filter(|form| names.insert(&form.name))
            .collect();
        Self {
            evidence,
            mutations,
            forms,
        }
    }

    pub fn has_actions(&self) -> bool {
        !self.mutations.is_empty()
            || !self.forms.is_empty()
            || !self.evidence.wanted.actions.is_empty()
    }

    fn posts(&self) -> impl Iterator<Item = &'a Operation> {
        self.mutations
            .iter()
            .copied()
            .filter(|operation| operation.method == "POST")
    }

    /// The paths at or above each mutation that `fits`: the resources that have such a step.
    fn resources_with(&self, fits: impl Fn(&Operation) -> bool) -> HashSet<&'a str> {
        let paths = self
            .mutations
            .iter()
            .filter(|operation| fits(operation))
            .map(|operation| operation.path.as_str());
        paths
            .flat_map(|path| {
                path.match_indices(['/', ':'])
                    .map(|(at, _)| &path[..at])
                    .chain([resource(path)])
            })
            .collect()
    }
}

fn resource(path: &str) -> &str {
    path.trim_end_matches(".json").trim_end_matches('/')
}

/// The last segment of the path that is not a parameter.
fn last_name(operation: &Operation) -> &str {
    resource(&operation.path)
        .rsplit(['/', ':'])
        .find(|segment| !segment.starts_with('{'))
        .unwrap_or_default()
}

/// Whether a path or identifier has one of the words, in any case convention, singular or plural.
fn has_word(name: &str, words: &[&str]) -> bool {
    let mut spaced = String::with_capacity(name.len());
    for (c, previous) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        spaced.extend((c.is_uppercase() && previous.is_lowercase()).then_some(' '));
        spaced.push(c.to_ascii_lowercase());
    }
    spaced
        .split(|c: char| !c.is_ascii_alphanumeric())
        .any(|word| words.contains(&word) || words.contains(&word.trim_end_matches('s')))
}

fn is_step(operation: &Operation, words: &[&str]) -> bool {
    has_word(last_name(operation), words) || has_word(&operation.id, words)
}

/// Passes when every one of the operations `holds`, and names those that do not. Nothing if there are none.
fn every<'a>(
    operations: impl Iterator<Item = &'a Operation>,
    holds: impl Fn(&Operation) -> bool,
    cause: &'static str,
    what: &str,
) -> Option<Seen> {
    let (good, bad): (Vec<&Operation>, Vec<&Operation>) =
        operations.partition(|operation| holds(operation));
    let total = count(good.len() + bad.len(), "operation");
    let names = some_of(bad.iter().map(|operation| quote(operation.name())), 5);
    match bad.first() {
        Some(_) => Some(Seen::warn(
            cause,
            format!("{} of {total} without {what}: {names}", bad.len()),
        )),
        None => {
            (!good.is_empty()).then(|| Seen::pass(format!("{} of {total} with {what}", good.len())))
        }
    }
}

pub fn interface(offer: &Offer) -> Option<Seen> {
    let evidence = offer.evidence;
    let broken = evidence
        .apis
        .iter()
        .filter(|api| is_at_fault(api))
        .map(|api| {
            let seen = Seen::unusable(evidence, "an API description is broken", &api.fetched);
            if api.advertised || api.fetched.is_unknown() {
                seen
            } else {
                Seen {
                    outcome: crate::report::Outcome::Warn,
                    ..seen
                }
            }
        });
    let documented = every(
        operations(evidence),
        |operation| operation.documented,
        "operations are undocumented",
        "a summary or description",
    );
    let versions = some_of(descriptions(evidence).map(|api| quote(&api.version)), 3);
    let documented = documented.map(|seen| seen.adding(format!("OpenAPI version: {versions}")));
    let is_empty = documented.is_none()
        && descriptions(evidence).any(|api| !api.has_webhooks && api.unread_files == 0);
    let empty = is_empty.then(|| {
        Seen::warn(
            "operations are undocumented",
            "the API description has no operations",
        )
    });
    let unread = descriptions(evidence)
        .map(|api| api.unread_files)
        .sum::<usize>();
    let unread = if unread > 0 {
        format!("{} named by `$ref` not followed", count(unread, "file"))
    } else {
        String::new()
    };
    let forms = (!offer.forms.is_empty()).then(|| {
        match offer
            .forms
            .iter()
            .all(|form| form.described && form.name.is_some())
        {
            true => Seen::pass(format!(
                "{}, each with a name and a description",
                count(offer.forms.len(), "WebMCP form")
            )),
            false => Seen::warn(
                "operations are undocumented",
                "a WebMCP form lacks its name or description",
            )
            .showing(SHOW_FORMS),
        }
    });
    let elsewhere = evidence
        .apis
        .iter()
        .find(|api| api.advertised && api.fetched.is_elsewhere());
    let elsewhere = elsewhere.map(|api| {
        Seen::skip(format!(
            "{}; `--also-fetch` reads it",
            api.fetched.describe(&evidence.scope)
        ))
    });
    Seen::worst(
        broken
            .chain(documented)
            .chain(empty)
            .chain(forms)
            .chain(elsewhere),
    )
    .map(|seen| seen.adding(unread))
}

/// `service-desc` may rightly name a description in another format, such as AsyncAPI.
fn is_at_fault(api: &ApiFile) -> bool {
    let claims_openapi = ["openapi", "swagger"].iter().any(|name| {
        api.fetched.url.path().contains(name) || api.fetched.media.essence.contains(name)
    });
    match &api.fetched.state {
        State::Malformed(why) => claims_openapi || why != NOT_OPENAPI,
        State::Missing(_) => api.advertised,
        State::Unknown(_) => true,
        State::Found(_) | State::Elsewhere => false,
    }
}

pub fn auth(offer: &Offer) -> Option<Seen> {
    let guarded =
        offer.mutations.iter().copied().filter(|operation| {
            operation.needs_credentials || !has_word(&operation.path, SIGNING_IN)
        });
    let seen = every(
        guarded,
        |operation| operation.needs_credentials,
        "mutations need no credentials",
        "required credentials",
    )?;
    let lacks_scopes =
        !seen.is_finding() && !offer.mutations.iter().any(|operation| operation.scoped);
    Some(if lacks_scopes {
        Seen::warn(
            "credentials have no scopes",
            "mutations need credentials, and none names a scope",
        )
    } else {
        seen
    })
}

pub fn confirmation(offer: &Offer) -> Option<Seen> {
    let confirmed = offer.resources_with(|operation| is_step(operation, CONFIRMING));
    let is_risky = |operation: &&Operation| {
        has_word(last_name(operation), RISKY)
            && !is_step(operation, CONFIRMING)
            && !is_step(operation, UNDOING)
    };
    let has_step = |operation: &Operation| {
        operation.has_dry_run || confirmed.contains(resource(&operation.path))
    };
    let of_api = every(
        offer.posts().filter(is_risky),
        has_step,
        "a risky operation has no confirmation step",
        "a confirm, quote or dry-run step",
    );
    let risky_forms: Vec<_> = offer
        .forms
        .iter()
        .filter_map(|form| {
            Some((
                form.name.as_ref().filter(|name| has_word(name, RISKY))?,
                form,
            ))
        })
        .collect();
    let of_forms =
        risky_forms.first().map(
            |_| match risky_forms.iter().find(|(_, form)| form.auto_submit) {
                Some((name, _)) => {
                    let observation = format!(
                        "the form {} has `toolautosubmit`, so nobody confirms it",
                        quote(name)
                    );
                    Seen::warn("a risky operation has no confirmation step", observation)
                        .showing(SHOW_FORMS)
                }
                None => Seen::pass("a person submits each risky WebMCP form"),
            },
        );
    Seen::worst(of_api.into_iter().chain(of_forms))
}

pub fn idempotency(offer: &Offer) -> Option<Seen> {
    let repeatable = |operation: &&Operation| {
        matches!(operation.method.as_str(), "POST" | "PATCH")
            && !has_word(&operation.path, SIGNING_IN)
    };
    let operations = offer.mutations.iter().copied().filter(repeatable);
    every(
        operations,
        |operation| operation.takes_idempotency_key,
        "mutations take no idempotency key",
        "an idempotency key",
    )
}

pub fn errors(offer: &Offer) -> Option<Seen> {
    let seen = every(
        offer.mutations.iter().copied(),
        |operation| operation.has_error_schema,
        "errors have no schema",
        "an error schema",
    )?;
    Some(
        seen.adding(
            if offer
                .mutations
                .iter()
                .any(|operation| operation.has_problem_json)
            {
                "Errors use RFC 9457"
            } else {
                ""
            },
        ),
    )
}

/// `/events` is a log, and `/special-events` is not.
fn is_log(operation: &Operation) -> bool {
    let only_reads = operation.method == "GET" || has_word(last_name(operation), ONLY_READING);
    only_reads
        && (has_word(&operation.path, LOGGING)
            || operation.path.split('/').any(|segment| segment == "events"))
}

pub fn audit(offer: &Offer) -> Option<Seen> {
    offer.mutations.first()?;
    Some(
        match operations(offer.evidence).find(|operation| is_log(operation)) {
            Some(log) => Seen::pass(format!(
                "{} is an audit or event endpoint",
                quote(log.name())
            )),
            None => Seen::warn(
                "there is no audit endpoint",
                "no operation lists audit entries or events",
            ),
        },
    )
}

pub fn undo(offer: &Offer) -> Option<Seen> {
    let undoable = offer
        .resources_with(|operation| operation.method == "DELETE" || is_step(operation, UNDOING));
    let names_collection = |operation: &Operation| {
        last_name(operation).ends_with('s') && !resource(&operation.path).ends_with('}')
    };
    let creates = |operation: &&Operation| {
        let is_side_step = is_step(operation, UNDOING)
            || is_step(operation, CONFIRMING)
            || has_word(&operation.path, SIGNING_IN);
        !is_side_step
            && (operation.answers_created
                || has_word(&operation.id, &["create", "add", "place"])
                || names_collection(operation))
    };
    every(
        offer.posts().filter(creates),
        |operation| undoable.contains(resource(&operation.path)),
        "a creation cannot be undone",
        "a cancel, delete or refund",
    )
}

pub fn handoff(offer: &Offer) -> Option<Seen> {
    let evidence = offer.evidence;
    let in_api = || {
        descriptions(evidence)
            .any(|api| api.has_contact)
            .then(|| "the API description has `info.contact`".into())
    };
    let as_operation = || {
        operations(evidence)
            .find(|operation| has_word(&operation.path, HELPING))
            .map(|operation| format!("there is {}", quote(operation.name())))
    };
    let on_page = || {
        evidence
            .html_pages()
            .any(|(_, facts)| facts.offers_contact)
            .then(|| "a page links to an email address or a phone number".into())
    };
    let as_page = || {
        evidence
            .crawl
            .discovered
            .iter()
            .find(|path| has_word(path, HELPING))
            .map(|path| format!("there is the page {}", quote(path)))
    };
    offer.has_actions().then(|| {
        match in_api()
            .or_else(as_operation)
            .or_else(on_page)
            .or_else(as_page)
        {
            Some(way) => Seen::pass(way),
            None => Seen::warn(
                "no way to a person is documented",
                "neither the API description nor a page gives a way to reach a person",
            ),
        }
    })
}
