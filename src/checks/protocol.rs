//! Agent protocols. None is required; what is published must be sound.

use url::Url;

use super::judgement::{Judgement, Seen};
use super::reproduce::Show;
use super::{Check, Usual};
use crate::collect::{Evidence, ManifestFile};
use crate::common::address::names_private_host;
use crate::common::text::{quote, some_of};
use crate::parse::html::ToolForm;
use crate::parse::manifests::{Manifest, Protocol};
use crate::report::{Kind, Scope, Standing};

pub const SHOW_FORMS: Show = Show::Matches("<form[^>]*>");

const OPTIONAL: Check = Check {
    standing: Standing::Draft,
    outcomes: "`info` when there is none. Fails for what stops a client from using it, and warns for the rest.",
    show: Show::Start,
    ..Usual::SITE
};

pub const MCP: Check = Check {
    id: "protocol/mcp",
    title: "An MCP server card is sound",
    clause: "An MCP server card, at its current or an older path, has the shape of its version and names public endpoints.",
    citation: "Model Context Protocol, SEP-2127",
    remediation: "Give the card its required members and production's endpoint, or remove it.",
    judge: |evidence| manifests(evidence, &[Protocol::Mcp], "MCP server card"),
    ..OPTIONAL
};

pub const A2A: Check = Check {
    id: "protocol/a2a",
    title: "An A2A agent card is sound",
    standing: Standing::Convention,
    clause: "An A2A agent card, at its current or an older path, has the shape of its version and names public endpoints.",
    citation: "Agent2Agent Protocol 1.0, Agent Card",
    remediation: "Give the card its required members and production's endpoint, or remove it.",
    judge: |evidence| manifests(evidence, &[Protocol::A2a], "A2A agent card"),
    ..OPTIONAL
};

pub const SKILLS: Check = Check {
    id: "protocol/skills",
    title: "An Agent Skills index is sound",
    clause: "An Agent Skills index has the shape of its version, and each skill on the site is there and matches its digest.",
    citation: "Agent Skills Discovery 0.2.0",
    remediation: "Generate the index, digests included, in the build that writes the skills.",
    judge: |evidence| manifests(evidence, &[Protocol::Skills], "Agent Skills index"),
    ..OPTIONAL
};

pub const AI_CATALOG: Check = Check {
    id: "protocol/ai-catalog",
    title: "An AI catalog is sound",
    clause: "An AI catalog's entries have an identifier, a type and a URL or data, and those on the site are there.",
    citation: "AI Catalog; Agentic Resource Discovery",
    remediation: "Complete or remove the entry that the finding names.",
    judge: |evidence| manifests(evidence, &[Protocol::AiCatalog], "AI catalog"),
    ..OPTIONAL
};

pub const OAUTH: Check = Check {
    id: "protocol/oauth",
    title: "OAuth metadata is sound",
    standing: Standing::Standard,
    clause: "Authorization server and protected resource metadata have their required members, and name this site as `issuer` or `resource`.",
    citation: "RFC 8414; RFC 9728",
    remediation: "Add the missing members, and set `issuer` or `resource` to production's own address.",
    judge: |evidence| {
        manifests(
            evidence,
            &[Protocol::OAuthServer, Protocol::OAuthResource],
            "OAuth metadata",
        )
    },
    ..OPTIONAL
};

fn manifests(evidence: &Evidence, protocols: &[Protocol], name: &str) -> Judgement {
    let files = evidence
        .manifests
        .iter()
        .filter(|file| protocols.contains(&file.protocol));
    let seen = Seen::worst(files.filter_map(|file| judge_file(evidence, file)));
    Judgement::from(seen.unwrap_or_else(|| Seen::info(format!("No {name} is published"))))
        .at_edge(evidence.scope.shares_its_origin())
}

