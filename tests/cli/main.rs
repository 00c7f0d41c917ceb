//! Drives the real binary against real servers on loopback. Ignored tests need other programs or the public corpus,
//! and `.ci/run` runs them.

#![expect(clippy::unwrap_used, reason = "a test's helpers fail as the test does")]

mod accepting;
mod actions;
mod addresses;
mod apis;
mod audit;
mod auto;
mod baselines;
mod closing;
mod commands;
mod comparison_properties;
mod contracts;
mod corpus;
mod coverage;
mod directories;
mod documents;
mod drift;
mod exact;
mod faults;
mod findings;
mod fixing;
mod fixing_properties;
mod flaky;
mod fleets;
mod formats;
mod generators;
mod history;
mod host_files;
mod hosts;
mod layers;
mod leaks;
mod live;
mod losses;
mod mcp;
mod method;
mod mirror_text;
mod mirrors;
mod mkdocs;
mod model;
mod nextjs;
mod offers;
mod parity;
mod parse_cache;
mod policy;
mod previews;
mod protocols;
mod publishing;
mod reading;
mod reference;
mod refixing;
mod sampling;
mod sdks;
#[cfg(target_os = "linux")]
mod serve;
mod setup;
mod signs;
mod since;
mod snapshots;
mod soak;
mod sources;
#[cfg(unix)]
mod stopping;
mod stored_text;
mod support;
mod symbols;
mod theme;
mod upgrades;
mod versions;
mod view;
mod watching;
mod web_servers;
mod whole_site;
mod words;
mod workflow;
