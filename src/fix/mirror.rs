//! From a page's converted content to its mirror: without what the theme repeats, with links to other mirrors, and with its
//! contents first if it is long.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::llms::plain;
use crate::reading::letters;
use crate::util::spool::Span;
use crate::util::thresholds::{SENTENCE, is_nearly_all};
use crate::web::readers::FIRST_STOP;

/// Of the blocks at either end of a page, this many may be the theme's.
const BLOCKS_AT_AN_END: usize = 24;
/// The contents take no more than a tenth of what the first agents read.
const CONTENTS_BYTES: usize = FIRST_STOP / 10;

/// A page's Markdown as it was converted, and the places in it that may have to change.
pub struct Converted {
    text: Span,
    /// Its first and last blocks.
    ends: Vec<Block>,
    /// The address of each link to a page of the site, with that page's place among the site's.
    links: Vec<(Range<u32>, u32)>,
    /// Those of a long page. A short one keeps the first few, of which one may be its name.
    headings: Vec<Heading>,
    /// The blocks that are the theme's, in their order.
    cuts: Vec<Range<usize>>,
}

#[derive(Default)]
struct Block {
    place: Range<usize>,
    /// Of its letters and its images, which stay the same when a menu marks the open page.
    key: u32,
    /// Code, a table of data or a price, which is content however often it repeats.
    is_content: bool,
    /// A sentence, or code.
    is_substantial: bool,
}

struct Heading {
    place: Range<usize>,
    rank: usize,
    text: String,
}

/// The top-level block that is being read.
#[derive(Default)]
struct Open {
    text: String,
    images: String,
    linked_bytes: usize,
    links_open: usize,
    has_code: bool,
    has_a_table: bool,
}

impl Open {
    fn end(&self, place: Range<usize>, is_a_heading: bool) -> Block {
        let mut letters = Vec::new();
        let has_price = letters::fold_into(self.text.as_bytes(), &mut letters);
        let is_links = is_nearly_all(self.linked_bytes, self.text.len());
        let is_content = self.has_code || has_price || self.has_a_table && !is_links;
        Block {
            place,
            key: (letters::hash(&letters) ^ letters::hash(self.images.as_bytes())) as u32,
            is_content,
            is_substantial: is_content || !is_a_heading && !is_links && letters.len() >= SENTENCE,
        }
    }
}

