//! Agent protocols. None is required; what is published must be sound.

pub mod manifests;
pub mod web_mcp;
