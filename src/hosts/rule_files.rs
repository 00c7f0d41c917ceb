//! Finding and reading rule files, and keeping what there is to say of them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::{PASSWORD_HEADER, Platform, RulePlace};
use crate::util::encoding;
use crate::util::limits::{PAGE_BYTES, size_name};
use crate::util::text::{excerpt, quote};

/// Each does nothing on a host that does not read it.
const KNOWN_NAMES: [&str; 5] = [
    "_headers",
    "_redirects",
    "netlify.toml",
    "vercel.json",
    ".htaccess",
];
const ITEM_CHARACTERS: usize = 200;

/// Where a build and its project are.
#[derive(Clone, Default)]
pub struct Folders {
    pub directory: PathBuf,
    /// The working directory, or for a baseline the top of its own checkout.
    pub checkout: PathBuf,
    /// The policy's folder, from `checkout`.
    pub policy: Option<PathBuf>,
}

fn real(folder: &Path) -> Option<PathBuf> {
    folder.join(".").canonicalize().ok()
}

impl Folders {
    /// Where the project's root may be, the likeliest first. The last is the directory, which may be deployed by itself.
    pub fn of_project(&self) -> Vec<PathBuf> {
        let checkout = real(&self.checkout);
        let is_inside = |folder: &&Path| {
            real(folder)
                .zip(checkout.as_ref())
                .is_some_and(|(folder, checkout)| {
                    folder.starts_with(checkout) && folder != *checkout
                })
        };
        let mut folders: Vec<PathBuf> = match real(&self.directory) == checkout {
            true => Vec::new(),
            false if is_inside(&self.directory.as_path()) => self
                .directory
                .ancestors()
                .skip(1)
                .take_while(is_inside)
                .map(Path::to_owned)
                .collect(),
            false => self
                .directory
                .parent()
                .map(Path::to_owned)
                .into_iter()
                .collect(),
        };
        folders.extend(self.policy.iter().map(|folder| self.checkout.join(folder)));
        folders.extend([self.checkout.clone(), self.directory.clone()]);
        folders
    }

    /// The first of these files in the likeliest folder that has any.
    pub fn in_project(&self, names: &[&str]) -> Option<PathBuf> {
        let in_folder = |folder: &PathBuf| {
            names
                .iter()
                .map(|name| folder.join(name))
                .find(|file| file.is_file())
        };
        self.of_project().iter().find_map(in_folder)
    }

    /// Whether the project has one of these outside its build. A manual may well have a section named `functions`.
    pub fn has_beside(&self, names: &[&str]) -> bool {
        let directory = real(&self.directory);
        let mut beside = self
            .of_project()
            .into_iter()
            .filter(|folder| real(folder) != directory);
        let is_there = |path: PathBuf| path.exists() && real(&path) != directory;
        beside.any(|folder| names.iter().any(|name| is_there(folder.join(name))))
    }

    pub fn is_the_directory(&self, folder: &Path) -> bool {
        real(folder) == real(&self.directory)
    }
}

pub struct RuleFile {
    pub path: PathBuf,
    pub text: String,
}

impl RuleFile {
    /// Each line that is no comment, trimmed, with its number.
    pub fn lines(&self) -> impl Iterator<Item = (u32, &str)> {
        let lines = self
            .text
            .lines()
            .map(|line| line.trim_start_matches('\u{FEFF}').trim());
        (1..)
            .zip(lines)
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
    }

    /// Names the file in an error.
    pub fn parsed<T>(&self, parse: impl Fn(&str) -> Result<T, String>) -> Result<T> {
        parse(&self.text)
            .map_err(|why| anyhow!(why))
            .with_context(|| cannot_use(&self.path))
    }
}

