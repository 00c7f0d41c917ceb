//! Hosts that fail in passing, limit requests, restart, or are deployed to during a scan.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::support::{Project, Reply, Site, page};

/// Gives `fault` for the first so many requests for `path`.
fn at_first(site: Site, path: &'static str, times: usize, fault: Reply) -> Site {
    let asked = AtomicUsize::new(0);
    site.hook(move |request, reply| {
        let is_hit =
            request.path == path && request.query.is_empty() && asked.fetch_add(1, SeqCst) < times;
        if is_hit { fault.clone() } else { reply }
    })
}

/// From the request of this number on, and for so long, every answer is `fault`.
fn away(site: Site, from: usize, time: Duration, fault: Reply) -> Site {
    let (asked, since) = (AtomicUsize::new(0), OnceLock::new());
    site.hook(move |_, reply| {
        let is_away =
            asked.fetch_add(1, SeqCst) >= from && since.get_or_init(Instant::now).elapsed() < time;
        if is_away { fault.clone() } else { reply }
    })
}

/// A project whose `base.json` is a scan of this site.
fn with_baseline(site: &Site) -> Project {
    let project = Project::new();
    project.scan(&site.clone().serve(), "").exits(0);
    project.write("base.json", project.read("out.json"));
    project
}

/// Most of each case's time is spent waiting.
fn at_once<T: Send>(cases: impl IntoIterator<Item = T>, test: impl Fn(T) + Sync) {
    std::thread::scope(|scope| {
        for case in cases {
            scope.spawn(|| test(case));
        }
    });
}

#[test]
fn a_passing_error_is_asked_for_again_wherever_it_falls() {
    at_once([408, 500, 507, 520, 522, 530], |status| {
        let seen = Mutex::new(HashMap::new());
        let site = Site::healthy().hook(move |request, reply| {
            let is_known = seen
                .lock()
                .unwrap()
                .insert(format!("{}?{}", request.path, request.query), ())
                .is_some();
            if is_known {
                reply
            } else {
                Reply::status(status)
            }
        });
        let run = with_baseline(&Site::healthy()).scan(&site.serve(), "--baseline base.json");
        assert_eq!(run.exits(0).faults(), [""; 0], "{status}");
    });
}

#[test]
fn a_lasting_500_blocks_and_a_gateway_s_lasting_error_is_inconclusive() {
    at_once(
        [(500, 1), (408, 3), (502, 3), (522, 3)],
        |(status, code)| {
            let server = Site::healthy().set("/docs", Reply::status(status)).serve();
            with_baseline(&Site::healthy())
                .scan(&server, "--baseline base.json")
                .exits(code);
            // Three tries, and seven more requests for what blocks.
            assert_eq!(
                server.requests_for("/docs"),
                if code == 1 { 10 } else { 3 },
                "{status}"
            );
        },
    );
}

#[test]
fn what_would_block_is_asked_for_again() {
    let shell = Reply::html("<!doctype html><div id=app></div><script src=/a.js></script>");
    let faults = [
        ("/docs", 1, Reply::status(404)),
        ("/docs", 3, Reply::status(500)),
        ("/docs", 1, shell),
        ("/docs", 1, Reply::html(&page("/docs")[..260])),
        ("/llms.txt", 1, Reply::status(404)),
        ("/index.md", 1, Reply::status(403)),
        ("/sitemap.xml", 1, Reply::status(404)),
    ];
    at_once(faults, |(path, times, fault)| {
        let project = with_baseline(&Site::healthy());
        let passing = at_first(Site::healthy(), path, times, fault.clone());
        let run = project.scan(&passing.serve(), "--baseline base.json");
        crate::support::assert_has(
            run.exits(0).target()["notes"].to_string(),
            "from one request to the next",
        );
        let lasting = Site::healthy().set(path, fault);
        let run = project.scan(&lasting.serve(), "--baseline base.json");
        crate::support::assert_lacks(
            run.exits(1).target()["notes"].to_string(),
            "from one request to the next",
        );
    });
}

