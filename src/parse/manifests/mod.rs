//! The JSON manifests of agent protocols, each held to the shape of the version that it is written in.

mod commerce;

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::json::{self, Unreadable};
use crate::util::json_value::{self, filled, one_or_many};
use crate::util::text::{count, pattern, quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Mcp,
    A2a,
    Skills,
    AiCatalog,
    OAuthServer,
    OAuthResource,
    Ucp,
    Acp,
}

/// Where each manifest is looked for, below the origin's root.
pub const PATHS: &[(Protocol, &str)] = &[
    (Protocol::AiCatalog, "/.well-known/ai-catalog.json"),
    (Protocol::AiCatalog, "/.well-known/ard.json"),
    (Protocol::Skills, "/.well-known/agent-skills/index.json"),
    (Protocol::Skills, "/.well-known/skills/index.json"),
    (Protocol::Mcp, "/mcp/server-card"),
    (Protocol::Mcp, "/.well-known/mcp/server-card.json"),
    (Protocol::Mcp, "/.well-known/mcp/server-card"),
    (Protocol::Mcp, "/.well-known/mcp/server-cards.json"),
    (Protocol::Mcp, "/.well-known/mcp.json"),
    (Protocol::A2a, "/.well-known/agent-card.json"),
    (Protocol::A2a, "/.well-known/agent.json"),
    (
        Protocol::OAuthServer,
        "/.well-known/oauth-authorization-server",
    ),
    (
        Protocol::OAuthResource,
        "/.well-known/oauth-protected-resource",
    ),
    (Protocol::Ucp, "/.well-known/ucp"),
    (Protocol::Acp, "/.well-known/acp.json"),
];

const MCP_SCHEMA: &str =
    "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json";
const SKILLS_SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";

static DATED_SCHEMA: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"modelcontextprotocol\.io/schemas/[0-9]{4}-[0-9]{2}-[0-9]{2}/"));
static SERVER_NAME: LazyLock<Regex> = LazyLock::new(|| pattern("^[a-zA-Z0-9.-]+/[a-zA-Z0-9._-]+$"));
/// It may start with a variable.
static REMOTE_URL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(https?://\S+|\{\w+\}\S*)$"));

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub summary: String,
    /// What stops a client from using it.
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    /// Members that do not have the form that the protocol asks for.
    pub malformed: Vec<String>,
    /// Members in a form that the protocol has replaced.
    pub outdated: Vec<String>,
    /// Members without which an MCP client must not sign in, although OAuth itself does not ask for them.
    pub needed_to_sign_in: Vec<String>,
    /// Files that it sends a client to.
    pub files: Vec<Reference>,
    /// Services that it names. They are not called.
    pub endpoints: Vec<String>,
    /// The `issuer` or `resource` that OAuth metadata claims to be.
    pub identifier: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub url: String,
    pub sha256: Option<String>,
    /// The file is itself a manifest.
    pub protocol: Option<Protocol>,
}

pub fn parse(protocol: Protocol, bytes: &[u8]) -> Result<Manifest, Unreadable> {
    let document = json::from_bytes(bytes)?;
    let mut manifest = Manifest::default();
    match protocol {
        Protocol::Mcp => manifest.read_mcp_list(&document),
        _ if !document.is_object() => {
            return Err(Unreadable::Malformed("it is not a JSON object".into()));
        }
        Protocol::A2a => manifest.read_a2a(&document),
        Protocol::Skills => manifest.read_skills(&document),
        Protocol::AiCatalog => manifest.read_ai_catalog(&document),
        Protocol::Ucp => manifest.read_ucp(&document),
        Protocol::Acp => manifest.read_acp(&document),
        Protocol::OAuthServer => manifest.read_oauth_server(&document),
        Protocol::OAuthResource => manifest.read_oauth_resource(&document),
    }
    Ok(manifest)
}

/// A message naming those of `names` that `object` lacks.
fn lacking(object: &Value, owner: &str, names: &[&str]) -> Option<String> {
    let absent = |name: &&&str| object[**name].is_null() || object[**name] == "";
    let missing: Vec<String> = names
        .iter()
        .filter(absent)
        .map(|name| format!("`{name}`"))
        .collect();
    (!missing.is_empty()).then(|| format!("{owner} lacks {}", missing.join(", ")))
}

fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    one_or_many(list).iter().take(1_000)
}

impl Manifest {
    fn read_mcp_list(&mut self, document: &Value) {
        let named = json_value::members(&document["mcpServers"]).map(|(_, server)| server);
        let listed: Vec<&Value> = entries(&document["servers"])
            .chain(named.take(1_000))
            .collect();
        if listed.is_empty() {
            return entries(document).for_each(|card| self.read_mcp(card));
        }
        self.summary = format!("a list of {}", count(listed.len(), "server"));
        self.endpoints.extend(
            listed
                .iter()
                .filter_map(|server| filled(&server["url"]))
                .map(str::to_owned),
        );
    }

