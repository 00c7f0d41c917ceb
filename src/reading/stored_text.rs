//! A page's text while it waits on disk, with the little that stays in memory to say whether it is worth loading.

use std::io;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::KINDS_OF_CONTENT;
use super::min_hash::MinHash;
use super::{Block, BlockKind, Builder, EmptyElement, PageText, Reading, letters, packed};
use crate::util::limits::{MIB, SITE_TEXT_BYTES, size_name};
use crate::util::spool::{self, Span};
use crate::util::thresholds::is_half;
use crate::web::readers::LIMITS;

/// Up to this much of the temporary folder is taken by text that is not compressed.
const PLAIN_BYTES: u64 = 128 * MIB as u64;

#[derive(Clone, Debug, Default)]
pub struct StoredText(Arc<Stored>);

#[derive(Debug, Default)]
struct Stored {
    span: Span,
    /// It is not compressed.
    is_plain: bool,
    /// Known only of what was read from a report.
    inflated_size: usize,
    /// The text that it is compressed against, which itself stands alone.
    base: Option<StoredText>,
    summary: OnceLock<Summary>,
    min_hash: OnceLock<MinHash>,
}

#[derive(Debug, Default)]
pub struct Summary {
    /// Of the page's exact text.
    pub text_digest: u64,
    /// Of its blocks' keys, of those that are no headings, and of its mirror's.
    pub digest: u64,
    pub body_digest: u64,
    pub mirror_digest: Option<u64>,
    /// Of the exact text of its mirror's code.
    pub mirror_code_digest: u64,
    /// Without its headings.
    pub letters: usize,
    /// The short keys of its blocks and its empty elements, each once, sorted.
    pub keys: Box<[u32]>,
    pub omissions: Box<[Omission]>,
    pub cutoffs: [Option<usize>; LIMITS.len()],
    pub has_text: bool,
    /// Most of it is links.
    pub is_an_index: bool,
    /// How many blocks it has of each of [`KINDS_OF_CONTENT`].
    pub of_each_kind: [usize; KINDS_OF_CONTENT.len()],
    /// Of its first heading.
    pub title_key: Option<u64>,
}

/// A block that a page's mirror lacks.
#[derive(Debug, PartialEq)]
pub struct Omission {
    pub key: u32,
    pub belongs_in_a_mirror: bool,
    pub may_be_theme: bool,
}

fn digest<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> u64 {
    letters::hash(
        &blocks
            .into_iter()
            .flat_map(|block| block.key.to_le_bytes())
            .collect::<Vec<u8>>(),
    )
}

fn code_digest(reading: &Reading) -> u64 {
    let code = reading
        .blocks
        .iter()
        .filter(|block| block.kind() == BlockKind::Code);
    letters::hash(
        &code
            .map(|block| reading.bytes(block))
            .collect::<Vec<_>>()
            .concat(),
    )
}

impl Summary {
    fn of(text: &PageText) -> Self {
        let blocks = &text.reading.blocks;
        let mut keys: Vec<u32> = blocks
            .iter()
            .map(Block::short_key)
            .chain(text.empty_elements.iter().map(EmptyElement::short_key))
            .collect();
        keys.sort_unstable();
        keys.dedup();
        let omission = |(_, block, may_be_theme): (usize, &Block, bool)| Omission {
            key: block.short_key(),
            belongs_in_a_mirror: block.belongs_in_a_mirror(),
            may_be_theme,
        };
        let body = || {
            blocks
                .iter()
                .filter(|block| block.kind() != BlockKind::Heading)
        };
        Self {
            text_digest: letters::hash(&text.reading.text),
            digest: digest(blocks),
            body_digest: digest(body()),
            mirror_digest: text.mirror.as_ref().map(|mirror| digest(&mirror.blocks)),
            mirror_code_digest: text.mirror.as_ref().map_or(0, code_digest),
            letters: body().map(Block::size).sum(),
            keys: keys.into(),
            omissions: text.omitted().map(omission).collect(),
            cutoffs: text.cutoffs,
            has_text: text.reading.has_text(),
            is_an_index: text.reading.is_an_index(),
            of_each_kind: KINDS_OF_CONTENT
                .map(|(_, is_of_it)| blocks.iter().filter(|block| is_of_it(block)).count()),
            title_key: text.reading.title().map(|title| title.key),
        }
    }
}

impl StoredText {
    pub fn store(text: &PageText) -> Self {
        Self::store_for(text, false)
    }

    /// Compressing takes a sixth of a scan's time, so it is done only for a report that `is_saved`, or to spare the disk.
    pub fn store_for(text: &PageText, is_saved: bool) -> Self {
        let (bytes, is_plain) = (packed::pack(text), !is_saved && spool::size() < PLAIN_BYTES);
        let bytes = if is_plain {
            bytes
        } else {
            bytes.and_then(|bytes| packed::compress(&bytes))
        };
        Self(Arc::new(Stored {
            span: Span::write(&spool::or_recorded(bytes)),
            is_plain,
            summary: Summary::of(text).into(),
            ..Stored::default()
        }))
    }

