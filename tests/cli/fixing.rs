//! `readygate fix`.

use serde_json::{Value, json};

use crate::support::plain::{AT_EXAMPLE, plain_page};
use crate::support::{Project, Site, assert_has, assert_lacks, shared, utf16};

const PAGES: [(&str, &str); 3] = [
    ("about/index.html", "About"),
    ("guide/index.html", "Guide"),
    ("guide/water/index.html", "Water"),
];
const MOVED: [(&str, &str); 3] = [
    ("about/index.html", "About"),
    ("guide/index.html", "Guide"),
    ("care/watering/index.html", "Water"),
];

fn plain() -> Project {
    let project = Project::new();
    project.plain_site("dist", &PAGES);
    project
}

fn on(host: &str) -> String {
    format!("{AT_EXAMPLE} --host {host}")
}

#[test]
fn plain_pages_become_ready_and_reach_level_2() {
    for host in [
        "",
        "--host netlify",
        "--host cloudflare-pages",
        "--host cloudflare-workers",
    ] {
        let project = plain();
        project
            .fix(&format!("{AT_EXAMPLE} {host}"))
            .prints("crawl/sitemap:none")
            .prints("there is no JSON-LD");
        let run = project.scan_at("dist", host);
        assert_eq!(
            (&run.target()["band"], &run.target()["level"]),
            (&json!("ready"), &json!(2)),
            "{host}"
        );
        assert_eq!(
            run.faults(),
            ["discovery/api-catalog-link", "discovery/api-catalog"],
            "{host}"
        );
    }
}

#[test]
fn what_a_site_has_is_left_as_it_is() {
    let project = Project::new();
    let before = project.build("dist", &Site::healthy()).files("dist");
    project.fix("");
    let changed = project
        .files("dist")
        .into_iter()
        .filter(|(name, bytes)| before.get(name) != Some(bytes));
    let names: Vec<String> = changed.map(|(name, _)| name).collect();
    assert_eq!(
        names,
        [
            ".readygate-fix.json",
            "docs.html",
            "docs.md",
            "llms-full.txt",
            "pricing.html",
            "pricing.md"
        ]
    );
}

#[test]
fn diff_writes_nothing_and_shows_what_would_be_written() {
    let project = plain();
    let before = project.files("dist");
    let run = project.run(&format!("fix dist --diff {AT_EXAMPLE}"));
    run.exits(0).prints("Would add to dist");
    assert!(project.files("dist") == before);
    assert_has(
        &run.stdout,
        "+++ dist/about.md\n@@ -0,0 +1,3 @@\n+# About\n",
    );
    assert_has(
        &run.stdout,
        "\n+<link rel=\"canonical\" href=\"https://example.com/about/\">\n",
    );
}

#[test]
fn misuse_names_the_way_out_and_writes_nothing() {
    let project = plain();
    let before = project.files("dist");
    project.run("fix dist").exits(2).prints("--production-url");
    project
        .run("fix https://example.com")
        .exits(2)
        .prints("is not a directory");
    project
        .run(&format!("fix dist --max-pages 2 {AT_EXAMPLE}"))
        .exits(2)
        .prints("--max-pages");
    project
        .run(&format!(
            "fix dist --deadline 0.001 --baseline nowhere.json {AT_EXAMPLE}"
        ))
        .exits(2)
        .prints("nowhere.json");
    assert!(project.files("dist") == before);
    std::fs::remove_file(project.path("dist/index.html")).unwrap();
    project
        .run(&format!("fix dist {AT_EXAMPLE}"))
        .exits(3)
        .prints("index.html");
}

