//! Vercel's rules that stand outside `vercel.json`: bulk redirects, and the routes that a framework's adapter writes.

use std::path::PathBuf;

use anyhow::Result;
use reqwest::header::HeaderName;
use serde_json::Value;

use super::pattern::Pattern;
use super::rule_files::RuleFile;
use super::rules::{Block, Only, Redirect};
use super::vercel::{Config, conditions};
use super::{RemarkKind, RuleFiles};
use crate::parse::json::{self, text_of};
use crate::util::json_value::{filled, members, one_or_many, plain};
use crate::util::text::{pattern, quote};
use crate::web::page_path::readable;

pub const BUILD_OUTPUT: &str = ".vercel/output/config.json";

type Redirects = Vec<(Pattern, Redirect)>;

fn forced(to: &Value, status: u16) -> Redirect {
    Redirect {
        to: plain(to),
        status,
        force: true,
        only: Only::Any,
    }
}

/// `named` is a file or a folder beside `config`. None if it is not there, as when a build writes it.
pub fn bulk_redirects(
    files: &mut RuleFiles,
    config: &RuleFile,
    named: &Value,
) -> Result<Option<Redirects>> {
    let Some(named) = filled(named) else {
        return Ok(Some(Vec::new()));
    };
    let path = config.path.with_file_name(named.trim_start_matches('/'));
    if !path.exists() || named.split(['/', '\\']).any(|name| name == "..") {
        let says = format!(
            "names the bulk redirects {}, which are not in the project, so they are not applied",
            quote(named)
        );
        files.remark(RemarkKind::UnreadRules, &config.path, says);
        return Ok(None);
    }
    let mut paths: Vec<PathBuf> = path.read_dir().map_or(vec![path], |entries| {
        entries.flatten().map(|entry| entry.path()).collect()
    });
    paths.sort();
    let mut redirects = Vec::new();
    for path in paths {
        let read: fn(&str) -> Result<Vec<Value>, String> =
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("csv") => rows_of_csv,
                Some("json") => |text| Ok(one_or_many(&parsed(text)?).to_vec()),
                Some("jsonl") => |text| {
                    text.lines()
                        .filter(|line| !line.trim().is_empty())
                        .map(parsed)
                        .collect()
                },
                _ => continue,
            };
        redirects.extend(
            files
                .open(path)?
                .parsed(read)?
                .iter()
                .filter_map(bulk_redirect),
        );
    }
    Ok(Some(redirects))
}

fn parsed(text: &str) -> Result<Value, String> {
    json::from_text(text).map_err(|error| error.to_string())
}

fn rows_of_csv(text: &str) -> Result<Vec<Value>, String> {
    let mut reader = csv::ReaderBuilder::new()
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let names = reader.headers().map_err(|error| error.to_string())?.clone();
    if !text.trim().is_empty()
        && !["source", "destination"]
            .iter()
            .all(|wanted| names.iter().any(|name| name == *wanted))
    {
        return Err("its first line does not name the columns `source` and `destination`, with a comma between them".into());
    }
    let row = |record: csv::Result<csv::StringRecord>| {
        Ok(names
            .iter()
            .zip(&record.map_err(|error| error.to_string())?)
            .collect())
    };
    reader.records().map(row).collect()
}

/// Its source is a path, and no pattern.
fn bulk_redirect(row: &Value) -> Option<(Pattern, Redirect)> {
    let source = filled(&row["source"])?;
    let is_permanent = plain(&row["permanent"]).to_lowercase().starts_with('t');
    let status = plain(&row["statusCode"])
        .parse()
        .unwrap_or(if is_permanent { 308 } else { 307 });
    let mut pattern = Pattern::new(source);
    pattern.push_text(&readable(source));
    filled(&row["destination"]).map(|_| (pattern, forced(&row["destination"], status)))
}

/// The redirects and the headers of its routes. Those that lead to a function are not run.
pub fn add_build_output(files: &mut RuleFiles, config: &mut Config) -> Result<()> {
    let (directory, path) = (
        &files.folders.directory,
        files.folders.directory.with_file_name("config.json"),
    );
    // Beside any other folder, it may be left over from another build.
    if !directory.ends_with(".vercel/output/static") || !path.is_file() {
        return Ok(());
    }
    let file = files.open(path)?;
    let mut is_before_files = true;
    for route in one_or_many(&file.parsed(parsed)?["routes"]) {
        is_before_files &= route["handle"].is_null();
        let takes_get = route["methods"].as_array().is_none_or(|methods| {
            methods
                .iter()
                .any(|method| text_of(method).eq_ignore_ascii_case("get"))
        });
        if !route["src"].is_string() || !takes_get {
            continue;
        }
        let pattern = match of_expression(text_of(&route["src"])) {
            Ok(pattern) => pattern,
            Err(why) => {
                files.void_rule(&file, text_of(&route["src"]), &why);
                continue;
            }
        };
        let location = members(&route["headers"])
            .find(|(name, _)| name.eq_ignore_ascii_case("location"))
            .map(|(_, to)| to);
        let status = plain(&route["status"]).parse().unwrap_or(200);
        let rewrite = Some(&route["dest"])
            .filter(|to| to.is_string() && is_before_files && route["continue"] != true);
        if let Some(to) = location.or(rewrite) {
            let rule = Redirect {
                force: is_before_files,
                only: conditions(route),
                ..forced(to, status)
            };
            config.redirects.extend(
                of_expression(text_of(&route["src"]))
                    .ok()
                    .map(|pattern| (pattern, rule)),
            );
        }
        let set: Vec<_> = members(&route["headers"])
            .filter_map(|(name, value)| Some((HeaderName::try_from(name).ok()?, plain(value))))
            .collect();
        // A route after the files is reached by a file only in the phase `hit`, where it has to continue.
        if location.is_none() && !set.is_empty() && (is_before_files || route["continue"] == true) {
            config.headers.push((
                pattern,
                Block {
                    set,
                    only: conditions(route),
                    ..Block::default()
                },
            ));
        }
    }
    Ok(())
}

/// A route's source is a regular expression. Most are one path, which is then known to be redirected.
fn of_expression(source: &str) -> Result<Pattern, String> {
    let expression = source
        .trim_start_matches('^')
        .trim_end_matches('$')
        .replace("\\/", "/");
    let path = expression.trim_end_matches("/?");
    let mut built = Pattern::new(source);
    static ONE_PATH: std::sync::LazyLock<regex::Regex> =
        std::sync::LazyLock::new(|| pattern(r"^([\w/%@-]|\\[.-])+$"));
    if ONE_PATH.is_match(path) {
        built.push_text(&readable(&path.replace('\\', "")));
        return Ok(if path == expression {
            built
        } else {
            built.ignoring_final_slash()
        });
    }
    built.push_expression(&format!("(?:{expression})"), None);
    // A target names the groups by their numbers.
    for _ in expression.matches('(') {
        built.push_expression("", Some(""));
    }
    built.checked()
}
