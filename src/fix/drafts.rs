//! Each page read once more: for its Markdown, its own words about itself, and the place where its head ends.

use anyhow::{Context, Result};
use foldhash::HashMap;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use rayon::prelude::*;
use url::Url;

use super::Withheld;
use super::mirror::Converted;
use super::plan::{Change, Kind, Piece, Plan, line_break};
use super::site::{Mirror, Page, Site};
use crate::crawl::OnProgress;
use crate::parse::html::{Head, convert, is_generated_listing};
use crate::reading::Repetition;
use crate::util::encoding;
use crate::util::spool::{self, Span};
use crate::util::text::excerpt;
use crate::util::thresholds::{PAGES_OF_A_TEMPLATE, is_most};
use crate::web::page_path::{key, last_segment};

const OPENING_CHARACTERS: usize = 160;
/// A shorter paragraph is a date or a byline.
const SHORTEST_OPENING: usize = 30;
/// The opening is looked for in this much of the Markdown.
const OPENING_WITHIN: usize = 4_000;

/// In bytes. A shorter word is found inside others by chance.
const SHORTEST_WORD: usize = 3;

pub struct Drafts {
    /// One for each page of the site.
    pages: Vec<Draft>,
}

pub struct Draft {
    pub title: String,
    heading: Option<String>,
    pub head: Head,
    pub gap: Option<Gap>,
    markdown: Option<Converted>,
}

/// Where elements can be added to a page's file.
pub struct Gap {
    pub at: usize,
    pub line_break: &'static str,
    /// How many bytes may go there.
    pub room: usize,
}

impl Gap {
    fn at(at: usize, bytes: &[u8]) -> Self {
        /// Browsers look for the encoding's name only this far, and a broken page may have it after its head.
        const PRESCAN: usize = 1024;
        const DECLARATION: usize = 40;
        let start = bytes[..bytes.len().min(PRESCAN)].to_ascii_lowercase();
        let declared_at =
            memchr::memmem::find(&start, b"charset").filter(|declared| *declared > at);
        Self {
            at,
            line_break: line_break(bytes),
            room: declared_at.map_or(usize::MAX, |declared| {
                PRESCAN.saturating_sub(declared + DECLARATION)
            }),
        }
    }
}

/// A page as the files that list it see it.
pub struct Entry<'a> {
    pub page: &'a Page,
    pub draft: &'a Draft,
    pub name: String,
    /// Its meta description, unless other pages have the same.
    pub description: Option<&'a str>,
    /// Its Markdown, if it has or will have some that is sound.
    pub mirror: Option<Url>,
    /// Its text as `fix` writes it.
    pub markdown: Option<Span>,
    opening: Option<String>,
    site: &'a Site,
}

impl Drafts {
    pub fn read(site: &Site, on_progress: &OnProgress) -> Result<Self> {
        on_progress(0, site.pages.len());
        let places: HashMap<&str, usize> = site
            .pages
            .iter()
            .enumerate()
            .map(|(place, page)| (key(page.url.as_str()), place))
            .collect();
        let read = |page| {
            on_progress(1, 0);
            Draft::read(site, page, |address| places.get(key(address)).copied())
        };
        let mut pages: Vec<Draft> = site.pages.par_iter().map(read).collect::<Result<_>>()?;
        let keys: Vec<Vec<u32>> = pages
            .iter()
            .map(|draft| {
                draft
                    .markdown
                    .as_ref()
                    .map(Converted::keys)
                    .unwrap_or_default()
            })
            .collect();
        let repetition = Repetition::of_keys(
            site.pages
                .iter()
                .zip(&keys)
                .map(|(page, keys)| (&*page.path, &keys[..])),
            site.trees.clone(),
        );
        for (page, draft) in site.pages.iter().zip(&mut pages) {
            if let Some(markdown) = &mut draft.markdown {
                markdown.drop_theme(|key| repetition.is_repeated(&page.path, key));
                // The content's own title has none of the theme's buttons.
                draft.heading = markdown
                    .title()
                    .map(|title| crate::util::text::excerpt(title, usize::MAX))
                    .or(draft.heading.take());
            }
        }
        spool::check()?;
        let is_in_front =
            |page: &Page| page.is_root || key(&page.served_at) == key(&site.front_page);
        let name = end_of_most_titles(&pages);
        for (_, draft) in site
            .pages
            .iter()
            .zip(&mut pages)
            .filter(|(page, _)| is_in_front(page))
        {
            draft.head.site_name = draft.head.site_name.take().or_else(|| name.clone());
        }
        Ok(Self { pages })
    }

