//! The diffs of pages that read differently. A scan keeps no text, so those few pages are read again.

use std::collections::HashSet;

use futures_util::future::join_all;

use crate::collect::Viewer;
use crate::compare::diff::{self, Version};
use crate::limits::DIFFS;
use crate::reading::Reading;
use crate::report::{Page, ReadingChange, Target};

/// A diff holds up to three whole pages in memory.
const AT_ONCE: usize = 4;

/// One side of a comparison, with the means to read its pages if it is live.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub target: &'a Target,
    pub viewer: Option<&'a Viewer>,
}

impl Side<'_> {
    async fn read(&self, page: &Page, of_markdown: bool) -> Option<Reading> {
        match of_markdown {
            true => {
                self.viewer?
                    .markdown_reading(&page.path, page.mirror.as_deref())
                    .await
            }
            false => self.viewer?.reading(&page.path).await,
        }
    }

    fn is_public(&self) -> bool {
        self.viewer.is_some_and(Viewer::is_public)
    }
}

pub fn are_wanted(target: &Target) -> bool {
    target
        .comparison
        .as_ref()
        .is_some_and(|comparison| !comparison.readings.is_empty())
}

/// Puts the pages that block first, and gives the first ones their lines.
pub async fn add(target: &mut Target, viewer: Option<&Viewer>, baseline: Side<'_>) {
    let Some(mut changes) = target
        .comparison
        .as_mut()
        .map(|comparison| std::mem::take(&mut comparison.readings))
    else {
        return;
    };
    let blocking: HashSet<&str> = target
        .violations
        .iter()
        .chain(&target.consequences)
        .filter_map(|violation| violation.page())
        .collect();
    changes.sort_by_key(|change| !blocking.contains(change.path.as_str()));
    let (now, shown) = (Side { target, viewer }, changes.len().min(DIFFS));
    for some in changes[..shown].chunks_mut(AT_ONCE) {
        join_all(some.iter_mut().map(|change| fill(change, baseline, now))).await;
    }
    if let Some(comparison) = &mut target.comparison {
        comparison.readings = changes;
    }
}

async fn fill(change: &mut ReadingChange, before: Side<'_>, now: Side<'_>) -> Option<()> {
    let (old, page) = (
        before
            .target
            .page(change.old_path.as_ref().unwrap_or(&change.path))?,
        now.target.page(&change.path)?,
    );
    let wants_the_page = change.of_markdown && before.viewer.is_none() && now.is_public();
    let of_page = async {
        if wants_the_page {
            now.read(page, false).await
        } else {
            None
        }
    };
    let (old_text, text, of_page) = tokio::join!(
        before.read(old, change.of_markdown),
        now.read(page, change.of_markdown),
        of_page
    );
    diff::fill(
        change,
        &Version {
            outline: old.outline.as_deref()?,
            reading: old_text.as_ref(),
            is_public: before.is_public(),
        },
        &Version {
            outline: page.outline.as_deref()?,
            reading: text.as_ref(),
            is_public: now.is_public(),
        },
        of_page.as_ref(),
    );
    Some(())
}
