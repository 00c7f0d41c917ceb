//! `fix` publishes only what it knows to be open and shadows nothing, and no command prints a secret.

use crate::support::plain::{AT_EXAMPLE, plain_page};
use crate::support::{Project, Reply, Site, assert_has, assert_lacks};

const HANDLER: &str = "export async function onRequest({ next }) { return next(); }\n";

/// A site whose `/members/` has the word `Secret`, which no other page has.
pub fn club() -> Project {
    let project = Project::new();
    project.plain_site(
        "dist",
        &[
            ("about/index.html", "About"),
            ("members/index.html", "Members"),
        ],
    );
    project.write(
        "dist/members/index.html",
        plain_page("Secret", "", "<a href=/bonus/>More</a>"),
    );
    project.write("dist/bonus/index.html", plain_page("Bonus", "", ""));
    project
}

/// All that is not a page.
pub fn published(project: &Project) -> String {
    let files = project.files("dist").into_iter();
    let of_fix = files.filter(|(name, _)| {
        [".md", ".txt", ".xml", ".json"]
            .iter()
            .any(|ending| name.ends_with(ending))
    });
    of_fix
        .map(|(name, bytes)| format!("{name}\n{}", String::from_utf8_lossy(&bytes)))
        .collect()
}

#[test]
fn a_closed_page_and_what_only_it_links_to_are_published_nowhere() {
    let routes = r#"{"version":1,"include":["/members/*"],"exclude":[]}"#;
    let ways: [&[(&str, &str)]; 19] = [
        &[("functions/members/_middleware.ts", HANDLER)],
        &[("functions/members/[[path]].js", HANDLER)],
        &[
            ("functions/_middleware.js", HANDLER),
            ("dist/_routes.json", routes),
        ],
        &[
            ("dist/_worker.js", "export default {}"),
            ("dist/_routes.json", routes),
        ],
        &[(
            "wrangler.toml",
            "main = 'src/a.js'\n[assets]\nrun_worker_first = ['/members/*']\n",
        )],
        &[(
            "middleware.ts",
            "export const config = {\n  // Signed in.\n  matcher: ['/members/:path*',],\n};\n",
        )],
        &[(
            "src/middleware.js",
            "export const config: Config = { matcher: [{ source: \"/members(.*)\" }] }",
        )],
        &[(
            "vercel.json",
            r#"{"routes":[{"src":"/members/.*","status":401}]}"#,
        )],
        &[(
            "netlify.toml",
            "[[edge_functions]]\npath = '/members/*'\nfunction = 'auth'\n",
        )],
        &[(
            "netlify/edge-functions/auth.ts",
            "export const config = { path: \"/*\", excludedPath: ['/', '/about*', '/index.*', '/*.txt', '/*.xml'] };",
        )],
        &[("dist/_redirects", "/members/* 200! Role=member\n")],
        &[("dist/_redirects", "/members/* /login 302\n")],
        &[("dist/_headers", "/members/*\n  Basic-Auth: ann:hunter22\n")],
        &[("dist/robots.txt", "User-agent: *\nDisallow: /mem\n")],
        &[(
            "dist/members/.htaccess",
            "AuthType Basic\r\nRequire valid-user\r\n",
        )],
        &[(
            "dist/.htaccess",
            "RewriteCond %{HTTP_COOKIE} !session=\nRewriteRule ^members/ /login.php?next=%{REQUEST_URI} [R,L]\n",
        )],
        &[("dist/.htaccess", "Redirect 403 /members\n")],
        &[("dist/.htaccess", "# Members\rRedirect 403 /members\r")],
        &[(
            "vercel.json",
            r#"{"routes":[{"src":"/members/.*","status":401.0}]}"#,
        )],
    ];
    for files in ways {
        let project = club();
        files
            .iter()
            .for_each(|(name, text)| project.write(name, text));
        project.fix(AT_EXAMPLE);
        let text = published(&project);
        for closed in ["Secret", "Bonus", "members.md", "/members/</loc>", "/bonus"] {
            assert!(
                !text.contains(closed),
                "{files:?} lets {closed} out:\n{text}"
            );
        }
        assert!(
            project.read("dist/llms-full.txt").contains("About3"),
            "{files:?}"
        );
    }
}

