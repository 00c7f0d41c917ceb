//! What is kept of a page for the checks, so that its body and text can be dropped. A fact that needs the headers or the whole page is added here.

use url::Url;

use super::served_page::Served;
use crate::crawl::Scope;
use crate::crawl::evidence::{MarkdownFacts, MirrorFile, Negotiation};
use crate::crawl::links::misdirected::MisdirectedLink;
use crate::crawl::links::page_links::PageLinks;
use crate::crawl::links::resolver::element_named;
use crate::crawl::session::Session;
use crate::extract::MAX_KEPT;
use crate::extract::content::{garbled, hidden_instruction, is_complete, shows_date};
use crate::extract::declared::{DeclaredFacts, declared_facts};
use crate::extract::extent::Extent;
use crate::extract::headings::{HeadingFault, h1s, heading_faults};
pub use crate::extract::offers::PriceFault;
use crate::extract::offers::price_faults;
use crate::hosts::PASSWORD_HEADER;
use crate::parse::html::{Document, Form, Marks, Size, Targets, ToolForm, Zone, forbids_indexing};
use crate::parse::json_ld;
use crate::reading::StoredText;
use crate::util::thresholds::SENTENCE;
use crate::web::page_path;

/// One canonical is right, and two show a conflict.
const CANONICALS_KEPT: usize = 4;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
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
    pub misdirected_links: Vec<MisdirectedLink>,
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
    pub hidden_instruction: Option<(String, String)>,
    pub extent: Extent,

    pub targets: Targets,
    /// The fragments of its links to itself that name nothing.
    pub dead_fragments: Vec<String>,
    pub links_to_llms_txt: bool,
    /// These four are filled in once its Markdown has been looked for.
    #[serde(skip)]
    pub text: StoredText,
    pub mirror: Option<Box<MirrorFile>>,
    pub markdown: Option<Box<MarkdownFacts>>,
    pub negotiation: Negotiation,
    #[serde(skip)]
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
    pub fn of(page: &Served, path: &str, session: &Session) -> (Self, PageLinks) {
        let (scope, wanted) = (&session.scope, &session.wanted);
        let (links, misdirected_links) = page.links(session);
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
            misdirected_links,
            links_within_the_site: !links.is_empty(),
            translations: translations(page, scope),
            runs_scripts: document.runs_scripts,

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
            shows_date: is_article && shows_date(document),
            cites_source: is_article && cites_source(page, scope),
            offers_contact: document.anchors.iter().any(|anchor| {
                anchor.href.starts_with("mailto:") || anchor.href.starts_with("tel:")
            }),
            tool_forms: document.tool_forms.clone(),
            forms: forms(page, path, scope),
            hidden_instruction: hidden_instruction(document)
                .map(|(place, words)| (place.into(), words)),
            extent: Extent::of(document),

            targets: document.targets.clone(),
            dead_fragments: dead_fragments(document),
            links_to_llms_txt: links_to_llms_txt(page),
            declared: declared_facts(document, path, wanted).map(Box::new),
            ..Self::default()
        };
        (facts, links)
    }

    pub fn is_thin(&self) -> bool {
        (self.content.characters as usize) < SENTENCE
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Canonical {
    pub url: Url,
    pub is_relative: bool,
    pub in_head: bool,
    pub among_the_content: bool,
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
            among_the_content: false,
            line: None,
        });
    let in_page = page.document.links_with("canonical").filter_map(|link| {
        let url = page.base.join(&link.href).ok()?;
        Some(Canonical {
            url,
            is_relative: !link.href.contains("//"),
            in_head: link.in_head,
            among_the_content: link.among_the_content,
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
