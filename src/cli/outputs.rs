//! The formats that `scan` and `report` write.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{console, watchdog};
use crate::output::{gitlab, html, junit, markdown, sarif, terminal};
use crate::report::{Report, json};
use crate::util::files;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Sarif,
    Json,
    Junit,
    Markdown,
    Html,
    Gitlab,
}

impl Format {
    fn write(self, report: &Report, out: &mut dyn Write) -> Result<()> {
        let text = match self {
            Self::Json => return json::write_report(report, out),
            Self::Sarif => json::render(&sarif::log(report))?,
            Self::Junit => junit::render(report)?,
            Self::Markdown => markdown::render(report),
            Self::Html => html::render(report)?,
            Self::Gitlab => json::render(&gitlab::entries(report))?,
        };
        out.write_all(text.as_bytes())?;
        Ok(out.flush()?)
    }
}

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Reports (FILE may be - for standard output)")]
pub struct Outputs {
    /// The whole report, which `--baseline`, `report` and `comment` read
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// SARIF for GitHub code scanning. Not written for a site that was not seen in full
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// JUnit XML that fails exactly when the gate does
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// The pull request comment
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// One self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// GitLab Code Quality
    #[arg(long, value_name = "FILE")]
    pub gitlab: Option<PathBuf>,
    /// Show every finding, check and probe in the summary
    #[arg(long, short, conflicts_with = "quiet")]
    pub verbose: bool,
    /// Show no summary and no progress
    #[arg(long, short)]
    pub quiet: bool,
}

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

impl Outputs {
    /// Each with its flag and its file.
    fn asked(&self) -> Vec<(&'static str, &Path, Format)> {
        let formats = [
            ("--sarif", &self.sarif, Format::Sarif),
            ("--json", &self.json, Format::Json),
            ("--junit", &self.junit, Format::Junit),
            ("--markdown", &self.markdown, Format::Markdown),
            ("--html", &self.html, Format::Html),
            ("--gitlab", &self.gitlab, Format::Gitlab),
        ];
        formats
            .into_iter()
            .filter_map(|(flag, path, format)| Some((flag, path.as_deref()?, format)))
            .collect()
    }

    /// What this run writes.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.asked().into_iter().map(|(_, path, _)| path)
    }

    /// Finds a bad path before any request. `reports` may be replaced by `--json`, and `inputs` by nothing.
    pub fn check(&self, inputs: &[&Path], reports: &[&Path]) -> Result<()> {
        let place = |path: &Path| {
            path.canonicalize()
                .or_else(|_| std::path::absolute(path))
                .unwrap_or_else(|_| path.to_owned())
        };
        let asked = self.asked();
        for (index, &(flag, path, _)) in asked.iter().enumerate() {
            let other = asked[..index].iter().find(|(_, other, _)| {
                place(other) == place(path) && path != Path::new("/dev/null")
            });
            ensure!(
                other.is_none(),
                "{} and {flag} both write to {}; give each its own file",
                other.map_or("", |other| other.0),
                path.display()
            );
            let mut protected = inputs
                .iter()
                .chain(reports.iter().filter(|_| flag != "--json"));
            ensure!(
                protected.all(|input| place(input) != place(path)),
                "{flag} would overwrite {}, which this command reads",
                path.display()
            );
            if !is_stdout(path) {
                files::check_writable(path)?;
            }
        }
        Ok(())
    }

    /// No file is replaced until all are written.
    pub fn write(&self, report: &Report) -> Result<()> {
        watchdog::checkpoint();
        let asked = self.asked();
        if !self.quiet {
            let summary = terminal::render(report, self.verbose);
            if asked
                .iter()
                .any(|(_, path, _)| is_stdout(path) || *path == Path::new("/dev/stdout"))
            {
                console::aside_styled(&summary);
            } else if let Err(error) = console::print_styled(&summary) {
                console::warn(&format!("{error:#}"));
            }
        }
        let mut staged = Vec::new();
        for (_, path, format) in asked {
            let content = |out: &mut dyn Write| format.write(report, out);
            if format == Format::Sarif && !report.targets.iter().any(sarif::has_run) {
                files::remove_stale(path)?;
                console::warn(
                    "no SARIF is written, since no site was seen in full and a missing result would close its alert",
                );
            } else if is_stdout(path) {
                console::print_with(&content)?;
            } else {
                staged.push(files::stage(path, &content)?);
            }
        }
        if self.sarif.is_some() {
            warn_of_too_many_runs(report);
        }
        files::commit(staged)
    }
}

fn warn_of_too_many_runs(report: &Report) {
    let runs = report
        .targets
        .iter()
        .filter(|target| sarif::has_run(target))
        .count();
    if runs > sarif::RUNS_PER_UPLOAD {
        console::warn(&format!(
            "the SARIF file has a run for each of {runs} sites, and GitHub takes {} runs in a file; \
             `readygate upload-sarif` sends a `--json` report in parts",
            sarif::RUNS_PER_UPLOAD
        ));
    }
}
