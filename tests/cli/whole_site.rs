//! The crawl, and Levels 1 and 2.

use std::sync::Mutex;
use std::time::Duration;

use crate::support::{Project, Reply, Server, Site, assert_has, gzip, page, scan};

fn canonical(site: Site, path: &str, to: &str) -> Site {
    site.edit(
        path,
        &format!("href=\"{{origin}}{path}\""),
        &format!("href=\"{to}\""),
    )
}

#[test]
fn a_made_up_path_that_answers_500_warns() {
    scan(Site::healthy().hook(|_, reply| {
        if reply.status == 404 {
            Reply::status(500)
        } else {
            reply
        }
    }))
    .says("crawl/not-found", "warn", "500");
}

#[test]
fn production_that_disallows_everyone_is_not_observed_without_the_flag() {
    let server = Site::healthy().robots("User-agent: *\nDisallow: /").serve();
    Project::new()
        .scan(&server, "")
        .unseen("robots")
        .prints("--ignore-robots");
    assert_eq!(server.requests().len(), 1);
    Project::new()
        .scan(&server, "--ignore-robots")
        .says("crawl/agents", "fail", "line 2");
}

#[test]
fn a_robots_header_counts_on_pages_and_not_on_markdown() {
    scan(Site::healthy().hook(|_, reply| reply.with("x-robots-tag", "none")))
        .is("crawl/indexable", "fail");
    scan(Site::healthy().map("/index.md", |file| file.with("x-robots-tag", "none")))
        .is("crawl/indexable", "pass");
}

#[test]
fn a_named_group_that_drops_the_common_rules_warns_and_fails_a_closed_path() {
    let server = Site::healthy()
        .robots("User-agent: *\nDisallow: /checkout\n\nUser-agent: GPTBot\nAllow: /")
        .serve();
    Project::new()
        .scan(&server, "")
        .says("crawl/agents", "warn", "`GPTBot`");
    Project::with_policy("[agents]\nclosed = ['/checkout']")
        .scan(&server, "")
        .says("crawl/agents", "fail", "“/checkout”");
}

#[test]
fn robots_is_held_to_the_policy_s_agents_and_a_token_wins() {
    let server = Site::healthy()
        .robots("User-agent: OAI-SearchBot\nDisallow: /docs")
        .serve();
    let judge =
        |agents: &str| Project::with_policy(&format!("[agents]\n{agents}")).scan(&server, "");
    assert_eq!(
        judge("allow = ['search']")
            .says("crawl/agents", "fail", "line 2")
            .pages_of("crawl/agents"),
        ["/docs"]
    );
    judge("allow = ['search']\nclosed = []\nblock = ['training']").says(
        "crawl/agents",
        "fail",
        "`GPTBot`",
    );
    judge("allow = ['user']").is("crawl/agents", "pass");
    let server = Site::healthy()
        .robots("User-agent: OAI-SearchBot\nDisallow: /")
        .serve();
    Project::with_policy("[agents]\nallow = ['search']\nblock = ['oai-searchbot']")
        .scan(&server, "")
        .is("crawl/agents", "pass");
}

#[test]
fn a_sitemap_that_names_another_host_is_found_from_its_text() {
    let other = Server::start(|_| Reply::status(200));
    let url = format!("{}/a", other.origin.replace("127.0.0.1", "localhost"));
    scan(Site::healthy().edit("/sitemap.xml", "{origin}/docs", &url)).says(
        "crawl/sitemap",
        "warn",
        &url,
    );
    assert!(other.requests().is_empty());
}

#[test]
fn a_blank_line_before_the_declaration_warns_and_the_urls_are_used() {
    let run = scan(
        Site::healthy()
            .unlink("/docs")
            .edit("/sitemap.xml", "<?xml", "\n<?xml"),
    );
    assert!(
        run.says("crawl/sitemap", "warn", "XML declaration")
            .pages()
            .contains(&"/docs")
    );
}

