//! What a policy demands, and how a bad one is refused.

use crate::support::{Project, Reply, Run, Site, utf16};

fn gate(rules: &str, site: Site) -> Run {
    Project::with_policy(&format!("[gate]\n{rules}")).scan(&site.serve(), "--retries 0")
}

#[test]
fn require_is_violated_by_warn_and_fail_and_ignore_wins() {
    let site = Site::healthy()
        .without_h1("/docs")
        .in_main("/pricing", "<h1>Two</h1>");
    assert_eq!(
        gate("require = ['page/h1', 'page/h1:several']", site.clone())
            .exits(1)
            .violations(),
        ["required page/h1 /docs", "required page/h1 /pricing"]
    );
    gate(
        "require = ['page/*']\nignore = ['page/h?']\nmin_level = 2",
        site,
    )
    .exits(0)
    .is("page/h1", "fail");
}

#[test]
fn globs_leave_out_heuristic_checks() {
    let site = Site::healthy().in_main("/", "<h2>Details</h2>");
    gate("require = ['*']", site.clone()).exits(0);
    gate("require = ['page/headings:generic']", site).exits(1);
}

#[test]
fn info_violates_an_exact_name_or_a_glob_with_nothing_else() {
    gate("require = ['discovery/service-doc']", Site::healthy()).exits(1);
    gate("require = ['discovery/*']", Site::healthy()).exits(0);
    gate("require = ['protocol/*']", Site::healthy())
        .exits(1)
        .prints("protocol/*");
}

#[test]
fn skip_is_deferred_except_for_an_exact_name_on_production() {
    gate("require = ['transport/*']", Site::healthy())
        .exits(0)
        .prints("`transport/tls` is deferred");
    gate("require = ['transport/tls']", Site::healthy()).exits(3);
    Project::with_policy("[gate]\nrequire = ['transport/tls']")
        .scan(&Site::healthy().serve(), "--preview")
        .exits(0);
}

#[test]
fn unknown_is_inconclusive_unless_that_is_allowed() {
    let site = Site::healthy().set("/llms.txt", Reply::status(503));
    gate("require = ['content/llms-txt']", site.clone()).exits(3);
    assert_eq!(
        gate(
            "require = ['content/llms-txt']\nallow_inconclusive = true",
            site
        )
        .exits(0)
        .report["verdict"],
        "inconclusive"
    );
    gate(
        "allow_inconclusive = true",
        Site::healthy().set("/", Reply::status(403)),
    )
    .exits(0);
    gate(
        "allow_inconclusive = true",
        Site::healthy().set("/", Reply::status(500)),
    )
    .exits(3);
    gate(
        "allow_inconclusive = true",
        Site::healthy().robots("User-agent: *\nDisallow: /"),
    )
    .exits(3);
}

#[test]
fn a_minimum_score_is_inconclusive_only_when_unknowns_could_decide_it() {
    // Discovery is 45 if `describedby` fails and 75 if it passes.
    let site = Site::healthy()
        .set("/llms.txt", Reply::status(503))
        .set("/.well-known/api-catalog", Reply::text("x"));
    for (least, code) in [(45, 0), (46, 3), (75, 3), (76, 1)] {
        gate(
            &format!("min_score = {{ discovery = {least} }}"),
            site.clone(),
        )
        .exits(code);
    }
}

#[test]
fn a_pillar_that_cannot_be_measured_is_deferred() {
    let site = Site::healthy().map("/", |root| root.without("cache-control"));
    Project::with_policy("[gate.min_score]\ntransport = 90")
        .build("dist", &site)
        .scan_at("dist", "")
        .exits(0)
        .prints("`min_score.transport` is deferred");
}

#[test]
fn the_density_budget_is_a_violation() {
    assert_eq!(
        gate("min_text_density = 99", Site::healthy())
            .exits(1)
            .violations(),
        ["budget content/density /"]
    );
    gate("min_text_density = 5.0", Site::healthy())
        .exits(0)
        .is("content/density", "pass");
}

