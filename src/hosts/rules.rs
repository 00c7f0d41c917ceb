//! Rules in their order, indexed so that a path is tried against only those that it could match.

use aho_corasick::AhoCorasick;
use foldhash::HashMap;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::pattern::{Captured, Pattern};

#[derive(Debug)]
pub struct Redirect {
    pub to: String,
    /// 200 is a rewrite.
    pub status: u16,
    /// Applies even when a file exists at the path.
    pub force: bool,
    pub only: Only,
}

/// What a request must be for a rule to apply, besides its path.
#[derive(Debug, Default)]
pub enum Only {
    #[default]
    Any,
    /// Of a visitor who has signed in, which no agent is.
    WithRole,
    Meeting(Vec<super::vercel::Condition>),
}

/// The headers below one path.
#[derive(Debug, Default)]
pub struct Block {
    pub set: Vec<(HeaderName, String)>,
    pub unset: Vec<HeaderName>,
    pub only: Only,
}

impl Block {
    /// Joins it to an earlier value of the same name.
    pub fn join(&mut self, name: HeaderName, value: &str) {
        match self.set.iter_mut().find(|(known, _)| *known == name) {
            Some((_, known)) => *known = format!("{known}, {value}"),
            None => self.set.push((name, value.to_owned())),
        }
    }

    pub fn values<'a>(
        &'a self,
        captured: &'a Captured,
    ) -> impl Iterator<Item = (&'a HeaderName, HeaderValue)> {
        self.set.iter().filter_map(|(name, value)| {
            Some((
                name,
                HeaderValue::from_bytes(captured.fill(value).trim().as_bytes()).ok()?,
            ))
        })
    }

    /// Each of its headers takes the place of any earlier one of that name.
    pub fn replace_in(&self, headers: &mut HeaderMap, captured: &Captured) {
        for (name, value) in self.values(captured) {
            headers.insert(name, value);
        }
    }
}

pub struct Rules<T> {
    rules: Vec<(Pattern, T)>,
    /// By their path without a final slash.
    plain: HashMap<String, Vec<usize>>,
    /// Finds the rarest literal of each other pattern.
    literals: Option<AhoCorasick>,
    by_literal: Vec<Vec<usize>>,
    without_literal: Vec<usize>,
}

impl<T> Default for Rules<T> {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl<T> Rules<T> {
    pub fn new(rules: Vec<(Pattern, T)>) -> Self {
        let mut uses: HashMap<&str, usize> = HashMap::default();
        for literal in rules.iter().flat_map(|(pattern, _)| pattern.literals()) {
            *uses.entry(literal).or_default() += 1;
        }
        let mut plain: HashMap<String, Vec<usize>> = HashMap::default();
        let mut by_literal: HashMap<&str, Vec<usize>> = HashMap::default();
        let mut without_literal = Vec::new();
        for (place, (pattern, _)) in rules.iter().enumerate() {
            let rarest = pattern
                .literals()
                .min_by_key(|literal| (uses[literal], std::cmp::Reverse(literal.len())));
            match (pattern.plain_path(), rarest) {
                (Some(path), _) => plain
                    .entry(path.trim_end_matches('/').to_owned())
                    .or_default()
                    .push(place),
                (None, Some(literal)) => by_literal.entry(literal).or_default().push(place),
                (None, None) => without_literal.push(place),
            }
        }
        let (literals, by_literal): (Vec<&str>, Vec<Vec<usize>>) = by_literal.into_iter().unzip();
        let literals = AhoCorasick::new(literals).ok();
        if literals.is_none() {
            without_literal.extend(by_literal.iter().flatten());
        }
        Self {
            rules,
            plain,
            literals,
            by_literal,
            without_literal,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Pattern, T)> {
        self.rules.iter()
    }

    /// In their order.
    pub fn matching<'a>(
        &'a self,
        origin: Option<&'a str>,
        path: &'a str,
    ) -> impl Iterator<Item = (&'a T, Captured<'a>)> {
        let mut places = self.without_literal.clone();
        places.extend(
            self.plain
                .get(path.trim_end_matches('/'))
                .into_iter()
                .flatten(),
        );
        for found in self
            .literals
            .iter()
            .flat_map(|literals| literals.find_overlapping_iter(path))
        {
            places.extend(&self.by_literal[found.pattern()]);
        }
        places.sort_unstable();
        places.dedup();
        places.into_iter().filter_map(move |place| {
            let (pattern, rule) = &self.rules[place];
            Some((rule, pattern.capture(origin, path)?))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hosts::netlify;

    #[test]
    fn the_index_finds_what_trying_every_rule_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut path_of = |segments: &[&str]| -> String {
            (0..random.usize(1..4))
                .map(|_| format!("/{}", segments[random.usize(..segments.len())]))
                .collect()
        };
        let patterns = (0..300).map(|place| {
            (
                netlify::pattern(&path_of(&["a", "ab", "b", "*", ":x", "a*", ""])).unwrap(),
                place,
            )
        });
        let rules = Rules::new(patterns.collect());
        for _ in 0..300 {
            let path = path_of(&["a", "ab", "b", "c", ""]);
            let tried = rules
                .iter()
                .filter(|(pattern, _)| pattern.capture(None, &path).is_some());
            assert!(
                tried
                    .map(|(_, place)| place)
                    .eq(rules.matching(None, &path).map(|(place, _)| place)),
                "{path}"
            );
        }
    }
}
