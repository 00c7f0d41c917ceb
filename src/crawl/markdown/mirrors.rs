//! A page's Markdown: finding it, and holding it against the page while both are in memory.

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use url::Url;

use super::mirror_patterns::Hints;
use super::negotiation::Negotiated;
use crate::crawl::evidence::{
    Fetched, MarkdownFacts, MirrorFile, Missing, PageFacts, Source, State, Unread,
};
use crate::crawl::links::misdirected::{MisdirectedLink, MisdirectedLinks};
use crate::crawl::pages::frontier;
use crate::crawl::session::{Expect, Session};
use crate::extract::extent;
use crate::parse::html::Main;
use crate::parse::markdown::{self, Link};
use crate::parse::media_type::MediaType;
use crate::reading::{BlockKind, Flaw, PageText, Parity, Reading, StoredText};
use crate::util::encoding;
use crate::util::limits::{BLOCKS_PER_PAGE, LINKS_PER_PAGE, PAGE_BYTES, first_reached};
use crate::util::thresholds::SENTENCE;
use crate::util::thresholds::is_nearly_all;
use crate::web::page_path::last_segment;

/// What is held of a page until its Markdown has been read.
pub struct ParsedPage {
    pub main: Main,
    pub is_home: bool,
    pub advertised: Option<Url>,
}

/// One Markdown form of a page, compared with it.
struct Form {
    facts: MarkdownFacts,
    parity: Parity,
    reading: Reading,
    /// The paths of the site that it links to.
    links: Vec<String>,
}

impl Form {
    fn badness(&self) -> (bool, usize, usize) {
        (
            self.facts.flaw.is_some() || self.facts.is_garbled,
            self.facts.conflicts.len(),
            self.parity.lacking,
        )
    }
}

/// The places to try, in their order.
pub fn candidates(advertised: Option<&Url>, page: &Url, hints: &Hints) -> Vec<(Source, Url)> {
    if let Some(url) = advertised {
        return vec![(Source::Advertised, url.clone())];
    }
    let mut candidates: Vec<(Source, Url)> = hints
        .named
        .iter()
        .map(|url| (Source::Named, url.clone()))
        .collect();
    for url in hints.patterns.iter().map(|pattern| pattern.url(page)) {
        if candidates.iter().all(|(_, known)| *known != url) {
            candidates.push((Source::Guessed, url));
        }
    }
    candidates
}

/// A page's mirror as it was served, or why there is none.
pub struct FetchedMirror {
    pub file: Fetched<Bytes>,
    pub source: Source,
}

/// The first candidate that is there. Failing that, the one that says most of why there is none.
pub async fn fetch(
    session: &Session,
    candidates: Vec<(Source, Url)>,
    was_asked_for: bool,
) -> Option<FetchedMirror> {
    let expect = Expect {
        keep: was_asked_for,
        light: true,
        ..Expect::large(PAGE_BYTES)
    };
    let mut telling = None;
    for (source, url) in candidates {
        let file = session
            .file_with_body(&url, expect, |body, _| Ok(body.clone()))
            .await;
        if file.found().is_some() {
            return Some(FetchedMirror { file, source });
        }
        let says_nothing = source == Source::Guessed
            && matches!(
                file.state,
                State::Elsewhere | State::Unknown(Unread::Disallowed(_))
            );
        if !says_nothing && (telling.is_none() || file.is_unknown()) {
            telling = Some(FetchedMirror { file, source });
        }
    }
    telling
}

/// Fills in the page's mirror, its negotiation and its stored text. Also gives the paths that its Markdown links to.
pub fn complete(
    session: &Session,
    mut facts: PageFacts,
    page: ParsedPage,
    served: Option<FetchedMirror>,
    negotiated: Negotiated,
) -> (PageFacts, Vec<String>) {
    let (mirror, of_file) = served
        .map(|served| read_file(session, &page, served))
        .unzip();
    let of_answer = negotiated.markdown.map(|answer| {
        let form = compare(
            session,
            &page,
            &answer.head.url,
            &answer.body,
            &answer.head.media_type(),
        );
        Form {
            facts: MarkdownFacts {
                is_negotiated: true,
                ..form.facts
            },
            ..form
        }
    });
    // Agents get either, so the page is as good as the worse of the two.
    let form = of_answer
        .into_iter()
        .chain(of_file.flatten())
        .max_by_key(Form::badness);
    let cutoff_in_mirror = form.as_ref().and_then(|form| form.parity.cutoff);
    let mut text = PageText {
        cutoffs: extent::cutoffs(&page.main.reading, cutoff_in_mirror),
        reading: page.main.reading,
        empty_elements: page.main.empty_elements,
        set_aside: page.main.set_aside,
        ..PageText::default()
    };
    let (markdown, links) = form
        .map(|form| {
            (text.mirror, text.presence) = (Some(form.reading), form.parity.presence);
            (Box::new(form.facts), form.links)
        })
        .unzip();
    facts.extent.measure_against_limits(&text);
    let facts = PageFacts {
        text: StoredText::store_for(&text, session.is_saved),
        mirror: mirror.map(Box::new),
        markdown,
        negotiation: negotiated.outcome,
        ..facts
    };
    (facts, links.unwrap_or_default())
}

