//! The transport pillar: TLS, caching and plain HTTP hygiene, all of the root's own answer.

use super::prelude::*;
use super::snippets::Fix;
use crate::crawl::{Head, Security};
use crate::parse::cache_control::CacheControl;

const CACHE_STATUS_HEADERS: &str = "cache-status|cf-cache-status|x-vercel-cache|x-cache|x-cache-status|akamai-cache-status|x-sucuri-cache|cdn-cache|x-varnish|x-proxy-cache|x-litespeed-cache|x-cache-hits";

/// More redirects than this before the root cost an agent its patience.
const REASONABLE_HOPS: usize = 3;

pub fn cache_status_headers(head: &Head) -> impl Iterator<Item = &'static str> {
    CACHE_STATUS_HEADERS
        .split('|')
        .filter(|name| head.headers.contains_key(*name))
}

fn of_served_root(evidence: &Evidence, judge: impl Fn(&Head) -> Judgement) -> Judgement {
    let judgement = match evidence.directory {
        Some(_) => Observation::skip("A directory has no transport; scan a served URL").into(),
        None => judge(&evidence.root.head),
    };
    judgement.at_edge(true)
}

pub const TLS: Check = Check {
    id: "transport/tls",
    effort: 3,
    title: "The root is served over TLS 1.3",
    points: Some(40),
    clause: "The root's own connection uses TLS 1.3.",
    outcomes: "Warns for TLS 1.2. Fails for public plain HTTP. `skip` for local plain HTTP and directories.",
    citation: "RFC 9846; draft-shah-agent-readiness-evaluation-00 §2.4",
    remediation: "Serve the site over HTTPS, and turn on TLS 1.3 at the server or the CDN.",
    show: Show::Tls,
    why: "Many agents refuse plain HTTP, or try HTTPS in its place.",
    bad: "`http://example.com/`",
    good: "`https://example.com/`, over TLS 1.3.",
    faults: &[PLAIN_HTTP, OLD_TLS],
    judge: |evidence| {
        of_served_root(evidence, |head| {
            tls(head.security, head.private_address).into()
        })
    },
    ..Usual::SITE
};

const PLAIN_HTTP: Fault = Fault {
    code: "plain-http",
    sentence: "the site is plain HTTP",
    effect: "Agents that insist on HTTPS cannot reach the site.",
    fix: "Serve the site over HTTPS.",
    total: true,
    ..Fault::MISSING
};

const OLD_TLS: Fault = Fault {
    code: "old-version",
    sentence: "TLS 1.3 is not offered",
    effect: "Each new connection takes one more round trip.",
    fix: "Turn on TLS 1.3 at the server or the CDN.",
    ..Fault::ADVICE
};

