//! The requests that `init` drafts from what a site declares: calls that it has tried, and an action to complete by hand.

use serde_json::json;

use crate::checks::action::offer::{SIGNING_IN, has_word};
use crate::contract::{Api, Operation, Shapes, Types};
use crate::expectations::requests::{Call, Callee};
use crate::snapshot::Snapshot;
use crate::util::text::excerpt;

/// Of each sort.
const CALLS: usize = 30;
/// A GET at such a path may do more than read.
const ACTING: &[&str] = &[
    "logout",
    "signout",
    "delete",
    "reset",
    "unsubscribe",
    "confirm",
    "verify",
    "callback",
    "stream",
    "event",
];

fn literal(text: &str) -> String {
    toml::Value::from(excerpt(text, 200)).to_string()
}

/// Those that need no token, and no input but what their examples give.
pub fn candidates(target: &Snapshot) -> Vec<Call> {
    let needs_nothing = |operation: &&Operation| {
        operation.method == "GET"
            && !operation.needs_credentials
            && !operation.is_deprecated
            && !has_word(&operation.path, ACTING)
            && !has_word(&operation.path, SIGNING_IN)
            && operation
                .responses
                .iter()
                .flat_map(|response| &response.bodies)
                .any(|body| body.media_type.contains("json"))
    };
    let operations = target
        .site
        .apis
        .iter()
        .flat_map(|api| &api.operations)
        .filter(needs_nothing);
    let paths = operations.filter_map(|operation| {
        Some((
            operation.name(),
            Callee::Path(with_examples(path_of(target, operation)?, operation)?),
        ))
    });
    let tools = target.site.mcp_servers.iter().flat_map(|server| {
        let takes_nothing = |tool: &&crate::contract::Tool| {
            tool.example.is_some()
                || !server
                    .shapes
                    .get(tool.input)
                    .properties
                    .iter()
                    .any(|argument| argument.is_required)
        };
        server
            .tools
            .iter()
            .filter(|tool| tool.is_read_only)
            .filter(takes_nothing)
    });
    let tools = tools.map(|tool| {
        (
            tool.name.clone(),
            Callee::Tool {
                name: tool.name.clone(),
                arguments: tool
                    .example
                    .as_ref()
                    .and_then(|text| serde_json::from_str(text).ok())
                    .unwrap_or(json!({})),
            },
        )
    });
    let mut names = std::collections::HashSet::new();
    let all = paths
        .take(CALLS)
        .chain(tools.take(CALLS))
        .filter(|(name, _)| names.insert(name.clone()));
    all.map(|(name, callee)| Call {
        name,
        callee,
        contains: None,
        equals: None,
    })
    .collect()
}

/// None if a required parameter has no example, or is a header or a cookie.
fn with_examples(mut path: String, operation: &Operation) -> Option<String> {
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    for parameter in operation
        .parameters
        .iter()
        .filter(|parameter| parameter.is_required)
    {
        let example = parameter.example.as_ref()?;
        match &*parameter.place {
            "path" if !example.starts_with('.') && !example.is_empty() => {
                path = path.replace(
                    &format!("{{{}}}", parameter.name),
                    &url::form_urlencoded::byte_serialize(example.as_bytes())
                        .collect::<String>()
                        .replace('+', "%20"),
                )
            }
            "query" => {
                query.append_pair(&parameter.name, example);
            }
            _ => return None,
        }
    }
    let query = query.finish();
    (!path.contains('{'))
        .then(|| {
            if query.is_empty() {
                path
            } else {
                format!("{path}?{query}")
            }
        })
        .filter(|whole| whole.len() <= 200)
}

/// Below the site's base.
fn path_of(target: &Snapshot, operation: &Operation) -> Option<String> {
    let base = url::Url::parse(target.site.base.as_ref()?).ok()?;
    let whole = format!("{}{}", operation.base, operation.path);
    let path = whole.strip_prefix(base.path().trim_end_matches('/'))?;
    (path.starts_with('/') && !path.starts_with("//") && !path.contains('\\'))
        .then(|| path.to_owned())
}

pub fn calls(calls: &[Call]) -> Vec<String> {
    let table = |call: &Call| {
        let callee = match &call.callee {
            Callee::Path(path) => format!("path = {}", literal(path)),
            Callee::Tool { name, arguments } => {
                let given = toml::Value::try_from(arguments)
                    .ok()
                    .filter(|table| table.as_table().is_some_and(|table| !table.is_empty()));
                format!(
                    "tool = {}{}",
                    literal(name),
                    given
                        .map(|table| format!("\narguments = {table}"))
                        .unwrap_or_default()
                )
            }
        };
        format!(
            "\n[[call]]\nname = {}\n{callee}\n# contains = \"text that the answer must hold\"",
            literal(&call.name)
        )
    };
    calls.iter().map(table).collect()
}

/// For the first POST that makes something, as comments.
pub fn action(target: &Snapshot) -> Option<String> {
    let makes_something = |operation: &Operation| {
        operation.method == "POST"
            && !operation.path.contains('{')
            && !has_word(&operation.path, SIGNING_IN)
            && !has_word(&operation.path, crate::checks::action::offer::ONLY_READING)
    };
    let (api, operation) = target.site.apis.iter().find_map(|api| {
        Some((
            api,
            api.operations
                .iter()
                .find(|operation| makes_something(operation))?,
        ))
    })?;
    let path = path_of(target, operation)?;
    let record = literal(&format!("{}/{{id}}", path.trim_end_matches('/')));
    let lines = [
        "Complete this and pass `--run-actions` to probe Level 3. It creates real records."
            .to_owned(),
        "[[action]]".into(),
        format!("name = {}", literal(&operation.name())),
        format!(
            "request = {{ method = \"POST\", path = {}{} }}",
            literal(&path),
            body(api, operation).unwrap_or_default()
        ),
        "token_env = \"READYGATE_ACTION_TOKEN\"".into(),
        format!("done = {{ path = {record}, pointer = \"/status\", equals = \"placed\" }}"),
        format!("undo = {{ method = \"DELETE\", path = {record} }}"),
    ];
    Some(lines.map(|line| format!("\n# {line}")).concat())
}

fn body(api: &Api, operation: &Operation) -> Option<String> {
    let body = operation.bodies.first()?;
    let required = api
        .shapes
        .get(body.shape)
        .properties
        .iter()
        .filter(|field| field.is_required && !field.is_read_only);
    let fields: Vec<String> = required
        .take(20)
        .map(|field| {
            format!(
                "{} = {}",
                literal(&field.name),
                blank(&api.shapes, field.shape)
            )
        })
        .collect();
    Some(format!(
        ", {} = {{ {} }}",
        if body.media_type.contains("form") {
            "form"
        } else {
            "json"
        },
        fields.join(", ")
    ))
}

fn blank(shapes: &Shapes, id: u32) -> &'static str {
    let types = shapes.get(id).types;
    let blanks = [
        (Types::STRING, "\"\""),
        (Types::INTEGER, "1"),
        (Types::BOOLEAN, "false"),
        (Types::ARRAY, "[]"),
    ];
    blanks
        .into_iter()
        .find(|(one, _)| types.has(*one))
        .map_or("{}", |(_, blank)| blank)
}
