//! Regressions against a saved report, a live site and a directory.

use crate::support::{
    PRODUCTION, Project, Reply, Run, Site, assert_has, compare_under, page, utf16,
};

/// What a host answers in place of a 404.
type ForMissingPaths = fn(Reply) -> Reply;

#[track_caller]
fn compare(before: Site, now: Site) -> Run {
    compare_under("", before, now)
}

#[test]
fn only_the_new_fault_blocks() {
    let before = Site::healthy()
        .add("/a")
        .add("/b")
        .add("/c")
        .remove("/a")
        .without_h1("/c");
    let run = compare(
        before,
        Site::healthy()
            .add("/a")
            .add("/b")
            .add("/c")
            .remove("/a")
            .remove("/b"),
    );
    assert_eq!(run.exits(1).violations(), ["regression crawl/status /b"]);
    run.prints("“/b”: It answers 404");
    let compared = &run.target()["comparison"];
    let lists = |field: &str, check: &str, page: &str| {
        compared[field]
            .as_array()
            .unwrap()
            .contains(&serde_json::json!({ "check": check, "pages": [page] }))
    };
    assert!(
        lists("new", "crawl/status", "/b")
            && lists("fixed", "page/h1", "/c")
            && lists("known", "crawl/status", "/a"),
        "{compared}"
    );
    assert_has(
        run.check("crawl/status")["reproduce"].as_str().unwrap(),
        "/b",
    );
}

#[test]
fn a_dropped_well_known_folder_is_a_regression_with_its_score_change() {
    let run = compare(
        Site::healthy(),
        Site::healthy().remove("/.well-known/api-catalog"),
    );
    assert_eq!(run.violations(), ["regression discovery/api-catalog /"]);
    let scores = ["scores_before", "scores_now"].map(|side| {
        run.target()["comparison"][side]["pillars"]["discovery"]
            .as_f64()
            .unwrap()
    });
    assert_eq!(scores[1] - scores[0], -40.0);
}

#[test]
fn each_turn_for_the_worse_blocks_and_the_others_do_not() {
    let warned = || Site::healthy().in_main("/docs", "<h1>Two</h1>");
    let failed = || Site::healthy().without_h1("/docs");
    for (before, now, code) in [
        (Site::healthy(), warned(), 1),
        (warned(), failed(), 1),
        (failed(), warned(), 0),
        (warned(), warned(), 0),
    ] {
        compare_under("[gate]\nblock = 'all'", before, now).exits(code);
    }
    compare(
        Site::healthy(),
        Site::healthy().in_main("/docs", "<h2>Details</h2>"),
    )
    .exits(0);
    compare_under("[gate]\nignore = ['page/h1']", Site::healthy(), failed()).exits(0);
}

#[test]
fn what_vanishes_or_arrives_broken_is_a_regression() {
    let advertised = Site::healthy().in_head(
        "/docs",
        "<link rel=alternate type=text/markdown href=/docs.md>",
    );
    let mirrored = advertised
        .clone()
        .set("/docs.md", Reply::new("text/markdown", "# Docs"));
    assert_eq!(
        compare(mirrored, Site::healthy()).violations(),
        ["regression content/mirrors /docs"]
    );
    assert_eq!(
        compare(Site::healthy(), advertised).violations(),
        ["regression content/mirrors /docs"]
    );
    assert!(
        compare(Site::healthy(), Site::healthy().remove("/llms.txt"))
            .violations()
            .contains(&"regression content/llms-txt /".into())
    );
}

#[test]
fn what_can_no_longer_be_measured_is_inconclusive() {
    let (project, healthy) = (Project::new(), Site::healthy().serve());
    project
        .scan(
            &Site::healthy().set("/docs", Reply::status(503)).serve(),
            &format!("--retries 0 --baseline {}", healthy.origin),
        )
        .exits(3);
    let down = Site::healthy().set("/", Reply::status(500)).serve();
    project
        .scan(&healthy, &format!("--baseline {}", down.origin))
        .exits(3)
        .prints("The baseline was not observed");
}

#[test]
fn a_page_that_is_removed_cleanly_or_respelt_does_not_block() {
    compare(Site::healthy(), Site::healthy().remove_cleanly("/docs"))
        .exits(0)
        .prints("1 page removed: “/docs”");
    compare(
        Site::healthy().without_h1("/docs"),
        Site::healthy()
            .remove_cleanly("/docs")
            .add("/docs/")
            .without_h1("/docs/")
            .redirect("/docs", "/docs/"),
    )
    .exits(0);
}

#[test]
fn what_a_new_page_lacks_blocks_only_where_advice_does() {
    let now = || Site::healthy().add("/new").without_h1("/new");
    compare(Site::healthy(), now()).exits(0);
    assert_eq!(
        compare_under("[gate]\nblock = 'all'", Site::healthy(), now()).violations(),
        ["regression page/h1 /new"]
    );
}

