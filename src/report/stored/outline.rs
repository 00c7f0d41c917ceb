//! A page's outline as it is stored. Every page has one, so its names are short and what is empty is left out.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use super::twin::{Twin, twins};
use crate::reading::{self as model, HoleKind, Mark, MirrorOutline, Tally};

/// It is packed only while it is written, so that a large site's outlines are not held twice.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Outline", into = "Outline")]
#[schemars(inline, description = "")]
pub struct Shared(Arc<model::Outline>);

impl Twin<Arc<model::Outline>> for Shared {
    fn store(outline: &Arc<model::Outline>) -> Self {
        Self(outline.clone())
    }

    fn open(self) -> Arc<model::Outline> {
        self.0
    }
}

/// What a comparison needs of a page's main content. Only `words` holds any of its text.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Outline {
    /// About how long the page is as an agent's converter writes it, navigation included.
    characters: u32,
    /// Digests and sizes of the page and its Markdown, packed.
    totals: String,
    /// A hash, a size and a kind for each block, or for a sample of a long page's, packed.
    blocks: String,
    /// A line for each of `blocks`: a heading, the first words of another block, or nothing. A preview, and a site that was read with credentials, has only headings.
    #[serde(default, skip_serializing_if = "is_default")]
    words: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    holes: Vec<Hole>,
    /// Only in a cached scan.
    #[serde(default, skip_serializing_if = "is_default")]
    headings_over_gaps: Vec<(u32, String)>,
}

twins! {
    /// Empty elements of one sort, which a script may be meant to fill.
    Hole for model::Hole {
        kind: HoleKind,
        #[serde(default, skip_serializing_if = "is_default")]
        name: String,
        count: u32,
        /// Only in a cached scan.
        #[serde(default, skip_serializing_if = "is_default")]
        places: Vec<u32>,
    }
}

fn pack(numbers: impl IntoIterator<Item = u32>) -> String {
    BASE64.encode(
        numbers
            .into_iter()
            .flat_map(u32::to_be_bytes)
            .collect::<Vec<u8>>(),
    )
}

fn unpack(text: &str) -> Vec<u32> {
    BASE64
        .decode(text)
        .unwrap_or_default()
        .as_chunks()
        .0
        .iter()
        .map(|number| u32::from_be_bytes(*number))
        .collect()
}

/// Stands for no bar. A real one is a priority, which is far lower, or `u32::MAX`.
const WHOLE: u32 = u32::MAX - 1;
/// No page is larger, so sums of sizes cannot overflow whatever a file says.
const LARGEST: u32 = 1 << 27;

impl From<Shared> for Outline {
    fn from(Shared(outline): Shared) -> Self {
        let tally = |tally: Tally| [tally.letters, tally.code_blocks, tally.rows];
        let of_page = [
            outline.digest,
            outline.body_digest,
            outline.bar.unwrap_or(WHOLE),
            outline.filled_cells,
        ]
        .into_iter()
        .chain(tally(outline.tally));
        let of_mirror = outline.mirror.iter().flat_map(|mirror| {
            [mirror.digest, mirror.surplus, mirror.lacking]
                .into_iter()
                .chain(tally(mirror.tally))
        });
        Self {
            characters: outline.characters,
            totals: pack(of_page.chain(of_mirror)),
            blocks: pack(outline.marks.iter().map(|mark| mark.0)),
            words: outline.words.clone(),
            holes: Twin::store(&outline.holes),
            headings_over_gaps: outline.headings_over_gaps.clone(),
        }
    }
}

impl From<Outline> for Shared {
    fn from(stored: Outline) -> Self {
        let totals = unpack(&stored.totals);
        let number = |place: usize| totals.get(place).copied().unwrap_or(0);
        let size = |place: usize| number(place).min(LARGEST);
        let tally = |start: usize| Tally {
            letters: size(start),
            code_blocks: size(start + 1),
            rows: size(start + 2),
        };
        Self(Arc::new(model::Outline {
            digest: number(0),
            body_digest: number(1),
            bar: Some(number(2)).filter(|bar| *bar != WHOLE),
            filled_cells: size(3),
            tally: tally(4),
            mirror: totals.get(7).map(|&digest| MirrorOutline {
                digest,
                surplus: size(8),
                lacking: size(9),
                tally: tally(10),
            }),
            characters: stored.characters,
            marks: unpack(&stored.blocks).into_iter().map(Mark).collect(),
            words: stored.words,
            holes: stored.holes.open(),
            headings_over_gaps: stored.headings_over_gaps,
        }))
    }
}