#[test]
fn the_preview_table_replaces_keys_only_under_the_flag() {
    let project = Project::with_policy(
        "[gate]\nmin_pages = 9\nrequire = ['page/h1']\n[preview]\nmin_pages = 2",
    );
    project.scan(&Site::healthy().serve(), "").exits(1);
    project.scan(&Site::healthy().serve(), "--preview").exits(0);
    project
        .scan(&Site::healthy().without_h1("/").serve(), "--preview")
        .exits(1);
    project
        .scan(&Site::healthy().serve(), "--no-policy")
        .exits(0);
}

#[test]
fn a_bad_policy_is_shown_with_its_line_and_the_nearest_name_before_any_request() {
    let server = Site::healthy().serve();
    let cases = [
        ("[gate]\nrequir = []", "did you mean `require`?"),
        ("[gate]\nrequire = ['page/h2']", "did you mean `page/h1`?"),
        ("[gate]\nignore = ['entiti/*']", "did you mean `entity/*`?"),
        ("[gate]\nmin_level = 4", "from 0 to 3"),
        ("[gate.min_score]\noverall = nan", "from 0 to 100"),
        ("[gate]\nmin_pages = 'five'", "a whole number"),
        ("[site]\nallow_private = true", "only on the command line"),
        (
            "[site]\nproduction_url = 'example.com'",
            "https://example.com",
        ),
        ("[site]\nmax_pages = 0", "\"all\""),
        (
            "[preview]\nhidden_by = ['robots']",
            "did you mean `robots-txt`?",
        ),
        ("[agents]\nallow = ['serach']", "did you mean `search`?"),
        ("[[page]]\npath = 'pricing'", "must start with `/`"),
        (
            "[[page]]\ntypes = ['Ofer']\npath = '/'",
            "did you mean `Offer`?",
        ),
        (
            "[[waiver]]\nexpires = 'soon'\ncheck = 'page/h1'\nreason = 'x'",
            "not a date",
        ),
        (
            "[[action]]\ntoken_env = 'GITHUB_TOKEN'\nname = 'a'\nrequest = { method = 'POST', path = '/a' }",
            "READYGATE_ACTION_",
        ),
        (
            "[[action]]\nrequest = { method = 'POST', path = '//other.example/a' }\nname = 'a'",
            "no host",
        ),
        ("\nversion = 2\nnew_key = 1", "upgrade readygate"),
        ("[gate]\nrequire = ['é", "error"),
    ];
    for (policy, words) in cases {
        Project::with_policy(policy)
            .scan(&server, "")
            .exits(2)
            .prints("readygate.toml:2:")
            .prints(words);
    }
    Project::with_policy(&"#".repeat(1024 * 1024 + 1))
        .scan(&server, "")
        .exits(2)
        .prints("1 MiB");
    Project::new()
        .scan(&server, "--policy other.toml")
        .exits(2)
        .prints("other.toml");
    assert!(server.requests().is_empty());
}

#[test]
fn a_policy_reads_the_same_in_each_encoding() {
    let (server, policy) = (
        Site::healthy().serve(),
        "name = 'Büro'\n[gate]\nmin_pages = 9\n",
    );
    for bytes in [
        policy.into(),
        format!("\u{FEFF}{}", policy.replace('\n', "\r\n")).into_bytes(),
        utf16(policy),
    ] {
        let project = Project::new();
        project.write("readygate.toml", bytes);
        assert_eq!(project.scan(&server, "").exits(1).target()["name"], "Büro");
    }
    let project = Project::new();
    project.write("readygate.toml", b"name = 'B\xFCro'");
    project
        .scan(&server, "")
        .exits(2)
        .prints("save it as UTF-8");
}

