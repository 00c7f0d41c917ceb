//! Timing commands, and making sure that each did the work that it is timed for.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

/// `READYGATE` names another build to time, such as the last release.
pub static READYGATE: LazyLock<String> = LazyLock::new(|| {
    std::env::var("READYGATE").unwrap_or_else(|_| env!("CARGO_BIN_EXE_readygate").into())
});

pub const REPORTS: &str = "--json out.json --sarif out.sarif --junit out.xml --markdown out.md";

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Of all threads, in the program and in the kernel.
    pub processor_seconds: f64,
    pub megabytes: f64,
}

/// The median of several runs of each command, taken in turns so that a busy moment hits all alike.
pub fn measure<const N: usize>(
    folder: &Path,
    runs: usize,
    commands: [&str; N],
) -> Result<[Cost; N]> {
    let mut costs = [(); N].map(|()| Vec::new());
    for _ in 0..runs {
        for (command, costs) in commands.iter().zip(&mut costs) {
            let mut timed = Command::new("time");
            timed
                .args(["-f", "%U %S %M", "-o", "memory"])
                .args(shlex::split(command).context("bad command")?)
                .current_dir(folder)
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            let started = Instant::now();
            // afdocs and hyperlink exit 1 when one of their own checks fails, and a comparison when it finds what was planted.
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
                        && (command.starts_with("afdocs")
                            || command.starts_with("hyperlink")
                            || command.contains("--baseline")),
                "`{command}` exited with {code:?}"
            );
            let usage = std::fs::read_to_string(folder.join("memory"))?;
            let figures: Vec<f64> = usage
                .lines()
                .last()
                .unwrap_or_default()
                .split(' ')
                .map(str::parse)
                .collect::<Result<_, _>>()?;
            let [user, system, kibibytes] = figures[..] else {
                bail!("GNU time wrote {usage}")
            };
            costs.push(Cost {
                seconds,
                processor_seconds: user + system,
                megabytes: kibibytes * 1024.0 / 1e6,
            });
        }
    }
    Ok(costs.map(|mut costs| {
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Cost {
            megabytes: costs.iter().map(|cost| cost.megabytes).fold(0.0, f64::max),
            ..costs[runs / 2]
        }
    }))
}

/// Guards against timing a scan that did less than it should.
pub fn ensure_read(folder: &Path, pages: usize) -> Result<()> {
    ensure!(
        report_with(folder, pages)?["targets"][0]["level"] == 2,
        "the scan found faults"
    );
    Ok(())
}

/// The last report, which must hold this many pages.
pub fn report_with(folder: &Path, pages: usize) -> Result<serde_json::Value> {
    let report: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("out.json"))?)?;
    let read = report["targets"][0]["pages"].as_array().map_or(0, Vec::len);
    ensure!(read == pages, "the scan read {read} pages of {pages}");
    Ok(report)
}

/// Guards against timing a scan in which parity had nothing to do.
pub fn ensure_compared(folder: &Path, pages: usize) -> Result<()> {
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

pub fn ensure_blocked(folder: &Path, least: usize) -> Result<()> {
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

pub fn row(what: &str, cost: Cost, remark: String) -> Result<()> {
    Ok(writeln!(
        std::io::stdout(),
        "| {what} | {:.3} s | {:.0} MB | {remark} |",
        cost.seconds,
        cost.megabytes
    )?)
}

pub fn is_installed(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok()
}
