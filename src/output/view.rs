//! What `view` prints: a page's Markdown, or a unified diff of two.

use anstyle::{AnsiColor, Style};
use similar::{Algorithm, TextDiff};

use crate::crawl::{Origin, View};
use crate::parse::html::Extent;
use crate::util::escape;
use crate::util::text::{quote, with_thousands};
use crate::web::readers::Reader;

/// Safe for a terminal, with a line where the agent stops.
pub fn text(view: &View, reader: Option<&Reader>) -> String {
    let markdown = &view.markdown;
    let stop = reader
        .and_then(|reader| Some((reader, reader.stops_at?)))
        .and_then(|(reader, limit)| Some((reader, limit, markdown.char_indices().nth(limit)?.0)));
    let Some((reader, limit, at)) = stop else {
        return escape::document(markdown);
    };
    let (read, unread) = markdown.split_at(at);
    format!(
        "{}\n[readygate: {} stops reading here, at {} characters.]\n\n{}",
        escape::document(read),
        reader.name,
        with_thousands(limit),
        escape::document(unread)
    )
}

fn origin(view: &View) -> String {
    match &view.origin {
        Origin::File(path) => format!("the file {}", quote(path)),
        Origin::Section(id) => format!("the section at {}, converted", quote(format!("#{id}"))),
        Origin::Negotiated => "the page's answer to `Accept`".into(),
        Origin::Converted(Extent::MainContent) => "the page's main content, converted".into(),
        Origin::Converted(Extent::WholePage) => {
            "the page's HTML, converted with its navigation".into()
        }
    }
}

/// Where the text comes from and how long it is.
pub fn provenance(view: &View, reader: Option<&Reader>) -> String {
    let length = view.markdown.chars().count();
    let stop = reader.map(|reader| match reader.stops_at {
        Some(limit) if length > limit => {
            format!(" {} stops at {}.", reader.name, with_thousands(limit))
        }
        Some(_) => format!(" {} reads all of it.", reader.name),
        None => format!(" Where {} stops is not known.", reader.name),
    });
    let dead = view
        .dead_mirror
        .as_ref()
        .map(|why| format!(" The page advertises Markdown, but {why}."));
    format!(
        "This is {}, {} characters.{}{}",
        origin(view),
        with_thousands(length),
        stop.unwrap_or_default(),
        dead.unwrap_or_default()
    )
}

/// With colour codes. Nothing if the two are the same.
pub fn diff(before: Option<&View>, now: Option<&View>, reader: Option<&Reader>) -> Option<String> {
    let [old, new] =
        [before, now].map(|view| view.map(|view| text(view, reader)).unwrap_or_default());
    let name = |side: &str, view: Option<&View>| {
        escape::line(&format!(
            "{side}: {}",
            view.map_or("no such page".into(), origin)
        ))
    };
    let diff = TextDiff::configure()
        .algorithm(Algorithm::Myers)
        .diff_lines(&old, &new);
    let unified = diff
        .unified_diff()
        .header(&name("baseline", before), &name("target", now))
        .to_string();
    (old != new).then(|| painted(&unified))
}

pub fn painted(unified_diff: &str) -> String {
    let paint = |line: &str| {
        let style = match line.as_bytes().first() {
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        format!("{style}{line}{style:#}\n")
    };
    unified_diff.lines().map(paint).collect()
}
