//! What each element is to a reader: a kind of block, a tab, or the theme's furniture.

use super::context::Context;
use super::elements::Element;
use super::prose::Lookahead;
use super::tag::Tag;
use super::text::Zone;
use super::theme_markup;
use crate::generators::{Class, class_named};
use crate::reading::{BlockKind, Traits};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Inline,
    Link,
    LineBreak,
    /// An image, a frame or a field: it has no text, and is not nothing.
    Embed,
    /// Any other element that parts the text around it.
    Block,
    Heading,
    Item,
    Table,
    Row,
    Cell,
    Code,
    /// Starts a line of code, whether a line break comes before it or not.
    Line,
    /// Raised text, which must not run into a number before it.
    Raised,
    /// Holds the labels of tabs.
    TabList,
    Tab,
    Panel,
    /// Holds a list of tabs and their panels, and names neither, as VitePress's code groups do.
    TabGroup,
    /// Its children are panels.
    Panels,
    /// An accordion's `<details>`.
    Fold,
}

impl Role {
    /// Whether the text on both sides of it is one block.
    pub fn is_inline(self) -> bool {
        matches!(
            self,
            Self::Inline | Self::Link | Self::Embed | Self::Line | Self::Raised
        )
    }
}

/// What a drawing says in a table's cell, such as "Yes" for a tick.
pub fn spoken_label<'a>(tag: &'a Tag, setting: Setting) -> Option<&'a str> {
    (setting.traits.kind == BlockKind::Row && tag.element == Element::Svg)
        .then(|| tag.get("aria-label"))?
}

/// An element's role, and what it inherits from those around it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setting {
    pub role: Role,
    /// The part of the page. Unlike its zone, hiding does not change it, since agents read hidden tabs too.
    pub area: Zone,
    pub traits: Traits,
    /// A control, a table of contents, a line number: the theme's, and no part of the reading.
    pub is_furniture: bool,
    /// Under `data-markdown-ignore`.
    pub is_ignored: bool,
    /// Struck out, as an old price is. It is no fact of the page.
    pub is_struck: bool,
    /// The same, or styled so. Its text stays in the reading, since a class hides nothing.
    pub looks_struck: bool,
    pub in_link: bool,
    in_paragraph: bool,
    pub in_tab_list: bool,
    /// In a table that is only for layout.
    in_layout: bool,
    /// It is the `semantics` element of a formula.
    in_formula: bool,
}

/// What an element's attributes say, read in one pass.
#[derive(Default)]
struct Hints {
    role: Option<Role>,
    is_furniture: bool,
    has_a_furniture_class: bool,
    looks_struck: bool,
    is_ignored: bool,
    is_hidden: bool,
    is_layout: bool,
    opens_something: bool,
}

impl Setting {
    /// Whether its text is the page's content, or might be.
    pub fn is_read(self) -> bool {
        !self.is_furniture && self.area != Zone::Navigation
    }

    pub fn as_content(self) -> Self {
        Self {
            is_furniture: false,
            ..self
        }
    }

    /// Whether an element in here only styles its text, as most of a page's do. [`Self::inside`] would change nothing but the role.
    #[inline]
    pub fn is_only_styled_by(self, tag: &Tag) -> bool {
        let means_nothing = |(name, value): (&[u8], &[u8])| {
            name == b"class"
                && value
                    .split(u8::is_ascii_whitespace)
                    .all(|class| class_named(class).is_none())
        };
        // In a table's cell, an empty one may wait for a script.
        matches!(tag.element, Element::Span | Element::Em | Element::Strong)
            && !self.in_formula
            && self.traits.kind != BlockKind::Row
            && tag.attributes().all(means_nothing)
    }

    pub fn as_inline(self) -> Self {
        Self {
            role: Role::Inline,
            ..self
        }
    }

