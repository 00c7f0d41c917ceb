//! What a change has done to the pages, and not to the files that repeat them.

use foldhash::{HashMap, HashSet};

use super::{CODE_LOST, DRIFT, OTHER_FACTS, WITHDRAWN, difference, subject};
use crate::checks::loss_prelude::*;
use crate::checks::reproduce;
use crate::reading::{Conflict, Reading, StoredText, changed_facts, stale_copies};
use crate::snapshot::{CopyingFile, Spot};

pub fn compare(sides: &Sides, changes: &mut Changes) {
    let files = &sides.now.target.site.copies;
    let lost_code = files.iter().filter_map(|file| lost_code(sides, file));
    let findings: Vec<Finding> = stale_facts(sides)
        .into_iter()
        .chain(lost_code)
        .chain(withdrawn(sides))
        .collect();
    findings
        .into_iter()
        .for_each(|finding| changes.lost(DRIFT.id, finding));
}

fn on_file(sides: &Sides, fault: &'static Fault, path: &str, observation: &str) -> Finding {
    Finding {
        subject: subject(path),
        spot: Some(Spot::on(path)),
        ..Loss::new(&DRIFT, fault, &sides.now).on_site(path, observation)
    }
}

/// A file may quote one sentence of a page or put it in other words, and only the page's old text shows that.
fn stale_facts(sides: &Sides) -> Vec<Finding> {
    let target = sides.now.target;
    let own = |file: &CopyingFile| Some(file.own_text.as_ref()?.load().reading);
    let files = std::cell::LazyCell::new(|| {
        Vec::from_iter(
            target
                .site
                .copies
                .iter()
                .filter_map(|file| Some((&file.path, own(file)?))),
        )
    });
    let findings = target
        .check(DRIFT.id)
        .into_iter()
        .flat_map(|check| &check.findings);
    let mut told: HashSet<(String, String)> = findings
        .filter_map(|finding| {
            Some((
                finding.subject.name.to_string(),
                finding.item.as_deref()?.to_owned(),
            ))
        })
        .collect();
    let (mut stale, trees) = (Vec::new(), &sides.versions.trees);
    let has_files = target
        .site
        .copies
        .iter()
        .any(|file| file.own_text.is_some());
    for diff in
        sides.page_diffs(|before, now| has_files && before.has_text && before.digest != now.digest)
    {
        let page = &diff.page.path;
        let is_about_it =
            |path: &str| trees.of(path).is_empty() || trees.of(path) == trees.of(page);
        let changed = changed_facts(&diff.before.reading, &diff.now.reading, &diff.alignment);
        for (path, own) in files
            .iter()
            .filter(|(path, _)| !changed.is_empty() && is_about_it(path))
        {
            for one in stale_copies(&changed, &diff.before.reading, own) {
                let old = &one.conflict.in_mirror;
                if told.insert((path.to_string(), old.clone()))
                    && (one.is_copied || !is_on_a_page(target, &one.conflict))
                {
                    let finding = on_file(
                        sides,
                        &OTHER_FACTS,
                        path,
                        &format!("{}.", difference(path, page, &one.conflict)),
                    );
                    let spot = Spot {
                        phrase: Some(old.as_str().into()),
                        ..Spot::on(path)
                    };
                    stale.push(Finding {
                        item: Some(old.as_str().into()),
                        spot: Some(spot),
                        reproduce: reproduce::for_phrase(target, path, old.trim_end_matches('…'))
                            .into(),
                        ..finding
                    });
                }
            }
        }
    }
    stale
}

/// Whether the file may have the old figure from another page. Of a sample that cannot be ruled out.
fn is_on_a_page(site: &Snapshot, conflict: &Conflict) -> bool {
    let states_it = |reading: Reading| {
        reading
            .blocks
            .iter()
            .any(|block| conflict.is_stated_in(&reading.text(block), &conflict.in_mirror))
    };
    site.site.unsampled_pages > 0 || site.texts().any(|(_, text)| states_it(text.load().reading))
}

fn lost_code(sides: &Sides, file: &CopyingFile) -> Option<Finding> {
    let old = sides
        .before
        .target
        .site
        .copies
        .iter()
        .find(|old| old.path == file.path)?;
    let held: HashMap<&str, usize> = old
        .parts
        .iter()
        .map(|part| (key(&part.page), part.code))
        .collect();
    let on_page = |page: Option<&Page>| Some(page?.content.as_ref()?.summary().of_each_kind[0]);
    let (mut before, mut lost) = (0, 0);
    for part in &file.parts {
        let path = sides.old_path(&part.page);
        if let (Some(had), Some(was), Some(is)) = (
            held.get(key(path)),
            on_page(sides.before.page(path)),
            on_page(sides.now.page(&part.page)),
        ) {
            before += had;
            lost += had
                .saturating_sub(part.code)
                .saturating_sub(was.saturating_sub(is));
        }
    }
    let observation = format!(
        "{} has lost {lost} of its {}, and the pages still have them.",
        quote(&file.path),
        count(before, "code block")
    );
    is_most(lost, before)
        .then(|| on_file(sides, &CODE_LOST, &file.path, &observation).amounting_to(lost))
}

fn withdrawn(sides: &Sides) -> Vec<Finding> {
    let moved: HashSet<&str> = sides.moves.iter().map(|moved| &*moved.old.path).collect();
    let is_withdrawn = |old: &&Page| sides.now.found_gone(&old.path) && !moved.contains(&*old.path);
    let mut findings = Vec::new();
    for old in sides.before.target.html_pages().filter(is_withdrawn) {
        let reading = old
            .content
            .as_ref()
            .map(StoredText::load)
            .unwrap_or_default()
            .reading;
        let holds_it = |file: &&CopyingFile| {
            let keys = file
                .own_text
                .as_ref()
                .map_or(&[][..], |text| &text.summary().keys);
            let blocks = reading.blocks.iter().filter(|block| block.is_substantial());
            let held = blocks
                .clone()
                .filter(|block| keys.binary_search(&block.short_key()).is_ok());
            is_half(held.count(), blocks.count())
        };
        let bundles = sides
            .now
            .target
            .site
            .copies
            .iter()
            .filter(holds_it)
            .map(|file| &file.path);
        for path in old
            .mirror
            .iter()
            .filter(|mirror| !sides.now.found_gone(mirror))
            .chain(bundles)
        {
            let observation = format!(
                "{} is gone, and {} still has its text.",
                quote(&old.path),
                quote(path)
            );
            findings.push(Finding {
                item: Some(old.path.as_str().into()),
                ..on_file(sides, &WITHDRAWN, path, &observation)
            });
        }
    }
    findings
}
