//! `checks`, `explain`, `schema` and `completions`: the product describing itself, from its own tables.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::CommandFactory;

use super::{Cli, console};
use crate::checks::{self, CHECKS, Check, Fault};
use crate::policy::Policy;
use crate::report::json;
use crate::report::stored::Report;
use crate::util::files;
use crate::util::text::{nearest, quote};

const REFERENCE_OPENING: &str = "# Checks

To learn what a finding means and how to mend it, look up its check here, or ask for it:

```sh
readygate explain page/h1
```

`readygate checks --markdown docs/checks.md` writes this page.

| Outcome | Meaning |
|---|---|
| `pass`, `warn`, `fail` | A verdict on what was seen |
| `unknown` | Tried, and could not be measured: a time-out, a challenge, a limit |
| `info` | Nothing to judge: a measurement, or an optional thing that is absent |
| `skip` | Cannot be judged on this kind of target or with these flags |

Each fault has a kind:

| Kind | Meaning | Against a baseline |
|---|---|---|
| broken | It points at nothing, cannot be parsed, or contradicts the page or the policy | Blocks when it is new, on any page |
| missing | Something useful is absent | Blocks only where the baseline had it |
| lost | Found by comparing | Blocks |
| advice | An agent can still do its job | Shown when it is new, and does not block |


A check's standing says what it rests on: a `standard`, a `draft`, a `convention`, the method's three `levels`, or a
`heuristic`. A heuristic check never fails, and gates only when `require` names it exactly.
[Scoring](scoring.md) says how points and levels add up.
";

#[derive(clap::Args)]
pub struct ChecksArgs {
    /// Write the list as JSON; - is standard output
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    json: Option<PathBuf>,
    /// Write the reference page; - is standard output
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    markdown: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum SchemaOf {
    Policy,
    Report,
}

/// What the check counts towards.
fn weight(check: &Check) -> Option<String> {
    let points = check
        .points
        .map(|points| format!("{points} points"))
        .or(check.bonus.map(|bonus| format!("bonus {bonus}")));
    points.or(check.level.map(|level| format!("level {level}")))
}

fn standing_and_weight(check: &Check) -> String {
    format!(
        "{}{}",
        check.standing.in_words(),
        weight(check)
            .map(|weight| format!(", {weight}"))
            .unwrap_or_default()
    )
}

fn reference() -> String {
    REFERENCE_OPENING.to_owned() + &CHECKS.iter().map(reference_entry).collect::<String>()
}

fn reference_entry(check: &Check) -> String {
    let Check {
        id,
        title,
        why,
        bad,
        good,
        clause,
        outcomes,
        citation,
        ..
    } = check;
    let mut text = format!(
        "\n## {id}\n\n**{title}** ({}). {why}\n\n- Bad: {bad}\n- Good: {good}\n- Rule: {clause} {outcomes}\n- Source: {citation}\n",
        standing_and_weight(check)
    );
    if !check.faults.is_empty() {
        text += "\n| Fault | Kind | What is wrong | Fix |\n|---|---|---|---|\n";
    }
    for Fault {
        code,
        kind,
        sentence,
        fix,
        ..
    } in check.faults
    {
        text += &format!("| `{code}` | {kind} | {sentence} | {fix} |\n");
    }
    text
}

pub fn checks(args: &ChecksArgs) -> Result<u8> {
    let row = |check: &Check| {
        format!(
            "{:29}{:11}{:10}{}\n",
            check.id,
            check.standing.in_words(),
            weight(check).unwrap_or_default(),
            check.title
        )
    };
    let (file, text) = match (&args.json, &args.markdown) {
        (Some(file), _) => (Some(file), json::render(&CHECKS)?),
        (_, Some(file)) => (Some(file), reference()),
        _ => (None, CHECKS.iter().map(row).collect()),
    };
    file.filter(|file| file.as_os_str() != "-")
        .map_or_else(|| console::print(&text), |file| files::write(file, &text))
        .map(|()| 0)
}

/// `name` is a check's id, with or without one of its faults after a colon.
pub fn explain(name: &str) -> Result<u8> {
    let id = name.split(':').next().unwrap_or_default();
    let Some(check) = checks::find(id) else {
        let closest = nearest(id, CHECKS.iter().map(|check| check.id)).unwrap_or_default();
        bail!(
            "there is no check {}; did you mean `{closest}`? `readygate checks` lists them all",
            quote(id)
        );
    };
    let Check {
        title,
        why,
        bad,
        good,
        clause,
        outcomes,
        remediation,
        citation,
        ..
    } = check;
    let mut text = format!(
        "{id}: {title} ({})\n\nWhy an agent cares: {why}\n  Bad:  {bad}\n  Good: {good}\n",
        standing_and_weight(check)
    );
    text += &format!("\n{clause}\n{outcomes}\nTo meet it: {remediation}\n");
    for Fault {
        code,
        kind,
        sentence,
        effect,
        fix,
        ..
    } in check.faults
    {
        text += &format!("\n{id}:{code} ({kind}): {sentence}\n  {effect}\n  Fix: {fix}\n");
    }
    console::print(&format!("{text}\nSource: {citation}\n")).map(|()| 0)
}

pub fn schema(format: SchemaOf) -> Result<u8> {
    let schema = match format {
        SchemaOf::Policy => Policy::schema(),
        SchemaOf::Report => schemars::schema_for!(Report),
    };
    console::print(&json::render(&schema)?).map(|()| 0)
}

pub fn completions(shell: clap_complete::Shell) -> Result<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "readygate", &mut script);
    console::print(&String::from_utf8_lossy(&script)).map(|()| 0)
}
