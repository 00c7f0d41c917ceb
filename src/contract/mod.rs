//! What agents can call, as far as a caller relies on it. OpenAPI 2.0 to 3.2 and MCP tools all reduce to this.

mod build;
mod fit;
mod shape;
mod subset;

pub use build::Builder;
pub use fit::misfit;
pub use shape::{Bound, Property, Shape, ShapeId, Shapes, Types};
pub use subset::{Change, Comparer, Difference, Flow};

/// One API description.
#[derive(Clone, Debug, Default)]
pub struct Api {
    /// Its path on the site.
    pub file: String,
    pub operations: Vec<Operation>,
    pub shapes: Shapes,
}

#[derive(Clone, Debug, Default)]
pub struct Operation {
    /// In upper case.
    pub method: String,
    /// The path of its server, with no final slash.
    pub base: String,
    pub path: String,
    pub id: String,
    pub is_deprecated: bool,
    /// The date until which a deprecated one is promised.
    pub sunset: Option<String>,
    pub needs_credentials: bool,
    /// Each is a set of credentials that is enough, as [`credential`] names them.
    pub ways_in: Vec<Vec<String>>,
    pub parameters: Vec<Parameter>,
    pub needs_body: bool,
    pub bodies: Vec<Body>,
    /// Only those of success.
    pub responses: Vec<Response>,
}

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

#[derive(Clone, Debug, Default)]
pub struct Parameter {
    /// `path`, `query`, `header` or `cookie`.
    pub place: String,
    pub name: String,
    pub is_required: bool,
    pub shape: ShapeId,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub media_type: String,
    pub shape: ShapeId,
}

#[derive(Clone, Debug, Default)]
pub struct Response {
    pub status: String,
    pub bodies: Vec<Body>,
    /// Those that it always has, in lower case.
    pub headers: Vec<String>,
}

crate::report::named_enum! {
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

#[derive(Clone, Debug)]
pub struct McpServer {
    /// Its path on the site.
    pub path: String,
    pub reached: Reached,
    /// It answers `initialize`, as clients from before 2026-07-28 need.
    pub has_handshake: bool,
    pub tools: Vec<Tool>,
    pub shapes: Shapes,
}

#[derive(Clone, Debug, Default)]
pub struct Tool {
    pub name: String,
    pub is_described: bool,
    pub is_read_only: bool,
    pub is_destructive: bool,
    pub is_idempotent: bool,
    pub input: ShapeId,
    pub output: ShapeId,
}

/// A form that works with no script.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Form {
    /// Where it is sent. Empty for its own page.
    pub action: String,
    pub fields: Vec<String>,
    /// The first page that has it.
    pub page: String,
}

/// What a caller sends, whichever scheme or parameter describes it.
pub fn credential(place: &str, name: &str) -> String {
    match (place, name.to_lowercase().as_str()) {
        ("header", "authorization") => "bearer token".into(),
        ("header", name) => format!("header {name}"),
        _ => format!("{place} {name}"),
    }
}
