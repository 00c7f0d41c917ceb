//! A directory under a named host, which answers as that host does.

use serde_json::json;

use crate::support::{Project, Run, Site, assert_has, assert_lacks};

const LINK: &str = "Link: </llms.txt>; rel=describedby";
const CLOUDFLARE: [&str; 2] = ["cloudflare-pages", "cloudflare-workers"];

/// The healthy site with no rule file, a `404.html`, links to these paths on its root, and these files.
fn project(links: &[&str], files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.build(
        "dist",
        &links
            .iter()
            .fold(Site::healthy(), |site, path| site.link("/", path)),
    );
    std::fs::remove_file(project.path("dist/_headers")).unwrap();
    project.write("dist/404.html", "<h1>Not found</h1>");
    files
        .iter()
        .for_each(|(name, text)| project.write(name, text));
    project
}

fn on(host: &str, project: &Project) -> Run {
    project.scan_at("dist", &format!("--host {host}"))
}

fn vercel(mut config: serde_json::Value) -> Project {
    config["cleanUrls"] = true.into();
    project(&[], &[("vercel.json", &config.to_string())])
}

#[test]
fn a_link_is_dead_where_the_host_does_not_find_its_file() {
    let plain = project(&[], &[("vercel.json", "{}")]);
    on("vercel", &plain).says("crawl/status", "fail", "404");
    plain.scan_at("dist", "").is("crawl/status", "pass");
    on("vercel", &vercel(json!({}))).is("crawl/status", "pass");

    let with_slash = project(&["/pricing/"], &[]);
    on("github-pages", &with_slash).is("crawl/status", "fail");
    on("netlify", &with_slash).is("crawl/status", "pass");
    on("github-pages", &project(&[], &[])).is("crawl/status", "pass");
}

#[test]
fn a_canonical_that_cloudflare_redirects_fails() {
    let project = Project::new();
    project.build(
        "dist",
        &Site::healthy().edit("/pricing", "/pricing\"", "/pricing.html\""),
    );
    for host in CLOUDFLARE {
        on(host, &project).says("crawl/canonical", "fail", "redirects to");
    }
    on("netlify", &project).is("crawl/canonical", "pass");
}

