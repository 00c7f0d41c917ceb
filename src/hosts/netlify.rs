//! Netlify: `_headers` and `_redirects` in the directory, and then `netlify.toml` at the project's root.

use anyhow::Result;
use reqwest::header::{CACHE_CONTROL, HeaderMap, HeaderName, HeaderValue, LINK};
use serde_json::Value;

use super::pattern::{Captured, Pattern, split_origin};
use super::rule_files::RuleFile;
use super::rules::{Block, Only, Redirect, Rules};
use super::server::{REVALIDATE, first_file, with_type};
use super::syntax::UnderscoreFiles;
use super::{
    Asked, Folders, HasFile, Host, Platform, RemarkKind, Route, RuleFiles, Server, is_html,
};
use crate::parse::json::{self, text_of};
use crate::util::json_value::{self, one_or_many};
use crate::util::text::quote;
use crate::web::page_path::readable;

pub const CONFIG: &str = "netlify.toml";
/// A framework's adapter writes it, with the rules of `netlify.toml` as JSON.
const ADAPTER_CONFIG: &str = ".netlify/v1/config.json";
pub const FUNCTIONS: [&str; 2] = ["netlify/functions", "netlify/edge-functions"];

pub static PLATFORM: Platform = Platform {
    name: "Netlify",
    own_header: Some("x-nf-request-id"),
    servers: &["netlify"],
    syntax: &UnderscoreFiles,
};

pub struct Netlify;

impl Host for Netlify {
    fn id(&self) -> &'static str {
        "netlify"
    }

    fn platform(&self) -> &'static Platform {
        &PLATFORM
    }

    fn is_shown_by(&self, folders: &Folders) -> bool {
        folders
            .in_project(&[CONFIG, ".netlify/state.json", ADAPTER_CONFIG])
            .is_some()
    }

    fn open(&self, files: &mut RuleFiles) -> Result<Box<dyn Server>> {
        let mut written = Written::default();
        if let Some(file) = files.in_directory("_headers")? {
            written.add_headers(files, &file);
        }
        if let Some(file) = files.in_directory("_redirects")? {
            written.add_redirects(files, &file);
        }
        if let Some(file) = files.in_project(&[CONFIG])? {
            written.add_config(files, &file)?;
        }
        if let Some(path) = files.folders.in_project(&[ADAPTER_CONFIG]) {
            let file = files.open(path)?;
            let config =
                file.parsed(|text| json::from_text(text).map_err(|error| error.to_string()))?;
            written.add_tables(files, &file, &config);
        }
        // Header rules ignore case, and redirects do not.
        let in_lower_case = |(old, block): (Pattern, Block)| {
            Some((pattern(&old.source.to_lowercase()).ok()?, block))
        };
        let site = Site {
            headers: Rules::new(
                written
                    .headers
                    .into_iter()
                    .filter_map(in_lower_case)
                    .collect(),
            ),
            redirects: Rules::new(written.redirects),
            has_functions: files.folders.has_beside(&FUNCTIONS),
        };
        site.remark_on_repeated_links(files);
        Ok(Box::new(site))
    }
}

struct Site {
    headers: Rules<Block>,
    redirects: Rules<Redirect>,
    has_functions: bool,
}

impl Server for Site {
    fn route(&self, asked: &Asked, has: HasFile) -> Route {
        let path = asked.decoded();
        let (mut file, mut is_closed) = (find(has, &path), false);
        for (rule, captured) in self.redirects.matching(asked.origin, &path) {
            match rule.only {
                _ if file.is_some() && !rule.force => {}
                Only::WithRole => (file, is_closed) = (None, true),
                _ => {
                    return Route::by_rule(captured.fill(&rule.to), rule.status, |path| {
                        find(has, path)
                    });
                }
            }
        }
        match file.filter(|_| !is_closed) {
            Some(file) if lacks_its_slash(&path, &file) => {
                Route::Respell(format!("{}/", asked.path), 301)
            }
            Some(file) if path.ends_with('/') && !file.starts_with(&*path) => {
                Route::Respell(asked.path.trim_end_matches('/').to_owned(), 301)
            }
            file => Route::to_file(file),
        }
    }

    fn headers(&self, asked: &Asked, file: &str) -> HeaderMap {
        let mut headers =
            HeaderMap::from_iter([(CACHE_CONTROL, HeaderValue::from_static(REVALIDATE))]);
        let path = asked.decoded().to_lowercase();
        for (block, _) in self.headers.matching(asked.origin, &path) {
            for (name, value) in block.values(&Captured::default()) {
                // Whether production keeps an earlier block's links is not known. They count, and a finding says so.
                if name == LINK {
                    headers.append(name, value);
                } else {
                    headers.insert(name, value);
                }
            }
        }
        with_type(headers, file)
    }

