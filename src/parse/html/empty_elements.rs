//! Empty elements in a page's content: mount points, tab panels and table cells.
//!
//! Sound pages have many. One says something only when it is new, and stands where text stood.

use std::ops::Range;

use super::elements::Element;
use super::roles::{Role, Setting};
use super::tag::Tag;
use super::theme_markup::is_for_comments;
use crate::reading::{BlockKind, Builder, EmptyElement, EmptyKind};
use crate::util::limits::BLOCKS_PER_PAGE;
use crate::util::text::excerpt;
use crate::util::thresholds::SENTENCE;

const COLUMNS_KEPT: usize = 100;

/// What stood before an element's start.
pub struct Opened {
    fillings: usize,
    furniture: usize,
    blocks: usize,
    hook: Option<Hook>,
    is_header_cell: bool,
}

/// How a script would find an element, as places in [`EmptyElements::hook_text`]. Few are empty, and only those are put in words.
struct Hook {
    tag: Range<usize>,
    attribute: Range<usize>,
    id: Range<usize>,
}

#[derive(Default)]
struct Table {
    column: usize,
    /// How many of its cells have something, and the places of those that have not.
    columns: Vec<(usize, Vec<usize>)>,
    rows_of_data: usize,
    row_has_data: bool,
}

#[derive(Default)]
struct Tabs {
    labels: usize,
    panels: usize,
    /// The place after its last label or panel.
    end: usize,
}

#[derive(Default)]
pub struct EmptyElements {
    found: Vec<EmptyElement>,
    /// Counts each piece of text and each image, so that an element is empty if it did not rise inside.
    fillings: usize,
    /// Counts icons, buttons and the like in the same way.
    furniture: usize,
    tables: Vec<Table>,
    tabs: Tabs,
    in_summary: Option<usize>,
    /// Of the open elements.
    hook_text: Vec<u8>,
}

impl EmptyElements {
    pub fn meet_furniture(&mut self) {
        self.furniture += 1;
    }

    pub fn text(&mut self, text: &[u8], setting: Setting) {
        let text = text.trim_ascii();
        let is_a_placeholder = || {
            text.len() < SENTENCE
                && text
                    .get(..7)
                    .is_some_and(|start| start.eq_ignore_ascii_case(b"loading"))
        };
        let is_a_dash = || {
            setting.traits.kind == BlockKind::Row
                && matches!(text, b"..." | b"\xE2\x80\xA6" | b"\xC2\xA0")
        };
        self.fillings += usize::from(!text.is_empty() && !is_a_placeholder() && !is_a_dash());
    }

    pub fn open(&mut self, tag: &Tag, setting: Setting, blocks: &Builder) -> Opened {
        match setting.role {
            Role::Embed => self.fillings += 1,
            Role::Table => self.tables.push(Table::default()),
            Role::TabList => self.end_tabs(),
            Role::Tab => self.tabs.labels += 1,
            Role::Block if tag.element == Element::Summary => self.in_summary = Some(self.fillings),
            _ => {}
        }
        Opened {
            fillings: self.fillings,
            furniture: self.furniture,
            blocks: blocks.blocks(),
            hook: hooking_attribute(tag, setting).map(|attribute| self.keep_hook(tag, attribute)),
            is_header_cell: setting.role == Role::Cell
                && (tag.element == Element::Th || tag.is("role", "columnheader")),
        }
    }

    pub fn close(&mut self, opened: Opened, setting: Setting, blocks: &mut Builder) {
        // An accordion's own label does not fill it.
        if let Some(before) = self
            .in_summary
            .filter(|before| setting.role == Role::Block && *before == opened.fillings)
        {
            (self.fillings, self.in_summary) = (before, None);
        }
        let is_empty = self.fillings == opened.fillings;
        let in_a_cell = setting.traits.kind == BlockKind::Row;
        match setting.role {
            Role::Panel | Role::Fold if is_empty => self.add(EmptyKind::Panel, "", blocks.blocks()),
            Role::Cell => self.end_cell(&opened, is_empty),
            Role::Row => self.end_row(blocks),
            Role::Table => self.end_table(blocks.blocks()),
            _ => {}
        }
        if matches!(setting.role, Role::Panel | Role::TabList) {
            blocks.end_block();
            self.tabs.panels += usize::from(setting.role == Role::Panel);
            self.tabs.end = blocks.blocks();
        }
        let Some(hook) = opened.hook else { return };
        if is_empty && in_a_cell {
            self.add(EmptyKind::Cell, "", opened.blocks);
        } else if is_empty
            && (self.furniture == opened.furniture
                || self.hook_text[hook.attribute.clone()] != *b"class")
        {
            // A class on a wrapper of icons or buttons is there for its styles.
            self.add(EmptyKind::MountPoint, &self.name_of(&hook), opened.blocks);
        }
        self.hook_text.truncate(hook.tag.start);
    }

