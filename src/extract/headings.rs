//! A page's H1s, and the faults of its headings.

use super::MAX_KEPT;
use crate::parse::html::{Document, Heading, Zone};
use crate::reading::BlockKind;

const GENERIC_HEADINGS: &[&str] = &[
    "details",
    "more",
    "info",
    "misc",
    "untitled",
    "heading",
    "title",
    "section",
    "click here",
    "read more",
    "mehr",
    "más",
    "詳細",
];

pub fn h1s(document: &Document) -> Vec<&Heading> {
    let all = || {
        document
            .headings
            .iter()
            .filter(|heading| heading.rank == 1 && !heading.text.is_empty())
    };
    // A hidden copy, as for another screen size, is not a second H1.
    let shown: Vec<&Heading> = all()
        .filter(|heading| matches!(heading.zone, Zone::Main | Zone::Body | Zone::Navigation))
        .take(MAX_KEPT)
        .collect();
    if shown.is_empty() {
        all().take(1).collect()
    } else {
        shown
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub enum HeadingFault {
    Empty {
        line: u32,
    },
    Generic {
        line: u32,
        text: String,
    },
    Skipped {
        line: u32,
        text: String,
        from: u8,
        to: u8,
    },
    /// Several tabs have it, and nothing in it says which.
    SameInTabs {
        text: String,
    },
}

pub fn heading_faults(document: &Document) -> Vec<HeadingFault> {
    let content_zone = if document.has_main {
        Zone::Main
    } else {
        Zone::Body
    };
    let (mut faults, mut previous_rank) = (Vec::new(), None);
    for heading in document
        .headings
        .iter()
        .filter(|heading| heading.zone == content_zone)
    {
        let (line, text) = (heading.line, || heading.text.clone());
        // Generators append a permalink sign.
        let words = heading.text.trim_matches(|c: char| !c.is_alphanumeric());
        if words.is_empty() {
            faults.push(HeadingFault::Empty { line });
        } else if GENERIC_HEADINGS
            .iter()
            .any(|generic| generic.eq_ignore_ascii_case(words))
        {
            faults.push(HeadingFault::Generic { line, text: text() });
        }
        if let Some(from) = previous_rank
            .replace(heading.rank)
            .filter(|from| heading.rank > from + 1)
        {
            faults.push(HeadingFault::Skipped {
                line,
                text: text(),
                from,
                to: heading.rank,
            });
        }
    }
    faults.extend(same_in_tabs(document));
    faults.truncate(MAX_KEPT);
    faults.shrink_to_fit();
    faults
}

fn same_in_tabs(document: &Document) -> Option<HeadingFault> {
    let (reading, mut seen) = (&document.main.reading, std::collections::HashSet::new());
    let mut in_tabs = reading
        .blocks
        .iter()
        .filter(|block| block.traits.in_tab && block.kind() == BlockKind::Heading);
    let repeated = in_tabs.find(|heading| !seen.insert(heading.key))?;
    Some(HeadingFault::SameInTabs {
        text: reading.opening(repeated, 100),
    })
}
