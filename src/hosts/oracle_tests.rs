//! Holds the models to their vendors' own code, on seeded random sites. `READYGATE_HOSTS` names where that is installed.

use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use fastrand::Rng;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};
use url::Url;

use super::{Asked, Folders, Hosting, Route, named};
use crate::fetch::{Directory, Read, Request};

/// Each is a small site of its own, in a folder of the one that is served.
const SITES: usize = 16;
const NAMES: [&str; 5] = ["a", "b", "d", "é", "a@b"];
const COMPARED: [&str; 5] = [
    "content-type",
    "cache-control",
    "link",
    "x-robots-tag",
    "x-one",
];

fn installed() -> PathBuf {
    std::env::var_os("READYGATE_HOSTS")
        .expect("READYGATE_HOSTS is set")
        .into()
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn seed() -> u64 {
    std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap())
}

fn random_files(random: &mut Rng, site: &str) -> Vec<String> {
    let endings = [
        ".html",
        "/index.html",
        ".htm",
        ".md",
        "/b.html",
        "/404.html",
    ];
    let all = NAMES
        .iter()
        .flat_map(|name| endings.map(|ending| format!("{site}/{name}{ending}")));
    all.chain([format!("{site}/index.html")])
        .filter(|_| random.u8(..5) < 2)
        .collect()
}

fn random_pattern(random: &mut Rng, site: &str) -> String {
    let ending = pick(random, &["", "", "/", "/*", "*", ".html", "/:leaf", ".md"]);
    match pick(
        random,
        &["/a", "/b", "/d", "/é", "/A", "/:name", "", "/*.md"],
    ) {
        whole @ "/*.md" => format!("{site}{whole}"),
        "" if ending == "*" => format!("{site}/*"),
        start => format!("{site}{start}{ending}"),
    }
}

fn random_block(random: &mut Rng, site: &str) -> String {
    let lines = [
        "Link: </one>",
        "Link: </two>",
        "X-Robots-Tag: noindex",
        "x-one: :name :splat",
        "! Link",
        "! Cache-Control",
        "Cache-Control: no-store",
        "Content-Type: text/plain",
        "nonsense",
        "X-One:",
    ];
    let path = random_pattern(random, site);
    (0..random.usize(..4)).fold(format!("{path}\n"), |block, _| {
        format!("{block}  {}\n", pick(random, &lines))
    })
}

fn random_redirect(random: &mut Rng, site: &str) -> String {
    let from = random_pattern(random, site);
    let to = match pick(
        random,
        &[
            "/a",
            "/b.html",
            "/d/",
            "/d/index.html",
            "/:splat",
            "/d/:name",
            "/é",
            "/a.md",
            "elsewhere",
        ],
    ) {
        "elsewhere" => "https://other.example/x".to_owned(),
        to => format!("{site}{to}"),
    };
    format!(
        "{from} {to} {}\n",
        pick(
            random,
            &["", "301", "308", "200", "200", "301!", "404", "302 # why"]
        )
    )
}

/// Gives the paths to ask for. Each file holds its own name.
fn write_sites(random: &mut Rng, directory: &Path, top_files: &[&str]) -> Vec<String> {
    let (mut paths, mut headers, mut redirects) = (Vec::new(), String::new(), String::new());
    let mut files: Vec<String> = top_files.iter().map(|file| (*file).to_owned()).collect();
    for site in (0..SITES).map(|number| format!("/s{number}")) {
        files.extend(random_files(random, &site));
        headers.extend((0..8).map(|_| random_block(random, &site)));
        redirects.extend((0..random.usize(..5)).map(|_| random_redirect(random, &site)));
        let endings = [
            "",
            "/",
            ".html",
            "/index",
            "/index.html",
            ".md",
            "/b",
            "/b/",
            ".htm",
        ];
        for start in NAMES
            .iter()
            .map(|name| format!("{site}/{name}"))
            .chain([site.clone()])
        {
            paths.extend(endings.map(|ending| format!("{start}{ending}")));
        }
    }
    // Plain lines after a pattern count as dynamic, so the last of these are past the limit.
    for number in 0..100 {
        redirects += &format!("/late-{number} /s0/a 301\n");
        paths.push(format!("/late-{number}"));
    }
    paths.extend(["/", "/index", "/index.html", "/404", "/nothing"].map(String::from));
    let named = files.iter().map(|file| (file.as_str(), file.as_str()));
    for (file, text) in named.chain([("/_headers", &*headers), ("/_redirects", &*redirects)]) {
        let file = directory.join(&file[1..]);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    }
    paths
}

struct Wrangler(Child);

