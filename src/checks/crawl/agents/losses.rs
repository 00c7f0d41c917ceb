//! Agents that robots.txt newly shuts out, and disallowed paths that it newly opens.

use std::collections::BTreeMap;

use super::{AGENTS, DECLARE_HIDING, NEWLY_OPEN, NEWLY_SHUT_OUT, agent_files, rules_for};
use crate::checks::changes::{Before, New};
use crate::checks::loss_prelude::*;
use crate::expectations::AgentWishes;
use crate::snapshot::{Kind, Spot, Subject};
use crate::util::text::some_of;
use crate::web::page_path::{extension, readable};
use crate::web::robots_rules::{AgentRules, Group, Rule};

/// Rules of one agent whose paths are tried. Each try is matched against every rule.
const RULES_TRIED: usize = 1_000;
const SENTENCES: usize = 20;

/// One side's robots.txt, as it binds one agent.
pub struct Bound {
    rules: AgentRules,
    /// The path that the site's pages are below, without its last slash.
    base: String,
}

impl Bound {
    pub fn refusing(&self, page: &str) -> Option<&Rule> {
        self.rules.refusing(&format!("{}{page}", self.base))
    }
}

/// Both sides' rules for an agent whose rules have changed.
pub struct Versions<'a> {
    pub token: &'a str,
    /// Whether the policy wants it let in, if it says.
    pub wish: Option<bool>,
    old: Bound,
    pub new: Bound,
}

impl Versions<'_> {
    pub fn newly_refusing(&self, page: &str) -> Option<&Rule> {
        self.new
            .refusing(page)
            .filter(|_| self.old.refusing(page).is_none())
    }
}

/// One deciding line's effect on one agent.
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

impl Turn {
    fn new(opened: bool, intended: bool, rule: &Rule, page: &str) -> Self {
        Self {
            opened,
            intended,
            line: rule.line,
            rule: rule.text(),
            pages: vec![page.to_owned()],
        }
    }
}

pub fn compare(sides: &Sides, changes: &mut Changes) {
    compare_rules(sides, &sides.wishes, changes);
    agent_files::cors(sides, changes);
}

fn compare_rules(sides: &Sides, wishes: &AgentWishes, changes: &mut Changes) {
    let Some((versions, before)) = changed_rules(sides, wishes) else {
        return;
    };
    let mut turns: BTreeMap<Turn, Vec<&str>> = BTreeMap::new();
    for agent in &versions {
        let of_agent = [shut(sides, agent, wishes), opened(sides, agent, wishes)]
            .into_iter()
            .flatten();
        for turn in one_for_each_line(of_agent.collect(), sides.now.root()) {
            turns.entry(turn).or_default().push(agent.token);
        }
    }
    for (number, (turn, tokens)) in turns.iter().enumerate() {
        if !turn.intended {
            object(
                sides,
                turn,
                tokens,
                &as_item(tokens, wishes.agents().len()),
                &before,
                changes,
            );
        }
        if number < SENTENCES && before == Before::Sound {
            changes.tell(sentence(
                turn,
                tokens,
                &some_of(turn.pages.iter().map(quote), 3),
                sides.now.root(),
            ));
        }
    }
    agent_files::shut_out(sides, &versions, wishes, &before, changes);
}

/// The agents whose rules differ, and whether the baseline's could be read. Nothing if the two files cannot be compared.
fn changed_rules<'a>(
    sides: &Sides,
    wishes: &'a AgentWishes,
) -> Option<(Vec<Versions<'a>>, Before)> {
    let (baseline, target) = (sides.before.target, sides.now.target);
    let same_kind = baseline.kind == target.kind;
    let (old_base, base) = (base_path(baseline), base_path(target));
    // Above a sub-path, robots.txt is the origin's and not the site's.
    let is_under_sub_path = !old_base.is_empty() || !base.is_empty();
    if is_under_sub_path && !same_kind {
        return None;
    }
    // Whatever a file that could not be read said, every `Disallow` of today might be new.
    let (old_groups, before) = match own_groups(baseline, same_kind) {
        Some(groups) => (groups, Before::Sound),
        None => (
            Vec::new(),
            Before::Unread(baseline.site.robots_unread.as_deref()?.into()),
        ),
    };
    let groups = own_groups(target, same_kind)?;
    let versions = wishes
        .agents()
        .into_iter()
        .map(|(token, purpose)| Versions {
            token,
            wish: wishes.wants_allowed(token, purpose),
            old: Bound {
                rules: AgentRules::new(&old_groups, token),
                base: old_base.clone(),
            },
            new: Bound {
                rules: AgentRules::new(&groups, token),
                base: base.clone(),
            },
        });
    let differ = |agent: &Versions| {
        agent.old.rules.rules().iter().map(Rule::text).ne(agent
            .new
            .rules
            .rules()
            .iter()
            .map(Rule::text))
    };
    Some((versions.filter(differ).collect(), before))
}

/// A CDN's block is production's alone, so it counts only between two scans of one kind.
fn own_groups(target: &Snapshot, same_kind: bool) -> Option<Vec<Group>> {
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
}

