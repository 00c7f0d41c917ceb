//! Two scans in, changes out. It says what is new and what stood there before; the gate decides what blocks.
//!
//! It reads only what a stored report holds, so a live, a saved and a cached baseline give the same changes.

mod addresses;
mod agent_files;
mod callables;
mod closing;
mod coverage;
pub mod diff;
mod findings;
mod forms;
mod identity;
mod likeness;
mod markdown;
mod markup;
mod operations;
mod pages;
mod pairing;
mod reach;
mod record;
mod redirect_lines;
mod robots;
mod side;
mod summary;
#[cfg(test)]
pub mod testing;
mod text;
mod tools;

pub use identity::{Identity, identify};

use self::pairing::Sides;

use crate::expectations::Expectations;
use crate::report::{Comparison, Difference, Finding, Page, Target, Text};

#[derive(Default)]
pub struct Changes {
    pub new: Vec<New>,
    /// The findings that the baseline has too, as their places among the target's checks and the check's findings.
    pub known: Vec<(usize, usize)>,
    pub doubts: Vec<Doubt>,
    /// None when the baseline was not observed. The gate fills in what it makes of the new findings.
    pub summary: Option<Comparison>,
    fixed: Vec<Difference>,
    sentences: Vec<String>,
}

/// A finding that the baseline does not have.
pub struct New {
    pub check: Text,
    pub finding: Finding,
    pub before: Before,
}

/// What the baseline had on a new finding's subject.
#[derive(Clone, Debug, PartialEq)]
pub enum Before {
    /// It was judged, and did not have this fault.
    Sound,
    /// Nothing usable was there, so this fault could not show.
    Unusable,
    /// The subject was there, with nothing for this check to judge.
    Absent,
    /// The subject is new.
    NoSubject {
        /// Most of the baseline's subjects do not pass this check either.
        as_usual: bool,
    },
    /// It could not be read, for this reason.
    Unread(Text),
}

/// Something that one side could not read, and that might hide a loss.
pub struct Doubt {
    /// A check's id, a threshold's name, `scan` or `baseline`.
    pub rule: Text,
    /// The subject that could not be read, if the doubt is about one.
    pub finding: Option<Finding>,
    pub message: String,
    /// Scanning again would give the same, so the team is told how to go on.
    pub is_lasting: bool,
}

impl Doubt {
    pub fn lasting(check: &str, message: String) -> Self {
        Self {
            is_lasting: true,
            ..Self::new(check, message)
        }
    }

    pub fn new(rule: &str, message: String) -> Self {
        Self {
            rule: rule.into(),
            finding: None,
            message,
            is_lasting: false,
        }
    }

    pub fn about(check: &Text, unread: &Finding) -> Self {
        Self {
            rule: check.clone(),
            message: unread.message(),
            finding: Some(unread.clone()),
            is_lasting: unread.lasting,
        }
    }
}

/// `wanted` tells a change that the policy asks for from one that it does not.
pub fn compare(baseline: &Target, target: &Target, wanted: &Expectations) -> Changes {
    let mut changes = Changes::default();
    if let Some(unseen) = &baseline.not_observed {
        // Such a site gave agents nothing, so nothing can be lost.
        if unseen.leads_away {
            return changes;
        }
        changes.doubt_baseline(format!(
            "The baseline was not observed ({}): {}.",
            unseen.reason, unseen.detail
        ));
        return changes;
    }
    if let Some(unseen) = &target.not_observed {
        closing::at_the_root(
            baseline,
            (target, unseen),
            wanted.hidden_by_header,
            &mut changes,
        );
        return changes;
    }
    if let Some(why) = &baseline.cut_short {
        changes.doubt_baseline(format!("The baseline's scan was cut short: {why}."));
    }
    let sides = Sides::new(baseline, target);
    findings::compare(&sides, &mut changes);
    robots::compare(&sides, &wanted.agents, &mut changes);
    closing::compare(&sides, &mut changes);
    pages::compare(&sides, &mut changes);
    addresses::compare(&sides, &mut changes);
    agent_files::cors(&sides, &mut changes);
    text::compare(&sides, &mut changes);
    markdown::compare(&sides, &mut changes);
    reach::compare(&sides, &mut changes);
    markup::compare(&sides, &mut changes);
    operations::compare(&sides, &mut changes);
    tools::compare(&sides, &mut changes);
    forms::compare(&sides, &mut changes);
    coverage::compare(&sides, &mut changes);
    changes.summary = Some(summary::of(&sides, &mut changes));
    changes
}

impl Changes {
    fn doubt_baseline(&mut self, message: String) {
        self.doubts.push(Doubt::new("baseline", message));
    }

    /// Adds a finding that only a comparison can make.
    fn lost(&mut self, check: &str, finding: Finding) {
        self.new.push(New {
            check: check.into(),
            finding,
            before: Before::Sound,
        });
    }

    /// Adds a sentence on what changed for an agent.
    fn tell(&mut self, sentence: String) {
        self.sentences.push(sentence);
    }
}

/// Each HTML page of the baseline that the target still has, with its new self.
pub fn pairs<'a>(baseline: &'a Target, target: &'a Target) -> Vec<(&'a Page, &'a Page)> {
    Sides::new(baseline, target).html_pairs().collect()
}