#[test]
fn hidden_pages_and_copies_are_listed_nowhere_and_left_alone() {
    let project = Project::with_policy("version = 1\n[agents]\nclosed = ['/closed/']\n");
    let names = [
        "meta", "header", "robots", "agent", "closed", "copy", "password", "spelt",
    ];
    let files = names.map(|name| format!("{name}/index.html"));
    let pages: Vec<(&str, &str)> = files
        .iter()
        .map(String::as_str)
        .zip(names)
        .chain(PAGES)
        .collect();
    project.plain_site("dist", &pages);
    project.write(
        "dist/meta/index.html",
        plain_page("meta", "<meta name=robots content=noindex>", ""),
    );
    project.write(
        "dist/copy/index.html",
        plain_page("copy", "<link rel=canonical href=/about/>", ""),
    );
    project.write("dist/unlinked/index.html", plain_page("unlinked", "", ""));
    project.write(
        "dist/_headers",
        "/header/*\n  X-Robots-Tag: noindex\n/password/*\n  Basic-Auth: a:b\n",
    );
    project.write("dist/robots.txt", "User-agent: *\nDisallow: /robots/\nDisallow: /spelt/index.html\n\nUser-agent: Claude-User\nDisallow: /agent/\n\nUser-agent: GPTBot\nDisallow: /");
    let before = project.files("dist");
    project
        .fix(AT_EXAMPLE)
        .prints("/unlinked/index.html")
        .prints("These pages are hidden");
    let after = project.files("dist");
    for name in names.into_iter().chain(["unlinked"]) {
        let file = format!("{name}/index.html");
        assert!(
            after[&file] == before[&file] && !after.contains_key(&format!("{name}.md")),
            "{name}"
        );
        for list in ["dist/sitemap.xml", "dist/llms.txt"] {
            assert_lacks(project.read(list), &format!("/{name}"));
        }
        assert_lacks(project.read("dist/llms-full.txt"), &format!("{name}1"));
    }
    assert_has(project.read("dist/llms.txt"), "/about.md");
    assert_has(
        project.read("dist/robots.txt"),
        "Disallow: /\n\nSitemap: https://example.com/sitemap.xml\n",
    );
}

#[test]
fn rules_and_signals_come_only_from_the_policy() {
    let project = plain();
    project.fix(AT_EXAMPLE);
    assert_eq!(
        project.read("dist/robots.txt"),
        "User-agent: *\nAllow: /\n\nSitemap: https://example.com/sitemap.xml\n"
    );

    let own = project.read("dist/robots.txt");
    project
        .plain_site("dist", &PAGES)
        .write("dist/robots.txt", own);
    project.write(
        "readygate.toml",
        "version = 1\n[agents]\nallow = ['search']\nblock = ['training']\nclosed = ['/cart']\n",
    );
    project
        .fix(AT_EXAMPLE)
        .prints("crawl/agents:blocked-let-in");
    assert!(
        project
            .read("dist/robots.txt")
            .ends_with("sitemap.xml\n\nUser-agent: *\nContent-Signal: search=yes, ai-train=no\n")
    );

    project.plain_site("dist", &PAGES).fix(AT_EXAMPLE);
    project.scan_at("dist", "").is("crawl/agents", "pass");
    assert_has(
        project.read("dist/robots.txt"),
        "User-agent: *\nContent-Signal: search=yes, ai-train=no\nDisallow: /cart\n\nUser-agent: GPTBot\n",
    );
}

#[test]
fn new_mirrors_follow_the_sites_own_and_their_links_work() {
    for (own, added) in [
        ("about/index.md", "guide/water/index.md"),
        ("about/index.html.md", "guide/water/index.html.md"),
        ("about.md", "guide/water.md"),
    ] {
        let project = plain();
        project.write(
            "dist/guide/water/index.html",
            plain_page(
                "Water",
                "",
                "<p>See <a href=\"../\">the guide</a> first.</p>",
            ),
        );
        let text = project.run("view dist /about/").stdout;
        project.write(&format!("dist/{own}"), &text);
        project.fix(AT_EXAMPLE);
        assert_eq!(project.read(&format!("dist/{own}")), text);
        assert_has(
            project.read(&format!("dist/{added}")),
            &format!(
                "[the guide](https://example.com/{})",
                if own.ends_with("index.md") {
                    "guide/index.md"
                } else if own.ends_with(".html.md") {
                    "guide/index.html.md"
                } else {
                    "guide.md"
                }
            ),
        );
        project
            .scan_at("dist", "")
            .is("content/mirror-links", "pass")
            .is("content/parity", "pass");
    }
}

