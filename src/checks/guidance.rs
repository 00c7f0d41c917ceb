//! How a site speaks to agents: with schemas and facts, and not with prompts.

use super::action::operations;
use super::judgement::{Judgement, Seen};
use super::reproduce::Show;
use super::{Check, Usual};
use crate::collect::Evidence;
use crate::common::text::{count, quote, some_of};
use crate::parse::openapi::Operation;
use crate::report::{Scope, Standing};

pub const SCHEMAS: Check = Check {
    id: "guidance/schemas",
    title: "Operations have schemas and examples",
    standing: Standing::Draft,
    clause: "API operations with a JSON body give schemas and examples, and the examples fit their schemas.",
    outcomes: "Warns otherwise. `info` when there is no such operation.",
    citation: "draft-steele-agent-considerations-01 §4.1",
    remediation: "Give each request and response a schema and an example, and check the examples against the schemas in the build.",
    show: Show::Start,
    judge: |evidence| {
        let file = evidence
            .apis
            .iter()
            .map(|api| &api.fetched)
            .find(|file| file.found().is_some() || file.is_unknown());
        let seen = match file {
            Some(file) if file.is_unknown() => Seen::unusable(evidence, "", file),
            Some(file) => schemas(evidence).about(&file.url).at_line(1),
            None => Seen::info("No API description was read"),
        };
        seen.into()
    },
    ..Usual::SITE
};

fn schemas(evidence: &Evidence) -> Seen {
    let all: Vec<&Operation> = operations(evidence)
        .filter(|operation| operation.has_body)
        .collect();
    let without = |what: &str, cause, lacks: fn(&Operation) -> bool| {
        let names: Vec<String> = all
            .iter()
            .filter(|operation| lacks(operation))
            .map(|operation| quote(operation.name()))
            .collect();
        (!names.is_empty()).then(|| {
            Seen::warn(
                cause,
                format!(
                    "No {what} for {} of {}: {}",
                    names.len(),
                    count(all.len(), "operation"),
                    some_of(&names, 5)
                ),
            )
        })
    };
    let misfit = all.iter().find_map(|operation| {
        let observation = format!(
            "An example of {} does not fit its schema: {}",
            quote(operation.name()),
            quote(operation.example_misfit.as_ref()?)
        );
        Some(Seen::warn(
            "an example does not fit its schema",
            observation,
        ))
    });
    let fault = misfit.or_else(|| {
        without("schema", "operations lack schemas", |operation| {
            operation.body_lacks_schema
        })
    });
    fault
        .or_else(|| {
            without("example", "operations lack examples", |operation| {
                !operation.has_example
            })
        })
        .unwrap_or_else(|| match all.len() {
            0 => Seen::info("No operation has a JSON body"),
            number => Seen::pass(format!(
                "{}, each with schemas and an example that fits",
                count(number, "operation")
            )),
        })
}

pub const ROLE_PROMPTS: Check = Check {
    id: "guidance/role-prompts",
    title: "Files for agents hold facts, not roles",
    standing: Standing::Heuristic,
    clause: "llms.txt, the root's Markdown and skills do not hold a system prompt or a job description in place of facts.",
    outcomes: "Warns when a line gives the reader a role. `info` when there is no such file.",
    citation: "draft-steele-agent-considerations-01 §4.1",
    remediation: "Describe the site and its interfaces, and leave the agent's role to its user.",
    judge: |evidence| {
        let files = &evidence.files;
        let llms = files
            .llms_txt
            .found()
            .map(|(_, text)| (&files.llms_txt.url, text));
        let others = files
            .markdown_links
            .iter()
            .map(|link| &link.target)
            .chain(&files.markdown_guesses)
            .chain(
                evidence
                    .manifests
                    .iter()
                    .flat_map(|manifest| &manifest.files),
            );
        let texts: Vec<_> = llms
            .into_iter()
            .chain(others.filter_map(|file| Some((&file.url, file.found()?))))
            .collect();
        let seen = match texts
            .iter()
            .find_map(|(url, text)| Some((url, text.role_prompt.as_ref()?)))
        {
            Some((url, line)) => {
                let seen = Seen::warn(
                    "a file gives agents a role",
                    format!(
                        "{} gives its reader a role: {}",
                        quote(evidence.scope.label(url)),
                        quote(line)
                    ),
                );
                seen.about(url)
                    .at_line(1)
                    .showing(Show::Text(line.trim_end_matches('…').into()))
            }
            None if texts.is_empty() => Seen::info("No file for agents was read"),
            None => Seen::pass(format!(
                "No role prompt was recognised in {}",
                count(texts.len(), "file")
            )),
        };
        seen.into()
    },
    ..Usual::SITE
};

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
    judge: |evidence| {
        Judgement::of_pages(
            evidence,
            "no known pattern matched, which does not show that they are safe",
            |_, facts| {
                let (place, text) = facts.hidden_instruction.as_ref()?;
                let opening = text.split(' ').take(3).collect::<Vec<_>>().join(" ");
                let seen = Seen::warn(
                    "hidden text instructs a model",
                    format!(
                        "Text in {place} reads like an instruction to a model: {}",
                        quote(text)
                    ),
                );
                Some(seen.showing(Show::Text(opening.into())))
            },
        )
    },
    ..Usual::SITE
};
