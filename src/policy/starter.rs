//! The policy that `init` writes: it passes today, and locks in what passes.
//!
//! It sets no minimum score. The required checks imply one, and a waiver or a deferred check would break it.

use crate::report::{Basis, CheckResult, Kind, Outcome, Scope, Standing, Target};
use crate::text::count;
use crate::web::agents::Purpose;

/// These warn on ordinary new content, so a baseline is the better guard for them.
const TOO_STRICT: &[&str] = &["page/freshness", "crawl/orphans"];

pub struct Starter {
    pub text: String,
    /// What is suspect about the site as it is.
    pub warnings: Vec<String>,
}

fn literal(text: &str) -> String {
    toml::Value::from(text).to_string()
}

pub fn starter(target: &Target, max_pages: Option<usize>, with_agents: bool) -> Starter {
    let production = target.site.production_url.as_ref().or(target
        .site
        .base
        .as_ref()
        .filter(|_| is_public_production(target)));
    let host = production.and_then(|url| url::Url::parse(url).ok()?.host_str().map(str::to_owned));
    let mut text = String::from(
        "# What this site must keep. `readygate explain ID` describes a check.\nversion = 1\n",
    );
    let mut line = |line: String| text.extend([line.as_str(), "\n"]);
    line(format!(
        "name = {}",
        literal(host.as_deref().unwrap_or("site"))
    ));
    line("\n[site]".into());
    line(
        production.map_or(
            "# production_url = \"https://example.com\"   # maps production's URLs onto previews"
                .into(),
            |url| format!("production_url = {}", literal(url)),
        ),
    );
    max_pages.into_iter().for_each(|pages| {
        line(format!(
            "max_pages = {}",
            if pages == usize::MAX {
                literal("all")
            } else {
                pages.to_string()
            }
        ))
    });

    let locked: Vec<&CheckResult> = target
        .checks
        .iter()
        .filter(|check| is_lockable(check))
        .collect();
    line("\n[gate]\n# These pass today. Add others as you fix them.\nrequire = [".into());
    for group in locked
        .chunk_by(|a, b| a.group() == b.group())
        .flat_map(|group| group.chunks(4))
    {
        line(format!(
            "  {},",
            group
                .iter()
                .map(|check| literal(&check.id))
                .collect::<Vec<_>>()
                .join(", ")
        ));
    }
    line("]".into());
    target
        .level
        .filter(|&level| level > 0)
        .into_iter()
        .for_each(|level| line(format!("min_level = {}", level.min(2))));
    let pages = target.html_pages().count();
    if pages > 1 {
        line(format!(
            "min_pages = {}   # {} read; far fewer means a broken build",
            pages.div_ceil(2).max(2),
            count(pages, "page")
        ));
    }

    let purposes = |allowed: bool| -> Vec<String> {
        let is_uniform = |purpose: &Purpose| {
            !target.agents.is_empty()
                && target
                    .agents
                    .iter()
                    .filter(|agent| agent.purpose == *purpose)
                    .all(|agent| agent.allowed == allowed)
        };
        Purpose::NAMED
            .iter()
            .filter(|purpose| is_uniform(purpose))
            .map(|purpose| literal(purpose.name()))
            .collect()
    };
    let (allow, block) = (purposes(true), purposes(false));
    if with_agents && !allow.is_empty() {
        line(format!("\n[agents]\nallow = [{}]", allow.join(", ")));
        if block == [literal("training")] {
            line(format!("block = [{}]", block.join(", ")));
        }
    }
    Starter {
        text,
        warnings: warnings(target),
    }
}

fn is_public_production(target: &Target) -> bool {
    let base = target
        .site
        .base
        .as_ref()
        .and_then(|base| url::Url::parse(base).ok());
    target.kind == Kind::Production
        && base.is_some_and(|base| !crate::web::address::names_private_host(&base))
}

fn is_lockable(check: &CheckResult) -> bool {
    let needs_flags = check.basis == Some(Basis::Verified) || check.from_policy;
    check.outcome == Outcome::Pass
        && check.standing != Standing::Heuristic
        && !needs_flags
        && !TOO_STRICT.contains(&&*check.id)
}

fn warnings(target: &Target) -> Vec<String> {
    let is = |id: &str, outcome: Outcome| {
        target
            .check(id)
            .is_some_and(|check| check.outcome == outcome)
    };
    let answering = || {
        target
            .agents
            .iter()
            .filter(|agent| agent.purpose != Purpose::Training)
    };
    let pages = target.html_pages().count();
    let unknown = target
        .checks
        .iter()
        .filter(|check| check.outcome == Outcome::Unknown)
        .count();
    let sampled = target.site.unsampled_pages > 0
        && target
            .checks
            .iter()
            .any(|check| check.scope != Scope::Site && is_lockable(check));
    let suspicions = [
        (
            answering().count() > 0 && answering().all(|agent| !agent.allowed),
            "robots.txt shuts every search and user agent out. The policy does not lock that in, and does not flag it.".into(),
        ),
        (is("crawl/indexable", Outcome::Fail), "Pages that should be found say `noindex`. The policy passes all the same.".into()),
        (
            is("crawl/content", Outcome::Fail),
            "Pages are empty without JavaScript, so agents see little of this site. The policy passes all the same.".into(),
        ),
        (pages == 1, "Only one page was found. Check that the target is the whole site.".into()),
        (is("crawl/not-found", Outcome::Warn), "A made-up path does not answer 404, so a missing page may go unnoticed.".into()),
        (unknown > 0, format!("{} could not be measured, and are left out.", count(unknown, "check"))),
        (
            sampled,
            format!(
                "Only {} of {} were read, so a required check may fail on another. `--max-pages all` reads them all.",
                count(pages, "page"),
                target.discovered.len()
            ),
        ),
    ];
    suspicions
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, warning)| warning)
        .collect()
}
