//! The shell command that shows a finding: curl for a served site, the files themselves for a directory.

use std::path::{Path, PathBuf};

use url::Url;

use super::observation::Observation;
use crate::crawl::Evidence;
use crate::snapshot::{Access, Kind, Snapshot};
use crate::util::product::USER_AGENT;
use crate::util::text::{excerpt, shell_word};
use crate::web::readers::READERS;

/// A longer phrase is cut, and a command must stay readable.
const PHRASE_CHARACTERS: usize = 200;

const MCP_HANDSHAKE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"curl","version":"1"}}}"#;

/// What commands need to know of how the site was reached.
#[derive(Clone, Default)]
pub struct Shell {
    pub access: Access,
    /// The flags, each followed by a space, with which a scan may probe this target.
    pub rerun: String,
}

#[derive(Clone, Copy)]
pub enum Show {
    Status,
    /// The headers whose names match this pattern.
    Headers(&'static str),
    /// The first lines of the body.
    Start,
    /// The parts of the body that match this pattern.
    Matches(&'static str),
    /// The lines that hold the finding's phrase.
    Phrase,
    /// The links to the page: in a whole directory, or on a served root.
    LinksTo,
    Tls,
    Negotiation,
    /// The first lines of what an agent that prefers Markdown gets.
    Negotiated,
    /// The type that is given for the `Accept` value in the finding's phrase.
    Accepting,
    /// How many bytes the page has.
    Size,
    /// The status for a request that names the agent in the finding's phrase.
    AsAgent,
    /// The answer to an MCP handshake.
    Mcp,
    /// The probes need tokens and several steps, so the scan itself is the command.
    Probes,
}

/// For what a judge saw on a page, or in the file that it names.
pub fn for_seen(
    evidence: &Evidence,
    shell: &Shell,
    page: &str,
    seen: &Observation,
    show: Show,
) -> String {
    let phrase = seen.phrase.as_deref().unwrap_or_default();
    let page_url = || {
        if page == evidence.root.path {
            evidence.root.head.url.clone()
        } else {
            evidence.scope.url_of(page)
        }
    };
    let other_file = seen.url.as_ref().map(|url| evidence.scope.locate(url));
    // A file on another host is not asked for, even by hand: the link to it is what there is to see.
    let show = if matches!(other_file, Some(None)) {
        Show::Matches(r"<link[^>]*>")
    } else {
        show
    };
    let other_file = other_file.flatten();

    match (&evidence.directory, show) {
        (Some(directory), Show::LinksTo) => links_in_directory(&directory.path, page),
        (None, Show::LinksTo) => over_http(
            shell,
            true,
            evidence.root.head.url.clone(),
            Show::Phrase,
            &link_to(page),
        ),
        (Some(directory), _) => {
            let served = evidence.file_of(page).filter(|_| other_file.is_none());
            let served = seen.on_disk.as_deref().or(served).map(Path::to_owned);
            let file = served.or_else(|| evidence.file_at(&other_file.unwrap_or_else(page_url)));
            in_directory(
                &file.unwrap_or_else(|| directory.path.clone()),
                &directory.host_files,
                &directory.path,
                show,
                phrase,
            )
        }
        (None, _) => {
            let url = other_file.unwrap_or_else(page_url);
            over_http(
                shell,
                url.origin() == evidence.scope.base.origin(),
                url,
                show,
                phrase,
            )
        }
    }
}

/// For a path of a scanned site, from its report alone. `file` is what a directory answered it with.
pub fn for_path(target: &Snapshot, path: &str, file: Option<&str>, show: Show) -> String {
    // With no phrase to look for, the file is shown.
    let show = if matches!(show, Show::Phrase) {
        Show::Start
    } else {
        show
    };
    with_phrase(target, path, file, show, "")
}

/// The same for the lines that hold a phrase.
pub fn for_phrase(target: &Snapshot, path: &str, phrase: &str) -> String {
    with_phrase(target, path, None, Show::Phrase, phrase)
}

fn with_phrase(
    target: &Snapshot,
    path: &str,
    file: Option<&str>,
    show: Show,
    phrase: &str,
) -> String {
    let directory = Path::new(&target.url);
    if target.kind == Kind::Directory {
        let file = file.map_or_else(
            || directory.join(path.trim_start_matches('/')),
            PathBuf::from,
        );
        return match show {
            Show::LinksTo => links_in_directory(directory, path),
            Show::Headers(_) => in_directory(&file, &[], directory, Show::Status, ""),
            _ => in_directory(&file, &[], directory, show, phrase),
        };
    }
    let Some(mut url) = target
        .site
        .base
        .as_ref()
        .and_then(|base| Url::parse(base).ok())
    else {
        return String::new();
    };
    let shell = Shell {
        access: target.site.access.clone(),
        rerun: String::new(),
    };
    match show {
        Show::LinksTo => return over_http(&shell, true, url, Show::Phrase, &link_to(path)),
        // Crawlers read it at the origin's root, wherever the site lies.
        _ if path == "/robots.txt" => url.set_path(path),
        _ => url.set_path(&format!("{}{}", url.path(), path.trim_start_matches('/'))),
    }
    over_http(&shell, true, url, show, phrase)
}

/// The start of a path's or a schema's definition in an API description.
pub fn for_definition(target: &Snapshot, file: &str, name: &str) -> String {
    let start = for_path(target, file, None, Show::Start);
    let text = start.strip_prefix("head -n 60 ").map_or_else(
        || start.replace(" | sed -n 1,60p", ""),
        |file| format!("cat {file}"),
    );
    let key = format!(
        r#"[ "']{}["']? ?:"#,
        regex::escape(&excerpt(name, PHRASE_CHARACTERS)).replace(r"\-", "-")
    );
    match is_yaml(file) {
        true => format!("{text} | grep -n -E -A 40 -e {}", shell_word(&key)),
        // JSON is often served on one line.
        false => format!(
            r"{text} | tr -s ' \n' ' ' | grep -o -E -e {} | cut -c 1-2000",
            shell_word(&format!(r#"{key} ?[[{{"].*"#))
        ),
    }
}

pub fn is_yaml(file: &str) -> bool {
    matches!(&*crate::web::page_path::extension(file), "yaml" | "yml")
}

/// How a link to the page ends, whether it is relative or not.
fn link_to(page: &str) -> String {
    format!("{}\"", page.trim_start_matches('/'))
}

fn path_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    shell_word(&if text.starts_with('-') {
        format!("./{text}")
    } else {
        text.into_owned()
    })
}

fn links_in_directory(directory: &Path, page: &str) -> String {
    format!(
        "grep -r -l -F --include='*.html' -e {} {} || echo 'no match'",
        shell_word(&link_to(page)),
        path_word(directory)
    )
}

fn in_directory(
    file: &Path,
    host_files: &[PathBuf],
    directory: &Path,
    show: Show,
    phrase: &str,
) -> String {
    let file = path_word(file);
    match show {
        Show::Headers(_) if host_files.is_empty() => {
            format!("ls -l {}", path_word(&directory.join("_headers")))
        }
        Show::Headers(names) => {
            let files: Vec<String> = host_files.iter().map(|file| path_word(file)).collect();
            format!(
                "grep -n -i -E {} {} || echo 'no match'",
                shell_word(names),
                files.join(" ")
            )
        }
        Show::Start => format!("head -n 60 {file}"),
        Show::Size => format!("wc -c {file}"),
        Show::Matches(pattern) => format!(
            "grep -n -i -o -E {} {file} || echo 'no match'",
            shell_word(pattern)
        ),
        Show::Phrase => format!(
            "grep -n -i -o -F -e {} {file} || echo 'no match'",
            phrase_word(phrase)
        ),
        _ => format!("ls -ld {file}"),
    }
}

fn phrase_word(phrase: &str) -> String {
    shell_word(&excerpt(phrase, PHRASE_CHARACTERS))
}

/// `is_target` says whether the URL is on the origin that the credentials are for.
fn over_http(shell: &Shell, is_target: bool, mut url: Url, show: Show, phrase: &str) -> String {
    const STATUS: &str = r"-o /dev/null -w '%{http_code} %{content_type} %{redirect_url}\n'";
    let access = &shell.access;
    if matches!(show, Show::Negotiation | Show::Negotiated | Show::Accepting) {
        url.set_query(Some("readygate=1"));
    }
    let mut address = shell_word(url.as_str());
    if let Some(variable) = access.query_variable.as_ref().filter(|_| is_target) {
        address += &format!(
            "\"{}${variable}\"",
            if url.query().is_some() { '&' } else { '?' }
        );
    }
    let credentials = access.credentials.iter().filter(|_| is_target);
    let options: String = access
        .trust
        .iter()
        .chain(credentials)
        .map(|option| format!("{option} "))
        .collect();
    // curl would carry a custom header along a redirect to any host.
    let follow = if access.credentials.is_empty() && access.query_variable.is_none() {
        "L"
    } else {
        ""
    };
    let once = format!("curl -gsS {options}");
    let body = format!("curl -gsS{follow} --compressed {options}{address}");
    let accept = |value: &str| shell_word(&format!("Accept: {value}"));
    let headers = |names: &str| {
        format!(
            "-o /dev/null -D - {address} | grep -i -E {}",
            shell_word(&format!("^(HTTP/|({names}):)"))
        )
    };
    match show {
        Show::Status | Show::LinksTo => format!("{once}{STATUS} {address}"),
        Show::Headers(names) => format!("{once}{}", headers(names)),
        Show::Start => format!("{body} | sed -n 1,60p"),
        Show::Matches(pattern) => format!(
            "{body} | grep -i -o -E {} || echo 'no match'",
            shell_word(pattern)
        ),
        Show::Phrase => format!(
            "{body} | grep -i -o -F -e {} || echo 'no match'",
            phrase_word(phrase)
        ),
        Show::Tls => {
            format!(r"{once}--tlsv1.3 -o /dev/null -w '%{{scheme}} %{{http_code}}\n' {address}")
        }
        Show::Negotiation => format!(
            "{once}-H 'Accept: text/markdown' {}",
            headers("content-type|vary|cache-control")
        ),
        Show::Negotiated => format!("{body} -H {} | sed -n 1,60p", accept(READERS[0].accept)),
        Show::Accepting => format!("{once}-H {} {STATUS} {address}", accept(phrase)),
        Show::Size => format!("{body} | wc -c"),
        Show::Mcp => format!(
            "{once}-i -m 10 -H 'Content-Type: application/json' -H {} -d {} {address}",
            accept("application/json, text/event-stream"),
            shell_word(MCP_HANDSHAKE)
        ),
        Show::AsAgent => format!(
            "{once}-A {} {STATUS} {address}",
            shell_word(&format!("{USER_AGENT} {phrase}"))
        ),
        Show::Probes => format!("readygate scan {address} {}--run-actions", shell.rerun),
    }
}
