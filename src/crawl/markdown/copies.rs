//! The files that repeat what pages say: llms.txt, its indexes, the bundles and each SKILL.md.

use std::collections::BTreeSet;

use rayon::prelude::*;
use url::Url;

use crate::crawl::evidence::{AgentText, Crawl, Fetched, FileBesidePages};
use crate::crawl::links::sample;
use crate::crawl::pages::frontier::is_an_asset;
use crate::crawl::session::Session;
use crate::parse::media_type::MediaType;
use crate::parse::{instructions, markdown};
use crate::reading::{Copied, Originals, StoredText};
use crate::util::encoding;
use crate::util::limits::{DISCOVERED_PAGES, MIB};
use crate::util::spool::Span;
use crate::web::page_path::key;

/// A text in pieces of about a megabyte, since the Markdown parser's tree is many times its input. Each starts at a heading.
pub fn spooled(text: &str) -> Vec<Span> {
    let (mut pieces, mut start, mut end, mut fence) = (Vec::new(), 0, 0, "");
    for line in text.split_inclusive('\n') {
        let size = end - start;
        if size > MIB && fence.is_empty() && line.starts_with("# ") || size > 4 * MIB {
            pieces.push(Span::write(&text.as_bytes()[start..end]));
            start = end;
        }
        let signs = line.trim_start();
        let signs = &signs[..signs.len() - signs.trim_start_matches(['`', '~']).len()];
        if signs.len() >= 3 && signs.starts_with(fence) {
            fence = if fence.is_empty() { signs } else { "" };
        }
        end += line.len();
    }
    pieces.push(Span::write(&text.as_bytes()[start..]));
    pieces
}

impl AgentText {
    pub fn with_text(bytes: &[u8], media: &MediaType) -> Self {
        let text = encoding::decode(bytes, media.charset.as_deref());
        Self {
            role_prompt: instructions::role_prompt(&text),
            text: spooled(&text),
            has_bad_front_matter: false,
        }
    }
}

pub struct Unread<'a> {
    pub url: &'a Url,
    pub text: &'a [Span],
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Index,
    Bundle,
    Skill,
}

/// `most_links` bounds the requests for each file's links.
pub async fn compare_all(
    session: &Session,
    crawl: &Crawl,
    files: Vec<Unread<'_>>,
    most_links: usize,
) -> Vec<FileBesidePages> {
    let pages: Vec<(&str, &StoredText)> = crawl
        .pages
        .iter()
        .filter_map(|page| Some((&*page.path, &page.facts()?.text)))
        .collect();
    let originals = Originals::new(pages, &crawl.trees, crawl.unsampled == 0);
    let mirrors = crawl.pages.iter().filter_map(|page| {
        session
            .scope
            .page_at(&page.facts()?.working_mirror()?.file.url)
    });
    let mirrors: Vec<String> = mirrors
        .filter(|_| files.iter().any(|file| file.kind != Kind::Index))
        .collect();
    let working = crawl
        .pages
        .iter()
        .filter(|page| page.facts().is_some() || page.linked_from.is_some())
        .map(|page| &page.path);
    // `crawl/status` has the dead links that pages have too.
    let known: foldhash::HashSet<&str> = working
        .chain(&crawl.discovered)
        .chain(&mirrors)
        .map(|path| key(path))
        .collect();
    let mut compared = Vec::new();
    for file in files {
        let (copied, mut links) = compare(session, &originals, &file);
        links.retain(|path| !known.contains(key(path)) && !is_an_asset(path));
        let urls = links.iter().map(|path| session.scope.url_of(path));
        let mut failing_links = sample::check(session, urls, most_links, |_| false)
            .await
            .asked;
        failing_links.retain(Fetched::is_broken);
        compared.push(FileBesidePages {
            url: file.url.clone(),
            is_a_skill: file.kind == Kind::Skill,
            copied,
            failing_links,
        });
    }
    compared
}

/// Also gives the paths of the site that it links to.
fn compare(session: &Session, originals: &Originals, file: &Unread) -> (Copied, BTreeSet<String>) {
    let path = session.scope.page_at(file.url).unwrap_or_default();
    let of_piece = |piece: &Span| {
        let bytes = piece.read();
        let source = String::from_utf8_lossy(&bytes);
        let markdown = markdown::parse(&source);
        // A bundle's relative links were written for its pages.
        let is_checked = |href: &&String| match file.kind {
            Kind::Index => false,
            Kind::Bundle => href.starts_with('/') || href.contains("://"),
            Kind::Skill => !href.starts_with('#'),
        };
        let mut resolver = session.resolver(file.url);
        let links = markdown
            .links
            .iter()
            .map(|link| &link.href)
            .filter(is_checked);
        let links: BTreeSet<String> = links
            .filter_map(|href| {
                let lead = resolver.lead(href);
                lead.page.filter(|_| !lead.has_query).map(str::to_owned)
            })
            .collect();
        (originals.copied_in(&path, &markdown.mirror.reading), links)
    };
    let (pieces, links): (Vec<_>, Vec<_>) = file.text.par_iter().map(of_piece).unzip();
    (
        Copied::of(pieces),
        links.into_iter().flatten().take(DISCOVERED_PAGES).collect(),
    )
}
