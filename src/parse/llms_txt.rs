//! The llms.txt convention: Markdown with a title and lists of links.

use pulldown_cmark::{Event, HeadingLevel, LinkType, Parser, Tag, TagEnd};

use crate::util::limits::{LINKS_PER_PAGE, MIB, size_name};
use crate::util::thresholds::PARAGRAPH;

/// The Markdown parser builds a tree many times the size of its input.
pub const READ_BYTES: usize = 8 * MIB;

#[derive(Clone, Debug, Default)]
pub struct LlmsTxt {
    pub has_title: bool,
    /// As written.
    pub links: Vec<String>,
    /// Of the whole file.
    pub characters: usize,
    /// It has text besides its headings.
    pub has_prose: bool,
    /// It has URLs that are no Markdown links, which an agent can follow all the same.
    pub has_bare_addresses: bool,
    /// The file goes on beyond [`READ_BYTES`].
    pub truncated: bool,
}

impl LlmsTxt {
    /// The limit that some of its links lie beyond.
    pub fn beyond_limit(&self) -> Option<String> {
        (self.truncated || self.links.len() >= LINKS_PER_PAGE).then(|| {
            format!(
                "it is beyond the limit of {} or {LINKS_PER_PAGE} links",
                size_name(READ_BYTES)
            )
        })
    }

    /// An entry is a link and a sentence. A page's text has far more between its links.
    pub fn is_an_index(&self) -> bool {
        !self.links.is_empty() && self.characters.min(READ_BYTES) <= self.links.len() * PARAGRAPH
    }
}

pub fn parse(text: &str) -> LlmsTxt {
    let mut file = LlmsTxt {
        truncated: text.len() > READ_BYTES,
        characters: text.chars().count(),
        ..LlmsTxt::default()
    };
    let (mut in_heading, mut in_item) = (false, false);
    for event in Parser::new(&text[..text.floor_char_boundary(READ_BYTES)]) {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                file.has_title |= level == HeadingLevel::H1;
                in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(text) | Event::Html(text) => {
                file.has_prose |= !in_heading;
                file.has_bare_addresses |= in_item && text.contains("https://");
            }
            Event::Start(Tag::Item) => in_item = true,
            Event::End(TagEnd::Item) => in_item = false,
            Event::Start(Tag::Link {
                dest_url,
                link_type,
                ..
            }) if link_type != LinkType::Email && file.links.len() < LINKS_PER_PAGE => {
                file.links.push(dest_url.into_string());
            }
            _ => {}
        }
    }
    file
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_those_that_markdown_makes() {
        let file = parse(
            "Shop\n====\n- [a](/a) <me@example.com> `[b](/b)` [c][c] ![d](/d.png)\n\n[c]: /c\n",
        );
        assert_eq!(
            (file.has_title, file.links),
            (true, vec!["/a".to_owned(), "/c".to_owned()])
        );
        assert!(!parse("## Shop").has_title);
    }
}