#[test]
fn sitemap_indexes_gzip_text_and_feeds_are_read() {
    let index = "<sitemapindex><sitemap><loc>{origin}/a.xml.gz</loc></sitemap><sitemap><loc>{origin}/b.txt</loc></sitemap><sitemap><loc>{origin}/c.atom</loc></sitemap></sitemapindex>";
    let site = ["/a", "/b", "/c"]
        .iter()
        .fold(Site::healthy(), |site, path| {
            site.set(path, Reply::html(page(path)))
        })
        .set("/sitemap.xml", Reply::text(index));
    let site = site.set("/b.txt", Reply::text("{origin}/b\n")).set(
        "/c.atom",
        Reply::text("<feed><entry><link href='{origin}/c'/></entry></feed>"),
    );
    let run = scan(site.hook(|request, reply| {
        match request.path.as_str() {
            "/a.xml.gz" => Reply::new(
                "application/gzip",
                gzip(
                    format!(
                        "<urlset><url><loc>http://{}/a</loc></url></urlset>",
                        request.header("host")
                    )
                    .as_bytes(),
                ),
            ),
            _ => reply,
        }
    }));
    assert_eq!(
        run.is("crawl/sitemap", "pass").pages_of("crawl/orphans"),
        ["/a", "/b", "/c"]
    );
}

#[test]
fn missing_empty_and_unnamed_sitemaps_are_told_apart() {
    scan(Site::healthy().remove("/sitemap.xml")).says("crawl/sitemap", "fail", "404");
    scan(Site::healthy().set("/sitemap.xml", Reply::text("<urlset/>"))).says(
        "crawl/sitemap",
        "fail",
        "no URL",
    );
    scan(Site::healthy().set("/robots.txt", Reply::text("User-agent: *\n"))).says(
        "crawl/sitemap",
        "warn",
        "does not name it",
    );
    scan(canonical(Site::healthy(), "/docs", "/pricing")).says(
        "crawl/sitemap",
        "warn",
        "its canonical is “/pricing”",
    );
    let index = Reply::text("<sitemapindex><sitemap><loc>/part.xml</loc></sitemap></sitemapindex>");
    let part = Reply::text("<urlset><url><loc>https://example.com/</loc></url></urlset>");
    let unnamed = Site::healthy()
        .set("/robots.txt", Reply::text("User-agent: *\n"))
        .set("/sitemap.xml", index)
        .set("/part.xml", part);
    Project::new()
        .build("dist", &unnamed)
        .scan_at("dist", "")
        .says("crawl/sitemap", "warn", "“/sitemap.xml” is there");
}

#[test]
fn relative_and_cross_site_canonicals_are_legal() {
    let site = canonical(
        canonical(Site::healthy().add("/a").add("/repost"), "/a", "/a"),
        "/repost",
        "https://partner.example/post",
    );
    scan(site).is("crawl/canonical", "pass");
}

#[test]
fn a_canonical_in_the_body_is_outside_the_head_and_not_missing() {
    let tag = r#"<link rel="canonical" href="{origin}/docs">"#;
    scan(Site::healthy().edit("/docs", tag, "").in_main("/docs", tag)).says(
        "crawl/canonical",
        "warn",
        "outside `<head>`",
    );
}

#[test]
fn canonicals_that_do_not_resolve_fail() {
    let docs = |to| {
        canonical(
            Site::healthy().set("/old", Reply::redirect("/docs")),
            "/docs",
            to,
        )
    };
    let cases = [
        (docs("/gone"), "404"),
        (docs("/old"), "redirects"),
        (docs("http://localhost:3000/docs"), "localhost"),
        (docs("https://a-git-b.vercel.app/docs"), "vercel.app"),
        (canonical(docs("/pricing"), "/pricing", "/docs"), "loop"),
        (canonical(docs("/pricing"), "/pricing", "/"), "chain"),
        (canonical(docs("/"), "/pricing", "/"), "3 different titles"),
        (
            Site::healthy().in_head("/docs", "<link rel=canonical href=/pricing>"),
            "both",
        ),
    ];
    for (site, words) in cases {
        scan(site).says("crawl/canonical", "fail", words);
    }
}

#[test]
fn text_that_is_only_in_a_script_is_no_content() {
    let shell = format!(
        r#"<main>Loading</main><script type="application/json">"{}"</script>"#,
        "words ".repeat(99)
    );
    scan(Site::healthy().set("/docs", Reply::html(shell))).is("crawl/content", "fail");
    scan(Site::healthy().set("/docs", Reply::html("<main>Soon</main>")))
        .is("crawl/content", "warn")
        .is("page/summary", "fail");
}

