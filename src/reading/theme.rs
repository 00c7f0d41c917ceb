//! Which blocks a site repeats. What most pages of a section have, beside their own content, is the theme's.

use foldhash::HashMap;

use super::{Reading, StoredText};
use crate::util::thresholds::{PAGES_OF_A_TEMPLATE, is_most};
use crate::web::page_path::key;
use crate::web::sample::section;
use crate::web::trees::Trees;

/// On how many pages each block and each empty element stands.
#[derive(Default)]
pub struct Repetition {
    trees: Trees,
    /// By their trees and their own names, since each version or language has a theme of its own.
    sections: HashMap<String, HashMap<String, Section>>,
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

fn counted(mut sections: HashMap<&str, Vec<&[u32]>>) -> HashMap<String, Section> {
    // A section of a page or two shows nothing by itself, so it is counted with the pages at the top.
    let small = sections
        .extract_if(|_, pages| pages.len() < PAGES_OF_A_TEMPLATE)
        .flat_map(|(_, pages)| pages)
        .collect::<Vec<_>>();
    sections.entry("").or_default().extend(small);
    let section = |(name, pages): (&str, Vec<&[u32]>)| {
        let mut keys = pages.concat();
        keys.sort_unstable();
        (
            name.to_owned(),
            Section {
                pages: pages.len(),
                keys,
            },
        )
    };
    sections.into_iter().map(section).collect()
}

impl Repetition {
    pub fn of<'a>(pages: impl Iterator<Item = (&'a str, &'a StoredText)>, trees: Trees) -> Self {
        Self::of_keys(
            pages.map(|(path, text)| (path, &*text.summary().keys)),
            trees,
        )
    }

    /// Each page has a key once at most.
    pub fn of_keys<'a>(pages: impl Iterator<Item = (&'a str, &'a [u32])>, trees: Trees) -> Self {
        let mut all: HashMap<&str, HashMap<&str, Vec<&[u32]>>> = HashMap::default();
        for (path, keys) in pages {
            all.entry(trees.of(path))
                .or_default()
                .entry(section(key(path)))
                .or_default()
                .push(keys);
        }
        Self {
            sections: all
                .into_iter()
                .map(|(tree, sections)| (tree.to_owned(), counted(sections)))
                .collect(),
            trees,
        }
    }

    /// In the whole site.
    pub fn pages_with(&self, key: u32) -> usize {
        self.sections
            .values()
            .flat_map(HashMap::values)
            .map(|section| section.pages_with(key))
            .sum()
    }

    /// In the version or language that this page is in.
    pub fn pages_beside_with(&self, path: &str, key: u32) -> usize {
        let sections = self
            .sections
            .get(self.trees.of(path))
            .into_iter()
            .flat_map(HashMap::values);
        sections.map(|section| section.pages_with(key)).sum()
    }

    /// Whether most pages of this page's section have it.
    pub fn is_repeated(&self, path: &str, short_key: u32) -> bool {
        let sections = self.sections.get(self.trees.of(path));
        let own = sections.and_then(|sections| {
            sections
                .get(section(key(path)))
                .or_else(|| sections.get(""))
        });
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
