//! Whether a page's text is in its HTML.

pub mod debris;
pub mod dropped;
mod empty_elements;
mod losses;
mod moved_text;
mod site_wide;

use crate::checks::prelude::*;

pub const CONTENT: Check = Check {
    id: "crawl/content",
    effort: 4,
    title: "Content is in the HTML",
    clause: "Each page's main content (`<main>`, else the body without navigation) has at least 40 characters before any script runs.",
    outcomes: "Fails for a thinner page that runs scripts, unless it has a heading and either links or no place for a script to fill. Warns for any other, and for text that is garbled, streamed or masked.",
    citation: "The Three Levels of an Agent-Ready Website, Level 1, criterion 1",
    remediation: "Put the page's text in its HTML: restore what was lost, or render it on the server or at build time. Most agents run no JavaScript.",
    show: Show::Matches("<(main|body)[ >].{0,400}"),
    why: "Most agents run no JavaScript, so they get only what the HTML holds.",
    bad: r#"`<main><div id="app"></div></main>`, filled in by a script."#,
    good: "`<main><h1>Refunds</h1><p>You have 30 days…</p></main>`",
    faults: &[
        NEEDS_SCRIPTS,
        NEARLY_EMPTY,
        GARBLED,
        STREAMED,
        MASKED_CODE,
        TEXT_LOST,
        HOLLOWED,
        ONLY_IN_MARKDOWN,
        SAME_AS_OTHERS,
        DAMAGED_CODE,
        DROPPED,
        MAYBE_DROPPED,
        DEBRIS,
        KIND_LOST,
        STILL_LINKED,
        TYPESET_OPTION,
    ],
    judge: |evidence| {
        Judgement::of_pages(evidence, "each has content without scripts", |_, facts| {
            faults(facts)
        })
    },
    compare: losses::compare,
    ..Usual::LEVEL_1
};

pub const NEEDS_SCRIPTS: Fault = Fault {
    code: "needs-javascript",
    sentence: "the content needs JavaScript",
    effect: "Agents run no scripts, and so get an empty page.",
    fix: "Render the page's text on the server or at build time.",
    total: true,
    part: Some(Part::Text),
    ..Fault::MISSING
};

const NEARLY_EMPTY: Fault = Fault {
    code: "nearly-empty",
    sentence: "the page is nearly empty",
    effect: "Agents get next to nothing from it.",
    fix: "Give the page some text, or mark it `noindex`.",
    total: true,
    ..Fault::ADVICE
};

pub const TEXT_LOST: Fault = Fault {
    code: "text-lost",
    sentence: "the page lost over 80% of its text",
    effect: "Agents can no longer read most of what the page said.",
    fix: "Restore the text. If it was not edited away, look for an include that failed, or a component that now renders in the browser.",
    total: true,
    part: Some(Part::Text),
    ..Fault::LOST
};

pub const HOLLOWED: Fault = Fault {
    code: "hollowed",
    sentence: "text on the page has given way to an empty element",
    effect: "Agents run no scripts, and so no longer get that text.",
    fix: "Render it on the server or at build time. Put the text of every tab in the HTML, and hide all but one.",
    part: Some(Part::Text),
    ..Fault::LOST
};

pub const ONLY_IN_MARKDOWN: Fault = Fault {
    code: "only-in-markdown",
    sentence: "the page has lost text that its Markdown still has",
    effect: "Agents that read the HTML no longer get it.",
    fix: "Look for a component that now renders in the browser. If the text was meant to go, take it out of the Markdown too.",
    part: Some(Part::Text),
    ..Fault::LOST
};

pub const SAME_AS_OTHERS: Fault = Fault {
    code: "same-as-others",
    sentence: "pages that differed now have the same content",
    effect: "Agents get that content whichever of them they ask for.",
    fix: "Render each route's own content on the server or at build time. Look for a rewrite or a fallback that answers for them.",
    total: true,
    part: Some(Part::Text),
    ..Fault::LOST
};

pub const DAMAGED_CODE: Fault = Fault {
    code: "damaged-code",
    sentence: "code has lost its line breaks or its indentation",
    effect: "Agents copy code that does not run.",
    fix: "Have the minifier or the highlighter keep the white space inside `<pre>`.",
    part: Some(Part::Text),
    ..Fault::LOST
};

