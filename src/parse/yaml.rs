//! YAML as JSON values, read as leniently as the tools that write and use API descriptions read it.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};

use super::json::Unreadable;
use crate::util::json_value::plain;
use crate::util::limits::{API_DESCRIPTION_BYTES, API_DESCRIPTION_OBJECTS, NESTING};
use crate::util::text::{quote, with_thousands};

/// What aliases may add to a document of any size.
const SPARE_NODES: usize = 1_000_000;
const MOST_NODES: usize = 5 * API_DESCRIPTION_OBJECTS;

pub fn parse(text: &str) -> Result<Value, Unreadable> {
    // The budget grows with the text, so that a few lines of nested aliases are refused quickly.
    let nodes = (SPARE_NODES + text.len()).min(MOST_NODES);
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: 2 * nodes },
        budget: serde_saphyr::budget! {
            max_nodes: nodes,
            max_events: 2 * nodes,
            max_aliases: nodes,
            max_anchors: nodes,
            max_merge_keys: nodes,
            max_recorded_anchor_events: 2 * nodes,
            max_recorded_anchor_bytes: API_DESCRIPTION_BYTES,
            max_total_scalar_bytes: 2 * API_DESCRIPTION_BYTES,
            max_depth: NESTING,
            enforce_alias_anchor_ratio: false,
        },
    };
    match serde_saphyr::from_str_with_options(text, options) {
        Ok(Node(value)) => Ok(value),
        Err(error) => {
            let message = error.to_string();
            let lower = message.to_lowercase();
            Err(if lower.contains("budget") || lower.contains("limit") {
                Unreadable::Limit(format!(
                    "with its aliases expanded, it is beyond the limit of {} nodes or {NESTING} levels",
                    with_thousands(nodes)
                ))
            } else {
                Unreadable::Malformed(format!("it is not YAML ({})", quote(message)))
            })
        }
    }
}

/// `Value` itself refuses a whole number beyond 64 bits, which JavaScript writes for the bounds of an `int64`.
struct Node(Value);

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue).map(Self)
    }
}

struct AnyValue;

macro_rules! scalars {
    ($($method:ident: $type:ty $(as $near:ty)?),+) => {$(
        fn $method<E>(self, scalar: $type) -> Result<Value, E> {
            Ok(Value::from(scalar $(as $near)?))
        }
    )+};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    scalars! {
        visit_bool: bool, visit_str: &str, visit_i64: i64, visit_u64: u64, visit_f64: f64,
        visit_i128: i128 as f64, visit_u128: u128 as f64
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Node(item)) = access.next_element()? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        while let Some((Node(key), Node(member))) = access.next_entry()? {
            members.insert(plain(&key), member);
        }
        Ok(Value::Object(members))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_other_parsers_take_is_read() {
        let text = "least: -9223372036854776000\nmost: .inf\n200: a\nnull: b\ntwice: 1\ntwice: 2\n";
        assert_eq!(
            parse(text),
            Ok(
                json!({ "least": -9223372036854776000.0, "most": null, "200": "a", "null": "b", "twice": 2 })
            )
        );
    }
}