fn tls(security: Security, is_local: bool) -> Observation {
    match security {
        Security::Tls13 => Observation::pass("The root's connection uses TLS 1.3"),
        Security::Tls12 => OLD_TLS.seen("The root's connection uses TLS 1.2"),
        Security::Unreadable => Observation {
            lasting: true,
            ..Observation::unknown("The TLS version of the root's connection could not be read")
        },
        Security::Plain if is_local => {
            Observation::skip("Plain HTTP on a local address says nothing about production")
        }
        Security::Plain => PLAIN_HTTP.seen("The root is served over plain HTTP"),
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
    why: "It tells an agent how long its copy of a page is good for.",
    bad: "`Cache-Control: no-store, max-age=600`",
    good: "`Cache-Control: public, max-age=0, must-revalidate`",
    faults: &[NO_CACHE_POLICY, CONTRADICTORY_CACHE_POLICY],
    judge: cache_control,
    ..Usual::SITE
};

const NO_CACHE_POLICY: Fault = Fault {
    code: "none",
    outcome: Fail,
    sentence: "there is no cache policy",
    effect: "Agents and caches have to guess how long a page stays fresh.",
    fix: "Send `Cache-Control`, such as `public, max-age=0, must-revalidate`.",
    total: true,
    ..Fault::ADVICE
};

const CONTRADICTORY_CACHE_POLICY: Fault = Fault {
    code: "contradictory",
    outcome: Fail,
    sentence: "the cache policy contradicts itself",
    effect: "Caches differ in which half they obey.",
    fix: "Send one `Cache-Control`, and remove the directive that contradicts it.",
    total: true,
    ..Fault::ADVICE
};

fn cache_control(evidence: &Evidence) -> Judgement {
    let head = &evidence.root.head;
    let policy = CacheControl::parse(head.all("cache-control"));
    let written = quote(head.all("cache-control").collect::<Vec<_>>().join(", "));
    let stand_in = ["Expires", "ETag", "Last-Modified"]
        .into_iter()
        .find(|name| head.header(name).is_some());
    let seen = match (policy.contradiction(), stand_in) {
        (Some(why), _) => {
            CONTRADICTORY_CACHE_POLICY.seen(format!("`Cache-Control` is {written}: {why}"))
        }
        _ if policy.declares_policy() => Observation::pass(format!("`Cache-Control` is {written}")),
        _ if evidence.directory.is_some() => {
            Observation::skip("The directory declares no `Cache-Control`; its host may add one")
        }
        (_, Some(name)) => NO_CACHE_POLICY
            .seen(format!(
                "The root has `{name}`, and no policy in `Cache-Control`"
            ))
            .only_a_warning_if(true),
        (_, None) => NO_CACHE_POLICY
            .seen("The root has no policy in `Cache-Control`, no `Expires` and no validator"),
    };
    Judgement::from(seen)
        .at_edge(true)
        .fixed_by(Fix::CacheControl)
}

pub const EDGE_CACHE: Check = Check {
    id: "transport/edge-cache",
    effort: 5,
    title: "An edge cache serves the root",
    standing: Standing::Convention,
    points: Some(20),
    clause: "The root has a cache-status header of any vendor, whatever its value. `Age` alone earns nothing, as it comes only with a hit.",
    outcomes: "Warns when there is none. `skip` for a local server with none, and for directories.",
    citation: "RFC 9211; draft-shah-agent-readiness-evaluation-00 §2.4",
    remediation: "Serve the site through a CDN or a caching proxy, and let its cache-status header through.",
    show: Show::Headers("age|[a-z-]*cache[a-z-]*|x-varnish"),
    why: "Agents fetch many pages at once, and give up on slow ones.",
    bad: "Every request reaches the application.",
    good: "`Cache-Status: ExampleCDN; hit`",
    faults: &[NO_EDGE_CACHE],
    judge: |evidence| of_served_root(evidence, |head| edge_cache(head).into()),
    ..Usual::SITE
};

const NO_EDGE_CACHE: Fault = Fault {
    code: "none",
    sentence: "no edge cache shows",
    effect: "Agents may wait longer for each page.",
    fix: "Serve the site through a CDN or a caching proxy, and let its cache-status header through.",
    ..Fault::ADVICE
};

fn edge_cache(head: &Head) -> Observation {
    match cache_status_headers(head).next() {
        Some(name) => Observation::pass(format!("The root has `{name}`; its value is under `run`")),
        None if head.private_address => Observation::skip("A local server with no cache-status header says nothing about production's edge"),
        None => NO_EDGE_CACHE.seen("The root has no cache-status header. `Age` alone earns nothing, and is under `run` when sent"),
    }
}

pub const TTFB: Check = Check {
    id: "transport/ttfb",
    title: "Time to first byte",
    standing: Standing::Draft,
    clause: "The time to the root's first byte is measured, and decides nothing.",
    outcomes: "`info`, with the time under `run`. `skip` for directories.",
    citation: "draft-shah-agent-readiness-evaluation-00 §2.4",
    remediation: "Cache the root at the edge if it is slow.",
    why: "Some agents stop waiting after ten seconds.",
    bad: "The root is rendered afresh, in four seconds.",
    good: "The root comes from a cache, in a tenth of a second.",
    judge: |evidence| {
        of_served_root(evidence, |_| {
            Observation::info("The time is in `run.ttfb_ms`, since it differs between scans").into()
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
    why: "Agents' clients are less forgiving than browsers.",
    bad: "`Link: /llms.txt; rel=describedby`",
    good: r#"`Link: </llms.txt>; rel="describedby"`"#,
    faults: &[LEAVES_HTTPS, MALFORMED_LINK, NO_CONTENT_TYPE, LONG_CHAIN],
    judge: |evidence| of_served_root(evidence, |head| http(evidence, head)),
    ..Usual::SITE
};

const LEAVES_HTTPS: Fault = Fault {
    code: "leaves-https",
    sentence: "a redirect leaves HTTPS",
    effect: "Agents that insist on HTTPS stop at the redirect.",
    fix: "Redirect to the `https://` address.",
    ..Fault::BROKEN
};

const MALFORMED_LINK: Fault = Fault {
    code: "malformed-link",
    outcome: Warn,
    sentence: "the Link header is malformed",
    effect: "Agents cannot follow this link.",
    fix: r#"Write each link as `<target>; rel="name"`."#,
    ..Fault::BROKEN
};

const NO_CONTENT_TYPE: Fault = Fault {
    code: "no-content-type",
    outcome: Warn,
    sentence: "no content type is declared",
    effect: "Agents have to guess what the root's bytes are.",
    fix: "Send `Content-Type: text/html; charset=utf-8`.",
    ..Fault::MISSING
};

const LONG_CHAIN: Fault = Fault {
    code: "long-chain",
    sentence: "the redirect chain is long",
    effect: "Some agents stop after a few redirects.",
    fix: "Redirect straight to the final address.",
    ..Fault::ADVICE
};

fn http(evidence: &Evidence, head: &Head) -> Judgement {
    let hops = head
        .hops
        .iter()
        .map(|(url, status)| format!("{status} from {}", quote(evidence.scope.label(url))));
    let chain = some_of(hops, 10);
    let mut found = Vec::new();
    if head.url.scheme() == "http" && head.hops.iter().any(|(url, _)| url.scheme() == "https") {
        found.push(LEAVES_HTTPS.seen(format!(
            "The redirects lead from HTTPS to plain HTTP: {chain}"
        )));
    }
    for member in &evidence.root.header_links.malformed {
        let without_host = member.replace(&head.url.origin().ascii_serialization(), "");
        found.push(
            MALFORMED_LINK
                .seen(format!(
                    "This part of the `Link` header is not a link: {}",
                    quote(member)
                ))
                .item(without_host),
        );
    }
    if head
        .header("content-type")
        .is_none_or(|declared| declared.trim().is_empty())
    {
        found.push(NO_CONTENT_TYPE.seen("The root has no `Content-Type`"));
    }
    if head.hops.len() > REASONABLE_HOPS {
        found.push(LONG_CHAIN.seen(format!(
            "The root is {} redirects away: {chain}",
            head.hops.len()
        )));
    }
    let sound = Observation::pass(format!(
        "The root answers {} with a content type",
        head.status
    ));
    Judgement::of_site(
        found,
        sound.adding_if(!chain.is_empty(), format!("Redirects: {chain}")),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::Outcome;

    /// No test server has a public address, so this is the one way to see these two.
    #[test]
    fn public_plain_http_fails_and_an_unreadable_version_is_unknown() {
        assert_eq!(tls(Security::Plain, false).outcome, Outcome::Fail);
        assert_eq!(tls(Security::Unreadable, false).outcome, Outcome::Unknown);
    }
}
