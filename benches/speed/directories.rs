//! Scans of built directories, alone and against a baseline.

use anyhow::{Context, Result, ensure};

use crate::measure::{
    READYGATE, REPORTS, ensure_blocked, ensure_compared, ensure_read, is_installed, measure,
    report_with, row,
};
use crate::site::{self, Shape};

pub fn directory(pages: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    site::write(
        &folder.path().join("site"),
        site::ORIGIN,
        pages,
        site::SMALL,
    )?;
    let [cost] = measure(
        folder.path(),
        1,
        [&format!("{readygate} scan site {REPORTS}")],
    )?;
    ensure_read(folder.path(), pages)?;
    row(
        &format!("readygate, a directory of {pages} small pages"),
        cost,
        String::new(),
    )
}

/// Compares a directory with a copy in which every page has lost its H1, its canonical and its JSON-LD.
pub fn regressions(pages: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    let folder = folder.path();
    site::write(&folder.join("old"), site::ORIGIN, pages, site::SMALL)?;
    for path in site::write(&folder.join("new"), site::ORIGIN, pages, site::SMALL)? {
        let file = folder.join("new").join(if path == "/" {
            "index.html"
        } else {
            &path[1..]
        });
        let page = std::fs::read_to_string(&file)?;
        std::fs::write(
            file,
            page.replace("h1>", "h2>")
                .replace("canonical", "self")
                .replace("ld+json", "json"),
        )?;
    }
    let [cost] = measure(
        folder,
        3,
        [&format!("{readygate} scan new --baseline old {REPORTS}")],
    )?;
    ensure_blocked(folder, 3 * pages)?;
    row(
        &format!("readygate, {pages} small pages that all regress three times"),
        cost,
        String::new(),
    )
}

/// Compares a directory with a copy in which every page has a new path, beside a plain scan of that copy.
pub fn moves(pages: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    let folder = folder.path();
    let paths = site::write(&folder.join("old"), site::ORIGIN, pages, site::SMALL)?;
    let files = paths.iter().map(|path| {
        if path == "/" {
            "index.html"
        } else {
            &path[1..]
        }
    });
    let moved = |text: &str| {
        text.replace("section-", "chapter-")
            .replace("page-", "topic-")
    };
    for file in files.chain(["sitemap.xml", "llms.txt", "robots.txt"]) {
        let copy = folder.join("new").join(moved(file));
        std::fs::create_dir_all(copy.parent().context("no folder")?)?;
        std::fs::write(
            copy,
            moved(&std::fs::read_to_string(folder.join("old").join(file))?),
        )?;
    }
    let scan = |flags: &str| format!("{readygate} scan new {flags} {REPORTS}");
    let [plain, saved, live] = measure(
        folder,
        3,
        [
            &format!("{readygate} scan old --json old.json"),
            &scan("--baseline old.json"),
            &scan("--baseline old"),
        ],
    )?;
    ensure_blocked(folder, pages - 1)?;
    row(
        &format!("readygate, {pages} small pages"),
        plain,
        String::new(),
    )?;
    for (baseline, cost) in [("a report", saved), ("a directory", live)] {
        row(
            &format!("readygate, those all moved, against {baseline}"),
            cost,
            format!("{:.1} plain scans", cost.seconds / plain.seconds),
        )?;
    }
    Ok(())
}

/// One long page beside one a tenth as long, to show that parity is linear.
pub fn long_pages() -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    let folder = folder.path();
    for (what, blocks, words, is_reworded) in [
        ("10 MB", 10_000, 185, false),
        ("100,000 blocks", 100_000, 17, false),
        (
            "100,000 blocks, each reworded in its mirror",
            100_000,
            17,
            true,
        ),
    ] {
        site::write_one_page(&folder.join("tenth"), blocks / 10, words, is_reworded)?;
        site::write_one_page(&folder.join("whole"), blocks, words, is_reworded)?;
        let scan = |name: &str| format!("{readygate} scan {name} {REPORTS}");
        let [tenth, whole] = measure(folder, 3, [&scan("tenth"), &scan("whole")])?;
        ensure_compared(folder, 1)?;
        row(
            &format!("readygate, one page of {what}"),
            whole,
            format!(
                "{:.1} times the time of a tenth",
                whole.seconds / tenth.seconds
            ),
        )?;
    }
    Ok(())
}

