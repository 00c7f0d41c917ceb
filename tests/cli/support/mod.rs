//! Servers, sites and projects for the tests.

mod change;
pub mod forge;
pub mod guide;
pub mod history;
mod manual;
pub mod manual_in_git;
pub mod mcp;
pub mod plain;
mod project;
mod server;
mod site;
pub mod tls;
mod web_server;

pub use change::{blocks, compare, compare_served, compare_under, passes};
pub use manual::{api, article, post, prose};
pub use project::{ALL_FORMATS, Project, Run, scan};
pub use server::{Reply, Request, Server};
pub use site::{Site, page};
pub use web_server::{WebServer, free_address};

use std::path::{Path, PathBuf};

pub const PRODUCTION: &str = "https://example.com";

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A public test file, from the folder beside the project.
pub fn shared(path: &str) -> PathBuf {
    let file = repository("../shared").join(path);
    assert!(file.exists(), "{} is missing", file.display());
    file
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

/// As PowerShell saves text.
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, wanted: &str) {
    assert!(
        text.as_ref().contains(wanted),
        "{wanted:?} is not in:\n{}",
        text.as_ref()
    );
}

#[track_caller]
pub fn assert_lacks(text: impl AsRef<str>, unwanted: &str) {
    assert!(
        !text.as_ref().contains(unwanted),
        "{unwanted:?} is in:\n{}",
        text.as_ref()
    );
}
