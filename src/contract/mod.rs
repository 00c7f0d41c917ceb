//! What agents can call, as far as a caller relies on it. OpenAPI 2.0 to 3.2 and MCP tools all reduce to this.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::util::redaction::site_text::site_text;
use crate::util::serialization::is_default;
mod build;
mod fit;
mod shape;
mod subset;

pub use build::Builder;
pub use fit::misfit;
pub use shape::{Bound, Property, Shape, ShapeId, Shapes, Types};
pub use subset::{Change, Comparer, Difference, Flow};

/// One API description.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Api {
    /// Its path on the site.
    pub file: String,
    pub operations: Vec<Operation>,
    pub shapes: Shapes,
}

site_text! { Api { site: [file, operations, shapes] } }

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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Parameter>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_body: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bodies: Vec<Body>,
    /// Those of success.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub responses: Vec<Response>,
}

site_text! { Operation {
    site: [base, path, id, parameters]
    none: [method, is_deprecated, sunset, needs_credentials, ways_in, needs_body, bodies, responses]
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
    pub shape: ShapeId,
}

site_text! { Parameter { site: [name] none: [place, is_required, shape] } }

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
    #[serde(default, skip_serializing_if = "Shapes::is_empty")]
    pub shapes: Shapes,
}

site_text! { McpServer { site: [path, tools, shapes] none: [reached, has_handshake] } }

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "McpTool")]
pub struct Tool {
    pub name: String,
    pub is_described: bool,
    pub is_read_only: bool,
    pub is_destructive: bool,
    pub is_idempotent: bool,
    pub input: ShapeId,
    pub output: ShapeId,
}

site_text! { Tool {
    site: [name]
    none: [is_described, is_read_only, is_destructive, is_idempotent, input, output]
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
