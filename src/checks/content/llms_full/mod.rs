//! llms-full.txt and its kin, which hold many pages' text in one file.

mod losses;

use crate::checks::prelude::*;
use crate::crawl::{Bundle, Fetched, USUAL_BUNDLE};
use crate::util::text::with_thousands;

pub const LLMS_FULL: Check = Check {
    id: "content/llms-full",
    title: "llms-full.txt holds the site's text",
    standing: Standing::Convention,
    clause: "llms-full.txt, and each other bundle of pages that llms.txt leads to, has text.",
    outcomes: "`info` when there is none. Fails for one that has only headings. `skip` in a scan of one page.",
    citation: "llmstxt.org",
    remediation: "Have the build write the text of every page into the file.",
    show: Show::Start,
    why: "For some sites it is the only Markdown, and people paste it into an agent whole.",
    bad: "`/llms-full.txt` has a title and nothing else.",
    good: "It has the text of each page, under that page's title.",
    faults: &[EMPTY, EMPTIED, GONE],
    judge: llms_full,
    compare: losses::compare,
    ..Usual::SITE
};

const EMPTY: Fault = Fault {
    code: "empty",
    sentence: "llms-full.txt, or another bundle, has no text",
    effect: "Agents that read it get nothing of the site.",
    fix: "Look for a setting that selects the pages, or a content selector that no longer matches.",
    total: true,
    ..Fault::BROKEN
};

pub const EMPTIED: Fault = Fault {
    code: "emptied",
    sentence: "llms-full.txt, or another bundle, lost over 80% of its text",
    effect: "Agents that read it no longer get most of the site.",
    fix: "Look for a setting that selects the pages, or a content selector that no longer matches.",
    ..Fault::LOST
};

pub const GONE: Fault = Fault {
    code: "gone",
    sentence: "llms-full.txt, or another bundle, is gone",
    effect: "Agents no longer get the site's text in one file.",
    fix: "Restore the file, or the plugin or setting that wrote it.",
    total: true,
    show: Some(Show::Status),
    ..Fault::LOST
};

fn llms_full(evidence: &Evidence) -> Judgement {
    if !evidence.llms.was_read {
        return Observation::skip("A scan of one page does not look for it").into();
    }
    let subject =
        |file: &Fetched<Bundle>| Subject::new(SubjectKind::File, &evidence.name_of(&file.url));
    let bundles = || {
        evidence
            .llms
            .bundles
            .iter()
            .filter_map(|file| Some((file, file.found()?)))
    };
    let sizes = bundles().map(|(file, bundle)| {
        format!(
            "{} has {} characters",
            quote(subject(file).name),
            with_thousands(bundle.characters)
        )
    });
    let summary = match bundles().next() {
        Some((first, _)) => Observation::pass(some_of(sizes, 3)).about(&first.url),
        None => Observation::info("There is no llms-full.txt")
            .about(&evidence.scope.url_of(USUAL_BUNDLE))
            .showing(Show::Status),
    };
    let fault = |file: &Fetched<Bundle>| {
        let name = subject(file).name;
        let empty = file.found().filter(|bundle| !bundle.has_text).map(|_| {
            EMPTY
                .seen(format!("{} has only headings", quote(&name)))
                .about(&file.url)
                .because_of(&*name)
        });
        Some(
            empty
                .or_else(|| Observation::unread_file(evidence, file))?
                .on(subject(file)),
        )
    };
    let judgement = Judgement::of_site(evidence.llms.bundles.iter().filter_map(fault), summary);
    Judgement {
        others: bundles().map(|(file, _)| subject(file)).collect(),
        ..judgement
    }
    .resting_on(USUAL_BUNDLE.to_owned())
}
