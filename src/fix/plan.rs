//! New files, and insertions into the owner's. There is no way to say that a byte is to be changed or removed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashSet;

use super::addresses::Addresses;
use super::apply::COMPRESSED;
use super::earlier::Earlier;
use super::site::Site;
use crate::fetch::{Directory, Overlay};
use crate::util::encoding;
use crate::util::spool::{self, Span};
use crate::util::text::quote;

/// In the order of writing, so that nothing leads to a file that is not there yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// `.nojekyll`.
    HostSetting,
    Mirror,
    Bundle,
    Index,
    LlmsTxt,
    Sitemap,
    Robots,
    Head,
    Headers,
    Stub,
    Redirects,
}

pub enum Piece {
    Text(String),
    Spooled(Span),
}

pub enum Change {
    Create(Vec<Piece>),
    /// Each text with its offset in the file as it is, in their order.
    Insert(Vec<(usize, String)>),
}

pub struct Edit {
    pub kind: Kind,
    pub change: Change,
}

/// Rules for a file that is not in the directory.
pub struct LinesToAdd {
    pub advice: &'static str,
    pub lines: Vec<String>,
}

pub struct Plan {
    pub directory: Arc<Directory>,
    addresses: Arc<Addresses>,

    withheld: BTreeSet<Kind>,
    /// The files that an earlier run made or added to.
    edited_before: HashSet<String>,
    /// By the file's path from the directory's top.
    pub edits: BTreeMap<String, Edit>,
    pub lines_to_add: Vec<LinesToAdd>,
    pub notes: Vec<String>,
    /// Files that would be reached through a symbolic link, or whose name is taken.
    pub out_of_bounds: Vec<String>,
    /// Files at whose address a rule or a function answers.
    pub claimed: Vec<String>,
    /// Files with a compressed copy that could not be kept up to date.
    pub compressed: Vec<String>,
    /// The redirects that it writes, each source with its end.
    pub redirects: Vec<(String, String)>,
}

impl Plan {
    pub fn new(site: &Site, earlier: &Earlier, withheld: BTreeSet<Kind>) -> Self {
        Self {
            directory: site.directory.clone(),
            addresses: site.addresses.clone(),
            edited_before: earlier.files().cloned().collect(),
            claimed: Vec::new(),
            compressed: Vec::new(),
            redirects: Vec::new(),
            withheld,
            edits: BTreeMap::new(),
            lines_to_add: Vec::new(),
            notes: Vec::new(),
            out_of_bounds: Vec::new(),
        }
    }

    /// Whether the file is there, or will be.
    pub fn will_have(&self, file: &str) -> bool {
        self.edits.contains_key(file) || self.directory.has(file)
    }

    /// Tells whether it is planned, which it is not if the file is there already.
    pub fn create(&mut self, kind: Kind, file: &str, pieces: Vec<Piece>) -> bool {
        !self.will_have(file) && self.add(kind, file, Change::Create(pieces))
    }

    pub fn create_text(&mut self, kind: Kind, file: &str, text: String) -> bool {
        self.create(kind, file, vec![Piece::Text(text)])
    }

    /// Makes the file if there is none.
    pub fn insert(&mut self, kind: Kind, file: &str, insertions: Vec<(usize, String)>) -> bool {
        if self.directory.has(file) {
            return self.add(kind, file, Change::Insert(insertions));
        }
        self.create(
            kind,
            file,
            insertions
                .into_iter()
                .map(|(_, text)| Piece::Text(text))
                .collect(),
        )
    }

