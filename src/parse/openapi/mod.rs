//! What an OpenAPI description (2.0 to 3.2) declares about each operation.

mod contract;
mod refs;

pub use refs::Bundle;

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;

use self::refs::resolve;
use super::json::{self, Unreadable};
use crate::contract as model;
use crate::contract::Builder;
use crate::util::json_value::{self, filled, members, one_or_many};
use crate::util::limits::{API_MEMBERS, API_OPERATIONS, URL_BYTES};
use crate::util::text::{byte_pattern, excerpt, with_thousands};

pub const NOT_OPENAPI: &str = "it has no `openapi` or `swagger` version";
static LOOKS_LIKE_ONE: LazyLock<Regex> =
    LazyLock::new(|| byte_pattern(r#"\A\W*\{|(?m)^\W*(openapi|swagger)["']?\s*:"#));
const METHODS: [&str; 9] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace", "query",
];
/// Examples and the names of properties give only advice, so a part of them is enough.
const MAX_EXAMPLES_CHECKED: usize = 1_000;
const MAX_MEMBERS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Api {
    pub version: String,
    pub operations: Vec<Operation>,
    pub has_webhooks: bool,
    pub has_contact: bool,
    /// Files named by a `$ref` that were not read.
    pub unread_files: usize,
    /// The references that name nothing.
    pub dangling: Vec<String>,
    /// As written, with their variables filled in.
    pub servers: Vec<String>,
    pub contract: model::Api,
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
    let document = json::from_json_or_yaml(bytes).map_err(|why| match why {
        // A catalog may name any text as a description, such as llms.txt.
        Unreadable::Malformed(_) if !LOOKS_LIKE_ONE.is_match(bytes) => {
            Unreadable::Malformed(NOT_OPENAPI.into())
        }
        why => why,
    })?;
    if document["openapi"].is_null() && document["swagger"].is_null() {
        return Err(Unreadable::Malformed(NOT_OPENAPI.into()));
    }
    Ok(document)
}

pub fn read(bundle: Bundle) -> Result<Api, Unreadable> {
    let (document, files, unread_files) = bundle.finish();
    check_size(&document)?;
    let (reader, mut builder) = (
        Reader {
            document: &document,
        },
        Builder::new(&document),
    );
    let (mut operations, mut contracts, mut examples) = (Vec::new(), Vec::new(), Vec::new());
    for written in written_operations(&document) {
        let (operation, bodies) = reader.operation(&written);
        for body in bodies.iter().filter(|body| !body.examples.is_empty()) {
            let shape = builder.shape(body.schema);
            examples.extend(
                body.examples
                    .iter()
                    .map(|example| (operations.len(), shape, *example)),
            );
        }
        contracts.push(contract::of(&document, &mut builder, &written, &operation));
        operations.push(operation);
    }
    let mut webhooks = Vec::new();
    for (name, written) in written_webhooks(&document) {
        let declared = Operation {
            path: excerpt(&name, URL_BYTES),
            ..reader.operation(&written).0
        };
        webhooks.push(contract::of(&document, &mut builder, &written, &declared));
    }
    let shapes = builder.finish().map_err(Unreadable::Limit)?;
    for (place, shape, example) in examples.into_iter().take(MAX_EXAMPLES_CHECKED) {
        let known = &mut operations[place].example_misfit;
        *known = known.take().or_else(|| {
            model::misfit(
                &shapes,
                shape,
                embedded_json(example).as_ref().unwrap_or(example),
            )
        });
    }
    Ok(Api {
        version: excerpt(
            &json_value::plain(document.get("openapi").unwrap_or(&document["swagger"])),
            20,
        ),
        operations,
        has_webhooks: members(&document["webhooks"]).next().is_some(),
        has_contact: ["email", "url"]
            .iter()
            .any(|way| filled(&document["info"]["contact"][way]).is_some()),
        unread_files,
        dangling: refs::dangling(&document, &files).into_iter().collect(),
        servers: contract::servers(&document, &document).collect(),
        contract: model::Api {
            file: String::new(),
            operations: contracts,
            webhooks,
            sign_in: contract::sign_in(&document),
            shapes,
        },
    })
}

/// A description is read whole or refused, so that no part of it goes uncompared.
fn check_size(document: &Value) -> Result<(), Unreadable> {
    let mut total = 0;
    for (number, written) in (1..).zip(
        written_operations(document).chain(written_webhooks(document).map(|(_, written)| written)),
    ) {
        total += contract::size(document, &written);
        if number > API_OPERATIONS || total > API_MEMBERS {
            return Err(Unreadable::Limit(format!(
                "it is beyond the limit of {} operations, or of {} parameters, responses and media types",
                with_thousands(API_OPERATIONS),
                with_thousands(API_MEMBERS)
            )));
        }
    }
    Ok(())
}

/// An operation where it stands in the document.
struct Written<'a> {
    method: &'a str,
    path: &'a str,
    item: &'a Value,
    operation: &'a Value,
}

