//! The groups of a robots.txt file, and how RFC 9309 matches a path against them.

use crate::util::redaction::site_text::site_text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use std::borrow::Cow;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Group {
    /// Product tokens in lower case, or `*`.
    pub agents: Vec<String>,
    pub rules: Vec<Rule>,
    /// Added by a CDN, and not part of the site's own file.
    pub managed: bool,
}

site_text! { Group { site: [agents, rules] none: [managed] } }

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rule {
    pub allow: bool,
    /// With its percent-encoding normalised.
    pub pattern: String,
    pub line: u32,
}

site_text! { Rule { site: [pattern] none: [allow, line] } }

impl Rule {
    pub fn text(&self) -> String {
        format!(
            "{}: {}",
            if self.allow { "Allow" } else { "Disallow" },
            self.pattern
        )
    }

    /// It closes the whole site.
    pub fn is_blanket(&self) -> bool {
        !self.allow && matches!(self.pattern.as_str(), "/" | "/*" | "*")
    }

    /// A path that this rule covers.
    pub fn example_path(&self) -> String {
        let path = self
            .pattern
            .trim_end_matches('$')
            .trim_end_matches('*')
            .replace('*', "x");
        if path.starts_with('/') {
            path
        } else {
            format!("/{path}")
        }
    }

    /// Takes each literal piece at its first place, so no pattern can make it backtrack.
    fn matches(&self, path: &str) -> bool {
        let (pattern, anchored) = self
            .pattern
            .strip_suffix('$')
            .map_or((self.pattern.as_str(), false), |open| (open, true));
        let mut pieces = pattern.split('*');
        let Some(mut rest) = path.strip_prefix(pieces.next().unwrap_or_default()) else {
            return false;
        };
        let Some(last) = pieces.next_back() else {
            return !anchored || rest.is_empty();
        };
        for piece in pieces {
            let Some(at) = rest.find(piece) else {
                return false;
            };
            rest = &rest[at + piece.len()..];
        }
        if anchored {
            rest.ends_with(last)
        } else {
            rest.contains(last)
        }
    }
}

/// The rules that bind one agent: those of every group that names it, else of every `*` group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AgentRules {
    rules: Vec<Rule>,
    /// For each rule, the triples of a path that it can match. Few paths have them, so few rules are tried on one.
    needs: Vec<Triples>,
    /// A group names the agent, so the `*` groups do not apply.
    pub named: bool,
}

/// A bit for each run of three bytes in a text.
type Triples = u128;

fn triples(text: &str) -> Triples {
    let bit = |triple: &[u8]| {
        let number = u32::from_le_bytes([triple[0], triple[1], triple[2], 0]);
        1 << (number.wrapping_mul(0x9e37_79b1) >> 25)
    };
    text.as_bytes()
        .windows(3)
        .map(bit)
        .fold(0, |all, bit: Triples| all | bit)
}

impl AgentRules {
    pub fn of(rules: Vec<Rule>) -> Self {
        let needed = |rule: &Rule| {
            rule.pattern
                .split(['*', '$'])
                .fold(0, |all, piece| all | triples(piece))
        };
        Self {
            needs: rules.iter().map(needed).collect(),
            rules,
            named: false,
        }
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn new(groups: &[Group], token: &str) -> Self {
        let names = |group: &Group, name: &str| {
            group
                .agents
                .iter()
                .any(|agent| agent.eq_ignore_ascii_case(name))
        };
        let is_named = |token: &str| token != "*" && groups.iter().any(|group| names(group, token));
        // Apple says that its crawler takes Googlebot's rules where it has none of its own.
        let token = if token.eq_ignore_ascii_case("Applebot") && !is_named(token) {
            "Googlebot"
        } else {
            token
        };
        let named = is_named(token);
        let binding = groups
            .iter()
            .filter(|group| names(group, if named { token } else { "*" }));
        Self {
            named,
            ..Self::of(
                binding
                    .flat_map(|group| group.rules.iter().cloned())
                    .collect(),
            )
        }
    }

    /// The longest matching rule; `Allow` wins a tie, then the earlier line.
    pub fn deciding(&self, path: &str) -> Option<&Rule> {
        if self.rules.is_empty() || path == "/robots.txt" {
            return None;
        }
        let is_plain = path
            .bytes()
            .all(|byte| byte.is_ascii_graphic() && !b"%*$".contains(&byte));
        let path = match is_plain {
            true => Cow::Borrowed(path),
            false => normalise(path.as_bytes())
                .replace('*', "%2A")
                .replace('$', "%24")
                .into(),
        };
        let lacking = !triples(&path);
        let candidates = self
            .rules
            .iter()
            .zip(&self.needs)
            .filter(|(_, needs)| *needs & lacking == 0);
        let matching = candidates
            .map(|(rule, _)| rule)
            .filter(|rule| rule.matches(&path));
        matching.max_by_key(|rule| (rule.pattern.len(), rule.allow, std::cmp::Reverse(rule.line)))
    }

    pub fn refusing(&self, path: &str) -> Option<&Rule> {
        self.deciding(path).filter(|rule| !rule.allow)
    }

    pub fn allows(&self, path: &str) -> bool {
        self.refusing(path).is_none()
    }
}

/// RFC 9309 section 2.2.2: escapes of unreserved characters are decoded, and bytes outside ASCII are encoded.
pub fn normalise(path: &[u8]) -> String {
    let mut normal = String::with_capacity(path.len());
    let mut at = 0;
    while let Some(&byte) = path.get(at) {
        let digit = |offset: usize| {
            path.get(at + offset)
                .and_then(|&digit| char::from(digit).to_digit(16))
        };
        let escaped = if byte == b'%' {
            digit(1)
                .zip(digit(2))
                .and_then(|(high, low)| u8::try_from(high * 16 + low).ok())
        } else {
            None
        };
        let value = escaped.unwrap_or(byte);
        let literal = match escaped {
            Some(_) => value.is_ascii_alphanumeric() || b"-._~".contains(&value),
            None => value.is_ascii_graphic(),
        };
        if literal {
            normal.push(char::from(value));
        } else {
            normal.push_str(&format!("%{value:02X}"));
        }
        at += if escaped.is_some() { 3 } else { 1 };
    }
    normal
}
