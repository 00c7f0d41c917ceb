//! robots.txt. It allows and refuses only what `[agents]` does, and no rule is added to the owner's own.

use anyhow::Result;
use url::Url;

use super::plan::{Kind, Plan};
use super::site::Site;
use crate::expectations::AgentWishes;
use crate::hosts::Route;
use crate::parse::robots;
use crate::web::agents::Purpose;
use crate::web::robots_rules::normalise;

pub const FILE: &str = "/robots.txt";
const EVERYONE: &str = "User-agent: *";
const SIGNALS: [(&str, Purpose); 3] = [
    ("search", Purpose::Search),
    ("ai-input", Purpose::User),
    ("ai-train", Purpose::Training),
];

pub fn add(plan: &mut Plan, site: &Site, sitemap: Option<&Url>) -> Result<()> {
    if site.scope.shares_its_origin() {
        plan.notes.push("No robots.txt is written: crawlers read it only at the top of the host, and this site lies below that.".into());
        return Ok(());
    }

    let is_served_otherwise = match plan.directory.has(FILE) {
        true => plan.directory.route(&site.scope.base, FILE) != Route::File(FILE.into(), 200),
        false => site.addresses.is_answered(FILE),
    };
    if is_served_otherwise {
        plan.claimed.push(FILE.into());
        return Ok(());
    }
    let Some(old) = plan.lines_of(FILE)? else {
        return Ok(());
    };
    let wishes = &site.wanted.agents;
    let signal = signal(wishes).filter(|_| !site.has_signals);
    let mut paragraphs = match (plan.directory.has(FILE), signal) {
        (false, signal) => groups(wishes, signal),
        (true, Some(signal)) => vec![vec![EVERYONE.into(), signal]],
        (true, None) => Vec::new(),
    };
    let named = robots::parse(&old.0, false).sitemaps;
    let sitemap = sitemap.filter(|url| {
        !named.iter().any(|named| {
            site.scope
                .base
                .join(named)
                .is_ok_and(|named| named == **url)
        })
    });
    paragraphs.extend(sitemap.map(|url| vec![format!("Sitemap: {url}")]));
    if !paragraphs.is_empty() {
        plan.insert(
            Kind::Robots,
            FILE,
            vec![old.paragraph(&paragraphs.join(&String::new()))],
        );
    }
    Ok(())
}

/// Whether it is what `add` writes with no wishes.
pub fn has_its_form(text: &str) -> bool {
    let rest = text.strip_prefix(&format!("{EVERYONE}\nAllow: /\n\nSitemap: "));
    rest.is_some_and(|address| address.lines().count() == 1)
}

fn signal(wishes: &AgentWishes) -> Option<String> {
    let statement = |(name, purpose): (&str, Purpose)| {
        let is_allowed = wishes.wants_allowed(purpose.name(), purpose)?;
        Some(format!("{name}={}", if is_allowed { "yes" } else { "no" }))
    };
    let statements: Vec<String> = SIGNALS.into_iter().filter_map(statement).collect();
    (!statements.is_empty()).then(|| format!("Content-Signal: {}", statements.join(", ")))
}

/// With no wishes, they say what having no file says.
fn groups(wishes: &AgentWishes, signal: Option<String>) -> Vec<Vec<String>> {
    let closed = wishes
        .closed
        .iter()
        .map(|path| format!("Disallow: {}", normalise(path.as_bytes())));
    let rules = if wishes.closed.is_empty() {
        vec!["Allow: /".to_owned()]
    } else {
        closed.collect()
    };
    let for_everyone = [EVERYONE.to_owned()]
        .into_iter()
        .chain(signal)
        .chain(rules)
        .collect();

    let agents = wishes.agents().into_iter();
    let blocked =
        agents.filter(|(token, purpose)| wishes.wants_allowed(token, *purpose) == Some(false));
    let mut for_blocked: Vec<String> = blocked
        .map(|(token, _)| format!("User-agent: {token}"))
        .collect();
    if for_blocked.is_empty() {
        return vec![for_everyone];
    }
    for_blocked.push("Disallow: /".into());
    vec![for_everyone, for_blocked]
}
