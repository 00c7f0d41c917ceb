//! What a plan leaves out, because a scan showed that it made something worse.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::earlier::Earlier;
use super::llms::LLMS_TXT;
use super::plan::Kind;
use super::site::{Mirror, Page, Site};
use crate::checks::changes::New;
use crate::crawl::USUAL_BUNDLE;
use crate::snapshot::Snapshot;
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

/// Agents may know these by their names, so one that was written before is written again.
const KNOWN_FILES: [(Kind, &str); 3] = [
    (Kind::Bundle, USUAL_BUNDLE),
    (Kind::LlmsTxt, LLMS_TXT),
    (Kind::Sitemap, "/sitemap.xml"),
];

#[derive(Default)]
pub struct Withheld {
    /// The files that an earlier run wrote, or that the baseline has. Leaving one out would be a loss in itself.
    written_before: HashSet<String>,
    /// Their files are left as they are, and they get no mirror.
    pub pages: BTreeSet<String>,
    pub kinds: BTreeSet<Kind>,
    /// The finding behind each.
    pub reasons: Vec<New>,
}

impl Withheld {
    pub fn sparing(earlier: &Earlier, baseline: Option<&Snapshot>) -> Self {
        let mut written_before: HashSet<String> = earlier.files().cloned().collect();
        if let Some(Snapshot { pages, site, .. }) = baseline {
            written_before.extend(pages.iter().filter_map(|page| page.mirror.clone()));
            written_before.extend(site.agent_files.iter().map(|file| file.path.clone()));
            written_before.extend((site.sitemap_urls > Some(0)).then(|| "/sitemap.xml".to_owned()));
        }
        Self {
            written_before,
            ..Self::default()
        }
    }

    /// Leaves out what these findings rest on. Gives them back if that is nothing more.
    pub fn widen(&mut self, site: &Site, mut worse: Vec<New>) -> Result<(), Vec<New>> {
        let pages: HashMap<&str, &Page> = site
            .pages
            .iter()
            .map(|page| (key(&page.path), page))
            .collect();
        let kinds_behind = |new: &New| {
            OF_THE_SITE
                .iter()
                .find(|(start, _)| new.check.starts_with(start))
                .map(|(_, kinds)| *kinds)
        };
        worse.retain(
            |new| match (kinds_behind(new), pages.get(key(&new.finding.page))) {
                (Some(kinds), _) => !KNOWN_FILES.iter().any(|(kind, file)| {
                    kinds.contains(kind) && self.written_before.contains(*file)
                }),
                (
                    None,
                    Some(Page {
                        mirror: Mirror::Absent { file, .. },
                        ..
                    }),
                ) => !self.written_before.contains(file),
                (None, _) => true,
            },
        );
        let (telling, others): (Vec<New>, Vec<New>) = worse.into_iter().partition(|new| {
            match (kinds_behind(new), pages.get(key(&new.finding.page))) {
                (Some(kinds), _) => {
                    kinds
                        .iter()
                        .filter(|kind| self.kinds.insert(**kind))
                        .count()
                        > 0
                }
                (None, Some(page)) => self.pages.insert(page.path.clone()),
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