#[test]
fn a_passing_fault_beside_a_real_loss_is_not_blamed() {
    let site = at_first(
        Site::healthy().without_h1("/pricing"),
        "/docs",
        1,
        Reply::status(404),
    );
    let run = with_baseline(&Site::healthy()).scan(&site.serve(), "--baseline base.json");
    assert_eq!(run.exits(1).blocked(), ["page/h1:none /pricing"]);
}

#[test]
fn the_end_of_a_redirect_and_a_call_s_query_are_asked_for_again() {
    let moved = || {
        let site = Site::healthy().set("/old", Reply::status(301).with("location", "/docs/new"));
        site.set("/docs/new", Reply::html(page("/docs/new")))
            .link("/", "/old")
    };
    let passing = at_first(moved(), "/docs/new", 1, Reply::status(404));
    with_baseline(&moved())
        .scan(&passing.serve(), "--baseline base.json")
        .exits(0);

    let policy =
        "[gate]\nrequire = ['action/calls']\n[[call]]\nname = 'search'\npath = '/docs?q=fig'\n";
    let was_asked = AtomicBool::new(false);
    let site = Site::healthy().hook(move |request, reply| {
        match request.query == "q=fig" && !was_asked.swap(true, SeqCst) {
            true => Reply::status(403),
            false => reply,
        }
    });
    Project::with_policy(policy)
        .scan(&site.serve(), "")
        .exits(0);
}

#[test]
fn a_host_that_goes_down_before_it_confirms_a_loss_neither_fails_nor_passes() {
    let asked = AtomicUsize::new(0);
    let site = Site::healthy().remove("/docs").hook(move |request, reply| {
        asked.fetch_add(usize::from(request.path == "/docs"), SeqCst);
        if asked.load(SeqCst) > 1 {
            Reply::reset()
        } else {
            reply
        }
    });
    let project = with_baseline(&Site::healthy());
    project.write("readygate.toml", "[gate]\nallow_inconclusive = true\n");
    project.scan(&site.serve(), "--baseline base.json").exits(3);
}

#[test]
fn a_host_that_spoils_the_first_answer_of_each_page_blames_none() {
    let (healthy, seen) = (
        Site::healthy().add_many("/p", 70),
        Mutex::new(HashMap::new()),
    );
    let site = healthy.clone().hook(move |request, reply| {
        let is_first = seen
            .lock()
            .unwrap()
            .insert(request.path.clone(), ())
            .is_none();
        let is_a_page = request
            .path
            .strip_prefix("/p")
            .is_some_and(|number| number.parse::<u8>().is_ok());
        if is_first && is_a_page {
            Reply::html("<!doctype html><div id=app></div><script src=/a.js></script>")
        } else {
            reply
        }
    });
    with_baseline(&healthy)
        .scan(&site.serve(), "--baseline base.json")
        .exits(0)
        .prints("(70 pages)");
}

#[test]
fn a_loss_on_a_page_whose_size_keeps_changing_blocks_with_no_second_crawl() {
    let asked = AtomicUsize::new(0);
    let server = Site::healthy()
        .hook(move |request, reply| match request.path == "/docs" {
            true => Reply::html(
                page("/docs").replace("h1>", "h2>") + &" ".repeat(500 * asked.fetch_add(1, SeqCst)),
            ),
            false => reply,
        })
        .serve();
    let run = with_baseline(&Site::healthy()).scan(&server, "--baseline base.json");
    assert_eq!(run.exits(1).blocked(), ["page/h1:none /docs"]);
    assert_eq!(server.requests_for("/robots.txt"), 1);
}

#[test]
fn a_host_that_asks_for_an_hour_s_silence_is_not_asked_for_every_page() {
    let (site, hour) = (
        Site::healthy().add_many("/p", 300),
        Duration::from_secs(3600),
    );
    let project = with_baseline(&site);
    let server = away(
        site,
        40,
        hour,
        Reply::status(429).with("retry-after", "3600"),
    )
    .serve();
    project.scan(&server, "--baseline base.json").exits(3);
    assert!(server.requests().len() < 150, "{}", server.requests().len());
}

