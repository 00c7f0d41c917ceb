//! The policy that `init` writes. It requires what passes today for the site as a whole, and leaves single pages and
//! operations to the baseline, which can tell a loss from a new page that lacks something.
//!
//! It sets no minimum score or level. The required checks imply one, and a harmless new page could lower it.

use super::drafted;
use crate::checks::action::calls::CALLS;
use crate::expectations::requests::Call;
use crate::hosts::Host;
use crate::snapshot::{Basis, CheckResult, Kind, Outcome, Scope, Snapshot, Standing, SubjectKind};
use crate::util::text::count;
use crate::web::agents::Purpose;

/// These judge pages too, but only by what the site's own files say of them.
const OF_THE_WHOLE_SITE: [&str; 2] = ["crawl/agents", "crawl/sitemap"];
/// Having nothing left for these to judge is no fault, and `require` would make it one.
const MAY_COME_AND_GO: [&str; 5] = [
    "content/drift",
    "content/symbols",
    "crawl/trees",
    "crawl/redirects",
    "page/forms",
];
const IDS_ON_A_LINE: usize = 4;

pub struct Starter {
    pub text: String,
    /// What is suspect about the site as it is.
    pub warnings: Vec<String>,
}

fn literal(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// What a draft holds besides what the scan shows.
pub struct Choices<'a> {
    pub host: Option<&'a dyn Host>,
    pub max_pages: Option<usize>,
    pub with_agents: bool,
    /// Those that work today.
    pub calls: Vec<Call>,
}

pub fn starter(target: &Snapshot, choices: &Choices) -> Starter {
    let Choices {
        host: static_host,
        max_pages,
        with_agents,
        ref calls,
    } = *choices;
    let production = target.site.production_url.as_ref().or(target
        .site
        .base
        .as_ref()
        .filter(|_| is_public_production(target)));
    let host = production.and_then(|url| url::Url::parse(url).ok()?.host_str().map(str::to_owned));
    let mut lines = vec![
        "# What this site must keep. `readygate explain ID` describes a check.".to_owned(),
        "version = 1".into(),

        format!("name = {}", literal(host.as_deref().unwrap_or("site"))),
        "\n[site]".into(),
        match production {
            Some(url) => format!("production_url = {}", literal(url)),
            None => "# production_url = \"https://example.com\"   # maps production's URLs onto previews".into(),
        },
    ];
    lines.extend(static_host.map(|host| format!("host = {}", literal(host.id()))));
    lines.extend(max_pages.map(|pages| {
        format!(
            "max_pages = {}",
            if pages == usize::MAX {
                literal("all")
            } else {
                pages.to_string()
            }
        )
    }));
    lines.extend(gate(target, !calls.is_empty()));
    lines.extend(agents(target).into_iter().filter(|_| with_agents));
    lines.extend(drafted::calls(calls));
    lines.extend(drafted::action(target));
    Starter {
        text: lines.join("\n") + "\n",
        warnings: warnings(target),
    }
}

fn gate(target: &Snapshot, has_calls: bool) -> Vec<String> {
    let mut lines = vec!["\n[gate]\n# These pass today for the site as a whole. `--baseline` guards each page.\nrequire = [".to_owned()];
    let locked: Vec<&CheckResult> = target
        .checks
        .iter()
        .filter(|check| is_lockable(check))
        .collect();
    for checks in locked
        .chunk_by(|a, b| a.group() == b.group())
        .flat_map(|group| group.chunks(IDS_ON_A_LINE))
    {
        lines.push(format!(
            "  {},",
            checks
                .iter()
                .map(|check| literal(&check.id))
                .collect::<Vec<_>>()
                .join(", ")
        ));
    }
    lines.extend(has_calls.then(|| format!("  {},", literal(CALLS.id))));
    lines.push("]".into());
    // A third leaves room to delete a section, and still catches a build that wrote only the root.
    let pages = target.html_pages().count();
    if pages > 2 {
        lines.push(format!(
            "min_pages = {}   # {} read; far fewer means a broken build",
            (pages / 3).max(2),
            count(pages, "page")
        ));
    }
    lines
}

fn agents(target: &Snapshot) -> Vec<String> {
    let purposes = |allowed: bool| -> Vec<String> {
        let is_uniform = |purpose: &&Purpose| {
            target
                .agents
                .iter()
                .filter(|agent| agent.purpose == **purpose)
                .all(|agent| agent.allowed == allowed)
        };
        Purpose::NAMED
            .iter()
            .filter(is_uniform)
            .map(|purpose| literal(purpose.name()))
            .collect()
    };
    let (allow, block) = (purposes(true), purposes(false));
    if target.agents.is_empty() || allow.is_empty() {
        return Vec::new();
    }
    // Shutting out training is a common choice. Shutting out the rest is more often a slip, and is not locked in.
    let block = (block == [literal("training")]).then(|| format!("block = [{}]", block.join(", ")));
    [format!("\n[agents]\nallow = [{}]", allow.join(", "))]
        .into_iter()
        .chain(block)
        .collect()
}

fn is_public_production(target: &Snapshot) -> bool {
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
    let judges_operations = check.basis == Some(Basis::Declared)
        || check
            .coverage
            .others
            .iter()
            .any(|subject| subject.kind == SubjectKind::Operation);
    let is_site_wide =
        check.scope == Scope::Site && !judges_operations && !MAY_COME_AND_GO.contains(&&*check.id)
            || OF_THE_WHOLE_SITE.contains(&&*check.id);
    check.outcome == Outcome::Pass
        && check.standing != Standing::Heuristic
        && is_site_wide
        && !needs_flags
}

fn warnings(target: &Snapshot) -> Vec<String> {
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
    let unknown = target
        .checks
        .iter()
        .filter(|check| check.outcome == Outcome::Unknown)
        .count();
    let suspicions = [
        (
            answering().count() > 0 && answering().all(|agent| !agent.allowed),
            "robots.txt shuts every search and user agent out. The policy does not lock that in, and does not flag it.".into(),
        ),
        (is("crawl/indexable", Outcome::Fail), "Pages that should be found say `noindex`. The policy passes all the same.".into()),
        (is("crawl/content", Outcome::Fail), "Pages are empty without JavaScript, so agents see little of this site. The policy passes all the same.".into()),
        (target.html_pages().count() == 1, "Only one page was found. Check that the target is the whole site.".into()),
        (is("crawl/not-found", Outcome::Warn), "A made-up path does not answer 404, so a missing page may go unnoticed.".into()),
        (unknown > 0, format!("{} could not be measured, and are left out.", count(unknown, "check"))),
    ];
    suspicions
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, warning)| warning)
        .collect()
}
