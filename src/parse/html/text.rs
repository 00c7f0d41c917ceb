//! A page's text, with the part of the page that each stretch belongs to.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::util::text::is_unspaced_script;
use crate::util::thresholds::PARAGRAPH;

/// Editors pad empty pages with it.
static NO_BREAK_SPACE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\u{A0}"));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Zone {
    Main,
    #[default]
    Body,
    /// Menus, and the site's header, footer and sidebars.
    Navigation,
    NoScript,
    Hidden,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Size {
    /// With each run of white space counted as one.
    pub characters: u32,
    /// Two characters of an unspaced script count as a word.
    pub words: u32,
}

impl Size {
    pub fn of(text: &[u8]) -> Self {
        if NO_BREAK_SPACE.find(text).is_some() {
            return Self::of(
                String::from_utf8_lossy(text)
                    .replace('\u{A0}', " ")
                    .as_bytes(),
            );
        }
        // Branch-free passes over fixed chunks, which the compiler turns into vector code.
        let (mut letters, mut starts, mut wide) = (
            0,
            u32::from(text.first().is_some_and(|&byte| byte > b' ')),
            false,
        );
        for chunk in text.chunks(128) {
            letters += u32::from(chunk.iter().fold(0_u8, |sum, &byte| {
                sum + u8::from(byte > b' ' && byte & 0xC0 != 0x80)
            }));
            wide |= chunk.iter().fold(false, |found, &byte| {
                found | matches!(byte, 0xE0 | 0xE1 | 0xE3..=0xE9)
            });
        }
        for (chunk, next) in text
            .chunks(128)
            .zip(text.get(1..).unwrap_or_default().chunks(128))
        {
            starts += u32::from(chunk.iter().zip(next).fold(0_u8, |sum, (&byte, &next)| {
                sum + u8::from((byte <= b' ') & (next > b' '))
            }));
        }
        let unspaced = if wide {
            String::from_utf8_lossy(text)
                .chars()
                .filter(|&c| is_unspaced_script(c))
                .count()
        } else {
            0
        };
        Self {
            characters: letters + starts.saturating_sub(1),
            words: starts + u32::try_from(unspaced / 2).unwrap_or(0),
        }
    }
}

#[derive(Debug, Default)]
pub struct Text {
    bytes: Vec<u8>,
    /// Where each stretch starts.
    stretches: Vec<(usize, Zone)>,
    /// Where an inline tag follows a digit. Only the styles say whether the number goes on.
    seams: Vec<usize>,
}

impl Text {
    pub fn with_capacity(bytes: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(bytes),
            ..Self::default()
        }
    }

    pub fn push(&mut self, text: &[u8], zone: Zone) {
        if self.stretches.last().is_none_or(|&(_, last)| last != zone) {
            self.stretches.push((self.bytes.len(), zone));
        }
        self.bytes.extend_from_slice(text);
    }

    /// Separates two blocks.
    pub fn break_line(&mut self) {
        if self.bytes.last().is_some_and(|&last| last != b'\n') {
            self.bytes.push(b'\n');
        }
    }

    pub fn mark_seam(&mut self) {
        if self.bytes.last().is_some_and(u8::is_ascii_digit)
            && self.seams.last() != Some(&self.bytes.len())
        {
            self.seams.push(self.bytes.len());
        }
    }

    /// The text with a space at each seam, so that `<b>$45</b><i>12 reviews</i>` has a price of 45. None if it has no seam.
    pub fn parted(&self) -> Option<Self> {
        self.seams.first()?;
        let bounds: Vec<usize> = [0]
            .into_iter()
            .chain(self.seams.iter().copied())
            .chain([self.bytes.len()])
            .collect();
        let moved = |&(start, zone): &(usize, Zone)| {
            (
                start + self.seams.partition_point(|&seam| seam <= start),
                zone,
            )
        };
        Some(Self {
            bytes: bounds
                .windows(2)
                .map(|piece| &self.bytes[piece[0]..piece[1]])
                .collect::<Vec<_>>()
                .join(&b' '),
            stretches: self.stretches.iter().map(moved).collect(),
            seams: Vec::new(),
        })
    }

    pub fn end(&self) -> usize {
        self.bytes.len()
    }

    pub fn since(&self, start: usize) -> &[u8] {
        &self.bytes[start..]
    }

    pub fn parts(&self, wanted: impl Fn(Zone) -> bool) -> impl Iterator<Item = &[u8]> {
        let ends = self
            .stretches
            .iter()
            .skip(1)
            .map(|&(start, _)| start)
            .chain([self.bytes.len()]);
        self.stretches
            .iter()
            .zip(ends)
            .filter(move |((_, zone), _)| wanted(*zone))
            .map(|(&(start, _), end)| &self.bytes[start..end])
    }

    pub fn size(&self, wanted: impl Fn(Zone) -> bool) -> Size {
        self.parts(wanted)
            .map(Size::of)
            .fold(Size::default(), |sum, part| Size {
                characters: sum.characters + part.characters,
                words: sum.words + part.words,
            })
    }

    pub fn joined(&self, wanted: impl Fn(Zone) -> bool) -> String {
        String::from_utf8_lossy(&self.parts(wanted).collect::<Vec<_>>().join(&b' ')).into_owned()
    }

    pub fn visible(&self) -> String {
        self.joined(|zone| zone != Zone::Hidden)
    }

    /// `<main>` if the page has one, else the body without its navigation; or a `<noscript>` that holds more.
    pub fn content(&self, has_main: bool) -> (Zone, Size) {
        let zone = if has_main { Zone::Main } else { Zone::Body };
        let (content, fallback) = (
            self.size(|other| other == zone),
            self.size(|zone| zone == Zone::NoScript),
        );
        // Less than a paragraph is a request to turn scripts on.
        if fallback.characters as usize > PARAGRAPH.max(content.characters as usize) {
            (Zone::NoScript, fallback)
        } else {
            (zone, content)
        }
    }
}
