//! What the host would answer at an address of the directory. With no host named, each that it might be is asked.

use std::sync::Arc;

use url::Url;

use crate::fetch::Directory;
use crate::hosts::{
    self, Asked, Guards, HOSTS, Hosting, PASSWORD_HEADER, Platform, Route, Server, is_html,
};
use crate::web::page_path::key;

/// No site has it, so whatever answers for it is a catch-all.
const MADE_UP: &str = "readygate-no-such-page";

pub struct Addresses {
    directory: Arc<Directory>,
    mount: Url,
    other_hosts: Vec<Hosting>,
    pub guards: Guards,
}

impl Addresses {
    pub fn of(directory: Arc<Directory>, mount: Url) -> Self {
        let others = match (directory.hosting.host, hosts::shown_by(&directory.folders)) {
            (Some(_), _) => Vec::new(),
            (None, Some(shown)) => vec![shown],
            (None, None) => HOSTS.to_vec(),
        };
        // A host that cannot read the project's files is not the site's.
        let other_hosts = others
            .into_iter()
            .filter_map(|host| directory.hosted_by(Some(host), None).ok())
            .collect();
        Self {
            guards: Guards::of(&directory.folders),
            other_hosts,
            directory,
            mount,
        }
    }

    /// `path` is from the directory's top, as people write it.
    fn any_host(&self, path: &str, holds: impl Fn(&dyn Server, &Asked) -> bool) -> bool {
        let mut url = self.mount.clone();
        url.set_path(path);
        let asked = Asked::on(&self.mount, url.path());
        self.servers().any(|server| holds(server, &asked))
    }

    fn servers(&self) -> impl Iterator<Item = &dyn Server> {
        [&self.directory.hosting]
            .into_iter()
            .chain(&self.other_hosts)
            .map(|hosting| &*hosting.server)
    }

    /// A password that the whole site shares does not count, since it guards the new files as well.
    pub fn asks_for_credentials(&self, path: &str) -> bool {
        let made_up = format!("/{MADE_UP}.txt");
        self.any_host(path, |server, asked| {
            let password = |asked: &Asked| server.headers(asked, "").remove(PASSWORD_HEADER);
            let of_the_site = || {
                password(&Asked {
                    path: &made_up,
                    ..*asked
                })
            };
            password(asked).is_some_and(|own| Some(own) != of_the_site())
                || server.needs_a_role(asked)
        })
    }

    /// Whether a rule sends visitors to another page, as to a sign-in form.
    pub fn leads_elsewhere(&self, path: &str) -> bool {
        self.any_host(path, |server, asked| {
            match server.route(asked, &|file| self.directory.has(file)) {
                Route::Redirect(to, _) => !key(to.split('?').next().unwrap_or_default())
                    .ends_with(key(asked.path).trim_end_matches('/')),
                _ => false,
            }
        })
    }

    /// Whether a rule or code answers for a file that is not there. A page that stands in for missing files does not count.
    pub fn is_answered(&self, file: &str) -> bool {
        self.guards.may_answer(file) || self.has_a_rule(file)
    }

    /// The same, where what answers is there for this address, and is no catch-all.
    pub fn is_claimed(&self, file: &str) -> bool {
        self.guards
            .of_paths
            .iter()
            .any(|guard| guard.covers(file, file))
            || self.has_a_rule(file) && !self.has_a_rule(&format!("/{MADE_UP}"))
    }

    /// Every other file is taken to exist, since a rewrite may lead to a function.
    fn has_a_rule(&self, file: &str) -> bool {
        self.any_host(file, |server, asked| {
            match server.route(asked, &|other| !other.starts_with(file)) {
                Route::File(other, status) => {
                    status == 200 && !is_html(&other) && key(&other) != "/"
                }
                Route::Redirect(..) | Route::Proxy(_) => true,
                Route::Respell(..) | Route::Missing => false,
            }
        })
    }

    /// Whether the host sends this page for other addresses too, as it does an application's shell.
    pub fn is_sent_for_others(&self, file: &str, has_text: bool) -> bool {
        let mut rewrites = self.servers().flat_map(|server| server.rewrites().iter());
        let is_a_target = rewrites.any(|(from, rule)| {
            rule.status == 200 && key(&rule.to) == key(file) && key(&from.source) != key(file)
        });
        let is_the_fallback = || {
            self.directory.route(&self.mount, &format!("/{MADE_UP}"))
                == Route::File(file.to_owned(), 200)
        };
        // Cloudflare Pages sends the root of any site that has no `404.html`.
        let is_by_default = self
            .directory
            .hosting
            .host
            .is_some_and(|host| host.platform() == Platform::CLOUDFLARE_PAGES);
        is_a_target || !(is_by_default && has_text) && is_the_fallback()
    }
}
