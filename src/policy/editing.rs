//! Adds waivers to a policy's text and removes them, and leaves its comments and layout as they are.

use anyhow::{Context, Result};
use jiff::civil::Date;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, Value, value};

/// A list of more is written with an entry on each line.
const ENTRIES_ON_A_LINE: usize = 3;

pub struct NewWaiver {
    pub check: String,
    pub fault: String,
    pub pages: Vec<String>,
    pub subjects: Vec<String>,
    pub item: Option<String>,
    pub amount: Option<u64>,
    pub site: Option<String>,
    pub reason: String,
    pub expires: Option<Date>,
}

/// `keep` has an entry for each waiver of the text, in its order.
pub fn edit_waivers(text: &str, keep: &[bool], new: &[NewWaiver]) -> Result<String> {
    let mut document: DocumentMut = text.parse().context("the policy cannot be edited")?;
    let (mut keep, mut orphans) = (keep.iter().copied(), String::new());
    match document.get_mut("waiver") {
        Some(Item::Value(Value::Array(inline))) => {
            inline.retain(|_| keep.next() != Some(false));
            for waiver in new {
                inline.push_formatted(
                    Value::from(waiver.table().into_inline_table()).decorated("\n  ", ""),
                );
            }
            return Ok(document.to_string());
        }
        Some(Item::ArrayOfTables(tables)) => tables.retain(|table| {
            let is_kept = keep.next() != Some(false);
            orphans.extend(standing_apart(table).filter(|_| !is_kept));
            is_kept
        }),
        _ => {}
    }
    // Appended as text, so that the new tables come after a comment that ends the file.
    let mut edited = document.to_string() + &orphans;
    for waiver in new {
        while !edited.is_empty() && !edited.ends_with("\n\n") {
            edited.push('\n');
        }
        let mut addition = DocumentMut::new();
        addition.insert(
            "waiver",
            Item::ArrayOfTables(ArrayOfTables::from_iter([waiver.table()])),
        );
        edited += &addition.to_string();
    }
    Ok(edited)
}

/// The comments above a table that a blank line sets apart from it. They are not about it, and outlive it.
fn standing_apart(table: &Table) -> Option<&str> {
    let above = table.decor().prefix()?.as_str()?;
    Some(&above[..=above.rfind("\n\n")?]).filter(|apart| apart.contains('#'))
}

impl NewWaiver {
    fn table(&self) -> Table {
        let mut table = Table::new();
        if let Some(site) = &self.site {
            table.insert("site", value(site));
        }
        table.insert("check", value(&self.check));
        table.insert("fault", value(&self.fault));
        let pages: Vec<String> = self
            .pages
            .iter()
            .map(|page| literal_pattern(page))
            .collect();
        for (key, entries) in [("pages", &pages), ("subjects", &self.subjects)] {
            if !entries.is_empty() {
                table.insert(key, value(list(entries)));
            }
        }
        if let Some(item) = &self.item {
            table.insert("item", value(item));
        }
        if let Some(amount) = self.amount {
            table.insert("amount", value(amount.cast_signed()));
        }
        table.insert("reason", value(&self.reason));
        if let Some(date) = self
            .expires
            .and_then(|date| date.to_string().parse::<toml_edit::Datetime>().ok())
        {
            table.insert("expires", value(date));
        }
        table
    }
}

fn list(entries: &[String]) -> Array {
    let mut list = Array::from_iter(entries);
    if entries.len() > ENTRIES_ON_A_LINE {
        list.iter_mut()
            .for_each(|entry| entry.decor_mut().set_prefix("\n  "));
        list.set_trailing_comma(true);
        list.set_trailing("\n");
    }
    list
}

/// A site chooses its paths, and one with a `*` must not waive others.
fn literal_pattern(path: &str) -> String {
    if path.contains(['*', '?', '[', '{']) {
        globset::escape(&path.replace('\\', r"\\"))
    } else {
        path.to_owned()
    }
}