    pub fn inside(self, tag: &Tag, context: Context, lookahead: &mut Lookahead) -> Self {
        let area = if context.zone == Zone::Hidden {
            self.area
        } else {
            context.zone
        };
        // `<main>` starts afresh, whatever a theme calls the elements around it.
        let outer = if area == self.area || area != Zone::Main {
            self
        } else {
            Self {
                is_ignored: self.is_ignored,
                ..Self::default()
            }
        };
        let element = tag.element;
        let by_name = outer.role_by_name(element);
        if area == Zone::Navigation || outer.is_furniture {
            return Self {
                role: by_name,
                area,
                // It may hold `<main>`.
                is_ignored: outer.is_ignored || by_name != Role::Link && is_marked_as_ignored(tag),
                ..outer
            };
        }
        let mut hints = if matches!(element, Element::Html | Element::Body | Element::Main) {
            Hints {
                is_ignored: is_marked_as_ignored(tag),
                ..Hints::default()
            }
        } else {
            Hints::of(tag, outer.role, by_name)
        };
        hints.is_layout |=
            by_name == Role::Table && hints.role.is_none() && lookahead.lays_out_a_page(tag);
        let role = match hints.role {
            Some(role) if (outer.traits.kind == BlockKind::Code) == (role == Role::Line) => role,
            _ if hints.is_layout => Role::Block,
            _ => by_name,
        };
        let is_a_control = element == Element::Button
            && !matches!(role, Role::Tab | Role::Inline)
            && !hints.opens_something
            && outer.traits.kind != BlockKind::Heading;
        let may_be_prose =
            by_name != Role::Link && !outer.in_link && outer.traits.kind != BlockKind::Code;
        let is_named_furniture =
            hints.has_a_furniture_class && !(may_be_prose && lookahead.holds_prose(tag));
        let is_struck =
            outer.is_struck || matches!(element, Element::Del | Element::S | Element::Strike);
        let is_marginal =
            hints.is_hidden || context.zone == Zone::Hidden || element == Element::Footer;
        Self {
            role,
            area,
            traits: outer.traits_inside(element, role, is_marginal),
            is_furniture: hints.is_furniture
                || is_named_furniture
                || is_a_control
                || is_furniture(element)
                || outer.is_drawn_formula(element),
            in_formula: element == Element::Semantics,
            is_ignored: outer.is_ignored || hints.is_ignored,
            is_struck,
            looks_struck: is_struck || outer.looks_struck || hints.looks_struck,
            in_paragraph: element == Element::P || outer.in_paragraph && role.is_inline(),
            in_link: outer.in_link || role == Role::Link,
            in_tab_list: role == Role::TabList || outer.in_tab_list && role != Role::Panel,
            in_layout: hints.is_layout || outer.in_layout && element != Element::Table,
        }
    }

    #[rustfmt::skip]
    fn role_by_name(self, element: Element) -> Role {
        use Element::*;
        match element {
            Span | Code | Strong | Em => Role::Inline,
            Br => Role::LineBreak,
            Sup => Role::Raised,
            Button if self.in_paragraph => Role::Inline,
            Label | Button if self.in_tab_list => Role::Tab,
            A => Role::Link,
            Img | Iframe | Video | Audio | Canvas | Object | Embed | Input => Role::Embed,
            Div if self.role == Role::Panels => Role::Panel,
            Pre | Table | Tr | Td | Th | Li if self.traits.kind == BlockKind::Code => Role::Block,
            Tr | Td | Th if self.in_layout => Role::Block,
            Li if self.in_tab_list => Role::Block,
            Pre => Role::Code,
            Table => Role::Table,
            Tr => Role::Row,
            Td | Th => Role::Cell,
            Li | Dt | Dd => Role::Item,
            Details => Role::Fold,
            H1 | H2 | H3 | H4 | H5 | H6 => Role::Heading,
            P | Div | Section | Article | Main | Aside | Header | Footer | Nav | Ul | Ol | Dl
            | Blockquote | Figure | Figcaption | Caption | Summary | Form | Fieldset | Legend | Label
            | Address | Hr | Center | Hgroup | NoScript | Body | Button => Role::Block,
            _ => Role::Inline,
        }
    }

    /// Beside it stands an `annotation` with its source, which is what Markdown has.
    fn is_drawn_formula(self, element: Element) -> bool {
        self.in_formula && element != Element::Annotation
    }

    fn traits_inside(self, element: Element, role: Role, is_marginal: bool) -> Traits {
        let outer = self.traits;
        let in_tab = outer.in_tab || role == Role::Panel;
        let kind = match role {
            _ if outer.kind == BlockKind::Code => BlockKind::Code,
            Role::Code => BlockKind::Code,
            Role::Heading => BlockKind::Heading,
            Role::Row => BlockKind::Row,
            Role::Item if outer.kind != BlockKind::Row => BlockKind::Item,
            Role::Table => BlockKind::Paragraph,
            _ => outer.kind,
        };
        Traits {
            kind,
            rank: element.heading_rank().unwrap_or(outer.rank),
            in_tab,
            is_marginal: !in_tab && (outer.is_marginal || is_marginal),
            is_label: role != Role::Panel && outer.is_label
                || matches!(role, Role::Tab | Role::TabList)
                || element == Element::Thead,
        }
    }
}

