//! One site, compared again and again through delays, resets, 5xx and 429 on both sides.
//!
//! For a long soak: `READYGATE_SOAK_RUNS=200 cargo test soak`.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use crate::support::{Project, Reply, Run, Site};

const USUAL_RUNS: u64 = 10;
const RUNS_AT_ONCE: usize = 5;
const PAGES: usize = 20;
const ONE_IN: usize = 50;

static FAULTS: AtomicUsize = AtomicUsize::new(0);

/// Twenty pages with mirrors, beside all that a healthy site has.
fn site() -> Site {
    (0..PAGES).fold(Site::healthy().add_many("/p", PAGES), |site, number| {
        let text = "This page tells what the plant shop sells, and how it delivers. ".repeat(6);
        let mirror = Reply::new(
            "text/markdown; charset=utf-8",
            format!("# About /p{number}\n\n{text}\n"),
        );
        site.set(&format!("/p{number}.md"), mirror)
    })
}

fn losses() -> [Site; 5] {
    [
        site().remove("/p3"),
        site().remove("/p7.md"),
        site().remove("/llms.txt"),
        site().in_head("/p11", r#"<meta name="robots" content="noindex">"#),
        site().set("/p15", Reply::status(500)),
    ]
}

/// What befalls a request depends on the seed, its path and how often that was asked for, and not on timing.
fn flaky(site: Site, seed: u64) -> Site {
    let asked = Mutex::new(HashMap::<String, u64>::new());
    site.hook(move |request, reply| {
        let is_made_up = request.path.starts_with("/readygate-");
        let path = if is_made_up { "" } else { &request.path };
        let times = *asked
            .lock()
            .unwrap()
            .entry(path.into())
            .and_modify(|times| *times += 1)
            .or_default();
        let mixed = path
            .bytes()
            .map(u64::from)
            .chain([times])
            .fold(seed, |mixed, next| {
                fastrand::Rng::with_seed(mixed ^ next).u64(..)
            });
        let mut random = fastrand::Rng::with_seed(mixed);
        let delay = if random.usize(..ONE_IN) == 0 { 300 } else { 10 };
        std::thread::sleep(Duration::from_millis(random.u64(..delay)));
        if random.usize(..ONE_IN) > 0 {
            return reply;
        }
        FAULTS.fetch_add(1, SeqCst);
        any_fault(&mut random)
    })
}

fn any_fault(random: &mut fastrand::Rng) -> Reply {
    match random.usize(..6) {
        0 => Reply::reset(),
        1 => Reply::raw(|stream| {
            write!(
                stream,
                "HTTP/1.1 200 OK\r\ncontent-type: text/html\r\ncontent-length: 900\r\n\r\n<main>"
            )
        }),
        2 => Reply::status(429),
        3 => Reply::status(429).with("retry-after", "1"),
        4 => Reply::status(500),
        _ => Reply::status(random.choice([408, 502, 503, 504, 520, 522]).unwrap()),
    }
}

fn compare(before: Site, now: Site) -> Run {
    let baseline = before.serve();
    Project::new().scan(&now.serve(), &format!("--baseline {}", baseline.origin))
}

#[test]
fn passing_faults_give_no_false_red_and_no_false_green() {
    let runs =
        std::env::var("READYGATE_SOAK_RUNS").map_or(USUAL_RUNS, |runs| runs.parse().unwrap());
    let planted = losses().map(|loss| (compare(site(), loss.clone()).exits(1).blocked(), loss));
    let (next, inconclusive) = (AtomicU64::new(0), AtomicU64::new(0));
    let play = |seed: u64| {
        let (blocked, loss) = &planted[seed as usize % planted.len()];
        for (turn, now, code, blocked) in [(0, site(), 0, &vec![]), (2, loss.clone(), 1, blocked)] {
            let run = compare(
                flaky(site(), 4 * seed + turn),
                flaky(now, 4 * seed + turn + 1),
            );
            if run.code == 3 {
                inconclusive.fetch_add(1, SeqCst);
            } else {
                assert_eq!(
                    (run.code, &run.blocked()),
                    (code, blocked),
                    "seed {seed}: {}",
                    run.text()
                );
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..RUNS_AT_ONCE {
            scope.spawn(|| {
                std::iter::repeat_with(|| next.fetch_add(1, SeqCst))
                    .take_while(|seed| *seed < runs)
                    .for_each(play)
            });
        }
    });
    let (inconclusive, faults) = (inconclusive.into_inner(), FAULTS.load(SeqCst));
    let summary = format!(
        "{runs} runs with no loss and {runs} with one, through {faults} faults: {inconclusive} inconclusive\n"
    );
    std::io::Write::write_all(&mut std::io::stderr(), summary.as_bytes()).unwrap();
    assert!(
        faults as u64 >= runs && inconclusive * 100 <= 2 * runs,
        "{summary}"
    );
}
