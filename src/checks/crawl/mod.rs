//! Level 1: whether agents can find and fetch the pages.

pub mod addresses;
pub mod agent_access;
pub mod agents;
pub mod anchors;
pub mod canonical;
pub mod content;
pub mod coverage;
pub mod host_rules;
pub mod indexable;
pub mod not_found;
pub mod orphans;
pub mod redirects;
pub mod sitemap;
pub mod status;
pub mod trees;
