//! The root's Markdown form: that there is one, its type, and the link to it.

use crate::checks::discovery::links::{DEAD_TARGET, NO_DESCRIPTION, NOT_IN_HEADER, header_link};
use crate::checks::prelude::*;
use crate::checks::snippets::Fix;
use crate::crawl::{AgentText, Fetched, Negotiation};
use crate::parse::media_type::MediaType;

pub const MARKDOWN: Check = Check {
    id: "content/markdown",
    effort: 3,
    title: "The root has a Markdown form",
    standing: Standing::Draft,
    points: Some(40),
    clause: "The root has a Markdown form: advertised, at a usual `.md` path, or negotiated.",
    outcomes: "Fails when there is none, or it is HTML in disguise.",
    citation: "RFC 7763; draft-shah-agent-readiness-evaluation-00 §2.3",
    remediation: "Have the build write the root's content as Markdown to `index.md`.",
    why: "Markdown gives an agent the same text in a fraction of the bytes, with no menus.",
    bad: "`/index.md` answers 404, or with the HTML page.",
    good: "`/index.md` starts with `# Fern & Fig`.",
    faults: &[NONE],
    judge: markdown,
    ..Usual::SITE
};

pub const MARKDOWN_TYPE: Check = Check {
    id: "content/markdown-type",
    title: "Markdown is served as Markdown",
    points: Some(30),
    clause: "The root's Markdown form is served as `text/markdown`.",
    outcomes: "Warns for `text/plain` and `text/x-markdown`. Fails for any other type, or when there is no Markdown.",
    citation: "RFC 7763 §2; draft-shah-agent-readiness-evaluation-00 §2.3",
    remediation: "Serve `.md` files with `Content-Type: text/markdown; charset=utf-8`.",
    why: "Agents go by the type to decide whether they got text or a download.",
    bad: "`Content-Type: application/octet-stream`",
    good: "`Content-Type: text/markdown; charset=utf-8`",
    faults: &[NONE, PLAIN_TYPE, WRONG_TYPE],
    judge: markdown_type,
    ..Usual::SITE
};

pub const MARKDOWN_LINK: Check = Check {
    id: "content/markdown-link",
    title: "The root links to its Markdown form",
    points: Some(30),
    clause: "The root's `Link` header has `rel=\"alternate\"; type=\"text/markdown\"`, and its target is there.",
    outcomes: "Warns when it is only a `<link>` element. Fails when there is none, or its target is broken.",
    citation: "RFC 8288; draft-shah-agent-readiness-evaluation-00 §2.3",
    remediation: "Send `Link: </index.md>; rel=\"alternate\"; type=\"text/markdown\"` with the root.",
    show: Show::Headers("link"),
    why: "An agent does not have to guess where the Markdown is.",
    bad: "`/index.md` exists, and nothing names it.",
    good: r#"`Link: </index.md>; rel="alternate"; type="text/markdown"`"#,
    faults: &[NO_LINK, NOT_IN_HEADER, DEAD_TARGET],
    judge: markdown_link,
    ..Usual::SITE
};

const NO_LINK: Fault = Fault {
    sentence: "the home page does not point agents at its Markdown",
    ..NO_DESCRIPTION
};

const NONE: Fault = Fault {
    code: "none",
    sentence: "the root has no Markdown form",
    effect: "Agents cannot get the home page as Markdown.",
    fix: "Have the build write the root's content as Markdown to `index.md`.",
    total: true,
    ..Fault::MISSING
};

const PLAIN_TYPE: Fault = Fault {
    code: "plain-type",
    sentence: "Markdown is served as plain text",
    effect: "Agents get the text, and are not told that it is Markdown.",
    fix: "Serve `.md` files with `Content-Type: text/markdown; charset=utf-8`.",
    ..Fault::ADVICE
};

const WRONG_TYPE: Fault = Fault {
    code: "wrong-type",
    sentence: "Markdown has the wrong type",
    effect: "Agents take the Markdown for a download, and do not read it.",
    fix: "Add `.md` to the server's types, as `text/markdown; charset=utf-8`.",
    total: true,
    part: Some(Part::MarkdownType),
    ..Fault::MISSING
};

