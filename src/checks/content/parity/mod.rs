//! Whether each page's Markdown says what the page does.

mod losses;

use std::cell::OnceCell;

use foldhash::HashMap;

use crate::checks::prelude::*;
use crate::crawl::{MarkdownFacts, Negotiation, Source};
use crate::reading::{Alignment, Conflict, Flaw, Repetition, gaps};
use crate::snapshot::CoverageState;
use crate::util::thresholds::is_most;

pub const PARITY: Check = Check {
    id: "content/parity",
    title: "Markdown says what its page does",
    standing: Standing::Convention,
    scope: Scope::Pages,
    clause: "Each page's Markdown, whether advertised, listed in llms.txt, at a usual path or negotiated, holds the page's main content and the same facts.",
    outcomes: "`info` for a page with no Markdown. Fails when it is empty, an error, another page, raw source or garbled, or has other figures or code. Warns when it lacks blocks, or words them otherwise.",
    citation: "RFC 7763; llmstxt.org",
    remediation: "Make the Markdown from the built page, in the same build. Mark what is meant for people alone with `data-markdown-ignore`.",
    show: Show::Start,
    why: "An agent that gets Markdown never sees the page, so what the Markdown lacks or gets wrong is all it knows.",
    bad: "The page says `$15 a month`, and `/pricing.md` still says `$12 a month`.",
    good: "Both come from one source, and say `$15 a month`.",
    faults: &[
        EMPTY,
        ERROR_TEXT,
        OTHER_PAGE,
        RAW_SOURCE,
        GARBLED,
        OTHER_FACTS,
        OPEN_FENCE,
        INCOMPLETE,
        REWORDED,
        COMPONENTS,
        BLOCKS_LOST,
        MIRROR_CODE_DAMAGED,
        GONE,
    ],
    gone: Some(&GONE),
    judge: parity,
    compare: losses::compare,
    ..Usual::SITE
};

const EMPTY: Fault = Fault {
    code: "empty",
    sentence: "a page's Markdown has no content",
    effect: "Agents that read the Markdown get a title and nothing of the page.",
    fix: "Look for a content selector that no longer matches, or make the Markdown from the built page.",
    total: true,
    part: Some(Part::Text),
    ..Fault::BROKEN
};

const ERROR_TEXT: Fault = Fault {
    code: "error-text",
    sentence: "a page's Markdown is an error message",
    effect: "Agents that read the Markdown get the error, with a status that says all is well.",
    fix: "Mend the step that writes the Markdown, and have it fail the build when it cannot.",
    total: true,
    part: Some(Part::Text),
    ..Fault::BROKEN
};

const OTHER_PAGE: Fault = Fault {
    code: "other-page",
    sentence: "a page's Markdown is another page",
    effect: "Agents that read the Markdown get something else than they asked for.",
    fix: "Correct the page's link to its Markdown, or the rule that maps one to the other.",
    total: true,
    part: Some(Part::Text),
    ..Fault::BROKEN
};

const RAW_SOURCE: Fault = Fault {
    code: "raw-source",
    sentence: "a page's Markdown is its source, with components where the text is",
    effect: "Agents get the names of components, and not what they show.",
    fix: "Make the Markdown from the built page, and not from its MDX or template.",
    total: true,
    part: Some(Part::Text),
    ..Fault::BROKEN
};

const GARBLED: Fault = Fault {
    code: "garbled",
    sentence: "a page's Markdown is garbled",
    effect: "Agents read wrong characters in place of the text.",
    fix: "Write the file as UTF-8, and serve it with `charset=utf-8`.",
    total: true,
    part: Some(Part::Text),
    ..Fault::BROKEN
};

const OTHER_FACTS: Fault = Fault {
    code: "other-facts",
    sentence: "a page and its Markdown state different facts",
    effect: "Agents that read the Markdown tell people what the page does not say.",
    fix: "Update the Markdown, or have the build make it from the page.",
    compares_figures: true,
    part: Some(Part::Text),
    show: Some(Show::Phrase),
    ..Fault::BROKEN
};

const OPEN_FENCE: Fault = Fault {
    code: "open-fence",
    sentence: "a code block in a page's Markdown never ends",
    effect: "Agents take the text after it for code.",
    fix: "Close the fence. Around code that holds three backticks, use four.",
    part: Some(Part::Text),
    ..Fault::BROKEN
};

pub const INCOMPLETE: Fault = Fault {
    code: "incomplete",
    sentence: "a page's Markdown lacks some of its blocks",
    effect: "Agents that read the Markdown miss those.",
    fix: "Make the Markdown from the built page. Mark what is meant for people alone with `data-markdown-ignore`.",
    part: Some(Part::Text),
    ..Fault::ADVICE
};

