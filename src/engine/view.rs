//! The work behind `view`: one page of a site, and perhaps of a baseline, as an agent gets it.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use super::baseline::{Baseline, Source};
use super::scanner::{Job, Scanner};
use super::targets::Address;
use super::{Fetching, PolicyFiles, policy};
use crate::collect::{NoView, View};
use crate::fetch::SecretHeader;
use crate::text::{Voice, nearest, quote};
use crate::web::page_path::last_segment;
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
    let scanner = Scanner {
        settings: viewing.fetching.clone(),
        on_progress: Arc::new(|_, _| {}),
        policy: viewing.policy.file.clone(),
        changed: Default::default(),
    };
    let address = Address::parse(&viewing.target)?;
    let job = scanner.job(address.name(), address, wanted, None, Path::new(""))?;
    let baseline = match &viewing.baseline {
        Some(typed) => Some(baseline_job(typed, &scanner, &job, &viewing.baseline_headers).await?),
        None => None,
    };
    let now = view_of(&scanner, &job, &viewing, "site").await?;
    let before = match &baseline {
        Some(baseline) => Some(view_of(&scanner, baseline, &viewing, "baseline").await?),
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

async fn baseline_job(
    typed: &str,
    scanner: &Scanner,
    job: &Job,
    headers: &[SecretHeader],
) -> Result<Job> {
    let source = Source::open(typed)?;
    if let Source::Live(_) = source
        && let Some(Baseline::Live(baseline)) = source.for_job(scanner, job, None, headers).await?
    {
        return Ok(*baseline);
    }
    bail!(
        "a saved report does not hold the text of pages; give the baseline's URL or its built directory"
    )
}

/// Inside, the view or why the page is absent.
async fn view_of(
    scanner: &Scanner,
    job: &Job,
    viewing: &Viewing,
    role: &str,
) -> Result<Result<View, String>> {
    let (viewer, secrets) = scanner.viewer(job).await?;
    let redacted = |message: String| secrets.removed_from_text(message, Voice::Ours);
    let viewer = viewer.map_err(|unseen| {
        Unseen(redacted(format!(
            "the {role} was not observed ({}): {}",
            unseen.reason, unseen.detail
        )))
    })?;
    let Some(path) = viewer.page_named(&viewing.page) else {
        return Ok(Err(format!("that address is not on the {role}")));
    };
    match viewer.view(&path, viewing.reader).await {
        Ok(view) => Ok(Ok(View {
            markdown: secrets.removed_from_text(view.markdown, Voice::Site),
            ..view
        })),
        Err(NoView::Absent(why)) => Ok(Err(redacted(why))),
        Err(NoView::Unread(why)) => Err(Unseen(redacted(format!("on the {role}, {why}"))).into()),
    }
}

async fn no_such_page(scanner: &Scanner, job: Job, typed: &str, why: &str) -> anyhow::Error {
    let max_pages = job.directory.is_none().then_some(PAGES_SEARCHED);
    let survey = scanner
        .begin(Job { max_pages, ..job })
        .await
        .ok()
        .and_then(|underway| underway.survey.ok());
    let known = survey
        .map(|survey| survey.working_pages())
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
