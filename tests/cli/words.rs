//! What a writer reads.

use crate::support::{Project, Site, assert_lacks, compare};

/// Has much that could be better.
fn plain() -> Site {
    Site::manual()
        .remove("/.well-known/api-catalog")
        .edit("/", "sameAs", "url")
        .without_h1("/docs")
        .link("/docs", "/gone")
}

#[test]
fn a_pass_is_twelve_lines_at_most_however_much_changed() {
    let now = (0..9).fold(plain().remove_article("/guide/soil"), |site, n| {
        let path = format!("/new/{n}");
        site.add_article(&path, &path).in_main(
            &path,
            [
                "<h1>Also</h1>",
                "<img src=a.png>",
                "<h2></h2>",
                "<h4>Deep</h4>",
            ][n % 4],
        )
    });
    let project = Project::new();
    let run = project
        .build("old", &plain())
        .build("new", &now)
        .scan_at("new", "--baseline old --markdown out.md");
    for text in [run.exits(0).text(), project.read("out.md")] {
        assert!(text.lines().count() <= 12, "{text}");
        assert_lacks(text.to_lowercase(), "fail");
    }
    project
        .scan_at("new", "--baseline old --verbose")
        .prints("There is no API catalog");
}

#[test]
fn a_scan_with_nothing_to_gate_is_an_audit_that_starts_with_the_best_step() {
    let run = Project::new().scan(&plain().serve(), "");
    assert!(run.exits(0).stdout.starts_with("AUDIT"));
    assert_lacks(run.text(), "PASS");
    let place = |words: &str| run.stdout.find(words).unwrap();
    assert!(place("API catalog") < place("no H1"), "{}", run.stdout);
}

#[test]
fn a_mistyped_link_is_told_once_with_its_effect_place_fix_and_id() {
    let run = compare(
        Site::healthy(),
        Site::healthy()
            .link("/docs", "/prcing")
            .link("/pricing", "/prcing"),
    );
    for part in [
        "a link leads nowhere",
        "Agents that follow the link",
        "Fix:",
        "Readygate-Accept:",
    ] {
        assert_eq!(
            run.stdout.matches(part).count(),
            1,
            "{part} in {}",
            run.stdout
        );
    }
    assert_lacks(run.prints("“/docs” links to it").text(), "gone");
}

#[test]
fn no_output_speaks_in_the_method_s_own_terms() {
    let project = Project::with_policy("[gate]\nmin_level = 2");
    let run = project
        .build("old", &Site::manual())
        .build("new", &plain().remove("/llms.txt"))
        .scan_to_all_formats("new", "--baseline old --verbose");
    for text in [run.text(), project.read("out.md"), project.read("out.html")] {
        for jargon in [
            "framework",
            "inputs only",
            "What this check judged",
            "something required is absent",
            "not-ready<",
        ] {
            assert_lacks(&text, jargon);
        }
    }
}

#[test]
fn init_gets_a_local_server_right_at_the_first_try() {
    let server = plain().serve();
    for target in [
        server.origin.as_str(),
        server.origin.trim_start_matches("http://"),
    ] {
        let project = Project::new();
        let run = project.run(&format!("init {target}"));
        let next = run
            .exits(0)
            .text()
            .lines()
            .find_map(|line| {
                Some(
                    line.split_once("readygate scan")?
                        .1
                        .split('`')
                        .next()?
                        .to_owned(),
                )
            })
            .unwrap();
        project.run(&format!("scan {next}")).exits(0);
    }
}
