//! Faults in a policy, shown in their place in the file.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::util::text::{excerpt, nearest};

const SHOWN: usize = 10;

pub struct Fault {
    pub span: Range<usize>,
    pub problem: String,
    pub help: String,
}

impl Fault {
    pub fn new(span: Range<usize>, problem: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            span,
            problem: problem.into(),
            help: help.into(),
        }
    }

    pub fn unknown<'a>(
        span: Range<usize>,
        kind: &str,
        given: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let given = excerpt(given, 80);
        let help = nearest(&given, known)
            .map(|name| format!("did you mean `{name}`?"))
            .unwrap_or_default();
        Self::new(span, format!("unknown {kind} `{given}`"), help)
    }
}

pub fn render(faults: &[Fault], text: &str, file: &str) -> String {
    let mut faults: Vec<&Fault> = faults.iter().collect();
    faults.sort_by_key(|fault| fault.span.start);
    faults.dedup_by_key(|fault| fault.span.clone());
    let shown = faults.iter().take(SHOWN).map(|fault| {
        let span =
            text.floor_char_boundary(fault.span.start)..text.ceil_char_boundary(fault.span.end);
        let snippet = Snippet::source(text)
            .path(file)
            .annotation(AnnotationKind::Primary.span(span));
        let group = Level::ERROR
            .primary_title(excerpt(&fault.problem, 400))
            .element(snippet);
        let group = if fault.help.is_empty() {
            group
        } else {
            group.element(Level::HELP.message(&fault.help))
        };
        Renderer::plain().render(&[group])
    });
    let rest = faults
        .len()
        .checked_sub(SHOWN + 1)
        .map(|more| format!("… and {} more", more + 1));
    shown.chain(rest).collect::<Vec<_>>().join("\n\n")
}
