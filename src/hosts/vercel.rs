//! Vercel: `vercel.json` at the project's root. Redirects come first, then files, then rewrites.

use anyhow::Result;
use fancy_regex::Regex;
use percent_encoding::utf8_percent_encode;
use reqwest::header::{CACHE_CONTROL, HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};

use super::pattern::{Pattern, split_origin};
use super::rule_files::RuleFile;
use super::rules::{Block, Only, Redirect, Rules};
use super::server::{REVALIDATE, first_file, with_type};
use super::syntax::{ESCAPED_IN_PATHS, Syntax};
use super::{
    Asked, CATALOG_PATH, Folders, HasFile, Host, NewHeader, On, Platform, RemarkKind, Route,
    RuleFiles, RulePlace, Server, path_to_regexp, vercel_files,
};
use crate::parse::json::{self, text_of};
use crate::util::json_value::{self, filled, one_or_many};
use crate::util::product::USER_AGENT;
use crate::web::page_path::{extension, readable};

pub const CONFIG: &str = "vercel.json";
pub const FUNCTIONS: [&str; 3] = ["api", "middleware.js", "middleware.ts"];
/// Vercel takes any one of these, and only the first is read here.
pub const CONFIGS: [&str; 7] = [
    CONFIG,
    "vercel.toml",
    "vercel.ts",
    "vercel.mts",
    "vercel.js",
    "vercel.mjs",
    "vercel.cjs",
];

pub static PLATFORM: Platform = Platform {
    name: "Vercel",
    own_header: Some("x-vercel-id"),
    servers: &["vercel"],
    syntax: &Vercel,
};

pub struct Vercel;

impl Host for Vercel {
    fn id(&self) -> &'static str {
        "vercel"
    }

    fn platform(&self) -> &'static Platform {
        &PLATFORM
    }

    fn is_shown_by(&self, folders: &Folders) -> bool {
        folders
            .in_project(&CONFIGS)
            .or_else(|| folders.in_project(&[".vercel/project.json", vercel_files::BUILD_OUTPUT]))
            .is_some()
    }

    fn open(&self, files: &mut RuleFiles) -> Result<Box<dyn Server>> {
        let mut config = Config::default();
        if let Some(path) = files
            .folders
            .in_project(&CONFIGS)
            .filter(|path| !path.ends_with(CONFIG))
        {
            config.is_partly_unread = true;
            files.remark(
                RemarkKind::UnreadRules,
                &path,
                "is not read, so its headers and redirects are not applied",
            );
        } else if let Some(file) = files.in_project(&[CONFIG])? {
            config = Config::read(files, &file, path_to_regexp::pattern)?;
        }
        vercel_files::add_build_output(files, &mut config)?;
        let (redirects, rewrites) = config
            .redirects
            .into_iter()
            .partition(|(_, rule)| rule.force);
        Ok(Box::new(Site {
            headers: Rules::new(config.headers),
            redirects: Rules::new(redirects),
            rewrites: Rules::new(rewrites),
            clean_urls: config.clean_urls,
            // Vercel's builder for Next.js serves an export's pages without their extension.
            is_of_next: files.folders.directory.join("_next").is_dir(),
            trailing_slash: config.trailing_slash,
            is_partly_unread: config.is_partly_unread,
            has_functions: files.folders.has_beside(&FUNCTIONS),
        }))
    }
}

struct Site {
    headers: Rules<Block>,
    redirects: Rules<Redirect>,
    rewrites: Rules<Redirect>,
    clean_urls: bool,
    is_of_next: bool,
    trailing_slash: Option<bool>,
    is_partly_unread: bool,
    has_functions: bool,
}

impl Server for Site {
    fn route(&self, asked: &Asked, has: HasFile) -> Route {
        if let Some(path) = self
            .without_extension(asked.path)
            .or_else(|| self.with_slash_as_set(asked.path))
        {
            return Route::Respell(path, 308);
        }
        let (path, find) = (readable(asked.path), |path: &str| self.find(has, path));
        let routes = |rules: &Rules<Redirect>, is_final: bool| {
            let applying = rules
                .matching(asked.origin, &path)
                .filter(|(rule, _)| applies(&rule.only, asked));
            let mut routes = applying
                .map(|(rule, captured)| Route::by_rule(captured.fill(&rule.to), rule.status, find));
            routes.find(|route| is_final || *route != Route::Missing)
        };
        routes(&self.redirects, true)
            .or_else(|| Some(Route::File(find(&asked.decoded())?, 200)))
            .or_else(|| routes(&self.rewrites, false))
            .unwrap_or(Route::Missing)
    }

    fn headers(&self, asked: &Asked, file: &str) -> HeaderMap {
        let mut headers =
            HeaderMap::from_iter([(CACHE_CONTROL, HeaderValue::from_static(REVALIDATE))]);
        for (block, captured) in self.headers.matching(asked.origin, &readable(asked.path)) {
            if applies(&block.only, asked) {
                block.replace_in(&mut headers, &captured);
            }
        }
        with_type(headers, file)
    }

    fn redirects(&self) -> &Rules<Redirect> {
        &self.redirects
    }

