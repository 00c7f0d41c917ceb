//! llms.txt with the indexes that it leads to: whether it takes agents to the site's pages.

use std::collections::{BTreeMap, HashSet};

use url::Url;

use crate::checks::links::is_dead;
use crate::checks::prelude::*;
use crate::crawl::misdirection;
use crate::parse::llms_txt::LlmsTxt;
use crate::snapshot::{Items, Kind};
use crate::util::text::with_thousands;
use crate::web::page_path::{extension, key, page_of_mirror};
use crate::web::readers::FIRST_STOP;

/// In percent of the site's pages.
const LEAST_COVERAGE: usize = 80;
/// Fewer pages than this are left out on any site: its imprint, its search, its contact form.
const FEW_PAGES: usize = 5;

pub const LLMS_INDEX: Check = Check {
    id: "content/llms-index",
    title: "llms.txt takes agents to the site's pages",
    standing: Standing::Convention,
    clause: "llms.txt and each index that it leads to have links to the site, and those of the indexes work. Together they list 80% of the pages or lead to a bundle of them, link to Markdown where there is some, and stay within 50,000 characters each. A page points to llms.txt.",
    outcomes: "`info` when there is no llms.txt. Fails for a file with no link to the site, and for a dead link in an index. Warns for the rest.",
    citation: "llmstxt.org",
    remediation: "Generate llms.txt from the pages that the build writes, and split a long one into an index for each section.",
    show: Show::Start,
    why: "An agent that starts from llms.txt finds only what it leads to.",
    bad: "A title and a summary, with no link.",
    good: "A link to `/guide/llms.txt`, which links to the Markdown of each guide.",
    faults: &[
        NO_LINKS,
        DEAD_LINK,
        OTHER_HOST,
        LOW_COVERAGE,
        HTML_LINKS,
        TOO_LONG,
        NO_POINTER,
    ],
    judge: llms_index,
    ..Usual::SITE
};

const NO_LINKS: Fault = Fault {
    code: "no-links",
    sentence: "llms.txt, or an index of it, has no link to the site",
    effect: "Agents that start there find no page.",
    fix: "Restore the list of pages. Look for a setting that selects them, or for the generator's site URL.",
    ..Fault::MISSING
};

const DEAD_LINK: Fault = Fault {
    code: "dead-link",
    sentence: "an index of llms.txt links to something broken",
    effect: "Agents that follow the site's own table of contents get nothing.",
    fix: "Correct or remove the link. Generating the index from the pages that the build writes keeps it right.",
    links: true,
    ..Fault::BROKEN
};

const OTHER_HOST: Fault = Fault {
    code: "other-host",
    sentence: "llms.txt names the site's pages on another host",
    effect: "Agents read those pages elsewhere, and perhaps an older copy.",
    fix: "Write the links with the site's own host.",
    show: Some(Show::Phrase),
    ..Fault::ADVICE
};

const LOW_COVERAGE: Fault = Fault {
    code: "low-coverage",
    sentence: "llms.txt lists few of the pages",
    effect: "Agents that start there do not find the rest.",
    fix: "If it is not meant to be a selection, generate it from the pages that the build writes.",
    ..Fault::ADVICE
};

const HTML_LINKS: Fault = Fault {
    code: "html-links",
    sentence: "llms.txt links to HTML where there is Markdown",
    effect: "Agents fetch a page with all its markup, and may never find its Markdown.",
    fix: "Link to each page's Markdown.",
    ..Fault::ADVICE
};

const TOO_LONG: Fault = Fault {
    code: "too-long",
    sentence: "llms.txt, or an index of it, is longer than some agents read",
    effect: "They never see its last links.",
    fix: "Split it into an index for each section, and link to those.",
    ..Fault::ADVICE
};

const NO_POINTER: Fault = Fault {
    code: "no-pointer",
    sentence: "no page points to llms.txt",
    effect: "Agents that arrive at a page do not learn that there is an index.",
    fix: r#"Add `<link rel="describedby" href="/llms.txt">` to each page, or a line at the top of its Markdown."#,
    show: Some(Show::Matches("llms[.]txt")),
    ..Fault::ADVICE
};

/// One file, with its links resolved.
struct Index<'a> {
    url: &'a Url,
    name: String,
    file: &'a LlmsTxt,
    links: Vec<Url>,
}

impl Index<'_> {
    fn subject(&self) -> Subject {
        Subject::new(SubjectKind::File, &self.name)
    }

    fn has(&self, seen: Observation) -> Observation {
        seen.on(self.subject()).within(&self.name)
    }
}

