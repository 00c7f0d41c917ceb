//! All that is known of particular generators and themes, by the exact names of their classes and ids.

use super::roles::Role;
use super::tag::Tag;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Is(Role),
    /// It has the role only as a child of a [`Role::TabGroup`].
    InTabGroup(Role),
    /// A table that only lays out columns, or code beside its line numbers.
    LayoutTable,
    /// A menu, a permalink or a line number. It is left out unless it holds prose.
    Furniture,
    /// The same, for a name so short that only an inline element is taken to mean it.
    InlineFurniture,
    /// A price that no longer holds.
    StruckOut,
}

#[rustfmt::skip]
pub fn meaning(class: &[u8]) -> Option<Class> {
    Some(match class {
        b"tabbed-labels" | b"nav-tabs" | b"tab-list" | b"tab-labels" => Class::Is(Role::TabList),
        b"tabbed-block" | b"tab-pane" | b"tab-panel" | b"tabpanel" | b"sd-tab-content" => Class::Is(Role::Panel),
        b"line" => Class::Is(Role::Line),
        b"vp-code-group" => Class::Is(Role::TabGroup),
        b"tabs" => Class::InTabGroup(Role::TabList),
        b"blocks" => Class::InTabGroup(Role::Panels),
        b"highlighttable" | b"lntable" | b"rouge-table" | b"indextable" | b"contentstable" | b"hlist" => Class::LayoutTable,
        b"lang" | b"ln" | b"lnt" => Class::InlineFurniture,
        b"sr-only" | b"visually-hidden" | b"screen-reader-text" | b"headerlink" | b"hash-link" | b"linenos" | b"lineno"
        | b"linenumber" | b"line-number" | b"line-numbers-wrapper" | b"gutter" | b"rouge-gutter" | b"toc"
        | b"table-of-contents" | b"breadcrumb" | b"breadcrumbs" | b"pagination" | b"pagination-links"
        | b"theme-edit-this-page" | b"twoslash-popup-container" | b"viewcode-link" | b"viewcode-back" => Class::Furniture,
        b"line-through" | b"text-decoration-line-through" | b"strike" | b"strikethrough" | b"old-price" | b"price-old"
        | b"price--old" | b"was-price" | b"price-was" | b"compare-at" | b"compare-at-price" | b"price--compare-at" => Class::StruckOut,
        _ => return None,
    })
}

/// Whether this id or class is that of a place for readers' comments, which never stands in for a page's text.
pub fn is_for_comments(name: &[u8]) -> bool {
    matches!(
        name,
        b"comments" | b"disqus_thread" | b"giscus" | b"utterances" | b"commento"
    )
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

#[rustfmt::skip]
pub fn construct(tag: &Tag) -> Option<Construct> {
    if tag.name() == b"annotation" {
        return Some(Construct::Formula);
    }
    tag.get("class")?.split_ascii_whitespace().find_map(|class| Some(match class {
        "sig" if tag.name() == b"dt" => Construct::Signature,
        "code-header" => Construct::Signature,
        "admonition" | "theme-admonition" | "custom-block" | "starlight-aside" | "markdown-alert" | "callout" => Construct::Note,
        "admonition-title" | "custom-block-title" | "starlight-aside__title" | "markdown-alert-title" => Construct::NoteTitle,
        "math" | "arithmatex" => Construct::Formula,
        _ => return None,
    }))
}

/// The language of a signature, by its Sphinx domain or by rustdoc's class.
pub fn language_of_signature(tag: &Tag) -> Option<&'static str> {
    let languages = [
        ("py", "python"),
        ("c", "c"),
        ("cpp", "cpp"),
        ("js", "js"),
        ("code-header", "rust"),
    ];
    languages
        .into_iter()
        .find(|(class, _)| tag.lists("class", class))
        .map(|(_, language)| language)
}
