//! What an audit leads with, and which advice it spares a site.

use crate::checks::content::reach::{LATE, LONG, REACH};
use crate::checks::crawl::content::{CONTENT, NEEDS_SCRIPTS};

use crate::report::Target;
use crate::snapshot::{FaultKind, Finding, Kind, Snapshot};
use crate::util::text::{count, quote, shell_word, some_of, with_thousands};
use crate::util::thresholds::{PAGES_OF_A_TEMPLATE, is_half};

/// A generator for documentation built it, it has a reference, or half of its pages have code.
pub fn is_documentation(site: &Snapshot) -> bool {
    let with_code = site
        .texts()
        .filter(|(_, text)| text.summary().of_each_kind[0] > 0)
        .count();
    site.site
        .generator
        .is_some_and(|generator| generator.is_for_documentation)
        || !site.site.symbols.is_empty()
        || with_code >= PAGES_OF_A_TEMPLATE && is_half(with_code, site.html_pages().count())
}

/// On a documentation site, checks are taken in this order: what agents can read, what they can find, and then markup.
pub fn rank_for_readers(check: &str) -> u8 {
    match check {
        "content/signals" | "content/density" | "content/negotiation" => 1,
        "crawl/content" | "crawl/status" | "crawl/anchors" => 0,
        _ if check.starts_with("content/") => 0,
        _ if check.starts_with("entity/") || check == "page/structured-data" => 2,
        _ => 1,
    }
}

/// Whether a finding asks for an API catalog of a site with no API, or for a robots.txt that is not the site's to write.
pub fn does_not_apply(site: &Snapshot, check: &str, finding: &Finding) -> bool {
    let is_below_a_base = [&site.site.production_url, &site.site.base]
        .into_iter()
        .flatten()
        .any(|base| url::Url::parse(base).is_ok_and(|base| base.path() != "/"));
    const OF_THE_CATALOG: [&str; 2] = ["discovery/api-catalog", "discovery/api-catalog-link"];
    let is_absent = |check: &&str| {
        site.check(check).is_some_and(|check| {
            check
                .findings
                .iter()
                .any(|finding| &*finding.fault.code == "none")
        })
    };
    match check {
        _ if finding.fault.kind == FaultKind::Broken => false,
        _ if OF_THE_CATALOG.contains(&check) => {
            OF_THE_CATALOG.iter().all(is_absent)
                && site.site.apis.is_empty()
                && site.site.mcp_servers.is_empty()
        }
        "discovery/robots" | "content/signals" => is_below_a_base,
        _ => false,
    }
}

/// For a documentation site: what agents cannot read of it, and last the command that mends most of that.
pub fn unreadable(target: &Target) -> Vec<String> {
    let site = &target.snapshot;
    if !is_documentation(site) {
        return Vec::new();
    }
    let pages_with = |check: &str, codes: &[&str]| -> Vec<String> {
        let findings = site
            .check(check)
            .into_iter()
            .flat_map(|check| &check.findings);
        findings
            .filter(|finding| codes.contains(&&*finding.fault.code))
            .map(|finding| quote(&finding.page))
            .collect()
    };
    let sentence = |pages: Vec<String>, what: &str| {
        (!pages.is_empty()).then(|| {
            format!(
                "{what} on {}: {}.",
                count(pages.len(), "page"),
                some_of(&pages, 3)
            )
        })
    };
    let without_markdown = site
        .html_pages()
        .filter(|page| page.mirror.is_none() && !page.negotiates && !page.noindex)
        .count();
    let has_llms_txt = site
        .site
        .agent_files
        .iter()
        .any(|file| file.path.ends_with("/llms.txt"));
    let directory = if site.kind == Kind::Directory {
        shell_word(&site.url)
    } else {
        "DIR".into()
    };
    let address = if site.site.production_url.is_some() {
        ""
    } else {
        " --production-url URL"
    };
    let lines = [
        sentence(pages_with(CONTENT.id, &[NEEDS_SCRIPTS.code]), "The text needs JavaScript, which most agents do not run,"),
        sentence(pages_with(REACH.id, &[LONG.code, LATE.code]), "Some agents stop reading before the end"),
        (without_markdown > 0).then(|| format!("There is no Markdown for {} of {}, so agents get the theme's markup with the text.", with_thousands(without_markdown), count(site.html_pages().count(), "page"))),
        (!has_llms_txt).then(|| "There is no llms.txt, so agents have no table of contents.".into()),
        (without_markdown > 0 || !has_llms_txt).then(|| format!("Run `readygate fix {directory}{address}` after the build to write the Markdown and llms.txt.")),
    ];
    lines.into_iter().flatten().collect()
}

/// A line for each version and language.
pub fn trees(target: &Target) -> Vec<String> {
    let line = |tree: &crate::snapshot::Tree| {
        let index = if tree.has_llms_txt {
            "its own llms.txt"
        } else {
            "no llms.txt"
        };
        let root = if tree.has_the_root {
            " The root leads here."
        } else {
            ""
        };
        format!(
            "{}: {}, {} with Markdown, and {index}.{root}",
            quote(&tree.path),
            count(tree.pages, "page"),
            with_thousands(tree.mirrors)
        )
    };
    target.snapshot.site.trees.iter().map(line).collect()
}
