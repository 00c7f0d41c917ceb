//! Plain data and pure helpers that several stages share. Nothing here imports a stage.

pub mod address;
pub mod agents;
pub mod expectations;
pub mod limits;
pub mod page_path;
pub mod robots_rules;
pub mod schema_org;
pub mod text;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const PRODUCT_TOKEN: &str = "readygate";
pub const USER_AGENT: &str = concat!(
    "readygate/",
    env!("CARGO_PKG_VERSION"),
    " (agent-readiness check)"
);

/// The SHA-256 digest of `bytes` in lower-case hexadecimal.
pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    sha2::Sha256::digest(bytes)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
