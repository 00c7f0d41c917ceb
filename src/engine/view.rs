//! The work behind `view`: one page of a site, and perhaps of a baseline, as an agent gets it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use percent_encoding::percent_decode_str;

use super::baseline::{Baseline, Source};
use super::scanner::{Job, Scanner};
use super::targets::Address;
use super::{Fetching, PolicyFiles, policy};
use crate::crawl::{NoView, Origin, View, Viewer};
use crate::fetch::SecretHeader;
use crate::parse::html::Extent;
use crate::parse::inventory::Symbol;
use crate::parse::markdown;
use crate::reading::{Alignment, BlockKind, Reading, StoredText};
use crate::snapshot::Snapshot;
use crate::util::text::{Voice, nearest, quote, some_of};
use crate::web::page_path::{key, last_segment};
use crate::web::readers::Reader;

/// Enough of a served site to know the pages that its menus and sitemaps name.
const PAGES_SEARCHED: usize = 10;

pub struct Viewing {
    /// As typed.
    pub target: String,
    pub page: String,
    pub baseline: Option<String>,
    pub baseline_headers: Vec<SecretHeader>,
    pub reader: Option<&'static Reader>,
    pub policy: PolicyFiles,
    pub fetching: Fetching,
}

pub enum Viewed {
    Page(View),
    /// The baseline's and the target's. One of them may lack the page.
    Both(Option<View>, Option<View>),
}

/// A site or its page could not be read, which is no fault of the command's.
#[derive(Debug)]
pub struct Unseen(pub(super) String);

