//! What Cloudflare Pages and Workers share: their `_headers` and `_redirects`, and Wrangler's configuration.
//!
//! Rules match the path as it is sent, and both case and slashes count.

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use super::pattern::{Pattern, split_origin};
use super::rule_files::RuleFile;
use super::rules::{Block, Only, Redirect, Rules};
use super::server::{REVALIDATE, type_by_extension};
use super::syntax::{IN_A_PATH, UnderscoreFiles};
use super::{Asked, Folders, Platform, RuleFiles};
use crate::parse::json;
use crate::util::text::quote;

pub const CONFIGS: [&str; 3] = ["wrangler.json", "wrangler.jsonc", "wrangler.toml"];
/// Documented as 100. The parser counts before it adds the block that is open.
const HEADER_BLOCKS: usize = 101;
const HEADER_LINE: usize = 2_000;
const PLAIN_REDIRECTS: usize = 2_000;
const DYNAMIC_REDIRECTS: usize = 100;
const REDIRECT_LINE: usize = 1_000;
const ONE_SPLAT: &str = "Cloudflare takes one `*` in a path";

/// What `encodeURIComponent` escapes in each segment.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// A served site does not tell Pages from Workers, or either from the CDN.
pub static PLATFORM: Platform = Platform {
    name: "Cloudflare",
    own_header: None,
    servers: &["cloudflare"],
    syntax: &UnderscoreFiles,
};

pub fn encoded(path: &str) -> String {
    utf8_percent_encode(path, IN_A_PATH).to_string()
}

