//! All that is known of particular generators and themes, by the exact names of their classes and ids.

use super::roles::Role;
use super::tag::Tag;
use crate::util::serialization::named_enum;
use crate::web::page_path::{is_edition, last_segment};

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
    /// The same, where only a link is.
    LinkFurniture,
    /// A price that no longer holds.
    StruckOut,
}

#[rustfmt::skip]
pub fn meaning(class: &[u8]) -> Option<Class> {
    Some(match class {
        b"tabbed-labels" | b"nav-tabs" | b"tab-list" | b"tab-labels" => Class::Is(Role::TabList),
        b"tabbed-block" | b"tab-pane" | b"tab-panel" | b"tabpanel" | b"sd-tab-content" => Class::Is(Role::Panel),
        b"line" => Class::Is(Role::Line),
        b"structfield" => Class::Is(Role::Block),
        b"vp-code-group" => Class::Is(Role::TabGroup),
        b"tabs" => Class::InTabGroup(Role::TabList),
        b"blocks" => Class::InTabGroup(Role::Panels),
        b"highlighttable" | b"lntable" | b"rouge-table" | b"indextable" | b"contentstable" | b"hlist" => Class::LayoutTable,
        b"lang" | b"ln" | b"lnt" | b"rightside" => Class::InlineFurniture,
        b"sr-only" | b"visually-hidden" | b"screen-reader-text" | b"headerlink" | b"hash-link" | b"linenos" | b"lineno"
        | b"linenumber" | b"line-number" | b"line-numbers-wrapper" | b"gutter" | b"rouge-gutter" | b"toc"
        | b"table-of-contents" | b"breadcrumb" | b"breadcrumbs" | b"pagination" | b"pagination-links"
        | b"theme-edit-this-page" | b"twoslash-popup-container" | b"viewcode-link" | b"viewcode-back"
        | b"hideme" | b"doc-anchor" => Class::Furniture,
        b"src" => Class::LinkFurniture,
        b"line-through" | b"text-decoration-line-through" | b"strike" | b"strikethrough" | b"old-price" | b"price-old"
        | b"price--old" | b"was-price" | b"price-was" | b"compare-at" | b"compare-at-price" | b"price--compare-at" => Class::StruckOut,
        _ => return None,
    })
}

/// A button in a heading is mostly the heading's own text, as in an accordion. This one of rustdoc's is not.
pub fn is_a_control(id: &[u8]) -> bool {
    id == b"copy-path"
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

named_enum! {
    /// What built a site.
    Generator {
        Astro = "Astro",
        Docusaurus = "Docusaurus",
        Hugo = "Hugo",
        MdBook = "mdBook",
        MkDocs = "MkDocs",
        Next = "Next.js",
        Rustdoc = "rustdoc",
        Sphinx = "Sphinx",
        Starlight = "Starlight",
        TypeDoc = "TypeDoc",
        VitePress = "VitePress",
    }
}

impl Generator {
    /// By a `<meta name="generator">`, or by a script or a style sheet that only it has.
    #[rustfmt::skip]
    pub fn shown_by(tag: &Tag) -> Option<Self> {
        if tag.is("name", "generator") {
            return Some(match &*tag.get("content")?.split([' ', '-']).next()?.to_ascii_lowercase() {
                "astro" => Self::Astro, "docusaurus" => Self::Docusaurus, "hugo" => Self::Hugo, "mkdocs" => Self::MkDocs,
                "rustdoc" => Self::Rustdoc, "starlight" => Self::Starlight, "vitepress" => Self::VitePress,
                _ => return None,
            });
        }
        let address = tag.get("src").or_else(|| tag.get("href"))?;
        let signs = [
            ("_static/documentation_options.js", Self::Sphinx), ("/_next/static/", Self::Next), ("css/chrome", Self::MdBook),
            ("search/main.js", Self::MkDocs), ("assets/navigation.js", Self::TypeDoc),
        ];
        signs.into_iter().find(|(sign, _)| address.contains(sign)).map(|(_, generator)| generator)
    }

    pub fn is_for_documentation(self) -> bool {
        !matches!(self, Self::Astro | Self::Hugo | Self::Next)
    }

    /// rustdoc and TypeDoc give each item a page, and name its members there without it.
    pub fn item_of_page(self, path: &str) -> Option<(String, &'static str)> {
        let (folders, file) = path
            .strip_suffix(".html")
            .unwrap_or(path)
            .rsplit_once('/')?;
        match self {
            Self::Rustdoc => {
                let (_, item) = file.split_once('.').filter(|(_, item)| *item != "rs")?;
                let modules = folders
                    .split('/')
                    .filter(|folder| !folder.is_empty() && !is_edition(folder));
                Some((modules.chain([item]).collect::<Vec<_>>().join("::"), "::"))
            }
            Self::TypeDoc => {
                let kinds = [
                    "classes",
                    "enums",
                    "functions",
                    "interfaces",
                    "types",
                    "variables",
                ];
                kinds
                    .contains(&folders.rsplit('/').next()?)
                    .then(|| (file.to_owned(), "."))
            }
            _ => None,
        }
    }
}

/// The name that an element's id defines, in a reference by Sphinx, mkdocstrings, rustdoc or TypeDoc.
pub fn defined_name<'a>(tag: &'a Tag) -> Option<&'a str> {
    let (id, classes) = (tag.get("id")?, tag.get("class")?);
    classes
        .split_ascii_whitespace()
        .find_map(|class| match class {
            "sig-object" | "doc-heading" | "tsd-anchor" | "tsd-anchor-link" => Some(id),
            // What a type gets from a trait is documented with the trait.
            "method" | "variant" | "structfield" | "associatedconstant" | "associatedtype"
                if !tag.lists("class", "trait-impl") =>
            {
                id.split_once('.').map(|(_, name)| name)
            }
            _ => None,
        })
        // A second element with one name has a number after it.
        .filter(|name| {
            name.rsplit_once('-')
                .is_none_or(|(_, number)| number.parse::<u32>().is_err())
        })
}

/// Whether it is an index, a view of source code or the like, which the generator adds to what the authors wrote.
pub fn is_generated_listing(path: &str) -> bool {
    let name = last_segment(path);
    name.starts_with("genindex")
        || name == "py-modindex"
        || path.contains("/_modules/")
        || path.contains("/src/") && name.ends_with(".rs")
}
