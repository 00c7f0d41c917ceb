//! Whole outputs, pinned, so that a change to what people read shows in review. `cargo insta review` accepts one.

use crate::support::{Project, Reply, Site};

const POLICY: &str = "name = 'shop'\n[gate]\nrequire = ['discovery/robots']\nmin_pages = 2\n";

/// What differs from run to run, or from release to release.
const MASKS: [(&str, &str); 6] = [
    // They hold a digest of the binary's source.
    (r#"("parse_results": \[\s+")[^"]+"#, "${1}FRAME"),
    (r"127\.0\.0\.1:\d+", "127.0.0.1:PORT"),
    (r"\d{4}-\d\d-\d\dT[\d:.]+Z?", "TIME"),
    (r#""duration_ms": \d+"#, r#""duration_ms": 0"#),
    (r"readygate-[0-9a-f]{16}", "readygate-RANDOM"),
    (r#"(ersion": ")0\.\d+\.\d+"#, "${1}VERSION"),
];

fn pin_outputs(name: &str, project: &Project, target: &str, flags: &str) {
    let run = project.scan_to_all_formats(target, flags);
    let mut settings = insta::Settings::clone_current();
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for (pattern, mask) in MASKS {
        settings.add_filter(pattern, mask);
    }
    let _bound = settings.bind_to_scope();

    insta::assert_snapshot!(format!("{name}-terminal"), run.stdout);
    for (format, file) in [
        ("markdown", "out.md"),
        ("sarif", "out.sarif"),
        ("junit", "out.xml"),
        ("json", "out.json"),
    ] {
        let text =
            std::fs::read_to_string(project.path(file)).unwrap_or_else(|_| "(no file)".into());
        insta::assert_snapshot!(format!("{name}-{format}"), text);
    }
}

/// A site with one old fault, as most have.
fn baseline() -> Site {
    Site::healthy().in_main("/pricing", "<img src=fern.png>")
}

#[test]
fn a_passing_scan() {
    let project = Project::with_policy(POLICY);
    project
        .build("old", &baseline())
        .build("dist", &baseline().add("/news"));
    pin_outputs("passing", &project, "dist", "--baseline old");
}

#[test]
fn a_failing_scan() {
    let project = Project::with_policy(POLICY);
    let now = baseline()
        .without_h1("/docs")
        .link("/pricing", "/typo")
        .remove("/llms.txt");
    project.build("old", &baseline()).build("dist", &now);
    pin_outputs("failing", &project, "dist", "--baseline old");
}

#[test]
fn an_unobserved_scan() {
    let server = Site::healthy().set("/", Reply::status(403)).serve();
    pin_outputs(
        "unobserved",
        &Project::with_policy(POLICY),
        &server.origin,
        "",
    );
}
