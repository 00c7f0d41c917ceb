//! Real sites and files from the public corpus, as a new user would gate them.

use crate::support::{Project, Reply, Site, assert_has, shared};

/// A copy of a real site, with the policy that `init` writes for it and its own scan as the baseline.
fn adopted() -> Project {
    let project = Project::new();
    project
        .shell(&format!(
            "cp -r {} site && chmod -R u+w site",
            shared("corpus/sites/fervon").display()
        ))
        .exits(0);
    project.run("init site").exits(0);
    project.run("scan site --json base.json").exits(0);
    project
}

const STRIP_JSON_LD: &str =
    r#"perl -0pi -e 's|<script type="application/ld\+json">.*?</script>||gs'"#;

#[test]
#[ignore = "needs the public corpus"]
fn removing_the_json_ld_turns_a_pass_into_a_failure() {
    let project = adopted();
    project
        .shell(&format!(
            "{STRIP_JSON_LD} site/index.html && $readygate scan site"
        ))
        .exits(1)
        .prints("entity/json-ld");
}

#[test]
#[ignore = "needs the public corpus"]
fn each_breakage_is_red_with_its_cause_on_the_first_screen() {
    let breakages = [
        (
            "sed -i 's/<h1/<div/; s|</h1>|</div>|' site/blog/*/index.html",
            "there is no H1",
        ),
        (
            &format!("{STRIP_JSON_LD} site/about/index.html"),
            "there is no JSON-LD",
        ),
        ("rm -r site/contacto", "a listed page is not there"),
        (
            "echo '<urlset></urlset>' > site/sitemap.xml",
            "the sitemap is empty",
        ),
        (
            "sed -i 's|https://fervon.dev|http://localhost:4321|' site/sitemap.xml",
            "the sitemap names a wrong host",
        ),
        (
            r#"sed -i -E 's|rel="canonical" href="[^"]*"|rel="canonical" href="https://fervon.dev/"|' site/blog/*/index.html"#,
            "different pages share one canonical",
        ),
        (
            "sed -i 's|<head>|<head><meta name=robots content=noindex>|' site/about/index.html",
            "a meta tag forbids indexing",
        ),
        (
            r"printf '\nUser-agent: Googlebot\nDisallow: /\n' >> site/robots.txt",
            "`Googlebot`, `Applebot` are now shut out",
        ),
        (
            "echo '<div id=app></div><script src=/app.js></script>' > site/about/index.html",
            "the content needs JavaScript",
        ),
        ("rm site/llms.txt", "llms.txt is gone"),
    ];
    for (change, cause) in breakages {
        let project = adopted();
        project
            .shell(&format!(
                "{change} && $readygate scan site --baseline base.json --markdown out.md"
            ))
            .exits(1);
        assert_has(
            project.read("out.md").lines().take(16).collect::<String>(),
            cause,
        );
    }
}

#[test]
#[ignore = "needs the public corpus"]
fn each_harmless_change_is_green() {
    let post = "site/blog/flotas-agentes-ia";
    let changes = [
        &format!(
            "cp -r {post} site/blog/nuevo && sed -i 's|fervon.dev/blog/flotas-agentes-ia|fervon.dev/blog/nuevo|g' site/blog/nuevo/index.html && sed -i 's|</main>|<a href=/blog/nuevo/>Nuevo</a></main>|' site/blog/index.html"
        ),
        "sed -i 's/ agentes / asistentes /g' site/about/index.html",
        r#"rm -r site/en/blog/flotas-agentes-ia && grep -rl /en/blog/flotas-agentes-ia site | xargs sed -i 's|/en/blog/flotas-agentes-ia/|/en/blog/|g'"#,
        r"printf '\n# Drafts\nUser-agent: *\nDisallow: /drafts/\n' >> site/robots.txt",
        r"find site -name '*.html' | xargs sed -i '/<pre/,/<.pre>/!s/^ *//; s/$/\r/'",
    ];
    for change in changes {
        adopted()
            .shell(&format!(
                "{change} && $readygate scan site --baseline base.json"
            ))
            .exits(0);
    }
}

