//! The answers of an MCP server: JSON-RPC, alone or in a stream of events, and lists of tools.

use serde_json::Value;

use super::json;
use crate::contract::{Builder, Shapes, Tool};
use crate::util::json_value::{filled, members, one_or_many};
use crate::util::text::excerpt;

/// The first message that answers a request. Notifications and the server's own requests may come before it.
pub fn answer(body: &[u8], is_a_stream: bool) -> Option<Value> {
    let is_an_answer = |message: &Value| {
        message.get("result").or(message.get("error")).is_some() && message.get("jsonrpc").is_some()
    };
    if !is_a_stream {
        return json::from_bytes(body).ok().filter(is_an_answer);
    }
    let text = String::from_utf8_lossy(body)
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let data = |event: &str| {
        event
            .lines()
            .filter_map(|line| line.strip_prefix("data:"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    text.trim_start_matches('\u{FEFF}')
        .split("\n\n")
        .filter_map(|event| json::from_text(&data(event)).ok())
        .find(is_an_answer)
}

/// Sorted by name. A hint that is not given has the protocol's default.
pub fn tools(listed: &[Value]) -> Result<(Vec<Tool>, Shapes), String> {
    let mut builder = Builder::new(&Value::Null);
    let mut tools = Vec::new();
    for tool in listed {
        let hint = |name: &str| tool["annotations"][name].as_bool();
        let is_read_only = hint("readOnlyHint") == Some(true);
        tools.push(Tool {
            name: excerpt(filled(&tool["name"]).ok_or("a tool has no name")?, 200),
            is_described: filled(&tool["description"]).is_some(),
            is_read_only,
            is_destructive: !is_read_only && hint("destructiveHint") != Some(false),
            is_idempotent: is_read_only || hint("idempotentHint") == Some(true),
            described_arguments: members(&tool["inputSchema"]["properties"])
                .filter(|(_, argument)| filled(&argument["description"]).is_some())
                .count(),
            flaw: flaw(tool).map(str::to_owned),
            example: example(&tool["inputSchema"]),
            input: builder.whole(&tool["inputSchema"]),
            output: builder.whole(&tool["outputSchema"]),
        });
    }
    tools.sort_by(|a, b| a.name.cmp(&b.name));
    // Of two with one name, either may be the one that is called.
    tools.dedup_by(|second, first| {
        first.is_read_only &= second.is_read_only || first.name != second.name;
        first.name == second.name
    });
    Ok((tools, builder.finish()?))
}

/// The APIs of the large model providers take no longer name for a tool.
const LONGEST_NAME: usize = 64;

fn flaw(tool: &Value) -> Option<&'static str> {
    if filled(&tool["name"]).is_some_and(|name| name.chars().count() > LONGEST_NAME) {
        Some("has a name of over 64 characters, which model APIs refuse")
    } else if header_arguments(&tool["inputSchema"]).is_none() {
        Some("has an invalid `x-mcp-header`, so clients must drop it")
    } else {
        None
    }
}

/// The JSON pointer of each argument that is repeated in a header, with that header's name. None if one is marked against the rules.
pub fn header_arguments(schema: &Value) -> Option<Vec<(String, String)>> {
    let (mut found, mut waiting) = (
        Vec::<(String, String)>::new(),
        vec![(String::new(), schema)],
    );
    while let Some((pointer, schema)) = waiting.pop() {
        if let Some(name) = schema.get("x-mcp-header") {
            let name = name
                .as_str()
                .filter(|name| reqwest::header::HeaderName::try_from(*name).is_ok())?
                .to_lowercase();
            let is_plain = ["string", "integer", "boolean"]
                .iter()
                .any(|kind| schema["type"] == *kind);
            if !is_plain || found.iter().any(|(_, known)| *known == name) {
                return None;
            }
            found.push((pointer.clone(), name));
        }
        waiting.extend(members(&schema["properties"]).map(|(name, argument)| {
            (
                format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1")),
                argument,
            )
        }));
    }
    Some(found)
}

fn example(schema: &Value) -> Option<String> {
    let of_one = |name: &Value| {
        let argument = &schema["properties"][name.as_str()?];
        let value = [
            &argument["examples"][0],
            &argument["example"],
            &argument["default"],
            &argument["enum"][0],
        ]
        .into_iter()
        .find(|value| value.is_string() || value.is_number() || value.is_boolean())?;
        Some((name.as_str()?.to_owned(), value.clone()))
    };
    let arguments: serde_json::Map<String, Value> = one_or_many(&schema["required"])
        .iter()
        .map(of_one)
        .collect::<Option<_>>()?;
    (!arguments.is_empty())
        .then(|| Value::Object(arguments).to_string())
        .filter(|text| text.len() <= 1_000)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answer_is_found_behind_other_events() {
        let stream = b": ping\r\n\r\nid: 1\r\ndata:\r\n\r\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"log\"}\r\n\r\nevent: message\r\ndata: {\"jsonrpc\":\"2.0\",\r\ndata:\"result\":7}\r\n\r\n";
        assert_eq!(answer(stream, true).unwrap()["result"], 7);
        assert_eq!(answer(br#"{"error":"Not found"}"#, false), None);
    }
}
