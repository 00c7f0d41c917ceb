//! Whether two scans are of one site. A folder can be renamed and a domain can move, so neither decides alone.

use crate::crawl::same_host;
use crate::snapshot::{Page, Snapshot};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Identity {
    SameAddress,
    SameText,
    Unknown,
    /// Another address or name, and another front page.
    Different,
}

/// `seen` needs no more than its root.
pub fn identify(saved: &Snapshot, seen: &Snapshot, has_another_name: bool) -> Identity {
    let addresses = saved.public_address().zip(seen.public_address());
    let same_address =
        addresses.map(|(old, new)| same_host(&old, &new) && old.path() == new.path());
    let roots = root(saved).zip(root(seen));
    let has_its_text = roots.is_some_and(|(old, new)| old.min_hash().is_like(new.min_hash()));
    match same_address {
        Some(true) => Identity::SameAddress,
        _ if has_its_text => Identity::SameText,
        Some(false) => Identity::Different,
        None if has_another_name => Identity::Different,
        None => Identity::Unknown,
    }
}

fn root(target: &Snapshot) -> Option<&Page> {
    target.page(&target.site.root)
}