    fn read_mcp(&mut self, card: &Value) {
        let remotes = entries(&card["remotes"])
            .chain(entries(&card["transport"]))
            .chain(entries(&card["transports"]))
            .chain([card]);
        let urls =
            remotes.flat_map(|remote| ["url", "endpoint", "serverUrl"].map(|key| &remote[key]));
        self.endpoints
            .extend(urls.filter_map(filled).map(str::to_owned));
        if card["$schema"] != MCP_SCHEMA {
            let dated = filled(&card["$schema"]).filter(|schema| DATED_SCHEMA.is_match(schema));
            self.outdated.extend(dated.map(|schema| {
                format!(
                    "its `$schema` {} is dated, and clients now expect {MCP_SCHEMA}",
                    quote(schema)
                )
            }));
            self.summary = "a server card in an older shape".into();
            self.faults.extend(lacking(
                card.get("serverInfo").unwrap_or(card),
                "the card",
                &["name"],
            ));
            if self.endpoints.is_empty()
                && card["transport"].is_null()
                && card["packages"].is_null()
            {
                self.warnings
                    .push("the card names no endpoint or transport".into());
            }
            return;
        }
        self.summary = "a server card".into();
        self.faults.extend(lacking(
            card,
            "the card",
            &["name", "version", "description"],
        ));
        if let Some(name) = filled(&card["name"]).filter(|name| name.matches('/').count() != 1) {
            self.faults.push(format!(
                "the name {} is not of the form `com.example/server`",
                quote(name)
            ));
        }
        if let Some(name) = filled(&card["name"])
            .filter(|name| name.matches('/').count() == 1 && !SERVER_NAME.is_match(name))
        {
            self.malformed.push(format!(
                "the name {} has more than letters, digits, dots and hyphens",
                quote(name)
            ));
        }
        let urls = entries(&card["remotes"]).filter_map(|remote| filled(&remote["url"]));
        self.malformed.extend(
            urls.filter(|url| !REMOTE_URL.is_match(url))
                .map(|url| format!("the remote {} is not an absolute URL", quote(url))),
        );
        if filled(&card["description"]).is_some_and(|description| description.chars().count() > 100)
        {
            self.warnings
                .push("the description is longer than 100 characters".into());
        }
        for remote in entries(&card["remotes"]) {
            self.faults
                .extend(lacking(remote, "a remote", &["type", "url"]));
            if let Some(kind) =
                filled(&remote["type"]).filter(|kind| !matches!(*kind, "streamable-http" | "sse"))
            {
                self.faults.push(format!(
                    "a remote has the type {}, not `streamable-http` or `sse`",
                    quote(kind)
                ));
            }
        }
    }

    fn read_a2a(&mut self, card: &Value) {
        let current = !card["supportedInterfaces"].is_null();
        self.summary = format!(
            "an agent card ({}) with {}",
            if current { "1.0" } else { "0.3 or older" },
            count(entries(&card["skills"]).count(), "skill")
        );
        self.faults.extend(lacking(
            card,
            "the card",
            &[
                "name",
                "skills",
                if current {
                    "supportedInterfaces"
                } else {
                    "url"
                },
            ],
        ));
        self.warnings.extend(lacking(
            card,
            "the card",
            &[
                "description",
                "version",
                "capabilities",
                "defaultInputModes",
                "defaultOutputModes",
            ],
        ));
        let is_empty = |name: &&str| current && card[name].as_array().is_some_and(Vec::is_empty);
        let lists = [
            "supportedInterfaces",
            "skills",
            "defaultInputModes",
            "defaultOutputModes",
        ];
        self.malformed.extend(
            lists
                .into_iter()
                .filter(is_empty)
                .map(|name| format!("`{name}` is empty")),
        );
        for interface in entries(&card["supportedInterfaces"]) {
            self.faults
                .extend(lacking(interface, "an interface", &["url"]));
            self.warnings.extend(lacking(
                interface,
                "an interface",
                &["protocolBinding", "protocolVersion"],
            ));
        }
        self.warnings.extend(
            entries(&card["skills"]).find_map(|skill| {
                lacking(skill, "a skill", &["id", "name", "description", "tags"])
            }),
        );
        self.endpoints.extend(
            entries(&card["supportedInterfaces"])
                .chain([card])
                .filter_map(|owner| filled(&owner["url"]))
                .map(str::to_owned),
        );
    }

