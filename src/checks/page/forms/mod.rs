//! The forms that an agent can fill in with no script.

mod losses;

use foldhash::HashSet;

use crate::checks::prelude::*;
use crate::contract::Form;
use crate::parse::html;
use crate::util::text::code;

pub const FORMS: Check = Check {
    id: "page/forms",
    title: "Forms are real forms, with labels",
    clause: "Each field of a form has a label. Against a baseline, each form that works with no script is still on some page.",
    outcomes: "Warns for a field with no label. `info` when there is no form.",
    citation: "HTML Standard §4.10",
    remediation: "Use a `<form>` with an `action` and named fields, and give each field a `<label>`.",
    why: "An agent can send a form without running the page, and cannot press a `<div>`.",
    bad: "`<div onclick=\"search()\">`",
    good: "`<form action=\"/search\"><label>Search <input name=\"q\"></label></form>`",
    faults: &[UNLABELLED, LOST],
    show: Show::Matches("<(form|input|select|textarea|label)[^>]*>"),
    judge: forms,
    compare: losses::compare,
    ..Usual::SITE
};

const UNLABELLED: Fault = Fault {
    code: "unlabelled",
    sentence: "a form's field has no label",
    effect: "Agents have only the field's name to go by.",
    fix: "Give it a `<label>`, or `aria-label`.",
    ..Fault::ADVICE
};

pub const LOST: Fault = Fault {
    code: "lost",
    kind: Lost,
    outcome: Fail,
    sentence: "a form is gone",
    effect: "Agents can no longer do what it was for.",
    fix: "Keep a real `<form>` under the script, with its `action` and its fields' names.",
    ..UNLABELLED
};

/// Each once, with the first page that has it. A template repeats its forms on every page.
fn distinct(evidence: &Evidence) -> impl Iterator<Item = (Form, &html::Form)> {
    let mut seen = HashSet::default();
    let all = evidence
        .html_pages()
        .flat_map(|(page, facts)| facts.forms.iter().map(move |form| (page, form)));
    let kept = all.filter(move |(_, form)| seen.insert((&form.action, &form.fields)));
    kept.map(|(page, form)| {
        (
            Form {
                action: form.action.clone().unwrap_or_default(),
                fields: form.fields.clone(),
                page: page.path.clone(),
            },
            form,
        )
    })
}

pub fn of_site(evidence: &Evidence) -> Vec<Form> {
    distinct(evidence).map(|(form, _)| form).collect()
}

pub fn name_of(form: &Form) -> String {
    format!("{}?{}", form.action, form.fields.join("&"))
}

fn forms(evidence: &Evidence) -> Judgement {
    let summary = match distinct(evidence).count() {
        0 => Observation::info("No page that was read has a form"),
        number => Observation::pass(format!("{}, each with labels", count(number, "form"))),
    };
    let unlabelled = |(form, written): (Form, &html::Form)| {
        let seen = |field: &String| {
            let seen = UNLABELLED.seen(format!(
                "On {}, the field {} has no label",
                quote(&form.page),
                code(field)
            ));
            seen.item(format!("{}?{field}", form.action))
                .within(&form.page)
                .about(&evidence.scope.url_of(&form.page))
        };
        written.unlabelled.iter().map(seen).collect::<Vec<_>>()
    };
    Judgement::of_site(distinct(evidence).flat_map(unlabelled), summary)
}
