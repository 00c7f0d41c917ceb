//! How each host answers for a directory with `a.html`, `b.htm` and `d/index.html`.

use serde_json::{Value, json};

use super::*;

const FILES: [&str; 5] = [
    "/index.html",
    "/a.html",
    "/b.htm",
    "/d/index.html",
    "/_headers",
];
const NETLIFY: usize = 0;
const PAGES: usize = 1;
const WORKERS: usize = 2;
const VERCEL: usize = 3;

/// Rule files by name.
type Written<'a> = &'a [(&'a str, String)];

fn open(host: &'static dyn Host, written: Written) -> Hosting {
    let nowhere = Folders {
        directory: "/nonexistent/dist".into(),
        checkout: "/nonexistent".into(),
        policy: None,
    };
    let planned = |name: &str| {
        written
            .iter()
            .find(|(file, _)| *file == name)
            .map(|(_, text)| Some(text.clone()))
    };
    Hosting::open(Some(host), &nowhere, &planned).unwrap()
}

fn asked(path: &str) -> Asked<'_> {
    Asked {
        origin: Some("https://example.com"),
        path,
        accept: "*/*",
    }
}

/// On each host in turn: a file, a status, or a redirect.
fn answers(written: Written, path: &str) -> [String; 5] {
    HOSTS.map(|host| {
        match open(host, written)
            .server
            .route(&asked(path), &|file| FILES.contains(&file))
        {
            Route::File(file, 200) => file,
            Route::File(_, status) => status.to_string(),
            Route::Redirect(to, status) | Route::Respell(to, status) => format!("{status} {to}"),
            Route::Proxy(to) => to.to_string(),
            Route::Missing => "404".into(),
        }
    })
}

fn header(written: Written, path: &str, name: &str) -> [String; 5] {
    HOSTS.map(|host| {
        let headers = open(host, written).server.headers(&asked(path), "/a.html");
        let values: Vec<&str> = headers
            .get_all(name)
            .iter()
            .map(|value| value.to_str().unwrap())
            .collect();
        values.join(", ")
    })
}

fn vercel(config: Value) -> [(&'static str, String); 1] {
    [("vercel.json", config.to_string())]
}

/// One redirect in each host's own file, with the sources as Netlify and as Vercel write them.
fn redirect(source: &str, on_vercel: &str) -> [(&'static str, String); 2] {
    let [config] = vercel(json!({ "redirects": [{ "source": on_vercel, "destination": "/to" }] }));
    [("_redirects", format!("{source} /to")), config]
}

/// Blocks of `X-One` values, each with its source as Netlify and as Vercel write it.
fn blocks(blocks: &[(&str, &str, &[&str])]) -> [(&'static str, String); 2] {
    let (mut file, mut rules) = (String::new(), Vec::new());
    for (source, on_vercel, values) in blocks {
        file += &format!("{source}\n");
        file.extend(values.iter().map(|value| format!("  X-One: {value}\n")));
        let headers: Vec<Value> = values
            .iter()
            .map(|value| json!({ "key": "X-One", "value": value }))
            .collect();
        rules.push(json!({ "source": on_vercel, "headers": headers }));
    }
    let [config] = vercel(json!({ "headers": rules }));
    [("_headers", file), config]
}

#[test]
fn files_are_looked_up_as_each_host_does() {
    let [a, d, root] = ["/a.html", "/d/index.html", "/index.html"];
    for (path, expected) in [
        ("/a", [a, a, a, "404", a]),
        ("/a/", ["301 /a", "308 /a", "307 /a", "404", "404"]),
        ("/a.html", [a, "308 /a", "307 /a", a, a]),
        ("/d", ["301 /d/", "308 /d/", "307 /d/", d, "301 /d/"]),
        ("/d/", [d; 5]),
        ("/d/index.html", [d, "308 /d/", "307 /d/", d, d]),
        ("/b", ["/b.htm", root, "404", "404", "404"]),
        ("/unknown", ["404", root, "404", "404", "404"]),
        ("/_headers", ["404", root, "404", "/_headers", "/_headers"]),
    ] {
        assert_eq!(answers(&[], path), expected, "{path}");
    }
}

#[test]
fn pages_takes_a_404_page_at_or_above_the_path() {
    let server = open(HOSTS[PAGES], &[]).server;
    let route = |path| {
        server.route(&asked(path), &|file| {
            ["/index.html", "/d/404.html"].contains(&file)
        })
    };
    assert_eq!(
        route("/d/e/unknown"),
        Route::File("/d/404.html".into(), 404)
    );
    assert_eq!(route("/unknown"), Route::File("/index.html".into(), 200));
}

#[test]
fn each_host_has_its_default_status_and_its_winner_between_rule_and_file() {
    assert_eq!(
        answers(&redirect("/x", "/x"), "/x"),
        ["301 /to", "302 /to", "302 /to", "308 /to", "404"]
    );
    let d = "/d/index.html";
    assert_eq!(
        answers(&redirect("/d/", "/d/"), "/d/"),
        [d, "302 /to", "302 /to", "308 /to", d]
    );
    assert_eq!(
        answers(&[("_redirects", "/d/ /to 301!".into())], "/d/")[NETLIFY],
        "301 /to"
    );
    let rewrite = vercel(json!({ "rewrites": [{ "source": "/(.*)", "destination": "/a.html" }] }));
    assert_eq!(
        ["/d/", "/x"].map(|path| answers(&rewrite, path)[VERCEL].clone()),
        [d, "/a.html"]
    );
}

#[test]
fn only_netlify_overlooks_a_final_slash() {
    let root = "/index.html";
    assert_eq!(
        answers(&redirect("/x", "/x"), "/x/"),
        ["301 /to", root, "404", "404", "404"]
    );
    let folder = redirect("/x/*", "/x/:p*");
    assert_eq!(
        answers(&folder, "/x"),
        ["301 /to", root, "404", "308 /to", "404"]
    );
    assert_eq!(
        answers(&folder, "/x/"),
        ["301 /to", "302 /to", "302 /to", "404", "404"]
    );
}

#[test]
fn repeated_headers_are_joined_or_replaced() {
    let in_one = blocks(&[("/a", "/a", &["1", "2"])]);
    assert_eq!(
        header(&in_one, "/a", "x-one"),
        ["1, 2", "1, 2", "1, 2", "2", ""]
    );
    let in_two = blocks(&[("/a", "/a", &["1"]), ("/*", "/(.*)", &["2"])]);
    assert_eq!(
        header(&in_two, "/a", "x-one"),
        ["2", "1, 2", "2, 1", "2", ""]
    );
    assert_eq!(header(&in_one, "/A", "x-one"), ["1, 2", "", "", "", ""]);
}

#[test]
fn only_pages_loses_the_first_of_two_blocks_for_a_path() {
    let rules = ["X-One", "X-Two"]
        .map(|key| json!({ "source": "/a", "headers": [{ "key": key, "value": "1" }] }));
    let [config] = vercel(json!({ "headers": rules }));
    let written = [
        ("_headers", "/a\n  X-One: 1\n/a\n  X-Two: 1\n".into()),
        config,
    ];
    assert_eq!(header(&written, "/a", "x-one"), ["1", "", "1", "1", ""]);
    assert_eq!(header(&written, "/a", "x-two"), ["1", "1", "1", "1", ""]);
}

#[test]
fn vercel_obeys_clean_urls_and_trailing_slash() {
    let on_vercel = |config: Value, paths: [&str; 4]| {
        paths.map(|path| answers(&vercel(config.clone()), path)[VERCEL].clone())
    };
    assert_eq!(
        on_vercel(
            json!({ "cleanUrls": true }),
            ["/a", "/a/", "/a.html", "/d/index.html"]
        ),
        ["/a.html", "/a.html", "308 /a", "308 /d"]
    );
    assert_eq!(
        on_vercel(
            json!({ "trailingSlash": true }),
            ["/d", "/a.html", "/a.html/", "/.well-known/x"]
        ),
        ["308 /d/", "/a.html", "308 /a.html", "404"]
    );
    assert_eq!(
        on_vercel(
            json!({ "trailingSlash": false }),
            ["/d/", "/d", "/", "/a.html"]
        ),
        ["308 /d", "/d/index.html", "/index.html", "/a.html"]
    );
}

#[test]
fn workers_obeys_wranglers_configuration() {
    let config = r#"{ "assets": { "html_handling": "drop-trailing-slash", /* why */ "not_found_handling": "single-page-application", } }"#;
    let answer = |path| answers(&[("wrangler.json", config.into())], path)[WORKERS].clone();
    assert_eq!(
        ["/d/", "/d", "/unknown"].map(answer),
        ["307 /d", "/d/index.html", "/index.html"]
    );
}

#[test]
fn a_rule_for_a_host_applies_only_on_that_host() {
    let written = [(
        "_headers",
        "https://:name.pages.dev/*\n  X-One: 1\nhttps://example.com/a\n  X-One: 2\n".to_owned(),
    )];
    assert_eq!(header(&written, "/a", "x-one"), ["2", "2", "2", "", ""]);
    assert_eq!(header(&written, "/d/", "x-one"), [""; 5]);
}
