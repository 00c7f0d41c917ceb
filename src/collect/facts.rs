//! Reduces a parsed page to the facts that checks need, so that its body and text can be dropped.

use std::cell::LazyCell;
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::Scope;
use super::evidence::{Canonical, DeclaredFacts, HeadingFault, PageFacts, PriceFault};
use crate::common::expectations::Expectations;
use crate::common::page_path;
use crate::common::text::{fold, mentions, pattern};
use crate::fetch::Head;
use crate::parse::html::{Document, Zone, forbids_indexing};
use crate::parse::instructions;
use crate::parse::link_header::{self, Links};
use crate::parse::media_type::MediaType;
use crate::parse::prices::{self, Shown};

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
const MAX_KEPT: usize = 50;

/// A year beside a day or a month, in digits or in any language's words.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:19|20)[0-9]{2} ?[-/.年년] ?[01]?[0-9]|[0-9]{1,2}[./-] ?[0-9]{1,2}[./-] ?(?:19|20)[0-9]{2}|[0-9]{1,2}(?:[.,]|st|nd|rd|th)? (?:de )?[^ 0-9\n]{3,12},? (?:de )?(?:19|20)[0-9]{2}|[A-Za-z]{3,9}\.? [0-9]{1,2}(?:st|nd|rd|th)?, (?:19|20)[0-9]{2}|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* (?:19|20)[0-9]{2}|令和[0-9元]{1,2}年",
    )
});

/// A parsed page with its headers.
pub struct Served<'a> {
    pub head: &'a Head,
    pub document: &'a Document,
    pub header_links: Links,
    /// What relative URLs in the page resolve against.
    pub base: Url,
}

/// A link to one of the site's pages.
pub struct PageLink {
    pub path: String,
    /// It has no query and no `nofollow`.
    pub crawlable: bool,
}

impl<'a> Served<'a> {
    pub fn new(head: &'a Head, document: &'a Document) -> Self {
        let base = document
            .base
            .as_ref()
            .and_then(|base| head.url.join(base).ok())
            .unwrap_or_else(|| head.url.clone());
        Self {
            head,
            document,
            header_links: link_header::parse(head.all("link"), &head.url),
            base,
        }
    }

    /// The targets of a relation, those in the header first and marked so.
    pub fn advertised(
        &self,
        rel: &str,
        wanted_type: impl Fn(&MediaType) -> bool,
    ) -> Vec<(Url, bool)> {
        let fits = |media_type: Option<&str>| {
            wanted_type(&MediaType::parse(media_type.unwrap_or_default()))
        };
        // An `anchor` makes the link one about another resource.
        let about_this = |link: &&link_header::Link| {
            link.param("anchor").is_none_or(|anchor| {
                self.head
                    .url
                    .join(anchor)
                    .is_ok_and(|url| url == self.head.url)
            })
        };
        let in_header = self
            .header_links
            .links
            .iter()
            .filter(|link| link.rel == rel && fits(link.param("type")))
            .filter(about_this);
        let in_page = self
            .document
            .links_with(rel)
            .filter(|link| fits(link.media_type.as_deref()))
            .filter_map(|link| self.base.join(&link.href).ok());
        let mut targets: Vec<(Url, bool)> = Vec::new();
        for (url, from_header) in in_header
            .map(|link| (link.target.clone(), true))
            .chain(in_page.map(|url| (url, false)))
            .take(MAX_KEPT)
        {
            if !targets.iter().any(|(known, _)| *known == url) {
                targets.push((url, from_header));
            }
        }
        targets
    }

    pub fn markdown_alternates(&self) -> Vec<(Url, bool)> {
        self.advertised("alternate", MediaType::is_markdown)
    }

