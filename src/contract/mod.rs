//! What agents can call, as far as a caller relies on it. OpenAPI 2.0 to 3.2 and MCP tools all reduce to this.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::util::redaction::site_text::site_text;
use crate::util::serialization::is_default;
mod build;
mod fit;
mod keywords;
mod shape;
mod subset;

pub use build::Builder;
pub use fit::misfit;
pub use shape::{Bound, Keyword, Property, Shape, ShapeId, Shapes, Types};
pub use subset::{Change, Comparer, Difference, Flow};

/// One API description.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Api {
    /// Its path on the site.
    pub file: String,
    pub operations: Vec<Operation>,
    /// The requests that the API itself sends: its webhooks, and its operations' callbacks. Each has its name as its path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub webhooks: Vec<Operation>,
    /// The addresses at which callers get a token, each after its flow and its key.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sign_in: Vec<Vec<String>>,
    pub shapes: Shapes,
}

site_text! { Api { site: [file, operations, webhooks, sign_in, shapes] } }

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Operation {
    /// In upper case.
    pub method: String,
    /// The path of its server.
    #[serde(default, skip_serializing_if = "is_default")]
    pub base: String,
    pub path: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub id: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_deprecated: bool,
    /// The date until which a deprecated one is promised.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sunset: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_credentials: bool,
    /// Each is a set of credentials that is enough.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ways_in: Vec<Vec<String>>,
    /// The scopes that each of those needs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<Vec<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Parameter>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_body: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bodies: Vec<Body>,
    /// Those of success.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub responses: Vec<Response>,
    /// The others.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Response>,
}

site_text! { Operation {
    site: [base, path, id, parameters, scopes] none: [errors, method, is_deprecated, sunset, needs_credentials, ways_in, needs_body, bodies, responses]
} }

impl Operation {
    pub fn name(&self) -> String {
        format!("{} {}", self.method, self.path)
    }
}

/// A name with its path parameters blanked: renaming one changes nothing for a caller.
pub fn without_parameter_names(name: &str) -> String {
    name.split(['{', '}'])
        .step_by(2)
        .collect::<Vec<_>>()
        .join("{}")
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Parameter {
    /// `path`, `query`, `header` or `cookie`.
    pub place: String,
    pub name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_required: bool,
    /// How a list or an object is written, unless that is the default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub style: String,
    /// A value that the description gives, for one that is required.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
    pub shape: ShapeId,
}

site_text! { Parameter { site: [name, style, example] none: [place, is_required, shape] } }

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Body {
    pub media_type: String,
    pub shape: ShapeId,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Response {
    pub status: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bodies: Vec<Body>,
    /// Those that it always has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<String>,
    /// Those that it may have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub optional_headers: Vec<String>,
}

crate::util::serialization::named_enum! {
    /// How far a scan got with an MCP endpoint.
    Reached {
        /// It was not probed, and something answers GET.
        Answers = "answers",
        /// It was not probed, and GET gives 404 or a server error.
        Absent = "absent",
        Listed = "listed",
        NeedsToken = "needs-token",
        Failed = "failed",
        Unread = "unread",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct McpServer {
    /// Its path on the site.
    pub path: String,
    pub reached: Reached,
    /// It answers `initialize`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_handshake: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<Tool>,
    /// The URIs of its resources, and their templates. Absent if they could not all be listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resources: Option<Vec<String>>,
    /// The names of its prompts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompts: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Shapes::is_empty")]
    pub shapes: Shapes,
}

site_text! { McpServer { site: [path, tools, resources, prompts, shapes] none: [reached, has_handshake] } }

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "McpTool")]
pub struct Tool {
    pub name: String,
    pub is_described: bool,
    pub is_read_only: bool,
    pub is_destructive: bool,
    pub is_idempotent: bool,
    /// How many of its arguments have a description.
    #[serde(default, skip_serializing_if = "is_default")]
    pub described_arguments: usize,
    /// Why clients or model APIs refuse it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flaw: Option<String>,
    /// Its required arguments as JSON, if each has an example or a default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
    pub input: ShapeId,
    pub output: ShapeId,
}

site_text! { Tool { site: [name, example] none: [described_arguments, flaw, is_described, is_read_only, is_destructive, is_idempotent, input, output]
} }

/// A form that works with no script.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Form {
    /// Empty for its own page.
    pub action: String,
    pub fields: Vec<String>,
    /// The first page that has it.
    pub page: String,
}

site_text! { Form { site: [action, fields, page] } }

/// What a caller sends, whichever scheme or parameter describes it.
pub fn credential(place: &str, name: &str) -> String {
    match (place, name.to_lowercase().as_str()) {
        ("header", "authorization") => "bearer token".into(),
        ("header", name) => format!("header {name}"),
        _ => format!("{place} {name}"),
    }
}
