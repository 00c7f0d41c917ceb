//! Code in a project that its host runs for requests. A directory's scan cannot run it, so it only notes what the code may do.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::Folders;
use crate::util::limits::PAGE_BYTES;
use crate::util::text::pattern;
use crate::util::{encoding, files};

/// Where hosts look for functions, and where frameworks' adapters write them.
const FUNCTIONS: [&str; 6] = [
    "functions",
    "netlify/functions",
    "netlify/edge-functions",
    ".netlify/functions-internal",
    ".netlify/v1/functions",
    ".vercel/output/functions",
];
const MIDDLEWARE: [&str; 5] = [
    "functions/_middleware",
    "middleware",
    "src/middleware",
    "_worker",
    "_worker.js/index",
];
const HEADERS: [&str; 4] = [
    "link",
    "cache-control",
    "access-control-allow-origin",
    "vary",
];

/// The directory is among them, since a site with no build step is its own project.
fn projects(folders: &Folders) -> impl Iterator<Item = PathBuf> {
    let all = [
        Some(&*folders.directory),
        folders.directory.parent(),
        Some(&folders.checkout),
        folders.policy.as_deref(),
    ];
    all.into_iter().flatten().map(Path::to_owned)
}

fn text_of(file: &Path) -> Option<String> {
    Some(encoding::decode(&files::read_bytes(file, PAGE_BYTES).ok()?, None).into_owned())
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// The script that Wrangler's configuration names as `main`.
fn worker(project: &Path) -> Option<PathBuf> {
    static MAIN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)(?:^|[{,])\s*"?main"?\s*[:=]\s*["']([^"']+)"#));
    let configuration = ["wrangler.toml", "wrangler.json", "wrangler.jsonc"]
        .iter()
        .find_map(|name| text_of(&project.join(name)))?;
    Some(project.join(&MAIN.captures(&configuration)?[1]))
}

pub fn exists(folders: &Folders) -> bool {
    // A manual may well have a section that is named `functions`, and that holds pages.
    let is_code = |folder: PathBuf| {
        let all: Vec<PathBuf> = ignore::WalkBuilder::new(folder)
            .standard_filters(false)
            .build()
            .flatten()
            .take(100)
            .map(ignore::DirEntry::into_path)
            .collect();
        let has = |extensions: &[&str]| {
            all.iter().any(|file| {
                file.extension()
                    .is_some_and(|own| extensions.iter().any(|wanted| own == *wanted))
            })
        };
        has(&["js", "mjs", "cjs", "ts", "mts"]) && !has(&["html"])
    };
    projects(folders).any(|project| {
        worker(&project).is_some() || FUNCTIONS.iter().any(|name| is_code(project.join(name)))
    })
}

/// In lower case.
pub fn named_headers(folders: &Folders) -> Vec<String> {
    let scripts = |project: PathBuf| {
        let named = MIDDLEWARE.iter().flat_map(|stem| {
            ["js", "mjs", "ts"].map(|extension| project.join(format!("{stem}.{extension}")))
        });
        named
            .chain(entries(&project.join("netlify/edge-functions")))
            .chain(worker(&project))
            .collect::<Vec<_>>()
    };
    let code: String = projects(folders)
        .flat_map(scripts)
        .filter_map(|file| text_of(&file))
        .collect::<String>()
        .to_lowercase();
    let is_named = |header: &&str| {
        [
            format!("\"{header}\""),
            format!("'{header}'"),
            format!("{header}:"),
        ]
        .iter()
        .any(|written| code.contains(written))
    };
    HEADERS
        .into_iter()
        .filter(is_named)
        .map(str::to_owned)
        .collect()
}
