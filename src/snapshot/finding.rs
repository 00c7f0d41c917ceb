//! The unit of a report: one fault on one subject.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Outcome, Text};
use crate::util::digest::short_id;
use crate::util::redaction::site_text::site_text;
use crate::util::serialization::{is_default, named_enum};
use crate::util::text::quote;
use crate::web::page_path;

named_enum! {
    /// What a fault means for an agent, and so whether a new one blocks.
    #[derive(Default)] FaultKind {
        /// It points at nothing, cannot be parsed, or contradicts the page or the policy.
        Broken = "broken",
        /// Something useful is absent.
        #[default] Missing = "missing",
        /// Found by comparing with a baseline.
        Lost = "lost",
        /// An agent can still do its job.
        Advice = "advice",
    }
}

/// A check's declaration of a fault, as a report carries it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, Default)]
pub struct Fault {
    pub code: Text,
    pub kind: FaultKind,
    pub sentence: Text,
    /// What an agent cannot do because of it.
    pub effect: Text,
    pub fix: Text,
    /// Nothing usable is on the subject, so the check's other faults could not show there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub total: bool,
    /// Its item is the page that a link leads to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub links: bool,
}

impl Fault {
    pub fn of_a_threshold() -> Arc<Self> {
        Self::undeclared(
            "not-met",
            "not met",
            "Fix the findings that count towards it, or change the policy.",
        )
    }

    /// One that no check declares, or that a stored report only names.
    pub fn undeclared(code: &str, sentence: &str, fix: &str) -> Arc<Self> {
        Arc::new(Self {
            code: code.into(),
            sentence: sentence.into(),
            fix: fix.into(),
            ..Self::default()
        })
    }
}

named_enum! {
    #[derive(Default)] SubjectKind {
        #[default] Site = "site",
        Page = "page",
        /// More pages than are told apart, as with a link in a template.
        ManyPages = "many-pages",
        File = "file",
        /// An operation of an API, such as `POST /orders`.
        Operation = "operation",
        /// A named schema that several operations share.
 Schema = "schema",
/// An `[[action]]` of the policy.
        Action = "action",
        /// A tool of an MCP server.
        Tool = "tool",
        /// A `[[call]]` of the policy.
        Call = "call",
    }
}

/// What a finding is about.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, Default,
)]
pub struct Subject {
    pub kind: SubjectKind,
    /// A path, an operation or an action's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Text,
}

site_text! { Subject { site: [name] none: [kind] } }

impl Subject {
    pub fn new(kind: SubjectKind, name: &str) -> Self {
        Self {
            kind,
            name: name.into(),
        }
    }

    pub fn site() -> Self {
        Self::default()
    }

    pub fn page(path: &str) -> Self {
        Self::new(SubjectKind::Page, path)
    }

    /// The name under which every spelling of it is one.
    pub fn key(&self) -> &str {
        if self.kind == SubjectKind::Page {
            page_path::key(&self.name)
        } else {
            &self.name
        }
    }
}

/// A place in the repository.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    pub file: Text,
    pub line: u32,
}

site_text! { Location { site: [file] none: [line] } }

/// A place on the site.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Spot {
    /// Of a page or a file.
    pub path: Text,
    /// As it was served.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// Words that stand there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phrase: Option<Text>,
}

site_text! { Spot { site: [path, phrase] none: [line] } }

impl Spot {
    pub fn on(path: &str) -> Self {
        Self {
            path: path.into(),
            line: None,
            phrase: None,
        }
    }
}

/// A finding's check, fault, subject and item. No count, line or host is part of it.
pub type Identity<'a> = [&'a str; 4];

/// One fault on one subject; or, with the outcome `unknown`, a subject that could not be read.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub fault: Arc<Fault>,
    pub subject: Subject,
    /// What on the subject is at fault, where it may have the fault more than once.
    pub item: Option<Text>,
    /// How much is at fault, where that can grow under one item: letters, blocks, addresses or values.
    pub amount: Option<u64>,
    /// The path that it is filed under: the page, a dead link's target, or else the root.
    pub page: Text,
    pub outcome: Outcome,
    pub observation: Text,
    /// A shell command that shows it.
    pub reproduce: Text,
    pub location: Option<Location>,
    /// Where on the site it stands, from which `location` is worked out.
    pub spot: Option<Spot>,
    /// A line of the host's configuration that mends it.
    pub line_to_add: Option<Text>,
    /// The file, page or block underneath it. Findings that share one have one cause.
    pub origin: Option<Text>,
    /// It counts towards its check's outcome, and so towards the score and the policy's rules.
    pub counted: bool,
    /// For a subject that could not be read: asking again would give the same.
    pub lasting: bool,
    /// The baseline has it too.
    pub known: bool,
    pub waived: bool,
}

site_text! { Finding {
    site: [subject, item, page, location, spot, line_to_add]
    sentences: [observation, reproduce, origin]
    none: [fault, amount, outcome, counted, lasting, known, waived]
} }

impl Finding {
    /// A failure of the site as a whole, filed under `page`.
    pub fn new(fault: Arc<Fault>, page: &str, observation: &str) -> Self {
        Self {
            fault,
            page: page.into(),
            observation: observation.into(),
            counted: true,
            ..Self::default()
        }
    }

    pub fn amounting_to(self, amount: usize) -> Self {
        Self {
            amount: Some(amount as u64),
            ..self
        }
    }

    /// The item, with every spelling of a linked page as one.
    pub fn item_key(&self) -> &str {
        let item = self.item.as_deref().unwrap_or_default();
        if self.fault.links {
            page_path::key(item)
        } else {
            item
        }
    }

    pub fn identity<'a>(&'a self, check: &'a str) -> Identity<'a> {
        [check, &self.fault.code, self.subject.key(), self.item_key()]
    }

    pub fn id(&self, check: &str) -> String {
        short_id(self.identity(check))
    }

    /// The observation, after its page unless it speaks for itself.
    pub fn message(&self) -> String {
        match self.subject.kind {
            SubjectKind::Page | SubjectKind::ManyPages => {
                format!("{}: {}", quote(&self.page), self.observation)
            }
            _ => self.observation.to_string(),
        }
    }
}
