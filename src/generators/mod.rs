//! All that is known of particular site generators and frameworks. Each is one entry in `table.rs`.

mod recipe;
mod redirects;
mod table;
mod theme;

pub use recipe::{Installation, Output, Recipe, Settings};
pub use redirects::{Move, Redirects};
pub use theme::{Class, Construct, Definition, class_named, construct_named, definition_named};

use std::borrow::Cow;

use self::table::TABLE;
use self::theme::Theme;

pub struct Entry {
    /// Stored reports hold it.
    pub name: &'static str,
    /// The first word of its `<meta name="generator">`, in lower case.
    meta: &'static str,
    /// Part of the address of a script or a style sheet that only it has.
    asset: &'static str,
    /// It names itself first in the pages of the generators that are built on it.
    pub is_built_on_by_others: bool,
    pub is_for_documentation: bool,
    theme: Theme,
    /// For a reference that gives each item a page: the item of a page's path, and what joins it to its members' names.
    item_of_page: fn(&str) -> Option<(String, &'static str)>,
    /// The extensions of the files that writers keep pages in.
    prose: &'static [&'static str],
    /// The folders in which files of code are pages too, and those files' extensions.
    routes: (&'static [&'static str], &'static [&'static str]),
    pub redirects: Option<Redirects>,
    /// How `init --ci` builds it.
    pub recipe: Option<Recipe>,
}

/// What an entry has unless it says otherwise.
const USUAL: Entry = Entry {
    name: "",
    meta: "",
    asset: "",
    is_built_on_by_others: false,
    is_for_documentation: false,
    theme: Theme::NONE,
    item_of_page: |_| None,
    prose: &[],
    routes: (&[], &[]),
    redirects: None,
    recipe: None,
};

/// What built a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Generator(usize);

impl std::ops::Deref for Generator {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        self.entry()
    }
}

impl Generator {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..TABLE.len()).map(Self)
    }

    pub fn entry(self) -> &'static Entry {
        &TABLE[self.0]
    }

    pub fn named_by_meta(content: &str) -> Option<Self> {
        let word = content.split([' ', '-']).next()?;
        Self::all().find(|one| !one.meta.is_empty() && word.eq_ignore_ascii_case(one.meta))
    }

    pub fn shown_by_asset(address: &str) -> Option<Self> {
        Self::all().find(|one| !one.asset.is_empty() && address.contains(one.asset))
    }

    pub fn item_of_page(self, path: &str) -> Option<(String, &'static str)> {
        (self.entry().item_of_page)(path.strip_suffix(".html").unwrap_or(path))
    }
}

pub fn is_prose_extension(extension: &str) -> bool {
    TABLE.iter().any(|entry| entry.prose.contains(&extension))
}

/// Whether some generator makes a page of this file of code. Elsewhere such a file is a component.
pub fn is_route(file: &str, extension: &str) -> bool {
    TABLE
        .iter()
        .map(|entry| entry.routes)
        .any(|(folders, extensions)| {
            extensions.contains(&extension)
                && file.split('/').any(|folder| folders.contains(&folder))
        })
}

impl serde::Serialize for Generator {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> serde::Deserialize<'de> for Generator {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::all()
            .find(|generator| generator.name == name)
            .ok_or_else(|| {
                serde::de::Error::custom("it names a generator that this version does not know")
            })
    }
}

impl schemars::JsonSchema for Generator {
    fn schema_name() -> Cow<'static, str> {
        "Generator".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "description": "What built a site, such as `Astro` or `Sphinx`.", "type": "string" })
    }
}
