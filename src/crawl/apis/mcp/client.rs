//! An MCP client for the Streamable HTTP transport, in both eras of the protocol.
//!
//! It is written here so that each request passes the guard, the pacing, the size caps and redaction, and so that no
//! time-out decides which era a server speaks.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::Method;
use serde_json::{Value, json};
use url::Url;

use crate::crawl::evidence::{Missing, State, Unread};
use crate::crawl::session::Session;
use crate::fetch::{Read, Request, Response};
use crate::parse::json::text_of;
use crate::parse::mcp;
use crate::util::limits::{ANSWER_BYTES, REDIRECTS, TOOL_PAGES, size_name};
use crate::util::product::{PRODUCT_TOKEN, VERSION};
use crate::util::text::quote;

const STATELESS: &str = "2026-07-28";
const LAST_WITH_HANDSHAKE: &str = "2025-11-25";

#[derive(Clone, Debug)]
pub enum Trouble {
    /// With its `WWW-Authenticate`.
    WantsToken(String),
    /// The server said no. It may only be of another era.
    Refused(String),
    /// Its answer has no end, or is too large.
    Endless(String),
    Unread(Unread),
}

impl std::fmt::Display for Trouble {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::WantsToken(_) => formatter.write_str("it wants a token"),
            Self::Refused(why) | Self::Endless(why) => formatter.write_str(why),
            Self::Unread(why) => why.fmt(formatter),
        }
    }
}

pub struct Client<'a> {
    session: &'a Session,
    url: Url,
    /// None before the handshake.
    version: Option<String>,
    session_id: Option<String>,
    requests: u32,
    bytes_read: usize,
    /// Those of the call that is under way.
    argument_headers: Vec<(String, String)>,
}

impl<'a> Client<'a> {
    fn new(session: &'a Session, url: &Url, version: Option<&str>) -> Self {
        Self {
            session,
            url: url.clone(),
            version: version.map(Into::into),
            session_id: None,
            requests: 0,
            bytes_read: 0,
            argument_headers: Vec::new(),
        }
    }

    /// With the server's capabilities.
    pub async fn stateless(session: &'a Session, url: &Url) -> Result<(Self, Value), Trouble> {
        let mut client = Self::new(session, url, Some(STATELESS));
        let mut found = client.request("server/discover", json!({})).await?;
        if !found["supportedVersions"].is_array() {
            return Err(Trouble::Refused(
                "`server/discover` lists no versions".into(),
            ));
        }
        Ok((client, found["capabilities"].take()))
    }

    /// The same for the earlier era. It has to be closed.
    pub async fn with_handshake(session: &'a Session, url: &Url) -> Result<(Self, Value), Trouble> {
        let mut client = Self::new(session, url, None);
        let greeting = json!({ "protocolVersion": LAST_WITH_HANDSHAKE, "capabilities": {}, "clientInfo": client_info() });
        let mut found = client.request("initialize", greeting).await?;
        let version = found["protocolVersion"]
            .as_str()
            .ok_or_else(|| Trouble::Refused("`initialize` gives no `protocolVersion`".into()))?;
        client.version = Some(version.to_owned());
        let initialized = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
        // A server that minds shows it at the next request.
        let _ = client
            .send(Method::POST, Some(&initialized), Read::Start(0))
            .await;
        Ok((client, found["capabilities"].take()))
    }

