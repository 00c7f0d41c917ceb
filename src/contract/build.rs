//! JSON schemas to shapes, in any dialect from Swagger's to 2020-12.
//!
//! A shape stands for a set of schemas that all hold at once, and each such set is built once. That merges `allOf`,
//! ends at cycles, and takes no recursion.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::shape::as_json;
use super::{Bound, Property, Shape, ShapeId, Shapes, Types};
use crate::util::json_value::{self, members, one_or_many};
use crate::util::limits::SHAPES;

/// Of one merged schema.
const PARTS: usize = 200;
const WITH_SCHEMAS: [&str; 4] = ["properties", "items", "prefixItems", "additionalProperties"];

/// Schemas that all hold.
#[derive(Clone, Default)]
struct Merged<'a> {
    parts: Vec<&'a Value>,
    /// The lists of alternatives from which one has been taken.
    chosen: Vec<&'a Value>,
    is_unknown: bool,
}

/// Parts and choices by their addresses.
type Key = (Vec<usize>, Vec<usize>);

pub struct Builder<'a> {
    document: &'a Value,
    shapes: Vec<Shape>,
    by_parts: HashMap<Key, ShapeId>,
    /// Most are a plain string or the like, and one of each is enough.
    by_content: HashMap<String, ShapeId>,
    waiting: Vec<(ShapeId, Merged<'a>)>,
}

impl<'a> Builder<'a> {
    pub fn new(document: &'a Value) -> Self {
        let by_content = HashMap::from_iter([(format!("{:?}", Shape::default()), 0)]);
        Self {
            document,
            shapes: vec![Shape::default()],
            // No schema at all gives the first shape, which takes anything.
            by_parts: HashMap::from_iter([(Key::default(), 0)]),
            by_content,
            waiting: Vec::new(),
        }
    }

    pub fn shape(&mut self, schema: &'a Value) -> ShapeId {
        let id = self.of_all(&[schema]);
        while let Some((id, merged)) = self.waiting.pop() {
            self.shapes[id as usize] = self.build(&merged);
        }
        id
    }

    /// For a schema that is a document of its own.
    pub fn whole(&mut self, schema: &'a Value) -> ShapeId {
        self.document = schema;
        self.shape(schema)
    }

    pub fn object(&mut self, mut properties: Vec<Property>) -> ShapeId {
        properties.sort_by(|a, b| a.name.cmp(&b.name));
        self.push(Shape {
            types: Types::OBJECT,
            properties,
            ..Shape::default()
        })
    }

    pub fn finish(self) -> Result<Shapes, String> {
        match self.by_parts.len() {
            ..SHAPES => Ok(Shapes(self.shapes)),
            _ => Err(format!("its schemas are beyond the limit of {SHAPES}")),
        }
    }

    fn push(&mut self, shape: Shape) -> ShapeId {
        self.shapes.push(shape);
        (self.shapes.len() - 1) as ShapeId
    }

