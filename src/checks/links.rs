//! What the checks of links that are not crawled have in common.

use super::prelude::*;
use crate::crawl::{Fetched, Missing as Absence, State};
use crate::util::limits::LINKERS_TOLD_APART;

/// A page behind a login is there, and so is an endpoint that takes no plain GET.
pub fn is_dead(evidence: &Evidence, link: &Fetched<()>) -> bool {
    let is_there = matches!(
        link.state,
        State::Missing(Absence::Login | Absence::Status(400 | 401 | 403 | 405 | 406))
    );
    link.is_broken() && !is_there && !evidence.may_be_a_function(&evidence.name_of(&link.url))
}

/// The finding on each page that has the link, or once if a template has it.
pub fn on_each_source(sources: &[String], seen: &Observation) -> Vec<Observation> {
    match sources {
        [first, ..] if sources.len() > LINKERS_TOLD_APART => {
            let many = seen
                .clone()
                .adding(format!("Over {LINKERS_TOLD_APART} pages have that link"));
            vec![
                many.on(Subject::new(SubjectKind::ManyPages, ""))
                    .within(first),
            ]
        }
        _ => sources
            .iter()
            .map(|source| seen.clone().on(Subject::page(source)))
            .collect(),
    }
}
