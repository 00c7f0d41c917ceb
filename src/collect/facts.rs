//! What is kept of a page for the checks, so that its body and text can be dropped. A new fact is added here.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::Scope;
use super::evidence::{MarkdownFacts, MirrorFile, Negotiation};
use super::extent::{self, Extent};
pub use super::offers::PriceFault;
use super::offers::price_faults;
use super::page_links::PageLinks;
use super::resolver::element_named;
use super::served::Served;
use super::session::Session;
use super::strays::Stray;
use crate::expectations::{Expectations, Question};
use crate::hosts::PASSWORD_HEADER;
use crate::parse::html::{
    Document, Form, Heading, Marks, Size, Targets, ToolForm, Zone, forbids_indexing,
};
use crate::parse::{instructions, json_ld};
use crate::reading::{BlockKind, StoredText};
use crate::text::{byte_pattern, fold, mentions, pattern};
use crate::thresholds::SENTENCE;
use crate::web::page_path;
use crate::web::readers::Limit;

const GENERIC_HEADINGS: &[&str] = &[
    "details",
    "more",
    "info",
    "misc",
    "untitled",
    "heading",
    "title",
    "section",
    "click here",
    "read more",
    "mehr",
    "más",
    "詳細",
];

/// Values of one kind that are kept of a page, where they give only advice. More would cost memory on every page.
const MAX_KEPT: usize = 50;
/// One canonical is right, and two show a conflict.
const CANONICALS_KEPT: usize = 4;

/// A year beside a day or a month, in digits or in any language's words.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:19|20)[0-9]{2} ?[-/.年년] ?[01]?[0-9]|[0-9]{1,2}[./-] ?[0-9]{1,2}[./-] ?(?:19|20)[0-9]{2}|[0-9]{1,2}(?:[.,]|st|nd|rd|th)? (?:de )?[^ 0-9\n]{3,12},? (?:de )?(?:19|20)[0-9]{2}|[A-Za-z]{3,9}\.? [0-9]{1,2}(?:st|nd|rd|th)?, (?:19|20)[0-9]{2}|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* (?:19|20)[0-9]{2}|令和[0-9元]{1,2}年",
    )
});

#[derive(Clone, Debug, Default)]
pub struct PageFacts {
    /// The limit beyond which a part of it was not kept.
    pub beyond_limit: Option<String>,
    pub title: String,
    pub content: Size,
    pub content_zone: Zone,
    /// For each selector of `[reading]`, whether it names anything on the page.
    pub matched_selectors: Vec<bool>,
    pub marks: Marks,
    /// However short, it looks like all that its author wrote, and not like a shell.
    pub is_complete: bool,
    /// The first characters that look like UTF-8 read in another encoding.
    pub garbled: Option<String>,
    pub strays: Vec<Stray>,
    pub links_within_the_site: bool,
    /// The pages that it names as its translations.
    pub translations: Vec<String>,
    pub runs_scripts: bool,
    /// It is the page that a made-up path gets.
    pub like_control: bool,
    pub header_noindex: bool,
    /// It has the `Basic-Auth` header, which Netlify takes for a password and does not send.
    pub has_password_rule: bool,
    /// The line of a robots meta tag that forbids indexing.
    pub meta_noindex: Option<u32>,
    pub canonicals: Vec<Canonical>,
    /// The line of each H1 that has text.
    pub h1_lines: Vec<u32>,
    pub second_h1: Option<String>,
    pub heading_faults: Vec<HeadingFault>,
    pub has_summary: bool,
    pub json_ld: json_ld::Summary,
    pub price_faults: Vec<PriceFault>,
    pub shows_date: bool,
    pub cites_source: bool,
    pub offers_contact: bool,
    pub tool_forms: Vec<ToolForm>,
    /// Each `action` is a path, if it is on the site.
    pub forms: Vec<Form>,
    /// Where it is hidden, and its words.
    pub hidden_instruction: Option<(&'static str, String)>,
    pub extent: Extent,
    /// The key of its first heading.
    pub title_key: Option<u64>,
    pub targets: Targets,
    /// The fragments of its links to itself that name nothing.
    pub dead_fragments: Vec<String>,
    pub links_to_llms_txt: bool,
    /// These four are filled in once its Markdown has been looked for.
    pub text: StoredText,
    pub mirror: Option<Box<MirrorFile>>,
    pub markdown: Option<Box<MarkdownFacts>>,
    pub negotiation: Negotiation,
    pub declared: Option<Box<DeclaredFacts>>,
}

impl PageFacts {
    /// The page's mirror, if asking for it gave Markdown.
    pub fn working_mirror(&self) -> Option<&MirrorFile> {
        self.mirror
            .as_deref()
            .filter(|mirror| mirror.file.found().is_some())
    }