const REWORDED: Fault = Fault {
    code: "reworded",
    sentence: "a page's Markdown words it otherwise",
    effect: "Agents quote words that the page does not have, and the two may drift apart.",
    fix: "Make the Markdown and the page from one source.",
    ..Fault::ADVICE
};

const COMPONENTS: Fault = Fault {
    code: "components",
    sentence: "a page's Markdown has components of its source",
    effect: "Agents get the text, among tags that mean nothing to them.",
    fix: "Make the Markdown from the built page, or unwrap the components.",
    show: Some(Show::Phrase),
    ..Fault::ADVICE
};

pub const BLOCKS_LOST: Fault = Fault {
    code: "blocks-lost",
    sentence: "a page's Markdown has lost blocks that the page still has",
    effect: "Agents that read the Markdown no longer get them.",
    fix: "Look at what changed in the step that writes the Markdown. Mark what is meant for people alone with `data-markdown-ignore`.",
    part: Some(Part::Text),
    ..Fault::LOST
};

pub const MIRROR_CODE_DAMAGED: Fault = Fault {
    code: "damaged-code",
    sentence: "code in a page's Markdown has lost its line breaks or its indentation",
    effect: "Agents that read the Markdown copy code that does not run.",
    fix: "Look at what changed in the step that writes the Markdown. It has to keep the white space of `<pre>`.",
    part: Some(Part::Text),
    ..Fault::LOST
};

const GONE: Fault = Fault {
    code: "gone",
    sentence: "a page's Markdown is gone",
    effect: "Agents can no longer get this page as Markdown.",
    fix: "Restore the plugin or build step that wrote it. If it answers with a server error, look in the server's log.",
    part: Some(Part::Mirror),
    show: Some(Show::Status),
    ..Fault::LOST
};

fn parity(evidence: &Evidence) -> Judgement {
    let site = WholeSite {
        evidence,
        repetition: OnceCell::new(),
        titles: evidence
            .html_pages()
            .filter_map(|(page, facts)| Some((facts.text.summary().title_key?, page.path.as_str())))
            .collect(),
    };
    let mut judgement = Judgement::of_some_pages(
        evidence,
        "the Markdown of each says what it does",
        "No page has Markdown",
        |page, facts| match (&facts.markdown, &facts.mirror) {
            (Some(markdown), _) => Some(site.findings(evidence, page, facts, markdown)),
            (None, Some(mirror)) if mirror.source != Source::Advertised => {
                Some(vec![Observation::unread_file(evidence, &mirror.file)?])
            }
            _ => None,
        },
    );
    for (page, coverage_state) in evidence.crawl.pages.iter().zip(&mut judgement.pages) {
        if evidence.facts_of(page).is_some_and(is_for_another_check) {
            *coverage_state = CoverageState::Skipped;
        }
    }
    judgement.leaving_unread_pages_to_others(evidence)
}

/// It has no Markdown that was read, and that is not known to be because it has none.
fn is_for_another_check(facts: &PageFacts) -> bool {
    let is_unread = facts
        .mirror
        .as_ref()
        .is_some_and(|mirror| mirror.source == Source::Advertised || mirror.file.is_elsewhere());
    facts.markdown.is_none()
        && (is_unread
            || matches!(
                facts.negotiation,
                Negotiation::Unknown(_) | Negotiation::Breaks(_)
            ))
}

struct WholeSite<'a> {
    evidence: &'a Evidence,
    repetition: OnceCell<Repetition>,
    /// A page for the key of each title.
    titles: HashMap<u64, &'a str>,
}

