//! Which addresses a site keeps from agents. Their text must not turn up in a file that is open.

use url::Url;

use crate::collect::{Evidence, USUAL_BUNDLE};
use crate::fetch::Directory;
use crate::hosts::Asked;
use crate::web::robots_rules::AgentRules;

pub struct Openness<'a> {
    evidence: &'a Evidence,
    directory: &'a Directory,
    /// The rules for every crawler, and for each agent that may read the site at all.
    crawlers: Vec<AgentRules>,
}

impl<'a> Openness<'a> {
    pub fn of(evidence: &'a Evidence, directory: &'a Directory) -> Self {
        let groups = evidence.robots_groups().unwrap_or_default();
        let of_agents = evidence
            .wanted
            .agents
            .agents()
            .into_iter()
            .map(|(token, _)| AgentRules::new(groups, token));
        let let_in =
            of_agents.filter(|rules| rules.named && rules.allows(evidence.root.head.url.path()));
        Self {
            evidence,
            directory,
            crawlers: let_in.chain([AgentRules::new(groups, "*")]).collect(),
        }
    }

    pub fn allows(&self, url: &Url) -> bool {
        let scope = &self.evidence.scope;
        let path = scope.page_at(url).unwrap_or_default();
        // A password for the whole site guards the new files as well.
        let has_its_own_password = self
            .password(&path)
            .is_some_and(|own| Some(own) != self.password(USUAL_BUNDLE));
        self.crawlers.iter().all(|rules| rules.allows(url.path()))
            && !self.evidence.wanted.agents.closes(&path)
            && !has_its_own_password
    }

    /// Netlify takes it from this line of `_headers`.
    fn password(&self, path: &str) -> Option<reqwest::header::HeaderValue> {
        let scope = &self.evidence.scope;
        let sent = scope.with_path(path);
        self.directory
            .hosting
            .server
            .headers(&Asked::on(&scope.base, sent.path()), "")
            .remove("basic-auth")
    }
}
