//! The four pillars, the score, and sites that are not observed.

use std::sync::atomic::{AtomicUsize, Ordering};

use rustls::version::{TLS12, TLS13};
use serde_json::json;

use crate::support::tls::Authority;
use crate::support::{Project, Reply, Server, Site, assert_has, assert_lacks, gzip, page, scan};

const LOGIN_FORM: &str =
    "<html><title>Sign in</title><form><input type=password name=p></form></html>";

#[test]
fn a_healthy_site_has_no_finding_and_says_that_nothing_was_gated() {
    let run = scan(Site::healthy());
    assert_eq!(run.exits(0).prints("Nothing was gated").faults(), [""; 0]);
    assert_eq!(
        (run.score(), &run.target()["band"], &run.target()["level"]),
        (100.0, &json!("ready"), &json!(2))
    );
    assert_eq!(run.target()["levels"]["actionable"], "absent");
}

#[test]
fn the_score_follows_the_weights_and_leaves_out_what_was_not_measured() {
    // Discovery 15 + 0 + 0 + 25 of 100; entity 75; content 40 + 15 + 0 + 5; transport 20 of 40.
    let site =
        Site::healthy()
            .remove("/robots.txt")
            .edit("/", r#","sameAs":["https://a.example/x"]"#, "");
    let site = site
        .map("/", |root| {
            root.without("link")
                .without("cache-control")
                .with("etag", "\"1\"")
        })
        .set("/index.md", Reply::text("# Shop"));
    let expected = json!({ "overall": 57.0, "complete": false, "pillars": { "discovery": 40.0, "entity": 75.0, "content": 60.0, "transport": 50.0 } });
    let run = scan(site);
    assert_eq!(
        (&run.target()["score"], &run.target()["band"]),
        (&expected, &json!("partial"))
    );
}

#[test]
fn unknown_robots_lines_are_no_defect() {
    scan(
        Site::healthy()
            .robots("User-agent: *\nContent-Signal: search=yes\nLicense: /l.xml\nAllow: /"),
    )
    .is("discovery/robots", "pass")
    .says("content/signals", "info", "search=yes");
}

#[test]
fn a_disallowed_agent_is_reported_with_its_line_and_costs_nothing() {
    let run = scan(Site::healthy().robots("User-agent: GPTBot\nDisallow: /"));
    assert_eq!(
        run.says("discovery/robots", "pass", "`GPTBot` (line 2)")
            .score(),
        100.0
    );
}

#[test]
fn two_star_groups_are_merged() {
    let server = Site::healthy()
        .robots("User-agent: *\nDisallow: /docs\n\nUser-agent: *\nDisallow: /pricing")
        .serve();
    assert_eq!(Project::new().scan(&server, "").pages(), ["/"]);
    assert_eq!(
        server.requests_for("/docs") + server.requests_for("/pricing"),
        0
    );
}

#[test]
fn robots_behind_a_login_fails_and_the_site_is_observed() {
    scan(
        Site::healthy()
            .set("/robots.txt", Reply::redirect("/login"))
            .set("/login", Reply::html(LOGIN_FORM)),
    )
    .exits(0)
    .says("discovery/robots", "fail", "login");
}

#[test]
fn a_catch_all_is_credited_with_no_file() {
    let run = Project::new().scan(
        &Server::start(|_| Reply::html(page("/")).with("link", "</llms.txt>; rel=describedby")),
        "",
    );
    for id in [
        "discovery/robots",
        "discovery/describedby",
        "discovery/api-catalog",
        "content/markdown",
        "crawl/sitemap",
    ] {
        run.says(id, "fail", "catch-all");
    }
    run.says("content/llms-txt", "info", "catch-all")
        .is("protocol/mcp", "info")
        .is("crawl/not-found", "warn");
}

#[test]
fn a_reset_is_retried() {
    let asked = AtomicUsize::new(0);
    let site = Site::healthy().hook(move |request, reply| {
        if request.path == "/llms.txt" && asked.fetch_add(1, Ordering::SeqCst) == 0 {
            Reply::reset()
        } else {
            reply
        }
    });
    scan(site).is("content/llms-txt", "pass");
}

#[test]
fn a_file_that_always_answers_429_is_unknown() {
    let run = scan(Site::healthy().set("/llms.txt", Reply::status(429)));
    run.says("content/llms-txt", "unknown", "429")
        .is("discovery/describedby", "unknown");
}

#[test]
fn a_link_header_without_the_relation_fails_and_a_link_element_warns() {
    let site = Site::healthy().root_header("link", "<https://cdn.example>; rel=preconnect");
    scan(site.clone()).is("discovery/describedby", "fail");
    scan(site.in_head("/", "<link rel=describedby href=/llms.txt>"))
        .is("discovery/describedby", "warn");
}

#[test]
fn all_link_fields_are_read() {
    let site = Site::healthy().root_header(
        "link",
        r#"</index.md>; title="a, b"; rel="describedby alternate"; type="text/markdown""#,
    );
    let run = scan(site.map("/", |root| {
        root.with(
            "link",
            "</.well-known/api-catalog>; rel=api-catalog, </docs>; rel=service-doc, oops",
        )
    }));
    assert_eq!(
        run.is("discovery/service-doc", "pass")
            .says("transport/http", "warn", "“oops”")
            .score(),
        100.0
    );
}

#[test]
fn a_catalog_needs_a_linkset_s_shape_and_type() {
    let catalog = |reply| scan(Site::healthy().set("/.well-known/api-catalog", reply));
    catalog(Reply::new(
        "application/linkset+json",
        r#"{"linkset":[{"link":[{"rel":"item","href":"/api"}]}]}"#,
    ))
    .says("discovery/api-catalog", "fail", "shape");
    catalog(Reply::json(r#"{"linkset":[{"item":[{"href":"/api"}]}]}"#))
        .is("discovery/api-catalog", "warn");
}

#[test]
fn escaped_json_ld_fails_as_such() {
    scan(Site::healthy().json_ld("/", "{&quot;@type&quot;:&quot;Thing&quot;}")).says(
        "entity/json-ld",
        "fail",
        "HTML-escaped",
    );
}

#[test]
fn json_ld_is_found_in_any_script_tag_and_in_a_graph() {
    let graph = r##"{"@context":{"@vocab":"http://schema.org/"},"@graph":[{"@type":"WebSite","publisher":{"sameAs":"https://a.example/x"}},{"@id":"#a"}]}"##;
    let run = scan(Site::healthy().json_ld("/", graph).edit(
        "/",
        r#"<script type="application/ld+json">"#,
        "<SCRIPT id=a type=application/ld+json nonce=b>",
    ));
    assert_eq!(run.target()["score"]["pillars"]["entity"], 100.0);
}

#[test]
fn a_look_alike_context_and_an_untyped_node_are_noticed() {
    let run = scan(Site::healthy().json_ld(
        "/",
        r#"[{"@context":"https://schema.org.example","@type":"Thing"},{"name":"x"}]"#,
    ));
    run.says("entity/context", "fail", "schema.org.example")
        .is("entity/type", "warn")
        .is("entity/same-as", "fail");
}

#[test]
fn a_same_as_value_with_no_scheme_is_quoted() {
    let run = scan(Site::healthy().edit(
        "/",
        r#"["https://a.example/x"]"#,
        r#"[null, "https://a.example/x", "social.example/me"]"#,
    ));
    run.says("entity/same-as", "warn", "“social.example/me”");
}

#[test]
fn markdown_of_the_wrong_type_is_still_markdown() {
    scan(Site::healthy().set(
        "/index.md",
        Reply::new("application/octet-stream", "# Shop"),
    ))
    .is("content/markdown", "pass")
    .is("content/markdown-type", "fail");
    scan(Site::healthy().set("/index.md", Reply::new("text/markdown", page("/")))).says(
        "content/markdown",
        "fail",
        "HTML",
    );
}

#[test]
fn md_appended_to_the_host_name_fails_with_no_request() {
    // As a proxy, the server would be handed any request for another host.
    let server = Site::healthy()
        .root_header(
            "link",
            r#"<https://shop.example.md>; rel=alternate; type="text/markdown""#,
        )
        .serve();
    Project::new()
        .env("HTTPS_PROXY", &server.origin)
        .scan(&server, "")
        .says("content/markdown-link", "fail", "host name");
    assert!(
        server
            .requests()
            .iter()
            .all(|request| request.method == "GET")
    );
}

fn negotiating(answer: Reply) -> Server {
    Site::healthy()
        .hook(move |request, reply| {
            if request.header("accept") == "text/markdown" {
                answer.clone()
            } else {
                reply
            }
        })
        .serve()
}

#[test]
fn asking_for_markdown_must_not_break_the_root() {
    Project::new()
        .scan(&negotiating(Reply::status(404)), "")
        .says("content/negotiation", "fail", "404");
}

#[test]
fn a_cacheable_variant_needs_vary_accept_and_is_asked_for_with_a_query() {
    let markdown = Reply::new("text/markdown", "# Shop").with("cache-control", "max-age=60");
    let server = negotiating(markdown.clone().with("vary", "Accept-Encoding"));
    Project::new()
        .scan(&server, "--preview")
        .says("content/negotiation", "fail", "Vary: Accept");
    let roots: Vec<_> = server
        .requests()
        .into_iter()
        .filter(|request| request.path == "/")
        .map(|request| {
            (
                request.header("accept") == "text/markdown",
                request.query.is_empty(),
            )
        })
        .collect();
    assert_eq!(roots[..2], [(false, true), (true, false)]);
    assert_eq!(roots[2..], [(false, false); 4]);
    let server = negotiating(markdown.with("vary", "Accept"));
    Project::new()
        .scan(&server, "")
        .is("content/negotiation", "pass");
    Project::new()
        .scan(&server, "--negotiate never")
        .is("content/negotiation", "skip");
}

#[test]
fn cache_policies_are_judged() {
    for (value, outcome) in [
        ("no-store, max-age=600", "fail"),
        ("no-store", "pass"),
        ("max-age=0", "pass"),
        ("public, private", "fail"),
        ("nonsense", "fail"),
    ] {
        scan(Site::healthy().root_header("cache-control", value))
            .is("transport/cache-control", outcome);
    }
}

#[test]
fn cache_warmth_changes_nothing_outside_run() {
    let roots = AtomicUsize::new(0);
    let warming = Site::healthy().hook(move |request, reply| {
        match request.path == "/" && request.query.is_empty() {
            true if roots.fetch_add(1, Ordering::SeqCst) == 0 => reply.with("x-cache", "MISS"),
            _ => reply.with("x-cache", "HIT").with("age", "12"),
        }
    });
    let (server, project) = (warming.serve(), Project::new());
    let (cold, warm) = (project.scan(&server, ""), project.scan(&server, ""));
    assert_eq!(
        cold.is("transport/edge-cache", "pass").outside_run(),
        warm.outside_run()
    );
    assert_has(warm.target()["run"]["cache_status"].to_string(), "HIT");
}

#[test]
fn contradicting_signals_warn() {
    scan(
        Site::healthy()
            .robots("User-agent: *\nContent-Signal: ai-train=no")
            .root_header("content-usage", "train-ai=y"),
    )
    .says("content/signals", "warn", "ai-train");
}

#[test]
fn challenges_are_not_observed() {
    let anubis = r#"<html><title>Making sure you're not a bot!</title><script id="anubis_challenge" type="application/json">{}</script>"#;
    for wall in [
        Reply::status(403).with("cf-mitigated", "challenge"),
        Reply::status(202).with("x-amzn-waf-action", "challenge"),
        Reply::html(anubis),
    ] {
        scan(Site::healthy().set("/", wall)).unseen("challenge");
    }
}

#[test]
fn ordinary_pages_are_not_taken_for_walls() {
    let markup = r#"<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script><p>Look for <code>_cf_chl_opt</code>.</p><form><input type=password></form>"#;
    assert_eq!(
        scan(
            Site::healthy()
                .in_main("/", markup)
                .root_header("x-datadome", "protected")
        )
        .exits(0)
        .score(),
        100.0
    );
}

#[test]
fn logins_are_not_observed() {
    scan(Site::healthy().set("/", Reply::status(401))).unseen("login");
    scan(
        Site::healthy()
            .set("/", Reply::redirect("/password"))
            .set("/password", Reply::html(LOGIN_FORM)),
    )
    .unseen("login");
    let sign_in = Server::start(|_| Reply::html(LOGIN_FORM));
    scan(Site::healthy().set("/", Reply::redirect(&format!("{}/u/start", sign_in.origin))))
        .unseen("login");
}

#[test]
fn every_other_reason_comes_with_its_way_out() {
    scan(Site::healthy().set("/", Reply::status(403)))
        .unseen("blocked")
        .prints("firewall");
    scan(Site::healthy().set("/", Reply::status(404)))
        .unseen("status")
        .prints("--wait");
    scan(Site::healthy().set("/", Reply::redirect("/")))
        .unseen("redirect")
        .prints("loop");
    scan(Site::healthy().set("/robots.txt", Reply::status(500)))
        .unseen("robots")
        .prints("--ignore-robots");
    let closed_port = std::net::TcpListener::bind("127.0.0.9:0")
        .unwrap()
        .local_addr()
        .unwrap();
    Project::new()
        .scan_at(&format!("http://{closed_port}"), "--retries 0")
        .unseen("connect");
}

#[test]
fn private_addresses_need_the_flag_and_it_covers_the_named_host_alone() {
    let other = Server::start_on("127.0.0.2", None, |_| Reply::html(page("/")));
    let server = Site::healthy()
        .set("/", Reply::redirect(&other.origin))
        .serve();
    Project::new()
        .run(&format!("scan {}", server.origin))
        .exits(3)
        .prints("`address`")
        .prints("--allow-private");
    assert!(server.requests().is_empty());
    Project::new().scan(&server, "").unseen("address");
    assert!(other.requests().is_empty());
}

#[test]
fn the_tls_version_is_that_of_a_real_handshake() {
    let (authority, project) = (Authority::new(), Project::new());
    project.write("ca.pem", authority.pem());
    for (version, outcome, curl_code) in [(&TLS13, "pass", 0), (&TLS12, "warn", 35)] {
        let server = Site::healthy().serve_tls(authority.server("127.0.0.1", 2999, version));
        let run = project.scan_at(
            server.origin.trim_start_matches("https://"),
            "--ca-cert ca.pem",
        );
        project
            .shell(
                run.is("transport/tls", outcome).check("transport/tls")["reproduce"]
                    .as_str()
                    .unwrap(),
            )
            .exits(curl_code);
    }
}

#[test]
fn bad_certificates_are_named() {
    let (authority, project) = (Authority::new(), Project::new());
    project.write("ca.pem", authority.pem());
    for (name, year, flags, words) in [
        ("127.0.0.1", 2020, "--ca-cert ca.pem", "expired"),
        ("a.example", 2999, "--ca-cert ca.pem", "another name"),
        ("127.0.0.1", 2999, "", "--ca-cert"),
    ] {
        project
            .scan(
                &Site::healthy().serve_tls(authority.server(name, year, &TLS13)),
                flags,
            )
            .unseen("tls")
            .prints(words);
    }
    project
        .scan_at(
            &Site::healthy().serve().origin.replace("http:", "https:"),
            "",
        )
        .unseen("tls")
        .prints("http://");
}

#[test]
fn a_proxy_is_used_for_all_but_loopback() {
    // The label is too long for any resolver to be asked.
    let origin = format!("http://{}.example", "a".repeat(70));
    let (site, prefix) = (Site::healthy(), origin.clone());
    let proxy = Server::start(move |request| {
        site.answer(
            "http",
            &crate::support::Request {
                path: request.path.replace(&prefix, ""),
                ..request.clone()
            },
        )
    });
    let project = Project::new().env("HTTP_PROXY", &proxy.origin);
    assert_eq!(project.scan(&Site::healthy().serve(), "").score(), 100.0);
    assert!(proxy.requests().is_empty());
    project
        .scan_at(&origin, "--max-pages 1 --rate 1000")
        .is("page/h1", "pass");
}

#[test]
fn compressed_and_legacy_encoded_pages_are_read() {
    let (shift_jis, ..) = encoding_rs::SHIFT_JIS
        .encode("<meta charset=shift_jis><main><h1>料金</h1><p>返品は三十日以内です。</p></main>");
    let site = Site::healthy().set(
        "/pricing",
        Reply::html(gzip(&shift_jis)).with("content-encoding", "gzip"),
    );
    Project::with_policy("[[page]]\npath = '/pricing'\ntext = ['三十日以内']")
        .scan(&site.serve(), "")
        .is("page/claims", "pass")
        .is("page/h1", "pass");
}

#[test]
fn one_page_takes_few_polite_requests() {
    let server = Site::healthy().add_many("/p", 30).serve();
    assert_eq!(Project::new().scan(&server, "--max-pages 1").pages(), ["/"]);
    let requests = server.requests();
    assert!(
        requests.len() <= 30 && requests[0].path == "/robots.txt",
        "{}",
        requests.len()
    );
    let user_agent = format!(
        "readygate/{} (agent-readiness check)",
        env!("CARGO_PKG_VERSION")
    );
    assert!(
        requests
            .iter()
            .all(|request| request.method == "GET" && request.header("user-agent") == user_agent)
    );
}

#[test]
fn each_reproduce_command_shows_its_fault() {
    let site = Site::healthy()
        .without_h1("/docs")
        .remove("/pricing")
        .root_header("cache-control", "no-store, max-age=9")
        .set("/index.md", Reply::new("image/png", "# a"));
    let site = site
        .in_head("/docs", "<meta name=robots content=noindex>")
        .json_ld("/", "{&quot;a&quot;}");
    let (server, project) = (site.serve(), Project::new());
    let run = project.scan(&server, "");
    let shown = [
        ("page/h1", "no match"),
        ("crawl/status", "404"),
        ("transport/cache-control", "max-age=9"),
        ("content/markdown-type", "image/png"),
        ("crawl/indexable", "noindex"),
        ("entity/json-ld", "&quot;"),
    ];
    for (id, words) in shown {
        project
            .shell(run.is(id, "fail").check(id)["reproduce"].as_str().unwrap())
            .prints(words);
    }
    for check in run.list("checks") {
        assert_lacks(
            project.shell(check["reproduce"].as_str().unwrap()).stderr,
            ":",
        );
    }
}
