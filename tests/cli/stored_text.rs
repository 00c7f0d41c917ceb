//! The text that a report holds: as good as a live baseline, safe to open, and free of secrets.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::Value;

use crate::support::guide::*;
use crate::support::{Project, Site, assert_has, assert_lacks, prose};

fn random_block(random: &mut fastrand::Rng) -> Stretch {
    let seed = random.u32(..).to_string();
    match random.u8(..8) {
        0 => heading(&format!("Part {}", random.u8(..9))),
        1 => code(&format!("grow {seed}\n  --fast")),
        2 => table(),
        _ => paragraph(&prose(&seed, random.usize(1..3))),
    }
}

#[test]
fn a_report_a_directory_and_a_url_give_the_same_verdict_and_the_same_diffs() {
    let mut verdicts = std::collections::BTreeSet::new();
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut blocks: Vec<Stretch> = (0..[12, 700][seed as usize % 2])
            .map(|_| random_block(&mut random))
            .collect();
        let site = |blocks: &[Stretch]| {
            Site::guide().with_guide(&joined(blocks.iter().map(|block| Stretch {
                html: block.html.clone(),
                markdown: block.markdown.clone(),
            })))
        };
        let before = site(&blocks);
        blocks.push(paragraph("A last word."));
        for _ in 0..2 {
            let (place, other) = (random.usize(..blocks.len()), random.usize(..blocks.len()));
            match random.u8(..6) {
                0 => blocks[place].html = "<div id=app></div>".into(),
                1 => blocks[place].markdown.clear(),
                2 => blocks.swap(place, other),
                3 => drop(blocks.remove(place)),
                _ => blocks[place] = random_block(&mut random),
            }
        }
        let project = Project::with_policy("[site]\nproduction_url = 'https://example.com'");
        project
            .build("old", &before)
            .build("new", &site(&blocks))
            .run("scan old --json base.json");
        let server = before.naming("https://example.com").serve();
        let result = |baseline: &str| {
            let run = project.scan_at("new", &format!("--baseline {baseline}"));
            (
                run.code,
                run.blocked(),
                run.target()["comparison"]["readings"].clone(),
            )
        };
        let saved = result("base.json");
        assert!(saved.2[0]["lines"].is_array(), "{seed}");
        assert_eq!(result("old"), saved, "{seed}");
        assert_eq!(result(&server.origin), saved, "{seed}");
        verdicts.insert(saved.0);
    }
    assert_eq!(Vec::from_iter(verdicts), [0, 1]);
}

#[test]
fn view_shows_what_went_since_a_report() {
    let project = Project::new();
    let now = Site::guide()
        .cut_from_both(&paragraph(TERMS))
        .in_main("/docs", "<p>One more thing.</p>");
    project
        .build("old", &Site::guide())
        .build("new", &now)
        .run("scan old --json base.json");
    let diff = |page: &str| {
        project
            .run(&format!("view new {page} --baseline base.json"))
            .exits(0)
            .stdout
            .clone()
    };
    assert_has(diff(GUIDE), &format!("\n-{TERMS}\n"));
    assert_has(diff("/docs"), "\n+One more thing.\n");
    assert_eq!(diff("/guide/soil"), "");
}

#[test]
fn damaged_cut_or_inflating_text_is_refused_before_any_request() {
    let (project, server) = (Project::new(), Site::guide().serve());
    project
        .build("old", &Site::guide())
        .run("scan old --json good.json");
    let report = project.json("good.json");
    let frame = BASE64
        .decode(
            report["targets"][0]["pages"][1]["content"]
                .as_str()
                .unwrap(),
        )
        .unwrap();
    let mut flipped = frame.clone();
    flipped[frame.len() - 8] ^= 1;
    // A frame's header: the magic number, a descriptor, and a size of 1 TiB.
    let bomb = [&frame[..4], &[0xE0], &(1_u64 << 40).to_le_bytes()[..]].concat();
    for (content, cause) in [
        (BASE64.encode(flipped).into(), "cannot be read"),
        (
            BASE64.encode(&frame[..frame.len() / 2]).into(),
            "cannot be read",
        ),
        (
            BASE64.encode(bomb).into(),
            "inflates past the limit of 128 MiB",
        ),
        ("not base64!".into(), "not Base64"),
        (Value::Null, "is missing"),
    ] {
        let mut damaged = report.clone();
        damaged["targets"][0]["pages"][1]["content"] = content;
        project.write("base.json", damaged.to_string());
        project
            .scan(&server, "--baseline base.json")
            .exits(2)
            .prints(cause)
            .prints("save it again");
    }
    assert!(server.requests().is_empty());
}

/// All that a report's pages hold, inflated.
fn inflated(report: &Value) -> String {
    let pages = report["targets"][0]["pages"].as_array().unwrap();
    let frames = pages
        .iter()
        .filter_map(|page| BASE64.decode(page["content"].as_str()?).ok());
    frames
        .map(|frame| String::from_utf8_lossy(&zstd::decode_all(&frame[..]).unwrap()).into_owned())
        .collect()
}

#[test]
fn with_credentials_only_fingerprints_are_stored_and_they_still_show_a_loss() {
    let (project, old) = (
        Project::new().env("TOKEN", "s3cr3t-value"),
        Site::guide().serve(),
    );
    let flags = "--header-env x-token=TOKEN";
    assert_has(inflated(&project.scan(&old, "").report), "greenhouse");
    let stored = project.scan(&old, flags).report;
    for text in ["greenhouse", "Install", "trial"] {
        assert_lacks(inflated(&stored) + &stored.to_string(), text);
    }
    project.write("base.json", stored.to_string());
    let against =
        |site: Site| project.scan(&site.serve(), &format!("{flags} --baseline base.json"));
    against(Site::guide())
        .exits(0)
        .prints("holds only fingerprints");
    assert_eq!(
        against(Site::guide().cut_from_mirror(&table())).causes(),
        ["content/parity:blocks-lost"]
    );
    assert_eq!(
        against(Site::guide().edit(GUIDE, &table().html, "<div id=app></div>")).causes(),
        ["crawl/content:hollowed"]
    );
}

#[test]
fn a_secret_that_a_public_page_echoes_is_redacted_in_its_stored_text() {
    let site = Site::guide().in_main("/docs", "<p>Your key is s3cr3t-value today.</p>");
    let (project, old, new) = (
        Project::new().env("TOKEN", "s3cr3t-value"),
        Site::guide().serve(),
        site.serve(),
    );
    let run = project.scan(
        &new,
        &format!(
            "--baseline {} --baseline-header-env x-token=TOKEN",
            old.origin
        ),
    );
    assert_has(inflated(&run.report), "Your key is REDACTED today.");
}
