//! Edge functions, and functions with paths of their own. `netlify.toml`, a framework's manifest or the script declares those.

use std::path::Path;

use serde_json::Value;

use super::{Guard, exported_config, expression, files_below, is_a_script, patterns, text_of};
use crate::hosts::netlify::{self, CONFIG, FUNCTIONS};
use crate::hosts::{Pattern, path_to_regexp};
use crate::parse::json;
use crate::util::json_value::one_or_many;

const OF_FRAMEWORKS: [&str; 2] = [".netlify/edge-functions", ".netlify/v1/edge-functions"];

pub fn guards(project: &Path) -> Vec<Guard> {
    let mut guards = Vec::new();
    let mut read = |name: &str, parse: fn(&str) -> Result<Value, String>, list: &str| {
        let file = project.join(name);
        let Some(text) = text_of(&file) else {
            return Value::Null;
        };
        let Ok(settings) = parse(&text) else {
            guards.push(Guard::everywhere(&file));
            return Value::Null;
        };
        guards.extend(
            one_or_many(&settings[list])
                .iter()
                .filter_map(|entry| declared(&file, entry)),
        );
        settings
    };
    let settings = read(CONFIG, json::from_toml, "edge_functions");
    read(
        ".netlify/edge-functions/manifest.json",
        json::from_commented,
        "functions",
    );
    read(
        ".netlify/v1/config.json",
        json::from_commented,
        "edge_functions",
    );

    let own_folders = [
        "/build/edge_functions",
        "/build/functions",
        "/functions/directory",
    ]
    .into_iter()
    .filter_map(|key| settings.pointer(key)?.as_str());
    let folders = FUNCTIONS
        .into_iter()
        .chain(OF_FRAMEWORKS)
        .chain(own_folders);
    for file in folders
        .flat_map(|folder| files_below(&project.join(folder)))
        .filter(|file| is_a_script(file))
    {
        guards.extend(
            match text_of(&file).and_then(|script| exported_config(&script)) {
                Some(config) => declared(&file, &config),
                None => Some(Guard::everywhere(&file)),
            },
        );
    }
    guards
}

fn declared(file: &Path, declaration: &Value) -> Option<Guard> {
    let methods = one_or_many(&declaration["method"]);
    let takes_get = methods.is_empty()
        || methods
            .iter()
            .any(|method| json::text_of(method).eq_ignore_ascii_case("get"));
    let both = |paths: &str, expressions: &str| {
        let mut all = patterns(&declaration[paths], url_pattern)?;
        all.extend(patterns(&declaration[expressions], expression)?);
        Some(all)
    };
    let excluded = both("excludedPath", "excludedPattern").unwrap_or_default();
    (takes_get && declaration["preferStatic"] != true)
        .then(|| Guard::on_paths(file, both("path", "pattern"), excluded))
}

/// The grammar of path-to-regexp, in which a bare `*` stands for anything too.
fn url_pattern(source: &str) -> Result<Pattern, String> {
    match source.contains(['(', '{', ':']) {
        true => path_to_regexp::pattern(&source.replace("/*", "/(.*)"))
            .map(Pattern::ignoring_final_slash),
        false => netlify::pattern(source),
    }
}
