//! Where a site may keep an `objects.inv`, and reading those.

use std::collections::BTreeSet;

use futures_util::{StreamExt, stream};

use super::evidence::Fetched;
use super::pages::crawler::Crawler;
use super::session::{Expect, Session};
use crate::parse::inventory::{self, Symbol};
use crate::snapshot::Kind;
use crate::util::limits::{ADVERTISED_FILES, PAGE_BYTES};
use crate::web::trees::{Trees, folders_of};

const AT_ONCE: usize = 4;

/// The top of each tree, and the first folder below that. A served site is asked only where pages have a reference's anchors.
pub fn places(crawler: &Crawler, trees: &Trees) -> Vec<String> {
    let mut folders = BTreeSet::new();
    for entry in &crawler.frontier.entries {
        let Some(facts) = entry.visit().and_then(|visit| visit.facts()) else {
            continue;
        };
        let (tree, is_reference) = (trees.of(&entry.path), !facts.marks.definitions.is_empty());
        if is_reference || crawler.session.kind == Kind::Directory {
            folders.insert(tree);
        }
        let below = folders_of(&entry.path)
            .skip(1)
            .take_while(|folder| *folder != tree);
        folders.extend(below.last().filter(|_| is_reference));
    }
    folders
        .into_iter()
        .map(|folder| format!("{folder}/objects.inv"))
        .collect()
}

pub async fn read(session: &Session, paths: BTreeSet<String>) -> Vec<Fetched<Vec<Symbol>>> {
    let urls = paths
        .iter()
        .filter(|path| !session.wanted.excludes(path))
        .map(|path| session.scope.url_of(path));
    let read = async |url| {
        session
            .file(&url, Expect::large(PAGE_BYTES), |bytes, _| {
                inventory::parse(bytes)
            })
            .await
    };
    stream::iter(
        urls.filter(|url| session.may_request(url))
            .take(ADVERTISED_FILES),
    )
    .map(read)
    .buffered(AT_ONCE)
    .collect()
    .await
}
