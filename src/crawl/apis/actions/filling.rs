//! A step of an action as a request: its placeholders filled, and its token where the site wants it.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Captures;
use reqwest::Method;
use serde_json::Value;

use crate::crawl::Scope;
use crate::expectations::requests::{PLACEHOLDER, Step, TokenPlace};
use crate::fetch::{Read, Request};
use crate::util::json_value;
use crate::util::limits::PAGE_BYTES;

/// A value comes from the site, and must stay one path segment.
const IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const LONGEST: usize = 2_000;

/// What a record's answers have given for the placeholders.
#[derive(Clone, Default)]
pub struct Values(BTreeMap<String, Option<Value>>);

impl Values {
    pub fn with_id(id: &str) -> Self {
        Self([("id".into(), Some(id.into()))].into())
    }

    /// `answer` is null if none came.
    pub fn capture(&mut self, step: &Step, answer: &Value) {
        // An empty value or a dot segment would turn an undo into a request for the whole collection.
        let is_usable = |value: &&Value| {
            let text = json_value::plain(value);
            (value.is_string() || value.is_number())
                && !text.trim_matches('.').is_empty()
                && text.len() <= LONGEST
                && !text.contains(char::is_control)
        };
        self.0.extend(step.captures.iter().map(|(name, pointer)| {
            (
                name.clone(),
                answer.pointer(pointer).filter(is_usable).cloned(),
            )
        }));
    }

    /// The error names a placeholder that its answer did not fill.
    fn fill(&self, text: &str, escape: fn(&str) -> String) -> Result<String, String> {
        let mut unfilled = None;
        let filled = PLACEHOLDER.replace_all(text, |found: &Captures| {
            match found.get(2).and_then(|name| self.0.get(name.as_str())) {
                Some(Some(value)) => escape(&json_value::plain(value)),
                Some(None) => unfilled.insert(found[0].to_owned()).clone(),
                None => found
                    .get(1)
                    .map_or(&found[0], |literal| literal.as_str())
                    .to_owned(),
            }
        });
        unfilled.map_or(Ok(filled.into_owned()), |name| {
            Err(format!("no earlier answer has filled `{name}`"))
        })
    }

    /// A string that is one captured number becomes that number. An id was always sent as text.
    fn fill_json(&self, template: &Value) -> Result<Value, String> {
        Ok(match template {
            Value::String(text) => {
                let name = text
                    .strip_prefix('{')
                    .and_then(|rest| rest.strip_suffix('}'));
                match name.and_then(|name| self.0.get(name)) {
                    Some(Some(value)) => value.clone(),
                    _ => self.fill(text, str::to_owned)?.into(),
                }
            }
            Value::Array(items) => items
                .iter()
                .map(|item| self.fill_json(item))
                .collect::<Result<_, _>>()?,
            Value::Object(members) => {
                let member = |(name, value): (&String, &Value)| {
                    Ok((self.fill(name, str::to_owned)?, self.fill_json(value)?))
                };
                Value::Object(members.iter().map(member).collect::<Result<_, String>>()?)
            }
            other => other.clone(),
        })
    }

    pub fn path(&self, step: &Step) -> Result<String, String> {
        self.fill(&step.path, |value| {
            utf8_percent_encode(value, IN_A_PATH).to_string()
        })
    }

    pub fn request(&self, scope: &Scope, step: &Step) -> Result<Request, String> {
        let mut request = Request {
            method: Method::from_bytes(step.method.as_bytes()).unwrap_or_default(),
            probe: true,
            ..Request::get(scope.with_query(&self.path(step)?), Read::Whole(PAGE_BYTES))
                .with_header("accept", "application/json, application/problem+json")
        };
        if let Some(json) = &step.json {
            request.body = Some(self.fill_json(json)?.to_string());
            request = request.with_header("content-type", "application/json");
        }
        if let Some(fields) = &step.form {
            let mut form = url::form_urlencoded::Serializer::new(String::new());
            for (name, value) in fields {
                form.append_pair(name, &self.fill(value, str::to_owned)?);
            }
            request.body = Some(form.finish());
            request = request.with_header("content-type", "application/x-www-form-urlencoded");
        }
        for (name, value) in &step.headers {
            request = request.with_header(name.clone(), self.fill(value, str::to_owned)?);
        }
        Ok(request)
    }
}

pub fn with_token(mut request: Request, place: &TokenPlace, token: &str) -> Request {
    match place {
        TokenPlace::Bearer => request.with_header("authorization", format!("Bearer {token}")),
        TokenPlace::Header(name) => request.with_header(name.clone(), token),
        TokenPlace::Query(name) => {
            request.url.query_pairs_mut().append_pair(name, token);
            request
        }
    }
}
