//! Level 1: the sitemap.

use super::judgement::{Judgement, Seen};
use super::reproduce::Show;
use super::{Check, Usual};
use crate::collect::{Evidence, Page, PageFacts, SitemapFile};
use crate::common::text::{count, quote};
use crate::report::Outcome;

const SHOW_SITEMAP_LINES: Show = Show::Matches("^sitemap:.*");

pub const SITEMAP: Check = Check {
    id: "crawl/sitemap",
    title: "A sitemap lists the pages",
    clause: "A sitemap (XML, an index, gzip, text or a feed) is published and named in robots.txt, and its URLs are the pages' canonical ones.",
    outcomes: "Fails when there is none, or it is empty, unreadable or names a wrong host. Warns when robots.txt does not name it, a URL differs from its page's canonical, or the XML has a recoverable fault.",
    citation: "sitemaps.org protocol 0.9; The Three Levels of an Agent-Ready Website, Level 1, criterion 3",
    remediation: "Generate `/sitemap.xml` from the canonical URLs with production's address, and add a `Sitemap:` line to robots.txt.",
    show: Show::Start,
    judge: |evidence| {
        let site = of_files(evidence);
        if evidence.sitemaps.listed == 0 {
            return Judgement {
                other_pages: Some(Outcome::Skip),
                ..site.into()
            };
        }
        let mut judgement = Judgement {
            site,
            ..Judgement::of_pages(evidence, "", |page, facts| {
                differs_from_canonical(evidence, page, facts)
            })
        };
        // A page that could not be read says nothing against the sitemap.
        judgement.pages.retain(|(_, seen)| seen.outcome.is_fault());
        judgement
    },
    ..Usual::LEVEL_1
};

fn of_files(evidence: &Evidence) -> Seen {
    let (sitemaps, scope) = (&evidence.sitemaps, &evidence.scope);
    let is_bad = |file: &&SitemapFile| {
        file.fetched.is_unknown()
            || file.fetched.is_malformed()
            || file.advertised && file.fetched.is_missing()
    };
    if let Some(bad) = Seen::worst(
        sitemaps
            .files
            .iter()
            .filter(is_bad)
            .map(|file| unreadable(evidence, file)),
    ) {
        return bad;
    }
    let found: Vec<_> = sitemaps
        .files
        .iter()
        .filter_map(|file| Some((&file.fetched.url, file.fetched.found()?)))
        .collect();
    let Some(&(url, _)) = found.last() else {
        return match (
            sitemaps
                .files
                .iter()
                .find(|file| file.fetched.is_elsewhere()),
            sitemaps.files.first(),
        ) {
            (Some(file), _) => Seen::skip(format!(
                "{}; pass `--also-fetch`, or `--production-url` if that is this site",
                file.fetched.describe(scope)
            )),
            (_, Some(file)) => Seen::unusable(evidence, "there is no sitemap", &file.fetched)
                .adding("No other sitemap was found"),
            _ => Seen::fail("there is no sitemap", "No sitemap was found"),
        };
    };
    // Under a sub-path, a robots.txt that is not there is not the owner's to write.
    let could_name_it = evidence.robots_groups().is_some()
        && (evidence.robots.found().is_some() || !scope.shares_its_origin());
    let seen = if let Some((number, first)) = &sitemaps.wrong_host {
        let observation = format!(
            "The sitemap lists {} on another host, such as {}",
            count(*number, "URL"),
            quote(first)
        );
        let hint = if scope.production.is_none() {
            "If that is this site's address, set `production_url`"
        } else {
            ""
        };
        Seen::fail("the sitemap names a wrong host", observation)
            .adding(hint)
            .showing(Show::Text(first.as_str().into()))
    } else if sitemaps.listed == 0 && sitemaps.all_read() {
        Seen::fail(
            "the sitemap is empty",
            format!("{} lists no URL", quote(scope.label(url))),
        )
    } else if sitemaps.listed == 0 {
        Seen::skip(format!(
            "{} is an index, and no file that lists pages was read",
            quote(scope.label(url))
        ))
    } else if let Some((url, fault)) = found
        .iter()
        .find_map(|(url, fault)| Some((url, fault.as_ref()?)))
    {
        return Seen::warn(
            "the sitemap has a fault",
            format!("{} was read, though {fault}", quote(scope.label(url))),
        )
        .about(url)
        .at_line(1);
    } else if let Some(relative) = &sitemaps.relative {
        Seen::warn(
            "the sitemap has a fault",
            format!(
                "The sitemap lists {}, which is not an absolute URL",
                quote(relative)
            ),
        )
    } else if !sitemaps.named_in_robots && could_name_it {
        // An index comes before its files, and is the one to name.
        let top = quote(scope.label(found[0].0));
        let seen = Seen::warn(
            "robots.txt does not name the sitemap",
            format!("{top} is there, and robots.txt does not name it"),
        );
        return seen.about(&evidence.robots.url).showing(SHOW_SITEMAP_LINES);
    } else {
        let unread = match sitemaps.unread {
            0 => String::new(),
            unread => format!(
                "{} left unread, beyond this scan's limit of {}",
                count(unread, "further file"),
                sitemaps.files.len()
            ),
        };
        Seen::pass(format!(
            "{} listed in {}",
            count(sitemaps.listed, "URL"),
            count(found.len(), "file")
        ))
        .adding(unread)
    };
    seen.about(url).at_line(1)
}

fn unreadable(evidence: &Evidence, file: &SitemapFile) -> Seen {
    let seen = Seen::unusable(evidence, "a sitemap cannot be read", &file.fetched);
    match evidence.scope.locate(&file.fetched.url) {
        None if evidence.sitemaps.named_in_robots => {
            seen.about(&evidence.robots.url).showing(SHOW_SITEMAP_LINES)
        }
        _ => seen,
    }
}

fn differs_from_canonical(evidence: &Evidence, page: &Page, facts: &PageFacts) -> Option<Seen> {
    let (listed, origin, canonical) = (
        page.listed_as.as_ref()?,
        page.listed_origin.as_deref()?,
        facts.canonicals.first()?,
    );
    let same_origin = canonical.is_relative
        || evidence.sitemaps.relative.is_some()
        || canonical.url[..url::Position::BeforePath] == *origin;
    let agrees = same_origin && evidence.scope.page_at(&canonical.url).as_ref() == Some(listed);
    // A listed page that redirects is a finding of `crawl/status`.
    (!agrees && page.visit.redirected_to.is_none()).then(|| {
        let observation = format!(
            "The sitemap lists it as {} on {}, and its canonical is {}",
            quote(listed),
            quote(origin),
            quote(canonical.written(&evidence.scope))
        );
        Seen::warn("the sitemap and the canonical differ", observation)
            .at_line(canonical.line)
            .showing(super::canonical::SHOW_CANONICAL)
    })
}
