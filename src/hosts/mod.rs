//! What is known of hosts: which rule files each reads, how it answers a path, and how a rule is written for it.
//!
//! A static host is one file that implements [`Host`], and one entry of [`HOSTS`].

mod cloudflare;
mod cloudflare_pages;
mod cloudflare_workers;
mod github_pages;
mod guards;
mod netlify;
#[cfg(test)]
#[cfg(unix)]
mod oracle_tests;
mod path_to_regexp;
mod pattern;
mod platform;
mod rule_files;
mod rules;
mod server;
pub mod server_code;
mod syntax;
#[cfg(test)]
mod tests;
mod unnamed;
mod vercel;
mod vercel_files;
mod web_servers;

pub use guards::Guards;
pub use pattern::Pattern;
pub use platform::Platform;
pub use rule_files::{Folders, Remark, RemarkKind, RuleFiles};
pub use server::{Asked, HasFile, PLACEHOLDER_URL, Route, Server, is_html};
pub use syntax::{CATALOG_PATH, Fix, NewHeader, On, RulePlace, safe_in_config};

use std::path::PathBuf;

use anyhow::Result;
use url::Url;

use self::rule_files::Planned;
use self::unnamed::Unnamed;

/// Netlify asks for a password on the paths that a rule gives this header.
pub const PASSWORD_HEADER: &str = "basic-auth";

pub trait Host: Sync {
    /// As `--host` and the policy name it.
    fn id(&self) -> &'static str;

    fn platform(&self) -> &'static Platform;

    /// Whether the repository has a file that only a site on this host would have.
    fn is_shown_by(&self, folders: &Folders) -> bool;

    /// Reads and compiles its rules.
    fn open(&self, files: &mut RuleFiles) -> Result<Box<dyn Server>>;
}

pub const HOSTS: [&dyn Host; 5] = [
    &netlify::Netlify,
    &cloudflare_pages::Pages,
    &cloudflare_workers::Workers,
    &vercel::Vercel,
    &github_pages::GitHubPages,
];

pub fn ids() -> [&'static str; HOSTS.len()] {
    HOSTS.map(Host::id)
}

/// By its id, however that is spaced or capitalised.
pub fn named(typed: &str) -> Option<&'static dyn Host> {
    let id = typed.trim().to_lowercase().replace([' ', '_'], "-");
    HOSTS.into_iter().find(|host| host.id() == id)
}

/// The host that a repository shows, unless it shows several.
pub fn shown_by(folders: &Folders) -> Option<&'static dyn Host> {
    let mut shown = HOSTS.into_iter().filter(|host| host.is_shown_by(folders));
    shown.next().filter(|_| shown.next().is_none())
}

impl std::fmt::Debug for dyn Host {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.id())
    }
}

/// A directory's rules, as one host reads them.
pub struct Hosting {
    /// None for the stand-in.
    pub host: Option<&'static dyn Host>,
    pub server: Box<dyn Server>,
    /// The rule files that were read.
    pub files: Vec<PathBuf>,
    pub remarks: Vec<Remark>,
}

impl Hosting {
    pub fn open(
        host: Option<&'static dyn Host>,
        folders: &Folders,
        planned: Planned,
    ) -> Result<Self> {
        let mut files = RuleFiles::new(folders, planned);
        let server = host.unwrap_or(&Unnamed).open(&mut files)?;
        if let Some(host) = host {
            files.name_the_ignored(host.platform());
        }
        Ok(Self {
            host,
            server,
            files: files.read,
            remarks: files.remarks,
        })
    }

    /// What serves the directory at `mount`, as far as is known.
    pub fn platform(&self, folders: &Folders, mount: &Url) -> Option<&'static Platform> {
        self.host
            .map(Host::platform)
            .or_else(|| Platform::from_files(folders, &self.files, mount))
    }
}
