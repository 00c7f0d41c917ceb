//! What the first release wrote, held against this one. `tests/stored/worn-*` are its policy and report for [`worn`].

use crate::support::{Project, Reply, Site, repository};

/// A site with many old faults, some of which the first release did not look for or hid behind another.
fn worn() -> Site {
    let offer = r#"<script type="application/ld+json">{"@type":"Offer","price":"45"}</script>"#;
    Site::healthy()
        .add("/about")
        .without_h1("/about")
        .in_main(
            "/pricing",
            &format!("{offer}<p>Only $57.</p><img src=fern.png>"),
        )
        .in_head("/docs", "<link rel=alternate hreflang=de href=/de/docs>")
        .edit(
            "/sitemap.xml",
            "/docs</loc>",
            "/docs</loc><lastmod>yesterday</lastmod>",
        )
        .link("/", "/gone")
        .link("/docs", "/gone")
        .link("/docs", "http://localhost:3000/pricing")
        .edit("/llms.txt", "- [Home]", "- [Old](/old.md)\n- [Home]")
        .set("/_redirects", Reply::text("/retired /nowhere 301\n"))
}

/// A project that holds the stored policy, and the stored report as `base.json`.
fn upgraded() -> Project {
    let stored =
        |name: &str| std::fs::read_to_string(repository("tests/stored").join(name)).unwrap();
    let project = Project::with_policy(&stored("worn-policy.toml"));
    project.write("base.json", stored("worn-report.json"));
    project
}

#[test]
fn an_unchanged_site_keeps_its_verdict_outcomes_score_and_level() {
    let project = upgraded();
    let run = project
        .build("dist", &worn())
        .scan_at("dist", "--baseline base.json");
    let stored = &project.json("base.json")["targets"][0];
    run.exits(0);
    for check in stored["checks"].as_array().unwrap() {
        run.is(
            check["id"].as_str().unwrap(),
            check["outcome"].as_str().unwrap(),
        );
    }
    assert_eq!(
        (&run.target()["score"], &run.target()["levels"]),
        (&stored["score"], &stored["levels"])
    );
}

#[test]
fn a_stored_report_still_catches_a_lost_llms_txt() {
    let project = upgraded();
    let run = project
        .build("dist", &worn().remove("/llms.txt"))
        .scan_at("dist", "--baseline base.json");
    assert!(
        run.exits(1)
            .violations()
            .contains(&"regression content/llms-txt /".into())
    );
}
