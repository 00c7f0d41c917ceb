//! Turns a report of schema version 1 into one of version 2. Nothing else knows of older reports.
//!
//! Version 1 has no text of pages. Its earliest reports also have no fault codes and no coverage, and keep one finding
//! for each check and page.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Map, Value, json};

use super::SCHEMA_VERSION;

const FAULTS_BEFORE_CODES: &str = include_str!("../../../data/faults-before-codes.txt");

/// What does not have the expected form is left as it is, for the reader of version 2 to refuse.
pub fn from_version_1(mut report: Value) -> Value {
    for target in objects(report.get_mut("targets")) {
        let root = target
            .get("site")
            .map_or(Value::Null, |site| site["root"].clone());
        let pages = target.get("pages").cloned().unwrap_or_default();
        for check in objects(target.get_mut("checks")) {
            if !check.contains_key("coverage") {
                let coverage = coverage(&Value::Object(check.clone()), items(&pages), &root);
                check.insert("coverage".into(), coverage);
                add_faults(check, &root);
            }
        }
        for violation in objects(target.get_mut("violations")) {
            let code = code_of(violation);
            violation.entry("fault").or_insert(code);
            violation
                .entry("subject")
                .or_insert(json!({ "kind": "site" }));
        }
    }
    report["schema_version"] = SCHEMA_VERSION.into();
    report
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn objects(list: Option<&mut Value>) -> impl Iterator<Item = &mut Map<String, Value>> {
    list.and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut)
}

/// A fault's sentence was all that named it.
fn code_of(finding: &Map<String, Value>) -> Value {
    let sentence = finding.get("cause").and_then(Value::as_str);
    sentence
        .unwrap_or_default()
        .to_lowercase()
        .replace(' ', "-")
        .into()
}

/// Gives each finding a fault and a subject.
fn add_faults(check: &mut Map<String, Value>, root: &Value) {
    let is_of_the_site = check.get("scope").is_some_and(|scope| scope == "site");
    let fix = check.get("remediation").cloned();
    let mut faults = BTreeMap::new();
    for finding in objects(check.get_mut("findings")) {
        let field = |name: &str| finding.get(name).cloned().unwrap_or_default();
        let (page, outcome, code) = (field("page"), field("outcome"), code_of(finding));
        let is_of_an_item = is_of_the_site && page != *root;
        // A failure of the subject itself hid whatever else was wrong with it.
        let total = outcome == "fail" && !is_of_an_item;
        let fault = json!({ "code": code, "kind": "missing", "sentence": field("cause"), "effect": "", "fix": fix, "total": total });
        faults.insert(code.to_string(), fault);
        let subject = match is_of_the_site {
            true => json!({ "kind": "site" }),
            false => json!({ "kind": "page", "name": page }),
        };
        finding.insert("fault".into(), code);
        finding.insert("subject".into(), subject);
        finding.insert("item".into(), is_of_an_item.then_some(page).into());
        // Whether a gap would last was not recorded. Taken as lasting, it changes no verdict on an unchanged site.
        finding.insert("lasting".into(), (outcome == "unknown").into());
    }
    check.insert("faults".into(), faults.into_values().collect());
}

/// Works out what a check looked at from its `other_pages` and `passed_pages`.
fn coverage(check: &Value, pages: &[Value], root: &Value) -> Value {
    let with_findings = items(&check["findings"])
        .iter()
        .map(|finding| &finding["page"]);
    let named: HashSet<&Value> = with_findings.chain(items(&check["passed_pages"])).collect();
    let state_of = |path: &Value| match check["other_pages"].as_str() {
        _ if named.contains(path) => "judged",
        Some("info") => "absent",
        Some("skip") => "skipped",
        _ => "judged",
    };
    let mut lines = FAULTS_BEFORE_CODES
        .lines()
        .filter_map(|line| line.split_once(' '));
    // A probed check kept nothing of what the site declares, so most of its faults could not show.
    let codes = lines.find(|(id, _)| check["id"] == *id && check["basis"] != "verified");
    let mut coverage = json!({
        "looked_for": codes.iter().flat_map(|(_, codes)| codes.split(' ')).collect::<Vec<_>>(),
        "has_only_the_worst": true,
        "site": state_of(root),
    });
    if check["scope"] != "site" {
        let is_judged = |page: &&Value| {
            check["scope"] == "paths"
                || page["kind"] == "html"
                || page["kind"] == "unknown"
                || named.contains(&page["path"])
        };
        let states = pages
            .iter()
            .filter(is_judged)
            .filter_map(|page| Some((page["path"].as_str()?, state_of(&page["path"]))));
        (coverage["pages"], coverage["except"]) = ("skipped".into(), states.collect());
    } else if check["other_pages"] == "skip" && !items(&check["passed_pages"]).is_empty() {
        coverage["judged_items"] = named.into_iter().cloned().collect();
    }
    coverage
}
