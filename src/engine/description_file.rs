//! An API description with no site: it is served from its own folder, below a root that names it and has nothing else.

use std::path::{Component, Path, PathBuf};

use crate::fetch::Overlay;
use crate::snapshot::Snapshot;
use crate::web::page_path::extension;

pub struct DescriptionFile {
    /// The working directory, if the file is below it, so that a `$ref` may lead to a folder beside the file's.
    pub folder: PathBuf,
    /// From the folder, as a URL's path.
    href: String,
}

/// By its name.
pub fn may_be_one(file: &str) -> bool {
    matches!(&*extension(file), "json" | "yaml" | "yml")
}

impl DescriptionFile {
    pub fn at(file: &Path) -> Self {
        let is_below = file
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let folder = file
            .parent()
            .filter(|_| !is_below)
            .unwrap_or(Path::new("."));
        let names = file.strip_prefix(folder).unwrap_or(file).iter();
        let encoded = |name: &std::ffi::OsStr| {
            format!(
                "/{}",
                percent_encoding::utf8_percent_encode(
                    &name.to_string_lossy(),
                    percent_encoding::NON_ALPHANUMERIC
                )
            )
            .replace("%2E", ".")
        };
        Self {
            folder: folder.to_owned(),
            href: names.map(encoded).collect(),
        }
    }
}

impl Overlay for DescriptionFile {
    fn has(&self, file: &str) -> Option<bool> {
        let may_be_a_part =
            may_be_one(file) && !file.starts_with("/.well-known/") && file != "/vercel.json";
        (!may_be_a_part).then_some(file == "/index.html")
    }

    fn hides_every_page(&self) -> bool {
        true
    }

    fn read(&self, _: &str) -> std::io::Result<Vec<u8>> {
        Ok(format!(
            "<!doctype html><title>API</title><link rel=service-desc href='.{}'><h1>API</h1>",
            self.href
        )
        .into())
    }
}

/// Leaves out all that is about the made-up site around the description.
pub fn keep_only_the_api(snapshot: &mut Snapshot) {
    snapshot.checks.retain(|check| {
        ["protocol/openapi", "action/", "guidance/"]
            .iter()
            .any(|start| check.id.starts_with(start))
    });
    (
        snapshot.score,
        snapshot.level,
        snapshot.site.is_a_description,
    ) = (None, None, true);
    snapshot.notes.clear();
    snapshot.agents.clear();
}
