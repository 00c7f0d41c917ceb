//! The finding is the unit: each is reported, compared and waived on its own.

use serde_json::{Value, json};

use crate::support::{
    Project, Reply, Site, api, assert_has, assert_lacks, compare, compare_served, compare_under,
    post,
};

const DECLARED: &str = "[[page]]\npath = '/pricing'\ntext = ['free delivery']\n";

fn with_wrong_price(site: Site) -> Site {
    site.in_main("/pricing", r#"<script type="application/ld+json">{"@type":"Offer","price":"45"}</script><p>Only $57.</p>"#)
}

fn with_declared_text(site: Site) -> Site {
    site.in_main("/pricing", "<p>Free delivery.</p>")
}

#[test]
fn two_faults_on_a_page_are_two_findings_each_with_its_own_fix_and_command() {
    let project = Project::new();
    let run = project
        .build(
            "dist",
            &with_wrong_price(Site::manual()).in_main("/pricing", "<img src=/a/fern.png?v=3>"),
        )
        .scan_at("dist", "--verbose");
    let findings = run.check("page/claims")["findings"].as_array().unwrap();
    let identities: Vec<Value> = findings
        .iter()
        .map(|finding| json!([finding["fault"], finding["item"]]))
        .collect();
    assert_eq!(
        identities,
        [
            json!(["price-not-shown", "45"]),
            json!(["no-alt", "fern.png"])
        ]
    );
    assert_ne!(findings[0]["id"], findings[1]["id"]);
    run.prints("from the same value")
        .prints("Describe the image");
    project
        .shell(findings[0]["reproduce"].as_str().unwrap())
        .prints("price");
    project
        .shell(findings[1]["reproduce"].as_str().unwrap())
        .prints("<img");
}

#[test]
fn an_old_fault_hides_no_new_one_on_its_page() {
    let before = with_declared_text(with_wrong_price(Site::manual()));
    let run = compare_under(DECLARED, before.clone(), with_wrong_price(Site::manual()));
    assert_eq!(
        run.exits(1).blocked(),
        ["page/claims:missing-text /pricing free delivery"]
    );
    compare_under(DECLARED, before.clone(), before).exits(0);
}

#[test]
fn each_dead_link_of_llms_txt_is_its_own_finding() {
    let one = || Site::manual().in_llms_txt("/a.md");
    assert_eq!(
        compare(one(), one().in_llms_txt("/b.md")).blocked(),
        ["content/llms-txt:dead-link /llms.txt /b.md"]
    );
    assert_eq!(
        compare(one(), Site::manual().in_llms_txt("/b.md")).blocked(),
        ["content/llms-txt:dead-link /llms.txt /b.md"]
    );
    assert_eq!(
        compare(one(), one()).exits(0).check("content/llms-txt")["findings"][0]["known"],
        true
    );
}

#[test]
fn a_link_is_its_source_and_its_target() {
    let two = || Site::manual().link("/", "/a").link("/", "/b");
    assert_eq!(
        compare(two(), two().link("/", "/c")).blocked(),
        ["crawl/status:dead-link / /c"]
    );
    assert_eq!(
        compare(two(), two().link("/docs", "/a")).blocked(),
        ["crawl/status:dead-link /docs /a"]
    );
    compare(two().link("/docs", "/a"), two().link("/", "/a/")).exits(0);
}

#[test]
fn a_dead_link_in_a_template_is_one_finding() {
    let in_every_page = |pages: usize| {
        (0..pages).fold(Site::healthy().add_many("/p", pages), |site, n| {
            site.link(&format!("/p{n}"), "/gone")
        })
    };
    let project = Project::new();
    project
        .build("old", &in_every_page(120))
        .build("new", &in_every_page(121))
        .build("fewer", &in_every_page(90));
    assert_eq!(
        project
            .scan_at("new", "--baseline old")
            .exits(0)
            .pages_of("crawl/status"),
        ["/gone"]
    );
    project.scan_at("fewer", "--baseline old").exits(0);
    project
        .build("old", &Site::healthy().add_many("/p", 121))
        .scan_at("new", "--baseline old")
        .exits(1)
        .prints("120 other pages");
}

#[test]
fn a_new_page_s_dead_mirror_blocks_although_most_pages_have_none() {
    let with_new_page = || Site::healthy().add("/new");
    let now = with_new_page().in_head(
        "/new",
        "<link rel=alternate type=text/markdown href=/new.md>",
    );
    assert_eq!(
        compare(Site::healthy(), now).blocked(),
        ["content/mirrors:dead /new"]
    );
    compare(Site::healthy(), with_new_page()).exits(0);
}

#[test]
fn a_waiver_for_one_fault_or_item_lifts_no_other() {
    let waiver = "[[waiver]]\ncheck = 'page/claims'\nfault = 'price-not-shown'\npages = ['/pricing']\nreason = 'Sale'";
    let (policy, before) = (
        format!("{DECLARED}{waiver}"),
        with_declared_text(Site::manual()),
    );
    compare_under(&policy, before.clone(), with_wrong_price(before.clone())).exits(0);
    assert_eq!(
        compare_under(&policy, before, with_wrong_price(Site::manual())).blocked(),
        ["page/claims:missing-text /pricing free delivery"]
    );

    let waiver =
        "[[waiver]]\ncheck = 'crawl/status'\nitem = '/a'\npages = ['/docs']\nreason = 'Soon'";
    let now = Site::manual()
        .link("/docs", "/a")
        .link("/docs", "/b")
        .link("/", "/a");
    assert_eq!(
        compare_under(waiver, Site::manual(), now).blocked(),
        [
            "crawl/status:dead-link / /a",
            "crawl/status:dead-link /docs /b"
        ]
    );
    let misspelt =
        Project::with_policy("[[waiver]]\ncheck = 'page/claims'\nfault = 'no-alts'\nreason = 'x'");
    misspelt
        .build("dist", &Site::healthy())
        .run("scan dist")
        .exits(2)
        .prints("did you mean `no-alt`?");
}

#[test]
fn each_operation_is_a_subject() {
    let with = |is_guarded, id: &str| {
        let paths =
            json!({ format!("/api/vote/{{{id}}}"): post(false), "/api/note": post(is_guarded) });
        Site::manual().set("/openapi.json", api(&paths))
    };
    assert_eq!(
        compare(with(true, "id"), with(false, "id")).blocked(),
        ["action/auth:public POST /api/note"]
    );
    compare(with(true, "id"), with(true, "voteId")).exits(0);
    let waiver =
        "[[waiver]]\ncheck = 'action/auth'\nsubjects = ['POST /api/note']\nreason = 'A guest book'";
    compare_under(waiver, with(true, "id"), with(false, "id")).exits(0);
}

#[test]
fn a_sitemap_that_moves_to_another_host_is_never_a_pass() {
    let elsewhere = || {
        Site::manual()
            .remove("/sitemap.xml")
            .edit("/robots.txt", "{origin}", "https://cdn.example")
    };
    compare(Site::manual(), elsewhere())
        .exits(3)
        .prints("--also-fetch");
    compare(elsewhere(), elsewhere()).exits(0);
}

#[test]
fn a_baseline_that_could_not_be_read_gives_no_green() {
    let without_h1s = ["/docs", "/pricing"]
        .iter()
        .fold(Site::healthy(), |site, path| site.without_h1(path));
    let shut = Site::healthy().robots("User-agent: GPTBot\nDisallow: /");
    for status in [429, 503] {
        let pages_fail = Site::healthy()
            .set("/docs", Reply::status(status))
            .set("/pricing", Reply::status(status));
        let cases = [
            (pages_fail.clone(), without_h1s.clone()),
            (pages_fail.clone(), pages_fail),
            (
                Site::healthy().set("/robots.txt", Reply::status(status)),
                shut.clone(),
            ),
            (
                Site::healthy().set("/llms.txt", Reply::status(status)),
                Site::healthy()
                    .remove("/llms.txt")
                    .root_header("link", "</index.md>; rel=describedby"),
            ),
        ];
        for (before, now) in cases {
            let run = compare_served(&Project::new(), before, now);
            assert!(run.prints("The baseline").code != 0, "{}", run.text());
        }
    }
    // Whatever that robots.txt said, today's closes nothing.
    compare_served(
        &Project::new(),
        Site::healthy().set("/robots.txt", Reply::status(429)),
        Site::healthy(),
    )
    .exits(0);
}

#[test]
fn a_page_that_was_a_server_error_is_not_compared_and_that_is_said() {
    let run = compare_served(
        &Project::new(),
        Site::manual().set("/docs", Reply::status(500)),
        Site::manual().without_h1("/docs").link("/docs", "/a"),
    );
    run.exits(0)
        .prints("Not compared: 1 page")
        .prints("“/docs” is not compared");
}

#[test]
fn noindex_for_a_crawler_that_is_no_agent_passes() {
    let with = |value: &'static str| {
        compare_served(
            &Project::new(),
            Site::manual(),
            Site::manual().map("/docs", |page| page.with("x-robots-tag", value)),
        )
    };
    with("AhrefsBot: noindex").exits(0);
    assert_eq!(
        with("OAI-SearchBot: noindex").blocked(),
        ["crawl/indexable:header-noindex /docs"]
    );
}

