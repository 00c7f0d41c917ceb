//! Which pages are requested, and how each answer is read.

pub mod crawler;
pub mod facts;
pub mod finish;
pub mod frontier;
pub mod parse_cache;
pub mod queries;
pub mod redirects;
pub mod response;
pub mod saved_parses;
pub mod selection;
pub mod served_page;
pub mod sitemaps;
mod unlinked;
pub mod visit;
