//! Old addresses: the redirects that a site keeps standing, and the mirrors of pages that have left.
//!
//! Nothing links to most of them, so they come from a directory's rules and stubs, or from the baseline.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use futures_util::{StreamExt, stream};

use super::crawler::Crawler;
use crate::crawl::evidence::{Content, Missing, State, Visit};
use crate::crawl::session::Expect;
use crate::fetch::{Directory, is_refresh_stub};
use crate::hosts::Pattern;
use crate::util::limits::STANDING_REDIRECTS;
use crate::web::page_path::{is_an_error_page, key, readable};

const MIRRORS_AT_ONCE: usize = 32;

impl Crawler {
    /// Takes in a directory's own redirects, once its pages are known.
    pub fn find_standing(&mut self) {
        let Some(directory) = self.session.fetcher.served_directory().cloned() else {
            return;
        };
        let mut pages: Vec<&str> = self
            .frontier
            .entries
            .iter()
            .filter(|entry| entry.is_named())
            .map(|entry| entry.path.as_str())
            .collect();
        pages.sort_unstable();
        let of_rules = directory
            .hosting
            .server
            .redirects()
            .iter()
            .filter(|(_, rule)| (300..400).contains(&rule.status));
        let of_rules: Vec<String> = of_rules
            .filter_map(|(pattern, rule)| example_source(pattern, &rule.to, &pages))
            .collect();
        let mut sources = [of_rules, self.stubs(&directory)].concat();
        self.session.cut(
            &mut sources,
            STANDING_REDIRECTS,
            &self.session.scope.base,
            "redirects",
        );
        self.standing.extend(sources);
    }

    fn stubs(&self, directory: &Directory) -> Vec<String> {
        let visits = self
            .frontier
            .entries
            .iter()
            .filter_map(|entry| entry.visit().filter(|visit| visit.facts().is_some()));
        let pages: HashSet<&Path> = visits.filter_map(|visit| visit.file.as_deref()).collect();
        let is_a_stub = |path: &&String| {
            let file = directory.html_file_at(path);
            !pages.contains(&*file) && is_refresh_stub(&file)
        };
        self.html_files.iter().filter(is_a_stub).cloned().collect()
    }

    /// Adds the other side's redirects. On a served site each costs two requests, so a sample's size bounds them.
    pub fn add_standing(&mut self, sources: Vec<String>) {
        let own = self.redirect_sources();
        let most = if self.session.fetcher.served_directory().is_some() {
            STANDING_REDIRECTS
        } else {
            self.max_pages.min(STANDING_REDIRECTS)
        };
        let others: Vec<String> = sources
            .into_iter()
            .filter(|source| !own.contains(source))
            .take(most)
            .collect();
        self.was_widened |= !others.is_empty();
        self.standing.extend(others);
    }

    /// The standing redirects, and those that the crawl came across.
    pub fn redirect_sources(&self) -> BTreeSet<String> {
        let met = self.frontier.entries.iter().filter(|entry| {
            matches!(
                entry.visit(),
                Some(Visit {
                    content: Content::Redirect,
                    ..
                })
            )
        });
        self.standing
            .iter()
            .cloned()
            .chain(met.map(|entry| entry.path.clone()))
            .collect()
    }

    /// Each with what came of asking for it, sorted.
    pub async fn ask_for_redirects(&self) -> Vec<(String, Visit)> {
        let (session, mut known, mut to_ask) = (&self.session, Vec::new(), Vec::new());
        let mut keys = HashSet::new();
        for source in self.redirect_sources() {
            if session.wanted.excludes(&source) || !keys.insert(key(&source).to_owned()) {
                continue;
            }
            match self
                .frontier
                .find(&source)
                .and_then(|index| self.frontier.entries[index].visit())
            {
                Some(visit) => known.push((source, visit.clone())),
                None if self.cut_short.is_none()
                    && session.may_request(&session.scope.url_of(&source)) =>
                {
                    to_ask.push(source)
                }
                None => {}
            }
        }
        known.extend(self.look_up(to_ask).await);
        known.sort_by(|a, b| a.0.cmp(&b.0));
        known
    }

    /// The old mirrors that nothing answers for any more, and those that redirect to HTML.
    pub async fn missing_mirrors(&self) -> (Vec<String>, Vec<(String, Visit)>) {
        let is_missing = async |path: &String| {
            let mirror = self
                .session
                .presence(
                    &self.session.scope.url_of(path),
                    Expect {
                        keep: false,
                        ..Expect::DATA
                    },
                )
                .await;
            match mirror.state {
                State::Missing(Missing::Html) => {
                    Some(self.look_up(vec![path.clone()]).await.pop()?)
                }
                State::Missing(Missing::Status(400..500) | Missing::CatchAll) => {
                    Some((path.clone(), Visit::without_answer(Content::Broken(None))))
                }
                _ => None,
            }
        };
        let answers: Vec<Option<(String, Visit)>> = stream::iter(&self.old_mirrors)
            .map(is_missing)
            .buffered(MIRRORS_AT_ONCE)
            .collect()
            .await;
        let leads_to_a_page = |visit: &Visit| {
            matches!(visit.content, Content::Redirect)
                && visit
                    .redirected_to
                    .as_deref()
                    .is_some_and(|to| key(to) != "/" && !is_an_error_page(to))
        };
        let (redirected, missing): (Vec<_>, Vec<_>) = answers
            .into_iter()
            .flatten()
            .partition(|(_, visit)| leads_to_a_page(visit));
        (
            missing.into_iter().map(|(path, _)| path).collect(),
            redirected,
        )
    }
}

/// A path that the rule redirects. For a rule that moves a whole folder, that of the first of the sorted `pages` in it.
fn example_source(pattern: &Pattern, to: &str, pages: &[&str]) -> Option<String> {
    if let Some(path) = pattern.plain_path() {
        return (!matches!(path, "" | "/")).then(|| readable(path).into_owned());
    }
    let old_folder = pattern.folder()?;
    let Some((new_folder, _)) = to.split_once("/:") else {
        return Some(format!("{old_folder}/page"));
    };
    let new_folder = format!("{new_folder}/");
    let below = pages[pages.partition_point(|page| **page <= *new_folder)..]
        .first()?
        .strip_prefix(&new_folder)?;
    Some(format!("{old_folder}/{below}"))
}
