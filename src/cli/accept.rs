//! `readygate accept`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use url::Url;

use super::console;
use crate::crawl::same_host;
use crate::engine::today;
use crate::gate::waiving;
use crate::policy::{self, Policy, Waiver};
use crate::report::{Report, Target, Violation, stored};
use crate::util::limits::{POLICY_BYTES, size_name};
use crate::util::text::{count, quote, some_of};
use crate::util::{escape, files};

#[derive(clap::Args)]
pub struct Args {
    /// A file that `scan --json` wrote
    report: PathBuf,
    /// The causes to accept, by the ids that the scan showed [default: all]
    #[arg(value_name = "ID", requires = "reason")]
    ids: Vec<String>,
    /// Why these are meant. It goes into each waiver
    #[arg(long, value_name = "TEXT", required_unless_present = "prune")]
    reason: Option<String>,
    /// Remove the waivers that have expired, or match nothing in the report
    #[arg(long)]
    prune: bool,
    /// The policy to edit. It is made if it is not there
    #[arg(long, value_name = "FILE", default_value = policy::FILE_NAME)]
    policy: PathBuf,
}

pub fn run(args: &Args) -> Result<u8> {
    ensure!(
        args.reason
            .as_ref()
            .is_none_or(|reason| !reason.trim().is_empty()),
        "`--reason` is empty; say why the loss is meant"
    );
    let report = stored::read(&args.report, "report")?;
    let text = policy_text(&args.policy)?;
    let policy = crate::policy::parse_policy(&text, &args.policy)?;
    let targets = own_sites(&report, &policy)
        .with_context(|| format!("cannot use the report {}", args.report.display()))?;

    let today = today();
    let is_spent = |waiver: &Waiver| {
        let mut own = targets
            .iter()
            .filter(|target| waiver.is_for(&target.snapshot.name))
            .peekable();
        waiver.has_expired(today)
            || own.peek().is_some() && own.all(|target| waiving::is_idle(waiver, target))
    };
    let keep: Vec<bool> = policy
        .waivers
        .iter()
        .map(|waiver| !(args.prune && is_spent(waiver)))
        .collect();
    let mut new = Vec::new();
    if let Some(reason) = &args.reason {
        check_ids(&targets, &args.ids)?;
        for target in &targets {
            let in_force: Vec<&Waiver> = policy
                .waivers
                .iter()
                .filter(|waiver| !waiver.has_expired(today) && waiver.is_for(&target.snapshot.name))
                .collect();
            let site = (target.verdict.gate.is_in_a_fleet || report.targets.len() > 1)
                .then_some(target.snapshot.name.as_str());
            new.extend(waiving::narrowest(
                site,
                &chosen(target, &args.ids),
                &in_force,
                reason.trim(),
                today,
            ));
        }
    }

    let removed = keep.iter().filter(|is_kept| !**is_kept).count();
    if new.is_empty() && removed == 0 {
        return console::print("There is nothing to add or remove, so the policy is as it was.\n")
            .map(|()| 0);
    }
    save(&args.policy, &policy::edit_waivers(&text, &keep, &new)?)?;
    let added = new.iter().map(|waiver| {
        let until = waiver
            .expires
            .map(|date| format!(" until {date}"))
            .unwrap_or_default();
        format!("Waived {}:{}{until}.\n", waiver.check, waiver.fault)
    });
    let dropped = policy
        .waivers
        .iter()
        .zip(&keep)
        .filter(|(_, is_kept)| !**is_kept);
    let dropped = dropped.map(|(waiver, _)| {
        format!(
            "Removed the waiver for {} at line {}.\n",
            waiver.check.text, waiver.check.line
        )
    });
    let outcome = format!(
        "{}: {} added, {removed} removed. Commit it with the change.\n",
        args.policy.display(),
        count(new.len(), "waiver")
    );
    console::print(&escape::lines(
        &added.chain(dropped).chain([outcome]).collect::<String>(),
    ))
    .map(|()| 0)
}

