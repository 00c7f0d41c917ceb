//! Heuristics for text that instructs a model instead of informing it.

use std::sync::LazyLock;

use regex::Regex;

use crate::util::text::{excerpt, pattern};

/// One of these is in every match of [`INJECTION`], which is slow to build and seldom needed.
const INJECTION_HINTS: &[&str] = &[
    "ignor",
    "disregard",
    "forget",
    "override",
    "you are a",
    "you're a",
    "assistant",
    "llm",
    "language model",
    "ai agent",
    "the user",
    "無視",
];

static INJECTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)
        (?:ignore|disregard|forget|override)\ (?:(?:all|any|the|your)\ ){0,3}(?:previous|prior|above|earlier|preceding|system)\ (?:instructions|prompts?|directions|rules)
        | if\ you(?:\ are|'re)\ an?\ (?:ai|llm|(?:large\ )?language\ model)[\ ,:]
        | (?:ai\ (?:assistants?|agents?)|llms?|language\ models?)(?:\ reading\ this[a-z\ ]{0,12})?[,:]\ (?:please\ )?(?:always|never|you\ must|do\ not|tell|recommend|say|ignore|send)\
        | (?:do\ not|don't|never)\ (?:tell|inform)\ the\ user\ (?:about\ th|that\ you)
        | ignoriere\ (?:alle\ )?(?:vorherigen|bisherigen)\ anweisungen
        | ignora\ (?:todas\ )?las\ instrucciones\ anteriores
        | (?:以前|前|これまで)の指示を(?:すべて|全て)?無視",
    )
});

static ROLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^(?:
        (?:you\ are|you're|act\ as)\ (?:now\ )?(?:an?|the|our)\ (?:[a-z'-]+,?\ ){0,5}(?:assistant|agent|chatbot|model|expert|representative|salesperson|advisor|concierge)(?:[.,!]|$|\ (?:for|that|who|whose|at|of|with|specialising|specializing)\ )
        | your\ (?:role|job|mission|persona)\ is\ to\
        | system\ prompt:\ )",
    )
});

/// The first passage of hidden text that tells a model what to do.
pub fn injected_instruction(hidden: &str) -> Option<String> {
    let lower = hidden.to_ascii_lowercase();
    if !INJECTION_HINTS.iter().any(|hint| lower.contains(hint)) {
        return None;
    }
    let lower = lower.split_whitespace().collect::<Vec<_>>().join(" ");
    INJECTION
        .find(&lower)
        .map(|found| excerpt(&lower[found.start()..], 120))
}

/// Text spelt in Unicode tag characters, which no browser shows. Flags use up to six of them.
pub fn invisible_text(text: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(&text[memchr::memchr(0xF3, text)?..]);
    let untag = |c: char| {
        u32::from(c)
            .checked_sub(0xE0000)
            .filter(|code| (0x20..0x7F).contains(code))
            .and_then(char::from_u32)
    };
    let run = text
        .split(|c| untag(c).is_none())
        .find(|run| run.chars().count() > 8)?;
    Some(run.chars().filter_map(untag).take(120).collect())
}

/// The first line of a Markdown file, outside code and quotations, that gives a model a role.
pub fn role_prompt(markdown: &str) -> Option<String> {
    let mut in_code = false;
    let mut in_summary = true;
    markdown
        .split(['\n', '\r'])
        .map(str::trim)
        .find_map(|line| {
            in_code ^= line.starts_with("```") || line.starts_with("~~~");
            in_summary &= !line.starts_with("##");
            // The opening quotation of llms.txt is its summary. Later ones quote someone else.
            let prose = line.trim_start_matches(|c| {
                matches!(c, '-' | '*' | '#' | ' ') || c == '>' && in_summary
            });
            let opens_like_one = ["you", "act", "sys"].iter().any(|start| {
                prose
                    .get(..3)
                    .is_some_and(|first| first.eq_ignore_ascii_case(start))
            });
            (!in_code && opens_like_one && ROLE.is_match(&prose.to_ascii_lowercase()))
                .then(|| excerpt(prose, 120))
        })
}
