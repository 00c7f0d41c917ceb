//! A working directory in which the binary is run, and what a run gave.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

use super::{Server, Site};

pub const ALL_FORMATS: &str =
    "--sarif out.sarif --junit out.xml --markdown out.md --html out.html --gitlab out.gitlab";

pub struct Project {
    folder: tempfile::TempDir,
    variables: Vec<(String, String)>,
}

/// Serves the site, and scans it with no policy.
pub fn scan(site: Site) -> Run {
    Project::new().scan(&site.serve(), "")
}

impl Project {
    pub fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            variables: Vec::new(),
        }
    }

    pub fn with_policy(policy: &str) -> Self {
        let project = Self::new();
        project.write("readygate.toml", policy);
        project
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Writes the site afresh as a built directory.
    pub fn build(&self, name: &str, site: &Site) -> &Self {
        let _ = std::fs::remove_dir_all(self.path(name));
        site.write(&self.path(name));
        self
    }

    /// The machine's proxy and CI variables are left out.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .env_clear()
            // Windows needs the last two for its sockets and its temporary files.
            .envs(
                ["PATH", "SYSTEMROOT", "TEMP"]
                    .into_iter()
                    .filter_map(|name| Some((name, std::env::var_os(name)?))),
            )
            .envs(self.variables.clone());
        command
    }

    /// `arguments` are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_readygate"));
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::new(self.command(arguments).output().unwrap(), Value::Null)
    }

    pub fn shell(&self, script: &str) -> Run {
        Run::new(
            self.program("sh")
                .env("readygate", env!("CARGO_BIN_EXE_readygate"))
                .args(["-c", script])
                .output()
                .unwrap(),
            Value::Null,
        )
    }

    /// Scans a server, presses Ctrl-C once it has been asked for `path`, and gives the exit code.
    #[cfg(unix)]
    pub fn interrupt_scan(&self, server: &Server, flags: &str, path: &str) -> Option<i32> {
        let mut scan = self
            .command(&format!("scan {} --allow-private {flags}", server.origin))
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        server.await_request(path);
        self.shell(&format!("kill -INT {}", scan.id())).exits(0);
        scan.wait().unwrap().code()
    }

    /// Scans a target, and reads the report back from `out.json`.
    pub fn scan_at(&self, target: &str, flags: &str) -> Run {
        let _ = std::fs::remove_file(self.path("out.json"));
        let output = self
            .command(&format!(
                "scan {target} --allow-private --json out.json {flags}"
            ))
            .output()
            .unwrap();
        Run::new(
            output,
            if self.path("out.json").exists() {
                self.json("out.json")
            } else {
                Value::Null
            },
        )
    }

    pub fn scan(&self, server: &Server, flags: &str) -> Run {
        self.scan_at(&server.origin, flags)
    }

    pub fn scan_to_all_formats(&self, target: &str, flags: &str) -> Run {
        self.scan_at(target, &format!("{flags} {ALL_FORMATS}"))
    }

    /// The text of each file that [`Self::scan_to_all_formats`] wrote.
    pub fn all_formats(&self) -> Vec<String> {
        [
            "out.json",
            "out.sarif",
            "out.xml",
            "out.md",
            "out.html",
            "out.gitlab",
        ]
        .iter()
        .filter(|name| self.path(name).exists())
        .map(|name| self.read(name))
        .collect()
    }
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub report: Value,
}

