//! How a rule is written for a host.

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

pub const CATALOG_PATH: &str = "/.well-known/api-catalog";

/// A site's path goes into a configuration file, where anything else could end a string or name a variable.
const UNSAFE_IN_CONFIG: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'%');

/// What a URL's parser escapes in a path.
pub const IN_A_PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'`')
    .add(b'{')
    .add(b'}');

/// What a browser escapes. Cloudflare and Vercel match a rule with the path as it is sent.
pub const ESCAPED_IN_PATHS: &AsciiSet = &IN_A_PATH.add(b'#').add(b'?').add(b'\\');

pub fn safe_in_config(path: &str) -> String {
    utf8_percent_encode(path, UNSAFE_IN_CONFIG).to_string()
}

pub trait Syntax: Sync {
    fn place(&self) -> RulePlace;

    /// Where the lines go.
    fn header_advice(&self) -> &'static str;

    /// None if the host cannot send it.
    fn header(&self, header: &NewHeader) -> Option<String>;

    fn redirect_advice(&self) -> &'static str;

    /// The paths are as people write them.
    fn redirect(&self, from: &str, to: &str) -> String;
}

/// Where a host's rules are.
#[derive(Clone, Copy, PartialEq)]
pub enum RulePlace {
    /// In `_headers` and `_redirects`.
    Directory,
    /// In the project. They name paths from the directory's top.
    Elsewhere,
    /// In a web server's configuration. They name whole paths.
    Server,
    Nowhere,
}

#[derive(Clone)]
pub struct NewHeader {
    pub on: On,
    pub name: &'static str,
    pub value: String,
    /// The root's path, safe in a configuration file.
    pub root: String,
}

/// Which responses get a header.
#[derive(Clone, Copy, PartialEq)]
pub enum On {
    Everything,
    /// The root's, and every other if that is simpler.
    RootAtLeast,
    Root,
    MarkdownFiles,
    Catalog,
}

impl NewHeader {
    /// The path of its block in `_headers`.
    pub fn block(&self) -> &str {
        match self.on {
            On::Everything => "/*",
            On::RootAtLeast | On::Root => &self.root,
            On::MarkdownFiles => "/*.md",
            On::Catalog => CATALOG_PATH,
        }
    }
}

/// `_headers` and `_redirects`, which Netlify and Cloudflare both read.
pub struct UnderscoreFiles;

impl Syntax for UnderscoreFiles {
    fn place(&self) -> RulePlace {
        RulePlace::Directory
    }

    fn header_advice(&self) -> &'static str {
        "Add to `_headers` in the published directory, in the path's block if it has one. It covers static files only."
    }

    fn header(&self, header: &NewHeader) -> Option<String> {
        Some(format!(
            "{}\n  {}: {}",
            header.block(),
            header.name,
            header.value
        ))
    }

    fn redirect_advice(&self) -> &'static str {
        "Add to `_redirects` in the published directory:"
    }

    fn redirect(&self, from: &str, to: &str) -> String {
        // The signs of a pattern have to be escaped too.
        const ESCAPED: &AsciiSet = &ESCAPED_IN_PATHS.add(b'*').add(b':').add(b'$');
        let [from, to] = [from, to].map(|path| utf8_percent_encode(path, ESCAPED));
        format!("{from} {to} 301")
    }
}

const MARKDOWN_TYPE: &str = "text/markdown; charset=utf-8";
const CATALOG_TYPE: &str = "application/linkset+json";
const CACHE_POLICY: &str = "public, max-age=0, must-revalidate";

/// A header that a site lacks.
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

impl Fix {
    pub fn header(&self, root: &str) -> NewHeader {
        let (on, name, value) = match self {
            Self::SiteLink { rel, path } => (
                On::RootAtLeast,
                "Link",
                format!("<{}>; rel=\"{rel}\"", safe_in_config(path)),
            ),
            Self::MarkdownLink(path) => (
                On::Root,
                "Link",
                format!(
                    "<{}>; rel=\"alternate\"; type=\"text/markdown\"",
                    safe_in_config(path)
                ),
            ),
            Self::MarkdownType => (On::MarkdownFiles, "Content-Type", MARKDOWN_TYPE.into()),
            Self::CatalogType => (On::Catalog, "Content-Type", CATALOG_TYPE.into()),
            Self::CacheControl => (On::Everything, "Cache-Control", CACHE_POLICY.into()),
        };
        NewHeader {
            on,
            name,
            value,
            root: safe_in_config(root),
        }
    }
}