    pub fn session(&self) -> &'a Session {
        self.session
    }

    pub async fn close(mut self) {
        if self.session_id.is_some() {
            // The server drops it by itself in time.
            let _ = self.send(Method::DELETE, None, Read::Start(0)).await;
        }
    }

    /// Every page of a list. `member` is where a page has its entries.
    pub async fn list(&mut self, method: &str, member: &str) -> Result<Vec<Value>, Trouble> {
        let (mut entries, mut params) = (Vec::new(), json!({}));
        for _ in 0..TOOL_PAGES {
            let mut page = self.request(method, params.clone()).await?;
            let Value::Array(listed) = page[member].take() else {
                return Err(Trouble::Refused(format!(
                    "`{method}` gives no list of {member}"
                )));
            };
            entries.extend(listed);
            // An empty string is a cursor too.
            match page["nextCursor"].take() {
                Value::Null => return Ok(entries),
                _ if self.bytes_read > ANSWER_BYTES => return Err(too_large(method)),
                cursor if cursor == params["cursor"] => {
                    return Err(Trouble::Endless(format!(
                        "`{method}` gives the same page again and again"
                    )));
                }
                cursor => params["cursor"] = cursor,
            }
        }
        Err(Trouble::Endless(format!(
            "`{method}` goes on beyond the limit of {TOOL_PAGES} pages"
        )))
    }

    pub async fn call(&mut self, tool: &Value, arguments: &Value) -> Result<Value, Trouble> {
        let marked = mcp::header_arguments(&tool["inputSchema"]).unwrap_or_default();
        let header = |(pointer, name): (String, String)| {
            Some((
                format!("mcp-param-{name}"),
                header_value(&crate::util::json_value::plain(
                    arguments
                        .pointer(&pointer)
                        .filter(|value| !value.is_null())?,
                )),
            ))
        };
        self.argument_headers = marked.into_iter().filter_map(header).collect();
        let result = self
            .request(
                "tools/call",
                json!({ "name": tool["name"], "arguments": arguments }),
            )
            .await;
        self.argument_headers.clear();
        result
    }

    fn is_stateless(&self) -> bool {
        self.version.as_deref() == Some(STATELESS)
    }

    /// Gives its result.
    async fn request(&mut self, method: &str, mut params: Value) -> Result<Value, Trouble> {
        if self.is_stateless() {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client_info(),
            });
        }
        self.requests += 1;
        let message =
            json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params });
        let response = self
            .send(Method::POST, Some(&message), Read::Start(ANSWER_BYTES))
            .await?;
        self.bytes_read += response.body.len();
        let head = &response.head;
        if let Some(id) = head
            .header("mcp-session-id")
            .filter(|_| method == "initialize" && head.is_success())
        {
            self.session.fetcher.credentials.add_secret(id);
            self.session_id = Some(id.to_owned());
        }
        let answer = mcp::answer(
            &response.body,
            head.media_type().essence == "text/event-stream",
        );
        match answer {
            Some(mut answer) if head.is_success() && answer["result"].is_object() => {
                Ok(answer["result"].take())
            }
            answer => Err(self.trouble(method, &response, answer.as_ref())),
        }
    }

    fn trouble(&self, method: &str, response: &Response, answer: Option<&Value>) -> Trouble {
        let (head, status) = (&response.head, response.head.status);
        let challenge = head.all("www-authenticate").collect::<Vec<_>>().join(", ");
        let error = answer
            .map(|answer| text_of(&answer["error"]["message"]))
            .filter(|message| !message.is_empty());
        let why = match (self.session.without_content::<()>(response), error) {
            (Some(State::Unknown(why)), _) => return Trouble::Unread(why),
            (Some(State::Missing(Missing::Login)), _) => return Trouble::WantsToken(challenge),
            _ if status == 401 || status == 403 && !challenge.is_empty() => {
                return Trouble::WantsToken(challenge);
            }
            (_, Some(message)) => format!("gives the error {}", quote(message)),
            (None, _) if response.body.len() >= ANSWER_BYTES => return too_large(method),
            (None, _) if response.truncated => {
                return Trouble::Endless(format!(
                    "`{method}` opens a stream that gives no answer within `--timeout`"
                ));
            }
            (None, _) => format!(
                "answers {status} with {}, which holds no JSON-RPC result",
                quote(head.media_type().essence)
            ),
            _ if status == 421 => "answers 421: add this host to the server's allowed hosts".into(),
            _ if (300..400).contains(&status) => format!(
                "answers {status}, and a client sends its request again only for 307 or 308 within the origin"
            ),
            _ => format!("answers {status}"),
        };
        Trouble::Refused(format!("`{method}` {why}"))
    }

    async fn send(
        &mut self,
        method: Method,
        message: Option<&Value>,
        read: Read,
    ) -> Result<Response, Trouble> {
        let mut request = Request {
            method,
            body: message.map(Value::to_string),
            until: Some(|events| mcp::answer(events, true).is_some()),
            ..Request::get(self.url.clone(), read)
        };
        let name = |pointer: &str| {
            message
                .and_then(|message| message.pointer(pointer)?.as_str())
                .filter(|_| self.is_stateless())
        };
        let headers = [
            (
                "accept",
                Some("application/json, text/event-stream".to_owned()),
            ),
            ("accept-encoding", Some("identity".into())),
            ("content-type", message.map(|_| "application/json".into())),
            ("mcp-protocol-version", self.version.clone()),
            ("mcp-session-id", self.session_id.clone()),
            ("mcp-method", name("/method").map(Into::into)),
            ("mcp-name", name("/params/name").map(header_value)),
        ];
        request.headers.extend(
            headers
                .into_iter()
                .filter_map(|(name, value)| Some((name.into(), value?))),
        );
        request.headers.extend(
            self.argument_headers
                .iter()
                .map(|(name, value)| (name.clone().into(), value.clone())),
        );
        for _ in 0..=REDIRECTS {
            let response = self
                .session
                .fetcher
                .send(&request)
                .await
                .map_err(|failure| Trouble::Unread(failure.into()))?;
            let scope = &self.session.scope;
            let next = response
                .head
                .location()
                .filter(|_| matches!(response.head.status, 307 | 308));
            let Some(mut next) = next
                .and_then(|next| scope.locate(&next))
                .filter(|next| scope.is_on_target(next))
            else {
                return Ok(response);
            };
            self.session.fetcher.credentials.strip_query(&mut next);
            (self.url, request.url) = (next.clone(), next);
        }
        Err(Trouble::Endless("its redirects never end".into()))
    }
}

fn client_info() -> Value {
    json!({ "name": PRODUCT_TOKEN, "version": VERSION })
}

fn too_large(method: &str) -> Trouble {
    Trouble::Endless(format!(
        "the answer to `{method}` is beyond the limit of {}",
        size_name(ANSWER_BYTES)
    ))
}

fn header_value(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        text.to_owned()
    } else {
        format!("=?base64?{}?=", STANDARD.encode(text))
    }
}
