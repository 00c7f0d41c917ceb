//! The repository's files, and which of them differ between the baseline's commit and the working tree.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use regex::Regex;

use crate::util::limits::SOURCE_BYTES;
use crate::util::lock::locked;
use crate::util::text::pattern;
use crate::util::{encoding, git};
use crate::web::page_path::extension;

const SUBMODULE_MODE: &str = "160000";

pub struct Repository {
    root: PathBuf,
    /// The baseline's commit.
    pub since: String,
    /// readygate's own reports, which quote the text that went and are no sources.
    pub reports: Vec<String>,
    /// The baseline is from an earlier time, and only the change is to be judged, not what editors have done since.
    pub excuses_editors: bool,
    /// By their paths from the root. Uncommitted and untracked files count, and a renamed file is one that went and one that came.
    changed: BTreeMap<String, OldVersion>,
    /// Submodules that have moved from a commit which this checkout lacks. Any file in them may have changed.
    unknown_folders: Vec<String>,
    /// Those that Git tracks although it ignores them.
    ignored: HashSet<String>,
    /// A `git cat-file` for the root and each submodule, started when it is first needed.
    readers: Mutex<BTreeMap<String, Option<Blobs>>>,
}

/// The folder of the repository or submodule that holds a file's old blob, and its id. None for a new file.
type OldVersion = Option<(String, String)>;

impl Repository {
    /// Nothing if the checkout has no such commit.
    pub fn open(root: &Path, since: &str) -> Option<Self> {
        let since = git::commit(root, since)?;
        let mut repository = Self {
            root: root.to_owned(),
            since: since.clone(),
            reports: Vec::new(),
            excuses_editors: false,
            changed: BTreeMap::new(),
            unknown_folders: Vec::new(),
            ignored: HashSet::new(),
            readers: Mutex::default(),
        };
        repository.add_changes("", &since)?;
        repository.reports = repository.reports_of_earlier_runs();
        Some(repository)
    }

