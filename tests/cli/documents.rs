//! The manual, the generated files and the stored formats, held against the binary.

use std::path::PathBuf;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use serde_json::Value;

use crate::support::{Project, Reply, Site, assert_has, repository};

fn read(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

/// The README and each page of the manual, with its text.
fn manual() -> Vec<(PathBuf, String)> {
    let files = std::fs::read_dir(repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = files
        .filter(|file| file.extension().is_some_and(|extension| extension == "md"))
        .chain([repository("README.md")]);
    pages
        .map(|page| (page.clone(), std::fs::read_to_string(page).unwrap()))
        .collect()
}

/// Each fenced block's language and text.
fn blocks(markdown: &str) -> Vec<(String, String)> {
    let (mut blocks, mut inside): (Vec<(String, String)>, _) = (Vec::new(), false);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                inside = true;
                blocks.push((language.into_string(), String::new()));
            }
            Event::End(TagEnd::CodeBlock) => inside = false,
            Event::Text(text) if inside => blocks.last_mut().unwrap().1 += &text,
            _ => {}
        }
    }
    blocks
}

#[track_caller]
pub fn assert_fits(schema: &str, value: &Value) {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler
        .add_resource("urn:schema", serde_json::from_str(&read(schema)).unwrap())
        .unwrap();
    let compiled = compiler.compile("urn:schema", &mut schemas).unwrap();
    schemas
        .validate(value, compiled)
        .unwrap_or_else(|error| panic!("{error:#}"));
}

/// As editors hand TOML to a schema: dates become strings.
fn as_json(value: toml::Value) -> Value {
    match value {
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(as_json).collect(),
        toml::Value::Table(table) => table
            .into_iter()
            .map(|(key, member)| (key, as_json(member)))
            .collect(),
        plain => serde_json::to_value(plain).unwrap(),
    }
}

#[track_caller]
fn assert_is_a_policy(text: &str) {
    let run = Project::with_policy(text)
        .build("dist", &Site::healthy())
        .scan_at("dist", "");
    // The selectors of an example are for another site.
    assert!(
        run.report.is_object() || run.text().contains("under `[reading]` matches nothing"),
        "{}",
        run.text()
    );
    assert_fits(
        "docs/policy.schema.json",
        &as_json(toml::from_str(text).unwrap()),
    );
}

#[test]
fn the_generated_files_are_current() {
    let files = [
        ("checks --markdown -", "checks.md"),
        ("schema policy", "policy.schema.json"),
        ("schema report", "report.schema.json"),
    ];
    for (command, file) in files {
        let is_current =
            Project::new().run(command).exits(0).stdout == read(&format!("docs/{file}"));
        assert!(
            is_current,
            "it is stale; run `cargo run -- {command} > docs/{file}`"
        );
    }
}

/// A block that is followed by an error is an invalid example.
#[test]
fn each_example_in_the_manual_is_valid_or_gives_the_error_shown() {
    let (mut valid, mut invalid) = (0, 0);
    for (_, page) in manual() {
        let blocks = blocks(&page);
        for (place, (language, text)) in blocks.iter().enumerate() {
            let error = blocks
                .get(place + 1)
                .map(|(_, next)| next)
                .filter(|next| next.starts_with("error:"));
            match (language.as_str(), error) {
                ("toml", None) => {
                    assert_is_a_policy(text);
                    valid += 1;
                }
                ("toml" | "json", Some(error)) => {
                    let project = Project::new();
                    let (file, flags) = if language == "toml" {
                        ("readygate.toml", "")
                    } else {
                        ("base.json", "--baseline base.json")
                    };
                    project.build("dist", &Site::healthy()).write(file, text);
                    assert_eq!(&project.scan_at("dist", flags).exits(2).stderr, error);
                    invalid += 1;
                }
                _ => {}
            }
        }
    }
    assert!(
        valid >= 4 && invalid >= 3,
        "{valid} valid and {invalid} invalid examples were found"
    );
}

#[test]
fn the_example_policies_are_valid_and_the_example_site_passes() {
    ["examples/readygate.toml", "examples/shop/readygate.toml"]
        .iter()
        .for_each(|file| assert_is_a_policy(&read(file)));
    let command = "scan examples/site --policy examples/readygate.toml";
    assert_has(read("README.md"), command);
    let output = Project::new()
        .command(command)
        .current_dir(repository(""))
        .output()
        .unwrap();
    crate::support::Run::new(output, Value::Null)
        .exits(0)
        .prints("scores 100.0");
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let anchor = |line: &str| {
        Some(
            line.strip_prefix('#')?
                .trim_start_matches('#')
                .trim()
                .to_lowercase()
                .replace(' ', "-"),
        )
    };
    for (page, text) in manual() {
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (path, heading) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if path.is_empty() {
                page.clone()
            } else {
                page.with_file_name(path)
            };
            let has_heading = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .filter_map(anchor)
                    .any(|found| found == heading)
            };
            assert!(
                target.exists() && (heading.is_empty() || has_heading()),
                "{} links to {dest_url}",
                page.display()
            );
        }
    }
}

#[test]
fn reports_fit_the_published_schema() {
    let project = Project::with_policy(
        "[gate]\nmin_level = 2\nmin_pages = 9\n[[waiver]]\ncheck = 'page/h1'\nreason = 'Soon'",
    );
    project
        .build(
            "dist",
            &Site::healthy().without_h1("/docs").remove("/pricing"),
        )
        .build("old", &Site::healthy());
    let down = Site::healthy().set("/", Reply::status(500)).serve();
    for arguments in [
        "dist --baseline old".to_owned(),
        format!("dist {} --shard 1/1", down.origin),
    ] {
        assert_fits(
            "docs/report.schema.json",
            &project.scan_at(&arguments, "").exits(1).report,
        );
    }
}