#[test]
fn a_cached_scan_gives_the_report_of_a_fresh_one_under_either_policy() {
    let before = Site::healthy()
        .add_many("/p", 30)
        .without_h1("/p1")
        .in_main("/docs", &"<p>Many more words.</p>".repeat(200));
    let now = Site::healthy()
        .add_many("/p", 30)
        .add("/new")
        .without_h1("/p1")
        .without_h1("/pricing")
        .link("/new", "/typo");
    let (project, old, new) = (Project::new(), before.serve(), now.serve());
    project.write("strict.toml", "[gate]\nmin_level = 2\n[[page]]\npath = '/docs'\nsource = 'docs.md'\n[[page]]\npath = '/pricing'");
    project.write(
        "lax.toml",
        "[site]\nmax_pages = 8\n[[waiver]]\ncheck = 'page/h1'\nreason = 'Soon'",
    );
    for policy in ["strict.toml", "lax.toml"] {
        project.run(&format!(
            "scan {} --allow-private --policy {policy} --json base.json",
            old.origin
        ));
        for baseline in ["", "--baseline base.json"] {
            let flags = format!("--policy {policy} {baseline}");
            let fresh = project.scan(&new, &flags);
            let (first, second) = (
                project.scan(&new, &format!("{flags} --cache kept")),
                project.scan(&new, &format!("{flags} --cache kept")),
            );
            assert_eq!(second.target()["run"]["cached"], true, "{flags}");
            assert_eq!(
                (first.outside_run(), second.outside_run()),
                (fresh.outside_run(), fresh.outside_run()),
                "{flags}"
            );
        }
    }
}

