//! A Markdown mirror: its reading, its links, and the signs that it is source and not text.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::html::Document;
use crate::reading::{BlockKind, Builder, Mirror, Offsets, Reading, Traits, letters};
use crate::util::encoding::line_at;
use crate::util::limits::{LINKS_PER_PAGE, URL_BYTES};
use crate::util::text::{excerpt, pattern};

/// JSX, and the tags and includes of Liquid, Hugo, Markdoc, VitePress and MkDocs.
static COMPONENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"<[A-Z][a-z][A-Za-z0-9.]*(?:\s[^>]{0,80})?/?>?|\{%.{0,60}|\{\{[<%].{0,60}|^(?:<<< |--8<--|::: \w+\.\w).{0,60}",
    )
});
static MODULE_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^(?:import\s[^\n]*?(?:\sfrom\s+)?['"][^'"\n]+['"];?\s*$|import\s*\{[^}]*\}\s*from\s|export\s+(?:const|default|function|let)\s)"#,
    )
});

#[derive(Debug, Default)]
pub struct Markdown {
    pub mirror: Mirror,
    pub links: Vec<Link>,
    /// The line of each fence that seems never to close, with the hash of the code that it holds.
    pub open_fences: Vec<(u32, u64)>,
}

#[derive(Debug)]
pub struct Link {
    pub href: String,
    /// Its text is its address.
    pub shows_address: bool,
}

pub fn parse(source: &str) -> Markdown {
    parse_beside(source, &Reading::default())
}

/// The result is the same whatever `page` is. It comes sooner where the Markdown repeats that.
pub fn parse_beside(source: &str, page: &Reading) -> Markdown {
    // CommonMark lets a line end in a carriage return alone, and the parser does not in code.
    if !source.contains('\n') && source.contains('\r') {
        return parse_beside(&source.replace('\r', "\n"), page);
    }
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_HEADING_ATTRIBUTES;
    let front_matter = front_matter(source);
    let mut reader = Reader {
        source,
        page,
        markdown: Markdown::default(),
        blocks: Builder::default(),
        traits: Traits::default(),
        at: Offsets::default(),
        items_open: 0,
        in_link: false,
        in_markup: false,
        html: String::new(),
    };
    reader.blocks.reserve(source.len());
    reader.markdown.mirror.markup.push_str(front_matter);
    let mut events = Parser::new_ext(&source[front_matter.len()..], options).into_offset_iter();
    // An event is read where it lies, since moving it took a twentieth of the time.
    while let Some((event, range)) = &events.next() {
        reader.at.source = front_matter.len() + range.start;
        reader.take(
            event,
            &source[reader.at.source..front_matter.len() + range.end],
        );
    }
    let Reader {
        mut markdown,
        blocks,
        ..
    } = reader;
    markdown.mirror.reading = blocks.finish();
    markdown
}

/// The parser's own option would take any two rules in the text for it.
fn front_matter(source: &str) -> &str {
    let Some(fence) = ["---", "+++"]
        .into_iter()
        .find(|fence| source.starts_with(fence))
    else {
        return "";
    };
    let mut end = 0;
    for (number, line) in source.split_inclusive('\n').enumerate() {
        end += line.len();
        if number > 0 && line.trim_end() == fence {
            return &source[..end];
        }
    }
    ""
}

struct Reader<'a> {
    source: &'a str,
    page: &'a Reading,
    markdown: Markdown,
    blocks: Builder,
    traits: Traits,
    at: Offsets,
    items_open: usize,
    in_link: bool,
    /// Inside an image's description, struck-out text or a line of JavaScript, none of which is the page's text.
    in_markup: bool,
    /// The open block of HTML.
    html: String,
}

