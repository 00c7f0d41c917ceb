//! Content that agents got to before they stopped reading, and no longer do.

use foldhash::{HashMap, HashSet};

use super::Changes;
use super::pairing::Sides;
use super::side::Loss;
use crate::checks::content::reach::{LATE, LONG, PUSHED_OUT, REACH};
use crate::reading::{Mark, Outline};
use crate::web::readers::{Form, LIMITS, Limit};

/// In letters. Where only a page's title was within reach, agents had nothing to lose.
const LEAST_READ: usize = 500;

pub fn compare(sides: &Sides, changes: &mut Changes) {
    if !sides.baseline_looked_for(&REACH, &PUSHED_OUT) {
        return;
    }
    let (loss, mut told) = (
        Loss::new(&REACH, &PUSHED_OUT, &sides.now),
        HashSet::default(),
    );
    for (old, page) in sides.html_pairs() {
        let outlines = old.outline.as_deref().zip(page.outline.as_deref());
        if let Some((limit, percent)) =
            outlines.and_then(|(before, now)| pushed_beyond(before, now))
        {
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
                loss.on_page(&page.path, &observation).amounting_to(percent),
            );
            told.insert(page.path.as_str());
        }
    }
    changes.withdraw(&REACH, &[&LATE, &LONG], &told);
}

/// The first limit that most of what was within it is now beyond, and how much that is.
fn pushed_beyond(before: &Outline, now: &Outline) -> Option<(&'static Limit, usize)> {
    now.marks
        .iter()
        .find(|mark| (0..LIMITS.len()).any(|limit| mark.is_beyond(limit)))?;
    let first_places: HashMap<u32, Mark> = now
        .marks
        .iter()
        .rev()
        .map(|mark| (mark.id(), *mark))
        .collect();
    let sample = before.sample();
    let sampled: usize = sample.iter().map(|mark| mark.size()).sum();
    // Agents that get a new mirror had none to read before.
    let has_gained_a_mirror = before.mirror.is_none();
    let mut compared = LIMITS
        .iter()
        .enumerate()
        .filter(|(_, limit)| limit.form != Form::Mirror || !has_gained_a_mirror);
    compared.find_map(|(place, limit)| {
        let within = || sample.iter().filter(|mark| !mark.is_beyond(place));
        let read: usize = within().map(|mark| mark.size()).sum();
        let is_pushed = |mark: &&Mark| {
            first_places
                .get(&mark.id())
                .is_some_and(|now| now.is_beyond(place))
        };
        let pushed: usize = within().filter(is_pushed).map(|mark| mark.size()).sum();
        let was_worth_it =
            read * 2 >= sampled || read * before.tally.letters as usize >= LEAST_READ * sampled;
        (was_worth_it && pushed * 2 > read).then(|| (limit, pushed * 100 / read))
    })
}
