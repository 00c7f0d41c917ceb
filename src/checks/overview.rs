//! What a report says of a site besides its checks: its pages, its agents and what the scan covered.

use std::collections::HashSet;

use url::Url;

use super::transport::cache_status_headers;
use crate::contract;
use crate::crawl::{
    Content, Evidence, Fetched, Missing, Negotiation, Page, State, Unread, Visit, bare_host,
};
use crate::parse::html::Selector;
use crate::snapshot::{self, Access, AgentAccess, AgentFile, PageKind, Redirect, Site, Snapshot};
use crate::util::text::{excerpt, quote};
use crate::web::page_path::{extension, key};
use crate::web::robots_rules::AgentRules;

pub fn describe_site(evidence: &Evidence, access: &Access, target: &mut Snapshot) {
    target.site = Site {
        is_a_description: false,
        base: Some(evidence.scope.base.to_string()),
        root: evidence.root.path.clone(),
        production_url: evidence.scope.production.as_ref().map(ToString::to_string),
        host: evidence.host.map(|host| host.name.to_owned()),
        crawl_complete: evidence.crawl.complete,
        unsampled_pages: evidence.crawl.unsampled,
        sitemap_urls: evidence
            .sitemaps
            .all_read()
            .then_some(evidence.sitemaps.pages),
        robots: evidence.robots_groups().map(<[_]>::to_vec),
        robots_unread: robots_unread(evidence),
        beyond_horizon: evidence.crawl.beyond_horizon.clone(),
        access: access.clone(),
        production_is_inferred: evidence.scope.inferred,
        unlisted: (evidence.sitemaps.listed > 0).then(|| evidence.crawl.unlisted.clone()),
        gone: evidence.crawl.gone.clone(),
        redirects: evidence
            .crawl
            .redirects
            .iter()
            .filter_map(|(from, visit)| describe_redirect(from, visit))
            .collect(),
        agent_files: agent_files(evidence),
        trees: super::crawl::trees::describe(evidence),
        symbols: super::content::symbols::describe(evidence),
        inventories: evidence
            .inventories
            .iter()
            .filter(|file| file.found().is_some())
            .map(|file| evidence.name_of(&file.url))
            .collect(),
        copies: super::content::drift::describe(evidence),
        generator: evidence.root_facts().marks.generator,
        bundles: evidence
            .llms
            .bundles
            .iter()
            .filter_map(|file| {
                Some(snapshot::Bundle {
                    path: evidence.name_of(&file.url),
                    characters: file.found()?.characters,
                })
            })
            .collect(),
        apis: evidence
            .apis
            .iter()
            .filter_map(|file| {
                Some(contract::Api {
                    file: evidence.name_of(&file.fetched.url),
                    ..file.fetched.found()?.contract.clone()
                })
            })
            .collect(),
        mcp_servers: evidence
            .mcp
            .endpoints
            .iter()
            .map(|endpoint| endpoint.server.clone())
            .collect(),
        forms: super::page::forms::of_site(evidence),
        reading: evidence
            .wanted
            .selectors
            .iter()
            .map(Selector::setting)
            .collect(),
        headers_in_code: evidence
            .directory
            .iter()
            .flat_map(|directory| directory.headers_in_code.clone())
            .collect(),
        has_functions: evidence
            .directory
            .as_ref()
            .is_some_and(|directory| directory.has_functions),
    };
    target.cut_short.clone_from(&evidence.crawl.cut_short);
    target.notes.extend(evidence.notes.iter().cloned());
    target
        .notes
        .extend(super::crawl::trees::note_on_stray_files(evidence));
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
    run.probes_skipped.clone_from(&evidence.probes_skipped);
    run.cache_status = cache_status_headers(head)
        .chain(["age"])
        .filter_map(|name| Some(format!("{name}: {}", quote(head.header(name)?))))
        .collect();
    for played in evidence.actions.iter().flatten().flatten() {
        run.exchanges.extend(played.exchanges.iter().cloned());
        run.not_undone.extend(played.not_undone.iter().cloned());
    }
}

fn describe_redirect(from: &str, visit: &Visit) -> Option<Redirect> {
    let to = visit.redirected_to.clone().unwrap_or_default();
    visit.redirects().then(|| Redirect {
        from: from.to_owned(),
        to,
        works: matches!(visit.content, Content::Redirect),
    })
}

