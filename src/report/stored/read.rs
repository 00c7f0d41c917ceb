//! Opens a saved JSON report, and says which way a file is not one. A report is streamed, since it holds a site's text.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{SCHEMA_VERSION, migration};
use crate::reading::StoredText;
use crate::report::Report;
use crate::util::limits::{MIB, REPORT_BYTES, size_name};
use crate::util::product::{PRODUCT_TOKEN, VERSION};
use crate::util::text::{excerpt, quote};

const FOREIGN: &str = "it is foreign: not a readygate JSON report; give a file that `--json` wrote";

#[derive(Deserialize)]
struct Envelope {
    #[serde(default)]
    schema_version: Value,
    #[serde(default)]
    tool: Value,
}

/// `role` is what the user calls the file: "baseline" or "report".
pub fn read(path: &Path, role: &str) -> Result<Report> {
    seekable(path)
        .and_then(open)
        .with_context(|| format!("cannot use the {role} {}", path.display()))
}

pub fn parse(bytes: &[u8]) -> Result<Report> {
    open(Cursor::new(bytes))
}

/// A pipe is copied, since a report that is not of this version is read again.
fn seekable(path: &Path) -> Result<File> {
    let mut file = File::open(path)?;
    if !file.metadata()?.is_file() {
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut file.take(REPORT_BYTES as u64 + 1), &mut copy)?;
        file = copy;
    }
    ensure!(
        file.metadata()?.len() <= REPORT_BYTES as u64,
        "it is beyond the limit of {}",
        size_name(REPORT_BYTES)
    );
    Ok(file)
}

fn open(mut file: impl Read + Seek) -> Result<Report> {
    let stored = match from_the_start::<super::Report>(&mut file) {
        Ok(stored) => stored,
        Err(error) if version_of(&mut file)? == u64::from(SCHEMA_VERSION) => {
            return Err(damaged(error));
        }
        Err(_) => from_the_start(&mut file)
            .map(migration::from_version_1)
            .and_then(serde_json::from_value)
            .map_err(damaged)?,
    };
    ensure!(stored.tool.name == PRODUCT_TOKEN, FOREIGN);
    let report = Report::from(stored);
    verify_text(&report).map_err(|error| damaged(format!("{error:#}")))?;
    Ok(report)
}

fn verify_text(report: &Report) -> Result<()> {
    for target in report
        .targets
        .iter()
        .filter(|target| target.snapshot.texts().next().is_some())
    {
        if let Some(page) = target
            .snapshot
            .html_pages()
            .find(|page| page.content.is_none())
        {
            bail!("the text of {} is missing", quote(&page.path));
        }
    }
    StoredText::verify(
        &report
            .targets
            .iter()
            .flat_map(|target| {
                let files = target.snapshot.site.copies.iter();
                target
                    .snapshot
                    .texts()
                    .chain(files.filter_map(|file| Some((&*file.path, file.own_text.as_ref()?))))
            })
            .collect::<Vec<_>>(),
    )
}

fn decoded(file: &mut (impl Read + Seek)) -> io::Result<impl Read> {
    file.rewind()?;
    Ok(DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(file))
}

fn from_the_start<T: DeserializeOwned>(file: &mut (impl Read + Seek)) -> serde_json::Result<T> {
    /// A slice is parsed several times as fast as a stream, and one of this size fits in memory.
    const READ_WHOLE: u64 = 32 * MIB as u64;

    let size = file
        .seek(io::SeekFrom::End(0))
        .map_err(serde_json::Error::io)?;
    let mut reader = decoded(file).map_err(serde_json::Error::io)?;
    if size > READ_WHOLE {
        return serde_json::from_reader(BufReader::new(reader));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    reader
        .read_to_end(&mut bytes)
        .map_err(serde_json::Error::io)?;
    serde_json::from_slice(&bytes)
}

/// Of a file that is whole JSON, and a report that this release can read.
fn version_of(file: &mut (impl Read + Seek)) -> Result<u64> {
    let mut start = Vec::new();
    decoded(file)?.take(1024).read_to_end(&mut start)?;
    let start = String::from_utf8_lossy(&start);
    ensure!(
        !start.trim().is_empty(),
        "it is empty, as a truncated file is; save it again with `--json`"
    );
    ensure!(
        !start.contains('\0'),
        "it holds zero bytes, so it is binary, or UTF-16 or UTF-32 with no mark; save it as UTF-8"
    );
    let envelope: Envelope = match from_the_start(file) {
        Ok(envelope) => envelope,
        Err(error) if error.is_eof() => bail!(
            "it is truncated: the JSON ends early, at line {}; save it again with `--json`",
            error.line()
        ),
        Err(error) if start.contains("\"schema_version\"") => bail!(
            "it is damaged or truncated: {}; save it again with `--json`",
            excerpt(&error.to_string(), 200)
        ),
        Err(_) => bail!(FOREIGN),
    };
    let version = envelope
        .schema_version
        .as_u64()
        .filter(|&version| version > 0 && envelope.tool["name"] == PRODUCT_TOKEN)
        .context(FOREIGN)?;
    ensure!(
        version <= u64::from(SCHEMA_VERSION),
        "it is of a newer version: readygate {} wrote it with schema version {version}, and readygate {VERSION} reads up to {SCHEMA_VERSION}; upgrade readygate",
        quote(envelope.tool["version"].as_str().unwrap_or_default())
    );
    Ok(version)
}

fn damaged(error: impl ToString) -> anyhow::Error {
    anyhow!(
        "it is damaged: {}; save it again with `--json`",
        excerpt(&error.to_string(), 200)
    )
}
