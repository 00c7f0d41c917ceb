//! How pages are named and compared.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use crate::util::text::is_unprintable;

/// The name under which `/a`, `/a/`, `/a.html` and `/a/index.html` are one page.
pub fn key(path: &str) -> &str {
    let stem = [".html", ".htm"]
        .iter()
        .find_map(|extension| path.strip_suffix(extension));
    let stem = stem.map_or(path, |stem| stem.strip_suffix("/index").unwrap_or(stem));
    match stem.strip_suffix('/').unwrap_or(stem) {
        "" => "/",
        key => key,
    }
}

/// The page that a Markdown file would be the mirror of, going by its name.
pub fn page_of_mirror(path: &str) -> Option<&str> {
    let stem = path
        .strip_suffix(".md")
        .or_else(|| path.strip_suffix(".mdx"))?;
    Some(
        stem.strip_suffix("index")
            .filter(|folder| folder.ends_with('/'))
            .unwrap_or(stem),
    )
}

/// A URL path as people write it. Escapes stay when decoding would change the path's meaning.
pub fn readable(encoded: &str) -> Cow<'_, str> {
    let slashes = |text: &str| text.matches('/').count();
    match percent_decode_str(encoded).decode_utf8() {
        Ok(Cow::Owned(decoded))
            if slashes(&decoded) == slashes(encoded)
                && !decoded.ends_with(' ')
                && !decoded
                    .contains(|c| matches!(c, '%' | '?' | '#' | '\\') || is_unprintable(c)) =>
        {
            Cow::Owned(decoded)
        }
        _ => Cow::Borrowed(encoded),
    }
}

/// The lower-case extension of the last segment, or nothing.
pub fn extension(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or_default();
    name.rsplit_once('.')
        .map(|(_, extension)| extension.to_ascii_lowercase())
        .unwrap_or_default()
}

pub fn last_segment(path: &str) -> &str {
    key(path).rsplit('/').next().unwrap_or_default()
}

/// Whether a segment names a language or a version, such as `de`, `pt-BR`, `v2`, `3.x` or `latest`.
pub fn is_edition(segment: &str) -> bool {
    let is_letters = |part: &str, lengths: &[usize]| {
        lengths.contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphabetic())
    };
    let (language, variant) = segment
        .split_once(['-', '_'])
        .map_or((segment, None), |(language, variant)| {
            (language, Some(variant))
        });
    let is_script = |variant: &str| {
        ["hans", "hant", "latn", "cyrl"]
            .iter()
            .any(|script| variant.eq_ignore_ascii_case(script))
    };
    let is_language = is_letters(language, &[2])
        && variant.is_none_or(|variant| is_letters(variant, &[2]) || is_script(variant));

    let number = segment
        .trim_start_matches("version-")
        .trim_start_matches(['v', 'V']);
    // A prerelease has letters after its number, as in `2.0.0-beta.1` and `3.14rc1`.
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit() || ".x".contains(c));
    let is_a_prerelease = number.contains('.')
        && ["alpha", "beta", "rc", "dev"]
            .iter()
            .any(|word| rest.trim_start_matches('-').starts_with(word));
    let is_number =
        number.starts_with(|c: char| c.is_ascii_digit()) && (rest.is_empty() || is_a_prerelease);
    is_language
        || is_number
        || [
            "latest", "stable", "current", "next", "dev", "main", "master", "nightly",
        ]
        .contains(&segment)
}

/// Whether it is the page that hosts send for a missing path. Deeper down, one of that name is about the status.
pub fn is_an_error_page(path: &str) -> bool {
    key(path)
        .strip_suffix("/404")
        .is_some_and(|folder| folder.split('/').skip(1).all(is_edition))
}

/// FNV-1a (64 bits) followed by [`mix`]. Changing it would change every sample.
pub fn stable_hash(bytes: &[u8]) -> u64 {
    mix(bytes.iter().fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    }))
}

/// The SplitMix64 finaliser.
pub const fn mix(mut hash: u64) -> u64 {
    hash = (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    hash = (hash ^ (hash >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ (hash >> 31)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_page_share_a_key() {
        assert_eq!(
            ["/a", "/a/", "/a.html", "/a/index.html"].map(key),
            ["/a"; 4]
        );
        assert_eq!(
            ["/", "/index.html", "/index", "/reindex.html"].map(key),
            ["/", "/", "/index", "/reindex"]
        );
    }
}
