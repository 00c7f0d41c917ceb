//! The site's MCP endpoints. With `--probe-mcp` their tools are listed, and without it they are only asked for.

mod client;

pub use client::Trouble;

use serde_json::Value;
use url::Url;

use self::client::Client;
use super::calls::{Called, Outcome};
use crate::contract::{McpServer, Reached};
use crate::crawl::evidence::{ManifestFile, Missing, State};
use crate::crawl::session::Session;
use crate::expectations::requests::Callee;
use crate::fetch::{Read, Request};
use crate::parse::manifests::Protocol;
use crate::parse::mcp;
use crate::util::json_value;
use crate::util::limits::MCP_ENDPOINTS;
use crate::util::text::{code, some_of};

pub const USUAL_PATH: &str = "/mcp";

/// `--probe-mcp`.
#[derive(Clone, Debug)]
pub enum Probe {
    /// The card's endpoint, or else the usual path.
    Named,
    At(String),
}

#[derive(Default)]
pub struct Mcp {
    pub was_probed: bool,
    pub endpoints: Vec<Endpoint>,
    /// A card names one that is not probed: on another host, or with the transport from before Streamable HTTP.
    pub has_others: bool,
    /// No card names one, and the usual path answers as an MCP server does.
    pub seems_to_be_at_the_usual_path: bool,
}

pub struct Endpoint {
    pub url: Url,
    pub server: McpServer,
    pub trouble: Option<Trouble>,
}

/// The paths of the endpoints to look at, and whether a card names any other.
pub fn paths(
    session: &Session,
    probe: Option<&Probe>,
    manifests: &[ManifestFile],
) -> (Vec<String>, bool) {
    let cards = manifests
        .iter()
        // A catalog may hold a card itself.
        .filter(|file| matches!(file.protocol, Protocol::Mcp | Protocol::AiCatalog))
        .map(|file| &file.fetched);
    let named: Vec<Url> = cards
        .flat_map(|card| {
            card.found()
                .into_iter()
                .flat_map(|found| &found.endpoints)
                .filter_map(|endpoint| card.url.join(endpoint).ok())
        })
        .collect();
    let can_be_probed = |path: &String| !path.ends_with("/sse") && !path.contains('{');
    let own: Vec<String> = named
        .iter()
        .filter_map(|url| session.scope.page_at(url))
        .filter(can_be_probed)
        .collect();
    let has_others = own.len() < named.len();
    match probe {
        Some(Probe::At(path)) => (vec![path.clone()], has_others),
        Some(Probe::Named) if named.is_empty() => (vec![USUAL_PATH.into()], false),
        _ => (own, has_others),
    }
}

/// `former` are the baseline's endpoints. Also gives what came of each `[[call]]` of a tool.
pub async fn look(
    session: &Session,
    probe: Option<&Probe>,
    manifests: &[ManifestFile],
    former: Vec<String>,
) -> (Mcp, Vec<Called>) {
    let (mut paths, has_others) = paths(session, probe, manifests);
    // A server that has moved to another host, and says so in its card, owes nothing to its old path.
    let has_moved_away = has_others && paths.is_empty();
    paths.extend(former.into_iter().filter(|_| !has_moved_away));
    let mut seen = std::collections::HashSet::new();
    paths.retain(|path| seen.insert(path.trim_end_matches('/').to_owned()));
    let (mut endpoints, mut called) = (Vec::new(), Vec::new());
    session.cut(
        &mut paths,
        MCP_ENDPOINTS,
        &session.scope.base,
        "MCP endpoints",
    );
    for path in paths {
        let url = session.scope.url_of(&path);
        let server = McpServer {
            path,
            reached: Reached::Unread,
            has_handshake: false,
            tools: Vec::new(),
            resources: None,
            prompts: None,
            shapes: Default::default(),
        };
        let mut endpoint = Endpoint {
            url,
            server,
            trouble: None,
        };
        match probe {
            Some(_) => endpoint.probe(session, &mut called).await,
            None => endpoint.ask_for(session).await,
        }
        endpoints.push(endpoint);
    }
    let seems_to_be_at_the_usual_path = probe.is_none()
        && endpoints.is_empty()
        && !has_others
        && answers_in_json_rpc(session).await;
    (
        Mcp {
            seems_to_be_at_the_usual_path,
            was_probed: probe.is_some(),
            endpoints,
            has_others,
        },
        called,
    )
}

/// The official SDKs refuse a plain GET with a JSON-RPC error, or with a challenge that names the resource's metadata.
async fn answers_in_json_rpc(session: &Session) -> bool {
    let request = Request::get(session.scope.url_of(USUAL_PATH), Read::Start(0))
        .with_header("accept", "application/json");
    session.get_on_target(request).await.is_ok_and(|response| {
        mcp::answer(&response.body, false).is_some()
            || response
                .head
                .all("www-authenticate")
                .any(|challenge| challenge.contains("resource_metadata"))
    })
}

impl Endpoint {
    /// GET proves little: a sound server answers it with 400, 405 or 406, or with a stream that never ends.
    async fn ask_for(&mut self, session: &Session) {
        let Ok(response) = session
            .get(Request::get(self.url.clone(), Read::Start(0)))
            .await
        else {
            return;
        };
        self.server.reached = match session.without_content::<()>(&response) {
            Some(State::Missing(Missing::Status(404 | 410 | 500))) => Reached::Absent,
            Some(State::Unknown(_)) => Reached::Unread,
            _ => Reached::Answers,
        };
    }

