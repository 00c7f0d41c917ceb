//! GitHub Pages runs Jekyll on a branch. That turns each mirror into a page, and fails on one that has `{% %}` in it.

use super::plan::{Kind, Plan};
use super::site::Site;
use crate::hosts::Platform;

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

/// Jekyll also keeps what starts with `_` off the site, which matters in the two folders that a branch can publish.
fn is_relied_on(site: &Site) -> bool {
    let (directory, folders) = (&site.directory, &site.directory.folders);
    let is_a_branch = ["", "docs"]
        .iter()
        .any(|folder| folders.is_the_directory(&folders.checkout.join(folder)));
    let mut entries = directory.path().read_dir().into_iter().flatten().flatten();
    let has_front_matter = |file: &str| {
        directory
            .content(file)
            .is_ok_and(|bytes| bytes.starts_with(b"---"))
    };
    directory.has("/_config.yml")
        || is_a_branch
            && (entries.any(|entry| entry.file_name().to_string_lossy().starts_with('_'))
                || site.pages.iter().any(|page| has_front_matter(&page.file)))
}
