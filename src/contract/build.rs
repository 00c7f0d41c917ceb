//! JSON schemas to shapes, in any dialect from Swagger's to 2020-12.
//!
//! A shape stands for a set of schemas that all hold at once, and each such set is built once. That merges `allOf`,
//! ends at cycles, and takes no recursion.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::keywords::{Digests, is_prose};
use super::shape::as_json;
use super::{Bound, Keyword, Property, Shape, ShapeId, Shapes, Types};
use crate::util::json_value::{self, members, one_or_many};
use crate::util::limits::SHAPES;
use crate::util::text::excerpt;

/// Of one merged schema.
const PARTS: usize = 200;
/// Lists of alternatives that stand side by side multiply. Beyond so many combinations they are not worked out.
const COMBINATIONS: usize = 256;
const WITH_SCHEMAS: [&str; 4] = ["properties", "items", "prefixItems", "additionalProperties"];

/// Schemas that all hold.
#[derive(Clone, Default)]
struct Merged<'a> {
    parts: Vec<&'a Value>,
    /// The lists of alternatives from which one has been taken.
    chosen: Vec<&'a Value>,
    is_unknown: bool,
    /// Of the reference that led to it.
    name: Option<&'a str>,
    /// The schemas that make too many parts.
    too_large: Vec<&'a Value>,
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
    digests: Digests<'a>,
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
            digests: Digests::default(),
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
        let reference = |schema: &&'a Value| match one_or_many(&schema["allOf"]) {
            [only] if schema["properties"].is_null() => only["$ref"].as_str(),
            _ => schema["$ref"].as_str(),
        };
        merged.name = schemas
            .iter()
            .find_map(reference)
            .and_then(|reference| reference.rsplit('/').next())
            .or(merged.name);
        let mut seen: HashSet<usize> = merged.parts.iter().copied().map(address).collect();
        while let Some(schema) = waiting.pop() {
            if seen.len() > PARTS {
                return Merged {
                    is_unknown: true,
                    too_large: [&merged.chosen[..], schemas].concat(),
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
            if *schema == false
                || members(schema).any(|(keyword, _)| {
                    !is_prose(keyword) && !matches!(keyword.as_str(), "$ref" | "allOf")
                })
            {
                merged.parts.push(schema);
            }
        }
        merged
    }

    fn id_of(&mut self, merged: Merged<'a>) -> ShapeId {
        if merged.is_unknown || self.by_parts.len() >= SHAPES {
            let other_keywords = merged
                .too_large
                .iter()
                .map(|schema| self.beyond_the_limit("allOf", schema))
                .collect();
            return self.interned(Shape {
                is_unknown: true,
                other_keywords,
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
            Some(choice) if !merged.has_too_many_combinations() => self.union(merged, choice),
            _ => self.leaf(merged),
        }
    }

    fn beyond_the_limit(&mut self, name: &str, value: &'a Value) -> Keyword {
        Keyword {
            is_beyond_the_limit: true,
            ..self.digests.keyword(self.document, name, value)
        }
    }

    fn other_keywords(&mut self, merged: &Merged<'a>) -> Vec<Keyword> {
        let closed_parts = merged
            .parts
            .iter()
            .filter(|part| {
                part.get("additionalProperties")
                    .is_some_and(|others| *others != true)
            })
            .count();
        let lists = merged
            .each("prefixItems")
            .chain(merged.each("items"))
            .filter(|items| items.is_array())
            .count();
        // Each speaks of its own part alone, which merging the parts hides.
        let depends_on_the_rest = |keyword| merged.each(keyword).next().is_some();
        let is_blurred = |name: &str| match name {
            "items" | "prefixItems" if depends_on_the_rest("unevaluatedItems") => true,
            "additionalProperties" => depends_on_the_rest("unevaluatedProperties"),
            "properties" => {
                closed_parts > 0
                    && merged
                        .each("properties")
                        .chain(merged.each("additionalProperties"))
                        .count()
                        > 2
            }
            "prefixItems" | "items" => {
                lists > 0
                    && merged
                        .parts
                        .iter()
                        .filter(|part| part.get("items").or(part.get("prefixItems")).is_some())
                        .count()
                        > 1
            }
            _ => false,
        };
        let all = merged
            .parts
            .iter()
            .copied()
            .flat_map(members)
            .filter(|(name, value)| {
                !is_prose(name) && !is_modelled(name) && !matches!(name.as_str(), "$ref" | "allOf")
                    || *name == "unevaluatedProperties" && value.is_object()
                    || *name == "default"
                    || is_blurred(name)
            });
        let mut keywords: Vec<Keyword> = all
            .map(|(name, value)| self.digests.keyword(self.document, name, value))
            .collect();
        for list in merged.open_choices() {
            keywords.push(self.beyond_the_limit("oneOf", list));
        }
        keywords.sort();
        keywords.dedup();
        keywords
    }

    /// Whether no value fits two of them, as their types or a property with one value shows.
    fn are_apart(&self, alternatives: &'a [Value]) -> bool {
        let marks = |schema: &'a Value| {
            let merged = self.merged(Merged::default(), &[schema]);
            let values = |merged: &Merged<'a>| {
                Some(
                    merged
                        .values()?
                        .into_iter()
                        .map(as_json)
                        .collect::<BTreeSet<_>>(),
                )
            };
            let required = merged
                .each("required")
                .flat_map(one_or_many)
                .filter_map(Value::as_str);
            let of_property = |name: &'a str| {
                Some((
                    name,
                    values(
                        &self.merged(
                            Merged::default(),
                            &merged
                                .each("properties")
                                .filter_map(|all| all.get(name))
                                .collect::<Vec<_>>(),
                        ),
                    )?,
                ))
            };
            let kinds: BTreeMap<&str, BTreeSet<String>> = required
                .filter_map(of_property)
                .chain(values(&merged).map(|own| ("", own)))
                .collect();
            (merged.types(merged.values().as_deref()), kinds)
        };
        let all: Vec<_> = alternatives.iter().take(COMBINATIONS).map(marks).collect();
        all.iter().enumerate().all(|(place, (types, kinds))| {
            all[..place].iter().all(|(other_types, others)| {
                let shared = types.and(*other_types);
                shared == Types::NONE
                    || kinds.iter().any(|(name, own)| {
                        (name.is_empty() || shared == Types::OBJECT)
                            && others
                                .get(name)
                                .is_some_and(|theirs| own.is_disjoint(theirs))
                    })
            })
        })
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
        // A value that fits two alternatives of `oneOf` is refused, so widening one of them may narrow the whole.
        let is_exclusive = merged.each("oneOf").any(|list| std::ptr::eq(list, choice))
            && merged.each("discriminator").next().is_none()
            && !self.are_apart(all);
        let other_keywords = Vec::from_iter(
            is_exclusive.then(|| self.digests.keyword(self.document, "oneOf", choice)),
        );
        Shape {
            alternatives,
            other_keywords,
            name: merged.name.map(|name| excerpt(name, 200)),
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
                .filter(|schema| schema.is_object() || keyword == "items" && **schema == false)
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
            patterns: texts("pattern")
                .filter(|pattern| !matches!(pattern.as_str(), "" | ".*" | "^.*$"))
                .collect(),
            name: merged.name.map(|name| excerpt(name, 200)),
            other_keywords: self.other_keywords(merged),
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

fn is_modelled(keyword: &str) -> bool {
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
        self.open_choices().next()
    }

    fn has_too_many_combinations(&self) -> bool {
        let lengths = self
            .chosen
            .iter()
            .copied()
            .chain(self.open_choices())
            .map(|list| one_or_many(list).len());
        self.open_choices().count() > 1 && lengths.fold(1, usize::saturating_mul) > COMBINATIONS
    }

    fn open_choices(&self) -> impl Iterator<Item = &'a Value> {
        let is_open = |list: &&Value| {
            !one_or_many(list).is_empty()
                && !self
                    .chosen
                    .iter()
                    .any(|chosen| std::ptr::eq(*chosen, *list))
        };
        self.each("oneOf").chain(self.each("anyOf")).filter(is_open)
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