    async fn probe(&mut self, session: &Session, called: &mut Vec<Called>) {
        let stateless = self
            .in_one_era(Client::stateless(session, &self.url).await, called)
            .await;
        // A server that only keeps a client waiting would do so again.
        let outcome = match stateless {
            Err(trouble @ (Trouble::Endless(_) | Trouble::Unread(_))) => Err(trouble),
            stateless => {
                let opened = Client::with_handshake(session, &self.url).await;
                self.server.has_handshake = opened.is_ok();
                match (self.in_one_era(opened, called).await, stateless) {
                    (Err(Trouble::Refused(_)), Ok(())) if !self.server.has_handshake => Ok(()),
                    (Err(Trouble::Refused(_)), Err(own))
                        if self.server.reached == Reached::Failed && !self.server.has_handshake =>
                    {
                        Err(own)
                    }
                    (outcome, _) => outcome,
                }
            }
        };
        self.trouble = outcome.err();
        self.server.reached = match self.trouble {
            None => Reached::Listed,
            Some(Trouble::WantsToken(_)) => Reached::NeedsToken,
            Some(Trouble::Unread(_)) => Reached::Unread,
            Some(_) => Reached::Failed,
        };
    }

    /// The first era that lists the tools gives the contract, and makes the calls.
    async fn in_one_era(
        &mut self,
        opened: Result<(Client<'_>, Value), Trouble>,
        called: &mut Vec<Called>,
    ) -> Result<(), Trouble> {
        let (mut client, capabilities) = opened?;
        let listed = if capabilities["tools"].is_null() {
            Ok(Vec::new())
        } else {
            client.list("tools/list", "tools").await
        };
        let read =
            listed.and_then(|listed| Ok((mcp::tools(&listed).map_err(Trouble::Refused)?, listed)));
        let outcome = match read {
            Ok(_) if self.server.reached == Reached::Listed => Ok(()),
            Ok((read, listed)) => {
                (self.server.reached, (self.server.tools, self.server.shapes)) =
                    (Reached::Listed, read);
                let offers = |name: &str| !capabilities[name].is_null();
                self.server.prompts = names(
                    &mut client,
                    offers("prompts"),
                    ["prompts/list", "prompts", "name"],
                )
                .await;
                self.server.resources = names(
                    &mut client,
                    offers("resources"),
                    ["resources/list", "resources", "uri"],
                )
                .await;
                // Many servers that have resources do not know of templates.
                let templates = names(
                    &mut client,
                    offers("resources"),
                    [
                        "resources/templates/list",
                        "resourceTemplates",
                        "uriTemplate",
                    ],
                )
                .await;
                self.server.resources = self
                    .server
                    .resources
                    .take()
                    .zip(templates)
                    .map(|(plain, templates)| [plain, templates].concat());
                self.make_calls(&mut client, &listed, called).await;
                Ok(())
            }
            Err(trouble) => {
                self.server.reached = Reached::Failed;
                Err(trouble)
            }
        };
        client.close().await;
        outcome
    }

    async fn make_calls(
        &self,
        client: &mut Client<'_>,
        written: &[Value],
        called: &mut Vec<Called>,
    ) {
        for call in &client.session().wanted.calls {
            let Callee::Tool { name, arguments } = &call.callee else {
                continue;
            };
            let Some(tool) = self.server.tools.iter().find(|tool| tool.name == *name) else {
                continue;
            };
            if called.iter().any(|done| done.name == call.name) {
                continue;
            }
            // A server ignores a mistyped argument, and the call would prove less than it seems to.
            let listed = self.server.shapes.get(tool.input);
            let unlisted = json_value::members(arguments).find(|(argument, _)| {
                !listed.properties.is_empty()
                    && listed.others == 0
                    && listed.property(argument).is_none()
            });
            let outcome = match (tool.is_read_only, unlisted) {
                (true, None) => {
                    let written = written
                        .iter()
                        .find(|tool| tool["name"] == *name)
                        .unwrap_or(&Value::Null);
                    let result = client.call(written, arguments).await;
                    Outcome::of_tool(
                        client.session(),
                        call,
                        result,
                        (&self.server.shapes, tool.output),
                    )
                }
                (true, Some((argument, _))) => Outcome::Fails(format!(
                    "{} takes {}, and no {}",
                    code(name),
                    some_of(listed.properties.iter().map(|known| code(&known.name)), 5),
                    code(argument)
                )),
                (false, _) => Outcome::NotReadOnly(format!(
                    "{} does not declare itself read-only, so it was not called",
                    code(name)
                )),
            };
            called.push(Called {
                name: call.name.clone(),
                outcome,
            });
        }
    }
}

/// Sorted. None if they could not be read, and none at all if the server refuses the method.
async fn names(
    client: &mut Client<'_>,
    is_offered: bool,
    [method, member, key]: [&str; 3],
) -> Option<Vec<String>> {
    let listed = match is_offered {
        true => client.list(method, member).await,
        false => Ok(Vec::new()),
    };
    let listed = match listed {
        Err(Trouble::Refused(_)) => Vec::new(),
        other => other.ok()?,
    };
    let names: std::collections::BTreeSet<String> = listed
        .iter()
        .filter_map(|entry| Some(crate::util::text::excerpt(entry[key].as_str()?, 500)))
        .collect();
    Some(names.into_iter().collect())
}

impl Mcp {
    /// The path of a server that the site has, and that was not probed.
    pub fn unprobed_path(&self) -> Option<&str> {
        let named = self
            .endpoints
            .first()
            .map(|endpoint| &*endpoint.server.path);
        named
            .or(self.seems_to_be_at_the_usual_path.then_some(USUAL_PATH))
            .filter(|_| !self.was_probed)
    }
}