    /// A JSON, SARIF or JUnit report names its tool in its first lines.
    fn reports_of_earlier_runs(&self) -> Vec<String> {
        const FIRST_LINES_BYTES: u64 = 1024;
        static TOOL: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#""tool":\s*\{\s*"name":\s*"readygate"|"id":\s*"readygate/|classname="readygate\."#,
            )
        });
        let is_a_report = |file: &&str| {
            let (path, mut start) = (self.root.join(file), Vec::new());
            matches!(&*extension(file), "json" | "sarif" | "xml")
                && path.is_file()
                && File::open(path)
                    .and_then(|file| file.take(FIRST_LINES_BYTES).read_to_end(&mut start))
                    .is_ok()
                && TOOL.is_match(&encoding::decode(&start, None))
        };
        self.changed_files()
            .filter(is_a_report)
            .map(str::to_owned)
            .collect()
    }

    /// `folder` is empty, or a submodule's with a final slash.
    fn add_changes(&mut self, folder: &str, since: &str) -> Option<()> {
        let checkout = self.root.join(folder);
        let differing = [
            "-c",
            "core.fileMode=false",
            "diff",
            "--raw",
            "-z",
            "--no-renames",
            "--no-abbrev",
            "--ignore-submodules=none",
            since,
            "--",
        ];
        let listed = |which: &[&str]| {
            git::names(
                &checkout,
                &[&["ls-files", "-z", "--exclude-standard"], which].concat(),
            )
        };
        // Each looks at every file of the checkout.
        let (raw, (untracked, ignored)) = rayon::join(
            || git::names(&checkout, &differing),
            || {
                rayon::join(
                    || listed(&["--others"]),
                    || listed(&["--cached", "--ignored"]),
                )
            },
        );
        let (raw, ignored) = (raw?, HashSet::<String>::from_iter(ignored?));
        for [entry, name] in raw
            .as_chunks()
            .0
            .iter()
            .filter(|[_, name]| !ignored.contains(name))
        {
            let [old_mode, mode, old, ..] =
                entry.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let (path, existed) = (
                format!("{folder}{name}"),
                old.contains(|digit| digit != '0'),
            );
            if mode != SUBMODULE_MODE {
                self.changed.insert(
                    path,
                    (existed && old_mode != SUBMODULE_MODE)
                        .then(|| (folder.to_owned(), old.to_owned())),
                );
            } else if !self.root.join(&path).join(".git").exists()
                || self.add_changes(&format!("{path}/"), old).is_none()
            {
                self.unknown_folders.push(format!("{path}/"));
                self.changed.insert(path, None);
            }
        }
        self.ignored
            .extend(ignored.iter().map(|name| format!("{folder}{name}")));
        // Another checkout in this one is listed as its folder.
        for name in untracked?.into_iter().filter(|name| !name.ends_with('/')) {
            self.changed.entry(format!("{folder}{name}")).or_default();
        }
        Some(())
    }

    /// A history's folder stands for the files in it.
    pub fn is_a_report(&self, file: &str) -> bool {
        self.reports
            .iter()
            .any(|report| Path::new(file).starts_with(report) && !report.is_empty())
    }

    pub fn changed_files(&self) -> impl Iterator<Item = &str> {
        self.changed.keys().map(String::as_str)
    }

    pub fn has_changed(&self, file: &str) -> bool {
        self.changed.contains_key(file)
            || self
                .unknown_folders
                .iter()
                .any(|folder| file.starts_with(folder))
    }

    pub fn has(&self, file: &str) -> bool {
        self.root.join(file).exists()
    }

    pub fn is_new(&self, file: &str) -> bool {
        self.changed.get(file) == Some(&None)
    }

    /// Those of submodules too, and none that Git ignores.
    pub fn unchanged_files(&self) -> Vec<String> {
        let mut all =
            git::names(&self.root, &["ls-files", "-z", "--recurse-submodules"]).unwrap_or_default();

        all.retain(|file| !self.changed.contains_key(file) && !self.ignored.contains(file));
        all
    }

    /// Empty for a file that is gone, binary or beyond the limit. A link is not followed, since it may lead anywhere.
    pub fn text(&self, file: &str) -> String {
        let path = self.root.join(file);
        let found = path
            .symlink_metadata()
            .ok()
            .filter(|found| found.is_file() && found.len() <= SOURCE_BYTES as u64);
        as_text(found.and_then(|found| {
            // Its size is known, which spares the reads that would find its end.
            let mut bytes = vec![0; found.len() as usize];
            File::open(path)
                .ok()?
                .read_exact(&mut bytes)
                .ok()
                .map(|()| bytes)
        }))
    }

    /// What a changed file was at the baseline's commit.
    pub fn old_text(&self, file: &str) -> String {
        let Some(Some((folder, blob))) = self.changed.get(file) else {
            return String::new();
        };
        let mut readers = locked(&self.readers);
        let reader = readers
            .entry(folder.clone())
            .or_insert_with(|| Blobs::start(&self.root.join(folder)));
        as_text(reader.as_mut().and_then(|reader| reader.read(blob)))
    }
}

fn as_text(bytes: Option<Vec<u8>>) -> String {
    let bytes =
        bytes.filter(|bytes| encoding::is_utf16(bytes) || memchr::memchr(0, bytes).is_none());
    encoding::decode(&bytes.unwrap_or_default(), None).into_owned()
}

/// One `git cat-file`, since a process for each of a thousand files would take longer than the scan.
struct Blobs {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Blobs {
    fn start(checkout: &Path) -> Option<Self> {
        let mut git = Command::new("git");
        git.arg("-C").arg(checkout).args(["cat-file", "--batch"]);
        let mut process = git
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        Some(Self {
            output: BufReader::new(process.stdout.take()?),
            process,
        })
    }

    fn read(&mut self, blob: &str) -> Option<Vec<u8>> {
        self.process
            .stdin
            .as_mut()?
            .write_all(format!("{blob}\n").as_bytes())
            .ok()?;
        let mut header = String::new();
        self.output.read_line(&mut header).ok()?;
        let size: u64 = header.split_whitespace().nth(2)?.parse().ok()?;
        let (mut content, mut bytes) = ((&mut self.output).take(size + 1), Vec::new());
        (&mut content)
            .take(size.min(SOURCE_BYTES as u64))
            .read_to_end(&mut bytes)
            .ok()?;
        std::io::copy(&mut content, &mut std::io::sink()).ok()?;
        (size <= SOURCE_BYTES as u64).then_some(bytes)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
