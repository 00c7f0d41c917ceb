//! Says of each block that a page has lost whether it is the author's edit or an accident, by the repository's own diff.
//!
//! Text that left the site and is still in the sources, on a page whose source nobody touched, was dropped by the build.

mod editorial;
mod matcher;
mod names;
mod repository;
mod search;
mod sources;
mod symbols;
mod template_links;

pub use editorial::Editorial;
pub use repository::Repository;
pub use template_links::locate_template_links;

use foldhash::HashMap;
use rayon::prelude::*;

use self::matcher::Passage;
use self::search::Search;
use self::sources::Sources;
use crate::diff::page_diff::PageDiff;
use crate::diff::pairing::Sides;
use crate::diff::symbols::SymbolDiff;
use crate::reading::{Block, BlockKind, Match};
use crate::snapshot::{Location, Page};
use crate::sources::Finder;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reason {
    /// The change removes its text, or what put that on the page.
    Edit,
    /// The site still has it, on another page, or it left with the page that it was taken from.
    Elsewhere,
    /// A newer version has taken the page's address, and the older one is still served with this text.
    Superseded,
    /// It is still in the sources, here, and the page's own source was changed.
    Unsure(Location),
    /// It is still in the sources, here, and the page's own source is untouched.
    Accident(Location),
    /// It is in no source, or there is no repository.
    #[default]
    Unknown,
}

/// A block that a page no longer has.
#[derive(Debug)]
pub struct Gone {
    /// Among the blocks of the baseline's page.
    pub place: usize,
    pub short_key: u32,
    pub kind: BlockKind,
    pub size: usize,
    /// Code, a table's row, or a sentence of prose.
    pub is_substantial: bool,
    /// Only some of its lines are gone. It is code.
    pub is_partial: bool,
    pub reason: Reason,
    /// Its first words.
    pub opening: String,
    passage: Passage,
    /// The names of what it documents.
    symbols: Vec<String>,
}

/// A name that the site no longer documents.
#[derive(Debug)]
pub struct GoneSymbol {
    /// The baseline's page that had it.
    pub page: String,
    pub name: String,
    pub reason: Reason,
}

#[derive(Debug, Default)]
pub struct ExplainedPage {
    pub path: String,
    /// The file that it is made from.
    pub source: Option<String>,
    pub gone: Vec<Gone>,
    /// How many blocks of prose it has gained.
    gained: usize,
}

#[derive(Debug, Default)]
pub struct Explanations {
    /// Those that have lost something, by their paths.
    pages: HashMap<String, ExplainedPage>,
    /// The changed files that could have caused an accident, the likeliest first, each at its first changed line.
    pub suspects: Vec<Location>,
    /// In the order of their pages.
    pub gone_symbols: Vec<GoneSymbol>,
    pub new_symbols: Vec<String>,
}

impl Explanations {
    pub fn of(&self, path: &str) -> Option<&ExplainedPage> {
        self.pages.get(path)
    }

    /// The blocks that are gone whole.
    pub fn gone(&self, path: &str) -> impl Iterator<Item = &Gone> + Clone {
        self.of(path)
            .into_iter()
            .flat_map(|page| &page.gone)
            .filter(|gone| !gone.is_partial)
    }
}

/// With no `sources`, every reason is unknown. No file is read unless something is gone.
pub fn explain(sides: &Sides, sources: Option<(&Repository, &Finder)>) -> Explanations {
    let pairs: Vec<(&Page, &Page)> = sides.html_pairs().collect();
    let will_be_searched = sources.is_some();
    let of_pair = |&(old, page): &(&Page, &Page)| {
        let diff = PageDiff::of(old, page, |before, now| before.digest != now.digest)?;
        Some(gone_from(sides, &diff, will_be_searched)).filter(|page| !page.gone.is_empty())
    };
    // Worked out first, since a thread that waits for it would take up other pages in the meantime.
    if pairs
        .iter()
        .any(|(old, page)| PageDiff::differs(old, page, |before, now| before.digest != now.digest))
    {
        sides.before.repetition();
    }
    let mut pages: Vec<ExplainedPage> = pairs.par_iter().filter_map(of_pair).collect();
    let diff = SymbolDiff::of(sides);
    let gone_symbol = |&(page, name): &(&str, &str)| {
        let is_superseded = sides
            .before
            .page(page)
            .is_some_and(|old| sides.versions.kept_elsewhere(old).is_some());
        GoneSymbol {
            page: page.into(),
            name: name.into(),
            reason: if is_superseded {
                Reason::Superseded
            } else {
                Reason::Unknown
            },
        }
    };
    let mut gone_symbols: Vec<GoneSymbol> = diff.gone.iter().map(gone_symbol).collect();
    let mut suspects = Vec::new();
    if let Some((repository, finder)) =
        sources.filter(|_| !pages.is_empty() || !gone_symbols.is_empty())
    {
        let sources = &Sources::new(repository, finder.builds(), sides.now.target);
        let source_of = |path: &str| {
            let page = sides.now.page(path).or_else(|| sides.before.page(path))?;
            finder.source_of(page).filter(|file| sources.holds(file))
        };
        pages
            .iter_mut()
            .for_each(|page| page.source = source_of(&page.path));
        Search { sides, sources }.explain(&mut pages);
        if !gone_symbols.is_empty() {
            let removed = symbols::explain(sources, &mut gone_symbols, source_of, |page| {
                !sides.now.found_gone(page)
            });
            clear_removed_entries(&mut pages, &gone_symbols, &removed);
        }
        let of_text = pages
            .iter()
            .flat_map(|page| &page.gone)
            .map(|gone| &gone.reason);
        suspects = search::suspects(
            sources,
            of_text.chain(gone_symbols.iter().map(|gone| &gone.reason)),
        );
    }
    Explanations {
        pages: pages
            .into_iter()
            .map(|page| (page.path.clone(), page))
            .collect(),
        suspects,
        gone_symbols,
        new_symbols: diff.added.into_iter().map(str::to_owned).collect(),
    }
}

