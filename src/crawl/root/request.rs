//! Reaching the root: robots.txt first, then its redirects, and every reason for which a site is not observed.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use super::production;
use crate::crawl::evidence::{Fetched, Missing, State};
use crate::crawl::scope::as_directory;
use crate::crawl::session::{Session, challenged, kept_answering, stand_in};
use crate::crawl::{Plan, Scope, challenges};
use crate::expectations::Expectations;
use crate::fetch::{Failure, Fetcher, Head, Read, Request, Response, compute, without_credentials};
use crate::parse::html::Document;
use crate::parse::robots::{self, Robots};
use crate::snapshot::{Kind, NotObserved, Reason};
use crate::util::limits::{PAGE_BYTES, REDIRECTS, ROBOTS_BYTES};
use crate::util::product::PRODUCT_TOKEN;
use crate::util::text::quote;
use crate::util::thresholds::{PARAGRAPH, SHORT_PAGE};
use crate::web::address::names_private_host;
use crate::web::robots_rules::AgentRules;

const POLL_INTERVAL: Duration = Duration::from_millis(500);
const LONGEST_POLL_INTERVAL: Duration = Duration::from_secs(5);

pub struct RootResponse {
    pub scope: Scope,
    pub response: Response,
    pub document: Document,
    pub robots: Fetched<Robots>,
    /// The rules that this scan obeys.
    pub rules: AgentRules,
}

fn unseen<T>(reason: Reason, detail: impl Into<String>) -> Result<T, NotObserved> {
    Err(NotObserved::new(reason, detail))
}

fn to_a_private_host(next: &Url, reason: Reason) -> NotObserved {
    let detail = format!(
        "the root redirects to {}, which is not on the public web; remove the redirect, or give it production's address",
        quote(without_credentials(next))
    );
    NotObserved {
        leads_away: true,
        ..NotObserved::new(reason, detail)
    }
}

impl From<Failure> for NotObserved {
    fn from(failure: Failure) -> Self {
        Self::new(failure.reason, failure.detail)
    }
}

/// Polls until the root is observable and fresh, for as long as the plan allows.
pub async fn wait_for_root(
    fetcher: &Fetcher,
    plan: &Plan,
    scope: &Scope,
    url: &Url,
) -> Result<RootResponse, NotObserved> {
    let give_up = Instant::now() + plan.wait;
    let mut interval = POLL_INTERVAL;
    loop {
        let outcome = request_root(fetcher, plan, scope.clone(), url.clone()).await.and_then(|arrival| match &plan.extras.wait_for {
            Some(text) if !holds(&arrival.response, text) => unseen(
                Reason::Stale,
                format!(
                    "the root's headers and body still lack {} after {} s; check that this commit was deployed, or raise `--wait`",
                    quote(text),
                    plan.wait.as_secs()
                ),
            ),
            _ => Ok(arrival),
        });
        match outcome {
            Err(not_observed)
                if Instant::now() < give_up && not_observed.reason != Reason::Address => {}
            settled => return settled,
        }
        tokio::time::sleep_until(give_up.min(Instant::now() + interval)).await;
        interval = (interval * 3 / 2).min(LONGEST_POLL_INTERVAL);
    }
}

/// Pages of two deployments, taken for one site, would show losses that neither has.
pub async fn ensure_still_fresh(
    session: &Session,
    root: &Url,
    text: &str,
) -> Result<(), NotObserved> {
    let response = session
        .get(Request::page(root.clone(), Read::Whole(PAGE_BYTES)))
        .await?;
    refuse_walls(&response, &Document::default())?;
    if holds(&response, text) {
        return Ok(());
    }
    unseen(
        Reason::Stale,
        format!(
            "the root had {} when the scan began and lacks it now, so another version was deployed meanwhile; scan an address that is this commit's alone, or scan again",
            quote(text)
        ),
    )
}

fn holds(response: &Response, text: &str) -> bool {
    let places = response
        .head
        .headers
        .values()
        .map(|value| value.as_bytes())
        .chain([response.body.as_ref()]);
    places
        .into_iter()
        .any(|place| memchr::memmem::find(place, text.as_bytes()).is_some())
}