    fn add(&mut self, kind: Kind, file: &str, change: Change) -> bool {
        if self.withheld.contains(&kind) {
            return false;
        }
        let is_new = matches!(change, Change::Create(_));
        let is_served = !matches!(kind, Kind::HostSetting | Kind::Headers | Kind::Redirects);
        if is_new && is_served && self.addresses.is_claimed(file) {
            self.claimed.push(file.to_owned());
            return false;
        }
        let mut copies = COMPRESSED.iter().skip(usize::from(!is_new));
        if !self.edited_before.contains(file)
            && copies.any(|extension| self.directory.has(&format!("{file}{extension}")))
        {
            self.compressed.push(file.to_owned());
            return false;
        }
        let may_write = self.directory.may_write(file);
        if may_write {
            self.edits.insert(file.to_owned(), Edit { kind, change });
        } else {
            self.out_of_bounds.push(file.to_owned());
        }
        may_write
    }

    /// A file of lines as it is now, and empty if there is none. None if lines cannot be added to it.
    pub fn lines_of(&mut self, file: &str) -> Result<Option<Lines>> {
        let bytes = self
            .old_content(file)
            .with_context(|| format!("cannot read {}", self.directory.path_of(file).display()))?;
        if encoding::is_utf16(&bytes) {
            self.notes.push(format!(
                "Nothing is added to {}, which is saved as UTF-16. Save it as UTF-8.",
                quote(file)
            ));
            return Ok(None);
        }
        Ok(Some(Lines(bytes)))
    }

    pub fn old_content(&self, file: &str) -> std::io::Result<Vec<u8>> {
        if self.directory.has(file) {
            self.directory.content(file)
        } else {
            Ok(Vec::new())
        }
    }
}

impl Overlay for Plan {
    fn has(&self, file: &str) -> Option<bool> {
        self.edits.contains_key(file).then_some(true)
    }

    fn read(&self, file: &str) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match &self
            .edits
            .get(file)
            .ok_or(std::io::ErrorKind::NotFound)?
            .change
        {
            Change::Insert(insertions) => {
                return with_insertions(&self.directory.content(file)?, insertions);
            }
            Change::Create(pieces) => {
                for piece in pieces {
                    match piece {
                        Piece::Text(text) => bytes.extend_from_slice(text.as_bytes()),
                        Piece::Spooled(span) => {
                            bytes.extend(span.read());
                            spool::check().map_err(std::io::Error::other)?;
                        }
                    }
                }
            }
        }
        Ok(bytes)
    }
}

pub fn with_insertions(old: &[u8], insertions: &[(usize, String)]) -> std::io::Result<Vec<u8>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, text) in insertions {
        let before = old
            .get(start..*at)
            .ok_or_else(|| std::io::Error::other("the file has changed since it was read"))?;
        parts.extend([before, text.as_bytes()]);
        start = *at;
    }
    parts.push(&old[start..]);
    Ok(parts.concat())
}

/// The line break that a file uses.
pub fn line_break(bytes: &[u8]) -> &'static str {
    match memchr::memchr(b'\n', bytes) {
        Some(at) if bytes[..at].ends_with(b"\r") => "\r\n",
        _ => "\n",
    }
}

/// The bytes of a file to which whole lines are added.
pub struct Lines(pub Vec<u8>);

impl Lines {
    /// After any byte order mark.
    pub fn start(&self) -> usize {
        if self.0.starts_with(b"\xEF\xBB\xBF") {
            3
        } else {
            0
        }
    }

    pub fn end(&self) -> usize {
        self.0.len()
    }

    /// The insertion of lines at the start or the end of one of its own.
    pub fn insertion(&self, at: usize, lines: &[String]) -> (usize, String) {
        let line_break = line_break(&self.0);
        let is_mid_line = at > self.start() && self.0[at - 1] != b'\n';
        let opening = if is_mid_line { line_break } else { "" };
        (
            at,
            format!("{opening}{}{line_break}", lines.join(line_break)),
        )
    }

    /// The same at its end, after an empty line.
    pub fn paragraph(&self, lines: &[String]) -> (usize, String) {
        let gap = (self.end() > self.start()).then(String::new);
        self.insertion(self.end(), &[gap.as_slice(), lines].concat())
    }
}
