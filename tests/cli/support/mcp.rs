//! A stand-in MCP server that is as strict as the SDKs about what a client sends.

use serde_json::{Value, json};

use super::{PRODUCTION, Reply, Request, Site};

pub const CARD: &str = "/.well-known/mcp/server-card.json";
pub const SESSION: &str = "session-4f1c9a";

#[derive(Clone)]
pub struct Mcp {
    pub path: &'static str,
    pub tools: Vec<Value>,
    pub has_handshake: bool,
    pub is_stateless: bool,
    pub streams: bool,
}

pub fn card(endpoint: &str) -> Reply {
    Reply::json(
        json!({ "serverInfo": { "name": "shop" }, "transport": { "type": "streamable-http", "endpoint": endpoint } }),
    )
}

impl Mcp {
    /// With `search`, which only reads, and `order`.
    pub fn shop() -> Self {
        let takes = |name: &str| json!({ "type": "object", "required": [name], "properties": { name: { "type": "string" }, "limit": { "type": "integer" } } });
        let returns = json!({ "type": "object", "required": ["price"], "properties": { "price": { "type": "number" } } });
        let tools = vec![
            json!({ "name": "search", "description": "Finds plants.", "inputSchema": takes("query"), "outputSchema": returns, "annotations": { "readOnlyHint": true } }),
            json!({ "name": "order", "description": "Orders one.", "inputSchema": takes("sku") }),
        ];
        Self {
            path: "/mcp",
            tools,
            has_handshake: true,
            is_stateless: true,
            streams: false,
        }
    }

    /// A healthy site with this server, and no card.
    pub fn site(self) -> Site {
        Site::healthy()
            .naming(PRODUCTION)
            .hook(move |request, reply| {
                if request.path == self.path {
                    self.answer(request)
                } else {
                    reply
                }
            })
    }

    fn answer(&self, request: &Request) -> Reply {
        let message: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let method = message["method"].as_str().unwrap_or_default();
        let is_in_session = request.header("mcp-session-id") == SESSION
            && request.header("mcp-protocol-version") == "2025-06-18";
        let stands_alone = self.is_stateless
            && request.header("mcp-method") == method
            && message["params"]["_meta"].is_object();
        let capabilities = json!({ "tools": {} });
        let result = match (request.method.as_str(), method) {
            ("GET", _) => return Reply::status(405),
            _ if request.header("accept") != "application/json, text/event-stream" => {
                return Reply::status(406);
            }
            (_, "initialize") if self.has_handshake => {
                json!({ "protocolVersion": "2025-06-18", "capabilities": capabilities })
            }
            _ if !is_in_session && !stands_alone => return Reply::status(400),
            (_, "server/discover") => {
                json!({ "supportedVersions": ["2026-07-28"], "capabilities": capabilities })
            }
            (_, "tools/list") => self.page(&message["params"]["cursor"]),
            (_, "tools/call") => {
                json!({ "content": [{ "type": "text", "text": "A fig" }], "structuredContent": { "price": 45 } })
            }
            _ => return Reply::status(202),
        };
        let answer = json!({ "jsonrpc": "2.0", "id": message["id"], "result": result });
        let reply = if self.streams {
            stream(&answer)
        } else {
            Reply::json(answer)
        };
        if method == "initialize" {
            reply.with("mcp-session-id", SESSION)
        } else {
            reply
        }
    }

    /// One tool on the first page, whose cursor is the empty string, and the rest on a second.
    fn page(&self, cursor: &Value) -> Value {
        match cursor {
            Value::Null => json!({ "tools": self.tools[..1], "nextCursor": "" }),
            _ => json!({ "tools": self.tools[1..] }),
        }
    }
}

fn stream(answer: &Value) -> Reply {
    let notice = json!({ "jsonrpc": "2.0", "method": "notifications/message", "params": {} });
    Reply::new(
        "text/event-stream",
        format!(
            ": ping\r\n\r\nid: 1\r\ndata:\r\n\r\ndata: {notice}\r\n\r\nevent: message\r\ndata: {answer}\r\n\r\n"
        ),
    )
}