/// A decoded path as Cloudflare's own redirects spell it.
pub fn spelling(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

/// Null if there is none.
pub fn config(files: &mut RuleFiles) -> Result<Value> {
    let Some(file) = files.in_project(&CONFIGS)? else {
        return Ok(Value::Null);
    };
    // It holds no header and no redirect.
    files.read.pop();
    file.parsed(if file.path.ends_with("wrangler.toml") {
        json::from_toml
    } else {
        json::from_commented
    })
}

/// Null if there is none that can be read.
pub fn config_in(folders: &Folders) -> Value {
    config(&mut RuleFiles::new(folders, &|_| None)).unwrap_or_default()
}

/// `*` stands for anything, and `:name` for one segment of a path or one label of a host.
fn pattern(source: &str) -> Pattern {
    let (origin, path) = split_origin(source);
    let mut pattern = Pattern::new(source);
    if let Some(host) = origin.strip_prefix("https://") {
        pattern.push_text("https://");
        push_with_placeholders(&mut pattern, host, "([^/.]+)");
        pattern.end_origin();
    }
    let path = path.split(['?', '#']).next().unwrap_or_default();
    let slash = if path.starts_with('/') { "" } else { "/" };
    push_with_placeholders(
        &mut pattern,
        &format!("{slash}{}", encoded(path)),
        "([^/]+)",
    );
    pattern
}

fn push_with_placeholders(pattern: &mut Pattern, mut rest: &str, one: &str) {
    while let Some(at) = rest.find(['*', ':']) {
        pattern.push_text(&rest[..at]);
        let (sign, after) = rest[at..].split_at(1);
        let name = if sign == ":" && after.starts_with(|c: char| c.is_ascii_alphabetic()) {
            after
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default()
        } else {
            ""
        };
        match (sign, name) {
            ("*", _) => pattern.push_expression("(.*)", Some("splat")),
            (_, "") => pattern.push_text(sign),
            _ => pattern.push_expression(one, Some(name)),
        }
        rest = &after[name.len()..];
    }
    pattern.push_text(rest);
}

/// A block of `_headers`, with the line of its path.
pub struct WrittenBlock {
    pub line: u32,
    pub pattern: Pattern,
    pub block: Block,
}

/// In their order, without those that have no header.
pub fn header_blocks(files: &mut RuleFiles, file: &RuleFile) -> Vec<WrittenBlock> {
    let (mut blocks, mut is_in_a_block) = (Vec::<WrittenBlock>::new(), false);
    let is_empty =
        |written: &mut WrittenBlock| written.block.set.is_empty() && written.block.unset.is_empty();
    for (number, line) in file.lines() {
        let is_a_path = line.starts_with('/')
            || line
                .split_whitespace()
                .next()
                .is_some_and(|word| word.contains("://"));
        let added = match blocks.last_mut().filter(|_| is_in_a_block) {
            _ if line.len() > HEADER_LINE => Err(format!(
                "Cloudflare reads lines of up to {HEADER_LINE} characters"
            )),
            Some(open) if !is_a_path => add_header(&mut open.block, line),
            None if !is_a_path => Err(format!("{} is below no path", quote(line))),
            _ => {
                blocks.pop_if(is_empty);
                if blocks.len() >= HEADER_BLOCKS {
                    files.void_line(
                        file,
                        (number, line),
                        "Cloudflare keeps 100 blocks, and no line from here on",
                    );
                    break;
                }
                let opened = header_pattern(line).map(|pattern| {
                    blocks.push(WrittenBlock {
                        line: number,
                        pattern,
                        block: Block::default(),
                    })
                });
                is_in_a_block = opened.is_ok();
                opened
            }
        };
        if let Err(why) = added {
            files.void_line(file, (number, line), &why);
        }
    }
    blocks.pop_if(is_empty);
    blocks
}

fn header_pattern(line: &str) -> Result<Pattern, String> {
    let (origin, _) = split_origin(line);
    let has_port = origin
        .rsplit(':')
        .next()
        .is_some_and(|end| end.parse::<u16>().is_ok());
    if !line.starts_with('/') && (!origin.starts_with("https://") || has_port) {
        return Err("Cloudflare takes a path, or an https address with no port".into());
    }
    if line.matches('*').count() + usize::from(line.contains(":splat") && line.contains('*')) > 1 {
        return Err(ONE_SPLAT.into());
    }
    Ok(pattern(line))
}

fn add_header(block: &mut Block, line: &str) -> Result<(), String> {
    let no_header = || format!("{} is not `Name: value` or `! Name`", quote(line));
    let name_of = |text: &str| HeaderName::try_from(text.trim()).map_err(|_| no_header());
    match (line.split_once(':'), line.strip_prefix("! ")) {
        (Some((name, value)), _) if !value.trim().is_empty() => {
            block.join(name_of(name)?, value.trim())
        }
        (None, Some(name)) => block.unset.push(name_of(name)?),
        _ => return Err(no_header()),
    }
    Ok(())
}

/// The defaults with every matching block applied. The first rule for a header replaces it, and later ones are joined to that.
pub fn headers(
    rules: &Rules<Block>,
    asked: &Asked,
    file: &str,
    mut headers: HeaderMap,
) -> HeaderMap {
    let media = match type_by_extension(file) {
        "text/html" => "text/html; charset=utf-8",
        other => other,
    };
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(media));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static(REVALIDATE));
    let mut set_by_a_rule: Vec<HeaderName> = Vec::new();
    for (block, captured) in rules.matching(asked.origin, asked.path) {
        for name in &block.unset {
            headers.remove(name);
        }
        for (name, value) in block.values(&captured) {
            let earlier = headers.get(name).filter(|_| set_by_a_rule.contains(name));
            let joined = earlier.and_then(|earlier| {
                HeaderValue::from_bytes(&[earlier.as_bytes(), b", ", value.as_bytes()].concat())
                    .ok()
            });
            headers.insert(name, joined.unwrap_or(value));
            set_by_a_rule.push(name.clone());
        }
    }
    headers
}

pub fn redirects(files: &mut RuleFiles) -> Result<Rules<Redirect>> {
    let Some(file) = files.in_directory("_redirects")? else {
        return Ok(Rules::default());
    };
    let mut kept = Kept::default();
    for (number, line) in file.lines() {
        if let Err(why) = kept.add(line) {
            files.void_line(&file, (number, line), &why);
        }
        if kept.dynamic > DYNAMIC_REDIRECTS {
            break;
        }
    }
    Ok(Rules::new(kept.rules))
}

