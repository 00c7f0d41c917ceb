//! `readygate report`.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::outputs::Outputs;
use crate::report::{Report, Shard, stored};
use crate::util::text::quote;

#[derive(clap::Args)]
pub struct Args {
    /// Files that `--json` wrote: the shards of a fleet, or the sites of a monorepo
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(args: &Args) -> Result<u8> {
    args.outputs.check(
        &[],
        &args
            .reports
            .iter()
            .map(PathBuf::as_path)
            .collect::<Vec<_>>(),
    )?;
    let (mut targets, mut shards, mut found_in) =
        (Vec::new(), BTreeSet::new(), HashMap::<String, &Path>::new());
    for file in &args.reports {
        let report = stored::read(file, "report")?;
        shards.extend(report.shards);
        for target in report.targets {
            if let Some(other) = found_in.insert(target.snapshot.name.clone(), file) {
                bail!(
                    "{} and {} both hold the site {}; give each report once, and each site its own `name`",
                    other.display(),
                    file.display(),
                    quote(&target.snapshot.name)
                );
            }
            targets.push(target);
        }
    }
    let fleets: BTreeSet<(&String, u32)> = shards
        .iter()
        .map(|shard| (&shard.fleet, shard.count))
        .collect();
    let expected = fleets.into_iter().flat_map(|(fleet, count)| {
        (1..=count.min(10_000)).map(move |index| Shard {
            fleet: fleet.clone(),
            count,
            index,
        })
    });
    let missing = expected.filter(|shard| !shards.contains(shard)).collect();
    let report = Report::new(targets, shards.into_iter().collect(), missing);
    args.outputs.write(&report)?;
    Ok(report.exit_code())
}
