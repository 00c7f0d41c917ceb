//! What was seen of the Markdown that a site offers: mirrors, negotiation, and the files around llms.txt.

use super::{Fetched, Unread};
use crate::crawl::MisdirectedLink;
use crate::parse::llms_txt::LlmsTxt;
use crate::parse::media_type::MediaType;
use crate::reading::Copied;
use crate::reading::{Conflict, Flaw};
use crate::util::spool::Span;
use crate::web::readers::Reader;
use url::Url;

/// How a mirror came to be asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Source {
    Advertised,
    /// By llms.txt, or by the baseline.
    Named,
    /// It is at a usual path.
    Guessed,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct MirrorFile {
    pub file: Fetched<()>,
    pub source: Source,
}

/// A page's Markdown beside the page. Which blocks it lacks is in the page's stored text.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct MarkdownFacts {
    /// It is the answer to `Accept`, and not the mirror's file.
    pub is_negotiated: bool,
    /// The limit beyond which a part of it was not kept.
    pub beyond_limit: Option<String>,
    pub flaw: Option<Flaw>,
    pub conflicts: Vec<Conflict>,
    pub is_reworded: bool,
    pub foreign_title: Option<u64>,
    pub component: Option<String>,
    /// The line of a code fence that never closes.
    pub open_fence: Option<u32>,
    pub characters: usize,
    /// It cannot be read in any encoding but its own.
    pub needs_charset: bool,
    pub is_garbled: bool,
    pub media: MediaType,
    pub misdirected_links: Vec<MisdirectedLink>,
    /// The first link that works only from the mirror's own folder.
    pub relative_link: Option<String>,
    pub names_llms_txt: bool,
}

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub enum Negotiation {
    NotAsked(std::borrow::Cow<'static, str>),
    /// No page that was tried offers it, so this one is taken not to.
    #[default]
    NotTried,
    NotOffered,
    Unknown(Unread),
    /// The status that the working page answered with.
    Breaks(u16),
    /// A directory offers nothing, and only its pages are saved.
    #[serde(skip)]
    Offered(Box<Offer>),
}

#[derive(Clone, Debug)]
pub struct Offer {
    pub media: MediaType,
    /// No shared cache can give it to a browser.
    pub is_kept_apart: bool,
    /// The agents that ask for Markdown first, and do not get it.
    pub refused_to: Vec<&'static Reader>,
    /// It gives Markdown for `q=0` too.
    pub ignores_refusal: bool,
    /// Why one agent's request got no answer.
    pub unread: Option<Unread>,
}

/// The files that llms.txt leads to.
#[derive(Default)]
pub struct Llms {
    /// A scan of one page does not look.
    pub was_read: bool,
    pub indexes: Vec<Fetched<LlmsTxt>>,
    pub bundles: Vec<Fetched<Bundle>>,
    /// The text of each of those, until it has been compared with the pages.
    pub texts: Vec<(Url, Vec<Span>)>,
    /// The links of `indexes`.
    pub links: LinkSample,
}

/// Many pages' text in one file.
pub struct Bundle {
    pub characters: usize,
    /// It has more than headings.
    pub has_text: bool,
}

/// Links to the site itself.
#[derive(Default)]
pub struct LinkSample {
    pub asked: Vec<Fetched<()>>,
    /// The paths that the sample left out, sorted.
    pub left_out: Vec<String>,
}

/// The links of mirrors that the crawl did not show to work.
#[derive(Default)]
pub struct MirrorLinks {
    /// Each that is broken or unread, with the pages whose mirrors have it.
    pub failing: Vec<(Fetched<()>, Vec<String>)>,
    pub left_out: Vec<String>,
}

/// llms.txt, an index, a bundle or a SKILL.md, beside the pages.
pub struct FileBesidePages {
    pub url: Url,
    pub is_a_skill: bool,
    pub copied: Copied,
    /// Its links to the site that lead nowhere. Those of llms.txt and its indexes are in [`Llms::links`].
    pub failing_links: Vec<Fetched<()>>,
}
