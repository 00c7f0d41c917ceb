//! `--serve`. The application is a shell script, and the test opens its port once that has started.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener};
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::{Project, Run, Site, assert_lacks, free_address, page};

/// One child leaves the process group.
const APPLICATION: &str = "sleep 300 & echo $! > pids; setsid sleep 300 & echo $! $$ >> pids; echo Listening; touch started; wait";

fn eventually(what: &str, is_so: impl Fn() -> bool) {
    assert!(
        (0..3_000).any(|_| is_so() || {
            std::thread::sleep(Duration::from_millis(10));
            false
        }),
        "{what}"
    );
}

fn start(project: &Project, command: &str, address: SocketAddr, script: &str) -> Child {
    let mut readygate = project.command(&format!("{command} {address} --serve"));
    let child = readygate
        .arg(script)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually("the application starts", || {
        project.path("started").exists()
    });
    child
}

fn finish(child: Child) -> Run {
    Run::new(child.wait_with_output().unwrap(), serde_json::Value::Null)
}

fn listen(address: SocketAddr) {
    listen_sending(address, "");
}

fn listen_sending(address: SocketAddr, header: &'static str) {
    let listener = TcpListener::bind(address).unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut request = [0; 4096];
            let is_root = stream.read(&mut request).is_ok() && request.starts_with(b"GET / ");
            let body = page("/").replace("{origin}", "");
            let _ = write!(
                stream,
                "HTTP/1.1 {} X\r\ncontent-type: text/html\r\n{header}connection: close\r\n\r\n{body}",
                if is_root { 200 } else { 404 }
            );
        }
    });
}

fn survivors(project: &Project) -> usize {
    let is_alive = |pid: &&str| {
        std::fs::read_to_string(format!("/proc/{pid}/stat"))
            .is_ok_and(|stat| !stat.contains(") Z "))
    };
    project
        .read("pids")
        .split_whitespace()
        .filter(is_alive)
        .count()
}

#[test]
fn the_application_is_waited_for_scanned_and_stopped() {
    for (command, words) in [("scan", "1 page read"), ("init", "--serve 'sleep 300")] {
        let (project, address) = (Project::new(), free_address());
        let child = start(&project, command, address, APPLICATION);
        assert_eq!(survivors(&project), 3);
        listen(address);
        assert_lacks(finish(child).exits(0).prints(words).text(), "\nListening");
        assert_eq!(survivors(&project), 0);
    }
}

#[test]
fn nothing_outlives_a_signal() {
    for (signal, script) in [
        ("INT", APPLICATION.to_owned()),
        ("TERM", format!("trap '' TERM; {APPLICATION}")),
    ] {
        let project = Project::new();
        let child = start(&project, "scan", free_address(), &script);
        project
            .shell(&format!("kill -{signal} {}", child.id()))
            .exits(0);
        finish(child).exits(130);
        assert_eq!(survivors(&project), 0);
    }
    let project = Project::new();
    let mut killed = start(
        &project,
        "scan",
        free_address(),
        &APPLICATION.replace("setsid", ""),
    );
    killed.kill().and_then(|()| killed.wait()).unwrap();
    eventually("the process group ends", || survivors(&project) == 0);
}

#[test]
fn a_crash_or_a_time_out_shows_the_last_output_as_text() {
    let crashing = APPLICATION.replace(
        "wait",
        r"printf '\033[31m::error::No database\n' >&2; exit 7",
    );
    for (command, script, words) in [
        ("scan", &*crashing, "exit status: 7"),
        ("scan --wait 1", APPLICATION, "did not answer within 1 s"),
    ] {
        let project = Project::new();
        let run = finish(start(&project, command, free_address(), script));
        run.exits(2).prints(words).prints("  | Listening");
        assert_lacks(run.text(), "[31m");
        assert_lacks(run.text(), "\n::error");
        assert_eq!(survivors(&project), 0);
    }
}

#[test]
fn nothing_is_started_for_a_busy_port_or_another_machine() {
    let (project, other) = (Project::new(), Site::healthy().serve());
    project
        .run(&format!("scan {} --serve 'touch started'", other.origin))
        .exits(2)
        .prints("another program");
    project
        .run("scan https://example.com --serve 'touch started'")
        .exits(2)
        .prints("on this machine");
    assert!(!project.path("started").exists());
}

#[test]
fn the_action_starts_it_without_the_token() {
    let (forge, address) = (
        crate::support::forge::Forge::start(),
        free_address().to_string(),
    );
    let inputs = [
        ("TARGET", &*address),
        ("SERVE", "echo \"token:$READYGATE_INPUT_TOKEN.\""),
    ];
    crate::workflow::action(&forge, Project::new(), &serde_json::json!({}), &inputs)
        .1
        .exits(2)
        .prints("token:.");
}

#[test]
fn an_application_that_sends_noindex_everywhere_blocks_unless_that_is_declared() {
    for (policy, code) in [("", 1), ("[preview]\nhidden_by = ['header-noindex']\n", 0)] {
        let project = Project::with_policy(&format!("version = 1\n{policy}"));
        let run = |flags: &str, header| {
            let (address, _) = (
                free_address(),
                std::fs::remove_file(project.path("started")),
            );
            let child = start(
                &project,
                &format!("scan --preview {flags}"),
                address,
                APPLICATION,
            );
            listen_sending(address, header);
            finish(child)
        };
        run("--json base.json", "").exits(0);
        run("--baseline base.json", "x-robots-tag: noindex\r\n").exits(code);
    }
}

#[test]
fn the_output_of_a_failed_application_has_no_secret() {
    let project = Project::new()
        .env("ANY_NAME", "s3cr3t-of-the-shell")
        .env("KEY", "k-12");
    project.write(
        "log",
        "Cannot reach postgres://app:pw-in-a-url@db.example/x\nAPI_TOKEN=from-a-file\n",
    );
    let run = project.run(&format!(
        "scan {} --header-env X-Key=KEY --serve 'echo $ANY_NAME $KEY; cat log; exit 1'",
        free_address()
    ));
    run.exits(2)
        .prints("Cannot reach postgres://app:REDACTED@db.example");
    for secret in ["s3cr3t", "k-12", "from-a-file"] {
        assert_lacks(run.text(), secret);
    }
}
