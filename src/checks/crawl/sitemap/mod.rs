//! Whether a sitemap lists the pages, at their own addresses.

pub mod losses;

use url::Url;

use super::canonical::{SHOW_CANONICAL, own_address_fault};
use crate::checks::prelude::*;
use crate::crawl::{BadEntries, SitemapFile};
use crate::util::thresholds::is_half;

const SHOW_SITEMAP_LINES: Show = Show::Matches("^sitemap:.*");

pub const SITEMAP: Check = Check {
    id: "crawl/sitemap",
    title: "A sitemap lists the pages",
    clause: "A sitemap (XML, an index, gzip, text or a feed) is published and named in robots.txt, and its URLs are the pages' canonical ones.",
    outcomes: "Fails when there is none, or it is empty or unreadable, or most entries name a wrong host. Warns when a few do, robots.txt does not name it, a URL differs from its page's canonical, or the XML has a recoverable fault.",
    citation: "sitemaps.org protocol 0.9; The Three Levels of an Agent-Ready Website, Level 1, criterion 3",
    remediation: "Generate `/sitemap.xml` from the canonical URLs with production's address, and add a `Sitemap:` line to robots.txt.",
    show: Show::Start,
    why: "It is how a crawler learns of every page without following each link.",
    bad: "`<loc>http://localhost:8000/a/</loc>`",
    good: "`<loc>https://example.com/a/</loc>`, and a `Sitemap:` line in robots.txt.",
    faults: &[
        NONE,
        UNREADABLE,
        EMPTY,
        WRONG_HOST,
        PLAIN_HTTP,
        LOST_BASE,
        BAD_DATE,
        FLAWED,
        RELATIVE_URL,
        UNNAMED,
        NOT_CANONICAL,
        SHRUNK,
    ],
    judge: sitemap,
    compare: losses::compare,
    ..Usual::LEVEL_1
};

const NONE: Fault = Fault {
    code: "none",
    sentence: "there is no sitemap",
    effect: "Crawlers find only the pages that links lead to.",
    fix: "Have the build write `/sitemap.xml`. Most generators do so once their site URL is set.",
    total: true,
    ..Fault::MISSING
};

const UNREADABLE: Fault = Fault {
    code: "unreadable",
    sentence: "a sitemap cannot be read",
    effect: "Crawlers learn of none of the pages in it.",
    fix: "Restore the file as well-formed XML, or remove the line or index entry that names it.",
    total: true,
    ..Fault::BROKEN
};

const EMPTY: Fault = Fault {
    code: "empty",
    sentence: "the sitemap is empty",
    effect: "Crawlers learn of no page from it.",
    fix: "Set the generator's site URL: without one, many write an empty sitemap.",
    total: true,
    ..Fault::MISSING
};

pub const WRONG_HOST: Fault = Fault {
    code: "wrong-host",
    sentence: "the sitemap names a wrong host",
    effect: "Crawlers ignore these entries.",
    fix: "Set the generator's site URL to production's address.",
    show: Some(Show::Phrase),
    part: Some(Part::SiteUrl),
    blocks_by_breadth: true,
    ..Fault::BROKEN
};

const PLAIN_HTTP: Fault = Fault {
    code: "plain-http",
    sentence: "the sitemap uses http on an https site",
    effect: "Crawlers ignore entries of another scheme.",
    fix: "Set the generator's site URL to `https://`.",
    show: Some(Show::Phrase),
    part: Some(Part::SiteUrl),
    blocks_by_breadth: true,
    ..Fault::BROKEN
};

const LOST_BASE: Fault = Fault {
    code: "lost-base",
    sentence: "the sitemap leaves out the site's base path",
    effect: "Crawlers are sent to addresses outside the site.",
    fix: "Put the base path into the generator's site URL.",
    show: Some(Show::Phrase),
    part: Some(Part::SiteUrl),
    ..Fault::BROKEN
};

const BAD_DATE: Fault = Fault {
    code: "bad-lastmod",
    sentence: "a lastmod is no date",
    effect: "Crawlers cannot tell which pages have changed.",
    fix: "Write it as `2026-03-01`, or leave it out.",
    show: Some(Show::Matches("<lastmod>[^<]*")),
    ..Fault::ADVICE
};

const FLAWED: Fault = Fault {
    code: "flawed",
    sentence: "the sitemap has a fault",
    effect: "Strict crawlers stop at the fault.",
    fix: "Write the sitemap as well-formed XML in UTF-8, with nothing before its declaration.",
    ..Fault::ADVICE
};

const RELATIVE_URL: Fault = Fault {
    code: "relative-url",
    outcome: Warn,
    sentence: "the sitemap lists a relative URL",
    effect: "Crawlers ignore entries that are not full URLs.",
    fix: "Set the generator's site URL, so that each entry starts with `https://`.",
    ..Fault::MISSING
};