#[test]
fn a_new_key_page_is_not_excused_by_its_absence_in_the_baseline() {
    let run = compare_under(
        "[[page]]\npath = '/new'\ntext = ['$45']",
        Site::healthy(),
        Site::healthy().add("/new"),
    );
    assert_eq!(run.violations(), ["regression page/claims /new"]);
}

#[test]
fn old_faults_outside_the_baseline_s_sample_do_not_block_and_a_broken_new_page_does() {
    let project = Project::new();
    let before = (0..1_000).fold(Site::healthy().add_many("/p/", 5_000), |site, n| {
        site.without_h1(&format!("/p/{}", n * 5))
    });
    project
        .build("dist", &before)
        .run("scan dist --max-pages 50 --json base.json")
        .exits(0);
    project.scan_at("dist", "--baseline base.json").exits(0);
    project.write(
        "dist/new.html",
        page("/new")
            .replace("{origin}", PRODUCTION)
            .replace("\"@type\":", ""),
    );
    project.write(
        "dist/docs.html",
        project
            .read("dist/docs.html")
            .replace("</nav>", "<a href=/new>x</a></nav>"),
    );
    assert_eq!(
        project.scan_at("dist", "--baseline base.json").violations(),
        ["regression page/structured-data /new"]
    );
}

#[test]
fn new_pages_are_added_to_the_sample_and_it_does_not_grow_from_run_to_run() {
    let (project, mut site) = (Project::new(), Site::healthy().add_many("/p/", 60));
    project.scan(&site.clone().serve(), "--max-pages 10");
    for round in 0..4 {
        std::fs::rename(project.path("out.json"), project.path("base.json")).unwrap();
        site = site.add_many(&format!("/new{round}-"), 3);
        let run = project.scan(&site.clone().serve(), "--max-pages 10 --baseline base.json");
        assert!(
            run.exits(0)
                .pages()
                .contains(&format!("/new{round}-2").as_str())
                && run.pages().len() <= 16,
            "{:?}",
            run.pages()
        );
    }
}

#[test]
fn lost_text_types_and_sitemap_urls_are_told_in_words() {
    let wordy = Site::healthy()
        .in_main("/pricing", &"<p>word</p>".repeat(826))
        .edit("/pricing", "Organization", "Offer");
    let run = compare(wordy, Site::healthy());
    run.prints("fell from 900 words to 74").prints("“Offer”");
    assert_eq!(
        run.causes(),
        ["crawl/content:text-lost", "page/structured-data:type-lost"]
    );
    let run = compare(
        Site::healthy(),
        Site::healthy().set("/sitemap.xml", Reply::text("{origin}/")),
    );
    assert_eq!(
        run.prints("The sitemap fell from 3 URLs to 1").violations(),
        ["regression crawl/sitemap /"]
    );
}

#[test]
fn an_agent_newly_shut_out_blocks_unless_the_policy_says_so() {
    let shut = || {
        Site::healthy().robots("User-agent: *\nAllow: /\n\nUser-agent: OAI-SearchBot\nDisallow: /")
    };
    compare(Site::healthy(), shut())
        .exits(1)
        .prints("`OAI-SearchBot` is now shut out by robots.txt line 5");
    compare_under(
        "[agents]\nblock = ['OAI-SearchBot']",
        Site::healthy(),
        shut(),
    )
    .exits(0);
    compare(
        Site::healthy(),
        Site::healthy().robots("User-agent: *\nDisallow: /docs"),
    )
    .exits(1)
    .prints("shut out of “/docs”");
    compare(
        Site::healthy(),
        Site::healthy().robots("User-agent: *\nDisallow: /tmp"),
    )
    .exits(0);
}

#[test]
fn a_disallowed_path_newly_opened_blocks_where_advice_does() {
    compare_under(
        "[gate]\nblock = 'all'",
        Site::healthy().robots("User-agent: *\nDisallow: /checkout"),
        Site::healthy(),
    )
    .exits(1)
    .prints("now let into “/checkout”");
}

#[test]
fn a_linked_page_that_goes_behind_a_login_is_a_regression() {
    let before = Site::healthy()
        .set("/a", Reply::html(page("/a")))
        .link("/", "/a");
    let (old, new) = (
        before.clone().serve(),
        before.set("/a", Reply::status(403)).serve(),
    );
    assert_eq!(
        Project::new()
            .scan(&new, &format!("--baseline {}", old.origin))
            .violations(),
        ["regression crawl/status /a"]
    );
}

