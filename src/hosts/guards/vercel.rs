//! Middleware, as Vercel and Next.js have it, and the `routes` that come before Vercel's files.

use std::path::Path;

use serde_json::Value;

use super::{Guard, SCRIPT_EXTENSIONS, exported_config, expression, patterns, text_of};
use crate::hosts::vercel::{CONFIG, CONFIGS};
use crate::hosts::{Pattern, path_to_regexp};
use crate::parse::json;
use crate::util::json_value::one_or_many;

pub fn of_middleware(project: &Path) -> Vec<Guard> {
    let scripts = |stem: &str| {
        let stem = project.join(stem);
        SCRIPT_EXTENSIONS
            .iter()
            .map(move |extension| stem.with_added_extension(extension))
            .filter(|file| file.is_file())
    };
    let is_next = scripts("next.config").next().is_some();
    let is_astro = scripts("astro.config").next().is_some();
    // Astro's runs while the site is built, and any project may have a `proxy.js` for its developers.
    let stems = [
        ("middleware", true),
        ("src/middleware", !is_astro),
        ("proxy", is_next),
        ("src/proxy", is_next),
    ];
    let files = stems
        .into_iter()
        .filter(|(_, runs)| *runs)
        .flat_map(|(stem, _)| scripts(stem));
    files
        .map(|file| Guard::on_paths(&file, matchers(&file), Vec::new()))
        .collect()
}

/// Nothing where there are none, since it then runs on every path.
fn matchers(file: &Path) -> Option<Vec<Pattern>> {
    let config = exported_config(&text_of(file)?)?;
    let sources: Value = one_or_many(config.get("matcher")?)
        .iter()
        .map(|matcher| matcher.get("source").unwrap_or(matcher).clone())
        .collect();
    patterns(&sources, |source| {
        path_to_regexp::pattern(source).map(Pattern::ignoring_final_slash)
    })
}

pub fn of_routes(project: &Path) -> Vec<Guard> {
    let as_code = CONFIGS
        .iter()
        .filter(|name| **name != CONFIG)
        .map(|name| project.join(name));
    let mut guards: Vec<Guard> = as_code
        .filter(|file| file.is_file())
        .map(|file| Guard::everywhere(&file))
        .collect();
    for file in [CONFIG, ".vercel/output/config.json"].map(|name| project.join(name)) {
        let settings = text_of(&file)
            .and_then(|text| json::from_text(&text).ok())
            .unwrap_or_default();
        let before_the_files = one_or_many(&settings["routes"])
            .iter()
            .take_while(|route| route["handle"].is_null());
        // One whose target is made of the path only respells it.
        let answers = |route: &&Value| {
            let target = route["dest"]
                .as_str()
                .or(route["headers"]["Location"].as_str());
            !route["middlewarePath"].is_null()
                || !route["status"].is_null()
                    && route["status"]
                        .as_f64()
                        .is_none_or(|status| status >= 400.0)
                || target.is_some_and(|target| {
                    !target.split('?').next().unwrap_or_default().contains('$')
                })
        };
        guards.extend(
            before_the_files.filter(answers).map(|route| {
                Guard::on_paths(&file, patterns(&route["src"], expression), Vec::new())
            }),
        );
    }
    guards
}
