//! A change to a site, judged against each kind of baseline.

use super::{Project, Run, Site};

/// Compares two versions of a site with no policy. A saved report, a live site and a directory must agree.
#[track_caller]
pub fn compare(before: Site, now: Site) -> Run {
    compare_in(&Project::new(), before, now)
}

#[track_caller]
pub fn compare_under(policy: &str, before: Site, now: Site) -> Run {
    compare_in(&Project::with_policy(policy), before, now)
}

#[track_caller]
pub fn compare_in(project: &Project, before: Site, now: Site) -> Run {
    let saved = compare_served(project, before.clone(), now.clone());
    let built = project
        .build("old", &before)
        .build("new", &now)
        .scan_at("new", "--baseline old");
    built.agrees_with(&saved);
    saved
}

/// For what a directory cannot do, such as answer 500. Gives the run against the saved report.
#[track_caller]
pub fn compare_served(project: &Project, before: Site, now: Site) -> Run {
    let (old, new) = (before.serve(), now.serve());
    project.run(&format!(
        "scan {} --allow-private --retries 0 --json base.json",
        old.origin
    ));
    let live = project.scan(&new, &format!("--retries 0 --baseline {}", old.origin));
    let saved = project.scan(&new, "--retries 0 --baseline base.json --markdown out.md");
    live.agrees_with(&saved);
    saved
}

/// The change blocks for exactly these causes, each as "check:fault".
#[track_caller]
pub fn blocks(before: Site, now: Site, causes: &[&str]) -> Run {
    let run = compare(before, now);
    assert_eq!(run.causes(), causes, "{}", run.text());
    run.exits(1);
    run
}

/// The change passes with no policy, and under the one that `init` writes for the site as it was.
#[track_caller]
pub fn passes(before: Site, now: Site) -> Run {
    let (project, old) = (Project::new(), before.clone().serve());
    project.run(&format!("init {}", old.origin)).exits(0);
    project
        .scan(&now.clone().serve(), &format!("--baseline {}", old.origin))
        .exits(0);
    let run = compare(before, now);
    run.exits(0);
    run
}