async fn request_root(
    fetcher: &Fetcher,
    plan: &Plan,
    mut scope: Scope,
    typed: Url,
) -> Result<RootResponse, NotObserved> {
    let (mut url, mut hops) = (typed.clone(), Vec::new());
    let mut robots = read_robots(fetcher, plan, &scope).await?;
    while hops.len() <= REDIRECTS {
        let rules = binding_rules(plan, &robots, &url)?;
        let stays = |next: &Url| {
            (next.origin() == url.origin() && rules.allows(next.path())).then(|| next.clone())
        };
        let mut response = fetcher
            .get(Request::page(url.clone(), Read::Whole(PAGE_BYTES)), stays)
            .await?;
        hops.append(&mut response.head.hops);
        response.head.hops.clone_from(&hops);
        let (response, document) = compute({
            let wanted = plan.wanted.clone();
            move || with_document(response, &wanted)
        })
        .await;
        refuse_walls(&response, &document)?;
        // A wall answers every path with its form, whatever language that is in.
        let answers_everything = matches!(robots.state, State::Missing(Missing::Html));
        if answers_everything
            && document.marks.has_password_field
            && document.has_less_than(PARAGRAPH)
        {
            return login_wall(
                &response,
                "the root is a password form, and a page answers for robots.txt too",
            );
        }

        let head = &response.head;
        if plan.kind == Kind::Preview && scope.production.is_none() && head.is_success() {
            scope.production =
                production::infer(fetcher, &scope, &rules, &document, robots.found()).await;
            scope.inferred = scope.production.is_some();
        }
        let stub = document
            .redirect_stub()
            .and_then(|target| head.url.join(target).ok())
            .map(|target| scope.locate_or_keep(&target));
        let Some(next) = head.not_followed.clone().or(stub.filter(|target| {
            target.path() != head.url.path() || target.origin() != head.url.origin()
        })) else {
            if robots.found().is_none() && fetcher.credentials.has_cookies() {
                // The root may have set the cookie that opens the rest of the site.
                robots = read_robots(fetcher, plan, &scope).await?;
            }
            scope.base = settled_base(&scope.base, &typed, &head.url);
            let rules = binding_rules(plan, &robots, &head.url)?;
            return Ok(RootResponse {
                scope,
                response,
                document,
                robots,
                rules,
            });
        };
        let leaves = next.origin() != url.origin();
        if challenges::looks_like_sign_in(&next) && (leaves || !rules.allows(next.path())) {
            return login_wall(
                &response,
                &format!(
                    "the root redirects to the sign-in page {}",
                    quote(without_credentials(&next))
                ),
            );
        }
        if leaves && plan.kind != Kind::Production {
            let away = quote(without_credentials(&next));
            return Err(NotObserved {
                leads_away: plan.kind == Kind::Directory || names_private_host(&next),
                ..NotObserved::new(
                    Reason::Redirect,
                    format!(
                        "the root redirects away from this {}, to {away}; remove the redirect here, or scan that address",
                        plan.kind
                    ),
                )
            });
        }
        hops.push((head.url.clone(), head.status));
        drop(response);
        if leaves {
            scope.base = next
                .join(scope.base.path())
                .map_or(scope.base, |base| without_credentials(&base));
            robots = match read_robots(fetcher, plan, &scope).await {
                Err(unseen) if names_private_host(&next) => {
                    return Err(to_a_private_host(&next, unseen.reason));
                }
                Ok(robots) if robots.is_unknown() && names_private_host(&next) => {
                    return Err(to_a_private_host(&next, Reason::Redirect));
                }
                robots => robots?,
            };
        }
        url = next;
    }
    unseen(
        Reason::Redirect,
        format!(
            "the root's redirects loop, or go on beyond the limit of {REDIRECTS}; fix the redirect rules"
        ),
    )
}

fn with_document(response: Response, wanted: &Expectations) -> (Response, Document) {
    let media = response.head.media_type();
    let document =
        Document::parse_with(&response.body, media.charset.as_deref(), &wanted.selectors);
    (response, document)
}

/// The typed directory, unless the redirects show that the site lies elsewhere.
fn settled_base(base: &Url, typed: &Url, landed: &Url) -> Url {
    let with_slash = as_directory(typed);
    let path = [with_slash.path(), base.path(), "/"]
        .into_iter()
        .find(|directory| landed.path().starts_with(directory))
        .unwrap_or("/");
    // `/project` with no redirect to `/project/` is still the front page of what lies below it.
    let is_bare_directory =
        landed.path() == typed.path() && crate::web::page_path::extension(typed.path()).is_empty();
    let mut settled = base.clone();
    settled.set_path(if is_bare_directory {
        with_slash.path()
    } else {
        path
    });
    settled
}

fn login_wall<T>(response: &Response, what: &str) -> Result<T, NotObserved> {
    unseen(
        Reason::Login,
        format!(
            "{what}; {}",
            challenges::login_recipe(&response.head, &response.body)
        ),
    )
}

fn challenge_wall<T>(vendor: &str) -> Result<T, NotObserved> {
    unseen(
        Reason::Challenge,
        format!(
            "a bot challenge ({vendor}) answers in place of the site; exempt the `readygate` User-Agent or a secret `--header-env` in its rules. Agents meet the same wall"
        ),
    )
}

