//! Facts about the web that several stages share: addresses, paths, agents, robots.txt rules and schema.org.

pub mod address;
pub mod agents;
pub mod page_path;
pub mod readers;
pub mod robots_rules;
pub mod sample;
pub mod schema_org;
pub mod source_path;
pub mod status;
pub mod trees;
