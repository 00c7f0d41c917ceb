//! What must hold for any input to each parser and escaper. The property tests and the fuzz targets share it.

#![expect(clippy::unwrap_used, reason = "a broken property has to panic")]

#[cfg(test)]
mod properties;

use pulldown_cmark::{Event, Options, Parser, Tag};
use url::Url;

use crate::hosts::{Asked, Folders, HOSTS, Hosting, Route};
use crate::output::escape;
use crate::parse::cache_control::CacheControl;
use crate::parse::html::{Document, Extent, to_markdown};
use crate::parse::media_type::MediaType;
use crate::parse::{
    encoding, instructions, link_header, linkset, llms_txt, manifests, openapi, prices, signals,
};
use crate::reading::{Outline, Parity};
use crate::text::{self, is_unprintable};
use crate::web::robots_rules::{AgentRules, Rule, normalise};

fn base() -> Url {
    Url::parse("https://example.com/a/b").unwrap()
}

pub fn robots(bytes: &[u8]) {
    let file = crate::parse::robots::parse(bytes, bytes.len().is_multiple_of(2));
    let rules = AgentRules::new(&file.groups, "GPTBot");
    assert!(rules.allows("/robots.txt"));
    for rule in rules.rules().iter().take(20) {
        assert!(rule.pattern.is_ascii() && (1..=bytes.len()).contains(&(rule.line as usize)));
        // The order of the lines decides nothing, and a longer `Allow` for the very path opens it.
        let (path, mut changed) = (rule.example_path(), rules.rules().to_vec());
        changed.reverse();
        assert_eq!(
            AgentRules::of(changed.clone()).allows(&path),
            rules.allows(&path)
        );
        let longest = rules
            .rules()
            .iter()
            .map(|rule| rule.pattern.len())
            .max()
            .unwrap();
        changed.push(Rule {
            allow: true,
            pattern: "*".repeat(longest),
            line: 0,
        });
        assert!(AgentRules::of(changed.clone()).allows(&path));
    }
    assert!(normalise(bytes).bytes().all(|byte| byte.is_ascii_graphic()));
}

pub fn html(bytes: &[u8]) {
    let page = Document::parse(bytes, None);
    // A comment before the page adds a line, and changes nothing else.
    let decoded = encoding::decode_markup(bytes, None);
    let [plain, shifted] = ["<!---->", "<!--\n-->"]
        .map(|start| Document::parse(format!("{start}{decoded}").as_bytes(), Some("utf-8")));
    assert_eq!(
        (plain.content, plain.json_ld.blocks, plain.anchors.len()),
        (
            shifted.content,
            shifted.json_ld.blocks,
            shifted.anchors.len()
        )
    );
    assert!(
        plain
            .headings
            .iter()
            .map(|heading| heading.line + 1)
            .eq(shifted.headings.iter().map(|heading| heading.line))
    );
    assert!(
        page.headings
            .iter()
            .all(|heading| (1..=6).contains(&heading.rank) && heading.line as usize <= bytes.len())
    );
    assert!(!page.title.contains(is_unprintable));
    readings(&decoded);
    assert_eq!(
        page.text
            .parted()
            .as_ref()
            .unwrap_or(&page.text)
            .visible()
            .replace(' ', ""),
        page.text.visible().replace(' ', "")
    );
    // Other text takes nothing from a price that stands in a sentence of its own.
    assert!(
        prices::Shown::read(&format!("{} It costs $4711.25 today", page.text.visible()))
            .includes(4711.25)
    );
    assert!(
        instructions::injected_instruction(&page.comments).is_none_or(|found| !found.is_empty())
    );
    assert!(instructions::invisible_text(page.text.since(0)).is_none_or(|found| found.is_ascii()));
}

/// `text` serves as a page, and as a mirror of that page.
fn readings(text: &str) {
    let page = Document::of_text(text).main.reading;
    for source in [
        &to_markdown(text, Extent::MainContent, &str::to_owned),
        text,
    ] {
        let parity = Parity::of(
            &page,
            &crate::parse::markdown::parse(source).mirror,
            source,
            false,
        );
        assert!(parity.fates.is_empty() || parity.fates.len() == page.blocks.len());
        assert!(parity.outline.lacking as usize <= page.all_letters().len());
        // A stored outline is its own sample, which is why a saved baseline gives a live one's verdict.
        let mut outline = Outline::of(&page, Some(&parity), true);
        let sample = outline.sample();
        outline.abridge();
        assert_eq!(outline.sample(), sample);
    }
}