#[test]
fn a_waiver_lifts_its_pages_in_every_format_and_changes_no_outcome() {
    let project = Project::with_policy(
        "[gate]\nrequire = ['page/h1']\n[[waiver]]\ncheck = 'page/h1'\npages = ['/old']\nreason = 'Legacy'",
    );
    let site = Site::healthy().add("/old").add("/new").without_h1("/old");
    project
        .scan_to_all_formats(&site.clone().serve().origin, "")
        .exits(0)
        .is("page/h1", "fail");
    crate::support::assert_has(project.read("out.xml"), "Waived: Legacy");
    let run = project.scan_to_all_formats(&site.without_h1("/new").serve().origin, "");
    assert_eq!(run.exits(1).violations(), ["required page/h1 /new"]);
    for name in ["out.sarif", "out.gitlab", "out.xml"] {
        assert!(
            project.read(name).contains("/new") && !project.read(name).contains("/old"),
            "{name}"
        );
    }
    crate::support::assert_has(project.read("out.md"), "`page/h1` is waived on `/old`");
}

#[test]
fn expired_and_unused_waivers_and_unmatched_patterns_are_reported() {
    let waivers = "[[waiver]]\ncheck = 'page/h1'\nreason = 'a'\nexpires = 2020-01-01\n[[waiver]]\ncheck = 'entity/*'\nreason = 'b'\nexpires = 2999-01-01\n[[page]]\npath = '/blog/**'";
    gate(
        &format!("min_level = 2\n{waivers}"),
        Site::healthy().without_h1("/"),
    )
    .exits(1)
    .prints("expired on 2020-01-01")
    .prints("is unused")
    .prints("“/blog/**” matched no");
}

#[test]
fn loosening_is_at_the_top_and_changes_no_verdict() {
    let base = "[gate]\nrequire = ['page/*']\nmin_score = { overall = 90 }\n[agents]\nallow = ['user']\n[[page]]\npath = '/docs'\ntext = ['plant']";
    let now = "[site]\nexclude = ['/x/**']\n[gate]\nrequire = ['page/h1']\nignore = ['entity/type']\nmin_score = { overall = 50 }\n[preview]\nallow_inconclusive = true\n[[waiver]]\ncheck = 'page/h1'\nreason = 'Later'";
    let (project, server) = (Project::with_policy(now), Site::healthy().serve());
    project.write("base.toml", base);
    project
        .scan(&server, "--base-policy base.toml --markdown out.md")
        .exits(0);
    let top: String = project
        .read("out.md")
        .split("| overall")
        .next()
        .unwrap()
        .into();
    for words in [
        "lowered from 90 to 50",
        "A waiver is added",
        "`page/summary`",
        "`ignore` now covers",
        "For previews",
        "`exclude`",
        "no longer allows `ChatGPT-User`",
        "`plant` on `/docs`",
    ] {
        crate::support::assert_has(&top, words);
    }
    assert_eq!(
        project
            .scan(&server, "--base-policy readygate.toml")
            .target()["gate"]["loosened"],
        serde_json::json!([])
    );
    std::fs::remove_file(project.path("readygate.toml")).unwrap();
    project
        .scan(&server, "--base-policy base.toml")
        .exits(2)
        .prints("is missing here");
}

#[test]
fn pasted_characters_that_look_right_are_named() {
    for (policy, cause) in [
        ("name\u{A0}= 'a'", "no-break space"),
        ("\nname = “a”", "curly quotes"),
        ("```toml\nname = 'a'\n```", "Markdown fence"),
    ] {
        Project::with_policy(policy)
            .build("dist", &Site::healthy())
            .run("scan dist")
            .exits(2)
            .prints(cause);
    }
}

#[test]
fn a_declaration_that_gates_nothing_is_pointed_out() {
    let scan = |gate: &str| {
        Project::with_policy(&format!("{gate}\n[[page]]\npath = '/'\ntext = ['$45']"))
            .build("dist", &Site::healthy())
            .scan_at("dist", "")
    };
    scan("")
        .exits(0)
        .prints("`text` gates nothing: add `page/claims` to `require`");
    crate::support::assert_lacks(scan("gate.min_level = 2").exits(1).text(), "gates nothing");
}
