//! Hostile and broken servers, files and disks. Each scan must end with the right outcome, within its memory.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use crate::support::{Project, Reply, Run, Site, gzip, page};

const MIB: usize = 1 << 20;
const HTML_HEAD: &str = "HTTP/1.1 200 OK\r\ncontent-type: text/html\r\n";

/// Scans the site, and holds the scan's peak memory under 250 MB where the system shows it.
#[track_caller]
fn survive(site: Site, flags: &str) -> Run {
    let (server, project) = (site.serve(), Project::new());
    let mut command = project.command(&format!(
        "scan {} --allow-private --retries 0 --quiet --json out.json {flags}",
        server.origin
    ));
    let (mut child, mut peak_kib) = (
        command
            .stderr(std::process::Stdio::piped())
            .spawn()
            .unwrap(),
        0,
    );
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        peak_kib = status
            .lines()
            .find_map(|line| {
                line.strip_prefix("VmHWM:")?
                    .split_whitespace()
                    .next()?
                    .parse()
                    .ok()
            })
            .unwrap_or(peak_kib);
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(peak_kib < 244_000, "the scan took {peak_kib} KiB");
    Run::new(child.wait_with_output().unwrap(), project.json("out.json"))
}

fn endless(piece: Vec<u8>, pause: Duration) -> Reply {
    Reply::raw(move |stream| {
        write!(stream, "{HTML_HEAD}\r\n")?;
        loop {
            stream.write_all(&piece)?;
            std::thread::sleep(pause);
        }
    })
}

#[test]
fn endless_and_dripping_bodies_end_at_their_limits() {
    let flood = endless(vec![b'a'; MIB], Duration::ZERO);
    survive(Site::healthy().set("/", flood.clone()), "").unseen("too-large");
    let flooded = (0..20).fold(Site::healthy().add_many("/p", 20), |site, n| {
        site.set(&format!("/p{n}"), flood.clone())
    });
    survive(flooded, "").says("crawl/status", "unknown", "16 MiB");
    survive(
        Site::healthy().set("/", endless(vec![b'a'], Duration::from_millis(50))),
        "--timeout 1",
    )
    .unseen("timeout");
}

#[test]
fn a_linked_download_is_not_read() {
    let download = Reply::raw(|stream| {
        write!(
            stream,
            "HTTP/1.1 200 OK\r\ncontent-type: application/zip\r\n\r\n"
        )?;
        std::thread::sleep(Duration::from_secs(60));
        Ok(())
    });
    assert_eq!(
        survive(
            Site::healthy()
                .link("/", "/all.zip")
                .set("/all.zip", download),
            ""
        )
        .faults(),
        [""; 0]
    );
}

#[test]
fn truncated_and_mislabelled_bodies_and_resets_are_unknown_and_not_the_page_s_fault() {
    let truncated =
        Reply::raw(|stream| write!(stream, "{HTML_HEAD}content-length: 9999\r\n\r\n<main>"));
    let garbage = Reply::raw(|stream| stream.write_all(b"\0\x01 not HTTP"));
    for answer in [
        truncated,
        garbage,
        Reply::html(page("/docs")).with("content-encoding", "gzip"),
        Reply::reset(),
        Reply::status(403).with("cf-mitigated", "challenge"),
    ] {
        let run = survive(Site::healthy().set("/docs", answer), "");
        assert_eq!(
            run.is("crawl/status", "unknown")
                .is("page/h1", "unknown")
                .with_outcome(&["fail", "warn"]),
            [""; 0]
        );
    }
}

#[test]
fn compression_bombs_stop_at_the_limits() {
    let bomb = gzip(&vec![b' '; MIB]).repeat(1_000);
    let site = (0..10).fold(Site::healthy().add_many("/p", 10), |site, n| {
        site.set(
            &format!("/p{n}"),
            Reply::html(bomb.clone()).with("content-encoding", "gzip"),
        )
    });
    survive(site, "").says("crawl/status", "unknown", "16 MiB");
    survive(
        Site::healthy().set("/sitemap.xml", Reply::new("application/gzip", bomb)),
        "",
    )
    .says("crawl/sitemap", "unknown", "50 MiB");
}

