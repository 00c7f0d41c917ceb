//! What a report says of a site besides its checks: its pages, its agents and what the scan covered.

use super::transport::cache_status_headers;
use crate::collect::{Content, Evidence, Missing, Page, State, Unread};
use crate::report::{self, Access, AgentAccess, PageKind, Site, Target};
use crate::text::{excerpt, quote};
use crate::web::robots_rules::AgentRules;

pub fn describe_site(evidence: &Evidence, access: &Access, target: &mut Target) {
    target.site = Site {
        base: Some(evidence.scope.base.to_string()),
        root: evidence.root.path.clone(),
        production_url: evidence.scope.production.as_ref().map(ToString::to_string),
        host: evidence.host.map(|host| host.name().to_owned()),
        crawl_complete: evidence.crawl.complete,
        unsampled_pages: evidence.crawl.unsampled,
        sitemap_urls: evidence
            .sitemaps
            .all_read()
            .then_some(evidence.sitemaps.listed),
        robots: evidence.robots_groups().map(<[_]>::to_vec),
        robots_unread: robots_unread(evidence),
        beyond_horizon: evidence.crawl.beyond_horizon.clone(),
        access: access.clone(),
    };
    target.cut_short.clone_from(&evidence.crawl.cut_short);
    target.notes.extend(evidence.notes.iter().cloned());
    target.agents = agent_access(evidence);
    target.pages = evidence
        .crawl
        .pages
        .iter()
        .map(|page| describe_page(evidence, page))
        .collect();
    target.discovered.clone_from(&evidence.crawl.discovered);

    let (head, run) = (&evidence.root.head, &mut target.run);
    run.ttfb_ms = u64::try_from(head.ttfb.as_millis())
        .ok()
        .filter(|_| evidence.directory.is_none());
    run.cache_status = cache_status_headers(head)
        .chain(["age"])
        .filter_map(|name| Some(format!("{name}: {}", quote(head.header(name)?))))
        .collect();
    for played in evidence.actions.iter().flatten().flatten() {
        run.exchanges.extend(played.exchanges.iter().cloned());
        run.not_undone.extend(played.not_undone.iter().cloned());
    }
}

fn robots_unread(evidence: &Evidence) -> Option<String> {
    let is_unread = matches!(
        evidence.robots.state,
        State::Unknown(_) | State::Missing(Missing::Status(500..))
    );
    is_unread.then(|| format!("{}.", evidence.robots.describe(&evidence.scope)))
}

pub fn agent_access(evidence: &Evidence) -> Vec<AgentAccess> {
    let Some(groups) = evidence.robots_groups() else {
        return Vec::new();
    };
    let access = |(token, purpose): (&str, _)| {
        let rules = AgentRules::new(groups, token);
        let rule = rules.deciding(evidence.root.head.url.path());
        let (line, text) = rule
            .map(|rule| (rule.line, excerpt(&rule.text(), 200)))
            .unzip();
        AgentAccess {
            agent: token.to_owned(),
            purpose,
            allowed: rule.is_none_or(|rule| rule.allow),
            line,
            rule: text,
        }
    };
    evidence
        .wanted
        .agents
        .agents()
        .into_iter()
        .map(access)
        .collect()
}

fn describe_page(evidence: &Evidence, page: &Page) -> report::Page {
    let facts = evidence.facts_of(page);
    let size = facts.map(|facts| facts.content).unwrap_or_default();
    report::Page {
        path: page.path.clone(),
        kind: match page.visit.content {
            Content::Html(_) if facts.is_some() => PageKind::Html,
            Content::Html(_) | Content::Broken(_) => PageKind::Broken,
            Content::File => PageKind::File,
            Content::Redirect => PageKind::Redirect,
            Content::Login => PageKind::Login,
            Content::Unknown(_) => PageKind::Unknown,
        },
        status: page.visit.status,
        redirects_to: page
            .visit
            .redirected_to
            .clone()
            .filter(|_| matches!(page.visit.content, Content::Redirect)),
        words: size.words,
        characters: size.characters,
        types: facts
            .iter()
            .flat_map(|facts| &facts.json_ld.types)
            .take(100)
            .map(|name| excerpt(name, 100))
            .collect(),
        extra: page.extra,
        file: page
            .visit
            .file
            .as_ref()
            .map(|file| file.to_string_lossy().into_owned()),
        source: evidence.source_of(&page.path),
        mirror: facts
            .and_then(|facts| facts.mirror.as_ref())
            .filter(|mirror| mirror.found().is_some())
            .map(|mirror| evidence.name_of(&mirror.url)),
        unread: match &page.visit.content {
            Content::Unknown(Unread::Passing(why)) => Some(why.clone()),
            _ => None,
        },
    }
}
