//! Reaching a site through its root, and what is learnt there.

pub mod advertised_files;
pub mod agent_probes;
pub mod production;
pub mod request;
pub mod start;