const UNNAMED: Fault = Fault {
    code: "unnamed",
    sentence: "robots.txt does not name the sitemap",
    effect: "Crawlers have to guess where it is.",
    fix: "Add a `Sitemap:` line with its full URL to robots.txt.",
    show: Some(SHOW_SITEMAP_LINES),
    ..Fault::ADVICE
};

const NOT_CANONICAL: Fault = Fault {
    code: "not-canonical",
    sentence: "the sitemap and the canonical differ",
    effect: "Crawlers are given two addresses for one page.",
    fix: "List each page at the address that its canonical names.",
    show: Some(SHOW_CANONICAL),
    ..Fault::ADVICE
};

pub const SHRUNK: Fault = Fault {
    code: "shrunk",
    sentence: "the sitemap lost over half its URLs",
    effect: "Crawlers are no longer told of most pages.",
    fix: "Check the sitemap plugin's filter, and that the build wrote every section.",
    ..Fault::LOST
};

fn sitemap(evidence: &Evidence) -> Judgement {
    let of_files = of_files(evidence);
    if evidence.sitemaps.listed == 0 {
        return of_files;
    }
    let of_pages = Judgement::of_pages(evidence, "", |page, facts| {
        differs_from_canonical(evidence, page, facts)
    });
    // A page that could not be read says nothing against the sitemap.
    let differing = of_pages
        .found
        .into_iter()
        .filter(|seen| seen.outcome.is_fault());
    Judgement {
        pages: of_pages.pages,
        ..of_files.and(differing)
    }
}

fn of_files(evidence: &Evidence) -> Judgement {
    let sitemaps = &evidence.sitemaps;
    // Beside a sitemap that is a file, a function may serve another.
    let may_be_made_on_request = |file: &SitemapFile| {
        evidence.may_be_a_function(&evidence.name_of(&file.fetched.url))
            && sitemaps
                .files
                .iter()
                .any(|other| other.fetched.found().is_some())
    };
    let is_bad = |file: &&SitemapFile| {
        file.fetched.is_unknown()
            || file.fetched.is_malformed()
            || file.advertised && file.fetched.is_missing() && !may_be_made_on_request(file)
    };
    let mut found: Vec<Observation> = sitemaps
        .files
        .iter()
        .filter(is_bad)
        .map(|file| unreadable(evidence, file))
        .collect();
    let read: Vec<&Url> = sitemaps
        .files
        .iter()
        .filter(|file| file.fetched.found().is_some())
        .map(|file| &file.fetched.url)
        .collect();
    // An index comes before its files.
    let (Some(top), Some(last)) = (read.first(), read.last()) else {
        let summary = if found.is_empty() {
            none_read(evidence)
        } else {
            Observation::pass("A sitemap is named")
        };
        return Judgement::of_site(found, summary);
    };

    let in_last = |seen: Observation| seen.about(last).at_line(1);
    let summary = in_last(listing(evidence, last, read.len(), found.is_empty()));
    found.extend(bad_entries(evidence).into_iter().map(in_last));
    if sitemaps.listed > 0 {
        found.extend(
            sitemaps
                .files
                .iter()
                .filter_map(|file| flaw(evidence, file)),
        );
        found.extend(unnamed(evidence, top));
    }
    Judgement::of_site(found, summary)
}

fn none_read(evidence: &Evidence) -> Observation {
    let files = &evidence.sitemaps.files;
    match (
        files.iter().find(|file| file.fetched.is_elsewhere()),
        files.first(),
    ) {
        (Some(file), _) => Observation::elsewhere(format!(
            "{}; pass `--also-fetch`, or `--production-url` if that is this site",
            file.fetched.describe(&evidence.scope)
        )),
        (_, Some(file)) => NONE
            .in_file(evidence, &file.fetched)
            .adding("No other sitemap was found"),
        _ => NONE.seen("No sitemap was found"),
    }
}

/// What the files that were read come to. `all_sound` says that no other file was unreadable.
fn listing(evidence: &Evidence, last: &Url, files: usize, all_sound: bool) -> Observation {
    let (sitemaps, name) = (&evidence.sitemaps, quote(evidence.scope.label(last)));
    match sitemaps.listed {
        0 if !all_sound || !sitemaps.wrong_hosts.is_empty() => {
            Observation::pass(format!("{name} was read"))
        }
        0 if sitemaps.all_read() => EMPTY
            .seen(format!("{name} lists no URL"))
            .because_of("/sitemap.xml"),
        0 => Observation::skip(format!(
            "{name} is an index, and no file that lists pages was read"
        )),
        listed => {
            let unread = format!(
                "{} left unread, beyond this scan's limit of {}",
                count(sitemaps.unread, "further file"),
                sitemaps.files.len()
            );
            Observation::pass(format!(
                "{} listed in {}",
                count(listed, "URL"),
                count(files, "file")
            ))
            .adding_if(sitemaps.unread > 0, unread)
        }
    }
}

