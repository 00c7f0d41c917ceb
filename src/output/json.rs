//! JSON that is safe to print in a CI log.

use serde::Serialize;

/// A runner obeys `##[` even inside a JSON string. Escaping one sign changes nothing for a JSON reader.
pub fn render(value: &impl Serialize) -> serde_json::Result<String> {
    let mut text = serde_json::to_string_pretty(value)?;
    text.push('\n');
    Ok(if text.contains("##") {
        text.replace("##", r"#\u0023")
    } else {
        text
    })
}
