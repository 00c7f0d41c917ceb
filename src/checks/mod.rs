//! Pure functions from evidence to results, each beside its description.

mod action;
mod agents;
mod canonical;
mod content;
mod crawl;
mod discovery;
mod entity;
mod guidance;
mod judgement;
mod overview;
mod page;
mod protocol;
mod questions;
mod reproduce;
mod sitemap;
mod snippets;
mod transport;

pub use overview::describe_site;
pub use reproduce::Access;

use serde::Serialize;

use self::judgement::{Judgement, Seen};
use self::reproduce::Show;
use crate::collect::Evidence;
use crate::common::text::{count, quote};
use crate::report::{CheckResult, Finding, Location, Outcome, Scope, Standing, Target};

/// Every check, in the order in which reports list them.
pub const CHECKS: &[Check] = &[
    discovery::ROBOTS,
    discovery::DESCRIBED_BY,
    discovery::CATALOG_LINK,
    discovery::CATALOG,
    discovery::SERVICE_DOC,
    entity::JSON_LD,
    entity::CONTEXT,
    entity::TYPE,
    entity::SAME_AS,
    content::MARKDOWN,
    content::MARKDOWN_TYPE,
    content::MARKDOWN_LINK,
    content::LLMS_TXT,
    content::DENSITY,
    content::SIGNALS,
    content::NEGOTIATION,
    content::MIRRORS,
    transport::TLS,
    transport::CACHE_CONTROL,
    transport::EDGE_CACHE,
    transport::TTFB,
    transport::HTTP,
    crawl::STATUS,
    crawl::CONTENT,
    agents::AGENTS,
    crawl::INDEXABLE,
    sitemap::SITEMAP,
    crawl::ORPHANS,
    canonical::CANONICAL,
    crawl::NOT_FOUND,
    agents::AGENT_ACCESS,
    page::H1,
    page::HEADINGS,
    page::SUMMARY,
    page::TERMS,
    page::CLAIMS,
    page::STRUCTURED_DATA,
    page::FRESHNESS,
    questions::ANSWERS,
    questions::TEST_AGENT,
    action::INTERFACE,
    action::AUTH,
    action::CONFIRMATION,
    action::IDEMPOTENCY,
    action::ERRORS,
    action::AUDIT,
    action::UNDO,
    action::HANDOFF,
    protocol::MCP,
    protocol::A2A,
    protocol::SKILLS,
    protocol::AI_CATALOG,
    protocol::OAUTH,
    protocol::WEB_MCP,
    guidance::SCHEMAS,
    guidance::ROLE_PROMPTS,
    guidance::HIDDEN_INSTRUCTIONS,
];

#[derive(Serialize)]
pub struct Check {
    pub id: &'static str,
    pub title: &'static str,
    pub standing: Standing,
    pub scope: Scope,
    pub points: Option<u8>,
    pub bonus: Option<u8>,
    pub level: Option<u8>,
    /// What must hold.
    pub clause: &'static str,
    /// When each other outcome is given.
    pub outcomes: &'static str,
    pub citation: &'static str,
    pub remediation: &'static str,
    #[serde(skip)]
    from_policy: bool,
    #[serde(skip)]
    show: Show,
    #[serde(skip)]
    judge: fn(&Evidence) -> Judgement,
}

/// What a declaration leaves unsaid.
struct Usual;

impl Usual {
    const SITE: Check = Check {
        id: "",
        title: "",
        standing: Standing::Standard,
        scope: Scope::Site,
        points: None,
        bonus: None,
        level: None,
        clause: "",
        outcomes: "",
        citation: "",
        remediation: "",
        from_policy: false,
        show: Show::Status,
        judge: |_| Seen::skip("The check has no judge").into(),
    };
    const LEVEL_1: Check = Check {
        standing: Standing::Framework,
        scope: Scope::Pages,
        level: Some(1),
        ..Self::SITE
    };
    const LEVEL_2: Check = Check {
        level: Some(2),
        ..Self::LEVEL_1
    };
    const LEVEL_3: Check = Check {
        scope: Scope::Site,
        level: Some(3),
        ..Self::LEVEL_1
    };
}

pub fn find(id: &str) -> Option<&'static Check> {
    CHECKS.iter().find(|check| check.id == id)
}

pub fn run(evidence: &Evidence, access: &Access) -> Vec<CheckResult> {
    CHECKS
        .iter()
        .map(|check| check.run(evidence, access))
        .collect()
}

