//! Pure functions from evidence to findings. Each check stands beside its description and its faults.

pub mod action;
pub mod changes;
mod check;
pub mod content;
pub mod crawl;
mod discovery;
mod entity;
mod guidance;
mod judgement;
mod links;
pub mod loss;
mod loss_prelude;
mod observation;
mod overview;
pub mod page;
mod prelude;
pub mod protocol;
pub mod reproduce;
mod result;
mod snippets;
mod transport;

pub use check::{Check, Fault, Part};
pub use overview::describe_site;

use rayon::prelude::*;

use self::reproduce::Shell;
use crate::crawl::Evidence;
use crate::snapshot::CheckResult;

/// Every check, in the order in which reports list them.
pub const CHECKS: &[Check] = &[
    discovery::robots::ROBOTS,
    discovery::links::DESCRIBED_BY,
    discovery::links::CATALOG_LINK,
    discovery::catalog::CATALOG,
    discovery::links::SERVICE_DOC,
    entity::JSON_LD,
    entity::CONTEXT,
    entity::TYPE,
    entity::SAME_AS,
    content::markdown::MARKDOWN,
    content::markdown::MARKDOWN_TYPE,
    content::markdown::MARKDOWN_LINK,
    content::llms_txt::LLMS_TXT,
    content::density::DENSITY,
    content::signals::SIGNALS,
    content::negotiation::NEGOTIATION,
    content::mirrors::MIRRORS,
    content::page_negotiation::PAGE_NEGOTIATION,
    content::parity::PARITY,
    content::mirror_links::MIRROR_LINKS,
    content::serving::SERVING,
    content::llms_index::LLMS_INDEX,
    content::llms_full::LLMS_FULL,
    content::drift::DRIFT,
    content::symbols::SYMBOLS,
    content::reach::REACH,
    transport::TLS,
    transport::CACHE_CONTROL,
    transport::EDGE_CACHE,
    transport::TTFB,
    transport::HTTP,
    crawl::status::STATUS,
    crawl::content::CONTENT,
    crawl::agents::AGENTS,
    crawl::indexable::INDEXABLE,
    crawl::sitemap::SITEMAP,
    crawl::orphans::ORPHANS,
    crawl::trees::TREES,
    crawl::canonical::CANONICAL,
    crawl::redirects::REDIRECTS,
    crawl::addresses::ADDRESSES,
    crawl::anchors::ANCHORS,
    crawl::not_found::NOT_FOUND,
    crawl::host_rules::HOST_RULES,
    crawl::coverage::COVERAGE,
    crawl::agent_access::AGENT_ACCESS,
    page::headings::H1,
    page::headings::HEADINGS,
    page::summary::SUMMARY,
    page::terms::TERMS,
    page::claims::CLAIMS,
    page::structured_data::STRUCTURED_DATA,
    page::forms::FORMS,
    page::freshness::FRESHNESS,
    page::questions::ANSWERS,
    page::questions::TEST_AGENT,
    action::interface::INTERFACE,
    action::auth::AUTH,
    action::confirmation::CONFIRMATION,
    action::idempotency::IDEMPOTENCY,
    action::errors::ERRORS,
    action::audit::AUDIT,
    action::undo::UNDO,
    action::handoff::HANDOFF,
    action::calls::CALLS,
    protocol::openapi::OPENAPI,
    protocol::mcp::MCP,
    protocol::manifests::A2A,
    protocol::manifests::SKILLS,
    protocol::manifests::AI_CATALOG,
    protocol::oauth::OAUTH,
    protocol::manifests::COMMERCE,
    protocol::web_mcp::WEB_MCP,
    guidance::SCHEMAS,
    guidance::ROLE_PROMPTS,
    guidance::HIDDEN_INSTRUCTIONS,
];

pub fn find(id: &str) -> Option<&'static Check> {
    CHECKS.iter().find(|check| check.id == id)
}

pub fn run(evidence: &Evidence, shell: &Shell) -> Vec<CheckResult> {
    CHECKS
        .par_iter()
        .map(|check| result::run(check, evidence, shell))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::snapshot::{FaultKind, Outcome, Pillar, Standing};

    #[test]
    fn every_check_is_described_once() {
        let mut ids = HashSet::new();
        for check in CHECKS {
            assert!(ids.insert(check.id), "{} is listed twice", check.id);
            let texts = [
                check.title,
                check.clause,
                check.outcomes,
                check.citation,
                check.remediation,
                check.why,
                check.bad,
                check.good,
            ];
            assert!(!texts.contains(&""), "{}", check.id);
        }
    }

    #[test]
    fn each_fault_has_a_code_and_a_sentence_of_its_own() {
        for check in CHECKS {
            let mut names = HashSet::from([Fault::UNREAD.code]);
            for fault in check.faults {
                let name = format!("{}:{}", check.id, fault.code);
                assert!(
                    names.insert(fault.code) && names.insert(fault.sentence),
                    "{name}"
                );
                assert!(
                    fault.effect.ends_with('.') && fault.fix.ends_with('.'),
                    "{name}"
                );
                let is_mild = (fault.kind, fault.outcome) == (FaultKind::Advice, Outcome::Warn);
                assert!(
                    is_mild
                        || fault.kind == FaultKind::Lost
                        || check.standing != Standing::Heuristic,
                    "{name}"
                );
            }
            assert!(
                check.gone.is_none_or(|gone| names.contains(gone.code)),
                "{}",
                check.id
            );
        }
    }

    #[test]
    fn each_pillar_has_a_hundred_points() {
        for pillar in Pillar::ALL {
            let of_pillar = CHECKS
                .iter()
                .filter(|check| check.id.starts_with(&format!("{pillar}/")));
            assert_eq!(
                of_pillar.filter_map(|check| check.points).sum::<u8>(),
                100,
                "{pillar}"
            );
        }
    }
}
