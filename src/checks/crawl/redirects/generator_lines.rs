//! A redirect in the settings of the site's own generator, for a host that has no rules or is not known.

use serde_json::json;
use url::Url;

use crate::parse::html::Generator;
use crate::snapshot::{Kind, Snapshot};
use crate::web::page_path::key;

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    Astro,
    Docusaurus,
    Hugo,
    MdBook,
    MkDocs,
    Next,
    ReadTheDocs,
    Sphinx,
}

impl Setting {
    pub fn of(site: &Snapshot) -> Option<Self> {
        let address = site.public_address();
        if address
            .as_ref()
            .and_then(Url::host_str)
            .is_some_and(|host| host.ends_with(".readthedocs.io"))
        {
            return Some(Self::ReadTheDocs);
        }
        Some(match site.site.generator? {
            Generator::Astro | Generator::Starlight => Self::Astro,
            Generator::Docusaurus => Self::Docusaurus,
            Generator::Hugo => Self::Hugo,
            Generator::MdBook => Self::MdBook,
            Generator::MkDocs => Self::MkDocs,
            Generator::Sphinx => Self::Sphinx,
            // A static export has no server to apply them.
            Generator::Next if site.kind != Kind::Directory => Self::Next,
            Generator::Next | Generator::Rustdoc | Generator::TypeDoc | Generator::VitePress => {
                return None;
            }
        })
    }

    /// The others write a page with a meta refresh, which Markdown cannot have.
    pub fn redirects_any_file(self) -> bool {
        matches!(self, Self::Next | Self::ReadTheDocs)
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::Astro => "Add to `redirects` in astro.config.mjs:",
            Self::Docusaurus => {
                "Add to `redirects` in the options of `@docusaurus/plugin-client-redirects`, in docusaurus.config.js:"
            }
            Self::Hugo => "Add to the front matter of the page that each line names:",
            Self::MdBook => "Add under `[output.html.redirect]` in book.toml:",
            Self::MkDocs => {
                "Install mkdocs-redirects, and add to `redirect_maps` of the `redirects` plugin in mkdocs.yml:"
            }
            Self::Next => "Add to what `redirects()` returns in next.config.js:",
            Self::ReadTheDocs => "Add a page redirect under Settings, Redirects on Read the Docs:",
            Self::Sphinx => {
                "Install sphinx-reredirects, add `sphinx_reredirects` to `extensions` in conf.py, and add to `redirects` there:"
            }
        }
    }

    /// The paths are below the site's base. A JSON string is one in each of these languages too.
    pub fn line(self, site: &Snapshot, base: &str, from: &str, to: &str) -> String {
        let text = |path: &str| json!(path).to_string();
        let stem = |path: &str| key(path).trim_start_matches('/').to_owned();
        match self {
            Self::Astro => format!("{}: {},", text(key(from)), text(&format!("{base}{to}"))),
            Self::Docusaurus => format!("{{ from: {}, to: {} }},", text(key(from)), text(to)),
            Self::Hugo => format!("aliases: [{}]  # in the page of {}", text(from), text(to)),
            Self::MdBook => format!(
                "{} = {}",
                text(&if from.ends_with('/') {
                    format!("{from}index.html")
                } else {
                    from.to_owned()
                }),
                text(&relative(from, to))
            ),
            Self::MkDocs => format!(
                "{}: {}",
                text(&format!("{}.md", stem(from))),
                text(&mkdocs_source(site, to))
            ),
            Self::Next => format!(
                "{{ source: {}, destination: {}, permanent: true }},",
                text(key(from)),
                text(to)
            ),
            Self::ReadTheDocs => format!("From URL: {from}  To URL: {to}"),
            Self::Sphinx => format!("{}: {},", text(&stem(from)), text(&relative(from, to))),
        }
    }
}

/// The link from one page to another, which holds under any base.
fn relative(from: &str, to: &str) -> String {
    let up = "../".repeat(from.matches('/').count().saturating_sub(1));
    format!("{up}{}", to.trim_start_matches('/'))
}

/// `a.md` and `a/index.md` are built to one address. The page's edit link shows which it is, and else whether pages lie below it.
fn mkdocs_source(site: &Snapshot, page: &str) -> String {
    let (stem, folder) = (
        key(page).trim_start_matches('/'),
        format!("{}/", key(page).trim_end_matches('/')),
    );
    let linked = site
        .page(page)
        .and_then(|page| page.marks.edit_link.as_deref()?.rsplit('/').next());
    match linked {
        Some(name @ ("index.md" | "README.md")) => format!("{}{name}", &folder[1..]),
        None if stem.is_empty()
            || site
                .html_pages()
                .any(|other| other.path != page && other.path.starts_with(&folder)) =>
        {
            format!("{}index.md", &folder[1..])
        }
        _ => format!("{stem}.md"),
    }
}