#[test]
fn llms_txt_is_in_sections_with_each_pages_own_words() {
    let project = plain();
    let described = |text: &str| format!("<meta name=description content=\"{text}\">");
    project.write(
        "dist/about/index.html",
        plain_page("About", &described("Who we are."), ""),
    );
    for (file, name) in &PAGES[1..] {
        project.write(
            &format!("dist/{file}"),
            plain_page(name, &described("A site on ferns."), ""),
        );
    }
    project.fix(AT_EXAMPLE);
    let text = project.read("dist/llms.txt");
    assert_has(
        &text,
        "- [About](https://example.com/about.md): Who we are.\n\n## Guide\n\n- [Guide](https://example.com/guide.md): All about Guide0",
    );
    assert_lacks(&text, "A site on ferns");
}

#[test]
fn a_long_llms_txt_is_split_into_indexes_that_list_every_page() {
    let names: Vec<String> = (0..500).map(|number| format!("Page{number}x")).collect();
    let section = |number: usize| {
        if number < 300 {
            "large".into()
        } else {
            format!("small-{}", number / 2)
        }
    };
    let files: Vec<String> = (0..500)
        .map(|number| format!("{}/{number}.html", section(number)))
        .collect();
    let project = Project::new();
    project.plain_site(
        "dist",
        &files
            .iter()
            .zip(&names)
            .map(|(file, name)| (&**file, &**name))
            .collect::<Vec<_>>(),
    );
    project.run(&format!("fix dist {AT_EXAMPLE}")).exits(0);
    let indexes: Vec<String> = project
        .files("dist")
        .into_iter()
        .filter(|(name, _)| name.ends_with("llms.txt"))
        .map(|(_, bytes)| String::from_utf8(bytes).unwrap())
        .collect();
    assert!(indexes.len() >= 3 && indexes.iter().all(|index| index.chars().count() < 50_000));
    assert_eq!(indexes.concat().matches(".md)").count(), 501);
    project.scan_at("dist", "").is("content/llms-index", "pass");
}

#[test]
fn a_site_below_a_base_path_keeps_it_and_gets_no_robots_txt() {
    let project = plain();
    project
        .shell("sed -i 's#href=\"/#href=\"/docs/#g' $(find dist -name '*.html')")
        .exits(0);
    project
        .fix("--production-url https://example.com/docs --host github-pages")
        .prints("No robots.txt");
    assert!(!project.path("dist/robots.txt").exists() && !project.path("dist/_headers").exists());
    assert_has(
        project.read("dist/about/index.html"),
        "href=\"/docs/about.md\"",
    );
    project
        .scan_at("dist", "--host github-pages")
        .is("content/mirrors", "pass")
        .is("crawl/canonical", "pass")
        .is("content/llms-txt", "pass");
}

#[test]
fn canonicals_are_spelt_as_the_host_serves_them() {
    for (host, canonical) in [("cloudflare-pages", "/a"), ("vercel", "/a.html")] {
        let project = Project::new();
        project
            .plain_site("dist", &[("a.html", "Alpha")])
            .fix(&on(host));
        assert_has(
            project.read("dist/a.html"),
            &format!("href=\"https://example.com{canonical}\""),
        );
        project
            .scan_at("dist", &format!("--host {host}"))
            .is("crawl/canonical", "pass")
            .is("crawl/status", "pass");
    }
}

