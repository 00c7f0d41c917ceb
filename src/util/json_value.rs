//! Reading a JSON value whose form is not known.

use serde_json::Value;

/// A value, or each member if it is an array.
pub fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(members) => members,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

/// The members of an object; none for any other value.
pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// A string that holds more than spaces.
pub fn filled(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.trim().is_empty())
}

/// What a `$ref` within the document names.
pub fn referred_to<'a>(document: &'a Value, reference: &str) -> Option<&'a Value> {
    document.pointer(
        &percent_encoding::percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy(),
    )
}

/// A string's own text, or the JSON of any other value.
pub fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}
