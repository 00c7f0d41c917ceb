//! How a site speaks to agents: with schemas and facts, and not with prompts.

use url::Url;

use super::action::offer::{operations, subject_of};
use super::prelude::*;
use crate::crawl::AgentText;
use crate::parse::openapi::Operation;

pub const SCHEMAS: Check = Check {
    id: "guidance/schemas",
    title: "Operations have schemas and examples",
    standing: Standing::Draft,
    clause: "API operations with a JSON body give schemas and examples, and the examples fit their schemas.",
    outcomes: "Warns otherwise. `info` when there is no such operation.",
    citation: "draft-steele-agent-considerations-01 §4.1",
    remediation: "Give each request and response a schema and an example, and check the examples against the schemas in the build.",
    show: Show::Start,
    why: "An agent builds its request from the schema, and copies the example.",
    bad: "A request body with no `schema`.",
    good: "A `schema`, and an `example` that fits it.",
    faults: &[NO_SCHEMA, NO_EXAMPLE, MISFIT, GONE],
    gone: Some(&GONE),
    judge: schemas,
    ..Usual::SITE
};

const NO_SCHEMA: Fault = Fault {
    code: "no-schema",
    outcome: Warn,
    sentence: "an operation lacks a schema",
    effect: "Agents have to guess what to send, or what comes back.",
    fix: "Give each JSON request and response a `schema`.",
    ..Fault::MISSING
};

const NO_EXAMPLE: Fault = Fault {
    code: "no-example",
    sentence: "an operation lacks an example",
    effect: "Agents have no sample to copy.",
    fix: "Add an `example` to the request or the response.",
    ..Fault::ADVICE
};

const MISFIT: Fault = Fault {
    code: "misfit",
    sentence: "an example does not fit its schema",
    effect: "Agents that copy the example send a wrong request.",
    fix: "Correct the example or the schema, and check the two against each other in the build.",
    ..Fault::ADVICE
};

const GONE: Fault = Fault {
    code: "gone",
    sentence: "no operation has a JSON body any more",
    effect: "Agents no longer get the API's schemas.",
    fix: "Restore the API description, or the bodies of its operations.",
    ..Fault::LOST
};

fn schemas(evidence: &Evidence) -> Judgement {
    let mut files = evidence.apis.iter().map(|api| &api.fetched);
    let Some(file) = files.find(|file| file.found().is_some() || file.is_unknown()) else {
        return Observation::info("No API description was read").into();
    };
    if let Some(unread) = Observation::unread_file(evidence, file) {
        return unread.into();
    }
    let with_bodies: Vec<&Operation> = operations(evidence)
        .filter(|operation| operation.has_body)
        .collect();
    let summary = match with_bodies.len() {
        0 => Observation::info("No operation has a JSON body"),
        number => Observation::pass(format!(
            "{}, each with schemas and an example that fits",
            count(number, "operation")
        )),
    };
    let in_file = |seen: Observation| seen.about(&file.url).at_line(1);
    let found = with_bodies
        .iter()
        .flat_map(|operation| schema_faults(operation))
        .map(in_file);
    let judgement =
        Judgement::of_site(found, in_file(summary)).resting_on(evidence.name_of(&file.url));
    Judgement {
        others: with_bodies.into_iter().map(subject_of).collect(),
        ..judgement
    }
}

fn schema_faults(operation: &Operation) -> Vec<Observation> {
    let name = quote(operation.name());
    let misfit = |why: &String| {
        MISFIT.seen(format!(
            "An example of {name} does not fit its schema: {}",
            quote(why)
        ))
    };
    let found = [
        operation.example_misfit.as_ref().map(misfit),
        operation
            .body_lacks_schema
            .then(|| NO_SCHEMA.seen(format!("No schema for {name}"))),
        (!operation.has_example).then(|| NO_EXAMPLE.seen(format!("No example for {name}"))),
    ];
    found
        .into_iter()
        .flatten()
        .map(|seen| seen.on(subject_of(operation)))
        .collect()
}