fn refuse_walls(response: &Response, document: &Document) -> Result<(), NotObserved> {
    let head = &response.head;
    if let Some(vendor) = challenges::challenge(head, &response.body, document) {
        return challenge_wall(vendor);
    }
    let is_access_wall = document.title == "Authentication Required"
        || document.title.contains("Cloudflare Access")
        || document.marks.has_password_field;
    match head.status {
        _ if head.not_followed.is_some() => Ok(()),
        401 | 407 => login_wall(response, &format!("the root answers {}", head.status)),
        403 if is_access_wall || head.headers.contains_key("cf-access-domain") => {
            login_wall(response, "the root answers 403 with a sign-in page")
        }
        200..300
            if challenges::is_login_page(head, document)
                || left_for_password_form(head, document) =>
        {
            login_wall(response, "the root leads to a password form")
        }
        200..300 => Ok(()),
        status @ (402 | 403 | 405 | 406 | 418 | 429 | 451) => unseen(
            Reason::Blocked,
            format!(
                "the root answers {status}; let the `readygate` User-Agent through the firewall, or lower `--rate`"
            ),
        ),
        status => {
            let for_an_api = match status {
                404 => {
                    ". For an API with no home page, scan its description, such as `/openapi.json`"
                }
                _ => "",
            };
            unseen(
                Reason::Status,
                format!(
                    "the root answers {status}; check the address and that the deployment has finished (`--wait` polls until it has){for_an_api}"
                ),
            )
        }
    }
}

fn left_for_password_form(head: &Head, document: &Document) -> bool {
    let left = head
        .hops
        .first()
        .is_some_and(|(first, _)| !crate::crawl::scope::same_host(first, &head.url));
    left && document.marks.has_password_field && document.has_less_than(SHORT_PAGE)
}

fn binding_rules(
    plan: &Plan,
    robots: &Fetched<Robots>,
    root: &Url,
) -> Result<AgentRules, NotObserved> {
    let Some(robots) = robots.found().filter(|_| plan.obeys_robots()) else {
        return Ok(AgentRules::default());
    };
    let rules = AgentRules::new(&robots.groups, PRODUCT_TOKEN);
    match rules.refusing(root.path()) {
        Some(rule) if plan.kind == Kind::Preview && rule.is_blanket() => Ok(AgentRules::default()),
        Some(rule) => unseen(
            Reason::Robots,
            format!(
                "robots.txt line {} disallows `readygate` with {}; if the site is yours, pass `--ignore-robots`",
                rule.line,
                quote(rule.text())
            ),
        ),
        None => Ok(rules),
    }
}

pub async fn read_robots(
    fetcher: &Fetcher,
    plan: &Plan,
    scope: &Scope,
) -> Result<Fetched<Robots>, NotObserved> {
    let url = scope.with_path("/robots.txt");
    // RFC 9309 follows these redirects to any host. Production is the one host that gets no request.
    let route = |next: &Url| match scope
        .production
        .as_ref()
        .filter(|production| crate::crawl::scope::same_host(next, production))
    {
        _ if challenges::sign_in_service(next).is_some() => None,
        None if plan.kind != Kind::Directory => Some(next.clone()),
        _ => scope.locate(next).filter(|mapped| *mapped != url),
    };
    let response = match fetcher
        .get(Request::get(url.clone(), Read::Start(ROBOTS_BYTES)), route)
        .await
    {
        Ok(response) => response,
        Err(failure) if failure.reason == Reason::Redirect => {
            return Ok(Fetched::new(
                url,
                State::Missing(Missing::Redirects(failure.detail)),
            ));
        }
        Err(failure) if plan.obeys_robots() => return Err(failure.into()),
        Err(failure) => return Ok(Fetched::new(url, State::Unknown(failure.into()))),
    };
    let media = response.head.media_type();
    let vendor = (!response.head.is_success())
        .then(|| {
            challenges::challenge(
                &response.head,
                &response.body,
                &Document::parse(&response.body, None),
            )
        })
        .flatten();
    let state = match (
        vendor.or(response.head.challenger()),
        &response.head.not_followed,
        response.head.status,
    ) {
        (Some(vendor), _, 500..) if plan.obeys_robots() => return challenge_wall(vendor),
        (Some(vendor), ..) => challenged(vendor),
        (_, Some(next), _) if challenges::looks_like_sign_in(next) => {
            State::Missing(Missing::Login)
        }
        (_, Some(_), _) => State::Elsewhere,
        (_, _, status @ 500..) if plan.obeys_robots() => {
            return unseen(
                Reason::Robots,
                format!(
                    "robots.txt answers {status}, which closes the whole site to crawlers; fix it, or pass `--ignore-robots` if the site is yours"
                ),
            );
        }
        (_, _, status @ (408 | 429)) => kept_answering(status),
        (_, _, 200..300) => match stand_in(&response, &media, false, None) {
            None | Some(State::Missing(Missing::Empty)) => {
                State::Found(robots::parse(&response.body, response.truncated))
            }
            Some(state) => state,
        },
        (_, _, status) => State::Missing(Missing::Status(status)),
    };
    Ok(Fetched {
        media,
        ..Fetched::new(url, state)
    })
}
