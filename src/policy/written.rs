//! The policy as it is written. The doc comments here are the schema's descriptions, which editors show.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use super::VERSION;
use super::diagnostics::Fault;
use crate::checks::CHECKS;
use crate::web::agents::{AGENTS, Purpose};

/// A pull request can edit the policy, so whatever widens reach or spends a secret is a flag.
const FLAGS_ONLY: &[&str] = &[
    "target",
    "targets",
    "url",
    "header",
    "headers",
    "header_env",
    "allow_private",
    "also_fetch",
    "ignore_robots",
    "run_actions",
    "probe_agents",
    "probe_mcp",
    "model",
    "model_url",
    "ca_cert",
    "baseline",
];

pub fn parse(text: &str) -> Result<Policy, Fault> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<At<i64>>,
    }
    // A newer format has keys that this one does not know, so its version is the first thing to say.
    if let Some(version) = toml::from_str::<Versioned>(text)
        .map_err(|error| explain_syntax(error, text))?
        .version
        .filter(|version| version.value != VERSION)
    {
        let help = if version.value > VERSION {
            "upgrade readygate to read a newer policy"
        } else {
            "write `version = 1`"
        };
        return Err(Fault::new(
            version.span,
            format!(
                "this readygate reads policy version {VERSION}, not {}",
                version.value
            ),
            help,
        ));
    }
    toml::from_str(text).map_err(explain)
}

/// Text that is pasted from a page or a chat brings characters that look right and are not.
fn explain_syntax(error: toml::de::Error, text: &str) -> Fault {
    let fault = explain(error);
    let line = text
        .split_inclusive('\n')
        .nth(
            text.bytes()
                .take(fault.span.start)
                .filter(|&byte| byte == b'\n')
                .count(),
        )
        .unwrap_or_default();
    let help = if line.contains('\u{A0}') {
        "this line has a no-break space; type a plain one"
    } else if line.contains(['“', '”', '„', '‘', '’']) {
        "this line has curly quotes; type straight ones"
    } else if line.starts_with("```") {
        "remove the Markdown fence"
    } else {
        return fault;
    };
    Fault {
        help: help.into(),
        ..fault
    }
}

fn explain(error: toml::de::Error) -> Fault {
    let (span, message) = (error.span().unwrap_or_default(), error.message());
    let mut names = message.split('`').skip(1).step_by(2);
    match names.next() {
        Some(key)
            if message.starts_with("unknown field")
                && FLAGS_ONLY.contains(&key.replace('-', "_").as_str()) =>
        {
            Fault::new(
                span,
                format!("unknown key `{key}`"),
                "a pull request can edit the policy, so this can be set only on the command line; see `readygate scan --help`",
            )
        }
        Some(key) if message.starts_with("unknown field") => {
            Fault::unknown(span, "key", key, names)
        }
        Some(value) if message.starts_with("unknown variant") => {
            Fault::unknown(span, "value", value, names)
        }
        _ => Fault::new(
            span,
            message
                .replace("a sequence", "a list")
                .replace("i64", "a whole number")
                .replace("f64", "a number")
                .replace("field", "key"),
            "",
        ),
    }
}

/// A value with its place in the file.
#[derive(Clone)]
pub struct At<T> {
    pub value: T,
    pub span: Range<usize>,
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = toml::Spanned::<T>::deserialize(deserializer)?;
        Ok(Self {
            span: spanned.span(),
            value: spanned.into_inner(),
        })
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// Declares a string whose schema offers these values for completion.
macro_rules! completed_string {
    ($name:ident, $other:literal, $values:expr) => {
        struct $name;

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "anyOf": [{ "enum": $values }, { "type": "string", "pattern": $other }] })
            }
        }
    };
}

completed_string!(
    CheckName,
    "[:*?{\\[]",
    CHECKS
        .iter()
        .flat_map(|check| [
            check.id.to_owned(),
            format!("{}/*", check.id.split('/').next().unwrap_or_default())
        ])
        .collect::<BTreeSet<_>>()
);
completed_string!(
    AgentName,
    "^[A-Za-z0-9_-]+$",
    Purpose::NAMED
        .map(Purpose::name)
        .into_iter()
        .chain(AGENTS.iter().map(|(token, _)| *token))
        .collect::<Vec<_>>()
);

pub type Table = Option<BTreeMap<String, At<String>>>;
pub type List = Option<Vec<At<String>>>;

