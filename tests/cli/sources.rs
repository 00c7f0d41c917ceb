//! The file and line that a finding names.

use crate::support::{Project, Site, assert_has};

const SOURCE: &str = "# Soil\n\nMix it well.\n\nSee [the list](../typo.md).\n";

/// Scans a mistyped link on `/guide/soil` in a repository with these files, and gives the place that every output names.
fn place(policy: &str, files: &[&str], markup: &str) -> String {
    let project = Project::with_policy(policy);
    files.iter().for_each(|file| project.write(file, SOURCE));
    let now = Site::manual().in_main(
        "/guide/soil",
        &format!("{markup}<a href=/typo>the list</a>"),
    );
    let run = project
        .build("old", &Site::manual())
        .build("new", &now)
        .scan_to_all_formats("new", "--baseline old");
    let at = &run.exits(1).list("violations")[0]["location"];
    let place = format!("{}:{}", at["file"].as_str().unwrap(), at["line"]);
    for text in [
        run.stdout.clone(),
        project.read("out.md"),
        project.read("out.html").replace("&#47;", "/"),
        project.read("out.xml"),
    ] {
        assert_has(text, &place);
    }
    let sarif =
        &project.json("out.sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(
        (
            &sarif["artifactLocation"]["uri"],
            &sarif["region"]["startLine"]
        ),
        (&at["file"], &at["line"])
    );
    let gitlab = &project.json("out.gitlab")[0]["location"];
    assert_eq!(
        (&gitlab["path"], &gitlab["lines"]["begin"]),
        (&at["file"], &at["line"])
    );
    place
}

#[test]
fn the_policy_comes_first_then_the_edit_link_then_a_file_that_fits() {
    let files = [
        "text/guide/soil.txt",
        "pages/earth.md",
        "docs/guide/soil.md",
    ];
    let edit_link = "<a rel=edit href=https://code.example/o/r/edit/release/2/pages/earth.md></a>";
    assert_eq!(
        place(
            "[[page]]\npath = '/**'\nsource = 'text/{path}.txt'",
            &files,
            edit_link
        ),
        "text/guide/soil.txt:5"
    );
    assert_eq!(place("", &files, edit_link), "pages/earth.md:5");
    assert_eq!(place("", &files, ""), "docs/guide/soil.md:5");
}

#[test]
fn with_two_files_that_fit_equally_or_none_the_built_file_is_named() {
    assert_has(
        place("", &["a/guide/soil.md", "b/guide/soil.md"], ""),
        "new/guide/soil.html:",
    );
    assert_has(place("", &[], ""), "new/guide/soil.html:");
}

#[test]
fn an_unknown_placeholder_is_refused() {
    let project = Project::with_policy("[[page]]\npath = '/**'\nsource = 'docs/{slug}.md'");
    project
        .build("dist", &Site::healthy())
        .scan_at("dist", "")
        .exits(2)
        .prints("{slug}")
        .prints("{path}");
}
