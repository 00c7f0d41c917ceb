//! Times readygate beside curl and afdocs on a generated site: `cargo bench --bench speed`.
//!
//! Words after `--` choose among its parts, which `main` names. It needs nginx, curl and GNU time. afdocs is measured if it is on the PATH.

mod hosts;
mod site;

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// `READYGATE` names another build to time, such as the last release.
static READYGATE: LazyLock<String> = LazyLock::new(|| {
    std::env::var("READYGATE").unwrap_or_else(|_| env!("CARGO_BIN_EXE_readygate").into())
});
const REPORTS: &str = "--json out.json --sarif out.sarif --junit out.xml --markdown out.md";
const DELAY: Duration = Duration::from_millis(300);

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

/// The median of several runs of each command, taken in turns so that a busy moment hits all alike.
fn measure<const N: usize>(folder: &Path, runs: usize, commands: [&str; N]) -> Result<[Cost; N]> {
    let mut costs = [(); N].map(|()| Vec::new());
    for _ in 0..runs {
        for (command, costs) in commands.iter().zip(&mut costs) {
            let mut timed = Command::new("time");
            timed
                .args(["-f", "%M", "-o", "memory"])
                .args(shlex::split(command).context("bad command")?)
                .current_dir(folder)
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            let started = Instant::now();
            // afdocs exits 1 when one of its own checks fails, and a comparison when it finds what was planted.
            let code = timed
                .env("no_proxy", "*")
                .env("NO_PROXY", "*")
                .status()
                .context("GNU time is needed")?
                .code();
            let seconds = started.elapsed().as_secs_f64();
            ensure!(
                code == Some(0)
                    || code == Some(1)
                        && (command.starts_with("afdocs") || command.contains("--baseline")),
                "`{command}` exited with {code:?}"
            );
            let kibibytes: f64 = std::fs::read_to_string(folder.join("memory"))?
                .lines()
                .last()
                .unwrap_or_default()
                .parse()?;
            costs.push(Cost {
                seconds,
                megabytes: kibibytes * 1024.0 / 1e6,
            });
        }
    }
    Ok(costs.map(|mut costs| {
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Cost {
            seconds: costs[runs / 2].seconds,
            megabytes: costs.iter().map(|cost| cost.megabytes).fold(0.0, f64::max),
        }
    }))
}

/// Guards against timing a scan that did less than it should.
fn ensure_read(folder: &Path, pages: usize) -> Result<()> {
    let report: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("out.json"))?)?;
    let read = report["targets"][0]["pages"].as_array().map_or(0, Vec::len);
    ensure!(
        read == pages && report["targets"][0]["level"] == 2,
        "the scan read {read} pages of {pages}, or found faults"
    );
    Ok(())
}

/// Guards against timing a scan in which parity had nothing to do.
fn ensure_compared(folder: &Path, pages: usize) -> Result<()> {
    let report: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("out.json"))?)?;
    let parity = report["targets"][0]["checks"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|check| check["id"] == "content/parity");
    // An earlier build has no such check.
    ensure!(
        parity.is_none_or(|check| check["outcome"] == "pass"
            && check["observation"]
                .as_str()
                .is_some_and(|text| text.starts_with(&format!("{pages} page")))),
        "not every page was found equal to its mirror"
    );
    Ok(())
}

struct Nginx(Child);

impl Nginx {
    fn start(folder: &Path, address: &str) -> Result<Self> {
        let temporary: String = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        let config = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ types {{ text/html html; text/markdown md; text/plain txt; application/xml xml; }} access_log off; log_not_found off;
              sendfile on; keepalive_requests 1000000; {temporary} server {{ listen {address}; root site; }} }}"
        );
        std::fs::write(folder.join("nginx.conf"), config)?;
        let nginx = Self(
            Command::new("nginx")
                .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
                .arg(folder)
                .spawn()
                .context("nginx is needed")?,
        );
        ensure!(
            (0..500).any(|_| TcpStream::connect(address)
                .inspect_err(|_| std::thread::sleep(Duration::from_millis(20)))
                .is_ok()),
            "nginx did not start"
        );
        Ok(nginx)
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

fn row(what: &str, cost: Cost, remark: String) -> Result<()> {
    Ok(writeln!(
        std::io::stdout(),
        "| {what} | {:.3} s | {:.0} MB | {remark} |",
        cost.seconds,
        cost.megabytes
    )?)
}

