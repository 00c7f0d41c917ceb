//! The text that a page shows struck out, as it does a price that no longer holds.

use super::reader;
use super::roles::{Follower, Setting};
use super::tag::Tag;

/// What shops' themes call it, with hyphens and underscores left out.
const CLASSES: [&str; 7] = [
    "linethrough",
    "strike",
    "oldprice",
    "priceold",
    "wasprice",
    "pricewas",
    "compareat",
];

pub fn text(html: &str) -> String {
    String::from_utf8_lossy(&reader::read(html, Struck::default()).1.text).into_owned()
}

#[derive(Default)]
struct Struck {
    text: Vec<u8>,
    /// How many elements are open, from the one that strikes out.
    depth: usize,
}

fn strikes_out(tag: &Tag) -> bool {
    let is_named_so = |class: &str| {
        let name = class.to_ascii_lowercase().replace(['-', '_'], "");
        // A utility class with a condition, such as `hover:line-through`, does not hold now.
        !name.contains(':')
            && CLASSES
                .iter()
                .any(|known| name.ends_with(known) || name.starts_with(known))
    };
    matches!(tag.name(), b"s" | b"del" | b"strike")
        || tag
            .get("style")
            .is_some_and(|style| style.contains("line-through"))
        || tag
            .get("class")
            .is_some_and(|classes| classes.split_ascii_whitespace().any(is_named_so))
}

impl Follower for Struck {
    fn open(&mut self, tag: &Tag, _: Setting) {
        self.depth += usize::from(self.depth > 0 || strikes_out(tag));
    }

    fn close(&mut self, _: Setting) {
        if self.depth == 1 {
            self.text.extend_from_slice(b" | ");
        }
        self.depth = self.depth.saturating_sub(1);
    }

    fn text(&mut self, text: &[u8], _: Setting, _: usize) {
        if self.depth > 0 {
            self.text.extend_from_slice(text);
        }
    }
}
