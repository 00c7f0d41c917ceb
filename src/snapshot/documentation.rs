//! What a documentation site has besides its pages: versions and languages, documented names, and files that repeat its text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reading::StoredText;
use crate::util::redaction::site_text::site_text;
use crate::util::serialization::is_default;

/// A version or a language.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Tree {
    /// Its folder, with a final slash.
    pub path: String,
    /// How many of its pages were read, and how many of those have a Markdown mirror.
    pub pages: usize,
    pub mirrors: usize,
    pub has_llms_txt: bool,
    /// The site's root redirects into it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_the_root: bool,
}

site_text! { Tree { site: [path] none: [pages, mirrors, has_llms_txt, has_the_root] } }

/// The names that one page documents.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Symbols {
    pub page: String,
    /// A line for each.
    pub names: String,
    /// The `objects.inv` that lists them. Absent where they are read from the page's anchors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inventory: Option<String>,
}

site_text! { Symbols { site: [page, names, inventory] } }

/// A file for agents that repeats what pages say.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CopyingFile {
    pub path: String,
    /// Each page whose text it holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<CopiedPage>,
    /// Its blocks that no page has, compressed as a page's are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub own_text: Option<StoredText>,
}

site_text! { CopyingFile { site: [path, parts] none: [own_text] } }

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CopiedPage {
    pub page: String,
    /// How many blocks of code the file has for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: usize,
}

site_text! { CopiedPage { site: [page] none: [code] } }