    pub(super) fn entries<'a>(&'a self, site: &'a Site) -> impl Iterator<Item = Entry<'a>> {
        let pages = || site.pages.iter().zip(&self.pages);
        // Each version has its own copy of a page.
        let uses = |text_of: fn(&'a Draft) -> Option<&'a str>| {
            let mut uses: HashMap<(&str, &str), usize> = HashMap::default();
            for (page, draft) in pages() {
                text_of(draft).into_iter().for_each(|text| {
                    *uses
                        .entry((site.trees.of(&page.served_at), text))
                        .or_default() += 1
                });
            }
            move |page: &'a Page, text: &&'a str| {
                uses[&(site.trees.of(&page.served_at), *text)] == 1
            }
        };
        let is_own_heading = uses(|draft| draft.heading.as_deref());
        let is_own_title = uses(|draft| Some(&draft.title));
        let is_own_description = uses(|draft| draft.head.description.as_deref());
        pages().map(move |(page, draft)| {
            // A title mostly has the site's name in it too, and a heading that many pages have is the logo.
            let (heading, title) = (
                draft.heading.as_deref(),
                Some(draft.title.as_str()).filter(|title| !title.is_empty()),
            );
            let own = heading
                .filter(|text| is_own_heading(page, text))
                .or(title.filter(|text| is_own_title(page, text)));
            let name = own
                .or_else(|| draft.markdown.as_ref()?.first_heading())
                .or(title)
                .or(heading)
                .unwrap_or(&page.path);
            let description = draft
                .head
                .description
                .as_deref()
                .filter(|text| page.is_root || is_own_description(page, text));
            Entry {
                page,
                draft,
                name: name.to_owned(),
                description,
                mirror: None,
                markdown: None,
                opening: None,
                site,
            }
        })
    }
}

/// Gives each entry its text, once it is known which pages have a mirror to link to. They are in the order of the site's pages.
pub(super) fn write_mirrors(plan: &mut Plan, entries: &mut [Entry]) {
    let mirrors: Vec<Option<Url>> = entries.iter().map(|entry| entry.mirror.clone()).collect();
    entries.par_iter_mut().for_each(|entry| {
        let text = entry
            .draft
            .markdown
            .as_ref()
            .map(|markdown| markdown.text(|page| mirrors[page].as_ref().map(Url::as_str)));
        entry.opening = text.as_deref().and_then(opening);
        entry.markdown = text.map(|text| Span::write(text.as_bytes()));
    });
    for entry in entries {
        if let (Mirror::Absent { file, .. }, Some(text)) = (&entry.page.mirror, entry.markdown)
            && let Some(edit) = plan.edits.get_mut(file)
            && matches!(&edit.change, Change::Create(pieces) if pieces.is_empty())
        {
            edit.change = Change::Create(vec![Piece::Spooled(text)]);
        }
    }
}

impl Entry<'_> {
    /// Reserves its mirror's file if it has none. A file that is in the mirror's place already is taken for it.
    pub(super) fn with_mirror(
        self,
        plan: &mut Plan,
        withheld: &Withheld,
        takes_markdown: bool,
    ) -> Self {
        let mirror = match &self.page.mirror {
            Mirror::Sound { url, .. } => Some(url.clone()),
            Mirror::Absent { file, .. }
                if self.draft.markdown.is_some()
                    && takes_markdown
                    && !withheld.pages.contains(&self.page.path) =>
            {
                let is_there =
                    plan.directory.has(file) || plan.create(Kind::Mirror, file, Vec::new());
                is_there.then(|| self.site.url_of(file))
            }
            _ => None,
        };
        Self { mirror, ..self }
    }

    /// An index or a search page, which llms.txt itself stands in for. A folder's own page is the start of its section.
    pub fn only_leads_to_others(&self) -> bool {
        let (page, pages) = (self.page, &self.site.pages);
        let folder = format!("{}/", key(&page.path));
        let has_pages_below = || {
            pages[pages.partition_point(|other| other.path <= folder)..]
                .iter()
                .take(2)
                .any(|other| other.path != page.path && other.path.starts_with(&folder))
        };
        // A manual may well have a chapter on searching.
        let is_generated = is_generated_listing(&page.path)
            || last_segment(&page.path) == "search" && page.is_short;
        !page.is_root && (is_generated || page.is_an_index && !has_pages_below())
    }

    /// For the root.
    pub fn site_name(&self) -> &str {
        let title = Some(self.draft.title.as_str()).filter(|title| !title.is_empty());
        self.draft
            .head
            .site_name
            .as_deref()
            .or(title)
            .unwrap_or(&self.name)
    }

    pub fn summary(&self) -> Option<&str> {
        self.description.or(self.opening.as_deref())
    }
}

