//! HTML to Markdown.
//!
//! mdream writes the Markdown. No converter knows themes, so it is given plain HTML: without the furniture, with each
//! tab's label above its panel, and with each code block as its text and its language.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::Regex;

use super::elements::Element;
use super::outline::Outline;
use super::roles::{Follower, Role, Setting, spoken_label};
use super::tag::Tag;
use super::text::Zone;
use super::theme_markup::{construct, language_of_signature};
use super::{Document, Selector, reader};
use crate::generators::Construct;
use crate::reading::BlockKind;
use crate::util::text::pattern;

/// A formula that MathJax finds in plain text. As code, its signs need no escapes.
static TEX: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\\\(.+?\\\)|\\\[.+?\\\]"));

/// Each level of a list or a quotation indents every line in it.
const DEEPEST: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    MainContent,
    /// With its navigation, as an agent's own converter leaves it.
    WholePage,
}

/// `link` gives the address to write for each link and image.
pub fn to_markdown(
    html: &str,
    selectors: &[Selector],
    extent: Extent,
    link: &dyn Fn(&str) -> String,
) -> String {
    let area =
        (extent == Extent::MainContent).then(|| Document::of_text(html, selectors).content_zone);
    convert(html, selectors, area, link).0
}

/// Of one area, or of the whole page. Also gives what else the pass has read.
pub fn convert(
    html: &str,
    selectors: &[Selector],
    area: Option<Zone>,
    link: &dyn Fn(&str) -> String,
) -> (String, Document) {
    let (document, plain) = read(html, selectors, area, link);
    (markdown_of(&plain.html), document)
}

/// The section of the main content that has this id. If none has it, the ids that there are.
pub fn section_to_markdown(
    html: &str,
    selectors: &[Selector],
    id: &str,
    link: &dyn Fn(&str) -> String,
) -> Result<String, Vec<String>> {
    let area = Document::of_text(html, selectors).content_zone;
    let (_, Plain { html, outline, .. }) = read(html, selectors, Some(area), link);
    let section = outline
        .section(id, &html)
        .and_then(|section| html.get(section));
    section
        .map(markdown_of)
        .ok_or_else(|| outline.ids().map(str::to_owned).collect())
}

fn read<'a>(
    html: &str,
    selectors: &[Selector],
    area: Option<Zone>,
    link: &'a dyn Fn(&str) -> String,
) -> (Document, Plain<'a>) {
    let (document, mut plain) = reader::read(
        html,
        selectors,
        Plain {
            area,
            link,
            html: String::with_capacity(html.len()),
            text: Vec::new(),
            open: Vec::new(),
            depth: 0,
            href: None,
            anchor: None,
            code: None,
            labels: Vec::new(),
            grids: Vec::new(),
            outline: Outline::default(),
        },
    );
    plain.flush_text();
    while !plain.labels.is_empty() {
        plain.flush_labels();
    }
    (document, plain)
}

fn markdown_of(plain: &str) -> String {
    match mdream::html_to_markdown(plain, Default::default()).trim() {
        "" => String::new(),
        text => format!("{text}\n"),
    }
}

struct Open {
    /// What was written for its start.
    name: Option<&'static str>,
    /// A language that it or a wrapper names.
    language: Option<String>,
    /// How many lists of tabs were waiting for their panels when it started.
    tab_lists: usize,
    construct: Option<Construct>,
    /// Of a signature.
    id: Option<String>,
    /// How many entries of a reference it is in.
    entries: usize,
    has_a_signature: bool,
}

#[derive(Default)]
struct Labels {
    waiting: VecDeque<String>,
    /// One of their panels has come.
    has_begun: bool,
}

/// A link that has been started in the output.
struct Anchor {
    start: usize,
    is_within_the_page: bool,
    is_around_code: bool,
    has_words: bool,
}

/// Markdown has no cell that spans rows, so the rows below one get an empty cell in its place.
#[derive(Default)]
struct Grid {
    /// For each column, how many more rows are taken, this one included.
    taken: Vec<u8>,
    column: usize,
}

impl Grid {
    const WIDEST: usize = 100;

    fn start_row(&mut self) {
        self.taken
            .iter_mut()
            .for_each(|rows| *rows = rows.saturating_sub(1));
        self.column = 0;
    }

