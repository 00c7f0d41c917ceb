//! What a project keeps or hands in: its policy, a saved report, and lists.

use crate::compare::compare;
use crate::engine::changed;
use crate::expectations::Expectations;
use crate::gate::acceptance::ids_in_description;
use crate::output::{html, junit, markdown, sarif, terminal};
use crate::policy::{NewWaiver, Policy, edit_waivers, loosened};
use crate::report::{Report, json, stored};
use crate::util::text::is_unprintable;
use crate::web::source_path::Changed;

pub fn policy(bytes: &[u8]) {
    let Ok(text) = crate::util::encoding::decode_exactly(bytes) else {
        return;
    };
    let parse = |text: &str| Policy::parse(text, "readygate.toml");
    let policy = match parse(&text) {
        Ok(policy) => policy,
        Err(shown) => return assert!(shown.starts_with("error")),
    };
    assert_eq!(loosened(&policy, &policy), [""; 0]);
    // `accept` takes out the waivers that it is told to, adds its own, and changes nothing else.
    let waiver = NewWaiver {
        amount: None,
        site: None,
        check: "page/h1".into(),
        fault: "none".into(),
        pages: vec!["/[a]*".into()],
        subjects: Vec::new(),
        item: None,
        reason: format!("because {}", text.replace(is_unprintable, "")),
        expires: None,
    };
    let edited = edit_waivers(&text, &vec![false; policy.waivers.len()], &[waiver]).unwrap();
    assert_eq!(parse(&edited).unwrap().waivers.len(), 1);
    let bare = parse(&edit_waivers(&edited, &[false], &[]).unwrap()).unwrap();
    assert_eq!(loosened(&policy, &bare), [""; 0]);
}

/// Whatever opens as a report can be written in every format, read back, and used as a baseline.
pub fn report(bytes: &[u8]) {
    let Ok(report) = stored::parse(bytes) else {
        return;
    };
    let written = |report: &Report| {
        let mut bytes = Vec::new();
        json::write_report(report, &mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    };
    let again = stored::parse(written(&report).as_bytes()).unwrap();
    assert_eq!(again.verdict, report.verdict);
    assert!(
        markdown::render(&report).len() <= 65_536
            && !terminal::render(&report, true).contains("##[")
    );
    assert!(
        html::render(&report).is_ok()
            && junit::render(&report).is_ok()
            && json::render(&sarif::log(&report)).is_ok()
    );
    for (target, read_back) in report.targets.iter().zip(&again.targets) {
        compare(
            &read_back.snapshot,
            &target.snapshot,
            &Expectations::default(),
            None,
        );
    }
}

/// The list of changed files, and the lines of a description that accept a loss.
pub fn lists(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    // No line bears on another.
    let names = changed::parse(&format!("{text}\ndocs/guide/Set up.md"));
    assert_eq!(names[..names.len() - 1], changed::parse(&text));
    assert_eq!(
        Changed::new(names.iter().map(String::as_str)).fit("/guide/set-up/"),
        2
    );

    let first = format!("Readygate-Accept: 0123456789ab\n{text}");
    assert!(ids_in_description(&first).contains(&"0123456789ab".to_owned()));
    let (commented, quoted) = (
        format!("<!--\n{}-->", first.replace("--", "")),
        format!("> {}", first.replace('\r', "").replace('\n', "\n> ")),
    );
    assert!(ids_in_description(&commented).is_empty() && ids_in_description(&quoted).is_empty());
}