impl Reader<'_> {
    fn take(&mut self, event: &Event, written: &str) {
        match event {
            Event::Start(tag) => self.open(tag, written),
            Event::End(tag) => self.close(*tag),
            Event::Text(text) | Event::Code(text) if self.in_markup => {
                self.markdown.mirror.markup.push_str(text)
            }
            Event::Text(text) => {
                if self.traits.kind != BlockKind::Code
                    && memchr::memchr3(b'{', b'<', b':', text.as_bytes()).is_some()
                {
                    self.note_component(text);
                }
                self.note_shown_address(text);
                self.blocks
                    .push(text.as_bytes(), self.in_link, self.traits, self.at);
            }
            Event::Code(text) => {
                self.note_shown_address(text);
                self.blocks
                    .push(text.as_bytes(), self.in_link, self.traits, self.at);
            }
            Event::Html(html) => self.html.push_str(html),
            Event::InlineHtml(html) => {
                self.note_component(html);
                self.markdown.mirror.markup.push_str(html);
            }
            Event::SoftBreak | Event::HardBreak => self.blocks.separate(b"\n"),
            _ => {}
        }
    }

    fn open(&mut self, tag: &Tag, written: &str) {
        let prose = if self.items_open > 0 {
            BlockKind::Item
        } else {
            BlockKind::Paragraph
        };
        match tag {
            Tag::Paragraph => {
                self.start(prose);
                let is_module = written.starts_with("import ") || written.starts_with("export ");
                if is_module
                    && written
                        .lines()
                        .take(1)
                        .chain([written])
                        .any(|text| MODULE_LINE.is_match(text))
                {
                    self.in_markup = true;
                    self.markdown
                        .mirror
                        .component
                        .get_or_insert_with(|| excerpt(written, 60));
                }
            }
            Tag::Heading { level, .. } => {
                self.start(BlockKind::Heading);
                self.traits.rank = *level as u8;
            }
            Tag::Item => {
                self.items_open += 1;
                self.start(BlockKind::Item);
            }
            Tag::TableHead | Tag::TableRow => self.start(BlockKind::Row),
            Tag::TableCell => self.blocks.separate(b" | "),
            Tag::CodeBlock(kind) => {
                self.start(BlockKind::Code);
                if let CodeBlockKind::Fenced(name) = kind {
                    self.markdown.mirror.markup.push_str(name);
                    self.note_open_fence(written);
                }
            }
            Tag::HtmlBlock | Tag::List(_) | Tag::BlockQuote(_) | Tag::FootnoteDefinition(_) => {
                self.start(prose)
            }
            Tag::Link {
                link_type,
                dest_url,
                ..
            } => {
                self.in_link = true;
                if *link_type != LinkType::Email {
                    self.add_link(dest_url.to_string(), false);
                }
            }
            Tag::Image { .. } | Tag::Strikethrough => self.in_markup = true,
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Link => self.in_link = false,
            TagEnd::Image | TagEnd::Strikethrough | TagEnd::Paragraph => self.in_markup = false,
            TagEnd::Item => self.items_open -= 1,
            TagEnd::HtmlBlock => self.read_html(),
            // The text of a tight list's item comes with no paragraph around it.
            TagEnd::CodeBlock | TagEnd::Heading(_) | TagEnd::Table => self.start(BlockKind::Item),
            _ => {}
        }
    }

    fn start(&mut self, kind: BlockKind) {
        self.blocks.end_block_beside(self.page);
        self.traits = Traits {
            kind,
            ..Traits::default()
        };
    }

    fn add_link(&mut self, href: String, shows_address: bool) {
        if href.len() <= URL_BYTES && self.markdown.links.len() < LINKS_PER_PAGE {
            self.markdown.links.push(Link {
                href,
                shows_address,
            });
        }
    }

    fn note_shown_address(&mut self, text: &str) {
        if let Some(link) = self.markdown.links.last_mut().filter(|_| self.in_link) {
            let host = link
                .href
                .split_once("//")
                .and_then(|(_, rest)| rest.split(['/', ':']).next());
            link.shows_address |= host.is_some_and(|host| text.contains(host));
        }
    }

    fn note_component(&mut self, text: &str) {
        let component = &mut self.markdown.mirror.component;
        if component.is_none() {
            *component = COMPONENT
                .find(text)
                .map(|found| excerpt(found.as_str(), 60));
        }
    }

    fn read_html(&mut self) {
        let html = std::mem::take(&mut self.html);
        self.note_component(&html);
        let document = Document::of_text(&html, &[]);
        let reading = &document.main.reading;
        for block in &reading.blocks {
            self.blocks.push(
                reading.text(block).as_bytes(),
                block.is_links,
                block.traits,
                self.at,
            );
            self.blocks.end_block();
        }
        for anchor in document.anchors.iter() {
            self.add_link(anchor.href.into(), anchor.shows_address);
        }
        self.markdown.mirror.markup.push_str(&html);
    }

    /// A fence that lacks its end runs on to the end of the file, or through the next block's start.
    fn note_open_fence(&mut self, written: &str) {
        const FENCES_KEPT: usize = 20;
        // Nearly every block has its fence's sign nowhere but at its two ends.
        let is_plain = written
            .strip_prefix("```")
            .and_then(|rest| rest.strip_suffix("\n```"))
            .is_some_and(|inside| memchr::memchr(b'`', inside.as_bytes()).is_none());
        if is_plain {
            return;
        }
        let sign = if written.trim_start().starts_with('~') {
            '~'
        } else {
            '`'
        };
        let length = |line: &str| line.chars().take_while(|&c| c == sign).count();
        let (opening, code) = written.split_once('\n').unwrap_or((written, ""));
        let least = length(opening.trim_start());
        let mut fences = code
            .split('\n')
            .map(|line| line.trim_start_matches([' ', '\t', '>']))
            .filter(|line| length(line) >= least);
        let closes = fences
            .next()
            .is_some_and(|line| line.trim_end().len() == length(line));
        if !closes && self.markdown.open_fences.len() < FENCES_KEPT {
            let code = code.trim_end().trim_end_matches(sign);
            self.markdown.open_fences.push((
                line_at(self.source.as_bytes(), self.at.source),
                letters::hash_of_code(code.as_bytes()),
            ));
        }
    }
}
