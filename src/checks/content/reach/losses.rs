//! Content that agents got to before they stopped reading, and no longer do.

use super::{PUSHED_OUT, REACH};
use crate::checks::loss_prelude::*;
use crate::diff::page_diff::PageDiff;
use crate::web::readers::{Form, LIMITS, Limit};

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let loss = Loss::new(&REACH, &PUSHED_OUT, &sides.now);
    for diff in sides.page_diffs(|before, now| {
        now.cutoffs.iter().any(Option::is_some)
            && (before.digest, before.cutoffs) != (now.digest, now.cutoffs)
    }) {
        if let Some((limit, percent)) = pushed_beyond(&diff) {
            let share = if percent >= 100 {
                "All".into()
            } else {
                format!("About {percent}%")
            };
            let observation = format!(
                "{share} of what agents read within the first {} now comes after that.",
                limit.name
            );
            changes.lost(
                REACH.id,
                loss.on_page(&diff.page.path, &observation)
                    .amounting_to(percent),
            );
        }
    }
}

/// The first limit that most of what was within it is now beyond, and how much that is.
fn pushed_beyond(diff: &PageDiff) -> Option<(&'static Limit, usize)> {
    let limits = LIMITS
        .iter()
        .zip(diff.before.cutoffs.into_iter().zip(diff.now.cutoffs));
    // Agents that get a new mirror had none to read before.
    let mut compared =
        limits.filter(|(limit, _)| limit.form != Form::Mirror || diff.before.mirror.is_some());
    compared.find_map(|(limit, (before, now))| {
        let within = || {
            diff.before
                .reading
                .blocks
                .iter()
                .zip(&diff.alignment.old)
                .take(before.unwrap_or(usize::MAX))
        };
        let read: usize = within().map(|(block, _)| block.size()).sum();
        let first_beyond = now?;
        let pushed: usize = within()
            .filter(|(_, found)| found.partner() >= Some(first_beyond))
            .map(|(block, _)| block.size())
            .sum();
        // Where only a page's title was within reach, agents had nothing to lose.
        let was_worth_it = read >= PARAGRAPH || is_half(read, diff.before.reading.size());
        (was_worth_it && is_most(pushed, read)).then(|| (limit, pushed * 100 / read))
    })
}
