//! Scans over HTTP: their time beside curl and afdocs, their requests, and their round trips.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::measure::{
    Cost, READYGATE, REPORTS, ensure_compared, ensure_read, is_installed, measure, row,
};
use crate::site;

const DELAY: Duration = Duration::from_millis(300);

struct Nginx(Child);

impl Nginx {
    /// `log` is a file for its requests, or `off`.
    fn start(folder: &Path, address: &str, log: &str) -> Result<Self> {
        let temporary: String = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        let config = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ types {{ text/html html; text/markdown md; text/plain txt; application/xml xml; }} access_log {log}; log_not_found off;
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

/// Returns readygate's cost, after printing it beside curl's.
fn served(pages: usize, runs: usize) -> Result<Cost> {
    let (folder, address) = (tempfile::tempdir()?, free_address()?);
    let (folder, origin) = (folder.path(), format!("http://{address}"));
    let paths = site::write(&folder.join("site"), &origin, pages, site::FULL)?;
    std::fs::write(
        folder.join("urls"),
        paths
            .iter()
            .map(|path| format!("url = {origin}{path}\n"))
            .collect::<String>(),
    )?;
    let _nginx = Nginx::start(folder, &address, "off")?;
    let readygate = &*READYGATE;
    let unsaved = format!("{readygate} scan {origin} --allow-private --max-pages all");
    let scan = format!("{unsaved} {REPORTS}");
    let [curl, plain, ours] = measure(
        folder,
        runs,
        [
            "curl --parallel --parallel-max 16 --fail --no-progress-meter --config urls",
            &unsaved,
            &scan,
        ],
    )?;
    ensure_read(folder, pages)?;
    ensure_compared(folder, pages)?;
    row(&format!("curl, {pages} pages"), curl, String::new())?;
    row(
        &format!("readygate, {pages} pages, writing no report"),
        plain,
        format!("{:.1} times curl's time", plain.seconds / curl.seconds),
    )?;
    row(
        &format!("readygate, {pages} pages"),
        ours,
        format!("{:.1} times curl's time", ours.seconds / curl.seconds),
    )?;
    if pages == 201 && is_installed("afdocs") {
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

pub fn beside_curl() -> Result<()> {
    served(201, 15)?;
    let (thousand, ten_thousand) = (served(1_000, 15)?, served(10_000, 5)?);
    Ok(writeln!(
        std::io::stdout(),
        "| | | | {:.1} times the time of 1000 pages |",
        ten_thousand.seconds / thousand.seconds
    )?)
}

/// Serves the example site with every answer delayed, so that the time counts the round trips in sequence.
pub fn round_trips() -> Result<()> {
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

/// A scan of 50 pages, as of a public site, against a live baseline from which one page of 2,000 differs.
pub fn requests() -> Result<()> {
    let folders = [tempfile::tempdir()?, tempfile::tempdir()?];
    let mut servers = Vec::new();
    for folder in &folders {
        let address = free_address()?;
        site::write(
            &folder.path().join("site"),
            site::ORIGIN,
            2_000,
            site::SMALL,
        )?;
        servers.push((Nginx::start(folder.path(), &address, "requests")?, address));
    }
    site::reword_a_page(&folders[0].path().join("site"))?;
    let (readygate, target, baseline) = (&*READYGATE, &servers[0].1, &servers[1].1);
    let scan = format!(
        "{readygate} scan http://{target} --baseline http://{baseline} --allow-private --preview --production-url {} --max-pages 50 --rate 10 --concurrency 6 {REPORTS}",
        site::ORIGIN
    );
    let [cost] = measure(folders[0].path(), 1, [&scan])?;
    let asked = |side: usize| {
        anyhow::Ok(
            std::fs::read_to_string(folders[side].path().join("requests"))?
                .lines()
                .count(),
        )
    };
    let remark = format!(
        "{} requests to the target, {} to the baseline",
        asked(0)?,
        asked(1)?
    );
    row(
        "readygate, 50 pages against a live baseline, at a public host's pace",
        cost,
        remark,
    )
}

fn free_address() -> Result<String> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string())
}
