//! GitHub Pages runs Jekyll on a branch. That turns each mirror into a page, and fails on one that has `{% %}` in it.

use super::manifest;
use super::plan::{Kind, Plan};
use super::site::Site;
use crate::hosts::Platform;
use crate::web::page_path::{extension, key};
use std::path::Path;

const SWITCH: &str = "/.nojekyll";

/// Tells whether Markdown files reach the host as they are after that.
pub fn turn_off(plan: &mut Plan, site: &Site) -> bool {
    if site.platform != Some(Platform::GITHUB_PAGES) || site.directory.has(SWITCH) {
        return true;
    }
    if is_relied_on(site) {
        plan.notes.push("No mirrors are written: Jekyll seems to build this folder, and would not leave them as they are. Fix its output, or add `.nojekyll` if it needs none.".into());
        return false;
    }
    plan.create_text(Kind::HostSetting, SWITCH, String::new())
}

/// In the two folders that a branch can publish, Jekyll may make pages of the owner's files, or keep some off the site.
fn is_relied_on(site: &Site) -> bool {
    let (directory, folders) = (&site.directory, &site.directory.folders);
    let is_a_branch = ["", "docs"]
        .iter()
        .any(|folder| folders.is_the_directory(&folders.checkout.join(folder)));
    let is_kept_off = |name: &str| {
        name.starts_with(['_', '.'])
            && !name.starts_with(".git")
            && !matches!(name, ".well-known" | ".DS_Store")
            && name != &manifest::FILE[1..]
    };
    let is_made_a_page = |path: &Path| {
        let has_front_matter = || std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(b"---"));
        let file = directory.name_of(path).unwrap_or_default();
        match extension(&file).as_str() {
            "html" => has_front_matter(),
            "md" => {
                directory.has(&file)
                    && (has_front_matter()
                        || site.dead_links.contains(key(file.trim_end_matches(".md"))))
            }
            _ => false,
        }
    };
    let walk = ignore::WalkBuilder::new(directory.path())
        .hidden(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    let is_a_sign = |entry: ignore::DirEntry| {
        entry.depth() > 0
            && (is_kept_off(&entry.file_name().to_string_lossy())
                && entry.file_name() != &SWITCH[1..]
                || is_made_a_page(entry.path()))
    };
    directory.has("/_config.yml") || is_a_branch && walk.flatten().any(is_a_sign)
}
