//! A JSON schema with its references followed, its `allOf`s merged, and its prose left out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::util::redaction::SiteText;
use crate::util::redaction::site_text::{Edit, site_text};
use crate::util::serialization::is_default;
use crate::util::text::Voice;
use serde_json::Value;

/// A place among the shapes of one description. 0 is any value at all.
pub type ShapeId = u32;

/// JSON types, a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String", into = "String")]
pub struct Types(u8);

impl From<Types> for String {
    fn from(types: Types) -> Self {
        types.names().join(" ")
    }
}

impl From<String> for Types {
    fn from(names: String) -> Self {
        names
            .split_whitespace()
            .map(Self::named)
            .fold(Self::NONE, Self::or)
    }
}

impl Types {
    pub const NONE: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    /// The integers, and the rest.
    pub const NUMBER: Self = Self(4 | 8);
    pub const STRING: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const OBJECT: Self = Self(64);
    pub const ALL: Self = Self(127);
    const NAMED: [(&str, Self); 7] = [
        ("string", Self::STRING),
        ("number", Self::NUMBER),
        ("integer", Self::INTEGER),
        ("boolean", Self::BOOLEAN),
        ("array", Self::ARRAY),
        ("object", Self::OBJECT),
        ("null", Self::NULL),
    ];

    /// A name that is none of JSON's rules nothing out.
    pub fn named(name: &str) -> Self {
        let name = if name == "file" { "string" } else { name };
        Self::NAMED
            .into_iter()
            .find(|(known, _)| *known == name)
            .map_or(Self::ALL, |(_, types)| types)
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number)
                if number.as_f64().is_some_and(|number| number.fract() == 0.0) =>
            {
                Self::INTEGER
            }
            Value::Number(_) => Self::NUMBER,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    pub fn names(self) -> Vec<&'static str> {
        let is_named =
            |types: Self| self.has(types) && !(types == Self::INTEGER && self.has(Self::NUMBER));
        Self::NAMED
            .into_iter()
            .filter(|(_, types)| is_named(*types))
            .map(|(name, _)| name)
            .collect()
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn each(self) -> impl Iterator<Item = Self> {
        self.names().into_iter().map(Self::named)
    }
}

impl Default for Types {
    fn default() -> Self {
        Self::ALL
    }
}

impl std::fmt::Display for Types {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::ALL => formatter.write_str("any type"),
            Self::NONE => formatter.write_str("nothing"),
            _ => formatter.write_str(&self.names().join(" or ")),
        }
    }
}

/// It has either alternatives or the rest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shape {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<ShapeId>,
    /// A reference in it leads nowhere.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_unknown: bool,
    /// With spaces between them. Absent for any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub types: Types,
    /// Each as JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bounds: Vec<Bound>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub patterns: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// Sorted by name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<Property>,
    /// It takes no other properties.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_closed: bool,
    /// Of any other property.
    #[serde(default, skip_serializing_if = "is_default")]
    pub others: ShapeId,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub first_items: Vec<ShapeId>,
    /// Of the items after those.
    #[serde(default, skip_serializing_if = "is_default")]
    pub items: ShapeId,
    /// The name by which the description refers to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Every other keyword that it has, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_keywords: Vec<Keyword>,
}

/// A keyword whose meaning is not worked out, so that any change of it is told.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Keyword {
    pub name: String,
    /// Of its value without prose, and of the schemas that it refers to.
    pub digest: String,
    /// It would be worked out, if its schema were not so large.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_beyond_the_limit: bool,
}

site_text! { Keyword { site: [name] none: [digest, is_beyond_the_limit] } }

site_text! { Shape {
    site: [name, other_keywords, values, patterns, format, properties]
    none: [alternatives, is_unknown, types, bounds, is_closed, others, first_items, items]
    then: Self::sort
} }

impl Shape {
    fn sort(&mut self) {
        self.values.iter_mut().for_each(|values| values.sort());
        self.properties.sort_by(|a, b| a.name.cmp(&b.name));
    }

    pub fn property(&self, name: &str) -> Option<&Property> {
        let place = self
            .properties
            .binary_search_by(|property| property.name.as_str().cmp(name));
        self.properties.get(place.ok()?)
    }

    pub fn item(&self, place: usize) -> ShapeId {
        self.first_items.get(place).copied().unwrap_or(self.items)
    }

    pub fn lists(&self, value: &str) -> bool {
        self.values.as_ref().is_none_or(|values| {
            values
                .binary_search_by(|listed| listed.as_str().cmp(value))
                .is_ok()
        })
    }