/// A comparison in which one page differs, beside a plain scan and beside lychee.
pub fn one_change(pages: usize) -> Result<()> {
    for (what, shape) in [("pages", site::FULL), ("small pages", site::SMALL)] {
        let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
        let folder = folder.path();
        for name in ["old", "new"] {
            site::write(&folder.join(name), site::ORIGIN, pages, shape)?;
        }
        site::reword_a_page(&folder.join("new"))?;
        let scan = |flags: &str| format!("{readygate} scan new {flags} {REPORTS}");
        measure(
            folder,
            1,
            [&format!("{readygate} scan old --json old.json")],
        )?;
        let [plain, compared, saved] = measure(
            folder,
            11,
            [
                &scan(""),
                &scan("--baseline old"),
                &scan("--baseline old.json"),
            ],
        )?;
        ensure_compared(folder, pages)?;
        let comment = std::fs::read_to_string(folder.join("out.md"))?;
        ensure!(
            comment.contains("/page-7"),
            "the comparison did not find the change"
        );
        row(
            &format!("readygate, a directory of {pages} {what}"),
            plain,
            String::new(),
        )?;
        let remark = format!("{:.2} plain scans", compared.seconds / plain.seconds);
        row(
            "readygate, against a directory that differs in one",
            compared,
            remark,
        )?;
        row(
            "readygate, against a saved report that differs in one",
            saved,
            format!("{:.2} plain scans", saved.seconds / plain.seconds),
        )?;
        if is_installed("lychee") {
            let root = folder.join("new");
            let lychee = format!(
                "lychee --offline --no-progress --include-fragments --root-dir {} new",
                root.display()
            );
            let [lychee] = measure(folder, 3, [&lychee])?;
            row(
                "lychee, offline",
                lychee,
                format!(
                    "{:.1} times readygate's time",
                    lychee.seconds / plain.seconds
                ),
            )?;
        }
    }
    Ok(())
}

pub fn navigation(pages: usize, links: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    let folder = folder.path();
    for (name, menu) in [("bare", 0), ("linked", links)] {
        let shape = Shape {
            neighbours: 1,
            menu,
            ..site::TINY
        };
        site::write(&folder.join(name), site::ORIGIN, pages, shape)?;
        site::keep_only_html(&folder.join(name), pages)?;
    }
    let scan = |name: &str| format!("{readygate} scan {name} {REPORTS}");
    let costs = measure(folder, 3, [&scan("bare"), &scan("linked")])?;
    ensure_read(folder, pages)?;
    for (cost, links) in costs.into_iter().zip([0, links]) {
        let remark = format!("{:.1} s of processor time", cost.processor_seconds);
        row(
            &format!("readygate, {pages} pages with a menu of {links} links"),
            cost,
            remark,
        )?;
    }
    Ok(())
}

/// Saves a report, and compares against it a copy in which one page differs.
pub fn saved(pages: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    let folder = folder.path();
    site::write(&folder.join("site"), site::ORIGIN, pages, site::FULL)?;
    let [saving] = measure(
        folder,
        3,
        [&format!("{readygate} scan site --json base.json")],
    )?;
    site::reword_a_page(&folder.join("site"))?;
    let [comparing] = measure(
        folder,
        3,
        [&format!(
            "{readygate} scan site --baseline base.json {REPORTS}"
        )],
    )?;
    ensure_compared(folder, pages)?;
    let megabytes = folder.join("base.json").metadata()?.len() / 1_000_000;
    row(
        &format!("readygate, saving {pages} pages"),
        saving,
        format!("a report of {megabytes} MB"),
    )?;
    row("readygate, against that report", comparing, String::new())
}

