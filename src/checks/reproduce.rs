//! The shell command that shows a finding: curl for a served site, the files themselves for a directory.

use std::path::Path;

use url::Url;

use super::judgement::Seen;
use crate::collect::Evidence;
use crate::common::USER_AGENT;
use crate::common::text::{excerpt, shell_word};

/// How curl reaches the site. It names variables, and never holds their values.
#[derive(Clone, Default)]
pub struct Access {
    pub trust: Vec<String>,
    pub credentials: Vec<String>,
    /// The flags, each followed by a space, with which a scan may probe this target.
    pub rerun: String,
    /// The variable that stands for the target's query.
    pub query_variable: Option<&'static str>,
}

#[derive(Clone)]
pub enum Show {
    Status,
    /// The headers whose names match this pattern.
    Headers(&'static str),
    /// The first lines of the body.
    Start,
    /// The parts of the body that match this pattern.
    Matches(&'static str),
    /// The lines that hold this text.
    Text(Box<str>),
    /// The links to the page: in a whole directory, or on a served root.
    LinksTo,
    Tls,
    Negotiation,
    /// The status for a request that names this agent.
    AsAgent(Box<str>),
    /// The probes need tokens and several steps, so the scan itself is the command.
    Probes,
}

pub fn command(
    evidence: &Evidence,
    access: &Access,
    page: &str,
    seen: &Seen,
    usual: &Show,
) -> String {
    let show = seen.show.as_ref().unwrap_or(usual);
    let url = match &seen.url {
        Some(url) => evidence.scope.locate(url),
        None if page == evidence.root.path => Some(evidence.root.head.url.clone()),
        None => Some(evidence.scope.url_of(page)),
    };
    let is_the_page = seen.url.is_none() || url.is_none();
    // A file on another host is not asked for, even by hand: the link to it is what there is to see.
    let (url, show) = match url {
        Some(url) => (url, show),
        None => (evidence.scope.url_of(page), &Show::Matches(r"<link[^>]*>")),
    };
    let link = format!("{}\"", page.trim_start_matches('/'));
    match &evidence.directory {
        Some(directory) if matches!(show, Show::LinksTo) => {
            format!(
                "grep -r -l -F --include='*.html' -e {} {} || echo 'no match'",
                shell_word(&link),
                path_word(&directory.path)
            )
        }
        None if matches!(show, Show::LinksTo) => over_http(
            access,
            true,
            evidence.root.head.url.clone(),
            &Show::Text(link.into()),
        ),
        Some(directory) => {
            let served = evidence
                .file_of(page)
                .filter(|_| is_the_page)
                .map(Path::to_owned);
            let file = served
                .or_else(|| evidence.file_at(&url))
                .unwrap_or_else(|| directory.path.clone());
            in_directory(&file, &directory.host_files, &directory.path, show)
        }
        None => over_http(
            access,
            url.origin() == evidence.scope.base.origin(),
            url,
            show,
        ),
    }
}

fn path_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    shell_word(&if text.starts_with('-') {
        format!("./{text}")
    } else {
        text.into_owned()
    })
}

fn in_directory(
    file: &Path,
    host_files: &[std::path::PathBuf],
    directory: &Path,
    show: &Show,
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
        Show::Matches(pattern) => format!(
            "grep -n -i -o -E {} {file} || echo 'no match'",
            shell_word(pattern)
        ),
        Show::Text(text) => format!(
            "grep -n -i -o -F -e {} {file} || echo 'no match'",
            shell_word(&excerpt(text, 200))
        ),
        _ => format!("ls -ld {file}"),
    }
}

fn over_http(access: &Access, is_target: bool, mut url: Url, show: &Show) -> String {
    const STATUS: &str = r"-o /dev/null -w '%{http_code} %{content_type} %{redirect_url}\n'";
    if matches!(show, Show::Negotiation) {
        url.set_query(Some("readygate=1"));
    }
    let mut address = shell_word(url.as_str());
    if let Some(variable) = access.query_variable.filter(|_| is_target) {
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
    let (once, body) = (
        format!("curl -gsS {options}"),
        format!("curl -gsS{follow} --compressed {options}{address}"),
    );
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
        Show::Text(text) => format!(
            "{body} | grep -i -o -F -e {} || echo 'no match'",
            shell_word(&excerpt(text, 200))
        ),
        Show::Tls => {
            format!(r"{once}--tlsv1.3 -o /dev/null -w '%{{scheme}} %{{http_code}}\n' {address}")
        }
        Show::Negotiation => format!(
            "{once}-H 'Accept: text/markdown' {}",
            headers("content-type|vary|cache-control")
        ),
        Show::AsAgent(token) => format!(
            "{once}-A {} {STATUS} {address}",
            shell_word(&format!("{USER_AGENT} {token}"))
        ),
        Show::Probes => format!("readygate scan {address} {}--run-actions", access.rerun),
    }
}
