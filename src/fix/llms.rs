//! llms.txt, its indexes, and llms-full.txt.

use std::collections::BTreeMap;

use url::Url;

use super::drafts::Entry;
use super::plan::{Kind, Piece, Plan};
use super::site::{Site, decoded};
use crate::crawl::USUAL_BUNDLE;
use crate::util::limits::MIB;
use crate::util::text::{count, excerpt, quote};
use crate::web::page_path::{is_edition, key};
use crate::web::readers::FIRST_STOP;

pub const LLMS_TXT: &str = "/llms.txt";
pub const ABOUT_THE_BUNDLE: &str = "The pages' text in one file";
pub const BEFORE_A_PAGE: &str = "\n---\n\nSource: <";
/// Cloudflare refuses a deployment with a file of over 25 MiB.
const BUNDLE_ROOM: usize = 24 * MIB;
/// For an index's entries. The rest of what agents read is for its headings, and for its links to other indexes.
const ROOM: usize = FIRST_STOP / 10 * 9;
/// With more, a scan or an agent would have too many small files to read.
const SECTIONS_WITH_AN_INDEX: usize = 30;
const SMALLEST_INDEX: usize = ROOM / 10;
const SUMMARY_CHARACTERS: usize = 300;

struct Section {
    /// Empty for the pages that are in none.
    folder: String,
    title: String,
    lines: Vec<String>,
}

impl Section {
    fn characters(&self) -> usize {
        self.lines
            .iter()
            .chain([&self.title])
            .map(|line| line.chars().count() + "\n## \n".len())
            .sum()
    }

    fn text(&self) -> String {
        format!("\n## {}\n\n{}\n", self.title, self.lines.join("\n"))
    }
}

/// Writes an llms.txt for each version and language, and one for the root that names them. Tells whether the root has one after that.
pub fn add(plan: &mut Plan, site: &Site, entries: &[Entry]) -> bool {
    let root = entries.iter().find(|entry| entry.page.is_root).or_else(|| {
        entries
            .iter()
            .find(|entry| key(&entry.page.served_at) == key(&site.front_page))
    });
    let default = root.map(|root| site.trees.of(&root.page.served_at));
    let named = root.map_or(
        site.scope.base.host_str().unwrap_or_default(),
        Entry::site_name,
    );
    let title = plain(site.wanted.title.as_deref().unwrap_or(named));
    let mut by_tree: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for entry in entries.iter().filter(|entry| !entry.only_leads_to_others()) {
        by_tree
            .entry(site.trees.of(&entry.page.served_at))
            .or_default()
            .push(entry);
    }
    let own = by_tree.remove("").unwrap_or_default();
    let mut trees = Vec::new();
    for (folder, entries) in &by_tree {
        let name = plain(&folder[1..]);
        let tree = Tree {
            site,
            folder: decoded(folder),
            title: format!("{title} ({name})"),
            front_page: entries
                .iter()
                .copied()
                .find(|entry| key(&entry.page.served_at) == *folder),
        };
        if tree.add(plan, entries, entries, Vec::new()) {
            let remark = if default == Some(folder) {
                ", the default"
            } else {
                ""
            };
            trees.push(format!(
                "- [{name}]({}): {}{remark}",
                destination(&site.url_of(&tree.file(LLMS_TXT))),
                count(entries.len(), "page")
            ));
        }
    }
    // Where the root leads into a version, agents that ask for the usual bundle get that version's text.
    let bundled: Vec<&Entry> = default
        .and_then(|tree| by_tree.get(tree))
        .into_iter()
        .flatten()
        .chain(&own)
        .copied()
        .collect();
    Tree {
        site,
        folder: String::new(),
        title,
        front_page: root,
    }
    .add(plan, &own, &bundled, trees)
}

/// A version, a language, or the rest of the site.
struct Tree<'a> {
    site: &'a Site,
    /// With no final slash.
    folder: String,
    title: String,
    front_page: Option<&'a Entry<'a>>,
}

