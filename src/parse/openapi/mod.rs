//! What an OpenAPI description (2.0 to 3.1) declares about each operation.

mod examples;
mod refs;

pub use refs::Bundle;

use serde_json::Value;

use self::refs::resolve;
use super::json::{self, Unreadable, filled, members, one_or_many};
use crate::text::excerpt;

pub const NOT_OPENAPI: &str = "it has no `openapi` or `swagger` version";
const METHODS: [&str; 8] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace",
];
const MAX_OPERATIONS: usize = 20_000;
const MAX_EXAMPLES_CHECKED: usize = 1_000;
/// Parameters, responses, media types and properties that are read of one operation. References can multiply them.
const MAX_MEMBERS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Api {
    pub version: String,
    pub operations: Vec<Operation>,
    pub has_webhooks: bool,
    pub has_contact: bool,
    /// Files named by a `$ref` that were not read.
    pub unread_files: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Operation {
    /// In upper case.
    pub method: String,
    pub path: String,
    pub id: String,
    pub documented: bool,
    pub needs_credentials: bool,
    pub scoped: bool,
    pub takes_idempotency_key: bool,
    pub has_dry_run: bool,
    pub answers_created: bool,
    pub has_error_schema: bool,
    pub has_problem_json: bool,
    pub has_body: bool,
    pub body_lacks_schema: bool,
    pub has_example: bool,
    pub example_misfit: Option<String>,
}

impl Operation {
    pub fn name(&self) -> String {
        format!("{} {}", self.method, self.path)
    }

    pub fn mutates(&self) -> bool {
        matches!(self.method.as_str(), "POST" | "PUT" | "PATCH" | "DELETE")
    }
}

/// The document, if it is an OpenAPI description at all.
pub fn document(bytes: &[u8]) -> Result<Value, Unreadable> {
    let document = json::from_json_or_yaml(bytes)?;
    if document["openapi"].is_null() && document["swagger"].is_null() {
        return Err(Unreadable::Malformed(NOT_OPENAPI.into()));
    }
    Ok(document)
}

pub fn read(bundle: Bundle) -> Result<Api, Unreadable> {
    let (document, unread_files) = bundle.finish();
    let mut reader = Reader {
        document: &document,
        examples_left: MAX_EXAMPLES_CHECKED,
    };
    let mut operations = Vec::new();
    for (path, item) in members(&document["paths"]) {
        let item = resolve(&document, item);
        for method in METHODS
            .into_iter()
            .filter(|method| item[method].is_object())
        {
            operations.push(reader.operation(method, path, item));
        }
        if operations.len() > MAX_OPERATIONS {
            return Err(Unreadable::Limit(format!(
                "it has more than the limit of {MAX_OPERATIONS} operations"
            )));
        }
    }
    Ok(Api {
        version: excerpt(
            &json::plain(document.get("openapi").unwrap_or(&document["swagger"])),
            20,
        ),
        operations,
        has_webhooks: members(&document["webhooks"]).next().is_some(),
        has_contact: ["email", "url"]
            .iter()
            .any(|way| filled(&document["info"]["contact"][way]).is_some()),
        unread_files,
    })
}

struct Reader<'a> {
    document: &'a Value,
    examples_left: usize,
}

/// A request or response body in one media type.
struct Body<'a> {
    media_type: &'a str,
    schema: &'a Value,
    examples: Vec<&'a Value>,
}

impl<'a> Reader<'a> {
    fn operation(&mut self, method: &str, path: &str, item: &'a Value) -> Operation {
        let (document, operation) = (self.document, &item[method]);
        let declared = one_or_many(&item["parameters"])
            .iter()
            .chain(one_or_many(&operation["parameters"]));
        let parameters: Vec<&Value> = declared
            .take(MAX_MEMBERS)
            .map(|parameter| resolve(document, parameter))
            .collect();
        let requests = self.bodies(
            parameters
                .iter()
                .find(|parameter| parameter["in"] == "body")
                .unwrap_or(&&operation["requestBody"]),
        );
        let responses = |wanted: fn(&str) -> bool| -> Vec<Body<'a>> {
            members(&operation["responses"])
                .take(MAX_MEMBERS)
                .filter(|(status, _)| wanted(status))
                .flat_map(|(_, response)| self.bodies(response))
                .collect()
        };
        let (successes, errors) = (
            responses(|status| status.starts_with('2')),
            responses(|status| status.starts_with(['4', '5', 'd'])),
        );

