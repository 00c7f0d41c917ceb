//! Turns a stream of tags and text into a [`Document`].

use super::context::Context;
use super::elements::Element;
use super::prose::Lookahead;
use super::roles::{Follower, Setting};
use super::selectors::{Selection, Selector};
use super::tag::{Lines, Tag};
use super::tokens::{self, Raw, Sink};
use super::{
    Anchor, Document, Heading, LinkElement, Size, Targets, Text, ToolForm, Zone, forbids_indexing,
};
use crate::util::limits::{ELEMENTS_PER_PAGE, LINKS_PER_PAGE, MIB, URL_BYTES};
use crate::util::text::excerpt;
use crate::web::agents::is_known;

/// Browsers flatten deeper trees too. The bound keeps the search for an end tag's element short.
const MAX_DEPTH: usize = 512;
/// A date, a byline and a breadcrumb may come before the opening paragraph.
const OPENING_PARAGRAPHS: usize = 5;

/// The follower sees the same elements, in the same pass.
pub fn read<F: Follower>(html: &str, selectors: &[Selector], follower: F) -> (Document, F) {
    let document = Document {
        text: Text::with_capacity(html.len().min(MIB)),
        ..Document::default()
    };
    let mut reader = Reader {
        lines: Lines::new(html),
        lookahead: Lookahead::new(html),
        selection: Selection::of(html, selectors),
        document,
        follower,
        stack: Vec::new(),
        in_body: false,
        has_met_a_body_tag: false,
        has_met_content: false,
        raw: Vec::new(),
        comments: Vec::new(),
        heading_alt: String::new(),
        heading_has_ignored_text: false,
        paragraphs: 0,
        form: None,
    };
    tokens::tokenize(html, &mut reader);
    reader.close_from(0);
    let mut document = reader.document;
    (document.content_zone, document.content) = document.text.content(document.has_main);
    document.comments = String::from_utf8_lossy(&reader.comments).into_owned();
    document.targets.ids.sort_unstable();
    document.matched_selectors = reader.selection.matched;
    (document, reader.follower)
}

/// What to do with an element's content when it ends.
#[derive(Clone, Copy, PartialEq)]
enum Capture {
    Nothing,
    Title,
    ImageTitle,
    JsonLd {
        line: u32,
    },
    Heading {
        rank: u8,
        line: u32,
    },
    Paragraph,
    /// A link with a host, by its place among the anchors.
    Address(usize),
    Definition,
    ToolForm,
}

struct Open {
    element: Element,
    identity: u32,
    context: Context,
    setting: Setting,
    capture: Capture,
    text_start: usize,
    /// The follower was not told of it.
    is_skipped: bool,
}

struct Reader<'a, F> {
    follower: F,
    lines: Lines<'a>,
    lookahead: Lookahead<'a>,
    selection: Selection,
    document: Document,
    stack: Vec<Open>,
    in_body: bool,
    has_met_a_body_tag: bool,
    /// An element that belongs in the body has followed that tag.
    has_met_content: bool,
    /// The content of the open `<title>` or JSON-LD script.
    raw: Vec<u8>,
    comments: Vec<u8>,
    /// The `alt` of an image in the open heading.
    heading_alt: String,
    heading_has_ignored_text: bool,
    paragraphs: usize,
    form: Option<ToolForm>,
}

