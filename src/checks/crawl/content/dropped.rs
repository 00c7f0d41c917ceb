//! Text that has left a page and is still in the sources.

use super::{CONTENT, DROPPED, MAYBE_DROPPED};
use crate::checks::loss_prelude::*;
use crate::explain::{ExplainedPage, Gone, Reason};
use crate::reading::BlockKind;
use crate::snapshot::Location;
use crate::util::text::{code, some_of};

/// The substantial blocks for which `place` gives the place where they still stand, and the first of those places.
fn standing(
    page: &ExplainedPage,
    place: impl Fn(&Reason) -> Option<&Location>,
) -> Option<(Vec<&Gone>, &Location)> {
    let blocks: Vec<&Gone> = page
        .gone
        .iter()
        .filter(|gone| gone.is_substantial && place(&gone.reason).is_some())
        .collect();
    let first = place(&blocks.first()?.reason)?;
    Some((blocks, first))
}

/// "the code that is still at `a.py:2`, and 3 more blocks"
fn what(blocks: &[&Gone], at: &Location) -> String {
    let noun = match blocks[0].kind {
        BlockKind::Code => "code",
        BlockKind::Row => "table row",
        _ => "text",
    };
    let more = if blocks.len() > 1 {
        format!(", and {}", count(blocks.len() - 1, "more block"))
    } else {
        String::new()
    };
    format!(
        "the {noun} that is still at {}{more}",
        code(&format!("{}:{}", at.file, at.line))
    )
}

/// A sentence, without its full stop, on the files that could have caused an accident.
pub fn changed_files(suspects: &[Location]) -> String {
    match suspects {
        [] => "No file changed, so look at the versions of the build's tools".into(),
        _ => format!(
            "You changed {}",
            some_of(suspects.iter().map(|suspect| code(&suspect.file)), 4)
        ),
    }
}

/// It points at a changed line, since a pull request shows annotations only there.
pub fn accident(sides: &Sides, page: &ExplainedPage, suspects: &[Location]) -> Option<Finding> {
    let (blocks, at) = standing(page, |reason| {
        if let Reason::Accident(at) = reason {
            Some(at)
        } else {
            None
        }
    })?;
    let changed = changed_files(suspects);
    let opening = match &page.source {
        Some(source) => format!("{} did not change, and its page lost", code(source)),
        None => "It lost".into(),
    };
    let finding = Loss::new(&CONTENT, &DROPPED, &sides.now).on_page(
        &page.path,
        &format!("{opening} {}. {changed}.", what(&blocks, at)),
    );
    let amount = blocks.iter().map(|gone| gone.size).sum();
    Some(Finding {
        spot: None,
        location: Some(suspects.first().unwrap_or(at).clone()),
        ..finding.amounting_to(amount)
    })
}

pub fn unsure(sides: &Sides, page: &ExplainedPage) -> Option<Finding> {
    let (blocks, at) = standing(page, |reason| {
        if let Reason::Unsure(at) = reason {
            Some(at)
        } else {
            None
        }
    })?;
    let quoted = if sides.before.target.site.access.has_credentials() {
        String::new()
    } else {
        format!(": {}", quote(&blocks[0].opening))
    };
    let observation = format!("It lost {}{quoted}.", what(&blocks, at));
    Some(Loss::new(&CONTENT, &MAYBE_DROPPED, &sides.now).on_page(&page.path, &observation))
}

/// Whether the repository shows that most of what a page lost was meant to go. Text that is still in the page's own source was not.
pub fn is_mostly_meant(page: &ExplainedPage) -> bool {
    let is_meant = |gone: &&Gone| match &gone.reason {
        Reason::Edit | Reason::Elsewhere | Reason::Superseded => true,
        Reason::Unsure(at) => page
            .source
            .as_ref()
            .is_some_and(|source| **source != *at.file),
        Reason::Accident(_) | Reason::Unknown => false,
    };
    // Signatures and labels are made by the build, and go with the text that they belong to.
    let traced = || {
        page.gone.iter().filter(|gone| {
            gone.reason != Reason::Unknown
                || gone.is_substantial && gone.kind == BlockKind::Paragraph
        })
    };
    is_half(
        traced().filter(is_meant).map(|gone| gone.size).sum(),
        traced().map(|gone| gone.size).sum(),
    )
}

/// Its author has cut it, and no other substantial block went.
pub fn is_wholly_edited(page: &ExplainedPage) -> bool {
    let is_an_edit = |gone: &Gone| gone.reason == Reason::Edit;
    page.gone.iter().any(is_an_edit)
        && page
            .gone
            .iter()
            .all(|gone| is_an_edit(gone) || !gone.is_substantial)
}
