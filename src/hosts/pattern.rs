//! The path pattern of a rule, and the placeholders that it fills. Each host has its own grammar for one.

use std::sync::OnceLock;

use fancy_regex::{Expr, Regex, RegexBuilder, escape};

use crate::util::text::quote;
use crate::web::page_path;

#[derive(Debug, Default)]
pub struct Pattern {
    /// As it was written.
    pub source: String,
    expression: String,
    /// Of the groups, in their order.
    names: Vec<String>,
    /// Stretches of text that every matching path has.
    literals: Vec<String>,
    /// The expression is of the origin and the path together.
    has_origin: bool,
    is_plain: bool,
    ignores_final_slash: bool,
    /// Compiled when a path first has its literals, which for most rules is never.
    regex: OnceLock<Option<Regex>>,
}

/// Building, from left to right.
impl Pattern {
    pub fn new(source: &str) -> Self {
        Self {
            source: source.to_owned(),
            literals: vec![String::new()],
            is_plain: true,
            ..Self::default()
        }
    }

    pub fn push_text(&mut self, text: &str) {
        self.expression.push_str(&escape(text));
        self.literals
            .last_mut()
            .into_iter()
            .for_each(|last| last.push_str(text));
    }

    /// `name` is that of the one group in the expression, if it has one.
    pub fn push_expression(&mut self, expression: &str, name: Option<&str>) {
        self.expression.push_str(expression);
        self.names.extend(name.map(str::to_owned));
        self.literals.push(String::new());
        self.is_plain = false;
    }

    /// What has been pushed so far is the origin.
    pub fn end_origin(&mut self) {
        (self.has_origin, self.is_plain) = (true, false);
        self.literals = vec![String::new()];
    }

    pub fn ignoring_final_slash(self) -> Self {
        Self {
            ignores_final_slash: true,
            ..self
        }
    }

    /// For a grammar that lets its user write expressions.
    pub fn checked(self) -> Result<Self, String> {
        match Expr::parse_tree(&self.expression) {
            Ok(_) => Ok(self),
            Err(error) => Err(format!(
                "{} is not a usable pattern ({})",
                quote(&self.source),
                quote(error.to_string())
            )),
        }
    }
}

impl Pattern {
    /// The one path that it matches on any origin, if it is no more than that.
    pub fn plain_path(&self) -> Option<&str> {
        self.literals
            .first()
            .map(String::as_str)
            .filter(|_| self.is_plain)
    }

    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.literals
            .iter()
            .map(String::as_str)
            .filter(|literal| !literal.is_empty())
    }

    /// `/old` for `/old/*` and `/old/:rest*`.
    pub fn folder(&self) -> Option<String> {
        let (folder, last) = self.source.rsplit_once('/')?;
        let takes_the_rest = last == "*" || last.starts_with(':');
        let is_plain = folder.starts_with('/') && !folder.contains([':', '*', '(']);
        (takes_the_rest && is_plain).then(|| page_path::readable(folder).into_owned())
    }

    pub fn capture(&self, origin: Option<&str>, path: &str) -> Option<Captured<'_>> {
        if let Some(plain) = self.plain_path() {
            let path = if self.ignores_final_slash {
                path.trim_end_matches('/')
            } else {
                path
            };
            return (plain == path).then(Captured::default);
        }
        let subject = format!("{}{path}", if self.has_origin { origin? } else { "" });
        let groups = self
            .regex
            .get_or_init(|| self.compile())
            .as_ref()?
            .captures(&subject)
            .ok()??;
        let value = |number: usize| {
            groups
                .get(number)
                .map_or("", |group| group.as_str())
                .to_owned()
        };
        let named = (1..).zip(&self.names);
        Some(Captured(
            named
                .map(|(number, name)| (name.as_str(), value(number)))
                .collect(),
        ))
    }

    fn compile(&self) -> Option<Regex> {
        let slash = if self.ignores_final_slash { "/?" } else { "" };
        RegexBuilder::new(&format!("^{}{slash}$", self.expression))
            .backtrack_limit(100_000)
            .delegate_size_limit(1 << 20)
            .build()
            .ok()
    }
}

/// What each placeholder matched.
#[derive(Default)]
pub struct Captured<'a>(Vec<(&'a str, String)>);

impl Captured<'_> {
    /// Replaces `:name` and `$1` in a target or a header value.
    pub fn fill(&self, template: &str) -> String {
        let (mut filled, mut rest) = (String::new(), template);
        while let Some(at) = rest.find([':', '$']) {
            filled.push_str(&rest[..at]);
            let (value, length) = self.placeholder(&rest[at..]).unwrap_or((&rest[at..=at], 1));
            filled.push_str(value);
            rest = &rest[at + length..];
        }
        filled + rest
    }

    /// The value and the length of the placeholder that the text starts with.
    fn placeholder(&self, text: &str) -> Option<(&str, usize)> {
        let (sign, after) = text.split_at(1);
        if sign == "$" {
            let number = after.chars().next()?.to_digit(10)?.checked_sub(1)?;
            return Some((&self.0.get(number as usize)?.1, 2));
        }
        let fitting = self
            .0
            .iter()
            .rev()
            .filter(|(name, _)| !name.is_empty() && after.starts_with(name));
        let (name, value) = fitting.max_by_key(|(name, _)| name.len())?;
        let has_modifier = after[name.len()..].starts_with(['*', '+']);
        Some((value, 1 + name.len() + usize::from(has_modifier)))
    }
}

/// The origin and the path of a pattern that may have both.
pub fn split_origin(source: &str) -> (&str, &str) {
    let Some((scheme, rest)) = source
        .split_once("://")
        .filter(|(scheme, _)| !scheme.contains('/'))
    else {
        return ("", source);
    };
    source.split_at(scheme.len() + "://".len() + rest.find('/').unwrap_or(rest.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_captured_value_is_not_filled_in_its_turn() {
        let captured = Captured(vec![("a", ":ab".into()), ("ab", "$1".into())]);
        assert_eq!(
            captured.fill("https://example.com/:a/:ab*/$2/$3/:x"),
            "https://example.com/:ab/$1/$1/$3/:x"
        );
    }
}