fn llms_index(evidence: &Evidence) -> Judgement {
    let root = &evidence.files.llms_txt;
    let root_name = evidence.name_of(&root.url);
    if evidence.llms_indexes().next().is_none() {
        // `content/llms-txt` says that it could not be read.
        let seen = if root.is_unknown() {
            Observation::skip
        } else {
            Observation::info
        };
        return Judgement::from(seen(root.describe(&evidence.scope)).about(&root.url))
            .resting_on(root_name);
    }
    let index = |(url, file): (_, &LlmsTxt)| {
        file.links
            .iter()
            .filter(|link| !link.is_empty() && !link.starts_with('#'))
            .filter_map(|link| Url::join(url, link).ok())
            .collect()
    };
    let indexes: Vec<Index> = evidence
        .llms_indexes()
        .map(|(url, file)| Index {
            url,
            name: evidence.name_of(url),
            file,
            links: index((url, file)),
        })
        .collect();
    let listing = Listing::of(evidence, &indexes);
    let of_files = indexes.iter().flat_map(|index| {
        file_faults(evidence, index, &listing).map(|seen| index.has(seen).about(index.url))
    });
    let of_the_site = listing
        .faults(evidence)
        .chain(no_pointer(evidence))
        .map(|seen| {
            if seen.show.is_some() {
                seen
            } else {
                seen.about(&root.url)
            }
        });
    let found: Vec<Observation> = of_files
        .chain(failing_links(evidence, &indexes))
        .chain(of_the_site)
        .collect();
    let judgement = Judgement {
        others: indexes.iter().map(Index::subject).collect(),
        items: Items::AllBut(evidence.llms.links.left_out.clone()),
        ..Judgement::of_site(
            found,
            summary(evidence, &indexes, &listing).about(&root.url),
        )
    };
    judgement
        .resting_on(root_name)
        .at_edge(evidence.scope.page_at(&root.url).is_none())
}

fn summary(evidence: &Evidence, indexes: &[Index], listing: &Listing) -> Observation {
    let characters = with_thousands(indexes.iter().map(|index| index.file.characters).sum());
    let files = match indexes.len() - 1 {
        0 => "llms.txt has".to_owned(),
        1 => "llms.txt and its index have".to_owned(),
        nested => format!("llms.txt and its {nested} indexes have"),
    };
    match evidence.llms.was_read {
        true => Observation::pass(format!(
            "{files} {characters} characters, and links to {}",
            listing.share()
        )),
        false => Observation::pass(format!("{files} {characters} characters")),
    }
}

/// The site's pages beside those that the indexes list.
struct Listing<'a> {
    /// By their keys.
    pages: HashSet<&'a str>,
    /// Each listed page's key, and whether a link leads to its Markdown.
    listed: BTreeMap<&'a str, bool>,
    has_bundle: bool,
}

impl<'a> Listing<'a> {
    fn of(evidence: &'a Evidence, indexes: &[Index]) -> Self {
        let is_a_page = |path: &&String| match evidence.page(path) {
            Some(page) => evidence.facts_of(page).is_some_and(|facts| {
                facts.meta_noindex.is_none() || evidence.root_facts().meta_noindex.is_some()
            }),
            None => matches!(&*extension(path), "" | "html" | "htm"),
        };
        let pages: HashSet<&str> = evidence
            .crawl
            .discovered
            .iter()
            .filter(is_a_page)
            .map(|path| key(path))
            .collect();
        let paths: Vec<String> = indexes
            .iter()
            .flat_map(|index| &index.links)
            .filter_map(|url| evidence.scope.page_at(url))
            .collect();
        let mut listed = BTreeMap::new();
        for path in &paths {
            let mirrored = page_of_mirror(path);
            if let Some(page) = pages.get(key(mirrored.unwrap_or(path))) {
                *listed.entry(*page).or_default() |= mirrored.is_some();
            }
        }
        let mut bundles = evidence
            .llms
            .bundles
            .iter()
            .filter(|file| file.found().is_some());
        Self {
            pages,
            listed,
            has_bundle: bundles.any(|file| paths.contains(&evidence.name_of(&file.url))),
        }
    }

    fn share(&self) -> String {
        let bundle = if self.has_bundle {
            " and to a bundle"
        } else {
            ""
        };
        format!(
            "{} of the site's {}{bundle}",
            with_thousands(self.listed.len()),
            count(self.pages.len(), "page")
        )
    }

