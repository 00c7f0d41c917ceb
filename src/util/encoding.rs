//! Bytes to text. encoding_rs decodes; this only picks the encoding, where a standard calls for that.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use memchr::memmem;

/// The HTML standard asks for at least the first 1,024 bytes. Browsers look further, and pages rely on it.
const PRESCAN_BYTES: usize = 4096;

fn labelled(charset: Option<&str>) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(charset?.as_bytes())
}

/// A site's text file: by its byte order mark, else the declared charset, else UTF-8.
pub fn decode<'a>(bytes: &'a [u8], charset: Option<&str>) -> Cow<'a, str> {
    labelled(charset).unwrap_or(UTF_8).decode(bytes).0
}

pub fn decode_markup<'a>(bytes: &'a [u8], charset: Option<&str>) -> Cow<'a, str> {
    of_markup(bytes, charset).decode(bytes).0
}

/// Of HTML or XML with no byte order mark: by the header, else by its own declaration, else UTF-8.
pub fn of_markup(bytes: &[u8], charset: Option<&str>) -> &'static Encoding {
    labelled(charset)
        .or_else(|| declared_inside(bytes))
        .unwrap_or(UTF_8)
}

/// The encoding that a `<meta>` or an XML declaration names.
fn declared_inside(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = bytes[..bytes.len().min(PRESCAN_BYTES)].to_ascii_lowercase();
    let mut rest = &start[..];
    while let Some(open) = memchr::memchr(b'<', rest) {
        rest = &rest[open..];
        let end: &[u8] = if rest.starts_with(b"<!--") {
            b"-->"
        } else {
            b">"
        };
        let (tag, after) = rest.split_at(memmem::find(rest, end)?);
        if let Some(encoding) = declared_by(tag) {
            return Some(encoding);
        }
        rest = after;
    }
    None
}

fn declared_by(tag: &[u8]) -> Option<&'static Encoding> {
    let keys: [(&[u8], &[u8]); 2] = [(b"<meta", b"charset"), (b"<?xml", b"encoding")];
    let (_, key) = keys
        .into_iter()
        .find(|(opening, _)| tag.starts_with(opening))?;
    let value = tag[memmem::find(tag, key)? + key.len()..]
        .trim_ascii_start()
        .strip_prefix(b"=")?;
    let label = value
        .split(|byte| b"\"' ;/?\t\r\n".contains(byte))
        .find(|label| !label.is_empty())?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label_no_replacement(label).map(Encoding::output_encoding)
}

pub fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// A file of the user's, with every line ending in `\n`.
pub fn decode_exactly(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, is_damaged) = UTF_8.decode(bytes);
    if is_damaged {
        let line = line_at(
            text.as_bytes(),
            text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0),
        );
        return Err(format!(
            "it is not valid {} at line {line}; save it as UTF-8",
            encoding.name()
        ));
    }
    if text.contains('\0') {
        return Err("it holds zero bytes, so it is binary, UTF-32, or UTF-16 with no mark; save it as UTF-8".into());
    }
    Ok(text
        .trim_start_matches('\u{FEFF}')
        .replace("\r\n", "\n")
        .replace('\r', "\n"))
}

/// The line, from 1, that holds a byte offset.
pub fn line_at(text: &[u8], offset: usize) -> u32 {
    let breaks = memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count();
    u32::try_from(breaks + 1).unwrap_or(u32::MAX)
}

/// Whether a body is an HTML document, whatever its label says.
pub fn looks_like_html(bytes: &[u8]) -> bool {
    let start = decode(&bytes[..bytes.len().min(2048)], None);
    if !start.trim_start().starts_with('<') {
        return false;
    }
    let start = start.to_ascii_lowercase();
    let mut rest = start.trim_start();
    let preambles = [("<!--", "-->"), ("<?xml", "?>")];
    while let Some((_, after)) = preambles
        .iter()
        .find_map(|(open, close)| rest.strip_prefix(open)?.split_once(close))
    {
        rest = after.trim_start();
    }
    let opens = |tag: &&str| {
        rest.strip_prefix(*tag)
            .is_some_and(|after| !after.starts_with(|c: char| c.is_ascii_alphabetic()))
    };
    [
        "<!doctype html",
        "<html",
        "<head",
        "<body",
        "<title",
        "<meta",
    ]
    .iter()
    .any(opens)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_decoded_by_its_mark_then_its_header_then_its_declaration() {
        assert_eq!(decode_markup(b"\xEF\xBB\xBF\xC3\xA9", Some("latin1")), "é");
        assert!(decode_markup(b"<meta charset=utf-8>\xE9", Some("latin1")).ends_with('é'));
        assert!(
            decode_markup(
                b"<!-- <meta charset=utf-8> --><meta charset='koi8-r'>\xC1",
                None
            )
            .ends_with('а')
        );
        assert_eq!(
            (
                decode_markup("é".as_bytes(), None),
                decode_markup(b"\xE9", None)
            ),
            ("é".into(), "\u{FFFD}".into())
        );
    }

    #[test]
    fn a_user_s_file_is_never_guessed_at() {
        assert_eq!(
            decode_exactly(b"\xFF\xFEa\0=\0\r\0\n\0").as_deref(),
            Ok("a=\n")
        );
        assert_eq!(
            decode_exactly(b"a\n\xFC").unwrap_err(),
            "it is not valid UTF-8 at line 2; save it as UTF-8"
        );
    }
}