#[test]
fn what_only_the_edge_supplies_is_not_compared_across_kinds() {
    let managed = "# BEGIN Cloudflare Managed content\nUser-agent: GPTBot\nDisallow: /\n# END Cloudflare Managed Content\nUser-agent: *\nAllow: /";
    let plain = Site::healthy()
        .map("/", |root| root.without("link").without("cache-control"))
        .remove("/index.md")
        .edit("/llms.txt", "index.md", "docs");
    let edge =
        plain
            .clone()
            .robots(managed)
            .hook(|request, reply| match request.header("accept") {
                "text/markdown" => Reply::new("text/markdown", "# Shop").with("vary", "accept"),
                _ => reply
                    .with("cache-control", "max-age=5")
                    .with("cf-cache-status", "HIT"),
            });
    let production = edge.serve();
    let flags = format!("--baseline {}", production.origin);
    Project::new()
        .scan(
            &plain.clone().naming(&production.origin).serve(),
            &format!("--preview {flags}"),
        )
        .exits(0)
        .prints("Agents lose nothing");
    Project::new().scan(&plain.serve(), &flags).exits(1);
}

#[test]
fn another_checkout_s_build_uses_its_own_host_file() {
    let project = Project::new();
    project
        .build("dist", &Site::healthy())
        .build("base/dist", &Site::healthy());
    std::fs::rename(
        project.path("base/dist/_headers"),
        project.path("base/_headers"),
    )
    .unwrap();
    std::fs::remove_file(project.path("dist/_headers")).unwrap();
    project.scan_at("dist", "--baseline base/dist").exits(1);
    project
        .shell("$readygate scan $PWD/dist --baseline $PWD/base/dist/")
        .exits(1);
}