#[test]
fn code_and_rules_that_close_nothing_cost_no_page() {
    let usual = "RewriteCond %{HTTPS} off\nRewriteRule ^ https://example.com/ [R]\nRewriteCond %{HTTP_USER_AGENT} evil [NC]\nRewriteRule .* - [F]\n\
        RewriteCond %{REQUEST_FILENAME} !-f\nRewriteRule . /index.html [L]\n<FilesMatch \"\\.(bak|log)$\">\nRequire all denied\n</FilesMatch>\n";
    for (name, text) in [
        ("dist/.htaccess", usual),
        ("functions/api/_middleware.js", HANDLER),
        ("functions/members.js", "export function onRequestPost() {}"),
        (
            "middleware.js",
            "export const config = { matcher: '/api/:path*' }",
        ),
        ("netlify/functions/mail.js", "exports.handler = () => {}"),
        ("nginx.conf", "location ~ /\\. { deny all; }"),
    ] {
        let project = club();
        project.write(name, text);
        project.fix(AT_EXAMPLE);
        assert!(published(&project).contains("Bonus3"), "{name}");
    }
}

#[test]
fn code_in_front_of_the_whole_site_is_an_error_until_the_policy_says_what_is_open() {
    for (name, text) in [
        ("functions/_middleware.js", HANDLER),
        ("middleware.ts", "export default () => {}"),
        ("middleware.ts", "export const config = { matcher: PATHS }"),
        (
            "netlify/edge-functions/auth.js",
            "export const config = { path: '/*' }",
        ),
        (
            "dist/.htaccess",
            "<If \"%{REQUEST_URI} =~ /members/\">\nRequire valid-user\n</If>\n",
        ),
        ("Caddyfile", "basic_auth /members/* {\n}\n"),
    ] {
        let project = club();
        project.write(name, text);
        let built = project.files("dist");
        project
            .run(&format!("fix dist {AT_EXAMPLE}"))
            .exits(2)
            .prints(name)
            .prints("public = ");
        assert!(project.files("dist") == built);
        project.write(
            "readygate.toml",
            "version = 1\n[fix]\npublic = ['/', '/about/**']\n",
        );
        project.fix(AT_EXAMPLE);
        assert_has(published(&project), "About3");
        assert_lacks(published(&project), "Secret");
    }
}

#[test]
fn a_glob_for_the_whole_site_does_not_open_a_folder_with_its_own_middleware() {
    let project = club();
    project.write("functions/members/_middleware.js", HANDLER);
    for (public, is_published) in [("'/**'", false), ("'/**', '/members/**'", true)] {
        project.write(
            "readygate.toml",
            format!("version = 1\n[fix]\npublic = [{public}]\n"),
        );
        project.fix(AT_EXAMPLE);
        assert_eq!(published(&project).contains("Secret"), is_published);
    }
}

#[test]
fn ignored_text_is_nowhere() {
    let head = "<title>Secret plans | Fernery</title><meta name=description content='Secret words about our plans'>";
    let text = "<p>Secret words about our plans, and many more of them to fill a paragraph.</p>";
    let deep = "<div>".repeat(600);
    for body in [
        format!("<body><main data-markdown-ignore><h1>Secret plans</h1>{text}</main>"),
        format!("<body data-markdown-ignore><main><h1>Secret plans</h1>{text}</main>"),
        format!("<body><div data-markdown-ignore><main><h1>Secret plans</h1>{text}</main></div>"),
        format!("<body><nav data-markdown-ignore><main><h1>Secret plans</h1>{text}</main></nav>"),
        format!("<body><main>{deep}<div data-markdown-ignore><h1>Secret plans</h1>{text}</div></main>"),
        "<body><main><h1 data-markdown-ignore>Secret plans</h1><p>Open words, and enough of them for a paragraph.</p></main>".into(),
        "<body><main><h1><b data-markdown-ignore>Secret</b> plans</h1><p>Open words, and enough of them for a paragraph.</p></main>".into(),
    ] {
        let project = club();
        project.write("dist/members/index.html", format!("<!doctype html>{head}{body}"));
        project.fix(AT_EXAMPLE);
        assert!(!published(&project).contains("Secret"), "{body}\n{}", published(&project));
    }
}

