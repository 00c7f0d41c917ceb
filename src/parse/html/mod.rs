//! HTML to facts, in one pass and with no tree.

mod anchors;
mod blocks;
mod context;
mod convert;
mod directives;
mod elements;
mod empty_elements;
mod forms;
mod head;
mod marks;
mod outline;
mod prose;
mod reader;
mod roles;
mod selectors;
mod tag;
mod text;
mod theme_markup;
mod tokens;

pub use anchors::{Anchor, Anchors};
pub use blocks::Main;
pub use convert::{Extent, convert, section_to_markdown, to_markdown};
pub use directives::forbids_indexing;
pub use forms::{Form, Forms};
pub use head::Head;
pub use marks::{Image, Marks, StoredMarks};
pub use selectors::Selector;
pub use text::{Size, Text, Zone};
pub use theme_markup::is_generated_listing;

use super::json_ld::JsonLd;
use crate::util::encoding;
use crate::util::limits::{
    BLOCKS_PER_PAGE, ELEMENTS_PER_PAGE, LINKS_PER_PAGE, VALUES_PER_PAGE, first_reached,
};
use crate::util::thresholds::PARAGRAPH;

#[derive(Debug, Default)]
pub struct Document {
    pub title: String,
    pub has_description: bool,
    pub base: Option<String>,
    /// The line of a robots meta tag that says `noindex` or `none`.
    pub noindex: Option<u32>,
    pub nofollow: bool,
    /// The target of a prompt meta refresh.
    pub refresh: Option<String>,
    /// That stands in `<noscript>` and waits, as where an application sends browsers with no scripts to a notice.
    refreshes_only_without_scripts: bool,
    pub links: Vec<LinkElement>,
    pub anchors: Anchors,
    /// The fragments of its links to itself.
    pub own_fragments: Vec<String>,
    pub headings: Vec<Heading>,
    pub json_ld: JsonLd,
    pub text: Text,
    /// The part of the page that is its main content, and the size of that.
    pub content_zone: Zone,
    pub content: Size,
    pub main: Main,
    pub html_bytes: usize,
    pub targets: Targets,
    pub comments: String,
    /// What `data-markdown-ignore` takes out of its content and its headings.
    pub ignored_text: String,
    /// The text of each `dfn`, `dt`, `abbr` and heading, a line each.
    pub definitions: String,
    pub has_opening_paragraph: bool,
    pub has_main: bool,
    pub runs_scripts: bool,
    pub marks: Marks,
    pub tool_forms: Vec<ToolForm>,
    pub forms: Forms,
    /// What it shows struck out, as it does a price that no longer holds.
    pub struck_text: String,
    /// For each selector that it was read with, whether that names anything.
    pub matched_selectors: Vec<bool>,
}

/// What the fragment of a link can name.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Targets {
    /// A hash of each id, sorted.
    ids: Vec<u32>,
    /// The ids of the headings and sections, a line each.
    pub of_headings: String,
}

impl Targets {
    fn hash(id: &[u8]) -> u32 {
        crate::reading::letters::hash(id) as u32
    }

    pub fn has(&self, id: &str) -> bool {
        self.ids.binary_search(&Self::hash(id.as_bytes())).is_ok()
    }
}

/// One relation of a `<link>`.
#[derive(Clone, Debug)]
pub struct LinkElement {
    pub rel: String,
    pub href: String,
    pub media_type: Option<String>,
    pub has_language: bool,
    pub in_head: bool,
    /// It was written into the body, and has not only slipped out of a head that ended early.
    pub among_the_content: bool,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub struct Heading {
    /// Some of it is under `data-markdown-ignore`.
    pub has_ignored_text: bool,
    pub rank: u8,
    pub text: String,
    pub zone: Zone,
    pub line: u32,
}

/// A form with WebMCP attributes.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ToolForm {
    pub name: Option<String>,
    pub described: bool,
    pub auto_submit: bool,
    pub posts: bool,
    pub unnamed_required: usize,
    pub unnamed_optional: usize,
}

impl Document {
    /// For a use that does not turn on what the main content is.
    pub fn parse(bytes: &[u8], charset: Option<&str>) -> Self {
        Self::parse_with(bytes, charset, &[])
    }

    pub fn parse_with(bytes: &[u8], charset: Option<&str>, selectors: &[Selector]) -> Self {
        Self {
            html_bytes: bytes.len(),
            ..Self::of_text(&encoding::decode_markup(bytes, charset), selectors)
        }
    }

    pub fn of_text(html: &str, selectors: &[Selector]) -> Self {
        let (mut document, blocks) =
            reader::read(html, selectors, blocks::Blocks::for_page(html.len()));
        document.html_bytes = html.len();
        document.main = blocks.finish(document.content_zone, document.content, &document.text);
        document
    }

    /// The limit beyond which a part of the page was not kept.
    pub fn beyond_limit(&self) -> Option<String> {
        let (forms, fields) = self.forms.sizes();
        first_reached([
            (self.anchors.len(), LINKS_PER_PAGE, "links"),
            (self.main.reading.blocks.len(), BLOCKS_PER_PAGE, "blocks"),
            (self.links.len(), ELEMENTS_PER_PAGE, "`<link>` elements"),
            (self.json_ld.blocks, ELEMENTS_PER_PAGE, "JSON-LD blocks"),
            (forms, ELEMENTS_PER_PAGE, "forms"),
            (fields, VALUES_PER_PAGE, "fields in a form"),
            (self.json_ld.types.len(), VALUES_PER_PAGE, "JSON-LD types"),
            (
                self.json_ld.prices.len(),
                VALUES_PER_PAGE,
                "marked-up prices",
            ),
        ])
    }

    pub fn links_with<'a>(&'a self, rel: &'a str) -> impl Iterator<Item = &'a LinkElement> {
        self.links.iter().filter(move |link| link.rel == rel)
    }

    /// In characters of its main content.
    pub fn has_less_than(&self, size: usize) -> bool {
        (self.content.characters as usize) < size
    }

    /// Where the page sends its reader, if that is all it is there for.
    pub fn redirect_stub(&self) -> Option<&str> {
        let is_for_all = |target: &&str| {
            !self.refreshes_only_without_scripts
                || self.anchors.iter().any(|anchor| anchor.href == *target)
        };
        self.refresh
            .as_deref()
            .filter(is_for_all)
            .filter(|_| self.has_less_than(PARAGRAPH))
    }
}
