//! What a built site lacks, as a plan of additions to its files. Nothing but `apply` writes to the directory.
//!
//! A scan's evidence becomes a [`Site`], whose pages are then read once more for their [`Drafts`]. A [`Plan`] is made of
//! those two, and is served over the directory so that another scan can prove it.

mod apply;
mod drafts;
mod head;
mod headers;
mod llms;
mod openness;
mod parallel;
mod plan;
mod redirects;
mod robots;
mod rules;
mod site;
mod sitemap;
mod spool;
mod withheld;

pub use apply::apply;
pub use drafts::Drafts;
pub use plan::{Change, Kind, Plan};
pub use redirects::Moves;
pub use site::Site;
pub use withheld::Withheld;

use anyhow::Result;

use self::drafts::Entry;
use crate::text::{quote, some_of};

pub fn plan(site: &Site, drafts: &Drafts, moves: &Moves, withheld: &Withheld) -> Result<Plan> {
    let mut plan = Plan::new(
        site.directory.clone(),
        drafts.spool.clone(),
        withheld.kinds.clone(),
    );
    let entries: Vec<Entry> = drafts
        .entries(site)
        .map(|entry| entry.with_mirror(&mut plan, withheld))
        .collect();
    let has_llms_txt = llms::add(&mut plan, site, &entries);
    let sitemap = sitemap::add(&mut plan, site);
    robots::add(&mut plan, site, sitemap.as_ref())?;
    for entry in entries
        .iter()
        .filter(|entry| !withheld.pages.contains(&entry.page.path))
    {
        head::add(&mut plan, site, entry, has_llms_txt);
    }
    headers::add(&mut plan, site, &entries, has_llms_txt)?;
    redirects::add(&mut plan, site, &entries, moves)?;
    let left_alone = [
        (
            &site.hidden,
            "The site keeps these pages from agents, so they are not listed or changed",
        ),
        (
            &site.unreached,
            "The scan did not come to these files by a link or a sitemap, so they are not listed or changed",
        ),
        (
            &plan.out_of_bounds,
            "These are not written, since a symbolic link or another file is in the way",
        ),
    ];
    let note = |(paths, says): (&Vec<String>, &str)| {
        (!paths.is_empty()).then(|| format!("{says}: {}.", some_of(paths.iter().map(quote), 3)))
    };
    plan.notes
        .extend(left_alone.map(note).into_iter().flatten());
    Ok(plan)
}