fn judge_file(evidence: &Evidence, file: &ManifestFile) -> Option<Seen> {
    let fetched = &file.fetched;
    let Some(manifest) = fetched.found() else {
        return match fetched.is_elsewhere() {
            true => file
                .advertised
                .then(|| Seen::pass(fetched.describe(&evidence.scope))),
            false => (file.advertised || !fetched.is_missing())
                .then(|| Seen::unusable(evidence, "the manifest cannot be read", fetched)),
        };
    };
    let name = quote(evidence.scope.label(&fetched.url));
    let faults: Vec<String> = manifest
        .faults
        .iter()
        .cloned()
        .chain(address_fault(evidence, manifest))
        .collect();
    let own = match (faults.is_empty(), manifest.warnings.is_empty()) {
        (false, _) => Seen::fail(
            "the manifest is unsound",
            format!("In {name}, {}", some_of(&faults, 3)),
        ),
        (_, false) => Seen::warn(
            "the manifest has flaws",
            format!("In {name}, {}", some_of(&manifest.warnings, 3)),
        ),
        _ => Seen::pass(format!("{name} is {}", manifest.summary)),
    };
    let broken = file
        .files
        .iter()
        .filter(|named| named.is_broken() || named.is_unknown());
    let broken = broken.map(|named| {
        Seen::unusable(evidence, "the manifest names a broken file", named)
            .adding(format!("{name} names it"))
    });
    Seen::worst(
        [own.about(&fetched.url).at_line(1)]
            .into_iter()
            .chain(broken),
    )
}

fn address_fault(evidence: &Evidence, manifest: &Manifest) -> Option<String> {
    let scope = &evidence.scope;
    // A local server may rightly name itself and its neighbours, until a production URL says what it should name.
    let is_local_server =
        evidence.is_local() && evidence.directory.is_none() && scope.production.is_none();
    let mut endpoints = manifest
        .endpoints
        .iter()
        .filter_map(|endpoint| Url::parse(endpoint).ok());
    let private = endpoints.find(|url| {
        names_private_host(url) && !is_local_server && url.origin() != scope.base.origin()
    });
    private
        .map(|url| format!("the endpoint {} is on a private host", quote(url)))
        .or_else(|| {
            let identifier = manifest.identifier.as_ref()?;
            let knows_own_address = evidence.kind == Kind::Production || scope.production.is_some();
            let is_own = Url::parse(identifier).is_ok_and(|url| {
                url.origin() == scope.base.origin()
                    || scope.is_rightful_host(&url)
                    || !knows_own_address
            });
            (!is_own).then(|| {
                format!(
                    "the identifier {} is not this site's address, so clients must reject it",
                    quote(identifier)
                )
            })
        })
}

pub const WEB_MCP: Check = Check {
    id: "protocol/webmcp",
    title: "WebMCP forms are sound",
    scope: Scope::Pages,
    clause: "A WebMCP form has both `toolname` and `tooldescription`, and its controls have names.",
    outcomes: "`info` for a page with none. Fails for a missing attribute or an unnamed required control. Warns for an unnamed optional one.",
    citation: "WebMCP declarative API explainer, W3C Web Machine Learning Community Group",
    remediation: "Give the form both attributes, and each control a `name`.",
    show: SHOW_FORMS,
    judge: |evidence| {
        Judgement::of_some_pages(
            evidence,
            "each WebMCP form is sound",
            "No scanned page has a WebMCP form",
            |_, facts| Seen::worst(facts.tool_forms.iter().map(judge_form)),
        )
    },
    ..OPTIONAL
};

fn judge_form(form: &ToolForm) -> Seen {
    const UNSOUND: &str = "a WebMCP form is unsound";
    let Some(name) = form.name.as_ref().map(quote) else {
        return Seen::fail(UNSOUND, "A form has `tooldescription` and no `toolname`");
    };
    match form {
        ToolForm {
            described: false, ..
        } => Seen::fail(UNSOUND, format!("The form {name} has no `tooldescription`")),
        ToolForm {
            unnamed_required: 1..,
            ..
        } => Seen::fail(
            UNSOUND,
            format!("The form {name} has a required control with no `name`"),
        ),
        ToolForm {
            unnamed_optional: 1..,
            ..
        } => Seen::warn(
            "a WebMCP control has no name",
            format!("The form {name} has a control with no `name`"),
        ),
        _ => Seen::pass(""),
    }
}