    /// Gives how many empty cells have to come before it.
    fn place_cell(&mut self, columns: u8, rows: u8) -> usize {
        let skipped = self
            .taken
            .iter()
            .skip(self.column)
            .take_while(|rows| **rows > 0)
            .count();
        let start = (self.column + skipped).min(Self::WIDEST);
        self.column = (start + usize::from(columns)).min(Self::WIDEST);
        self.taken.resize(self.taken.len().max(self.column), 0);
        self.taken[start..self.column].fill(rows);
        skipped
    }
}

struct Plain<'a> {
    /// None for all of them.
    area: Option<Zone>,
    link: &'a dyn Fn(&str) -> String,
    html: String,
    /// Text that is not written yet.
    text: Vec<u8>,
    open: Vec<Open>,
    depth: usize,
    /// Of a link that waits for its first words. A link around a whole card goes on the card's first block.
    href: Option<String>,
    anchor: Option<Anchor>,
    /// The language of the open code block.
    code: Option<Option<String>>,
    /// For each list of tabs that is open, the labels that wait for their panels.
    labels: Vec<Labels>,
    /// For each open table.
    grids: Vec<Grid>,
    outline: Outline,
}

fn escaped(text: &str) -> Cow<'_, str> {
    htmlize::escape_attribute(text)
}

