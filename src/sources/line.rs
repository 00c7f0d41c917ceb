//! The line of a file on which a finding's item or text stands.

use std::path::{Path, PathBuf};

use crate::util::encoding;
use crate::util::limits::{MIB, PAGE_BYTES};
use crate::web::page_path::{key, last_segment};

/// As many findings as SARIF lists. Beyond that, a finding points at its file's first line.
const FILES_READ: usize = 5_000;
/// A large file is searched once for each of its findings.
const BYTES_SEARCHED: usize = 512 * MIB;

/// Findings come in the order of their pages, so it keeps the last file.
#[derive(Default)]
pub struct Reader {
    file: PathBuf,
    text: String,
    files_read: usize,
    bytes_searched: usize,
}

impl Reader {
    pub fn find(&mut self, file: &Path, phrase: Option<&str>, item: Option<&str>) -> Option<u32> {
        phrase.or(item)?;
        if self.file != file {
            self.files_read += 1;
            let bytes = (self.files_read <= FILES_READ && file.is_file())
                .then(|| crate::util::files::read_bytes(file, PAGE_BYTES).ok())
                .flatten();
            (self.file, self.text) = (
                file.to_owned(),
                encoding::decode(&bytes.unwrap_or_default(), None).into_owned(),
            );
        }
        self.bytes_searched = self.bytes_searched.saturating_add(self.text.len());
        (self.bytes_searched <= BYTES_SEARCHED).then(|| line_of(&self.text, phrase, item))?
    }
}

/// A source names a page by a relative path or by its file, so the end of a path is tried after the whole.
pub fn line_of(text: &str, phrase: Option<&str>, item: Option<&str>) -> Option<u32> {
    let path = item.filter(|item| item.starts_with('/') && key(item) != "/");
    let as_link = path
        .into_iter()
        .flat_map(|path| [key(path).trim_start_matches('/'), last_segment(path)]);
    let in_links = as_link.map(|name| (name, true));
    let mut wanted = [phrase, item]
        .into_iter()
        .flatten()
        .map(|words| (words, false))
        .chain(in_links);
    let offset = wanted.find_map(|(words, is_link)| whole_match(text, words, is_link))?;
    Some(encoding::line_at(text.as_bytes(), offset))
}

/// Where the words stand, and are not the start of something longer. A link's also has to follow the start of an address.
fn whole_match(text: &str, words: &str, is_link: bool) -> Option<usize> {
    words.chars().next()?;
    let goes_on = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    let is_whole = |&at: &usize| {
        let (before, after) = (&text[..at], &text[at + words.len()..]);
        let is_deeper = after
            .strip_prefix('/')
            .is_some_and(|rest| rest.starts_with(goes_on) && !rest.starts_with("index."));
        let starts_an_address =
            before.ends_with(['/', '(', '"', '\'', '=', '<']) || before.ends_with("]: ");
        !after.starts_with(goes_on) && !is_deeper && (starts_an_address || !is_link)
    };
    let places = || memchr::memmem::find_iter(text.as_bytes(), words).filter(is_whole);
    // A page's head often names the address of a link in its text, as a canonical or a translation.
    let body = memchr::memmem::find(text.as_bytes(), b"</head>").unwrap_or(0);
    places().find(|&at| at >= body).or_else(|| places().next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_found_however_its_source_writes_it() {
        let text = "# Setup\nRead about setup.\n[a](../setup-2.md) [b](/guide/setup/more)\n[c](../setup.md#top)\n";
        assert_eq!(line_of(text, None, Some("/guide/setup/")), Some(4));
        assert_eq!(
            line_of(text, Some("about setup"), Some("/guide/setup/")),
            Some(2)
        );
        assert_eq!(line_of(text, None, Some("/other")), None);
        let page = "<link hreflang=de href=/de>\n</head>\n<a href=/de>";
        assert_eq!(line_of(page, None, Some("/de")), Some(3));
    }
}
