//! What a plan needs to know of a scan, so that the rest of its evidence can be dropped.

use std::collections::{BTreeSet, HashMap, HashSet};

use std::sync::Arc;

use anyhow::Result;
use percent_encoding::percent_decode_str;
use url::Url;

use super::addresses::Addresses;
use super::openness::Openness;
use crate::crawl::{self, Advert, Content, Evidence, MirrorPattern, PageFacts, Scope, Source};
use crate::expectations::Expectations;
use crate::fetch::Directory;
use crate::hosts::{Platform, Route};
use crate::parse::html::Zone;
use crate::util::thresholds::PARAGRAPH;
use crate::web::page_path::{extension, is_an_error_page, key, page_of_mirror};
use crate::web::trees::Trees;

pub struct Site {
    pub directory: Arc<Directory>,
    pub addresses: Arc<Addresses>,
    /// Its base is production's URL.
    pub scope: Scope,
    pub wanted: Arc<Expectations>,
    pub platform: Option<&'static Platform>,
    /// Those that may be listed, in the order of their paths.
    pub pages: Vec<Page>,
    pub root: Root,
    /// robots.txt or a header says how the content may be used.
    pub has_signals: bool,
    /// The sitemap that lists pages and that robots.txt should name, if there is one.
    pub sitemap: Option<Url>,
    pub lacks_a_sitemap: bool,
    pub has_llms_txt: bool,
    pub trees: Trees,
    /// The page that the root stands for, by its canonical or its redirects.
    pub front_page: String,
    /// The keys of the pages that the site's own llms.txt and its indexes list.
    pub listed: HashSet<String>,
    /// The pages that the site keeps from agents.
    pub hidden: Vec<String>,
    /// Markdown that anybody can fetch, of pages that need credentials.
    pub leaking_mirrors: Vec<String>,
    /// The pages whose canonical names another address.
    pub copies: Vec<String>,
    /// The HTML files that no open page and no sitemap leads to.
    pub unreached: Vec<String>,
    /// The keys of the pages that are named and not there.
    pub dead_links: HashSet<String>,
}

pub struct Page {
    /// As the scan names it.
    pub path: String,
    pub file: String,
    /// The spelling at which the host serves it with no redirect.
    pub url: Url,
    /// That address, from the directory's top.
    pub served_at: String,
    pub is_root: bool,
    /// Pages are listed by this.
    pub navigation_rank: (usize, (usize, usize)),
    pub content_zone: Zone,
    pub has_text: bool,
    /// It has less than a paragraph.
    pub is_short: bool,
    /// Most of its content is links.
    pub is_an_index: bool,
    pub has_canonical: bool,
    pub has_json_ld: bool,
    /// The host sends it for other addresses too, so it must not name one as its own.
    pub is_a_shell: bool,
    pub mirror: Mirror,
}

pub enum Mirror {
    Sound {
        url: Url,
        is_advertised: bool,
    },
    /// It is flawed, or agents may not fetch it.
    Unusable,
    /// The file that it would be.
    Absent {
        file: String,
        is_advertised: bool,
    },
}

pub struct Root {
    /// As the host's rules name it.
    pub path: String,
    /// The values of its `Link` header.
    pub links: Vec<String>,
    pub described_by: Advertised,
    pub markdown: Advertised,
    pub catalog: Advertised,
    /// The API catalog, if there is one, and whether it is served with its proper type.
    pub catalog_file: Option<(Url, bool)>,
}

/// How the root names one relation.
pub struct Advertised {
    pub at_all: bool,
    pub in_header: bool,
    pub working: Option<Url>,
}

impl Advertised {
    fn of<T>(adverts: &[Advert<T>]) -> Self {
        let working = adverts
            .iter()
            .find(|advert| advert.target.found().is_some());
        Self {
            at_all: !adverts.is_empty(),
            in_header: adverts.iter().any(|advert| advert.in_header),
            working: working.map(|advert| advert.target.url.clone()),
        }
    }
}

