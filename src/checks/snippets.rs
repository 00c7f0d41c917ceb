//! Fixes written in the configuration language of the site's host.

use crate::crawl::Evidence;
pub use crate::hosts::Fix;
use crate::snapshot::Snippet;

pub fn for_host(evidence: &Evidence, fix: &Fix) -> Option<Snippet> {
    let host = evidence.host?;
    Some(Snippet {
        host: host.name.into(),
        advice: host.syntax.header_advice().into(),
        text: host.syntax.header(&fix.header(&evidence.root_in_rules())),
    })
}