impl Tree<'_> {
    fn file(&self, name: &str) -> String {
        format!("{}{name}", self.folder)
    }

    /// `trees` are the lines for other trees' llms.txt. Tells whether it has an llms.txt after that.
    fn add(
        &self,
        plan: &mut Plan,
        listed: &[&Entry],
        bundled: &[&Entry],
        trees: Vec<String>,
    ) -> bool {
        let (site, file) = (self.site, self.file(LLMS_TXT));
        let summary = self
            .front_page
            .and_then(Entry::summary)
            .map(|summary| format!("\n> {}\n", plain(summary)));
        let opening = format!("# {}\n{}", self.title, summary.unwrap_or_default());
        let further_bundles = add_bundles(plan, self, &opening, bundled);
        let is_the_owners = if self.folder.is_empty() {
            site.has_llms_txt
        } else {
            plan.directory.has(&file)
        };
        if is_the_owners {
            list_what_is_lacking(plan, site, &file, listed);
        }
        if is_the_owners || plan.will_have(&file) || listed.is_empty() && trees.is_empty() {
            return is_the_owners;
        }
        let (mut sections, apart) = split(sections(self, listed));
        let indexes = apart
            .into_iter()
            .flat_map(|sections| add_indexes(plan, self, sections))
            .collect();
        let bundle = self.file(USUAL_BUNDLE);
        let bundle = plan
            .will_have(&bundle)
            .then(|| item("Full text", &site.url_of(&bundle), Some(ABOUT_THE_BUNDLE)));
        let further = [
            ("Versions and languages", trees),
            ("Indexes", indexes),
            (
                "Optional",
                bundle.into_iter().chain(further_bundles).collect(),
            ),
        ];
        sections.extend(further.map(|(title, lines)| Section {
            folder: String::new(),
            title: title.into(),
            lines,
        }));
        let body: String = sections
            .iter()
            .filter(|section| !section.lines.is_empty())
            .map(Section::text)
            .collect();
        plan.create_text(
            if self.folder.is_empty() {
                Kind::LlmsTxt
            } else {
                Kind::Index
            },
            &file,
            opening + &body,
        )
    }
}

/// The owner's llms.txt may be a selection, so it is left as it is.
fn list_what_is_lacking(plan: &mut Plan, site: &Site, file: &str, entries: &[&Entry]) {
    const LINES_SHOWN: usize = 20;
    let is_lacking = |entry: &&&Entry| {
        !site.listed.contains(key(&entry.page.served_at))
            && key(&entry.page.served_at) != key(file.trim_end_matches("llms.txt"))
    };
    let mut lacking = entries.iter().filter(is_lacking);
    let lines: Vec<String> = lacking
        .by_ref()
        .take(LINES_SHOWN)
        .map(|entry| line_for(entry))
        .collect();
    let more = Some(lacking.count())
        .filter(|more| *more > 0)
        .map(|more| format!("\n  … and {more} more"));
    if !lines.is_empty() {
        plan.notes.push(format!(
            "Your {} is left as it is. It lacks these pages:\n  {}{}",
            quote(file),
            lines.join("\n  "),
            more.unwrap_or_default()
        ));
    }
}

fn line_for(entry: &Entry) -> String {
    item(
        &entry.name,
        entry.mirror.as_ref().unwrap_or(&entry.page.url),
        entry.summary(),
    )
}

