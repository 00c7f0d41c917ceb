//! What hosts do besides their rule files: letter case, frameworks' adapters, and bulk redirects.

use crate::support::{Project, Run, article, assert_has};

/// `old/dist` has the pages `before`, and `dist` has `after`. Each root links to `links`, or to its own pages.
fn project(before: &[&str], after: &[&str], links: &[&str]) -> Project {
    let project = Project::new();
    for (folder, files, more) in [("old/dist", before, &[][..]), ("dist", after, links)] {
        let own = files
            .iter()
            .map(|file| format!("/{}", file.trim_end_matches("index.html")));
        let anchors: String = own
            .chain(more.iter().map(|link| link.to_string()))
            .map(|link| format!("<a href=\"{link}\">A page</a> "))
            .collect();
        project.write(
            &format!("{folder}/index.html"),
            article("/", "home").replace("</main>", &format!("</main><nav>{anchors}</nav>")),
        );
        for (place, file) in files.iter().enumerate() {
            project.write(
                &format!("{folder}/{file}"),
                article(
                    &format!("/{}", file.trim_end_matches("index.html")),
                    &format!("topic{place}"),
                ),
            );
        }
    }
    project
}

fn compare(project: &Project, host: &str) -> Run {
    project.scan_at("dist", &format!("--baseline old/dist --host {host}"))
}

#[test]
fn only_netlify_ignores_the_case_of_a_link() {
    let pages = ["faq/index.html"];
    let project = project(&pages, &pages, &["/FAQ/"]);
    compare(&project, "netlify").exits(0);
    compare(&project, "github-pages").exits(1).prints("/FAQ/");
}

#[test]
fn vercel_serves_an_export_of_next_without_extensions() {
    let project = project(&["about.html"], &["about.html"], &["/about"]);
    compare(&project, "vercel").exits(1);
    project.write("dist/_next/static/a.js", "");
    compare(&project, "vercel").exits(0);
}

#[test]
fn a_move_passes_where_an_adapter_or_a_bulk_file_redirects_it() {
    let bulk = ("vercel.json", r#"{"bulkRedirectsPath":"moves"}"#);
    for (host, files) in [
        (
            "netlify",
            &[(
                ".netlify/v1/config.json",
                r#"{"redirects":[{"from":"/a/","to":"/b/","status":301}]}"#,
            )][..],
        ),
        (
            "vercel",
            &[
                bulk,
                (
                    "moves/a.csv",
                    "\u{FEFF}destination,source,permanent\r\n\"/b/\", /a/,true\r\n",
                ),
            ],
        ),
        (
            "vercel",
            &[
                bulk,
                (
                    "moves/a.jsonl",
                    r#"{"source":"/a/","destination":"/b/","statusCode":301}"#,
                ),
            ],
        ),
    ] {
        let project = project(&["a/index.html"], &["b/index.html"], &[]);
        project.write("old/vercel.json", "{}");
        compare(&project, host).exits(1);
        files
            .iter()
            .for_each(|(name, text)| project.write(name, text));
        compare(&project, host).exits(0);
    }
    let project = project(&[], &[], &[]);
    project.write(bulk.0, bulk.1);
    project.write("moves/a.csv", "source;destination\n/a;/b");
    compare(&project, "vercel").exits(2).prints("with a comma");
}

#[test]
fn a_link_to_a_page_that_an_adapter_s_function_renders_is_not_dead() {
    let project = project(&[], &[], &["/stock"]);
    compare(&project, "netlify").exits(1);
    project.write(".netlify/v1/functions/ssr/ssr.mjs", "");
    compare(&project, "netlify").exits(0);
}

#[test]
fn vercel_s_printed_redirects_match_the_paths_as_they_are_sent() {
    let project = project(&["@acme/c++/index.html"], &["kit/index.html"], &[]);
    project.write("old/vercel.json", "{}");
    let printed = compare(&project, "vercel").exits(1).text();
    let rules: Vec<&str> = printed
        .lines()
        .filter_map(|line| Some(line[line.find("{ \"source\"")?..].trim_end_matches(',')))
        .collect();
    assert_has(rules.concat(), r#""/@acme/c\\+\\+/""#);
    assert_has(rules.concat(), r#""/@acme/c\\+\\+""#);
    let config = format!("{{ \"redirects\": [{}] }}", rules.join(","));
    project.write("vercel.json", &config);
    compare(&project, "vercel").exits(0);
    project.write("vercel.json", config.replace('@', "%40"));
    compare(&project, "vercel").exits(1);
}

#[test]
fn the_routes_of_vercel_s_build_output_apply_to_its_own_folder_as_they_would_to_a_plain_request() {
    let redirect = r#""src":"^/a/?$","headers":{"Location":"/b/"},"status":301"#;
    for (routes, code) in [
        (format!("{{{redirect}}}"), 0),
        (
            r#"{"src":"^/a(/.*)$","headers":{"Location":"/b$1"},"status":308}"#.into(),
            0,
        ),
        (format!(r#"{{{redirect},"methods":["POST"]}}"#), 1),
        (
            format!(r#"{{{redirect},"missing":[{{"type":"header","key":"user-agent"}}]}}"#),
            1,
        ),
        (
            format!(r#"{{{redirect}}},{{"src":"^/.*$","headers":{{"X-Robots-Tag":"noindex"}}}}"#),
            1,
        ),
        (
            format!(
                r#"{{{redirect}}},{{"src":"^/b/$","dest":"/b/index.html"}},{{"src":"^/b.*$","headers":{{"Location":"/x"}},"status":308}}"#
            ),
            0,
        ),
    ] {
        let project = project(&["a/index.html"], &["b/index.html"], &[]);
        project.write(
            ".vercel/output/config.json",
            format!(r#"{{"routes":[{routes}]}}"#),
        );
        compare(&project, "vercel").exits(1);
        std::fs::rename(project.path("dist"), project.path(".vercel/output/static")).unwrap();
        project
            .scan_at(".vercel/output/static", "--baseline old/dist --host vercel")
            .exits(code);
    }
}
