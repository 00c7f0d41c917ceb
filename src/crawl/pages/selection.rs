//! Which of the waiting pages a round of the crawl takes.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::frontier::Frontier;
use crate::web::sample::by_size;
use crate::web::source_path::Changed;

pub struct PageSelection {
    pub changed: Changed,
}

/// A page's path, and its place in the frontier.
type Candidate<'a> = (&'a str, usize);

impl PageSelection {
    /// Up to `size` pages: those of changed files, then the root's links, then a sample of the rest.
    pub fn round(&self, frontier: &Frontier, root: usize, size: usize) -> Vec<usize> {
        let mut waiting: Vec<Candidate> = frontier.waiting().collect();
        // The order decides which page is named as the first to link somewhere, so it is the sample's even if all fit.
        if waiting.len() <= size {
            return by_size(waiting, size);
        }
        let mut taken = self.of_changed_files(&waiting, size);
        drop_taken(&mut waiting, &taken);
        taken.extend(root_links(frontier, root, &waiting, size - taken.len()));
        drop_taken(&mut waiting, &taken);
        taken.extend(by_size(waiting, size - taken.len()));
        taken
    }

    fn of_changed_files(&self, waiting: &[Candidate], size: usize) -> Vec<usize> {
        if self.changed.is_empty() {
            return Vec::new();
        }
        let mut fitting: Vec<_> = waiting
            .iter()
            .map(|&(path, index)| (Reverse(self.changed.fit(path)), path, index))
            .collect();
        fitting.retain(|(Reverse(fit), ..)| *fit > 0);
        fitting.sort_unstable();
        fitting
            .into_iter()
            .take(size)
            .map(|(.., index)| index)
            .collect()
    }
}

fn drop_taken(waiting: &mut Vec<Candidate>, taken: &[usize]) {
    let taken: HashSet<&usize> = taken.iter().collect();
    waiting.retain(|(_, index)| !taken.contains(index));
}

/// All of them if they fit. Otherwise half the places, so that a large menu does not crowd out the rest of the site.
fn root_links(frontier: &Frontier, root: usize, waiting: &[Candidate], size: usize) -> Vec<usize> {
    let linked: Vec<Candidate> = waiting
        .iter()
        .copied()
        .filter(|&(_, index)| frontier.entries[index].linked_from == Some(root))
        .collect();
    let size = if linked.len() <= size {
        size
    } else {
        size.div_ceil(2)
    };
    // A link to what the sitemap does not list is the likeliest to be dead.
    let (unlisted, listed): (Vec<Candidate>, _) = linked
        .into_iter()
        .partition(|&(_, index)| frontier.entries[index].listed_as.is_none());
    let mut taken = by_size(unlisted, size);
    taken.extend(by_size(listed, size - taken.len()));
    taken
}
