//! What every file of checks needs.

pub use super::check::{Check, Fault, Part, Usual};
pub use super::judgement::Judgement;
pub use super::observation::Observation;
pub use super::reproduce::Show;
pub use crate::crawl::{Evidence, Page, PageFacts};
pub use crate::snapshot::FaultKind::{Broken, Lost};
pub use crate::snapshot::Outcome::{Fail, Warn};
pub use crate::snapshot::{Scope, Standing, Subject, SubjectKind};
pub use crate::util::text::{count, quote, some_of};
