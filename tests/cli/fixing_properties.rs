//! On seeded random sites, `fix` only adds, invents nothing, makes nothing worse, and is done after one run.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value;

use crate::support::Project;
use crate::support::plain::AT_EXAMPLE;

const HOSTS: [&str; 6] = [
    "",
    "--host netlify",
    "--host cloudflare-pages",
    "--host cloudflare-workers",
    "--host vercel",
    "--host github-pages",
];
const FILES: [&str; 8] = [
    "a.html",
    "b/index.html",
    "b/c.html",
    "b/d/index.html",
    "de/index.html",
    "de/e/index.html",
    "é f.html",
    "a-1.0/index.html",
];
/// All that `fix` writes in words of its own.
const OWN_WORDS: &str = "Pages Optional Full text The pages in one file Source https example com md txt llms full html index C3 A9 20f";

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn words(random: &mut Rng, count: usize) -> String {
    let mut word = || {
        (0..random.usize(3..9))
            .map(|_| random.lowercase())
            .collect::<String>()
    };
    (0..count).map(|_| word()).collect::<Vec<_>>().join(" ")
}

fn page(random: &mut Rng, links: &str) -> Vec<u8> {
    let [title, heading, description, text, cell] =
        [2, 2, 6, 25, 2].map(|count| words(random, count));
    let description = format!("<meta name=description content='{description}'>");
    let extras = [
        &*description,
        "",
        "<script>'</head>'</script>",
        "<meta name=robots content=noindex>",
        "<link rel=alternate type=text/markdown href=/gone.md>",
        "<script type=application/ld+json>{oops</script>",
    ];
    let extra = pick(random, &extras);
    let table = format!(
        "<table><tr><th>{cell}<th>{cell}<tr><td>{cell}<td>$1{}.50</table>",
        random.u8(..)
    );
    let block = pick(
        random,
        &[
            &table,
            "<pre><code>a ``` b\n&lt;c&gt;</code></pre>",
            "<ul><li>1. *café*<li><a href=/dead>dead</a></ul>",
            "",
        ],
    );
    let (is_latin, is_bare) = (random.u8(..5) == 0, random.bool());
    let charset = if is_latin { "windows-1252" } else { "utf-8" };
    let (opening, closing) = if is_bare {
        ("", "")
    } else {
        ("<html lang=en><HEAD>\n", "</head><body>")
    };
    let html = format!(
        "<!doctype html>{opening}<meta charset={charset}>\n<title>{title} é</title>{extra}{closing}<main><h1>{heading}</h1>\n<p>{text}</p>{block}{links}</main>"
    );
    let html = html.replace('\n', pick(random, &["\n", "\r\n", ""]));
    match is_latin {
        true => encoding_rs::WINDOWS_1252.encode(&html).0.into_owned(),
        false => format!("{}{html}", pick(random, &["", "", "\u{FEFF}"])).into_bytes(),
    }
}

fn write_site(random: &mut Rng, project: &Project) {
    let files: Vec<&str> = FILES.into_iter().filter(|_| random.bool()).collect();
    let link = |file: &&str| {
        format!(
            "<a href=\"/{}\">{file}</a> ",
            file.trim_end_matches("index.html").replace('é', "%C3%A9")
        )
    };
    project.write(
        "dist/index.html",
        page(random, &files.iter().map(link).collect::<String>()),
    );
    files
        .iter()
        .for_each(|file| project.write(&format!("dist/{file}"), page(random, "")));
    for (name, texts) in [
        (
            "robots.txt",
            &[
                "User-agent: *\r\nDisallow: /b/",
                "\u{FEFF}Sitemap: https://example.com/sitemap.xml\n",
                "User-agent: GPTBot",
            ][..],
        ),
        (
            "_headers",
            &["/\n  X-One: 1", "/*\n  Link: </a.css>; rel=preload\n"],
        ),
        (
            "sitemap.xml",
            &[
                "<urlset xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\"></urlset>",
                "not XML",
            ],
        ),
        ("llms.txt", &["# Ours\n\n- [A](/a.md)\n"]),
        (
            "a.md",
            &["# Another page\n\nIt has other words altogether, and is no mirror of any page.\n"],
        ),
        ("404.html", &["<h1>Not found</h1>"]),
    ] {
        if random.u8(..3) == 0 {
            project.write(&format!("dist/{name}"), pick(random, texts));
        }
    }
}

