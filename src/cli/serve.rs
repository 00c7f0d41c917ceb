//! `--serve`: the user's application, which runs for as long as a command needs it.

use std::collections::VecDeque;
use std::io::Read;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use regex::Regex;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use url::{Host, Url};

use super::process_tree::ProcessTree;
use crate::engine::Fetching;
use crate::fetch::Credentials;
use crate::util::lock::locked;
use crate::util::redaction::Redactor;
use crate::util::text::{Voice, pattern};
use crate::web::address::is_loopback;

const USUAL_WAIT: Duration = Duration::from_secs(120);
/// A port may open before the application behind it is ready.
const WARM_UP: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(50);
const OUTPUT_BYTES: usize = 8_000;
const OUTPUT_LINES: usize = 30;

/// Where a signal can reach it.
static APPLICATION: Mutex<Option<ProcessTree>> = Mutex::new(None);

/// It has ended when this returns, whichever thread began to stop it.
pub fn stop_application() {
    *locked(&APPLICATION) = None;
}

/// Stops the application when it is dropped.
struct Running;

impl Running {
    fn exit_status(&self) -> Option<ExitStatus> {
        locked(&APPLICATION).as_mut()?.exit_status()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        stop_application();
    }
}

#[derive(clap::Args)]
pub struct ServeFlag {
    /// Start the application with this shell command, wait for the target on loopback, and stop it at the end
    #[arg(long, value_name = "CMD", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub serve: Option<String>,
}

/// What is to be started. With no `--serve` it is nothing.
pub struct Serving(Option<Plan>);

struct Plan {
    command: String,
    url: Url,
    wait: Duration,
    secrets: Option<Redactor>,
}

impl ServeFlag {
    /// Makes the target an address, and lets the scan reach it.
    pub fn plan(&self, targets: &mut [String], fetching: &mut Fetching) -> Result<Serving> {
        let Some(command) = self.serve.clone() else {
            return Ok(Serving(None));
        };
        let wanted = "`--serve` needs one target on this machine, such as http://localhost:3000";
        let [target] = targets else { bail!(wanted) };
        if !target.contains("://") {
            *target = format!("http://{}", target.trim());
        }
        let url = Url::parse(target)
            .ok()
            .filter(is_loopback)
            .context(wanted)?;
        let is_given = !fetching.wait.is_zero();
        let wait = if is_given { fetching.wait } else { USUAL_WAIT };
        fetching.wait = if is_given { wait } else { WARM_UP };
        (fetching.allow_private, fetching.is_own_server) = (true, true);
        Ok(Serving(Some(Plan {
            command,
            secrets: secrets(&url, fetching),
            url,
            wait,
        })))
    }
}

impl Serving {
    /// Does the work while the application runs. It is stopped however this ends, and when this is dropped.
    pub async fn around<T>(self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let Some(Plan {
            command,
            url,
            wait,
            secrets,
        }) = self.0
        else {
            return work.await;
        };
        let origin = url.origin().ascii_serialization();
        ensure!(
            !answers(&url).await,
            "{origin} answers before the `--serve` command has started, so another program would be scanned; stop it, or use another port"
        );
        let (application, output) =
            start(&command).context("cannot start the `--serve` command")?;
        let when_it_answers = async {
            if timeout(wait, until_it_answers(&url)).await.is_err() {
                let seconds = wait.as_secs_f64();
                bail!(
                    "{origin} did not answer within {seconds} s; check the port, or raise `--wait`. {}",
                    output.last_lines(secrets.as_ref())
                );
            }
            work.await
        };
        let outcome = tokio::select! {
            outcome = when_it_answers => Some(outcome),
            () = until_it_ends(&application) => None,
        };
        // A scan of an application that has just crashed may end first, and would tell less.
        let Some(status) = application.exit_status() else {
            return outcome.context("the `--serve` command ended")?;
        };
        drop(application);
        sleep(POLL).await;
        Err(anyhow!(
            "the `--serve` command ended ({status}), and it has to keep running in the foreground. {}",
            output.last_lines(secrets.as_ref())
        ))
    }
}

/// The scan's credentials, and each value of the environment that is long enough to be one and is no file's path.
fn secrets(url: &Url, fetching: &Fetching) -> Option<Redactor> {
    const SHORTEST_VALUE: usize = 8;
    let credentials = Credentials::new(url, &fetching.headers);
    let values = std::env::vars_os().filter_map(|(_, value)| value.into_string().ok());
    for value in values.filter(|value| value.len() >= SHORTEST_VALUE && !Path::new(value).exists())
    {
        value.lines().for_each(|line| credentials.add_secret(line));
    }
    credentials.redactor()
}

fn start(line: &str) -> std::io::Result<(Running, Output)> {
    let (mut reader, writer) = std::io::pipe()?;
    let mut command = shell(line);
    command
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    // The Action's inputs hold its token.
    let inputs = std::env::vars_os()
        .filter(|(name, _)| name.to_string_lossy().starts_with("READYGATE_INPUT_"));
    for (name, _) in inputs {
        command.env_remove(name);
    }
    let mut application = locked(&APPLICATION);
    *application = Some(ProcessTree::start(command)?);
    let output = Output::default();
    let kept = output.clone();
    std::thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            kept.add(&buffer[..length]);
        }
    });
    Ok((Running, output))
}

#[cfg(unix)]
fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

#[cfg(windows)]
fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/d /s /c \"{line}\""));
    command
}

async fn answers(url: &Url) -> bool {
    let port = url.port_or_known_default().unwrap_or_default();
    match url.host() {
        Some(Host::Ipv4(address)) => TcpStream::connect((address, port)).await.is_ok(),
        Some(Host::Ipv6(address)) => TcpStream::connect((address, port)).await.is_ok(),
        _ => TcpStream::connect(("localhost", port)).await.is_ok(),
    }
}

async fn until_it_answers(url: &Url) {
    while !answers(url).await {
        sleep(POLL).await;
    }
}

async fn until_it_ends(application: &Running) {
    while application.exit_status().is_none() {
        sleep(POLL).await;
    }
}

/// The end of what the application has written to either stream.
#[derive(Clone, Default)]
struct Output(Arc<Mutex<VecDeque<u8>>>);

impl Output {
    fn add(&self, bytes: &[u8]) {
        let mut kept = locked(&self.0);
        kept.extend(bytes);
        let excess = kept.len().saturating_sub(OUTPUT_BYTES);
        kept.drain(..excess);
    }

    fn last_lines(&self, secrets: Option<&Redactor>) -> String {
        /// An application also reads secrets from files. It prints them in a URL, or after a name that says what they are.
        static IN_PLAIN_SIGHT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(://[^/\s:@]*:)[^/\s]+(@)|((?i:secret|token|password|key)\w*=|(?:SECRET|TOKEN|PASSWORD|KEY)\w*["']?: )\S+"#,
            )
        });
        let mut kept = locked(&self.0);
        // The first line may have been cut inside a secret.
        let cut = usize::from(kept.len() == OUTPUT_BYTES);
        let mut text =
            anstream::adapter::strip_str(&String::from_utf8_lossy(kept.make_contiguous()))
                .to_string();
        if let Some(secrets) = secrets {
            secrets.redact(&mut text, Voice::Site);
        }
        let text = IN_PLAIN_SIGHT.replace_all(&text, "${1}${3}REDACTED${2}");
        let lines: Vec<&str> = text.trim_end().lines().skip(cut).collect();
        match &lines[lines.len().saturating_sub(OUTPUT_LINES)..] {
            [] => "It wrote nothing.".into(),
            last => format!("Its last output:\n  | {}", last.join("\n  | ")),
        }
    }
}
