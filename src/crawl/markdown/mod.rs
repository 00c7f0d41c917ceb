//! The Markdown that a site offers: mirrors, negotiation, llms.txt and its bundles.

pub mod copies;
pub mod llms;
pub mod mirror_patterns;
pub mod mirrors;
pub mod negotiation;