    fn read_skills(&mut self, index: &Value) {
        self.summary = format!(
            "an index of {}",
            count(entries(&index["skills"]).count(), "skill")
        );
        let schema = filled(&index["$schema"]);
        if let Some(unknown) = schema.filter(|schema| *schema != SKILLS_SCHEMA) {
            return self.warnings.push(format!(
                "its `$schema` {} is not a known version, so clients stop there",
                quote(unknown)
            ));
        }
        self.faults.extend(lacking(index, "the index", &["skills"]));
        for skill in entries(&index["skills"]) {
            let name = filled(&skill["name"]).unwrap_or_default();
            let owner = format!("the skill {}", quote(name));
            let required: &[&str] = if schema.is_some() {
                &["name", "type", "description", "url", "digest"]
            } else {
                &["name", "description"]
            };
            self.faults.extend(lacking(skill, &owner, required));
            let is_word = |word: &str| {
                !word.is_empty()
                    && word
                        .bytes()
                        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
            };
            if !name.is_empty() && (name.len() > 64 || !name.split('-').all(is_word)) {
                self.warnings.push(format!(
                    "{owner} is not named in lower-case letters, digits and single hyphens"
                ));
            }
            if filled(&skill["type"])
                .is_some_and(|kind| schema.is_some() && !matches!(kind, "skill-md" | "archive"))
            {
                self.warnings.push(format!(
                    "{owner} has a type other than `skill-md` and `archive`, so clients skip it"
                ));
            }
            let digest = filled(&skill["digest"]);
            let sha256 = digest
                .and_then(|digest| digest.strip_prefix("sha256:"))
                .filter(|hex| {
                    hex.len() == 64
                        && hex
                            .bytes()
                            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
                });
            if digest.is_some() && sha256.is_none() {
                self.faults.push(format!("{owner} has a digest that is not `sha256:` and 64 lower-case hexadecimal digits"));
            }
            let url = filled(&skill["url"])
                .map(str::to_owned)
                .or_else(|| Some(format!("{name}/{}", filled(&skill["files"][0])?)));
            self.files.extend(url.map(|url| Reference {
                url,
                sha256: sha256.map(str::to_owned),
                protocol: None,
            }));
        }
    }

    fn read_ai_catalog(&mut self, catalog: &Value) {
        self.summary = format!(
            "a catalog of {}",
            count(entries(&catalog["entries"]).count(), "resource")
        );
        self.faults
            .extend(lacking(catalog, "the catalog", &["entries"]));
        self.warnings
            .extend(lacking(catalog, "the catalog", &["specVersion"]));
        for entry in entries(&catalog["entries"]) {
            let media_type = filled(&entry["type"]).or(filled(&entry["mediaType"]));
            self.faults.extend(lacking(
                entry,
                "an entry",
                if media_type.is_some() {
                    &["identifier"]
                } else {
                    &["identifier", "type"]
                },
            ));
            if entry["url"].is_null() == entry["data"].is_null() {
                self.faults
                    .push("an entry does not have exactly one of `url` and `data`".into());
            }
            if let Some(identifier) =
                filled(&entry["identifier"]).filter(|identifier| !identifier.starts_with("urn:"))
            {
                self.warnings
                    .push(format!("the identifier {} is not a URN", quote(identifier)));
            }
            let protocol = media_type
                .filter(|media_type| media_type.contains("mcp-server-card"))
                .map(|_| Protocol::Mcp);
            if protocol.is_some() && entry["data"].is_object() {
                let mut card = Self::default();
                card.read_mcp(&entry["data"]);
                self.faults.extend(card.faults);
                self.endpoints.extend(card.endpoints);
            }
            self.files
                .extend(filled(&entry["url"]).map(|url| Reference {
                    url: url.to_owned(),
                    sha256: None,
                    protocol,
                }));
        }
    }

    fn read_oauth_server(&mut self, metadata: &Value) {
        self.summary = "authorization server metadata".into();
        self.identifier = filled(&metadata["issuer"]).map(str::to_owned);
        self.faults.extend(lacking(
            metadata,
            "it",
            &["issuer", "response_types_supported"],
        ));
        let grants = one_or_many(&metadata["grant_types_supported"]);
        if grants.is_empty()
            || grants
                .iter()
                .any(|grant| grant == "authorization_code" || grant == "implicit")
        {
            self.faults
                .extend(lacking(metadata, "it", &["authorization_endpoint"]));
        }
        if !metadata["authorization_endpoint"].is_null()
            && one_or_many(&metadata["code_challenge_methods_supported"]).is_empty()
        {
            self.needed_to_sign_in
                .push("code_challenge_methods_supported".into());
        }
        if grants != ["implicit"] {
            self.faults
                .extend(lacking(metadata, "it", &["token_endpoint"]));
        }
        self.endpoints.extend(
            ["authorization_endpoint", "token_endpoint"]
                .iter()
                .filter_map(|key| filled(&metadata[key]))
                .map(str::to_owned),
        );
    }

    fn read_oauth_resource(&mut self, metadata: &Value) {
        self.summary = "protected resource metadata".into();
        self.identifier = filled(&metadata["resource"]).map(str::to_owned);
        self.faults.extend(lacking(metadata, "it", &["resource"]));
        self.needed_to_sign_in.extend(
            one_or_many(&metadata["authorization_servers"])
                .is_empty()
                .then(|| "authorization_servers".into()),
        );
        self.endpoints.extend(
            entries(&metadata["authorization_servers"])
                .filter_map(filled)
                .map(str::to_owned),
        );
    }
}