impl Site {
    pub fn of(evidence: &Evidence, directory: Arc<Directory>) -> Result<Self> {
        let (files, sitemaps) = (&evidence.files, &evidence.sitemaps);
        let head = &evidence.root.head;
        let is_elsewhere = sitemaps
            .files
            .iter()
            .any(|file| file.fetched.is_elsewhere());
        let top_sitemap = sitemaps
            .files
            .iter()
            .find(|file| file.fetched.found().is_some());
        let catalog = files.catalog.found().map(|_| {
            (
                files.catalog.url.clone(),
                files.catalog.media.essence == "application/linkset+json",
            )
        });
        let says_how_to_use = ["content-signal", "content-usage"]
            .iter()
            .any(|name| head.header(name).is_some());
        let addresses = Arc::new(Addresses::of(
            directory.clone(),
            evidence.scope.base.clone(),
        ));
        let openness = Openness::of(evidence, &addresses)?;
        let strays = evidence
            .crawl
            .pages
            .iter()
            .filter(|page| matches!(page.visit.content, Content::Unlinked(_)));
        let mut unreached: Vec<String> = strays
            .filter_map(|page| directory.name_of(page.visit.file.as_deref()?))
            .collect();
        let (pages, hidden) = pages(evidence, &directory, &addresses, &openness, &mut unreached);
        let leaking_mirrors = leaking_mirrors(&directory, &openness);
        Ok(Self {
            pages,
            hidden,
            leaking_mirrors,
            addresses,
            unreached,
            copies: copies(evidence),
            dead_links: evidence
                .crawl
                .pages
                .iter()
                .filter(|page| page.visit.status == Some(404))
                .map(|page| key(&page.path).to_owned())
                .collect(),
            root: Root {
                path: evidence.root_in_rules(),
                links: head.all("link").map(str::to_owned).collect(),
                described_by: Advertised::of(&files.described_by),
                markdown: Advertised::of(&files.markdown_links),
                catalog: Advertised::of(&files.catalog_links),
                catalog_file: catalog,
            },
            has_signals: says_how_to_use
                || evidence
                    .robots
                    .found()
                    .is_some_and(|robots| !robots.signals.is_empty()),
            sitemap: top_sitemap
                .filter(|_| sitemaps.listed > 0 && !sitemaps.named_in_robots)
                .map(|file| file.fetched.url.clone()),
            lacks_a_sitemap: sitemaps.listed == 0 && !is_elsewhere,
            has_llms_txt: files.llms_txt.found().is_some()
                && evidence
                    .crawl
                    .trees
                    .of(&evidence.name_of(&files.llms_txt.url))
                    .is_empty(),
            trees: evidence.crawl.trees.clone(),
            front_page: evidence.name_of(
                evidence
                    .root_facts()
                    .canonicals
                    .first()
                    .map_or(&head.url, |canonical| &canonical.url),
            ),
            listed: listed(evidence),
            scope: evidence.scope.clone(),
            wanted: evidence.wanted.clone(),
            platform: evidence.host,
            directory,
        })
    }

    /// Of a file of the directory.
    pub fn url_of(&self, file: &str) -> Url {
        self.scope.url_of(&file.replace('%', "%25"))
    }

    /// From the directory's top, as people write it.
    pub fn path_of(&self, url: &Url) -> String {
        self.scope
            .page_at(url)
            .unwrap_or_else(|| url.path().to_owned())
    }
}

