//! Holds the comparison against an independent validator: if a value was valid and is not, something is said.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Comparer, Flow};
use crate::contract::Builder;

const NAMES: [&str; 3] = ["a", "b", "title"];

fn value(random: &mut Rng, depth: usize) -> Value {
    match random.usize(..if depth == 0 { 5 } else { 9 }) {
        0 => [Value::Null, json!(true), json!(false)][random.usize(..3)].clone(),
        1 | 2 => [json!(0), json!(1), json!(2), json!(6), json!(1.5)][random.usize(..5)].clone(),
        3 | 4 => json!(["", "a", "ab", "bbb"][random.usize(..4)]),
        5 | 6 => (0..random.usize(..4))
            .map(|_| value(random, depth - 1))
            .collect(),
        _ => {
            let names: Vec<&str> = NAMES.into_iter().filter(|_| random.bool()).collect();
            names
                .into_iter()
                .map(|name| (name, value(random, depth - 1)))
                .collect()
        }
    }
}

fn keyword(random: &mut Rng, depth: usize) -> (&'static str, Value) {
    let (name, number) = (NAMES[random.usize(..3)], json!(random.usize(1..4)));
    let of = |random: &mut Rng, names: &[&'static str]| names[random.usize(..names.len())];
    match random.usize(..if depth == 0 { 7 } else { 14 }) {
        0 | 1 => (
            of(
                random,
                &[
                    "minimum",
                    "exclusiveMaximum",
                    "multipleOf",
                    "minLength",
                    "maxLength",
                    "maxItems",
                    "minItems",
                    "maxProperties",
                    "minContains",
                ],
            ),
            number,
        ),
        2 => (
            "enum",
            json!([value(random, 1), value(random, 0), value(random, 0)]),
        ),
        3 => ("pattern", json!(of(random, &["", "^a", "b$"]))),
        4 => ("required", json!([name])),
        5 => (
            of(
                random,
                &[
                    "uniqueItems",
                    "additionalProperties",
                    "unevaluatedProperties",
                    "items",
                ],
            ),
            json!(random.bool()),
        ),
        6 => ("dependentRequired", json!({ name: ["a"] })),
        7 | 8 => (
            of(
                random,
                &[
                    "properties",
                    "properties",
                    "patternProperties",
                    "dependentSchemas",
                ],
            ),
            json!({ name: schema(random, depth - 1) }),
        ),
        9 | 10 => (
            of(random, &["oneOf", "anyOf", "allOf", "prefixItems"]),
            json!([schema(random, depth - 1), schema(random, depth - 1)]),
        ),
        _ => (
            of(
                random,
                &[
                    "items",
                    "additionalProperties",
                    "not",
                    "if",
                    "then",
                    "contains",
                    "propertyNames",
                    "unevaluatedItems",
                ],
            ),
            schema(random, depth - 1),
        ),
    }
}

/// It always names its types, since a schema that does not is read as its author meant it.
fn schema(random: &mut Rng, depth: usize) -> Value {
    let all = json!(["string", "number", "object", "array", "boolean", "null"]);
    let types = [
        json!("string"),
        json!("integer"),
        json!("object"),
        json!("array"),
        json!(["number", "null"]),
        all.clone(),
        all,
    ];
    let mut schema = json!({ "type": types[random.usize(..types.len())] });
    for _ in 0..random.usize(..4) {
        let (name, value) = keyword(random, depth);
        schema[name] = value;
    }
    schema
}

/// Adds, replaces or removes one keyword, at any depth.
fn edit(random: &mut Rng, schema: &mut Value) {
    let members = schema.as_object_mut().unwrap();
    let mut below: Vec<&mut Value> = members
        .iter_mut()
        .filter(|(name, _)| *name != "enum")
        .flat_map(|(_, member)| match member {
            _ if member.get("type").is_some() => vec![member],
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(named) => named.values_mut().collect(),
            _ => Vec::new(),
        })
        .filter(|member| member.get("type").is_some())
        .collect();
    if !below.is_empty() && random.bool() {
        let place = random.usize(..below.len());
        return edit(random, below[place]);
    }
    let (name, value) = keyword(random, 1);
    let present = members
        .keys()
        .nth(random.usize(..members.len()))
        .cloned()
        .filter(|name| name != "type" && random.bool());
    match present {
        Some(present) => members.remove(&present),
        None => members.insert(name.into(), value),
    };
}

fn validator(schema: &Value) -> impl Fn(&Value) -> bool + use<> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler
        .add_resource("https://example.com/schema", schema.clone())
        .unwrap();
    let index = compiler
        .compile("https://example.com/schema", &mut schemas)
        .ok();
    move |value| index.is_some_and(|index| schemas.validate(value, index).is_ok())
}

#[test]
fn whatever_stops_being_valid_is_told() {
    let (mut random, mut witnessed) = (Rng::with_seed(7), 0);
    let values: Vec<Value> = (0..150).map(|_| value(&mut random, 2)).collect();
    let cases = std::env::var("READYGATE_RUNS").map_or(1_500, |runs| runs.parse().unwrap());
    for _ in 0..cases {
        let old = schema(&mut random, 2);
        let mut new = old.clone();
        edit(&mut random, &mut new);
        let (before, now) = (validator(&old), validator(&new));
        let [(old_shapes, old_id), (new_shapes, new_id)] = [&old, &new].map(|schema| {
            let mut builder = Builder::new(schema);
            let id = builder.shape(schema);
            (builder.finish().unwrap(), id)
        });
        for (flow, sent, taken) in [(Flow::Input, &before, &now), (Flow::Output, &now, &before)] {
            if let Some(witness) = values.iter().find(|value| sent(value) && !taken(value)) {
                witnessed += 1;
                let said =
                    Comparer::new(&old_shapes, &new_shapes).differences(flow, old_id, new_id, "");
                assert!(!said.is_empty(), "{flow:?} {witness}\n{old}\n{new}");
            }
        }
    }
    assert!(witnessed > cases / 10, "{witnessed}");
}