#[test]
fn no_file_takes_the_place_of_a_rule_or_a_function() {
    let rewrites = r#"{"rewrites":[{"source":"/robots.txt","destination":"/api/robots"},{"source":"/sitemap.xml","destination":"/api/sitemap"}]}"#;
    for (name, text, host, absent) in [
        (
            "dist/_redirects",
            "/robots.txt /robots-prod.txt 200\n",
            "--host netlify",
            &["robots.txt"][..],
        ),
        (
            "dist/_redirects",
            "/robots.txt /robots-prod.txt 200\n",
            "",
            &["robots.txt"],
        ),
        (
            "dist/_redirects",
            "/* /.netlify/functions/app 200\n",
            "--host netlify",
            &["robots.txt", "sitemap.xml"],
        ),
        (
            "dist/_redirects",
            "/llms.txt https://docs.example/llms.txt 301\n",
            "--host netlify",
            &["llms.txt"],
        ),
        (
            "vercel.json",
            rewrites,
            "--host vercel",
            &["robots.txt", "sitemap.xml", "sitemap-pages.xml"],
        ),
        ("vercel.json", rewrites, "", &["robots.txt", "sitemap.xml"]),
        (
            "functions/robots.txt.js",
            HANDLER,
            "--host cloudflare-pages",
            &["robots.txt"],
        ),
    ] {
        let project = club();
        project.write(
            "dist/robots-prod.txt",
            "User-agent: *\nDisallow: /members/\n",
        );
        project.write(name, text);
        project
            .fix(&format!("{AT_EXAMPLE} {host}"))
            .prints("a rule or a function answers");
        let files = project.files("dist");
        assert!(
            files.contains_key("about.md") && !absent.iter().any(|file| files.contains_key(*file)),
            "{text} {:?}",
            files.keys()
        );
    }
}

#[test]
fn the_shell_of_an_application_gets_no_canonical() {
    for (name, text, host) in [
        ("dist/_redirects", "/* /index.html 200\n", "--host netlify"),
        ("dist/_redirects", "/app/* /index.html 200\n", ""),
        (
            "vercel.json",
            r#"{"rewrites":[{"source":"/(.*)","destination":"/"}]}"#,
            "--host vercel",
        ),
    ] {
        let project = club();
        project.write(name, text);
        project.fix(&format!("{AT_EXAMPLE} {host}"));
        assert_lacks(project.read("dist/index.html"), "canonical");
        assert_has(project.read("dist/about/index.html"), "canonical");
        assert_has(project.read("dist/robots.txt"), "Sitemap");
    }
}

#[test]
fn a_diff_shows_no_line_of_the_owners_rules() {
    for rules in [
        "/\n  X-Key: hunter22\n/members/*\n  Basic-Auth: ann:hunter22\n",
        "/members/*\n  Basic-Auth: ann:hunter22",
        "Basic-Auth: ann:hunter22\n",
        "/a\n  Basic-Auth ann:hunter22\n",
    ] {
        let project = club();
        project.write("dist/_headers", rules);
        let run = project.run(&format!("fix dist {AT_EXAMPLE} --host netlify --diff"));
        assert_lacks(run.exits(0).prints("+  Link: ").text(), "hunter22");
        let scan = project.scan_to_all_formats("dist", "--host netlify --verbose");
        assert_lacks(scan.text() + &project.all_formats().concat(), "hunter22");
    }
}

#[test]
fn the_answer_to_a_call_with_credentials_is_not_quoted() {
    let server = Site::healthy()
        .set("/api/me", Reply::json(r#"{"street":"12 Fern Lane"}"#))
        .serve();
    for expectation in [
        "contains = 'Moss'",
        "pointer = '/street'\nequals = 'Moss'",
        "pointer = '/town'\nequals = 'Moss'",
    ] {
        let policy = format!(
            "version = 1\n[gate]\nrequire = ['action/calls']\n[[call]]\nname = 'me'\npath = '/api/me'\n{expectation}\n"
        );
        let project = Project::with_policy(&policy).env("KEY", "k-123456");
        project.scan(&server, "").exits(1).prints("Fern Lane");
        let run = project.scan_to_all_formats(&server.origin, "--header-env X-Key=KEY");
        assert_lacks(
            run.exits(1).text() + &project.all_formats().concat(),
            "Fern Lane",
        );
    }
}