#[test]
fn huge_headers_and_redirect_loops_are_named() {
    survive(
        Site::healthy().root_header("x-big", &"a".repeat(2 * MIB)),
        "",
    )
    .unseen("too-large");
    survive(Site::healthy().set("/docs", Reply::redirect("/docs")), "").says(
        "crawl/status",
        "fail",
        "loop",
    );
    let onwards = Site::healthy().hook(|request, reply| {
        if request.path.starts_with("/docs") {
            Reply::redirect(&format!("{}x", request.path))
        } else {
            reply
        }
    });
    survive(onwards, "").says("crawl/status", "fail", "limit of 10");
}

#[test]
fn deep_nesting_is_read_or_refused_by_name() {
    let nested = format!(
        "{}<h1>Deep</h1>{}",
        "<div>".repeat(200_000),
        "</span>".repeat(20_000)
    );
    survive(
        Site::healthy()
            .without_h1("/docs")
            .in_main("/docs", &nested),
        "",
    )
    .is("page/h1", "pass");
    survive(Site::healthy().json_ld("/", &"[".repeat(200_000)), "").says(
        "entity/json-ld",
        "fail",
        "128",
    );
    survive(
        Site::healthy().set(
            "/sitemap.xml",
            Reply::text(format!("<urlset>{}", "<a>".repeat(200_000))),
        ),
        "",
    )
    .says("crawl/sitemap", "fail", "128");
}

#[test]
fn wide_json_is_refused_before_it_fills_memory() {
    survive(
        Site::healthy().set(
            "/openapi.json",
            Reply::json(format!("[{}0]", r#"{"a":1},"#.repeat(3 * MIB))),
        ),
        "",
    )
    .says("action/interface", "unknown", "limit");
}

#[test]
fn xml_entities_are_not_expanded_and_sitemap_cycles_end() {
    let entities: String = (1..12)
        .map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(10)))
        .collect();
    let site = Site::healthy().edit(
        "/sitemap.xml",
        "<urlset>",
        &format!("<!DOCTYPE a [<!ENTITY e0 'a'>{entities}]><urlset>&e11;"),
    );
    survive(site, "").says("crawl/sitemap", "warn", "not expanded");
    let index = |next: &str| {
        Reply::text(format!(
            "<sitemapindex><sitemap><loc>{{origin}}{next}</loc></sitemap></sitemapindex>"
        ))
    };
    survive(
        Site::healthy()
            .set("/sitemap.xml", index("/b.xml"))
            .set("/b.xml", index("/sitemap.xml")),
        "",
    )
    .says("crawl/sitemap", "fail", "no URL");
}

#[test]
fn robots_patterns_cannot_backtrack_and_a_long_file_is_cut() {
    let path = format!("/{}", "a".repeat(1_500));
    let site = Site::healthy().add(&path).robots(&format!(
        "User-agent: *\n{}",
        format!("Disallow: /{}b\n", "*a".repeat(500)).repeat(100)
    ));
    assert!(survive(site, "").pages().contains(&path.as_str()));
    survive(
        Site::healthy().robots(&format!(
            "User-agent: *\n{}Disallow: /",
            "# padding\n".repeat(60_000)
        )),
        "",
    )
    .says("discovery/robots", "pass", "512 KiB");
}

#[test]
fn endless_generated_links_end() {
    let calendar = Site::healthy().link("/", "/day/0").hook(|request, reply| {
        match request
            .path
            .strip_prefix("/day/")
            .and_then(|day| day.parse::<u32>().ok())
        {
            Some(day) => Reply::html(
                page(&request.path)
                    .replace("</nav>", &format!("<a href=/day/{}>x</a></nav>", day + 1)),
            ),
            None => reply,
        }
    });
    assert_eq!(survive(calendar.clone(), "").exits(0).pages().len(), 1_003);
    assert_eq!(
        survive(calendar.clone(), "--max-pages 50")
            .exits(0)
            .pages()
            .len(),
        50
    );
    survive(calendar, "--max-pages all")
        .exits(3)
        .says("crawl/status", "unknown", "limit of 1000");
}

