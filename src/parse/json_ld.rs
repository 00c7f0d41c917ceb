//! What a page's JSON-LD blocks say, without expanding them or fetching a context.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::json::{self, Unreadable};
use crate::util::json_value::{self, filled, one_or_many};
use crate::util::limits::{URL_BYTES, VALUES_PER_PAGE};
use crate::util::text::excerpt;
use crate::web::address::names_a_build;
use crate::web::schema_org;

#[derive(Clone, Debug, Default)]
pub struct JsonLd {
    pub blocks: usize,
    /// The line of the first block.
    pub line: Option<u32>,
    pub unreadable: Vec<BadBlock>,
    pub schema_org_context: bool,
    /// The first context that is not schema.org.
    pub other_context: Option<String>,
    /// Top-level and `@graph` nodes, bare references aside.
    pub typed_nodes: usize,
    pub untyped_nodes: usize,
    pub types: BTreeSet<String>,
    /// Those of the top-level and `@graph` nodes, and of their main entities.
    pub main_types: BTreeSet<String>,
    pub same_as: BTreeSet<String>,
    /// The first address of a node that is on a private host or one deployment's.
    pub build_address: Option<String>,
    /// As written.
    pub prices: BTreeSet<String>,
    pub currencies: BTreeSet<String>,
    /// Such as `InStock`.
    pub availability: BTreeSet<String>,
    pub defined_terms: Vec<String>,
    pub article: Option<Article>,
}

