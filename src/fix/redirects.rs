//! Redirects for the baseline's addresses that now lead nowhere: moved pages, their mirrors, and its own redirects.
//!
//! A build starts afresh each time, so a redirect that an earlier run added lives on only by being carried over.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashMap;

use super::drafts::Entry;
use super::plan::{Kind, Lines, LinesToAdd, Plan};
use super::rules::Insertions;
use super::site::{Site, decoded};
use crate::diff::pairing;
use crate::hosts::{Asked, Route, RulePlace, Server};
use crate::snapshot;
use crate::snapshot::{Page, Snapshot};
use crate::util::escape::html_text;
use crate::util::text::{quote, some_of};
use crate::web::page_path::{extension, key};

const FILE: &str = "/_redirects";

/// What the baseline had, by the new path of the page that it stood for.
#[derive(Default)]
pub struct Moves {
    pages: Vec<Move>,
    /// Each source with its end.
    redirects: Vec<(String, String)>,
    /// The baseline is a served site, which shows no redirect that nothing links to.
    is_served: bool,
}

struct Move {
    from: Vec<String>,
    to: String,
    old_mirror: Option<String>,
}

impl Moves {
    pub fn between(baseline: &Snapshot, target: &Snapshot) -> Self {
        let pairs = pairing::pairs(baseline, target).into_iter();
        let working = baseline
            .site
            .redirects
            .iter()
            .filter(|redirect| redirect.works && redirect.to.starts_with('/'));
        Self {
            is_served: baseline.kind != snapshot::Kind::Directory,
            pages: pairs
                .map(|(old, new)| Move {
                    from: spellings(old, new),
                    to: new.path.clone(),
                    old_mirror: old.mirror.clone(),
                })
                .collect(),
            redirects: working
                .map(|redirect| (redirect.from.clone(), redirect.to.clone()))
                .collect(),
        }
    }

    /// With the redirects that an earlier run wrote into the directory.
    pub fn keeping(mut self, redirects: &[(String, String)]) -> Self {
        self.redirects.splice(..0, redirects.iter().cloned());
        self
    }

    /// Each old address that leads nowhere, with its new one.
    fn wanted(&self, plan: &Plan, site: &Site, entries: &[Entry]) -> BTreeMap<String, String> {
        let by_path: HashMap<&str, &Entry> = entries
            .iter()
            .map(|entry| (key(&entry.page.path), entry))
            .collect();
        let mut successors: Vec<(&str, String)> = Vec::new();
        for Move {
            from,
            to,
            old_mirror,
        } in &self.pages
        {
            let entry = by_path.get(key(to));
            let address = entry.map_or_else(|| to.clone(), |entry| site.path_of(&entry.page.url));
            successors.extend(from.iter().map(|from| (from.as_str(), address.clone())));
            let new_mirror = entry.and_then(|entry| Some(site.path_of(entry.mirror.as_ref()?)));
            successors.extend(old_mirror.as_deref().zip(new_mirror));
        }
        let by_key: HashMap<&str, &String> = successors
            .iter()
            .map(|(from, to)| (key(from), to))
            .collect();
        let carried = self
            .redirects
            .iter()
            .map(|(from, to)| (from.as_str(), by_key.get(key(to)).map_or(to, |moved| moved)));
        let all = successors
            .iter()
            .map(|(from, to)| (*from, to))
            .chain(carried);
        let wanted = all.filter(|(from, to)| {
            from != to && !leads_somewhere(plan, site, from) && leads_somewhere(plan, site, to)
        });
        wanted
            .map(|(from, to)| (from.to_owned(), to.clone()))
            .collect()
    }
}

/// Most hosts serve `a.html` at two addresses, and a rule for one does not cover the other.
fn spellings(old: &Page, new: &Page) -> Vec<String> {
    let file = old.file.as_deref().unwrap_or(&old.path);
    let stem = key(&old.path);
    if file.ends_with(".html") && !file.ends_with("index.html") && stem != key(&new.path) {
        vec![stem.to_owned(), format!("{stem}.html")]
    } else {
        vec![old.path.clone()]
    }
}

/// A catch-all's answer does not count.
fn leads_somewhere(plan: &Plan, site: &Site, path: &str) -> bool {
    match site.directory.route(&site.scope.base, path) {
        _ if plan.edits.contains_key(&decoded(path)) => true,
        Route::Missing if site.directory.has(&format!("{}.html", decoded(path))) => true,
        Route::File(file, 200) if file == "/index.html" => key(path) == "/",
        Route::File(_, status) => status == 200,
        Route::Missing => false,
        Route::Redirect(..) | Route::Respell(..) | Route::Proxy(_) => true,
    }
}

