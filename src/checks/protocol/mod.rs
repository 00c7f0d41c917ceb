//! Agent protocols. None is required; what is published must be sound.

mod callables;
pub mod manifests;
pub mod mcp;
pub mod oauth;
pub mod openapi;
pub mod web_mcp;
