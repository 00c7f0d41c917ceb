//! One requested path, and what it turned out to be.

use super::PageKind;
use crate::parse::html::StoredMarks;
use crate::reading::StoredText;
use crate::reading::min_hash::MinHash;
use crate::util::redaction::site_text::site_text;
use crate::util::serialization::is_default;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    pub path: String,
    pub kind: PageKind,
    /// Null when no usable answer came.
    pub status: Option<u16>,
    /// For a redirect: the page that it ends at, or a URL outside the site.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub redirects_to: Option<String>,
    /// It redirects by a meta refresh.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_stub: bool,
    pub words: u32,
    pub characters: u32,
    pub types: Vec<String>,
    /// Fetched for a comparison, and not part of this scan's own sample.
    #[serde(default, skip_serializing_if = "is_default")]
    pub extra: bool,
    /// The file of a directory that it was read from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(flatten)]
    pub marks: StoredMarks,
    /// Hashes by which a moved page is recognised, where `content` has no text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: MinHash,
    /// The types of its top-level JSON-LD nodes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub main_types: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub noindex: bool,
    /// Its canonical names another page.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_a_copy: bool,
    /// It has `hreflang` links to other pages.
    #[serde(default, skip_serializing_if = "is_default")]
    pub names_translations: bool,
    /// The host that its canonical names, if that is outside the site.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub canonical_host: Option<String>,
    /// The directory's rules have its host ask for a password.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_password: bool,
    /// A link leads to it that the crawl does not follow, as one with a query.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mentioned: bool,
    /// No page links to it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_unlinked: bool,
    /// Links lead to it only within a version or a language that no link leads to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_unlinked_tree: bool,
    /// The path of its working Markdown mirror.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mirror: Option<String>,
    /// It answers `Accept` with Markdown.
    #[serde(default, skip_serializing_if = "is_default")]
    pub negotiates: bool,
    /// Every block of the page and its Markdown, compressed. For a site that was read with credentials, only their fingerprints.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub content: Option<StoredText>,
    /// The place among the pages of the one that `content` is compressed against: the same page in another version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content_base: Option<usize>,
    /// Why it could not be read, if asking again might work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unread: Option<String>,
    /// `--changed` names its source.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_changed: bool,
    /// A report keeps these together, in its `run`.
    #[serde(skip)]
    pub parse_result: crate::util::spool::Span,
}

site_text! { Page {
    site: [path, redirects_to, mirror, marks, canonical_host, file, types, main_types]
    sentences: [unread]
    none: [kind, status, is_stub, words, characters, extra, text, noindex, is_a_copy, names_translations, needs_password, mentioned, is_unlinked, in_unlinked_tree, content_base, negotiates, content, is_changed, parse_result]
} }

impl Page {
    pub fn min_hash(&self) -> &MinHash {
        self.content
            .as_ref()
            .filter(|content| content.summary().has_text)
            .map_or(&self.text, StoredText::min_hash)
    }

    pub fn is_server_error(&self) -> bool {
        self.kind == PageKind::Broken && self.status >= Some(500)
    }
}
