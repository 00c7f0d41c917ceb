//! What must hold of any comparison, tried on seeded random sites.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Project, Reply, Run, Site, api, compare, post};

const ROUNDS: u64 = 12;
const PAGES: [&str; 4] = ["/docs", "/pricing", "/guide/water", "/guide/light"];

/// Each can be done to any of the pages, in any order.
const ON_A_PAGE: [fn(Site, &str) -> Site; 10] = [
    |site, page| site.without_h1(page),
    |site, page| site.in_main(page, "<h1>Again</h1>"),
    |site, page| site.in_main(page, "<img src=a.png>"),
    |site, page| site.link(page, "/gone"),
    |site, page| site.link(page, &format!("{page}-typo")),
    |site, page| site.in_head(page, "<meta name=robots content=noindex>"),
    |site, page| site.in_head(page, "<script type=application/ld+json>{</script>"),
    |site, page| site.in_main(page, &"<p>Many more words.</p>".repeat(300)),
    |site, page| site.in_llms_txt(&format!("{page}-old.md")),
    |site, page| site.add(&format!("{page}-more")),
];

const ON_THE_SITE: [fn(Site) -> Site; 5] = [
    |site| site.robots("User-agent: GPTBot\nDisallow: /guide"),
    |site| site.set("/openapi.json", api(&json!({ "/api/note": post(false) }))),
    |site| {
        site.set(
            "/.well-known/api-catalog",
            Reply::new("application/linkset+json", "{"),
        )
    },
    |site| site.remove("/guide/soil"),
    |site| site.remove("/index.md"),
];

fn spoilt(random: &mut Rng) -> Site {
    let mut site = Site::manual();
    for page in PAGES {
        for spoil in ON_A_PAGE {
            if random.u8(..12) == 0 {
                site = spoil(site, page);
            }
        }
    }
    ON_THE_SITE
        .into_iter()
        .filter(|_| random.u8(..6) == 0)
        .fold(site, |site, spoil| spoil(site))
}

pub fn pairs(first_seed: u64) -> impl Iterator<Item = (Site, Site)> {
    (first_seed..first_seed + ROUNDS)
        .map(Rng::with_seed)
        .map(|mut random| (spoilt(&mut random), spoilt(&mut random)))
}

/// Without the diffs, for which a saved baseline has less of the old text. The pages that have one stay.
pub fn judgement(run: &Run) -> Value {
    let mut target = run.target().clone();
    for change in target["comparison"]
        .get_mut("readings")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
    {
        *change = json!([change["path"], change["of_markdown"]]);
    }
    json!([
        target["verdict"],
        target["violations"],
        target["consequences"],
        target["gate"],
        target["comparison"],
        target["checks"]
    ])
}

#[test]
fn a_live_a_saved_and_a_cached_baseline_agree() {
    let mut failures = 0;
    for (before, now) in pairs(100) {
        let (project, old, new) = (Project::new(), before.serve(), now.serve());
        for report in ["saved.json", "cached.json"] {
            project.run(&format!(
                "scan {} --allow-private --cache kept --json {report}",
                old.origin
            ));
        }
        assert_eq!(
            project.json("cached.json")["targets"][0]["run"]["cached"],
            true
        );
        let live = project.scan(&new, &format!("--baseline {}", old.origin));
        for report in ["saved.json", "cached.json"] {
            assert_eq!(
                judgement(&project.scan(&new, &format!("--baseline {report}"))),
                judgement(&live)
            );
        }
        failures += u64::from(live.code == 1);
    }
    assert!(
        failures > ROUNDS / 2,
        "the sites differ too little to show anything"
    );
}

#[test]
fn a_site_compared_with_itself_has_nothing_new() {
    for (site, _) in pairs(200) {
        let run = compare(site.clone(), site);
        let comparison = &run.exits(0).target()["comparison"];
        assert_eq!(
            json!([
                comparison["new"],
                comparison["fixed"],
                comparison["advice"],
                comparison["changes"]
            ]),
            json!([[], [], null, []])
        );
    }
}

#[test]
fn an_unrelated_fault_on_both_sides_changes_no_verdict() {
    let unrelated = |site: Site| {
        PAGES
            .iter()
            .fold(site, |site, page| {
                site.link(page, "/unrelated")
                    .in_main(page, "<img src=b.png>")
            })
            .in_llms_txt("/unrelated.md")
    };
    let project = Project::new();
    let judge = |before: &Site, now: &Site| {
        let run = project
            .build("old", before)
            .build("new", now)
            .scan_at("new", "--baseline old");
        (run.code, run.blocked())
    };
    for (before, now) in pairs(300) {
        assert_eq!(
            judge(&unrelated(before.clone()), &unrelated(now.clone())),
            judge(&before, &now)
        );
    }
}

#[test]
fn a_report_is_written_back_as_it_was_read() {
    let project = Project::with_policy("[gate]\nmin_level = 2\nmin_pages = 99");
    for (before, now) in pairs(400) {
        let run = project
            .build("old", &before)
            .build("new", &now)
            .scan_at("new", "--baseline old --markdown first.md");
        project
            .run("report out.json --json again.json --markdown again.md")
            .exits(1);
        assert_eq!(
            (project.json("again.json"), project.read("again.md")),
            (run.report, project.read("first.md"))
        );
    }
}
