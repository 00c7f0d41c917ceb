//! `$ref`s: following them inside a document, and bundling the files that they name.

use std::collections::BTreeSet;

use serde_json::Value;
use url::Url;

use crate::util::json_value::referred_to;
use crate::util::limits::API_DESCRIPTION_FILES;

/// The member under which other files are placed in the main document.
const BUNDLE_KEY: &str = "x-readygate-bundled";
const MAX_CHAIN: usize = 32;

/// What a value refers to; null for a reference that is broken, cyclic or not followed.
pub fn resolve<'a>(document: &'a Value, mut value: &'a Value) -> &'a Value {
    for _ in 0..MAX_CHAIN {
        let Some(reference) = value["$ref"].as_str() else {
            return value;
        };
        value = referred_to(document, reference).unwrap_or(&Value::Null);
    }
    &Value::Null
}

/// The references that name nothing, as they were written. Those into a file that was not read are not among them.
pub fn dangling(document: &Value, files: &[Url]) -> BTreeSet<String> {
    let (mut references, mut waiting) = (BTreeSet::new(), vec![document]);
    while let Some(value) = waiting.pop() {
        references.extend(
            value["$ref"]
                .as_str()
                .filter(|reference| reference.starts_with("#/")),
        );
        waiting.extend(value.as_array().into_iter().flatten());
        let members = value.as_object().into_iter().flatten();
        waiting.extend(
            members
                .filter(|(key, _)| !holds_data(key))
                .map(|(_, member)| member),
        );
    }
    let as_written = |reference: &str| {
        let Some(bundled) = reference.strip_prefix(&format!("#/{BUNDLE_KEY}/")) else {
            return Some(reference.to_owned());
        };
        let (place, pointer) = bundled.split_once('/')?;
        let place: usize = place.parse().ok()?;
        let name = files.get(place)?.path_segments()?.next_back()?;
        (!document[BUNDLE_KEY][place].is_null()).then(|| format!("{name}#/{pointer}"))
    };
    references
        .into_iter()
        .filter(|reference| referred_to(document, reference).is_none())
        .filter_map(as_written)
        .collect()
}

/// A `$ref` in a sample or an extension is no reference.
fn holds_data(key: &str) -> bool {
    matches!(key, "example" | "value" | "dataValue" | "const" | "enum")
        || key.starts_with("x-") && key != BUNDLE_KEY
}

/// A description together with the other files that it refers to.
pub struct Bundle {
    url: Url,
    document: Value,
    /// Every other file that is named, in the order in which they are to be added.
    named: Vec<Url>,
    added: Vec<Value>,
}

impl Bundle {
    pub fn new(url: Url, mut document: Value) -> Self {
        let mut bundle = Self {
            url: url.clone(),
            document: Value::Null,
            named: Vec::new(),
            added: Vec::new(),
        };
        bundle.make_local(&mut document, &url);
        Self { document, ..bundle }
    }

    pub fn next_file(&self) -> Option<Url> {
        self.named.get(self.added.len()).cloned()
    }

    /// Adds the file that [`Self::next_file`] named; null if it was not read.
    pub fn add(&mut self, url: &Url, mut file: Value) {
        self.make_local(&mut file, url);
        self.added.push(file);
    }

    /// The one document, the files that it names, and how many of those are not in it.
    pub fn finish(mut self) -> (Value, Vec<Url>, usize) {
        let unread = self.named.len() - self.added.iter().filter(|file| !file.is_null()).count();
        if let Some(members) = self.document.as_object_mut() {
            members.insert(BUNDLE_KEY.into(), Value::Array(self.added));
        }
        (self.document, self.named, unread)
    }

    fn make_local(&mut self, value: &mut Value, base: &Url) {
        match value {
            Value::Array(members) => members
                .iter_mut()
                .for_each(|member| self.make_local(member, base)),
            Value::Object(members) => {
                for (key, member) in members {
                    match member {
                        Value::String(reference) if key == "$ref" => self.rewrite(reference, base),
                        other => self.make_local(other, base),
                    }
                }
            }
            _ => {}
        }
    }

    fn rewrite(&mut self, reference: &mut String, base: &Url) {
        let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        if file.is_empty() && *base == self.url || self.named.len() > API_DESCRIPTION_FILES {
            return;
        }
        let Ok(file) = base.join(file) else { return };
        *reference = if file == self.url {
            format!("#{pointer}")
        } else {
            let place = self
                .named
                .iter()
                .position(|named| *named == file)
                .unwrap_or_else(|| {
                    self.named.push(file);
                    self.named.len() - 1
                });
            format!("#/{BUNDLE_KEY}/{place}{pointer}")
        };
    }
}
