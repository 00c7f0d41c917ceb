//! What `--since` adds to a comparison in which every page has lost a paragraph.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::measure::{READYGATE, measure, row};
use crate::site;

pub fn since(pages: usize, files: usize) -> Result<()> {
    with_sources(pages, files, 1)?;
    with_sources(pages, files, 2)
}

/// One page in `every` has a source. The text of the others is in none, so that every file of the repository has to be read.
fn with_sources(pages: usize, files: usize, every: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    let folder = folder.path();
    site::write(&folder.join("old"), site::ORIGIN, pages, site::FULL)?;
    let paths = site::write(&folder.join("site"), site::ORIGIN, pages, site::FULL)?;
    for (page, mirror) in paths.iter().skip(1).step_by(2).enumerate() {
        let (built, source) = (
            folder.join(format!("site{mirror}")),
            format!("docs{mirror}"),
        );
        if page % every == 0 {
            save(folder, &source, &std::fs::read_to_string(&built)?)?;
        }
        let file = built.with_extension("html");
        let html = std::fs::read_to_string(&file)?;
        let (before, rest) = html.split_once("<p class").context("no paragraph")?;
        std::fs::write(
            file,
            [before, rest.split_once("</p>").context("no end")?.1].concat(),
        )?;
    }
    for build in ["old", "site"] {
        site::keep_only_html(&folder.join(build), pages)?;
    }
    for file in 0..files {
        let code = format!("export function step{file}(input) {{ return input + {file}; }}\n");
        save(
            folder,
            &format!("src/{}/{file}.js", file % 100),
            &code.repeat(40),
        )?;
    }
    save(folder, ".gitignore", "old/\nsite/\nmemory\n*.json\n")?;
    let commit = "git init -q . && git add . && git -c gc.auto=0 -c user.name=t -c user.email=t@example.com commit -qm t";
    ensure!(
        Command::new("sh")
            .args(["-c", commit])
            .current_dir(folder)
            .status()?
            .success()
    );
    let [plain, compared, explained] = measure(
        folder,
        5,
        [
            &format!("{readygate} scan site --json plain.json"),
            &format!("{readygate} scan site --baseline old --json compared.json"),
            &format!("{readygate} scan site --baseline old --since HEAD --json explained.json"),
        ],
    )?;
    ensure!(
        std::fs::read_to_string(folder.join("explained.json"))?
            .contains("did not change, and its page lost")
    );
    let added = (explained.seconds - compared.seconds) / plain.seconds;
    row(&format!("readygate, {pages} pages"), plain, String::new())?;
    row(
        "readygate, each has lost a paragraph",
        compared,
        String::new(),
    )?;
    row(
        &format!("readygate, with --since in {files} files, and a source for 1 page in {every}"),
        explained,
        format!("{added:.2} plain scans more"),
    )
}

fn save(folder: &Path, name: &str, text: &str) -> Result<()> {
    let file = folder.join(name);
    std::fs::create_dir_all(file.parent().context("no folder")?)?;
    Ok(std::fs::write(file, text)?)
}
