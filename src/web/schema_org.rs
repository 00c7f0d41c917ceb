//! The schema.org class tree.

use std::collections::HashMap;
use std::sync::LazyLock;

/// Each class with its parents.
static CLASSES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let rows = include_str!("../../data/schema-org-classes.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    rows.map(|row| row.split_once(' ').unwrap_or((row, "")))
        .collect()
});

pub fn class_names() -> impl Iterator<Item = &'static str> {
    CLASSES.keys().copied()
}

/// Whether `class` is `ancestor` or one of its subtypes.
pub fn is_a(class: &str, ancestor: &str) -> bool {
    class == ancestor
        || CLASSES.get(class).is_some_and(|parents| {
            parents
                .split_whitespace()
                .any(|parent| is_a(parent, ancestor))
        })
}

/// The classes that are too wide for two of their subclasses to have anything in common.
pub fn is_general(class: &str) -> bool {
    matches!(
        class,
        "Thing" | "CreativeWork" | "Intangible" | "StructuredValue" | "WebPage" | "MediaObject"
    )
}

/// Whether `other` is `class`, or a wider, narrower or neighbouring class of its own family.
pub fn is_akin(class: &str, other: &str) -> bool {
    let parents = CLASSES
        .get(class)
        .into_iter()
        .flat_map(|parents| parents.split_whitespace());
    is_a(other, class)
        || parents
            .filter(|parent| !is_general(parent))
            .any(|parent| is_akin(parent, other))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_family_ends_below_the_general_classes() {
        assert!(
            is_akin("Product", "ProductGroup")
                && is_akin("BlogPosting", "NewsArticle")
                && is_akin("AggregateOffer", "Offer")
        );
        assert!(
            !is_akin("Product", "Organization")
                && !is_akin("FAQPage", "WebPage")
                && !is_akin("Recipe", "Article")
        );
    }
}
