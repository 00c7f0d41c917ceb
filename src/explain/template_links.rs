//! The changed line of a template or a menu that has put a faulty link on many pages, none of whose sources has it.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::Repository;
use super::sources::Sources;
use crate::snapshot::{Finding, Location, Snapshot, Text};
use crate::sources::{Finder, is_prose, line_of};
use crate::util::thresholds::PAGES_OF_A_TEMPLATE;

/// Each is looked for in every changed file. Where more links break at once, no one line is to blame.
const LINKS_TRACED: usize = 20;

/// Points such findings at that line, since a pull request shows annotations only on changed ones.
pub fn locate_template_links<'a>(
    findings: impl Iterator<Item = &'a mut Finding>,
    site: &Snapshot,
    (repository, finder): (&Repository, &Finder),
) {
    let mut by_link: BTreeMap<Text, Vec<&mut Finding>> = BTreeMap::new();
    for finding in findings.filter(|finding| finding.fault.links) {
        if let Some(link) = finding.item.clone() {
            by_link.entry(link).or_default().push(finding);
        }
    }
    by_link.retain(|_, findings| findings.len() >= PAGES_OF_A_TEMPLATE);
    if by_link.is_empty() || by_link.len() > LINKS_TRACED {
        return;
    }
    let line = |text: &str, link: &str| line_of(text, None, Some(link));
    let sources = Sources::new(repository, finder.builds(), site);
    for file in sources.changed.iter().filter(|file| !is_prose(file)) {
        let text = repository.text(file);
        let old_text = LazyCell::new(|| repository.old_text(file));
        by_link.retain(|link, findings| {
            let is_new = |_: &u32| line(&old_text, link).is_none();
            let Some(added) = line(&text, link).filter(is_new) else {
                return true;
            };
            for finding in findings {
                let linking = finding.spot.as_ref().and_then(|spot| site.page(&spot.path));
                let source = linking.and_then(|page| finder.source_of(page));
                if source.is_none_or(|source| line(&repository.text(&source), link).is_none()) {
                    finding.spot = None;
                    finding.location = Some(Location {
                        file: (*file).into(),
                        line: added,
                    });
                }
            }
            false
        });
    }
}