fn is_marked_as_ignored(tag: &Tag) -> bool {
    tag.get("data-markdown-ignore")
        .is_some_and(|value| value != "false")
}

fn is_furniture(element: Element) -> bool {
    matches!(
        element,
        Element::Nav | Element::Select | Element::Textarea | Element::Dialog | Element::Svg
    )
}

impl Hints {
    fn of(tag: &Tag, parent: Role, by_name: Role) -> Self {
        let mut hints = Self::default();
        for (name, value) in tag.attributes() {
            match (name, value) {
                (b"class", classes) => classes
                    .split(u8::is_ascii_whitespace)
                    .for_each(|class| hints.read_class(class, parent, by_name)),
                (b"role", b"tablist") => hints.role = Some(Role::TabList),
                (b"role", b"table" | b"grid") => hints.role = Some(Role::Table),
                (b"role", b"row") => hints.role = Some(Role::Row),
                (b"role", b"cell" | b"gridcell" | b"columnheader" | b"rowheader") => {
                    hints.role = Some(Role::Cell)
                }
                // A link to another page has no panel on this one, whatever it looks like.
                (b"role", b"tab")
                    if tag
                        .get("href")
                        .is_some_and(|href| !href.is_empty() && !href.starts_with('#')) => {}
                (b"id", id) => hints.is_furniture |= theme_markup::is_a_control(id),
                (b"hidden", _) if tag.element == Element::Form => hints.is_furniture = true,
                (b"style", style) => {
                    hints.looks_struck |= memchr::memmem::find(style, b"line-through").is_some()
                }
                (b"role", b"tab") => hints.role = Some(Role::Tab),
                (b"role", b"tabpanel") => hints.role = Some(Role::Panel),
                (
                    b"role",
                    b"navigation" | b"search" | b"dialog" | b"tooltip" | b"toolbar" | b"menu",
                )
                | (b"rel", b"edit") => hints.is_furniture = true,
                (b"role", b"presentation" | b"none") => hints.is_layout |= by_name == Role::Table,
                // On a block it may be a closed panel.
                (b"aria-hidden", b"true") if matches!(by_name, Role::Inline | Role::Link) => {
                    hints.is_furniture = true
                }
                (b"aria-hidden", b"true") => hints.is_hidden = true,
                (b"aria-expanded", _) => hints.opens_something = tag.get("aria-haspopup").is_none(),
                (b"data-markdown-ignore", value) => hints.is_ignored = value != b"false",
                _ => {}
            }
        }
        hints
    }

    fn read_class(&mut self, name: &[u8], parent: Role, by_name: Role) {
        let Some(class) = class_named(name) else {
            return;
        };
        let (is_inline, is_in_a_group) = (by_name == Role::Inline, parent == Role::TabGroup);
        let mut suggest = |role: Role, fits: bool| self.role = self.role.or(fits.then_some(role));
        match class {
            Class::TabList => suggest(Role::TabList, true),
            Class::TabPanel => suggest(Role::Panel, true),
            Class::TabGroup => suggest(Role::TabGroup, true),
            Class::TabListOfGroup => suggest(Role::TabList, is_in_a_group),
            Class::PanelsOfGroup => suggest(Role::Panels, is_in_a_group),
            Class::CodeLine => suggest(Role::Line, is_inline),
            Class::Block => suggest(Role::Block, true),
            Class::LayoutTable => self.is_layout = by_name == Role::Table,
            Class::Furniture => self.has_a_furniture_class = true,
            Class::InlineFurniture => self.has_a_furniture_class |= is_inline,
            Class::LinkFurniture => self.has_a_furniture_class |= by_name == Role::Link,
            Class::StruckOut => self.looks_struck = true,
        }
    }
}

/// Takes a page's elements with their settings. Every `open` has its `close`.
pub trait Follower {
    fn open(&mut self, tag: &Tag, setting: Setting);
    /// Tells whether it can do without the start and the end of an element that only styles its text.
    fn skips(&mut self, _: &Tag) -> bool {
        false
    }
    fn close(&mut self, setting: Setting);
    /// `passed` is how much of the page's text comes before it.
    fn text(&mut self, text: &[u8], setting: Setting, passed: usize);
}
