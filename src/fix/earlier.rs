//! What earlier runs left in a directory. A plan is made for the directory without it, so it is the plan for a fresh build.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::manifest::{Manifest, Undo, Written};
use super::unmarked;
use crate::crawl::USUAL_BUNDLE;
use crate::fetch::Directory;

pub struct Earlier {
    pub on_disk: Arc<Directory>,
    /// The directory as its owner built it.
    pub as_built: Arc<Directory>,
    pub(super) manifest: Manifest,
    pub(super) undo: Arc<Undo>,
    pub(super) unmarked: BTreeSet<String>,
    /// Files that the owner has changed and that still have their form. They stay listed, or they would pass for unmarked ones.
    pub(super) taken_over: Vec<Written>,
}

impl Earlier {
    pub fn find(on_disk: Arc<Directory>) -> Result<Self> {
        let manifest = Manifest::read(&on_disk)?;
        let undo = Arc::new(Undo::of(&manifest, &on_disk)?);
        let without_the_listed = on_disk.overlaid(undo.clone())?;
        let mut unmarked = unmarked::files(&without_the_listed);
        // A bundle has every page's text, so one that a later step has only touched up must not go stale unseen.
        let is_taken_over =
            |written: &&Written| written.file != USUAL_BUNDLE && unmarked.remove(&written.file);
        let taken_over = manifest
            .files
            .iter()
            .filter(is_taken_over)
            .cloned()
            .collect();
        let as_built =
            Arc::new(without_the_listed.overlaid(Arc::new(Undo::removing(&unmarked, &on_disk)))?);
        Ok(Self {
            on_disk,
            as_built,
            manifest,
            undo,
            unmarked,
            taken_over,
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.manifest
            .files
            .iter()
            .map(|written| &written.file)
            .chain(&self.unmarked)
    }

    pub fn redirects(&self) -> &[(String, String)] {
        &self.manifest.redirects
    }
}
