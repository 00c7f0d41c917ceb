//! What every file of checks needs.

pub use super::check::{Check, Fault, Part, Usual};
pub use super::judgement::Judgement;
pub use super::reproduce::Show;
pub use super::seen::Seen;
pub use crate::collect::{Evidence, Page, PageFacts};
pub use crate::report::FaultKind::{Advice, Broken, Lost, Missing};
pub use crate::report::Outcome::{Fail, Warn};
pub use crate::report::{Scope, Standing, Subject, SubjectKind};
pub use crate::text::{count, quote, some_of};
