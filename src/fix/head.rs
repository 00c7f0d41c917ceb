//! The elements that a page's `<head>` lacks. They are all ASCII, so they suit a page in any encoding.

use serde_json::json;
use url::Url;

use super::drafts::{Entry, Gap};
use super::llms::LLMS_TXT;
use super::plan::{Kind, Plan};
use super::site::{Mirror, Site};
use crate::util::escape::html_text;

pub fn add(plan: &mut Plan, site: &Site, entry: &Entry, has_llms_txt: bool) {
    let page = entry.page;
    let is_advertised = matches!(
        page.mirror,
        Mirror::Sound {
            is_advertised: true,
            ..
        } | Mirror::Absent {
            is_advertised: true,
            ..
        }
    );
    let describes = page.is_root && has_llms_txt && !site.root.described_by.at_all;
    let elements = [
        (!page.has_canonical && !page.is_a_shell)
            .then(|| link(r#"rel="canonical""#, page.url.as_str())),
        entry
            .mirror
            .as_ref()
            .filter(|_| !is_advertised && !page.is_a_shell)
            .map(|url| {
                link(
                    r#"rel="alternate" type="text/markdown""#,
                    from_the_root(url),
                )
            }),
        describes.then(|| {
            link(
                r#"rel="describedby""#,
                from_the_root(&site.url_of(LLMS_TXT)),
            )
        }),
        (!page.has_json_ld && (page.is_root || !page.is_a_shell))
            .then(|| json_ld(entry))
            .flatten(),
    ];
    let Some(Gap {
        at,
        line_break,
        room,
    }) = entry.draft.gap
    else {
        return;
    };
    let text: String = elements
        .into_iter()
        .flatten()
        .map(|element| format!("{line_break}{element}"))
        .collect();
    if (1..=room).contains(&text.len()) {
        plan.insert(Kind::Head, &page.file, vec![(at, text)]);
    }
}

/// It then leads to a preview's own file.
fn from_the_root(url: &Url) -> &str {
    &url[url::Position::BeforePath..]
}

fn link(attributes: &str, href: &str) -> String {
    format!(r#"<link {attributes} href="{}">"#, html_text(href))
}

/// None for a page that states no name.
fn json_ld(entry: &Entry) -> Option<String> {
    let (page, head) = (entry.page, &entry.draft.head);
    let (class, name) = if page.is_root {
        ("WebSite", entry.site_name())
    } else {
        ("WebPage", entry.name.as_str())
    };
    let mut node = json!({ "@context": "https://schema.org", "@type": class, "name": name, "url": page.url.as_str() });
    for (property, value) in [
        ("description", entry.description),
        ("inLanguage", head.language.as_deref()),
    ] {
        if let Some(value) = value {
            node[property] = value.into();
        }
    }
    (name != page.path).then(|| {
        format!(
            r#"<script type="application/ld+json">{}</script>"#,
            safe_in_a_script(&node.to_string())
        )
    })
}

fn safe_in_a_script(json: &str) -> String {
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() && !b"<>&".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(escaped).collect()
}