    fn faults(&self, evidence: &Evidence) -> impl Iterator<Item = Observation> {
        // An index need not list the page that it stands for.
        let covered =
            self.listed.len() + usize::from(!self.listed.contains_key(key(&evidence.root.path)));
        let is_low = evidence.llms.was_read
            && !self.has_bundle
            && !self.listed.is_empty()
            && covered + FEW_PAGES <= self.pages.len()
            && covered * 100 < self.pages.len() * LEAST_COVERAGE;
        let has_a_mirror = |(_, facts): &(&Page, &PageFacts)| facts.working_mirror().is_some();
        let as_html = evidence
            .html_pages()
            .filter(has_a_mirror)
            .filter(|(page, _)| {
                page.path != evidence.root.path && self.listed.get(key(&page.path)) == Some(&false)
            });
        let as_html = some_of(as_html.map(|(page, _)| quote(&page.path)), 2);
        [
            is_low.then(|| LOW_COVERAGE.seen(format!("llms.txt leads to {}", self.share()))),
            (!as_html.is_empty())
                .then(|| HTML_LINKS.seen(format!("llms.txt links to the HTML of {as_html}"))),
        ]
        .into_iter()
        .flatten()
    }
}

fn file_faults(
    evidence: &Evidence,
    index: &Index,
    listing: &Listing,
) -> impl Iterator<Item = Observation> {
    let (scope, name) = (&evidence.scope, quote(&index.name));
    // With no production URL, a preview cannot tell its own links from those to another site.
    let knows_its_host = scope.production.is_some() || evidence.kind == Kind::Production;
    let foreign: Vec<&Url> = index
        .links
        .iter()
        .filter(|url| scope.locate(url).is_none())
        .collect();
    let is_a_copy = |url: &&&Url| {
        page_of_mirror(url.path()).is_some_and(|page| listing.pages.contains(key(page)))
            && misdirection(scope, url).is_none()
    };
    // `crawl/addresses` has the links that name the build.
    let names_the_build = |url: &&Url| {
        misdirection(scope, url).is_some_and(|(_, path)| {
            listing
                .pages
                .contains(key(page_of_mirror(&path).unwrap_or(&path)))
                && path != "/"
        })
    };
    let no_links = match foreign.first() {
        _ if foreign.iter().any(names_the_build) => None,
        _ if foreign.len() < index.links.len() => None,
        None if index.file.has_bare_addresses => None,
        None => Some(NO_LINKS.seen(format!("{name} has no links"))),
        Some(first) => knows_its_host.then(|| {
            let seen = NO_LINKS.seen(format!(
                "All links of {name} lead to other hosts, such as {}",
                quote(first)
            ));
            Observation {
                origin: Part::SiteUrl.origin("", None),
                ..seen
            }
        }),
    };
    let other_host = foreign
        .iter()
        .find(is_a_copy)
        .filter(|_| knows_its_host && no_links.is_none());
    let length = index.file.characters;
    [
        other_host.map(|url| {
            OTHER_HOST
                .seen(format!("{name} links to {}", quote(url)))
                .with_phrase(url.as_str())
        }),
        no_links,
        (length > FIRST_STOP).then(|| {
            TOO_LONG.seen(format!(
                "{name} has {} characters, and some agents stop at {}",
                with_thousands(length),
                with_thousands(FIRST_STOP)
            ))
        }),
    ]
    .into_iter()
    .flatten()
}

/// `content/llms-txt` has the links of llms.txt itself.
fn failing_links(evidence: &Evidence, indexes: &[Index]) -> Vec<Observation> {
    let failing = evidence
        .llms
        .links
        .asked
        .iter()
        .filter(|link| is_dead(evidence, link) || link.is_unknown());
    let failing: BTreeMap<&Url, _> = failing.map(|link| (&link.url, link)).collect();
    let mut found = Vec::new();
    for index in indexes
        .iter()
        .filter(|index| *index.url != evidence.files.llms_txt.url && !failing.is_empty())
    {
        for link in index
            .links
            .iter()
            .filter_map(|url| failing.get(&evidence.scope.locate(url)?))
        {
            let path = evidence.name_of(&link.url);
            let seen = DEAD_LINK
                .in_file(evidence, link)
                .after(&format!("{} links to it, and ", quote(&index.name)));
            found.push(index.has(seen.filed_under(&path).item(path)));
        }
    }
    for file in evidence
        .llms
        .indexes
        .iter()
        .filter(|file| file.is_unknown())
    {
        found.extend(Observation::unread_file(evidence, file).map(|seen| {
            seen.on(Subject::new(
                SubjectKind::File,
                &evidence.name_of(&file.url),
            ))
        }));
    }
    found
}

fn no_pointer(evidence: &Evidence) -> Option<Observation> {
    let points = |facts: &PageFacts| {
        facts.links_to_llms_txt
            || facts
                .markdown
                .as_ref()
                .is_some_and(|markdown| markdown.names_llms_txt)
    };
    let is_found = evidence.html_pages().any(|(_, facts)| points(facts));
    (!is_found).then(|| {
        NO_POINTER
            .seen("No page that was read links to llms.txt, or names it in its Markdown")
            .showing(Show::Matches("llms[.]txt"))
    })
}
