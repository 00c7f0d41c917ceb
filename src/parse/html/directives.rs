//! The directives of a robots meta tag or an `X-Robots-Tag` header.

use crate::web::agents::is_known;

/// Directives that take a value after a colon. Any other word before a colon names a crawler.
const WITH_A_VALUE: [&str; 4] = [
    "max-snippet",
    "max-image-preview",
    "max-video-preview",
    "unavailable_after",
];

/// Whether they forbid indexing to everyone, or to an agent that we know. A crawler's name holds for all that follows it.
pub fn forbids_indexing(directives: &str) -> bool {
    let mut binds_an_agent = true;
    directives
        .to_ascii_lowercase()
        .split([',', ';'])
        .any(|mut directive| {
            while let Some((name, rest)) = directive.split_once(':') {
                match name.trim() {
                    // `max-image-preview: none` forbids no indexing, and a date holds colons of its own.
                    name if WITH_A_VALUE.contains(&name) || name.contains(' ') => return false,
                    name => {
                        binds_an_agent = matches!(name, "*" | "robots" | "all") || is_known(name)
                    }
                }
                directive = rest;
            }
            binds_an_agent
                && directive
                    .split_whitespace()
                    .any(|word| word == "noindex" || word == "none")
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_prohibition_that_binds_an_agent_counts() {
        for directives in [
            "noindex",
            "NoFollow, NONE",
            "googlebot: noindex",
            "AhrefsBot: nofollow, GPTBot: noindex",
            "max-snippet: 5, noindex",
        ] {
            assert!(forbids_indexing(directives), "{directives}");
        }
        for directives in [
            "all",
            "max-image-preview: none",
            "AhrefsBot: noindex",
            "SemrushBot: nofollow, noindex",
            "bingbot: max-image-preview:none",
        ] {
            assert!(!forbids_indexing(directives), "{directives}");
        }
    }
}
