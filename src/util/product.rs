//! How readygate names itself to sites and in reports.

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const POLICY_FILE: &str = "readygate.toml";
pub const PRODUCT_TOKEN: &str = "readygate";
pub const USER_AGENT: &str = concat!(
    "readygate/",
    env!("CARGO_PKG_VERSION"),
    " (agent-readiness check)"
);