#[test]
fn a_host_that_takes_five_requests_a_second_slows_the_scan_and_passes() {
    let refusals = [
        Reply::status(429),
        Reply::status(429).with("retry-after", "1"),
        Reply::status(503),
    ];
    at_once(refusals, |refusal| {
        let (site, taken) = (
            Site::healthy().add_many("/p", 25),
            Mutex::new(Vec::<Instant>::new()),
        );
        let project = with_baseline(&site);
        let limited = site.hook(move |_, reply| {
            let mut taken = taken.lock().unwrap();
            taken.retain(|at| at.elapsed() < Duration::from_secs(1));
            if taken.len() >= 5 {
                return refusal.clone();
            }
            taken.push(Instant::now());
            reply
        });
        let run = project.scan(&limited.serve(), "--baseline base.json");
        assert_eq!(
            (
                run.exits(0).with_outcome(&["fail", "unknown"]),
                run.pages().len()
            ),
            (vec![], 28)
        );
    });
}

#[test]
fn a_host_that_is_away_for_some_seconds_is_waited_for() {
    let outages = [
        (0, 2, Reply::status(502)),
        (0, 5, Reply::status(502)),
        (20, 2, Reply::status(502)),
        (20, 5, Reply::status(500)),
        (20, 5, Reply::reset()),
    ];
    at_once(outages, |(from, seconds, fault)| {
        let site = Site::healthy().add_many("/p", 60);
        let server = away(site.clone(), from, Duration::from_secs(seconds), fault).serve();
        assert_eq!(
            with_baseline(&site)
                .scan(&server, "--baseline base.json")
                .exits(0)
                .with_outcome(&["fail", "unknown"]),
            [""; 0]
        );
    });
}

#[test]
fn a_host_that_is_down_is_not_asked_for_every_page_and_blames_none() {
    at_once(
        [
            Reply::status(500),
            Reply::status(502),
            Reply::reset(),
            Reply::stall(),
        ],
        |fault| {
            let site = Site::healthy().add_many("/p", 400);
            let server = away(site.clone(), 60, Duration::MAX, fault).serve();
            let run = with_baseline(&site).scan(&server, "--baseline base.json --timeout 3");
            run.exits(3).prints("stopped answering");
            assert!(
                run.blocked().is_empty() && server.requests().len() < 200,
                "{}",
                server.requests().len()
            );
        },
    );
}

#[test]
fn an_audit_names_a_page_that_it_could_not_read_and_gives_no_score_for_a_host_that_went_down() {
    let sites = [
        (
            Site::healthy().set("/docs", Reply::status(503)),
            0,
            "Could not be read: “/docs”",
        ),
        (
            away(Site::healthy(), 6, Duration::MAX, Reply::status(503)),
            3,
            "stopped answering",
        ),
    ];
    at_once(sites, |(site, code, words)| {
        let run = Project::new().scan(&site.serve(), "");
        assert_eq!(
            run.exits(code).prints(words).text().contains("of 100"),
            code == 0
        );
    });
}

#[test]
fn a_deployment_during_the_scan_makes_it_stale() {
    let deployed_at = |path: &'static str| {
        let is_new = AtomicBool::new(false);
        Site::healthy().hook(move |request, reply| {
            let was_new = is_new.fetch_or(request.path == path, SeqCst);
            reply.with("x-commit", if was_new { "bbbbbbb" } else { "aaaaaaa" })
        })
    };
    let project = Project::new();
    project
        .scan(&deployed_at("/docs").serve(), "--wait-for aaaaaaa")
        .unseen("stale")
        .prints("another version");
    project
        .scan(&deployed_at("/never").serve(), "--wait-for aaaaaaa")
        .exits(0);
}

#[test]
fn a_baseline_that_starts_late_is_waited_for_and_need_not_have_the_commit() {
    let late = || away(Site::healthy(), 0, Duration::from_secs(1), Reply::reset()).serve();
    let now = Site::healthy().root_header("x-commit", "aaaaaaa").serve();
    for (flags, code) in [("", 3), ("--wait 30", 0), ("--wait-for aaaaaaa", 0)] {
        let baseline = late();
        Project::new()
            .scan(
                &now,
                &format!("--retries 0 --baseline {} {flags}", baseline.origin),
            )
            .exits(code);
    }
}
