//! The `Link` field by RFC 8288. Written here because no crate keeps the good links beside a bad one.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::util::encoding;

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub target: Url,
    /// One relation type, in lower case.
    pub rel: String,
    pub params: Vec<(String, String)>,
}

impl Link {
    pub fn param(&self, name: &str) -> Option<&str> {
        self.params
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Links {
    pub links: Vec<Link>,
    /// The list members that are not links, as written.
    pub malformed: Vec<String>,
}

const MAX_RELATIONS: usize = 32;

pub fn parse<'a>(fields: impl IntoIterator<Item = &'a str>, base: &Url) -> Links {
    let mut parsed = Links::default();
    for member in fields
        .into_iter()
        .flat_map(|field| split_outside_quotes(field, ','))
        .filter(|member| !member.is_empty())
    {
        match parse_member(member, base) {
            Some(links) => parsed.links.extend(links),
            None => parsed.malformed.push(member.to_owned()),
        }
    }
    parsed
}

fn parse_member(member: &str, base: &Url) -> Option<Vec<Link>> {
    let (target, rest) = member.strip_prefix('<')?.split_once('>')?;
    let target = base.join(target).ok()?;
    let mut params: Vec<(String, String)> = Vec::new();
    for param in split_outside_quotes(rest.trim_start().strip_prefix(';')?, ';') {
        let (name, value) = param.split_once('=').unwrap_or((param, ""));
        let (name, value) = (name.trim().to_ascii_lowercase(), unquote(value.trim()));
        match name.strip_suffix('*').zip(extended_value(&value)) {
            Some((plain, decoded)) => params.insert(0, (plain.to_owned(), decoded)),
            None if !name.is_empty() => params.push((name, value)),
            None => {}
        }
    }
    let mut seen = std::collections::HashSet::new();
    params.retain(|(name, _)| seen.insert(name.clone()));
    let (_, relations) = params.remove(params.iter().position(|(name, _)| name == "rel")?);
    let link = |rel: &str| Link {
        target: target.clone(),
        rel: rel.to_ascii_lowercase(),
        params: params.clone(),
    };
    Some(
        relations
            .split_whitespace()
            .take(MAX_RELATIONS)
            .map(link)
            .collect(),
    )
}

/// RFC 8187: `charset'language'percent-encoded`.
fn extended_value(value: &str) -> Option<String> {
    let (charset, rest) = value.split_once('\'')?;
    let bytes: Vec<u8> = percent_decode_str(rest.split_once('\'')?.1).collect();
    Some(encoding::decode(&bytes, Some(charset)).into_owned())
}

/// Splits an HTTP list into trimmed members, leaving quoted strings and a leading `<…>` whole.
pub fn split_outside_quotes(field: &str, separator: char) -> Vec<&str> {
    let mut members = Vec::new();
    let (mut start, mut closer, mut escaped, mut at_start) = (0, None, false, true);
    for (at, c) in field.char_indices() {
        match closer {
            Some(_) if escaped => escaped = false,
            Some('"') if c == '\\' => escaped = true,
            Some(end) if c == end => closer = None,
            Some(_) => {}
            None if c == '"' => closer = Some('"'),
            None if c == '<' && at_start => closer = Some('>'),
            None if c == separator => {
                members.push(field[start..at].trim());
                (start, at_start) = (at + 1, true);
                continue;
            }
            None => {}
        }
        at_start &= c.is_whitespace();
    }
    members.push(field[start..].trim());
    members
}

/// The value of a token or a quoted string.
pub fn unquote(value: &str) -> String {
    let Some(quoted) = value.strip_prefix('"') else {
        return value.to_owned();
    };
    let (mut plain, mut chars) = (String::new(), quoted.chars());
    while let Some(c) = chars.next().filter(|&c| c != '"') {
        plain.extend(if c == '\\' { chars.next() } else { Some(c) });
    }
    plain
}
