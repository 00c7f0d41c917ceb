//! What a plan leaves out, because a scan showed that it made something worse.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::plan::Kind;
use super::site::Site;
use crate::compare::New;
use crate::web::page_path::key;

/// The files that a check's findings on the site as a whole rest on, by the start of its id.
const OF_THE_SITE: [(&str, &[Kind]); 9] = [
    ("crawl/sitemap", &[Kind::Sitemap]),
    ("content/llms-full", &[Kind::Bundle]),
    ("content/llms-", &[Kind::LlmsTxt, Kind::Index]),
    ("discovery/robots", &[Kind::Robots]),
    ("crawl/agents", &[Kind::Robots]),
    ("crawl/redirects", &[Kind::Redirects, Kind::Stub]),
    ("discovery/", &[Kind::Headers]),
    ("content/markdown", &[Kind::Headers]),
    ("transport/", &[Kind::Headers]),
];

#[derive(Default)]
pub struct Withheld {
    /// Their files are left as they are, and they get no mirror.
    pub pages: BTreeSet<String>,
    pub kinds: BTreeSet<Kind>,
    /// The finding behind each.
    pub reasons: Vec<New>,
}

impl Withheld {
    /// Leaves out what these findings rest on. Gives them back if that is nothing more.
    pub fn widen(&mut self, site: &Site, worse: Vec<New>) -> Result<(), Vec<New>> {
        let pages: HashMap<&str, &str> = site
            .pages
            .iter()
            .map(|page| (key(&page.path), page.path.as_str()))
            .collect();
        let (telling, others): (Vec<New>, Vec<New>) = worse.into_iter().partition(|new| {
            let mut by_check = OF_THE_SITE
                .iter()
                .filter(|(start, _)| new.check.starts_with(start));
            match (by_check.next(), pages.get(key(&new.finding.page))) {
                (Some((_, kinds)), _) => {
                    kinds
                        .iter()
                        .filter(|kind| self.kinds.insert(**kind))
                        .count()
                        > 0
                }
                (None, Some(page)) => self.pages.insert((*page).to_owned()),
                (None, None) => false,
            }
        });
        if telling.is_empty() {
            return Err(others);
        }
        self.reasons.extend(telling);
        Ok(())
    }
}
