//! The reports: their shapes, their limits, and a site's text staying text in each.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::support::{PRODUCTION, Project, Reply, Site, assert_has, assert_lacks, shared};

const HOSTILE: &str =
    "@everyone ##[error]x ]]> <img src=x> `|[a](b) {0} <!-- \u{1b}[31m\u{FFFF} $(touch pwned)' end";

/// A site that gets its text into as many findings as it can.
fn hostile_project() -> Project {
    let in_html = HOSTILE.replace('<', "&lt;");
    let link: String = percent_encoding::utf8_percent_encode(
        &HOSTILE.replace(['\u{1b}', '\u{FFFF}', '#'], ""),
        percent_encoding::NON_ALPHANUMERIC,
    )
    .collect();
    let site = Site::healthy()
        .edit("/docs", "About /docs", &in_html)
        .in_main("/docs", &format!("<img src=\"{in_html}\">"))
        .link("/", &format!("/{link}"));
    let site = site
        .edit("/", "\"https://a.example/x\"", &json!(HOSTILE).to_string())
        .edit("/", "\"Organization\"", &json!(HOSTILE).to_string());
    let project = Project::with_policy(
        "[gate]\nrequire = ['*']\nmin_pages = 9\n[[waiver]]\ncheck = 'page/claims'\nreason = '::error::]]>'",
    );
    project
        .build(
            "dist",
            &site.robots(&format!("User-agent: *\nContent-Signal: {HOSTILE}")),
        )
        .build("old", &Site::healthy());
    project
}

/// The text that GitHub would link mentions in, and the raw HTML.
fn outside_code(markdown: &str) -> String {
    let mut in_block = false;
    let pieces =
        Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                in_block = !in_block;
                None
            }
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => Some("<a>".to_owned()),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) if !in_block => {
                Some(text.into_string())
            }
            _ => None,
        });
    let code = regex::Regex::new("<code>[^<]*</code>").unwrap();
    code.replace_all(&pieces.collect::<String>(), "")
        .into_owned()
}

#[test]
fn a_site_s_text_is_inert_in_every_format_and_in_the_log() {
    let project = hostile_project();
    let run = project.scan_to_all_formats("dist", "--baseline old --verbose");
    run.exits(1).prints("@everyone");
    for text in project.all_formats().iter().chain([&run.text()]) {
        assert!(
            !text.contains("##[")
                && !text.contains(['\u{1b}', '\u{FFFF}'])
                && text
                    .lines()
                    .all(|line| !line.trim_start().starts_with("::")),
            "{text}"
        );
    }
    let prose = outside_code(&project.read("out.md"));
    ["@everyone", "<img", "<a>", "<!--"]
        .iter()
        .for_each(|unwanted| assert_lacks(&prose, unwanted));
    assert_lacks(project.read("out.html"), "<img");
    let xml = project.read("out.xml");
    assert_eq!(xml.matches("]]>").count(), xml.matches("<![CDATA[").count());
    let sarif = project.read("out.sarif");
    assert!(sarif.contains("{{0}}") && !sarif.contains(" [a](b)"));
    run.list("checks")
        .iter()
        .for_each(|check| drop(project.shell(check["reproduce"].as_str().unwrap())));
    assert!(!project.path("pwned").exists());
}

#[test]
#[ignore = "needs the public schemas and xmllint"]
fn sarif_and_junit_validate_against_their_schemas() {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.enable_format_assertions();
    compiler
        .add_resource(
            "urn:sarif",
            serde_json::from_slice(
                &std::fs::read(shared("schemas/sarif-schema-2.1.0.json")).unwrap(),
            )
            .unwrap(),
        )
        .unwrap();
    let sarif = compiler.compile("urn:sarif", &mut schemas).unwrap();
    let (project, down) = (
        hostile_project(),
        Site::healthy().set("/", Reply::status(500)).serve(),
    );
    for (target, flags) in [
        ("dist", "--baseline old"),
        ("old", "--no-policy"),
        (&format!("dist {}", down.origin), ""),
    ] {
        project.scan_to_all_formats(target, flags);
        schemas
            .validate(&project.json("out.sarif"), sarif)
            .unwrap_or_else(|error| panic!("{error:#}"));
        project
            .shell(&format!(
                "xmllint --noout --schema {} out.xml",
                shared("schemas/junit-10.xsd").display()
            ))
            .exits(0);
    }
}

fn results(project: &Project) -> Vec<Value> {
    project.json("out.sarif")["runs"][0]["results"]
        .as_array()
        .unwrap()
        .clone()
}

/// Each as "level rule file:line".
fn located(project: &Project) -> Vec<String> {
    let line = |result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        format!(
            "{} {} {}:{}",
            result["level"],
            result["ruleId"],
            place["artifactLocation"]["uri"],
            place["region"]["startLine"]
        )
        .replace('"', "")
    };
    results(project).iter().map(line).collect()
}

