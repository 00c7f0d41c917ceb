//! A redirect in the settings of a site's own generator.

use crate::web::page_path::key;

pub struct Redirects {
    /// Where the lines go.
    pub advice: &'static str,
    pub line: fn(&Move) -> String,
    /// A server applies them, so they work for any file. The others are pages with a meta refresh, which Markdown cannot have.
    pub need_a_server: bool,
}

/// Its paths are below the site's base.
pub struct Move<'a> {
    /// The path of the site's base, with no final slash.
    pub base: &'a str,
    pub from: &'a str,
    pub to: &'a str,
    /// The Markdown file that the new page is built from, below the folder of sources.
    pub source: &'a str,
}

impl Move<'_> {
    /// The link from the old page to the new, which holds under any base.
    pub(super) fn link(&self) -> String {
        let up = "../".repeat(self.from.matches('/').count().saturating_sub(1));
        format!("{up}{}", self.to.trim_start_matches('/'))
    }

    pub(super) fn old_stem(&self) -> &str {
        key(self.from).trim_start_matches('/')
    }
}

/// A JSON string is a string in each generator's language too.
pub(super) fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