fn cannot_use(path: &Path) -> String {
    format!("cannot use {}", path.display())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RemarkKind {
    IgnoredFile,
    UnreadRules,
    VoidRule,
    RepeatedLink,
    /// Worth knowing, and no fault of the directory's.
    Note,
}

#[derive(Clone, Debug)]
pub struct Remark {
    pub kind: RemarkKind,
    pub file: PathBuf,
    pub line: Option<u32>,
    /// The rule as it is written.
    pub rule: Option<String>,
    /// Goes on from the name of the file or the line.
    pub says: String,
}

impl Remark {
    pub fn file_name(&self) -> String {
        self.file
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    pub fn sentence(&self) -> String {
        let line = self
            .line
            .map(|line| format!(" line {line}"))
            .unwrap_or_default();
        format!("{}{line} {}", self.file_name(), self.says)
    }
}

/// By its name, what a file of the directory is about to be, if that differs from the disk: a text, or gone.
pub type Planned<'a> = &'a dyn Fn(&str) -> Option<Option<String>>;

pub struct RuleFiles<'a> {
    pub folders: &'a Folders,
    planned: Planned<'a>,
    pub read: Vec<PathBuf>,
    pub remarks: Vec<Remark>,
}

impl<'a> RuleFiles<'a> {
    pub fn new(folders: &'a Folders, planned: Planned<'a>) -> Self {
        Self {
            folders,
            planned,
            read: Vec::new(),
            remarks: Vec::new(),
        }
    }

    pub fn in_directory(&mut self, name: &str) -> Result<Option<RuleFile>> {
        let path = self.folders.directory.join(name);
        if let Some(text) = (self.planned)(name) {
            self.read.extend(text.is_some().then(|| path.clone()));
            return Ok(text.map(|text| RuleFile { path, text }));
        }
        path.is_file().then(|| self.open(path)).transpose()
    }

    pub fn in_project(&mut self, names: &[&str]) -> Result<Option<RuleFile>> {
        let Some(path) = self.folders.in_project(names) else {
            return names
                .first()
                .map_or(Ok(None), |name| self.in_directory(name));
        };
        self.open(path).map(Some)
    }

    pub fn open(&mut self, path: PathBuf) -> Result<RuleFile> {
        let text = self.text_of(&path).with_context(|| cannot_use(&path))?;
        self.read.push(path.clone());
        Ok(RuleFile { path, text })
    }

    fn text_of(&self, path: &Path) -> Result<String> {
        let file = path.canonicalize()?;
        let homes = [path.parent(), Some(&self.folders.checkout)];
        ensure!(
            homes
                .into_iter()
                .flatten()
                .filter_map(real)
                .any(|home| file.starts_with(home)),
            "it is a symbolic link that leaves the directory; put a copy there"
        );
        ensure!(
            file.metadata()?.len() <= PAGE_BYTES as u64,
            "it is beyond the limit of {}",
            size_name(PAGE_BYTES)
        );
        encoding::decode_exactly(&std::fs::read(file)?).map_err(|why| anyhow!(why))
    }

    pub fn remark(&mut self, kind: RemarkKind, file: &Path, says: impl Into<String>) {
        self.remarks.push(Remark {
            kind,
            file: file.to_owned(),
            line: None,
            rule: None,
            says: says.into(),
        });
    }

    pub fn remark_on_rule(
        &mut self,
        kind: RemarkKind,
        file: &Path,
        (line, rule): (Option<u32>, &str),
        says: String,
    ) {
        let password_at = rule.to_ascii_lowercase().find(PASSWORD_HEADER);
        let shown = password_at.map_or(rule, |at| &rule[..at + PASSWORD_HEADER.len()]);
        let says = says.replace(&quote(rule), &quote(shown));
        let rule = Some(excerpt(shown, ITEM_CHARACTERS));
        self.remarks.push(Remark {
            kind,
            file: file.to_owned(),
            line,
            rule,
            says,
        });
    }

    pub fn void_line(&mut self, file: &RuleFile, (number, line): (u32, &str), why: &str) {
        self.remark_on_rule(
            RemarkKind::VoidRule,
            &file.path,
            (Some(number), line),
            format!("is left out: {why}"),
        );
    }

    /// For a file whose rules have no lines of their own.
    pub fn void_rule(&mut self, file: &RuleFile, source: &str, why: &str) {
        self.remark_on_rule(
            RemarkKind::VoidRule,
            &file.path,
            (None, source),
            format!("has a rule that is left out: {why}"),
        );
    }

    /// To be called once the host has read its own. A file beside the build may be the source of one that was read.
    pub fn name_the_ignored(&mut self, host: &Platform) {
        let is_read_in_directory =
            |name: &str| host.syntax.place() == RulePlace::Directory && name.starts_with('_');
        let host = host.name;
        for name in KNOWN_NAMES {
            if self.read.iter().any(|file| file.ends_with(name))
                || (self.planned)(name) == Some(None)
            {
                continue;
            }
            let Some(file) = self.folders.in_project(&[name]) else {
                continue;
            };
            let says = if is_read_in_directory(name) {
                format!("is outside the published directory, where {host} does not look for it")
            } else {
                format!("means nothing to {host}")
            };
            self.remark(RemarkKind::IgnoredFile, &file, says);
        }
    }
}
