//! Whole directories, and the versions and languages in them.

use crate::support::plain::{AT_EXAMPLE, plain_page};
use crate::support::{Project, Run, assert_has, assert_lacks, prose};

const PAGES: [&str; 4] = ["water", "light", "soil", "pots"];

impl Project {
    /// A folder whose pages link only to each other. `edition` decides their text.
    fn tree(&self, folder: &str, edition: &str, pages: &[&str]) {
        let _ = std::fs::remove_dir_all(self.path(folder));
        let menu = |up: &str| {
            String::from_iter(
                pages
                    .iter()
                    .map(|name| format!("<a href=\"{up}{name}/\">{name}</a>")),
            )
        };
        let page = |name: &str, up: &str| {
            let text = String::from_iter(
                (0..4)
                    .map(|part| format!("<p>{}</p>", prose(&format!("{edition}{name}{part}"), 3))),
            );
            format!(
                "<!doctype html><meta charset=utf-8><title>{name}</title><nav><a href=\"./{up}\">Start</a>{}</nav><main><h1>{name} in {edition}</h1>{text}<pre>care --{name} {edition}</pre></main>",
                menu(up)
            )
        };
        self.write(&format!("{folder}/index.html"), page("start", ""));
        pages
            .iter()
            .for_each(|name| self.write(&format!("{folder}/{name}/index.html"), page(name, "../")));
    }

    /// As mike deploys it: a root that leads to `latest`, and versions that only a script's menu names.
    fn versions(&self, folder: &str, versions: &[&str], latest: &str) {
        let _ = std::fs::remove_dir_all(self.path(folder));
        let pages = |version: &str| {
            if version == "1.0" {
                &PAGES[..]
            } else {
                &PAGES[..3]
            }
        };
        versions
            .iter()
            .for_each(|version| self.tree(&format!("{folder}/{version}"), version, pages(version)));
        self.tree(&format!("{folder}/latest"), latest, pages(latest));
        self.lead_to(folder, "latest/");
    }

    fn lead_to(&self, folder: &str, to: &str) {
        let stub = format!(
            "<!doctype html><title>Redirecting</title><noscript><meta http-equiv=\"refresh\" content=\"1; url={to}\"></noscript><script>location.replace(\"{to}\")</script>Redirecting to <a href=\"{to}\">{to}</a>..."
        );
        self.write(&format!("{folder}/index.html"), stub);
    }

    /// Against a directory and against its report, which have to agree.
    #[track_caller]
    fn compared(&self) -> Run {
        self.run(&format!("scan old {AT_EXAMPLE} --json base.json"))
            .exits(0);
        let [live, saved] = ["old", "base.json"]
            .map(|baseline| self.scan_at("new", &format!("{AT_EXAMPLE} --baseline {baseline}")));
        live.agrees_with(&saved);
        saved
    }

    fn remove(&self, folder: &str) {
        std::fs::remove_dir_all(self.path(folder)).unwrap();
    }
}

fn two_versions() -> Project {
    let project = Project::new();
    ["old", "new"]
        .into_iter()
        .for_each(|folder| project.versions(folder, &["1.0", "2.0"], "2.0"));
    project
}

#[test]
fn each_version_is_read_and_has_a_line_and_the_root_is_judged_where_it_leads() {
    let project = two_versions();
    project.write("new/1.0/llms.txt", "# Ferns\n\n- [Water](water.md)\n");
    project.write(
        "new/1.0/water.md",
        project.run("view new /1.0/water/").stdout,
    );
    let run = project.scan_at("new", AT_EXAMPLE);
    run.prints("13 pages read")
        .prints("“/1.0/”: 5 pages, 1 with Markdown, and its own llms.txt.")
        .prints("“/latest/”: 4 pages, 0 with Markdown, and no llms.txt. The root leads here.")
        .is("page/h1", "pass")
        .is("crawl/content", "pass");
}

#[test]
fn a_version_that_is_gone_is_one_cause_unless_it_redirects() {
    let project = two_versions();
    project.write("old/1.0/llms.txt", "# Ferns\n\n- [Water](water/)\n");
    project.write(
        "old/1.0/llms-full.txt",
        format!("# Ferns\n\n{}", prose("all", 400)),
    );
    project.remove("new/1.0");
    for build in ["old", "new"] {
        project.edit(
            &format!("{build}/2.0/index.html"),
            "</main>",
            "<a href=\"/1.0/water/\">Before</a></main>",
        );
    }
    assert_eq!(
        project.compared().exits(1).blocked(),
        ["crawl/trees:gone /1.0/"]
    );
    project.write("new/_redirects", "/1.0/* /2.0/ 301\n");
    assert!(
        !project
            .compared()
            .causes()
            .contains(&"crawl/trees:gone".into())
    );
}

