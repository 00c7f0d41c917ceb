//! The cost of a host's rules and of robots.txt's, and of `fix`, each beside a plain scan.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::measure::{READYGATE, REPORTS, ensure_compared, ensure_read, measure, row};
use crate::site;

/// No rule matches a page, so each page has to be told from all of them.
pub fn rules(pages: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    let folder = folder.path();
    for name in ["plain", "ruled"] {
        site::write(&folder.join(name), site::ORIGIN, pages, site::SMALL)?;
    }
    std::fs::write(
        folder.join("readygate.toml"),
        "[agents]\nallow = [\"search\", \"user\", \"training\"]\n",
    )?;
    let kinds = [
        (
            "2000 `vercel.json` patterns",
            "vercel",
            "vercel.json",
            vercel_rules(2_000),
        ),
        (
            "2000 `_redirects` patterns",
            "netlify",
            "_redirects",
            netlify_rules(2_000),
        ),
        (
            "300 wildcard robots rules",
            "netlify",
            "robots.txt",
            robots_rules(300),
        ),
    ];
    for (what, host, file, text) in kinds {
        let file = folder.join("ruled").join(file);
        std::fs::write(&file, text)?;
        let scan = |name: &str| format!("{readygate} scan {name} --host {host} {REPORTS}");
        let [plain, ruled] = measure(folder, 3, [&scan("plain"), &scan("ruled")])?;
        ensure_read(folder, pages)?;
        let remark = format!("{:.2} plain scans", ruled.seconds / plain.seconds);
        row(
            &format!("readygate, {pages} small pages under {what}"),
            ruled,
            remark,
        )?;
        std::fs::remove_file(file)?;
    }
    Ok(())
}

fn vercel_rules(patterns: usize) -> String {
    let source = |number: usize| match number % 2 {
        0 => format!("/section-{}/old-{number}/:page*", number % 20),
        _ => format!("/:section/topic-{number}/:page"),
    };
    let rule = |number| serde_json::json!({ "source": source(number), "destination": "https://old.example/:page" });
    serde_json::json!({ "redirects": (0..patterns).map(rule).collect::<Vec<_>>() }).to_string()
}

fn netlify_rules(patterns: usize) -> String {
    let line = |number: usize| match number % 2 {
        0 => format!(
            "/section-{}/old-{number}/* https://old.example/:splat 301!\n",
            number % 20
        ),
        _ => format!("/:section/topic-{number}/:page https://old.example/:page 301!\n"),
    };
    (0..patterns).map(line).collect()
}

fn robots_rules(rules: usize) -> String {
    let lines: String = (0..rules)
        .map(|number| format!("Disallow: /*/page-*/print-{number}*\n"))
        .collect();
    format!(
        "User-agent: *\n{lines}Sitemap: {}/sitemap.xml\n",
        site::ORIGIN
    )
}

/// The site has only its HTML.
pub fn fixing(pages: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    let folder = folder.path();
    let paths = site::write(&folder.join("site"), site::ORIGIN, pages, site::FULL)?;
    site::keep_only_html(&folder.join("site"), pages)?;
    std::fs::remove_file(folder.join("site/robots.txt"))?;
    for path in paths.iter().filter(|path| !path.ends_with(".md")) {
        drop_canonical(&folder.join("site").join(if path == "/" {
            "index.html"
        } else {
            &path[1..]
        }))?;
    }
    let scan = format!("{readygate} scan site --host netlify {REPORTS}");
    let [before, fix, after] = measure(
        folder,
        1,
        [
            &scan,
            &format!("{readygate} fix site --host netlify"),
            &scan,
        ],
    )?;
    ensure_compared(folder, pages)?;
    ensure!(
        folder.join("site/llms.txt").exists(),
        "`fix` wrote no llms.txt"
    );
    let remark = format!(
        "{:.1} scans of the site before, {:.1} of the result",
        fix.seconds / before.seconds,
        fix.seconds / after.seconds
    );
    row(&format!("readygate fix, {pages} pages"), fix, remark)
}

fn drop_canonical(page: &Path) -> Result<()> {
    let text = std::fs::read_to_string(page)?;
    Ok(std::fs::write(
        page,
        text.replace(r#"rel="canonical""#, ""),
    )?)
}