impl<F: Follower> Reader<'_, F> {
    fn context(&self) -> Context {
        self.stack.last().map_or(Context::TOP, |open| open.context)
    }

    fn setting(&self) -> Setting {
        self.stack
            .last()
            .map_or_else(Setting::default, |open| open.setting)
    }

    /// The context inside an element, where the policy's selectors come before the page's landmarks.
    fn selected(&self, tag: &Tag, outer: Context) -> Context {
        let (context, Selection { main, ignored, .. }) = (outer.inside(tag), &self.selection);
        let zone = match context.zone {
            _ if ignored.binary_search(&tag.offset).is_ok() => Zone::Navigation,
            _ if main.binary_search(&tag.offset).is_ok() => Zone::Main,
            Zone::Main if !main.is_empty() => outer.zone,
            zone => zone,
        };
        Context { zone, ..context }
    }

    /// Highlighted code has an element for each word, so those that change nothing take a short way.
    #[inline]
    fn skip_styling(&mut self, tag: &Tag) -> bool {
        let is_settled = self.has_met_content
            && self.in_body
            && self.stack.len() < MAX_DEPTH
            && self.selection.matched.is_empty();
        let Some(parent) = self
            .stack
            .last()
            .filter(|parent| is_settled && parent.setting.is_only_styled_by(tag))
        else {
            return false;
        };
        if parent.context.in_foreign || parent.context.in_template || !self.follower.skips(tag) {
            return false;
        }
        let (context, setting) = (parent.context, parent.setting.as_inline());
        self.document.text.mark_seam();
        self.stack.push(Open {
            element: tag.element,
            identity: tag.element.identity(tag.name()),
            context,
            setting,
            capture: Capture::Nothing,
            text_start: 0,
            is_skipped: true,
        });
        true
    }

    fn note_ignored(&mut self, text: &[u8]) {
        let in_heading = self
            .stack
            .iter()
            .any(|open| matches!(open.capture, Capture::Heading { .. }));
        self.heading_has_ignored_text |= in_heading && !text.trim_ascii().is_empty();
        if in_heading || self.setting().is_read() {
            self.document
                .ignored_text
                .push_str(&String::from_utf8_lossy(text));
        }
    }

    fn close_from(&mut self, depth: usize) {
        while self.stack.len() > depth {
            let Some(open) = self.stack.pop() else { break };
            if open.is_skipped {
                continue;
            }
            if !open.context.in_template {
                self.follower.close(open.setting);
            }
            if open.setting.looks_struck && !self.setting().looks_struck {
                let struck = String::from_utf8_lossy(self.document.text.since(open.text_start));
                self.document.struck_text.extend([&struck, " | "]);
            }
            if open.capture != Capture::Nothing {
                self.finish(&open);
            }
        }
    }

    fn finish(&mut self, open: &Open) {
        let document = &mut self.document;
        let content = document.text.since(open.text_start);
        let start = || {
            excerpt(
                &String::from_utf8_lossy(&content[..content.len().min(2048)]),
                200,
            )
        };
        match open.capture {
            Capture::Title => document.title = excerpt(&String::from_utf8_lossy(&self.raw), 200),
            Capture::ImageTitle => {
                self.heading_alt = excerpt(&String::from_utf8_lossy(&self.raw), 200)
            }
            Capture::JsonLd { line } => document
                .json_ld
                .add_block(&String::from_utf8_lossy(&self.raw), line),
            Capture::Heading { rank, line } if document.headings.len() < ELEMENTS_PER_PAGE => {
                let text = Some(start())
                    .filter(|text| text.contains(char::is_alphanumeric))
                    .unwrap_or_else(|| self.heading_alt.clone());
                document.definitions.extend([text.as_str(), "\n"]);
                document.headings.push(Heading {
                    rank,
                    text,
                    zone: open.context.zone,
                    line,
                    has_ignored_text: std::mem::take(&mut self.heading_has_ignored_text)
                        || open.setting.is_ignored,
                });
            }
            Capture::Address(place) => document
                .anchors
                .read_text(place, &content[..content.len().min(URL_BYTES)]),
            Capture::Paragraph => {
                // Short lines such as a date or a byline may come first. Dense scripts need fewer characters.
                let size = Size::of(content);
                self.paragraphs += usize::from(size.characters > 0);
                document.has_opening_paragraph |=
                    size.characters >= 30 || size.characters >= 15 && size.words >= 7;
            }
            Capture::Definition if document.definitions.len() < MIB => {
                document.definitions.extend([start().as_str(), "\n"])
            }
            Capture::ToolForm if document.tool_forms.len() < ELEMENTS_PER_PAGE => {
                document.tool_forms.extend(self.form.take())
            }
            _ => {}
        }
    }

    /// Takes the facts that a start tag holds, and says what to do at the element's end.
    fn read_element(&mut self, tag: &Tag, context: Context) -> Capture {
        let in_content = context.in_content();
        if !context.in_foreign {
            self.document.marks.read(tag, context, &mut self.lines);
            self.document.forms.open(tag);
        }
        self.document.has_main |= context.zone == Zone::Main;
        self.read_id(tag);
        match tag.element {
            Element::A | Element::Area => return self.read_anchor(tag, context),
            Element::Svg if self.heading_alt.is_empty() => {
                self.heading_alt = excerpt(tag.get("aria-label").unwrap_or_default(), 200)
            }
            Element::Title if context.in_foreign && self.heading_alt.is_empty() => {
                return Capture::ImageTitle;
            }
            _ if context.in_foreign => {}
            Element::P
                if in_content
                    && !self.document.has_opening_paragraph
                    && self.paragraphs < OPENING_PARAGRAPHS =>
            {
                return Capture::Paragraph;
            }
            element if let Some(rank) = element.heading_rank() => {
                self.heading_alt.clear();
                return Capture::Heading {
                    rank,
                    line: self.lines.of(tag),
                };
            }
            Element::Dfn | Element::Dt | Element::Abbr => return Capture::Definition,
            Element::Title if self.document.title.is_empty() => return Capture::Title,
            Element::Script => return self.read_script(tag),
            Element::Meta => self.read_meta(tag, context),
            Element::Link => self.read_link(tag),
            Element::Img if self.heading_alt.is_empty() => self.read_image(tag),
            Element::Form => return self.read_form(tag),
            Element::Input | Element::Select | Element::Textarea => self.read_control(tag),
            Element::Base if self.document.base.is_none() => {
                self.document.base = tag.get("href").map(Into::into)
            }

            _ => {}
        }
        Capture::Nothing
    }

    fn read_id(&mut self, tag: &Tag) {
        /// Enough for the headings of a long page. They serve only to suggest a link's new target.
        const HEADING_BYTES: usize = 4096;
        let targets = &mut self.document.targets;
        for (_, id) in tag
            .attributes()
            .filter(|(name, _)| *name == b"id" || *name == b"name" && tag.element == Element::A)
        {
            targets.ids.push(Targets::hash(id));
            self.document.marks.read_definition(tag);
            let is_a_heading =
                tag.element.heading_rank().is_some() || tag.element == Element::Section;
            if is_a_heading && targets.of_headings.len() + id.len() < HEADING_BYTES {
                targets
                    .of_headings
                    .extend([&*String::from_utf8_lossy(id), "\n"]);
            }
        }
    }

    fn read_anchor(&mut self, tag: &Tag, context: Context) -> Capture {
        let href = tag.get("href");
        let own_fragments = &mut self.document.own_fragments;
        let fragment = href.as_ref().and_then(|href| href.strip_prefix('#'));
        if let Some(fragment) = fragment.filter(|fragment| {
            fragment.len() <= URL_BYTES && own_fragments.len() < ELEMENTS_PER_PAGE
        }) {
            // A tab's link is a control, whose panel a script may make.
            own_fragments.extend(tag.get("role").is_none().then(|| fragment.to_owned()));
        }
        let href = href
            .filter(|href| !href.is_empty() && !href.starts_with('#') && href.len() <= URL_BYTES);
        let anchors = &mut self.document.anchors;
        let Some(href) = href.filter(|_| anchors.len() < LINKS_PER_PAGE) else {
            return Capture::Nothing;
        };
        let is_a_path = href.starts_with('/') && !href.starts_with("//");
        let capture = if !is_a_path && href.contains("//") {
            Capture::Address(anchors.len())
        } else {
            Capture::Nothing
        };
        let (nofollow, in_content) = (tag.lists("rel", "nofollow"), context.in_content());
        anchors.push(Anchor {
            href,
            nofollow,
            in_content,
            shows_address: context.in_code,
        });
        capture
    }

    fn read_script(&mut self, tag: &Tag) -> Capture {
        let kind = tag.get("type").unwrap_or_default().to_ascii_lowercase();
        let kind = kind.split(';').next().unwrap_or_default().trim();
        if kind == "application/ld+json" && self.document.json_ld.blocks < ELEMENTS_PER_PAGE {
            return Capture::JsonLd {
                line: self.lines.of(tag),
            };
        }
        // Data for a script shows that the page is put together by one.
        self.document.runs_scripts |=
            matches!(kind, "" | "module" | "application/json") || kind.ends_with("script");
        Capture::Nothing
    }

    fn read_meta(&mut self, tag: &Tag, context: Context) {
        let content = tag.get("content").unwrap_or_default();
        let name = tag.get("name").unwrap_or_default();
        if name.eq_ignore_ascii_case("description") {
            self.document.has_description |= !content.is_empty();
        } else if name.eq_ignore_ascii_case("robots") || is_known(name) {
            if forbids_indexing(content) && self.document.noindex.is_none() {
                self.document.noindex = Some(self.lines.of(tag));
            }
            self.document.nofollow |= name.eq_ignore_ascii_case("robots")
                && content.to_ascii_lowercase().contains("nofollow");
        } else if tag.is("http-equiv", "refresh") {
            self.document.refresh = refresh_target(content);
            self.document.refreshes_only_without_scripts =
                context.zone == Zone::NoScript && !content.starts_with('0');
        } else if tag.is("itemprop", "price")
            && self.document.json_ld.prices.len() < ELEMENTS_PER_PAGE
        {
            self.document.json_ld.prices.insert(excerpt(content, 100));
        }
    }

    fn read_link(&mut self, tag: &Tag) {
        let (Some(relations), Some(href)) = (
            tag.get("rel"),
            tag.get("href").filter(|href| href.len() <= URL_BYTES),
        ) else {
            return;
        };
        let line = self.lines.of(tag);
        for rel in relations
            .split_ascii_whitespace()
            .take(ELEMENTS_PER_PAGE - self.document.links.len())
        {
            let media_type = tag.get("type").map(|media_type| excerpt(media_type, 100));
            self.document.links.push(LinkElement {
                rel: rel.to_ascii_lowercase(),
                href: href.to_string(),
                media_type,
                has_language: tag.get("hreflang").is_some(),
                in_head: !self.in_body,
                among_the_content: self.has_met_content,
                line,
            });
        }
    }

    fn read_image(&mut self, tag: &Tag) {
        let alt = tag.get("alt").or_else(|| tag.get("aria-label"));
        self.heading_alt = excerpt(alt.unwrap_or_default(), 200);
    }

    fn read_form(&mut self, tag: &Tag) -> Capture {
        let filled = |name: &str| tag.get(name).filter(|value| !value.is_empty());
        if tag.get("toolname").is_none() && tag.get("tooldescription").is_none() {
            return Capture::Nothing;
        }
        self.form = Some(ToolForm {
            name: filled("toolname").map(|name| excerpt(name, 200)),
            described: filled("tooldescription").is_some(),
            auto_submit: tag.get("toolautosubmit").is_some(),
            posts: tag.is("method", "post"),
            ..ToolForm::default()
        });
        Capture::ToolForm
    }

    fn read_control(&mut self, tag: &Tag) {
        let is_parameter = !["submit", "button", "reset", "image", "hidden"]
            .iter()
            .any(|kind| tag.is("type", kind));
        if let Some(form) = self
            .form
            .as_mut()
            .filter(|_| is_parameter && tag.get("name").is_none_or(|name| name.is_empty()))
        {
            *if tag.get("required").is_some() {
                &mut form.unnamed_required
            } else {
                &mut form.unnamed_optional
            } += 1;
        }
    }
}