    fn of_all(&mut self, schemas: &[&'a Value]) -> ShapeId {
        let merged = self.merged(Merged::default(), schemas);
        self.id_of(merged)
    }

    fn merged(&self, mut merged: Merged<'a>, schemas: &[&'a Value]) -> Merged<'a> {
        let mut waiting = schemas.to_vec();
        let mut seen: HashSet<usize> = merged.parts.iter().copied().map(address).collect();
        while let Some(schema) = waiting.pop() {
            if seen.len() > PARTS {
                return Merged {
                    is_unknown: true,
                    ..Merged::default()
                };
            }
            if !seen.insert(address(schema)) {
                continue;
            }
            if let Some(reference) = schema["$ref"].as_str() {
                let target = json_value::referred_to(self.document, reference);
                merged.is_unknown |= target.is_none();
                waiting.extend(target);
            }
            waiting.extend(one_or_many(&schema["allOf"]));
            // Only schemas that constrain something count, so that every reference to one schema gives one shape.
            if *schema == false || members(schema).any(|(keyword, _)| constrains(keyword)) {
                merged.parts.push(schema);
            }
        }
        merged
    }

    fn id_of(&mut self, merged: Merged<'a>) -> ShapeId {
        if merged.is_unknown || self.by_parts.len() >= SHAPES {
            return self.interned(Shape {
                is_unknown: true,
                ..Shape::default()
            });
        }
        let addresses = |values: &[&Value]| {
            values
                .iter()
                .copied()
                .map(address)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect()
        };
        let key = (addresses(&merged.parts), addresses(&merged.chosen));
        if let Some(id) = self.by_parts.get(&key) {
            return *id;
        }
        let has_schemas = merged
            .parts
            .iter()
            .any(|part| WITH_SCHEMAS.iter().any(|keyword| !part[keyword].is_null()));
        let id = if has_schemas || merged.next_choice().is_some() {
            let id = self.push(Shape::default());
            self.waiting.push((id, merged));
            id
        } else {
            let shape = self.build(&merged);
            self.interned(shape)
        };
        self.by_parts.insert(key, id);
        id
    }

    fn interned(&mut self, shape: Shape) -> ShapeId {
        let content = format!("{shape:?}");
        let id = self
            .by_content
            .get(&content)
            .copied()
            .unwrap_or_else(|| self.push(shape));
        self.by_content.insert(content, id);
        id
    }

    fn build(&mut self, merged: &Merged<'a>) -> Shape {
        match merged.next_choice() {
            Some(choice) => self.union(merged, choice),
            None => self.leaf(merged),
        }
    }

    /// What stands beside a list of alternatives holds for each of them.
    fn union(&mut self, merged: &Merged<'a>, choice: &'a Value) -> Shape {
        let mut rest = merged.clone();
        rest.chosen.push(choice);
        // A subtype may name its parent in `allOf`, and the parent list it. It then is that alternative, and no other.
        let is_among_the_parts = |one: &&Value| {
            let own = self.merged(Merged::default(), &[one]).parts;
            !own.is_empty()
                && own
                    .iter()
                    .all(|part| rest.parts.iter().any(|known| std::ptr::eq(*known, *part)))
        };
        let all = one_or_many(choice);
        let open = all
            .iter()
            .find(is_among_the_parts)
            .map_or(all, std::slice::from_ref);
        let alternatives = open
            .iter()
            .map(|one| self.id_of(self.merged(rest.clone(), &[one])))
            .collect();
        Shape {
            alternatives,
            ..Shape::default()
        }
    }

    fn leaf(&mut self, merged: &Merged<'a>) -> Shape {
        let is_nullable = merged.any("nullable") || merged.any("x-nullable");
        let values = merged.values();
        let types = merged.types(values.as_deref()).or(if is_nullable {
            Types::NULL
        } else {
            Types::NONE
        });
        let possible = |values: Vec<&Value>| {
            let values = values
                .into_iter()
                .chain(is_nullable.then_some(&Value::Null));
            values
                .filter(|value| types.has(Types::of(value)))
                .map(as_json)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect()
        };
        // Before 2020-12, a list under `items` was the first items.
        let lists = merged
            .each("prefixItems")
            .chain(merged.each("items"))
            .filter_map(Value::as_array);
        let first_items = lists
            .take(1)
            .flatten()
            .map(|item| self.of_all(&[item]))
            .collect();
        let schemas = |keyword| {
            merged
                .each(keyword)
                .filter(|schema| schema.is_object())
                .collect::<Vec<_>>()
        };
        let texts = |keyword| {
            merged
                .each(keyword)
                .filter_map(Value::as_str)
                .map(str::to_owned)
        };
        Shape {
            types,
            values: values.map(possible),
            bounds: merged
                .parts
                .iter()
                .flat_map(|part| bounds(part, types))
                .collect(),
            patterns: texts("pattern").collect(),
            format: texts("format").min(),
            properties: self.properties(merged),
            is_closed: merged
                .each("additionalProperties")
                .chain(merged.each("unevaluatedProperties"))
                .any(|others| *others == false),
            others: self.of_all(&schemas("additionalProperties")),
            items: self.of_all(&schemas("items")),
            first_items,
            ..Shape::default()
        }
    }

    fn properties(&mut self, merged: &Merged<'a>) -> Vec<Property> {
        let required: BTreeSet<&str> = merged
            .each("required")
            .filter_map(Value::as_array)
            .flatten()
            .filter_map(Value::as_str)
            .collect();
        let mut by_name: BTreeMap<&str, Vec<&Value>> =
            required.iter().map(|name| (*name, Vec::new())).collect();
        for (name, schema) in merged.each("properties").flat_map(members) {
            by_name.entry(name).or_default().push(schema);
        }
        let property = |(name, schemas): (&str, Vec<&'a Value>)| {
            let merged = self.merged(Merged::default(), &schemas);
            Property {
                name: name.to_owned(),
                is_required: required.contains(name),
                is_read_only: merged.any("readOnly"),
                is_write_only: merged.any("writeOnly"),
                is_deprecated: merged.any("deprecated"),
                has_default: merged
                    .parts
                    .iter()
                    .any(|part| part.get("default").is_some()),
                shape: self.id_of(merged),
            }
        };
        by_name.into_iter().map(property).collect()
    }
}

