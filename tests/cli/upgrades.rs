//! What earlier releases stored, held against this one. In `tests/stored/`, `worn-*` are for [`worn`] and have no fault
//! codes, and `manual-*` are for `Site::manual`.

use serde_json::{Value, json};

use crate::documents::assert_fits;
use crate::support::{Project, Reply, Site, api, repository};

/// A site with many old faults, some of which its stored report did not look for or hid behind another.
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

fn stored(name: &str) -> String {
    std::fs::read_to_string(repository("tests/stored").join(name)).unwrap()
}

/// A project that holds a stored policy, and the stored report as `base.json`.
fn upgraded(site: &str) -> Project {
    let project = Project::with_policy(&stored(&format!("{site}-policy.toml")));
    project.write("base.json", stored(&format!("{site}-report.json")));
    project
}

/// Whether `now` has all that `stored` has, but for the fields that the changelog says are gone.
fn keeps(now: &Value, stored: &Value) -> bool {
    let gone = ["other_pages", "passed_pages", "outline", "rules"];
    match (now, stored) {
        (_, Value::Object(members)) => members.iter().all(|(key, member)| {
            now.get(key)
                .map_or(gone.contains(&key.as_str()), |kept| keeps(kept, member))
        }),
        (Value::Array(kept), Value::Array(items)) => {
            kept.len() == items.len() && kept.iter().zip(items).all(|(a, b)| keeps(a, b))
        }
        _ => now == stored,
    }
}

#[test]
fn each_stored_report_opens_whole_and_is_written_in_the_current_version() {
    for (name, code) in [
        ("report-1.json", 1),
        ("worn-report.json", 0),
        ("manual-report.json", 0),
    ] {
        let project = Project::new();
        project.write("stored.json", stored(name));
        project
            .run("report stored.json --json now.json")
            .exits(code);
        let now = project.json("now.json");
        assert!(
            keeps(&now["targets"], &project.json("stored.json")["targets"]),
            "{name}"
        );
        assert_eq!(now["schema_version"], 2);
        assert_fits("docs/report.schema.json", &now);
        project.run("report now.json").exits(code);
    }
}

#[test]
fn each_stored_policy_opens() {
    for name in ["policy-1.toml", "worn-policy.toml", "manual-policy.toml"] {
        let project = Project::with_policy(&stored(name));
        let run = project.build("dist", &Site::healthy()).scan_at("dist", "");
        assert_eq!(
            run.target()["gate"]["applied"],
            true,
            "{name}: {}",
            run.text()
        );
    }
}

#[test]
fn an_unchanged_site_passes_against_a_stored_report() {
    for (name, site) in [("worn", worn()), ("manual", Site::manual())] {
        let project = upgraded(name);
        let run = project
            .build("dist", &site)
            .scan_at("dist", "--baseline base.json");
        run.exits(0).prints("save the baseline again");
        assert_eq!(
            run.target()["score"],
            project.json("base.json")["targets"][0]["score"]
        );
    }
}

#[test]
fn a_stored_report_gates_all_that_it_can_show() {
    let manual = Site::manual;
    for (name, site, cause) in [
        ("worn", worn().remove("/llms.txt"), "content/llms-txt:"),
        ("worn", worn().link("/pricing", "/typo"), "crawl/status:"),
        ("worn", worn().without_h1("/pricing"), "page/h1:none"),
        ("manual", manual().remove("/guide/soil.md"), "content/"),
        (
            "manual",
            manual().set(
                "/openapi.json",
                api(&json!({ "/api/other": { "get": {} } })),
            ),
            "removed",
        ),
        (
            "manual",
            manual().move_article("/guide/soil", "/guide/earth"),
            "moved",
        ),
    ] {
        let project = upgraded(name);
        let run = project
            .build("dist", &site)
            .scan_at("dist", "--baseline base.json");
        let blocked = run.exits(1).blocked();
        assert!(
            blocked.iter().any(|one| one.contains(cause)),
            "{cause}: {blocked:?}"
        );
    }
}

#[test]
fn rules_1_reads_as_block_all_and_any_other_policy_has_the_defaults() {
    for (policy, code) in [
        ("version = 1", 0),
        ("rules = 2", 0),
        ("rules = 1", 1),
        ("rules = 1\n[gate]\nblock = 'losses'", 0),
    ] {
        let now = Site::healthy().in_main("/pricing", "<img src=fern.png>");
        let project = Project::with_policy(policy);
        project
            .build("old", &Site::healthy())
            .build("new", &now)
            .scan_at("new", "--baseline old")
            .exits(code);
    }
}
