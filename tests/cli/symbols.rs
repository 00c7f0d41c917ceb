//! The names that a reference documents, from `objects.inv` and from anchors.

use crate::reference::inventory;
use crate::support::Project;
use crate::support::plain::plain_page;

const CODE: &str = "class Fern:\n    def water(self): pass\n    def repot(self): pass\n";

fn entry(name: &str) -> String {
    format!("<dl><dt class=\"sig sig-object py\" id=\"garden.Fern.{name}\">{name}()</dt></dl>")
}

/// The reference is on the page `script`.
fn documented(has_an_inventory: bool) -> Project {
    let project = Project::manual_in_git("");
    project.write("garden/fern.py", CODE);
    project.commit();
    project.git("tag -f base");
    for build in ["old", "site"] {
        project.edit(
            &format!("{build}/script/index.html"),
            "</main>",
            &format!("{}{}</main>", entry("water"), entry("repot")),
        );
        if has_an_inventory {
            project.write(&format!("{build}/objects.inv"), inventory(b"garden.Fern.water py:method 1 script/#$ -\ngarden.Fern.repot py:method 1 script/#$ -\n"));
        }
    }
    project
}

#[test]
fn a_name_that_leaves_the_reference_blocks_only_while_the_code_has_it() {
    for has_an_inventory in [true, false] {
        let project = documented(has_an_inventory);
        project.drop_from("script", &entry("repot"));
        project
            .scan_at("site", "--baseline old")
            .exits(0)
            .prints("1 documented name is gone: `garden.Fern.repot`.");
        project.edit("mkdocs.yml", "  - tables\n", "");
        let run = project.scan_since("");
        assert_eq!(
            run.prints("still at `garden/fern.py:3`. You changed `mkdocs.yml`")
                .causes(),
            ["content/symbols:dropped"]
        );
        project.edit("garden/fern.py", "def repot", "def _repot");
        project
            .scan_since("")
            .exits(0)
            .prints("1 documented name is gone");
        project.write("garden/fern.py", CODE);
        project.edit(
            "docs/script.md",
            "## Sample",
            ":members: water\n\n## Sample",
        );
        project.scan_since("").exits(0);
    }
}

#[test]
fn a_name_that_moves_to_another_page_is_not_gone_and_a_new_one_is_told() {
    let project = documented(false);
    project.drop_from("script", &entry("repot"));
    project.edit(
        "site/light/index.html",
        "</main>",
        &format!("{}{}</main>", entry("repot"), entry("mist")),
    );
    let run = project.scan_since("");
    assert!(
        !run.exits(0)
            .prints("1 documented name is new: `garden.Fern.mist`.")
            .text()
            .contains("is gone")
    );
}

#[test]
fn most_names_that_go_across_pages_block_with_no_repository() {
    let pages = [
        ("a.html", "a"),
        ("b.html", "b"),
        ("c.html", "c"),
        ("d.html", "d"),
    ];
    for (kept, code) in [(0, 1), (3, 0)] {
        let project = Project::new();
        for (build, documented) in [("old", 4), ("new", kept)] {
            project.plain_site(build, &pages);
            for (file, name) in &pages[..documented] {
                project.write(
                    &format!("{build}/{file}"),
                    plain_page(name, "", &entry(name)),
                );
            }
        }
        let run = project.scan_at("new", "--baseline old");
        assert_eq!(
            run.exits(code).causes(),
            ["content/symbols:most-lost"][..code as usize]
        );
    }
}

#[test]
fn the_anchors_of_each_generator_give_names() {
    let cases = [
        (
            "api.html",
            "",
            r#"<h2 id="garden.Fern" class="doc doc-heading">Fern</h2><h2 id="usage">Usage</h2>"#,
            "garden.Fern\n",
        ),
        (
            "garden/struct.Fern.html",
            r#"<meta name="generator" content="rustdoc">"#,
            r#"<section id="method.water" class="method">water</section><section id="method.clone" class="method trait-impl">clone</section>"#,
            "garden::Fern\ngarden::Fern::water\n",
        ),
        (
            "classes/Fern.html",
            r#"<script src="../assets/navigation.js"></script>"#,
            r#"<h3 class="tsd-anchor-link" id="water">water</h3><div class="tsd-anchor-link" id="water-1"></div>"#,
            "Fern\nFern.water\n",
        ),
    ];
    for (file, head, body, names) in cases {
        let project = Project::new();
        project
            .plain_site("dist", &[(file, "Fern")])
            .write(&format!("dist/{file}"), plain_page("Fern", head, body));
        assert_eq!(
            project.scan_at("dist", "").target()["site"]["symbols"][0]["names"],
            names
        );
    }
}

#[test]
fn a_damaged_or_oversized_inventory_is_a_finding_and_a_lost_one_is_advice() {
    let project = documented(true);
    let sound = std::fs::read(project.path("site/objects.inv")).unwrap();
    for damaged in [&sound[..sound.len() - 30], b"version 1\n"] {
        project.write("site/objects.inv", damaged);
        assert_eq!(
            project.scan_since("").causes(),
            ["content/symbols:damaged-inventory"]
        );
    }
    project.write("site/objects.inv", inventory(&vec![b'a'; 70 << 20]));
    project
        .scan_since("")
        .exits(3)
        .prints("inflates to more than the limit");
    std::fs::remove_file(project.path("site/objects.inv")).unwrap();
    project
        .scan_since("")
        .exits(0)
        .prints("objects.inv is gone");
}

#[test]
fn a_directive_that_misspells_a_name_blocks_and_one_that_names_something_else_is_an_edit() {
    for (directive, code) in [("::: garden.Fren", 1), ("::: garden.Ferns", 0), ("", 0)] {
        let project = documented(true);
        project.write("garden/more.py", "class Ferns: pass\n");
        project.edit(
            "docs/script.md",
            "## Sample",
            "::: garden.Fern\n\n## Sample",
        );
        project.commit();
        project.git("tag -f base");
        project.edit("docs/script.md", "::: garden.Fern", directive);
        project.drop_from("script", &format!("{}{}", entry("water"), entry("repot")));
        let run = project.scan_since("");
        assert_eq!(
            run.exits(code).causes(),
            ["content/symbols:dropped"][..code as usize]
        );
    }
}

#[test]
fn reports_that_earlier_runs_left_in_the_checkout_explain_nothing() {
    let project = documented(true);
    project.drop_from("script", &entry("repot"));
    project.edit("mkdocs.yml", "  - tables\n", "");
    project
        .scan_since("--sarif earlier.sarif --junit earlier.xml")
        .exits(1);
    project.write("earlier.json", project.read("out.json"));
    project
        .scan_since("")
        .exits(1)
        .prints("You changed `mkdocs.yml`.");
}
