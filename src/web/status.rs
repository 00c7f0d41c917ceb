//! What the status and headers of an answer say of the page that was asked for.

/// Headers that only a challenge or a block has, with its vendor.
pub const CHALLENGE_HEADERS: &[(&str, &str)] = &[
    ("cf-mitigated", "Cloudflare"),
    ("x-vercel-mitigated", "Vercel"),
    ("x-amzn-waf-action", "AWS WAF"),
    ("x-sucuri-block", "Sucuri"),
    ("x-dd-b", "DataDome"),
    ("sg-captcha", "SiteGround"),
];

/// The host or a gateway before it could not take the request. 520 to 530 are Cloudflare's words for that.
/// Such an answer says nothing of the page, however often it comes.
pub fn is_about_the_host(status: u16) -> bool {
    matches!(status, 408 | 429 | 502..=504 | 520..=530)
}
