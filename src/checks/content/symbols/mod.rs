//! The names that a site's reference documents.

mod losses;

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::checks::prelude::*;
use crate::crawl::Fetched;
use crate::parse::inventory::Symbol;
use crate::snapshot::Symbols;
use crate::web::page_path::key;

pub const SYMBOLS: Check = Check {
    id: "content/symbols",
    title: "The reference keeps the names that it documents",
    standing: Standing::Convention,
    clause: "Each `objects.inv` can be read, and a name that the baseline documented goes only with its code or by an edit.",
    outcomes: "`info` for a site with no reference. Fails for a damaged `objects.inv`.",
    citation: "The inventory format of Sphinx, version 2",
    remediation: "Look in the build's log for a module that could not be imported, and deploy `objects.inv` as a binary file.",
    why: "A coding agent looks up a function by its name, and guesses when it is not there.",
    bad: "autodoc cannot import a module, and the page is built without its functions.",
    good: "Every public name has its entry and its anchor.",
    faults: &[DAMAGED_INVENTORY, DROPPED, MOST_LOST, INVENTORY_GONE],
    judge: symbols,
    compare: losses::compare,
    ..Usual::SITE
};

const DAMAGED_INVENTORY: Fault = Fault {
    code: "damaged-inventory",
    sentence: "objects.inv cannot be read",
    effect: "Agents and other manuals can no longer look up where a name is documented.",
    fix: "Deploy the file as the build wrote it. Git's line-ending conversion and minifiers damage it.",
    total: true,
    ..Fault::BROKEN
};

const DROPPED: Fault = Fault {
    code: "dropped",
    sentence: "the build has dropped documented names that are still in the code",
    effect: "Agents no longer find them in the reference, and nobody edited them away.",
    fix: "Look in the changed files for a misspelt name, or for a setting or an extension that is gone. The build's log may name a module that could not be imported.",
    part: Some(Part::Text),
    ..Fault::LOST
};

const MOST_LOST: Fault = Fault {
    code: "most-lost",
    sentence: "most of the reference's names are gone",
    effect: "Agents no longer find them in the reference.",
    fix: "Look for an extension that the build no longer loads, or a package that it cannot import.",
    part: Some(Part::Text),
    ..Fault::LOST
};

const INVENTORY_GONE: Fault = Fault {
    code: "inventory-gone",
    sentence: "objects.inv is gone",
    effect: "Agents and other manuals can no longer look up where a name is documented.",
    fix: "Restore the file, or the plugin that wrote it.",
    ..Fault::ADVICE
};

fn symbols(evidence: &Evidence) -> Judgement {
    let subject = |file: &Fetched<_>| Subject::new(SubjectKind::File, &evidence.name_of(&file.url));
    let files = evidence.inventories.iter();
    let unreadable = files
        .clone()
        .filter(|file| file.is_malformed() || file.is_unknown());
    let listed: usize = files.clone().filter_map(Fetched::found).map(Vec::len).sum();
    let pages = evidence
        .html_pages()
        .filter(|(page, facts)| !defined_on(page, facts).is_empty());
    let summary = match listed {
        0 => match pages.count() {
            0 => Observation::info("No page is part of an API reference"),
            pages => Observation::pass(format!("Names are documented on {}", count(pages, "page"))),
        },
        names => Observation::pass(format!("objects.inv lists {}", count(names, "name"))),
    };
    let found = unreadable.map(|file| {
        DAMAGED_INVENTORY
            .in_file(evidence, file)
            .showing(Show::Status)
            .on(subject(file))
    });
    Judgement {
        others: files
            .filter(|file| !file.is_missing())
            .map(subject)
            .collect(),
        ..Judgement::of_site(found, summary)
    }
}

/// By the page's own anchors, a line each.
fn defined_on(page: &Page, facts: &PageFacts) -> String {
    let marks = &facts.marks;
    match marks
        .generator
        .and_then(|generator| generator.item_of_page(&page.path))
    {
        Some((item, separator)) => marks
            .definitions
            .lines()
            .fold(format!("{item}\n"), |names, member| {
                names + &item + separator + member + "\n"
            }),
        None => marks.definitions.clone(),
    }
}

/// An inventory has the names as programs write them, so it comes before a page's anchors.
pub fn describe(evidence: &Evidence) -> Vec<Symbols> {
    let pages: HashMap<&str, &Page> = evidence
        .crawl
        .pages
        .iter()
        .map(|page| (key(&page.path), page))
        .collect();
    let mut by_page: BTreeMap<String, Symbols> = BTreeMap::new();
    for file in &evidence.inventories {
        let mut by_address: BTreeMap<&str, Vec<(&Symbol, Option<&str>)>> = BTreeMap::new();
        for symbol in file.found().into_iter().flatten() {
            let (address, anchor) = symbol
                .address
                .split_once('#')
                .map_or((&*symbol.address, None), |(address, anchor)| {
                    (address, Some(anchor))
                });
            by_address
                .entry(address)
                .or_default()
                .push((symbol, anchor));
        }
        for (address, symbols) in by_address {
            let Some(path) = file
                .url
                .join(address)
                .ok()
                .and_then(|url| evidence.scope.page_at(&url))
            else {
                continue;
            };
            let facts = pages.get(key(&path)).and_then(|page| page.facts());
            // An inventory may be older than the pages, and then vouches for nothing.
            let is_there = |anchor: &Option<&str>| match facts {
                Some(facts) => {
                    anchor.is_none_or(|anchor| anchor.is_empty() || facts.targets.has(anchor))
                }
                None => evidence.crawl.unsampled > 0 && !pages.contains_key(key(&path)),
            };
            let names: String = symbols
                .iter()
                .filter(|(_, anchor)| is_there(anchor))
                .flat_map(|(symbol, _)| [&symbol.name, "\n"])
                .collect();
            let page = pages.get(key(&path)).map_or(path, |page| page.path.clone());
            by_page.extend((!names.is_empty()).then(|| {
                (
                    page.clone(),
                    Symbols {
                        page,
                        names,
                        inventory: Some(evidence.name_of(&file.url)),
                    },
                )
            }));
        }
    }
    for (page, facts) in evidence.html_pages() {
        if !by_page.contains_key(&page.path) {
            let (names, page) = (defined_on(page, facts), page.path.clone());
            by_page.extend((!names.is_empty()).then(|| {
                (
                    page.clone(),
                    Symbols {
                        page,
                        names,
                        inventory: None,
                    },
                )
            }));
        }
    }
    by_page.into_values().collect()
}
