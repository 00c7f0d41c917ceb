//! Requests on behalf of one observed site: within its scope, obeying its robots.txt, judged against its control.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::{Mutex, OnceCell};
use url::Url;

use super::evidence::{Fetched, Missing, State, Unread};
use super::links::resolver::{KnownLinks, Resolver};
use super::pages::saved_parses::{SavedParses, digest_of_settings};
use super::{Negotiate, ParseCache, Plan, Scope, challenges};
use crate::expectations::Expectations;
use crate::fetch::{Failure, Fetcher, Head, Read, Request, Response, compute};
use crate::parse::cache_control::CacheControl;
use crate::parse::html::Document;
use crate::parse::json::Unreadable;
use crate::parse::media_type::MediaType;
use crate::snapshot::{Kind, Reason};
use crate::util::encoding;
use crate::util::limits::PAGE_BYTES;
use crate::util::lock::locked;
use crate::util::text::with_thousands;
use crate::web::address::names_private_host;
use crate::web::page_path::stable_hash;
use crate::web::robots_rules::AgentRules;
use crate::web::status::is_about_the_host;

/// Several checks may want one file. A small one is kept so that it is asked for once.
const KEPT_BYTES: usize = 256 * 1024;

type Kept = Arc<Mutex<Option<Result<(Head, Bytes), Failure>>>>;

pub struct Session {
    pub fetcher: Fetcher,
    pub scope: Scope,
    pub wanted: Arc<Expectations>,
    /// The robots.txt rules that bind this scan.
    pub rules: AgentRules,
    /// A local server may rightly name other local servers.
    pub local: bool,
    pub kind: Kind,
    pub negotiate: Negotiate,
    pub made_up_path: String,
    pub parse_cache: Option<Arc<ParseCache>>,
    pub saved_parses: Option<Arc<SavedParses>>,
    /// A JSON report will be written.
    pub is_saved: bool,
    pub settings_digest: u64,
    known_links: KnownLinks,
    control: OnceCell<Control>,
    kept: Mutex<HashMap<Url, Kept>>,
    beyond_limits: std::sync::Mutex<BTreeMap<Url, String>>,
}

pub struct Control {
    pub answer: Fetched<u16>,
    /// Set when the made-up path is answered as if it existed.
    pub fingerprint: Option<u64>,
    /// The error page that the made-up path is redirected to.
    pub error_page: Option<String>,
}

/// What a file is expected to be.
#[derive(Clone, Copy)]
pub struct Expect {
    pub read: Read,
    pub html_allowed: bool,
    pub keep: bool,
    /// Judging it parses nothing.
    pub light: bool,
    pub accept: &'static str,
}

impl Expect {
    /// Text or data, for which HTML is a stand-in.
    pub const DATA: Self = Self {
        read: Read::Whole(PAGE_BYTES),
        html_allowed: false,
        keep: true,
        light: false,
        accept: "*/*",
    };

    pub const fn large(limit: usize) -> Self {
        Self {
            read: Read::Whole(limit),
            keep: false,
            ..Self::DATA
        }
    }

    /// Only whether it is there. The extension says whether HTML can be the real thing.
    pub fn presence(url: &Url) -> Self {
        let is_data = matches!(
            crate::web::page_path::extension(url.path()).as_str(),
            "txt" | "md" | "json" | "jsonld" | "xml" | "yaml" | "yml"
        );
        Self {
            read: Read::Start(KEPT_BYTES),
            html_allowed: !is_data,
            ..Self::DATA
        }
    }
}

impl Session {
    pub fn new(
        fetcher: Fetcher,
        scope: Scope,
        plan: &Plan,
        rules: AgentRules,
        local: bool,
    ) -> Self {
        let made_up_path = format!("/readygate-{:016x}", fastrand::u64(..));
        Self {
            parse_cache: plan
                .parse_cache
                .clone()
                .filter(|parse_cache| parse_cache.admit(&scope)),
            saved_parses: plan.extras.saved_parses.clone(),
            is_saved: plan.extras.is_saved,
            settings_digest: digest_of_settings(&scope, &plan.wanted),
            known_links: KnownLinks::default(),
            fetcher,
            scope,
            wanted: plan.wanted.clone(),
            rules,
            local,
            kind: plan.kind,
            negotiate: plan.negotiate,
            made_up_path,
            control: OnceCell::new(),
            kept: Mutex::default(),
            beyond_limits: Default::default(),
        }
    }

