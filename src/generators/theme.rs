//! What the exact name of a class means in a generator's theme.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::table::TABLE;

/// Each meaning has its classes, with spaces between them. They count on any site, since themes are copied between generators.
pub struct Theme {
    pub layout: Classes<Class>,
    pub constructs: Classes<Construct>,
    pub definitions: Classes<Definition>,
}

type Classes<Meaning> = &'static [(Meaning, &'static str)];

impl Theme {
    pub const NONE: Self = Self {
        layout: &[],
        constructs: &[],
        definitions: &[],
    };
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    TabList,
    TabPanel,
    /// It holds a list of tabs and their panels.
    TabGroup,
    /// The list of tabs, but only as a child of a tab group.
    TabListOfGroup,
    /// The parent of the panels, but only as a child of a tab group.
    PanelsOfGroup,
    CodeLine,
    /// An inline element that is styled as a block.
    Block,
    /// A table that only lays out columns, or code beside its line numbers.
    LayoutTable,
    /// A menu, a permalink or a line number. It is left out unless it holds prose.
    Furniture,
    /// The same, for a name so short that only an inline element is taken to mean it.
    InlineFurniture,
    /// The same, where only a link is.
    LinkFurniture,
    /// A price that no longer holds.
    StruckOut,
}

/// What Markdown has a form of its own for, and HTML has not.
#[derive(Clone, Copy, PartialEq)]
pub enum Construct {
    /// The first line of an entry in a reference.
    Signature,
    Note,
    NoteTitle,
    /// It holds TeX.
    Formula,
}

/// How an element's id gives the name that it documents.
#[derive(Clone, Copy, PartialEq)]
pub enum Definition {
    WholeId,
    /// The id starts with a kind and a dot, as in `method.new`.
    AfterKind,
}

/// Those of style libraries and shops, which belong to no generator.
#[rustfmt::skip]
const COMMON: Theme = Theme {
    layout: &[
        (Class::TabList, "nav-tabs tab-list tab-labels"),
        (Class::TabPanel, "tab-pane tab-panel tabpanel"),
        (Class::CodeLine, "line"),
        (Class::Furniture, "sr-only visually-hidden screen-reader-text lineno linenumber line-number gutter"),
        (Class::Furniture, "toc table-of-contents breadcrumb breadcrumbs pagination"),
        (Class::StruckOut, "line-through text-decoration-line-through strike strikethrough"),
        (Class::StruckOut, "old-price price-old price--old was-price price-was compare-at compare-at-price price--compare-at"),
    ],
    constructs: &[(Construct::Note, "markdown-alert callout"), (Construct::NoteTitle, "markdown-alert-title")],
    ..Theme::NONE
};

fn by_name<Meaning: Copy>(
    of_theme: fn(&Theme) -> Classes<Meaning>,
) -> HashMap<&'static [u8], Meaning> {
    let themes = TABLE.iter().map(|entry| &entry.theme).chain([&COMMON]);
    themes
        .flat_map(of_theme)
        .flat_map(|(meaning, names)| names.split(' ').map(|name| (name.as_bytes(), *meaning)))
        .collect()
}

pub fn class_named(name: &[u8]) -> Option<Class> {
    /// Nearly every class of every page means nothing, which its first letter and its length show sooner than its hash.
    struct Known {
        lengths_by_initial: [u64; 256],
        classes: HashMap<&'static [u8], Class>,
    }
    static KNOWN: LazyLock<Known> = LazyLock::new(|| {
        let (classes, mut lengths_by_initial) = (by_name(|theme| theme.layout), [0; 256]);
        classes
            .keys()
            .for_each(|name| lengths_by_initial[usize::from(name[0])] |= 1 << (name.len() % 64));
        Known {
            lengths_by_initial,
            classes,
        }
    });
    let known = &*KNOWN;
    let may_be_known =
        known.lengths_by_initial[usize::from(*name.first()?)] >> (name.len() % 64) & 1 == 1;
    may_be_known.then(|| known.classes.get(name).copied())?
}

pub fn construct_named(name: &str) -> Option<Construct> {
    static ALL: LazyLock<HashMap<&[u8], Construct>> =
        LazyLock::new(|| by_name(|theme| theme.constructs));
    ALL.get(name.as_bytes()).copied()
}

pub fn definition_named(name: &str) -> Option<Definition> {
    static ALL: LazyLock<HashMap<&[u8], Definition>> =
        LazyLock::new(|| by_name(|theme| theme.definitions));
    ALL.get(name.as_bytes()).copied()
}