impl Plain<'_> {
    fn keeps(&self, setting: Setting) -> bool {
        self.area
            .is_none_or(|area| setting.area == area && !setting.is_furniture && !setting.is_ignored)
    }

    fn take_text(&mut self) -> String {
        let text =
            escaped(&encoding_rs::UTF_8.decode_without_bom_handling(&self.text).0).into_owned();
        self.text.clear();
        text
    }

    fn flush_text(&mut self) {
        if self.text.is_empty() {
            return;
        }
        let text = self.take_text();
        if !text.trim().is_empty() {
            self.start_link(text.contains(char::is_alphanumeric));
        }
        let is_in_code = || {
            self.open
                .iter()
                .rev()
                .take(DEEPEST)
                .any(|outer| outer.name == Some("code"))
        };
        match text.contains('\\') && !is_in_code() {
            true => self.html += &TEX.replace_all(&text, "<code>$0</code>"),
            false => self.html += &text,
        }
    }

    fn start_link(&mut self, has_words: bool) {
        if let Some(href) = self.href.take() {
            // Markdown has no link inside code, so one that fills a span of code goes around it.
            let is_in_code = self.html.ends_with("<code>");
            self.html
                .truncate(self.html.len() - if is_in_code { "<code>".len() } else { 0 });
            self.anchor = Some(Anchor {
                is_around_code: is_in_code,
                start: self.html.len(),
                is_within_the_page: href.starts_with('#'),
                has_words,
            });
            self.html += &format!(
                "<a href=\"{}\">{}",
                escaped(&href),
                if is_in_code { "<code>" } else { "" }
            );
        }
        self.anchor
            .iter_mut()
            .for_each(|anchor| anchor.has_words |= has_words);
    }

    /// A sign that links to its own heading is left out.
    fn end_link(&mut self) {
        match self.anchor.take() {
            Some(anchor)
                if anchor.is_within_the_page && !anchor.has_words && !anchor.is_around_code =>
            {
                self.html.truncate(anchor.start)
            }
            Some(anchor) if anchor.is_around_code => self.html += "</code></a><code>",
            Some(_) => self.html += "</a>",
            None => {}
        }
    }

    /// A break there is only spacing, and would give a line of blanks.
    fn is_at_start_of_line(&self) -> bool {
        ["<br>", "<p>", "</p>", "<div>", "</div>"]
            .iter()
            .any(|tag| self.html.trim_end().ends_with(tag))
    }

    fn write_label(&mut self, label: &str) {
        self.html += &format!("<p><strong>{}</strong></p>", label.trim());
    }

    /// Labels whose panels are not in the page still say what a reader could choose.
    fn flush_labels(&mut self) {
        for label in self.labels.pop().unwrap_or_default().waiting {
            self.write_label(&label);
        }
    }

    fn write_start(&mut self, tag: &Tag, setting: Setting) -> Option<&'static str> {
        let name = plain_name(tag.name(), setting).filter(|_| self.depth < DEEPEST)?;
        if let Some(rank) = Element::named(name.as_bytes()).heading_rank() {
            self.outline.add_heading(self.html.len(), rank.into());
        }
        if setting.role == Role::Inline {
            self.start_link(false);
        }
        let span = |name: &str| {
            tag.get(name)
                .and_then(|span| span.parse::<u8>().ok())
                .unwrap_or(1)
                .max(1)
        };
        match (setting.role, self.grids.last_mut()) {
            (Role::Table, _) => self.grids.push(Grid::default()),
            (Role::Row, Some(grid)) => grid.start_row(),
            (Role::Cell, Some(grid)) => {
                self.html += &"<td></td>".repeat(grid.place_cell(span("colspan"), span("rowspan")))
            }
            _ => {}
        }
        let first_number = tag
            .get("start")
            .and_then(|start| start.parse::<u32>().ok())
            .filter(|_| name == "ol");
        let span = Some(span("colspan")).filter(|span| *span > 1 && setting.role == Role::Cell);
        match (first_number, span) {
            (Some(number), _) => self.html += &format!("<ol start=\"{number}\">"),
            (_, Some(span)) => self.html += &format!("<{name} colspan=\"{span}\">"),
            _ => self.html.extend(["<", name, ">"]),
        }
        self.depth += usize::from(nests(name));
        Some(name)
    }

    fn start_construct(
        &mut self,
        construct: Construct,
        tag: &Tag,
        setting: Setting,
        open: &mut Open,
    ) {
        match construct {
            Construct::Signature => {
                self.code = Some(language_of_signature(tag).map(str::to_owned));
                open.id = tag.get("id").map(str::to_owned);
                self.open
                    .last_mut()
                    .into_iter()
                    .for_each(|list| list.has_a_signature = true);
                if let Some(rank) = tag.element.heading_rank() {
                    self.outline.add_heading(self.html.len(), rank.into());
                    open.name = plain_name(tag.name(), setting);
                }
            }
            Construct::Formula if !setting.role.is_inline() && self.grids.is_empty() => {
                self.code = Some(Some("math".into()))
            }
            Construct::Formula => {
                self.html += "<code>";
                open.name = Some("code");
            }
            Construct::Note => {
                self.html += "<blockquote>";
                self.depth += 1;
                open.name = Some("blockquote");
            }
            Construct::NoteTitle => self.html += "<p><strong>",
        }
    }

    /// A signature that is a heading stays one. Any other gets its name as a heading, unless it only overloads the one before.
    fn write_signature(&mut self, open: &Open) {
        if let Some(heading) = open.name {
            self.code = None;
            let signature = self
                .take_text()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            return self.html += &format!("<{heading}><code>{signature}</code></{heading}>");
        }
        if let Some(id) = &open.id {
            let name = escaped(symbol_name(id, &String::from_utf8_lossy(&self.text))).into_owned();
            let rank = self.outline.add_symbol(self.html.len(), open.entries + 1);
            self.html += &format!("<h{rank}><code>{name}</code></h{rank}>");
        }
        self.write_code();
    }

    fn write_image(&mut self, tag: &Tag) {
        let alt = tag.get("alt").unwrap_or_default();
        match tag
            .get("src")
            .filter(|source| !source.is_empty() && !source.starts_with("data:"))
        {
            Some(source) => {
                self.start_link(true);
                self.html += &format!(
                    "<img src=\"{}\" alt=\"{}\">",
                    escaped(&(self.link)(source)),
                    escaped(alt)
                );
            }
            None => self.html += &escaped(alt),
        }
    }

    fn end_line_of_code(&mut self, is_a_break: bool) {
        if is_a_break || self.text.last().is_some_and(|&last| last != b'\n') {
            self.text.push(b'\n');
        }
    }

    fn write_code(&mut self) {
        let class = self
            .code
            .take()
            .flatten()
            .map(|language| format!(" class=\"language-{language}\""))
            .unwrap_or_default();
        let code = self.take_text().replace("\r\n", "\n");
        if !code.trim().is_empty() {
            self.html += &format!(
                "<pre><code{class}>{}</code></pre>",
                code.trim_matches(['\n', '\r'])
            );
        }
    }
}

