//! The versions and languages of a site.

mod losses;

use crate::checks::prelude::*;
use crate::crawl::Content;
use crate::snapshot::Tree;

pub const TREES: Check = Check {
    id: "crawl/trees",
    title: "Each version and language stays served",
    standing: Standing::Convention,
    clause: "Each version or language that the baseline had is still served or redirects, and keeps its own llms.txt.",
    outcomes: "`info` for a site with one version and one language.",
    citation: "Cool URIs don't change (W3C, 1998)",
    remediation: "Have the build write every version and language, or redirect the pages of one that you retire.",
    why: "An agent needs the documentation of the version that its project uses.",
    bad: "The deploy step copies only `/2.0/`, and `/1.0/` answers 404.",
    good: "`/1.0/` and `/2.0/` are both served, each with its own llms.txt.",
    faults: &[GONE, LLMS_TXT_GONE],
    judge: |evidence| match &describe(evidence)[..] {
        [] => Observation::info("The site has one version and one language").into(),
        trees => Observation::pass(format!(
            "It has {}",
            some_of(trees.iter().map(|tree| quote(&tree.path)), 10)
        ))
        .into(),
    },
    compare: losses::compare,
    ..Usual::SITE
};

const GONE: Fault = Fault {
    code: "gone",
    sentence: "a whole version or language is gone",
    effect: "Agents that need it get an error for each of its pages.",
    fix: "Look at the list of versions or languages that the build writes. If you are retiring it, redirect its pages.",
    total: true,
    covers_its_folder: true,
    ..Fault::LOST
};

const LLMS_TXT_GONE: Fault = Fault {
    code: "llms-txt-gone",
    sentence: "a version or a language has lost its llms.txt",
    effect: "Agents no longer get its table of contents.",
    fix: "Restore the file, or the plugin or build step that wrote it.",
    total: true,
    ..Fault::LOST
};

pub fn describe(evidence: &Evidence) -> Vec<Tree> {
    let (folders, root) = (
        &evidence.crawl.trees,
        evidence.name_of(&evidence.root.head.url),
    );
    let indexes: Vec<String> = evidence
        .llms_indexes()
        .map(|(url, _)| evidence.name_of(url))
        .collect();
    let blank = |path: String| Tree {
        has_llms_txt: indexes.contains(&format!("{path}llms.txt")),
        has_the_root: path.strip_suffix('/') == Some(folders.of(&root)),
        pages: 0,
        mirrors: 0,
        path,
    };
    let mut trees: Vec<Tree> = folders.paths().into_iter().map(blank).collect();
    for (page, facts) in evidence.html_pages().filter(|_| !folders.is_empty()) {
        let folder = format!(
            "{}/",
            folders.of(page.visit.redirected_to.as_ref().unwrap_or(&page.path))
        );
        if let Ok(place) = trees.binary_search_by(|tree| tree.path.cmp(&folder)) {
            trees[place].pages += 1;
            trees[place].mirrors += usize::from(facts.working_mirror().is_some());
        }
    }
    trees
}

pub fn note_on_stray_files(evidence: &Evidence) -> Option<String> {
    let pages = evidence.crawl.pages.iter();
    let strays: Vec<&Page> = pages
        .filter(|page| matches!(page.visit.content, Content::Unlinked(_)))
        .collect();
    (!strays.is_empty()).then(|| {
        format!(
            "No check judges {} that no link or sitemap leads to: {}.",
            count(strays.len(), "HTML file"),
            some_of(strays.iter().map(|page| quote(&page.path)), 3)
        )
    })
}
