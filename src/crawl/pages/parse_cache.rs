//! Lets the two sides of a comparison parse a page once, where both have the same bytes.
//!
//! The side that comes first reads the page as ever. The other only reads its own files, and takes over the result if
//! all that it was worked out from is the same.

use std::fmt::Write;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use twox_hash::XxHash3_128;
use url::Url;

use super::response::ask_for_markdown;
use super::visit::{PageRequest, Purpose, Visited};
use crate::crawl::Scope;
use crate::crawl::markdown::mirrors::FetchedMirror;
use crate::crawl::markdown::negotiation::Negotiated;
use crate::crawl::session::Session;
use crate::fetch::{Read, Request, Response};
use crate::util::limits::MIB;
use crate::util::lock::locked;

/// For the pages that wait for the other side. Those that it does not have would wait for ever.
const ROOM_BYTES: usize = 16 * MIB;
const BYTES_OF_AN_ENTRY: usize = 1024;

pub struct ParseCache {
    /// The base and production's URL. Facts hold addresses, so they are shared only between sides that agree on these.
    place: OnceLock<(Url, Option<Url>)>,
    waiting: Mutex<HashMap<String, oneshot::Receiver<CachedPage>>>,
    room: Arc<Semaphore>,
}

struct CachedPage {
    page: ParsedEarlier,
    _room: OwnedSemaphorePermit,
}

/// A page as the other side, or the scan of a saved baseline, found it.
pub struct ParsedEarlier {
    pub purpose: Purpose,
    pub inputs: Inputs,
    pub visited: Visited,
}

/// Digests of all that a page's facts are worked out from.
#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Inputs {
    page: u128,
    advertised: Option<Url>,
    markdown: u128,
}

pub enum CacheEntry<'a> {
    First(First<'a>),
    Second(Second),
}

pub struct First<'a>(&'a ParseCache, oneshot::Sender<CachedPage>);
pub struct Second(oneshot::Receiver<CachedPage>);

impl Default for ParseCache {
    fn default() -> Self {
        Self {
            place: OnceLock::new(),
            waiting: Mutex::default(),
            room: Arc::new(Semaphore::new(ROOM_BYTES)),
        }
    }
}

impl ParseCache {
    pub fn admit(&self, scope: &Scope) -> bool {
        let own = (scope.base.clone(), scope.production.clone());
        *self.place.get_or_init(|| own.clone()) == own
    }

    pub fn entry(&self, path: &str) -> CacheEntry<'_> {
        let mut waiting = locked(&self.waiting);
        if let Some(cached) = waiting.remove(path) {
            return CacheEntry::Second(Second(cached));
        }
        let (sender, receiver) = oneshot::channel();
        waiting.insert(path.to_owned(), receiver);
        CacheEntry::First(First(self, sender))
    }
}

impl First<'_> {
    pub fn leave(self, page_request: &PageRequest, inputs: Inputs, visited: &Visited) {
        let Self(parse_cache, sender) = self;
        let of_mirror: usize = visited
            .mirror_links
            .iter()
            .map(|path| size_of::<String>() + path.len())
            .sum();
        let bytes = (BYTES_OF_AN_ENTRY + visited.links.bytes() + of_mirror).min(ROOM_BYTES);
        let Ok(room) = parse_cache
            .room
            .clone()
            .try_acquire_many_owned(bytes as u32)
        else {
            return locked(&parse_cache.waiting).clear();
        };
        // Nobody may be waiting any more.
        let _ = sender.send(CachedPage {
            page: ParsedEarlier {
                purpose: page_request.purpose,
                inputs,
                visited: visited.clone(),
            },
            _room: room,
        });
    }
}

impl Second {
    pub async fn parsed(self) -> Option<ParsedEarlier> {
        Some(self.0.await.ok()?.page)
    }
}

impl ParsedEarlier {
    /// Reads the page and its Markdown, and parses neither.
    pub async fn if_the_same(
        mut self,
        session: &Session,
        page_request: &PageRequest,
    ) -> Option<Self> {
        (self.purpose == page_request.purpose).then_some(())?;
        let request = Request::page(session.scope.url_of(&page_request.path), Read::HtmlOnly);
        let response = session.get(request).await.ok()?;
        let page = digest_of_page(&response, session.control().await.fingerprint);
        let head = (page == self.inputs.page).then(|| response.into_head())?;
        let advertised = self.inputs.advertised.clone();
        let (mirror, negotiated) =
            ask_for_markdown(session, &head, advertised.as_ref(), &page_request.hints).await;
        self.visited.visit.file = head.file;
        (Inputs::new(page, advertised, mirror.as_ref(), &negotiated) == self.inputs).then_some(self)
    }
}

impl Inputs {
    pub fn new(
        page: u128,
        advertised: Option<Url>,
        mirror: Option<&FetchedMirror>,
        negotiated: &Negotiated,
    ) -> Self {
        let mut about = format!("{:?}", negotiated.outcome);
        if let Some(FetchedMirror { file, source }) = mirror {
            // How an advertised mirror came to be asked for is not kept.
            let (source, state) = (
                advertised.is_none().then_some(source),
                file.found().is_none().then_some(&file.state),
            );
            let _ = write!(
                about,
                "{} {:?}",
                file.url,
                (source, state, &file.media, file.any_origin, file.max_age)
            );
        }
        let of_file = mirror.and_then(|mirror| mirror.file.found());
        let bodies = of_file
            .into_iter()
            .chain(negotiated.markdown.as_ref().map(|answer| &answer.body));
        Self {
            page,
            advertised,
            markdown: digest(about.into(), bodies.map(|body| &body[..])),
        }
    }
}

pub fn digest_of_page(response: &Response, control: Option<u64>) -> u128 {
    let head = &response.head;
    let mut about = format!(
        "{} {} {} {control:?}",
        head.url,
        head.status,
        head.hops.is_empty()
    )
    .into_bytes();
    for (name, value) in &head.headers {
        about.extend(
            [b"\n", name.as_str().as_bytes(), b":", value.as_bytes()]
                .into_iter()
                .flatten(),
        );
    }
    digest(about, [&response.body[..]])
}

fn digest<'a>(mut about: Vec<u8>, bodies: impl IntoIterator<Item = &'a [u8]>) -> u128 {
    let of = XxHash3_128::oneshot;
    about.extend(bodies.into_iter().flat_map(|body| of(body).to_le_bytes()));
    of(&about)
}
