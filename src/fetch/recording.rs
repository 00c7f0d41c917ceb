//! The answers that a served site gave, so that it can be judged again with only some of them asked for anew.

use foldhash::HashMap;
use reqwest::Method;
use reqwest::header::{DATE, HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::{Head, Request, Response};
use crate::reading::letters::hash;
use crate::util::limits::{RECORDED_BYTES, REDIRECTS};
use crate::util::spool::Span;

/// The files that a scan looks for by itself are asked for first, and there are fewer than this.
const ERRORS_ASKED_AGAIN: usize = 20;

#[derive(Default)]
pub struct Recording {
    /// By the hash of their URL's path, in the order of their first request.
    exchanges: HashMap<u64, Vec<Exchange>>,
    /// The first URLs that answered with an error.
    errors: Vec<Url>,
    bytes: usize,
    /// A first scan only records. A later one is given what was recorded.
    pub is_replaying: bool,
    pub is_off: bool,
}

struct Exchange {
    request: Request,
    status: u16,
    location: Option<Box<Url>>,
    /// None if the host has given more than one answer within a scan.
    digest: Option<u64>,
    answer: Option<Box<Answer>>,
    /// The latest scan made this request. One with a throwaway query is never made twice.
    is_in_use: bool,
}

/// Its headers are on disk with its body, since each value in a map keeps a connection's whole buffer alive.
struct Answer {
    head: Head,
    headers: Span,
    body: Span,
    truncated: bool,
}

fn place(url: &Url) -> u64 {
    hash(url[..url::Position::AfterPath].as_bytes())
}

fn is_the_same(a: &Request, b: &Request) -> bool {
    (&a.url, a.read, &a.headers, &a.without) == (&b.url, b.read, &b.headers, &b.without)
}

/// Without the date, which differs every second.
fn lines_of(headers: &HeaderMap) -> Vec<u8> {
    let fields = headers.iter().filter(|(name, _)| *name != DATE);
    fields
        .flat_map(|(name, value)| [name.as_str().as_bytes(), b":", value.as_bytes(), b"\n"])
        .collect::<Vec<_>>()
        .concat()
}

fn headers_of(lines: &[u8]) -> HeaderMap {
    let field = |line: &[u8]| {
        let (name, value) = line.split_at(memchr::memchr(b':', line)?);
        Some((
            HeaderName::from_bytes(name).ok()?,
            HeaderValue::from_bytes(&value[1..]).ok()?,
        ))
    };
    lines
        .split(|byte| *byte == b'\n')
        .filter_map(field)
        .collect()
}

impl Recording {
    /// Tells whether the answer is new, or differs from the one that it replaces.
    pub fn record(&mut self, request: &Request, response: &Response) -> bool {
        if self.is_off || request.method != Method::GET || request.probe || request.until.is_some()
        {
            return true;
        }
        let (head, headers) = (&response.head, lines_of(&response.head.headers));
        let (location, digest) = (
            head.location(),
            hash(&headers) ^ hash(&response.body) ^ u64::from(head.status),
        );
        let at_place = self.exchanges.entry(place(&request.url)).or_default();
        let earlier = at_place
            .iter()
            .position(|one| is_the_same(&one.request, request));
        let is_unchanged = earlier.is_some_and(|index| at_place[index].digest == Some(digest));
        if is_unchanged
            && (!self.is_replaying || earlier.is_some_and(|index| at_place[index].answer.is_some()))
        {
            return false;
        }
        // Replayed, a redirect that waits for its cookie to come back would never end.
        let hands_out_a_cookie = location.is_some() && head.headers.contains_key("set-cookie");
        self.bytes += headers.len() + response.body.len();
        let is_kept = !hands_out_a_cookie && (self.is_replaying || self.bytes <= RECORDED_BYTES);
        let answer = is_kept.then(|| {
            Box::new(Answer {
                head: Head {
                    headers: HeaderMap::new(),
                    ..head.clone()
                },
                headers: Span::write(&headers),
                body: Span::write(&response.body),
                truncated: response.truncated,
            })
        });
        let digest = Some(digest).filter(|_| earlier.is_none() || self.is_replaying);
        let exchange = Exchange {
            request: request.clone(),
            status: head.status,
            location: location.map(Box::new),
            digest,
            answer,
            is_in_use: true,
        };
        match earlier {
            Some(index) => at_place[index] = exchange,
            None => {
                at_place.reserve_exact(1);
                at_place.push(exchange);
            }
        }
        // A call comes late, and has a query or a header of its own.
        let room = if request.is_plain() {
            ERRORS_ASKED_AGAIN
        } else {
            2 * ERRORS_ASKED_AGAIN
        };
        if head.status >= 400 && earlier.is_none() && self.errors.len() < room {
            self.errors.push(request.url.clone());
        }
        !is_unchanged
    }

    pub fn begin_replay(&mut self) {
        self.is_replaying = true;
        self.exchanges
            .values_mut()
            .flatten()
            .for_each(|one| one.is_in_use = false);
    }

    pub fn replay(&mut self, request: &Request) -> Option<Response> {
        let is_plain = self.is_replaying && request.method == Method::GET && !request.probe;
        let exchange = self
            .exchanges
            .get_mut(&place(&request.url))?
            .iter_mut()
            .find(|one| is_plain && is_the_same(&one.request, request))?;
        exchange.is_in_use = true;
        let answer = exchange.answer.as_ref()?;
        let head = Head {
            headers: headers_of(&answer.headers.read()),
            ..answer.head.clone()
        };
        Some(Response {
            body: answer.body.read().into(),
            truncated: answer.truncated,
            ..Response::empty(head)
        })
    }

    pub fn forget(&mut self, request: &Request) {
        if let Some(at_place) = self.exchanges.get_mut(&place(&request.url)) {
            at_place.retain(|one| !is_the_same(&one.request, request));
        }
    }

    /// Each request that was made for the paths of `urls` or where they led, with its status. `with_errors` adds those that got an error.
    pub fn requests(&self, urls: &[Url], with_errors: bool) -> Vec<(Request, u16)> {
        let errors = self.errors.iter().filter(|_| with_errors);
        let next = |url: &&Url| self.at(url).iter().find_map(|one| one.location.as_deref());
        let mut seen = foldhash::HashSet::default();
        urls.iter()
            .chain(errors)
            .flat_map(|url| std::iter::successors(Some(url), next).take(REDIRECTS + 1))
            .filter(|url| seen.insert(place(url)))
            .flat_map(|url| self.at(url))
            .filter(|one| one.is_in_use)
            .map(|one| (one.request.clone(), one.status))
            .collect()
    }

    fn at(&self, url: &Url) -> &[Exchange] {
        self.exchanges.get(&place(url)).map_or(&[], Vec::as_slice)
    }
}
