//! Accepting a cause by its id, for one run or one pull request. It comes after the gate, and lifts only what it names.

use super::decide;
use crate::report::{Acceptance, Report, Target, Violation};
use crate::util::text::quote;

const KEYWORD: &str = "readygate-accept:";
/// More lines than this are not a person's work.
const IDS_READ: usize = 200;

/// `way` says where the ids were given, such as "the description".
pub fn accept(report: &mut Report, ids: &[String], way: &str) {
    for id in ids {
        let id = id.trim().to_ascii_lowercase();
        let mut is_matched = false;
        for target in &mut report.targets {
            is_matched |= accept_in(target, &id, way);
        }
        // An id that matches nothing was meant for a site that fails, if one does.
        let meant = report
            .targets
            .iter_mut()
            .min_by_key(|target| target.verdict.violations.is_empty());
        if let Some(target) = meant.filter(|_| !is_matched) {
            let note = format!(
                "{} in {way} matches nothing that blocks, and accepts nothing. An id changes when its loss does.",
                quote(&id)
            );
            target.verdict.gate.not_accepted.push(note);
        }
    }
    report.settle_verdict();
}

fn accept_in(target: &mut Target, id: &str, way: &str) -> bool {
    let has_id = |violation: &mut Violation| !id.is_empty() && *violation.id == *id;
    let lifted: Vec<Violation> = target
        .verdict
        .violations
        .extract_if(.., has_id)
        .chain(target.verdict.consequences.extract_if(.., has_id))
        .collect();
    if !lifted.is_empty() {
        target.verdict.accepted.extend(lifted);
        target.verdict.gate.accepted.push(Acceptance {
            id: id.to_owned(),
            way: way.to_owned(),
        });
        decide(&mut target.verdict);
    }
    target
        .verdict
        .gate
        .accepted
        .iter()
        .any(|accepted| accepted.id == id)
}

/// The ids on the `Readygate-Accept:` lines of a description. A template's comment and a quotation are not its author's word.
pub fn ids_in_description(description: &str) -> Vec<String> {
    let mut pieces = description.split("<!--");
    let opening = pieces.next().unwrap_or_default();
    let visible: String = [opening]
        .into_iter()
        .chain(pieces.filter_map(|piece| Some(piece.split_once("-->")?.1)))
        .collect();
    let mut ids: Vec<String> = visible
        .split(['\n', '\r'])
        .flat_map(ids_on_line)
        .take(IDS_READ)
        .collect();
    ids.sort();
    ids.dedup();
    ids
}

/// The first word is taken whatever it is, so that a slip is reported. Further ids may follow, and then a reason.
fn ids_on_line(line: &str) -> Vec<String> {
    let is_decoration = |c: char| c.is_whitespace() || "`*-_,.;\u{FEFF}".contains(c);
    let line = line.trim_start_matches(is_decoration).to_lowercase();
    let mut words = line
        .strip_prefix(KEYWORD)
        .unwrap_or_default()
        .split(is_decoration)
        .filter(|word| !word.is_empty());
    let first = words.next();
    let is_id = |word: &&str| {
        word.len() == crate::util::digest::ID_DIGITS
            && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    first
        .into_iter()
        .chain(words.take_while(is_id))
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_counts_however_it_is_pasted() {
        for line in [
            "Readygate-Accept: 0123456789ab",
            "Why.\r\n- `readygate-accept: 0123456789AB` as agreed\r\n",
            "**Readygate-Accept:**\u{a0}0123456789ab.",
        ] {
            assert_eq!(ids_in_description(line), ["0123456789ab"], "{line}");
        }
        assert_eq!(
            ids_in_description("Readygate-Accept: aaaaaaaaaaaa, bbbbbbbbbbbb but not cccccccccccc")
                .len(),
            2
        );
    }

    #[test]
    fn a_comment_a_quotation_and_a_mention_do_not() {
        let description = "<!--\nReadygate-Accept: aaaaaaaaaaaa\n-->\n> Readygate-Accept: bbbbbbbbbbbb\nDo not add Readygate-Accept: cccccccccccc\n<!--\nReadygate-Accept: d";
        assert_eq!(ids_in_description(description), [""; 0]);
    }
}