#[test]
fn a_site_that_fails_each_first_request_gives_the_report_of_a_calm_one() {
    let asked = Mutex::new(HashSet::new());
    let site = Site::healthy()
        .without_h1("/docs")
        .hook(move |request, reply| {
            match asked
                .lock()
                .unwrap()
                .insert(format!("{}?{}", request.path, request.query))
            {
                true if request.header("x-mood") == "flaky" => Reply::status(503),
                _ => reply,
            }
        });
    let (server, project) = (site.serve(), Project::new());
    let flaky = project.scan(&server, "--header 'x-mood: flaky'");
    let calm = project.scan(&server, "--header 'x-mood: placid'");
    assert_eq!(flaky.outside_run(), calm.outside_run());
    assert_eq!(
        flaky.target()["run"]["requests"],
        2 * calm.target()["run"]["requests"].as_u64().unwrap()
    );
}

#[test]
fn a_retry_after_beyond_the_deadline_is_not_waited_for() {
    let server = Site::healthy()
        .set("/llms.txt", Reply::status(429).with("retry-after", "86400"))
        .serve();
    Project::new()
        .scan(&server, "--max-pages 1")
        .is("content/llms-txt", "unknown");
    assert_eq!(server.requests_for("/llms.txt"), 1);
}

#[test]
fn an_unwritable_output_is_found_before_any_request() {
    let (server, project) = (Site::healthy().serve(), Project::new());
    project.write("file", "");
    project
        .scan(&server, "--sarif file/out.sarif")
        .exits(2)
        .prints("cannot write file/out.sarif");
    project
        .scan(&server, "--sarif .")
        .exits(2)
        .prints("directory");
    assert!(server.requests().is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_the_earlier_reports_whole() {
    let project = Project::new();
    project.build("dist", &Site::healthy());
    ["out/a.xml", "out/a.json"]
        .iter()
        .for_each(|name| project.write(name, "earlier"));
    project
        .shell("trap '' XFSZ; ulimit -f 40; $readygate scan dist --quiet --junit out/a.xml --json out/a.json")
        .exits(2)
        .prints("cannot write out/a.json");
    project
        .run("scan dist --json out/a.json --html /dev/full")
        .exits(2)
        .prints("No space left");
    assert_eq!(
        (
            project.read("out/a.xml"),
            project.read("out/a.json"),
            project.path("out").read_dir().unwrap().count()
        ),
        ("earlier".into(), "earlier".into(), 2)
    );
}

#[test]
fn a_closed_pipe_changes_neither_the_verdict_nor_the_files() {
    let project = Project::with_policy("[gate]\nmin_pages = 9");
    project.build("dist", &Site::healthy());
    for arguments in [
        "scan dist --json out.json",
        "scan dist --json - --junit out.xml",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            project
                .command(arguments)
                .stdout(writer.try_clone().unwrap())
                .stderr(writer)
                .status()
                .unwrap()
                .code(),
            Some(1)
        );
    }
    assert!(project.json("out.json")["verdict"] == "fail" && project.path("out.xml").exists());
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_the_earlier_report_whole() {
    let (server, project) = (
        Site::healthy()
            .set("/docs", endless(vec![b'a'], Duration::from_millis(50)))
            .serve(),
        Project::new(),
    );
    project.write("out/a.json", "earlier");
    let code = project.interrupt_scan(&server, "--json out/a.json", "/docs");
    assert_eq!(
        (
            code,
            project.read("out/a.json"),
            project.path("out").read_dir().unwrap().count()
        ),
        (Some(130), "earlier".into(), 1)
    );
}

#[test]
fn a_long_base_does_not_multiply_the_links() {
    let links: String = (0..20_000).map(|n| format!("<a href=p{n}>x</a>")).collect();
    let long = "a".repeat(100_000);
    for base in [
        format!("/{long}/"),
        format!("https://{long}.example/"),
        format!("http://{long}@a.example/"),
    ] {
        let site = Site::healthy()
            .in_head("/docs", &format!("<base href='{base}'>"))
            .in_main("/docs", &links);
        assert_eq!(survive(site, "").exits(0).pages().len(), 3);
    }
    // Its folder is short, so the links lead to pages.
    let site = Site::healthy()
        .in_head("/docs", &format!("<base href='/{long}?{long}'>"))
        .link("/docs", "gone");
    assert!(survive(site, "").pages().contains(&"/gone"));
    let moved = Site::healthy().set("/docs", Reply::redirect(&format!("/{}/", &long[..60_000])));
    survive(moved, "").says("crawl/status", "unknown", "limit of 2 KiB");
}
