//! Where links lead, and which pages have them.

pub mod graph;
pub mod misdirected;
pub mod page_links;
pub mod resolver;
pub mod sample;