/// The redirects so far.
#[derive(Default)]
struct Kept {
    rules: Vec<(Pattern, Redirect)>,
    sources: foldhash::HashSet<String>,
    plain: usize,
    dynamic: usize,
}

impl Kept {
    fn add(&mut self, line: &str) -> Result<(), String> {
        let fields: Vec<&str> = line
            .split_whitespace()
            .take_while(|field| !field.starts_with('#'))
            .collect();
        let (from, to, status) = match fields[..] {
            _ if line.len() > REDIRECT_LINE => {
                return Err(format!(
                    "Cloudflare reads lines of up to {REDIRECT_LINE} characters"
                ));
            }
            [from, ..] if !split_origin(from).0.is_empty() => {
                return Err("Cloudflare redirects from a path, and not from a host".into());
            }
            [from, to] => (pattern(from), to, "302"),
            [from, to, status] => (pattern(from), to, status),
            _ => return Err(format!("{} is not `from to [status]`", quote(line))),
        };
        // A line counts towards the limits even if the rest of it is wrong.
        self.count(&from)?;
        let rule = redirect(to, status)?;
        let leads_to_index =
            to.starts_with('/') && (to.ends_with("/index") || to.ends_with("/index.html"));
        if leads_to_index && (from.source.ends_with("/*") || from.source.ends_with('/')) {
            return Err("Cloudflare takes it for a loop".into());
        }
        if !self.sources.insert(from.source.clone()) {
            return Err("an earlier line has the same path".into());
        }
        if rule.status == 200 && !to.starts_with('/') {
            return Err("Cloudflare rewrites only to a path of the site".into());
        }
        if from.source.matches('*').count() > 1 {
            return Err(ONE_SPLAT.into());
        }
        self.rules.push((from, rule));
        Ok(())
    }

    fn count(&mut self, from: &Pattern) -> Result<(), &'static str> {
        if self.dynamic == 0 && from.plain_path().is_some() {
            self.plain += 1;
            return (self.plain <= PLAIN_REDIRECTS)
                .then_some(())
                .ok_or("Cloudflare keeps 2,000 plain redirects");
        }
        self.dynamic += 1;
        (self.dynamic <= DYNAMIC_REDIRECTS).then_some(()).ok_or("Cloudflare keeps 100 lines from the first with a `*` or a placeholder, and none from here on; put plain lines first")
    }
}

fn redirect(to: &str, status: &str) -> Result<Redirect, String> {
    let status = match status.parse() {
        Ok(status @ (200 | 301 | 302 | 303 | 307 | 308)) => status,
        _ => {
            return Err(format!(
                "Cloudflare has no status {}; it takes 200, 301, 302, 303, 307 and 308, with no `!`",
                quote(status)
            ));
        }
    };
    if !to.starts_with('/') && !to.starts_with("https://") {
        return Err("Cloudflare redirects to a path or an https address".into());
    }
    Ok(Redirect {
        to: encoded(to),
        status,
        force: true,
        only: Only::Any,
    })
}

/// The target and status of the first rule for the path. A rule wins over a file, and so does a rewrite.
pub fn first_rule(rules: &Rules<Redirect>, asked: &Asked) -> Option<(String, u16)> {
    let (rule, captured) = rules.matching(None, asked.path).next()?;
    let mut to = captured.fill(&rule.to);
    while to.starts_with('/') && to.contains("//") {
        to = to.replace("//", "/");
    }
    Some((to, rule.status))
}

/// The nearest `404.html` at or above a path.
pub fn not_found_page(has: super::HasFile, path: &str) -> Option<String> {
    let folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]);
    folders
        .map(|folder| format!("{folder}/404.html"))
        .find(|file| has(file))
}
