//! The transport pillar: TLS, caching and plain HTTP hygiene, all of the root's own answer.

use super::judgement::{Judgement, Seen};
use super::reproduce::Show;
use super::snippets::Fix;
use super::{Check, Usual};
use crate::collect::{Evidence, Head, Security};
use crate::common::text::{quote, some_of};
use crate::parse::cache_control::CacheControl;
use crate::report::Standing;

const CACHE_STATUS_HEADERS: &str = "cache-status|cf-cache-status|x-vercel-cache|x-cache|x-cache-status|akamai-cache-status|x-sucuri-cache|cdn-cache|x-varnish|x-proxy-cache|x-litespeed-cache|x-cache-hits";
/// More redirects than this before the root cost an agent its patience.
const REASONABLE_HOPS: usize = 3;

pub fn cache_status_headers(head: &Head) -> impl Iterator<Item = &'static str> {
    CACHE_STATUS_HEADERS
        .split('|')
        .filter(|name| head.headers.contains_key(*name))
}

fn of_served_root(evidence: &Evidence, judge: impl Fn(&Head) -> Seen) -> Judgement {
    let seen = if evidence.directory.is_some() {
        Seen::skip("A directory has no transport; scan a served URL")
    } else {
        judge(&evidence.root.head)
    };
    Judgement::from(seen).at_edge(true)
}

pub const TLS: Check = Check {
    id: "transport/tls",
    title: "The root is served over TLS 1.3",
    points: Some(40),
    clause: "The root's own connection uses TLS 1.3.",
    outcomes: "Warns for TLS 1.2. Fails for public plain HTTP. `skip` for local plain HTTP and directories.",
    citation: "RFC 9846; draft-shah-agent-readiness-evaluation-00 §2.4",
    remediation: "Serve the site over HTTPS, and turn on TLS 1.3 at the server or the CDN.",
    show: Show::Tls,
    judge: |evidence| of_served_root(evidence, |head| tls(head.security, head.private_address)),
    ..Usual::SITE
};

fn tls(security: Security, is_local: bool) -> Seen {
    match security {
        Security::Tls13 => Seen::pass("The root's connection uses TLS 1.3"),
        Security::Tls12 => Seen::warn(
            "TLS 1.3 is not offered",
            "The root's connection uses TLS 1.2",
        ),
        Security::Unreadable => {
            Seen::unknown("The TLS version of the root's connection could not be read")
        }
        Security::Plain if is_local => {
            Seen::skip("Plain HTTP on a local address says nothing about production")
        }
        Security::Plain => Seen::fail(
            "the site is plain HTTP",
            "The root is served over plain HTTP",
        ),
    }
}

pub const CACHE_CONTROL: Check = Check {
    id: "transport/cache-control",
    title: "The root declares a cache policy",
    points: Some(40),
    clause: "The root has a consistent `Cache-Control`. `no-store` alone or `max-age=0` is one.",
    outcomes: "Warns when there is only `Expires` or a validator. Fails when it is contradictory, or there is nothing. `skip` for a directory that declares none.",
    citation: "RFC 9111 §5.2; draft-shah-agent-readiness-evaluation-00 §2.4",
    remediation: "Send one `Cache-Control`, such as `public, max-age=0, must-revalidate`, and remove any that contradicts it.",
    show: Show::Headers("cache-control|expires|etag|last-modified"),
    judge: cache_control,
    ..Usual::SITE
};

fn cache_control(evidence: &Evidence) -> Judgement {
    let head = &evidence.root.head;
    let (policy, written) = (
        CacheControl::parse(head.all("cache-control")),
        quote(head.all("cache-control").collect::<Vec<_>>().join(", ")),
    );
    let stand_in = ["Expires", "ETag", "Last-Modified"]
        .into_iter()
        .find(|name| head.header(name).is_some());
    let seen = match (policy.contradiction(), stand_in) {
        (Some(why), _) => Seen::fail(
            "the cache policy contradicts itself",
            format!("`Cache-Control` is {written}: {why}"),
        ),
        _ if policy.declares_policy() => Seen::pass(format!("`Cache-Control` is {written}")),
        _ if evidence.directory.is_some() => {
            Seen::skip("The directory declares no `Cache-Control`; its host may add one")
        }
        (_, Some(name)) => Seen::warn(
            "there is no cache policy",
            format!("The root has `{name}`, and no policy in `Cache-Control`"),
        ),
        (_, None) => Seen::fail(
            "there is no cache policy",
            "The root has no policy in `Cache-Control`, no `Expires` and no validator",
        ),
    };
    Judgement::from(seen)
        .at_edge(true)
        .fixed_by(Fix::CacheControl)
}

