//! llms.txt, the indexes that it leads to, and the bundles that hold many pages' text, such as llms-full.txt.

use std::collections::HashSet;

use futures_util::{StreamExt, stream};
use url::Url;

use super::copies;
use crate::crawl::evidence::{AgentText, Bundle, Fetched, Llms, State};
use crate::crawl::pages::served_page::Served;

use crate::crawl::session::{Expect, Session};
use crate::parse::llms_txt::{self, LlmsTxt};
use crate::parse::media_type::MediaType;
use crate::util::encoding;
use crate::util::limits::{BUNDLE_BYTES, LLMS_FILES};
use crate::web::page_path::extension;

/// Agents ask for this one without being told of it.
pub const USUAL_BUNDLE: &str = "/llms-full.txt";
/// A site may list every page as a `.txt` file. This many are opened, in case they are indexes under other names.
const OTHER_TEXT_FILES: usize = 100;
const AT_ONCE: usize = 4;

pub async fn read_root(session: &Session, root: &Served<'_>) -> Fetched<(LlmsTxt, AgentText)> {
    let parse = |bytes: &[u8], media: &MediaType| {
        Ok((
            llms_txt::parse(&encoding::decode(bytes, media.charset.as_deref())),
            AgentText::with_text(bytes, media),
        ))
    };
    let own = session
        .file(&session.scope.url_of("/llms.txt"), Expect::DATA, parse)
        .await;
    // A file covers the paths below it, so one that the root names or that lies at the origin counts too.
    let named = root
        .advertised("describedby", |_| true)
        .into_iter()
        .map(|(url, _)| url)
        .find(|url| url.path().ends_with("/llms.txt"));
    // A root that leads into a version has that version's.
    let beside = root
        .head
        .url
        .join("llms.txt")
        .ok()
        .filter(|url| *url != own.url && !root.head.hops.is_empty());
    let at_origin = || {
        session
            .scope
            .is_under_sub_path()
            .then(|| session.scope.with_path("/llms.txt"))
    };
    match named
        .or(beside)
        .or_else(at_origin)
        .filter(|_| own.is_missing())
    {
        Some(covering) => Some(session.file(&covering, Expect::DATA, parse).await)
            .filter(|file| file.found().is_some())
            .unwrap_or(own),
        None => own,
    }
}

/// The links of an index that lead to the site, as they are to be requested.
pub fn own_links<'a>(
    session: &'a Session,
    url: &'a Url,
    index: &'a LlmsTxt,
) -> impl Iterator<Item = Url> + 'a {
    index
        .links
        .iter()
        .filter_map(|link| session.scope.locate(&url.join(link).ok()?))
}

/// Reads the text files that llms.txt leads to, level by level.
pub async fn read_tree(session: &Session, root: &Fetched<(LlmsTxt, AgentText)>) -> Llms {
    let mut llms = Llms {
        was_read: true,
        ..Llms::default()
    };
    let mut seen = HashSet::from([root.url.clone()]);
    let mut next: Vec<Url> = vec![session.scope.url_of(USUAL_BUNDLE)];
    next.extend(
        root.found()
            .into_iter()
            .flat_map(|(index, _)| own_links(session, &root.url, index)),
    );
    note_if_cut(session, &root.url, root.found().map(|(index, _)| index));
    let (mut named, mut others) = (0, 0);
    while !next.is_empty() {
        next.retain(|url| may_be_one(session, url) && seen.insert(url.clone()));
        next.retain(|url| {
            let (count, limit) = if is_named_for_agents(url) {
                (&mut named, LLMS_FILES)
            } else {
                (&mut others, OTHER_TEXT_FILES)
            };
            *count += 1;
            *count <= limit
        });
        let known = llms.indexes.len();
        llms.read(session, std::mem::take(&mut next)).await;
        for file in &llms.indexes[known..] {
            next.extend(
                file.found()
                    .into_iter()
                    .flat_map(|index| own_links(session, &file.url, index)),
            );
        }
    }
    if named > LLMS_FILES {
        session.note_limit(
            &root.url,
            format!("it leads to more than the limit of {LLMS_FILES} indexes and bundles"),
        );
    }
    llms
}

fn note_if_cut(session: &Session, url: &Url, index: Option<&LlmsTxt>) {
    if let Some(why) = index.and_then(LlmsTxt::beyond_limit) {
        session.note_limit(url, why);
    }
}

fn may_be_one(session: &Session, url: &Url) -> bool {
    let path = session
        .scope
        .page_at(url)
        .filter(|path| !session.wanted.excludes(path));
    let is_text = |path: String| {
        extension(&path) == "txt"
            || extension(&path) == "md" && is_named_for_agents(url) && path.contains("/llms.")
    };
    url.query().is_none() && path.is_some_and(is_text)
}

fn is_named_for_agents(url: &Url) -> bool {
    url.path().contains("llms")
}

impl Llms {
    /// Asks for files that may be served with no link to them: the baseline's bundles, and those of each tree.
    pub async fn add(
        &mut self,
        session: &Session,
        root: &Url,
        paths: impl IntoIterator<Item = String>,
    ) {
        let is_known = |url: &Url| {
            url == root
                || self.bundles.iter().any(|bundle| bundle.url == *url)
                || self.indexes.iter().any(|index| index.url == *url)
        };
        let paths = paths
            .into_iter()
            .filter(|path| !session.wanted.excludes(path));
        let urls = paths
            .map(|path| session.scope.url_of(&path))
            .filter(|url| self.was_read && !is_known(url))
            .collect();
        self.read(session, urls).await;
    }

    async fn read(&mut self, session: &Session, urls: Vec<Url>) {
        let expect = Expect::large(BUNDLE_BYTES);
        let parse = |bytes: &[u8], media: &MediaType| {
            let text = encoding::decode(bytes, media.charset.as_deref());
            Ok((llms_txt::parse(&text), copies::spooled(&text)))
        };
        let files: Vec<_> = stream::iter(urls)
            .map(async |url| session.file(&url, expect, parse).await)
            .buffered(AT_ONCE)
            .collect()
            .await;
        for file in files {
            let mut text = Vec::new();
            let file = file.and_then(|(index, chunks)| {
                text = chunks;
                State::Found(index)
            });
            let is_index = file.url.path().ends_with("/llms.txt")
                || file.found().is_some_and(LlmsTxt::is_an_index)
                    && !file.url.path().ends_with(USUAL_BUNDLE);
            if !text.is_empty() && (is_index || is_named_for_agents(&file.url)) {
                self.texts.push((file.url.clone(), text));
            }
            if is_index {
                note_if_cut(session, &file.url, file.found());
                self.indexes.push(file);
            } else if is_named_for_agents(&file.url) {
                self.bundles.push(file.and_then(|text| {
                    State::Found(Bundle {
                        characters: text.characters,
                        has_text: text.has_prose,
                    })
                }));
            }
        }
    }
}
