//! The patterns of `vercel.json`, which are those of path-to-regexp 6. No crate reads that version's grammar.

use fancy_regex::escape;

use super::pattern::Pattern;
use crate::util::text::quote;
use crate::web::page_path::readable;

const A_SEGMENT: &str = "[^/]+?";

/// `:name`, `(expression)` or both, with the text around it that comes and goes with it.
#[derive(Default)]
struct Group<'a> {
    before: String,
    name: &'a str,
    expression: Option<&'a str>,
    after: String,
}

pub fn pattern(source: &str) -> Result<Pattern, String> {
    // The request has `@` and its like as they are, so a rule that escapes one misses it.
    let escapes_needlessly = source.contains('%')
        && crate::util::text::pattern("(?i)%(2[146-9a-e]|3[bd]|40|7e)").is_match(source);
    let readable = if escapes_needlessly {
        source.into()
    } else {
        readable(source)
    };
    let mut reader = Reader(&readable);
    let pattern = reader.pattern(Pattern::new(source));
    pattern
        .ok_or_else(|| {
            format!(
                "{} is not a pattern that Vercel takes; “anything” is written `(.*)`",
                quote(source)
            )
        })?
        .checked()
}

/// What is left to read.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn pattern(&mut self, mut pattern: Pattern) -> Option<Pattern> {
        loop {
            let (mut text, ends_unescaped) = self.text();
            let group = match self.0.chars().next() {
                None => {
                    pattern.push_text(&text);
                    return Some(pattern);
                }
                Some('{') => self.braces()?,
                Some(':' | '(') => {
                    let owns_the_last = ends_unescaped && text.ends_with(['/', '.']);
                    let before = text.split_off(text.len() - usize::from(owns_the_last));
                    Group {
                        before,
                        ..self.placeholder()?
                    }
                }
                Some(_) => return None,
            };
            pattern.push_text(&text);
            push(&mut pattern, &group, self.take(&['*', '+', '?']));
        }
    }

    fn take(&mut self, signs: &[char]) -> Option<char> {
        let sign = self.0.chars().next().filter(|sign| signs.contains(sign))?;
        self.0 = &self.0[1..];
        Some(sign)
    }

    /// Up to the next sign. Also tells whether its last character stood without a backslash.
    fn text(&mut self) -> (String, bool) {
        let (mut text, mut ends_unescaped) = (String::new(), false);
        while !self.0.starts_with([':', '(', '{', '}', '*', '+', '?']) {
            let is_escaped = self.take(&['\\']).is_some();
            let Some(character) = self.0.chars().next() else {
                break;
            };
            text.push(character);
            (self.0, ends_unescaped) = (&self.0[character.len_utf8()..], !is_escaped);
        }
        (text, ends_unescaped)
    }

    fn placeholder(&mut self) -> Option<Group<'a>> {
        let mut group = Group::default();
        if self.take(&[':']).is_some() {
            let length = self
                .0
                .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(self.0.len());
            (group.name, self.0) = self.0.split_at(length);
            group.expression = Some((length > 0).then_some(A_SEGMENT)?);
        }
        if self.0.starts_with('(') {
            group.expression = Some(self.parentheses()?);
        }
        Some(group)
    }

    fn braces(&mut self) -> Option<Group<'a>> {
        self.take(&['{'])?;
        let (before, _) = self.text();
        let placeholder = self.placeholder()?;
        let (after, _) = self.text();
        self.take(&['}'])?;
        Some(Group {
            before,
            after,
            ..placeholder
        })
    }

    /// What is inside them, which may have no group that captures.
    fn parentheses(&mut self) -> Option<&'a str> {
        let (text, mut depth, mut is_escaped) = (self.0, 0, false);
        for (at, character) in text.char_indices() {
            match character {
                _ if is_escaped => is_escaped = false,
                '\\' => is_escaped = true,
                '(' if text[at + 1..].starts_with('?') != (depth > 0) => return None,
                '(' => depth += 1,
                ')' if depth == 1 => {
                    self.0 = &text[at + 1..];
                    return Some(&text[1..at]).filter(|inside| !inside.is_empty());
                }
                ')' => depth -= 1,
                _ => {}
            }
        }
        None
    }
}

fn push(pattern: &mut Pattern, group: &Group, modifier: Option<char>) {
    let (before, after) = (escape(&group.before), escape(&group.after));
    let sign = modifier.map(String::from).unwrap_or_default();
    let Some(one) = group.expression else {
        return pattern.push_expression(&format!("(?:{before}{after}){sign}"), None);
    };
    let has_text = !(before.is_empty() && after.is_empty());
    let expression = match modifier {
        Some('*' | '+') if has_text => {
            let optional = if modifier == Some('*') { "?" } else { "" };
            format!("(?:{before}((?:{one})(?:{after}{before}(?:{one}))*){after}){optional}")
        }
        _ => format!("(?:{before}({one}){after}){sign}"),
    };
    pattern.push_expression(&expression, Some(group.name));
}
