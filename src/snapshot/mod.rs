//! All that was seen of one site, and what the checks found in it. It holds no verdict.
//!
//! Most of its types are stored as they are, and their doc comments are the schema's descriptions. A new field needs
//! `#[serde(default)]`, and any other change needs a migration.

mod check;
mod coverage;
mod documentation;
mod finding;
mod page;
pub mod parse_results;
mod site;

pub use check::*;
pub use coverage::*;
pub use finding::*;
pub use page::*;
pub use site::*;

/// Text that many findings and violations share, so that a copy costs a pointer.
pub type Text = std::sync::Arc<str>;

pub use documentation::*;