#[test]
fn a_truncated_foreign_or_newer_baseline_is_refused_as_such() {
    let project = Project::new();
    project
        .build("dist", &Site::healthy())
        .run("scan dist --json base.json");
    let good = project.read("base.json");
    let cases = [
        (
            good[..good.floor_char_boundary(good.len() / 2)].to_owned(),
            "truncated",
        ),
        (String::new(), "empty"),
        (r#"{"version":"2.1.0","runs":[]}"#.into(), "foreign"),
        ("<html>".into(), "foreign"),
        (
            good.replace("\"schema_version\": 2", "\"schema_version\": 3"),
            "newer version",
        ),
        (good.replace("\"checks\"", "\"cheques\""), "damaged"),
    ];
    for (text, words) in cases {
        project.write("bad.json", text);
        project
            .scan_at("dist", "--baseline bad.json")
            .exits(2)
            .prints(words);
    }
    project
        .scan_at(
            "dist",
            "--baseline base.json --production-url https://other.example",
        )
        .exits(2)
        .prints("foreign");
    project
        .scan_at("dist", "--baseline missing.json")
        .exits(2)
        .prints("missing.json");
    project.write("base.json", utf16(&good));
    project.scan_at("dist", "--baseline base.json").exits(0);
}

#[test]
fn mending_contradicting_signals_is_no_regression() {
    let saying = |second: &str| {
        Site::healthy().robots(&format!(
            "User-agent: *\nContent-Signal: ai-train=no\nContent-Usage: {second}"
        ))
    };
    compare(saying("train-ai=y"), saying("train-ai=y")).is("content/signals", "warn");
    compare(saying("train-ai=y"), saying("train-ai=n"))
        .is("content/signals", "info")
        .exits(0);
}

#[test]
fn pages_that_only_the_baseline_leads_to_do_not_count_as_found() {
    let site = Site::healthy().add("/a").remove("/sitemap.xml");
    let run = compare_under(
        "[gate]\nmin_pages = 4",
        site.clone(),
        site.unlink("/a")
            .unlink("/docs")
            .link("/a", "/docs")
            .link("/docs", "/a"),
    );
    assert_eq!(
        run.causes(),
        ["crawl/orphans:unreachable", "min_pages:not-met"]
    );
}

#[test]
fn a_waiver_for_one_page_does_not_lift_a_rule_that_shuts_others() {
    let site = Site::healthy().add("/guide/a").add("/guide/b");
    let waiver = "[[waiver]]\ncheck = 'crawl/agents'\npages = ['/guide/a']\nreason = 'Private'";
    let run = compare_under(
        waiver,
        site.clone(),
        site.robots("User-agent: GPTBot\nDisallow: /guide"),
    );
    assert_eq!(run.violations(), ["regression crawl/agents /guide/b"]);
}

#[test]
fn a_page_is_removed_cleanly_from_a_host_that_never_answers_404() {
    let hosts: [ForMissingPaths; 2] = [|reply| reply.code(403), |_| Reply::redirect("/404.html")];
    for missing in hosts {
        let serve = |site: Site| {
            let site = site.set("/404.html", Reply::html("<p>Not found"));
            site.hook(move |_, reply| {
                if reply.status == 404 {
                    missing(reply)
                } else {
                    reply
                }
            })
            .serve()
        };
        let old = serve(Site::healthy());
        let against_old =
            |site: Site| Project::new().scan(&serve(site), &format!("--baseline {}", old.origin));
        against_old(Site::healthy().remove_cleanly("/docs"))
            .exits(0)
            .prints("1 page removed");
        against_old(Site::healthy().remove("/docs")).exits(1);
    }
}

#[test]
fn the_command_for_lost_text_shows_that_page() {
    let run = compare(
        Site::healthy().in_main("/docs", &"<p>Many more words.</p>".repeat(200)),
        Site::healthy(),
    );
    assert_has(
        run.exits(1).check("crawl/content")["reproduce"]
            .as_str()
            .unwrap(),
        "/docs",
    );
}

#[test]
fn what_a_baseline_cannot_show_is_said() {
    let project = Project::new();
    project
        .build("dist", &Site::healthy())
        .build("old", &Site::healthy())
        .run("scan dist --baseline ./dist/")
        .exits(2)
        .prints("target itself");
    project.run("scan old --max-pages 1 --json base.json");
    project
        .run("scan dist --baseline base.json")
        .exits(0)
        .prints("Not compared: 2 pages");
    project.write("vercel.json", "{}");
    project
        .run("scan dist --baseline old")
        .exits(0)
        .prints("a change to that file is not seen");
    project
        .plain_site("new", &[])
        .plain_site("other", &[])
        .run("scan other new --baseline base.json")
        .exits(2)
        .prints("foreign");
    project
        .run("scan old new --baseline base.json --markdown -")
        .exits(0)
        .prints("not compared: `new`");
}

#[test]
fn what_a_live_baseline_answers_for_any_path_excuses_no_new_page() {
    let varied = |_| {
        Reply::html(format!(
            "<p>That is not here. Try plant number {}, which is just as good.",
            fastrand::u32(..)
        ))
    };
    let cases: [(ForMissingPaths, Site, &str); 2] = [
        (
            |reply| reply.code(500),
            Site::healthy().link("/", "/new"),
            "regression crawl/status /new",
        ),
        (
            varied,
            Site::healthy().add("/new").json_ld("/new", "{"),
            "regression page/structured-data /new",
        ),
    ];
    for (missing, now, violation) in cases {
        let serve = |site: Site| {
            site.hook(move |request, reply| {
                if reply.status == 404 && !request.path.contains('.') {
                    missing(reply)
                } else {
                    reply
                }
            })
            .serve()
        };
        let old = serve(Site::healthy());
        assert_eq!(
            Project::new()
                .scan(&serve(now), &format!("--baseline {}", old.origin))
                .violations(),
            [violation]
        );
    }
}

#[test]
fn a_page_that_a_saved_sample_could_not_have_found_is_not_new() {
    let site = (0..40).fold(Site::healthy().add_many("/p/", 40), |site, n| {
        site.link(&format!("/p/{n}"), &format!("/gone/{}", n / 4))
    });
    let project = Project::new();
    project
        .build("dist", &site)
        .run("scan dist --max-pages 6 --json base.json");
    project
        .scan_at("dist", "--baseline base.json")
        .exits(0)
        .prints("Not compared");
    let site = site.add("/new").link("/new", "/typo").link("/", "/slip");
    let run = project
        .build("dist", &site)
        .scan_at("dist", "--baseline base.json");
    assert_eq!(
        run.violations(),
        [
            "regression crawl/status /slip",
            "regression crawl/status /typo"
        ]
    );
}

#[test]
fn a_renamed_page_keeps_its_known_faults_and_one_that_is_sent_to_the_root_is_lost() {
    let before = Site::healthy()
        .add("/about")
        .without_h1("/about")
        .remove("/sitemap.xml");
    let old = before.clone().serve();
    let against_old =
        |site: Site| Project::new().scan(&site.serve(), &format!("--baseline {}", old.origin));
    let renamed = Site::healthy()
        .add("/team")
        .without_h1("/team")
        .set("/about", Reply::redirect("/team"))
        .remove("/sitemap.xml");
    against_old(renamed)
        .exits(0)
        .prints("“/about” has moved to “/team”");
    assert_eq!(
        against_old(before.set("/docs", Reply::redirect("/"))).violations(),
        ["regression crawl/status /docs"]
    );
}

#[test]
fn losing_the_way_to_most_pages_is_a_regression() {
    let site = Site::healthy().remove("/sitemap.xml");
    let run = compare(site.clone(), site.unlink("/docs").unlink("/pricing"));
    assert_eq!(
        run.violations(),
        [
            "regression crawl/orphans /docs",
            "regression crawl/orphans /pricing"
        ]
    );
}