    /// Records that a limit kept a file from being read whole, so that a comparison does not pass over it.
    pub fn note_limit(&self, file: &Url, why: String) {
        locked(&self.beyond_limits).insert(file.clone(), why);
    }

    /// Cuts a list of what `file` leads to, and records that it did. `what` names its members.
    pub fn cut<T>(&self, list: &mut Vec<T>, limit: usize, file: &Url, what: &str) {
        if list.len() > limit {
            list.truncate(limit);
            self.note_limit(
                file,
                format!(
                    "it leads to more than the limit of {} {what}",
                    with_thousands(limit)
                ),
            );
        }
    }

    pub fn beyond_limits(&self) -> BTreeMap<Url, String> {
        locked(&self.beyond_limits).clone()
    }

    pub fn resolver<'a>(&'a self, base: &'a Url) -> Resolver<'a> {
        Resolver::new(base, &self.scope, &self.known_links)
    }

    pub fn may_request(&self, url: &Url) -> bool {
        self.rules.rules().is_empty()
            || url.origin() != self.scope.base.origin()
            || self.rules.allows(&url[url::Position::BeforePath..])
    }

    pub async fn get(&self, request: Request) -> Result<Response, Failure> {
        self.get_within(request, |_| true).await
    }

    /// It follows no redirect to a host that `--also-fetch` names.
    pub async fn get_on_target(&self, request: Request) -> Result<Response, Failure> {
        self.get_within(request, |url| self.scope.is_on_target(url))
            .await
    }

    async fn get_within(
        &self,
        request: Request,
        is_within: impl Fn(&Url) -> bool,
    ) -> Result<Response, Failure> {
        if !self.may_request(&request.url) {
            return Err(Failure::lasting(
                Reason::Robots,
                "robots.txt disallows it; the site's owner may pass `--ignore-robots`",
            ));
        }
        self.fetcher
            .get(request, |next| {
                self.scope
                    .locate(next)
                    .filter(|url| self.may_request(url) && is_within(url))
            })
            .await
    }

    async fn get_once(&self, request: Request) -> Result<Response, Failure> {
        let slot = self
            .kept
            .lock()
            .await
            .entry(request.url.clone())
            .or_default()
            .clone();
        let mut slot = slot.lock().await;
        if let Some(kept) = slot.clone() {
            return kept.map(|(head, body)| Response {
                body,
                ..Response::empty(head)
            });
        }
        let outcome = self.get(request).await;
        *slot = match &outcome {
            Ok(response) => (response.body.len() < KEPT_BYTES)
                .then(|| Ok((response.head.clone(), response.body.clone()))),
            Err(failure) => (failure.reason != Reason::TooLarge).then(|| Err(failure.clone())),
        };
        outcome
    }

    pub async fn control(&self) -> &Control {
        self.control
            .get_or_init(|| Box::pin(self.ask_for_made_up_path()))
            .await
    }

    async fn ask_for_made_up_path(&self) -> Control {
        let url = self.scope.url_of(&self.made_up_path);
        // Reports name a fixed path in its place, so that they do not differ between scans.
        let named = self.scope.url_of("/readygate-no-such-page");
        let outcome = self
            .get(Request::page(url, Read::Start(crate::util::limits::MIB)))
            .await;
        let landed = outcome
            .as_ref()
            .ok()
            .and_then(|response| self.scope.page_at(&response.head.url));
        let (state, fingerprint) = match outcome {
            Err(failure) if failure.reason == Reason::Redirect => {
                (State::Malformed("its redirects never end".into()), None)
            }
            Err(failure) => (State::Unknown(failure.into()), None),
            Ok(response) if response.head.is_success() => (
                State::Found(response.head.status),
                Some(compute(move || fingerprint_of(&response)).await),
            ),
            Ok(response) => match self.without_content(&response) {
                Some(State::Missing(_)) | None => (State::Found(response.head.status), None),
                Some(other) => (other, None),
            },
        };
        Control {
            answer: Fetched::new(named, state),
            error_page: landed.filter(|path| crate::web::page_path::is_an_error_page(path)),
            fingerprint,
        }
    }