fn agent_files(evidence: &Evidence) -> Vec<AgentFile> {
    fn found<T>(evidence: &Evidence, file: &Fetched<T>) -> Option<AgentFile> {
        file.found()?;
        Some(AgentFile {
            path: evidence.scope.page_at(&file.url)?,
            any_origin: file.any_origin,
        })
    }
    let files = &evidence.files;
    let markdown = files
        .markdown_links
        .iter()
        .map(|link| &link.target)
        .chain(&files.markdown_guesses);
    let mut all: Vec<AgentFile> = [
        found(evidence, &files.llms_txt),
        found(evidence, &files.catalog),
    ]
    .into_iter()
    .flatten()
    .collect();
    all.extend(markdown.filter_map(|file| found(evidence, file)));
    all.extend(
        evidence
            .llms
            .indexes
            .iter()
            .filter_map(|file| found(evidence, file)),
    );
    all.extend(
        evidence
            .llms
            .bundles
            .iter()
            .filter_map(|file| found(evidence, file)),
    );
    all.extend(
        evidence
            .apis
            .iter()
            .filter_map(|api| found(evidence, &api.fetched)),
    );
    all.extend(
        evidence
            .manifests
            .iter()
            .filter_map(|manifest| found(evidence, &manifest.fetched)),
    );

    // A page's mirror is recorded with it. llms.txt may list other Markdown, and that of pages which were not read.
    let mirrors: HashSet<&Url> = evidence
        .crawl
        .pages
        .iter()
        .filter_map(|page| Some(&page.visit.facts()?.mirror.as_ref()?.file.url))
        .collect();
    let listed = evidence
        .llms_links
        .asked
        .iter()
        .filter(|link| !mirrors.contains(&link.url));
    all.extend(
        listed
            .filter_map(|link| found(evidence, link))
            .filter(|file| ["md", "mdx", "txt"].contains(&&*extension(&file.path))),
    );
    let mut paths = HashSet::new();
    all.retain(|file| paths.insert(file.path.clone()));
    all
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

fn describe_page(evidence: &Evidence, page: &Page) -> snapshot::Page {
    let facts = evidence.facts_of(page);
    let size = match page.visit.content {
        Content::Unlinked(size) => size,
        _ => facts.map(|facts| facts.content).unwrap_or_default(),
    };
    let canonical = facts.and_then(|facts| evidence.scope.page_at(&facts.canonicals.first()?.url));
    snapshot::Page {
        path: page.path.clone(),
        kind: match page.visit.content {
            Content::Html(_) if facts.is_some() => PageKind::Html,
            Content::Html(_) | Content::Broken(_) => PageKind::Broken,
            Content::Unlinked(_) => PageKind::Unlinked,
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
        is_stub: page.visit.via_stub,
        words: size.words,
        characters: size.characters,
        types: facts
            .iter()
            .flat_map(|facts| &facts.json_ld.types)
            .map(|name| excerpt(name, 100))
            .collect(),
        extra: page.extra,
        file: page
            .visit
            .file
            .as_ref()
            .map(|file| file.to_string_lossy().into_owned()),
        marks: facts
            .map(|facts| facts.marks.stored.clone())
            .unwrap_or_default(),
        text: Default::default(),
        main_types: facts
            .iter()
            .flat_map(|facts| &facts.json_ld.main_types)
            .map(|name| excerpt(name, 100))
            .collect(),
        noindex: facts.is_some_and(|facts| facts.meta_noindex.is_some())
            && evidence.root_facts().meta_noindex.is_none(),
        names_translations: facts.is_some_and(|facts| !facts.translations.is_empty()),
        is_a_copy: canonical.is_some_and(|canonical| key(&canonical) != key(&page.path)),
        canonical_host: facts
            .and_then(|facts| facts.canonicals.first())
            .filter(|canonical| evidence.scope.locate(&canonical.url).is_none())
            .and_then(|canonical| Some(bare_host(&canonical.url)?.to_owned())),
        needs_password: evidence.directory.is_some()
            && facts.is_some_and(|facts| facts.has_password_rule),
        mentioned: page.mentioned,
        is_unlinked: page.linked_from.is_none(),
        in_unlinked_tree: page.in_unlinked_tree,
        content_base: None,
        parse_result: page.visit.parse_result,
        is_changed: page.is_changed,
        mirror: facts
            .and_then(|facts| Some(&facts.mirror.as_ref()?.file))
            .filter(|mirror| mirror.found().is_some())
            .map(|mirror| evidence.name_of(&mirror.url)),
        negotiates: facts.is_some_and(|facts| matches!(facts.negotiation, Negotiation::Offered(_))),
        content: facts.map(|facts| facts.text.clone()),
        unread: match &page.visit.content {
            Content::Unknown(Unread::Passing(why)) => Some(why.clone()),
            _ => None,
        },
    }
}