pub const EDGE_CACHE: Check = Check {
    id: "transport/edge-cache",
    title: "An edge cache serves the root",
    standing: Standing::Convention,
    points: Some(20),
    clause: "The root has a cache-status header of any vendor, whatever its value. `Age` alone earns nothing, as it comes only with a hit.",
    outcomes: "Warns when there is none. `skip` for a local server with none, and for directories.",
    citation: "RFC 9211; draft-shah-agent-readiness-evaluation-00 §2.4",
    remediation: "Serve the site through a CDN or a caching proxy, and let its cache-status header through.",
    show: Show::Headers("age|[a-z-]*cache[a-z-]*|x-varnish"),
    judge: |evidence| {
        of_served_root(evidence, |head| match cache_status_headers(head).next() {
            Some(name) => Seen::pass(format!("The root has `{name}`; its value is under `run`")),
            None if head.private_address => Seen::skip(
                "A local server with no cache-status header says nothing about production's edge",
            ),
            None => Seen::warn(
                "no edge cache shows",
                "The root has no cache-status header. `Age` alone earns nothing, and is under `run` when sent",
            ),
        })
    },
    ..Usual::SITE
};

pub const TTFB: Check = Check {
    id: "transport/ttfb",
    title: "Time to first byte",
    standing: Standing::Draft,
    clause: "The time to the root's first byte is measured, and decides nothing.",
    outcomes: "`info`, with the time under `run`. `skip` for directories.",
    citation: "draft-shah-agent-readiness-evaluation-00 §2.4",
    remediation: "Cache the root at the edge if it is slow.",
    judge: |evidence| {
        of_served_root(evidence, |_| {
            Seen::info("The time is in `run.ttfb_ms`, since it differs between scans")
        })
    },
    ..Usual::SITE
};

pub const HTTP: Check = Check {
    id: "transport/http",
    title: "The root's answer is sound HTTP",
    clause: "The root is reached in few redirects that stay on HTTPS, declares its content type, and has a well-formed `Link` header.",
    outcomes: "Warns for more than three redirects, no content type, or a malformed `Link`. Fails for a redirect from HTTPS to HTTP.",
    citation: "RFC 9110 §8.3, §15.4; RFC 8288 §3",
    remediation: "Redirect straight to the final HTTPS address, send `Content-Type`, and write links as `<target>; rel=\"name\"`.",
    show: Show::Headers("location|content-type|link"),
    judge: |evidence| of_served_root(evidence, |head| http(evidence, head)),
    ..Usual::SITE
};

fn http(evidence: &Evidence, head: &Head) -> Seen {
    let chain = some_of(
        head.hops
            .iter()
            .map(|(url, status)| format!("{status} from {}", quote(evidence.scope.label(url)))),
        10,
    );
    if head.url.scheme() == "http" && head.hops.iter().any(|(url, _)| url.scheme() == "https") {
        Seen::fail(
            "a redirect leaves HTTPS",
            format!("The redirects lead from HTTPS to plain HTTP: {chain}"),
        )
    } else if let Some(member) = evidence.root.header_links.malformed.first() {
        Seen::warn(
            "the Link header is malformed",
            format!(
                "This part of the `Link` header is not a link: {}",
                quote(member)
            ),
        )
    } else if head
        .header("content-type")
        .is_none_or(|declared| declared.trim().is_empty())
    {
        Seen::warn(
            "no content type is declared",
            "The root has no `Content-Type`",
        )
    } else if head.hops.len() > REASONABLE_HOPS {
        Seen::warn(
            "the redirect chain is long",
            format!("The root is {} redirects away: {chain}", head.hops.len()),
        )
    } else {
        Seen::pass(format!(
            "The root answers {} with a content type",
            head.status
        ))
        .adding(if chain.is_empty() {
            chain
        } else {
            format!("Redirects: {chain}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Outcome;

    /// No test server has a public address, so this is the one way to see these two.
    #[test]
    fn public_plain_http_fails_and_an_unreadable_version_is_unknown() {
        assert_eq!(tls(Security::Plain, false).outcome, Outcome::Fail);
        assert_eq!(tls(Security::Unreadable, false).outcome, Outcome::Unknown);
    }
}
