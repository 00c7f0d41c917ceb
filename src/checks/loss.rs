//! Makes the findings that only a comparison can see.

use super::{Check, Fault, reproduce};
use crate::diff::side::Side;
use crate::snapshot::{self, Finding, Spot, Subject};
use crate::util::text::{count, quote, some_of};
use std::sync::Arc;

/// Makes the findings of one fault that only a comparison can see, with commands and places on the target's side.
pub struct Loss<'a> {
    fault: &'static Fault,
    described: Arc<snapshot::Fault>,
    show: reproduce::Show,
    now: &'a Side<'a>,
}

impl<'a> Loss<'a> {
    pub fn new(check: &Check, fault: &'static Fault, now: &'a Side<'a>) -> Self {
        Self {
            fault,
            described: fault.describe(),
            show: fault.show.unwrap_or(check.show),
            now,
        }
    }

    /// Ends its fix with words that depend on the site.
    pub fn fixed_by(self, more: &str) -> Self {
        let fix = format!("{} {more}", self.described.fix).into();
        Self {
            described: Arc::new(snapshot::Fault {
                fix,
                ..snapshot::Fault::clone(&self.described)
            }),
            ..self
        }
    }

    /// `file` is the path of what its command shows.
    pub fn on_site(&self, file: &str, observation: &str) -> Finding {
        let served = self.now.page(file).and_then(|page| page.file.as_deref());
        Finding {
            outcome: self.fault.outcome,
            reproduce: reproduce::for_path(self.now.target, file, served, self.show).into(),
            ..Finding::new(self.described.clone(), self.now.root(), observation)
        }
    }

    pub fn on_page(&self, path: &str, observation: &str) -> Finding {
        let origin = self.fault.part.and_then(|part| part.origin(path, None));
        Finding {
            origin: origin.map(Into::into),
            subject: Subject::page(path),
            page: path.into(),
            spot: Some(Spot::on(path)),
            ..self.on_site(path, observation)
        }
    }
}

/// "“/a”", or "3 pages (“/a”, “/b”, “/c”)".
pub fn pages_named(pages: &[&str]) -> String {
    match pages {
        [one] => quote(one),
        many => format!(
            "{} ({})",
            count(many.len(), "page"),
            some_of(many.iter().map(quote), 3)
        ),
    }
}