#[test]
fn publishing_a_version_or_moving_latest_passes() {
    for before in [&["1.0"][..], &["1.0", "2.0"]] {
        let project = Project::new();
        project.versions("old", before, "1.0");
        project.versions("new", &["1.0", "2.0"], "2.0");
        let trees = [
            "old/1.0",
            "old/2.0",
            "old/latest",
            "new/1.0",
            "new/2.0",
            "new/latest",
        ];
        for page in trees.into_iter().filter(|tree| project.path(tree).exists()) {
            project.edit(
                &format!("{page}/water/index.html"),
                "</main>",
                "<a href=\"../long-gone/\">More</a></main>",
            );
        }
        project.compared().exits(0);
    }
    let project = two_versions();
    project.lead_to("old", "1.0/");
    project.lead_to("new", "2.0/");
    project.compared().exits(0);
}

#[test]
fn a_loss_in_one_version_blocks_although_another_has_the_text() {
    let project = two_versions();
    project.write(
        "new/latest/water/index.html",
        plain_page("Empty", "", "")
            .replace("All about", "<!--")
            .replace("</p>", "--></p>"),
    );
    assert_eq!(project.compared().causes(), ["crawl/content:text-lost"]);
    let project = two_versions();
    for name in &PAGES[..3] {
        project.edit(
            &format!("new/latest/{name}/index.html"),
            &format!("<pre>care --{name} 2.0</pre>"),
            "",
        );
    }
    assert_eq!(
        project.compared().prints("“/latest/” 3 of its").causes(),
        ["crawl/content:lost-across-pages"]
    );
}

#[test]
fn production_is_inferred_from_the_version_that_the_root_leads_to() {
    let project = two_versions();
    project.edit(
        "new/latest/index.html",
        "<title>",
        "<link rel=canonical href=https://example.com/docs/2.0/><title>",
    );
    assert_eq!(
        project.scan_at("new", "").target()["site"]["production_url"],
        "https://example.com/docs/"
    );
}

#[test]
fn a_version_keeps_its_own_llms_txt() {
    let project = two_versions();
    project.write("old/1.0/llms.txt", "# Ferns\n\n- [Water](water/)\n");
    assert_eq!(project.compared().causes(), ["crawl/trees:llms-txt-gone"]);
    project.write("new/1.0/llms.txt", "# Ferns\n\n- [Water](watering/)\n");
    assert_eq!(
        project.compared().causes(),
        ["content/llms-index:dead-link"]
    );
    project.write("new/1.0/llms.txt", "# Ferns\n\n- [Light](light/)\n");
    project.compared().exits(0);
}

#[test]
fn a_stray_file_is_counted_and_blocks_nothing_and_a_section_that_loses_its_link_blocks() {
    let project = Project::new();
    for folder in ["old", "new"] {
        project.plain_site(folder, &[("a.html", "a")]);
        project.tree(&format!("{folder}/guide"), "guide", &PAGES);
        project.edit(
            &format!("{folder}/a.html"),
            "</main>",
            "<a href=\"/guide/\">Guide</a></main>",
        );
    }
    project.write("old/draft.html", plain_page("Embargoed", "", ""));
    project.write("old/2024/test.html", plain_page("test", "", ""));
    project.write(
        "new/draft.html",
        "<!doctype html><div id=app></div><script></script><a href=/nowhere>.</a>",
    );
    let run = project.compared();
    run.exits(0)
        .prints("No check judges 1 HTML file")
        .prints("Over half of the text has left “/draft.html”");
    assert!(run.pages().contains(&"/draft.html"));
    assert_lacks(project.read("base.json"), "Embargoed");
    project.edit("new/a.html", "<a href=\"/guide/\">Guide</a>", "");
    assert_eq!(project.compared().causes(), ["crawl/orphans:unreachable"]);
}

#[test]
fn a_link_to_another_site_on_the_same_host_passes() {
    let project = Project::new();
    ["old", "new"]
        .into_iter()
        .for_each(|folder| project.tree(folder, "book", &PAGES));
    project.edit(
        "new/water/index.html",
        "</main>",
        "<a href=\"/std/vec/\">Vec</a></main>",
    );
    project
        .scan_at(
            "new",
            "--baseline old --production-url https://example.com/book/",
        )
        .exits(0);
}

#[test]
fn a_bundle_may_be_cut_to_one_language_and_not_to_one_page() {
    let languages = ["en", "de", "fr", "es", "it", "nl", "pt"];
    let project = Project::new();
    for folder in ["old", "new"] {
        languages.iter().for_each(|language| {
            project.tree(&format!("{folder}/{language}"), language, &PAGES[..3])
        });
        project.lead_to(folder, "en/");
    }
    let text = |language: &str, name: &str| {
        format!(
            "# {name} in {language}\n\n{}\n\n",
            Vec::from_iter((0..4).map(|part| prose(&format!("{language}{name}{part}"), 3)))
                .join("\n\n")
        )
    };
    let of = |language: &str| String::from_iter(PAGES[..3].iter().map(|name| text(language, name)));
    project.write("old/llms-full.txt", languages.map(of).concat());
    project.write("new/llms-full.txt", of("en"));
    project.compared().exits(0);
    project.write("new/llms-full.txt", text("en", "water"));
    assert_eq!(project.compared().causes(), ["content/llms-full:emptied"]);
}