/// Gives a line of llms.txt for each file after the first.
fn add_bundles(plan: &mut Plan, tree: &Tree, opening: &str, entries: &[&Entry]) -> Vec<String> {
    let site = tree.site;
    let (mut parts, mut used) = (Vec::<Vec<Piece>>::new(), 0);
    for (url, text) in entries
        .iter()
        .filter_map(|entry| Some((&entry.page.url, entry.markdown?)))
    {
        let source = format!("{BEFORE_A_PAGE}{url}>\n\n");
        let size = source.len() + text.length;
        if parts.is_empty() || used + size > BUNDLE_ROOM {
            parts.push(vec![Piece::Text(opening.to_owned())]);
            used = 0;
        }
        used += size;
        if let Some(part) = parts.last_mut() {
            part.extend([Piece::Text(source), Piece::Spooled(text)]);
        }
    }
    let file_of = |number: usize| {
        if number == 1 {
            tree.file(USUAL_BUNDLE)
        } else {
            tree.file(&format!("/llms-full-{number}.txt"))
        }
    };
    let (last, mut lines) = (parts.len(), Vec::new());
    for (number, mut pieces) in (1..).zip(parts) {
        let next = site.url_of(&file_of(number + 1));
        pieces.extend(
            (number < last).then(|| Piece::Text(format!("\n---\n\nContinued in <{next}>\n"))),
        );
        if !plan.create(Kind::Bundle, &file_of(number), pieces) {
            break;
        }
        lines.extend((number > 1).then(|| {
            item(
                &format!("Full text, part {number}"),
                &site.url_of(&file_of(number)),
                None,
            )
        }));
    }
    lines
}

/// A page's first folder, below any language or version.
fn folder_of(path: &str) -> &str {
    let path = key(path);
    let mut ends = path.match_indices('/').map(|(at, _)| at).skip(1);
    ends.find(|&end| !is_edition(path[..end].rsplit('/').next().unwrap_or_default()))
        .map_or(path, |end| &path[..end])
}

/// A folder with one page is no section, and that page is listed with those of the folder above.
fn sections(tree: &Tree, entries: &[&Entry]) -> Vec<Section> {
    let trees = &tree.site.trees;
    let paths: Vec<&str> = entries
        .iter()
        .map(|entry| &entry.page.served_at[trees.of(&entry.page.served_at).len()..])
        .collect();
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    paths
        .iter()
        .for_each(|path| *sizes.entry(folder_of(path)).or_default() += 1);
    let (mut places, mut sections) = (BTreeMap::<&str, usize>::new(), Vec::new());
    for (entry, path) in entries.iter().zip(&paths) {
        let own = folder_of(path);
        let is_a_section = sizes[own] > 1 || is_edition(own.rsplit('/').next().unwrap_or_default());
        let folder = if is_a_section {
            own
        } else {
            own.rsplit_once('/').map_or("", |(above, _)| above)
        };
        let title = if folder.is_empty() {
            "Pages".into()
        } else {
            plain(&folder[1..])
        };
        let place = *places.entry(folder).or_insert_with(|| {
            sections.push(Section {
                folder: folder.to_owned(),
                title,
                lines: Vec::new(),
            });
            sections.len() - 1
        });
        let section = &mut sections[place];
        if key(path) == folder && !folder.is_empty() {
            section.title = plain(&entry.name);
        }
        section.lines.push(line_for(entry));
    }
    sections
}

/// The sections that stay in llms.txt, and those for each index. The largest leave first.
fn split(mut sections: Vec<Section>) -> (Vec<Section>, Vec<Vec<Section>>) {
    let (mut apart, mut sizes): (Vec<Vec<Section>>, Vec<usize>) = (
        Vec::new(),
        sections.iter().map(Section::characters).collect(),
    );
    // Once there are indexes, the links to them need room too.
    let room = |has_indexes: bool| if has_indexes { ROOM * 3 / 4 } else { ROOM };
    while sizes.iter().sum::<usize>() > room(!apart.is_empty()) {
        let largest = (0..sizes.len())
            .max_by_key(|&place| sizes[place])
            .filter(|&place| {
                sizes[place] >= SMALLEST_INDEX && apart.len() < SECTIONS_WITH_AN_INDEX
            });
        let leaving = largest.map_or(0..sizes.len(), |place| place..place + 1);
        sizes.drain(leaving.clone());
        apart.push(sections.drain(leaving).collect());
    }
    apart.sort_by_key(|sections| (sections.len() > 1, sections[0].folder.clone()));
    (sections, apart)
}

