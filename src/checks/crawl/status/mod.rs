//! Whether pages answer, and whether links lead to them. A link is judged as its source and its target together.

pub mod losses;

use crate::checks::prelude::*;
use crate::crawl::{Content, Linkers};
use crate::snapshot::CoverageState;

pub const STATUS: Check = Check {
    id: "crawl/status",
    effort: 1,
    title: "Pages answer",
    scope: Scope::Paths,
    clause: "Every key, listed or linked page answers, and so do the further pages of lists and a sample of links with a query.",
    outcomes: "Fails for 404, 410, a 500 that lasts, redirect loops, and 403 where a made-up path gets that too. Warns when a listed page redirects or needs a login, or a catch-all answers for a page.",
    citation: "The Three Levels of an Agent-Ready Website, Level 1, criterion 1",
    remediation: "Restore the page, redirect it, or remove the links and sitemap entries that name it.",
    why: "An agent that follows a link or a sitemap entry to an error gets nothing, and seldom looks further.",
    bad: r#"`<a href="/setpu">`, which answers 404."#,
    good: r#"`<a href="/setup">`"#,
    faults: &[
        DEAD_LINK,
        GONE,
        SERVER_ERROR,
        REDIRECT_LOOP,
        REFUSED,
        CATCH_ALL,
        LOGIN,
        LISTED_REDIRECT,
        MISSPELT_LINK,
        QUERY_FAILS,
        NOT_A_FILE,
        NO_LONGER_SERVED,
        PASSWORD,
    ],
    judge: status,
    compare: losses::compare,
    ..Usual::LEVEL_1
};

const DEAD_LINK: Fault = Fault {
    code: "dead-link",
    sentence: "a link leads nowhere",
    effect: "Agents that follow the link get an error.",
    fix: "Correct the link or remove it. If the page has moved, redirect its old address.",
    links: true,
    ..Fault::BROKEN
};

const GONE: Fault = Fault {
    code: "gone",
    sentence: "a listed page is not there",
    effect: "Agents that go by the sitemap, or know the address, get an error.",
    fix: "Restore the page or redirect it. If it was meant to go, take it out of the sitemap and the policy.",
    total: true,
    ..Fault::BROKEN
};

const SERVER_ERROR: Fault = Fault {
    code: "server-error",
    sentence: "the page answers with a server error",
    effect: "Agents cannot read the page.",
    fix: "Look for this path in the server's log.",
    total: true,
    ..Fault::BROKEN
};

const REDIRECT_LOOP: Fault = Fault {
    code: "redirect-loop",
    sentence: "the page's redirects never end",
    effect: "Agents cannot reach the page.",
    fix: "Remove the redirect rule that leads back.",
    total: true,
    ..Fault::BROKEN
};

const REFUSED: Fault = Fault {
    code: "refused",
    outcome: Warn,
    sentence: "the page is refused",
    effect: "Agents cannot read the page.",
    fix: "Have the page answer a plain GET, or remove the links to it.",
    total: true,
    ..Fault::BROKEN
};

const CATCH_ALL: Fault = Fault {
    code: "catch-all",
    sentence: "a catch-all answers for the page",
    effect: "Agents get the same stand-in as for a path that does not exist.",
    fix: "Correct the link, or have the build write this page.",
    total: true,
    ..Fault::BROKEN
};

const LOGIN: Fault = Fault {
    code: "login",
    outcome: Warn,
    sentence: "a listed page needs a login",
    effect: "Agents that go by the sitemap get a sign-in form.",
    fix: "Open the page to all, or take it out of the sitemap.",
    total: true,
    ..Fault::MISSING
};

const LISTED_REDIRECT: Fault = Fault {
    code: "listed-redirect",
    sentence: "a listed page redirects",
    effect: "Agents need one more request to get it.",
    fix: "List the address that the redirect ends at.",
    ..Fault::ADVICE
};

const MISSPELT_LINK: Fault = Fault {
    code: "misspelt-link",
    sentence: "a link misspells the page",
    effect: "Agents that follow the link get an error, although the page exists.",
    fix: "Write the link as the page is served, with or without its last slash or `.html`.",
    ..Fault::BROKEN
};