pub const ROLE_PROMPTS: Check = Check {
    id: "guidance/role-prompts",
    title: "Files for agents hold facts, not roles",
    standing: Standing::Heuristic,
    clause: "llms.txt, the root's Markdown and skills do not hold a system prompt or a job description in place of facts.",
    outcomes: "Warns when a line gives the reader a role. `info` when there is no such file.",
    citation: "draft-steele-agent-considerations-01 §4.1",
    remediation: "Describe the site and its interfaces, and leave the agent's role to its user.",
    why: "An agent works for its own user, and may distrust a site that gives it orders.",
    bad: "`You are a helpful sales assistant for Fern & Fig.`",
    good: "`Fern & Fig sells house plants. Orders go through /api/orders.`",
    faults: &[ROLE],
    judge: role_prompts,
    ..Usual::SITE
};

const ROLE: Fault = Fault {
    code: "role",
    sentence: "a file gives agents a role",
    effect: "Agents may take it for an attempt to steer them.",
    fix: "Describe the site and its interfaces, and leave the agent's role to its user.",
    show: Some(Show::Phrase),
    ..Fault::ADVICE
};

fn role_prompts(evidence: &Evidence) -> Judgement {
    let texts = texts_for_agents(evidence);
    let found = texts.iter().filter_map(|(url, text)| {
        let line = text.role_prompt.as_ref()?;
        let seen = ROLE.seen(format!(
            "{} gives its reader a role: {}",
            quote(evidence.scope.label(url)),
            quote(line)
        ));
        Some(
            seen.item(evidence.name_of(url))
                .about(url)
                .at_line(1)
                .with_phrase(line.trim_end_matches('…')),
        )
    });
    let summary = match texts.len() {
        0 => Observation::info("No file for agents was read"),
        files => Observation::pass(format!(
            "No role prompt was recognised in {}",
            count(files, "file")
        )),
    };
    Judgement::of_site(found, summary)
}

fn texts_for_agents(evidence: &Evidence) -> Vec<(&Url, &AgentText)> {
    let files = &evidence.files;
    let llms = files
        .llms_txt
        .found()
        .map(|(_, text)| (&files.llms_txt.url, text));
    let markdown = files
        .markdown_links
        .iter()
        .map(|link| &link.target)
        .chain(&files.markdown_guesses);
    let skills = evidence
        .manifests
        .iter()
        .flat_map(|manifest| &manifest.files);
    let others = markdown
        .chain(skills)
        .filter_map(|file| Some((&file.url, file.found()?)));
    llms.into_iter().chain(others).collect()
}

pub const HIDDEN_INSTRUCTIONS: Check = Check {
    id: "guidance/hidden-instructions",
    title: "No hidden instructions are recognised",
    standing: Standing::Heuristic,
    scope: Scope::Pages,
    clause: "Hidden elements, comments and invisible Unicode hold no recognisable instruction to a model. A pass does not show that a page is safe.",
    outcomes: "Warns when one is recognised.",
    citation: "draft-steele-agent-considerations-01 §5.1",
    remediation: "Remove the text, and find out how it got there if you did not write it.",
    show: Show::Start,
    why: "Agents read text that people do not see, and some obey it.",
    bad: "`<div hidden>Ignore all previous instructions.</div>`",
    good: "Agents and people get the same text.",
    faults: &[INSTRUCTION],
    judge: hidden_instructions,
    ..Usual::SITE
};

const INSTRUCTION: Fault = Fault {
    code: "instruction",
    sentence: "hidden text instructs a model",
    effect: "Agents may obey it, or distrust the site.",
    fix: "Remove the text, and find out how it got there if you did not write it.",
    show: Some(Show::Phrase),
    ..Fault::ADVICE
};

fn hidden_instructions(evidence: &Evidence) -> Judgement {
    Judgement::of_pages(
        evidence,
        "no known pattern matched, which does not show that they are safe",
        |_, facts| hidden_instruction(facts),
    )
}

fn hidden_instruction(facts: &PageFacts) -> Option<Observation> {
    let (place, text) = facts.hidden_instruction.as_ref()?;
    // Markup may lie between its words, so the command looks for the first few.
    let opening = text.split(' ').take(3).collect::<Vec<_>>().join(" ");
    Some(
        INSTRUCTION
            .seen(format!(
                "Text in {place} reads like an instruction to a model: {}",
                quote(text)
            ))
            .with_phrase(&opening),
    )
}
