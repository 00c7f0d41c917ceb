//! `objects.inv`, in which Sphinx and mkdocstrings list what a site documents.

use std::io::Read;

use super::json::Unreadable;
use crate::util::limits::{INVENTORY_BYTES, MIB};

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    pub name: String,
    /// From the inventory's folder, with any fragment.
    pub address: String,
}

/// Pages, labels and a glossary's terms are left out, since they name nothing in a program.
pub fn parse(bytes: &[u8]) -> Result<Vec<Symbol>, Unreadable> {
    let mut parts = bytes.splitn(5, |&byte| byte == b'\n');
    if !parts
        .next()
        .is_some_and(|line| line.trim_ascii().ends_with(b"inventory version 2"))
    {
        return Err(Unreadable::Malformed(
            "it is no Sphinx inventory of version 2".into(),
        ));
    }
    let mut text = Vec::new();
    flate2::read::ZlibDecoder::new(parts.nth(3).unwrap_or_default())
        .take(INVENTORY_BYTES as u64 + 1)
        .read_to_end(&mut text)
        .map_err(|_| {
            Unreadable::Malformed(
                "its compressed part is damaged; it has to be copied as a binary file".into(),
            )
        })?;
    if text.len() > INVENTORY_BYTES {
        return Err(Unreadable::Limit(format!(
            "it inflates to more than the limit of {} MiB",
            INVENTORY_BYTES / MIB
        )));
    }
    let symbol = |line: &str| {
        let (name, role, address) = line
            .match_indices(' ')
            .find_map(|(end, _)| entry(line, end))?;
        let address = address
            .strip_suffix('$')
            .map_or_else(|| address.to_owned(), |start| format!("{start}{name}"));
        (!matches!(role, "std:doc" | "std:label" | "std:term")).then(|| Symbol {
            name: name.to_owned(),
            address,
        })
    };
    Ok(String::from_utf8_lossy(&text)
        .lines()
        .filter_map(symbol)
        .collect())
}

/// The name, role and address of a line, if its name ends here. A name may have spaces.
fn entry(line: &str, end: usize) -> Option<(&str, &str, &str)> {
    let mut fields = line[end + 1..].split(' ');
    let (role, priority, address) = (fields.next()?, fields.next()?, fields.next()?);
    (role.contains(':') && priority.parse::<i32>().is_ok()).then_some((&line[..end], role, address))
}