    pub fn page_links(&self, scope: &Scope) -> Vec<PageLink> {
        let on_target = self.base.origin() == scope.base.origin();
        let link = |href: &str, nofollow: bool| {
            // Most links are plain paths, for which building a URL would be most of the work of a scan.
            let is_plain = |byte: u8| {
                byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b'-' | b'_' | b'.')
            };
            let plain = (on_target
                && href.starts_with('/')
                && href.bytes().all(is_plain)
                && !href.starts_with("//")
                && !href.contains("/."))
            .then(|| scope.page_at_path(href));
            if let Some(Some(path)) = plain {
                return Some(PageLink {
                    path,
                    crawlable: !nofollow,
                });
            }
            let url = self.base.join(href).ok()?;
            Some(PageLink {
                path: scope.page_at(&url)?,
                crawlable: !nofollow && url.query().is_none(),
            })
        };
        self.document
            .anchors
            .iter()
            .filter_map(|anchor| link(&anchor.href, anchor.nofollow || self.document.nofollow))
            .collect()
    }

    pub fn facts(&self, path: &str, scope: &Scope, wanted: &Expectations) -> PageFacts {
        let document = self.document;
        let is_article = document.json_ld.article.is_some();
        let h1s = || {
            document
                .headings
                .iter()
                .filter(|heading| heading.rank == 1 && !heading.text.is_empty())
        };
        // A hidden copy, as for another screen size, is not a second H1.
        let shown_h1s: Vec<u32> = h1s()
            .filter(|heading| matches!(heading.zone, Zone::Main | Zone::Body | Zone::Navigation))
            .map(|heading| heading.line)
            .take(MAX_KEPT)
            .collect();
        PageFacts {
            title: document.title.clone(),
            content: document.content,
            runs_scripts: document.runs_scripts,
            like_control: false,
            header_noindex: self.head.all("x-robots-tag").any(forbids_indexing),
            meta_noindex: document.noindex,
            canonicals: self.canonicals(),
            h1_lines: if shown_h1s.is_empty() {
                h1s().map(|heading| heading.line).take(1).collect()
            } else {
                shown_h1s
            },
            heading_fault: heading_fault(document),
            has_summary: document.has_description || document.has_opening_paragraph,
            json_ld: document.json_ld.summary(),
            price_fault: price_fault(document),
            undescribed_images: document
                .first_undescribed_image
                .clone()
                .map(|(line, source)| (document.undescribed_images, line, source)),
            shows_date: is_article
                && (document.has_time || DATE.is_match(&document.text.visible())),
            cites_source: is_article && self.cites_source(scope),
            offers_contact: document.anchors.iter().any(|anchor| {
                anchor.href.starts_with("mailto:") || anchor.href.starts_with("tel:")
            }),
            tool_forms: document.tool_forms.iter().take(MAX_KEPT).cloned().collect(),
            hidden_instruction: hidden_instruction(document),
            mirror: None,
            declared: declared_facts(document, path, wanted).map(Box::new),
        }
    }

    fn canonicals(&self) -> Vec<Canonical> {
        let in_header = self
            .header_links
            .links
            .iter()
            .filter(|link| link.rel == "canonical")
            .map(|link| Canonical {
                url: link.target.clone(),
                is_relative: link.target.origin() == self.head.url.origin(),
                in_head: true,
                line: None,
            });
        let in_page = self.document.links_with("canonical").filter_map(|link| {
            Some(Canonical {
                url: self.base.join(&link.href).ok()?,
                is_relative: !link.href.contains("//"),
                in_head: link.in_head,
                line: Some(link.line),
            })
        });
        let mut canonicals: Vec<Canonical> = in_page.chain(in_header).take(4).collect();
        canonicals
            .iter_mut()
            .for_each(|canonical| canonical.url.set_fragment(None));
        canonicals.shrink_to_fit();
        canonicals
    }

    fn cites_source(&self, scope: &Scope) -> bool {
        let is_external = |href: &str| {
            self.base
                .join(href)
                .is_ok_and(|url| url.scheme().starts_with("http") && scope.locate(&url).is_none())
        };
        self.document.has_citation
            || self
                .document
                .json_ld
                .article
                .is_some_and(|article| article.citation)
            || self
                .document
                .anchors
                .iter()
                .any(|anchor| anchor.in_content && is_external(&anchor.href))
    }
}

fn heading_fault(document: &Document) -> Option<HeadingFault> {
    let content_zone = if document.has_main {
        Zone::Main
    } else {
        Zone::Body
    };
    let mut previous = None;
    document
        .headings
        .iter()
        .filter(|heading| heading.zone == content_zone)
        .find_map(|heading| {
            let (line, from) = (heading.line, previous.replace(heading.rank));
            // Generators append a permalink sign.
            let words = heading.text.trim_matches(|c: char| !c.is_alphanumeric());
            match from {
                _ if words.is_empty() => Some(HeadingFault::Empty { line }),
                _ if GENERIC_HEADINGS
                    .iter()
                    .any(|generic| generic.eq_ignore_ascii_case(words)) =>
                {
                    Some(HeadingFault::Generic {
                        line,
                        text: heading.text.clone(),
                    })
                }
                Some(from) if heading.rank > from + 1 => Some(HeadingFault::Skipped {
                    line,
                    from,
                    to: heading.rank,
                }),
                _ => None,
            }
        })
}

fn price_fault(document: &Document) -> Option<PriceFault> {
    let marked_up = &document.json_ld.prices;
    if let Some(malformed) = marked_up
        .iter()
        .find(|price| prices::marked_up_value(price).is_none())
    {
        return Some(PriceFault::Malformed(malformed.clone()));
    }
    marked_up.first()?;
    // A price on a tab that is not open, such as the yearly plan, is shown too.
    let shown = Shown::read(&document.text.joined(|_| true));
    let parted = LazyCell::new(|| {
        document
            .text
            .parted()
            .map(|text| Shown::read(&text.joined(|_| true)))
            .unwrap_or_default()
    });
    let is_shown = |price: &&String| {
        prices::marked_up_value(price)
            .is_some_and(|value| shown.includes(value) || parted.includes(value))
    };
    let unshown = marked_up.iter().find(|price| !is_shown(price))?;
    // A shop marks up every variant, and shows the price of the one that is chosen.
    let has_variants = document.offers_a_choice || document.json_ld.types.contains("ProductGroup");
    let is_excused = has_variants && marked_up.iter().any(|price| is_shown(&price));
    (!is_excused).then(|| PriceFault::NotShown {
        marked_up: unshown.clone(),
        shown: shown.prices.clone(),
    })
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
    let (present, missing_terms): (Vec<String>, _) = wishes
        .iter()
        .flat_map(|page| page.terms.iter().cloned())
        .partition(|term| mentions(&text, term));
    Some(DeclaredFacts {
        missing_text: wishes
            .iter()
            .flat_map(|page| &page.text)
            .filter(|claim| !mentions(&text, claim))
            .cloned()
            .collect(),
        missing_terms,
        undefined_terms: present
            .into_iter()
            .filter(|term| !mentions(&definitions, term))
            .collect(),
        unanswered: questions
            .iter()
            .filter(|question| !question.expect.iter().any(|answer| mentions(&text, answer)))
            .map(|question| question.ask.clone())
            .collect(),
        text: (!questions.is_empty()).then_some(visible),
    })
}
