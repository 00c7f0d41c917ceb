//! `--changed`: the list of source files that a change touches.

use std::path::Path;

use anyhow::{Context, Result};

use crate::util::files;
use crate::util::limits::PAGE_BYTES;

pub fn read(list: &Path) -> Result<Vec<String>> {
    let text = files::read_text(list, PAGE_BYTES)
        .with_context(|| format!("cannot read the list of changed files {}", list.display()))?;
    Ok(parse(&text))
}

pub fn parse(text: &str) -> Vec<String> {
    // `git diff --name-status` puts a letter and tabs before the names.
    let names = text
        .lines()
        .map(str::trim)
        .flat_map(|line| line.split('\t').skip(usize::from(line.contains('\t'))));
    names
        .filter(|name| !name.is_empty())
        .map(plain_name)
        .collect()
}

/// Git quotes a name that is not ASCII, and writes its bytes in octal. Windows parts folders with backslashes.
fn plain_name(written: &str) -> String {
    let Some(quoted) = written
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    else {
        return written.replace('\\', "/");
    };
    let mut pieces = quoted.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let byte = piece
            .get(..3)
            .and_then(|digits| u8::from_str_radix(digits, 8).ok());
        bytes.extend(
            byte.into_iter()
                .chain(piece.bytes().skip(if byte.is_some() { 3 } else { 0 })),
        );
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_read_as_git_and_windows_write_them() {
        assert_eq!(
            [r#""docs/caf\303\251.md""#, r"docs\café.md"].map(super::plain_name),
            ["docs/café.md"; 2]
        );
    }
}
