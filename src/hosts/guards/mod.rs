//! What stands between a request and a directory's files, and that no host's model runs: middleware, functions and a
//! server's access rules. What such code decides is not known. Which paths it is asked about can mostly be read.

mod apache;
mod cloudflare;
mod netlify;
mod vercel;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Folders, Pattern};
use crate::parse::json;
use crate::util::limits::PAGE_BYTES;
use crate::util::text::pattern;
use crate::util::{encoding, json_value};
use crate::web::page_path::key;

const SCRIPT_EXTENSIONS: [&str; 8] = ["js", "ts", "mjs", "mts", "cjs", "cts", "jsx", "tsx"];
/// Their rules are not modelled, so one that restricts access anywhere may do so everywhere.
const OTHER_SERVERS: [&str; 7] = [
    "nginx.conf",
    "default.conf",
    "nginx/default.conf",
    "Caddyfile",
    "httpd.conf",
    "staticwebapp.config.json",
    "web.config",
];
static ACCESS_RULE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^[^#\n]*(auth_basic|auth_request|basic_?auth|forward_auth|AuthType|allowedRoles|<authorization|\ballow +[0-9]|location +[^~{]*\{[^}]*(deny +all|return +40[13]))",
    )
});

/// Given a decoded path, and the file that it would be answered with.
type Reach = Box<dyn Fn(&str, &str) -> bool + Send + Sync>;

pub struct Guard {
    pub file: PathBuf,
    reach: Reach,
}

impl Guard {
    fn new(file: &Path, reach: impl Fn(&str, &str) -> bool + Send + Sync + 'static) -> Self {
        Self {
            file: file.to_owned(),
            reach: Box::new(reach),
        }
    }

    /// Also for one whose reach cannot be read.
    fn everywhere(file: &Path) -> Self {
        Self::new(file, |_, _| true)
    }

    /// It covers a page if it is asked about any spelling of its address. `None` stands for a pattern that could not be read.
    fn on_paths(file: &Path, included: Option<Vec<Pattern>>, excluded: Vec<Pattern>) -> Self {
        let Some(included) = included else {
            return Self::everywhere(file);
        };
        let any = |patterns: &[Pattern], path: &str| {
            patterns
                .iter()
                .any(|pattern| pattern.capture(None, path).is_some())
        };
        Self::new(file, move |path, file| {
            [path, file, key(path)]
                .iter()
                .any(|path| any(&included, path) && !any(&excluded, path))
        })
    }

    pub fn covers(&self, path: &str, file: &str) -> bool {
        (self.reach)(path, file)
    }
}

pub struct Guards {
    /// Those in front of the root, which may therefore close any page.
    pub of_the_site: Vec<Guard>,
    pub of_paths: Vec<Guard>,
    /// The folder of a Worker's code, which answers for paths that are no files.
    worker: Option<PathBuf>,
}

impl Guards {
    /// Every host's are looked for, since a wrong guess at the host must not publish a page.
    pub fn of(folders: &Folders) -> Self {
        let mut projects = folders.of_project();
        let mut seen = foldhash::HashSet::default();
        projects.retain(|folder| seen.insert(folder.join(".").canonicalize().ok()));
        let mut all = apache::guards(&folders.directory);
        all.extend(cloudflare::of_worker(folders));
        for project in &projects {
            all.extend(cloudflare::of_functions(project, folders));
            all.extend(netlify::guards(project));
            // A build may well have a script named `middleware.js`.
            if !folders.is_the_directory(project) || folders.is_the_directory(&folders.checkout) {
                all.extend(vercel::of_middleware(project));
            }
            all.extend(vercel::of_routes(project));
            let configurations = OTHER_SERVERS.iter().map(|name| project.join(name));
            let restricting = configurations.filter(|file| {
                file.is_file() && text_of(file).is_none_or(|text| ACCESS_RULE.is_match(&text))
            });
            all.extend(restricting.map(|file| Guard::everywhere(&file)));
        }
        let (of_the_site, of_paths): (Vec<Guard>, _) = all
            .into_iter()
            .partition(|guard| guard.covers("/", "/index.html"));
        let main = super::cloudflare::config_in(folders)["main"]
            .as_str()
            .map(PathBuf::from);
        let main = main
            .zip(folders.in_project(&super::cloudflare::CONFIGS))
            .map(|(main, settings)| settings.with_file_name(main));
        Self {
            worker: main.and_then(|main| Some(Path::new(".").join(main.parent()?))),
            of_the_site,
            of_paths,
        }
    }

    /// Whether code may answer for a file that is not there. Code for all paths is taken to if it has the file's name in it.
    pub fn may_answer(&self, file: &str) -> bool {
        let of_the_site = self
            .of_the_site
            .iter()
            .filter(|guard| guard.covers(file, file))
            .map(|guard| &guard.file);
        let mut scripts = of_the_site
            .chain(&self.worker)
            .flat_map(|place| files_below(place))
            .filter(|script| is_a_script(script));
        self.of_paths.iter().any(|guard| guard.covers(file, file))
            || scripts.any(|script| text_of(&script).is_none_or(|text| text.contains(&file[1..])))
    }
}

fn text_of(file: &Path) -> Option<String> {
    let bytes = crate::util::files::read_bytes(file, PAGE_BYTES).ok()?;
    let text = encoding::decode(&bytes, None);
    Some(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Every file below a folder, hidden ones too, but not what is installed there.
fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| !matches!(entry.file_name().to_str(), Some("node_modules" | ".git")))
        .build();
    walk.flatten()
        .map(ignore::DirEntry::into_path)
        .filter(|path| path.is_file())
}

fn is_a_script(file: &Path) -> bool {
    file.extension()
        .is_some_and(|extension| SCRIPT_EXTENSIONS.iter().any(|known| extension == *known))
}

/// The `config` that a script exports: null if it has none, and nothing if it is more than a literal.
fn exported_config(script: &str) -> Option<Value> {
    /// Far more than a list of paths takes.
    const LONGEST: usize = 20_000;
    static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)(?:^|[;}])[ \t]*export\s+(?:const|let|var)\s+config\b[^=;]*=\s*")
    });
    static EXPORTED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"export\s*(?:\*|\{[^}]*\bconfig\b)|exports\.config"));
    let Some(start) = LITERAL.find(script) else {
        return (!EXPORTED.is_match(script)).then_some(Value::Null);
    };
    let rest = &script[start.end()..];
    let mut ends = rest.match_indices('}').take_while(|(at, _)| *at < LONGEST);
    ends.find_map(|(at, _)| json::from_commented(&rest[..=at]).ok())
}

/// Nothing if any of them is no text, or cannot be read.
fn patterns(
    written: &Value,
    read: impl Fn(&str) -> Result<Pattern, String>,
) -> Option<Vec<Pattern>> {
    json_value::one_or_many(written)
        .iter()
        .map(|source| read(source.as_str()?).ok())
        .collect()
}

/// Hosts match these against the whole path.
fn expression(source: &str) -> Result<Pattern, String> {
    let mut pattern = Pattern::new(source);
    pattern.push_expression(&format!("(?i:{source})"), None);
    pattern.checked()
}