    /// What needs another request, the mirror and the likeness to a made-up path, is left for the caller.
    pub(super) fn of(page: &Served, path: &str, session: &Session) -> (Self, PageLinks) {
        let (scope, wanted) = (&session.scope, &session.wanted);
        let (links, strays) = page.links(session);
        let document = page.document;
        let (is_article, h1s) = (document.json_ld.article.is_some(), h1s(document));
        let facts = Self {
            beyond_limit: document.beyond_limit().or_else(|| links.beyond_limit()),
            title: document.title.clone(),
            content: document.content,
            content_zone: document.content_zone,
            matched_selectors: document.matched_selectors.clone(),
            marks: document.marks.clone(),
            is_complete: is_complete(document),
            garbled: garbled(document),
            strays,
            links_within_the_site: !links.is_empty(),
            translations: translations(page, scope),
            runs_scripts: document.runs_scripts,
            like_control: false,
            header_noindex: page.head.all("x-robots-tag").any(forbids_indexing),
            has_password_rule: page.head.header(PASSWORD_HEADER).is_some(),
            meta_noindex: document.noindex,
            canonicals: canonicals(page),
            h1_lines: h1s.iter().map(|heading| heading.line).collect(),
            second_h1: h1s.get(1).map(|heading| heading.text.clone()),
            heading_faults: heading_faults(document),
            has_summary: document.has_description || document.has_opening_paragraph,
            json_ld: document.json_ld.summary(),
            price_faults: price_faults(document),
            shows_date: is_article
                && (document.marks.has_time || DATE.is_match(&document.text.visible())),
            cites_source: is_article && cites_source(page, scope),
            offers_contact: document.anchors.iter().any(|anchor| {
                anchor.href.starts_with("mailto:") || anchor.href.starts_with("tel:")
            }),
            tool_forms: document.tool_forms.clone(),
            forms: forms(page, path, scope),
            hidden_instruction: hidden_instruction(document),
            extent: Extent::of(document),
            title_key: document.main.reading.title().map(|title| title.key),
            targets: document.targets.clone(),
            dead_fragments: dead_fragments(document),
            links_to_llms_txt: links_to_llms_txt(page),
            text: StoredText::default(),
            mirror: None,
            markdown: None,
            negotiation: Negotiation::default(),
            declared: declared_facts(document, path, wanted).map(Box::new),
        };
        (facts, links)
    }