fn base_path(target: &Snapshot) -> String {
    let base = target
        .site
        .base
        .as_ref()
        .and_then(|base| url::Url::parse(base).ok());
    base.map(|base| base.path().trim_end_matches('/').to_owned())
        .unwrap_or_default()
}

fn shut(sides: &Sides, agent: &Versions, wishes: &AgentWishes) -> Vec<Turn> {
    let was_worth_reading =
        |path: &&str| sides.now.knows(path) && sides.before.page(path).is_none_or(has_content);
    let kept = sides
        .before
        .target
        .discovered
        .iter()
        .map(String::as_str)
        .filter(was_worth_reading);
    let turn = |page: &str| {
        Some(Turn::new(
            false,
            agent.wish == Some(false) || wishes.closes(page),
            agent.newly_refusing(page)?,
            page,
        ))
    };
    [sides.now.root()]
        .into_iter()
        .chain(kept)
        .filter_map(turn)
        .collect()
}

/// Closing a sign-in form, an endpoint or a hidden page takes nothing from an agent. Mirrors are compared apart.
fn has_content(page: &Page) -> bool {
    match page.kind {
        PageKind::Html => !page.noindex,
        PageKind::File => !matches!(
            extension(&page.path).as_str(),
            "" | "json" | "yaml" | "yml" | "xml" | "md" | "txt"
        ),
        PageKind::Unknown => true,
        PageKind::Redirect | PageKind::Login | PageKind::Broken | PageKind::Unlinked => false,
    }
}

fn opened(sides: &Sides, agent: &Versions, wishes: &AgentWishes) -> Vec<Turn> {
    let Versions { old, new, .. } = agent;
    let turn = |rule: &Rule| {
        let path = rule.example_path();
        let page = readable(
            path.strip_prefix(&old.base)
                .filter(|page| page.starts_with('/'))
                .unwrap_or(&path),
        );
        let went_with_its_page = sides.before.knows(&page) && !sides.now.knows(&page);
        let is_opened = !old.rules.allows(&path) && new.rules.allows(&path) && !went_with_its_page;
        is_opened.then(|| {
            Turn::new(
                true,
                agent.wish == Some(true) && !wishes.closes(&page),
                rule,
                &page,
            )
        })
    };
    old.rules
        .rules()
        .iter()
        .filter(|rule| !rule.allow)
        .take(RULES_TRIED)
        .filter_map(turn)
        .collect()
}

fn one_for_each_line(mut turns: Vec<Turn>, root: &str) -> Vec<Turn> {
    turns.sort_by_key(|turn| (turn.opened, turn.intended, turn.line));
    turns.dedup_by(|next, first| {
        let is_same =
            (next.opened, next.intended, next.line) == (first.opened, first.intended, first.line);
        if is_same && first.pages[0] != root {
            first.pages.append(&mut next.pages);
        }
        is_same
    });
    turns
}

/// "`GPTBot` is", or "`GPTBot`, `CCBot` are".
pub fn are(tokens: &[&str]) -> String {
    format!(
        "{} {}",
        some_of(tokens.iter().map(|token| format!("`{token}`")), 4),
        if tokens.len() == 1 { "is" } else { "are" }
    )
}

/// The agents are part of a finding's identity, so that accepting the loss of one does not cover another's.
pub fn as_item(tokens: &[&str], agents_in_all: usize) -> String {
    if tokens.len() == agents_in_all {
        "every agent".into()
    } else {
        tokens.join(", ")
    }
}

fn sentence(turn: &Turn, tokens: &[&str], pages: &str, root: &str) -> String {
    let (agents, rule, line) = (are(tokens), quote(&turn.rule), turn.line);
    match turn.opened {
        true => format!("{agents} now let into {pages}, which {rule} closed in the baseline."),
        false if turn.pages[0] == root => {
            format!("{agents} now shut out by robots.txt line {line}, {rule}.")
        }
        false => format!("{agents} now shut out of {pages} by robots.txt line {line}, {rule}."),
    }
}

/// Each page is a finding of its own, so that a waiver for one does not lift the rest.
fn object(
    sides: &Sides,
    turn: &Turn,
    tokens: &[&str],
    item: &str,
    before: &Before,
    changes: &mut Changes,
) {
    let target = sides.now.target;
    let mut observation = sentence(turn, tokens, "it", sides.now.root());
    if target.kind == Kind::Preview && target.agents.iter().all(|agent| !agent.allowed) {
        observation += &format!(" {DECLARE_HIDING}.");
    }
    // The line that closed an opened path is the baseline's, and is no longer there.
    let (fault, line) = if turn.opened {
        (&NEWLY_OPEN, None)
    } else {
        (&NEWLY_SHUT_OUT, Some(turn.line))
    };
    let template = Finding {
        item: Some(item.into()),
        spot: Some(Spot {
            line,
            ..Spot::on("/robots.txt")
        }),
        ..Loss::new(&AGENTS, fault, &sides.now).on_site("/robots.txt", &observation)
    };
    for page in &turn.pages {
        let origin = (!turn.opened).then(|| rules_for(page).into());
        let finding = Finding {
            subject: Subject::page(page),
            page: page.as_str().into(),
            origin,
            ..template.clone()
        };
        changes.new.push(New {
            check: AGENTS.id.into(),
            finding,
            before: before.clone(),
        });
    }
}
