//! The shop's MCP endpoint: two tools, in both eras of the protocol, with no sessions.

use serde_json::{Value, json};

const STATELESS: &str = "2026-07-28";

fn tools() -> Value {
    let plant = json!({
        "type": "object",
        "properties": { "name": { "type": "string" }, "price": { "type": "number" } },
        "required": ["name", "price"],
    });
    json!([
        {
            "name": "find_plant",
            "description": "Finds a plant by a word of its name, and gives its price in dollars.",
            "inputSchema": { "type": "object", "properties": { "query": { "type": "string" } }, "required": ["query"] },
            "outputSchema": plant,
            "annotations": { "readOnlyHint": true },
        },
        {
            "name": "delivery_terms",
            "description": "Says what delivery costs, and how long returns are taken.",
            "inputSchema": { "type": "object" },
            "annotations": { "readOnlyHint": true },
        },
    ])
}

fn call(params: &Value) -> Value {
    let text = |text: &str| json!([{ "type": "text", "text": text }]);
    let fig = json!({ "name": "Fiddle-leaf fig", "price": 45 });
    let query = params["arguments"]["query"].as_str().map(str::to_lowercase);
    match params["name"].as_str() {
        Some("find_plant") if query.is_some_and(|query| "fiddle-leaf fig".contains(&query)) => {
            json!({ "content": text(&fig.to_string()), "structuredContent": fig })
        }
        Some("delivery_terms") => {
            json!({ "content": text("Oversized plants cost $12 to deliver. Returns are taken for 30 days.") })
        }
        _ => json!({ "content": text("There is no such plant or tool."), "isError": true }),
    }
}

/// The status and the body for one JSON-RPC message.
pub fn answer(body: &[u8]) -> (u16, String) {
    let message: Value = serde_json::from_slice(body).unwrap_or_default();
    let (capabilities, server) = (
        json!({ "tools": {} }),
        json!({ "name": "shop", "version": "1.0.0" }),
    );
    let mut result = match message["method"].as_str().unwrap_or_default() {
        "server/discover" => {
            json!({ "supportedVersions": [STATELESS], "capabilities": capabilities, "ttlMs": 0, "cacheScope": "public" })
        }
        "initialize" => {
            json!({ "protocolVersion": "2025-11-25", "capabilities": capabilities, "serverInfo": server })
        }
        "tools/list" => json!({ "tools": tools(), "ttlMs": 0, "cacheScope": "public" }),
        "tools/call" => call(&message["params"]),
        method if method.starts_with("notifications/") => return (202, String::new()),
        _ => {
            let error = json!({ "code": -32601, "message": "Method not found" });
            return (
                404,
                json!({ "jsonrpc": "2.0", "id": message["id"], "error": error }).to_string(),
            );
        }
    };
    result["resultType"] = "complete".into();
    (
        200,
        json!({ "jsonrpc": "2.0", "id": message["id"], "result": result }).to_string(),
    )
}