    pub fn is_thin(&self) -> bool {
        (self.content.characters as usize) < SENTENCE
    }
}

#[derive(Clone, Debug)]
pub struct Canonical {
    pub url: Url,
    pub is_relative: bool,
    pub in_head: bool,
    /// None for one in the `Link` header.
    pub line: Option<u32>,
}

impl Canonical {
    /// A relative canonical is named by its path, so that no preview's host shows.
    pub fn written(&self, scope: &Scope) -> String {
        if self.is_relative {
            scope.label(&self.url)
        } else {
            self.url.to_string()
        }
    }
}

fn canonicals(page: &Served) -> Vec<Canonical> {
    let in_header = page
        .header_links
        .links
        .iter()
        .filter(|link| link.rel == "canonical")
        .map(|link| Canonical {
            url: link.target.clone(),
            is_relative: link.target.origin() == page.head.url.origin(),
            in_head: true,
            line: None,
        });
    let in_page = page.document.links_with("canonical").filter_map(|link| {
        let url = page.base.join(&link.href).ok()?;
        Some(Canonical {
            url,
            is_relative: !link.href.contains("//"),
            in_head: link.in_head,
            line: Some(link.line),
        })
    });
    let mut canonicals: Vec<Canonical> = in_page.chain(in_header).take(CANONICALS_KEPT).collect();
    canonicals
        .iter_mut()
        .for_each(|canonical| canonical.url.set_fragment(None));
    canonicals.shrink_to_fit();
    canonicals
}

fn h1s(document: &Document) -> Vec<&Heading> {
    let all = || {
        document
            .headings
            .iter()
            .filter(|heading| heading.rank == 1 && !heading.text.is_empty())
    };
    // A hidden copy, as for another screen size, is not a second H1.
    let shown: Vec<&Heading> = all()
        .filter(|heading| matches!(heading.zone, Zone::Main | Zone::Body | Zone::Navigation))
        .take(MAX_KEPT)
        .collect();
    if shown.is_empty() {
        all().take(1).collect()
    } else {
        shown
    }
}

fn dead_fragments(document: &Document) -> Vec<String> {
    // With a `<base>`, a bare fragment names a place on another page.
    let named = document
        .own_fragments
        .iter()
        .filter(|_| document.base.is_none())
        .filter_map(|fragment| element_named(fragment));
    let mut dead: Vec<String> = named
        .filter(|id| !document.targets.has(id))
        .map(Into::into)
        .collect();
    dead.sort_unstable();
    dead.dedup();
    dead.truncate(MAX_KEPT);
    dead
}

fn links_to_llms_txt(page: &Served) -> bool {
    let document = page.document;
    let in_header = page
        .header_links
        .links
        .iter()
        .map(|link| link.target.path());
    let in_page = document
        .links
        .iter()
        .map(|link| link.href.as_str())
        .chain(document.anchors.iter().map(|anchor| anchor.href));
    in_header
        .chain(in_page)
        .any(|href| href.ends_with("llms.txt"))
}

fn translations(page: &Served, scope: &Scope) -> Vec<String> {
    let links = page
        .document
        .links_with("alternate")
        .filter(|link| link.has_language)
        .take(MAX_KEPT);
    links
        .filter_map(|link| scope.page_at(&page.base.join(&link.href).ok()?))
        .collect()
}

/// An accented letter or a typographic mark in UTF-8, read as Windows-1252; or bytes that were no text at all.
static GARBLED: LazyLock<regex::bytes::Regex> =
    LazyLock::new(|| byte_pattern(r"Ã[\u{A1}-\u{BF}]|â€[™œ“”˜¦]|ã[ƒ‚]|\u{FFFD}"));

/// A heading, with links to choose from or with nothing that waits for a script.
fn is_complete(document: &Document) -> bool {
    let links = document.anchors.iter().filter(|anchor| anchor.in_content);
    !document.headings.is_empty()
        && (links.count() > 1 || !document.marks.mount_zones.contains(&document.content_zone))
}

fn garbled(document: &Document) -> Option<String> {
    let mut found = document
        .text
        .parts(|zone| zone == document.content_zone)
        .flat_map(|part| GARBLED.find_iter(part));
    let first = found.next()?;
    // A page about encodings quotes one or two. A page that is garbled is so throughout.
    found
        .nth(1)
        .map(|_| String::from_utf8_lossy(first.as_bytes()).into_owned())
}

#[derive(Clone, Debug)]
pub enum HeadingFault {
    Empty {
        line: u32,
    },
    Generic {
        line: u32,
        text: String,
    },
    Skipped {
        line: u32,
        text: String,
        from: u8,
        to: u8,
    },
    /// Several tabs have it, and nothing in it says which.
    SameInTabs {
        text: String,
    },
}

fn heading_faults(document: &Document) -> Vec<HeadingFault> {
    let content_zone = if document.has_main {
        Zone::Main
    } else {
        Zone::Body
    };
    let (mut faults, mut previous_rank) = (Vec::new(), None);
    for heading in document
        .headings
        .iter()
        .filter(|heading| heading.zone == content_zone)
    {
        let (line, text) = (heading.line, || heading.text.clone());
        // Generators append a permalink sign.
        let words = heading.text.trim_matches(|c: char| !c.is_alphanumeric());
        if words.is_empty() {
            faults.push(HeadingFault::Empty { line });
        } else if GENERIC_HEADINGS
            .iter()
            .any(|generic| generic.eq_ignore_ascii_case(words))
        {
            faults.push(HeadingFault::Generic { line, text: text() });
        }
        if let Some(from) = previous_rank
            .replace(heading.rank)
            .filter(|from| heading.rank > from + 1)
        {
            faults.push(HeadingFault::Skipped {
                line,
                text: text(),
                from,
                to: heading.rank,
            });
        }
    }
    faults.extend(same_in_tabs(document));
    faults.truncate(MAX_KEPT);
    faults.shrink_to_fit();
    faults
}

fn same_in_tabs(document: &Document) -> Option<HeadingFault> {
    let (reading, mut seen) = (&document.main.reading, std::collections::HashSet::new());
    let mut in_tabs = reading
        .blocks
        .iter()
        .filter(|block| block.traits.in_tab && block.kind() == BlockKind::Heading);
    let repeated = in_tabs.find(|heading| !seen.insert(heading.key))?;
    Some(HeadingFault::SameInTabs {
        text: reading.opening(repeated, 100),
    })
}

fn forms(page: &Served, path: &str, scope: &Scope) -> Vec<Form> {
    let mut forms = page.document.forms.usable();
    for form in &mut forms {
        let url = form
            .action
            .take()
            .and_then(|action| page.base.join(&action).ok());
        let name = |url: Url| {
            scope
                .page_at(&url)
                .unwrap_or_else(|| crate::fetch::without_credentials(&url).into())
        };
        form.action = url.map(name).filter(|action| {
            page_path::key(action) != page_path::key(path) || form.fields.is_empty()
        });
    }
    forms
}

fn cites_source(page: &Served, scope: &Scope) -> bool {
    let document = page.document;
    let is_external = |href: &str| {
        page.base
            .join(href)
            .is_ok_and(|url| url.scheme().starts_with("http") && scope.locate(&url).is_none())
    };
    document.marks.has_citation
        || document
            .json_ld
            .article
            .is_some_and(|article| article.citation)
        || document
            .anchors
            .iter()
            .any(|anchor| anchor.in_content && is_external(anchor.href))
}

fn hidden_instruction(document: &Document) -> Option<(&'static str, String)> {
    let in_element = || {
        instructions::injected_instruction(&document.text.joined(|zone| zone == Zone::Hidden))
            .map(|text| ("a hidden element", text))
    };
    let in_comment =
        || instructions::injected_instruction(&document.comments).map(|text| ("a comment", text));
    in_element().or_else(in_comment).or_else(|| {
        instructions::invisible_text(document.text.since(0)).map(|text| ("invisible Unicode", text))
    })
}

/// How a page compares with what the policy declares for it.
#[derive(Clone, Debug, Default)]
pub struct DeclaredFacts {
    pub missing_text: Vec<String>,
    pub missing_terms: Vec<String>,
    pub undefined_terms: Vec<String>,
    /// Questions whose expected answer is not on the page.
    pub unanswered: Vec<Question>,
    /// Declared phrases and answers that stand where agents have stopped reading.
    pub beyond_reach: Vec<(String, &'static Limit)>,
    /// Kept only for a page that has questions.
    pub text: Option<String>,
}

fn declared_facts(document: &Document, path: &str, wanted: &Expectations) -> Option<DeclaredFacts> {
    let wishes: Vec<_> = wanted
        .for_page(path)
        .filter(|page| !page.text.is_empty() || !page.terms.is_empty())
        .collect();
    let questions: Vec<_> = wanted
        .questions
        .iter()
        .filter(|question| page_path::key(&question.page) == page_path::key(path))
        .collect();
    if wishes.is_empty() && questions.is_empty() {
        return None;
    }
    let visible = document.text.visible();
    let text = document.text.parted().map_or_else(
        || fold(&visible),
        |parted| fold(&format!("{visible}\n{}", parted.visible())),
    );
    let definitions = fold(&format!(
        "{}\n{}",
        document.definitions,
        document.json_ld.defined_terms.join("\n")
    ));

    let (phrases, terms) = (
        wishes.iter().flat_map(|page| &page.text),
        wishes.iter().flat_map(|page| &page.terms),
    );
    let (present_terms, missing_terms): (Vec<String>, _) =
        terms.cloned().partition(|term| mentions(&text, term));
    let is_answered =
        |question: &Question| question.expect.iter().any(|answer| mentions(&text, answer));
    let alternatives = phrases
        .clone()
        .map(std::slice::from_ref)
        .chain(questions.iter().map(|question| &question.expect[..]));
    Some(DeclaredFacts {
        beyond_reach: alternatives
            .filter_map(|any_of| extent::limit_before(&document.main.reading, any_of))
            .collect(),
        missing_text: phrases
            .filter(|phrase| !mentions(&text, phrase))
            .cloned()
            .collect(),
        missing_terms,
        undefined_terms: present_terms
            .into_iter()
            .filter(|term| !mentions(&definitions, term))
            .collect(),
        unanswered: questions
            .iter()
            .copied()
            .filter(|question| !is_answered(question))
            .cloned()
            .collect(),
        text: (!questions.is_empty()).then_some(visible),
    })
}
