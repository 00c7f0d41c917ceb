//! Makes the findings about one operation or tool.

use super::openapi::{CHANGED, INPUT_NARROWED, NOW_REQUIRED, OUTPUT_LOST};
use crate::checks::Check;
use crate::checks::changes::InconclusiveReason;
use crate::checks::loss_prelude::*;
use crate::contract::{Change, Comparer, Difference};
use crate::snapshot::{Spot, Subject, SubjectKind};
use crate::util::limits::SHAPE_PAIRS;
use crate::util::text::code;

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
        let observation = format!("{} {says}.", code(&self.name));
        let finding = Finding {
            subject: self.subject.clone(),
            item: (!item.is_empty()).then(|| item.into()),
            origin: (self.subject.kind == SubjectKind::Tool && item.is_empty())
                .then(|| format!("tool {}", self.name).into()),
            spot: Some(Spot {
                phrase: Some(self.phrase.into()),
                ..Spot::on(self.file)
            }),
            ..Loss::new(self.check, fault, &self.sides.now).on_site(self.file, &observation)
        };
        changes.lost(self.check.id, finding);
    }

    /// `for_removed` is the fault for an input that is no longer listed.
    pub fn report_all(
        &self,
        changes: &mut Changes,
        mut differences: Vec<Difference>,
        for_removed: &'static Fault,
    ) {
        // Several media types or statuses mostly share one schema.
        let mut seen = foldhash::HashSet::default();
        differences.retain(|found| seen.insert((found.change, found.item.clone())));
        for Difference { change, item, says } in differences {
            let fault = match change {
                Change::NowRequired => &NOW_REQUIRED,
                Change::InputNarrowed => &INPUT_NARROWED,
                Change::InputRemoved => for_removed,
                Change::OutputLost => &OUTPUT_LOST,
                Change::Minor => &CHANGED,
            };
            self.report(changes, fault, &item, &says);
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
