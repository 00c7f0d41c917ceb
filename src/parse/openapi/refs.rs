//! `$ref`s: following them inside a document, and bundling the files that they name.

use serde_json::Value;
use url::Url;

/// The member under which other files are placed in the main document.
const BUNDLE_KEY: &str = "x-readygate-bundled";
const MAX_CHAIN: usize = 32;

/// What a value refers to; null for a reference that is broken, cyclic or not followed.
pub fn resolve<'a>(document: &'a Value, mut value: &'a Value) -> &'a Value {
    for _ in 0..MAX_CHAIN {
        let Some(reference) = value["$ref"].as_str() else {
            return value;
        };
        let pointer = reference
            .strip_prefix('#')
            .map(|pointer| percent_encoding::percent_decode_str(pointer).decode_utf8_lossy());
        value = pointer
            .and_then(|pointer| document.pointer(&pointer))
            .unwrap_or(&Value::Null);
    }
    &Value::Null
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

    /// The one document, and how many of the files that it names are not in it.
    pub fn finish(mut self) -> (Value, usize) {
        let unread = self.named.len() - self.added.iter().filter(|file| !file.is_null()).count();
        if let Some(members) = self.document.as_object_mut() {
            members.insert(BUNDLE_KEY.into(), Value::Array(self.added));
        }
        (self.document, unread)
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
        if file.is_empty() && *base == self.url || self.named.len() > 1_000 {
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