#[test]
fn the_owners_headers_go_on_working() {
    let own = "</style.css>; rel=preload";
    for host in ["netlify", "cloudflare-pages", "cloudflare-workers"] {
        for headers in [
            format!("/\r\n  Link: {own}\r\n  Cache-Control: max-age=7"),
            format!("\u{FEFF}/*\n  Link: {own}\n  Cache-Control: max-age=7\n"),
        ] {
            let project = plain();
            project.write("dist/_headers", headers);
            project.fix(&on(host));
            let run = project.scan_at("dist", &format!("--host {host}"));
            run.is("crawl/host-rules", "pass")
                .is("discovery/describedby", "pass")
                .says("transport/cache-control", "pass", "max-age=7");
        }
    }
}

#[test]
fn a_full_or_unreadable_rule_file_is_left_as_it_is() {
    let full: String = (0..101)
        .map(|number| format!("/{number}\n  X-One: 1\n"))
        .collect();
    for (headers, words) in [
        (full.into_bytes(), "would drop a rule"),
        (utf16("/*\n  X-One: 1\n"), "UTF-16"),
    ] {
        let project = plain();
        project.write("dist/_headers", &headers);
        project.fix(&on("cloudflare-pages")).prints(words);
        assert!(project.files("dist")["_headers"] == headers);
    }
}

/// `base` is a fixed build, and `dist` a fresh one in which a page has moved.
fn after_a_move(flags: &str) -> Project {
    let project = plain();
    project.fix(flags);
    project.shell("mv dist base").exits(0);
    project.plain_site("dist", &MOVED);
    project
}

#[test]
fn vercels_lines_are_printed_and_work() {
    let project = after_a_move(&on("vercel"));
    project.write("vercel.json", "{}");
    let run = project.fix(&format!("{} --baseline base", on("vercel")));
    assert_eq!(project.read("vercel.json"), "{}");
    let rules = |key: &str| -> Vec<Value> {
        let lines = run
            .stdout
            .lines()
            .filter(|line| line.contains(&format!("\"{key}\":")));
        lines
            .map(|line| serde_json::from_str(line.trim_end_matches(',')).unwrap())
            .collect()
    };
    project.write(
        "vercel.json",
        json!({ "headers": rules("headers"), "redirects": rules("destination") }).to_string(),
    );
    let run = project.scan_at("dist", "--host vercel --baseline base");
    run.exits(0)
        .is("discovery/describedby", "pass")
        .is("content/markdown-link", "pass");
    // The page has a rule for each of its two spellings, and its mirror has one.
    assert_eq!(rules("destination").len(), 3);
}

#[test]
fn a_moved_page_and_its_mirror_are_redirected_on_each_host() {
    for (host, redirects) in [
        ("netlify", "/* /404.html 404\n"),
        ("cloudflare-pages", "/blog/* /about/ 301"),
        ("github-pages", ""),
        ("", ""),
    ] {
        let flags = if host.is_empty() {
            AT_EXAMPLE.into()
        } else {
            on(host)
        };
        let project = after_a_move(&flags);
        if !redirects.is_empty() {
            project.write("dist/_redirects", redirects);
        }
        project.scan_at("base", &flags);
        project.shell("mv out.json base.json").exits(0);
        project
            .fix(&format!("{flags} --baseline base.json"))
            .prints("crawl/redirects:moved");
        project
            .scan_at("dist", &format!("{flags} --baseline base"))
            .exits(0)
            .prints("redirects there");
        assert_eq!(
            project.path("dist/guide/water/index.html").exists(),
            redirects.is_empty(),
            "{host}"
        );
        if host != "github-pages" {
            assert_has(
                project.read("dist/_redirects"),
                "/guide/water.md /care/watering.md 301\n",
            );
        }
    }
}

