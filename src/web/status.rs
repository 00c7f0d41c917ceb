//! What a status says of the page that was asked for.

/// The host or a gateway before it could not take the request. 520 to 530 are Cloudflare's words for that.
/// Such an answer says nothing of the page, however often it comes.
pub fn is_about_the_host(status: u16) -> bool {
    matches!(status, 408 | 429 | 502..=504 | 520..=530)
}
