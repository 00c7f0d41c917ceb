//! Built directories, which answer as a static host would.

#[cfg(unix)]
use crate::support::assert_lacks;
use crate::support::{Project, Reply, Site, repository, utf16};

fn without_host_file() -> Project {
    let project = Project::new();
    project.build("dist", &Site::healthy());
    std::fs::remove_file(project.path("dist/_headers")).unwrap();
    project
}

#[test]
fn the_example_site_is_ready_and_passes_the_example_policy() {
    let run = Project::new().scan_at(
        repository("examples/site").to_str().unwrap(),
        &format!(
            "--policy {}",
            repository("examples/readygate.toml").display()
        ),
    );
    assert_eq!(
        (run.exits(0).faults(), run.target()["band"].as_str()),
        (Vec::new(), Some("ready"))
    );
}

#[test]
fn production_is_inferred_and_transport_is_skipped() {
    let run = Project::new()
        .build("dist", &Site::healthy())
        .scan_at("dist", "");
    run.prints("inferred to be “https://example.com/”")
        .is("transport/tls", "skip")
        .is("content/negotiation", "skip")
        .is("transport/cache-control", "pass");
    assert_eq!(run.faults(), [""; 0]);
}

#[test]
fn a_build_for_a_sub_path_is_mounted_there() {
    let site = Site::healthy()
        .edit("/", "href=\"/", "href=\"/docs/")
        .edit("/pricing", "href=\"/", "href=\"/docs/")
        .naming("https://example.com/docs");
    assert_eq!(
        Project::new()
            .build("dist", &site)
            .scan_at("dist", "")
            .is("crawl/status", "pass")
            .pages(),
        ["/", "/docs", "/pricing"]
    );
}

#[test]
fn with_no_host_file_the_finding_says_to_scan_a_url() {
    let run = without_host_file().scan_at("dist", "");
    run.says("discovery/describedby", "fail", "scan a served URL");
    assert!(run.target()["score"]["pillars"]["transport"].is_null());
}

#[test]
fn each_host_file_gives_headers_and_redirects() {
    let netlify = "[[headers]]\nfor = '/*'\nvalues = { Link = '</llms.txt>; rel=describedby' }\n[[redirects]]\nfrom = '/old/*'\nto = '/:splat'\n";
    let vercel = r#"{"headers":[{"source":"/(.*)","headers":[{"key":"Link","value":"</llms.txt>; rel=describedby"}]}],"redirects":[{"source":"/old/:page","destination":"/:page"}]}"#;
    let plain = [
        (
            "dist/_headers",
            "/*\n  Link: </llms.txt>; rel=describedby\n",
        ),
        ("dist/_redirects", "/old/* /:splat 301\n"),
    ];
    for (files, as_utf16) in [
        (&[("netlify.toml", netlify)][..], false),
        (&[("vercel.json", vercel)], false),
        (&plain, false),
        (&plain, true),
    ] {
        let project = without_host_file();
        files.iter().for_each(|(name, text)| {
            project.write(
                name,
                if as_utf16 {
                    utf16(text)
                } else {
                    text.as_bytes().to_vec()
                },
            )
        });
        project.write(
            "dist/docs.html",
            project
                .read("dist/docs.html")
                .replace("</nav>", "<a href=/old/pricing>x</a></nav>"),
        );
        project
            .scan_at("dist", "")
            .is("discovery/describedby", "pass")
            .is("crawl/status", "pass");
    }
}

#[test]
fn a_rule_to_another_host_is_not_followed_and_not_broken() {
    let project = Project::new();
    project.build(
        "dist",
        &Site::healthy().link("/", "/blog").remove("/llms.txt"),
    );
    project.write(
        "dist/_redirects",
        "/blog https://blog.example/ 301\n/llms.txt https://docs.example/llms.txt 200\n",
    );
    project.scan_at("dist", "").is("crawl/status", "pass").says(
        "discovery/describedby",
        "pass",
        "not followed",
    );
}

#[test]
fn a_broken_host_file_is_refused_by_name() {
    let project = without_host_file();
    project.write("vercel.json", "{ oops");
    project.scan_at("dist", "").exits(2).prints("vercel.json");
}

