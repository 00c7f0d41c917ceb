//! Pages Functions, `_worker.js`, and a Worker that runs before its assets.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Guard, files_below, is_a_script, patterns, text_of};
use crate::hosts::cloudflare::{CONFIGS, config};
use crate::hosts::{Folders, Pattern, RuleFiles, netlify};
use crate::parse::json;
use crate::util::json_value;
use crate::util::text::pattern;

static HANDLES_GET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"export\s+(?:async\s+)?(?:function|const|let|var)\s+onRequest(?:Get)?\b|export\s*(?:\*|\{[^}]*\bonRequest(?:Get)?\b)",
    )
});

/// A function's file is named after its path. `_middleware` covers its folder.
pub fn of_functions(project: &Path, folders: &Folders) -> Vec<Guard> {
    let top = project.join("functions");
    let guard = |file: &Path| {
        let route = file.strip_prefix(&top).ok()?.with_extension("");
        let is_middleware = route.ends_with("_middleware");
        (is_middleware || text_of(file).is_none_or(|script| HANDLES_GET.is_match(&script)))
            .then_some(())?;
        let segments = route
            .iter()
            .map(|segment| match &*segment.to_string_lossy() {
                "_middleware" => "/*".into(),
                name if name.starts_with("[[") => "/*".into(),
                name if name.starts_with('[') => "/:name".into(),
                name => format!("/{name}"),
            });
        let path: String = segments.collect();
        let path = path
            .strip_suffix("/index")
            .map_or(path.clone(), |folder| format!("{folder}/"));
        let own = Guard::on_paths(
            file,
            netlify::pattern(&path).ok().map(|pattern| vec![pattern]),
            Vec::new(),
        );
        let invoked = within_routes(file, folders);
        Some(Guard::new(file, move |path, file| {
            own.covers(path, file) && invoked.covers(path, file)
        }))
    };
    files_below(&top)
        .filter(|file| is_a_script(file))
        .filter_map(|file| guard(&file))
        .collect()
}

/// `_routes.json` says which requests reach any code at all.
fn within_routes(file: &Path, folders: &Folders) -> Guard {
    let text = text_of(&folders.directory.join("_routes.json"));
    let routes = text
        .and_then(|text| json::from_text(&text).ok())
        .unwrap_or_default();
    let included =
        patterns(&routes["include"], netlify::pattern).filter(|included| !included.is_empty());
    Guard::on_paths(
        file,
        included,
        patterns(&routes["exclude"], netlify::pattern).unwrap_or_default(),
    )
}

pub fn of_worker(folders: &Folders) -> Option<Guard> {
    let worker = folders.directory.join("_worker.js");
    let file = folders.in_project(&CONFIGS);
    let Ok(settings) = config(&mut RuleFiles::new(folders, &|_| None)) else {
        return file.map(|file| Guard::everywhere(&file));
    };
    if settings["main"].is_null() {
        return worker.exists().then(|| within_routes(&worker, folders));
    }
    let file = file?;
    let environments = json_value::members(&settings["env"]).map(|(_, own)| own);
    let guards: Vec<Guard> = environments
        .chain([&settings])
        .filter_map(|settings| of_environment(&file, settings))
        .collect();
    Some(Guard::new(&file, move |path, file| {
        guards.iter().any(|guard| guard.covers(path, file))
    }))
}

fn of_environment(file: &Path, settings: &Value) -> Option<Guard> {
    match &settings["assets"]["run_worker_first"] {
        Value::Array(paths) => {
            let paths = || paths.iter().map(json::text_of);
            let included: Result<Vec<Pattern>, _> = paths()
                .filter(|path| !path.starts_with('!'))
                .map(netlify::pattern)
                .collect();
            let excluded =
                paths().filter_map(|path| netlify::pattern(path.strip_prefix('!')?).ok());
            Some(Guard::on_paths(file, included.ok(), excluded.collect()))
        }
        // With `site`, the Worker serves each file itself.
        first => (*first == true || !settings["site"].is_null()).then(|| Guard::everywhere(file)),
    }
}