impl Draft {
    fn read(site: &Site, page: &Page, page_at: impl Fn(&str) -> Option<usize>) -> Result<Self> {
        let path = site.directory.path_of(&page.file);
        let bytes = site
            .directory
            .content(&page.file)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let html = encoding::decode_markup(&bytes, None);
        // Bytes that are not in the page's encoding would be published as wrong characters.
        let is_decoded = !encoding::of_markup(&bytes, None).decode(&bytes).2;
        let mut head = Head::of(&html);
        let base = head
            .base
            .as_ref()
            .and_then(|base| page.url.join(base).ok())
            .unwrap_or_else(|| page.url.clone());
        let (markdown, document) = convert(
            &html,
            &site.wanted.selectors,
            Some(page.content_zone),
            &|href| absolute(&base, href),
        );
        let heading = document.headings.into_iter().find(|heading| {
            heading.rank == 1 && !heading.text.is_empty() && !heading.has_ignored_text
        });
        let may_be_shown =
            |text: &String| !repeats_ignored_text(text, &document.ignored_text, &markdown);
        head.description = head.description.filter(may_be_shown);
        head.site_name = head.site_name.filter(may_be_shown);
        let is_permalink = |c: char| c.is_whitespace() || "¶#".contains(c);
        let without_permalink = |text: String| {
            if text.ends_with(" #") || text.ends_with('¶') {
                text.trim_end_matches(is_permalink).to_owned()
            } else {
                text
            }
        };
        Ok(Self {
            title: Some(document.title)
                .filter(may_be_shown)
                .unwrap_or_default(),
            heading: heading.map(|heading| without_permalink(heading.text)),

            gap: offset_in_file(&bytes, &html[..head.end]).map(|at| Gap::at(at, &bytes)),
            markdown: (page.has_text && !markdown.is_empty() && is_decoded)
                .then(|| Converted::of(&markdown, page_at)),
            head,
        })
    }
}

/// Themes put the site's name after each page's own.
fn end_of_most_titles(pages: &[Draft]) -> Option<String> {
    let mut uses: HashMap<&str, usize> = HashMap::default();
    for draft in pages {
        let end = [" — ", " – ", " | ", " · ", " - "]
            .into_iter()
            .find_map(|separator| draft.title.rsplit_once(separator));
        end.into_iter()
            .for_each(|(_, name)| *uses.entry(name).or_default() += 1);
    }
    let is_the_sites =
        |(_, uses): &(&str, usize)| *uses >= PAGES_OF_A_TEMPLATE && is_most(*uses, pages.len());
    uses.into_iter()
        .find(is_the_sites)
        .map(|(name, _)| name.to_owned())
}

/// A title or a description is mostly taken from the page. It gives away what is ignored if it has a word that only that has.
fn repeats_ignored_text(text: &str, ignored: &str, markdown: &str) -> bool {
    if ignored.is_empty() {
        return false;
    }
    let [text, ignored, kept] = [text, ignored, markdown].map(str::to_lowercase);
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    words.any(|word| word.len() >= SHORTEST_WORD && ignored.contains(word) && !kept.contains(word))
}

/// A link is made absolute, so that it works from the mirror, from llms-full.txt, and in a copy that an agent keeps.
fn absolute(base: &Url, href: &str) -> String {
    match base.join(href) {
        Ok(url) if !href.starts_with('#') && url.origin() == base.origin() => url.into(),
        _ => href.to_owned(),
    }
}

/// Where the start of the decoded page ends in its bytes. It ends at a `>`, and some encodings use that byte in other characters too.
fn offset_in_file(bytes: &[u8], start: &str) -> Option<usize> {
    /// ISO-2022-JP has a state in which these bytes are other characters, and nothing can be added there.
    const ASCII: &str = "\\~";
    if encoding::is_utf16(bytes) {
        return None;
    }
    let Some(last) = start.matches('>').count().checked_sub(1) else {
        return Some(encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, length)| length));
    };
    let encoding = encoding::of_markup(bytes, None);
    let decoded = |end: usize| {
        encoding
            .decode(&[&bytes[..end], ASCII.as_bytes()].concat())
            .0
            .into_owned()
    };
    let ends: Vec<usize> = memchr::memchr_iter(b'>', bytes)
        .skip(last)
        .map(|at| at + 1)
        .collect();
    let is_early = |end: &usize| decoded(*end).matches('>').count() <= last;
    let place = if is_early(ends.first()?) {
        ends.partition_point(is_early)
    } else {
        0
    };
    ends.get(place)
        .copied()
        .filter(|end| decoded(*end).ends_with(ASCII))
}

/// The text of the first paragraph of some length.
fn opening(markdown: &str) -> Option<String> {
    let mut paragraph = None;
    for event in Parser::new_ext(
        &markdown[..markdown.floor_char_boundary(OPENING_WITHIN)],
        Options::ENABLE_TABLES,
    ) {
        match (event, &mut paragraph) {
            (Event::Start(Tag::Paragraph), _) => paragraph = Some(String::new()),
            (Event::Text(text) | Event::Code(text), Some(paragraph)) => paragraph.push_str(&text),
            (Event::SoftBreak | Event::HardBreak, Some(paragraph)) => paragraph.push(' '),
            (Event::End(TagEnd::Paragraph), Some(text)) if text.len() >= SHORTEST_OPENING => {
                return Some(shortened(text));
            }
            (Event::End(TagEnd::Paragraph), _) => paragraph = None,
            _ => {}
        }
    }
    None
}

/// Cut between words, so that no number loses a digit.
fn shortened(text: &str) -> String {
    let line = excerpt(text, OPENING_CHARACTERS);
    match line
        .rsplit_once(' ')
        .filter(|_| line.chars().count() > OPENING_CHARACTERS)
    {
        Some((words, _)) => format!("{words}…"),
        None => line,
    }
}
