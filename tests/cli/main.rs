//! Drives the real binary against real servers on loopback. Ignored tests need other programs or the public corpus,
//! and `.ci/run` runs them.

#![expect(clippy::unwrap_used, reason = "a test's helpers fail as the test does")]

mod actions;
mod baselines;
mod commands;
mod comparison_properties;
mod corpus;
mod directories;
mod documents;
mod faults;
mod findings;
mod fleets;
mod formats;
mod method;
mod model;
mod policy;
mod previews;
mod protocols;
mod publishing;
mod snapshots;
mod support;
mod upgrades;
mod web_servers;
mod whole_site;
mod workflow;
