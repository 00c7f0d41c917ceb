//! One self-contained HTML file, from the templates beside this one.
//!
//! The templates escape every value. [`filters::message`] alone gives markup, and escapes what it wraps.

mod rows;

use askama::Template;
use base64::Engine;
use sha2::Digest;

use super::causes::{self, Issue};
use super::digest::{self, ScoreRow};
use super::{history, readings, verdict};
use crate::report::{Edit, Report, Target};

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

#[derive(Template)]
#[template(path = "report.html", config = "src/output/html/askama.toml")]
struct Page<'a> {
    report: &'a Report,
    /// The one site, unless the report is of a fleet.
    single: Option<&'a Target>,
    script: String,
    script_hash: String,
    /// The findings as JSON, for the script.
    rows: Option<String>,
}

#[derive(Template)]
#[template(path = "site.html", config = "src/output/html/askama.toml")]
struct Site<'a> {
    target: &'a Target,
    /// The rank of its top heading.
    rank: u8,
    blocking: Vec<Issue<'a>>,
    advice: Vec<Issue<'a>>,
    standing: Vec<Issue<'a>>,
    scores: Vec<ScoreRow>,
}

impl<'a> Site<'a> {
    fn new(target: &'a Target, rank: u8) -> Self {
        Self {
            target,
            rank,
            blocking: causes::blocking(target),
            advice: causes::new_advice(target),
            standing: causes::standing(target),
            scores: digest::score_rows(target),
        }
    }

    fn against_baseline(&self) -> Vec<String> {
        [
            digest::changes(self.target),
            digest::differences(self.target),
        ]
        .concat()
    }
}

impl askama::filters::HtmlSafe for Site<'_> {}

pub fn render(report: &Report) -> anyhow::Result<String> {
    // Browsers hash a script with its line endings made uniform.
    let script = SCRIPT.replace('\r', "");
    let script_hash =
        base64::engine::general_purpose::STANDARD.encode(sha2::Sha256::digest(&script));
    let page = Page {
        report,
        single: digest::single(report),
        script,
        script_hash,
        rows: rows::as_json(report),
    };
    // The file may be printed in a CI log, and a forged report may hold any character.
    Ok(crate::util::escape::lines(&page.render()?))
}

mod filters {
    use std::fmt::Display;

    use askama::filters::Safe;

    /// One of our messages, with its code and its quotations marked up.
    #[askama::filter_fn]
    pub fn message(text: impl Display, _: &dyn askama::Values) -> askama::Result<Safe<String>> {
        Ok(Safe(crate::util::escape::html(&text.to_string())))
    }
}
