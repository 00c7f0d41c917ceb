//! An operation as its callers rely on it, the same for each version of OpenAPI.

use serde_json::Value;
use url::Url;

use super::refs::resolve;
use super::{Operation as Declared, Written};
use crate::contract::{
    Body, Builder, Operation, Parameter, Property, Response, ShapeId, Shapes, credential,
};
use crate::parse::json::text_of;
use crate::parse::media_type::MediaType;
use crate::util::json_value::{self, filled, members, one_or_many};
use crate::util::text::excerpt;

/// Each is filled into its server's address, which is then copied.
const SERVER_VARIABLES: usize = 20;

/// How many members of lists reading the operation goes through.
pub(super) fn size(document: &Value, written: &Written) -> usize {
    let length = |list: &Value| {
        list.as_object()
            .map_or(one_or_many(list).len(), |members| members.len())
    };
    let inherited = |key: &str| written.operation.get(key).unwrap_or(&document[key]);
    let of_body = |body: &Value| {
        let body = resolve(document, body);
        1 + length(&body["content"]) + length(&body["headers"]) + length(inherited("produces"))
    };
    let [own, shared] = [written.operation, written.item].map(|owner| length(&owner["parameters"]));
    let responses = members(&written.operation["responses"]).map(|(_, response)| of_body(response));
    let requirements = one_or_many(inherited("security"))
        .iter()
        .map(|requirement| 1 + length(requirement));
    // Each shared parameter is looked for among the operation's own.
    (own + 1) * (shared + 1)
        + of_body(&written.operation["requestBody"])
        + length(inherited("consumes"))
        + responses.chain(requirements).sum::<usize>()
}

pub(super) fn of<'a>(
    document: &'a Value,
    builder: &mut Builder<'a>,
    written: &Written<'a>,
    declared: &Declared,
) -> Operation {
    let (operation, mut reader) = (
        written.operation,
        Reader {
            document,
            operation: written.operation,
            builder,
        },
    );
    let parameters = parameters(document, written);
    let (needs_body, bodies) = reader.request(&parameters);
    let (successes, errors): (Vec<_>, Vec<_>) = members(&operation["responses"])
        .filter(|(status, _)| !status.starts_with("x-"))
        .partition(|(status, _)| status.starts_with('2'));
    let server = [operation, written.item, document]
        .into_iter()
        .find_map(|owner| servers(document, owner).next());
    Operation {
        method: declared.method.clone(),
        base: server.as_deref().map(path_of).unwrap_or_default(),
        path: declared.path.clone(),
        id: declared.id.clone(),
        is_deprecated: operation["deprecated"] == true,
        sunset: filled(&operation["x-sunset"])
            .map(|date| date.chars().take("2030-12-31".len()).collect()),
        needs_credentials: declared.needs_credentials,
        ways_in: ways_in(document, operation),
        scopes: scopes(document, operation),
        errors: errors
            .into_iter()
            .map(|(status, response)| reader.response(status, resolve(document, response)))
            .collect(),
        responses: successes
            .into_iter()
            .map(|(status, response)| reader.response(status, resolve(document, response)))
            .collect(),
        parameters: parameters
            .into_iter()
            .filter_map(|parameter| reader.parameter(parameter))
            .collect(),
        needs_body,
        bodies,
    }
}

fn ways_in(document: &Value, operation: &Value) -> Vec<Vec<String>> {
    let schemes = document["components"]
        .get("securitySchemes")
        .unwrap_or(&document["securityDefinitions"]);
    let sent_for = |(name, _): (&String, &Value)| {
        let scheme = resolve(document, &schemes[name]);
        let sent = match (
            text_of(&scheme["type"]),
            text_of(&scheme["scheme"]).to_lowercase().as_str(),
        ) {
            ("apiKey", _) => credential(text_of(&scheme["in"]), text_of(&scheme["name"])),
            ("http", "bearer") | ("oauth2" | "openIdConnect" | "", _) => {
                credential("header", "authorization")
            }
            ("http", other) | (other, _) => format!("{other} authentication"),
        };
        excerpt(&sent, 100)
    };
    let requirements = one_or_many(operation.get("security").unwrap_or(&document["security"]));
    requirements
        .iter()
        .map(|requirement| members(requirement).map(sent_for).collect())
        .collect()
}

/// Empty if no way in needs any.
fn scopes(document: &Value, operation: &Value) -> Vec<Vec<String>> {
    let of_one = |requirement: &Value| {
        members(requirement)
            .flat_map(|(_, scopes)| one_or_many(scopes))
            .take(100)
            .map(|scope| excerpt(text_of(scope), 200))
            .collect::<Vec<_>>()
    };
    let all: Vec<Vec<String>> =
        one_or_many(operation.get("security").unwrap_or(&document["security"]))
            .iter()
            .map(of_one)
            .collect();
    if all.iter().all(Vec::is_empty) {
        Vec::new()
    } else {
        all
    }
}

