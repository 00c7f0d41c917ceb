//! Times readygate on generated sites, beside curl, hyperlink, afdocs and lychee: `cargo bench --bench speed`.
//!
//! Words after `--` choose among its parts, which `main` names. It needs nginx, curl and GNU time. The others are
//! measured if they are on the PATH.

mod directories;
mod explaining;
mod hosts;
mod measure;
mod served;
mod site;

use std::io::Write;

use anyhow::Result;

type Part = fn() -> Result<()>;

fn main() -> Result<()> {
    let parts: [(&str, Part); 16] = [
        ("hyperlink", directories::beside_hyperlink),
        ("served", served::beside_curl),
        ("requests", served::requests),
        ("round-trips", served::round_trips),
        ("change", || directories::one_change(2_000)),
        ("navigation", || directories::navigation(20_000, 300)),
        ("long", directories::long_pages),
        ("saved", || directories::saved(10_000)),
        ("since", || explaining::since(1_000, 50_000)),
        ("versions", || directories::versions(200, 10)),
        ("aligning", || directories::aligning(100_000)),
        ("directory", || directories::directory(100_000)),
        ("regressions", || directories::regressions(20_000)),
        ("moves", || directories::moves(20_000)),
        ("rules", || hosts::rules(20_000)),
        ("fix", || hosts::fixing(10_000)),
    ];
    let chosen: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    writeln!(
        std::io::stdout(),
        "| Run | Time | Peak memory | |\n|---|---|---|---|"
    )?;
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|word| word == name);
    parts
        .into_iter()
        .filter(|(name, _)| is_chosen(name))
        .try_for_each(|(_, part)| part())
}
