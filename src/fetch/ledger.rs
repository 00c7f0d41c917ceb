//! A trace of each answer, so that asking again shows whether the host stands by it.

use foldhash::HashMap;
use url::Url;

use super::{Read, Request, Response};
use crate::reading::letters::hash;

/// The files that a scan looks for by itself are asked for first, and there are fewer than this.
const ERRORS_KEPT: usize = 20;

#[derive(Default)]
pub struct Ledger {
    /// By the hash of the URL.
    traces: HashMap<u64, Trace>,
    /// The first URLs that answered with an error.
    pub errors: Vec<Url>,
}

#[derive(Clone, Copy)]
pub struct Trace {
    read: Read,
    wanted_html: bool,
    status: u16,
    size: u32,
}

impl Ledger {
    pub fn enter(&mut self, request: &Request, response: &Response) {
        if !request.is_plain() {
            return;
        }
        let trace = Trace {
            read: request.read,
            wanted_html: request.accepts().starts_with("text/html"),
            status: response.head.status,
            size: u32::try_from(response.body.len()).unwrap_or(u32::MAX),
        };
        // Of two answers for one URL, the error is the one that may block.
        let earlier = self.trace(&request.url);
        if earlier.is_some_and(|earlier| earlier.status >= 400 || trace.status < 400) {
            return;
        }
        self.traces.insert(key(&request.url), trace);
        if trace.status >= 400 && self.errors.len() < ERRORS_KEPT {
            self.errors.push(request.url.clone());
        }
    }

    pub fn trace(&self, url: &Url) -> Option<Trace> {
        self.traces.get(&key(url)).copied()
    }
}

fn key(url: &Url) -> u64 {
    hash(url.as_str().as_bytes())
}

impl Trace {
    pub fn request(self, url: Url) -> Request {
        if self.wanted_html {
            Request::page(url, self.read)
        } else {
            Request::get(url, self.read)
        }
    }

    /// A nonce or a clock changes a body's size by less than a fiftieth.
    pub fn differs_from(self, response: &Response) -> bool {
        let (before, now) = (self.size as usize, response.body.len());
        self.status != response.head.status
            || response.head.is_success() && before.abs_diff(now) * 50 > before.max(now)
    }
}