fn bad_entries(evidence: &Evidence) -> Vec<Observation> {
    let sitemaps = &evidence.sitemaps;
    // A fault that spreads from a few entries to most of them turns into a failure, and so is new.
    let of = |fault: &'static Fault, entries: &BadEntries, what: &str| {
        let (number, first) = (count(entries.count, "URL"), quote(&entries.first));
        fault
            .seen(format!(
                "The sitemap lists {number} {what}, such as {first}"
            ))
            .with_phrase(&entries.first)
            .amounting_to(entries.count)
            .only_a_warning_if(!is_half(entries.count, sitemaps.listed))
    };
    let on_wrong_hosts = sitemaps.wrong_hosts.iter().map(|(host, entries)| {
        of(&WRONG_HOST, entries, "on another host")
            .item(host)
            .adding_if(
                evidence.scope.production.is_none(),
                "If that is this site's address, set `production_url`",
            )
    });
    let others = [
        sitemaps
            .plain_http
            .as_ref()
            .map(|entries| of(&PLAIN_HTTP, entries, "with `http`")),
        // A sitemap that the site shares with its host's other sites lists their pages too.
        sitemaps
            .outside_base
            .as_ref()
            .filter(|entries| entries.count == sitemaps.listed)
            .map(|entries| of(&LOST_BASE, entries, "outside the site")),
        sitemaps
            .bad_date
            .as_ref()
            .map(|date| BAD_DATE.seen(format!("The sitemap has the `lastmod` {}", quote(date)))),
        sitemaps
            .relative
            .as_ref()
            .map(|entries| of(&RELATIVE_URL, entries, "with no host")),
    ];
    on_wrong_hosts.chain(others.into_iter().flatten()).collect()
}

fn flaw(evidence: &Evidence, file: &SitemapFile) -> Option<Observation> {
    let (url, fault) = (&file.fetched.url, file.fetched.found()?.as_ref()?);
    let seen = FLAWED.seen(format!(
        "{} was read, though {fault}",
        quote(evidence.scope.label(url))
    ));
    Some(seen.item(evidence.name_of(url)).about(url).at_line(1))
}

fn unnamed(evidence: &Evidence, sitemap: &Url) -> Option<Observation> {
    // Under a sub-path, a robots.txt that is not there is not the owner's to write.
    let could_name_it = evidence.robots_groups().is_some()
        && (evidence.robots.found().is_some() || !evidence.scope.shares_its_origin());
    (could_name_it && !evidence.sitemaps.named_in_robots).then(|| {
        let seen = UNNAMED.seen(format!(
            "{} is there, and robots.txt does not name it",
            quote(evidence.scope.label(sitemap))
        ));
        seen.about(&evidence.robots.url)
            .because_of(evidence.name_of(&evidence.robots.url))
    })
}

fn unreadable(evidence: &Evidence, file: &SitemapFile) -> Observation {
    let seen = UNREADABLE
        .in_file(evidence, &file.fetched)
        .item(evidence.name_of(&file.fetched.url));
    match evidence.scope.locate(&file.fetched.url) {
        None if evidence.sitemaps.named_in_robots => {
            seen.about(&evidence.robots.url).showing(SHOW_SITEMAP_LINES)
        }
        _ => seen,
    }
}

fn differs_from_canonical(
    evidence: &Evidence,
    page: &Page,
    facts: &PageFacts,
) -> Option<Observation> {
    let (listed, origin, canonical) = (
        page.listed_as.as_ref()?,
        page.listed_origin.as_deref()?,
        facts.canonicals.first()?,
    );
    let has_no_origin = canonical.is_relative || evidence.sitemaps.relative.is_some();
    let same_origin = has_no_origin || canonical.url[..url::Position::BeforePath] == *origin;
    let agrees = same_origin && evidence.scope.page_at(&canonical.url).as_ref() == Some(listed);
    // Where one of the two is plainly wrong, that one is blamed.
    let is_blamed = evidence.sitemaps.plain_http.is_some()
        || own_address_fault(evidence, page, canonical).is_some();
    // A listed page that redirects is a finding of `crawl/status`.
    if is_blamed || agrees || page.visit.redirected_to.is_some() {
        return None;
    }
    let (listed, origin, named) = (
        quote(listed),
        quote(origin),
        quote(canonical.written(&evidence.scope)),
    );
    Some(
        NOT_CANONICAL
            .seen(format!(
                "The sitemap lists it as {listed} on {origin}, and its canonical is {named}"
            ))
            .at_line(canonical.line),
    )
}