fn read_file(
    session: &Session,
    page: &ParsedPage,
    served: FetchedMirror,
) -> (MirrorFile, Option<Form>) {
    let source = if page.advertised.is_some() {
        Source::Advertised
    } else {
        served.source
    };
    let file = served.file;
    let mut form = file
        .found()
        .map(|bytes| compare(session, page, &file.url, bytes, &file.media));
    // Some hosts answer any `.md` path with a message that there is no such page.
    let is_a_catch_all = source == Source::Guessed
        && form
            .take_if(|form| matches!(form.facts.flaw, Some(Flaw::ErrorText(_))))
            .is_some();
    let file = file.and_then(|_| {
        if is_a_catch_all {
            State::Missing(Missing::CatchAll)
        } else {
            State::Found(())
        }
    });
    (MirrorFile { file, source }, form)
}

fn compare(
    session: &Session,
    page: &ParsedPage,
    url: &Url,
    bytes: &[u8],
    media: &MediaType,
) -> Form {
    let source = encoding::decode(bytes, media.charset.as_deref());
    let reading = &page.main.reading;
    let markdown = markdown::parse_beside(&source, reading);
    let sizes = [
        (markdown.links.len(), LINKS_PER_PAGE, "links"),
        (
            markdown.mirror.reading.blocks.len(),
            BLOCKS_PER_PAGE,
            "blocks",
        ),
    ];
    let mut parity = Parity::of(reading, &markdown.mirror, &source, page.is_home);
    // llms.txt may stand in for the root's Markdown. That is no mirror gone wrong, only one that lacks the page.
    if last_segment(url.path()).starts_with("llms") && url.path().ends_with(".txt") {
        (parity.flaw, parity.foreign_title, parity.conflicts) = (None, None, Vec::new());
    }
    // A fence that is open in the page's own source is as wrong on the page.
    let is_on_the_page = |code: u64| {
        reading
            .blocks
            .iter()
            .any(|block| block.kind() == BlockKind::Code && block.key == code)
    };
    let open_fence = markdown
        .open_fences
        .iter()
        .find(|(_, code)| !is_on_the_page(*code));
    let has_little_ascii = has_little_ascii(bytes);
    let (links, misdirected_links) = follow(&markdown.links, url, session);
    let facts = MarkdownFacts {
        is_negotiated: false,
        beyond_limit: first_reached(sizes),
        flaw: parity.flaw.clone(),
        conflicts: std::mem::take(&mut parity.conflicts),
        is_reworded: parity.is_reworded,
        foreign_title: parity.foreign_title,
        component: markdown.mirror.component,
        open_fence: open_fence.map(|(line, _)| *line),
        characters: source.chars().count(),
        needs_charset: has_little_ascii && Encoding::for_bom(bytes).is_none(),
        is_garbled: has_little_ascii && is_garbled(bytes, &source, media),
        media: media.clone(),
        misdirected_links,
        relative_link: markdown
            .links
            .iter()
            .map(|link| &link.href)
            .find(|href| is_relative_path(href))
            .cloned(),
        names_llms_txt: source[..source.floor_char_boundary(2_000)].contains("llms.txt"),
    };
    Form {
        facts,
        parity,
        links,
        reading: markdown.mirror.reading,
    }
}

/// Whether the text would be unreadable in a wrong encoding. A few curly quotes or accents do not stop an agent.
fn has_little_ascii(bytes: &[u8]) -> bool {
    let in_chunk =
        |chunk: &[u8]| usize::from(chunk.iter().fold(0_u8, |sum, byte| sum + (byte >> 7)));
    let ascii = bytes.len() - bytes.chunks(128).map(in_chunk).sum::<usize>();
    !bytes.is_empty() && !is_nearly_all(ascii, bytes.len())
}

/// It is UTF-8 under another label, or another encoding under none.
fn is_garbled(bytes: &[u8], decoded: &str, media: &MediaType) -> bool {
    let label = media
        .charset
        .as_deref()
        .and_then(|label| Encoding::for_label(label.as_bytes()));
    let is_mislabelled = label.is_some_and(|label| label != UTF_8)
        && Encoding::for_bom(bytes).is_none()
        && std::str::from_utf8(bytes).is_ok();
    // A text that is cut, or that quotes a damaged character, has fewer than one in each sentence.
    is_mislabelled
        || decoded.matches(char::REPLACEMENT_CHARACTER).count() * SENTENCE > decoded.chars().count()
}

fn is_relative_path(href: &str) -> bool {
    !href.is_empty() && !href.starts_with(['/', '#', '?']) && !href.contains(':')
}

/// The paths of the site that the links lead to, sorted, and the links that are misdirected.
fn follow(links: &[Link], file: &Url, session: &Session) -> (Vec<String>, Vec<MisdirectedLink>) {
    let (mut resolver, mut misdirected_links) = (
        session.resolver(file),
        MisdirectedLinks::new(&session.scope),
    );
    let (mut paths, mut bytes) = (Vec::new(), 0);
    for link in links
        .iter()
        .filter(|link| !link.href.is_empty() && !link.href.starts_with('#'))
    {
        let lead = resolver.lead(&link.href);
        misdirected_links.of_markdown(link, &lead, file);
        if let Some(path) = lead.page.filter(|_| !lead.has_query && bytes <= PAGE_BYTES) {
            bytes += path.len();
            paths.push(path.to_owned());
        }
    }
    paths.sort_unstable();
    paths.dedup();
    paths.retain(|path| !frontier::is_an_asset(path));
    (paths, misdirected_links.found)
}

impl MirrorFile {
    pub fn advertised(&self) -> Option<&Fetched<()>> {
        (self.source == Source::Advertised).then_some(&self.file)
    }
}
