//! Seeded property tests: the shared invariants on mutated samples, and the parsers against simple models.

use fastrand::Rng;

use super::base;
use crate::parse::html::Document;
use crate::parse::{link_header, prices};
use crate::web::robots_rules::{AgentRules, Rule};

const ROUNDS: usize = 1_500;
const SPLICES: &[&str] = &[
    "\0", "\n", "\r", "\"", "'", "`", "``", "\\", "<", ">", "]]>", "<!--", "##[", "::", "@", "%",
    "*", "$", "{", "}", "“", "”", "é", "料", "\u{FEFF}", "\u{1b}", " ", "&", ",",
];

fn mutated(random: &mut Rng, sample: &[u8]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..random.usize(1..8) {
        let start = random.usize(..=bytes.len());
        let end = (start + random.usize(..12)).min(bytes.len());
        let insert = match random.u8(..4) {
            0 => vec![random.u8(..)],
            1 => bytes[start..end].repeat(random.usize(..4)),
            _ => SPLICES[random.usize(..SPLICES.len())].into(),
        };
        bytes.splice(start..if random.bool() { start } else { end }, insert);
    }
    bytes
}

macro_rules! holds_on_mutated_seeds {
    ($($target:ident),+) => {$(
        #[test]
        fn $target() {
            let mut random = Rng::with_seed(1);
            let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/seeds/", stringify!($target));
            let mut seeds: Vec<Vec<u8>> = std::fs::read_dir(folder).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect();
            seeds.sort();
            seeds.iter().for_each(|seed| super::$target(seed));
            (0..ROUNDS).for_each(|round| super::$target(&mutated(&mut random, &seeds[round % seeds.len()])));
        }
    )+};
}

holds_on_mutated_seeds!(
    robots,
    html,
    sitemap,
    headers,
    host_rules,
    descriptions,
    markdown,
    policy,
    escapers,
    mirror,
    head,
    schemas,
    mcp,
    report,
    stored_text,
    lists,
    redaction
);

fn word(random: &mut Rng, alphabet: &str, longest: usize) -> String {
    let letters: Vec<char> = alphabet.chars().collect();
    (0..random.usize(..=longest))
        .map(|_| letters[random.usize(..letters.len())])
        .collect()
}

#[test]
fn a_robots_pattern_matches_as_its_regular_expression_does() {
    let mut random = Rng::with_seed(2);
    for _ in 0..500 {
        let pattern = format!(
            "/{}{}",
            word(&mut random, "ab/*", 6),
            word(&mut random, "$", 1)
        );
        let model = regex::Regex::new(&format!("^{}", pattern.replace('*', ".*"))).unwrap();
        let rules = AgentRules::of(vec![Rule {
            allow: false,
            pattern: pattern.clone(),
            line: 1,
        }]);
        for path in (0..20).map(|_| format!("/{}", word(&mut random, "ab/", 7))) {
            assert_eq!(
                rules.allows(&path),
                !model.is_match(&path),
                "{pattern} on {path}"
            );
        }
    }
}

#[test]
fn links_that_are_written_are_read_back() {
    let mut random = Rng::with_seed(3);
    for _ in 0..500 {
        let links: Vec<(String, String)> = (0..3)
            .map(|_| {
                (
                    format!("/x{}", word(&mut random, "a,;=", 4)),
                    word(&mut random, "a ,;<>\"\\=", 8),
                )
            })
            .collect();
        let written = links.iter().map(|(path, title)| {
            format!(
                "<{path}>; title=\"{}\"; rel=next",
                title.replace('\\', "\\\\").replace('"', "\\\"")
            )
        });
        let read =
            link_header::parse([written.collect::<Vec<_>>().join(", ").as_str()], &base()).links;
        assert_eq!(
            read.iter()
                .map(|link| (
                    link.target.path().to_owned(),
                    link.param("title").unwrap().to_owned()
                ))
                .collect::<Vec<_>>(),
            links
        );
    }
}

#[test]
fn a_page_gives_the_same_facts_in_any_encoding_and_line_ending() {
    let mut random = Rng::with_seed(4);
    for _ in 0..300 {
        let page = format!(
            "<title>t</title>\n<main>\n<h1>x{}</h1>\n<p>{}</p></main>",
            word(&mut random, "aé料 ", 9),
            word(&mut random, "bü金 \n", 60)
        );
        let facts = |bytes: &[u8]| {
            Some(Document::parse(bytes, None)).map(|page| {
                (
                    page.content,
                    page.headings[0].text.clone(),
                    page.headings[0].line,
                )
            })
        };
        let utf16: Vec<u8> = format!("\u{FEFF}{}", page.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect();
        assert_eq!(facts(&utf16), facts(page.as_bytes()), "{page}");
    }
}

#[test]
fn a_price_is_found_however_its_locale_groups_it() {
    let mut random = Rng::with_seed(5);
    for _ in 0..500 {
        let (thousands, units, cents) =
            (random.u32(1..999), random.u32(..1_000), random.u32(1..100));
        let (group, point) =
            [(",", "."), (".", ","), ("\u{a0}", ","), ("’", ".")][random.usize(..4)];
        let (shown, value) = (
            format!("{thousands}{group}{units:03}{point}{cents:02} €"),
            f64::from(thousands * 1_000 + units) + f64::from(cents) / 100.0,
        );
        assert!(
            prices::Shown::read(&shown).includes(value)
                && !prices::Shown::read(&shown).includes(value + 1.0),
            "{shown}"
        );
    }
}