/// A readygate policy.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "readygate.toml")]
pub struct Policy {
    /// The format's version.
    #[schemars(range(min = 1, max = 1))]
    #[expect(dead_code, reason = "it is checked before the rest is read")]
    version: Option<u8>,
    /// Not needed. 1 stands for `block = "all"` under `[gate]`, and 2 changes nothing.
    #[schemars(range(min = 1, max = 2))]
    pub rules: Option<At<i64>>,
    /// The site's identity in SARIF, JUnit and comments. Never a preview's host name.
    pub name: Option<At<String>>,
    pub site: Option<Site>,
    /// What makes a scan fail.
    pub gate: Option<Gate>,
    /// Any key of `[gate]`, replacing it under `--preview`.
    pub preview: Option<Gate>,
    pub agents: Option<Agents>,
    pub reading: Option<Reading>,
    pub fix: Option<Fix>,
    pub page: Option<Vec<Page>>,
    pub waiver: Option<Vec<Waiver>>,
    pub question: Option<Vec<Question>>,
    pub action: Option<Vec<At<Action>>>,
    pub call: Option<Vec<Call>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Site {
    /// Production's address. URLs below it that the site names are mapped onto the target.
    pub production_url: Option<At<String>>,
    /// The static host that a built directory is deployed to. The directory then answers as that host does.
    #[schemars(extend("enum" = crate::hosts::ids()))]
    pub host: Option<At<String>>,
    /// How many pages to scan, or "all". By default a directory or a local server is read whole, and 50 pages of any other site.
    #[schemars(extend("anyOf" = [{ "type": "integer", "minimum": 1 }, { "const": "all" }]))]
    pub max_pages: Option<At<serde_json::Value>>,
    /// Paths or globs that are not scanned.
    pub exclude: List,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Gate {
    /// What blocks against a baseline. The default is "losses".
    pub block: Option<Block>,
    /// Whether a `Readygate-Accept:` line in a pull request's description counts. The base branch's value decides.
    pub accept_in_description: Option<bool>,
    /// Checks, or single faults as `check:fault`, that must pass. Globs leave out heuristic checks.
    #[schemars(with = "Option<Vec<CheckName>>")]
    pub require: List,
    /// Checks, or single faults as `check:fault`, that block where they are new against the baseline, although they are advice.
    #[schemars(with = "Option<Vec<CheckName>>")]
    pub also_block: List,
    /// Checks, or single faults as `check:fault`, that never gate. It wins over `require`, and the score is unchanged.
    #[schemars(with = "Option<Vec<CheckName>>")]
    pub ignore: List,
    /// Each failure in the levels up to this one is a violation. 3 needs `--run-actions`.
    #[schemars(range(min = 0, max = 3))]
    pub min_level: Option<At<i64>>,
    /// The fewest pages that the scan must find.
    #[schemars(range(min = 1))]
    pub min_pages: Option<At<i64>>,
    /// The least share of the root's HTML that is visible text, in percent.
    #[schemars(range(min = 0, max = 100))]
    pub min_text_density: Option<At<f64>>,
    /// The most characters that a page may have: as its Markdown, or converted with its navigation.
    #[schemars(range(min = 1))]
    pub max_characters: Option<At<i64>>,
    /// Exit 0 when inconclusive, but never for `status`, `robots` or the deadline.
    pub allow_inconclusive: Option<bool>,
    pub min_score: Option<MinScore>,
    /// Under `[preview]` only: how this site hides its previews on purpose.
    pub hidden_by: Option<At<Vec<Hiding>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Block {
    /// What agents lose, and what is newly broken.
    Losses,
    /// Any new finding, advice too.
    All,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Hiding {
    MetaNoindex,
    HeaderNoindex,
    RobotsTxt,
}

/// The least scores, from 0 to 100.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as `{ overall = 70 }`")]
pub struct MinScore {
    pub overall: Option<At<f64>>,
    pub discovery: Option<At<f64>>,
    pub entity: Option<At<f64>>,
    pub content: Option<At<f64>>,
    pub transport: Option<At<f64>>,
}

/// What `readygate fix` may publish.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Fix {
    /// Paths or globs of the pages that are open to all. No other page is published. It is needed where code stands in front of the whole site.
    pub public: List,
    /// The title of llms.txt. The default is the name that the root page gives the site.
    pub title: Option<String>,
    /// Paths or globs of pages that `fix` leaves as they are, and lists nowhere.
    pub exclude: List,
}

/// Which part of each page is its content, where the page's landmarks do not say.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Reading {
    /// A CSS selector for the main content. A page on which it matches nothing is read by its landmarks.
    pub main: Option<At<String>>,
    /// CSS selectors for what is no content.
    pub ignore: List,
}

/// What robots.txt must say. A product token wins over a purpose.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Agents {
    /// Purposes or product tokens that must be let in.
    #[schemars(with = "Option<Vec<AgentName>>")]
    pub allow: List,
    /// Purposes or product tokens that must be shut out.
    #[schemars(with = "Option<Vec<AgentName>>")]
    pub block: List,
    /// Paths that no agent may be allowed.
    pub closed: List,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Page {
    /// A plain path is a key page, always scanned. A glob covers what it matches.
    pub path: At<String>,
    /// schema.org types that its JSON-LD must have. A subtype counts.
    pub types: List,
    /// Phrases that must be in its visible text.
    pub text: List,
    /// Terms that it must use and define.
    pub terms: List,
    /// The file that findings on this page point at. `{path}` stands for the page's path, as in `docs/{path}.md`.
    pub source: Option<At<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Waiver {
    #[schemars(with = "CheckName")]
    pub check: At<String>,
    /// One fault of the check, by the code that `readygate explain` lists. Without it the waiver covers them all.
    pub fault: Option<At<String>>,
    /// Paths or globs. Without it or `subjects`, the waiver covers the whole site.
    pub pages: Option<At<Vec<At<String>>>>,
    /// Operations, tools, calls, actions or files, as findings name them, such as `POST /orders`.
    pub subjects: Option<At<Vec<At<String>>>>,
    /// One item, such as a dead link's target.
    pub item: Option<At<String>>,
    /// The most that it covers of a finding that can grow, as the finding's `amount` gives it.
    pub amount: Option<u64>,
    /// In a fleet, the name of the site that it is for. Without it the waiver covers every site.
    pub site: Option<At<String>>,
    pub reason: At<String>,
    /// The last day, in UTC, on which it applies.
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    pub expires: Option<At<toml::Value>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Question {
    pub page: At<String>,
    pub ask: At<String>,
    /// Any one of these is a right answer.
    pub expect: At<Vec<At<String>>>,
}

/// Runs only with `--run-actions`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Action {
    pub name: At<String>,
    pub request: Step,
    /// The variable that holds the token. Its name must start with `READYGATE_ACTION_`.
    pub token_env: Option<At<String>>,
    /// The variable that holds a token without the scope for this action.
    pub weak_token_env: Option<At<String>>,
    /// The header that carries the token, such as `X-API-Key`. By default it is sent as a bearer token.
    pub token_header: Option<At<String>>,
    /// The query parameter that carries the token.
    pub token_query: Option<At<String>>,
    /// More placeholders, each with a JSON pointer into the answer to `request`.
    pub capture: Table,
    /// A JSON pointer into the answer, which fills `{id}`. The default is `/id`.
    pub id: Option<At<String>>,
    /// It must not be done before `confirm`.
    pub risky: Option<bool>,
    pub confirm: Option<Step>,
    pub done: Option<Done>,
    pub undo: Option<Step>,
    pub audit: Option<Audit>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with `method` and `path`")]
pub struct Step {
    pub method: At<String>,
    pub path: At<String>,
    pub headers: Table,
    /// The body, as JSON.
    pub json: Option<At<serde_json::Value>>,
    /// The body, as a form's fields.
    pub form: Option<At<BTreeMap<String, serde_json::Value>>>,
    /// Placeholders for later steps, each with a JSON pointer into this step's answer.
    pub capture: Table,
}

/// A read-only request. With no `contains` and no `pointer`, it only has to succeed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct Call {
    pub name: At<String>,
    /// For a GET. It may have a query.
    pub path: Option<At<String>>,
    /// An MCP tool that declares itself read-only. It is called only with `--probe-mcp`.
    pub tool: Option<At<String>>,
    pub arguments: Option<At<BTreeMap<String, serde_json::Value>>>,
    /// Text that the answer must hold.
    pub contains: Option<At<String>>,
    /// A JSON pointer into the answer, or into a tool's structured result.
    pub pointer: Option<At<String>>,
    /// The value at `pointer`.
    pub equals: Option<At<serde_json::Value>>,
}

/// How to tell that the action has taken effect.
#[derive(Deserialize, JsonSchema)]
#[serde(
    deny_unknown_fields,
    expecting = "a table with `path`, `pointer` and `equals`"
)]
pub struct Done {
    pub path: At<String>,
    pub pointer: At<String>,
    pub equals: serde_json::Value,
}

/// Where the log of actions is read.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with `path`")]
pub struct Audit {
    pub path: At<String>,
}