impl Converted {
    /// `page_at` gives the place of the page that an address without a fragment names.
    pub fn of(markdown: &str, page_at: impl Fn(&str) -> Option<usize>) -> Self {
        let (mut blocks, mut links, mut headings) = (Vec::new(), Vec::new(), Vec::new());
        let (mut open, mut depth) = (Open::default(), 0);
        for (event, place) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
            depth += usize::from(matches!(event, Event::Start(_)));
            match &event {
                Event::Start(Tag::CodeBlock(_)) => open.has_code = true,
                Event::Start(Tag::Table(_)) => open.has_a_table = true,
                Event::Start(Tag::Image { dest_url, .. }) => open.images += dest_url,
                Event::Start(Tag::Link { dest_url, .. }) => {
                    open.links_open += 1;
                    let address = dest_url.split('#').next().unwrap_or_default();
                    let written = markdown[place.clone()]
                        .rfind("](")
                        .map(|at| place.start + at + 2)
                        .filter(|at| markdown[*at..].starts_with(address));
                    links.extend(
                        written.zip(page_at(address)).map(|(at, page)| {
                            (at as u32..(at + address.len()) as u32, page as u32)
                        }),
                    );
                }
                Event::End(pulldown_cmark::TagEnd::Link) => open.links_open -= 1,
                Event::Text(text) | Event::Code(text) => {
                    open.text += text;
                    open.linked_bytes += if open.links_open > 0 { text.len() } else { 0 };
                }
                _ => {}
            }
            depth -= usize::from(matches!(event, Event::End(_)));
            if depth == 0 {
                let rank = match event {
                    Event::End(pulldown_cmark::TagEnd::Heading(level)) => Some(level as usize),
                    _ => None,
                };
                blocks.push(open.end(place.clone(), rank.is_some()));
                let text = std::mem::take(&mut open).text;
                let is_kept = markdown.len() > FIRST_STOP || headings.len() < 3;
                headings.extend(
                    rank.filter(|_| is_kept)
                        .map(|rank| Heading { place, rank, text }),
                );
            }
        }
        if blocks.len() > 2 * BLOCKS_AT_AN_END {
            // One block stands for the middle, which is content.
            let middle = Block {
                is_content: true,
                is_substantial: true,
                ..Block::default()
            };
            blocks.splice(BLOCKS_AT_AN_END..blocks.len() - BLOCKS_AT_AN_END, [middle]);
            blocks.shrink_to_fit();
        }
        Self {
            text: Span::write(markdown.as_bytes()),
            ends: blocks,
            links,
            headings,
            cuts: Vec::new(),
        }
    }

    /// Each once.
    pub fn keys(&self) -> Vec<u32> {
        let mut keys: Vec<u32> = self.ends.iter().map(|block| block.key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// What repeats before the page's own first sentence and after its last is the theme's. A heading stays with the text below it.
    pub fn drop_theme(&mut self, is_repeated: impl Fn(u32) -> bool) {
        let blocks = std::mem::take(&mut self.ends);
        let is_theme = |block: &Block| !block.is_content && is_repeated(block.key);
        let is_own = |block: &Block| block.is_substantial && !is_theme(block);
        let (Some(first), Some(last)) = (
            blocks.iter().position(is_own),
            blocks.iter().rposition(is_own),
        ) else {
            return;
        };
        let is_a_heading = |block: &Block| {
            self.headings
                .iter()
                .any(|heading| heading.place == block.place)
        };
        // Below the page's own title, a block that repeats is a notice or the start of a section.
        let title = blocks[..first]
            .iter()
            .position(|block| is_a_heading(block) && !is_theme(block));
        let before = &blocks[..title.unwrap_or(first)];
        let after = blocks[last..]
            .iter()
            .rposition(|block| !is_theme(block))
            .map_or(0, |own| last + own + 1);
        self.cuts = before
            .iter()
            .chain(&blocks[after..])
            .filter(|block| is_theme(block))
            .map(|block| block.place.clone())
            .collect();
        self.headings
            .retain(|heading| !self.cuts.contains(&heading.place));
    }

    pub fn title(&self) -> Option<&str> {
        let first = self.headings.first().filter(|heading| heading.rank == 1)?;
        Some(first.text.trim()).filter(|title| !title.is_empty())
    }

    pub fn first_heading(&self) -> Option<&str> {
        self.headings.first().map(|heading| heading.text.as_str())
    }

    /// `mirror_of` gives the address of a page's mirror, by the page's place.
    pub fn text<'a>(&self, mirror_of: impl Fn(usize) -> Option<&'a str>) -> String {
        let (bytes, contents) = (self.text.read(), self.contents());
        let source = String::from_utf8_lossy(&bytes);
        let with_its_blank_line = |cut: &Range<usize>| {
            (
                cut.start
                    ..source.len()
                        - source
                            .get(cut.end..)
                            .unwrap_or_default()
                            .trim_start_matches('\n')
                            .len(),
                "",
            )
        };
        let links = self.links.iter().filter_map(|(place, page)| {
            Some((
                place.start as usize..place.end as usize,
                mirror_of(*page as usize)?,
            ))
        });
        let mut changes: Vec<(Range<usize>, &str)> = self
            .cuts
            .iter()
            .map(with_its_blank_line)
            .chain(links)
            .collect();
        changes.extend(
            contents
                .as_ref()
                .map(|(at, text)| (*at..*at, text.as_str())),
        );
        changes.sort_by_key(|(place, _)| (place.start, place.end));
        let (mut text, mut done) = (String::with_capacity(source.len()), 0);
        for (place, replacement) in changes {
            if let Some(before) = source.get(done..place.start) {
                text.extend([before, replacement]);
                done = place.end;
            }
        }
        text += source.get(done..).unwrap_or_default();
        text.truncate(text.trim_end().len());
        text + "\n"
    }

    /// For a page that is longer than some agents read: a list of its sections, and the offset after its title at which that goes.
    fn contents(&self) -> Option<(usize, String)> {
        let (title, sections) = self
            .headings
            .split_first()
            .filter(|_| self.text.length > FIRST_STOP)?;
        let top = sections.iter().map(|heading| heading.rank).min()?;
        let line = |heading: &Heading| {
            let anchor: String = heading
                .text
                .trim()
                .to_lowercase()
                .replace(' ', "-")
                .chars()
                .filter(|c| c.is_alphanumeric() || "-_".contains(*c))
                .collect();
            format!(
                "{}- [{}](#{anchor})\n",
                if heading.rank > top { "  " } else { "" },
                plain(&heading.text)
            )
        };
        let down_to = |rank: usize| -> Vec<String> {
            sections
                .iter()
                .filter(|heading| heading.rank <= rank)
                .map(line)
                .collect()
        };
        let lines = Some(down_to(top + 1))
            .filter(|lines| lines.concat().len() <= CONTENTS_BYTES)
            .unwrap_or_else(|| down_to(top));
        let mut list = String::from("\n**Contents**\n\n");
        for line in lines {
            if list.len() > CONTENTS_BYTES {
                break;
            }
            list += &line;
        }
        Some((title.place.end, list))
    }
}