    fn keep_hook(&mut self, tag: &Tag, (name, value): Attribute) -> Hook {
        let id = if matches!(name, b"id" | b"class") {
            value
        } else {
            b""
        };
        let [tag, attribute, id] = [tag.name(), name, id].map(|text| {
            let start = self.hook_text.len();
            self.hook_text.extend_from_slice(text);
            start..self.hook_text.len()
        });
        Hook { tag, attribute, id }
    }

    fn name_of(&self, hook: &Hook) -> String {
        let [tag, attribute, id] = [&hook.tag, &hook.attribute, &hook.id]
            .map(|place| excerpt(&String::from_utf8_lossy(&self.hook_text[place.clone()]), 30));
        match attribute.as_str() {
            "" => format!("<{tag}>"),
            // Frameworks number their ids afresh in each build.
            "id" | "class" => format!(
                "<{tag} {attribute}=\"{}\">",
                id.replace(|c: char| c.is_ascii_digit(), "")
            ),
            _ => format!("<{tag} {attribute}>"),
        }
    }

    fn end_cell(&mut self, opened: &Opened, is_empty: bool) {
        let Some(table) = self.tables.last_mut() else {
            return;
        };
        table.column += 1;
        table.row_has_data |= !opened.is_header_cell;
        if opened.is_header_cell || table.column > COLUMNS_KEPT {
            return;
        }
        if table.columns.len() < table.column {
            table.columns.resize_with(table.column, Default::default);
        }
        let (filled, empty) = &mut table.columns[table.column - 1];
        if is_empty {
            empty.push(opened.blocks)
        } else {
            *filled += 1
        }
    }

    fn end_row(&mut self, blocks: &mut Builder) {
        let Some(table) = self.tables.last_mut() else {
            return;
        };
        match std::mem::take(&mut table.row_has_data) {
            true => table.rows_of_data += 1,
            false => blocks.call_it_a_label(),
        }
        table.column = 0;
    }

    /// An author leaves a cell empty here and there. A column that is mostly empty, or a table with no rows, waits for something.
    fn end_table(&mut self, place: usize) {
        let Some(table) = self.tables.pop() else {
            return;
        };
        if table.rows_of_data == 0 {
            self.add(EmptyKind::Cell, "", place);
        }
        let mostly_empty = table
            .columns
            .into_iter()
            .filter(|(filled, empty)| empty.len() > *filled);
        for place in mostly_empty.flat_map(|(_, empty)| empty) {
            self.add(EmptyKind::Cell, "", place);
        }
    }

    /// A tab with no panel at all gets one only when it is clicked.
    fn end_tabs(&mut self) {
        let tabs = std::mem::take(&mut self.tabs);
        for _ in tabs.panels..tabs.labels {
            self.add(EmptyKind::Panel, "", tabs.end);
        }
    }

    fn add(&mut self, kind: EmptyKind, name: &str, place: usize) {
        if self.found.len() < BLOCKS_PER_PAGE {
            self.found.push(EmptyElement {
                kind,
                name: name.to_owned(),
                place,
            });
        }
    }

    /// In the order of their places.
    pub fn finish(mut self) -> Vec<EmptyElement> {
        self.end_tabs();
        self.found.sort_by_key(|element| element.place);
        self.found
    }
}

type Attribute<'a> = (&'a [u8], &'a [u8]);

/// Empty for an element whose name is hook enough. An empty `<span id>` is an anchor, except in a table's cell.
fn hooking_attribute<'a>(tag: &'a Tag, setting: Setting) -> Option<Attribute<'a>> {
    let is_custom = tag.element == Element::Custom;
    let may_be_filled = match tag.element {
        Element::Div
        | Element::Section
        | Element::Ul
        | Element::Tbody
        | Element::Table
        | Element::Pre => setting.role != Role::Panel,
        Element::Script => true,
        Element::Span | Element::Td => setting.traits.kind == BlockKind::Row,
        _ => is_custom,
    };
    if !may_be_filled || setting.traits.kind == BlockKind::Code && setting.role != Role::Code {
        return None;
    }
    // Vue and Astro put an attribute on every element, for its styles.
    let is_data = |name: &[u8]| {
        name.starts_with(b"data-")
            && !name.starts_with(b"data-v-")
            && !name.starts_with(b"data-astro-")
    };
    let is_a_hook = |(name, _): &Attribute| matches!(*name, b"id" | b"aria-busy") || is_data(name);
    // Icon fonts put a class on an empty element in many a cell.
    let class = || {
        tag.attributes()
            .find(|(name, _)| *name == b"class" && setting.traits.kind != BlockKind::Row)
    };
    let attribute = tag
        .attributes()
        .find(is_a_hook)
        .or_else(class)
        .filter(|_| !is_custom);
    let attribute = attribute.or((is_custom || tag.element == Element::Pre).then_some((b"", b"")));
    attribute.filter(|(_, value)| !is_for_comments(value))
}
