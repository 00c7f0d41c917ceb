//! What agents can call, as a report keeps it for a later comparison.

use super::is_default;
use super::twin::{Twin, twins};
use crate::contract::{self as model, Reached, Shapes, Types};

twins! {
    /// One API description. Each `shape` in it is a place in `shapes`, and 0 is any value.
    Api for model::Api {
        file: String,
        operations: Vec<Operation>,
        shapes: Vec<Shape>,
    }

    Operation for model::Operation {
        method: String,
        /// The path of its server.
        #[serde(default, skip_serializing_if = "is_default")]
        base: String,
        path: String,
        #[serde(default, skip_serializing_if = "is_default")]
        id: String,
        #[serde(default, skip_serializing_if = "is_default")]
        is_deprecated: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        sunset: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        needs_credentials: bool,
        /// Each is a set of credentials that is enough.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        ways_in: Vec<Vec<String>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        parameters: Vec<Parameter>,
        #[serde(default, skip_serializing_if = "is_default")]
        needs_body: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        bodies: Vec<Body>,
        /// Those of success.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        responses: Vec<Response>,
    }

    Parameter for model::Parameter {
        place: String,
        name: String,
        #[serde(default, skip_serializing_if = "is_default")]
        is_required: bool,
        shape: u32,
    }

    Body for model::Body {
        media_type: String,
        shape: u32,
    }

    Response for model::Response {
        status: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        bodies: Vec<Body>,
        /// Those that it always has.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        headers: Vec<String>,
    }

    McpServer for model::McpServer {
        path: String,
        reached: Reached,
        /// It answers `initialize`.
        #[serde(default, skip_serializing_if = "is_default")]
        has_handshake: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        tools: Vec<McpTool>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        shapes: Vec<Shape>,
    }

    McpTool for model::Tool {
        name: String,
        is_described: bool,
        is_read_only: bool,
        is_destructive: bool,
        is_idempotent: bool,
        input: u32,
        output: u32,
    }

    /// A form that works with no script.
    Form for model::Form {
        /// Empty for its own page.
        action: String,
        fields: Vec<String>,
        /// The first page that has it.
        page: String,
    }

    /// A schema with its references followed and its `allOf`s merged.
    Shape for model::Shape {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        alternatives: Vec<u32>,
        /// A reference in it leads nowhere.
        #[serde(default, skip_serializing_if = "is_default")]
        is_unknown: bool,
        /// With spaces between them. Absent for any.
        #[serde(default, skip_serializing_if = "is_default")]
        types: Option<String>,
        /// Each as JSON.
        #[serde(default, skip_serializing_if = "is_default")]
        values: Option<Vec<String>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        bounds: Vec<Bound>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        patterns: Vec<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        format: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        properties: Vec<Property>,
        #[serde(default, skip_serializing_if = "is_default")]
        is_closed: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        others: u32,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        first_items: Vec<u32>,
        #[serde(default, skip_serializing_if = "is_default")]
        items: u32,
    }

    Property for model::Property {
        name: String,
        shape: u32,
        #[serde(default, skip_serializing_if = "is_default")]
        is_required: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        is_read_only: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        is_write_only: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        is_deprecated: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        has_default: bool,
    }

    Bound for model::Bound {
        keyword: String,
        limit: f64,
        #[serde(default, skip_serializing_if = "is_default")]
        is_exclusive: bool,
    }
}

impl Twin<Shapes> for Vec<Shape> {
    fn store(shapes: &Shapes) -> Self {
        Twin::store(&shapes.0)
    }

    fn open(self) -> Shapes {
        Shapes(self.open())
    }
}

impl Twin<Types> for Option<String> {
    fn store(types: &Types) -> Self {
        (*types != Types::ALL).then(|| types.names().join(" "))
    }

    fn open(self) -> Types {
        self.map_or(Types::ALL, |names| {
            names
                .split_whitespace()
                .map(Types::named)
                .fold(Types::NONE, Types::or)
        })
    }
}