#[test]
fn what_fix_calls_mended_a_scan_no_longer_blocks() {
    for (host, code) in [("github-pages", 0), ("netlify", 0), ("vercel", 1)] {
        let (project, flags) = (Project::new(), on(host));
        project.plain_site("dist", &[("about/index.html", "About")]);
        let mirror = project.run("view dist /about/").stdout;
        project.write("dist/about/index.md", mirror);
        project.fix(&flags);
        project.shell("mv dist base").exits(0);
        project.plain_site("dist", &[("about.html", "About")]);
        project
            .shell("cp base/about/index.md dist/about.md")
            .exits(0);
        let fixed = project.fix(&format!("{flags} --baseline base")).text();
        let left = fixed
            .split_once("These are left for you")
            .map_or("", |(_, left)| left);
        let run = project.scan_at("dist", &format!("{flags} --baseline base"));
        assert_eq!(
            (run.code, left.contains("mirror-moved")),
            (code, code == 1),
            "{host}: {fixed}{}",
            run.text()
        );
    }
}

#[test]
fn pages_that_gain_html_on_no_named_host_are_told() {
    let project = Project::new();
    project
        .plain_site("base", &[("about/index.html", "About")])
        .plain_site("dist", &[("about.html", "About")]);
    project
        .scan_at("dist", "--baseline base")
        .exits(0)
        .prints("1 page changed spelling");
    assert_lacks(
        project
            .scan_at("dist", "--baseline base --host netlify")
            .text(),
        "changed spelling",
    );
}

#[test]
fn a_redirect_lives_on_in_later_builds_and_follows_a_second_move() {
    let flags = format!("{} --baseline base", on("netlify"));
    let project = after_a_move(&on("netlify"));
    project.fix(&flags);
    project.shell("rm -r base; mv dist base").exits(0);
    project
        .plain_site("dist", &[PAGES[0], PAGES[1], ("water/index.html", "Water")])
        .fix(&flags);
    let lines = [
        "/care/watering.md /water.md",
        "/care/watering/ /water/",
        "/guide/water /water/",
        "/guide/water.md /water.md",
    ];
    assert_eq!(
        project.read("dist/_redirects"),
        lines.map(|line| format!("{line} 301\n")).concat()
    );

    // A deleted page takes its redirects with it.
    project.plain_site("dist", &PAGES[..2]).fix(&flags);
    assert!(!project.path("dist/_redirects").exists());
}

#[test]
fn past_the_hosts_limit_a_page_gets_a_stub() {
    let project = after_a_move(&on("cloudflare-workers"));
    project.write(
        "dist/_redirects",
        (1..2_000)
            .map(|number| format!("/old-{number} /about/ 301\n"))
            .collect::<String>(),
    );
    project
        .run(&format!(
            "fix dist --baseline base {}",
            on("cloudflare-workers")
        ))
        .exits(0)
        .prints("1 redirect stub");
    project
        .scan_at("dist", "--host cloudflare-workers --baseline base")
        .exits(0)
        .is("crawl/host-rules", "pass");
}

#[test]
fn what_would_make_the_site_worse_is_held_back() {
    let project = plain();
    // A `_headers` in the directory would hide this one.
    project.write("_headers", "/\n  Link: </guide/>; rel=service-doc\n");
    project
        .fix(AT_EXAMPLE)
        .prints("Held back")
        .prints("discovery/service-doc");
    assert!(!project.path("dist/_headers").exists() && project.path("dist/llms.txt").exists());
}

