//! The root's `Link` header, and the API catalog's type.

use anyhow::Result;
use url::Url;

use super::drafts::Entry;
use super::llms::LLMS_TXT;
use super::plan::{Kind, Lines, LinesToAdd, Plan};
use super::rules::Insertions;
use super::site::{Advertised, Site};
use crate::hosts::{Asked, Fix, NewHeader, RulePlace, Server};

const FILE: &str = "/_headers";
const LINK: &str = "Link";

pub fn add(plan: &mut Plan, site: &Site, entries: &[Entry], has_llms_txt: bool) -> Result<()> {
    let wanted = wanted(site, entries, has_llms_txt);
    if wanted.is_empty() {
        return Ok(());
    }
    let syntax = site.platform().syntax;
    // Where a later rule replaces an earlier one's links, it has to say them again.
    let [plain, restating] = [&[][..], &site.root.links].map(|links| joined(&wanted, links));
    let for_a_person = |headers: &[NewHeader]| LinesToAdd {
        advice: syntax.header_advice(),
        lines: headers
            .iter()
            .filter_map(|header| syntax.header(header))
            .collect(),
    };
    match syntax.place() {
        RulePlace::Nowhere => {}
        RulePlace::Server => plan.lines_to_add.push(for_a_person(&wanted)),
        RulePlace::Elsewhere => plan.lines_to_add.push(for_a_person(&restating)),
        RulePlace::Directory => {
            let Some(old) = plan.lines_of(FILE)? else {
                return Ok(());
            };
            let works =
                |before: &dyn Server, after: &dyn Server| sends_all(site, &plain, before, after);
            let mut ways = [&plain, &restating]
                .into_iter()
                .map(|headers| insertions(&old, headers));
            match ways.find(|way| site.takes(&FILE[1..], &old, way, works)) {
                Some(way) => write(plan, site, way),
                None => {
                    plan.notes.push("`_headers` is left as it is: the host would drop a rule or a link if these lines were added to it.".into());
                    plan.lines_to_add.push(for_a_person(&restating));
                }
            }
        }
    }
    Ok(())
}

fn write(plan: &mut Plan, site: &Site, insertions: Insertions) {
    if plan.insert(Kind::Headers, FILE, insertions) && site.platform.is_none() {
        plan.notes.push("No host is named, so headers go in `_headers`, which only Netlify and Cloudflare read. Name yours with `--host`.".into());
    }
}

fn wanted(site: &Site, entries: &[Entry], has_llms_txt: bool) -> Vec<NewHeader> {
    let root = &site.root;
    let path_for = |advertised: &Advertised, ours: Option<Url>| {
        let url = advertised
            .working
            .clone()
            .or(ours)
            .filter(|_| !advertised.in_header)?;
        Some(url.path().to_owned())
    };
    let mirror = entries
        .iter()
        .find(|entry| entry.page.is_root)
        .and_then(|entry| entry.mirror.clone());
    let (catalog, has_its_type) = root.catalog_file.clone().unzip();
    let fixes = [
        path_for(
            &root.described_by,
            has_llms_txt.then(|| site.url_of(LLMS_TXT)),
        )
        .map(|path| Fix::SiteLink {
            rel: "describedby",
            path,
        }),
        path_for(&root.catalog, catalog).map(|path| Fix::SiteLink {
            rel: "api-catalog",
            path,
        }),
        path_for(&root.markdown, mirror).map(Fix::MarkdownLink),
        (has_its_type == Some(false)).then_some(Fix::CatalogType),
    ];
    fixes
        .into_iter()
        .flatten()
        .map(|fix| fix.header(&root.path))
        .collect()
}

/// With one `Link` header, which starts with `links`.
fn joined(headers: &[NewHeader], links: &[String]) -> Vec<NewHeader> {
    let (own, others): (Vec<&NewHeader>, Vec<&NewHeader>) =
        headers.iter().partition(|header| header.name == LINK);
    let values: Vec<&str> = links
        .iter()
        .chain(own.iter().map(|header| &header.value))
        .map(String::as_str)
        .collect();
    let link = own.last().map(|last| NewHeader {
        value: values.join(", "),
        ..(*last).clone()
    });
    link.into_iter()
        .chain(others.into_iter().cloned())
        .collect()
}

/// Each header goes in its path's last block if there is one, since Cloudflare Pages keeps one block for a path.
fn insertions(old: &Lines, headers: &[NewHeader]) -> Insertions {
    let (mut insertions, mut new_blocks) = (Vec::new(), Vec::new());
    for header in headers {
        let line = format!("  {}: {}", header.name, header.value);
        match below_line(old, header.block()) {
            Some(at) => insertions.push(old.insertion(at, &[line])),
            None => new_blocks.extend([header.block().to_owned(), line]),
        }
    }
    insertions.sort();
    insertions.extend((!new_blocks.is_empty()).then(|| old.paragraph(&new_blocks)));
    insertions
}

/// The offset after the last line that is this text.
fn below_line(old: &Lines, text: &str) -> Option<usize> {
    let (mut end, mut found) = (old.start(), None);
    for line in old.0[old.start()..].split_inclusive(|&byte| byte == b'\n') {
        end += line.len();
        found = (line.trim_ascii() == text.as_bytes())
            .then_some(end)
            .or(found);
    }
    found
}

/// Whether each header is sent, and no link that was sent before is lost.
fn sends_all(site: &Site, headers: &[NewHeader], before: &dyn Server, after: &dyn Server) -> bool {
    headers.iter().all(|header| {
        let values = |server: &dyn Server| -> Vec<String> {
            let sent = server.headers(&Asked::on(&site.scope.base, header.block()), "");
            sent.get_all(header.name)
                .iter()
                .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
                .collect()
        };
        let (old, new) = (values(before), values(after).join(", "));
        match header.name {
            LINK => old
                .iter()
                .chain([&header.value])
                .flat_map(|links| links.split(", "))
                .all(|link| new.contains(link)),
            _ => new == header.value,
        }
    })
}
