//! `--history`: comparing with the last good scan, and never losing it.

use crate::support::{Project, Reply, Run, Site, assert_has, assert_lacks};

const GOOD: &str = "history/last-good.json";
const RUNS: &str = "history/runs.jsonl";

fn scan(project: &Project, site: &Site, flags: &str) -> Run {
    project
        .build("dist", site)
        .scan_at("dist", &format!("--history history {flags}"))
}

fn spoilt() -> Site {
    Site::healthy().without_h1("/docs")
}

fn started() -> Project {
    let project = Project::new();
    scan(&project, &Site::healthy(), "")
        .exits(0)
        .prints("first good scan");
    project
}

#[test]
fn a_loss_is_new_then_standing_then_recovered() {
    let project = started();
    let good = project.read(GOOD);
    scan(&project, &spoilt(), "")
        .exits(1)
        .prints("New: there is no H1");
    scan(&project, &spoilt(), "")
        .exits(1)
        .prints("Standing: there is no H1 (since 20");
    assert_eq!(project.read(GOOD), good);
    scan(&project, &Site::healthy(), "--html out.html")
        .exits(0)
        .prints("Recovered: there is no H1");
    assert_has(project.read("out.html"), "2 failed");
    assert_ne!(project.read(GOOD), good);
    assert_lacks(
        scan(&project, &Site::healthy(), "").exits(0).text(),
        "Recovered",
    );
    assert_eq!(project.read(RUNS).lines().count(), 5);
}

#[test]
fn a_loss_that_is_accepted_either_way_is_in_the_last_good_scan() {
    let project = started();
    let id = scan(&project, &spoilt(), "").exits(1).list("violations")[0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_lacks(
        scan(&project, &spoilt(), &format!("--accept {id}"))
            .exits(0)
            .text(),
        "Recovered",
    );
    scan(&project, &spoilt(), "").exits(0);

    let worse = spoilt().without_h1("/pricing");
    scan(&project, &worse, "").exits(1);
    project.run("accept out.json --reason meant").exits(0);
    assert_lacks(scan(&project, &worse, "").exits(0).text(), "Recovered");
    scan(&project, &worse, "--no-policy").exits(0);
}

#[test]
fn an_inconclusive_scan_replaces_nothing_and_ends_no_loss() {
    let project = Project::with_policy("[gate]\nallow_inconclusive = true\n");
    let scan = |site: Site| project.scan(&site.serve(), "--history history --retries 0");
    scan(Site::healthy()).exits(0);
    let good = project.read(GOOD);
    scan(spoilt()).exits(1);
    assert_lacks(
        scan(Site::healthy().set("/docs", Reply::status(503)))
            .exits(0)
            .text(),
        "Recovered",
    );
    assert_eq!(project.read(GOOD), good);
    scan(spoilt()).exits(1).prints("Standing");
}

#[test]
fn a_first_scan_that_fails_the_policy_is_not_kept() {
    let project = Project::with_policy("[gate]\nrequire = ['page/h1']\n");
    scan(&project, &spoilt(), "").exits(1);
    assert!(!project.path(GOOD).exists());
    scan(&project, &Site::healthy(), "")
        .exits(0)
        .prints("first good scan");
}

#[test]
fn a_damaged_folder_is_refused_and_left_as_it_was() {
    for (damage, words) in [
        ("truncate -s 2000 history/last-good.json", "truncated"),
        ("rm history/last-good.json", "last-good.json is missing"),
        (
            "echo '<<<<<<< HEAD' >> history/runs.jsonl",
            "line 2 of runs.jsonl",
        ),
        ("rm -r history; echo > history", "it is a file"),
    ] {
        let project = started();
        project
            .shell(&format!("{damage}; cp -R history before"))
            .exits(0);
        scan(&project, &Site::healthy(), "").exits(2).prints(words);
        project.shell("diff -r history before").exits(0);
    }
}

#[test]
fn a_report_is_not_written_over_the_history() {
    let project = started();
    project
        .run("scan dist --history history --json history/last-good.json")
        .exits(2)
        .prints("would overwrite");
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_killed_run_loses_nothing() {
    let project = started();
    let before = [GOOD, RUNS].map(|file| project.read(file));
    let limited = format!(
        "ulimit -f 8; '{}' scan dist --history history",
        env!("CARGO_BIN_EXE_readygate")
    );
    project
        .shell(&format!("trap '' XFSZ; {limited}"))
        .exits(2)
        .prints("cannot add this run");
    assert_ne!(project.shell(&format!("{limited}; exit $?")).code, 0);
    assert_eq!([GOOD, RUNS].map(|file| project.read(file)), before);
    scan(&project, &Site::healthy(), "").exits(0);
    assert_eq!(
        project.shell("ls -A history").stdout,
        "last-good.json\nlock\nruns.jsonl\n"
    );
}

#[test]
fn runs_at_once_each_get_their_line() {
    let project = started();
    project.build("bad", &spoilt());
    std::thread::scope(|scope| {
        for (folder, code) in [("dist", 0), ("bad", 1)].repeat(3) {
            let project = &project;
            scope.spawn(move || {
                project
                    .run(&format!("scan {folder} --history history"))
                    .exits(code);
            });
        }
    });
    assert_eq!(project.read(RUNS).lines().count(), 7);
    scan(&project, &spoilt(), "").exits(1);
}

#[test]
fn each_site_of_a_fleet_has_its_own_last_good_scan() {
    let project = Project::new();
    let scan = |one: &Site, two: &Site| {
        project
            .build("one", one)
            .build("two", two)
            .run("scan one two --history history --json out.json");
        let verdicts = project.json("out.json")["targets"]
            .as_array()
            .unwrap()
            .iter()
            .map(|target| target["verdict"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>();
        verdicts.join(" ")
    };
    assert_eq!(scan(&Site::healthy(), &spoilt()), "pass pass");
    assert_eq!(scan(&spoilt(), &Site::healthy()), "fail pass");
    assert_eq!(scan(&spoilt(), &spoilt()), "fail fail");
}

#[test]
fn it_stays_bounded_over_years() {
    let project = started();
    let line = project.read(RUNS);
    let mut retired: serde_json::Value = serde_json::from_str(&line).unwrap();
    (retired["site"], retired["started"]) =
        ("retired.example".into(), "2001-01-01T00:00:00Z".into());
    project.write(RUNS, format!("{retired}\n{}", line.repeat(1_000)));
    scan(&project, &Site::healthy(), "").exits(0);
    assert_eq!(project.read(RUNS).lines().count(), 400);
}
