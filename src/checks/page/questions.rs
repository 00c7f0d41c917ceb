//! Whether the policy's questions can be answered, from the text and by a model.

use crate::checks::judgement::NO_PAGE;
use crate::checks::prelude::*;
use crate::expectations::Question;
use crate::util::text::{excerpt, fold, mentions};
use crate::web::page_path::key;

/// The number that the method asks for.
const ENOUGH_QUESTIONS: usize = 5;
/// A model that recites the whole page would otherwise answer every question.
const JUDGED_CHARACTERS: usize = 300;

pub const ANSWERS: Check = Check {
    id: "page/answers",
    title: "Pages hold the answers",
    clause: "Each `[[question]]`'s expected answer is in the text that agents get from its page.",
    outcomes: "Fails when it is not. `info` when none is declared.",
    citation: "The Three Levels of an Agent-Ready Website, Level 2, criteria 4 and 7",
    remediation: "State the answer as text in the page's HTML, or update `expect` if the facts have changed.",
    from_policy: true,
    why: "An agent can answer only from the text that it gets.",
    bad: "The refund period is in a picture.",
    good: "`You have 30 days to return a plant.`",
    faults: &[UNANSWERED, NO_PAGE],
    judge: answers,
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
    why: "Text can hold an answer and still lead a model to a wrong one.",
    bad: "One page gives 14 days and 30 days, with no word on which applies.",
    good: "The page gives one period, under the heading `Refunds`.",
    faults: &[WRONG_ANSWER, FEW_QUESTIONS],
    judge: test_agent,
    ..Usual::LEVEL_2
};

const UNANSWERED: Fault = Fault {
    code: "unanswered",
    sentence: "an expected answer is missing",
    effect: "Agents cannot answer this question from the page.",
    fix: "State the answer as text in the page's HTML, or update `expect` if the facts have changed.",
    show: Some(Show::Phrase),
    ..Fault::BROKEN
};

const WRONG_ANSWER: Fault = Fault {
    code: "wrong-answer",
    sentence: "the model answers wrongly",
    effect: "Agents may give people a wrong answer.",
    fix: "State the fact plainly and once, near a heading that names it.",
    show: Some(Show::Phrase),
    ..Fault::MISSING
};

const FEW_QUESTIONS: Fault = Fault {
    code: "few-questions",
    sentence: "there are fewer than five questions",
    effect: "So few answers say little about the site.",
    fix: "Add `[[question]]` entries to the policy.",
    ..Fault::ADVICE
};

fn expected(question: &Question) -> String {
    some_of(question.expect.iter().map(quote), 3)
}

fn about_question(seen: Observation, question: &Question) -> Observation {
    seen.item(&question.ask)
        .with_phrase(question.expect.first().map_or("", String::as_str))
}

fn answers(evidence: &Evidence) -> Judgement {
    let is_asked = |path: &str| {
        evidence
            .wanted
            .questions
            .iter()
            .any(|question| key(&question.page) == key(path))
    };
    let judgement = Judgement::of_some_pages(
        evidence,
        "each expected answer is there",
        "The policy has no `[[question]]`",
        |page, facts| {
            let declared = facts.declared.as_ref().filter(|_| is_asked(&page.path))?;
            Some(
                declared
                    .unanswered
                    .iter()
                    .map(unanswered)
                    .collect::<Vec<_>>(),
            )
        },
    );
    judgement.with_missing_pages(evidence, is_asked)
}

fn unanswered(question: &Question) -> Observation {
    about_question(
        UNANSWERED.seen(format!(
            "The page does not answer {} with {}",
            quote(&question.ask),
            expected(question)
        )),
        question,
    )
}

fn test_agent(evidence: &Evidence) -> Judgement {
    let Some(replies) = &evidence.replies else {
        return Observation::skip("Runs only with `--model-url` and `--model`").into();
    };
    let questions = &evidence.wanted.questions;
    let wrong: Vec<Observation> = questions
        .iter()
        .zip(replies)
        .filter_map(|(question, reply)| reply_fault(evidence, question, reply))
        .collect();
    let tally = format!(
        "The model answered {} of {} rightly",
        questions.len() - wrong.len(),
        count(questions.len(), "question")
    );
    let summary = match questions.len() {
        ENOUGH_QUESTIONS.. => Observation::pass(&tally),
        _ => FEW_QUESTIONS.seen(format!("{tally}; Level 2 asks for {ENOUGH_QUESTIONS}")),
    };
    Judgement::of_site(wrong.into_iter().map(|seen| seen.adding(&tally)), summary)
}

fn reply_fault(
    evidence: &Evidence,
    question: &Question,
    reply: &Result<String, String>,
) -> Option<Observation> {
    let asked = quote(&question.ask);
    let seen = match reply {
        Err(why) => Observation::unknown(format!("{asked} was not answered: {why}")),
        Ok(reply) if is_right(question, reply) => return None,
        Ok(reply) => WRONG_ANSWER.seen(format!(
            "Asked {asked}, the model said {}, not {}",
            quote(reply),
            expected(question)
        )),
    };
    Some(
        about_question(seen, question)
            .filed_under(&question.page)
            .about(&evidence.scope.url_of(&question.page)),
    )
}

fn is_right(question: &Question, reply: &str) -> bool {
    let opening = fold(&excerpt(reply, JUDGED_CHARACTERS));
    question
        .expect
        .iter()
        .any(|answer| mentions(&opening, answer))
}