fn written_operations(document: &Value) -> impl Iterator<Item = Written<'_>> {
    in_path_items(document, &document["paths"])
}

/// Each with its name. A callback's has that of its operation.
fn written_webhooks(document: &Value) -> impl Iterator<Item = (String, Written<'_>)> {
    let callbacks = written_operations(document).flat_map(move |owner| {
        members(&owner.operation["callbacks"]).flat_map(move |(name, callback)| {
            in_path_items(document, resolve(document, callback)).map(move |written| {
                (
                    format!("{name} of {} {}", owner.method.to_uppercase(), owner.path),
                    written,
                )
            })
        })
    });
    ["webhooks", "x-webhooks"]
        .into_iter()
        .flat_map(move |key| in_path_items(document, &document[key]))
        .map(|written| (written.path.to_owned(), written))
        .chain(callbacks)
}

fn in_path_items<'a>(document: &'a Value, items: &'a Value) -> impl Iterator<Item = Written<'a>> {
    members(items).flat_map(move |(path, item)| {
        let item = resolve(document, item);
        let additional = members(&item["additionalOperations"])
            .map(|(method, operation)| (method.as_str(), operation));
        let all = METHODS
            .into_iter()
            .map(|method| (method, &item[method]))
            .chain(additional);
        all.filter(|(_, operation)| operation.is_object())
            .map(move |(method, operation)| Written {
                method,
                path,
                item,
                operation,
            })
    })
}

/// Many descriptions hold a JSON example as a string.
fn embedded_json(example: &Value) -> Option<Value> {
    serde_json::from_str(
        example
            .as_str()
            .filter(|text| text.trim_start().starts_with(['{', '[']))?,
    )
    .ok()
}

struct Reader<'a> {
    document: &'a Value,
}

/// A request or response body in one media type.
struct Body<'a> {
    media_type: &'a str,
    schema: &'a Value,
    examples: Vec<&'a Value>,
}

impl<'a> Reader<'a> {
    /// Also gives its JSON bodies.
    fn operation(&self, written: &Written<'a>) -> (Operation, Vec<Body<'a>>) {
        let (
            document,
            &Written {
                method,
                path,
                item,
                operation,
            },
        ) = (self.document, written);
        let declared = one_or_many(&item["parameters"])
            .iter()
            .chain(one_or_many(&operation["parameters"]));
        let parameters: Vec<&Value> = declared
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
        let bodies: Vec<Body> = requests
            .into_iter()
            .chain(successes)
            .filter(|body| body.media_type.contains("json") || body.media_type == "*/*")
            .collect();
        let operation = Operation {
            method: excerpt(&method.to_ascii_uppercase(), 20),
            path: excerpt(path, URL_BYTES),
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
            example_misfit: None,
        };
        (operation, bodies)
    }

    /// OpenAPI 3 has a body for each media type, and Swagger 2 has one.
    fn bodies(&self, owner: &'a Value) -> Vec<Body<'a>> {
        let (document, owner) = (self.document, resolve(self.document, owner));
        let body = |media_type: &'a str, holder: &'a Value| {
            let named = members(&holder["examples"])
                .take(MAX_MEMBERS)
                .flat_map(|(_, example)| {
                    ["value", "dataValue"].map(|key| &resolve(document, example)[key])
                });
            let single = [
                &holder["example"],
                &holder["examples"]["application/json"],
                &resolve(document, &holder["schema"])["example"],
            ];
            Body {
                media_type,
                schema: holder.get("schema").unwrap_or(&holder["itemSchema"]),
                examples: named
                    .chain(single)
                    .filter(|example| !example.is_null())
                    .collect(),
            }
        };
        match owner.get("schema") {
            Some(_) => vec![body("application/json", owner)],
            None => members(&owner["content"])
                .map(|(media_type, holder)| body(media_type, resolve(document, holder)))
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
}

/// `Idempotency-Key` and `idempotency_key` alike become `idempotencykey`.
fn letters(name: &str) -> String {
    name.chars()
        .take(100)
        .filter(char::is_ascii_alphabetic)
        .map(|c| c.to_ascii_lowercase())
        .collect()
}
