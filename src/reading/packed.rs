//! A page's text as bytes: postcard, in a Zstandard frame with a checksum. Reports hold these bytes, so any change to the
//! types here, or to those that they name, needs a new schema version.
//!
//! Keys are not stored beside text. They are worked out on unpacking, so that the folding can be corrected.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, Error};

use serde::{Deserialize, Serialize};
use zstd::bulk::{Compressor, Decompressor};

use super::{
    Block, BlockKind, Builder, EmptyElement, LOOKED_AHEAD, Offsets, PageText, Presence, Reading,
    Traits,
};
use crate::util::limits::{BLOCKS_PER_PAGE, PAGE_TEXT_BYTES, size_name};
use crate::web::readers::LIMITS;

#[derive(Serialize, Deserialize)]
struct Packed<'a> {
    #[serde(borrow)]
    page: Vec<PackedBlock<'a>>,
    mirror: Option<Vec<PackedBlock<'a>>>,
    presence: Cow<'a, [Presence]>,
    empty_elements: Cow<'a, [EmptyElement]>,
    set_aside: &'a str,
    cutoffs: [Option<usize>; LIMITS.len()],
}

#[derive(Serialize, Deserialize)]
struct PackedBlock<'a> {
    traits: Traits,
    is_links: bool,
    #[serde(borrow)]
    body: Body<'a>,
}

#[derive(Serialize, Deserialize)]
enum Body<'a> {
    Text(#[serde(with = "serde_bytes")] &'a [u8]),
    /// For a mirror's block that equals one of the page's: how many of those lie between it and the last such block.
    AsOnThePage(usize),
    Fingerprint {
        key: u64,
        size: u32,
        has_price: bool,
    },
}

/// Lower levels are hardly faster on prose, and higher ones take twice the time to save a thirtieth.
const LEVEL: i32 = 3;

thread_local! {
    // A context takes longer to set up than a page takes to compress.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

pub fn pack(text: &PageText) -> io::Result<Vec<u8>> {
    let packed = Packed {
        page: pack_blocks(&text.reading, &Reading::default()),
        mirror: text
            .mirror
            .as_ref()
            .map(|mirror| pack_blocks(mirror, &text.reading)),
        presence: (&text.presence).into(),
        empty_elements: (&text.empty_elements).into(),
        set_aside: &text.set_aside,
        cutoffs: text.cutoffs,
    };
    let room = Vec::with_capacity(text.reading.text.len() + 32 * packed.page.len());
    postcard::to_extend(&packed, room).map_err(Error::other)
}

pub fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    compress_at(LEVEL, bytes)
}

pub fn compress_at(level: i32, bytes: &[u8]) -> io::Result<Vec<u8>> {
    COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.set_compression_level(level)?;
        compressor.include_checksum(true)?;
        compressor.compress(bytes)
    })
}

fn pack_blocks<'a>(reading: &'a Reading, page: &Reading) -> Vec<PackedBlock<'a>> {
    let mut next = 0;
    let mut body = |block: &Block| {
        if !reading.has_text() {
            return Body::Fingerprint {
                key: block.key,
                size: block.size,
                has_price: block.has_price,
            };
        }
        let is_equal = |other: &Block| {
            other.key == block.key
                && other.size == block.size
                && (block.kind() != BlockKind::Code || page.bytes(other) == reading.bytes(block))
        };
        let skipped = page.blocks[next..]
            .iter()
            .take(LOOKED_AHEAD)
            .position(is_equal);
        next += skipped.map_or(0, |skipped| skipped + 1);
        skipped.map_or(Body::Text(reading.bytes(block)), Body::AsOnThePage)
    };
    reading
        .blocks
        .iter()
        .map(|block| PackedBlock {
            traits: block.traits,
            is_links: block.is_links,
            body: body(block),
        })
        .collect()
}

/// What the frame says that it holds. It is known before anything is inflated.
pub fn inflated_size(frame: &[u8]) -> io::Result<usize> {
    match zstd::zstd_safe::get_frame_content_size(frame) {
        Ok(Some(size)) if size <= PAGE_TEXT_BYTES as u64 => Ok(size as usize),
        Ok(Some(_)) => Err(Error::other(format!(
            "a page's text inflates past the limit of {}",
            size_name(PAGE_TEXT_BYTES)
        ))),
        _ => Err(Error::other(
            "a page's text is no Zstandard frame with a size",
        )),
    }
}

/// `base` is what it was compressed against, and is empty for a frame that stands alone.
pub fn inflate(frame: &[u8], base: &[u8]) -> io::Result<Vec<u8>> {
    let size = inflated_size(frame)?;
    match base {
        [] => DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(frame, size)),
        _ => Decompressor::with_dictionary(base)?.decompress(frame, size),
    }
}

/// The frame then holds little but what `base` lacks.
pub fn compress_against(bytes: &[u8], base: &[u8]) -> io::Result<Vec<u8>> {
    let mut compressor = Compressor::with_dictionary(LEVEL, base)?;
    compressor.include_checksum(true)?;
    compressor.compress(bytes)
}

pub fn unpack(bytes: &[u8]) -> io::Result<PageText> {
    let packed: Packed = postcard::from_bytes(bytes).map_err(Error::other)?;
    let reading = unpack_blocks(&packed.page, &Reading::default())?;
    let mirror = packed
        .mirror
        .map(|blocks| unpack_blocks(&blocks, &reading))
        .transpose()?;
    if packed.presence.len() != mirror.as_ref().map_or(0, |_| reading.blocks.len()) {
        return Err(Error::other("its parts do not fit together"));
    }
    Ok(PageText {
        reading,
        mirror,
        presence: packed.presence.into(),
        empty_elements: packed.empty_elements.into(),
        set_aside: packed.set_aside.into(),
        cutoffs: packed.cutoffs,
    })
}

fn unpack_blocks(blocks: &[PackedBlock], page: &Reading) -> io::Result<Reading> {
    let (mut builder, mut of_page, at) =
        (Builder::default(), page.blocks.iter(), Offsets::default());
    for &PackedBlock {
        traits,
        is_links,
        ref body,
    } in blocks.iter().take(BLOCKS_PER_PAGE)
    {
        match *body {
            Body::Text(text) => builder.push(text, is_links, traits, at),
            Body::AsOnThePage(skipped) => {
                let equal = of_page
                    .nth(skipped)
                    .ok_or_else(|| Error::other("it names a block that it lacks"))?;
                builder.push(page.bytes(equal), is_links, traits, at);
            }
            Body::Fingerprint {
                key,
                size,
                has_price,
            } => builder.reading.blocks.push(Block {
                traits,
                at,
                key,
                size,
                is_links,
                has_price,
                starts_with_link: false,
                text: 0..0,
                letters: 0..0,
            }),
        }
        builder.end_block_beside(page);
    }
    Ok(builder.finish())
}
