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