impl Wrangler {
    fn start(project: &Path, command: &[&str], port: u16) -> Self {
        let log = std::fs::File::create(project.join("serve.log")).unwrap();
        let child = Command::new(installed().join("node_modules/.bin/wrangler"))
            .args(command)
            .args([
                "--ip",
                "127.0.0.1",
                "--compatibility-date",
                "2026-01-01",
                "--inspector-port",
                "0",
                "--port",
                &port.to_string(),
            ])
            .envs([
                ("CI", "1"),
                ("DO_NOT_TRACK", "1"),
                ("WRANGLER_SEND_METRICS", "false"),
                ("WRANGLER_SEND_ERROR_REPORTS", "false"),
            ])
            .envs([
                ("CLOUDFLARE_CF_FETCH_ENABLED", "false"),
                ("WRANGLER_HIDE_BANNER", "true"),
            ])
            .env("HOME", project)
            .current_dir(project)
            .stdin(Stdio::null())
            .stderr(log.try_clone().unwrap())
            .stdout(log)
            .process_group(0)
            .spawn();
        Self(child.unwrap())
    }
}

impl Drop for Wrangler {
    fn drop(&mut self) {
        let _ = Command::new("sh")
            .args(["-c", &format!("kill -TERM -{}", self.0.id())])
            .status();
        let _ = self.0.wait();
    }
}

/// The status, and then where it leads, or which file it is with its headers.
fn outline(url: &Url, status: u16, headers: &HeaderMap, body: &[u8]) -> String {
    let header = |name: &str| {
        let values = headers
            .get_all(name)
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()));
        values.collect::<Vec<_>>().join(", ")
    };
    match status {
        200 => format!(
            "200 {} {:?}",
            String::from_utf8_lossy(body),
            COMPARED.map(header)
        ),
        300..400 => format!("{status} {}", url.join(&header("location")).unwrap()),
        _ => status.to_string(),
    }
}

