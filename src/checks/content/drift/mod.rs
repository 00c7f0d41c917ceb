//! Whether llms.txt, the bundles and each SKILL.md still say what the pages do.

mod losses;

use crate::checks::crawl::content::debris::{NO_VALUE, UNRENDERED};
use crate::checks::links::is_dead;
use crate::checks::prelude::*;
use crate::crawl::FileBesidePages;
use crate::reading::{BlockKind, Conflict};
use crate::snapshot::{CopiedPage, CopyingFile};

pub const DRIFT: Check = Check {
    id: "content/drift",
    title: "Files for agents say what the pages do",
    standing: Standing::Convention,
    clause: "llms.txt, its indexes, the bundles and each SKILL.md state the same figures and code as the pages that they repeat, and the links of a bundle or a skill work.",
    outcomes: "`info` when there is no such file. Fails for other facts, and for a dead link in a skill. Warns for the rest.",
    citation: "llmstxt.org; agentskills.io",
    remediation: "Have the build write these files from the built pages, or edit them together with the pages.",
    show: Show::Start,
    why: "A file that is kept by hand falls behind, and an agent that reads it never sees the page.",
    bad: "The page says `$15 a month`, and `/llms-full.txt` still says `$12 a month`.",
    good: "Both say `$15 a month`.",
    faults: &[
        OTHER_FACTS,
        CODE_LOST,
        DEAD_LINK_IN_A_SKILL,
        DEAD_LINK,
        SOURCE_SYNTAX,
        NO_DESCRIPTION,
        WITHDRAWN,
    ],
    judge: drift,
    compare: losses::compare,
    ..Usual::SITE
};

const OTHER_FACTS: Fault = Fault {
    code: "other-facts",
    sentence: "a file for agents states other facts than the page",
    effect: "Agents that read the file tell people what the page does not say.",
    fix: "Update the file, or have the build make it from the pages.",
    compares_figures: true,
    show: Some(Show::Phrase),
    ..Fault::BROKEN
};

const CODE_LOST: Fault = Fault {
    code: "code-lost",
    sentence: "llms-full.txt, or another bundle, has lost most of its code",
    effect: "Agents that read it no longer get the samples that the pages still have.",
    fix: "Look at what changed in the step that writes the file.",
    ..Fault::LOST
};

const DEAD_LINK_IN_A_SKILL: Fault = Fault {
    code: "dead-link-in-skill",
    sentence: "a SKILL.md links to something broken",
    effect: "Agents that follow the skill's instructions get an error.",
    fix: "Correct or remove the link.",
    links: true,
    ..Fault::BROKEN
};

const DEAD_LINK: Fault = Fault {
    code: "dead-link",
    sentence: "a bundle links to something broken",
    effect: "Agents that follow the link get an error.",
    fix: "Write the file again from the pages that the site has now.",
    links: true,
    ..Fault::ADVICE
};

const SOURCE_SYNTAX: Fault = Fault {
    code: "source-syntax",
    sentence: "a file for agents has directives where the pages have text",
    effect: "Agents get the line that includes the text or the reference, and not the thing itself.",
    fix: "Make the file from the built pages, and not from their sources.",
    show: Some(Show::Phrase),
    ..Fault::ADVICE
};

const NO_DESCRIPTION: Fault = Fault {
    code: "no-value",
    sentence: "entries of llms.txt read `undefined` or the like",
    effect: "Agents cannot tell from them which page to read.",
    fix: "Give those pages a title and a description, or have the generator leave out what they lack.",
    show: Some(Show::Phrase),
    ..Fault::ADVICE
};

const WITHDRAWN: Fault = Fault {
    code: "withdrawn",
    sentence: "a page is gone, and its text is still served to agents",
    effect: "Agents go on quoting what you have withdrawn.",
    fix: "Delete the page's Markdown, and write the bundle again. Building into an empty folder does both.",
    ..Fault::ADVICE
};

fn subject(path: &str) -> Subject {
    Subject::new(SubjectKind::File, path)
}

