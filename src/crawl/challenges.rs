//! Bot challenges and login walls, told apart from ordinary pages that share their vendors' scripts.

use memchr::memmem;
use url::Url;

use crate::fetch::Head;
use crate::hosts::Platform;
use crate::parse::html::{Document, Size};
use crate::util::thresholds::{PARAGRAPH, SENTENCE, SHORT_PAGE};

/// Markup of challenge pages. An article may quote it, so it counts only outside a page's text.
const CHALLENGE_MARKUP: &[(&str, &str)] = &[
    ("_cf_chl_opt", "Cloudflare"),
    ("anubis_challenge", "Anubis"),
    ("/.within.website/x/cmd/anubis/", "Anubis"),
    ("captcha-delivery.com", "DataDome"),
    ("sucuri_cloudproxy_js", "Sucuri"),
    ("px-captcha", "HUMAN"),
    ("/_fs-ch-", "Fastly"),
];

/// Wording of block pages, which have no links to speak of.
const CHALLENGE_WORDING: &[(&str, &str)] = &[
    ("Incapsula incident ID", "Imperva"),
    ("Vercel Security Checkpoint", "Vercel"),
    ("Please consult with your administrator", "F5"),
    ("errors.edgesuite.net", "Akamai"),
];

/// The vendor of the challenge that this answer is, if it is one.
pub fn challenge(head: &Head, body: &[u8], document: &Document) -> Option<&'static str> {
    head.challenger().or_else(|| {
        if !document.has_less_than(SHORT_PAGE) {
            return None;
        }
        let text = format!("{} {}", document.title, document.text.visible());
        let size = Size::of(text.as_bytes()).characters as usize;
        let in_body = |marker: &str| memmem::find(body, marker.as_bytes()).is_some();
        let in_markup = CHALLENGE_MARKUP
            .iter()
            .find(|(marker, _)| size < SHORT_PAGE && in_body(marker) && !text.contains(marker));
        let in_words = || {
            CHALLENGE_WORDING.iter().find(|(words, _)| {
                size < PARAGRAPH && has_no_menu(document) && text.contains(words)
            })
        };
        let only_imperva = || {
            (size < SENTENCE && body.len() < SHORT_PAGE && in_body("/_Incapsula_Resource"))
                .then_some("Imperva")
        };
        in_markup
            .or_else(in_words)
            .map(|(_, vendor)| *vendor)
            .or_else(only_imperva)
    })
}

/// A wall links to help, to its terms and to its vendor at most.
fn has_no_menu(document: &Document) -> bool {
    const LINKS_OF_A_WALL: usize = 3;
    document.anchors.len() <= LINKS_OF_A_WALL
}

/// The platform whose sign-in service a URL belongs to.
pub fn sign_in_service(url: &Url) -> Option<&'static Platform> {
    let host = url.host_str().unwrap_or_default();
    if host == "vercel.com"
        && ["/sso-api", "/login"]
            .iter()
            .any(|start| url.path().starts_with(start))
    {
        Some(Platform::VERCEL)
    } else if host.ends_with(".cloudflareaccess.com") || url.path().starts_with("/cdn-cgi/access/")
    {
        Some(Platform::CLOUDFLARE)
    } else {
        (host == "app.netlify.com").then_some(Platform::NETLIFY)
    }
}

/// What a sign-in page is called, in its address or in its title.
#[rustfmt::skip]
const SIGN_IN_NAMES: &[&str] = &[
    "login", "log-in", "signin", "sign-in", "sign_in", "password", "sso", "auth", "authorize", "oauth2", "wp-login", "accounts", "anmeld", "ログイン",
];

pub fn looks_like_sign_in(url: &Url) -> bool {
    let first_label = url
        .host_str()
        .and_then(|host| host.split_once('.'))
        .filter(|(_, rest)| rest.contains('.'))
        .map(|(label, _)| label);
    sign_in_service(url).is_some()
        || url.path().split(['/', '.']).chain(first_label).any(|name| {
            SIGN_IN_NAMES
                .iter()
                .any(|known| name.eq_ignore_ascii_case(known))
        })
}

/// Whether a page with a password field is there to ask for the password, and is not a page with a login box.
pub fn is_login_page(head: &Head, document: &Document) -> bool {
    let says_so = || {
        let title = document.title.to_lowercase().replace(' ', "-");
        // "Lesson" does not name SSO.
        let starts_a_word =
            |(at, _): (usize, &str)| !title[..at].ends_with(|c: char| c.is_ascii_alphabetic());
        SIGN_IN_NAMES
            .iter()
            .any(|name| title.match_indices(name).any(starts_a_word))
    };
    document.marks.has_password_field
        && (document.has_less_than(PARAGRAPH) && (has_no_menu(document) || says_so())
            || !head.hops.is_empty() && looks_like_sign_in(&head.url))
}

/// How an owner gets past the wall.
pub fn login_recipe(head: &Head, body: &[u8]) -> &'static str {
    let by_body = || memmem::find(body, b"vercel.com/sso-api").map(|_| Platform::VERCEL);
    let by_access = || {
        head.headers
            .keys()
            .any(|name| name.as_str().starts_with("cf-access-"))
            .then_some(Platform::CLOUDFLARE)
    };
    let asks_basic = head
        .header("www-authenticate")
        .is_some_and(|scheme| scheme.to_ascii_lowercase().starts_with("basic"));
    match head
        .not_followed
        .as_ref()
        .and_then(sign_in_service)
        .or_else(by_body)
        .or_else(by_access)
        .or_else(|| Platform::from_headers(&head.headers))
    {
        Some(host) if host == Platform::NETLIFY => {
            "Netlify's password form admits no automation: protect the preview with `Basic-Auth` in `_headers`, and pass `https://USER:PASSWORD@host` or `--header-env Authorization=VARIABLE`"
        }
        _ if asks_basic => {
            "it asks for Basic auth: pass `https://USER:PASSWORD@host` or `--header-env Authorization=VARIABLE`"
        }
        Some(host) if host == Platform::VERCEL => {
            "on Vercel, turn on Protection Bypass for Automation and pass `--header-env x-vercel-protection-bypass=VERCEL_AUTOMATION_BYPASS_SECRET`"
        }
        Some(host) if host == Platform::CLOUDFLARE => {
            "on Cloudflare Access, give a service token a Service Auth policy and pass `--header-env CF-Access-Client-Id=CF_ACCESS_CLIENT_ID --header-env CF-Access-Client-Secret=CF_ACCESS_CLIENT_SECRET`"
        }
        _ => {
            "pass the site's credentials with `--header-env Name=VARIABLE`, as `https://USER:PASSWORD@host`, or in the target's query"
        }
    }
}
