//! The header and redirect rules of static hosts: `_headers`, `_redirects`, `netlify.toml` and `vercel.json`.

mod pattern;

pub use pattern::Pattern;

use serde_json::Value;

use super::json::{self, filled, one_or_many};
use crate::text::quote;

pub const FILE_NAMES: [&str; 4] = ["_headers", "_redirects", "netlify.toml", "vercel.json"];

#[derive(Debug, Default)]
pub struct HostRules {
    pub headers: Vec<HeaderRule>,
    pub redirects: Vec<Redirect>,
    /// Lines and rules that were left out, and why.
    pub skipped: Vec<String>,
}

#[derive(Debug)]
pub struct HeaderRule {
    pub pattern: Pattern,
    /// A name without a value removes the header.
    pub headers: Vec<(String, Option<String>)>,
}

#[derive(Debug)]
pub struct Redirect {
    pub pattern: Pattern,
    pub to: String,
    /// 200 is a rewrite.
    pub status: u16,
    /// Applies even when a file exists at the path.
    pub force: bool,
}

impl HostRules {
    /// Adds the rules of one of [`FILE_NAMES`].
    pub fn add_file(&mut self, name: &str, text: &str) -> Result<(), String> {
        match name {
            "_headers" => self.add_headers_file(text),
            "_redirects" => self.add_redirects_file(text),
            "netlify.toml" => self.add_netlify(
                &toml::from_str(text)
                    .map_err(|error| format!("it is not TOML ({})", quote(error.to_string())))?,
            ),
            _ => self.add_vercel(&json::from_text(text).map_err(|error| error.to_string())?),
        }
        Ok(())
    }

    fn add_headers_file(&mut self, text: &str) {
        let mut in_rule = false;
        for (number, line) in content_lines(text) {
            if line.starts_with('/') || line.starts_with("https://") || line.starts_with("http://")
            {
                let pattern =
                    self.compiled(Pattern::splat(line), &format!("_headers line {number}"));
                in_rule = pattern.is_some();
                self.headers.extend(pattern.map(|pattern| HeaderRule {
                    pattern,
                    headers: Vec::new(),
                }));
                continue;
            }
            let header = match (line.strip_prefix('!'), line.split_once(':')) {
                (Some(name), _) => Some((name.trim(), None)),
                (None, pair) => {
                    pair.map(|(name, value)| (name.trim(), Some(value.trim().to_owned())))
                }
            };
            let header = header.filter(|(name, _)| {
                in_rule
                    && !name.is_empty()
                    && name
                        .bytes()
                        .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
            });
            match header.zip(self.headers.last_mut()) {
                Some(((name, value), rule)) => {
                    rule.headers.push((name.to_ascii_lowercase(), value))
                }
                None => self.skipped.push(format!(
                    "_headers line {number} is neither a path nor a header below one: {}",
                    quote(line)
                )),
            }
        }
    }

    fn add_redirects_file(&mut self, text: &str) {
        for (number, line) in content_lines(text) {
            let fields: Vec<&str> = line
                .split_whitespace()
                .take_while(|field| !field.starts_with('#'))
                .collect();
            // A rule with a query or a condition does not apply to a plain request.
            if fields
                .iter()
                .any(|field| field.contains('=') && !field.contains('/'))
            {
                continue;
            }
            let (from, to, status) = match fields[..] {
                [from, to] => (from, to, "301"),
                [from, to, status] => (from, to, status),
                _ => ("", "", ""),
            };
            match status.trim_end_matches('!').parse() {
                Ok(code) => self.add_redirect(
                    Pattern::splat(from),
                    to,
                    code,
                    status.ends_with('!'),
                    &format!("_redirects line {number}"),
                ),
                Err(_) => self.skipped.push(format!(
                    "_redirects line {number} is not `from to [status]`: {}",
                    quote(line)
                )),
            }
        }
    }

    fn add_netlify(&mut self, config: &Value) {
        for rule in one_or_many(&config["headers"]) {
            let value = |value: &Value| {
                one_or_many(value)
                    .iter()
                    .map(json::plain)
                    .collect::<Vec<_>>()
                    .join(", ")
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let headers = json::members(&rule["values"])
                .map(|(name, values)| (name.to_ascii_lowercase(), Some(value(values))))
                .collect();
            let pattern = self.compiled(
                Pattern::splat(text_of(&rule["for"])),
                "a `[[headers]]` table of netlify.toml",
            );
            self.headers
                .extend(pattern.map(|pattern| HeaderRule { pattern, headers }));
        }
        let unconditional = |rule: &&Value| {
            ["query", "conditions"]
                .iter()
                .all(|key| json::members(&rule[key]).next().is_none())
        };
        for rule in one_or_many(&config["redirects"])
            .iter()
            .filter(unconditional)
        {
            let (pattern, status) = (
                Pattern::splat(text_of(&rule["from"])),
                status_of(&rule["status"]).unwrap_or(301),
            );
            self.add_redirect(
                pattern,
                text_of(&rule["to"]),
                status,
                rule["force"] == true,
                "a `[[redirects]]` table of netlify.toml",
            );
        }
    }

    fn add_vercel(&mut self, config: &Value) {
        let rules = |key: &str| {
            one_or_many(&config[key])
                .iter()
                .filter(|rule| one_or_many(&rule["has"]).is_empty())
        };
        let source = |rule: &Value| Pattern::path_to_regexp(text_of(&rule["source"]));
        for rule in rules("headers") {
            let header = |header: &Value| {
                Some((
                    filled(&header["key"])?.to_ascii_lowercase(),
                    Some(json::plain(&header["value"])),
                ))
            };
            let headers = one_or_many(&rule["headers"])
                .iter()
                .filter_map(header)
                .collect();
            let pattern = self.compiled(source(rule), "a header rule of vercel.json");
            self.headers
                .extend(pattern.map(|pattern| HeaderRule { pattern, headers }));
        }
        for rule in rules("redirects") {
            let status = status_of(&rule["statusCode"]).unwrap_or(if rule["permanent"] == false {
                307
            } else {
                308
            });
            self.add_redirect(
                source(rule),
                text_of(&rule["destination"]),
                status,
                true,
                "a redirect of vercel.json",
            );
        }
        for rule in rules("rewrites") {
            self.add_redirect(
                source(rule),
                text_of(&rule["destination"]),
                200,
                false,
                "a rewrite of vercel.json",
            );
        }
        if !config["routes"].is_null() {
            self.skipped.push(
                "`routes` in vercel.json is not read; scan a served URL to have it applied".into(),
            );
        }
    }

    fn add_redirect(
        &mut self,
        pattern: Result<Pattern, String>,
        to: &str,
        status: u16,
        force: bool,
        place: &str,
    ) {
        let pattern = self.compiled(pattern, place);
        self.redirects.extend(pattern.map(|pattern| Redirect {
            pattern,
            to: to.to_owned(),
            status,
            force,
        }));
    }

    fn compiled(&mut self, pattern: Result<Pattern, String>, place: &str) -> Option<Pattern> {
        pattern
            .map_err(|why| self.skipped.push(format!("{place} is left out: {why}")))
            .ok()
    }
}

fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(
            text.lines()
                .map(|line| line.trim_start_matches('\u{FEFF}').trim()),
        )
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn status_of(value: &Value) -> Option<u16> {
    json::plain(value).parse().ok()
}