pub const DROPPED: Fault = Fault {
    code: "dropped",
    sentence: "the build has dropped text that is still in the sources",
    effect: "Agents no longer get it, and nobody edited it away.",
    fix: "Look at the changed files for a setting, an extension, a template or an include that put the text on the page. The build's log may name it.",
    part: Some(Part::Text),
    ..Fault::LOST
};

pub const MAYBE_DROPPED: Fault = Fault {
    code: "maybe-dropped",
    sentence: "text has left a page that you edited, and is still in the sources",
    effect: "Agents no longer get it.",
    fix: "If that was not meant, look for an open comment, a wrong indent or a broken include.",
    part: Some(Part::Text),
    ..Fault::ADVICE
};

pub const DEBRIS: Fault = Fault {
    code: "debris",
    sentence: "text has given way to source syntax, an error, a placeholder or wrong characters",
    effect: "Agents read that in place of the text.",
    fix: "Look for an include, a variable or an extension that the build no longer resolves, or for a file that was saved in another encoding.",
    part: Some(Part::Text),
    ..Fault::LOST
};

pub const KIND_LOST: Fault = Fault {
    code: "lost-across-pages",
    sentence: "most of the site's code, tables or tab labels are gone, or pages share one text in place of their own",
    effect: "Agents no longer get them.",
    fix: "Look for a component that now renders in the browser, or an extension that the build no longer loads.",
    part: Some(Part::Text),
    ..Fault::LOST
};

pub const STILL_LINKED: Fault = Fault {
    code: "still-linked",
    sentence: "entries are gone from a page, and other pages still link to them",
    effect: "Agents follow those links, and find nothing.",
    fix: "Restore the entries. If they were meant to go, take out the links too.",
    part: Some(Part::Text),
    ..Fault::LOST
};

pub const TYPESET_OPTION: Fault = Fault {
    code: "typeset-option",
    sentence: "an option's two hyphens have become a dash",
    effect: "Agents copy an option that no program knows.",
    fix: "Put the option between backticks, or turn off smart punctuation.",
    ..Fault::ADVICE
};

const GARBLED: Fault = Fault {
    code: "garbled",
    sentence: "the text is garbled",
    effect: "Agents read wrong characters in place of accents and quotation marks.",
    fix: "Save the source as UTF-8, and serve the page with `charset=utf-8`.",
    show: Some(Show::Phrase),
    ..Fault::ADVICE
};

const STREAMED: Fault = Fault {
    code: "streamed",
    sentence: "content is streamed into a hidden element",
    effect: "Agents that drop hidden elements get the loading message.",
    fix: "Render this page whole for requests that are not a browser's, or at build time.",
    show: Some(Show::Matches("<div hidden[^>]*>")),
    ..Fault::ADVICE
};

const MASKED_CODE: Fault = Fault {
    code: "masked-code",
    sentence: "a CDN masks part of a code sample as an email address",
    effect: r#"Agents read "[email protected]" in place of `name@version`."#,
    fix: "Turn off Cloudflare's Email Address Obfuscation for these pages.",
    show: Some(Show::Matches(".{0,60}data-cfemail")),
    ..Fault::ADVICE
};

fn faults(facts: &PageFacts) -> Vec<Observation> {
    let garbled = facts.garbled.as_ref().map(|first| {
        GARBLED
            .seen(format!("The text has {}, and more like it", quote(first)))
            .with_phrase(first)
    });
    let streamed = facts.marks.is_streamed.then(|| {
        STREAMED.seen("Part of the content is in a hidden element that a script moves into place")
    });
    let masked = facts.marks.masked_code.map(|line| {
        MASKED_CODE
            .seen(format!("A code sample at line {line} has a masked address"))
            .at_line(line)
    });
    [thinness(facts), garbled, streamed, masked]
        .into_iter()
        .flatten()
        .collect()
}

fn thinness(facts: &PageFacts) -> Option<Observation> {
    // Every theme runs scripts, so that alone is no sign of a shell.
    let size = || {
        format!(
            "The main content has {}",
            count(facts.content.characters as usize, "character")
        )
    };
    facts
        .is_thin()
        .then(|| match facts.runs_scripts && !facts.is_complete {
            true => NEEDS_SCRIPTS.seen(format!("{}, and the page runs scripts", size())),
            false => NEARLY_EMPTY.seen(size()),
        })
}