        let fields = requests
            .iter()
            .flat_map(|body| self.property_names(body.schema));
        let inputs: Vec<String> = parameters
            .iter()
            .filter_map(|parameter| parameter["name"].as_str())
            .chain(fields)
            .map(letters)
            .collect();
        let requirements = one_or_many(operation.get("security").unwrap_or(&document["security"]));
        let has_problem_json = errors
            .iter()
            .any(|body| body.media_type.starts_with("application/problem+json"));
        let bodies: Vec<&Body> = requests
            .iter()
            .chain(&successes)
            .filter(|body| body.media_type.contains("json") || body.media_type == "*/*")
            .collect();
        Operation {
            method: method.to_ascii_uppercase(),
            path: excerpt(path, 200),
            id: excerpt(operation["operationId"].as_str().unwrap_or_default(), 200),
            documented: [operation, item].iter().any(|owner| {
                filled(&owner["summary"])
                    .or(filled(&owner["description"]))
                    .is_some()
            }),
            // An empty requirement makes credentials optional.
            needs_credentials: !requirements.is_empty()
                && requirements
                    .iter()
                    .all(|requirement| members(requirement).next().is_some())
                || inputs
                    .iter()
                    .any(|name| matches!(name.as_str(), "authorization" | "xapikey")),
            scoped: requirements
                .iter()
                .take(MAX_MEMBERS)
                .flat_map(members)
                .any(|(_, scopes)| !one_or_many(scopes).is_empty()),
            takes_idempotency_key: inputs.iter().any(|name| {
                name.contains("idempoten")
                    || ["paypalrequestid", "repeatabilityrequestid", "clienttoken"]
                        .contains(&name.as_str())
            }),
            has_dry_run: inputs.iter().any(|name| {
                [
                    "dryrun",
                    "validateonly",
                    "preview",
                    "confirm",
                    "quoteid",
                    "autocomplete",
                ]
                .iter()
                .any(|step| name.contains(step))
            }),
            answers_created: !operation["responses"]["201"].is_null(),
            has_error_schema: has_problem_json || errors.iter().any(|body| !body.schema.is_null()),
            has_problem_json,
            has_body: !bodies.is_empty(),
            body_lacks_schema: bodies.iter().any(|body| body.schema.is_null()),
            has_example: bodies.iter().any(|body| {
                !body.examples.is_empty() || self.properties_have_examples(body.schema, 3)
            }),
            example_misfit: bodies.iter().find_map(|body| self.first_misfit(body)),
        }
    }

    /// OpenAPI 3 has a body for each media type, and Swagger 2 has one.
    fn bodies(&self, owner: &'a Value) -> Vec<Body<'a>> {
        let (document, owner) = (self.document, resolve(self.document, owner));
        let body = |media_type: &'a str, holder: &'a Value| {
            let named = members(&holder["examples"])
                .take(MAX_MEMBERS)
                .map(|(_, example)| &resolve(document, example)["value"]);
            let single = [
                &holder["example"],
                &holder["examples"]["application/json"],
                &resolve(document, &holder["schema"])["example"],
            ];
            Body {
                media_type,
                schema: &holder["schema"],
                examples: named
                    .chain(single)
                    .filter(|example| !example.is_null())
                    .collect(),
            }
        };
        match owner.get("schema") {
            Some(_) => vec![body("application/json", owner)],
            None => members(&owner["content"])
                .take(8)
                .map(|(media_type, holder)| body(media_type, holder))
                .collect(),
        }
    }

    /// A schema, and those that it is composed of.
    fn with_parts(&self, schema: &'a Value) -> impl Iterator<Item = &'a Value> + use<'a> {
        let (document, schema) = (self.document, resolve(self.document, schema));
        let parts = ["allOf", "oneOf", "anyOf", "items"]
            .into_iter()
            .flat_map(move |key| one_or_many(&schema[key]));
        std::iter::once(schema).chain(parts.take(8).map(move |part| resolve(document, part)))
    }

    fn property_names(&self, schema: &'a Value) -> Vec<&'a str> {
        self.with_parts(schema)
            .flat_map(|part| members(&part["properties"]))
            .take(MAX_MEMBERS)
            .map(|(name, _)| name.as_str())
            .collect()
    }

    fn properties_have_examples(&self, schema: &'a Value, depth: usize) -> bool {
        let mut properties = self
            .with_parts(schema)
            .flat_map(|part| members(&part["properties"]))
            .take(depth * 4);
        self.with_parts(schema)
            .any(|part| !part["example"].is_null() || !part["examples"].is_null())
            || properties.any(|(_, property)| self.properties_have_examples(property, depth - 1))
    }

    fn first_misfit(&mut self, body: &Body) -> Option<String> {
        body.examples.iter().find_map(|example| {
            self.examples_left = self.examples_left.checked_sub(1)?;
            examples::misfit(self.document, body.schema, example)
        })
    }
}

/// `Idempotency-Key` and `idempotency_key` alike become `idempotencykey`.
fn letters(name: &str) -> String {
    name.chars()
        .take(100)
        .filter(char::is_ascii_alphabetic)
        .map(|c| c.to_ascii_lowercase())
        .collect()
}