const QUERY_FAILS: Fault = Fault {
    code: "query-fails",
    sentence: "a further page of a list, or a filter, gives an error",
    effect: "Agents get the start of the list, and cannot go on or narrow it down.",
    fix: "Look for this address in the server's log, or correct the link.",
    ..Fault::BROKEN
};
const NOT_A_FILE: Fault = Fault {
    code: "not-a-file",
    sentence: "a path is no file, and a function may answer it",
    effect: "Whether agents get it cannot be told from the files.",
    fix: "If a function serves it, scan a served URL to have it judged. If none does, correct the link.",
    ..Fault::ADVICE
};

pub const NO_LONGER_SERVED: Fault = Fault {
    code: "no-longer-served",
    sentence: "the page is no longer served",
    effect: "Agents that could read this page now get something else.",
    fix: "Restore the page, or redirect it to the one that replaces it.",
    ..Fault::LOST
};

pub const PASSWORD: Fault = Fault {
    code: "password",
    sentence: "the page now needs a password",
    effect: "Agents that could read this page are now asked to sign in.",
    fix: "Remove the `Basic-Auth` rule, or narrow its path. If it is for previews, write it in their builds alone.",
    show: Some(Show::Status),
    ..Fault::LOST
};

fn status(evidence: &Evidence) -> Judgement {
    let crawl = &evidence.crawl;
    let site = match &crawl.cut_short {
        Some(why) => Observation::unknown(format!("The crawl was cut short: {why}")),
        None => Observation::pass(format!(
            "{} requested of {} discovered, and none is broken",
            count(crawl.pages.len(), "page"),
            crawl.discovered.len()
        )),
    };
    let left_out = format!(
        "robots.txt kept {} out of the scan",
        count(crawl.disallowed.len(), "page")
    );
    let mut judgement = Judgement::from(site.adding_if(!crawl.disallowed.is_empty(), left_out));
    for page in &crawl.pages {
        if page.visit.status == Some(404) && evidence.may_be_a_function(&page.path) {
            let seen = NOT_A_FILE
                .seen("The directory has no file for it")
                .adding(named_by(page))
                .on(Subject::page(&page.path));
            judgement.found.push(in_its_link(seen, page));
            continue;
        }
        let own_fault = page_fault(evidence, page)
            .map(|seen| seen.on(Subject::page(&page.path)).because_of(&page.path));
        judgement.found.extend(own_fault);
        judgement.found.extend(dead_links(evidence, page));
        judgement.found.extend(misspelt_links(evidence, page));
    }
    for failing in &crawl.failing_queries {
        let address = failing.link.address();
        let seen = QUERY_FAILS.seen(format!(
            "It links to {}, which answers {}",
            quote(&address),
            failing.status
        ));
        judgement.found.push(
            seen.on(Subject::page(&failing.linked_from))
                .item(failing.link.kind())
                .about(&evidence.scope.with_query(&address)),
        );
    }
    Judgement {
        pages: vec![CoverageState::Judged; crawl.pages.len()],
        ..judgement
    }
}

/// What the page answers, if nothing can be got from it.
fn failure(page: &Page) -> Option<(&'static Fault, String)> {
    let Content::Broken(why) = &page.visit.content else {
        return None;
    };
    Some(match (why, page.visit.status.unwrap_or_default()) {
        (Some(why), _) => (&REDIRECT_LOOP, format!("It cannot be reached: {why}")),
        (_, status @ (404 | 410)) => (&GONE, format!("It answers {status}")),
        (_, 403) => (&GONE, "It answers 403, as a made-up path does".into()),
        (_, status @ 500..) => (&SERVER_ERROR, format!("It answers {status}")),
        (_, status) => (&REFUSED, format!("It answers {status}")),
    })
}

