//! What could not be compared never passes, and an acceptance covers no more than was shown.

use serde_json::{Value, json};

use crate::support::{Project, Reply, Site, article, blocks, compare, compare_under, prose};

fn described(yaml: &str) -> Site {
    Site::healthy().set("/openapi.yaml", Reply::new("application/yaml", yaml))
}

fn description(paths: &[&str], rest: &str) -> String {
    let paths: String = paths
        .iter()
        .map(|path| format!("  {path}:\n    get:\n      summary: Read\n"))
        .collect();
    format!("openapi: 3.1.0\n{rest}\npaths:\n{paths}")
}

#[test]
fn big_numbers_and_many_aliases_are_read() {
    let aliases = format!(
        "x-one: &one {{ a: 1 }}\nx-all: [{}]",
        ["*one"; 500].join(", ")
    );
    for rest in ["x-least: -9223372036854776000\nx-most: 1e400", &aliases] {
        let [before, now] =
            [&["/a", "/b"][..], &["/a"]].map(|paths| described(&description(paths, rest)));
        blocks(before, now, &["protocol/openapi:removed"]);
    }
}

#[test]
fn a_description_of_200_000_objects_is_read() {
    let project = Project::new();
    for (folder, paths) in [
        ("old", json!({ "/a": { "get": {} }, "/b": { "get": {} } })),
        ("dist", json!({ "/a": { "get": {} } })),
    ] {
        let document =
            json!({ "openapi": "3.1.0", "paths": paths, "x-many": vec![json!({}); 200_000] });
        project.build(
            folder,
            &Site::healthy().set("/openapi.json", Reply::json(document)),
        );
    }
    project
        .scan_at("dist", "--baseline old")
        .exits(1)
        .prints("GET /b");
}

#[test]
fn what_neither_side_can_read_is_inconclusive_until_it_is_ignored() {
    let deep = format!("x-deep: {}{}", "[".repeat(200), "]".repeat(200));
    let links = "<link rel=preload href=/a>".repeat(10_001);
    for (site, name) in [
        (described(&description(&["/a"], &deep)), "/openapi.yaml"),
        (
            described(&description(&["/a"], "x-bad: [a")),
            "/openapi.yaml",
        ),
        (Site::healthy().in_head("/docs", &links), "/docs"),
        (
            Site::healthy().in_main("/docs", &" ".repeat(17 << 20)),
            "/docs",
        ),
    ] {
        let run = compare(site.clone(), site.clone());
        run.exits(3)
            .prints(name)
            .prints("could not be read whole")
            .prints(r#"ignore = ["crawl/coverage"]"#);
        compare_under(
            "version = 1\n[gate]\nignore = [\"crawl/coverage\"]\n",
            site.clone(),
            site,
        )
        .exits(0);
    }
}

#[test]
fn mending_or_dropping_what_could_not_be_read_passes() {
    let broken = described(&description(&["/a"], "x-bad: [a"));
    compare(broken, described(&description(&["/a"], ""))).exits(0);
    let huge = Site::healthy().in_main("/docs", &" ".repeat(17 << 20));
    compare(huge, Site::healthy().remove_cleanly("/docs")).exits(0);
}

#[test]
fn a_changed_page_that_the_saved_sample_left_out_and_that_is_now_a_shell_does_not_pass() {
    let (project, site) = (Project::new(), Site::healthy().add_many("/notes/n", 30));
    let saved = project.scan(&site.clone().serve(), "--max-pages 5");
    project.write("base.json", project.read("out.json"));
    let unread = (0..30)
        .map(|n| format!("/notes/n{n}"))
        .find(|path| !saved.pages().contains(&path.as_str()))
        .unwrap();
    project.write("changed.txt", format!("content{unread}.md\n"));
    let flags = "--max-pages 5 --baseline base.json --changed changed.txt";
    project.scan(&site.clone().serve(), flags).exits(0);
    let shell =
        Reply::html("<!doctype html><title>A</title><div id=app></div><script src=/a.js></script>");
    project
        .scan(&site.set(&unread, shell).serve(), flags)
        .exits(3)
        .prints(&unread);
}

/// A page of twenty paragraphs, whose mirror has the first so many.
fn mirrored(paragraphs: usize) -> Site {
    let texts: Vec<String> = (0..20).map(|n| prose(&n.to_string(), 2)).collect();
    let html: String = texts.iter().map(|text| format!("<p>{text}</p>")).collect();
    let markdown = format!(
        "# On a\n\n{}\n\n{}\n",
        prose("a", 12),
        texts[..paragraphs].join("\n\n")
    );
    Site::manual()
        .add_article("/a", "a")
        .in_main("/a", &html)
        .set(
            "/a.md",
            Reply::new("text/markdown; charset=utf-8", markdown),
        )
}

#[test]
fn accepting_one_lost_paragraph_does_not_accept_ten() {
    let project = Project::new();
    project
        .build("old", &mirrored(20))
        .build("dist", &mirrored(19));
    let id = project
        .scan_at("dist", "--baseline old")
        .exits(1)
        .list("violations")[0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    let accepting = format!("--baseline old --accept {id}");
    project.run(&format!("scan dist {accepting}")).exits(0);
    project
        .build("larger", &mirrored(10))
        .run(&format!("scan larger {accepting}"))
        .exits(1);

    project.run("accept out.json --reason Meant").exits(0);
    project.scan_at("dist", "--baseline old").exits(0);
    project.scan_at("larger", "--baseline old").exits(1);
}

fn fleet(project: &Project, sites: [(&str, Site); 2]) -> (i32, Vec<Value>) {
    for (folder, site) in &sites {
        project.build(folder, site);
    }
    let run = project.scan_at(
        &format!("{} {}", sites[0].0, sites[1].0),
        "--baseline base.json",
    );
    (
        run.code,
        run.report["targets"]
            .as_array()
            .unwrap()
            .iter()
            .map(|target| target["verdict"].clone())
            .collect(),
    )
}

#[test]
fn in_a_fleet_a_waiver_and_a_baseline_belong_to_one_site() {
    let site = |name: &str| {
        Site::healthy()
            .naming(&format!("https://{name}.example"))
            .set("/docs", Reply::html(article("/docs", name)))
    };
    let spoilt = |name: &str| site(name).without_h1("/docs");
    let project = Project::new();
    project
        .build("a", &site("a"))
        .build("b", &site("b"))
        .run("scan a b --json base.json")
        .exits(0);
    assert_eq!(
        fleet(&project, [("a", site("a")), ("renamed", spoilt("b"))]).1,
        ["pass", "fail"]
    );

    assert_eq!(fleet(&project, [("a", spoilt("a")), ("b", site("b"))]).0, 1);
    project.run("accept out.json --reason Meant").exits(0);
    assert!(project.read("readygate.toml").contains("site = \"a\""));
    assert_eq!(
        fleet(&project, [("a", spoilt("a")), ("b", spoilt("b"))]).1,
        ["pass", "fail"]
    );
}

#[test]
fn a_text_that_the_catalog_names_as_a_description_is_none() {
    let catalog = r#"{"linkset":[{"anchor":"/","service-desc":[{"href":"/llms.txt"}]}]}"#;
    let site = Site::healthy()
        .set(
            "/.well-known/api-catalog",
            Reply::new("application/linkset+json", catalog),
        )
        .edit("/llms.txt", "# Shop\n", "# Shop\n\n> Plants, by post\n");
    compare(site.clone(), site).exits(0);
}