impl Follower for Plain<'_> {
    fn open(&mut self, tag: &Tag, setting: Setting) {
        if let Some(label) = spoken_label(tag, setting) {
            self.text(label.as_bytes(), setting.as_content(), 0);
        }
        if !self.keeps(setting) {
            return;
        }
        let inherited = || self.open.last().and_then(|outer| outer.language.clone());
        let mut open = Open {
            name: None,
            language: language(tag).or_else(inherited),
            tab_lists: self.labels.len(),
            construct: None,
            id: None,
            entries: self.open.last().map_or(0, |outer| {
                outer.entries + usize::from(outer.has_a_signature && tag.name() == b"dd")
            }),
            has_a_signature: false,
        };
        if let Some(named) = &mut self.code {
            *named = if tag.name() == b"code" && open.language.is_some() {
                open.language.clone()
            } else {
                named.take()
            };
            if !setting.role.is_inline() || setting.role == Role::Line {
                self.end_line_of_code(setting.role == Role::LineBreak);
            }
            return self.open.push(open);
        }
        // A tab's label is gathered whole, whatever markup is in it.
        if setting.in_tab_list && !matches!(setting.role, Role::TabList | Role::Tab) {
            return self.open.push(open);
        }
        self.flush_text();
        if ends_a_link(setting.role) {
            self.end_link();
        }
        if let Some(id) = tag
            .get("id")
            .or_else(|| tag.get("name").filter(|_| tag.name() == b"a"))
        {
            self.outline.add_id(id, self.html.len());
        }
        // A table's cell holds no block of code, and a formula no other.
        let is_in_a_formula = || {
            self.open
                .iter()
                .rev()
                .take(DEEPEST)
                .any(|outer| outer.construct == Some(Construct::Formula))
        };
        open.construct = construct(tag).filter(|construct| match construct {
            Construct::Formula => !is_in_a_formula(),
            _ => self.grids.is_empty() && self.depth < DEEPEST,
        });
        if let Some(construct) = open.construct {
            self.start_construct(construct, tag, setting, &mut open);
            return self.open.push(open);
        }
        match setting.role {
            Role::Code => self.code = Some(open.language.clone()),
            Role::TabList => self.labels.push(Labels::default()),
            Role::Tab => {}
            Role::Raised if self.html.ends_with(|c: char| c.is_ascii_digit()) => {
                self.html.push('^')
            }
            Role::Embed if tag.is("type", "checkbox") && tag.get("disabled").is_some() => {
                self.html.push(if tag.get("checked").is_some() {
                    '☑'
                } else {
                    '☐'
                })
            }
            Role::LineBreak if self.is_at_start_of_line() => {}
            Role::Link => {
                // Markdown has no link within a span of code, and a heading's link to itself says nothing.
                let is_within_code = !self.html.ends_with("<code>")
                    && self
                        .open
                        .iter()
                        .rev()
                        .take(DEEPEST)
                        .any(|outer| outer.name == Some("code"));
                let is_to_itself = |href: &str| {
                    setting.traits.kind == BlockKind::Heading
                        && href.starts_with('#')
                        && self
                            .html
                            .get(self.html.len().saturating_sub(4)..)
                            .is_some_and(|last| last.starts_with("<h"))
                };
                let href = tag.get("href").filter(|href| {
                    !href.to_lowercase().starts_with("javascript:")
                        && !is_within_code
                        && !is_to_itself(href)
                });
                self.href = href.map(|href| (self.link)(href))
            }
            Role::Embed if tag.name() == b"img" => self.write_image(tag),
            Role::Panel => {
                let label = self.labels.last_mut().and_then(|labels| {
                    labels.has_begun = true;
                    labels.waiting.pop_front()
                });
                label.iter().for_each(|label| self.write_label(label));
                open.name = self.write_start(tag, setting);
            }
            _ => open.name = self.write_start(tag, setting),
        }
        self.open.push(open);
    }

    fn close(&mut self, setting: Setting) {
        let Some(open) = self.keeps(setting).then(|| self.open.pop()).flatten() else {
            return;
        };
        match setting.role {
            _ if open.construct == Some(Construct::Signature) => {
                return self.write_signature(&open);
            }
            _ if open.construct == Some(Construct::Formula) && open.name.is_none() => {
                return self.write_code();
            }
            _ if open.construct == Some(Construct::NoteTitle) => {
                self.flush_text();
                self.end_link();
                return self.html += "</strong></p>";
            }
            Role::Code => return self.write_code(),
            role if self.code.is_some() && (role.is_inline() || role == Role::LineBreak) => {
                return;
            }
            _ if self.code.is_some() => return self.end_line_of_code(false),
            Role::Tab => {
                let label = self.take_text();
                return match self.labels.last_mut() {
                    Some(labels) => labels.waiting.push_back(label),
                    None => self.write_label(&label),
                };
            }
            _ if setting.in_tab_list => return,
            _ => self.flush_text(),
        }
        if ends_a_link(setting.role) {
            self.end_link();
        }
        if setting.role == Role::Link {
            self.href = None;
        }
        // What holds a list and one of its panels holds them all.
        if setting.role == Role::Panel || self.labels.last().is_some_and(|labels| labels.has_begun)
        {
            (open.tab_lists..self.labels.len()).for_each(|_| self.flush_labels());
        }
        if let Some(name) = open.name.filter(|name| !matches!(*name, "br" | "hr")) {
            self.depth -= usize::from(nests(name));
            self.grids.pop_if(|_| name == "table");
            match self.html.strip_suffix("<code>").filter(|_| name == "code") {
                Some(before) => self.html.truncate(before.len()),
                None => self.html.extend(["</", name, ">"]),
            }
        }
    }

    fn text(&mut self, text: &[u8], setting: Setting, _: usize) {
        if self.keeps(setting) {
            self.text.extend_from_slice(text);
        }
    }
}