fn page_fault(evidence: &Evidence, page: &Page) -> Option<Observation> {
    let is_promised = page.is_key || page.listed_as.is_some();
    let seen = match (failure(page), &page.visit.content) {
        (_, Content::Unknown(why)) => {
            return Some(Observation::unread("The page could not be read", why));
        }
        // Where only links name it, there is no page to be at fault: the links are.
        (Some((fault, _)), _) if fault.code == GONE.code && !is_promised => return None,
        (Some((fault, answer)), _) => fault.seen(answer),
        (_, Content::Html(_)) if evidence.facts_of(page).is_none() => CATCH_ALL
            .seen("It answers like a made-up path: a catch-all stands in for it")
            .only_a_warning_if(!page.is_key),
        (_, Content::Login) if is_promised => LOGIN.seen("It needs a login"),
        _ => listed_redirect(evidence, page)?,
    };
    let seen = seen.adding(named_by(page));
    Some(if page.visit.file.is_some() || page.is_key {
        seen
    } else {
        in_its_link(seen, page)
    })
}

/// A page that is not there has no source to point at, and the first link to it has.
fn in_its_link(seen: Observation, page: &Page) -> Observation {
    match &page.linked_from {
        Some(source) if page.visit.status < Some(500) => {
            seen.within(source).with_phrase(&page.path)
        }
        _ => seen,
    }
}

fn dead_links(evidence: &Evidence, target: &Page) -> Vec<Observation> {
    let (is_mild, answer) = match failure(target) {
        Some((fault, answer)) => (fault.outcome == Warn, answer),
        None if target.facts().is_some() && evidence.facts_of(target).is_none() => {
            (true, "A catch-all answers for it".into())
        }
        None => return Vec::new(),
    };
    let dead_link = |source: Subject, links: String| {
        let seen = DEAD_LINK
            .seen(format!("{answer}. {links}"))
            .on(source)
            .only_a_warning_if(is_mild);
        seen.item(&target.path)
            .filed_under(&target.path)
            .because_of(&target.path)
            .about(&evidence.scope.url_of(&target.path))
    };
    match &target.linkers {
        Linkers::Few(sources) => sources
            .iter()
            .map(|source| {
                dead_link(
                    Subject::page(source),
                    format!("{} links to it", quote(source)),
                )
            })
            .collect(),
        Linkers::Many => vec![
            dead_link(
                Subject::new(SubjectKind::ManyPages, ""),
                linked_by(target).unwrap_or_default(),
            )
            .within(target.linked_from.as_deref().unwrap_or_default()),
        ],
    }
}

fn misspelt_links(evidence: &Evidence, page: &Page) -> Vec<Observation> {
    if matches!(page.visit.content, Content::Broken(_) | Content::Unknown(_)) {
        return Vec::new();
    }
    let misspelt = page
        .broken_spellings
        .iter()
        .map(|(spelling, status, from)| {
            let seen = MISSPELT_LINK.seen(format!(
                "{} links to it as {}, which answers {status}",
                quote(from),
                quote(spelling)
            ));
            seen.on(Subject::page(&page.path))
                .item(spelling)
                .within(from)
                .about(&evidence.scope.url_of(spelling))
        });
    misspelt.collect()
}

fn listed_redirect(evidence: &Evidence, page: &Page) -> Option<Observation> {
    let to = page.visit.redirected_to.as_ref()?;
    let is_listed_so = page.listed_as.as_ref() == Some(&page.path) && *to != page.path;

    let left_site = page.is_key && matches!(page.visit.content, Content::Redirect);
    (is_listed_so && !evidence.is_guessed_redirect(&page.path, to) || left_site)
        .then(|| LISTED_REDIRECT.seen(format!("It redirects to {}", quote(to))))
}

fn linked_by(page: &Page) -> Option<String> {
    let first = quote(page.linked_from.as_ref()?);
    Some(match page.linking_pages {
        0 | 1 => format!("{first} links to it"),
        many => format!("{first} and {} link to it", count(many - 1, "other page")),
    })
}

fn named_by(page: &Page) -> String {
    let listed = page
        .listed_as
        .as_ref()
        .map(|_| "The sitemap lists it".into());
    let key_page = page.is_key.then(|| "It is a key page".into());
    [linked_by(page), listed, key_page]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(". ")
}
