//! Which pages are known to be open to all. No text of any other may turn up in a file that `fix` writes.

use anyhow::{Result, bail};

use super::addresses::Addresses;
use super::site::decoded;
use crate::crawl::Evidence;
use crate::expectations::PathPattern;
use crate::web::robots_rules::AgentRules;

pub struct Openness<'a> {
    evidence: &'a Evidence,
    addresses: &'a Addresses,
    /// The rules for every crawler, and for each agent that may read the site at all.
    crawlers: Vec<AgentRules>,
}

impl<'a> Openness<'a> {
    pub fn of(evidence: &'a Evidence, addresses: &'a Addresses) -> Result<Self> {
        if let (Some(guard), None) = (
            addresses.guards.of_the_site.first(),
            &evidence.wanted.public,
        ) {
            bail!(
                "{} stands in front of the site, and which pages it closes cannot be read, so nothing was written; \
                 say which are open to all under `[fix]` in readygate.toml, such as `public = [\"/\", \"/docs/**\"]`, or `[\"/**\"]` if all are",
                guard.file.display()
            );
        }
        let groups = evidence.robots_groups().unwrap_or_default();
        let of_agents = evidence
            .wanted
            .agents
            .agents()
            .into_iter()
            .map(|(token, _)| AgentRules::new(groups, token));
        let let_in =
            of_agents.filter(|rules| rules.named && rules.allows(evidence.root.head.url.path()));
        Ok(Self {
            evidence,
            addresses,
            crawlers: let_in.chain([AgentRules::new(groups, "*")]).collect(),
        })
    }

    /// For the page at a path, with the file that answers it.
    pub fn is_open(&self, path: &str, file: &str) -> bool {
        let public = self.evidence.wanted.public.as_deref();
        public.is_none_or(|public| public.iter().any(|pattern| pattern.matches(path)))
            && !self.needs_credentials(path, file)
            && self.may_be_crawled(path)
            && self.may_be_crawled(file)
    }

    pub fn needs_credentials(&self, path: &str, file: &str) -> bool {
        let mut guards = self.addresses.guards.of_paths.iter();
        guards.any(|guard| guard.covers(&decoded(path), file)) && !self.is_named_as_public(path)
            || self.addresses.asks_for_credentials(path)
            || path != file && self.addresses.asks_for_credentials(file)
    }

    /// A glob that takes in the whole site says nothing of a folder that has code of its own in front.
    pub fn is_named_as_public(&self, path: &str) -> bool {
        let names_it = |pattern: &PathPattern| {
            pattern.matches(path) && (pattern.is_plain() || !pattern.matches("/"))
        };
        self.evidence.wanted.public.iter().flatten().any(names_it)
    }

    pub fn may_be_crawled(&self, path: &str) -> bool {
        let url = self.evidence.scope.url_of(path);
        self.crawlers.iter().all(|rules| rules.allows(url.path()))
            && !self.evidence.wanted.agents.closes(path)
    }
}