/// A check's first fault may be an old one. After gating, this points its command at the page that blocks.
pub fn reproduce_what_blocks(evidence: &Evidence, access: &Access, target: &mut Target) {
    for (check, result) in CHECKS.iter().zip(&mut target.checks) {
        let first = target
            .violations
            .iter()
            .find(|violation| violation.rule() == check.id);
        let Some(page) = first.and_then(|violation| violation.page.as_ref()) else {
            continue;
        };
        // A page that lost its text, say, blocks with no finding.
        let (judgement, no_finding) = ((check.judge)(evidence), Seen::pass(""));
        let finding = judgement
            .findings(&evidence.root.path)
            .into_iter()
            .find(|(path, _)| path == page)
            .map(|(_, seen)| seen);
        if let Some(seen) = finding.or(result.is_about_each_page().then_some(&no_finding)) {
            result.reproduce = reproduce::command(evidence, access, page, seen, &check.show);
        }
    }
}

impl Check {
    fn run(&self, evidence: &Evidence, access: &Access) -> CheckResult {
        let (judgement, root) = ((self.judge)(evidence), evidence.root.path.as_str());
        let (site, seen) = (&judgement.site, judgement.findings(root));
        let (page, worst) = seen
            .iter()
            .copied()
            .min_by_key(|(_, seen)| seen.outcome)
            .unwrap_or((root, site));
        let observation = match seen.len() {
            _ if std::ptr::eq(worst, site) => sentence(&site.observation),
            1 => format!("{}: {}", quote(page), sentence(&worst.observation)),
            many => format!(
                "{many} of {}. {}: {}",
                count(judgement.judged.max(many), "page"),
                quote(page),
                sentence(&worst.observation)
            ),
        };
        let findings = seen.iter().map(|(page, seen)| Finding {
            page: (*page).to_owned(),
            outcome: seen.outcome,
            cause: seen.cause.into(),
            observation: sentence(&seen.observation),
            location: location(evidence, page, seen),
            known: false,
            waived: false,
        });
        CheckResult {
            id: self.id.into(),
            title: self.title.into(),
            outcome: worst.outcome,
            standing: self.standing,
            scope: self.scope,
            points: self.points,
            bonus: self.bonus,
            gain: None,
            level: self.level,
            basis: judgement.basis,
            from_policy: self.from_policy,
            ignored: false,
            clause: self.clause.into(),
            citation: self.citation.into(),
            observation,
            remediation: self.remediation.into(),
            snippet: judgement
                .fix
                .as_ref()
                .filter(|_| worst.outcome.is_fault())
                .and_then(|fix| snippets::for_host(evidence, fix)),
            reproduce: reproduce::command(evidence, access, page, worst, &self.show),
            location: None,
            findings: findings.collect(),
            other_pages: judgement.other_pages.unwrap_or(if site.is_finding() {
                Outcome::Pass
            } else {
                site.outcome
            }),
            passed_pages: judgement.passed_pages,
        }
    }
}

fn sentence(text: &str) -> String {
    if text.ends_with('.') {
        text.to_owned()
    } else {
        format!("{text}.")
    }
}

/// The page's `source`, else the file of a directory. A finding about another file does not point at the page.
fn location(evidence: &Evidence, page: &str, seen: &Seen) -> Option<Location> {
    let source = evidence.source_of(page).filter(|_| seen.url.is_none());
    source.map(|file| Location { file, line: 1 }).or_else(|| {
        let file = match &seen.url {
            Some(url) => evidence.file_at(url).filter(|_| seen.line.is_some())?,
            None => evidence
                .file_of(page)
                .or_else(|| evidence.file_of(evidence.page(page)?.linked_from.as_ref()?))?
                .to_owned(),
        };
        Some(Location {
            file: file.to_string_lossy().into_owned(),
            line: seen.line.unwrap_or(1),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_check_is_described_once() {
        for (place, check) in CHECKS.iter().enumerate() {
            assert_eq!(
                CHECKS.iter().position(|other| other.id == check.id),
                Some(place),
                "{} is listed twice",
                check.id
            );
            assert!(
                ![
                    check.title,
                    check.clause,
                    check.outcomes,
                    check.citation,
                    check.remediation
                ]
                .contains(&""),
                "{}",
                check.id
            );
        }
    }

    #[test]
    fn each_pillar_has_a_hundred_points() {
        for pillar in crate::report::Pillar::ALL {
            let points = CHECKS
                .iter()
                .filter(|check| check.id.starts_with(&format!("{pillar}/")))
                .filter_map(|check| check.points);
            assert_eq!(points.sum::<u8>(), 100, "{pillar}");
        }
    }
}
