//! Pages, their Markdown, and llms.txt.

use crate::parse::html::{Document, Extent, Head, to_markdown};
use crate::parse::{instructions, llms_txt, prices};
use crate::reading::min_hash::MinHash;
use crate::reading::{Alignment, PageText, Parity, Reading, StoredText};
use crate::util::encoding;
use crate::util::text::is_unprintable;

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
    let page = Document::of_text(text, &[]).main.reading;
    for source in [
        &to_markdown(text, &[], Extent::MainContent, &str::to_owned),
        text,
    ] {
        let mirror = crate::parse::markdown::parse(source).mirror;
        let parity = Parity::of(&page, &mirror, source, false);
        assert_eq!(parity.presence.len(), page.blocks.len());
        // What is stored loads as it was, which is why a saved baseline gives a live one's verdict.
        let text = PageText {
            reading: page.clone(),
            mirror: Some(mirror.reading),
            presence: parity.presence,
            ..PageText::default()
        };
        let loaded = StoredText::store(&text).load();
        assert_eq!(hashes(&loaded.reading), hashes(&text.reading));
        assert_eq!(
            loaded.mirror.as_ref().map(hashes),
            text.mirror.as_ref().map(hashes)
        );
    }
}

/// Whatever a page's stored text inflates to, it is refused or can be compared.
pub fn stored_text(bytes: &[u8]) {
    use base64::Engine;
    let frame =
        base64::engine::general_purpose::STANDARD.encode(zstd::bulk::compress(bytes, 1).unwrap());
    let stored: StoredText = serde_json::from_value(frame.into()).unwrap();
    if StoredText::verify(&[("/", &stored)]).is_ok() {
        let text = stored.load();
        let alignment = Alignment::of(&text.reading, &text.mirror.clone().unwrap_or_default());
        assert_eq!(alignment.old.len(), text.reading.blocks.len());
        assert!(text.percent_beyond().iter().all(|percent| *percent <= 100));
        assert_eq!(
            stored.fingerprints().summary().digest,
            stored.summary().digest
        );
        assert!(
            text.reading
                .blocks
                .iter()
                .all(|block| !text.reading.shown(block, 60).contains('\u{1b}'))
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

fn hashes(reading: &Reading) -> Vec<u64> {
    reading.blocks.iter().map(|block| block.key).collect()
}

pub fn mirror(bytes: &[u8]) {
    let text = encoding::decode(bytes, None);
    let read = |source: &str| crate::parse::markdown::parse(source).mirror;
    let alone = read(&text);
    // Each block can be found by its place, and has something to compare.
    for block in &alone.reading.blocks {
        assert!(block.size() > 0 && block.at.source <= text.len());
        assert!(!alone.reading.opening(block, 60).contains(is_unprintable));
    }
    // A paragraph of our own before the text adds its block, and changes no other.
    let [plain, extended] = ["***\n\n", "***\n\nFirst\n\n***\n\n"]
        .map(|start| hashes(&read(&format!("{start}{text}")).reading));
    assert_eq!(plain, extended[1..]);
    // No text lacks or contradicts anything of itself.
    let parity = Parity::of(&alone.reading, &alone, &text, false);
    assert!(parity.flaw.is_some() || parity.lacking == 0 && parity.conflicts.is_empty());
    let min_hash = MinHash::of(alone.reading.all_letters());
    assert!(
        min_hash.values().is_empty() || MinHash::from(String::from(min_hash.clone())) == min_hash
    );
}

/// What `fix` adds where the head ends is in the head, and takes nothing from the page.
pub fn head(bytes: &[u8]) {
    let html = encoding::decode_markup(bytes, None);
    let (before, after) = html.split_at(Head::of(&html).end);
    let page = Document::of_text(&html, &[]);
    let added = Document::of_text(
        &format!("{before}<link rel=added-by-fix href=/a>{after}"),
        &[],
    );
    assert!(
        added.links_with("added-by-fix").any(|link| link.in_head),
        "{before:?} | {after:?}"
    );
    assert_eq!(
        (hashes(&added.main.reading), added.title),
        (hashes(&page.main.reading), page.title)
    );
}