/// The text of a reference's entry goes with its name, where the author has taken that out. `removed` are the words that they took out.
fn clear_removed_entries(
    pages: &mut [ExplainedPage],
    symbols: &[GoneSymbol],
    removed: &foldhash::HashSet<String>,
) {
    let meant = symbols
        .iter()
        .filter(|symbol| symbol.reason == Reason::Edit);
    let meant: foldhash::HashSet<(&str, &str)> = meant
        .filter_map(|symbol| Some((&*symbol.page, symbol.name.rsplit(['.', ':']).next()?)))
        .filter(|(_, name)| removed.contains(*name))
        .collect();
    for ExplainedPage { path, gone, .. } in pages {
        for block in gone.iter_mut().filter(|block| {
            block
                .symbols
                .iter()
                .any(|name| meant.contains(&(&**path, &**name)))
        }) {
            block.reason = Reason::Edit;
        }
    }
}

fn gone_from(sides: &Sides, diff: &PageDiff, will_be_searched: bool) -> ExplainedPage {
    let reading = &diff.before.reading;
    let places = diff.gone(&sides.before.repetition().theme_of(&diff.old.path, reading));
    let kept_elsewhere = sides
        .versions
        .kept_elsewhere(diff.old)
        .map(|text| &*text.summary().keys);
    let gone = |place: usize, lines: Option<String>, symbols: Vec<String>| {
        let block = &reading.blocks[place];
        let text = lines
            .as_deref()
            .map_or_else(|| reading.text(block), Into::into);
        Gone {
            place,
            short_key: block.short_key(),
            kind: block.kind(),
            size: block.size(),
            is_substantial: block.is_substantial() && !block.traits.is_label,
            is_partial: lines.is_some(),
            reason: match kept_elsewhere
                .is_some_and(|keys| keys.binary_search(&block.short_key()).is_ok())
            {
                true => Reason::Superseded,
                false => Reason::Unknown,
            },
            opening: if will_be_searched {
                crate::util::text::excerpt(&text, 60)
            } else {
                String::new()
            },
            passage: if will_be_searched {
                Passage::of(&text)
            } else {
                Passage::default()
            },
            symbols,
        }
    };
    let symbols = if will_be_searched {
        names::documented(reading, &places)
    } else {
        vec![Vec::new(); places.len()]
    };
    let mut all: Vec<Gone> = places
        .iter()
        .zip(symbols)
        .map(|(&place, symbols)| gone(place, None, symbols))
        .collect();
    for (place, found) in diff
        .alignment
        .old
        .iter()
        .enumerate()
        .filter(|_| will_be_searched)
    {
        if matches!(found, Match::Edited { .. }) && reading.blocks[place].kind() == BlockKind::Code
        {
            all.extend(
                lost_lines(diff, &reading.blocks[place], found.partner())
                    .map(|lines| gone(place, Some(lines), Vec::new())),
            );
        }
    }
    let new = diff.now.reading.blocks.iter().zip(&diff.alignment.new);
    let gained = new.filter(|(block, found)| {
        **found == Match::Unmatched && block.kind() != BlockKind::Code && block.is_substantial()
    });
    ExplainedPage {
        path: diff.page.path.clone(),
        source: None,
        gone: all,
        gained: gained.count(),
    }
}

/// The lines of a block of code that its edited self lacks, as when the range of an include has shifted.
fn lost_lines(diff: &PageDiff, block: &Block, partner: Option<usize>) -> Option<String> {
    let (before, now) = (
        diff.before.reading.text(block),
        diff.now.reading.text(&diff.now.reading.blocks[partner?]),
    );
    let kept: foldhash::HashSet<&str> = now.lines().map(str::trim).collect();
    let lost: Vec<&str> = before
        .lines()
        .filter(|line| !kept.contains(line.trim()) && line.contains(char::is_alphanumeric))
        .collect();
    (!lost.is_empty()).then(|| lost.join("\n"))
}