    fn rewrites(&self) -> &Rules<Redirect> {
        &self.rewrites
    }

    fn has_functions(&self) -> bool {
        self.has_functions || self.is_partly_unread
    }

    fn guesses_spellings(&self) -> bool {
        self.is_partly_unread
    }
}

impl Site {
    fn find(&self, has: HasFile, path: &str) -> Option<String> {
        let stem = path.strip_suffix('/').unwrap_or(path);
        let exact = (has(path) && path != "/vercel.json").then(|| path.to_owned());
        // Rules that were not read may well turn `cleanUrls` on, and a working link must not be called dead.
        let endings: &[&str] = if self.clean_urls || self.is_of_next || self.is_partly_unread {
            &[".html", "/index.html"]
        } else {
            &["/index.html"]
        };
        exact.or_else(|| first_file(has, stem, endings))
    }

    fn without_extension(&self, path: &str) -> Option<String> {
        let path = path.strip_suffix('/').unwrap_or(path);
        let folder = ["/index", "/index.html"]
            .iter()
            .find_map(|name| path.strip_suffix(name));
        let stem = folder
            .or_else(|| path.strip_suffix(".html"))
            .filter(|_| self.clean_urls)?;
        let needs_slash = self.trailing_slash == Some(true) || stem.is_empty();
        Some(format!("{stem}{}", if needs_slash { "/" } else { "" }))
    }

    fn with_slash_as_set(&self, path: &str) -> Option<String> {
        let bare = path.strip_suffix('/').filter(|bare| !bare.is_empty());
        if !self.trailing_slash? {
            return bare.map(str::to_owned);
        }
        let name = bare.unwrap_or(path).rsplit('/').next().unwrap_or_default();
        let is_an_extension = |text: &str| {
            !text.is_empty()
                && text
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let is_a_file = name
            .rsplit_once('.')
            .is_some_and(|(stem, extension)| !stem.is_empty() && is_an_extension(extension));
        match bare {
            _ if path == "/.well-known" || path.starts_with("/.well-known/") => None,
            Some(bare) => is_a_file.then(|| bare.to_owned()),
            None => (!name.is_empty() && !name.contains('.')).then(|| format!("{path}/")),
        }
    }
}

/// What `vercel.json` says.
#[derive(Default)]
pub struct Config {
    pub headers: Vec<(Pattern, Block)>,
    /// The rewrites come last, and are not forced.
    pub redirects: Vec<(Pattern, Redirect)>,
    clean_urls: bool,
    trailing_slash: Option<bool>,
    is_partly_unread: bool,
}

impl Config {
    pub fn read(
        files: &mut RuleFiles,
        file: &RuleFile,
        pattern: fn(&str) -> Result<Pattern, String>,
    ) -> Result<Self> {
        let written =
            file.parsed(|text| json::from_text(text).map_err(|error| error.to_string()))?;
        let mut rules = |key: &str| -> Vec<(Pattern, &Value)> {
            let with_pattern = |rule| {
                let source = source_of(rule);
                Some((
                    pattern(source)
                        .map_err(|why| files.void_rule(file, source, &why))
                        .ok()?,
                    rule,
                ))
            };
            one_or_many(&written[key])
                .iter()
                .filter_map(with_pattern)
                .collect()
        };
        let headers = rules("headers")
            .into_iter()
            .map(|(pattern, rule)| (pattern, block(rule)))
            .collect();
        let redirects = rules("redirects")
            .into_iter()
            .map(|(pattern, rule)| (pattern, redirect(rule)));
        let rewrites = rules("rewrites").into_iter().map(|(pattern, rule)| {
            (
                pattern,
                Redirect {
                    status: 200,
                    force: false,
                    ..redirect(rule)
                },
            )
        });
        let has_routes = !written["routes"].is_null();
        if has_routes {
            files.remark(
                RemarkKind::UnreadRules,
                &file.path,
                "has `routes`, which are not read; scan a served URL to have them applied",
            );
        }
        let own: Vec<(Pattern, Redirect)> = redirects.chain(rewrites).collect();
        let bulk = vercel_files::bulk_redirects(files, file, &written["bulkRedirectsPath"])?;
        Ok(Self {
            headers,
            is_partly_unread: has_routes || bulk.is_none(),
            redirects: bulk.into_iter().flatten().chain(own).collect(),
            clean_urls: written["cleanUrls"] == true,
            trailing_slash: written["trailingSlash"].as_bool(),
        })
    }
}

fn source_of(rule: &Value) -> &str {
    text_of(&rule["source"])
}

fn block(rule: &Value) -> Block {
    let header = |header: &Value| {
        Some((
            HeaderName::try_from(filled(&header["key"])?).ok()?,
            json_value::plain(&header["value"]),
        ))
    };
    Block {
        set: one_or_many(&rule["headers"])
            .iter()
            .filter_map(header)
            .collect(),
        only: conditions(rule),
        ..Block::default()
    }
}

fn redirect(rule: &Value) -> Redirect {
    let status = match rule["permanent"].as_bool() {
        Some(true) => 308,
        Some(false) => 307,
        None => json_value::plain(&rule["statusCode"])
            .parse()
            .unwrap_or(308),
    };
    Redirect {
        to: text_of(&rule["destination"]).to_owned(),
        status,
        force: true,
        only: conditions(rule),
    }
}

/// One entry of `has` or `missing`.
#[derive(Debug)]
pub struct Condition {
    pub must_hold: bool,
    /// The header's name in lower case. None for a cookie or a query, which a plain request has not.
    header: Option<String>,
    /// Each must match the whole value, or must not.
    tests: Vec<(bool, Regex)>,
}

pub fn conditions(rule: &Value) -> Only {
    let of = |key: &str, must_hold| {
        one_or_many(&rule[key])
            .iter()
            .map(move |written| Condition::read(written, must_hold))
    };
    Only::Meeting(of("has", true).chain(of("missing", false)).collect())
}

fn applies(only: &Only, asked: &Asked) -> bool {
    match only {
        Only::Meeting(conditions) => conditions
            .iter()
            .all(|condition| condition.holds(asked) == Some(condition.must_hold)),
        _ => true,
    }
}

impl Condition {
    fn read(written: &Value, must_hold: bool) -> Self {
        let header = match text_of(&written["type"]) {
            "host" => Some("host".into()),
            "header" => Some(text_of(&written["key"]).to_ascii_lowercase()),
            _ => None,
        };
        let as_object = json!({ "re": written["value"].as_str() });
        let operators = json_value::members(if written["value"].is_string() {
            &as_object
        } else {
            &written["value"]
        });
        let tests = operators
            .filter_map(|(operator, operand)| test(operator, operand))
            .collect();
        Self {
            must_hold,
            header,
            tests,
        }
    }