/// The URL of `0; url=/next`, when the wait is too short to read anything.
fn refresh_target(content: &str) -> Option<String> {
    let (seconds, rest) = content.split_once([';', ','])?;
    let rest = rest.trim();
    let named = rest
        .split_once('=')
        .filter(|(name, _)| name.trim().eq_ignore_ascii_case("url"));
    let target = named
        .map_or(rest, |(_, target)| target)
        .trim()
        .trim_matches(['\'', '"']);
    (seconds.trim().parse::<f32>().ok()? <= 5.0 && !target.is_empty()).then(|| target.to_owned())
}

impl<F: Follower> Sink for Reader<'_, F> {
    fn open(&mut self, tag: &Tag) -> Option<Raw> {
        if self.skip_styling(tag) {
            return None;
        }
        let element = tag.element;
        if !element.is_inline() {
            while self
                .stack
                .last()
                .is_some_and(|open| open.element.is_ended_by(element))
            {
                self.close_from(self.stack.len() - 1);
            }
            self.document.text.break_line();
        } else {
            self.document.text.mark_seam();
        }
        let outer = self.context();
        let context = self.selected(tag, outer);
        self.has_met_content =
            self.has_met_content || self.has_met_a_body_tag && !element.belongs_in_head();
        self.has_met_a_body_tag |= element == Element::Body;
        if !self.in_body {
            self.in_body =
                !(outer.in_template || outer.zone == Zone::NoScript || element.belongs_in_head());
        }
        let capture = if context.in_template {
            Capture::Nothing
        } else {
            self.read_element(tag, context)
        };
        let setting = self.setting().inside(tag, context, &mut self.lookahead);
        if !context.in_template {
            self.follower.open(tag, setting);
        }
        let raw_content = element.raw_content().filter(|_| !outer.in_foreign);
        let has_content = !(element.is_void() || context.in_foreign && tag.self_closing);
        // Past the depth limit, the elements that carry facts are still followed.
        let matters = raw_content.is_some()
            || capture != Capture::Nothing && self.stack.len() < MAX_DEPTH + 8;
        if has_content && (self.stack.len() < MAX_DEPTH || matters) {
            self.raw.clear();
            self.stack.push(Open {
                element,
                identity: element.identity(tag.name()),
                context,
                setting,
                capture,
                text_start: self.document.text.end(),
                is_skipped: false,
            });
        } else if !context.in_template {
            self.follower.close(setting);
            // Where it ends is not followed, so all that comes after it is ignored.
            if has_content && setting.is_ignored && !self.setting().is_ignored {
                self.stack
                    .iter_mut()
                    .for_each(|open| open.setting.is_ignored = true);
            }
        }
        raw_content
    }

    fn close(&mut self, name: &[u8]) {
        let element = Element::named(name);
        let identity = element.identity(name);
        if self
            .stack
            .pop_if(|open| open.is_skipped && open.identity == identity)
            .is_some()
        {
            return self.document.text.mark_seam();
        }
        self.document.forms.close(element);
        let is_heading = element.heading_rank().is_some();
        let is_closed = |open: &Open| {
            open.identity == identity
                || is_heading && matches!(open.capture, Capture::Heading { .. })
        };
        // No end tag reaches out of a template.
        let nearest = self
            .stack
            .iter()
            .rposition(|open| is_closed(open) || open.element == Element::Template);
        if let Some(depth) = nearest.filter(|&depth| is_closed(&self.stack[depth])) {
            self.close_from(depth);
        }
        if element.is_inline() {
            self.document.text.mark_seam();
        } else {
            self.document.text.break_line();
        }
    }

    fn text(&mut self, text: &[u8]) {
        let context = self.context();
        if context.silent {
            if self.stack.last().is_some_and(|open| {
                matches!(
                    open.capture,
                    Capture::Title | Capture::ImageTitle | Capture::JsonLd { .. }
                )
            }) {
                self.raw.extend_from_slice(text);
            }
        } else if !context.in_template {
            self.in_body =
                self.in_body || context.zone != Zone::NoScript && !text.trim_ascii().is_empty();
            self.follower
                .text(text, self.setting(), self.document.text.end());
            self.document.text.push(text, context.zone);
            if self.setting().is_ignored {
                self.note_ignored(text);
            }
        }
    }

    fn comment(&mut self, text: &[u8]) {
        self.comments.extend_from_slice(text);
        self.comments.push(b'\n');
    }

    fn in_foreign_content(&self) -> bool {
        self.context().in_foreign
    }
}

#[cfg(test)]
mod tests {
    use super::Document;

    #[test]
    fn a_stray_end_tag_in_a_template_does_not_let_its_text_out() {
        let page = Document::of_text(
            "<main><div><template></div>Unseen</template>Seen</div></main>",
            &[],
        );
        assert_eq!(page.text.visible().trim(), "Seen");
    }
}
