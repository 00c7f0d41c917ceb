//! A trace of each answer, so that asking again shows whether the host stands by it.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use reqwest::Method;
use url::Url;

use super::{Read, Request, Response};
use crate::reading::letters::hash;
use crate::util::limits::REDIRECTS;

/// The files that a scan looks for by itself are asked for first, and there are fewer than this.
const ERRORS_KEPT: usize = 20;
const PARTICULAR_ERRORS_KEPT: usize = 50;

/// Its maps go by the hash of a URL.
#[derive(Default)]
pub struct Ledger {
    traces: HashMap<u64, Trace>,
    redirects: HashMap<u64, Url>,
    /// The first URLs that answered with an error.
    errors: Vec<Url>,
    /// To requests that their URL alone does not give again: those for Markdown, and calls.
    particular_errors: Vec<Question>,
    accepts: HashSet<Arc<str>>,
}

struct Trace {
    read: Read,
    accept: Arc<str>,
    answer: Answer,
}

#[derive(Clone, Copy)]
struct Answer {
    status: u16,
    size: u32,
}

/// A request to send again, with what it got before.
#[derive(Clone)]
pub struct Question {
    pub request: Request,
    answer: Answer,
}

impl Ledger {
    pub fn enter(&mut self, request: &Request, response: &Response) {
        let answer = Answer {
            status: response.head.status,
            size: u32::try_from(response.body.len()).unwrap_or(u32::MAX),
        };
        if request.is_plain() {
            self.enter_plain(request, answer);
        } else if answer.is_an_error()
            && request.method == Method::GET
            && !request.probe
            && self.particular_errors.len() < PARTICULAR_ERRORS_KEPT
        {
            self.particular_errors.push(Question {
                request: request.clone(),
                answer,
            });
        }
    }

    fn enter_plain(&mut self, request: &Request, answer: Answer) {
        // Of two answers for one URL, the error is the one that may block.
        let earlier = self.traces.get(&key(&request.url));
        if earlier.is_some_and(|earlier| earlier.answer.is_an_error() || !answer.is_an_error()) {
            return;
        }
        let accept = self
            .accepts
            .get(request.accepts())
            .cloned()
            .unwrap_or_else(|| request.accepts().into());
        self.accepts.insert(accept.clone());
        self.traces.insert(
            key(&request.url),
            Trace {
                read: request.read,
                accept,
                answer,
            },
        );
        if answer.is_an_error() && self.errors.len() < ERRORS_KEPT {
            self.errors.push(request.url.clone());
        }
    }

    pub fn enter_redirect(&mut self, from: &Url, to: &Url) {
        self.redirects.insert(key(from), to.clone());
    }

    /// What was asked of `urls` and of where they led, and `with_errors` all that answered with an error.
    pub fn questions(&self, urls: &[Url], with_errors: bool) -> Vec<Question> {
        let errors = self.errors.iter().filter(|_| with_errors);

        let mut seen = HashSet::default();
        let urls: Vec<&Url> = errors
            .chain(urls.iter().flat_map(|url| self.onward(url)))
            .filter(|url| seen.insert(*url))
            .collect();
        let is_named = |asked: &Url| urls.iter().any(|url| url.path() == asked.path());
        let particular = self
            .particular_errors
            .iter()
            .filter(|error| with_errors || is_named(&error.request.url));
        urls.iter()
            .filter_map(|url| self.question(url))
            .chain(particular.cloned())
            .collect()
    }

    /// `url`, and each place that its redirects led to.
    fn onward<'a>(&'a self, url: &'a Url) -> impl Iterator<Item = &'a Url> {
        std::iter::successors(Some(url), |url| self.redirects.get(&key(url))).take(REDIRECTS + 1)
    }

    fn question(&self, url: &Url) -> Option<Question> {
        let trace = self.traces.get(&key(url))?;
        Some(Question {
            request: Request::get(url.clone(), trace.read).with_header("accept", &*trace.accept),
            answer: trace.answer,
        })
    }
}

fn key(url: &Url) -> u64 {
    hash(url.as_str().as_bytes())
}

impl Answer {
    fn is_an_error(self) -> bool {
        self.status >= 400
    }
}

impl Question {
    /// A nonce or a clock changes a body's size by less than a fiftieth.
    pub fn was_answered_unlike(&self, response: &Response) -> bool {
        let (before, now) = (self.answer.size as usize, response.body.len());
        self.answer.status != response.head.status
            || response.head.is_success() && before.abs_diff(now) * 50 > before.max(now)
    }
}
