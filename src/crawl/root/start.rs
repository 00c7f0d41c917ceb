//! The start of any look at a site: mounting it, reaching its root, and opening a session on it.

use std::sync::Arc;

use url::Url;

use super::production;
use super::request::{self, RootResponse};
use crate::crawl::evidence::Fetched;
use crate::crawl::session::Session;
use crate::crawl::{Plan, Scope};
use crate::fetch::{Fetcher, Head};
use crate::parse::html::Document;
use crate::parse::robots::Robots;
use crate::snapshot::{Kind, NotObserved};

pub struct Opened {
    pub session: Arc<Session>,
    /// The root's name among the pages.
    pub path: String,
    pub head: Head,
    pub document: Document,
    pub robots: Fetched<Robots>,
}

pub async fn open(fetcher: Fetcher, plan: &Plan) -> Result<Opened, NotObserved> {
    let (fetcher, scope, typed) = place(fetcher, plan).await?;
    let RootResponse {
        scope,
        response,
        document,
        robots,
        rules,
    } = request::wait_for_root(&fetcher, plan, &scope, &typed).await?;
    let head = response.into_head();
    // What was waited out before the scan began does not count.
    fetcher.take_outage(&scope.base);
    let is_local_server = plan.kind != Kind::Directory && head.private_address;
    let path = scope
        .page_at_path(typed.path())
        .unwrap_or_else(|| "/".into());
    let session = Arc::new(Session::new(fetcher, scope, plan, rules, is_local_server));
    Ok(Opened {
        session,
        path,
        head,
        document,
        robots,
    })
}

/// Mounts a directory at its production URL, and returns the scope and the URL to start from.
async fn place(fetcher: Fetcher, plan: &Plan) -> Result<(Fetcher, Scope, Url), NotObserved> {
    let base = plan.url.join(".").unwrap_or_else(|_| plan.url.clone());
    let mut scope = Scope {
        base,
        production: plan.wanted.production_url.clone(),
        inferred: false,
        also_fetch: plan.also_fetch.clone(),
    };
    if plan.kind != Kind::Directory {
        return Ok((fetcher, scope, plan.url.clone()));
    }
    scope.also_fetch.clear();
    if scope.production.is_none() {
        let robots = request::read_robots(&fetcher, plan, &scope).await?;
        scope.production = production::infer_for_directory(&fetcher, &scope, robots.found()).await;
        scope.inferred = scope.production.is_some();
    }
    let mount = scope.production.clone().unwrap_or(scope.base);
    Ok((
        fetcher.mounted_at(&mount),
        Scope {
            base: mount.clone(),
            ..scope
        },
        mount,
    ))
}
