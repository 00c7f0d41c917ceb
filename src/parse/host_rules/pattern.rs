//! The path patterns of host rules, and the placeholders that they fill.

use fancy_regex::{Regex, RegexBuilder};

use crate::text::quote;
use crate::web::page_path;

#[derive(Debug)]
pub struct Pattern {
    /// The rule applies on this origin only.
    origin: Option<String>,
    matcher: Matcher,
    /// For a pattern that takes a whole folder, and is plain up to there.
    folder: Option<String>,
}

#[derive(Debug)]
enum Matcher {
    /// Most rules are plain paths, and a site may have thousands.
    Exact(String),
    Expression {
        regex: Box<Regex>,
        names: Vec<String>,
    },
}

/// What each placeholder matched.
#[derive(Default)]
pub struct Captured(Vec<(String, String)>);

impl Captured {
    /// Replaces `:name` and `$1` in a target or a header value.
    pub fn fill(&self, template: &str) -> String {
        let mut filled = template.to_owned();
        let mut longest_first: Vec<_> = (1..).zip(&self.0).collect();
        longest_first.sort_by_key(|(_, (name, _))| std::cmp::Reverse(name.len()));
        for (number, (name, value)) in longest_first {
            filled = filled.replace(&format!("${number}"), value);
            for modifier in ["*", "+", ""].iter().filter(|_| !name.is_empty()) {
                filled = filled.replace(&format!(":{name}{modifier}"), value);
            }
        }
        filled
    }
}

impl Pattern {
    /// Netlify's and Cloudflare's form: `*` for anything, `:name` for one segment.
    pub fn splat(source: &str) -> Result<Self, String> {
        let path_start = source.find("://").map_or(0, |scheme| {
            source[scheme + 3..]
                .find('/')
                .map_or(source.len(), |at| scheme + 3 + at)
        });
        let origin = (path_start > 0).then(|| source[..path_start].to_ascii_lowercase());
        let path = page_path::readable(&source[path_start..]);
        if origin.is_none() && !path.starts_with(['/', '*']) {
            return Err(format!(
                "its path {} does not start with a slash",
                quote(source)
            ));
        }
        let path = path.trim_end_matches('/');
        if !path.contains('*') && !path.contains("/:") {
            return Ok(Self {
                origin,
                folder: None,
                matcher: Matcher::Exact(path.to_owned()),
            });
        }
        let (mut expression, mut names) = (String::new(), Vec::new());
        for (at, segment) in path.split('/').enumerate() {
            if segment == "*" && at > 0 {
                names.push("splat".to_owned());
                expression.push_str("(?:/(.*))?");
                continue;
            }
            expression.push_str(if at > 0 { "/" } else { "" });
            if let Some(name) = segment.strip_prefix(':') {
                names.push(name.to_owned());
                expression.push_str("([^/]+)");
            } else {
                names.extend(segment.matches('*').map(|_| "splat".to_owned()));
                expression.push_str(
                    &segment
                        .split('*')
                        .map(fancy_regex::escape)
                        .collect::<Vec<_>>()
                        .join("(.*)"),
                );
            }
        }
        Self::compile(origin, &expression, names, source)
    }

