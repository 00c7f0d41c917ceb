//! A site's text stays text in every output, and holds no secret there.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::util::escape;
use crate::util::redaction::Redactor;
use crate::util::text::{self, Voice, is_unprintable};

pub fn escapers(bytes: &[u8]) {
    let hostile = String::from_utf8_lossy(bytes);
    let quoted = text::quote(&hostile);
    assert!(
        quoted.chars().count() <= 163
            && quoted
                .matches([text::OPEN_QUOTE, text::CLOSE_QUOTE])
                .count()
                == 2
    );
    for message in [&*hostile, &format!("a {quoted}{quoted} `b` {quoted}")] {
        let (line, xml, html, sarif) = (
            escape::line(message),
            escape::xml(message),
            escape::html(message),
            escape::sarif(message),
        );
        assert!(
            !line.contains(is_unprintable)
                && !line.contains("##[")
                && !line.contains("##vso[")
                && !line.trim_start().starts_with("::")
        );
        assert!(!xml.contains("]]>") && !xml.contains(|c| is_unprintable(c) && c != '\n'));
        assert!(
            !["<code>", "</code>", "<q>", "</q>"]
                .iter()
                .fold(html, |rest, tag| rest.replace(tag, ""))
                .contains(['<', '"'])
        );
        assert!(
            !sarif
                .replace("{{", "")
                .replace("}}", "")
                .contains(['{', '}'])
        );
        assert_only_text_and_code(&format!(
            "x {}\n\n{}\nx",
            escape::markdown(message),
            escape::code_block(message, "")
        ));
    }
    assert_eq!(
        shlex::split(&text::shell_word(&hostile)),
        Some(vec![hostile.replace(is_unprintable, " ")])
    );
}

fn assert_only_text_and_code(markdown: &str) {
    assert!(
        !markdown.contains("<!--") && !markdown.contains("##["),
        "{markdown}"
    );
    let mut in_block = false;
    for event in Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(tag @ (Tag::Paragraph | Tag::CodeBlock(_))) => {
                in_block = tag != Tag::Paragraph
            }
            Event::Text(prose) => assert!(in_block || !prose.contains(['@', '#']), "{markdown}"),
            other => assert!(
                matches!(other, Event::Code(_) | Event::End(_)),
                "{other:?} in {markdown}"
            ),
        }
    }
}

/// The input stands in the middle of a secret, and around its echoes.
pub fn redaction(bytes: &[u8]) {
    const MARK: &str = "Zq7Zq7";
    let text = String::from_utf8_lossy(bytes)
        .replace(is_unprintable, "")
        .replace(['z', 'Z', '7'], "");
    let middle: String = text.chars().take(20).collect();
    let secret = format!("{MARK}{middle}{MARK}");
    let redactor = Redactor::new(std::slice::from_ref(&secret)).unwrap();
    let echoes = [
        utf8_percent_encode(&secret, NON_ALPHANUMERIC).to_string(),
        url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
        serde_json::Value::from(secret.as_str()).to_string(),
        text::shell_word(&secret),
        text::quote(&secret),
        text::code(&secret),
        secret,
    ];
    for echo in echoes {
        let mut message = format!("{text} {echo} {text}");
        redactor.redact(&mut message, Voice::Ours);
        assert!(!message.contains(MARK), "{message}");
    }
}
