//! What a check looked at, kept apart from what it found. No finding means "sound" only where it looked.

use super::{Finding, Subject, Text};
use crate::util::redaction::SiteText;
use crate::util::redaction::site_text::{Edit, site_text};
use crate::util::serialization::named_enum;
use crate::util::text::Voice;

named_enum! {
    /// How far a check got with a subject.
    #[derive(Default)]
CoverageState {
        /// There was something to judge.
        Judged = "judged",
        /// It looked, and what it judges is not there.
        Absent = "absent",
        /// What it judges is on a host that is not contacted.
        Elsewhere = "elsewhere",
        /// It did not look: the subject is not of its kind, or this scan cannot show it.
        #[default]
Skipped = "skipped",
    }
}

/// Which items were judged, for a check that takes a sample of them.
#[derive(Clone, Debug)]
pub enum Items {
    /// Sorted.
    AllBut(Vec<String>),
    /// Sorted.
    Only(Vec<String>),
}

impl Default for Items {
    fn default() -> Self {
        Self::AllBut(Vec::new())
    }
}

impl SiteText for Items {
    fn edit_site_text(&mut self, voice: Voice, edit: Edit) {
        let (Self::AllBut(items) | Self::Only(items)) = self;
        items.edit_site_text(voice, edit);
        items.sort();
    }
}

impl Items {
    pub fn includes(&self, item: &str) -> bool {
        let holds = |list: &[String]| {
            list.binary_search_by(|listed| listed.as_str().cmp(item))
                .is_ok()
        };
        match self {
            Self::AllBut(left_out) => !holds(left_out),
            Self::Only(judged) => holds(judged),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// The codes of the faults that it looked for.
    pub looked_for: Vec<Text>,
    /// Of each page's findings only the worst was kept, so milder ones may have been there too.
    pub has_only_the_worst: bool,
    pub site: CoverageState,
    /// One for each of the target's pages, in their order. Empty for a check of the site alone.
    pub pages: Vec<CoverageState>,
    /// The files, operations and actions that were judged.
    pub others: Vec<Subject>,
    pub items: Items,
    /// The file that the site's result rests on.
    pub file: Option<String>,
    /// The subjects and items that could not be read, each with the outcome `unknown`.
    pub unread: Vec<Finding>,
}

site_text! { Coverage {
    site: [others, items, file, unread]
    none: [looked_for, has_only_the_worst, site, pages]
} }

impl Coverage {
    /// For the page at this place among the target's.
    pub fn of_page(&self, place: usize) -> CoverageState {
        self.pages
            .get(place)
            .copied()
            .unwrap_or(CoverageState::Skipped)
    }
}