    /// Vercel's form: `:name` with `*`, `+` or `?`, and regular expressions in parentheses.
    pub fn path_to_regexp(source: &str) -> Result<Self, String> {
        if !source.contains([':', '(', '\\']) {
            return Ok(Self {
                origin: None,
                folder: None,
                matcher: Matcher::Exact(
                    page_path::readable(source).trim_end_matches('/').to_owned(),
                ),
            });
        }
        let (mut expression, mut names, mut rest) =
            (String::new(), Vec::new(), source.trim_end_matches('/'));
        while let Some(c) = rest.chars().next() {
            if !matches!(c, ':' | '(') {
                let literal = rest
                    .strip_prefix('\\')
                    .filter(|escaped| !escaped.is_empty())
                    .unwrap_or(rest);
                let (one, after) = literal.split_at(literal.ceil_char_boundary(1));
                expression.push_str(&fancy_regex::escape(one));
                rest = after;
                continue;
            }
            let named = rest.strip_prefix(':').unwrap_or(rest);
            let (name, after) = named.split_at(
                named
                    .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                    .unwrap_or(named.len()),
            );
            let (inner, after) = if after.starts_with('(') {
                split_group(after)
                    .ok_or_else(|| format!("{} has an unclosed group", quote(source)))?
            } else {
                ("[^/]+?", after)
            };
            let modifier = after
                .chars()
                .next()
                .filter(|c| matches!(c, '*' | '+' | '?'));
            let repeated = if matches!(modifier, Some('*' | '+')) {
                format!("(?:{inner})(?:/(?:{inner}))*")
            } else {
                inner.to_owned()
            };
            if matches!(modifier, Some('*' | '?')) {
                let slash = if expression.ends_with('/') {
                    expression.split_off(expression.len() - 1)
                } else {
                    String::new()
                };
                expression.push_str(&format!("(?:{slash}({repeated}))?"));
            } else {
                expression.push_str(&format!("({repeated})"));
            }
            names.push(name.to_owned());
            rest = &after[usize::from(modifier.is_some())..];
        }
        Self::compile(None, &expression, names, source)
    }

    fn compile(
        origin: Option<String>,
        expression: &str,
        names: Vec<String>,
        source: &str,
    ) -> Result<Self, String> {
        let regex = RegexBuilder::new(&format!("^{expression}/?$"))
            .backtrack_limit(100_000)
            .delegate_size_limit(1 << 20)
            .build();
        let regex = regex.map_err(|error| {
            format!(
                "{} is not a usable pattern ({})",
                quote(source),
                quote(error.to_string())
            )
        })?;
        Ok(Self {
            origin,
            folder: whole_folder(source),
            matcher: Matcher::Expression {
                regex: Box::new(regex),
                names,
            },
        })
    }

    /// The one path that it matches on any origin, if it is no more than that.
    pub fn plain_path(&self) -> Option<&str> {
        match &self.matcher {
            Matcher::Exact(path) if self.origin.is_none() && !path.is_empty() => Some(path),
            _ => None,
        }
    }

    pub fn folder(&self) -> Option<&str> {
        self.folder.as_deref()
    }

    pub fn capture(&self, origin: &str, path: &str) -> Option<Captured> {
        if self.origin.as_deref().is_some_and(|only| only != origin) {
            return None;
        }
        match &self.matcher {
            Matcher::Exact(exact) => (exact == path.trim_end_matches('/')).then(Captured::default),
            Matcher::Expression { regex, names } => {
                let groups = regex.captures(path).ok()??;
                let value = |number: usize| {
                    groups
                        .get(number)
                        .map_or("", |group| group.as_str())
                        .to_owned()
                };
                Some(Captured(
                    (1..)
                        .zip(names)
                        .map(|(number, name)| (name.clone(), value(number)))
                        .collect(),
                ))
            }
        }
    }
}

/// The inside of the group that `text` opens, and what follows it.
fn split_group(text: &str) -> Option<(&str, &str)> {
    let (mut depth, mut escaped) = (0, false);
    for (at, c) in text.char_indices() {
        match c {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '(' => depth += 1,
            ')' if depth == 1 => return Some((&text[1..at], &text[at + 1..])),
            ')' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// `/old` for `/old/*` and `/old/:rest*`.
fn whole_folder(source: &str) -> Option<String> {
    let (folder, last) = source.rsplit_once('/')?;
    let takes_the_rest = last == "*" || last.starts_with(':');
    (takes_the_rest && folder.starts_with('/') && !folder.contains([':', '*', '(']))
        .then(|| page_path::readable(folder).into_owned())
}
