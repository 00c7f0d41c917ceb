//! What a tag is in the markup of generators and their themes.

use super::tag::Tag;
use crate::generators::{Construct, Definition, Generator, construct_named, definition_named};
use crate::web::page_path::last_segment;

/// A button in a heading is mostly the heading's own text, as in an accordion. This one of rustdoc's is not.
pub fn is_a_control(id: &[u8]) -> bool {
    id == b"copy-path"
}

/// Whether this id or class is that of a place for readers' comments, which never stands in for a page's text.
pub fn is_for_comments(name: &[u8]) -> bool {
    matches!(
        name,
        b"comments" | b"disqus_thread" | b"giscus" | b"utterances" | b"commento"
    )
}

pub fn construct(tag: &Tag) -> Option<Construct> {
    if tag.name() == b"annotation" {
        return Some(Construct::Formula);
    }
    // A signature is a term or a heading. Elsewhere its class may mean something else.
    let may_be_a_signature = matches!(tag.name(), b"dt" | [b'h', b'1'..=b'6']);
    tag.get("class")?
        .split_ascii_whitespace()
        .filter_map(construct_named)
        .find(|construct| *construct != Construct::Signature || may_be_a_signature)
}

/// The language of a signature, by its Sphinx domain or by rustdoc's class.
pub fn language_of_signature(tag: &Tag) -> Option<&'static str> {
    let languages = [
        ("py", "python"),
        ("c", "c"),
        ("cpp", "cpp"),
        ("js", "js"),
        ("code-header", "rust"),
    ];
    languages
        .into_iter()
        .find(|(class, _)| tag.lists("class", class))
        .map(|(_, language)| language)
}

/// By a `<meta name="generator">`, or by a script or a style sheet that only one has.
pub fn generator_shown_by(tag: &Tag) -> Option<Generator> {
    if tag.is("name", "generator") {
        return Generator::named_by_meta(tag.get("content")?);
    }
    Generator::shown_by_asset(tag.get("src").or_else(|| tag.get("href"))?)
}

/// The name that an element's id defines, in a reference by Sphinx, mkdocstrings, rustdoc or TypeDoc.
pub fn defined_name<'a>(tag: &'a Tag) -> Option<&'a str> {
    let (id, classes) = (tag.get("id")?, tag.get("class")?);
    classes
        .split_ascii_whitespace()
        .find_map(|class| match definition_named(class)? {
            Definition::WholeId => Some(id),
            // What a type gets from a trait is documented with the trait.
            Definition::AfterKind if tag.lists("class", "trait-impl") => None,
            Definition::AfterKind => id.split_once('.').map(|(_, name)| name),
        })
        // A second element with one name has a number after it.
        .filter(|name| {
            name.rsplit_once('-')
                .is_none_or(|(_, number)| number.parse::<u32>().is_err())
        })
}

/// Whether it is an index, a view of source code or the like, which the generator adds to what the authors wrote.
pub fn is_generated_listing(path: &str) -> bool {
    let name = last_segment(path);
    name.starts_with("genindex")
        || name == "py-modindex"
        || path.contains("/_modules/")
        || path.contains("/src/") && name.ends_with(".rs")
}
