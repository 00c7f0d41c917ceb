//! What a site offers for agents to call, and the probes of it.

pub mod actions;
pub mod calls;
pub mod descriptions;
pub mod mcp;
pub mod oauth;