#[test]
fn a_title_stays_text_in_every_file() {
    let title = "</script><b>A & B]](x) *é* `\\\n# \u{202E}\"日本\" -->";
    let escaped = title
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('"', "&quot;");
    let project = Project::new();
    project.plain_site("dist", &[("a&b (1)'.html", "Odd")]);
    project.write(
        "dist/a&b (1)'.html",
        plain_page("Odd", "", "").replace("<h1>Odd", &format!("<h1>{escaped}")),
    );
    project.fix(&on("netlify"));
    let shown = "</script><b>A & B]](x) *é* `\\ # \"日本\" -->";

    let page = project.read("dist/a&b (1)'.html");
    let (_, block) = page.split_once("ld+json\">").unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(block.split_once("</script>").unwrap().0).unwrap()["name"],
        shown
    );
    let llms_txt = project.read("dist/llms.txt");
    let texts = pulldown_cmark::Parser::new(&llms_txt).filter_map(|event| {
        if let pulldown_cmark::Event::Text(text) = event {
            Some(text.into_string())
        } else {
            None
        }
    });
    assert_has(texts.collect::<String>(), shown);
    let run = project.scan_at("dist", "--host netlify");
    assert_eq!(
        run.faults(),
        ["discovery/api-catalog-link", "discovery/api-catalog"]
    );
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link() {
    let project = plain();
    project.write("outside/kept.txt", "kept");
    project.shell("ln -s ../outside/robots.txt dist/robots.txt; ln -s ../outside/kept.txt dist/llms.txt; ln -s ../outside dist/old; ln -s guide dist/latest").exits(0);
    project.plain_site(
        "base",
        &[("old/about/index.html", "About"), PAGES[1], PAGES[2]],
    );
    project.write(
        "dist/guide/index.html",
        plain_page("Guide", "", "<a href=/latest/water/>Latest</a>"),
    );
    project
        .fix(&format!("{} --baseline base", on("github-pages")))
        .prints("symbolic link");
    assert_eq!(
        project.files("outside").into_iter().collect::<Vec<_>>(),
        [("kept.txt".to_owned(), b"kept".to_vec())]
    );
    assert_eq!(
        project
            .read("dist/guide/water/index.html")
            .matches("canonical")
            .count(),
        1
    );
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_each_file_whole_and_a_second_run_finishes() {
    let large = plain_page(
        "About",
        &format!("<style>{}</style>", " ".repeat(200_000)),
        "",
    );
    let [whole, cut] = [plain(), plain()];
    for project in [&whole, &cut] {
        project.write("dist/about/index.html", &large);
        project.shell("chmod a-w dist/index.html").exits(0);
    }
    whole.fix(AT_EXAMPLE);
    let (old, new) = (cut.files("dist"), whole.files("dist"));
    // A limit on a file's size fails a write as a full disk does.
    cut.shell(&format!(
        "trap '' XFSZ; ulimit -f 100; \"$readygate\" fix dist {AT_EXAMPLE}"
    ))
    .exits(2)
    .prints("about/index.html")
    .prints("running it again");
    for (name, bytes) in cut.files("dist") {
        assert!(
            old.get(&name) == Some(&bytes) || new[&name] == bytes,
            "{name}"
        );
    }
    cut.fix(AT_EXAMPLE);
    assert!(
        cut.files("dist") == new
            && cut
                .path("dist/index.html")
                .metadata()
                .unwrap()
                .permissions()
                .readonly()
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_each_file_whole() {
    let files: Vec<String> = (0..600).map(|number| format!("p{number}.html")).collect();
    let pages: Vec<(&str, &str)> = files
        .iter()
        .map(|file| (file.as_str(), file.trim_end_matches(".html")))
        .collect();
    let project = Project::new();
    let old = project.plain_site("dist", &pages).files("dist");
    let script = format!(
        "(until [ -e dist/index.md ]; do :; done; kill -INT $$) >/dev/null 2>&1 & exec \"$readygate\" fix dist {AT_EXAMPLE}"
    );
    assert!([0, 130].contains(&project.shell(&script).code));
    let cut = project.files("dist");
    project.run(&format!("fix dist {AT_EXAMPLE}")).exits(0);
    let new = project.files("dist");
    assert!(cut.iter().all(|(name, bytes)| old.get(name) == Some(bytes)
        || new.get(name) == Some(bytes) && !name.starts_with(".readygate-")
        || name == ".readygate-fix.json"));
}

#[test]
#[ignore = "needs the public corpus"]
fn a_real_site_becomes_ready_with_no_regression() {
    let (project, site) = (Project::new(), shared("corpus/sites/fervon"));
    project
        .shell(&format!(
            "cp -r '{}' dist; chmod -R u+w dist",
            site.display()
        ))
        .exits(0);
    project.fix("").prints("Before: score 55.");
    assert_eq!(
        project
            .scan_at("dist", &format!("--baseline '{}'", site.display()))
            .exits(0)
            .target()["band"],
        "ready"
    );
}

#[test]
#[ignore = "needs MkDocs Material"]
fn a_stock_mkdocs_build_reaches_75_and_level_2() {
    let project = Project::new();
    project
        .shell("mkdocs new . && echo 'theme: material' >> mkdocs.yml && mkdocs build -q -d dist")
        .exits(0);
    project.fix(&on("netlify"));
    let run = project.scan_at("dist", "--host netlify");
    assert!(run.score() >= 75.0 && run.target()["level"] == 2);
}

#[test]
#[ignore = "needs wrangler"]
fn the_result_holds_when_wrangler_serves_it() {
    for (host, command) in [
        ("cloudflare-pages", "pages dev dist"),
        ("cloudflare-workers", "dev --assets dist --name t"),
    ] {
        let project =
            after_a_move(&on(host)).env("tools", &std::env::var("READYGATE_HOSTS").unwrap());
        project.fix(&format!("{} --baseline base", on(host)));
        let directory = project.scan_at("dist", &on(host));
        let port = std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let script = format!(
            "export HOME=$PWD CI=1 DO_NOT_TRACK=1 WRANGLER_SEND_METRICS=false WRANGLER_SEND_ERROR_REPORTS=false CLOUDFLARE_CF_FETCH_ENABLED=false WRANGLER_HIDE_BANNER=true
            setsid \"$tools/node_modules/.bin/wrangler\" {command} --ip 127.0.0.1 --port {port} --inspector-port 0 --compatibility-date 2026-01-01 >serve.log 2>&1 &
            trap 'kill -TERM -$!' EXIT
            \"$readygate\" scan http://127.0.0.1:{port} --allow-private --preview --wait 120 --baseline base --json served.json {}",
            on(host)
        );
        project.shell(&script).exits(0).prints("redirects there");
        let served = &project.json("served.json")["targets"][0];
        assert_eq!(
            (&served["band"], &served["level"]),
            (&json!("ready"), &json!(2))
        );
        for check in served["checks"].as_array().unwrap() {
            let in_directory = &directory.check(check["id"].as_str().unwrap())["outcome"];
            assert!(
                in_directory != "pass"
                    || ["pass", "skip"].contains(&check["outcome"].as_str().unwrap()),
                "{check}"
            );
        }
    }
}

#[test]
fn a_mirror_that_robots_txt_forbids_is_not_written_or_listed() {
    let project = plain();
    project.write("dist/robots.txt", "User-agent: *\nDisallow: /*.md$\n");
    project.write(
        "dist/about/index.html",
        plain_page("About", "<meta name=description content=None>", ""),
    );
    project.fix(AT_EXAMPLE);
    assert!(!project.path("dist/about.md").exists());
    assert_has(
        project.read("dist/llms.txt"),
        "(https://example.com/about/): All about",
    );
}

#[test]
fn both_addresses_of_a_moved_file_are_redirected() {
    let project = Project::new();
    project
        .plain_site("base", &[("old.html", "Water")])
        .plain_site("dist", &[("new.html", "Water")]);
    project.fix(&format!("{} --baseline base", on("cloudflare-pages")));
    assert_eq!(
        project.read("dist/_redirects"),
        "/old /new 301\n/old.html /new 301\n"
    );
    project
        .plain_site("dist", &[("new.html", "Water")])
        .fix(&format!("{} --baseline base", on("github-pages")));
    assert!(project.path("dist/old.html").exists() && !project.path("dist/old").exists());
}

#[test]
fn a_root_that_redirects_is_fixed_where_it_lands() {
    let project = Project::new();
    project.write("dist/en/index.html", plain_page("Ferns", "", ""));
    project.write("dist/_redirects", "/ /en/ 302\n");
    assert_lacks(project.fix(&on("netlify")).stdout, "did not come to");
    project
        .scan_at("dist", &on("netlify"))
        .is("discovery/describedby", "pass")
        .is("content/markdown-link", "pass");
}
