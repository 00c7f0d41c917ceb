//! Bytes to text, in the encodings that sites serve and editors save.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use memchr::memmem;

/// The encoding that a byte order mark or the zero bytes of UTF-16 give away, and the bytes after the mark.
fn sniff(bytes: &[u8]) -> Option<(&'static Encoding, &[u8])> {
    if let Some((encoding, mark)) = Encoding::for_bom(bytes) {
        return Some((encoding, &bytes[mark..]));
    }
    match bytes {
        [1..=127, 0, 1..=127, 0, ..] => Some((UTF_16LE, bytes)),
        [0, 1..=127, 0, 1..=127, ..] => Some((UTF_16BE, bytes)),
        _ => None,
    }
}

pub fn is_utf16(bytes: &[u8]) -> bool {
    sniff(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// A site's text file: by its mark, else the declared charset, else UTF-8.
pub fn decode<'a>(bytes: &'a [u8], charset: Option<&str>) -> Cow<'a, str> {
    let declared = charset.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let (encoding, bytes) = sniff(bytes).unwrap_or((declared.unwrap_or(UTF_8), bytes));
    encoding.decode_without_bom_handling(bytes).0
}

/// HTML or XML: by its mark, the header, its own declaration, and last by whether it is UTF-8.
pub fn decode_markup<'a>(bytes: &'a [u8], charset: Option<&str>) -> Cow<'a, str> {
    let from_header =
        charset.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    if let Some((encoding, bytes)) =
        sniff(bytes).or_else(|| Some((from_header.or_else(|| declared_inside(bytes))?, bytes)))
    {
        return encoding.decode_without_bom_handling(bytes).0;
    }
    UTF_8
        .decode_without_bom_handling_and_without_replacement(bytes)
        .unwrap_or_else(|| WINDOWS_1252.decode_without_bom_handling(bytes).0)
}

fn declared_inside(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = bytes[..bytes.len().min(4096)].to_ascii_lowercase();
    let mut comment_end = 0;
    memchr::memchr_iter(b'<', &start).find_map(|at| {
        let rest = &start[at..];
        if at >= comment_end && rest.starts_with(b"<!--") {
            comment_end = memmem::find(rest, b"-->").map_or(start.len(), |end| at + end);
        }
        let key: &[u8] = match rest {
            _ if at < comment_end => return None,
            _ if rest.starts_with(b"<meta") => b"charset",
            _ if rest.starts_with(b"<?xml") => b"encoding",
            _ => return None,
        };
        let tag = &rest[..memchr::memchr(b'>', rest)?];
        let value = tag[memmem::find(tag, key)? + key.len()..]
            .trim_ascii_start()
            .strip_prefix(b"=")?;
        let label = value
            .split(|byte| b"\"' ;/?\t\r\n".contains(byte))
            .find(|label| !label.is_empty())?;
        // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        Encoding::for_label_no_replacement(label).map(Encoding::output_encoding)
    })
}

/// A file of the user's, which is never guessed at: UTF-8 or UTF-16, with every line ending in `\n`.
pub fn decode_exactly(bytes: &[u8]) -> Result<String, String> {
    let (encoding, content) = sniff(bytes).unwrap_or((UTF_8, bytes));
    let text = encoding
        .decode_without_bom_handling_and_without_replacement(content)
        .ok_or_else(|| {
            let valid = &content[..Encoding::utf8_valid_up_to(content)];
            let line = if encoding == UTF_8 {
                format!(" at line {}", line_at(valid, valid.len()))
            } else {
                String::new()
            };
            format!(
                "it is not valid {}{line}; save it as UTF-8",
                encoding.name()
            )
        })?;
    if text.contains('\0') {
        return Err("it holds zero bytes, so it is binary or UTF-32; save it as UTF-8".into());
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
    if sniff(bytes).is_none() && bytes.trim_ascii_start().first() != Some(&b'<') {
        return false;
    }
    let start = decode(&bytes[..bytes.len().min(2048)], None).to_ascii_lowercase();
    let mut rest = start.trim_start();
    while let Some((_, after)) = [("<!--", "-->"), ("<?xml", "?>")]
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