    pub fn load(&self) -> PageText {
        spool::or_recorded(self.unpack())
    }

    fn unpack(&self) -> io::Result<PageText> {
        packed::unpack(&self.inflate()?)
    }

    fn inflate(&self) -> io::Result<Vec<u8>> {
        if self.0.is_plain {
            return Ok(self.0.span.read());
        }
        let base = self.0.base.as_ref().map(Self::inflate).transpose()?;
        packed::inflate(&self.0.span.read(), &base.unwrap_or_default())
    }

    /// Whether the two have half of their blocks in common, so that one is worth compressing against the other.
    pub fn is_near(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.summary().keys, &other.summary().keys);
        is_half(
            ours.iter()
                .filter(|key| theirs.binary_search(key).is_ok())
                .count(),
            ours.len(),
        )
    }

    /// The same text, as a report stores it: against `base`, or standing alone.
    pub fn compressed_against(&self, base: Option<&Self>) -> Self {
        if base.is_none() && self.0.base.is_none() && !self.0.is_plain {
            return self.clone();
        }
        let frame = || match base {
            Some(base) => packed::compress_against(&self.inflate()?, &base.inflate()?),
            None => packed::compress(&self.inflate()?),
        };
        Self(Arc::new(Stored {
            span: Span::write(&spool::or_recorded(frame())),
            base: base.cloned(),
            ..Stored::default()
        }))
    }

    /// For a text that was read from a report, and that was stored against `base`.
    pub fn resting_on(&self, base: &Self) -> Self {
        Self(Arc::new(Stored {
            span: self.0.span,
            inflated_size: self.0.inflated_size + base.0.inflated_size,
            base: Some(base.clone()),
            ..Stored::default()
        }))
    }

    pub fn summary(&self) -> &Summary {
        self.0.summary.get_or_init(|| Summary::of(&self.load()))
    }

    /// Few comparisons need it, so it is worked out on demand.
    pub fn min_hash(&self) -> &MinHash {
        self.0
            .min_hash
            .get_or_init(|| MinHash::of(self.load().reading.all_letters()))
    }

    /// With each block's key and size, and none of its text.
    pub fn fingerprints(&self) -> Self {
        let mut text = self.load();
        for reading in text.mirror.iter_mut().chain([&mut text.reading]) {
            reading
                .blocks
                .iter_mut()
                .for_each(|block| (block.text, block.letters) = (0..0, 0..0));
            (reading.text, reading.letters) = Default::default();
        }
        text.set_aside.clear();
        text.empty_elements
            .iter_mut()
            .for_each(|element| element.name.clear());
        Self::store(&text)
    }

    /// `edit` has to leave some letter of each text.
    pub fn edited(&self, edit: &dyn Fn(&mut String)) -> Self {
        let mut text = self.load();
        if !text.reading.has_text() {
            return self.clone();
        }
        for reading in text.mirror.iter_mut().chain([&mut text.reading]) {
            *reading = edited(reading, edit);
        }
        text.empty_elements
            .iter_mut()
            .map(|element| &mut element.name)
            .chain([&mut text.set_aside])
            .for_each(edit);
        Self::store(&text)
    }

    /// Unpacks all that a report holds, so that damage is found before any of it is relied on.
    pub fn verify(all: &[(&str, &Self)]) -> anyhow::Result<()> {
        spool::check()?;
        let size: usize = all.iter().map(|(_, text)| text.0.inflated_size).sum();
        ensure!(
            size <= SITE_TEXT_BYTES,
            "its text inflates past the limit of {}",
            size_name(SITE_TEXT_BYTES)
        );
        all.par_iter().try_for_each(|(path, text)| {
            let unpacked = text.unpack().with_context(|| {
                format!(
                    "the text of {} cannot be read",
                    crate::util::text::quote(path)
                )
            })?;
            text.0.summary.get_or_init(|| Summary::of(&unpacked));
            Ok(())
        })
    }
}

fn edited(reading: &Reading, edit: &dyn Fn(&mut String)) -> Reading {
    let mut builder = Builder::default();
    for block in &reading.blocks {
        let mut text = reading.text(block).into_owned();
        edit(&mut text);
        builder.push(text.as_bytes(), block.is_links, block.traits, block.at);
        builder.end_block();
    }
    builder.finish()
}

impl Serialize for StoredText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let frame = if self.0.is_plain {
            self.compressed_against(None).0.span
        } else {
            self.0.span
        }
        .read();
        spool::check().map_err(serde::ser::Error::custom)?;
        serializer.serialize_str(&BASE64.encode(frame))
    }
}

/// Each page goes to disk as it is read, so that a report is never in memory whole.
impl<'de> Deserialize<'de> for StoredText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::Error;
        let frame = BASE64
            .decode(String::deserialize(deserializer)?)
            .map_err(|_| Error::custom("a page's text is not Base64"))?;
        let inflated_size = packed::inflated_size(&frame).map_err(Error::custom)?;
        Ok(Self(Arc::new(Stored {
            span: Span::write(&frame),
            inflated_size,
            ..Stored::default()
        })))
    }
}
