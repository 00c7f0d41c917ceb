//! The headers with which pages' Markdown and llms.txt are served.

use crate::checks::prelude::*;
use crate::checks::snippets::Fix;
use crate::crawl::MarkdownFacts;

const A_DAY: u32 = 24 * 60 * 60;

pub const SERVING: Check = Check {
    id: "content/serving",
    title: "Markdown is served so that agents can read it",
    scope: Scope::Pages,
    clause: "The Markdown of pages below the root is served as `text/markdown`, with a charset where its script needs one. Neither it nor llms.txt may be kept for more than a day.",
    outcomes: "`info` for a page with no Markdown. Fails for a type that is not text, and for a missing charset when a fifth or more of the file is not ASCII. Warns for `text/plain`, and for a longer `max-age`.",
    citation: "RFC 7763 §2; RFC 9111 §5.2.2.1",
    remediation: "Serve `.md` files with `Content-Type: text/markdown; charset=utf-8`, and a `max-age` of an hour or less.",
    show: Show::Headers("content-type|cache-control"),
    why: "Agents go by the headers to decide whether they got text, and in which encoding.",
    bad: "A Japanese `/a.md` with `Content-Type: text/markdown`, which many clients read as Latin-1.",
    good: "`Content-Type: text/markdown; charset=utf-8`",
    faults: &[WRONG_TYPE, NO_CHARSET, PLAIN_TYPE, KEPT_LONG],
    judge: serving,
    ..Usual::SITE
};

const WRONG_TYPE: Fault = Fault {
    code: "wrong-type",
    sentence: "a page's Markdown has the wrong type",
    effect: "Agents take the Markdown for a download, and do not read it.",
    fix: "Add `.md` to the server's types, as `text/markdown; charset=utf-8`.",
    total: true,
    part: Some(Part::MarkdownType),
    ..Fault::MISSING
};

const NO_CHARSET: Fault = Fault {
    code: "no-charset",
    sentence: "a page's Markdown is served with no charset",
    effect: "Agents whose clients assume Latin-1 get wrong characters for all of the text.",
    fix: "Serve `.md` files with `Content-Type: text/markdown; charset=utf-8`.",
    part: Some(Part::MarkdownType),
    ..Fault::MISSING
};

const PLAIN_TYPE: Fault = Fault {
    code: "plain-type",
    sentence: "pages' Markdown is served as plain text",
    effect: "Agents get the text, and are not told that it is Markdown.",
    fix: "Serve `.md` files with `Content-Type: text/markdown; charset=utf-8`.",
    ..Fault::ADVICE
};

const KEPT_LONG: Fault = Fault {
    code: "kept-long",
    sentence: "files for agents are cached for over a day",
    effect: "Agents go on reading the old text after a change.",
    fix: "Give `.md` files and llms.txt a `max-age` of an hour or less.",
    ..Fault::ADVICE
};

fn serving(evidence: &Evidence) -> Judgement {
    let judgement = Judgement::of_some_pages(
        evidence,
        "the Markdown of each is served as text",
        "No page has Markdown",
        |page, facts| {
            let markdown = facts.markdown.as_ref()?;
            let url = facts
                .mirror
                .as_ref()
                .filter(|_| !markdown.is_negotiated)
                .map(|mirror| &mirror.file.url);
            // `content/markdown-type` has the root's type.
            let seen = unreadable(markdown).filter(|seen| {
                page.path != evidence.root.path || seen.fault.is_some_and(|fault| !fault.total)
            });
            Some(seen.map(|seen| match url {
                Some(url) => seen.about(url),
                None => seen.showing(Show::Negotiation),
            }))
        },
    );
    let judgement = judgement
        .leaving_unread_pages_to_others(evidence)
        .and(plain_type(evidence))
        .and(kept_long(evidence));
    let is_about_types = judgement
        .found
        .iter()
        .any(|seen| seen.fault.is_some_and(|fault| fault.code != KEPT_LONG.code));
    judgement
        .at_edge(true)
        .fixed_by(is_about_types.then_some(Fix::MarkdownType))
}

fn unreadable(markdown: &MarkdownFacts) -> Option<Observation> {
    let media = &markdown.media;
    if !media.essence.starts_with("text/") {
        return Some(WRONG_TYPE.seen(format!(
            "Its Markdown is served as {}",
            quote(&media.essence)
        )));
    }
    let lacks_charset = markdown.needs_charset && media.charset.is_none() && !markdown.is_garbled;
    lacks_charset.then(|| {
        NO_CHARSET.seen(format!(
            "Its Markdown is served as {}, and much of it is not ASCII",
            quote(&media.essence)
        ))
    })
}

fn plain_type(evidence: &Evidence) -> Option<Observation> {
    let below_root = evidence
        .html_pages()
        .filter(|(page, _)| page.path != evidence.root.path);
    let mut files = below_root.filter_map(|(_, facts)| Some(&facts.working_mirror()?.file));
    let plain = files
        .find(|file| file.media.essence == "text/plain" && !file.url.path().ends_with(".txt"))?;
    Some(
        PLAIN_TYPE
            .seen(format!(
                "{} is served as `text/plain`",
                quote(evidence.name_of(&plain.url))
            ))
            .about(&plain.url),
    )
}

fn kept_long(evidence: &Evidence) -> Option<Observation> {
    let llms_txt = &evidence.files.llms_txt;
    let mirrors = evidence
        .html_pages()
        .filter_map(|(_, facts)| facts.working_mirror());
    let mut ages = llms_txt
        .found()
        .map(|_| (&llms_txt.url, llms_txt.max_age))
        .into_iter()
        .chain(mirrors.map(|mirror| (&mirror.file.url, mirror.file.max_age)));
    let (url, seconds) = ages.find(|(_, seconds)| *seconds > Some(A_DAY))?;
    let days = count((seconds? / A_DAY) as usize, "day");
    Some(
        KEPT_LONG
            .seen(format!(
                "{} may be kept for {days} or more",
                quote(evidence.name_of(url))
            ))
            .about(url),
    )
}
