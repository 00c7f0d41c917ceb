//! Fixes written in the configuration language of the site's host.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use crate::collect::{Evidence, Host};
use crate::report::Snippet;

/// A site's path goes into a configuration file, where anything else could end a string or name a variable.
const UNSAFE_IN_CONFIG: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'%');
const MARKDOWN_TYPE: &str = "text/markdown; charset=utf-8";
const CATALOG_TYPE: &str = "application/linkset+json";
const CATALOG_PATH: &str = "/.well-known/api-catalog";
const CACHE_POLICY: &str = "public, max-age=0, must-revalidate";

pub enum Fix {
    /// A `Link` header that holds for the whole site.
    SiteLink {
        rel: &'static str,
        path: String,
    },
    /// The `Link` header for the root's Markdown at this path.
    MarkdownLink(String),
    MarkdownType,
    CatalogType,
    CacheControl,
}

/// Which responses get a header.
enum On {
    Everything,
    Root,
    MarkdownFiles,
    Catalog,
}

pub fn safe_in_config(path: &str) -> String {
    utf8_percent_encode(path, UNSAFE_IN_CONFIG).to_string()
}

pub fn for_host(evidence: &Evidence, fix: &Fix) -> Option<Snippet> {
    let host = evidence.host?;

    let (on, name, value) = match fix {
        Fix::SiteLink { rel, path } => (
            On::Everything,
            "Link",
            format!("<{}>; rel=\"{rel}\"", safe_in_config(path)),
        ),
        Fix::MarkdownLink(path) => (
            On::Root,
            "Link",
            format!(
                "<{}>; rel=\"alternate\"; type=\"text/markdown\"",
                safe_in_config(path)
            ),
        ),
        Fix::MarkdownType => (On::MarkdownFiles, "Content-Type", MARKDOWN_TYPE.into()),
        Fix::CatalogType => (On::Catalog, "Content-Type", CATALOG_TYPE.into()),
        Fix::CacheControl => (On::Everything, "Cache-Control", CACHE_POLICY.into()),
    };
    // A directory's rules name paths below its own top, wherever it is mounted.
    let served_at = evidence.root.head.url.path();
    let root = safe_in_config(
        &evidence
            .directory
            .as_ref()
            .and_then(|_| evidence.scope.page_at_path(served_at))
            .unwrap_or_else(|| served_at.into()),
    );
    let (advice, text) = match host {
        Host::GitHubPages => (
            "GitHub Pages cannot set response headers or content types. Put a CDN in front of it, or `ignore` this check.",
            None,
        ),
        Host::Nginx => (
            "Add to the `server` block. A `location` with an `add_header` of its own needs a copy.",
            Some(nginx(&on, name, &value, &root)),
        ),
        Host::Apache => (
            "Add to `.htaccess` or the virtual host. It needs mod_headers and mod_mime.",
            Some(apache(&on, name, &value, &root)),
        ),
        Host::Caddy => (
            "Add to the site block of the Caddyfile.",
            Some(caddy(&on, name, &value, &root)),
        ),
        Host::Vercel => (
            "Add to `headers` in `vercel.json`. Join `Link` values for one path with a comma.",
            Some(vercel(&on, name, &value, &root)),
        ),
        Host::Netlify | Host::Cloudflare | Host::NetlifyOrCloudflare => {
            let path = match on {
                On::Everything if name != "Link" => "/*",
                On::Everything | On::Root => &root,
                On::MarkdownFiles => "/*.md",
                On::Catalog => CATALOG_PATH,
            };
            let advice = "Add to `_headers` in the published directory, in the path's block if it has one. It covers static files only.";
            (advice, Some(format!("{path}\n  {name}: {value}")))
        }
    };
    Some(Snippet {
        host: host.name().into(),
        advice: advice.into(),
        text,
    })
}

fn nginx(on: &On, name: &str, value: &str, root: &str) -> String {
    match on {
        On::Everything => format!("add_header {name} '{value}' always;"),
        // A `location` for the root would lose the headers that the server block adds.
        On::Root => format!(
            "set $markdown_link '';\nif ($request_uri ~ '^{root}([?]|$)') {{ set $markdown_link '{value}'; }}\nadd_header {name} $markdown_link always;"
        ),
        On::MarkdownFiles => format!("location ~ \\.md$ {{ types {{ }} default_type '{value}'; }}"),
        On::Catalog => format!("location = {CATALOG_PATH} {{ types {{ }} default_type {value}; }}"),
    }
}

fn apache(on: &On, name: &str, value: &str, root: &str) -> String {
    let value = value.replace('%', "%%");
    match on {
        On::Everything => format!(
            "Header {} {name} '{value}'",
            if name == "Link" { "add" } else { "set" }
        ),
        On::Root => format!(
            "Header add {name} '{value}' \"expr=%{{THE_REQUEST}} =~ m#^[A-Z]+ {root}[? ]#\""
        ),
        On::MarkdownFiles => "AddType text/markdown .md\nAddCharset utf-8 .md".into(),
        On::Catalog => format!("<Files \"api-catalog\">\n  ForceType {value}\n</Files>"),
    }
}

fn caddy(on: &On, name: &str, value: &str, root: &str) -> String {
    let matcher = match on {
        On::Everything => "*",
        On::Root => root,
        On::MarkdownFiles => "/*.md",
        On::Catalog => CATALOG_PATH,
    };
    // A matcher that is not a plain path has to be a named one.
    let (declaration, matcher) = if matches!(on, On::MarkdownFiles) {
        ("@markdown path *.md\n", "@markdown")
    } else {
        ("", matcher)
    };
    format!(
        "{declaration}header {matcher} {}{name} `{value}`",
        if name == "Link" { "+" } else { "" }
    )
}

fn vercel(on: &On, name: &str, value: &str, root: &str) -> String {
    let source = match on {
        On::Everything if name != "Link" => "/(.*)",
        On::Everything | On::Root => root,
        On::MarkdownFiles => r"/(.*)\.md",
        On::Catalog => CATALOG_PATH,
    };
    format!(
        r#"{{ "source": {}, "headers": [{{ "key": "{name}", "value": {} }}] }}"#,
        json!(source),
        json!(value)
    )
}
