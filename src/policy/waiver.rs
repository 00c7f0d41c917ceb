//! A waiver, and which findings it covers.

use std::collections::HashSet;

use jiff::civil::Date;

use super::CheckPattern;
use crate::expectations::PathPattern;
use crate::snapshot::{Finding, SubjectKind};
use crate::util::digest::short_id;
use crate::web::page_path::key;

#[derive(Clone, Debug)]
pub struct Waiver {
    pub check: CheckPattern,
    pub fault: Option<String>,
    /// With `subjects`, empty for the whole site.
    pub pages: Paths,
    /// Operations, actions and files, by their exact names.
    pub subjects: Vec<String>,
    pub item: Option<String>,
    /// The largest amount that it covers.
    pub amount: Option<u64>,
    /// The name of the one site of a fleet that it is for.
    pub site: Option<String>,
    pub reason: String,
    /// The last day, in UTC, on which it applies.
    pub expires: Option<Date>,
}

/// Paths and globs. `readygate accept` may write thousands of plain ones, so those are looked up and not tried in turn.
#[derive(Clone, Debug)]
pub struct Paths {
    pub written: Vec<PathPattern>,
    plain: HashSet<String>,
    globs: Vec<PathPattern>,
}

impl Paths {
    pub fn new(written: Vec<PathPattern>) -> Self {
        let (plain, globs): (Vec<PathPattern>, _) =
            written.iter().cloned().partition(PathPattern::is_plain);
        Self {
            plain: plain
                .iter()
                .map(|path| key(&path.text).to_owned())
                .collect(),
            globs,
            written,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.written.is_empty()
    }

    pub fn matches(&self, path: &str) -> bool {
        self.plain.contains(key(path)) || self.globs.iter().any(|glob| glob.matches(path))
    }
}

impl Waiver {
    /// From what it covers, so that a report can say which waiver it used.
    pub fn id(&self) -> String {
        let narrowing = [&self.fault, &self.item].map(|text| text.as_deref().unwrap_or_default());
        let amount = self.amount.map(|amount| amount.to_string());
        let places = self
            .pages
            .written
            .iter()
            .map(|path| &path.text)
            .chain(&self.subjects)
            .chain(&self.site)
            .chain(&amount)
            .map(String::as_str);
        short_id(
            [self.check.text.as_str()]
                .into_iter()
                .chain(narrowing)
                .chain(places),
        )
    }

    pub fn has_expired(&self, today: Date) -> bool {
        self.expires.is_some_and(|last_day| last_day < today)
    }

    pub fn is_for(&self, site: &str) -> bool {
        self.site.as_ref().is_none_or(|own| own == site)
    }

    pub fn is_everywhere(&self) -> bool {
        self.pages.is_empty() && self.subjects.is_empty()
    }

    /// Whether it covers a finding of its check; or, for `None`, the check as a whole.
    pub fn covers(&self, finding: Option<&Finding>) -> bool {
        let Some(finding) = finding else {
            return self.is_everywhere() && !self.is_narrow();
        };
        let same_item = |item: &String| {
            if finding.fault.links {
                key(item) == finding.item_key()
            } else {
                item == finding.item_key()
            }
        };
        self.fault
            .as_ref()
            .is_none_or(|fault| **fault == *finding.fault.code)
            && self.item.as_ref().is_none_or(same_item)
            && self.amount.is_none_or(|most| finding.amount <= Some(most))
            && (self.is_everywhere() || self.covers_place(finding))
    }

    fn is_narrow(&self) -> bool {
        self.fault.is_some() || self.item.is_some() || self.amount.is_some()
    }

    /// A dead link is filed under its target. A waiver that names the fault or the item may name the link's source too.
    fn covers_place(&self, finding: &Finding) -> bool {
        let subject = &finding.subject;
        self.pages.matches(&finding.page)
            || self.is_narrow()
                && subject.kind == SubjectKind::Page
                && self.pages.matches(&subject.name)
            || self.subjects.iter().any(|name| **name == *subject.name)
    }
}
