//! Several targets, shards, the cache, and merging reports.

use crate::support::{Project, Reply, Server, Site, assert_has, utf16};

fn fleet(project: &Project, sites: Vec<Site>) -> Vec<Server> {
    let servers: Vec<Server> = sites.into_iter().map(Site::serve).collect();
    project.write(
        "sites.txt",
        utf16(&format!(
            "# Ours\n\n{}",
            servers
                .iter()
                .map(|server| format!("  {}  \n", server.origin))
                .collect::<String>()
        )),
    );
    servers
}

#[test]
fn one_unreachable_target_does_not_stop_the_rest_and_has_no_sarif_run() {
    let project = Project::new();
    let servers = fleet(
        &project,
        vec![
            Site::healthy(),
            Site::healthy().set("/", Reply::status(500)),
            Site::healthy(),
        ],
    );
    let run = project.scan_to_all_formats("--targets sites.txt", "");
    run.exits(3).prints("3 sites, 1 not observed, 2 audit");
    let runs = project.json("out.sarif")["runs"].to_string();
    assert_eq!(
        servers
            .iter()
            .map(|server| runs.contains(&server.origin.replace("http://", "readygate/")))
            .collect::<Vec<_>>(),
        [true, false, true]
    );
}

#[test]
fn shards_cover_each_target_once_and_a_missing_one_is_inconclusive() {
    let project = Project::with_policy("[gate]\nmin_level = 2");
    let servers = fleet(&project, vec![Site::healthy(); 3]);
    for index in 1..=4 {
        project
            .run(&format!(
                "scan --targets sites.txt --allow-private --shard {index}/4 --json {index}.json"
            ))
            .exits(0);
    }
    assert!(
        servers
            .iter()
            .all(|server| server.requests_for("/robots.txt") == 1)
    );
    let count = servers
        .iter()
        .map(|server| server.requests().len())
        .sum::<usize>();
    project
        .run("report 1.json 2.json 3.json 4.json --json all.json")
        .exits(0)
        .prints("3 sites, 3 pass");
    project
        .run("report 1.json 3.json 4.json --junit out.xml")
        .exits(3)
        .prints("Missing shards: 2/4");
    assert_has(project.read("out.xml"), "<error");
    project
        .run("report all.json 1.json")
        .exits(2)
        .prints("both hold");
    assert_eq!(
        servers
            .iter()
            .map(|server| server.requests().len())
            .sum::<usize>(),
        count
    );
    project.run("scan --targets sites.txt --shard 5/4").exits(2);
}

#[test]
fn a_merged_verdict_is_the_worst_and_a_saved_report_renders_as_the_scan_did() {
    let project = Project::with_policy("[gate]\nmin_level = 2");
    project
        .build("a", &Site::healthy())
        .build("b", &Site::healthy().without_h1("/docs"));
    project.run("scan a --json a.json").exits(0);
    project.scan_to_all_formats("b", "").exits(1);
    let from_scan = project.all_formats();
    project
        .run("report out.json --json out.json --sarif out.sarif --junit out.xml --markdown out.md --html out.html --gitlab out.gitlab")
        .exits(1);
    assert_eq!(project.all_formats(), from_scan);
    project
        .run("report a.json out.json")
        .exits(1)
        .prints("2 sites, 1 fail, 1 pass");
}

#[test]
fn a_fleet_is_compared_site_by_site_with_a_saved_report() {
    let project = Project::new();
    project
        .build("a", &Site::healthy())
        .build("b", &Site::healthy().without_h1("/docs"))
        .run("scan a b --json base.json")
        .exits(0);
    project.run("scan a b --baseline base.json").exits(0);
    project
        .build("a", &Site::healthy().without_h1("/docs"))
        .run("scan a b --baseline base.json")
        .exits(1)
        .prints("1 fail, 1 pass");
    project
        .run("scan a b --baseline a")
        .exits(2)
        .prints("saved report");
}

#[test]
fn the_cache_spares_production_only_while_it_is_fresh_and_the_policy_is_the_same() {
    let (project, server) = (Project::new(), Site::healthy().serve());
    let scans_after = |flags: &str| {
        project
            .scan(&server, &format!("--cache cache {flags}"))
            .exits(0);
        server.requests_for("/robots.txt")
    };
    assert_eq!(
        [
            scans_after(""),
            scans_after(""),
            scans_after("--cache-ttl 0"),
            scans_after("--preview"),
            scans_after("--preview")
        ],
        [1, 1, 2, 3, 4]
    );
    project.write("readygate.toml", "[[page]]\npath = '/docs'");
    assert_eq!([scans_after(""), scans_after("")], [5, 5]);
    std::fs::read_dir(project.path("cache"))
        .unwrap()
        .for_each(|entry| std::fs::write(entry.unwrap().path(), "{").unwrap());
    assert_eq!(scans_after(""), 6);
}

#[test]
fn two_sites_on_one_origin_share_its_pacing() {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    static BUSY: AtomicUsize = AtomicUsize::new(0);
    static MOST: AtomicUsize = AtomicUsize::new(0);
    let (a, b) = (Site::healthy().under("/a"), Site::healthy().under("/b"));
    let server = Server::start(move |request| {
        MOST.fetch_max(BUSY.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(std::time::Duration::from_millis(10));
        BUSY.fetch_sub(1, SeqCst);
        if request.path.starts_with("/a/") {
            &a
        } else {
            &b
        }
        .answer("http", request)
    });
    Project::new()
        .scan_at(&format!("{0}/a/ {0}/b/", server.origin), "--concurrency 2")
        .exits(0)
        .prints("2 audit");
    assert_eq!(MOST.load(SeqCst), 2);
}

#[test]
fn a_bad_line_in_a_target_list_is_named() {
    let project = Project::new();
    project.write("sites.txt", "a.example\nb.example c.example\n");
    project
        .run("scan --targets sites.txt")
        .exits(2)
        .prints("sites.txt line 2");
    project.write("sites.txt", "# none\n");
    project
        .run("scan --targets sites.txt")
        .exits(2)
        .prints("no target");
}

#[test]
fn a_sarif_file_with_more_runs_than_github_takes_gets_a_warning() {
    let project = Project::new();
    let names: Vec<String> = (0..21).map(|number| format!("site{number}")).collect();
    for name in &names {
        project.build(name, &Site::healthy());
    }
    let scan = |sites: &[String]| {
        project.run(&format!(
            "scan {} --quiet --sarif out.sarif",
            sites.join(" ")
        ))
    };
    scan(&names)
        .exits(0)
        .prints("GitHub takes 20 runs in a file");
    assert_eq!(scan(&names[1..]).exits(0).text(), "");
}