#[test]
fn a_marked_up_price_must_be_plain_and_shown() {
    let offer = |price: &str, shown: &str| {
        let block =
            format!(r#"{{"@context":"https://schema.org","@type":"Offer","price":"{price}"}}"#);
        scan(
            Site::healthy()
                .json_ld("/pricing", &block)
                .in_main("/pricing", &format!("<p>{shown}</p>")),
        )
    };
    offer("$1,299.00", "$1,299.00").says("page/claims", "fail", "not a plain number");
    offer("45", "$57").says("page/claims", "fail", "“57”");
    offer("1299.00", "nur 1.299,00&nbsp;€").is("page/claims", "pass");
    offer("4980", "税込４，９８０円").is("page/claims", "pass");
}

#[test]
fn text_rules_count_characters_in_any_script() {
    let japanese = "<main><h1>返品について</h1><p>商品の到着から三十日以内であれば、理由を問わず返品を承ります。送料は当店が負担いたします。</p></main><script></script>";
    let run = scan(Site::healthy().set("/docs", Reply::new("text/html; charset=utf-8", japanese)));
    run.is("crawl/content", "pass")
        .is("page/summary", "pass")
        .is("page/h1", "pass");
}

#[test]
fn a_broken_mirror_fails_on_its_page() {
    let run = scan(Site::healthy().in_head(
        "/docs",
        "<link rel=alternate type=text/markdown href=/docs.md>",
    ));
    assert_eq!(
        run.says("content/mirrors", "fail", "404")
            .pages_of("content/mirrors"),
        ["/docs"]
    );
}

#[test]
fn only_broken_same_site_links_fail_llms_txt() {
    let site = Site::healthy().set("/api.json", Reply::json(r#"{"openapi":"3.1.0"}"#));
    let with = |links: &str| {
        scan(
            site.clone()
                .set("/llms.txt", Reply::text(format!("# Shop\n{links}"))),
        )
    };
    with("- [a](/docs/a)").says("content/llms-txt", "fail", "/docs/a");
    with("- [a](https://other.example/x)\n- [b](/api.json)").is("content/llms-txt", "pass");
    scan(site.set("/llms.txt", Reply::text("Shop"))).is("content/llms-txt", "warn");
}

#[test]
fn a_site_under_a_sub_path_has_its_own_files_but_not_its_own_robots() {
    let server = Site::healthy().under("/project").serve();
    let run = Project::new().scan_at(&format!("{}/project/", server.origin), "");
    assert_eq!(
        run.says("crawl/agents", "warn", "no effect")
            .is("content/llms-txt", "pass")
            .pages(),
        ["/", "/docs", "/pricing"]
    );
    let server = Site::healthy()
        .remove("/robots.txt")
        .under("/project")
        .serve();
    Project::new()
        .scan_at(&format!("{}/project/", server.origin), "")
        .says("crawl/agents", "warn", "whoever runs the host");
}

#[test]
fn a_disallowed_guess_leaves_nothing_unknown_and_a_disallowed_file_does() {
    assert_eq!(
        scan(Site::healthy().robots("User-agent: *\nDisallow: /api/\nDisallow: /mcp")).faults(),
        [""; 0]
    );
    scan(Site::healthy().robots("User-agent: *\nDisallow: /llms.txt")).says(
        "content/llms-txt",
        "unknown",
        "robots.txt",
    );
}

#[test]
fn a_root_that_redirects_to_a_language_keeps_its_base() {
    let site = Site::healthy()
        .add("/en/")
        .add("/fr/")
        .link("/en/", "/fr/")
        .set("/", Reply::redirect("/en/"));
    assert!(
        scan(site)
            .is("content/llms-txt", "pass")
            .pages()
            .contains(&"/fr/")
    );
}

#[test]
fn too_few_pages_are_a_violation_that_the_headline_counts() {
    let server = Site::healthy()
        .remove_cleanly("/docs")
        .remove_cleanly("/pricing")
        .serve();
    let run = Project::with_policy("[gate]\nmin_pages = 5").scan(&server, "");
    assert_eq!(run.exits(1).violations(), ["min-pages min_pages"]);
    assert_has(run.stdout.lines().nth(1).unwrap(), "1 page ");
}

#[test]
fn a_broken_page_names_who_links_to_it() {
    scan(Site::healthy().link("/docs", "/gone")).says(
        "crawl/status",
        "fail",
        "“/docs” links to it",
    );
    scan(Site::healthy().set("/docs", Reply::redirect("/pricing"))).says(
        "crawl/status",
        "warn",
        "redirects",
    );
    scan(Site::healthy().set("/docs", Reply::status(401))).says("crawl/status", "warn", "login");
}

#[test]
fn excluded_and_nofollow_links_are_not_asked_for_and_queries_and_stubs_are_not_pages() {
    let site = Site::healthy()
        .link("/", "/admin/a")
        .link("/", "/search?q=1")
        .in_main("/", "<a href=/x rel=nofollow>x</a>")
        .link("/", "/moved");
    let server = site
        .set(
            "/moved",
            Reply::html("<meta http-equiv=refresh content='0; url=/docs'>"),
        )
        .serve();
    assert_eq!(
        Project::with_policy("[site]\nexclude = ['/admin/**']")
            .scan(&server, "")
            .faults(),
        [""; 0]
    );
    assert_eq!(
        ["/admin/a", "/search", "/x"].map(|path| server.requests_for(path)),
        [0, 1, 0]
    );
}

#[test]
fn a_key_page_with_no_link_fails_only_a_complete_crawl() {
    let (server, project) = (
        Site::healthy().unlink("/pricing").serve(),
        Project::with_policy("[[page]]\npath = '/pricing'"),
    );
    project.scan(&server, "").is("crawl/orphans", "fail");
    assert_eq!(
        project
            .scan(&server, "--max-pages 1")
            .is("crawl/orphans", "skip")
            .pages(),
        ["/", "/pricing"]
    );
}

#[test]
fn declared_types_text_terms_and_answers_are_held_to_the_page() {
    let policy = "[[page]]\npath = '/pricing'\ntypes = ['Offer']\ntext = ['$45']\nterms = ['seat']\n[[question]]\npage = '/pricing'\nask = 'How long?'\nexpect = ['30 days']";
    let outcomes = |site: Site| {
        let run = Project::with_policy(policy).scan(&site.serve(), "");
        [
            "page/structured-data",
            "page/claims",
            "page/terms",
            "page/answers",
        ]
        .map(|id| run.check(id)["outcome"].as_str().unwrap().to_owned())
    };
    let good = Site::healthy()
        .edit("/pricing", "Organization", "AggregateOffer")
        .in_main("/pricing", "<p>A <dfn>seat</dfn> is $45 for 30 days.</p>");
    assert_eq!(outcomes(good.clone()), ["pass"; 4]);
    assert_eq!(outcomes(good.edit("/pricing", "dfn>", "b>"))[2], "warn");
    assert_eq!(
        outcomes(Site::healthy().in_main("/pricing", "<p hidden>A seat is $45 for 30 days.</p>")),
        ["fail"; 4]
    );
    assert_eq!(
        outcomes(Site::healthy().remove_cleanly("/pricing")),
        ["fail"; 4]
    );
}

#[test]
fn headings_images_and_articles_warn() {
    let site = Site::healthy()
        .in_main("/pricing", "<h1>Again</h1><h2>Details</h2><img src=a.png>")
        .edit("/docs", "Organization", "BlogPosting");
    let run = scan(site.clone());
    assert_eq!(
        run.with_outcome(&["warn"]),
        [
            "page/h1",
            "page/headings",
            "page/claims",
            "page/structured-data",
            "page/freshness"
        ]
    );
    scan(site.in_main(
        "/docs",
        "<p>Stand: 3. März 2026, <a href=https://source.example>Quelle</a></p>",
    ))
    .is("page/freshness", "pass");
}

#[test]
fn a_level_counts_only_with_those_below_it() {
    let project = Project::with_policy("[gate]\nmin_level = 1");
    let run = project.scan(&Site::healthy().without_h1("/docs").serve(), "");
    assert_eq!(run.exits(0).target()["level"], 1);
    let run = project.scan(&Site::healthy().remove("/docs").serve(), "");
    assert_eq!(
        (run.exits(1).target()["level"].as_u64(), run.violations()),
        (Some(0), vec!["min-level crawl/status /docs".to_owned()])
    );
}

#[test]
fn agents_are_probed_only_on_request() {
    let server = Site::healthy()
        .hook(|request, reply| {
            if request.header("user-agent").ends_with(" Claude-User") {
                Reply::status(403)
            } else {
                reply
            }
        })
        .serve();
    Project::new()
        .scan(&server, "")
        .is("crawl/agent-access", "skip");
    Project::new().scan(&server, "--probe-agents").says(
        "crawl/agent-access",
        "warn",
        "`Claude-User` (403)",
    );
}

#[test]
fn twenty_scans_of_a_jittery_server_are_equal() {
    let random = Mutex::new(fastrand::Rng::with_seed(7));
    let site = (0..30).fold(Site::healthy().add_many("/a/", 20), |site, n| {
        let path = format!("/b/{n}");
        site.set(&path, Reply::html(page(&path)))
            .link(&format!("/a/{}", n % 20), &path)
            .link(&format!("/a/{}", n % 7), "/gone")
    });
    let server = site.hook(move |_, reply| {
        let pause = random.lock().unwrap().u64(0..15);
        std::thread::sleep(Duration::from_millis(pause));
        reply
    });
    let (server, project) = (server.serve(), Project::new());
    let first = project.scan(&server, "--max-pages 35");
    assert_eq!(first.pages().len(), 35);
    for _ in 1..20 {
        assert_eq!(
            project.scan(&server, "--max-pages 35").outside_run(),
            first.outside_run()
        );
    }
}

#[test]
fn the_deadline_reports_what_was_seen_and_cannot_pass() {
    let stall = Reply::stall();
    let project = Project::with_policy("[gate]\nallow_inconclusive = true");
    project.write("out.sarif", "stale");
    let run = project.scan(
        &Site::healthy().set("/docs", stall).serve(),
        "--deadline 3 --sarif out.sarif",
    );
    assert_eq!(run.exits(3).prints("--deadline").score(), 100.0);
    assert!(!project.path("out.sarif").exists());
}

#[test]
fn no_break_spaces_are_not_content() {
    let padded = Reply::html(format!(
        "<main><h1>A&nbsp;b</h1><p>{}</p></main>",
        "&nbsp;\u{A0} ".repeat(50)
    ));
    scan(Site::healthy().set("/docs", padded)).says("crawl/content", "warn", "has 3 characters");
}

#[test]
fn an_index_of_files_on_another_host_is_a_wrong_host() {
    let index = Reply::text(
        "<sitemapindex><sitemap><loc>https://staging.example.com/part.xml</loc></sitemap></sitemapindex>",
    );
    Project::new()
        .build("dist", &Site::healthy().set("/sitemap.xml", index))
        .scan_at("dist", "")
        .says("crawl/sitemap", "fail", "another host");
}

#[test]
fn a_sitemap_on_a_private_host_is_shown_in_robots_txt() {
    let project = Project::new();
    let site = Site::healthy().set(
        "/robots.txt",
        Reply::text("Sitemap: http://localhost:3000/sitemap.xml"),
    );
    let run = project.build("dist", &site).scan_at("dist", "");
    project
        .shell(
            run.is("crawl/sitemap", "fail").check("crawl/sitemap")["reproduce"]
                .as_str()
                .unwrap(),
        )
        .prints("localhost:3000");
}

#[test]
fn variants_and_numbers_side_by_side_contradict_no_price() {
    let offers = r#"<script type="application/ld+json">{"@type":"Product","offers":[{"price":20},{"price":24}]}</script>"#;
    for (markup, outcome) in [
        ("<p>$20</p>", "fail"),
        ("<p>$20</p><select><option>XL</select>", "pass"),
        ("<p>$21</p><select><option>XL</select>", "fail"),
        ("<p><b>$20</b><i>12 reviews</i>, or $24</p>", "pass"),
        ("<p><b>$2012</b>, or $24</p>", "fail"),
    ] {
        scan(Site::healthy().in_main("/docs", &format!("{offers}{markup}")))
            .is("page/claims", outcome);
    }
}

#[test]
fn a_named_logo_is_a_heading_and_a_linked_login_form_is_no_page() {
    for logo in [
        "<svg aria-label=Acme></svg>",
        "<svg><title>Acme</title></svg>",
    ] {
        scan(
            Site::healthy()
                .without_h1("/docs")
                .in_main("/docs", &format!("<h1>{logo}</h1>")),
        )
        .is("page/h1", "pass");
    }
    let form = Reply::html("<title>Log In</title><input type=password><script src=/a.js></script>");
    assert_eq!(
        scan(
            Site::healthy()
                .link("/", "/wp-login.php")
                .set("/wp-login.php", form)
        )
        .faults(),
        [""; 0]
    );
}
