//! How a check and its faults are declared. `explain`, the reference, SARIF rules and the policy's schema follow from it.

use std::sync::Arc;

use serde::Serialize;

use super::changes::Changes;
use super::judgement::Judgement;
use super::observation::Observation;
use super::reproduce::Show;
use crate::crawl::Evidence;
use crate::diff::pairing::Sides;
use crate::snapshot::{self, FaultKind, Outcome, Scope, Standing};

#[derive(Serialize)]
pub struct Check {
    pub id: &'static str,
    pub title: &'static str,
    pub standing: Standing,
    pub scope: Scope,
    pub points: Option<u8>,
    pub bonus: Option<u8>,
    pub level: Option<u8>,
    /// The work that meeting it takes, from 1 for a line of text to 5 for a new service. It orders an audit.
    pub effort: u8,
    /// What must hold.
    pub clause: &'static str,
    /// When each other outcome is given.
    pub outcomes: &'static str,
    pub citation: &'static str,
    /// How to meet the clause. Each fault has a narrower fix.
    pub remediation: &'static str,
    /// Why an agent cares.
    pub why: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
    pub faults: &'static [Fault],
    /// The one of `faults` that a comparison reports when the baseline had something to judge, and now there is nothing.
    #[serde(skip)]
    pub gone: Option<&'static Fault>,
    #[serde(skip)]
    pub from_policy: bool,
    /// The command for a fault that has none of its own.
    #[serde(skip)]
    pub show: Show,
    #[serde(skip)]
    pub judge: fn(&Evidence) -> Judgement,
    /// Finds what only two snapshots side by side can show.
    #[serde(skip)]
    pub compare: fn(&Sides, &mut Changes),
}

/// What a declaration leaves unsaid.
pub struct Usual;

impl Usual {
    pub const SITE: Check = Check {
        id: "",
        title: "",
        standing: Standing::Standard,
        scope: Scope::Site,
        points: None,
        bonus: None,
        level: None,
        effort: 2,
        clause: "",
        outcomes: "",
        citation: "",
        remediation: "",
        why: "",
        bad: "",
        good: "",
        faults: &[],
        gone: None,
        from_policy: false,
        show: Show::Status,
        judge: |_| Observation::skip("The check has no judge").into(),
        compare: |_, _| {},
    };
    pub const LEVEL_1: Check = Check {
        standing: Standing::Framework,
        scope: Scope::Pages,
        level: Some(1),
        ..Self::SITE
    };
    pub const LEVEL_2: Check = Check {
        level: Some(2),
        ..Self::LEVEL_1
    };
    pub const LEVEL_3: Check = Check {
        scope: Scope::Site,
        level: Some(3),
        effort: 4,
        ..Self::LEVEL_1
    };
}

/// One way in which a check is not met.
#[derive(Serialize)]
pub struct Fault {
    /// Unique within its check. Policies and stored reports hold it, so it never changes.
    pub code: &'static str,
    pub kind: FaultKind,
    /// The worst outcome that it gives.
    pub outcome: Outcome,
    pub sentence: &'static str,
    /// What an agent cannot do because of it.
    pub effect: &'static str,
    pub fix: &'static str,

    /// Nothing usable is on the subject. What turns up once that is mended is no loss, unless it is broken.
    #[serde(skip)]
    pub total: bool,
    /// Its item is the page that a link leads to.
    #[serde(skip)]
    pub links: bool,
    /// It blocks where it is new across the site, and is advice on a page or two, whatever its kind.
    #[serde(skip)]
    pub blocks_by_breadth: bool,
    /// Its subject is a folder, and it is the cause of whatever is wrong below that.
    #[serde(skip)]
    pub covers_its_folder: bool,
    /// Where as many links go wrong, it follows from those.
    #[serde(skip)]
    pub follows_from_wrong_links: bool,
    /// Its observation is two figures from two answers. If either moves between requests, it is noise.
    #[serde(skip)]
    pub compares_figures: bool,
    #[serde(skip)]
    pub part: Option<Part>,
    #[serde(skip)]
    pub show: Option<Show>,
}

/// A part of a page or a site that several faults depend on. Their findings about it have one cause.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    JsonLd,
    Mirror,
    Text,
    MarkdownType,
    Negotiation,
    Reach,
    /// The address that the generator was given.
    SiteUrl,
}

impl Part {
    /// The origin of a finding about this part of a page. `mirror` is the path of the page's mirror.
    pub fn origin(self, page: &str, mirror: Option<&str>) -> Option<String> {
        match self {
            Self::JsonLd => Some(format!("JSON-LD of {page}")),
            Self::Mirror => mirror.map(str::to_owned),
            Self::Text => Some(format!("text of {page}")),
            Self::MarkdownType => Some("type of Markdown".into()),
            Self::Negotiation => Some("negotiation".into()),
            Self::Reach => Some(format!("length of {page}")),
            Self::SiteUrl => Some("site URL".into()),
        }
    }
}

impl Fault {
    /// What the declaration of a fault of each kind leaves unsaid.
    pub const ADVICE: Self = Self {
        code: "",
        kind: FaultKind::Advice,
        outcome: Outcome::Warn,
        sentence: "",
        effect: "",
        fix: "",

        total: false,
        links: false,
        blocks_by_breadth: false,
        covers_its_folder: false,
        follows_from_wrong_links: false,
        compares_figures: false,
        part: None,
        show: None,
    };

    pub const BROKEN: Self = Self::failing(FaultKind::Broken);
    pub const MISSING: Self = Self::failing(FaultKind::Missing);
    pub const LOST: Self = Self::failing(FaultKind::Lost);

    const fn failing(kind: FaultKind) -> Self {
        Self {
            kind,
            outcome: Outcome::Fail,
            ..Self::ADVICE
        }
    }

    /// Stands in for a fault where a subject could not be read. Any check may give it.
    pub const UNREAD: Self = Self {
        code: "unread",
        outcome: Outcome::Unknown,
        sentence: "could not be measured",
        effect: "What agents get here is not known.",
        fix: "Scan again. If the answer is the same, remove the cause that the message names.",
        ..Self::ADVICE
    };

    pub fn describe(&self) -> Arc<snapshot::Fault> {
        Arc::new(snapshot::Fault {
            code: self.code.into(),
            kind: self.kind,
            sentence: self.sentence.into(),
            effect: self.effect.into(),
            fix: self.fix.into(),

            total: self.total,
            links: self.links,
        })
    }
}
