//! Findings and violations as they are stored. Each names its fault by code, and its check describes that fault once.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::report::{self, ViolationKind};
use crate::snapshot::{self, Location, Outcome, Spot, Subject, Text};
use crate::util::serialization::is_default;

/// The faults of one check of a report that is being opened, and what stands in for those that it does not describe.
#[derive(Default)]
pub struct Faults {
    pub described: BTreeMap<Text, Arc<snapshot::Fault>>,
    pub remediation: String,
    pub reproduce: Text,
}

impl Faults {
    fn named(&mut self, code: &Text, sentence: &Text) -> Arc<snapshot::Fault> {
        let undescribed = || snapshot::Fault::undeclared(code, sentence, &self.remediation);
        self.described
            .entry(code.clone())
            .or_insert_with(undescribed)
            .clone()
    }
}

/// What findings and violations have in common.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Detail {
    /// The fault's sentence: the same words for every subject. Never holds a site's text.
    cause: Text,
    /// The fault's code, unique within its check.
    fault: Text,
    subject: Subject,
    /// What on the subject is at fault, such as a dead link's target.
    #[serde(default)]
    item: Option<Text>,
    /// How much is at fault, where that can grow under one item. An acceptance covers no more.
    #[serde(default, skip_serializing_if = "is_default")]
    amount: Option<u64>,
    /// The file, page or block underneath it. Findings that share one have one cause.
    #[serde(default, skip_serializing_if = "is_default")]
    origin: Option<Text>,
    /// A shell command that shows it.
    #[serde(default, skip_serializing_if = "is_default")]
    reproduce: Text,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    location: Option<Location>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spot: Option<Spot>,
    /// A line of the host's configuration that mends it.
    #[serde(default, skip_serializing_if = "is_default")]
    line_to_add: Option<Text>,
}

impl Detail {
    fn store(finding: &snapshot::Finding) -> Self {
        Self {
            cause: finding.fault.sentence.clone(),
            fault: finding.fault.code.clone(),
            subject: finding.subject.clone(),
            item: finding.item.clone(),
            amount: finding.amount,
            origin: finding.origin.clone(),
            reproduce: finding.reproduce.clone(),
            location: finding.location.clone(),
            spot: finding.spot.clone(),
            line_to_add: finding.line_to_add.clone(),
        }
    }

    fn open(self, faults: &mut Faults, page: &str, observation: &str) -> snapshot::Finding {
        let reproduce = Some(self.reproduce).filter(|own| !own.is_empty());
        snapshot::Finding {
            subject: self.subject,
            item: self.item,
            amount: self.amount,
            origin: self.origin,
            reproduce: reproduce.unwrap_or_else(|| faults.reproduce.clone()),
            location: self.location,
            spot: self.spot,
            line_to_add: self.line_to_add,
            ..snapshot::Finding::new(faults.named(&self.fault, &self.cause), page, observation)
        }
    }
}

/// One fault on one subject; or, with the outcome `unknown`, a subject that could not be read.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// From the check, the fault, the subject and the item alone.
    #[serde(default)]
    id: String,
    /// The path that it is filed under: the page, a dead link's target, or else the root.
    page: Text,
    outcome: Outcome,
    observation: Text,
    #[serde(flatten)]
    detail: Detail,
    /// It does not count towards the check's outcome. Only a comparison uses it.
    #[serde(default, skip_serializing_if = "is_default")]
    uncounted: bool,
    /// It could not be read, and asking again would give the same.
    #[serde(default, skip_serializing_if = "is_default")]
    lasting: bool,
    /// The baseline has the same finding.
    #[serde(default, skip_serializing_if = "is_default")]
    known: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    waived: bool,
}

impl Finding {
    pub fn store(check: &str, finding: &snapshot::Finding) -> Self {
        Self {
            id: finding.id(check),
            page: finding.page.clone(),
            outcome: finding.outcome,
            observation: finding.observation.clone(),
            detail: Detail::store(finding),
            uncounted: !finding.counted,
            lasting: finding.lasting,
            known: finding.known,
            waived: finding.waived,
        }
    }

    pub fn open(self, faults: &mut Faults) -> snapshot::Finding {
        snapshot::Finding {
            outcome: self.outcome,
            counted: !self.uncounted,
            lasting: self.lasting,
            known: self.known,
            waived: self.waived,
            ..self.detail.open(faults, &self.page, &self.observation)
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Violation {
    /// The id of its cause: of the violations that share a check and a fault. It changes when their subjects, items or amounts do.
    #[serde(default)]
    id: Text,
    kind: ViolationKind,
    check: Option<Text>,
    page: Option<Text>,
    /// The threshold that is missed, when no check is at fault.
    #[serde(default, skip_serializing_if = "is_default")]
    threshold: Option<Text>,
    message: String,
    #[serde(flatten)]
    detail: Detail,
}

impl Violation {
    pub fn store(violation: &report::Violation) -> Self {
        let (rule, is_check) = (&violation.rule, !violation.is_threshold);
        Self {
            id: violation.id.clone(),
            kind: violation.kind,
            check: is_check.then(|| rule.clone()),
            page: is_check.then(|| violation.finding.page.clone()),
            threshold: violation.is_threshold.then(|| rule.clone()),
            message: violation.finding.message(),
            detail: Detail::store(&violation.finding),
        }
    }

    pub fn open(self, faults: &mut BTreeMap<Text, Faults>) -> report::Violation {
        let is_threshold = self.check.is_none();
        let rule = self.check.or(self.threshold).unwrap_or_default();
        let faults = faults.entry(rule.clone()).or_default();
        let mut finding = self.detail.open(faults, &self.page.unwrap_or_default(), "");
        // A message is the observation after whatever names its page.
        let observation = self.message.strip_prefix(&finding.message());
        finding.observation = observation.unwrap_or(&self.message).into();
        if is_threshold {
            finding.fault = snapshot::Fault::of_a_threshold();
        }
        report::Violation {
            kind: self.kind,
            rule,
            is_threshold,
            finding,
            id: self.id,
        }
    }
}