    /// What an answer means if it does not hold the file.
    pub fn without_content<T>(&self, response: &Response) -> Option<State<T>> {
        let head = &response.head;
        let may_be_wall = !head.is_success() && !matches!(head.status, 404 | 410);
        let vendor = if may_be_wall {
            challenges::challenge(head, &response.body, &Document::parse(&response.body, None))
        } else {
            head.challenger()
        };
        Some(match (vendor, &head.not_followed, head.status) {
            (Some(vendor), ..) => challenged(vendor),
            (_, Some(next), _) if challenges::looks_like_sign_in(next) => {
                State::Missing(Missing::Login)
            }
            (_, Some(next), _) if self.scope.locate(next).is_some() => State::Unknown(
                Unread::Disallowed("it redirects to a path that robots.txt disallows".into()),
            ),
            (_, Some(_), _) => State::Elsewhere,
            (_, _, 200..300) => return None,
            (_, _, status) if is_about_the_host(status) => kept_answering(status),
            (_, _, status) => State::Missing(Missing::Status(status)),
        })
    }

    /// Reads a file that the site names, and keeps what `parse` makes of it.
    pub async fn file<T: Send + 'static>(
        &self,
        named: &Url,
        expect: Expect,
        parse: impl FnOnce(&[u8], &MediaType) -> Result<T, Unreadable> + Send + 'static,
    ) -> Fetched<T> {
        self.file_with_body(named, expect, |body, media| parse(body, media))
            .await
    }

    /// The same for a `parse` that keeps the body.
    pub async fn file_with_body<T: Send + 'static>(
        &self,
        named: &Url,
        expect: Expect,
        parse: impl FnOnce(&Bytes, &MediaType) -> Result<T, Unreadable> + Send + 'static,
    ) -> Fetched<T> {
        let file = self.fetch_and_parse(named, expect, parse).await;
        if let State::Unknown(Unread::BeyondLimit(why)) = &file.state {
            self.note_limit(&file.url, why.clone());
        }
        file
    }

    async fn fetch_and_parse<T: Send + 'static>(
        &self,
        named: &Url,
        expect: Expect,
        parse: impl FnOnce(&Bytes, &MediaType) -> Result<T, Unreadable> + Send + 'static,
    ) -> Fetched<T> {
        let Some(url) = self.scope.locate(named) else {
            return Fetched::new(named.clone(), self.off_site(named));
        };
        let request = Request::get(url.clone(), expect.read).with_header("accept", expect.accept);
        let outcome = if expect.keep {
            Box::pin(self.get_once(request)).await
        } else {
            Box::pin(self.get(request)).await
        };
        let response = match outcome {
            Ok(response) => response,
            Err(failure) if failure.reason == Reason::Redirect => {
                return Fetched::new(url, State::Missing(Missing::Redirects(failure.detail)));
            }
            Err(failure) => return Fetched::new(url, State::Unknown(failure.into())),
        };
        if let Some(state) = self.without_content(&response) {
            return Fetched::new(url, state);
        }
        let media = response.head.media_type();
        let control = self
            .control()
            .await
            .fingerprint
            .filter(|_| !expect.html_allowed || url != self.scope.base);
        // Judging that a file is there takes less time than handing it to another thread.
        let is_light = expect.light && control.is_none() && !is_html(&response.body, &media);
        let unjudged = url.clone();
        let judge = move || {
            let state = match stand_in(&response, &media, expect.html_allowed, control) {
                Some(state) => state,
                None => match parse(&response.body, &media) {
                    Ok(value) => State::Found(value),
                    Err(Unreadable::Malformed(why)) => State::Malformed(why),
                    Err(Unreadable::Limit(why)) => State::Unknown(Unread::BeyondLimit(why)),
                },
            };
            let any_origin = response.head.header("access-control-allow-origin") == Some("*");
            let max_age = response
                .head
                .header("cache-control")
                .and_then(|_| {
                    CacheControl::parse(response.head.all("cache-control")).freshness(false)
                })
                .map(|seconds| u32::try_from(seconds).unwrap_or(u32::MAX));
            Fetched {
                url,
                state,
                media,
                any_origin,
                max_age,
            }
        };
        if is_light {
            return judge();
        }
        let judged = self.fetcher.in_time(compute(judge)).await;
        judged.unwrap_or_else(|failure| Fetched::new(unjudged, State::Unknown(failure.into())))
    }

    pub async fn presence(&self, named: &Url, expect: Expect) -> Fetched<()> {
        self.file(
            named,
            Expect {
                light: true,
                ..expect
            },
            |_, _| Ok(()),
        )
        .await
    }

    fn off_site<T>(&self, named: &Url) -> State<T> {
        if named.path() == "/" && named.host_str().is_some_and(|host| host.ends_with(".md")) {
            State::Missing(Missing::BadLink(
                "has `.md` appended to the host name, and not to a path".into(),
            ))
        } else if names_private_host(named) && !self.local {
            State::Missing(Missing::BadLink(
                "is on a private host, which no agent can reach".into(),
            ))
        } else {
            State::Elsewhere
        }
    }
}