fn address(value: &Value) -> usize {
    std::ptr::from_ref(value).addr()
}

fn constrains(keyword: &str) -> bool {
    let others = "type enum const oneOf anyOf required pattern format nullable x-nullable readOnly writeOnly deprecated default \
        exclusiveMinimum exclusiveMaximum unevaluatedProperties";
    WITH_SCHEMAS.contains(&keyword)
        || Bound::KEYWORDS.contains(&keyword)
        || others.split(' ').any(|other| other == keyword)
}

impl<'a> Merged<'a> {
    fn each(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    fn any(&self, keyword: &'static str) -> bool {
        self.each(keyword).any(|value| *value == true)
    }

    fn next_choice(&self) -> Option<&'a Value> {
        let is_open = |list: &&Value| {
            !one_or_many(list).is_empty()
                && !self
                    .chosen
                    .iter()
                    .any(|chosen| std::ptr::eq(*chosen, *list))
        };
        self.each("oneOf").chain(self.each("anyOf")).find(is_open)
    }

    fn values(&self) -> Option<Vec<&'a Value>> {
        let lists = self
            .each("enum")
            .map(one_or_many)
            .chain(self.each("const").map(std::slice::from_ref));
        let common = |kept: Vec<&'a Value>, list: Vec<&'a Value>| {
            let listed: HashSet<String> = list.into_iter().map(as_json).collect();
            kept.into_iter()
                .filter(|value| listed.contains(&as_json(value)))
                .collect()
        };
        lists.map(|list| list.iter().collect()).reduce(common)
    }

    /// Many leave out a type that their other keywords make plain, and adding it later changes nothing.
    fn types(&self, values: Option<&[&Value]>) -> Types {
        let of_list = |list: &Value| {
            one_or_many(list)
                .iter()
                .map(|name| Types::named(&json_value::plain(name)))
                .fold(Types::NONE, Types::or)
        };
        let has = |keyword| self.each(keyword).next().is_some();
        match (self.each("type").map(of_list).reduce(Types::and), values) {
            _ if self.parts.iter().any(|part| **part == false) => Types::NONE,
            (Some(types), _) => types,
            (None, Some(values)) => values
                .iter()
                .map(|value| Types::of(value))
                .fold(Types::NONE, Types::or),
            (None, None) if has("properties") || has("additionalProperties") => Types::OBJECT,
            (None, None) if has("items") || has("prefixItems") => Types::ARRAY,
            (None, None) => Types::ALL,
        }
    }
}

fn bounds(schema: &Value, types: Types) -> Vec<Bound> {
    let bound = |keyword: &str, limit: f64, is_exclusive: bool| {
        let is_whole = types.and(Types::NUMBER) == Types::INTEGER && is_exclusive;
        let limit = match keyword {
            "minimum" if is_whole => limit.floor() + 1.0,
            "maximum" if is_whole => limit.ceil() - 1.0,
            _ => limit,
        };
        let says_nothing = limit <= 0.0
            && !matches!(keyword, "minimum" | "maximum")
            && !keyword.starts_with("max");
        (!says_nothing).then(|| Bound {
            keyword: keyword.to_owned(),
            limit,
            is_exclusive: is_exclusive && !is_whole,
        })
    };
    let mut bounds = Vec::new();
    for keyword in Bound::KEYWORDS {
        // Before 3.1 it is a flag beside the bound, and since then a bound of its own.
        let exclusive = match keyword {
            "minimum" => &schema["exclusiveMinimum"],
            "maximum" => &schema["exclusiveMaximum"],
            _ => &Value::Null,
        };
        let limit = schema[keyword]
            .as_f64()
            .or((schema[keyword] == true).then_some(1.0));
        bounds.extend(limit.and_then(|limit| bound(keyword, limit, *exclusive == true)));
        bounds.extend(
            exclusive
                .as_f64()
                .and_then(|limit| bound(keyword, limit, true)),
        );
    }
    bounds
}
