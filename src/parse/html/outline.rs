//! Where the headings and the ids are in the plain HTML that is written for a page, so that one section can be cut out.

use std::ops::Range;

#[derive(Default)]
pub struct Outline {
    /// Each with its offset and its rank.
    headings: Vec<(usize, usize)>,
    ids: Vec<(String, usize)>,
    /// That of the last heading which the page itself has.
    own_rank: usize,
}

impl Outline {
    pub fn add_id(&mut self, id: &str, offset: usize) {
        self.ids.push((id.to_owned(), offset));
    }

    pub fn add_heading(&mut self, offset: usize, rank: usize) {
        self.headings.push((offset, rank));
        self.own_rank = rank;
    }

    /// Gives its rank. `depth` is 1 for an entry of a section, and 2 for a member of that.
    pub fn add_symbol(&mut self, offset: usize, depth: usize) -> usize {
        let rank = (self.own_rank.max(1) + depth).min(6);
        self.headings.push((offset, rank));
        rank
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.ids.iter().map(|(id, _)| id.as_str())
    }

    /// The section that starts at this id, or else the one that holds it.
    pub fn section(&self, id: &str, html: &str) -> Option<Range<usize>> {
        let &(_, at) = self.ids.iter().find(|(known, _)| known == id)?;
        let next = self.headings.partition_point(|&(offset, _)| offset < at);
        // Text is escaped, so it is whatever follows the end of a tag.
        let is_blank = |html: &str| {
            html.split('<').all(|piece| {
                piece
                    .rsplit('>')
                    .next()
                    .unwrap_or_default()
                    .trim()
                    .is_empty()
            })
        };
        let starts_here = self
            .headings
            .get(next)
            .is_some_and(|&(offset, _)| html.get(at..offset).is_none_or(is_blank));
        let Some(own) = next.checked_sub(usize::from(!starts_here)) else {
            return Some(
                0..self
                    .headings
                    .first()
                    .map_or(html.len(), |&(offset, _)| offset),
            );
        };
        let (start, rank) = self.headings[own];
        let end = self.headings[own + 1..]
            .iter()
            .find(|&&(_, other)| other <= rank);
        Some(start..end.map_or(html.len(), |&(offset, _)| offset))
    }
}
