use fastrand::Rng;
use serde_json::{Value, json};

use super::*;
use crate::contract::{Builder, misfit};

fn built(schema: &Value) -> (Shapes, ShapeId) {
    let mut builder = Builder::new(schema);
    let id = builder.shape(schema);
    (builder.finish().unwrap(), id)
}

fn differences(flow: Flow, old: &Value, new: &Value) -> Vec<Difference> {
    let ((old, old_id), (new, new_id)) = (built(old), built(new));
    Comparer::new(&old, &new)
        .differences(flow, old_id, new_id, "")
        .into_iter()
        .filter(|found| found.change != Change::Noted)
        .collect()
}

fn breaks(flow: Flow, old: &Value, new: &Value) -> Vec<String> {
    differences(flow, old, new)
        .into_iter()
        .filter(|found| found.change.weight() == 4)
        .map(|found| found.says)
        .collect()
}

fn field(schema: Value) -> Value {
    json!({ "properties": { "a": schema } })
}

#[test]
fn a_request_breaks_by_narrowing_and_not_by_widening() {
    let kind = |name: &str| json!({ "properties": { "kind": { "const": name } } });
    for (wide, narrow, says) in [
        (
            json!({ "type": "number" }),
            json!({ "type": "integer" }),
            "now takes `a` as integer, not number",
        ),
        (
            json!({ "type": "string", "nullable": true }),
            json!({ "type": "string" }),
            "now takes `a` as string, not string or null",
        ),
        (
            json!({ "enum": ["x", "y"] }),
            json!({ "const": "x" }),
            "no longer takes `\"y\"` for `a`",
        ),
        (
            json!({ "type": "string" }),
            json!({ "enum": ["x"] }),
            "now takes only listed values for `a`",
        ),
        (
            json!({ "type": "string" }),
            json!({ "type": "string", "pattern": "^x" }),
            "now has the pattern `^x` for `a`",
        ),
        (
            json!({ "type": "string", "maxLength": 9 }),
            json!({ "type": "string", "maxLength": 8 }),
            "now has a `maxLength` of 8 for `a`",
        ),
        (
            json!({ "type": "number", "minimum": 0 }),
            json!({ "type": "number", "exclusiveMinimum": 0 }),
            "now has an exclusive `minimum` of 0 for `a`",
        ),
        (
            json!({ "type": "number", "multipleOf": 2 }),
            json!({ "type": "number", "multipleOf": 4 }),
            "now has a `multipleOf` of 4 for `a`",
        ),
        (
            json!({ "type": "integer", "format": "int64" }),
            json!({ "type": "integer", "format": "int32" }),
            "now takes `a` as `int32`, not `int64`",
        ),
        (
            json!({ "type": "array" }),
            json!({ "type": "array", "uniqueItems": true }),
            "now has `uniqueItems` for `a`",
        ),
        (
            json!({ "items": { "type": "object" } }),
            json!({ "items": { "type": "object", "required": ["b"] } }),
            "now requires `a[].b`",
        ),
        (
            json!({ "type": "object" }),
            json!({ "additionalProperties": false }),
            "now refuses unlisted fields in `a`",
        ),
        (
            json!({ "oneOf": [kind("x"), kind("y"), kind("z")] }),
            json!({ "oneOf": [kind("z"), kind("x")] }),
            "no longer takes one kind of object as `a`",
        ),
    ] {
        let (wide, narrow) = (field(wide), field(narrow));
        assert_eq!(breaks(Flow::Input, &wide, &narrow), [says]);
        assert_eq!(breaks(Flow::Input, &narrow, &wide), [""; 0], "{says}");
    }
}

#[test]
fn a_response_breaks_by_widening_and_not_by_narrowing() {
    for (narrow, wide, says) in [
        (
            field(json!({ "type": "integer" })),
            json!({ "type": "object" }),
            "no longer returns `a`",
        ),
        (
            json!({ "required": ["a"], "type": "object" }),
            field(json!({})),
            "may now leave out `a`",
        ),
        (
            field(json!({ "type": "integer" })),
            field(json!({ "type": ["integer", "null"] })),
            "now returns `a` as integer or null, not integer",
        ),
        (
            field(json!({})),
            json!({}),
            "now returns its answer as any type, not object",
        ),
    ] {
        assert_eq!(breaks(Flow::Output, &narrow, &wide), [says]);
        assert_eq!(breaks(Flow::Output, &wide, &narrow), [""; 0], "{says}");
    }
    let added = differences(
        Flow::Output,
        &json!({ "enum": [1] }),
        &json!({ "enum": [1, 2] }),
    );
    assert_eq!((added[0].change, added.len()), (Change::Minor, 1));
}

