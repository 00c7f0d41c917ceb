//! What a comparison has found so far. The gate decides what of it blocks.

use crate::explain::{Editorial, Explanations};
use crate::report::{Comparison, Difference};
use crate::snapshot::{Finding, Text};

#[derive(Default)]
pub struct Changes {
    pub new: Vec<New>,
    /// The findings that the baseline has too, as their places among the target's checks and the check's findings.
    pub known: Vec<(usize, usize)>,
    pub doubts: Vec<InconclusiveReason>,
    /// None when the baseline was not observed. The gate fills in what it makes of the new findings.
    pub summary: Option<Comparison>,
    /// Why each block that is gone went.
    pub explanations: Explanations,
    /// The pages for which the change is not to blame.
    pub editorial: Editorial,
    pub fixed: Vec<Difference>,
    pub sentences: Vec<String>,
    /// What an API or an MCP server has gained, deprecated or changed in a small way.
    pub api_changelog: Vec<String>,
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
pub struct InconclusiveReason {
    /// A check's id, a threshold's name, `scan` or `baseline`.
    pub rule: Text,
    /// The subject that could not be read, if the doubt is about one.
    pub finding: Option<Finding>,
    pub message: String,
    /// Scanning again would give the same, so the team is told how to go on.
    pub is_lasting: bool,
}

impl InconclusiveReason {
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

impl Changes {
    pub fn doubt_baseline(&mut self, message: String) {
        self.doubts
            .push(InconclusiveReason::new("baseline", message));
    }

    /// Adds a finding that only a comparison can make.
    pub fn lost(&mut self, check: &str, finding: Finding) {
        self.new.push(New {
            check: check.into(),
            finding,
            before: Before::Sound,
        });
    }

    /// Adds a sentence on what changed for an agent.
    pub fn tell(&mut self, sentence: String) {
        self.sentences.push(sentence);
    }
}