pub fn add(plan: &mut Plan, site: &Site, entries: &[Entry], moves: &Moves) -> Result<()> {
    let mut wanted: Vec<(String, String)> = moves.wanted(plan, site, entries).into_iter().collect();
    let syntax = site.platform().syntax;
    if matches!(syntax.place(), RulePlace::Nowhere | RulePlace::Directory) {
        plan.redirects.clone_from(&wanted);
        if moves.is_served {
            plan.lines_to_add.push(LinesToAdd {
            advice: "The next build will not have these redirects, since a served baseline does not show them. Keep them in your sources, in `_redirects` or the generator's redirects plugin:",
            lines: wanted.iter().map(|(from, to)| syntax.redirect(from, to)).collect(),
        });
        }
    }
    // A stub works on any host, and a rule only on one that is known to read it.
    if syntax.place() == RulePlace::Nowhere || site.platform.is_none() {
        wanted = add_stubs(plan, site, &wanted);
    }
    if wanted.is_empty() {
        return Ok(());
    }
    let prefix = if syntax.place() == RulePlace::Server {
        site.scope.base.path().trim_end_matches('/')
    } else {
        ""
    };
    let lines: Vec<String> = wanted
        .iter()
        .map(|(from, to)| syntax.redirect(&format!("{prefix}{from}"), &format!("{prefix}{to}")))
        .collect();
    let written = match syntax.place() {
        RulePlace::Nowhere => 0,
        RulePlace::Directory => add_lines(plan, site, &wanted, &lines)?,
        RulePlace::Elsewhere | RulePlace::Server => {
            plan.lines_to_add.push(LinesToAdd {
                advice: syntax.redirect_advice(),
                lines,
            });
            return Ok(());
        }
    };
    let left: Vec<String> = add_stubs(plan, site, &wanted[written..])
        .iter()
        .map(|(from, _)| quote(from))
        .collect();
    if !left.is_empty() {
        plan.notes.push(format!(
            "The host takes no rule for {}, and only a page can have a stub.",
            some_of(left, 3)
        ));
    }
    Ok(())
}

/// At the file's end if they work there, and else at its start. Gives how many the host's limits leave room for.
fn add_lines(
    plan: &mut Plan,
    site: &Site,
    wanted: &[(String, String)],
    lines: &[String],
) -> Result<usize> {
    let Some(old) = plan.lines_of(FILE)? else {
        return Ok(0);
    };
    let way_for = |count: usize| way(site, &old, &wanted[..count], &lines[..count]);
    let counts: Vec<usize> = (1..=lines.len()).collect();
    let fitting = if way_for(lines.len()).is_some() {
        lines.len()
    } else {
        counts.partition_point(|&count| way_for(count).is_some())
    };
    let is_written =
        fitting > 0 && way_for(fitting).is_some_and(|way| plan.insert(Kind::Redirects, FILE, way));
    Ok(if is_written { fitting } else { 0 })
}

fn way(
    site: &Site,
    old: &Lines,
    wanted: &[(String, String)],
    lines: &[String],
) -> Option<Insertions> {
    let redirects = |server: &dyn Server, from: &str| {
        let url = site.scope.with_path(from);
        matches!(
            server.route(&Asked::on(&site.scope.base, url.path()), &|_| false),
            Route::Redirect(_, 301)
        )
    };
    let works =
        |_: &dyn Server, after: &dyn Server| wanted.iter().all(|(from, _)| redirects(after, from));
    let mut ways = [old.end(), old.start()]
        .into_iter()
        .map(|at| vec![old.insertion(at, lines)]);
    ways.find(|way| site.takes(&FILE[1..], old, way, works))
}

/// Gives those that can have none. From the last, since the stub for `/a.html` serves `/a` too.
fn add_stubs(plan: &mut Plan, site: &Site, wanted: &[(String, String)]) -> Vec<(String, String)> {
    let is_left = |(from, to): &&(String, String)| {
        !plan.will_have(&format!("{}.html", decoded(from))) && !add_stub(plan, site, from, to)
    };
    let mut left: Vec<(String, String)> = wanted.iter().rev().filter(is_left).cloned().collect();
    left.reverse();
    left
}

/// Tells whether it is planned.
fn add_stub(plan: &mut Plan, site: &Site, from: &str, to: &str) -> bool {
    let file = match extension(from).as_str() {
        "html" | "htm" => decoded(from),
        _ if matches!(
            extension(to).as_str(),
            "md" | "mdx" | "txt" | "json" | "xml" | "pdf"
        ) =>
        {
            return false;
        }
        _ => format!("{}/index.html", decoded(from).trim_end_matches('/')),
    };
    let url = site.scope.url_of(to);
    let (address, path) = (html_text(url.as_str()), html_text(url.path()));
    let page = format!(
        "<!doctype html>\n<meta charset=\"utf-8\">\n<title>Moved</title>\n<link rel=\"canonical\" href=\"{address}\">\n\
         <meta http-equiv=\"refresh\" content=\"0; url={path}\">\n<p>This page is now at <a href=\"{path}\">{address}</a>.</p>\n"
    );
    plan.create_text(Kind::Stub, &file, page)
}
