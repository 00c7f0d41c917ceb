//! `--probe-agents`: whether the root refuses a request for naming an agent.

use futures_util::future::join_all;
use url::Url;

use super::session::Session;
use super::walls;
use crate::fetch::{Read, Request};
use crate::limits::MIB;
use crate::parse::html::Document;
use crate::product::USER_AGENT;
use crate::web::agents::is_control_token;
use crate::web::robots_rules::{AgentRules, Group};

/// Each agent that the site means to let in, with how it was refused or why that is not known.
pub async fn probe(session: &Session, root: &Url, groups: &[Group]) -> Vec<super::AgentProbe> {
    let wishes = &session.wanted.agents;
    let welcome = wishes.agents().into_iter().filter(|&(token, purpose)| {
        !is_control_token(token)
            && wishes.wants_allowed(token, purpose) != Some(false)
            && AgentRules::new(groups, token).allows(root.path())
    });
    join_all(welcome.map(async |(token, _)| {
        let request = Request::page(root.clone(), Read::Start(MIB))
            .with_header("user-agent", format!("{USER_AGENT} {token}"));
        let refusal = session
            .get(request)
            .await
            .map_err(|failure| failure.detail)
            .map(|response| {
                let challenge = walls::challenge(
                    &response.head,
                    &response.body,
                    &Document::parse(&response.body, None),
                );
                challenge
                    .map(|vendor| format!("a {vendor} challenge"))
                    .or_else(|| {
                        (!response.head.is_success()).then(|| response.head.status.to_string())
                    })
            });
        (token.to_owned(), refusal)
    }))
    .await
}
