//! A sitemap, for a site that has none with pages in it. It gives no dates, since a build's files have no true ones.

use quick_xml::escape::escape;
use url::Url;

use super::plan::{Kind, Plan};
use super::site::Site;

/// The usual one, and the one beside an empty sitemap.
pub const STEMS: [&str; 2] = ["/sitemap", "/sitemap-pages"];
/// The protocol's limit.
const URLS_IN_A_FILE: usize = 50_000;

/// Gives the sitemap that robots.txt does not name yet.
pub fn add(plan: &mut Plan, site: &Site) -> Option<Url> {
    if !site.lacks_a_sitemap || site.pages.is_empty() {
        return site.sitemap.clone();
    }
    let usual = format!("{}.xml", STEMS[0]);
    if !plan.will_have(&usual) && site.addresses.is_answered(&usual) {
        plan.claimed.push(usual);
        return None;
    }
    // A generator that was not told the site's address writes an empty one, and that is the owner's.
    let stem = STEMS[usize::from(plan.will_have(&usual))];
    let urls: Vec<Url> = site.pages.iter().map(|page| page.url.clone()).collect();
    let text = if urls.len() <= URLS_IN_A_FILE {
        document("urlset", "url", &urls)
    } else {
        let mut parts = Vec::new();
        for (number, urls) in (1..).zip(urls.chunks(URLS_IN_A_FILE)) {
            let file = format!("{stem}-{number}.xml");
            parts.extend(
                plan.create_text(Kind::Sitemap, &file, document("urlset", "url", urls))
                    .then(|| site.url_of(&file)),
            );
        }
        document("sitemapindex", "sitemap", &parts)
    };
    let file = format!("{stem}.xml");
    plan.create_text(Kind::Sitemap, &file, text)
        .then(|| site.url_of(&file))
}

pub fn has_its_form(text: &str) -> bool {
    let listed = crate::parse::sitemap::parse(text.as_bytes())
        .map(|sitemap| sitemap.urls)
        .unwrap_or_default();
    let urls: Vec<Url> = listed
        .iter()
        .filter_map(|url| Url::parse(url).ok())
        .collect();
    text == document("urlset", "url", &urls)
}

fn document(root: &str, element: &str, urls: &[Url]) -> String {
    let entries: String = urls
        .iter()
        .map(|url| {
            format!(
                "  <{element}><loc>{}</loc></{element}>\n",
                escape(url.as_str())
            )
        })
        .collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<{root} xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n{entries}</{root}>\n"
    )
}