fn drift(evidence: &Evidence) -> Judgement {
    let names: Vec<String> = evidence
        .copies
        .iter()
        .map(|file| evidence.name_of(&file.url))
        .collect();
    let found = evidence.copies.iter().zip(&names).flat_map(|(file, name)| {
        faults(evidence, file, name).map(|seen| seen.on(subject(name)).within(name))
    });
    let summary = match names.len() {
        0 => Observation::info("There is no llms.txt, bundle or SKILL.md to compare"),
        _ => Observation::pass(format!(
            "Compared with the pages: {}",
            some_of(names.iter().map(quote), 3)
        )),
    };
    Judgement {
        others: names.iter().map(|name| subject(name)).collect(),
        ..Judgement::of_site(found, summary)
    }
}

fn faults(
    evidence: &Evidence,
    file: &FileBesidePages,
    name: &str,
) -> impl Iterator<Item = Observation> {
    let conflicts = file.copied.conflicts.iter().map(move |(page, conflict)| {
        OTHER_FACTS
            .seen(difference(name, page, conflict))
            .item(&conflict.in_mirror)
            .with_phrase(conflict.in_mirror.trim_end_matches('…'))
    });
    let of_link = if file.is_a_skill {
        &DEAD_LINK_IN_A_SKILL
    } else {
        &DEAD_LINK
    };
    let links = file
        .failing_links
        .iter()
        .filter(|link| is_dead(evidence, link))
        .map(move |link| {
            of_link
                .in_file(evidence, link)
                .after(&format!("{} links to it, and ", quote(name)))
                .item(evidence.name_of(&link.url))
        });
    conflicts
        .chain(leftovers(file, name))
        .map(|seen| seen.about(&file.url))
        .chain(links)
}

fn difference(file: &str, page: &str, conflict: &Conflict) -> String {
    let what = if conflict.is_code { "the code " } else { "" };
    format!(
        "{} has {what}{} where {} has {}",
        quote(file),
        quote(&conflict.in_mirror),
        quote(page),
        quote(&conflict.on_page)
    )
}

/// What a generator has left in place of text, among the blocks that no page has.
fn leftovers(file: &FileBesidePages, name: &str) -> Vec<Observation> {
    let own = file
        .copied
        .own
        .as_ref()
        .filter(|_| !file.is_a_skill)
        .map(|text| text.load().reading)
        .unwrap_or_default();
    let lines = || {
        own.blocks
            .iter()
            .map(|block| (block.kind(), own.opening(block, 400)))
    };
    let is_no_value = |(kind, line): &(BlockKind, String)| {
        *kind == BlockKind::Item
            && [line.split_once(": "), line.rsplit_once(": ")]
                .into_iter()
                .flatten()
                .any(|(title, description)| {
                    NO_VALUE.is_match(title) || NO_VALUE.is_match(description)
                })
    };
    let told = |fault: &'static Fault, lines: Vec<(BlockKind, String)>| {
        let (_, first) = lines.first()?;
        let observation = format!(
            "{} has {} such as {}",
            quote(name),
            count(lines.len(), "line"),
            quote(first)
        );
        Some(
            fault.seen(observation).with_phrase(
                first
                    .rsplit(": ")
                    .next()
                    .unwrap_or_default()
                    .trim_end_matches('…'),
            ),
        )
    };
    let directives = lines()
        .filter(|(_, line)| UNRENDERED.is_match(line))
        .collect();
    [
        told(&SOURCE_SYNTAX, directives),
        told(&NO_DESCRIPTION, lines().filter(is_no_value).collect()),
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub fn describe(evidence: &Evidence) -> Vec<CopyingFile> {
    let of = |file: &FileBesidePages| CopyingFile {
        path: evidence.name_of(&file.url),
        parts: file
            .copied
            .code
            .iter()
            .map(|(page, &code)| CopiedPage {
                page: page.clone(),
                code,
            })
            .collect(),
        own_text: file.copied.own.clone(),
    };
    evidence.copies.iter().map(of).collect()
}
