//! The versions of a page are nearly alike, so a report stores each against the first that is like it.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::snapshot::Page;
use crate::web::trees::Trees;

/// Of the versions of a page that stand alone, the last so many are tried.
const BASES_TRIED: usize = 8;

pub fn share_text(pages: &mut [Page], trees: &Trees) {
    let (mut alone, mut bases) = (HashMap::<String, Vec<usize>>::default(), Vec::new());
    for (place, page) in pages.iter().enumerate() {
        let base = page
            .content
            .as_ref()
            .filter(|_| !trees.is_empty())
            .and_then(|text| {
                let earlier = alone.entry(trees.name(&page.path)).or_default();
                let mut texts = earlier
                    .iter()
                    .rev()
                    .take(BASES_TRIED)
                    .filter_map(|&other| Some((other, pages[other].content.clone()?)));
                let base = texts.find(|(_, other)| text.is_near(other));
                earlier.extend(base.is_none().then_some(place));
                base
            });
        bases.push(base);
    }
    pages.par_iter_mut().zip(bases).for_each(|(page, base)| {
        let (place, base) = base.unzip();
        page.content = page
            .content
            .as_ref()
            .map(|text| text.compressed_against(base.as_ref()));
        page.content_base = place;
    });
}

/// A page that names no such base keeps its frame as it is, which then fails the check of the report's text.
pub fn join_text(pages: &mut [Page]) {
    for place in 0..pages.len() {
        let base = pages[place]
            .content_base
            .and_then(|base| pages.get(base))
            .filter(|base| base.content_base.is_none());
        if let Some((text, base)) = pages[place]
            .content
            .as_ref()
            .zip(base.and_then(|base| base.content.as_ref()))
        {
            pages[place].content = Some(text.resting_on(base));
        }
    }
}
