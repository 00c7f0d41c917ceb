//! Scans a website for agent-readiness and gates it against a policy and a baseline.

pub mod collect;
pub mod common;
pub mod fetch;
pub mod parse;
pub mod report;
