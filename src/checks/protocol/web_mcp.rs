//! Forms that declare themselves as tools.

use crate::checks::prelude::*;
use crate::parse::html::ToolForm;

pub const SHOW_FORMS: Show = Show::Matches("<form[^>]*>");

pub const WEB_MCP: Check = Check {
    id: "protocol/webmcp",
    title: "WebMCP forms are sound",
    scope: Scope::Pages,
    clause: "A WebMCP form has both `toolname` and `tooldescription`, and its controls have names.",
    outcomes: "`info` for a page with none. Fails for a missing attribute or an unnamed required control. Warns for an unnamed optional one.",
    citation: "WebMCP declarative API explainer, W3C Web Machine Learning Community Group",
    remediation: "Give the form both attributes, and each control a `name`.",
    show: SHOW_FORMS,
    why: "A browser's agent fills in such a form by its names, and not by its looks.",
    bad: r#"`<form toolname="search"><input required></form>`"#,
    good: r#"`<form toolname="search" tooldescription="Find a plant"><input name="q"></form>`"#,
    standing: Standing::Draft,
    faults: &[
        NO_NAME,
        NO_DESCRIPTION,
        UNNAMED_REQUIRED,
        UNNAMED_OPTIONAL,
        GONE,
    ],
    gone: Some(&GONE),
    judge: web_mcp,
    ..Usual::SITE
};

const NO_NAME: Fault = Fault {
    code: "no-name",
    sentence: "a WebMCP form has no name",
    effect: "Agents are not offered the form as a tool.",
    fix: "Give the form a `toolname`.",
    ..Fault::BROKEN
};

const NO_DESCRIPTION: Fault = Fault {
    code: "no-description",
    sentence: "a WebMCP form has no description",
    effect: "Agents are not offered the form as a tool.",
    fix: "Give the form a `tooldescription`.",
    ..Fault::BROKEN
};

const UNNAMED_REQUIRED: Fault = Fault {
    code: "unnamed-required",
    sentence: "a required WebMCP control has no name",
    effect: "Agents cannot complete the form.",
    fix: "Give the control a `name`.",
    ..Fault::BROKEN
};

const UNNAMED_OPTIONAL: Fault = Fault {
    code: "unnamed-optional",
    sentence: "a WebMCP control has no name",
    effect: "Agents cannot set this control.",
    fix: "Give the control a `name`.",
    ..Fault::ADVICE
};

const GONE: Fault = Fault {
    code: "gone",
    sentence: "a page no longer has its WebMCP form",
    effect: "Agents can no longer use the form as a tool.",
    fix: "Restore the form's `toolname` and `tooldescription`.",
    ..Fault::LOST
};

fn web_mcp(evidence: &Evidence) -> Judgement {
    Judgement::of_some_pages(
        evidence,
        "each WebMCP form is sound",
        "No scanned page has a WebMCP form",
        |_, facts| {
            (!facts.tool_forms.is_empty())
                .then(|| facts.tool_forms.iter().flat_map(faults).collect::<Vec<_>>())
        },
    )
}

fn faults(form: &ToolForm) -> Vec<Observation> {
    let Some(name) = &form.name else {
        return vec![NO_NAME.seen("A form has `tooldescription` and no `toolname`")];
    };
    let lacks = [
        (!form.described, &NO_DESCRIPTION, "no `tooldescription`"),
        (
            form.unnamed_required > 0,
            &UNNAMED_REQUIRED,
            "a required control with no `name`",
        ),
        (
            form.unnamed_optional > 0,
            &UNNAMED_OPTIONAL,
            "a control with no `name`",
        ),
    ];
    let found = lacks.into_iter().filter(|(holds, ..)| *holds);
    found
        .map(|(_, fault, what)| {
            fault
                .seen(format!("The form {} has {what}", quote(name)))
                .item(name)
        })
        .collect()
}