impl std::fmt::Display for Unseen {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Unseen {}

pub async fn view(viewing: Viewing) -> Result<Viewed> {
    let chosen = policy::choose(&viewing.policy)?;
    let wanted = Arc::new(policy::expectations(
        chosen.policy.as_ref(),
        &viewing.fetching,
    ));
    let scanner = Scanner::new(
        viewing.fetching.clone(),
        viewing.policy.file.clone(),
        Arc::new(|_, _| {}),
    );
    let address = Address::parse(&viewing.target)?;
    let job = scanner.job(address.name(), address, wanted, None, Path::new(""))?;
    let source = viewing
        .baseline
        .as_deref()
        .map(|typed| Source::open(typed, false))
        .transpose()?;
    let baseline = match &source {
        Some(source) => {
            source
                .for_job(&scanner, &job, None, &viewing.baseline_headers)
                .await?
        }
        None => None,
    };
    ensure!(
        baseline.is_some() == source.is_some(),
        "the baseline has no such site; give this site's report"
    );
    let (path, mut now) = view_of(&scanner, &job, &viewing, "site").await?;
    // A selector that names nothing on this page may be meant for others.
    if now
        .as_ref()
        .is_ok_and(|view| view.matched_selectors.contains(&false))
    {
        scanner
            .begin(job.clone())
            .await?
            .finish()
            .await
            .check_what_the_user_gave()?;
    }
    let before = match &baseline {
        Some(Baseline::Live(baseline)) => {
            Some(view_of(&scanner, baseline, &viewing, "baseline").await?.1)
        }
        Some(Baseline::Saved(_))
            if now
                .as_ref()
                .is_ok_and(|view| matches!(view.origin, Origin::Section(_))) =>
        {
            bail!(
                "a report keeps no ids, so it cannot show one section; give the whole page, or the baseline's URL or built directory"
            )
        }
        Some(Baseline::Saved(saved)) => Some(saved_view(saved, &path, now.as_mut().ok())?),
        None => None,
    };
    match (before, now) {
        (None, Ok(view)) => Ok(Viewed::Page(view)),
        (None | Some(Err(_)), Err(why)) => {
            Err(no_such_page(&scanner, job, &viewing.page, &why).await)
        }
        (Some(before), now) => Ok(Viewed::Both(before.ok(), now.ok())),
    }
}

/// A report has blocks and no markup, so the target's view is turned into its blocks too.
fn saved_view(
    saved: &Snapshot,
    path: &str,
    now: Option<&mut View>,
) -> Result<Result<View, String>> {
    let Some(page) = saved.html_pages().find(|page| key(&page.path) == key(path)) else {
        ensure!(
            saved.site.unsampled_pages == 0,
            "the baseline is a sample that has no such page; give its URL or its built directory"
        );
        return Ok(Err("the baseline has no such page".into()));
    };
    let text = page
        .content
        .as_ref()
        .map(StoredText::load)
        .filter(|text| text.reading.has_text());
    let text = text.context("the baseline holds no text of this page; save it again with no credentials, or give its URL or its built directory")?;
    let is_whole_page = now
        .as_ref()
        .is_some_and(|now| matches!(now.origin, Origin::Converted(Extent::WholePage)));
    let (before, origin) = match (text.mirror.filter(|_| !is_whole_page), &page.mirror) {
        (Some(mirror), Some(file)) => (mirror, Origin::File(file.clone())),
        (Some(mirror), None) => (mirror, Origin::Negotiated),
        (None, _) => (text.reading, Origin::Converted(Extent::MainContent)),
    };
    let shown = |reading: &Reading| {
        reading
            .blocks
            .iter()
            .map(|block| reading.shown(block, usize::MAX) + "\n")
            .collect::<Vec<_>>()
    };
    let mut lines = shown(&before);
    if let Some(now) = now {
        let reading = now
            .reading
            .take()
            .unwrap_or_else(|| markdown::parse(&now.markdown).mirror.reading);
        let new_lines = shown(&reading);
        // A mirror's prose is stored as the page has it, where the two have one key.
        for (place, found) in Alignment::by_keys(&before, &reading)
            .old
            .into_iter()
            .enumerate()
        {
            let is_inexact = !matches!(origin, Origin::Converted(_))
                && before.blocks[place].kind() != BlockKind::Code;
            if let Some(new) = found.equal().filter(|_| is_inexact) {
                lines[place].clone_from(&new_lines[new]);
            }
        }
        now.markdown = new_lines.join("\n");
    }
    Ok(Ok(View {
        markdown: lines.join("\n"),
        origin,
        dead_mirror: None,
        reading: None,
        matched_selectors: Vec::new(),
    }))
}

/// The page's path, with its view or why it is absent.
async fn view_of(
    scanner: &Scanner,
    job: &Job,
    viewing: &Viewing,
    role: &str,
) -> Result<(String, Result<View, String>)> {
    let (viewer, secrets) = scanner.viewer(job).await?;
    let redacted = |message: String| secrets.removed_from_text(message, Voice::Ours);
    let viewer = viewer.map_err(|unseen| {
        Unseen(redacted(format!(
            "the {role} was not observed ({}): {}",
            unseen.reason, unseen.detail
        )))
    })?;
    let Some((path, id)) = place_named(&viewer, &viewing.page)
        .await
        .map_err(|why| anyhow!(redacted(why)))?
    else {
        return Ok((
            String::new(),
            Err(format!("that address is not on the {role}")),
        ));
    };
    let view = match id {
        None => viewer.view(&path, viewing.reader).await,
        Some(id) => match viewer.section(&path, &id).await {
            Ok(Err(_)) if viewing.baseline.is_some() => {
                Err(NoView::Absent(no_such_section(&path, &id, &[])))
            }
            Ok(Err(ids)) => bail!(redacted(no_such_section(&path, &id, &ids))),
            Ok(Ok(view)) => Ok(view),
            Err(why) => Err(why),
        },
    };
    let view = match view {
        Ok(view) => Ok(View {
            markdown: secrets.removed_from_text(view.markdown, Voice::Site),
            // Its blocks are not redacted, so they are then taken from the Markdown, which is.
            reading: view.reading.filter(|_| secrets.0.redactor().is_none()),
            ..view
        }),
        Err(NoView::Absent(why)) => Err(redacted(why)),
        Err(NoView::Unread(why)) => {
            return Err(Unseen(redacted(format!("on the {role}, {why}"))).into());
        }
    };
    Ok((path, view))
}

/// A page's path and perhaps an id on it, from a path, a URL or the name of a symbol. Nothing for an address on another site.
async fn place_named(
    viewer: &Viewer,
    typed: &str,
) -> Result<Option<(String, Option<String>)>, String> {
    let place = |address: &str| {
        let id = address
            .split_once('#')
            .map(|(_, id)| percent_decode_str(id).decode_utf8_lossy().into_owned());
        Some((viewer.page_named(address)?, id.filter(|id| !id.is_empty())))
    };
    let is_a_page = async || match viewer.page_named(typed) {
        Some(path) => !viewer.lacks(&path).await,
        None => false,
    };
    if typed.contains(['/', '#']) || is_a_page().await {
        return Ok(place(typed));
    }
    let symbols = viewer
        .symbols()
        .await
        .map_err(|why| format!("there is no such page, and no symbol can be looked up: {why}"))?;
    let is_the_end = |symbol: &&Symbol| {
        symbol
            .name
            .strip_suffix(typed)
            .is_some_and(|start| start.ends_with(['.', ':']))
    };
    let exact = symbols.iter().find(|symbol| symbol.name == typed);
    match &exact.map_or_else(
        || symbols.iter().filter(is_the_end).collect(),
        |symbol| vec![symbol],
    )[..]
    {
        [only] => Ok(place(&only.address)),
        [] => match nearest(typed, symbols.iter().map(|symbol| symbol.name.as_str())) {
            // A name that is not close to any symbol was more likely meant for a page.
            Some(name) if strsim::normalized_damerau_levenshtein(typed, name) >= 0.5 => {
                Err(format!(
                    "there is no such page or symbol; the nearest symbol is {}",
                    quote(name)
                ))
            }
            _ => Ok(place(typed)),
        },
        several => Err(format!(
            "several symbols have that name; give one of {}",
            some_of(several.iter().map(|symbol| quote(&symbol.name)), 8)
        )),
    }
}

fn no_such_section(path: &str, id: &str, ids: &[String]) -> String {
    let hint = nearest(id, ids.iter().map(String::as_str))
        .map(|id| format!("; the nearest is {}", quote(format!("#{id}"))));
    format!(
        "the content of {} has no {}{}",
        quote(path),
        quote(format!("#{id}")),
        hint.unwrap_or_default()
    )
}

async fn no_such_page(scanner: &Scanner, job: Job, typed: &str, why: &str) -> anyhow::Error {
    let max_pages = job.directory.is_none().then_some(PAGES_SEARCHED);
    let site_crawl = scanner
        .begin(Job { max_pages, ..job })
        .await
        .ok()
        .and_then(|underway| underway.site_crawl.ok());
    let known = site_crawl
        .map(|site_crawl| site_crawl.working_pages())
        .unwrap_or_default();
    let path = url::Url::parse(typed).map_or_else(
        |_| format!("/{}", typed.trim_start_matches('/')),
        |url| url.path().to_owned(),
    );
    // A page's own name says more than the folders above it.
    let namesakes: Vec<&str> = known
        .iter()
        .map(String::as_str)
        .filter(|page| last_segment(page).eq_ignore_ascii_case(last_segment(&path)))
        .collect();
    let likeliest =
        nearest(&path, namesakes).or_else(|| nearest(&path, known.iter().map(String::as_str)));
    let hint = likeliest
        .map(|page| format!("; the nearest is {}", quote(page)))
        .unwrap_or_default();
    anyhow!("there is no such page: {why}{hint}")
}
