//! The content pillar: Markdown forms, llms.txt, text density and usage signals.

use super::discovery::{ROBOTS_DEFERRED, header_link};
use super::judgement::{Judgement, Seen};
use super::reproduce::Show;
use super::snippets::Fix;
use super::{Check, Usual};
use crate::collect::{
    AgentText, Evidence, Fetched, Missing, Negotiation, State, shared_caches_keep, varies_on_accept,
};
use crate::common::limits::size_name;
use crate::common::text::{count, quote, some_of};
use crate::parse::media_type::MediaType;
use crate::parse::{llms_txt, signals};
use crate::report::{Outcome, Scope, Standing};

const NO_MARKDOWN: &str = "the root has no Markdown form";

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
    not_followed: fn(String) -> Seen,
    judge: impl Fn(&str, &MediaType) -> Seen,
) -> Judgement {
    let found = markdown_files(evidence).filter(|file| file.found().is_some());
    let of_files = found
        .map(|file| judge(&quote(evidence.scope.label(&file.url)), &file.media).about(&file.url));
    let of_files = of_files.reduce(|best, next| {
        if next.outcome > best.outcome {
            next
        } else {
            best
        }
    });
    if let Negotiation::Offered(head) = &evidence.files.negotiation {
        let negotiated = judge("The answer to `Accept: text/markdown`", &head.media_type());
        if of_files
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
    of_files
        .or(elsewhere)
        .unwrap_or_else(|| no_markdown(evidence))
        .into()
}

fn no_markdown(evidence: &Evidence) -> Seen {
    let telling = markdown_files(evidence)
        .find(|file| file.is_unknown())
        .or_else(|| markdown_files(evidence).next());
    let seen = telling.map_or_else(
        || Seen::fail(NO_MARKDOWN, "None is advertised"),
        |file| Seen::unusable(evidence, NO_MARKDOWN, file),
    );
    let seen = Seen {
        observation: format!(
            "No Markdown form of the root was found: {}",
            seen.observation
        ),
        ..seen
    };
    match &evidence.files.negotiation {
        Negotiation::Unknown(why) => Seen::unknown(format!(
            "No Markdown file was found, and negotiation could not be tried: {why}"
        )),
        Negotiation::NotAsked(_) if evidence.directory.is_none() => {
            seen.adding("Negotiation was not tried; see `content/negotiation`")
        }
        _ => seen,
    }
}

pub const MARKDOWN: Check = Check {
    id: "content/markdown",
    title: "The root has a Markdown form",
    standing: Standing::Draft,
    points: Some(40),
    clause: "The root has a Markdown form: advertised, at a usual `.md` path, or negotiated.",
    outcomes: "Fails when there is none, or it is HTML in disguise.",
    citation: "RFC 7763; draft-shah-agent-readiness-evaluation-00 §2.3",
    remediation: "Have the build write the root's content as Markdown to `index.md`.",
    judge: |evidence| {
        best_form(evidence, Seen::pass, |name, _| {
            Seen::pass(format!("{name} is a Markdown form of the root"))
        })
    },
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
    judge: |evidence| {
        let judgement = best_form(evidence, Seen::skip, |name, media| {
            let served = format!("{name} is served as {}", quote(&media.essence));
            match media.essence.as_str() {
                "text/markdown" => Seen::pass(served).adding(if media.charset.is_none() {
                    "It lacks the `charset` that RFC 7763 asks for"
                } else {
                    ""
                }),
                "text/plain" | "text/x-markdown" => {
                    Seen::warn("Markdown has the wrong type", served)
                }
                _ => Seen::fail("Markdown has the wrong type", served),
            }
        });
        judgement.fixed_by(Fix::MarkdownType)
    },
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
    judge: |evidence| {
        let file = markdown_files(evidence)
            .find(|file| file.found().is_some())
            .or(evidence.files.markdown_guesses.first());
        let seen = header_link(
            evidence,
            &evidence.files.markdown_links,
            "a Markdown alternate",
        );
        Judgement::from(seen)
            .fixed_by(file.map(|file| Fix::MarkdownLink(file.url.path().to_owned())))
    },
    ..Usual::SITE
};

pub const LLMS_TXT: Check = Check {
    id: "content/llms-txt",
    title: "llms.txt leads to pages that exist",
    standing: Standing::Convention,
    bonus: Some(5),
    clause: "An llms.txt, if there is one, has an H1, and its links to the site work.",
    outcomes: "`info` when there is none. Warns when it has no H1. Fails when a same-site link, sampled like pages, is broken.",
    citation: "llmstxt.org; draft-shah-agent-readiness-evaluation-00 §2.3",
    remediation: "Start llms.txt with `# Name`, and generate its links from the pages that the build writes.",
    show: Show::Start,
    judge: llms_txt,
    ..Usual::SITE
};

fn llms_txt(evidence: &Evidence) -> Judgement {
    let (file, links) = (&evidence.files.llms_txt, &evidence.llms_links);
    let seen = match &file.state {
        State::Found((llms, _)) if !llms.has_title => {
            Seen::warn("llms.txt has no H1", "llms.txt has no H1").at_line(1)
        }
        State::Found((llms, _)) => {
            let cut = if llms.truncated {
                format!(
                    "Only its first {} were read",
                    size_name(llms_txt::READ_BYTES)
                )
            } else {
                String::new()
            };
            Seen::pass(format!(
                "llms.txt has {}; {} on this site checked",
                count(llms.links.len(), "link"),
                links.len()
            ))
            .adding(cut)
        }
        State::Unknown(_) => Seen::unknown(file.describe(&evidence.scope)),
        _ => Seen::info(file.describe(&evidence.scope)),
    };
    let mut judgement = Judgement {
        judged: links.len(),
        ..seen.about(&file.url).into()
    };
    for link in links {
        let path = evidence
            .scope
            .page_at(&link.url)
            .unwrap_or_else(|| evidence.root.path.clone());
        // A page behind a login is there.
        if link.is_unknown()
            || link.is_broken()
                && !matches!(
                    link.state,
                    State::Missing(Missing::Login | Missing::Status(401 | 403 | 405))
                )
        {
            let seen = Seen::unusable(evidence, "llms.txt links to something broken", link);
            judgement.pages.push((
                path,
                Seen {
                    observation: format!("llms.txt links to it, and {}", seen.observation),
                    ..seen
                },
            ));
        } else if evidence.llms_links_sampled {
            judgement.passed_pages.push(path);
        }
    }
    if evidence.llms_links_sampled {
        judgement.passed_pages.push(evidence.root.path.clone());
        judgement.passed_pages.sort();
        judgement.other_pages = Some(Outcome::Skip);
    }
    judgement.at_edge(file.found().is_some() && evidence.scope.page_at(&file.url).is_none())
}

pub const DENSITY: Check = Check {
    id: "content/density",
    title: "Text density",
    standing: Standing::Draft,
    clause: "The root's visible text is at least `min_text_density` percent of its HTML.",
    outcomes: "`info` when the policy sets no budget. Fails below the budget.",
    citation: "draft-shah-agent-readiness-evaluation-00 §2.3",
    remediation: "Move inline scripts, styles and data out of the HTML.",
    from_policy: true,
    show: Show::Start,
    judge: |evidence| {
        let percent = (evidence.root.text_bytes as f64 * 1000.0
            / evidence.root.html_bytes.max(1) as f64)
            .round()
            / 10.0;
        let measured = format!("Visible text is {percent:.1}% of the root's HTML");
        let seen = match evidence.wanted.min_text_density {
            Some(budget) if percent < budget => Seen::fail(
                "text density is below the budget",
                format!("{measured}, below the budget of {budget}%"),
            ),
            Some(budget) => Seen::pass(format!("{measured}, and the budget is {budget}%")),
            None => Seen::info(measured),
        };
        seen.into()
    },
    ..Usual::SITE
};

pub const SIGNALS: Check = Check {
    id: "content/signals",
    title: "Usage signals agree",
    standing: Standing::Convention,
    clause: "`Content-Signal` and `Content-Usage`, in robots.txt and in headers, do not contradict each other.",
    outcomes: "`info`, with what they say. Warns when one allows a use that another refuses.",
    citation: "contentsignals.org; draft-ietf-aipref-attach; draft-shah-agent-readiness-evaluation-00 §2.3",
    remediation: "Say the same in robots.txt and in the headers. A CDN may add signals of its own.",
    show: Show::Matches("^content-(signal|usage).*"),
    judge: signals,
    ..Usual::SITE
};

fn signals(evidence: &Evidence) -> Judgement {
    if evidence.robots_deferred {
        return Seen::skip(ROBOTS_DEFERRED).into();
    }
    let lines = evidence
        .robots
        .found()
        .into_iter()
        .flat_map(|robots| &robots.signals)
        .take(100);
    let in_robots = lines.map(|signal| {
        (
            format!("`{}` at robots.txt line {}", signal.field, signal.line),
            signal.value.as_str(),
            signal.for_everyone,
        )
    });
    let in_header = |name| {
        evidence
            .root
            .head
            .all(name)
            .map(move |value| (format!("the `{name}` header"), value, true))
    };
    let sources: Vec<_> = in_robots
        .chain(
            ["Content-Signal", "Content-Usage"]
                .into_iter()
                .flat_map(in_header),
        )
        .collect();
    let general = sources.iter().filter(|(.., for_everyone)| *for_everyone);
    let statements: Vec<_> = general
        .flat_map(|(place, value, _)| {
            signals::parse(value)
                .into_iter()
                .map(move |statement| (place, statement))
        })
        .collect();
    let clash = statements
        .iter()
        .filter(|(_, (_, allowed))| *allowed)
        .find_map(|(allowing, (usage, _))| {
            let (refusing, _) = statements
                .iter()
                .find(|(_, statement)| *statement == (*usage, false))?;
            Some(Seen::warn(
                "usage signals contradict each other",
                format!("`{usage}` is allowed by {allowing} and refused by {refusing}"),
            ))
        });
    let seen = clash.unwrap_or_else(|| match sources.is_empty() {
        true => Seen::info("No usage signal is declared"),
        false => Seen::info(format!(
            "Declared: {}",
            some_of(
                sources
                    .iter()
                    .map(|(place, value, _)| format!("{} in {place}", quote(value))),
                4
            )
        )),
    });
    // `info` is this check's healthy outcome, so a mended contradiction must not look like something that vanished.
    let judgement = Judgement {
        other_pages: Some(Outcome::Skip),
        ..seen.about(&evidence.robots.url).into()
    };
    judgement.at_edge(evidence.robots.found().is_some_and(|robots| robots.managed))
}

pub const NEGOTIATION: Check = Check {
    id: "content/negotiation",
    title: "Asking for Markdown is safe",
    clause: "`Accept: text/markdown` does not break the root, and a cacheable Markdown answer has `Vary: Accept`.",
    outcomes: "`info` when Markdown is not offered. `skip` for a directory, and where asking could poison a public cache.",
    citation: "RFC 9110 §12.5.5; draft-shah-agent-readiness-evaluation-00 §2.3",
    remediation: "Send `Vary: Accept` with both forms, and fall back to HTML where there is no Markdown.",
    show: Show::Negotiation,
    judge: |evidence| {
        let seen = match &evidence.files.negotiation {
            Negotiation::NotAsked(why) => Seen::skip(*why),
            Negotiation::NotOffered => {
                Seen::info("The root does not answer `Accept: text/markdown` with Markdown")
            }
            Negotiation::Unknown(why) => {
                Seen::unknown(format!("The request for Markdown got no answer: {why}"))
            }
            Negotiation::Breaks(status) => Seen::fail(
                "asking for Markdown breaks the root",
                format!("With `Accept: text/markdown` the root answers {status}"),
            ),
            Negotiation::Offered(head) if shared_caches_keep(head) && !varies_on_accept(head) => {
                Seen::fail(
                    "Vary: Accept is missing",
                    "The Markdown answer is cacheable and lacks `Vary: Accept`, so a cache may give it to browsers",
                )
            }
            Negotiation::Offered(_) => Seen::pass(
                "The root answers `Accept: text/markdown` with Markdown that caches keep apart",
            ),
        };
        Judgement::from(seen).at_edge(true)
    },
    ..Usual::SITE
};

pub const MIRRORS: Check = Check {
    id: "content/mirrors",
    title: "Advertised Markdown is there",
    scope: Scope::Pages,
    clause: "On every page, an advertised Markdown alternate is there and is not HTML.",
    outcomes: "`info` for a page that advertises none. Fails when it is broken.",
    citation: "RFC 8288; RFC 7763",
    remediation: "Have the build write the Markdown file, or advertise it only on pages that have one.",
    judge: |evidence| {
        Judgement::of_some_pages(
            evidence,
            "the advertised Markdown is there",
            "No page advertises a Markdown alternate",
            |_, facts| {
                let mirror = facts.mirror.as_ref()?;
                let is_bad = mirror.is_broken() || mirror.is_unknown();
                Some(if is_bad {
                    Seen::unusable(evidence, "the Markdown alternate is broken", mirror)
                } else {
                    Seen::pass("")
                })
            },
        )
    },
    ..Usual::SITE
};