impl Run {
    pub fn new(output: Output, report: Value) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let run = Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
            report,
        };
        super::assert_lacks(&run.stderr, "panicked");
        run
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    pub fn target(&self) -> &Value {
        &self.report["targets"][0]
    }

    pub fn list(&self, field: &str) -> &[Value] {
        self.target()[field].as_array().map_or(&[], Vec::as_slice)
    }

    #[track_caller]
    pub fn check(&self, id: &str) -> &Value {
        let found = self.list("checks").iter().find(|check| check["id"] == id);
        found.unwrap_or_else(|| panic!("{id} is not in the report:\n{}", self.text()))
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn prints(&self, wanted: &str) -> &Self {
        super::assert_has(self.text(), wanted);
        self
    }

    #[track_caller]
    pub fn is(&self, id: &str, outcome: &str) -> &Self {
        assert_eq!(
            self.check(id)["outcome"],
            outcome,
            "{id}: {}",
            self.check(id)["observation"]
        );
        self
    }

    #[track_caller]
    pub fn says(&self, id: &str, outcome: &str, words: &str) -> &Self {
        super::assert_has(
            self.is(id, outcome).check(id)["observation"]
                .as_str()
                .unwrap(),
            words,
        );
        self
    }

    #[track_caller]
    pub fn unseen(&self, reason: &str) -> &Self {
        assert_eq!(
            self.target()["not_observed"]["reason"],
            reason,
            "{}",
            self.text()
        );
        assert!(
            self.target()["score"].is_null()
                && self.list("checks").is_empty()
                && self.target()["band"] == "not-observed"
        );
        self.exits(3)
    }

    pub fn pages_of(&self, id: &str) -> Vec<&str> {
        self.check(id)["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| finding["page"].as_str().unwrap())
            .collect()
    }

    pub fn pages(&self) -> Vec<&str> {
        self.list("pages")
            .iter()
            .map(|page| page["path"].as_str().unwrap())
            .collect()
    }

    /// The checks that have one of these outcomes.
    pub fn with_outcome(&self, outcomes: &[&str]) -> Vec<&str> {
        let found = self
            .list("checks")
            .iter()
            .filter(|check| outcomes.iter().any(|outcome| check["outcome"] == *outcome));
        found.map(|check| check["id"].as_str().unwrap()).collect()
    }

    pub fn faults(&self) -> Vec<&str> {
        self.with_outcome(&["fail", "warn", "unknown"])
    }

    /// Each as "kind rule page".
    pub fn violations(&self) -> Vec<String> {
        let words = |violation: &Value| {
            ["kind", "check", "threshold", "page"]
                .iter()
                .filter_map(|field| violation[field].as_str())
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.list("violations").iter().map(words).collect()
    }

    /// Each violation as "check:fault subject item", sorted.
    pub fn blocked(&self) -> Vec<String> {
        identities(self.list("violations"))
    }

    /// The causes that block, each as "check:fault".
    pub fn causes(&self) -> Vec<String> {
        let mut causes: Vec<String> = self
            .blocked()
            .iter()
            .map(|words| words.split(' ').next().unwrap().to_owned())
            .collect();
        causes.dedup();
        causes
    }

    /// The same exit code, for the same findings.
    #[track_caller]
    pub fn agrees_with(&self, other: &Self) {
        assert_eq!(
            (self.code, self.blocked()),
            (other.code, other.blocked()),
            "{}",
            self.text()
        );
    }

    pub fn snippets(&self) -> Vec<&str> {
        self.list("checks")
            .iter()
            .filter_map(|check| check["snippet"]["text"].as_str())
            .collect()
    }

    pub fn score(&self) -> f64 {
        self.target()["score"]["overall"].as_f64().unwrap()
    }

    pub fn outside_run(&self) -> Value {
        let mut report = self.report.clone();
        report["targets"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|target| target["run"] = Value::Null);
        report
    }
}

fn identities(violations: &[Value]) -> Vec<String> {
    let identity = |violation: &Value| {
        let rule = violation["check"]
            .as_str()
            .or(violation["threshold"].as_str())
            .unwrap();
        let rest = [&violation["subject"]["name"], &violation["item"]]
            .into_iter()
            .filter_map(Value::as_str);
        rest.fold(
            format!("{rule}:{}", violation["fault"].as_str().unwrap()),
            |words, word| format!("{words} {word}"),
        )
    };
    let mut identities: Vec<String> = violations.iter().map(identity).collect();
    identities.sort();
    identities.dedup();
    identities
}
