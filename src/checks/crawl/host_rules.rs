//! Whether the named host applies the rules that were written for it.

use crate::checks::prelude::*;
use crate::hosts::{Remark, RemarkKind};

pub const HOST_RULES: Check = Check {
    id: "crawl/host-rules",
    title: "The host applies the site's rules",
    effort: 1,
    clause: "Each rule file of a directory is one that the named host reads, and the host keeps each rule in it.",
    outcomes: "Warns otherwise. `skip` for a served site, and when no host is named.",
    citation: "The documentation of Netlify, Cloudflare Pages, Cloudflare Workers, Vercel and GitHub Pages",
    remediation: "Write headers and redirects in the host's own file and syntax.",
    why: "A host drops what it does not understand without a word, and agents never get that header or redirect.",
    bad: "`/old /new 301!` in `_redirects` on Cloudflare, which has no `!`.",
    good: "`/old /new 301`.",
    faults: &[IGNORED_FILE, UNREAD_RULES, VOID_RULE, REPEATED_LINK],
    judge: host_rules,
    ..Usual::SITE
};

const IGNORED_FILE: Fault = Fault {
    code: "ignored-file",
    sentence: "the host ignores a rule file",
    effect: "Agents get none of the headers and redirects in it.",
    fix: "Move its rules to a file that the host reads, or remove it.",
    ..Fault::ADVICE
};

const UNREAD_RULES: Fault = Fault {
    code: "unread-rules",
    sentence: "rules were not read",
    effect: "Agents may get other headers and redirects than this scan saw.",
    fix: "Scan a served URL, or write the rules as `headers` and `redirects` in `vercel.json`.",
    ..Fault::ADVICE
};

const VOID_RULE: Fault = Fault {
    code: "void-rule",
    sentence: "the host leaves a rule out",
    effect: "Agents do not get that header or redirect.",
    fix: "Rewrite the rule as the message says.",
    ..Fault::ADVICE
};

const REPEATED_LINK: Fault = Fault {
    code: "repeated-link",
    sentence: "a path gets `Link` from several blocks",
    effect: "Agents may get only the last block's links.",
    fix: "Put all of the path's links in the last block that matches it.",
    ..Fault::ADVICE
};

fn host_rules(evidence: &Evidence) -> Judgement {
    let Some(directory) = &evidence.directory else {
        return Observation::skip("A served site's host has applied its own rules").into();
    };
    let Some(host) = evidence.host.filter(|_| directory.is_host_named) else {
        return Observation::skip(
            "No host is named; set `site.host` to have the directory answer as yours does",
        )
        .into();
    };
    let summary = Observation::pass(format!(
        "The directory answers as {} does, with {}",
        host.name,
        count(directory.host_files.len(), "rule file")
    ));
    Judgement::of_site(directory.remarks.iter().filter_map(seen), summary)
}

fn seen(remark: &Remark) -> Option<Observation> {
    let fault = match remark.kind {
        RemarkKind::IgnoredFile => &IGNORED_FILE,
        RemarkKind::UnreadRules => &UNREAD_RULES,
        RemarkKind::VoidRule => &VOID_RULE,
        RemarkKind::RepeatedLink => &REPEATED_LINK,
        RemarkKind::Note => return None,
    };
    let name = remark.file_name();
    let seen = fault
        .seen(remark.sentence())
        .within(&format!("/{name}"))
        .at_line(remark.line)
        .on_disk(&remark.file);
    Some(match &remark.rule {
        Some(rule) => seen
            .item(format!("{name}: {rule}"))
            .with_phrase(rule)
            .showing(Show::Phrase),
        None => seen.item(name),
    })
}
