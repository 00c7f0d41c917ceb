//! `--probe-agents`: whether the root refuses a request for naming an agent.

use futures_util::future::join_all;
use url::Url;

use crate::crawl::challenges;
use crate::crawl::session::Session;
use crate::crawl::site_crawl::text_bytes;
use crate::fetch::{Read, Request, Response};
use crate::parse::html::Document;
use crate::util::limits::MIB;
use crate::util::product::USER_AGENT;
use crate::util::thresholds::is_most;
use crate::web::agents::is_control_token;
use crate::web::robots_rules::{AgentRules, Group};
use crate::web::status::is_about_the_host;

/// Each agent that the site means to let in, with how it was refused or why that is not known.
pub async fn probe(
    session: &Session,
    root: &Url,
    usual_text_bytes: usize,
    groups: &[Group],
) -> Vec<crate::crawl::AgentProbe> {
    let wishes = &session.wanted.agents;
    let welcome = wishes.agents().into_iter().filter(|&(token, purpose)| {
        !is_control_token(token)
            && wishes.wants_allowed(token, purpose) != Some(false)
            && AgentRules::new(groups, token).allows(root.path())
    });
    join_all(welcome.map(async |(token, _)| {
        let request = Request::page(root.clone(), Read::Start(MIB))
            .with_header("user-agent", format!("{USER_AGENT} {token}"));
        let answer = session.get(request).await.map_err(|failure| failure.detail);
        (
            token.to_owned(),
            answer.and_then(|response| refusal(&response, usual_text_bytes)),
        )
    }))
    .await
}

/// Walls answer with 429 and 503 too. A gateway's own trouble shows nothing either way.
fn refusal(response: &Response, usual_text_bytes: usize) -> Result<Option<String>, String> {
    let (head, body) = (&response.head, &response.body);
    let document = Document::parse(body, None);
    let is_short = head.media_type().is_html()
        && !response.truncated
        && is_most(
            usual_text_bytes.saturating_sub(text_bytes(&document)),
            usual_text_bytes,
        );
    match (challenges::challenge(head, body, &document), head.status) {
        (Some(vendor), _) => Ok(Some(format!("a {vendor} challenge"))),
        (_, 200..300) => Ok(is_short.then(|| "under half of the page's text".into())),
        (_, status) if is_about_the_host(status) && !matches!(status, 429 | 503) => {
            Err(format!("it kept answering {status}"))
        }
        (_, status) => Ok(Some(status.to_string())),
    }
}
