//! Level 2: what makes each page understandable.

pub mod claims;
pub mod forms;
pub mod freshness;
pub mod headings;
pub mod questions;
pub mod structured_data;
pub mod summary;
pub mod terms;
