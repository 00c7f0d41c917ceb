//! How text stays text in a log, in Markdown, in XML and in HTML.

use super::text::{CLOSE_QUOTE, OPEN_QUOTE, is_unprintable};

/// One line that neither a terminal nor a CI runner reads as a command.
pub fn line(text: &str) -> String {
    let mut safe = text.replace(is_unprintable, " ");
    // Runners obey `##[…]`, `##vso[…]` and the like anywhere in a line.
    if safe.contains("##") {
        let opens_command = |at: usize| {
            safe[at + 1..].strip_prefix('#').is_some_and(|rest| {
                rest.trim_start_matches(|c: char| c.is_ascii_alphabetic())
                    .starts_with('[')
            })
        };
        safe = safe
            .char_indices()
            .flat_map(|(at, c)| [Some(c), (c == '#' && opens_command(at)).then_some(' ')])
            .flatten()
            .collect();
    }
    if safe.trim_start().starts_with("::") {
        safe.replacen("::", ": :", 1)
    } else {
        safe
    }
}

pub fn lines(text: &str) -> String {
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// A site's whole text for a terminal or a log. Unlike [`lines`], it keeps tabs, and the `:::` of Markdown's containers.
pub fn document(text: &str) -> String {
    let safe = |text: &str| {
        let rest = text.trim_start().strip_prefix("::").unwrap_or_default();
        let may_be_a_command =
            rest.starts_with(|c: char| c.is_ascii_alphabetic()) && rest.contains("::");

        if may_be_a_command || text.contains("##") {
            text.split('\t').map(line).collect::<Vec<_>>().join("\t")
        } else {
            text.to_owned()
        }
    };
    let visible = text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(|c| !matches!(c, '\t' | '\n') && is_unprintable(c), "");
    visible.lines().map(|text| safe(text) + "\n").collect()
}

pub enum Piece<'a> {
    Prose(&'a str),
    /// Ours, between backticks.
    Code(&'a str),
    /// A site's, between curly quotes.
    Quoted(&'a str),
}

pub fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((prose, rest)) = text.split_once(['`', OPEN_QUOTE]) {
        let is_code = text[prose.len()..].starts_with('`');
        let (inner, after) = rest
            .split_once(if is_code { '`' } else { CLOSE_QUOTE })
            .unwrap_or((rest, ""));
        pieces.extend([
            Piece::Prose(prose),
            if is_code {
                Piece::Code(inner)
            } else {
                Piece::Quoted(inner)
            },
        ]);
        text = after;
    }
    pieces.push(Piece::Prose(text));
    pieces
}

fn backticks_beyond(text: &str, least: usize) -> String {
    "`".repeat(
        text.split(|c| c != '`')
            .map(|run| run.len() + 1)
            .fold(least, usize::max),
    )
}

/// The one place in which GitHub links no mention, issue or URL.
pub fn code_span(text: &str) -> String {
    let text = line(text).replace("<!--", "<! --");
    let (fence, text) = (
        backticks_beyond(&text, 1),
        if text.trim().is_empty() {
            "\"\""
        } else {
            text.trim()
        },
    );
    if text.contains('`') {
        format!("{fence} {text} {fence}")
    } else {
        format!("{fence}{text}{fence}")
    }
}

/// Each line is indented, which also keeps GitLab from reading one as a quick action.
pub fn code_block(text: &str, indent: &str) -> String {
    let text = lines(text).replace("<!--", "<! --");
    let fence = backticks_beyond(&text, 3);
    [fence.as_str()]
        .into_iter()
        .chain(text.split('\n'))
        .chain([fence.as_str()])
        .map(|line| format!("{indent}{line}\n"))
        .collect()
}

/// A message as inline Markdown.
pub fn markdown(message: &str) -> String {
    let mut out = String::new();
    let add_span = |out: &mut String, text: &str| {
        // Two spans that touch would be read as one longer fence.
        out.extend(out.ends_with('`').then_some(' '));
        out.push_str(&code_span(text));
    };
    for piece in pieces(&line(message)) {
        match piece {
            Piece::Code(text) | Piece::Quoted(text) => add_span(&mut out, text),
            Piece::Prose(prose) => {
                for word in prose.split_inclusive(' ') {
                    if word.contains(['@', '#', '<'])
                        || word.contains("://")
                        || word.contains("www.")
                    {
                        add_span(&mut out, word);
                        out.extend(word.ends_with(' ').then_some(' '));
                    } else {
                        word.chars().for_each(|c| {
                            out.extend(
                                r"\*_[]>&~!$"
                                    .contains(c)
                                    .then_some('\\')
                                    .into_iter()
                                    .chain([c]),
                            )
                        });
                    }
                }
            }
        }
    }
    out
}

/// Text for an XML library, which escapes markup but not what XML forbids or what ends a CDATA section.
pub fn xml(text: &str) -> String {
    lines(text)
        .replace("]]>", "]] >")
        .replace("[[ATTACHMENT", "[ [ATTACHMENT")
}

pub fn html_text(text: &str) -> String {
    lines(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// A message as inline HTML.
pub fn html(message: &str) -> String {
    let piece = |piece| match piece {
        Piece::Prose(text) => html_text(text),
        Piece::Code(text) => format!("<code>{}</code>", html_text(text)),
        Piece::Quoted(text) => format!("<q>{}</q>", html_text(text)),
    };
    pieces(message).into_iter().map(piece).collect()
}

/// SARIF 2.1.0 sections 3.11.5 and 3.11.6: braces are placeholders, and brackets may be links.
pub fn sarif(message: &str) -> String {
    let escaped = |text: &str| {
        text.replace('\\', r"\\")
            .replace('[', r"\[")
            .replace(']', r"\]")
            .replace('<', r"\<")
    };
    let message = line(message);
    let piece = |piece| match piece {
        Piece::Prose(text) => escaped(text),
        Piece::Code(text) => format!("`{}`", text.replace("](", "] (")),
        Piece::Quoted(text) => format!(
            "{OPEN_QUOTE}{}{CLOSE_QUOTE}",
            escaped(&text.replace('`', "'"))
        ),
    };
    pieces(&message)
        .into_iter()
        .map(piece)
        .collect::<String>()
        .replace('{', "{{")
        .replace('}', "}}")
}
