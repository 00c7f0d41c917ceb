//! Signals and the deadline, in the stages that come after the requests.

use std::io::{PipeReader, Read};
use std::process::{Child, Stdio};

use crate::support::{Project, Run, Site};

/// Its report is larger than a pipe holds.
fn large_project() -> Project {
    let project = Project::new();
    project.build("dist", &Site::healthy().add_many("/p", 600));
    project.write("out/a.sarif", "earlier");
    project
}

/// Starts a command, and reads one byte of its output and no more.
fn stalled(project: &Project, arguments: &str) -> (Child, PipeReader) {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let child = project
        .command(arguments)
        .stdout(writer)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    reader.read_exact(&mut [0]).unwrap();
    (child, reader)
}

fn ended(child: Child) -> Run {
    Run::new(child.wait_with_output().unwrap(), serde_json::Value::Null)
}

#[track_caller]
fn assert_untouched(project: &Project) {
    assert_eq!(
        (
            project.read("out/a.sarif"),
            project.path("out").read_dir().unwrap().count()
        ),
        ("earlier".into(), 1)
    );
}

#[test]
fn a_signal_ends_a_command_whose_reader_has_stalled_and_leaves_no_temporary_file() {
    let project = large_project();
    project.run("scan dist --json saved.json").exits(0);
    for (command, signal) in [
        ("scan dist", "TERM"),
        ("scan dist", "INT"),
        ("report saved.json", "TERM"),
    ] {
        let (child, _reader) =
            stalled(&project, &format!("{command} --sarif out/a.sarif --json -"));
        assert_eq!(project.path("out").read_dir().unwrap().count(), 2);
        project
            .shell(&format!("kill -{signal} {}", child.id()))
            .exits(0);
        ended(child).exits(130).prints("No file was written");
        assert_untouched(&project);
    }
}

#[test]
fn a_signal_ends_a_command_that_waits_for_its_input() {
    let project = Project::new();
    project.shell("mkfifo saved.json").exits(0);
    let child = project
        .command("report saved.json")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // This returns once the command has opened the other end.
    let _writer = std::fs::OpenOptions::new()
        .write(true)
        .open(project.path("saved.json"))
        .unwrap();
    project
        .shell(&format!("kill -TERM {}", child.id()))
        .exits(0);
    ended(child).exits(130);
}

#[test]
fn the_deadline_ends_a_scan_whose_reader_has_stalled() {
    let project = large_project();
    let (child, _reader) = stalled(
        &project,
        "scan dist --deadline 5 --sarif out/a.sarif --json -",
    );
    ended(child).exits(3).prints("overran `--deadline`");
    assert_untouched(&project);
}