/// What is between the bytes that the two start and end with, if that is all the difference.
fn inserted<'a>(old: &[u8], new: &'a [u8]) -> Option<&'a [u8]> {
    let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    new.ends_with(&old[start..])
        .then(|| new.get(start..new.len() - (old.len() - start)))?
}

fn assert_only_adds(old: &BTreeMap<String, Vec<u8>>, new: &BTreeMap<String, Vec<u8>>) {
    for (name, bytes) in old {
        let added = String::from_utf8_lossy(
            inserted(bytes, &new[name]).unwrap_or_else(|| panic!("{name} is changed")),
        );
        assert!(
            added.is_empty()
                || name.ends_with(".html")
                || ["robots.txt", "_headers"].contains(&&**name),
            "{name}"
        );
        assert!(!added.contains("Disallow") && !added.contains("Content-Signal"));
    }
}

fn assert_invents_nothing(old: &BTreeMap<String, Vec<u8>>, new: &BTreeMap<String, Vec<u8>>) {
    let stated: String = old
        .iter()
        .map(|(name, bytes)| format!("{name} {} ", encoding_rs::WINDOWS_1252.decode(bytes).0))
        .collect();
    let stated = format!("{stated} {} {OWN_WORDS}", stated.replace("Ã©", "é"));
    let assert_stated = |text: &str| {
        let unstated = text
            .split(|c: char| !c.is_alphanumeric())
            .find(|word| !stated.contains(word));
        assert_eq!(unstated, None, "{text}");
    };
    for (name, bytes) in new
        .iter()
        .filter(|(name, bytes)| old.get(*name) != Some(bytes))
    {
        let text = String::from_utf8_lossy(bytes);
        if name.ends_with(".md") || name.starts_with("llms") {
            assert_stated(&text);
        }
        assert!(!text.contains("lastmod"));
        let block = text
            .split_once("<script type=\"application/ld+json\">")
            .and_then(|(_, rest)| rest.split_once("</script>"));
        let node: BTreeMap<String, Value> = block
            .map(|(json, _)| serde_json::from_str(json).unwrap())
            .unwrap_or_default();
        for (property, value) in node
            .iter()
            .filter(|(property, _)| !property.starts_with('@'))
        {
            assert!(["name", "url", "description", "inLanguage"].contains(&&**property));
            assert_stated(value.as_str().unwrap());
        }
    }
}

#[test]
fn fix_keeps_its_promises_on_random_sites() {
    let seeds = std::env::var("SEEDS").map_or(24, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let (mut random, project) = (Rng::with_seed(seed), Project::new());
        let flags = format!("{AT_EXAMPLE} {}", HOSTS[seed as usize % HOSTS.len()]);
        write_site(&mut random, &project);
        project.shell("cp -r dist old").exits(0);
        let _names_the_seed = Seed(seed);
        project.fix(&flags);
        let (old, new) = (project.files("old"), project.files("dist"));
        assert!(new.len() > old.len());
        assert_only_adds(&old, &new);
        assert_invents_nothing(&old, &new);
        let fixed = project.scan_at("dist", &format!("{flags} --baseline old"));
        assert!(fixed.exits(0).score() >= project.scan_at("old", &flags).score());
    }
}

struct Seed(u64);

impl Drop for Seed {
    #[expect(clippy::print_stderr)]
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The seed is {}.", self.0);
        }
    }
}
