//! Which blocks a site repeats. What most pages of a section have, beside their own content, is the theme's.

use foldhash::HashMap;

use super::{Reading, StoredText};
use crate::util::thresholds::{PAGES_OF_A_TEMPLATE, is_most};
use crate::web::page_path::key;
use crate::web::sample::section;

/// On how many pages each block and each empty element stands.
#[derive(Default)]
pub struct Repetition {
    sections: HashMap<String, Section>,
}

#[derive(Default)]
struct Section {
    pages: usize,
    /// A short key once for each page that has it, sorted.
    keys: Vec<u32>,
}

impl Section {
    fn pages_with(&self, key: u32) -> usize {
        self.keys.partition_point(|other| *other <= key)
            - self.keys.partition_point(|other| *other < key)
    }
}

impl Repetition {
    pub fn of<'a>(pages: impl Iterator<Item = (&'a str, &'a StoredText)>) -> Self {
        let mut sections: HashMap<&str, Vec<&[u32]>> = HashMap::default();
        for (path, text) in pages {
            sections
                .entry(section(key(path)))
                .or_default()
                .push(&text.summary().keys);
        }
        // A section of a page or two shows nothing by itself, so it is counted with the pages at the top.
        let small = sections
            .extract_if(|_, pages| pages.len() < PAGES_OF_A_TEMPLATE)
            .flat_map(|(_, pages)| pages)
            .collect::<Vec<_>>();
        sections.entry("").or_default().extend(small);
        let counted = |pages: Vec<&[u32]>| {
            let mut keys = pages.concat();
            keys.sort_unstable();
            Section {
                pages: pages.len(),
                keys,
            }
        };
        Self {
            sections: sections
                .into_iter()
                .map(|(name, pages)| (name.to_owned(), counted(pages)))
                .collect(),
        }
    }

    /// In the whole site.
    pub fn pages_with(&self, key: u32) -> usize {
        self.sections
            .values()
            .map(|section| section.pages_with(key))
            .sum()
    }

    /// Whether most pages of this page's section have it.
    pub fn is_repeated(&self, path: &str, short_key: u32) -> bool {
        let own = self
            .sections
            .get(section(key(path)))
            .or_else(|| self.sections.get(""));
        own.is_some_and(|section| {
            let pages = section.pages_with(short_key);
            pages >= PAGES_OF_A_TEMPLATE && is_most(pages, section.pages)
        })
    }

    /// For each block of a page, whether it is the theme's.
    pub fn theme_of(&self, path: &str, reading: &Reading) -> Vec<bool> {
        let is_repeated = |place: usize| self.is_repeated(path, reading.blocks[place].short_key());
        let body = reading.body(|place| !is_repeated(place));
        let blocks = reading.blocks.iter().enumerate();
        blocks
            .map(|(place, block)| block.may_be_theme(place, &body) && is_repeated(place))
            .collect()
    }
}
