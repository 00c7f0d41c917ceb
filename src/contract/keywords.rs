//! The keywords of a schema that shapes do not model. Each is kept as a digest, so that no change of one passes in silence.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashMap;
use serde_json::Value;

use super::shape::{Keyword, as_json};
use crate::util::digest::short_id;
use crate::util::json_value::{members, referred_to};
use crate::util::text::excerpt;

/// A digest follows so many references. Those beyond count by their names.
const REFERENCES: usize = 200;
/// They say nothing of values. The last are those of a Swagger 2 parameter, which is its own schema.
const PROSE: [&str; 23] = [
    "title",
    "description",
    "summary",
    "example",
    "examples",
    "externalDocs",
    "xml",
    "$comment",
    "$id",
    "id",
    "$schema",
    "$anchor",
    "$defs",
    "definitions",
    "components",
    "markdownDescription",
    "enumNames",
    "name",
    "in",
    "collectionFormat",
    "allowEmptyValue",
    "style",
    "explode",
];
/// Their members are named by the description's author, and may be called as a keyword is.
const WITH_NAMES: [&str; 6] = [
    "properties",
    "patternProperties",
    "dependentSchemas",
    "dependentRequired",
    "dependencies",
    "mapping",
];
const WITH_VALUES: [&str; 4] = ["default", "const", "enum", "x-extensible-enum"];

pub fn is_prose(keyword: &str) -> bool {
    PROSE.contains(&keyword)
        || keyword.starts_with("x-") && !matches!(keyword, "x-extensible-enum" | "x-nullable")
}

/// A schema's text without its prose, and the references in it.
#[derive(Default)]
struct Outline<'a> {
    text: String,
    references: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    /// The parser has limited the depth.
    fn add(&mut self, keyword: &str, value: &'a Value) {
        self.text += keyword;
        self.text.push('(');
        match value {
            _ if WITH_VALUES.contains(&keyword) => self.text += &as_json(value),
            Value::String(reference) if keyword == "$ref" => self.references.push(reference),
            Value::Array(items) => items.iter().for_each(|item| self.add("", item)),
            Value::Object(_) => {
                let mut sorted: Vec<_> = members(value).collect();
                sorted.sort_by_key(|(name, _)| *name);
                for (name, member) in sorted {
                    if WITH_NAMES.contains(&keyword) {
                        self.text += name;
                        self.add("", member);
                    } else if !is_prose(name) {
                        self.add(name, member);
                    }
                }
            }
            other => self.text += &as_json(other),
        }
        self.text.push(')');
    }

    fn of(keyword: &str, value: &'a Value) -> Self {
        let mut outline = Self::default();
        outline.add(keyword, value);
        Self {
            text: short_id([outline.text.as_str()]),
            ..outline
        }
    }
}

#[derive(Default)]
pub struct Digests<'a> {
    /// By the address of each value.
    outlines: HashMap<usize, Rc<Outline<'a>>>,
}

impl<'a> Digests<'a> {
    /// A schema that is only renamed leaves it as it is.
    pub fn keyword(&mut self, document: &'a Value, name: &str, value: &'a Value) -> Keyword {
        let mut outline = |keyword: &str, value: &'a Value| {
            self.outlines
                .entry(std::ptr::from_ref(value).addr())
                .or_insert_with(|| Outline::of(keyword, value).into())
                .clone()
        };
        let (mut outlines, mut seen, mut text) = (
            vec![outline(name, value)],
            Vec::<&str>::new(),
            String::new(),
        );
        let mut beyond = BTreeSet::new();
        while let Some(next) = outlines.pop() {
            text += &next.text;
            for &reference in &next.references {
                match seen.iter().position(|known| *known == reference) {
                    Some(place) => text += &format!(" {place} "),
                    None if seen.len() >= REFERENCES => drop(beyond.insert(reference)),
                    None => {
                        seen.push(reference);
                        outlines.extend(
                            referred_to(document, reference).map(|schema| outline("", schema)),
                        );
                    }
                }
            }
        }
        Keyword {
            name: excerpt(name, 100),
            digest: short_id(beyond.into_iter().chain([text.as_str()])),
            is_beyond_the_limit: false,
        }
    }
}
