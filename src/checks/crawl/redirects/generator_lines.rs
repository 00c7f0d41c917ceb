//! A redirect in the settings of the site's own generator, for a host that has no rules or is not known.

use url::Url;

use crate::generators::{Move, Redirects};
use crate::snapshot::{Kind, Snapshot};
use crate::web::page_path::key;

const READ_THE_DOCS: Redirects = Redirects {
    advice: "Add a page redirect under Settings, Redirects on Read the Docs:",
    line: |moved| format!("From URL: {}  To URL: {}", moved.from, moved.to),
    need_a_server: true,
};

pub fn redirects_of(site: &Snapshot) -> Option<&'static Redirects> {
    let address = site.public_address();
    if address
        .as_ref()
        .and_then(Url::host_str)
        .is_some_and(|host| host.ends_with(".readthedocs.io"))
    {
        return Some(&READ_THE_DOCS);
    }
    let redirects = site.site.generator?.entry().redirects.as_ref();
    // A static export has no server to apply them.
    redirects.filter(|redirects| !redirects.need_a_server || site.kind != Kind::Directory)
}

pub fn line(redirects: &Redirects, site: &Snapshot, base: &str, from: &str, to: &str) -> String {
    (redirects.line)(&Move {
        base,
        from,
        to,
        source: &markdown_source(site, to),
    })
}

/// `a.md` and `a/index.md` are built to one address. The page's edit link shows which it is, and else whether pages lie below it.
fn markdown_source(site: &Snapshot, page: &str) -> String {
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