/// One page against a version with its blocks shuffled, and with all of them equal, beside a tenth as many.
pub fn aligning(blocks: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    let folder = folder.path();
    for (what, distinct) in [("shuffled", usize::MAX), ("all equal", 1)] {
        for (size, blocks) in [("tenth", blocks / 10), ("whole", blocks)] {
            let mut lines: Vec<String> = (0..blocks)
                .map(|block| format!("<p>Water plant number {} once a week.", block % distinct))
                .collect();
            for side in ["old", "new"] {
                std::fs::create_dir_all(folder.join(size).join(side))?;
                std::fs::write(
                    folder.join(size).join(side).join("index.html"),
                    format!("<h1>{side}</h1>{}<p>{side}", lines.concat()),
                )?;
                fastrand::Rng::with_seed(1).shuffle(&mut lines);
            }
        }
        let scan =
            |size: &str| format!("{readygate} scan {size}/new --baseline {size}/old {REPORTS}");
        let [tenth, whole] = measure(folder, 3, [&scan("tenth"), &scan("whole")])?;
        row(
            &format!("readygate, {blocks} blocks, {what}"),
            whole,
            format!(
                "{:.1} times the time of a tenth",
                whole.seconds / tenth.seconds
            ),
        )?;
    }
    Ok(())
}

/// The report of one version of a site, beside that of several that differ in a line of each page.
pub fn versions(pages: usize, versions: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    let (folder, mut sizes) = (folder.path(), Vec::new());
    let paths = site::write(&folder.join("one"), site::ORIGIN, pages, site::FULL)?;
    site::keep_only_html(&folder.join("one"), pages)?;
    for (version, path) in
        (0..versions).flat_map(|version| paths.iter().step_by(2).map(move |path| (version, path)))
    {
        let file = if path == "/" {
            "index.html"
        } else {
            &path[1..]
        };
        let page = std::fs::read_to_string(folder.join("one").join(file))?
            .replace("href=\"/", &format!("href=\"/v{version}/"))
            .replace(
                &format!("{}/", site::ORIGIN),
                &format!("{}/v{version}/", site::ORIGIN),
            )
            .replace("</h1>", &format!("</h1><p>This is version {version}.</p>"));
        let copy = folder.join(format!("many/v{version}/{file}"));
        std::fs::create_dir_all(copy.parent().context("no folder")?)?;
        std::fs::write(copy, page)?;
    }
    std::fs::write(
        folder.join("many/index.html"),
        "<meta http-equiv=refresh content='0; url=v0/'>",
    )?;
    for (site, read) in [("one", pages), ("many", pages * versions)] {
        let [cost] = measure(
            folder,
            3,
            [&format!(
                "{readygate} scan {site} --production-url {} {REPORTS}",
                site::ORIGIN
            )],
        )?;
        report_with(folder, read)?;
        sizes.push(folder.join("out.json").metadata()?.len() as f64 / 1e6);
        let size = sizes[sizes.len() - 1];
        row(
            &format!("readygate, {read} pages"),
            cost,
            format!(
                "a report of {size:.1} MB, {:.1} times the first",
                size / sizes[0]
            ),
        )?;
    }
    Ok(())
}

/// Debian's `python3.11-doc`, beside a program that checks only its links.
pub fn beside_hyperlink() -> Result<()> {
    const MANUAL: &str = "/usr/share/doc/python3.11/html/";
    if !is_installed("hyperlink") || !std::path::Path::new(MANUAL).is_dir() {
        return Ok(());
    }
    let (folder, scan) = (
        tempfile::tempdir()?,
        format!("{} scan {MANUAL}", &*READYGATE),
    );
    let [hyperlink, plain, saving] = measure(
        folder.path(),
        21,
        [
            &format!("hyperlink --check-anchors {MANUAL}"),
            &scan,
            &format!("{scan} --json out.json"),
        ],
    )?;
    let report = std::fs::read(folder.path().join("out.json"))?;
    let pages = serde_json::from_slice::<serde_json::Value>(&report)?["targets"][0]["pages"]
        .as_array()
        .map_or(0, Vec::len);
    ensure!(pages > 500, "the scan read only {pages} pages");
    row("hyperlink, Python's manual", hyperlink, String::new())?;
    row(
        "readygate, the same",
        plain,
        format!(
            "{:.2} times hyperlink's time",
            plain.seconds / hyperlink.seconds
        ),
    )?;
    row(
        "readygate, saving its report",
        saving,
        format!("{:.2} MB", report.len() as f64 / 1e6),
    )
}