#[test]
fn sarif_points_at_a_source_a_built_file_the_policy_or_the_workflow() {
    let site = Site::healthy()
        .without_h1("/pricing")
        .in_head("/docs", "<meta name=robots content=noindex>")
        .in_main("/docs", "<img src=a>");
    let project = Project::with_policy(
        "[gate]\nmin_pages = 9\nrequire = ['crawl/indexable']\n[[page]]\npath = '/pricing'\nsource = 'src/my page.astro'",
    );
    project
        .build("dist", &site)
        .scan_at("dist", "--sarif out.sarif");
    let expected = [
        "error crawl/indexable dist/docs.html:5",
        "error min_pages readygate.toml:2",
        "warning page/h1 src/my%20page.astro:1",
        "note page/claims dist/docs.html:6",
    ];
    assert_eq!(located(&project), expected);
    let server = site.serve();
    project.scan(&server, "--sarif out.sarif");
    assert_eq!(
        located(&project)[0],
        "error crawl/indexable readygate.toml:3"
    );
    assert_has(
        results(&project)[0]["message"]["text"].as_str().unwrap(),
        &format!("{}/docs", server.origin),
    );
    let project = Project::new().env(
        "GITHUB_WORKFLOW_REF",
        "o/r/.github/workflows/gate.yml@refs/heads/main",
    );
    project.scan(&server, "--sarif out.sarif");
    assert_eq!(
        located(&project)[0],
        "warning crawl/indexable .github/workflows/gate.yml:1"
    );
    assert_lacks(project.read("out.sarif"), "security");
}

#[test]
fn a_finding_keeps_its_fingerprint_and_category_from_preview_to_preview() {
    let identity = || {
        let project = Project::new();
        project.scan(
            &Site::healthy()
                .without_h1("/docs")
                .without_h1("/pricing")
                .naming(PRODUCTION)
                .serve(),
            "--preview --sarif out.sarif",
        );
        (
            project.json("out.sarif")["runs"][0]["automationDetails"]["id"].clone(),
            results(&project)
                .iter()
                .map(|result| result["partialFingerprints"].clone())
                .collect::<Vec<_>>(),
        )
    };
    let (category, fingerprints) = identity();
    assert!(category == "readygate/preview/" && fingerprints[0] != fingerprints[1]);
    assert_eq!(identity(), (category, fingerprints));
}

#[test]
fn not_observed_looks_unlike_a_low_score_in_every_format() {
    let project = Project::new();
    project.write("out.sarif", "stale");
    project
        .scan_to_all_formats(
            &Site::healthy().set("/", Reply::status(403)).serve().origin,
            "",
        )
        .unseen("blocked")
        .prints("NOT OBSERVED");
    assert!(!project.path("out.sarif").exists());
    project.all_formats().iter().for_each(|text| {
        assert!(
            text.contains("not observed") && !text.contains("not-ready"),
            "{text}"
        )
    });
    assert_has(project.read("out.xml"), "<error type=\"not-observed\"");
}

#[test]
fn junit_fails_exactly_when_the_gate_does() {
    let server = Site::healthy()
        .without_h1("/docs")
        .set("/llms.txt", Reply::status(503))
        .serve();
    let cases = [
        ("", 0, 0),
        ("require = ['page/h1']\nmin_pages = 9", 2, 0),
        ("require = ['content/llms-txt']", 0, 1),
        (
            "require = ['content/llms-txt']\nallow_inconclusive = true",
            0,
            0,
        ),
    ];
    for (rules, failures, errors) in cases {
        let project = Project::with_policy(&format!("[gate]\n{rules}"));
        let run = project.scan(&server, "--retries 0 --junit out.xml");
        let xml = project.read("out.xml");
        assert_eq!(
            (
                xml.matches("<failure").count(),
                xml.matches("<error").count(),
                run.code == 0
            ),
            (failures, errors, failures + errors == 0),
            "{rules}"
        );
    }
}

#[test]
fn one_cause_on_two_thousand_pages_is_one_entry() {
    let site = (0..2_000).fold(Site::healthy().add_many("/p/", 2_000), |site, n| {
        site.without_h1(&format!("/p/{n}"))
    });
    let project = Project::with_policy("[gate]\nmin_level = 2");
    project
        .build("dist", &site)
        .scan_at("dist", "--markdown out.md")
        .exits(1);
    let markdown = project.read("out.md");
    assert!(
        markdown.starts_with("## ❌ readygate: fail")
            && markdown.len() < 5_000
            && markdown.matches("there is no H1").count() == 1,
        "{markdown}"
    );
    assert_has(markdown, "2000 pages");
}

#[test]
fn markdown_stays_within_its_limit_for_a_large_fleet() {
    let project = hostile_project();
    let mut report = project.scan_at("dist", "--baseline old").report;
    let target = report["targets"][0].clone();
    report["targets"] = (0..300)
        .map(|n| {
            Value::Object(
                target
                    .as_object()
                    .unwrap()
                    .clone()
                    .into_iter()
                    .chain([("name".into(), json!(format!("site-{n}")))])
                    .collect(),
            )
        })
        .collect();
    project.write("fleet.json", report.to_string());
    project.run("report fleet.json --markdown out.md").exits(1);
    assert!((10_000..60_000).contains(&project.read("out.md").len()));
}