pub fn kept_answering<T>(status: u16) -> State<T> {
    State::Unknown(Unread::Passing(format!(
        "it still answered {status} when the scan could wait no longer"
    )))
}

pub fn behind_challenge(vendor: &str) -> Unread {
    Unread::Passing(format!("a bot challenge ({vendor}) answered in its place"))
}

pub fn challenged<T>(vendor: &str) -> State<T> {
    State::Unknown(behind_challenge(vendor))
}

/// What a successful answer is, if it is not the file that was asked for.
pub fn stand_in<T>(
    response: &Response,
    media: &MediaType,
    html_allowed: bool,
    control: Option<u64>,
) -> Option<State<T>> {
    let like_control = || control.is_some_and(|control| control == fingerprint_of(response));
    if !is_html(&response.body, media) {
        let is_empty = response.body.trim_ascii().is_empty();
        return if like_control() {
            Some(State::Missing(Missing::CatchAll))
        } else {
            is_empty.then_some(State::Missing(Missing::Empty))
        };
    }
    let document = Document::parse(&response.body, media.charset.as_deref());
    match challenges::challenge(&response.head, &response.body, &document) {
        Some(vendor) => Some(challenged(vendor)),
        None if !response.head.hops.is_empty()
            && challenges::is_login_page(&response.head, &document) =>
        {
            Some(State::Missing(Missing::Login))
        }
        None if control == Some(page_fingerprint(&response.head, &document)) => {
            Some(State::Missing(Missing::CatchAll))
        }
        None => (!html_allowed).then_some(State::Missing(Missing::Html)),
    }
}

pub fn is_html(body: &[u8], media: &MediaType) -> bool {
    let start = body.trim_ascii_start();
    let is_xml = ["<?xml", "<urlset", "<sitemapindex", "<rss", "<feed"]
        .iter()
        .any(|root| start.starts_with(root.as_bytes()));
    encoding::looks_like_html(body) || media.is_html() && start.starts_with(b"<") && !is_xml
}

fn fingerprint_of(response: &Response) -> u64 {
    let media = response.head.media_type();
    if is_html(&response.body, &media) {
        return page_fingerprint(
            &response.head,
            &Document::parse(&response.body, media.charset.as_deref()),
        );
    }
    hash_without_path(&String::from_utf8_lossy(&response.body), &response.head.url)
}

/// Of the text alone, since a catch-all's markup may hold a nonce.
pub fn page_fingerprint(head: &Head, document: &Document) -> u64 {
    hash_without_path(
        &format!("{}\n{}", document.title, document.text.visible()),
        &head.url,
    )
}

/// A catch-all may repeat the path that it was asked for.
fn hash_without_path(text: &str, url: &Url) -> u64 {
    let path = Some(url.path())
        .filter(|path| path.len() > 1)
        .unwrap_or("\0");
    stable_hash(text.replace(path, "").as_bytes())
}
