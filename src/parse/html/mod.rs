//! HTML to facts, in one pass and with no tree.

mod elements;
mod reader;
mod text;
mod tokens;

pub use text::{Size, Text, Zone};

use super::encoding;
use super::json_ld::JsonLd;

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
    pub links: Vec<LinkElement>,
    pub anchors: Vec<Anchor>,
    pub headings: Vec<Heading>,
    pub json_ld: JsonLd,
    pub text: Text,
    pub content: Size,
    pub comments: String,
    /// The text of each `dfn`, `dt`, `abbr` and heading, a line each.
    pub definitions: String,
    pub has_opening_paragraph: bool,
    pub has_main: bool,
    pub runs_scripts: bool,
    pub has_password_field: bool,
    /// The content has a menu or radio buttons, as for a product's variants.
    pub offers_a_choice: bool,
    pub has_time: bool,
    pub has_citation: bool,
    /// Content images with no `alt`: how many, and the first one's line and source.
    pub undescribed_images: usize,
    pub first_undescribed_image: Option<(u32, String)>,
    pub tool_forms: Vec<ToolForm>,
}

/// One relation of a `<link>`.
#[derive(Clone, Debug)]
pub struct LinkElement {
    pub rel: String,
    pub href: String,
    pub media_type: Option<String>,
    pub in_head: bool,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub struct Anchor {
    pub href: String,
    pub nofollow: bool,
    pub in_content: bool,
}

#[derive(Clone, Debug)]
pub struct Heading {
    pub rank: u8,
    pub text: String,
    pub zone: Zone,
    pub line: u32,
}

/// A form with WebMCP attributes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolForm {
    pub name: Option<String>,
    pub described: bool,
    pub auto_submit: bool,
    pub posts: bool,
    pub unnamed_required: usize,
    pub unnamed_optional: usize,
}

impl Document {
    pub fn parse(bytes: &[u8], charset: Option<&str>) -> Self {
        reader::read(&encoding::decode_markup(bytes, charset))
    }

    pub fn links_with<'a>(&'a self, rel: &'a str) -> impl Iterator<Item = &'a LinkElement> {
        self.links.iter().filter(move |link| link.rel == rel)
    }

    /// Where the page sends its reader, if that is all it is there for.
    pub fn redirect_stub(&self) -> Option<&str> {
        self.refresh
            .as_deref()
            .filter(|_| self.content.characters < 500)
    }
}

/// Whether a list of robots directives forbids indexing. `none` as a value, as in `max-image-preview: none`, does not.
pub fn forbids_indexing(directives: &str) -> bool {
    directives.split([',', ';']).any(|directive| {
        let words: Vec<String> = directive
            .split([':', ' '])
            .filter(|word| !word.is_empty())
            .map(str::to_ascii_lowercase)
            .collect();
        !words.iter().any(|word| word.starts_with("max-"))
            && words.iter().any(|word| word == "noindex" || word == "none")
    })
}