pub fn decoded(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// Those that may be listed, and the paths of those that the site keeps from agents.
fn pages(
    evidence: &Evidence,
    directory: &Directory,
    addresses: &Addresses,
    openness: &Openness,
    unreached: &mut Vec<String>,
) -> (Vec<Page>, Vec<String>) {
    let pattern = mirror_pattern(evidence, directory);
    let is_open = |path: &str| {
        let file = evidence
            .file_of(path)
            .and_then(|file| directory.name_of(file));
        // A redirect that the scan followed leads on to its end.
        let is_read_here = evidence
            .page(path)
            .is_some_and(|page| page.visit.redirected_to.is_none());
        openness.is_open(path, file.as_deref().unwrap_or(path))
            && !(is_read_here && addresses.leads_elsewhere(path))
    };
    let reached = evidence
        .crawl
        .link_graph
        .reached(|path| openness.is_named_as_public(path), is_open);
    let (ranks, reading_order) = (
        evidence.crawl.link_graph.navigation_order(),
        reading_order(evidence),
    );
    let (mut pages, mut hidden, mut files) = (Vec::new(), Vec::new(), HashSet::new());
    for (page, facts) in evidence.html_pages() {
        let Some(file) = page
            .visit
            .file
            .as_deref()
            .and_then(|file| directory.name_of(file))
        else {
            continue;
        };
        let Some(url) =
            address(evidence, directory, page, &file).filter(|_| files.insert(file.clone()))
        else {
            continue;
        };
        let served_at = evidence.scope.page_at(&url).unwrap_or_default();
        if evidence
            .wanted
            .not_to_fix
            .iter()
            .any(|pattern| pattern.matches(&page.path) || pattern.matches(&served_at))
        {
            continue;
        }
        if page.in_unlinked_tree && !reached.contains(page.path.as_str()) {
            unreached.push(file);
            continue;
        }
        let says_noindex = facts.header_noindex || facts.meta_noindex.is_some();
        if says_noindex
            || is_an_error_page(&file)
            || !reached.contains(page.path.as_str())
            || !is_open(&page.path)
            || !openness.is_open(&served_at, &file)
            || addresses.leads_elsewhere(&served_at)
        {
            hidden.push(page.path.clone());
            continue;
        }
        let may_be_fetched =
            |file: &str| openness.may_be_crawled(file) && !openness.needs_credentials(file, file);
        let has_text = !facts.is_thin() || facts.is_complete;
        let mirror = match mirror(&evidence.scope, facts, pattern.path(&file)) {
            Mirror::Absent { file, .. } if !may_be_fetched(&file) => Mirror::Unusable,
            Mirror::Sound { url, .. } if !may_be_fetched(&evidence.name_of(&url)) => {
                Mirror::Unusable
            }
            usable => usable,
        };
        pages.push(Page {
            path: page.path.clone(),
            is_root: page.visit.file == evidence.root.head.file,
            navigation_rank: (
                reading_order
                    .get(page.path.as_str())
                    .copied()
                    .unwrap_or(usize::MAX),
                ranks
                    .get(page.path.as_str())
                    .copied()
                    .unwrap_or((usize::MAX, 0)),
            ),
            content_zone: facts.content_zone,
            is_short: (facts.content.characters as usize) < PARAGRAPH,
            served_at,
            has_text,
            is_a_shell: addresses.is_sent_for_others(&file, has_text),
            has_canonical: !facts.canonicals.is_empty(),
            is_an_index: facts.text.summary().is_an_index,
            has_json_ld: facts.json_ld.blocks > 0,
            mirror,
            file,
            url,
        });
    }
    (pages, hidden)
}

/// The place of each page on the way that `rel="next"` leads from the root or from a tree's index. A book's menu may be a script's.
fn reading_order(evidence: &Evidence) -> HashMap<&str, usize> {
    let served_at = |page: &'_ crawl::Page| {
        page.visit
            .redirected_to
            .clone()
            .unwrap_or_else(|| page.path.clone())
    };
    let pages: HashMap<String, &crawl::Page> = evidence
        .html_pages()
        .map(|(page, _)| (key(&served_at(page)).to_owned(), page))
        .collect();
    let mut places = HashMap::new();
    for start in [evidence.name_of(&evidence.root.head.url)]
        .into_iter()
        .chain(evidence.crawl.trees.paths())
    {
        let mut next = pages.get(key(&start));
        while let Some(page) = next.filter(|page| !places.contains_key(page.path.as_str())) {
            places.insert(page.path.as_str(), places.len());
            let url = page.facts().and_then(|facts| {
                evidence
                    .scope
                    .url_of(&served_at(page))
                    .join(facts.marks.next.as_ref()?)
                    .ok()
            });
            next = url.and_then(|url| pages.get(key(&evidence.scope.page_at(&url)?)));
        }
    }
    places
}

fn copies(evidence: &Evidence) -> Vec<String> {
    evidence
        .html_pages()
        .filter(|(page, facts)| matches!(canonical(&evidence.scope, page, facts), Canonical::Other))
        .map(|(page, _)| page.path.clone())
        .collect()
}

enum Canonical {
    /// There is none, or one such as `file:///…`, which names no page on the web.
    Absent,
    /// The page itself, in this spelling.
    Own(String),
    Other,
}

fn canonical(scope: &Scope, page: &crawl::Page, facts: &PageFacts) -> Canonical {
    let Some(named) = facts
        .canonicals
        .first()
        .filter(|named| named.url.has_host())
    else {
        return Canonical::Absent;
    };
    let landed = page.visit.redirected_to.as_deref().unwrap_or(&page.path);
    let own = scope
        .page_at(&named.url)
        .filter(|path| key(path) == key(landed));
    own.map_or(Canonical::Other, Canonical::Own)
}