fn markdown(evidence: &Evidence) -> Judgement {
    best_form(evidence, Observation::pass, |name, _| {
        Observation::pass(format!("{name} is a Markdown form of the root"))
    })
}

fn markdown_type(evidence: &Evidence) -> Judgement {
    best_form(evidence, Observation::skip, served_type).fixed_by(Fix::MarkdownType)
}

fn served_type(name: &str, media: &MediaType) -> Observation {
    let served = format!("{name} is served as {}", quote(&media.essence));
    match media.essence.as_str() {
        "text/markdown" => Observation::pass(served).adding_if(
            media.charset.is_none(),
            "It lacks the `charset` that RFC 7763 asks for",
        ),
        "text/plain" | "text/x-markdown" => PLAIN_TYPE.seen(served),
        _ => WRONG_TYPE.seen(served),
    }
}

fn markdown_link(evidence: &Evidence) -> Judgement {
    let working = markdown_files(evidence).find(|file| file.found().is_some());
    let file = working.or(evidence.files.markdown_guesses.first());
    let mut judgement = header_link(
        evidence,
        &evidence.files.markdown_links,
        "a Markdown alternate",
        &NO_LINK,
    );
    if let Some(absent) = file.filter(|_| working.is_none()) {
        // With no Markdown to link to, the missing link follows from that.
        for seen in &mut judgement.found {
            seen.origin
                .get_or_insert_with(|| evidence.name_of(&absent.url));
        }
    }
    judgement.fixed_by(file.map(|file| Fix::MarkdownLink(file.url.path().to_owned())))
}

fn markdown_files(evidence: &Evidence) -> impl Iterator<Item = &Fetched<AgentText>> {
    evidence
        .files
        .markdown_links
        .iter()
        .map(|link| &link.target)
        .chain(&evidence.files.markdown_guesses)
}

/// Judges each Markdown form of the root by its name and type, and keeps the best.
fn best_form(
    evidence: &Evidence,
    not_followed: fn(String) -> Observation,
    judge: fn(&str, &MediaType) -> Observation,
) -> Judgement {
    let found = markdown_files(evidence).filter(|file| file.found().is_some());
    let of_files = found
        .map(|file| judge(&quote(evidence.scope.label(&file.url)), &file.media).about(&file.url));
    let best_file = of_files.reduce(|best, next| {
        if next.outcome > best.outcome {
            next
        } else {
            best
        }
    });
    if let Negotiation::Offered(offer) = &evidence.root_facts().negotiation {
        let negotiated = judge("The answer to `Accept: text/markdown`", &offer.media);
        if best_file
            .as_ref()
            .is_none_or(|file| negotiated.outcome > file.outcome)
        {
            return Judgement::from(negotiated.showing(Show::Negotiation)).at_edge(true);
        }
    }
    let mut advertised = evidence
        .files
        .markdown_links
        .iter()
        .map(|link| &link.target);
    let elsewhere = advertised
        .find(|file| file.is_elsewhere())
        .map(|file| not_followed(file.describe(&evidence.scope)));
    best_file
        .or(elsewhere)
        .unwrap_or_else(|| no_markdown(evidence))
        .into()
}

fn no_markdown(evidence: &Evidence) -> Observation {
    let telling = markdown_files(evidence)
        .find(|file| file.is_unknown())
        .or_else(|| markdown_files(evidence).next());
    let seen = telling.map_or_else(
        || NONE.seen("None is advertised"),
        |file| NONE.in_file(evidence, file),
    );
    let seen = seen.after("No Markdown form of the root was found: ");
    match &evidence.root_facts().negotiation {
        Negotiation::Unknown(why) => Observation::unread(
            "No Markdown file was found, and negotiation could not be tried",
            why,
        ),
        Negotiation::NotAsked(_) if evidence.directory.is_none() => {
            seen.adding("Negotiation was not tried; see `content/negotiation`")
        }
        _ => seen,
    }
}