impl WholeSite<'_> {
    fn findings(
        &self,
        evidence: &Evidence,
        page: &Page,
        facts: &PageFacts,
        markdown: &MarkdownFacts,
    ) -> Vec<Observation> {
        let file = facts
            .mirror
            .as_ref()
            .map(|mirror| &mirror.file.url)
            .filter(|_| !markdown.is_negotiated);
        let name = file.map_or("The Markdown that it negotiates".into(), |url| {
            quote(evidence.name_of(url))
        });
        let found = match self.total_fault(page, facts, markdown) {
            Some(seen) => vec![seen],
            None => self.partial_faults(page, facts, markdown),
        };
        let of_its_form = |seen: Observation| match file {
            Some(url) => seen.about(url),
            None => seen
                .about(&evidence.scope.url_of(&page.path))
                .showing(Show::Negotiated),
        };
        found
            .into_iter()
            .map(|seen| of_its_form(seen.after(&format!("{name} "))))
            .collect()
    }

    /// Each observation follows the Markdown's name.
    fn total_fault(
        &self,
        page: &Page,
        facts: &PageFacts,
        markdown: &MarkdownFacts,
    ) -> Option<Observation> {
        if markdown.is_garbled {
            let label = markdown
                .media
                .charset
                .as_ref()
                .map_or("no charset".into(), |label| {
                    format!("the charset {}", quote(label))
                });
            return Some(GARBLED.seen(format!(
                "is served with {label}, and is not in that encoding"
            )));
        }
        let other_page = markdown
            .foreign_title
            .and_then(|title| self.titles.get(&title))
            // A home page's summary may well have a title that another page has.
            .filter(|other| {
                page.path != self.evidence.root.path || self.has_the_text_of(facts, other)
            });
        Some(match (&markdown.flaw, other_page) {
            (Some(Flaw::ErrorText(text)), _) => ERROR_TEXT.seen(format!("says {}", quote(text))),
            (Some(Flaw::RawSource(component)), _) => RAW_SOURCE.seen(format!(
                "has {}, and lacks {}",
                quote(component),
                self.gaps(page, facts)
                    .unwrap_or_else(|| "the page's text".into())
            )),
            (Some(Flaw::Empty), _) => EMPTY.seen(format!(
                "has none of the page's {}",
                count(facts.content.words as usize, "word")
            )),
            (_, Some(other)) => OTHER_PAGE.seen(format!(
                "has the title of {}, and not this page's text",
                quote(other)
            )),
            (Some(Flaw::OtherText), None) => {
                OTHER_PAGE.seen("has next to nothing in common with the page")
            }
            (None, None) => return None,
        })
    }

    fn partial_faults(
        &self,
        page: &Page,
        facts: &PageFacts,
        markdown: &MarkdownFacts,
    ) -> Vec<Observation> {
        let is_home = page.path == self.evidence.root.path;
        // A home page is for people to look at, and its Markdown is often a summary that was written apart.
        let others = [
            markdown.open_fence.map(|line| {
                OPEN_FENCE
                    .seen(format!(
                        "opens a code fence at line {line}, and does not close it"
                    ))
                    .with_phrase("```")
                    .showing(Show::Phrase)
            }),
            self.gaps(page, facts)
                .filter(|_| !is_home)
                .map(|gaps| INCOMPLETE.seen(format!("lacks {gaps}"))),
            (markdown.is_reworded && !is_home && markdown.conflicts.is_empty())
                .then(|| REWORDED.seen("has much of the page in other words")),
            markdown.component.as_ref().map(|component| {
                COMPONENTS
                    .seen(format!("has {}", quote(component)))
                    .with_phrase(component.trim_end_matches('…'))
            }),
        ];
        markdown
            .conflicts
            .iter()
            .map(conflict)
            .chain(others.into_iter().flatten())
            .collect()
    }

    fn has_the_text_of(&self, facts: &PageFacts, other: &str) -> bool {
        let other = self.evidence.page(other).and_then(Page::facts);
        facts
            .text
            .load()
            .mirror
            .zip(other)
            .is_some_and(|(mirror, other)| {
                let alignment = Alignment::of(&mirror, &other.text.load().reading);
                let shared = mirror
                    .blocks
                    .iter()
                    .zip(alignment.old)
                    .filter(|(_, found)| found.is_verbatim());
                is_most(shared.map(|(block, _)| block.size()).sum(), mirror.size())
            })
    }

    fn gaps(&self, page: &Page, facts: &PageFacts) -> Option<String> {
        let is_theme = |may_be_theme: bool, key: u32| {
            let pages = || {
                self.evidence
                    .html_pages()
                    .map(|(page, facts)| (page.path.as_str(), &facts.text))
            };
            may_be_theme
                && self
                    .repetition
                    .get_or_init(|| Repetition::of(pages(), self.evidence.crawl.trees.clone()))
                    .is_repeated(&page.path, key)
        };
        // Most mirrors lack only the theme, and their pages need not be loaded.
        facts
            .text
            .summary()
            .omissions
            .iter()
            .find(|one| one.belongs_in_a_mirror && !is_theme(one.may_be_theme, one.key))?;
        let text = facts.text.load();
        let lacking = text.omitted().filter(|(_, block, may_be_theme)| {
            block.belongs_in_a_mirror() && !is_theme(*may_be_theme, block.short_key())
        });
        gaps::describe(&text.reading, lacking.map(|(place, ..)| place))
    }
}

/// The item is the Markdown's version, which stays the same however often the page moves on.
fn conflict(conflict: &Conflict) -> Observation {
    let what = if conflict.is_code { "the code " } else { "" };
    let under = conflict
        .heading
        .as_ref()
        .map(|heading| format!(" under {}", quote(heading)))
        .unwrap_or_default();
    OTHER_FACTS
        .seen(format!(
            "has {what}{} where the page has {}{under}",
            quote(&conflict.in_mirror),
            quote(&conflict.on_page)
        ))
        .item(&conflict.in_mirror)
        .with_phrase(conflict.in_mirror.trim_end_matches('…'))
}
