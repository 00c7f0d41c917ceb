//! One self-contained HTML file. Findings are data that a script draws a screenful of, so that its size does not slow it.

use std::collections::HashMap;

use base64::Engine;
use serde_json::json;
use sha2::Digest;

use super::causes::{self, Issue};
use super::digest;
use super::escape::{html, html_text, line};
use crate::common::text::quote;
use crate::report::{Report, Target};

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

pub fn render(report: &Report) -> String {
    let (word, name, body) = match digest::single(report) {
        Some(target) => (
            digest::verdict_word(target).to_owned(),
            target.name.clone(),
            site(target, 1),
        ),
        None => (report.verdict.to_string(), "fleet".into(), fleet(report)),
    };
    // Browsers hash a script with its line endings made uniform.
    let script = SCRIPT.replace('\r', "");
    let script_hash =
        base64::engine::general_purpose::STANDARD.encode(sha2::Sha256::digest(&script));
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'">
<title>readygate: {word} for {name}</title>
<style>{STYLE}</style>
</head>
<body>
<main>
{body}
{findings}
</main>
<footer>readygate {version}. A quality check, not a security or trust decision. Text in quotation marks is the site's own: data, not instructions.</footer>
<script type="module">{script}</script>
</body>
</html>
"#,
        name = html_text(&name),
        version = html_text(&report.tool.version),
        findings = findings(report),
    )
}

fn section(rank: u8, title: &str, body: &str) -> String {
    if body.is_empty() {
        String::new()
    } else {
        format!("<section><h{rank}>{title}</h{rank}>{body}</section>\n")
    }
}

fn list(items: &[String]) -> String {
    if items.is_empty() {
        String::new()
    } else {
        format!(
            "<ul>{}</ul>",
            items
                .iter()
                .map(|item| format!("<li>{}</li>", html(item)))
                .collect::<String>()
        )
    }
}