fn policy_text(file: &Path) -> Result<String> {
    match file.symlink_metadata() {
        Ok(_) => crate::policy::read_policy_text(file),
        Err(_) => Ok("version = 1\n".into()),
    }
}

/// The sites of the report that this policy is for. The sites of a fleet share a policy, and are named by their addresses.
fn own_sites<'a>(report: &'a Report, policy: &Policy) -> Result<Vec<&'a Target>> {
    let production = policy.expectations(false).production_url;
    let is_own = |target: &&Target| {
        let address = target
            .snapshot
            .site
            .production_url
            .as_ref()
            .and_then(|url| Url::parse(url).ok());
        let same_address = address
            .zip(production.as_ref())
            .is_none_or(|(url, own)| same_host(&url, own) && url.path() == own.path());
        same_address && target.verdict.gate.policy_name == policy.name
    };
    let own: Vec<&Target> = report.targets.iter().filter(is_own).collect();
    let names = some_of(
        report
            .targets
            .iter()
            .map(|target| quote(&target.snapshot.name)),
        5,
    );
    ensure!(
        report
            .targets
            .iter()
            .flat_map(|target| &target.verdict.checks)
            .all(|check| !check.coverage.has_only_the_worst),
        "it has only the worst finding of each page, so no waiver can be made from it; scan again"
    );
    ensure!(
        !own.is_empty(),
        "it is of another site, {names}, than the policy is; scan this site under this policy, or name its own with `--policy`"
    );
    for target in &own {
        ensure!(
            target.snapshot.not_observed.is_none() && target.snapshot.cut_short.is_none(),
            "its scan did not see {} in full; scan again",
            quote(&target.snapshot.name)
        );
    }
    Ok(own)
}

fn is_named(violation: &Violation, id: &str) -> bool {
    violation.id.eq_ignore_ascii_case(id.trim())
}

/// What blocks, or was accepted only for that run, with all that follows from it.
fn chosen<'a>(target: &'a Target, ids: &[String]) -> Vec<&'a Violation> {
    let all = target
        .verdict
        .violations
        .iter()
        .chain(&target.verdict.consequences)
        .chain(&target.verdict.accepted);
    all.filter(|violation| ids.is_empty() || ids.iter().any(|id| is_named(violation, id)))
        .collect()
}

fn check_ids(targets: &[&Target], ids: &[String]) -> Result<()> {
    let chosen: Vec<&Violation> = targets
        .iter()
        .flat_map(|target| chosen(target, ids))
        .collect();
    if let Some(id) = ids
        .iter()
        .find(|id| !chosen.iter().any(|violation| is_named(violation, id)))
    {
        bail!(
            "{} matches nothing that blocks in this report, so nothing is accepted; `readygate report` shows its ids",
            quote(id)
        );
    }
    for threshold in chosen.iter().filter(|violation| violation.is_threshold) {
        let problem = format!(
            "no waiver lifts `{}`; change that line of the policy",
            threshold.rule
        );
        ensure!(ids.is_empty(), problem);
        console::warn(&problem);
    }
    Ok(())
}

/// Writes only what will open again, with the line endings that the file had.
fn save(file: &Path, text: &str) -> Result<()> {
    let had_crlf = files::read_bytes(file, POLICY_BYTES).is_ok_and(|bytes| bytes.contains(&b'\r'));
    let written = if had_crlf {
        text.replace('\n', "\r\n")
    } else {
        text.to_owned()
    };
    ensure!(
        written.len() <= POLICY_BYTES,
        "the waivers would take the policy beyond its limit of {}; write one with a glob in `pages`",
        size_name(POLICY_BYTES)
    );
    crate::policy::parse_policy(text, file).context(
        "the report holds something that a waiver cannot name, so the policy is as it was",
    )?;
    files::write(file, &written)
}