#[test]
fn other_ways_to_say_the_same_are_no_change() {
    let (a, b) = (
        json!({ "a": { "type": "string" } }),
        json!({ "b": { "type": "integer" } }),
    );
    for (one, other) in [
        (
            json!({ "type": "string", "nullable": true, "title": "A" }),
            json!({ "anyOf": [{ "type": "null" }, { "type": "string" }] }),
        ),
        (
            json!({ "enum": ["x", 1.0] }),
            json!({ "oneOf": [{ "const": 1 }, { "const": "x" }] }),
        ),
        (
            json!({ "type": "integer", "minimum": 1 }),
            json!({ "type": "integer", "minimum": 0, "exclusiveMinimum": true }),
        ),
        (
            json!({ "type": "string", "minLength": 0 }),
            json!({ "$ref": "#/$defs/s", "$defs": { "s": { "type": "string" } } }),
        ),
        (
            json!({ "type": "boolean" }),
            json!({ "enum": [true, false] }),
        ),
        (
            json!({ "allOf": [{ "properties": a }, { "properties": b, "required": ["a"] }] }),
            json!({ "type": "object", "properties": { "a": a["a"], "b": b["b"] }, "required": ["a"] }),
        ),
        (
            json!({ "properties": a, "oneOf": [{ "properties": b }] }),
            json!({ "allOf": [{ "properties": b }, { "properties": a }] }),
        ),
        (
            field(json!({ "$ref": "#" })),
            field(field(json!({ "$ref": "#" }))),
        ),
        (
            field(json!({ "$ref": "#/nowhere" })),
            field(json!({ "type": "string" })),
        ),
    ] {
        for flow in [Flow::Input, Flow::Output] {
            assert_eq!(
                [
                    differences(flow, &one, &other),
                    differences(flow, &other, &one)
                ]
                .concat(),
                [],
                "{one}"
            );
        }
    }
}

#[test]
fn fields_count_only_in_the_direction_that_they_travel() {
    let with = |flag: &str| json!({ "required": ["a"], "properties": { "a": { flag: true } } });
    let without = json!({ "type": "object" });
    assert_eq!(breaks(Flow::Input, &without, &with("readOnly")), [""; 0]);
    assert_eq!(breaks(Flow::Output, &with("writeOnly"), &without), [""; 0]);
    assert_eq!(breaks(Flow::Output, &with("deprecated"), &without), [""; 0]);
    assert_eq!(
        breaks(
            Flow::Parameter,
            &json!({ "type": ["integer", "null"] }),
            &json!({ "type": "string" })
        ),
        [""; 0]
    );
}

#[test]
fn shared_schemas_that_would_unfold_without_end_are_compared_once() {
    let ladder = |last: &str| {
        let next = |number: usize| json!({ "$ref": format!("#/$defs/{}", number + 1) });
        let mut rungs: Vec<Value> = (0..5_000).map(|number| json!({ "properties": { "l": next(number), "r": next(number), "top": { "$ref": "#" } } })).collect();
        rungs.push(json!({ "type": last }));
        json!({ "$ref": "#/$defs/0", "$defs": rungs })
    };
    assert_eq!(
        breaks(Flow::Output, &ladder("integer"), &ladder("string")).len(),
        1
    );
}

fn random_schema(random: &mut Rng, depth: usize) -> Value {
    let mut below = || random_schema(random, depth.saturating_sub(1));
    let nested = (depth > 0).then(|| [below(), below()]);
    match (random.u8(..8), nested) {
        (0, Some([a, b])) => json!({ "anyOf": [a, b] }),
        (1, Some([a, _])) => json!({ "items": a, "maxItems": random.u8(..3) }),
        (2..5, Some([a, b])) => {
            json!({ "properties": { "a": a, "b": b }, "required": &["a", "b"][..random.usize(..3)] })
        }
        (0 | 5, _) => json!({ "type": "integer", "minimum": random.u8(..3) }),
        (1 | 6, _) => json!({ "enum": &[json!(1), json!("x"), json!(null)][..random.usize(1..4)] }),
        (2, _) => json!({ "type": "number" }),
        _ => json!({ "type": "string", "maxLength": random.u8(..3) }),
    }
}

fn random_value(random: &mut Rng, depth: usize) -> Value {
    match random.u8(..if depth == 0 { 4 } else { 8 }) {
        0 => Value::Null,
        1 => json!(f64::from(random.u8(..6)) / 2.0),
        2 | 3 => json!("x".repeat(random.usize(..3))),
        4 => (0..random.u8(..3))
            .map(|_| random_value(random, depth - 1))
            .collect(),
        _ => ["a", "b"][..random.usize(..3)]
            .iter()
            .map(|name| (*name, random_value(random, depth - 1)))
            .collect(),
    }
}

#[test]
fn a_request_that_was_valid_stays_so_unless_a_break_is_found() {
    let (mut random, mut tried) = (Rng::with_seed(1), 0);
    for _ in 0..8_000 {
        let [old, new] = [(); 2].map(|()| random_schema(&mut random, 2));
        assert_eq!(
            [
                differences(Flow::Input, &old, &old),
                differences(Flow::Output, &old, &old)
            ]
            .concat(),
            [],
            "{old}"
        );
        if !breaks(Flow::Input, &old, &new).is_empty() {
            continue;
        }
        let ((before, old_id), (now, new_id)) = (built(&old), built(&new));
        for value in (0..50)
            .map(|_| random_value(&mut random, 2))
            .filter(|value| misfit(&before, old_id, value).is_none())
        {
            assert_eq!(
                misfit(&now, new_id, &value),
                None,
                "{value} from {old} to {new}"
            );
            tried += 1;
        }
    }
    assert!(tried > 1_000, "{tried}");
}

#[test]
fn a_listed_value_that_its_own_rules_refuse_is_lost_only_when_it_leaves_the_list() {
    let listing = |values: Value| json!({ "enum": values, "maxLength": 3 });
    let both = listing(json!(["fig", "monstera"]));
    for flow in [Flow::Input, Flow::Parameter, Flow::Output] {
        assert_eq!(differences(flow, &both, &both), []);
    }
    assert_eq!(
        breaks(Flow::Input, &both, &listing(json!(["fig"]))),
        ["no longer takes `\"monstera\"` for its input"]
    );
}
