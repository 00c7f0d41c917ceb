//! The parsers against the public test sets beside the project. `.ci/run` runs these.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base64::Engine;
use serde_json::{Value, json};
use url::Url;

use super::cache_control::CacheControl;
use super::html::Document;
use super::{link_header, llms_txt, openapi, robots, sitemap};
use crate::hosts::{Folders, Hosting};
use crate::util::json_value::one_or_many;
use crate::web::robots_rules::AgentRules;

fn folder(set: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../shared/corpus")
        .join(set)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Runs `agrees` on each case, with its file's bytes, and returns the names of those that do not agree.
fn disagreeing(set: &str, list: &str, agrees: impl Fn(&Value, &[u8]) -> bool) -> Vec<String> {
    let lines = std::fs::read_to_string(folder(set).join(list)).unwrap();
    assert!(lines.lines().count() > 5);
    let cases = lines
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let bytes = |case: &Value| {
        case["file"]
            .as_str()
            .map(|file| std::fs::read(folder(set).join(file)).unwrap())
            .unwrap_or_default()
    };
    cases
        .filter(|case| !agrees(case, &bytes(case)))
        .map(|case| text(case.get("id").unwrap_or(&case["file"])).to_owned())
        .collect()
}

const NONE: [&str; 0] = [];

#[test]
#[ignore = "needs the public corpus"]
fn robots_cases() {
    let wrong = disagreeing("robots", "cases.jsonl", |case, _| {
        let file = robots::parse(
            &base64::engine::general_purpose::STANDARD
                .decode(text(&case["robots_b64"]))
                .unwrap(),
            false,
        );
        let path = text(&case["url"]).splitn(4, '/').nth(3).unwrap_or_default();
        let allowed =
            AgentRules::new(&file.groups, text(&case["agent"])).allows(&format!("/{path}"));
        // One crawler's leniencies are not the RFC's. Where the set says that the RFC disagrees with it, the RFC wins.
        match case["contradicts_rfc9309"] == true {
            true => case["allowed"] != allowed,
            false => case["kind"] == "google-specific" || case["allowed"] == allowed,
        }
    });
    assert_eq!(wrong, NONE);
}

#[test]
#[ignore = "needs the public corpus"]
fn real_robots_files() {
    let wrong = disagreeing("robots", "expected.jsonl", |case, bytes| {
        let file = robots::parse(bytes, false);
        let agrees = |(agent, allowed): (&String, &Value)| {
            *allowed == AgentRules::new(&file.groups, agent).allows("/")
        };
        let signals = file
            .signals
            .iter()
            .filter(|signal| signal.field == "Content-Signal")
            .count();
        case["root_allowed"].as_object().unwrap().iter().all(agrees)
            && case["sitemap_lines"] == file.sitemaps.len()
            && one_or_many(&case["content_signals"]).len() == signals
    });
    assert_eq!(wrong, NONE);
}

#[test]
#[ignore = "needs the public corpus"]
fn link_headers() {
    let wrong = disagreeing("link-header", "cases.jsonl", |case, _| {
        let links = link_header::parse(
            one_or_many(&case["headers"]).iter().map(text),
            &Url::parse(text(&case["base"])).unwrap(),
        )
        .links;
        let same = |(link, expected): (&link_header::Link, &Value)| {
            let params: Value = link.params.iter().cloned().collect();
            link.target == Url::parse(text(&expected["target"])).unwrap()
                && link.rel == text(&expected["rel"])
                && params == expected["params"]
        };
        links.len() == one_or_many(&case["links"]).len()
            && links.iter().zip(one_or_many(&case["links"])).all(same)
    });
    assert_eq!(wrong, NONE);
}

#[test]
#[ignore = "needs the public corpus"]
fn cache_control() {
    let wrong = disagreeing("cache-control", "cases.jsonl", |case, _| {
        let policy = CacheControl::parse(one_or_many(&case["cache_control"]).iter().map(text));
        let age = one_or_many(&case["other_headers"])
            .iter()
            .find(|header| header[0] == "Age")
            .map_or(0, |header| {
                crate::util::json_value::plain(&header[1]).parse().unwrap()
            });
        let is_fresh = policy
            .freshness(case["cache"] != "private")
            .is_some_and(|lifetime| lifetime > age + case["after_seconds"].as_u64().unwrap_or(0));
        // A case of the kind `check` records what caches do where the RFC leaves it open.
        case["kind"] == "check" || is_fresh == (case["expected"] == "cached")
    });
    assert_eq!(wrong, NONE);
}

#[test]
#[ignore = "needs the public corpus"]
fn page_facts_and_json_ld() {
    let agrees = |case: &Value, bytes: &[u8]| {
        let page = Document::parse(bytes, None);
        let data = &page.json_ld;
        let found = json!({
            "blocks": data.blocks,
            "parsed": data.parsed(),
            "schema_org_context": data.schema_org_context,
            "types": data.types,
            "same_as": data.same_as,
            "h1_count": page.headings.iter().filter(|heading| heading.rank == 1).count(),
            "canonical": page.links_with("canonical").next().map(|link| &link.href),
        });
        let differing: Vec<_> = found
            .as_object()
            .unwrap()
            .iter()
            .filter(|(fact, value)| case.get(fact).is_some_and(|expected| expected != *value))
            .collect();
        differing.iter().for_each(|(fact, value)| {
            println!("{}: {fact} is {value}, not {}", case["file"], case[fact])
        });
        differing.is_empty()
    };
    let sets = [
        ("jsonld", "expected.jsonl"),
        ("jsonld", "w3c.jsonl"),
        ("sites", "expected.jsonl"),
    ];
    // An empty `sameAs` is an unfilled slot and no value, and a block that is `null` is neither an object nor an array.
    let differences = [
        "pages/trafilatura-aclu.org-grades.html",
        "pages/extruct-misc-null-ld-mock.html",
    ];
    assert_eq!(
        sets.map(|(set, list)| disagreeing(set, list, agrees))
            .concat(),
        differences
    );
}

#[test]
#[ignore = "needs the public corpus"]
fn sitemaps() {
    let wrong = disagreeing(
        "sitemaps",
        "expected.jsonl",
        |case, bytes| match sitemap::parse(bytes) {
            Ok(read) if case["kind"] == "malformed" => read.fault.is_some(),
            // An index with bare text for `<loc>` is read with a fault, as the set's own source reads it.
            Ok(read) if case["count"] == 0 && read.fault.is_some() => {
                case["upstream_count"] == read.urls.len()
            }
            Ok(read) => {
                let listed: BTreeSet<&str> = read.urls.iter().map(String::as_str).collect();
                case["count"] == read.urls.len()
                    && one_or_many(&case["urls"])
                        .iter()
                        .all(|url| listed.contains(text(url)))
            }
            Err(_) => case["kind"] == "malformed",
        },
    );
    assert_eq!(wrong, NONE);
}

#[test]
#[ignore = "needs the public corpus"]
fn api_descriptions() {
    let wrong = disagreeing("openapi", "expected.jsonl", |case, bytes| {
        let api = openapi::read(openapi::Bundle::new(
            Url::parse("https://example.com/api").unwrap(),
            openapi::document(bytes).unwrap(),
        ))
        .unwrap();
        let count = |holds: fn(&openapi::Operation) -> bool| {
            api.operations
                .iter()
                .filter(|operation| holds(operation))
                .count()
        };
        let keyed: u64 = [
            "idempotency_key_header",
            "idempotency_other_header",
            "idempotency_body_field",
        ]
        .iter()
        .map(|way| case[way].as_u64().unwrap())
        .sum();
        let found = json!([
            api.version,
            count(|_| true),
            count(|it| it.mutates()),
            count(|it| it.takes_idempotency_key),
            count(|it| it.has_problem_json)
        ]);
        let expected = json!([
            case["version"],
            case["operations"],
            case["mutating"],
            keyed,
            case["problem_json_operations"]
        ]);
        println!("{}: {found}, and the set has {expected}", case["file"]);
        found == expected
    });
    assert_eq!(wrong, NONE);
}

#[test]
#[ignore = "needs the public corpus"]
fn host_files_and_llms_txt() {
    let wrong = disagreeing("well-known", "expected.jsonl", |case, bytes| {
        let content = std::str::from_utf8(bytes).unwrap();
        let (name, expected) = match text(&case["kind"]) {
            "llms-txt" => {
                return llms_txt::parse(content).has_title == case["title"].is_string()
                    && llms_txt::parse(content).links.len() as u64
                        >= case["list_links"].as_u64().unwrap();
            }
            "headers" => ("_headers", &[][..]),
            "redirects" => ("_redirects", &["rules"][..]),
            "vercel" => ("vercel.json", &["redirects", "rewrites"][..]),
            _ => return true,
        };
        let planned = |wanted: &str| (wanted == name).then(|| Some(content.to_owned()));
        let hosting = Hosting::open(None, &Folders::default(), &planned).unwrap();
        hosting.remarks.is_empty()
            && hosting.server.redirects().iter().count() as u64
                == expected
                    .iter()
                    .map(|key| case[key].as_u64().unwrap())
                    .sum::<u64>()
    });
    assert_eq!(wrong, NONE);
}
