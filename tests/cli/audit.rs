//! The advice that a site gets: what leads an audit, what is spared, and whose terms a redirect is in.

use crate::support::plain::{AT_EXAMPLE, plain_page};
use crate::support::{Project, assert_has, assert_lacks, prose};

const SPHINX: &str = r#"<script src="_static/documentation_options.js"></script>"#;

fn manual(head: &str) -> Project {
    let project = Project::new();
    project.plain_site("dist", &[("api.html", "api")]);
    project.write(
        "dist/index.html",
        plain_page("Ferns", head, "<a href=\"api.html\">API</a>"),
    );
    let sections = String::from_iter((0..10).map(|number| {
        format!(
            "<h2>Part {number}</h2><p>{}</p>",
            prose(&number.to_string(), 100)
        )
    }));
    project.write("dist/api.html", plain_page("api", "", &sections));
    project
}

#[test]
fn an_audit_of_documentation_leads_with_what_agents_cannot_read_and_with_fix() {
    let text = manual(SPHINX).run("scan dist --verbose").stdout;
    let parts = [
        "What agents cannot read",
        "no Markdown for 2 of 2 pages",
        "Run `readygate fix dist --production-url URL`",
        "from within the section “Part 8” on",
        "JSON-LD",
    ];
    assert!(
        parts
            .map(|part| text
                .find(part)
                .unwrap_or_else(|| panic!("{part} is not in {text}")))
            .is_sorted(),
        "{text}"
    );
    assert_lacks(
        manual("").run("scan dist").stdout,
        "What agents cannot read",
    );
}

#[test]
fn advice_is_spared_where_the_site_cannot_or_need_not_take_it() {
    let project = manual(SPHINX);
    let advice = |flags: &str| project.run(&format!("scan dist --verbose {flags}")).stdout;
    assert_has(advice(AT_EXAMPLE), "discovery/robots:none");
    assert_lacks(advice(AT_EXAMPLE), "api-catalog:none");
    assert_lacks(
        advice("--production-url https://example.com/docs/"),
        "discovery/robots:none",
    );
    project.write(
        "dist/openapi.json",
        r#"{"openapi":"3.1.0","info":{"title":"a","version":"1"},"paths":{}}"#,
    );
    assert_has(advice(AT_EXAMPLE), "api-catalog:none");
}

#[test]
fn a_canonical_that_names_a_file_is_a_finding() {
    let project = manual(r#"<link rel="canonical" href="file:///usr/share/doc/index.html">"#);
    project
        .scan_at("dist", AT_EXAMPLE)
        .says("crawl/canonical", "fail", "file:///");
}

#[test]
fn a_redirect_is_given_in_the_generators_terms_unless_the_host_has_rules() {
    let named = |name: &str| format!("<meta name=\"generator\" content=\"{name}\">");
    let cases = [
        (
            named("mkdocs-1.6.1, mkdocs-material-9"),
            AT_EXAMPLE,
            r#""old/water.md": "new/water.md""#,
        ),
        (
            named("Hugo 0.150.0"),
            AT_EXAMPLE,
            r#"aliases: ["/old/water/"]"#,
        ),
        (
            named("Docusaurus v3"),
            AT_EXAMPLE,
            r#"{ from: "/old/water", to: "/new/water/" },"#,
        ),
        (
            named("Astro v5"),
            AT_EXAMPLE,
            r#""/old/water": "/new/water/","#,
        ),
        (
            r#"<link rel="stylesheet" href="css/chrome.css">"#.into(),
            AT_EXAMPLE,
            r#""/old/water/index.html" = "../../new/water/""#,
        ),
        (
            SPHINX.into(),
            AT_EXAMPLE,
            r#""old/water": "../../new/water/","#,
        ),
        (
            SPHINX.into(),
            "--production-url https://example.readthedocs.io",
            "From URL: /old/water/  To URL: /new/water/",
        ),
        (
            named("Hugo 0.150.0"),
            "--host netlify",
            "/old/water/ /new/water/ 301",
        ),
    ];
    for (head, flags, line) in cases {
        let project = Project::new();
        for build in ["old", "new"] {
            project.plain_site(build, &[(&format!("{build}/water/index.html"), "water")]);
            project.edit(
                &format!("{build}/index.html"),
                "</head>",
                &format!("{head}</head>"),
            );
        }
        project
            .scan_at("new", &format!("--baseline old {flags}"))
            .exits(1)
            .prints(line);
    }
}