/// Whoever wrote them, they give away what the page's password or middleware is there to keep.
fn leaking_mirrors(directory: &Directory, openness: &Openness) -> Vec<String> {
    let files = directory
        .html_files()
        .filter_map(|file| directory.name_of(&file));
    let closed = files.filter(|file| {
        openness.needs_credentials(file.strip_suffix("index.html").unwrap_or(file), file)
    });
    let mirrors = closed.flat_map(|file| MirrorPattern::ALL.map(|pattern| pattern.path(&file)));
    let open: BTreeSet<String> = mirrors
        .filter(|mirror| directory.has(mirror) && !openness.needs_credentials(mirror, mirror))
        .collect();
    open.into_iter().collect()
}

/// None for a copy of another page, and for a path that a rewrite answers with another's file.
fn address(
    evidence: &Evidence,
    directory: &Directory,
    page: &crawl::Page,
    file: &str,
) -> Option<Url> {
    let scope = &evidence.scope;
    let landed = page.visit.redirected_to.as_deref().unwrap_or(&page.path);
    let canonical = match canonical(scope, page, page.facts()?) {
        Canonical::Absent => None,
        Canonical::Own(path) => Some(path),
        Canonical::Other => return None,
    };
    let as_folder = landed
        .strip_suffix("index.html")
        .filter(|folder| folder.ends_with('/'));
    let is_served_there = |path: &&str| matches!(directory.route(&scope.base, path), Route::File(served, 200) if served == file);
    let spellings = [canonical.as_deref(), as_folder, Some(landed)];
    let path = spellings.into_iter().flatten().find(is_served_there)?;
    (key(&decoded(path)) == key(file)).then(|| scope.url_of(path))
}

/// The one that most of the site's own mirrors follow.
fn mirror_pattern(evidence: &Evidence, directory: &Directory) -> MirrorPattern {
    let with_mirror = |(page, facts): (&crawl::Page, &PageFacts)| {
        let mirror = evidence.scope.page_at(&facts.working_mirror()?.file.url)?;
        Some((
            directory.name_of(page.visit.file.as_deref()?)?,
            decoded(&mirror),
        ))
    };
    let known: Vec<(String, String)> = evidence.html_pages().filter_map(with_mirror).collect();
    let misfits = |pattern: &MirrorPattern| {
        known
            .iter()
            .filter(|(file, mirror)| pattern.path(file) != *mirror)
            .count()
    };
    MirrorPattern::ALL
        .into_iter()
        .min_by_key(misfits)
        .unwrap_or(MirrorPattern::Sibling)
}

/// One that the page or llms.txt names, and that is not there, is written where they say.
fn mirror(scope: &Scope, facts: &PageFacts, usual: String) -> Mirror {
    let Some(mirror) = facts.mirror.as_deref() else {
        return Mirror::Absent {
            file: usual,
            is_advertised: false,
        };
    };
    let is_advertised = mirror.source == Source::Advertised;
    let is_flawed = facts
        .markdown
        .as_ref()
        .is_some_and(|markdown| markdown.flaw.is_some() || markdown.is_garbled);
    let named = scope
        .page_at(&mirror.file.url)
        .filter(|path| extension(path) == "md");
    match (mirror.file.found(), named) {
        (Some(()), _) if !is_flawed => Mirror::Sound {
            url: mirror.file.url.clone(),
            is_advertised,
        },
        (None, _) if mirror.file.is_missing() && mirror.source == Source::Guessed => {
            Mirror::Absent {
                file: usual,
                is_advertised,
            }
        }
        (None, Some(path)) if mirror.file.is_missing() => Mirror::Absent {
            file: decoded(&path),
            is_advertised,
        },
        _ => Mirror::Unusable,
    }
}

fn listed(evidence: &Evidence) -> HashSet<String> {
    let links = evidence
        .llms_indexes()
        .flat_map(|(url, index)| index.links.iter().filter_map(|link| url.join(link).ok()));
    let paths = links.filter_map(|url| evidence.scope.page_at(&url));
    paths
        .map(|path| key(page_of_mirror(&path).unwrap_or(&path)).to_owned())
        .collect()
}
