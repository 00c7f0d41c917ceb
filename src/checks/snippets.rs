//! Fixes written in the configuration language of the site's host.

use crate::collect::Evidence;
use crate::hosts::{NewHeader, On, safe_in_config};
use crate::report::Snippet;

const MARKDOWN_TYPE: &str = "text/markdown; charset=utf-8";
const CATALOG_TYPE: &str = "application/linkset+json";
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

impl Fix {
    pub fn header(&self, evidence: &Evidence) -> NewHeader {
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
        // A directory's rules name paths below its own top, wherever it is mounted.
        let served_at = evidence.root.head.url.path();
        let in_directory = evidence
            .directory
            .as_ref()
            .and_then(|_| evidence.scope.page_at_path(served_at));
        NewHeader {
            on,
            name,
            value,
            root: safe_in_config(in_directory.as_deref().unwrap_or(served_at)),
        }
    }
}

pub fn for_host(evidence: &Evidence, fix: &Fix) -> Option<Snippet> {
    let host = evidence.host?;
    Some(Snippet {
        host: host.name.into(),
        advice: host.syntax.header_advice().into(),
        text: host.syntax.header(&fix.header(evidence)),
    })
}