async fn agrees_with_wrangler(host: &str, top_files: &[&str], assets: Option<Value>, seed: u64) {
    let project = tempfile::tempdir().unwrap();
    let folders = Folders {
        directory: project.path().join("dist"),
        checkout: project.path().into(),
        policy: None,
    };
    let paths = write_sites(&mut Rng::with_seed(seed), &folders.directory, top_files);
    let command: &[&str] = if assets.is_some() {
        &["dev"]
    } else {
        &["pages", "dev", "dist"]
    };
    if let Some(assets) = assets {
        std::fs::write(
            project.path().join("wrangler.json"),
            json!({ "name": "t", "assets": assets }).to_string(),
        )
        .unwrap();
    }
    let port = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let (_server, mount) = (
        Wrangler::start(project.path(), command, port),
        Url::parse(&format!("http://127.0.0.1:{port}/")).unwrap(),
    );
    let client = reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .build()
        .unwrap();
    for tries in 0.. {
        assert!(
            tries < 600,
            "{}",
            std::fs::read_to_string(project.path().join("serve.log")).unwrap()
        );
        if client.get(mount.clone()).send().await.is_ok() {
            break;
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }

    let directory = Directory::open(folders, named(host)).unwrap();
    let (mut differences, mut statuses) = (Vec::new(), BTreeMap::<u16, usize>::new());
    for url in paths.iter().map(|path| mount.join(path).unwrap()) {
        let answer = client.get(url.clone()).send().await.unwrap();
        let (status, headers) = (answer.status().as_u16(), answer.headers().clone());
        let theirs = outline(&url, status, &headers, &answer.bytes().await.unwrap());
        let ours = directory
            .answer(&mount, &Request::get(url.clone(), Read::Whole(1_000)), true)
            .unwrap()
            .unwrap();
        let ours = outline(&url, ours.head.status, &ours.head.headers, &ours.body);
        *statuses.entry(status).or_default() += 1;
        if ours != theirs {
            differences.push(format!(
                "{}\n  ours:   {ours}\n  theirs: {theirs}",
                url.path()
            ));
        }
    }
    assert!(statuses.len() >= 3 && statuses[&200] > 50, "{statuses:?}");
    let first = differences[..differences.len().min(8)].join("\n");
    assert!(
        differences.is_empty(),
        "{} paths differ in {}:\n{first}",
        differences.len(),
        project.keep().display()
    );
}

#[tokio::test]
#[ignore = "needs wrangler"]
async fn pages_answers_as_wrangler_does() {
    agrees_with_wrangler("cloudflare-pages", &["/index.html"], None, seed()).await;
    agrees_with_wrangler(
        "cloudflare-pages",
        &["/index.html", "/404.html"],
        None,
        seed() + 1,
    )
    .await;
}

#[tokio::test]
#[ignore = "needs wrangler"]
async fn workers_answers_as_wrangler_does() {
    let settings = [
        json!({ "directory": "dist" }),
        json!({ "directory": "dist", "html_handling": "force-trailing-slash", "not_found_handling": "404-page" }),
        json!({ "directory": "dist", "html_handling": "drop-trailing-slash", "not_found_handling": "single-page-application" }),
        json!({ "directory": "dist", "html_handling": "none" }),
    ];
    for (seed, assets) in (seed()..).zip(settings) {
        agrees_with_wrangler(
            "cloudflare-workers",
            &["/index.html", "/404.html"],
            Some(assets),
            seed,
        )
        .await;
    }
}

fn random_vercel_config(random: &mut Rng) -> Value {
    let mut source = || -> String {
        let parts = [
            "/a",
            "/a",
            "/d",
            "/:one",
            "/:rest*",
            "/:more+",
            "/:maybe?",
            "/(.*)",
            "/:id(\\d+)",
            "/((?!a).*)",
            "{/d}?",
            "/",
            ".html",
            "\\.md",
            ".:type",
            "/(a|d)",
            "/*",
            "-:tail",
        ];
        let chosen: String = (0..random.usize(1..4))
            .map(|_| pick(random, &parts))
            .collect();
        if chosen.starts_with(['/', '{']) {
            chosen
        } else {
            format!("/d{chosen}")
        }
    };
    let (redirect, headers) = (source(), [source(), source()]);
    let name = ["one", "rest*", "id"]
        .into_iter()
        .find(|name| redirect.matches(&format!(":{name}")).count() == 1);
    let header = |(number, source)| json!({ "source": source, "headers": [{ "key": "x-one", "value": format!("{number}") }] });
    let mut config = json!({
        "cleanUrls": random.bool(),
        "redirects": [{ "source": redirect, "destination": name.map_or("/to".into(), |name| format!("/to/:{name}")), "permanent": random.bool() }],
        "headers": headers.into_iter().enumerate().map(header).collect::<Vec<_>>(),
    });
    if random.bool() {
        config["trailingSlash"] = random.bool().into();
    }
    config
}

/// The routes that Vercel makes of each configuration. None for one that it refuses.
fn vercels_routes(configs: &[Value]) -> Vec<Option<Vec<Value>>> {
    let script = "console.error = () => {}; console.log(JSON.stringify(JSON.parse(fs.readFileSync(0)).map(config => \
        (({ routes, error }) => error ? null : routes)(require('@vercel/routing-utils').getTransformedRoutes(config)))))";
    let mut node = Command::new("node")
        .args(["-e", script])
        .current_dir(installed())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    node.stdin
        .take()
        .unwrap()
        .write_all(json!(configs).to_string().as_bytes())
        .unwrap();
    serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap()
}

/// The first redirect that matches, or else the last header.
fn outline_by_routes(routes: &[(fancy_regex::Regex, &Value)], path: &str) -> String {
    let mut header = "";
    for (regex, route) in routes {
        let Some(groups) = regex.captures(path).unwrap() else {
            continue;
        };
        if let Some(location) = route["headers"]["Location"].as_str() {
            let filled = (1..4).fold(location.to_owned(), |to, number| {
                to.replace(
                    &format!("${number}"),
                    groups.get(number).map_or("", |group| group.as_str()),
                )
            });
            // With both settings on, `/index` is sent to `//`, which is no address.
            return format!(
                "{} {}",
                route["status"],
                if filled == "//" { "/" } else { &filled }
            );
        }
        match route["headers"]["x-one"].as_str() {
            Some(value) => header = value,
            None => break,
        }
    }
    format!("200 {header}")
}

#[test]
#[ignore = "needs @vercel/routing-utils"]
fn vercel_matches_as_its_routing_utils_do() {
    let mut random = Rng::with_seed(seed());
    let configs: Vec<Value> = (0..400)
        .map(|_| random_vercel_config(&mut random))
        .collect();
    let starts = ["", "/a", "/d", "/A", "/7", "/a/d", "/d/7", "/a/d/a", "/a-b"];
    let endings = [
        "",
        "/",
        ".html",
        ".html/",
        ".md",
        "/index",
        "/index.html",
        "/v1.2",
        "/v1.2/",
    ];
    let paths: Vec<String> = starts
        .iter()
        .flat_map(|start| endings.map(|ending| format!("{start}{ending}")))
        .filter(|path| path.starts_with('/'))
        .collect();
    let mut accepted = 0;
    for (config, routes) in configs.iter().zip(vercels_routes(&configs)) {
        let planned = |name: &str| (name == "vercel.json").then(|| Some(config.to_string()));
        let hosting = Hosting::open(named("vercel"), &Folders::default(), &planned).unwrap();
        assert_eq!(hosting.remarks.is_empty(), routes.is_some(), "{config}");
        let Some(routes) = routes else { continue };
        accepted += 1;
        let compiled: Vec<_> = routes
            .iter()
            .map(|route| {
                (
                    fancy_regex::Regex::new(route["src"].as_str().unwrap()).unwrap(),
                    route,
                )
            })
            .collect();
        for path in &paths {
            let asked = Asked {
                origin: None,
                path,
                accept: "*/*",
            };
            let ours = match hosting.server.route(&asked, &|_| true) {
                Route::Redirect(to, status) | Route::Respell(to, status) => {
                    format!("{status} {to}")
                }
                _ => format!(
                    "200 {}",
                    hosting
                        .server
                        .headers(&asked, path)
                        .get("x-one")
                        .map_or("", |value| value.to_str().unwrap())
                ),
            };
            assert_eq!(
                ours,
                outline_by_routes(&compiled, path),
                "{path} under {config}"
            );
        }
    }
    assert!(accepted > 200, "{accepted}");
}