/// What is kept of each page of a crawl. A set would take ten times the room of these sorted lists.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Summary {
    pub blocks: usize,
    pub line: Option<u32>,
    pub unreadable: Box<[BadBlock]>,
    pub types: Box<[String]>,
    pub main_types: Box<[String]>,
    pub build_address: Option<String>,
    pub article: Option<Article>,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct BadBlock {
    pub line: u32,
    pub why: Unreadable,
    /// The first `@type` in its text.
    pub class: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Article {
    pub author: bool,
    pub date: bool,
    pub citation: bool,
}

impl JsonLd {
    pub fn parsed(&self) -> usize {
        self.blocks - self.unreadable.len()
    }

    pub fn summary(&self) -> Summary {
        Summary {
            blocks: self.blocks,
            line: self.line,
            unreadable: self.unreadable.iter().cloned().collect(),
            types: self.types.iter().cloned().collect(),
            main_types: self.main_types.iter().cloned().collect(),
            build_address: self.build_address.clone(),
            article: self.article,
        }
    }

    pub fn add_block(&mut self, text: &str, line: u32) {
        self.blocks += 1;
        self.line.get_or_insert(line);
        let why = match json::from_text(text) {
            Ok(value @ (Value::Object(_) | Value::Array(_))) => {
                self.read_top_level(&value);
                return self.read_nested(&value);
            }
            Ok(_) => Unreadable::Malformed("it is neither an object nor an array".into()),
            Err(Unreadable::Malformed(why)) => {
                Unreadable::Malformed(likely_cause(text).map_or(why, str::to_owned))
            }
            Err(limit) => limit,
        };
        self.unreadable.push(BadBlock {
            line,
            why,
            class: first_type(text),
        });
    }

    fn read_top_level(&mut self, value: &Value) {
        for node in one_or_many(value).iter().filter_map(Value::as_object) {
            let is_wrapper_or_reference = node
                .keys()
                .all(|key| matches!(key.as_str(), "@context" | "@id" | "@graph"));
            if types_of(node).next().is_some() {
                self.typed_nodes += 1;
            } else if !is_wrapper_or_reference {
                self.untyped_nodes += 1;
            }
            for main in [node]
                .into_iter()
                .chain(node.get("mainEntity").and_then(Value::as_object))
            {
                types_of(main).for_each(|class| keep(&mut self.main_types, class));
                self.read_article(main);
            }
            node.get("@graph")
                .into_iter()
                .for_each(|graph| self.read_top_level(graph));
        }
    }

    fn read_article(&mut self, node: &Map<String, Value>) {
        if types_of(node).any(|class| schema_org::is_a(class, "Article")) {
            let is_set = |value: &Value| {
                one_or_many(value)
                    .iter()
                    .any(|one| one.is_object() || filled(one).is_some())
            };
            let has = |names: [&str; 2]| {
                node.iter()
                    .any(|(key, value)| names.contains(&local_name(key)) && is_set(value))
            };
            let article = self.article.get_or_insert_default();
            article.author |= has(["author", "creator"]);
            article.date |= has(["datePublished", "dateModified"]);
            article.citation |= has(["citation", "isBasedOn"]);
        }
    }

    fn read_nested(&mut self, value: &Value) {
        let Value::Object(node) = value else {
            return value
                .as_array()
                .into_iter()
                .flatten()
                .for_each(|member| self.read_nested(member));
        };
        for class in types_of(node) {
            keep(&mut self.types, class);
            if class == "DefinedTerm" && self.defined_terms.len() < VALUES_PER_PAGE {
                self.defined_terms
                    .extend(node.get("name").and_then(filled).map(str::to_owned));
            }
        }
        for (key, member) in node {
            let literals = one_or_many(member)
                .iter()
                .map(|one| one.get("@id").or_else(|| one.get("@value")).unwrap_or(one));
            match local_name(key) {
                "@context" => {
                    self.read_context(member);
                    continue;
                }
                // An empty string is a template's unfilled slot, like null.
                "sameAs" => literals
                    .filter_map(filled)
                    .for_each(|url| keep(&mut self.same_as, url)),
                "@id" | "url" | "item" | "mainEntityOfPage" if self.build_address.is_none() => {
                    let mut addresses = literals.filter_map(filled);
                    self.build_address = addresses
                        .find(|url| names_a_build(url))
                        .map(|url| excerpt(url, URL_BYTES));
                }
                "priceCurrency" => literals
                    .filter_map(filled)
                    .for_each(|code| keep(&mut self.currencies, &code.trim().to_ascii_uppercase())),
                "availability" => literals
                    .filter_map(filled)
                    .for_each(|state| keep(&mut self.availability, local_name(state))),
                "price" | "lowPrice" => {
                    literals
                        .filter(|one| one.is_number() || one.is_string())
                        .for_each(|price| keep(&mut self.prices, &json_value::plain(price)));
                }
                _ => {}
            }
            self.read_nested(member);
        }
    }

    fn read_context(&mut self, context: &Value) {
        for entry in one_or_many(context) {
            let definitions = json_value::members(entry)
                .map(|(_, definition)| definition.get("@id").unwrap_or(definition));
            for iri in definitions.chain([entry]).filter_map(Value::as_str) {
                if after_schema_org(iri).is_some() {
                    self.schema_org_context = true;
                } else {
                    self.other_context.get_or_insert_with(|| excerpt(iri, 200));
                }
            }
        }
    }
}

fn keep(kept: &mut BTreeSet<String>, value: &str) {
    if kept.len() < VALUES_PER_PAGE && !kept.contains(value) {
        kept.insert(value.chars().take(500).collect());
    }
}

fn types_of(node: &Map<String, Value>) -> impl Iterator<Item = &str> {
    node.get("@type")
        .into_iter()
        .flat_map(one_or_many)
        .filter_map(filled)
        .map(local_name)
}

/// What follows the host in an IRI on schema.org itself.
fn after_schema_org(iri: &str) -> Option<&str> {
    let (scheme, rest) = iri.trim().split_once("://")?;
    let (host, path) = rest.split_once(['/', '#']).unwrap_or((rest, ""));
    let is =
        |text: &str, names: [&str; 2]| names.iter().any(|name| text.eq_ignore_ascii_case(name));
    (is(scheme, ["http", "https"]) && is(host, ["schema.org", "www.schema.org"])).then_some(path)
}

fn local_name(term: &str) -> &str {
    after_schema_org(term)
        .or_else(|| term.strip_prefix("schema:"))
        .unwrap_or(term)
}

/// The first word after `@type` in text that does not parse. A class starts with a capital, and an entity does not.
fn first_type(text: &str) -> Option<String> {
    let (_, rest) = text.split_once("@type")?;
    let mut words = rest.split(|c: char| !c.is_ascii_alphanumeric());
    words
        .find(|word| word.starts_with(|c: char| c.is_ascii_uppercase()))
        .map(|word| excerpt(word, 100))
}

fn likely_cause(text: &str) -> Option<&'static str> {
    let text = text.trim();
    let after_brackets =
        text.trim_start_matches(|c: char| matches!(c, '{' | '[') || c.is_whitespace());
    if text.is_empty() {
        Some("it is empty")
    } else if ["&quot;", "&#34;", "&#034;", "&#x22;"]
        .iter()
        .any(|entity| after_brackets.starts_with(entity))
    {
        Some("it is HTML-escaped, and entities are not decoded inside a script")
    } else if ["<!--", "<![CDATA[", "//", "/*"]
        .iter()
        .any(|wrapper| text.starts_with(wrapper))
    {
        Some("it is wrapped in a comment or a CDATA section")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_are_found_at_any_depth_and_a_bad_block_is_named_by_its_own() {
        let mut data = JsonLd::default();
        data.add_block(r#"{"@graph":[{"@type":"schema:Product","offers":{"@type":"https://schema.org/Offer","price":4}}]}"#, 1);
        data.add_block("{&quot;@type&quot;:&quot;Person&quot;}", 2);
        assert_eq!(Vec::from_iter(&data.types), ["Offer", "Product"]);
        assert_eq!(
            (data.parsed(), data.unreadable[0].class.as_deref()),
            (1, Some("Person"))
        );
    }
}
