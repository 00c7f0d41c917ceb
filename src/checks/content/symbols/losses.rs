//! Documented names that came and went.

use foldhash::HashMap;

use super::{DROPPED, INVENTORY_GONE, MOST_LOST, SYMBOLS};
use crate::checks::crawl::content::dropped::changed_files;
use crate::checks::loss_prelude::*;
use crate::explain::{Explanations, GoneSymbol, Reason};
use crate::snapshot::{Subject, SubjectKind};
use crate::util::text::{code, some_of};

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let explanations = &changes.explanations;
    let gone = explanations.gone_symbols.iter().map(|symbol| &*symbol.name);
    let sentences = [
        sentence(gone.collect(), "gone"),
        sentence(
            explanations
                .new_symbols
                .iter()
                .map(String::as_str)
                .collect(),
            "new",
        ),
    ];
    let emptied = emptied_trees(sides, &explanations.gone_symbols);
    let by_page = explanations.gone_symbols.chunk_by(|a, b| a.page == b.page);
    let on_pages = by_page.filter_map(|gone| {
        let is_in_an_emptied_tree = emptied.contains(&sides.versions.trees.of(&gone[0].page));
        accident(sides, gone, explanations)
            .or_else(|| among_most(sides, gone).filter(|_| is_in_an_emptied_tree))
    });
    let findings: Vec<Finding> = on_pages.chain(lost_inventories(sides)).collect();
    findings
        .into_iter()
        .for_each(|finding| changes.lost(SYMBOLS.id, finding));
    sentences
        .into_iter()
        .flatten()
        .for_each(|sentence| changes.tell(sentence));
}

fn sentence(names: Vec<&str>, state: &str) -> Option<String> {
    let verb = if names.len() == 1 { "is" } else { "are" };
    (!names.is_empty()).then(|| {
        format!(
            "{} {verb} {state}: {}.",
            count(names.len(), "documented name"),
            some_of(names.into_iter().map(code), 5)
        )
    })
}

fn accident(sides: &Sides, gone: &[GoneSymbol], explanations: &Explanations) -> Option<Finding> {
    let dropped = gone.iter().filter_map(|symbol| match &symbol.reason {
        Reason::Accident(at) => Some((symbol, at)),
        _ => None,
    });
    let (first, at) = dropped.clone().next()?;
    let observation = format!(
        "It no longer documents {}, and {} is still at {}. {}.",
        some_of(dropped.clone().map(|(symbol, _)| code(&symbol.name)), 3),
        code(&first.name),
        code(&format!("{}:{}", at.file, at.line)),
        changed_files(&explanations.suspects)
    );
    let finding = Loss::new(&SYMBOLS, &DROPPED, &sides.now)
        .on_page(&first.page, &observation)
        .amounting_to(dropped.count());
    Some(Finding {
        spot: None,
        location: Some(explanations.suspects.first().unwrap_or(at).clone()),
        ..finding
    })
}

fn is_unexplained(symbol: &&GoneSymbol) -> bool {
    matches!(symbol.reason, Reason::Unknown | Reason::Accident(_))
}

/// Those that have lost most of their names across several pages, with no new ones in their place.
fn emptied_trees<'a>(sides: &Sides, gone: &'a [GoneSymbol]) -> Vec<&'a str> {
    let (trees, mut lost) = (
        &sides.versions.trees,
        HashMap::<&str, (usize, usize)>::default(),
    );
    for of_page in gone.chunk_by(|a, b| a.page == b.page) {
        let (names, pages) = lost.entry(trees.of(&of_page[0].page)).or_default();
        let unexplained = of_page.iter().filter(is_unexplained).count();
        (*names, *pages) = (*names + unexplained, *pages + usize::from(unexplained > 0));
    }
    let size = |site: &Snapshot, tree: &str| -> usize {
        let pages = site
            .site
            .symbols
            .iter()
            .filter(|symbols| trees.of(&symbols.page) == tree);
        pages.map(|symbols| symbols.names.lines().count()).sum()
    };
    let is_emptied = |(tree, (names, pages)): &(&str, (usize, usize))| {
        let (before, now) = (
            size(sides.before.target, tree),
            size(sides.now.target, tree),
        );
        is_most((*names).min(before.saturating_sub(now)), before)
            && (*pages >= PAGES_OF_A_TEMPLATE || *pages > 1 && now == 0)
    };
    lost.into_iter()
        .filter(is_emptied)
        .map(|(tree, _)| tree)
        .collect()
}

fn among_most(sides: &Sides, gone: &[GoneSymbol]) -> Option<Finding> {
    let lost = gone.iter().filter(is_unexplained);
    let observation = format!(
        "It no longer documents {}.",
        some_of(lost.clone().map(|symbol| code(&symbol.name)), 3)
    );
    Some(
        Loss::new(&SYMBOLS, &MOST_LOST, &sides.now)
            .on_page(&lost.clone().next()?.page, &observation)
            .amounting_to(lost.count()),
    )
}

fn lost_inventories(sides: &Sides) -> impl Iterator<Item = Finding> {
    let gone = sides
        .before
        .target
        .site
        .inventories
        .iter()
        .filter(|file| sides.now.found_gone(file));
    gone.map(|file| Finding {
        subject: Subject::new(SubjectKind::File, file),
        ..Loss::new(&SYMBOLS, &INVENTORY_GONE, &sides.now)
            .on_site(file, &format!("{} is no longer there.", quote(file)))
    })
}