/// Writes as many files as the sections need, and gives a line of llms.txt for each.
fn add_indexes(plan: &mut Plan, tree: &Tree, sections: Vec<Section>) -> Vec<String> {
    let (site, title) = (tree.site, &tree.title);
    let (folder, name) = match &sections[..] {
        [only] => (only.folder.clone(), only.title.clone()),
        _ => (String::new(), "Other sections".into()),
    };
    let parts = parts(sections);
    let folder = decoded(&folder);
    let mut files = (1..).map(|number| match number {
        1 if !folder.is_empty() => tree.file(&format!("{folder}{LLMS_TXT}")),
        _ => tree.file(&format!("{folder}/part-{number}{LLMS_TXT}")),
    });
    let mut lines = Vec::new();
    for (number, part) in (1..).zip(&parts) {
        let name = if parts.len() > 1 {
            format!("{name}, part {number}")
        } else {
            name.clone()
        };
        let file = files.find(|file| !plan.will_have(file)).unwrap_or_default();
        let body: String = part.iter().map(Section::text).collect();
        if plan.create_text(Kind::Index, &file, format!("# {title}\n{body}")) {
            let pages = count(part.iter().map(|section| section.lines.len()).sum(), "page");
            lines.push(format!(
                "- [{name}]({}): {pages}",
                destination(&site.url_of(&file))
            ));
        }
    }
    lines
}

/// A section that does not fit goes on in the next part.
fn parts(sections: Vec<Section>) -> Vec<Vec<Section>> {
    let (mut parts, mut part, mut used) = (Vec::new(), Vec::<Section>::new(), 0);
    for Section {
        folder,
        title,
        lines,
    } in sections
    {
        for line in lines {
            let size = line.chars().count() + 1;
            if used + size > ROOM && !part.is_empty() {
                parts.push(std::mem::take(&mut part));
                used = 0;
            }
            used += size;
            match part.last_mut().filter(|open| open.folder == folder) {
                Some(open) => open.lines.push(line),
                None => {
                    used += title.chars().count() + "\n## \n\n".len();
                    part.push(Section {
                        folder: folder.clone(),
                        title: title.clone(),
                        lines: vec![line],
                    });
                }
            }
        }
    }
    parts.push(part);
    parts
}

fn item(name: &str, url: &Url, summary: Option<&str>) -> String {
    let summary = summary
        .map(|summary| format!(": {}", plain(summary)))
        .unwrap_or_default();
    format!("- [{}]({}){summary}", plain(name), destination(url))
}

fn destination(url: &Url) -> String {
    url.as_str()
        .replace('(', "%28")
        .replace(')', "%29")
        .replace('&', "&amp;")
}

/// A site's words on one line, which Markdown shows as they are.
pub fn plain(text: &str) -> String {
    let line = excerpt(text, SUMMARY_CHARACTERS);
    let mut safe = String::new();
    for (at, character) in line.char_indices() {
        let (before, after) = (&line[..at], &line[at + character.len_utf8()..]);
        let is_markup = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '~' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '&' => !after.starts_with(' ') && after.contains(';'),
            '#' => at == 0 || after.is_empty(),
            '>' | '-' | '+' => at == 0,
            _ => false,
        };
        safe.extend(is_markup.then_some('\\'));
        safe.push(character);
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_language_or_a_version_is_no_section_of_its_own() {
        let paths = [
            "/",
            "/a.html",
            "/guide/",
            "/guide/a/b/",
            "/de/",
            "/de/a/",
            "/de/v2/guide/a",
        ];
        assert_eq!(
            paths.map(folder_of),
            [
                "/",
                "/a",
                "/guide",
                "/guide",
                "/de",
                "/de/a",
                "/de/v2/guide"
            ]
        );
    }
}