#[test]
fn code_quality_has_every_required_field() {
    let project = Project::with_policy("[gate]\nmin_level = 2");
    project
        .build("dist", &Site::healthy().without_h1("/docs"))
        .scan_at("dist", "--gitlab out.gitlab");
    let entry = &project.json("out.gitlab")[0];
    assert_eq!(
        (&entry["check_name"], &entry["severity"], &entry["location"]),
        (
            &json!("page/h1"),
            &json!("critical"),
            &json!({ "path": "dist/docs.html", "lines": { "begin": 1 } })
        )
    );
    assert!(entry["description"].is_string() && entry["fingerprint"].is_string());
}

#[test]
fn standard_output_carries_only_the_format_and_the_exit_code_is_the_same() {
    let project = Project::with_policy("[gate]\nmin_pages = 9");
    project.build("dist", &Site::healthy());
    for format in ["json", "sarif", "gitlab"] {
        let run = project.run(&format!("scan dist --{format} -"));
        assert!(
            serde_json::from_str::<Value>(&run.exits(1).stdout).is_ok()
                && run.stderr.contains("FAIL")
        );
    }
    project
        .run("scan dist --json - --sarif -")
        .exits(2)
        .prints("both write");
    project
        .run("scan dist --json readygate.toml")
        .exits(2)
        .prints("would overwrite");
    assert_eq!(
        project
            .run("scan dist --quiet --junit a/b/c.xml")
            .exits(1)
            .text(),
        ""
    );
    assert!(project.path("a/b/c.xml").is_file());
}

#[test]
fn colour_is_for_terminals_and_no_color_wins() {
    let has_colour = |project: Project| {
        project
            .build("dist", &Site::healthy())
            .run("scan dist")
            .stdout
            .contains('\u{1b}')
    };
    let forced = || Project::new().env("CLICOLOR_FORCE", "1");
    assert_eq!(
        [
            has_colour(Project::new()),
            has_colour(forced()),
            has_colour(forced().env("NO_COLOR", "1"))
        ],
        [false, true, false]
    );
}

#[test]
fn fixes_are_ordered_by_violation_and_then_by_points() {
    let site = Site::healthy()
        .without_h1("/docs")
        .remove("/.well-known/api-catalog")
        .edit("/", "sameAs", "url");
    let text = Project::with_policy("[gate]\nrequire = ['page/h1', 'discovery/api-catalog-link']")
        .scan(&site.serve(), "--verbose")
        .stdout;
    let places = [
        "discovery/api-catalog-link:",
        "page/h1:",
        "discovery/api-catalog:",
    ]
    .map(|entry| text.find(entry).unwrap());
    assert!(places.is_sorted(), "{text}");
}

#[test]
#[ignore = "needs Chromium"]
fn the_html_report_filters_ten_thousand_pages_and_fits_a_phone() {
    let site = (0..10_000).fold(Site::healthy().add_many("/p/", 10_000), |site, n| {
        site.without_h1(&format!("/p/{n}"))
    });
    let project = hostile_project();
    project
        .build("big", &site)
        .run("scan big dist --html out.html")
        .exits(1);
    // The report's own policy lets no other script in, so the test drives it from a page around it.
    let driver = r#"<iframe src="out.html" width="360" height="640"></iframe><pre></pre><script>
        frames[0].frameElement.onload = () => {
          const page = frames[0].document, find = (selector) => page.querySelector(selector), seen = [];
          const look = () => seen.push(find('#count').textContent);
          const search = (text) => { find('#query').value = text; find('#query').dispatchEvent(new Event('input', { bubbles: true })); look(); };
          search('big/p/'); find('#more').click(); look(); search('/p/999');
          find('[value=fail]').click(); look(); find('[value=fail]').click(); search('everyone');
          page.querySelectorAll('details').forEach((details) => details.open = true);
          seen.push(`images ${page.images.length}`, `overflow ${page.documentElement.scrollWidth > page.documentElement.clientWidth}`);
          document.querySelector('pre').textContent = seen.join('; ');
        };</script>"#;
    project.write("driver.html", driver);
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --allow-file-access-from-files";
    let run = project.shell(&format!(
        "HOME=$PWD chromium {flags} $([ $(id -u) = 0 ] && echo --no-sandbox) --user-data-dir=profile --dump-dom \"file://$PWD/driver.html\""
    ));
    run.prints(
        "<pre>Showing 100 of 10000; Showing 200 of 10000; Showing 11 of 11; Showing 0 of 0; Showing 1 of 1; images 0; overflow false</pre>",
    );
}

#[test]
fn a_regression_with_no_finding_points_at_its_file_too() {
    let before = Site::healthy().in_main("/docs", &"<p>Many more words.</p>".repeat(200));
    let now = Site::healthy().robots("User-agent: GPTBot\nDisallow: /");
    let project = Project::new();
    project
        .build("old", &before)
        .build("dist", &now)
        .scan_at("dist", "--baseline old --sarif out.sarif");
    assert_eq!(
        located(&project),
        [
            "error crawl/content dist/docs.html:1",
            "error crawl/agents dist/robots.txt:2"
        ]
    );
}