fn files(folder: &str) -> Vec<(String, Vec<u8>)> {
    let paths = std::fs::read_dir(shared(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths
        .map(|path| {
            (
                path.file_name().unwrap().to_string_lossy().into_owned(),
                std::fs::read(path).unwrap(),
            )
        })
        .collect();
    files.retain(|(name, _)| !["SOURCES.md", "expected.jsonl"].contains(&name.as_str()));
    files.sort();
    files
}

#[test]
#[ignore = "needs the public corpus"]
fn the_heuristics_raise_no_alarm_on_real_pages_and_files() {
    let pages =
        files("corpus/jsonld/pages")
            .into_iter()
            .fold(Site::healthy(), |site, (name, bytes)| {
                site.set(&format!("/{name}"), Reply::html(bytes))
                    .list(&format!("/{name}"))
            });
    let project = Project::new();
    assert!(
        project
            .build("dist", &pages)
            .scan_at("dist", "")
            .is("guidance/hidden-instructions", "pass")
            .pages()
            .len()
            > 20
    );
    for site in ["fervon", "mkdocs-llmstxt"] {
        project
            .scan_at(shared("corpus/sites").join(site).to_str().unwrap(), "")
            .is("guidance/hidden-instructions", "pass")
            .is("guidance/role-prompts", "pass");
    }
    for (_, bytes) in files("corpus/well-known/llms-txt") {
        project
            .build(
                "dist",
                &Site::healthy().set("/llms.txt", Reply::text(bytes)),
            )
            .scan_at("dist", "")
            .is("guidance/role-prompts", "pass");
    }
}

#[test]
#[ignore = "needs the public corpus"]
fn real_manifests_and_descriptions_get_the_outcomes_that_reading_them_gives() {
    let outcomes = |folder: &str, path: &str, checks: &[&str]| -> Vec<String> {
        let of_file = |(_, bytes): (String, Vec<u8>)| {
            let run = Project::new()
                .build(
                    "dist",
                    &Site::healthy().set(path, Reply::new("application/linkset+json", bytes)),
                )
                .scan_at("dist", "");
            checks
                .iter()
                .map(|id| run.check(id)["outcome"].as_str().unwrap())
                .collect::<Vec<_>>()
                .join(" ")
        };
        files(&format!("corpus/{folder}"))
            .into_iter()
            .map(of_file)
            .collect()
    };
    let declared = [
        "action/interface",
        "action/auth",
        "action/confirmation",
        "action/idempotency",
        "action/errors",
        "action/audit",
        "action/undo",
        "guidance/schemas",
    ];
    // Model-labelled, in the order of the files' names. The one skills index that fails names a file that the corpus lacks.
    assert_eq!(
        outcomes(
            "well-known/api-catalog",
            "/.well-known/api-catalog",
            &["discovery/api-catalog"]
        ),
        ["pass", "pass", "pass", "fail", "pass"]
    );
    assert_eq!(
        outcomes(
            "well-known/mcp-server-card",
            "/.well-known/mcp/server-card.json",
            &["protocol/mcp"]
        ),
        ["pass", "pass", "pass", "warn"]
    );
    assert_eq!(
        outcomes(
            "well-known/a2a-agent-card",
            "/.well-known/agent-card.json",
            &["protocol/a2a"]
        ),
        ["pass", "fail", "fail", "pass"]
    );
    assert_eq!(
        outcomes(
            "well-known/agent-skills",
            "/.well-known/agent-skills/index.json",
            &["protocol/skills"]
        ),
        ["fail", "pass", "warn", "pass"]
    );
    let expected = [
        "pass warn pass warn pass warn warn warn",
        "pass warn info warn pass warn pass warn",
        "info info info info info info info info",
        "pass pass info warn pass warn info warn",
        "pass warn warn warn warn warn pass warn",
        "pass warn info warn pass warn warn pass",
        "pass pass warn warn warn pass warn warn",
        "pass pass warn warn pass pass warn warn",
    ];
    assert_eq!(outcomes("openapi", "/openapi.json", &declared), expected);
}
