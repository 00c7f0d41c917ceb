//! What must hold for any input to each parser and escaper. The property tests and the fuzz targets share it.

#![expect(clippy::unwrap_used, reason = "a broken property has to panic")]

mod apis;
mod outputs;
mod pages;
mod project_files;
#[cfg(test)]
mod properties;
mod site_files;

pub use apis::{descriptions, mcp, schemas};
pub use outputs::{escapers, redaction};
pub use pages::{head, html, markdown, mirror, stored_text};
pub use project_files::{lists, policy, report};
pub use site_files::{headers, host_rules, robots, sitemap};

fn base() -> url::Url {
    url::Url::parse("https://example.com/a/b").unwrap()
}
