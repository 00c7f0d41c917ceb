//! Level 2: whether the policy's questions can be answered, from the text and by a model.

use super::judgement::{Judgement, Seen};
use super::reproduce::Show;
use super::{Check, Usual};
use crate::collect::Evidence;
use crate::common::expectations::Question;
use crate::common::page_path::key;
use crate::common::text::{count, excerpt, fold, mentions, quote, some_of};
use crate::report::{Outcome, Scope};

const ENOUGH_QUESTIONS: usize = 5;
/// A model that recites the whole page would otherwise answer every question.
const JUDGED_CHARACTERS: usize = 300;

fn expected(question: &Question) -> String {
    some_of(question.expect.iter().map(quote), 3)
}

fn showing_answer(seen: Seen, question: &Question) -> Seen {
    seen.showing(Show::Text(
        question.expect.first().map_or("", String::as_str).into(),
    ))
}

pub const ANSWERS: Check = Check {
    id: "page/answers",
    title: "Pages hold the answers",
    clause: "Each `[[question]]`'s expected answer is in the text that agents get from its page.",
    outcomes: "Fails when it is not. `info` when none is declared.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criteria 4 and 7",
    remediation: "State the answer as text in the page's HTML, or update `expect` if the facts have changed.",
    from_policy: true,
    judge: |evidence| {
        let questions = &evidence.wanted.questions;
        let is_asked = |path: &str| {
            questions
                .iter()
                .any(|question| key(&question.page) == key(path))
        };
        let judgement = Judgement::of_some_pages(
            evidence,
            "each expected answer is there",
            "The policy has no `[[question]]`",
            |page, facts| {
                let unanswered = &facts
                    .declared
                    .as_ref()
                    .filter(|_| is_asked(&page.path))?
                    .unanswered;
                let first = questions.iter().find(|question| {
                    key(&question.page) == key(&page.path) && unanswered.contains(&question.ask)
                });
                Some(first.map_or(Seen::pass(""), |question| {
                    let observation = format!(
                        "The page does not answer {} with {}",
                        quote(&question.ask),
                        expected(question)
                    );
                    let more = if unanswered.len() > 1 {
                        format!("{} unanswered in all", count(unanswered.len(), "question"))
                    } else {
                        String::new()
                    };
                    showing_answer(
                        Seen::fail("an expected answer is missing", observation).adding(more),
                        question,
                    )
                }))
            },
        );
        judgement.with_missing_pages(evidence, is_asked)
    },
    ..Usual::LEVEL_2
};

pub const TEST_AGENT: Check = Check {
    id: "page/test-agent",
    title: "A model answers from the pages",
    scope: Scope::Site,
    clause: "A model that is given a page's text answers each `[[question]]` with an expected answer, in the first 300 characters of its reply. This is the one check that is not repeatable.",
    outcomes: "Fails for a wrong answer. Warns for fewer than five questions. `unknown` for a model error. `skip` without `--model-url`.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criterion 7",
    remediation: "State the fact plainly and once, near a heading that names it.",
    from_policy: true,
    judge: test_agent,
    ..Usual::LEVEL_2
};

fn test_agent(evidence: &Evidence) -> Judgement {
    let Some(replies) = &evidence.replies else {
        return Seen::skip("Runs only with `--model-url` and `--model`").into();
    };
    let questions = &evidence.wanted.questions;
    let pages: Vec<(String, Seen)> = questions
        .iter()
        .zip(replies)
        .filter_map(|(question, reply)| {
            Some((question.page.clone(), reply_fault(question, reply)?))
        })
        .collect();
    let tally = format!(
        "The model answered {} of {} rightly",
        questions.len() - pages.len(),
        count(questions.len(), "question")
    );
    let site = match questions.len() {
        ENOUGH_QUESTIONS.. => Seen::pass(&tally),
        _ => Seen::warn(
            "there are fewer than five questions",
            format!("{tally}; the framework asks for {ENOUGH_QUESTIONS}"),
        ),
    };
    let pages = pages
        .into_iter()
        .map(|(page, seen)| (page, seen.adding(&tally)))
        .collect();
    Judgement {
        pages,
        other_pages: Some(Outcome::Pass),
        ..site.into()
    }
}

fn reply_fault(question: &Question, reply: &Result<String, String>) -> Option<Seen> {
    let seen = match reply {
        Err(why) => Seen::unknown(format!("{} was not answered: {why}", quote(&question.ask))),
        Ok(reply)
            if question
                .expect
                .iter()
                .any(|answer| mentions(&fold(&excerpt(reply, JUDGED_CHARACTERS)), answer)) =>
        {
            return None;
        }
        Ok(reply) => Seen::fail(
            "the model answers wrongly",
            format!(
                "Asked {}, the model said {}, not {}",
                quote(&question.ask),
                quote(reply),
                expected(question)
            ),
        ),
    };
    Some(showing_answer(seen, question))
}