pub fn sitemap(bytes: &[u8]) {
    assert!(
        crate::parse::sitemap::parse(bytes)
            .iter()
            .flat_map(|sitemap| &sitemap.urls)
            .all(|url| !url.is_empty() && url.trim() == url)
    );
}

pub fn headers(bytes: &[u8]) {
    let field = String::from_utf8_lossy(bytes);
    assert!(
        link_header::parse([&*field], &base())
            .links
            .iter()
            .all(|link| !link.rel.is_empty() && link.param("rel").is_none())
    );
    let policy = CacheControl::parse([&*field]);
    assert!(policy.storable(true) || policy.freshness(true) == Some(0));
    assert!(policy.contradiction().is_none() || policy.declares_policy());
    let mut usages: Vec<&str> = signals::parse(&field)
        .into_iter()
        .map(|(usage, _)| usage)
        .collect();
    usages.sort_unstable();
    assert!(usages.windows(2).all(|pair| pair[0] != pair[1]));
    let essence = MediaType::parse(&field).essence;
    assert_eq!(
        MediaType::parse(&format!("{essence}; charset=utf-8")).essence,
        essence
    );
}

pub fn host_rules(bytes: &[u8]) {
    let Ok(text) = encoding::decode_exactly(bytes) else {
        return;
    };
    assert!(!text.contains(['\r', '\0']));
    let nowhere = Folders {
        directory: "/nonexistent/dist".into(),
        checkout: "/nonexistent".into(),
        policy: None,
    };
    let planned = |name: &str| {
        ["_headers", "_redirects", "netlify.toml", "vercel.json"]
            .contains(&name)
            .then(|| text.clone())
    };
    let as_lines = |name: &str| planned(name).filter(|_| name.starts_with('_'));
    let has = |file: &str| ["/index.html", "/a.html", "/a/b.md"].contains(&file);
    for host in HOSTS.into_iter().map(Some).chain([None]) {
        // Only TOML and JSON can be refused whole.
        let hosting = Hosting::open(host, &nowhere, &planned)
            .or_else(|_| Hosting::open(host, &nowhere, &as_lines))
            .unwrap();
        for path in ["/", "/a", "/a/", "/a/b.md", "/%C3%A9"] {
            let asked = Asked {
                origin: Some("https://example.com"),
                path,
                accept: "*/*",
            };
            match hosting.server.route(&asked, &has) {
                Route::File(file, _) => {
                    assert!(has(&file));
                    hosting.server.headers(&asked, &file);
                }
                Route::Respell(to, _) => assert!(to.starts_with('/')),
                _ => {}
            }
        }
    }
}

pub fn descriptions(bytes: &[u8]) {
    if let Ok(api) = openapi::document(bytes)
        .and_then(|document| openapi::read(openapi::Bundle::new(base(), document)))
    {
        assert!(
            api.operations
                .iter()
                .all(|operation| !operation.name().contains(is_unprintable))
        );
    }
    assert!(
        linkset::parse(bytes)
            .iter()
            .flat_map(|linkset| &linkset.links)
            .all(|(_, target)| !target.is_empty())
    );
    for manifest in manifests::PATHS
        .iter()
        .filter_map(|(protocol, _)| manifests::parse(*protocol, bytes).ok())
    {
        assert!(
            manifest
                .faults
                .iter()
                .chain(&manifest.warnings)
                .all(|message| !message.contains(is_unprintable))
        );
    }
}

pub fn markdown(bytes: &[u8]) {
    let text = encoding::decode(bytes, None);
    // A title and a list of our own go before the text and take nothing from it.
    let (alone, extended) = (
        llms_txt::parse(&text),
        llms_txt::parse(&format!("# Title\n\n[first](/first)\n\n{text}")),
    );
    assert!(extended.has_title && extended.links[0] == "/first");
    assert!(extended.truncated || extended.links[1..] == alone.links);
    assert!(instructions::role_prompt(&text).is_none_or(|line| !line.contains('\n')));
}

pub fn policy(bytes: &[u8]) {
    match crate::policy::Policy::parse(&String::from_utf8_lossy(bytes), "readygate.toml") {
        Ok(policy) => assert_eq!(crate::policy::loosened(&policy, &policy), [""; 0]),
        Err(shown) => assert!(shown.starts_with("error")),
    }
}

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