#[test]
fn one_cause_is_one_entry() {
    let without_json_ld = ["/", "/docs", "/pricing"]
        .iter()
        .fold(Site::manual(), |site, path| {
            site.edit(path, "application/ld+json", "text/plain")
        });
    let cases = [
        (
            Site::manual().remove("/openapi.json"),
            "action/interface:gone",
        ),
        (Site::manual().remove("/llms.txt"), "content/llms-txt:gone"),
        (
            Site::manual().remove("/.well-known/api-catalog"),
            "discovery/api-catalog:none",
        ),
        (Site::manual().remove("/index.md"), "content/markdown:none"),
        (
            Site::manual().remove("/robots.txt"),
            "discovery/robots:none",
        ),
        (
            Site::manual().remove("/sitemap.xml"),
            "crawl/sitemap:unreadable",
        ),
        (Site::manual().remove("/docs"), "crawl/status:gone"),
        (without_json_ld, "page/structured-data:none"),
    ];
    for (now, cause) in cases {
        let run = compare(Site::manual(), now);
        assert_eq!(run.exits(1).causes(), [cause]);
        assert!(
            run.list("consequences")
                .iter()
                .all(|follower| follower["id"] == run.list("violations")[0]["id"])
        );
    }
}

#[test]
fn a_vanished_file_is_told_how_to_come_back() {
    let run = compare(Site::manual(), Site::manual().remove("/llms.txt"));
    assert_lacks(run.prints("Restore the file").text(), "# Name");
}

#[test]
fn a_cause_s_id_follows_its_subjects_and_nothing_else() {
    let id = |now: Site| {
        compare(Site::manual(), now)
            .list("violations")
            .last()
            .unwrap()["id"]
            .clone()
    };
    let one = || Site::manual().without_h1("/docs");
    assert_eq!(
        id(one()),
        id(one().in_head("/docs", "\n\n\n").link("/", "/typo"))
    );
    assert_ne!(id(one()), id(one().without_h1("/pricing")));
}

#[test]
fn explain_lists_each_fault_with_its_kind_and_fix() {
    let text = Project::new().run("explain page/claims").stdout;
    for words in [
        "Why an agent cares",
        "Bad:",
        "Good:",
        "page/claims:no-alt (advice)",
        "page/claims:price-not-shown (broken)",
    ] {
        assert_has(&text, words);
    }
}
