//! The files and fields that say how a site is served and crawled.

use super::base;
use crate::hosts::{Asked, Folders, HOSTS, Hosting, Route};
use crate::parse::cache_control::CacheControl;
use crate::parse::media_type::MediaType;
use crate::parse::{link_header, signals};
use crate::util::encoding;
use crate::web::robots_rules::{AgentRules, Rule, normalise};

pub fn robots(bytes: &[u8]) {
    let file = crate::parse::robots::parse(bytes, bytes.len().is_multiple_of(2));
    let rules = AgentRules::new(&file.groups, "GPTBot");
    assert!(rules.allows("/robots.txt"));
    for rule in rules.rules().iter().take(20) {
        assert!(rule.pattern.is_ascii() && (1..=bytes.len()).contains(&(rule.line as usize)));
        // The order of the lines decides nothing, and a longer `Allow` for the very path opens it.
        let (path, mut changed) = (rule.example_path(), rules.rules().to_vec());
        changed.reverse();
        assert_eq!(
            AgentRules::of(changed.clone()).allows(&path),
            rules.allows(&path)
        );
        let longest = rules
            .rules()
            .iter()
            .map(|rule| rule.pattern.len())
            .max()
            .unwrap();
        changed.push(Rule {
            allow: true,
            pattern: "*".repeat(longest),
            line: 0,
        });
        assert!(AgentRules::of(changed.clone()).allows(&path));
    }
    assert!(normalise(bytes).bytes().all(|byte| byte.is_ascii_graphic()));
}

pub fn sitemap(bytes: &[u8]) {
    assert!(
        crate::parse::sitemap::parse(bytes)
            .iter()
            .flat_map(|sitemap| &sitemap.urls)
            .all(|url| !url.is_empty() && url.trim() == url)
    );
}

pub fn headers(bytes: &[u8]) {
    let field = String::from_utf8_lossy(bytes);
    assert!(
        link_header::parse([&*field], &base())
            .links
            .iter()
            .all(|link| !link.rel.is_empty() && link.param("rel").is_none())
    );
    let policy = CacheControl::parse([&*field]);
    assert!(policy.storable(true) || policy.freshness(true) == Some(0));
    assert!(policy.contradiction().is_none() || policy.declares_policy());
    let mut usages: Vec<&str> = signals::parse(&field)
        .into_iter()
        .map(|(usage, _)| usage)
        .collect();
    usages.sort_unstable();
    assert!(usages.windows(2).all(|pair| pair[0] != pair[1]));
    let essence = MediaType::parse(&field).essence;
    assert_eq!(
        MediaType::parse(&format!("{essence}; charset=utf-8")).essence,
        essence
    );
}

pub fn host_rules(bytes: &[u8]) {
    let Ok(text) = encoding::decode_exactly(bytes) else {
        return;
    };
    assert!(!text.contains(['\r', '\0']));
    let nowhere = Folders {
        directory: "/nonexistent/dist".into(),
        checkout: "/nonexistent".into(),
        policy: None,
    };
    let planned = |name: &str| {
        [
            "_headers",
            "_redirects",
            "netlify.toml",
            "vercel.json",
            "wrangler.json",
        ]
        .contains(&name)
        .then(|| Some(text.clone()))
    };
    let as_lines = |name: &str| planned(name).filter(|_| name.starts_with('_'));
    let has = |file: &str| ["/index.html", "/a.html", "/a/b.md"].contains(&file);
    for host in HOSTS.into_iter().map(Some).chain([None]) {
        // Only TOML and JSON can be refused whole.
        let hosting = Hosting::open(host, &nowhere, &planned)
            .or_else(|_| Hosting::open(host, &nowhere, &as_lines))
            .unwrap();
        for path in ["/", "/a", "/a/", "/a/b.md", "/%C3%A9"] {
            let asked = Asked {
                origin: Some("https://example.com"),
                path,
                accept: "*/*",
            };
            match hosting.server.route(&asked, &has) {
                Route::File(file, _) => {
                    assert!(has(&file));
                    hosting.server.headers(&asked, &file);
                }
                Route::Respell(to, _) => assert!(to.starts_with('/')),
                _ => {}
            }
        }
    }
}
