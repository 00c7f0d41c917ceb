//! A directory shares the parsing of its pages with another, or takes it from a saved report. That must change no result.

use crate::comparison_properties::{judgement, pairs};
use crate::support::{Project, Reply, Run, Site};

/// Compares `new` with `old`, and holds the result to that of two separate scans.
#[track_caller]
fn as_if_scanned_apart(project: &Project) -> Run {
    project.run("scan old --json old.json");
    let mut report = project.json("old.json");
    assert!(
        report["targets"][0]["run"]
            .as_object_mut()
            .unwrap()
            .remove("parse_results")
            .is_some()
    );
    project.write("bare.json", report.to_string());
    let [apart, reusing, together] = ["bare.json", "old.json", "old"]
        .map(|baseline| project.scan_at("new", &format!("--baseline {baseline}")));
    assert_eq!(reusing.outside_run(), apart.outside_run());
    assert_eq!(
        reusing.target()["run"]["parse_results"],
        apart.target()["run"]["parse_results"]
    );
    assert_eq!(judgement(&together), judgement(&apart));
    assert_eq!(together.target()["pages"], apart.target()["pages"]);
    together
}

/// A page's saved text is swapped for another's, so the next report shows whether the page was parsed again.
#[test]
fn a_saved_page_is_parsed_again_only_under_other_settings_or_if_its_result_is_damaged() {
    let project = Project::new();
    let mut report = project
        .build("dist", &Site::healthy())
        .scan_at("dist", "")
        .report;
    let own = report["targets"][0]["pages"][1]["content"].take();
    report["targets"][0]["pages"][1]["content"] =
        report["targets"][0]["pages"][2]["content"].clone();
    let is_parsed = |report: &serde_json::Value, flags: &str| {
        project.write("old.json", report.to_string());
        project
            .scan_at("dist", &format!("--baseline old.json {flags}"))
            .list("pages")[1]["content"]
            == own
    };
    assert!(!is_parsed(&report, ""));
    project.write("reading.toml", "[reading]\nmain = 'main'");
    assert!(is_parsed(&report, "--policy reading.toml"));
    report["targets"][0]["run"]["parse_results"][0] = "KLUv/QBY".into();
    assert!(is_parsed(&report, ""));
}

#[test]
fn random_changes_give_the_result_of_two_separate_scans() {
    let project = Project::new();
    for (before, now) in pairs(500) {
        as_if_scanned_apart(project.build("old", &before).build("new", &now));
    }
}

#[test]
fn a_page_with_the_same_bytes_is_judged_afresh_when_anything_around_it_differs() {
    let text = "This page tells what the plant shop sells, and how it delivers. ".repeat(6);
    let mirror = |page: &str| Reply::text(format!("# About {page}\n\n{text}\n"));
    let site = (0..60)
        .fold(Site::healthy().add_many("/p", 60), |site, n| {
            site.set(&format!("/p{n}.md"), mirror(&format!("/p{n}")))
        })
        .in_head(
            "/docs",
            r#"<link rel="alternate" type="text/markdown" href="/raw/7.md">"#,
        )
        .set("/raw/7.md", mirror("/docs"));
    for change in [
        "echo 'Not found' > new/p7.md",
        "rm new/p7.md",
        "echo 'Not found' > new/raw/7.md",
        "rm new/raw/7.md",
        r"printf '/p7*\n  X-Robots-Tag: noindex\n' >> new/_headers",
        "echo '/* /p7.html 200' > new/_redirects",
    ] {
        let project = Project::new();
        project.build("old", &site).build("new", &site);
        project.shell(change).exits(0);
        let run = as_if_scanned_apart(&project);
        assert_ne!(
            run.target()["comparison"]["new"],
            serde_json::json!([]),
            "{change}"
        );
        // Which side comes first to a page must not matter.
        project
            .shell("mv old other && mv new old && mv other new")
            .exits(0);
        as_if_scanned_apart(&project);
    }
}
