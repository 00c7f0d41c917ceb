//! llms.txt: the site's table of contents for agents.

use crate::checks::links::is_dead;
use crate::checks::prelude::*;
use crate::crawl::Fetched;
use crate::parse::llms_txt::{LlmsTxt, READ_BYTES};
use crate::snapshot::Items;
use crate::util::limits::size_name;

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
    why: "It is the table of contents that many agents read before anything else.",
    bad: "`- [Setup](/old/setup.md)`, where that file answers 404.",
    good: "`# Fern & Fig`, and then a list of links that work.",
    faults: &[NO_TITLE, DEAD_LINK, GONE],
    gone: Some(&GONE),
    judge: llms_txt,
    ..Usual::SITE
};

const NO_TITLE: Fault = Fault {
    code: "no-h1",
    sentence: "llms.txt has no H1",
    effect: "Agents are not told whose file it is.",
    fix: "Start llms.txt with `# Name`.",
    ..Fault::ADVICE
};

const DEAD_LINK: Fault = Fault {
    code: "dead-link",
    sentence: "llms.txt links to something broken",
    effect: "Agents that follow the site's own table of contents get nothing.",
    fix: "Correct or remove the link. Generating llms.txt from the pages that the build writes keeps it right.",
    links: true,
    ..Fault::BROKEN
};

const GONE: Fault = Fault {
    code: "gone",
    sentence: "llms.txt is gone",
    effect: "Agents no longer get the site's table of contents.",
    fix: "Restore the file, or the plugin or build step that wrote it.",
    total: true,
    show: Some(Show::Status),
    ..Fault::LOST
};

fn llms_txt(evidence: &Evidence) -> Judgement {
    let file = &evidence.files.llms_txt;
    let name = evidence.name_of(&file.url);
    let seen = match file.found() {
        Some((llms, _)) => describe(evidence, llms),
        None => Observation::unread_file(evidence, file)
            .unwrap_or_else(|| Observation::info(file.describe(&evidence.scope))),
    };
    let subject = Subject::new(SubjectKind::File, &name);
    let dead_links = evidence
        .llms_links
        .asked
        .iter()
        .filter_map(|link| dead_link(evidence, link));
    let judgement = Judgement {
        others: file.found().map(|_| subject.clone()).into_iter().collect(),
        items: Items::AllBut(evidence.llms_links.left_out.clone()),
        ..Judgement::of_site(
            dead_links.map(|seen| seen.on(subject.clone()).within(&name)),
            seen.about(&file.url),
        )
    };
    let is_above_the_site = file.found().is_some() && evidence.scope.page_at(&file.url).is_none();
    judgement.resting_on(name).at_edge(is_above_the_site)
}

fn describe(evidence: &Evidence, llms: &LlmsTxt) -> Observation {
    if !llms.has_title {
        return NO_TITLE.seen("llms.txt has no H1").at_line(1);
    }
    let checked = evidence.llms_links.asked.len();
    Observation::pass(format!(
        "llms.txt has {}; {checked} on this site checked",
        count(llms.links.len(), "link")
    ))
    .adding_if(
        llms.truncated,
        format!("Only its first {} were read", size_name(READ_BYTES)),
    )
}

fn dead_link(evidence: &Evidence, link: &Fetched<()>) -> Option<Observation> {
    let path = evidence.name_of(&link.url);
    (is_dead(evidence, link) || link.is_unknown()).then(|| {
        DEAD_LINK
            .in_file(evidence, link)
            .after("llms.txt links to it, and ")
            .filed_under(&path)
            .item(path)
    })
}
