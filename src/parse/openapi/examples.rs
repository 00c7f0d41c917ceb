//! Whether an example fits its schema.

use serde_json::{Map, Value, json};

use super::refs::resolve;
use crate::parse::json::{members, one_or_many};
use crate::text::excerpt;

const MAX_DEPTH: usize = 12;
const MAX_NODES: usize = 400;

/// What is wrong with the example, if anything.
pub fn misfit(document: &Value, schema: &Value, example: &Value) -> Option<String> {
    let schema = Inliner {
        document,
        nodes_left: MAX_NODES,
    }
    .inline(schema, MAX_DEPTH);
    // Many descriptions hold a JSON example as a string.
    let embedded = example
        .as_str()
        .filter(|text| text.trim_start().starts_with(['{', '[']))
        .and_then(|text| serde_json::from_str::<Value>(text).ok());
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:example", schema).ok()?;
    let compiled = compiler.compile("urn:example", &mut schemas).ok()?;
    let error = schemas
        .validate(embedded.as_ref().unwrap_or(example), compiled)
        .err()?;
    let mut cause = &error;
    // Which of several alternatives was meant cannot be told, so none is blamed.
    while let Some(inner) = cause
        .causes
        .first()
        .filter(|_| !matches!(cause.kind, boon::ErrorKind::AnyOf))
    {
        cause = inner;
    }
    let why = match cause.kind {
        boon::ErrorKind::AnyOf => format!(
            "at '{}': it fits none of the alternatives",
            cause.instance_location
        ),
        _ => cause.to_string(),
    };
    Some(excerpt(&why, 120))
}

/// Makes a finite JSON Schema with no references, of the keywords that every OpenAPI version agrees on.
/// What is left out only makes the schema accept more.
struct Inliner<'a> {
    document: &'a Value,
    nodes_left: usize,
}

impl Inliner<'_> {
    fn inline(&mut self, written: &Value, depth: usize) -> Value {
        let schema = resolve(self.document, written);
        let mut inlined = Map::new();
        if depth == 0 || self.nodes_left == 0 {
            return inlined.into();
        }
        self.nodes_left -= 1;
        for (keyword, value) in members(schema) {
            let (keyword, value): (&str, Value) = match keyword.as_str() {
                "type" | "enum" | "const" | "minimum" | "maximum" | "minLength" | "maxLength"
                | "minItems" | "maxItems" => (keyword, value.clone()),
                "items" => (keyword, self.inline(value, depth - 1)),
                "properties" => (
                    keyword,
                    members(value)
                        .map(|(name, property)| (name.clone(), self.inline(property, depth - 1)))
                        .collect(),
                ),
                "allOf" => (keyword, self.inline_each(value, depth)),
                "anyOf" | "oneOf" => ("anyOf", self.inline_each(value, depth)),
                "required" => (
                    keyword,
                    one_or_many(value)
                        .iter()
                        .filter(|name| self.travels_both_ways(schema, name))
                        .cloned()
                        .collect(),
                ),
                _ => continue,
            };
            inlined.insert(keyword.to_owned(), value);
        }
        let nullable = [written, schema]
            .iter()
            .any(|schema| schema["nullable"] == true || schema["x-nullable"] == true);
        if nullable {
            json!({ "anyOf": [inlined, { "type": "null" }] })
        } else {
            inlined.into()
        }
    }

    fn inline_each(&mut self, schemas: &Value, depth: usize) -> Value {
        one_or_many(schemas)
            .iter()
            .take(MAX_NODES)
            .map(|schema| self.inline(schema, depth - 1))
            .collect()
    }

    fn travels_both_ways(&self, schema: &Value, name: &Value) -> bool {
        let property = resolve(
            self.document,
            &schema["properties"][name.as_str().unwrap_or_default()],
        );
        name.is_string() && property["readOnly"] != true && property["writeOnly"] != true
    }
}