/// Returns readygate's cost, after printing it beside curl's.
fn served(pages: usize, runs: usize) -> Result<Cost> {
    let (folder, address) = (
        tempfile::tempdir()?,
        TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string(),
    );
    let (folder, origin) = (folder.path(), format!("http://{address}"));
    let paths = site::write(&folder.join("site"), &origin, pages, site::FULL)?;
    std::fs::write(
        folder.join("urls"),
        paths
            .iter()
            .map(|path| format!("url = {origin}{path}\n"))
            .collect::<String>(),
    )?;
    let _nginx = Nginx::start(folder, &address)?;
    let readygate = &*READYGATE;
    let scan = format!("{readygate} scan {origin} --allow-private --max-pages all {REPORTS}");
    let [curl, ours] = measure(
        folder,
        runs,
        [
            "curl --parallel --parallel-max 16 --fail --no-progress-meter --config urls",
            &scan,
        ],
    )?;
    ensure_read(folder, pages)?;
    ensure_compared(folder, pages)?;
    row(&format!("curl, {pages} pages"), curl, String::new())?;
    row(
        &format!("readygate, {pages} pages"),
        ours,
        format!("{:.1} times curl's time", ours.seconds / curl.seconds),
    )?;
    if pages == 201 && Command::new("afdocs").arg("--version").output().is_ok() {
        let flags = "--url-path-pattern html --sampling deterministic --max-links 201 --request-delay 0 --max-concurrency 16";
        let [afdocs] = measure(folder, 3, [&format!("afdocs check {origin} {flags}")])?;
        row(
            "afdocs, 201 pages",
            afdocs,
            format!(
                "{:.0} times readygate's time, {:.0} times its memory",
                afdocs.seconds / ours.seconds,
                afdocs.megabytes / ours.megabytes
            ),
        )?;
    }
    Ok(ours)
}

fn directory(pages: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    site::write(
        &folder.path().join("site"),
        "https://example.com",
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
fn regressions(pages: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    let folder = folder.path();
    site::write(
        &folder.join("old"),
        "https://example.com",
        pages,
        site::SMALL,
    )?;
    for path in site::write(
        &folder.join("new"),
        "https://example.com",
        pages,
        site::SMALL,
    )? {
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
fn moves(pages: usize) -> Result<()> {
    let (folder, readygate) = (tempfile::tempdir()?, &*READYGATE);
    let folder = folder.path();
    let paths = site::write(
        &folder.join("old"),
        "https://example.com",
        pages,
        site::SMALL,
    )?;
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
fn long_pages() -> Result<()> {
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

fn ensure_blocked(folder: &Path, least: usize) -> Result<()> {
    let report: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("out.json"))?)?;
    let found = report["targets"][0]["violations"]
        .as_array()
        .map_or(0, Vec::len);
    ensure!(
        found >= least,
        "the comparison found {found} regressions of {least}"
    );
    Ok(())
}

/// Serves the example site with every answer delayed, so that the time counts the round trips in sequence.
fn round_trips() -> Result<()> {
    let (listener, folder) = (TcpListener::bind("127.0.0.1:0")?, tempfile::tempdir()?);
    let readygate = &*READYGATE;
    let scan = format!(
        "{readygate} scan http://{} --allow-private --production-url https://example.com --max-pages 1 {REPORTS}",
        listener.local_addr()?
    );
    std::thread::spawn(move || {
        listener
            .incoming()
            .flatten()
            .for_each(|stream| drop(std::thread::spawn(move || answer_late(&stream))))
    });
    let [cost] = measure(folder.path(), 3, [&scan])?;
    ensure_read(folder.path(), 1)?;
    let remark = format!(
        "{:.0} round trips in sequence",
        (cost.seconds / DELAY.as_secs_f64()).floor()
    );
    row(
        &format!(
            "readygate, `--max-pages 1`, each answer {} ms late",
            DELAY.as_millis()
        ),
        cost,
        remark,
    )
}

fn answer_late(mut stream: &TcpStream) -> Result<()> {
    let head: Vec<String> = BufReader::new(stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let path = head
        .first()
        .and_then(|line| line.split([' ', '?']).nth(1))
        .context("no request")?;
    let body = std::fs::read_to_string(format!(
        "{}/examples/site{}",
        env!("CARGO_MANIFEST_DIR"),
        if path == "/" { "/index.html" } else { path }
    ));
    let links = r#"</llms.txt>; rel=describedby, </.well-known/api-catalog>; rel=api-catalog, </index.md>; rel=alternate; type="text/markdown""#;
    let (status, media_type) = (
        if body.is_ok() { 200 } else { 404 },
        if path == "/" {
            "text/html"
        } else {
            "text/plain"
        },
    );
    std::thread::sleep(DELAY);
    let answer = format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-type: {media_type}\r\nlink: {links}\r\n\r\n{}",
        body.unwrap_or_default()
    );
    Ok(stream.write_all(answer.as_bytes())?)
}

fn beside_curl() -> Result<()> {
    served(201, 15)?;
    let (thousand, ten_thousand) = (served(1_000, 15)?, served(10_000, 5)?);
    Ok(writeln!(
        std::io::stdout(),
        "| | | | {:.1} times the time of 1000 pages |",
        ten_thousand.seconds / thousand.seconds
    )?)
}

type Part = fn() -> Result<()>;

fn main() -> Result<()> {
    let parts: [(&str, Part); 8] = [
        ("served", beside_curl),
        ("long", long_pages),
        ("directory", || directory(100_000)),
        ("regressions", || regressions(20_000)),
        ("moves", || moves(20_000)),
        ("rules", || hosts::rules(20_000, 2_000)),
        ("fix", || hosts::fixing(10_000)),
        ("round-trips", round_trips),
    ];
    let chosen: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    writeln!(
        std::io::stdout(),
        "| Run | Time | Peak memory | |\n|---|---|---|---|"
    )?;
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|word| word == name);
    parts
        .into_iter()
        .filter(|(name, _)| is_chosen(name))
        .try_for_each(|(_, part)| part())
}
