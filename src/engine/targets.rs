//! What is scanned: targets as typed, lists of them, their names, and shards.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use url::Url;

use crate::fetch::without_credentials;
use crate::report::Shard;
use crate::util::digest::sha256_hex;
use crate::util::files;
use crate::util::limits::PAGE_BYTES;
use crate::util::text::quote;

#[derive(Clone, PartialEq)]
pub enum Address {
    /// With its credentials.
    Url(Url),
    Directory(PathBuf),
    /// An OpenAPI description, with no site.
    Description(PathBuf),
}

impl Address {
    /// No message here repeats a URL's user info or query.
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = typed.trim();
        ensure!(
            !typed.is_empty(),
            "the target is empty; if it comes from a variable or an earlier step, check that it was set"
        );
        let (path, first_segment) = (
            Path::new(typed),
            typed.split(['/', '?']).next().unwrap_or_default(),
        );
        if !typed.contains("://") {
            if path.is_dir() {
                let mut entries = path
                    .read_dir()
                    .with_context(|| format!("cannot open the directory {typed}"))?;
                ensure!(
                    entries.next().is_some(),
                    "the directory {typed} is empty; build the site first"
                );
                return Ok(Self::Directory(path.to_owned()));
            }
            if super::description_file::may_be_one(typed) && path.is_file() {
                return Ok(Self::Description(path.to_owned()));
            }
            ensure!(
                !path.exists(),
                "{typed} is a file; give the directory that holds the built site, its URL, or an API description in JSON or YAML"
            );
            ensure!(
                !super::description_file::may_be_one(first_segment) || typed != first_segment,
                "there is no file {typed}"
            );
            let is_host = first_segment == "localhost"
                || first_segment.contains(['.', ':'])
                    && !first_segment.starts_with(['.', '_'])
                    && !typed.contains('\\');
            ensure!(
                is_host,
                "there is no directory {typed}; build the site first, or give a URL"
            );
        }
        let url = Url::parse(&if typed.contains("://") {
            typed.to_owned()
        } else {
            format!("https://{typed}")
        })
        .context("the target is not a URL")?;
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "the target's scheme is {}; give an http or https URL, or a directory's path",
            quote(url.scheme())
        );
        Ok(Self::Url(url))
    }

    pub fn url(&self) -> Option<&Url> {
        if let Self::Url(url) = self {
            Some(url)
        } else {
            None
        }
    }

    /// As reports show it.
    pub fn shown(&self) -> String {
        match self {
            Self::Url(url) => without_credentials(url).to_string(),
            Self::Directory(path) | Self::Description(path) => path.to_string_lossy().into_owned(),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Url(url) => host_and_base(url),
            // An absolute path differs between machines, and a name must not.
            Self::Directory(path) | Self::Description(path) => {
                let below = std::env::current_dir()
                    .ok()
                    .and_then(|here| path.strip_prefix(here).ok())
                    .unwrap_or(path);
                let parts: Vec<_> = below
                    .iter()
                    .filter(|part| *part != ".")
                    .map(|part| part.to_string_lossy())
                    .collect();
                let name = if below.is_absolute() {
                    parts.last().map(ToString::to_string).unwrap_or_default()
                } else {
                    parts.join("/")
                };
                if name.is_empty() { "site".into() } else { name }
            }
        }
    }
}

pub fn host_and_base(url: &Url) -> String {
    let base = if crate::web::page_path::extension(url.path()).starts_with("htm") {
        url.path().rsplit_once('/').unwrap_or_default().0
    } else {
        url.path()
    };
    format!(
        "{}{}",
        &url[url::Position::BeforeHost..url::Position::AfterPort],
        base.trim_end_matches('/')
    )
}

/// Each target once, by its name.
pub fn gather(typed: &[String], list: Option<&Path>) -> Result<BTreeMap<String, Address>> {
    let mut addresses: Vec<Address> = typed
        .iter()
        .map(|target| Address::parse(target))
        .collect::<Result<_>>()?;
    if let Some(file) = list {
        let text = files::read_text(file, PAGE_BYTES)
            .with_context(|| format!("cannot read the target list {}", file.display()))?;
        for (number, line) in (1..).zip(text.lines()) {
            let target = line
                .split(" #")
                .next()
                .unwrap_or_default()
                .trim()
                .trim_start_matches('\u{FEFF}');
            if !target.is_empty() && !target.starts_with('#') {
                let is_one = Path::new(target).is_dir() || !target.contains(char::is_whitespace);
                let address = if is_one {
                    Address::parse(target)
                } else {
                    Err(anyhow::anyhow!("give one target on each line"))
                };
                addresses
                    .push(address.with_context(|| format!("{} line {number}", file.display()))?);
            }
        }
    }
    ensure!(
        !addresses.is_empty(),
        "there is no target; give a URL, a host or a built directory"
    );
    let mut named = BTreeMap::new();
    for address in addresses {
        match named.insert(address.name(), address.clone()) {
            Some(other)
                if other.shown().trim_end_matches('/') != address.shown().trim_end_matches('/') =>
            {
                bail!(
                    "{} and {} would both be named {}; scan them apart, each with a `name` in its policy",
                    other.shown(),
                    address.shown(),
                    address.name()
                )
            }
            _ => {}
        }
    }
    Ok(named)
}

pub fn parse_shard(text: &str) -> Result<(u32, u32), &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers
        .filter(|&(index, count)| (1..=count).contains(&index) && count <= 10_000)
        .ok_or("write it as I/N with I from 1 to N, such as `2/4`")
}

/// Keeps this shard's targets. They are dealt out in the order of their names, so the list's own order changes nothing.
pub fn take_shard(targets: &mut BTreeMap<String, Address>, (index, count): (u32, u32)) -> Shard {
    let fleet = sha256_hex(
        targets
            .keys()
            .map(|name| format!("{name}\n"))
            .collect::<String>(),
    )[..16]
        .to_owned();
    let mut turns = (1..=count).cycle();
    targets.retain(|_, _| turns.next() == Some(index));
    Shard {
        fleet,
        count,
        index,
    }
}