#[test]
fn robots_is_judged_and_stops_nothing() {
    let run = Project::new()
        .build(
            "dist",
            &Site::healthy().robots("User-agent: *\nDisallow: /"),
        )
        .scan_at("dist", "");
    assert_eq!(run.is("crawl/agents", "fail").pages().len(), 3);
}

#[test]
fn robots_saved_as_utf16_fails_by_name() {
    let site = Site::healthy().set(
        "/robots.txt",
        Reply::text(utf16("User-agent: *\nAllow: /\n")),
    );
    Project::new()
        .build("dist", &site)
        .scan_at("dist", "")
        .says("discovery/robots", "fail", "UTF-16");
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_directory_is_served() {
    let project = Project::new();
    project.write("secret.html", "<h1>Top secret</h1><h2>Details</h2>");
    project.build(
        "dist",
        &Site::healthy()
            .link("/", "/leak")
            .link("/", "/up/secret")
            .link("/", "/..%2fsecret")
            .link("/", "/rule"),
    );
    project.write("dist/_redirects", "/rule /../secret.html 200\n");
    std::os::unix::fs::symlink("../secret.html", project.path("dist/leak.html")).unwrap();
    std::os::unix::fs::symlink("..", project.path("dist/up")).unwrap();
    let run = project.scan_at("dist", "");
    assert_eq!(
        run.pages_of("crawl/status"),
        ["/..%2fsecret", "/leak", "/rule", "/up/secret"]
    );
    assert_lacks(project.read("out.json"), "“Details”");
}

#[test]
fn a_missing_or_empty_target_is_misuse() {
    let project = Project::new();
    project
        .run("scan dist")
        .exits(2)
        .prints("build the site first");
    std::fs::create_dir(project.path("dist")).unwrap();
    project.run("scan dist").exits(2).prints("is empty");
    project.run("scan ''").exits(2).prints("is empty");
    project.write("dist/a.txt", "a");
    project
        .scan_at("dist", "")
        .unseen("status")
        .prints("index.html");
}

#[test]
fn the_headers_snippets_make_their_checks_pass() {
    let project = without_host_file();
    project.write("dist/_headers", "/*.md\n  Content-Type: text/plain\n");
    let before = project.scan_at("dist", "");
    let snippets = before.snippets();
    assert_eq!(snippets.len(), 5);
    project.write("dist/_headers", snippets.join("\n"));
    assert_eq!(project.scan_at("dist", "").faults(), [""; 0]);
}

#[test]
fn the_vercel_snippet_makes_its_check_pass() {
    let project = without_host_file();
    project.write("vercel.json", "{}");
    let before = project.scan_at("dist", "");
    let snippets = before.snippets();
    project.write(
        "vercel.json",
        format!(r#"{{"headers":[{}]}}"#, snippets.join(",")),
    );
    assert_eq!(project.scan_at("dist", "").faults(), [""; 0]);
}

#[test]
fn each_host_is_recognised_by_its_headers() {
    let hosts = [
        ("x-vercel-id", "1", "vercel.json"),
        ("server", "Netlify", "_headers"),
        ("server", "cloudflare", "_headers"),
        ("server", "GitHub.com", "cannot set"),
        ("server", "Apache/2.4", "Header add"),
        ("server", "Caddy", "+Link"),
    ];
    for (name, value, words) in hosts {
        let run = crate::support::scan(
            Site::healthy().map("/", |root| root.without("link").with(name, value)),
        );
        crate::support::assert_has(
            run.check("discovery/describedby")["snippet"].to_string(),
            words,
        );
    }
}

#[cfg(unix)]
#[test]
fn links_out_of_the_directory_are_named_as_the_cause() {
    let project = Project::new();
    project.build("store", &Site::healthy().add("/guide/start"));
    project.shell("cp -Rs $PWD/store all && cp -R store some && rm -r some/guide && ln -s ../store/guide some/guide").exits(0);
    project
        .scan_at("all", "")
        .unseen("status")
        .prints("“index.html”")
        .prints("symbolic link")
        .prints("cp -RL");
    let run = project.scan_at("some", "--baseline store");
    run.exits(1).prints("“guide” is a symbolic link");
    project
        .shell("cp -RL all copy && ln -s store result")
        .exits(0);
    project.scan_at("copy", "--baseline result").exits(0);
}
