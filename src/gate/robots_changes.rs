//! Agents that robots.txt newly shuts out, and disallowed paths that it newly opens.

use std::collections::BTreeMap;

use super::Objections;
use super::compare::Side;
use crate::common::expectations::Expectations;
use crate::common::page_path::readable;
use crate::common::robots_rules::{AgentRules, Group, Rule};
use crate::common::text::{quote, some_of};
use crate::report::{Kind, Location, Target, ViolationKind};

/// Rules of one agent whose paths are tried. Each try is matched against every rule.
const RULES_TRIED: usize = 1_000;
const SENTENCES: usize = 20;

/// One deciding line's effect.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    opened: bool,
    /// `[agents]` asks for it.
    intended: bool,
    line: u32,
    rule: String,
    /// The root stands for every page.
    pages: Vec<String>,
}

pub fn describe(
    before: &Side,
    now: &Side,
    wanted: &Expectations,
    objections: &mut Objections,
) -> Vec<String> {
    let same_kind = before.target.kind == now.target.kind;
    let (old_base, base) = (base_path(before.target), base_path(now.target));
    let own_groups = |target: &Target| -> Option<Vec<Group>> {
        Some(
            target
                .site
                .robots
                .as_ref()?
                .iter()
                .filter(|group| same_kind || !group.managed)
                .cloned()
                .collect(),
        )
    };
    // Above a sub-path, robots.txt is the origin's and not the site's.
    let Some((old_groups, groups)) = own_groups(before.target)
        .zip(own_groups(now.target))
        .filter(|_| same_kind || old_base.is_empty() && base.is_empty())
    else {
        return Vec::new();
    };
    let root = now.target.site.root.as_str();
    let pages: Vec<&str> = [root]
        .into_iter()
        .chain(
            before
                .target
                .discovered
                .iter()
                .map(String::as_str)
                .filter(|path| now.knows(path)),
        )
        .collect();

    let mut turns: BTreeMap<Turn, Vec<&str>> = BTreeMap::new();
    for (token, purpose) in wanted.agents.agents() {
        let (old, new, wish) = (
            AgentRules::new(&old_groups, token),
            AgentRules::new(&groups, token),
            wanted.agents.wants_allowed(token, purpose),
        );
        if old
            .rules
            .iter()
            .map(Rule::text)
            .eq(new.rules.iter().map(Rule::text))
        {
            continue;
        }
        let turn = |opened, intended, rule: &Rule, page: &str| Turn {
            opened,
            intended,
            line: rule.line,
            rule: rule.text(),
            pages: vec![page.to_owned()],
        };
        let shut = pages
            .iter()
            .filter(|page| old.allows(&format!("{old_base}{page}")))
            .filter_map(|page| {
                Some(turn(
                    false,
                    wish == Some(false) || wanted.agents.closes(page),
                    new.refusing(&format!("{base}{page}"))?,
                    page,
                ))
            });
        let opened = old
            .rules
            .iter()
            .filter(|rule| !rule.allow)
            .take(RULES_TRIED)
            .filter_map(|rule| {
                let path = rule.example_path();
                let page = readable(
                    path.strip_prefix(&old_base)
                        .filter(|page| page.starts_with('/'))
                        .unwrap_or(&path),
                )
                .into_owned();
                let went_with_its_page = before.knows(&page) && !now.knows(&page);
                (!old.allows(&path) && new.allows(&path) && !went_with_its_page).then(|| {
                    turn(
                        true,
                        wish == Some(true) && !wanted.agents.closes(&page),
                        rule,
                        &page,
                    )
                })
            });
        let mut of_agent: Vec<Turn> = shut.chain(opened).collect();
        // One line is one change.
        of_agent.sort_by_key(|turn| (turn.opened, turn.intended, turn.line));
        of_agent.dedup_by(|next, first| {
            let is_same = (next.opened, next.intended, next.line)
                == (first.opened, first.intended, first.line);
            if is_same && first.pages[0] != root {
                first.pages.append(&mut next.pages);
            }
            is_same
        });
        of_agent
            .into_iter()
            .for_each(|turn| turns.entry(turn).or_default().push(token));
    }
    // Every turn objects, though only the first few are told.
    let mut sentences: Vec<String> = turns
        .iter()
        .map(|(turn, tokens)| report(turn, tokens, now.target, objections))
        .collect();
    sentences.truncate(SENTENCES);
    sentences
}

/// Without its last slash.
fn base_path(target: &Target) -> String {
    let base = target
        .site
        .base
        .as_ref()
        .and_then(|base| url::Url::parse(base).ok());
    base.map(|base| base.path().trim_end_matches('/').to_owned())
        .unwrap_or_default()
}

fn report(turn: &Turn, tokens: &[&str], target: &Target, objections: &mut Objections) -> String {
    let agents = format!(
        "{} {}",
        some_of(tokens.iter().map(|token| format!("`{token}`")), 4),
        if tokens.len() == 1 { "is" } else { "are" }
    );
    let (rule, line) = (quote(&turn.rule), turn.line);
    let sentence = |pages: &str| match turn.opened {
        true => format!("{agents} now let into {pages}, which {rule} closed in the baseline."),
        false if turn.pages[0] == target.site.root => {
            format!("{agents} now shut out by robots.txt line {line}, {rule}.")
        }
        false => format!("{agents} now shut out of {pages} by robots.txt line {line}, {rule}."),
    };
    // The line that closed an opened path is the baseline's, and is no longer there.
    let (cause, line) = if turn.opened {
        ("a disallowed path is newly open", 1)
    } else {
        ("an agent is newly shut out", line)
    };
    let location = (target.kind == Kind::Directory).then(|| Location {
        file: format!("{}/robots.txt", target.url),
        line,
    });
    // Each page is a violation of its own, so that a waiver for one does not lift the rest.
    for page in turn.pages.iter().filter(|_| !turn.intended) {
        objections
            .violate(
                ViolationKind::Regression,
                "crawl/agents",
                page,
                cause,
                sentence(&quote(page)),
            )
            .location
            .clone_from(&location);
    }
    sentence(&some_of(turn.pages.iter().map(quote), 3))
}