/// Each address at which a token is had, after its flow and its key. A scheme's own name means nothing to a caller.
pub(super) fn sign_in(document: &Value) -> Vec<Vec<String>> {
    let schemes = document["components"]
        .get("securitySchemes")
        .unwrap_or(&document["securityDefinitions"]);
    let mut addresses = std::collections::BTreeSet::new();
    for scheme in members(schemes).map(|(_, scheme)| resolve(document, scheme)) {
        let of_swagger = match text_of(&scheme["flow"]) {
            "accessCode" => "authorizationCode",
            "application" => "clientCredentials",
            "" => "openIdConnect",
            same => same,
        };
        for (flow, holder) in members(&scheme["flows"])
            .map(|(flow, holder)| (flow.as_str(), holder))
            .chain([(of_swagger, scheme)])
        {
            for key in [
                "authorizationUrl",
                "tokenUrl",
                "refreshUrl",
                "openIdConnectUrl",
            ] {
                addresses.extend(
                    filled(&holder[key])
                        .map(|url| vec![excerpt(flow, 50), key.to_owned(), excerpt(url, 500)]),
                );
            }
        }
    }
    addresses.into_iter().collect()
}

/// In the words of OpenAPI 3, and empty for the default.
fn style(written: &Value, place: &str, is_swagger: bool) -> String {
    let usual = if matches!(place, "query" | "cookie") {
        "form"
    } else {
        "simple"
    };
    let (style, explodes) = match written["collectionFormat"].as_str() {
        Some("multi") => (usual, true),
        Some("ssv") => ("spaceDelimited", false),
        Some("pipes") => ("pipeDelimited", false),
        Some("csv") | None if is_swagger => (usual, false),
        Some(other) => (other, false),
        None => {
            let style = filled(&written["style"]).unwrap_or(usual);
            (
                style,
                written["explode"]
                    .as_bool()
                    .unwrap_or(matches!(style, "form" | "deepObject")),
            )
        }
    };
    match members(&written["content"]).next() {
        Some((media_type, _)) => MediaType::parse(media_type).essence,
        None if (style, explodes) == (usual, usual == "form") => String::new(),
        None => format!("style: {}, explode: {explodes}", excerpt(style, 30)),
    }
}

/// Those of the document, a path or an operation.
pub fn servers<'a>(document: &'a Value, owner: &'a Value) -> impl Iterator<Item = String> + 'a {
    let with_defaults = |server: &Value| {
        let filled_in = |url: String, (name, variable): (&String, &Value)| {
            excerpt(
                &url.replace(
                    &format!("{{{name}}}"),
                    &json_value::plain(&variable["default"]),
                ),
                500,
            )
        };
        let variables = members(&server["variables"]).take(SERVER_VARIABLES);
        Some(variables.fold(excerpt(filled(&server["url"])?, 500), filled_in))
    };
    let is_swagger = !document["swagger"].is_null() && std::ptr::eq(document, owner);
    let of_swagger = is_swagger.then(|| {
        let scheme = if one_or_many(&document["schemes"]) == ["http"] {
            "http"
        } else {
            "https"
        };
        let origin = filled(&document["host"])
            .map(|host| format!("{scheme}://{host}"))
            .unwrap_or_default();
        format!("{origin}{}", text_of(&document["basePath"]))
    });
    of_swagger.into_iter().chain(
        one_or_many(&owner["servers"])
            .iter()
            .filter_map(with_defaults),
    )
}

fn path_of(server: &str) -> String {
    let path = Url::parse(server).map_or_else(
        |_| server.trim_start_matches('.').to_owned(),
        |url| url.path().to_owned(),
    );
    path.trim_end_matches('/').to_owned()
}

/// The operation's own take the place of its path's.
fn parameters<'a>(document: &'a Value, written: &Written<'a>) -> Vec<&'a Value> {
    let of = |owner: &'a Value| {
        one_or_many(&owner["parameters"])
            .iter()
            .map(|parameter| resolve(document, parameter))
    };
    let own: Vec<&Value> = of(written.operation).collect();
    let is_replaced = |shared: &Value| {
        own.iter()
            .any(|own| own["name"] == shared["name"] && own["in"] == shared["in"])
    };
    of(written.item)
        .filter(|shared| !is_replaced(shared))
        .chain(own.iter().copied())
        .collect()
}

