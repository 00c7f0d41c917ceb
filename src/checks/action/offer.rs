//! What a site declares that agents can act through, and what the names of its operations say of them.

use std::collections::HashSet;

use crate::checks::prelude::*;
use crate::contract::without_parameter_names;
use crate::parse::html::ToolForm;
use crate::parse::openapi::{Api, Operation};

pub const CONFIRMING: &[&str] = &[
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

pub const UNDOING: &[&str] = &[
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

pub const ONLY_READING: &[&str] = &[
    "search", "query", "list", "retrieve", "get", "find", "lookup",
];

pub const SIGNING_IN: &[&str] = &[
    "login", "signin", "signup", "register", "token", "oauth", "oauth2", "auth", "webhook",
];

pub fn descriptions(evidence: &Evidence) -> impl Iterator<Item = &Api> {
    evidence.apis.iter().filter_map(|api| api.fetched.found())
}

pub fn operations(evidence: &Evidence) -> impl Iterator<Item = &Operation> {
    descriptions(evidence).flat_map(|api| &api.operations)
}

pub fn subject_of(operation: &Operation) -> Subject {
    Subject::new(
        SubjectKind::Operation,
        &without_parameter_names(&operation.name()),
    )
}

/// All that the site offers to act through.
pub struct Offer<'a> {
    pub evidence: &'a Evidence,
    /// A POST that only searches is not among them.
    pub mutations: Vec<&'a Operation>,
    pub forms: Vec<&'a ToolForm>,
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

    pub fn posts(&self) -> impl Iterator<Item = &'a Operation> {
        self.mutations
            .iter()
            .copied()
            .filter(|operation| operation.method == "POST")
    }

    /// The paths at or above each mutation that `fits`: the resources that have such a step.
    pub fn resources_with(&self, fits: impl Fn(&Operation) -> bool) -> HashSet<&'a str> {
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

pub fn resource(path: &str) -> &str {
    path.trim_end_matches(".json").trim_end_matches('/')
}

/// The last segment of the path that is not a parameter.
pub fn last_name(operation: &Operation) -> &str {
    resource(&operation.path)
        .rsplit(['/', ':'])
        .find(|segment| !segment.starts_with('{'))
        .unwrap_or_default()
}

/// Whether a path or identifier has one of the words, in any case convention, singular or plural.
pub fn has_word(name: &str, words: &[&str]) -> bool {
    let mut spaced = String::with_capacity(name.len());
    for (c, previous) in name.chars().zip(std::iter::once(' ').chain(name.chars())) {
        spaced.extend((c.is_uppercase() && previous.is_lowercase()).then_some(' '));
        spaced.push(c.to_ascii_lowercase());
    }
    spaced
        .split(|c: char| !c.is_ascii_alphanumeric())
        .any(|word| words.contains(&word) || words.contains(&word.trim_end_matches('s')))
}

pub fn is_step(operation: &Operation, words: &[&str]) -> bool {
    has_word(last_name(operation), words) || has_word(&operation.id, words)
}

/// Gives `fault` to each of the operations that lacks `what`. Nothing if there are no operations.
pub fn each_has<'a>(
    operations: impl Iterator<Item = &'a Operation>,
    what: &str,
    has_it: impl Fn(&Operation) -> bool,
    fault: &'static Fault,
) -> Option<Judgement> {
    let operations: Vec<&Operation> = operations.collect();
    operations.first()?;
    let lacking = operations.iter().filter(|operation| !has_it(operation));
    let found = lacking.map(|operation| {
        fault
            .seen(format!("{} is without {what}", quote(operation.name())))
            .on(subject_of(operation))
    });
    let summary = Observation::pass(format!(
        "{} of {} with {what}",
        operations.len(),
        count(operations.len(), "operation")
    ));
    let judgement = Judgement::of_site(found, summary);
    Some(Judgement {
        others: operations.into_iter().map(subject_of).collect(),
        ..judgement
    })
}
