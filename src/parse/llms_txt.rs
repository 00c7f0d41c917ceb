//! The llms.txt convention: Markdown with a title and lists of links.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

use crate::limits::{LINKS_PER_PAGE, MIB};

/// The Markdown parser builds a tree many times the size of its input.
pub const READ_BYTES: usize = 2 * MIB;

#[derive(Clone, Debug, Default)]
pub struct LlmsTxt {
    pub has_title: bool,
    /// As written.
    pub links: Vec<String>,
    /// The file goes on beyond [`READ_BYTES`].
    pub truncated: bool,
}

pub fn parse(text: &str) -> LlmsTxt {
    let mut file = LlmsTxt {
        truncated: text.len() > READ_BYTES,
        ..LlmsTxt::default()
    };
    for event in Parser::new(&text[..text.floor_char_boundary(READ_BYTES)]) {
        match event {
            Event::Start(Tag::Heading {
                level: HeadingLevel::H1,
                ..
            }) => file.has_title = true,
            Event::Start(Tag::Link {
                dest_url,
                link_type,
                ..
            }) if link_type != pulldown_cmark::LinkType::Email
                && file.links.len() < LINKS_PER_PAGE =>
            {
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