struct Reader<'a, 'b> {
    document: &'a Value,
    operation: &'a Value,
    builder: &'b mut Builder<'a>,
}

impl<'a> Reader<'a, '_> {
    /// Swagger 2 has a parameter's schema in the parameter itself.
    fn parameter(&mut self, written: &'a Value) -> Option<Parameter> {
        let place =
            filled(&written["in"]).filter(|place| !matches!(*place, "body" | "formData"))?;
        let in_content = members(&written["content"])
            .next()
            .map(|(_, holder)| &resolve(self.document, holder)["schema"]);
        let schema = resolve(self.document, written.get("schema").unwrap_or(written));
        let named = members(&written["examples"])
            .map(|(_, example)| &resolve(self.document, example)["value"]);
        let example = [&written["example"]]
            .into_iter()
            .chain(named)
            .chain([
                &schema["example"],
                &schema["examples"][0],
                &schema["default"],
                &schema["enum"][0],
            ])
            .find(|value| value.is_string() || value.is_number() || value.is_boolean());
        Some(Parameter {
            style: style(written, place, !self.document["swagger"].is_null()),
            example: example
                .filter(|_| written["required"] == true)
                .map(|value| excerpt(&json_value::plain(value), 100)),
            place: excerpt(place, 20),
            name: excerpt(filled(&written["name"])?, 200),
            is_required: written["required"] == true || place == "path",
            shape: self
                .builder
                .shape(written.get("schema").or(in_content).unwrap_or(written)),
        })
    }

    /// Whether a body is required, and each that is taken.
    fn request(&mut self, parameters: &[&'a Value]) -> (bool, Vec<Body>) {
        if let Some(body) = parameters
            .iter()
            .find(|parameter| parameter["in"] == "body")
        {
            let shape = self.builder.shape(&body["schema"]);
            return (
                body["required"] == true,
                self.in_each_type("consumes", "application/json", shape),
            );
        }
        let field = |written: &&'a Value| Property {
            name: text_of(&written["name"]).to_owned(),
            is_required: written["required"] == true,
            shape: self.builder.shape(written),
            ..Property::default()
        };
        let fields: Vec<Property> = parameters
            .iter()
            .filter(|parameter| parameter["in"] == "formData")
            .map(field)
            .collect();
        if fields.is_empty() {
            let body = self
                .operation
                .get("requestBody")
                .map(|body| resolve(self.document, body));
            return body
                .map(|body| (body["required"] == true, self.content(body)))
                .unwrap_or_default();
        }
        let (is_required, shape) = (
            fields.iter().any(|field| field.is_required),
            self.builder.object(fields),
        );
        (
            is_required,
            self.in_each_type("consumes", "application/x-www-form-urlencoded", shape),
        )
    }

    fn response(&mut self, status: &str, written: &'a Value) -> Response {
        let (headers, optional): (Vec<_>, Vec<_>) = members(&written["headers"])
            .partition(|(_, header)| resolve(self.document, header)["required"] == true);
        let bodies = match written
            .get("schema")
            .map(|schema| self.builder.shape(schema))
        {
            Some(shape) => self.in_each_type("produces", "application/json", shape),
            None => self.content(written),
        };
        Response {
            status: excerpt(&status.to_uppercase(), "DEFAULT".len()),
            bodies,
            headers: headers
                .iter()
                .map(|(name, _)| name.to_lowercase())
                .collect(),
            optional_headers: optional
                .iter()
                .map(|(name, _)| name.to_lowercase())
                .collect(),
        }
    }

    /// `owner` is null for a reference that leads nowhere.
    fn content(&mut self, owner: &'a Value) -> Vec<Body> {
        if owner.is_null() {
            return vec![Body {
                media_type: "*/*".into(),
                shape: Shapes::UNKNOWN,
            }];
        }
        let body = |(media_type, holder): (&String, &'a Value)| {
            let holder = resolve(self.document, holder);
            Body {
                media_type: MediaType::parse(media_type).essence,
                shape: self
                    .builder
                    .shape(holder.get("schema").unwrap_or(&holder["itemSchema"])),
            }
        };
        members(&owner["content"]).map(body).collect()
    }

    /// Swagger 2 lists the media types apart from the schema.
    fn in_each_type(&self, key: &str, usual: &str, shape: ShapeId) -> Vec<Body> {
        let listed = one_or_many(self.operation.get(key).unwrap_or(&self.document[key]));
        let media_types = listed
            .iter()
            .map(text_of)
            .chain(listed.is_empty().then_some(usual));
        media_types
            .map(|media_type| Body {
                media_type: MediaType::parse(media_type).essence,
                shape,
            })
            .collect()
    }
}