#[test]
fn ten_versions_that_are_nearly_alike_share_their_text_in_a_report() {
    let size_of_text = |versions: usize| {
        let project = Project::new();
        for version in 0..versions {
            let folder = format!("site/v{version}");
            project.tree(&folder, "all", &PAGES);
            for name in PAGES {
                project.edit(
                    &format!("{folder}/{name}/index.html"),
                    "</main>",
                    &format!(
                        "<p>{}</p><p>For version {version}.</p></main>",
                        prose(name, 200)
                    ),
                );
            }
        }
        project.lead_to("site", "v0/");
        project
            .run(&format!("scan site {AT_EXAMPLE} --json base.json"))
            .exits(0);
        project.edit(
            &format!("site/v{}/soil/index.html", versions - 1),
            "For version",
            "Only for version",
        );
        let run = project.scan_at(
            "site",
            &format!("{AT_EXAMPLE} --baseline base.json --markdown out.md"),
        );
        assert_has(
            project.read("out.md"),
            &format!("For version {}", versions - 1),
        );
        run.exits(0)
            .list("pages")
            .iter()
            .map(|page| page["content"].as_str().unwrap().len())
            .sum::<usize>()
    };
    assert!(size_of_text(10) < 2 * size_of_text(1));
}

#[test]
fn a_report_whose_versions_name_a_wrong_base_is_damaged() {
    let project = two_versions();
    project.run("scan old --json base.json").exits(0);
    let report = project.json("base.json");
    let place = report["targets"][0]["pages"]
        .as_array()
        .unwrap()
        .iter()
        .position(|page| page["content_base"].is_number())
        .unwrap();
    for base in [place, 9_999] {
        let mut damaged = report.clone();
        damaged["targets"][0]["pages"][place]["content_base"] = base.into();
        project.write("damaged.json", damaged.to_string());
        project
            .run("scan new --baseline damaged.json")
            .exits(2)
            .prints("it is damaged");
    }
}

#[test]
fn fix_gives_each_version_its_own_files_and_leaves_other_unlinked_folders_alone() {
    let project = Project::with_policy("[fix]\ntitle = 'Fern care'\nexclude = ['/1.0/pots/**']");
    project.versions("dist", &["1.0", "2.0"], "2.0");
    project.tree("dist/drafts", "draft", &PAGES);
    project.fix(AT_EXAMPLE).prints("/drafts/");
    let root = project.read("dist/llms.txt");
    assert!(root.starts_with("# Fern care\n"), "{root}");
    assert_has(&root, "/latest/llms.txt): 4 pages, the default");
    for (tree, pages) in [("1.0", 4), ("2.0", 4), ("latest", 4)] {
        assert_has(
            &root,
            &format!("- [{tree}](https://example.com/{tree}/llms.txt): {pages} pages"),
        );
        let index = project.read(&format!("dist/{tree}/llms.txt"));
        assert_has(&index, &format!("](https://example.com/{tree}/water.md): "));
        assert_eq!(
            index.matches("https://").count(),
            index
                .matches(&format!("https://example.com/{tree}"))
                .count()
        );
    }
    assert_has(project.read("dist/1.0/llms-full.txt"), "# water in 1.0");
    assert_has(project.read("dist/llms-full.txt"), "# water in 2.0");
    assert_lacks(project.read("dist/llms-full.txt"), "in 1.0");
    let written = project
        .files("dist")
        .into_iter()
        .filter(|(name, _)| !name.ends_with(".html"));
    for (name, bytes) in written {
        let text = name + &String::from_utf8_lossy(&bytes);
        assert!(!text.contains("draft") && !text.contains("/pots"), "{text}");
    }
    project
        .scan_at("dist", AT_EXAMPLE)
        .is("content/drift", "pass")
        .is("content/parity", "pass");
}

#[test]
#[cfg(unix)]
fn fix_copes_with_an_alias_that_is_a_symbolic_link_and_with_an_old_dead_link() {
    let project = Project::new();
    project.tree("dist/2.0", "2.0", &PAGES);
    project.edit(
        "dist/2.0/water/index.html",
        "</main>",
        "<a href=\"../gone/\">More</a></main>",
    );
    std::os::unix::fs::symlink("2.0", project.path("dist/latest")).unwrap();
    project.lead_to("dist", "latest/");
    project.fix(AT_EXAMPLE);
    assert_has(
        project.read("dist/llms.txt"),
        "https://example.com/2.0/llms.txt",
    );
    assert_has(project.read("dist/latest/water.md"), "# water in 2.0");
}
