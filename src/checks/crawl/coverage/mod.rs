//! Whether all that the site offers could be read whole. What could not may hide a loss, on either side of a comparison.

mod losses;

use url::Url;

use crate::checks::prelude::*;
use crate::crawl::{Fetched, State};
use crate::parse::openapi::NOT_OPENAPI;

pub const COVERAGE: Check = Check {
    id: "crawl/coverage",
    title: "Pages and files can be read whole",
    clause: "No page or file is beyond one of readygate's limits, and each API description can be parsed.",
    outcomes: "`unknown` for each that is not read whole. A comparison is then inconclusive, even if the baseline has the same file.",
    citation: "The table of limits in readygate's manual",
    remediation: "Split the page or the file, or mend its syntax. To go on without comparing it, `ignore` this check or waive it for that page or file.",
    why: "A change can take anything out of a file that nobody compares.",
    bad: "An API description with a stray tab, so that no operation in it is compared.",
    good: "A description that parses.",
    judge: coverage,
    compare: losses::compare,
    ..Usual::SITE
};

fn coverage(evidence: &Evidence) -> Judgement {
    let files = evidence
        .beyond_limits
        .iter()
        .map(|(url, why)| (url.clone(), why));
    let pages = evidence.html_pages().filter_map(|(page, facts)| {
        let of_markdown = || facts.markdown.as_ref()?.beyond_limit.as_ref();
        let why = facts.beyond_limit.as_ref().or_else(of_markdown)?;
        Some((evidence.scope.url_of(&page.path), why))
    });
    let beyond_limits = files.chain(pages).map(|(url, why)| Observation {
        lasting: true,
        ..unread(evidence, &url, why)
    });
    let descriptions = evidence.apis.iter().flat_map(|api| {
        let parts = api.unread_files.iter().filter_map(unparsed);
        unparsed(&api.fetched).into_iter().chain(parts)
    });
    let unparsed = descriptions.map(|(url, why)| unread(evidence, url, why).showing(Show::Start));
    Judgement::of_site(
        beyond_limits.chain(unparsed),
        Observation::pass("No limit was reached"),
    )
}

/// A description in another format, such as AsyncAPI, is none that this scanner compares.
fn unparsed<T>(file: &Fetched<T>) -> Option<(&Url, &str)> {
    match &file.state {
        State::Malformed(why) if why != NOT_OPENAPI => Some((&file.url, why)),
        _ => None,
    }
}

fn unread(evidence: &Evidence, url: &Url, why: &str) -> Observation {
    let name = evidence.name_of(url);
    Observation::unknown(format!("{} could not be read whole: {why}", quote(&name)))
        .on(Subject::new(SubjectKind::File, &name))
        .filed_under(&name)
        .about(url)
        .because_of(name)
}