    fn redirects(&self) -> &Rules<Redirect> {
        &self.redirects
    }

    fn ignores_case(&self) -> bool {
        true
    }

    fn has_functions(&self) -> bool {
        self.has_functions
    }
}

impl Site {
    /// Looks at the root and at each path that a block names.
    fn remark_on_repeated_links(&self, files: &mut RuleFiles) {
        let Some(file) = files
            .read
            .iter()
            .find(|file| !file.ends_with("_redirects"))
            .cloned()
        else {
            return;
        };
        let named = self
            .headers
            .iter()
            .filter_map(|(pattern, _)| pattern.plain_path());
        let mut paths: Vec<&str> = named.filter(|path| !path.is_empty()).chain(["/"]).collect();
        paths.sort_unstable();
        paths.dedup();
        for path in paths.into_iter().filter(|path| self.may_lose_a_link(path)) {
            let says = format!(
                "sets `Link` for {} in more than one block, and Netlify may send only the last",
                quote(path)
            );
            files.remark_on_rule(RemarkKind::RepeatedLink, &file, (None, path), says);
        }
    }

    fn may_lose_a_link(&self, path: &str) -> bool {
        let headers = self
            .headers
            .matching(None, path)
            .flat_map(|(block, _)| &block.set);
        let links: Vec<&str> = headers
            .filter(|(name, _)| name == LINK)
            .map(|(_, value)| value.as_str())
            .collect();
        links
            .split_last()
            .is_some_and(|(last, earlier)| earlier.iter().any(|link| !last.contains(link)))
    }
}

/// The file for a decoded path.
pub fn find(has: HasFile, path: &str) -> Option<String> {
    let name = path.trim_matches('/');
    match name {
        "_headers" | "_redirects" | CONFIG => None,
        "" => first_file(has, "", &["/index.html", "/index.htm"]),
        _ if path.ends_with('/') => first_file(
            has,
            &format!("/{name}"),
            &["/index.html", "/index.htm", ".html"],
        ),
        _ => first_file(
            has,
            &format!("/{name}"),
            &["", ".html", ".htm", "/index.html", "/index.htm"],
        ),
    }
}

/// Relative links in an index page work only below the slash.
pub fn lacks_its_slash(path: &str, file: &str) -> bool {
    let folder = file.rsplit_once('/').map_or("", |(folder, _)| folder);
    !path.ends_with('/')
        && is_html(file)
        && folder.trim_start_matches('/') == path.trim_start_matches('/')
}

/// `*` stands for anything, and `:name` for one segment. A final slash does not count.
pub fn pattern(source: &str) -> Result<Pattern, String> {
    let (origin, path) = split_origin(source);
    let mut pattern = Pattern::new(source).ignoring_final_slash();
    if !origin.is_empty() {
        pattern.push_text(&origin.to_ascii_lowercase());
        pattern.end_origin();
    } else if !path.starts_with(['/', '*']) {
        return Err(format!(
            "its path {} does not start with a slash",
            quote(source)
        ));
    }
    for (at, segment) in readable(path).trim_end_matches('/').split('/').enumerate() {
        if segment == "*" && at > 0 {
            pattern.push_expression("(?:/(.*))?", Some("splat"));
            continue;
        }
        pattern.push_text(if at > 0 { "/" } else { "" });
        match segment.strip_prefix(':') {
            Some(name) => pattern.push_expression("([^/]+)", Some(name)),
            None => push_with_splats(&mut pattern, segment),
        }
    }
    Ok(pattern)
}

fn push_with_splats(pattern: &mut Pattern, segment: &str) {
    for (at, text) in segment.split('*').enumerate() {
        if at > 0 {
            pattern.push_expression("(.*)", Some("splat"));
        }
        pattern.push_text(text);
    }
}

/// The rules of the files that have been read so far.
#[derive(Default)]
pub struct Written {
    pub headers: Vec<(Pattern, Block)>,
    pub redirects: Vec<(Pattern, Redirect)>,
    /// For a host that is not named: `! Name` removes a header, and a repeated one is sent twice.
    pub is_for_any_host: bool,
}

impl Written {
    pub fn add_headers(&mut self, files: &mut RuleFiles, file: &RuleFile) {
        let mut is_in_a_block = false;
        for (number, line) in file.lines() {
            let added = if ["/", "https://", "http://"]
                .iter()
                .any(|start| line.starts_with(start))
            {
                let opened =
                    pattern(line).map(|pattern| self.headers.push((pattern, Block::default())));
                is_in_a_block = opened.is_ok();
                opened
            } else {
                self.add_header(line, is_in_a_block)
            };
            if let Err(why) = added {
                files.void_line(file, (number, line), &why);
            }
        }
    }