/// An id mostly has the whole name, with its module and its class. One that is mangled says less than the signature's start.
fn symbol_name<'a>(id: &'a str, signature: &'a str) -> &'a str {
    if signature.contains(id.rsplit('.').next().unwrap_or(id)) {
        id.strip_prefix("c.").unwrap_or(id)
    } else {
        signature.split('(').next().unwrap_or(signature).trim()
    }
}

fn ends_a_link(role: Role) -> bool {
    role == Role::Link || !role.is_inline() && role != Role::LineBreak
}

fn nests(name: &str) -> bool {
    matches!(name, "ul" | "ol" | "blockquote" | "table")
}

/// The element of plain HTML that stands for this one, if any does.
fn plain_name(name: &[u8], setting: Setting) -> Option<&'static str> {
    const KEPT: &[&str] = &[
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "p",
        "ul",
        "ol",
        "li",
        "blockquote",
        "hr",
        "br",
        "code",
        "strong",
        "em",
        "del",
    ];

    let among =
        |names: &[&'static str]| names.iter().copied().find(|known| known.as_bytes() == name);
    match (name, setting.role) {
        (_, Role::Table) => Some("table"),
        (_, Role::Row) => Some("tr"),
        (_, Role::Cell) => Some(if name == b"th" { "th" } else { "td" }),
        (b"b", _) => Some("strong"),
        (b"i", _) => Some("em"),
        (b"s" | b"strike", _) => Some("del"),
        (b"kbd" | b"samp" | b"tt", _) => Some("code"),
        (_, role) if !ends_a_link(role) => among(KEPT),
        _ if setting.traits.kind == BlockKind::Heading && setting.role != Role::Heading => None,
        _ => among(KEPT).or(Some("div")),
    }
}

fn language(tag: &Tag) -> Option<String> {
    let classes = tag.get("class").unwrap_or_default();
    let prefixes = ["language-", "lang-", "highlight-source-", "highlight-"];
    let of_class = || {
        classes.split_ascii_whitespace().find_map(|class| {
            prefixes
                .iter()
                .find_map(|prefix| class.strip_prefix(prefix))
        })
    };
    let declared = tag
        .get("data-language")
        .or_else(|| tag.get("data-lang"))
        .filter(|_| matches!(tag.name(), b"pre" | b"code"));
    let of_rustdoc = || (tag.name() == b"pre" && tag.lists("class", "rust")).then_some("rust");
    let name = declared.or_else(of_class).or_else(of_rustdoc)?;
    let is_a_name = (1..=20).contains(&name.len())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+#-_".contains(&byte));
    (is_a_name && !matches!(name, "default" | "none" | "plaintext")).then(|| name.to_owned())
}
