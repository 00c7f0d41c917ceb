//! How a page compares with what the policy declares for it.

use super::extent::{self};
use crate::expectations::{Expectations, Question};
use crate::parse::html::Document;
use crate::util::text::{fold, mentions};
use crate::web::page_path;
use crate::web::readers::Limit;

/// How a page compares with what the policy declares for it.
#[derive(Clone, Debug, Default)]
pub struct DeclaredFacts {
    pub missing_text: Vec<String>,
    pub missing_terms: Vec<String>,
    pub undefined_terms: Vec<String>,
    /// Questions whose expected answer is not on the page.
    pub unanswered: Vec<Question>,
    /// Declared phrases and answers that stand where agents have stopped reading.
    pub beyond_reach: Vec<(String, &'static Limit)>,
    /// Kept only for a page that has questions.
    pub text: Option<String>,
}

pub fn declared_facts(
    document: &Document,
    path: &str,
    wanted: &Expectations,
) -> Option<DeclaredFacts> {
    let wishes: Vec<_> = wanted
        .for_page(path)
        .filter(|page| !page.text.is_empty() || !page.terms.is_empty())
        .collect();
    let questions: Vec<_> = wanted
        .questions
        .iter()
        .filter(|question| page_path::key(&question.page) == page_path::key(path))
        .collect();
    if wishes.is_empty() && questions.is_empty() {
        return None;
    }
    let visible = document.text.visible();
    let text = document.text.parted().map_or_else(
        || fold(&visible),
        |parted| fold(&format!("{visible}\n{}", parted.visible())),
    );
    let definitions = fold(&format!(
        "{}\n{}",
        document.definitions,
        document.json_ld.defined_terms.join("\n")
    ));

    let (phrases, terms) = (
        wishes.iter().flat_map(|page| &page.text),
        wishes.iter().flat_map(|page| &page.terms),
    );
    let (present_terms, missing_terms): (Vec<String>, _) =
        terms.cloned().partition(|term| mentions(&text, term));
    let is_answered =
        |question: &Question| question.expect.iter().any(|answer| mentions(&text, answer));
    let alternatives = phrases
        .clone()
        .map(std::slice::from_ref)
        .chain(questions.iter().map(|question| &question.expect[..]));
    Some(DeclaredFacts {
        beyond_reach: alternatives
            .filter_map(|any_of| extent::limit_before(&document.main.reading, any_of))
            .collect(),
        missing_text: phrases
            .filter(|phrase| !mentions(&text, phrase))
            .cloned()
            .collect(),
        missing_terms,
        undefined_terms: present_terms
            .into_iter()
            .filter(|term| !mentions(&definitions, term))
            .collect(),
        unanswered: questions
            .iter()
            .copied()
            .filter(|question| !is_answered(question))
            .cloned()
            .collect(),
        text: (!questions.is_empty()).then_some(visible),
    })
}