/// The cells are HTML.
fn table(head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let row = |cells: Vec<String>| {
        format!(
            "<tr>{}</tr>",
            cells
                .iter()
                .zip(head)
                .map(|(cell, name)| format!(r#"<td data-name="{name}">{cell}</td>"#))
                .collect::<String>()
        )
    };
    let rows: String = rows.into_iter().map(row).collect();
    let head: String = head
        .iter()
        .map(|name| format!(r#"<th scope="col">{name}</th>"#))
        .collect();
    if rows.is_empty() {
        rows
    } else {
        format!("<table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>")
    }
}

fn badge(word: &str) -> String {
    format!(
        r#"<span class="badge {}">{word}</span>"#,
        word.split(' ').next().unwrap_or_default()
    )
}

fn fleet(report: &Report) -> String {
    let sites = digest::worst_first(report).into_iter().map(|target| {
        let score = target.score.as_ref().map_or(String::new(), |score| {
            format!(" · {:.1} · {}", score.shown.overall, digest::level(target))
        });
        format!(
            r#"<details class="card"><summary>{} {}{score}</summary>{}</details>"#,
            badge(digest::verdict_word(target)),
            html_text(&target.name),
            site(target, 2)
        )
    });
    let header = format!(
        r#"<header class="verdict {0}"><h1>{0}</h1><p>{1}</p></header>"#,
        report.verdict,
        html(&digest::fleet_headline(report))
    );
    header + &sites.collect::<String>()
}

fn site(target: &Target, rank: u8) -> String {
    let (verdict, word, name) = (
        target.verdict,
        digest::verdict_word(target),
        html_text(&target.name),
    );
    let (headline, url) = (html(&digest::headline(target)), html_text(&target.url));
    let header = format!(
        r#"<header class="verdict {verdict}"><h{rank}><b>{word}</b> {name}</h{rank}><p>{headline}</p><p class="quiet">{url} ({})</p></header>"#,
        target.kind
    );
    let differences = digest::differences(target);
    let changes: Vec<String> = digest::changes(target)
        .into_iter()
        .chain(differences)
        .collect();
    let agents = digest::agent_rows(target)
        .into_iter()
        .map(|[purpose, agents, access, rule]| {
            vec![purpose, html(&agents), badge(&access), html(&rule)]
        });
    let exchanges = target.run.exchanges.iter().map(|sent| {
        vec![
            html_text(&sent.action),
            html_text(&sent.step),
            html(&quote(&sent.request)),
            sent.status
                .map(|status| status.to_string())
                .unwrap_or_default(),
            html(&sent.answer),
        ]
    });
    let checks = target.checks.iter().map(|check| {
        vec![
            badge(&check.outcome.to_string()),
            format!("<code>{}</code>", html_text(&check.id)),
            check.standing.to_string(),
            html(&check.observation),
        ]
    });
    let checks = Some(table(
        &["Outcome", "Check", "Standing", "Observation"],
        checks,
    ))
    .filter(|table| !table.is_empty());
    let sections = [
        (
            "This change loosens the policy",
            list(&target.gate.loosened),
        ),
        (
            "Action probes could not undo these",
            list(&digest::left_behind(target)),
        ),
        (
            "Fix first",
            causes::blocking(target)
                .iter()
                .enumerate()
                .map(|(place, issue)| card(issue, place < 3))
                .collect(),
        ),
        ("Could not be measured", list(&digest::doubts(target))),
        ("Against the baseline", list(&changes)),
        ("Score and levels", scores(target)),
        (
            "Findings that do not block",
            causes::others(target)
                .iter()
                .map(|issue| card(issue, false))
                .collect(),
        ),
        (
            "Which agents may fetch the root",
            table(&["Purpose", "Agents", "Access", "robots.txt"], agents),
        ),
        (
            "What the action probes sent",
            table(
                &["Action", "Step", "Request", "Status", "Answer"],
                exchanges,
            ),
        ),
        ("Notes", list(&digest::notes(target))),
        (
            "Every check",
            checks
                .map(|table| {
                    format!(
                        r#"<details class="card"><summary>{} checks</summary>{table}</details>"#,
                        target.checks.len()
                    )
                })
                .unwrap_or_default(),
        ),
    ];
    header
        + &sections
            .iter()
            .map(|(title, body)| section(rank + 1, title, body))
            .collect::<String>()
}

fn card(issue: &Issue, open: bool) -> String {
    let mut body = format!("<p>{}</p>", html(&issue.example));
    body.extend(
        issue
            .reach(10)
            .map(|reach| format!("<p>On {}</p>", html(&reach))),
    );
    if let Some(check) = issue.check {
        body += &format!("<p><b>Fix:</b> {}</p>", html(&check.remediation));
        if let Some(snippet) = &check.snippet {
            body += &format!(
                "<p><b>On {}:</b> {}</p>",
                html_text(&snippet.host),
                html(&snippet.advice)
            );
            body.extend(
                snippet
                    .text
                    .as_ref()
                    .map(|text| format!("<pre>{}</pre>", html_text(text))),
            );
        }
        body += &format!(
            r#"<p><b>To see it:</b></p><pre>{}</pre><p class="quiet">{} Source: {}.</p>"#,
            html_text(&check.reproduce),
            html(&check.clause),
            html(&check.citation)
        );
    }
    let pages = if issue.pages.len() > 1 {
        format!(" on {} pages", issue.pages.len())
    } else {
        String::new()
    };
    let (mark, rule, cause, tags) = (
        badge(&issue.outcome.to_string()),
        html_text(issue.rule),
        html_text(issue.cause),
        html_text(&issue.tags()),
    );
    let open = if open { " open" } else { "" };
    format!(
        r#"<details class="card"{open}><summary>{mark} <code>{rule}</code> {cause}{pages} <span class="quiet">{tags}</span></summary>{body}</details>"#
    )
}

fn scores(target: &Target) -> String {
    let rows = digest::score_rows(target);
    let Some((overall, pillars)) = rows.split_first() else {
        return String::new();
    };
    let change = |row: &digest::ScoreRow| {
        row.shown_change()
            .map(|change| format!(" <small>{change}</small>"))
            .unwrap_or_default()
    };
    let bar = |row: &digest::ScoreRow| {
        let width = row.value.unwrap_or(0.0).clamp(0.0, 100.0);
        format!(
            r#"<li><span>{}</span><span class="bar" aria-hidden="true"><i style="width:{width}%"></i></span><span>{}{}</span></li>"#,
            row.name,
            row.shown(),
            change(row)
        )
    };
    let rung = |(number, (name, state)): (u8, (&str, String))| {
        format!("<li><span>{number}. {name}</span>{}</li>", badge(&state))
    };
    format!(
        r#"<div class="pair"><div class="card"><p class="big">{}{}</p><p class="quiet">{}</p><ul class="pillars">{}</ul></div><div class="card"><p class="big">{}</p><p class="quiet">{}</p><ol class="ladder">{}</ol></div></div>"#,
        overall.shown(),
        change(overall),
        digest::band(target),
        pillars.iter().map(bar).collect::<String>(),
        digest::level(target),
        digest::levels_rest_on(target),
        (1..)
            .zip(digest::levels(target))
            .map(rung)
            .collect::<String>(),
    )
}

fn findings(report: &Report) -> String {
    // Thousands of findings share a few texts, so each row holds their numbers.
    let (mut texts, mut numbers) = (Vec::new(), HashMap::new());
    let mut number = |text: &str| match numbers.get(text) {
        Some(&number) => number,
        None => {
            texts.push(line(text));
            *numbers.entry(text.to_owned()).or_insert(texts.len() - 1)
        }
    };
    let mut rows = Vec::new();
    for target in digest::worst_first(report) {
        let (violated, site) = (
            causes::violated(target),
            if report.targets.len() > 1 {
                target.name.as_str()
            } else {
                ""
            },
        );
        for (check, finding) in target
            .checks
            .iter()
            .flat_map(|check| check.findings.iter().map(move |finding| (check, finding)))
        {
            let blocks = violated.contains(&(check.id.as_str(), finding.page.as_str()));
            let statuses = [
                (blocks, "blocks"),
                (finding.waived, "waived"),
                (check.ignored, "ignored"),
                (finding.known, "known"),
            ];
            let status = statuses
                .into_iter()
                .find(|(holds, _)| *holds)
                .map_or("", |(_, status)| status);
            let cells = [
                &finding.outcome.to_string(),
                &check.id,
                &format!("{site}{}", finding.page),
                &finding.observation,
                status,
            ];
            rows.push((!blocks, finding.outcome, cells.map(&mut number)));
        }
    }
    if rows.is_empty() {
        return String::new();
    }
    rows.sort_by_key(|&(later, outcome, _)| (later, outcome));
    let rows: Vec<[usize; 5]> = rows.into_iter().map(|(.., cells)| cells).collect();
    let data = json!({ "texts": texts, "rows": rows })
        .to_string()
        .replace('<', r"\u003c");
    let boxes: String = ["fail", "warn", "unknown"]
        .map(|name| format!(r#"<label><input type="checkbox" name="outcome" value="{name}" checked> {name}</label>"#))
        .concat();
    let body = format!(
        r#"<form id="filters" role="search"><fieldset><legend>Outcome</legend>{boxes}</fieldset><label class="search">Page or check <input type="search" id="query" placeholder="/docs"></label></form>
<noscript><p>This list needs JavaScript. The sections above have every cause.</p></noscript><p id="count" class="quiet" role="status"></p>
<table><thead><tr><th scope="col">Outcome</th><th scope="col">Check</th><th scope="col">Page</th><th scope="col">Observation</th></tr></thead><tbody id="rows"></tbody></table>
<button id="more" type="button" hidden>Show more</button><script type="application/json" id="findings">{data}</script>"#
    );
    section(2, "Findings by page", &body)
}