    fn add_header(&mut self, line: &str, is_in_a_block: bool) -> Result<(), String> {
        let neither = || format!("{} is neither a path nor a header below one", quote(line));
        let (_, block) = self
            .headers
            .last_mut()
            .filter(|_| is_in_a_block)
            .ok_or_else(neither)?;
        let name_of = |text: &str| HeaderName::try_from(text.trim()).map_err(|_| neither());
        match (line.strip_prefix('!'), line.split_once(':')) {
            (Some(name), _) if self.is_for_any_host => block.unset.push(name_of(name)?),
            (Some(_), _) => return Err("Netlify has no way to remove a header".into()),
            (None, Some((name, value))) if self.is_for_any_host => {
                block.set.push((name_of(name)?, value.trim().to_owned()))
            }
            (None, Some((name, value))) => block.join(name_of(name)?, value.trim()),
            (None, None) => return Err(neither()),
        }
        Ok(())
    }

    pub fn add_redirects(&mut self, files: &mut RuleFiles, file: &RuleFile) {
        for (number, line) in file.lines() {
            match redirect(line) {
                Ok(rule) => self.redirects.extend(rule),
                Err(why) => files.void_line(file, (number, line), &why),
            }
        }
    }

    pub fn add_config(&mut self, files: &mut RuleFiles, file: &RuleFile) -> Result<()> {
        self.add_tables(files, file, &file.parsed(json::from_toml)?);
        Ok(())
    }

    fn add_tables(&mut self, files: &mut RuleFiles, file: &RuleFile, config: &Value) {
        for table in one_or_many(&config["headers"]) {
            let source = text_of(&table["for"]);
            match pattern(source) {
                Ok(pattern) => self
                    .headers
                    .push((pattern, block_of_table(&table["values"]))),
                Err(why) => files.void_rule(file, source, &why),
            }
        }
        for table in one_or_many(&config["redirects"]) {
            let source = text_of(&table["from"]);
            match pattern(source) {
                Ok(pattern) => self
                    .redirects
                    .extend(redirect_of_table(table).map(|rule| (pattern, rule))),
                Err(why) => files.void_rule(file, source, &why),
            }
        }
    }
}

/// None for a rule that needs a query, a cookie, a country or a language, which a plain request has not.
fn only<'a>(conditions: impl Iterator<Item = &'a str>) -> Option<Only> {
    conditions.into_iter().try_fold(Only::Any, |_, name| {
        name.eq_ignore_ascii_case("role").then_some(Only::WithRole)
    })
}

fn redirect(line: &str) -> Result<Option<(Pattern, Redirect)>, String> {
    let fields = line
        .split_whitespace()
        .take_while(|field| !field.starts_with('#'));
    let (conditions, fields): (Vec<&str>, Vec<&str>) =
        fields.partition(|field| field.contains('=') && !field.contains('/'));
    let Some(only) = only(
        conditions
            .iter()
            .filter_map(|condition| condition.split('=').next()),
    ) else {
        return Ok(None);
    };
    let (from, to, status) = match (&fields[..], &only) {
        (&[from, status @ ("200" | "200!")], Only::WithRole) => (from, from, status),
        (&[from, to], _) => (from, to, "301"),
        (&[from, to, status], _) => (from, to, status),
        _ => ("", "", ""),
    };
    let code = status
        .trim_end_matches('!')
        .parse()
        .map_err(|_| format!("{} is not `from to [status]`", quote(line)))?;
    let rule = Redirect {
        to: to.to_owned(),
        status: code,
        force: status.ends_with('!'),
        only,
    };
    Ok(Some((pattern(from)?, rule)))
}

fn redirect_of_table(table: &Value) -> Option<Redirect> {
    let conditions =
        json_value::members(&table["query"]).chain(json_value::members(&table["conditions"]));
    Some(Redirect {
        only: only(conditions.map(|(name, _)| name.as_str()))?,
        to: text_of(&table["to"]).to_owned(),
        status: json_value::plain(&table["status"]).parse().unwrap_or(301),
        force: table["force"] == true,
    })
}

fn block_of_table(values: &Value) -> Block {
    let mut block = Block::default();
    for (name, values) in json_value::members(values) {
        let Ok(name) = HeaderName::try_from(name) else {
            continue;
        };
        for value in one_or_many(values).iter().map(json_value::plain) {
            // A value may be written over several lines.
            block.join(
                name.clone(),
                &value.split_whitespace().collect::<Vec<_>>().join(" "),
            );
        }
    }
    block
}
