//! JSON and its kin, within limits that keep a hostile document from filling memory.

use std::fmt;

use serde_json::Value;

use super::yaml;
use crate::util::encoding;
use crate::util::limits::{API_DESCRIPTION_OBJECTS, JSON_OBJECTS, NESTING};
use crate::util::text::{quote, with_thousands};

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Unreadable {
    /// The document is at fault.
    Malformed(String),
    /// It may be sound, but is beyond a limit.
    Limit(String),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Malformed(why) | Self::Limit(why)) = self;
        formatter.write_str(why)
    }
}

pub fn from_bytes(bytes: &[u8]) -> Result<Value, Unreadable> {
    from_text(&encoding::decode(bytes, None))
}

pub fn from_text(text: &str) -> Result<Value, Unreadable> {
    within(text, JSON_OBJECTS)
}

fn within(text: &str, most_objects: usize) -> Result<Value, Unreadable> {
    if text.len() > most_objects {
        check_size(text, most_objects)?;
    }
    serde_json::from_str(text).map_err(|error| match error.to_string() {
        message if message.starts_with("recursion limit") => {
            Unreadable::Malformed(format!("it is nested beyond the limit of {NESTING} levels"))
        }
        message => Unreadable::Malformed(format!("it is not JSON ({message})")),
    })
}

fn check_size(text: &str, most_objects: usize) -> Result<(), Unreadable> {
    let (mut objects, mut values, mut depth, mut in_string, mut escaped) =
        (0, 0, 0_usize, false, false);
    for byte in text.bytes() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' => (objects, depth) = (objects + 1, depth + 1),
            // An array's first allocation holds four values.
            b'[' => (values, depth) = (values + 4, depth + 1),
            b'}' | b']' => depth = depth.saturating_sub(1),
            b',' | b':' => values += 1,
            _ => {}
        }
        if depth > NESTING {
            // The parser stops here too, and says why.
            break;
        }
    }
    // An object takes about as much memory as this many other values.
    let most_values = most_objects * 15;
    if objects > most_objects || values > most_values {
        return Err(Unreadable::Limit(format!(
            "it is beyond the limit of {} objects or {} values",
            with_thousands(most_objects),
            with_thousands(most_values)
        )));
    }
    Ok(())
}

/// An API description, or a part of one. These are far larger than any other data of a site.
pub fn from_json_or_yaml(bytes: &[u8]) -> Result<Value, Unreadable> {
    let text = encoding::decode(bytes, None);
    if text.trim_start().starts_with(['{', '[']) {
        within(&text, API_DESCRIPTION_OBJECTS)
    } else {
        yaml::parse(&text)
    }
}

/// JSON with comments and trailing commas.
pub fn from_commented(text: &str) -> Result<Value, String> {
    jsonc_parser::parse_to_serde_value(text, &Default::default())
        .map_err(|error| format!("it is not JSON ({})", quote(error.to_string())))
}

/// The error names the line and does not quote it, since a host's settings may hold a secret.
pub fn from_toml(text: &str) -> Result<Value, String> {
    toml::from_str(text).map_err(|error| {
        let line = encoding::line_at(text.as_bytes(), error.span().unwrap_or_default().start);
        format!("it is not TOML ({} at line {line})", quote(error.message()))
    })
}

/// A string's text, and nothing for any other value.
pub fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
