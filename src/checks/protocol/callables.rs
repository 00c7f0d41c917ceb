//! Makes the findings about one operation or tool.

use super::openapi::{CHANGED, INPUT_NARROWED, NOW_REQUIRED, OUTPUT_LOST, REMOVED, UNPROVEN};
use crate::checks::Check;
use crate::checks::changes::InconclusiveReason;
use crate::checks::loss_prelude::*;
use crate::checks::reproduce;
use crate::contract::{Change, Comparer, Difference};
use crate::snapshot::{Spot, Subject, SubjectKind};
use crate::util::limits::SHAPE_PAIRS;
use crate::util::text::{code, some_of};

#[derive(Clone)]
pub struct Callable<'a> {
    pub sides: &'a Sides<'a>,
    pub check: &'static Check,
    pub subject: Subject,
    /// As its findings' sentences name it.
    pub name: String,
    /// The description or the endpoint.
    pub file: &'a str,
    /// By which it is found in that file.
    pub phrase: &'a str,
}

impl Callable<'_> {
    pub fn report(&self, changes: &mut Changes, fault: &'static Fault, item: &str, says: &str) {
        self.tell(
            changes,
            fault,
            item,
            &format!("{} {says}.", code(&self.name)),
        );
    }

    fn tell(&self, changes: &mut Changes, fault: &'static Fault, item: &str, observation: &str) {
        let key = match self.subject.kind {
            SubjectKind::Schema if reproduce::is_yaml(self.file) => format!(" {}:", self.phrase),
            SubjectKind::Schema => format!("\"{}\":", self.phrase),
            _ => self.phrase.to_owned(),
        };
        let mut finding = Finding {
            subject: self.subject.clone(),
            item: (!item.is_empty()).then(|| item.into()),
            origin: (self.subject.kind == SubjectKind::Tool && item.is_empty())
                .then(|| format!("tool {}", self.name).into()),
            spot: Some(Spot {
                phrase: Some(key.into()),
                ..Spot::on(self.file)
            }),
            ..Loss::new(self.check, fault, &self.sides.now).on_site(self.file, observation)
        };
        if matches!(
            self.subject.kind,
            SubjectKind::Operation | SubjectKind::Schema
        ) && fault.code != REMOVED.code
        {
            finding.reproduce =
                reproduce::for_definition(self.sides.now.target, self.file, self.phrase).into();
        }
        changes.lost(self.check.id, finding);
    }
}

/// Tells the differences of all operations or tools. One in a schema that several of them share is told once, of that schema.
/// `for_removed` is the fault for an input that is no longer listed.
pub fn report_all(
    changes: &mut Changes,
    all: &[(Callable, Vec<Difference>)],
    for_removed: &'static Fault,
) {
    let mut entries: Vec<Vec<(&Callable, &Difference)>> = Vec::new();
    let mut places = foldhash::HashMap::default();
    for (callable, differences) in all {
        // Several media types or statuses mostly share one schema.
        let mut seen = foldhash::HashSet::default();
        for found in differences
            .iter()
            .filter(|found| seen.insert((found.change, &found.item)))
        {
            let shared = found
                .in_schema
                .as_ref()
                .filter(|_| callable.subject.kind == SubjectKind::Operation);
            let place = shared.map_or(entries.len(), |schema| {
                *places
                    .entry((callable.file, found.change, &schema.item))
                    .or_insert(entries.len())
            });
            entries.resize_with(entries.len().max(place + 1), Vec::new);
            entries[place].push((callable, found));
        }
    }
    for mut users in entries {
        users.dedup_by_key(|(callable, _)| &callable.name);
        let (first, found) = users[0];
        // A baseline that did not keep such keywords would show each of them as new.
        if found.change == Change::Unproven
            && !first
                .sides
                .baseline_looked_for(first.check.id, UNPROVEN.code)
        {
            continue;
        }
        let shared = found.in_schema.as_ref().filter(|_| users.len() > 1);
        let observation = match (shared, &found.in_schema) {
            (_, Some(schema))
                if found.change == Change::Noted
                    && first.subject.kind == SubjectKind::Operation =>
            {
                format!("The API {}.", schema.says)
            }
            (Some(schema), _) => format!(
                "Each of {} operations {}: {}.",
                users.len(),
                schema.says,
                some_of(users.iter().map(|(user, _)| code(&user.name)), 3)
            ),
            (None, _) => format!("{} {}.", code(&first.name), found.says),
        };
        if matches!(
            found.change,
            Change::Noted | Change::Minor | Change::Unproven
        ) {
            changes.api_changelog.push(observation.clone());
        }
        let fault = match found.change {
            Change::NowRequired => &NOW_REQUIRED,
            Change::InputNarrowed => &INPUT_NARROWED,
            Change::InputRemoved => for_removed,
            Change::OutputLost => &OUTPUT_LOST,
            Change::Minor => &CHANGED,
            Change::Unproven => &UNPROVEN,
            Change::Noted => continue,
        };
        match shared {
            Some(schema) => Callable {
                subject: Subject::new(SubjectKind::Schema, &schema.name),
                phrase: &schema.name,
                ..first.clone()
            }
            .tell(changes, fault, &schema.item, &observation),
            None => first.tell(changes, fault, &found.item, &observation),
        }
    }
}

pub fn doubt_if_exhausted(changes: &mut Changes, check: &Check, comparer: &Comparer) {
    if comparer.is_exhausted() {
        let message = format!(
            "The schemas could not all be compared: they make more than the limit of {SHAPE_PAIRS} pairs."
        );
        changes
            .doubts
            .push(InconclusiveReason::lasting(check.id, message));
    }
}
