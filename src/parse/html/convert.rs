//! HTML to Markdown.
//!
//! mdream writes the Markdown. No converter knows themes, so it is given plain HTML: without the furniture, with each
//! tab's label above its panel, and with each code block as its text and its language.

use std::collections::VecDeque;

use super::roles::{Follower, Role, Setting};
use super::tag::Tag;
use super::text::Zone;
use super::{Document, reader};
use crate::reading::BlockKind;

/// Each level of a list or a quotation indents every line in it.
const DEEPEST: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    MainContent,
    /// With its navigation, as an agent's own converter leaves it.
    WholePage,
}

/// `link` gives the address to write for each link and image.
pub fn to_markdown(html: &str, extent: Extent, link: &dyn Fn(&str) -> String) -> String {
    let area = (extent == Extent::MainContent).then(|| Document::of_text(html).content_zone);
    let (_, mut plain) = reader::read(
        html,
        Plain {
            area,
            link,
            html: String::new(),
            text: Vec::new(),
            open: Vec::new(),
            depth: 0,
            href: None,
            anchor: None,
            code: None,
            labels: Vec::new(),
        },
    );
    plain.flush_labels();
    plain.flush_text();
    let markdown = mdream::html_to_markdown(&plain.html, Default::default());
    if markdown.trim().is_empty() {
        String::new()
    } else {
        format!("{}\n", markdown.trim())
    }
}

struct Open {
    /// What was written for its start.
    name: Option<&'static str>,
    /// A language that it or a wrapper names.
    language: Option<String>,
    /// How many lists of tabs were waiting for their panels when it started.
    tab_lists: usize,
}

/// A link that has been started in the output.
struct Anchor {
    start: usize,
    is_within_the_page: bool,
    is_around_code: bool,
    has_words: bool,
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
    labels: Vec<VecDeque<String>>,
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

impl Plain<'_> {
    fn keeps(&self, setting: Setting) -> bool {
        self.area
            .is_none_or(|area| setting.area == area && !setting.is_furniture && !setting.is_ignored)
    }

    fn take_text(&mut self) -> String {
        escaped(&String::from_utf8_lossy(&std::mem::take(&mut self.text)))
    }

    fn flush_text(&mut self) {
        let text = self.take_text();
        if !text.trim().is_empty() {
            self.start_link(text.contains(char::is_alphanumeric));
        }
        self.html += &text;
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

    fn write_label(&mut self, label: &str) {
        self.html += &format!("<p><strong>{}</strong></p>", label.trim());
    }

    /// Labels whose panels are not in the page still say what a reader could choose.
    fn flush_labels(&mut self) {
        for label in self.labels.pop().unwrap_or_default() {
            self.write_label(&label);
        }
    }

    fn write_start(&mut self, tag: &Tag, setting: Setting) -> Option<&'static str> {
        let name = plain_name(tag.name(), setting).filter(|_| self.depth < DEEPEST)?;
        if setting.role == Role::Inline {
            self.start_link(false);
        }
        let first_number = tag
            .get("start")
            .and_then(|start| start.parse::<u32>().ok())
            .filter(|_| name == "ol");
        let span = tag
            .get("colspan")
            .and_then(|span| span.parse::<u8>().ok())
            .filter(|_| setting.role == Role::Cell);
        self.html += &match (first_number, span) {
            (Some(number), _) => format!("<ol start=\"{number}\">"),
            (_, Some(span)) => format!("<{name} colspan=\"{span}\">"),
            _ => format!("<{name}>"),
        };
        self.depth += usize::from(nests(name));
        Some(name)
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
        if !self.keeps(setting) {
            return;
        }
        let inherited = || self.open.last().and_then(|outer| outer.language.clone());
        let mut open = Open {
            name: None,
            language: language(tag).or_else(inherited),
            tab_lists: self.labels.len(),
        };
        if let Some(named) = &mut self.code {
            *named = if tag.name() == b"code" {
                open.language.clone()
            } else {
                named.take()
            };
            if !matches!(setting.role, Role::Inline | Role::Link | Role::Embed) {
                self.end_line_of_code(setting.role == Role::LineBreak);
            }
            return self.open.push(open);
        }
        // A tab's label is gathered whole, whatever markup is in it.
        if setting.in_tab_list && !matches!(setting.role, Role::TabList | Role::Tab) {
            return self.open.push(open);
        }
        self.flush_text();
        if !matches!(setting.role, Role::Inline | Role::Embed | Role::LineBreak) {
            self.end_link();
        }
        match setting.role {
            Role::Code => self.code = Some(open.language.clone()),
            Role::TabList => self.labels.push(VecDeque::new()),
            Role::Tab => {}
            Role::Link => {
                self.href = tag
                    .get("href")
                    .filter(|href| !href.to_lowercase().starts_with("javascript:"))
                    .map(|href| (self.link)(href))
            }
            Role::Embed if tag.name() == b"img" => self.write_image(tag),
            Role::Panel => {
                let label = self.labels.last_mut().and_then(VecDeque::pop_front);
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
            Role::Code => return self.write_code(),
            Role::Inline | Role::Link | Role::Embed | Role::LineBreak if self.code.is_some() => {
                return;
            }
            _ if self.code.is_some() => return self.end_line_of_code(false),
            Role::Tab => {
                let label = self.take_text();
                return match self.labels.last_mut() {
                    Some(waiting) => waiting.push_back(label),
                    None => self.write_label(&label),
                };
            }
            _ if setting.in_tab_list => return,
            _ => self.flush_text(),
        }
        if !matches!(setting.role, Role::Inline | Role::Embed | Role::LineBreak) {
            self.end_link();
        }
        if setting.role == Role::Link {
            self.href = None;
        }
        // Panels follow their list closely, so a panel or a section that holds the list holds them too.
        if setting.role == Role::Panel || setting.traits.kind == BlockKind::Heading {
            (open.tab_lists..self.labels.len()).for_each(|_| self.flush_labels());
        }
        if let Some(name) = open.name.filter(|name| !matches!(*name, "br" | "hr")) {
            self.depth -= usize::from(nests(name));
            match self.html.strip_suffix("<code>").filter(|_| name == "code") {
                Some(before) => self.html.truncate(before.len()),
                None => self.html += &format!("</{name}>"),
            }
        }
    }

    fn text(&mut self, text: &[u8], setting: Setting, _: usize) {
        if self.keeps(setting) {
            self.text.extend_from_slice(text);
        }
    }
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
    const OF_TABLES: &[&str] = &["table", "tr", "th", "td"];
    let among =
        |names: &[&'static str]| names.iter().copied().find(|known| known.as_bytes() == name);
    match (name, setting.role) {
        (_, Role::Table | Role::Row | Role::Cell) => among(OF_TABLES),
        (b"b", _) => Some("strong"),
        (b"i", _) => Some("em"),
        (b"s" | b"strike", _) => Some("del"),
        (b"kbd" | b"samp" | b"tt", _) => Some("code"),
        (_, Role::Inline | Role::Embed | Role::LineBreak) => among(KEPT),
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
    let name = declared.or_else(of_class)?;
    let is_a_name = (1..=20).contains(&name.len())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+#-_".contains(&byte));
    (is_a_name && !matches!(name, "default" | "none" | "plaintext")).then(|| name.to_owned())
}