    pub fn bounds_on(&self, types: Types) -> impl Iterator<Item = &Bound> {
        self.bounds
            .iter()
            .filter(move |bound| bound.applies_to().and(types) != Types::NONE)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Property {
    pub name: String,
    pub shape: ShapeId,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_required: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_read_only: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_write_only: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_deprecated: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_default: bool,
}

site_text! { Property {
    site: [name]
    none: [shape, is_required, is_read_only, is_write_only, is_deprecated, has_default]
} }

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Bound {
    /// One of [`Self::KEYWORDS`].
    pub keyword: String,
    /// 1 for `uniqueItems`.
    pub limit: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_exclusive: bool,
}

impl Bound {
    pub const KEYWORDS: [&str; 10] = [
        "minimum",
        "maximum",
        "multipleOf",
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "uniqueItems",
        "minProperties",
        "maxProperties",
    ];

    fn applies_to(&self) -> Types {
        let endings = [
            ("Length", Types::STRING),
            ("Items", Types::ARRAY),
            ("Properties", Types::OBJECT),
        ];
        endings
            .into_iter()
            .find(|(ending, _)| self.keyword.ends_with(ending))
            .map_or(Types::NUMBER, |(_, types)| types)
    }

    /// Whether a value of this size, length or count meets it.
    pub fn admits(&self, measure: f64) -> bool {
        let is_at_the_limit = measure == self.limit && !self.is_exclusive;
        match self.keyword.as_str() {
            "uniqueItems" => true,
            "multipleOf" => ((measure / self.limit).round() - measure / self.limit).abs() < 1e-9,
            keyword if keyword.starts_with("min") => measure > self.limit || is_at_the_limit,
            _ => measure < self.limit || is_at_the_limit,
        }
    }

    /// Whether all that meets `other` meets this one too.
    pub fn follows_from(&self, other: &Self) -> bool {
        self.keyword == other.keyword
            && (self.admits(other.limit) || self.limit == other.limit && other.is_exclusive)
    }
}

impl std::fmt::Display for Bound {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.keyword.as_str(), self.is_exclusive) {
            ("uniqueItems", _) => write!(formatter, "`uniqueItems`"),
            (keyword, true) => write!(formatter, "an exclusive `{keyword}` of {}", self.limit),
            (keyword, false) => write!(formatter, "a `{keyword}` of {}", self.limit),
        }
    }
}

/// All the shapes of one description. They may refer to each other in cycles.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Shapes(pub Vec<Shape>);

static UNKNOWN: std::sync::LazyLock<Shape> = std::sync::LazyLock::new(|| Shape {
    is_unknown: true,
    ..Shape::default()
});

impl SiteText for Shapes {
    fn edit_site_text(&mut self, voice: Voice, edit: Edit) {
        self.0.edit_site_text(voice, edit);
    }
}

impl Shapes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// No description has this many.
    pub const UNKNOWN: ShapeId = ShapeId::MAX;
    /// Beyond this many alternatives, a shape is not compared.
    const LEAVES: usize = 1_000;

    pub fn get(&self, id: ShapeId) -> &Shape {
        self.0.get(id as usize).unwrap_or(&UNKNOWN)
    }

    /// Itself and its alternatives, as far as they have alternatives.
    pub fn unions(&self, id: ShapeId) -> Vec<&Shape> {
        let (mut unions, mut waiting, mut seen) =
            (Vec::new(), vec![id], foldhash::HashSet::default());
        while let Some(id) = waiting.pop().filter(|_| seen.len() <= Self::LEAVES) {
            let shape = self.get(id);
            if !shape.alternatives.is_empty() && seen.insert(id) {
                unions.push(shape);
                waiting.extend(&shape.alternatives);
            }
        }
        unions
    }

    /// Its alternatives and theirs, down to those that have none.
    pub fn leaves(&self, id: ShapeId) -> Vec<ShapeId> {
        if self.get(id).alternatives.is_empty() {
            return vec![id];
        }
        let (mut leaves, mut waiting, mut seen) =
            (Vec::new(), vec![id], foldhash::HashSet::default());
        while let Some(id) = waiting.pop() {
            match &self.get(id).alternatives[..] {
                _ if seen.len() > Self::LEAVES => return vec![Self::UNKNOWN],
                _ if !seen.insert(id) => {}
                [] => leaves.push(id),
                alternatives => waiting.extend(alternatives.iter().rev()),
            }
        }
        leaves
    }
}

/// The same text for `1` and `1.0`.
pub fn as_json(value: &Value) -> String {
    value
        .as_f64()
        .filter(|_| value.is_f64())
        .map_or_else(|| value.to_string(), |number| number.to_string())
}
