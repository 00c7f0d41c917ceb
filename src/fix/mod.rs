//! What a built site lacks, as a plan of additions to its files. Nothing but `apply` writes to the directory.
//!
//! The directory is scanned without what [`Earlier`] runs put in. That evidence becomes a [`Site`], whose pages are read once
//! more for their [`Drafts`]. A [`Plan`] is made of those two, and is served over the directory so that another scan can
//! prove it. [`Work`] is how the disk differs from the plan.

mod addresses;
mod apply;
mod drafts;
mod earlier;
mod head;
mod headers;
mod jekyll;
mod llms;
mod manifest;
mod mirror;
mod openness;

mod plan;
mod redirects;
mod robots;
mod rules;
mod site;
mod sitemap;

mod unmarked;
mod withheld;

pub use apply::Work;
pub use drafts::Drafts;
pub use earlier::Earlier;
pub use plan::{Change, Kind, Plan};
pub use redirects::Moves;
pub use site::Site;
pub use withheld::Withheld;

use anyhow::Result;

use self::drafts::Entry;
use crate::util::text::{quote, some_of};

pub fn plan(
    site: &Site,
    drafts: &Drafts,
    earlier: &Earlier,
    moves: &Moves,
    withheld: &Withheld,
) -> Result<Plan> {
    let mut plan = Plan::new(site, earlier, withheld.kinds.clone());
    let takes_markdown = jekyll::turn_off(&mut plan, site);
    let mut entries: Vec<Entry> = drafts
        .entries(site)
        .map(|entry| entry.with_mirror(&mut plan, withheld, takes_markdown))
        .collect();
    drafts::write_mirrors(&mut plan, &mut entries);
    entries.sort_by_key(|entry| entry.page.navigation_rank);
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
            "These pages are hidden, closed, or reached only through closed ones, so they are not listed or changed",
        ),
        (
            &site.unreached,
            "The scan did not come to these files by a link or a sitemap, so they are not listed or changed",
        ),
        (
            &site.copies,
            "These pages name another address as their canonical, so they are not listed or changed",
        ),
        (
            &plan.out_of_bounds,
            "These are not written, since a symbolic link or another file is in the way",
        ),
        (
            &plan.claimed,
            "These are not written, since a rule or a function answers at their addresses",
        ),
        (
            &plan.compressed,
            "These are left as they are, since their compressed copies would go stale. Compress the site after `fix`",
        ),
    ];
    let note = |(paths, says): (&Vec<String>, &str)| {
        (!paths.is_empty()).then(|| format!("{says}: {}.", some_of(paths.iter().map(quote), 3)))
    };
    plan.notes
        .extend(left_alone.map(note).into_iter().flatten());
    Ok(plan)
}
