//! How long a page is for an agent, and what makes it so.

use crate::parse::html::Document;
use crate::reading::{Block, BlockKind, PageText, Reading};
use crate::web::readers::{Form, LIMITS, Limit};

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Extent {
    pub html_bytes: usize,
    /// How many characters of converted text come before the main content.
    pub content_start: usize,
    /// Of the whole page as an agent's converter writes it.
    pub converted_characters: usize,
    /// For each of [`LIMITS`], the share of the content that comes after it. It is filled in with the page's Markdown.
    pub percent_beyond: [usize; LIMITS.len()],
    /// The heading of the section in which the limit falls that most of the content comes after.
    pub section_at_limit: Option<String>,
    /// What more than half of the content is, if it is not prose.
    pub bulk: Option<String>,
}

impl Extent {
    /// The place among [`LIMITS`] of the one that most of the content comes after, and that share.
    pub fn tightest_limit(&self) -> (usize, usize) {
        self.percent_beyond
            .into_iter()
            .enumerate()
            .rev()
            .max_by_key(|(_, percent)| *percent)
            .unwrap_or_default()
    }

    pub fn measure_against_limits(&mut self, text: &PageText) {
        self.percent_beyond = text.percent_beyond();
        self.section_at_limit = text.cutoffs[self.tightest_limit().0]
            .and_then(|place| text.reading.heading_over(place));
    }

    pub fn of(document: &Document) -> Self {
        type Sort = (&'static str, fn(&Block) -> bool);
        let sorts: [Sort; 3] = [
            ("tabs", |block| block.traits.in_tab),
            ("tables", |block| block.kind() == BlockKind::Row),
            ("code or data", |block| block.kind() == BlockKind::Code),
        ];
        let reading = &document.main.reading;
        let size = |is_of_it: fn(&Block) -> bool| {
            reading
                .blocks
                .iter()
                .filter(|block| is_of_it(block))
                .map(Block::size)
                .sum::<usize>()
        };
        Self {
            html_bytes: document.html_bytes,
            converted_characters: document.main.converted_characters,
            percent_beyond: Default::default(),
            section_at_limit: None,
            content_start: reading.blocks.first().map_or(0, |first| first.at.converted),
            bulk: sorts
                .into_iter()
                .find(|(_, is_of_it)| size(*is_of_it) * 2 > reading.all_letters().len())
                .map(|(name, _)| name.to_owned()),
        }
    }
}

/// The first of the phrases and a limit that comes before it, if the page has none of them within reach.
pub fn limit_before(reading: &Reading, any_of: &[String]) -> Option<(String, &'static Limit)> {
    let found = any_of
        .iter()
        .filter_map(|phrase| Some((phrase, reading.find(phrase)?)));
    let (phrase, (block, within)) =
        found.min_by_key(|(_, (block, within))| block.at.source + within)?;
    let is_passed = |limit: &&Limit| match limit.form {
        Form::Converted => block.at.converted + within >= limit.size,
        Form::Html => block.at.source + within >= limit.size,
        Form::Mirror => false,
    };
    Some((phrase.clone(), LIMITS.iter().find(is_passed)?))
}

/// For each of [`LIMITS`], the place of the first block beyond it.
pub fn cutoffs(reading: &Reading, in_mirror: Option<usize>) -> [Option<usize>; LIMITS.len()] {
    LIMITS.map(|limit| match limit.form {
        Form::Converted => reading
            .blocks
            .iter()
            .position(|block| block.at.converted >= limit.size),
        Form::Html => reading
            .blocks
            .iter()
            .position(|block| block.at.source >= limit.size),
        Form::Mirror => in_mirror,
    })
}