    /// None if it asks for the host, and production's is not known.
    fn holds(&self, asked: &Asked) -> Option<bool> {
        let value = match self.header.as_deref() {
            Some("host" | "x-forwarded-host") => {
                split_origin(asked.origin?).0.rsplit('/').next()?
            }
            Some("x-forwarded-proto") => "https",
            Some("accept") => asked.accept,
            Some("user-agent") => USER_AGENT,
            _ => return Some(false),
        };
        Some(self.tests.iter().all(|(must_match, regex)| {
            regex
                .is_match(value)
                .is_ok_and(|matches| matches == *must_match)
        }))
    }
}

fn test(operator: &str, operand: &Value) -> Option<(bool, Regex)> {
    let texts: Vec<String> = one_or_many(operand)
        .iter()
        .map(|text| fancy_regex::escape(&json_value::plain(text)).into_owned())
        .collect();
    let any = texts.join("|");
    let expression = match operator {
        "re" => json_value::plain(operand),
        "eq" | "neq" | "inc" | "ninc" => any,
        "pre" => format!("{any}.*"),
        "suf" => format!(".*{any}"),
        // The rest compare numbers, and none of the values here is one.
        _ => r"[^\s\S]".into(),
    };
    Some((
        !operator.starts_with('n'),
        Regex::new(&format!("^(?:{expression})$")).ok()?,
    ))
}

impl Syntax for Vercel {
    fn place(&self) -> RulePlace {
        RulePlace::Elsewhere
    }

    fn header_advice(&self) -> &'static str {
        "Add to `headers` in `vercel.json`. Join `Link` values for one path with a comma."
    }

    fn header(&self, header: &NewHeader) -> Option<String> {
        let source = match header.on {
            On::Everything => "/(.*)",
            On::RootAtLeast | On::Root => &header.root,
            On::MarkdownFiles => r"/(.*)\.md",
            On::Catalog => CATALOG_PATH,
        };
        Some(format!(
            r#"{{ "source": {}, "headers": [{{ "key": "{}", "value": {} }}] }}"#,
            json!(source),
            header.name,
            json!(header.value)
        ))
    }

    fn redirect_advice(&self) -> &'static str {
        "Add to `redirects` in `vercel.json`:"
    }

    fn redirect(&self, from: &str, to: &str) -> String {
        let [from, to] = [from, to].map(|path| {
            let sent = utf8_percent_encode(path, ESCAPED_IN_PATHS).to_string();
            sent.chars()
                .flat_map(|c| ":()*+".contains(c).then_some('\\').into_iter().chain([c]))
                .collect::<String>()
        });
        // A page answered with and without a final slash, and a rule covers only the spelling that it has.
        let bare = from.trim_end_matches('/');
        let is_a_page = !bare.is_empty() && (from.ends_with('/') || extension(bare).is_empty());
        let sources = if is_a_page {
            vec![format!("{bare}/"), bare.to_owned()]
        } else {
            vec![from.clone()]
        };
        let to = to.replace("\\:", "%3A").replace('\\', "");
        let rule = |source: &String| {
            format!(
                r#"{{ "source": {}, "destination": {}, "permanent": true }},"#,
                json!(source),
                json!(to)
            )
        };
        let apart = |source: &&String| {
            **source != to && (**source == from || to.trim_end_matches('/') != bare)
        };
        sources
            .iter()
            .filter(apart)
            .map(rule)
            .collect::<Vec<_>>()
            .join("\n")
    }
}
