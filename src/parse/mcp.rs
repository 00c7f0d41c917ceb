//! The answers of an MCP server: JSON-RPC, alone or in a stream of events, and lists of tools.

use serde_json::Value;

use super::json;
use crate::contract::{Builder, Shapes, Tool};
use crate::util::json_value::filled;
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
