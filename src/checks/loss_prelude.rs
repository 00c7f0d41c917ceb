//! What every file of losses needs.

pub use super::Fault;
pub use super::changes::Changes;
pub use super::loss::{Loss, pages_named};
pub use crate::diff::pairing::Sides;
pub use crate::snapshot::{Finding, Page, PageKind, Snapshot};
pub use crate::util::text::{count, quote};
pub use crate::util::thresholds::{
    PAGES_OF_A_TEMPLATE, PARAGRAPH, SENTENCE, is_half, is_most, is_nearly_all,
};
pub use crate::web::page_path::key;
