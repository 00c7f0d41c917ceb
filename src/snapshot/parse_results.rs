//! The pages' parse results in a report. They are compressed many together, since pages repeat their menus.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use rayon::prelude::*;
use serde_bytes::{ByteBuf, Bytes};

use super::Page;
use crate::reading::packed;
use crate::util::limits::SITE_TEXT_BYTES;
use crate::util::spool::{self, Span};

const PAGES_IN_A_FRAME: usize = 256;
/// They are few bytes beside the text, and lists of links shrink by a seventh more at this level.
const LEVEL: i32 = 7;

pub fn pack(pages: &[Page]) -> Vec<String> {
    let pages: Vec<&Page> = pages
        .iter()
        .filter(|page| page.parse_result.length > 0)
        .collect();
    let frame = |pages: &[&Page]| {
        let results: Vec<(&str, ByteBuf)> = pages
            .iter()
            .map(|page| (&*page.path, page.parse_result.read().into()))
            .collect();
        let bytes = postcard::to_stdvec(&results).map_err(std::io::Error::other);
        BASE64.encode(spool::or_recorded(
            bytes.and_then(|bytes| packed::compress_at(LEVEL, &bytes)),
        ))
    };
    pages.par_chunks(PAGES_IN_A_FRAME).map(frame).collect()
}

/// Each with its page's path. They only save work, so a frame that is damaged or too large is left out.
pub fn unpack(frames: &[String]) -> Vec<(String, Span)> {
    let of_frame = |frame: &String| {
        let frame = BASE64.decode(frame).ok()?;
        (packed::inflated_size(&frame).ok()? <= SITE_TEXT_BYTES / frames.len()).then_some(())?;
        let bytes = packed::inflate(&frame, &[]).ok()?;
        let results: Vec<(String, &Bytes)> = postcard::from_bytes(&bytes).ok()?;
        Some(
            results
                .into_iter()
                .map(|(path, result)| (path, Span::write(result)))
                .collect::<Vec<_>>(),
        )
    };
    frames.par_iter().filter_map(of_frame).flatten().collect()
}