#[test]
fn a_rule_file_that_the_host_ignores_earns_nothing_and_is_named() {
    let headers = format!("/\n  {LINK}\n");
    let inside = project(
        &[],
        &[
            ("dist/_headers", &headers),
            ("vercel.json", r#"{"cleanUrls":true}"#),
        ],
    );
    for host in ["vercel", "github-pages"] {
        on(host, &inside).is("discovery/describedby", "fail").says(
            "crawl/host-rules",
            "warn",
            "_headers means nothing to",
        );
    }
    on("netlify", &inside)
        .is("discovery/describedby", "pass")
        .says(
            "crawl/host-rules",
            "warn",
            "vercel.json means nothing to Netlify",
        );

    let outside = project(&[], &[("_headers", &headers)]);
    on("netlify", &outside)
        .is("discovery/describedby", "fail")
        .says(
            "crawl/host-rules",
            "warn",
            "outside the published directory",
        );
    outside.write("dist/_headers", &headers);
    on("netlify", &outside)
        .is("discovery/describedby", "pass")
        .is("crawl/host-rules", "pass");
}

#[test]
fn a_monorepos_rule_file_is_found_above_the_build_or_beside_the_policy() {
    for build in ["apps/x/dist", "out/x"] {
        let project = Project::new();
        project.build(build, &Site::healthy());
        project.write("vercel.json", "{}");
        project.write("apps/x/vercel.json", r#"{"cleanUrls":true}"#);
        project.write(
            "apps/x/readygate.toml",
            "version = 1\n[site]\nhost = 'vercel'\n",
        );
        project
            .scan_at(build, "--policy apps/x/readygate.toml")
            .is("crawl/status", "pass");
        let outcome = if build.starts_with("apps") {
            "pass"
        } else {
            "fail"
        };
        project
            .scan_at(build, "--host vercel")
            .is("crawl/status", outcome);
    }
}

#[test]
fn a_baseline_is_served_by_its_own_checkouts_rules() {
    let project = project(
        &[],
        &[
            ("vercel.json", "{}"),
            ("base/vercel.json", r#"{"cleanUrls":true}"#),
        ],
    );
    project.build("base/dist", &Site::healthy());
    project
        .scan_at("dist", "--host vercel --baseline base/dist")
        .exits(1);
    project.write("vercel.json", r#"{"cleanUrls":true}"#);
    project
        .scan_at("dist", "--host vercel --baseline base/dist")
        .exits(0);
}

#[test]
fn rules_that_cannot_be_read_are_named_and_make_no_link_dead() {
    for (name, text) in [
        ("vercel.ts", "export const config = {}"),
        ("vercel.toml", ""),
        ("vercel.json", r#"{"routes":[]}"#),
    ] {
        let run = on("vercel", &project(&["/rewritten"], &[(name, text)]));
        run.says("crawl/host-rules", "warn", name)
            .is("crawl/status", "warn");
    }
}

#[test]
fn vercels_catch_all_parameter_misses_the_root() {
    let link = json!([{ "key": "Link", "value": "</llms.txt>; rel=describedby" }]);
    for (source, outcome) in [("/:path*", "fail"), ("/(.*)", "pass")] {
        on(
            "vercel",
            &vercel(json!({ "headers": [{ "source": source, "headers": link }] })),
        )
        .is("discovery/describedby", outcome);
    }
    on(
        "vercel",
        &vercel(json!({ "headers": [{ "source": "/*", "headers": link }] })),
    )
    .says("crawl/host-rules", "warn", "`(.*)`");
}

#[test]
fn vercel_keeps_the_last_link_and_netlify_is_warned_of() {
    let values = [
        "</llms.txt>; rel=describedby",
        "</docs>; rel=service-doc",
        "</index.md>; rel=alternate; type=text/markdown",
    ];
    let links = values.map(|value| json!({ "key": "Link", "value": value }));
    on(
        "vercel",
        &vercel(json!({ "headers": [{ "source": "/", "headers": links }] })),
    )
    .is("discovery/describedby", "fail")
    .is("content/markdown-link", "pass");

    let netlify = |headers: String| on("netlify", &project(&[], &[("dist/_headers", &headers)]));
    netlify(format!("/*\n  {LINK}\n/\n  Link: {}\n", values[2])).says(
        "crawl/host-rules",
        "warn",
        "only the last",
    );
    netlify(format!(
        "/*\n  {LINK}\n/\n  {LINK}\n  Link: {}\n",
        values[2]
    ))
    .is("crawl/host-rules", "pass");
}

#[test]
fn vercels_conditions_are_judged_for_production() {
    let noindex = json!([{ "key": "X-Robots-Tag", "value": "noindex" }]);
    for (key, condition, outcome) in [
        (
            "missing",
            json!({ "type": "host", "value": "example.com" }),
            "pass",
        ),
        (
            "has",
            json!({ "type": "host", "value": "example.com" }),
            "fail",
        ),
        (
            "has",
            json!({ "type": "host", "value": ".*\\.vercel\\.app" }),
            "pass",
        ),
        (
            "has",
            json!({ "type": "host", "value": { "suf": ".com" } }),
            "fail",
        ),
        ("has", json!({ "type": "cookie", "key": "draft" }), "pass"),
        ("missing", json!({ "type": "query", "key": "live" }), "fail"),
    ] {
        let rule = json!({ "source": "/(.*)", key: [condition], "headers": noindex });
        on("vercel", &vercel(json!({ "headers": [rule] }))).is("crawl/indexable", outcome);
    }
}

#[test]
fn pages_loses_a_repeated_block_and_answers_every_path_without_a_404_page() {
    let project = project(
        &[],
        &[("dist/_headers", &format!("/\n  {LINK}\n/\n  X-One: 1\n"))],
    );
    on("cloudflare-workers", &project).is("discovery/describedby", "pass");
    let run = on("cloudflare-pages", &project);
    run.is("discovery/describedby", "fail")
        .is("crawl/not-found", "pass")
        .says("crawl/host-rules", "warn", "_headers line 1");
    let finding = &run.check("crawl/host-rules")["findings"][0];
    assert_has(finding["reproduce"].to_string(), "dist/_headers");
    std::fs::remove_file(project.path("dist/404.html")).unwrap();
    on("cloudflare-pages", &project).is("crawl/not-found", "warn");
    on("cloudflare-workers", &project).is("crawl/not-found", "pass");
}

#[test]
fn cloudflare_voids_netlifys_lines() {
    for line in [
        "/old /pricing 301!",
        "/old /pricing 404",
        "/old https://other.example/ 200",
        "/* /index.html 200",
    ] {
        let project = project(&["/old"], &[("dist/_redirects", line)]);
        for host in CLOUDFLARE {
            let run = on(host, &project);
            assert_eq!(
                run.says("crawl/host-rules", "warn", "_redirects line 1")
                    .pages_of("crawl/status"),
                ["/old"],
                "{line}"
            );
        }
        on("netlify", &project).is("crawl/host-rules", "pass");
    }
    on(
        "cloudflare-pages",
        &project(&["/old"], &[("dist/_redirects", "/old /pricing 301")]),
    )
    .is("crawl/status", "pass");
}

#[test]
fn slashes_count_on_cloudflare() {
    let project = project(
        &[],
        &[("dist/_headers", "/pricing/*\n  X-Robots-Tag: noindex\n")],
    );
    on("cloudflare-pages", &project).is("crawl/indexable", "pass");
    on("netlify", &project).is("crawl/indexable", "fail");
}

#[test]
fn cloudflare_drops_what_is_past_its_limits() {
    let plain = |count: usize| {
        (1..=count)
            .map(|number| format!("/old-{number} /pricing 301\n"))
            .collect::<String>()
    };
    let splat = "/blog/* /docs 301\n";
    for (redirects, last, outcome) in [
        (format!("{splat}{}", plain(100)), "/old-100", "fail"),
        (format!("{splat}{}", plain(99)), "/old-99", "pass"),
        (format!("{}{splat}", plain(100)), "/old-100", "pass"),
        (plain(2_001), "/old-2001", "fail"),
    ] {
        on(
            "cloudflare-workers",
            &project(&[last], &[("dist/_redirects", &redirects)]),
        )
        .is("crawl/status", outcome);
    }
    for (before, outcome) in [(99, "pass"), (101, "fail")] {
        let blocks: String = (0..before)
            .map(|number| format!("/{number}\n  X-One: 1\n"))
            .collect();
        on(
            "cloudflare-pages",
            &project(&[], &[("dist/_headers", &format!("{blocks}/\n  {LINK}\n"))]),
        )
        .is("discovery/describedby", outcome);
    }
}

#[test]
fn a_rewrite_beats_a_file_on_cloudflare() {
    let project = project(&[], &[("dist/_redirects", "/* / 200")]);
    on("cloudflare-pages", &project).says("discovery/robots", "fail", "catch-all");
    on("netlify", &project).is("discovery/robots", "pass");
}

#[test]
fn cloudflare_joins_content_types_and_alone_removes_a_header() {
    let types = project(
        &[],
        &[(
            "dist/_headers",
            "/*.md\n  Content-Type: text/plain\n/index.md\n  Content-Type: text/markdown\n",
        )],
    );
    on("cloudflare-pages", &types).says("content/markdown-type", "warn", "text/plain");
    on("netlify", &types).is("content/markdown-type", "pass");

    let removed = project(
        &[],
        &[(
            "dist/_headers",
            "/*\n  X-Robots-Tag: noindex\n/:any\n  ! X-Robots-Tag\n/\n  ! X-Robots-Tag\n",
        )],
    );
    on("cloudflare-pages", &removed).is("crawl/indexable", "pass");
    on("netlify", &removed).is("crawl/indexable", "fail").says(
        "crawl/host-rules",
        "warn",
        "no way to remove",
    );
}

#[test]
fn a_forced_rule_to_its_own_path_loops_on_netlify() {
    for (line, outcome) in [("/d /d/ 301!", "fail"), ("/d /d/ 301", "pass")] {
        let project = project(
            &["/d/"],
            &[
                ("dist/_redirects", line),
                ("dist/d/index.html", "<h1>D</h1>"),
            ],
        );
        on("netlify", &project).is("crawl/status", outcome);
    }
}

#[test]
fn a_path_for_a_role_is_not_there_on_netlify() {
    let table = "[[redirects]]\nfrom = '/pricing/*'\nto = '/pricing/:splat'\nstatus = 200\nforce = true\nconditions = { Role = ['admin'] }\n";
    for file in [
        ("dist/_redirects", "/pricing/* 200! Role=admin"),
        ("netlify.toml", table),
    ] {
        let run = on("netlify", &project(&[], &[file]));
        assert_eq!(
            run.says("crawl/status", "fail", "404")
                .pages_of("crawl/status")[0],
            "/pricing"
        );
    }
    on(
        "netlify",
        &project(&[], &[("dist/_redirects", "/pricing /de 302! Country=de")]),
    )
    .is("crawl/status", "pass");
}

#[test]
fn github_pages_is_told_of_its_dot_files() {
    let project = project(&[], &[]);
    on("github-pages", &project).prints("include-hidden-files");
    std::fs::remove_dir_all(project.path("dist/.well-known")).unwrap();
    on("github-pages", &project);
    assert_lacks(project.read("out.json"), "include-hidden-files");
}

#[test]
fn only_the_hosts_own_functions_excuse_a_link() {
    let project = project(&["/api/cart"], &[("functions/api/cart.js", "")]);
    on("cloudflare-pages", &project).is("crawl/status", "warn");
    on("github-pages", &project).is("crawl/status", "fail");
}

#[test]
fn init_names_the_host_that_the_repository_shows() {
    let deploys = (
        ".github/workflows/pages.yml",
        "steps:\n  - uses: actions/deploy-pages@v4\n",
    );
    for (file, host) in [
        (("netlify.toml", ""), "netlify"),
        (("vercel.json", r#"{"cleanUrls":true}"#), "vercel"),
        (
            ("wrangler.toml", "pages_build_output_dir = 'dist'"),
            "cloudflare-pages",
        ),
        (
            (
                "wrangler.jsonc",
                "// Why\n{\"assets\":{\"directory\":\"dist\"}}",
            ),
            "cloudflare-workers",
        ),
        (deploys, "github-pages"),
    ] {
        let project = project(&[], &[file]);
        project.run("init dist").exits(0);
        assert_has(
            project.read("readygate.toml"),
            &format!("host = \"{host}\""),
        );
        project.scan_at("dist", "").exits(0);
    }
    let two = project(&[], &[("netlify.toml", ""), deploys]);
    two.run("init dist").exits(0);
    assert_lacks(two.read("readygate.toml"), "host =");
}

#[test]
fn an_unknown_host_is_refused_with_the_known_ones() {
    let project = project(&[], &[]);
    project
        .run("scan dist --host cloudflare")
        .exits(2)
        .prints("cloudflare-pages");
    project.write("readygate.toml", "version = 1\n[site]\nhost = 'heroku'\n");
    project.run("scan dist").exits(2).prints("github-pages");
}

#[test]
fn a_page_that_drops_its_extension_is_not_lost_beside_a_catch_all() {
    let (project, with_extension) = (
        Project::new(),
        Site::healthy()
            .edit("/", "/pricing\"", "/pricing.html\"")
            .remove("/sitemap.xml"),
    );
    project
        .build("base", &with_extension)
        .build("dist", &Site::healthy());
    project
        .scan_at("dist", "--host cloudflare-pages --baseline base")
        .exits(0);
}

#[test]
fn a_rule_for_one_spelling_does_not_hide_a_dead_link_to_another() {
    for links in [["/old", "/old.html"], ["/old.html", "/old"]] {
        let project = project(&links, &[("dist/_redirects", "/old /pricing 301")]);
        on("cloudflare-pages", &project).is("crawl/status", "fail");
        project.write(
            "dist/_redirects",
            "/old /pricing 301\n/old.html /pricing 301",
        );
        on("cloudflare-pages", &project).is("crawl/status", "pass");
    }
}
