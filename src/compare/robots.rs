//! Agents that robots.txt newly shuts out, and disallowed paths that it newly opens.

use std::collections::BTreeMap;

use super::pairing::Sides;
use super::side::Loss;
use super::{Before, Changes, New};
use crate::checks::crawl::agents::{AGENTS, DECLARE_HIDING, NEWLY_OPEN, NEWLY_SHUT_OUT, rules_for};
use crate::expectations::AgentWishes;
use crate::report::{Finding, Kind, Location, Subject, Target, Text};
use crate::text::{quote, some_of};
use crate::web::page_path::readable;
use crate::web::robots_rules::{AgentRules, Group, Rule};

/// Rules of one agent whose paths are tried. Each try is matched against every rule.
const RULES_TRIED: usize = 1_000;
const SENTENCES: usize = 20;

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

/// One side's robots.txt, as it binds one agent.
struct Bound<'a> {
    rules: AgentRules,
    /// The path that the site's pages are below, without its last slash.
    base: &'a str,
}

impl Bound<'_> {
    fn refusing(&self, page: &str) -> Option<&Rule> {
        self.rules.refusing(&format!("{}{page}", self.base))
    }
}

pub fn compare(sides: &Sides, wishes: &AgentWishes, changes: &mut Changes) {
    let (baseline, target) = (sides.before.target, sides.now.target);
    let same_kind = baseline.kind == target.kind;
    let (old_base, base) = (base_path(baseline), base_path(target));
    // Above a sub-path, robots.txt is the origin's and not the site's.
    let is_under_sub_path = !old_base.is_empty() || !base.is_empty();
    if is_under_sub_path && !same_kind {
        return;
    }
    // Whatever a file that could not be read said, every `Disallow` of today might be new.
    let (old_groups, before) = match (
        own_groups(baseline, same_kind),
        &baseline.site.robots_unread,
    ) {
        (Some(groups), _) => (groups, Before::Sound),
        (None, Some(why)) => (Vec::new(), Before::Unread(why.as_str().into())),
        (None, None) => return,
    };
    let Some(groups) = own_groups(target, same_kind) else {
        return;
    };

    let mut turns: BTreeMap<Turn, Vec<&str>> = BTreeMap::new();
    for (token, purpose) in wishes.agents() {
        let old = Bound {
            rules: AgentRules::new(&old_groups, token),
            base: &old_base,
        };
        let new = Bound {
            rules: AgentRules::new(&groups, token),
            base: &base,
        };
        if old
            .rules
            .rules
            .iter()
            .map(Rule::text)
            .ne(new.rules.rules.iter().map(Rule::text))
        {
            let wish = wishes.wants_allowed(token, purpose);
            let of_agent = shut(sides, &old, &new, wish, wishes)
                .chain(opened(sides, &old, &new, wish, wishes));
            for turn in one_for_each_line(of_agent.collect(), sides.now.root()) {
                turns.entry(turn).or_default().push(token);
            }
        }
    }
    for (number, (turn, tokens)) in turns.iter().enumerate() {
        object(sides, turn, tokens, &before, changes);
        if number < SENTENCES && before == Before::Sound {
            changes.tell(sentence(
                turn,
                tokens,
                &some_of(turn.pages.iter().map(quote), 3),
                sides.now.root(),
            ));
        }
    }
}

/// A CDN's block is production's alone, so it counts only between two scans of one kind.
fn own_groups(target: &Target, same_kind: bool) -> Option<Vec<Group>> {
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

fn base_path(target: &Target) -> String {
    let base = target
        .site
        .base
        .as_ref()
        .and_then(|base| url::Url::parse(base).ok());
    base.map(|base| base.path().trim_end_matches('/').to_owned())
        .unwrap_or_default()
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

fn shut<'a>(
    sides: &'a Sides,
    old: &'a Bound,
    new: &'a Bound,
    wish: Option<bool>,
    wishes: &'a AgentWishes,
) -> impl Iterator<Item = Turn> {
    let kept = sides
        .before
        .target
        .discovered
        .iter()
        .map(String::as_str)
        .filter(|path| sides.now.knows(path));
    [sides.now.root()]
        .into_iter()
        .chain(kept)
        .filter_map(move |page| {
            let rule = new
                .refusing(page)
                .filter(|_| old.refusing(page).is_none())?;
            Some(Turn::new(
                false,
                wish == Some(false) || wishes.closes(page),
                rule,
                page,
            ))
        })
}

fn opened<'a>(
    sides: &'a Sides,
    old: &'a Bound,
    new: &'a Bound,
    wish: Option<bool>,
    wishes: &'a AgentWishes,
) -> impl Iterator<Item = Turn> {
    old.rules
        .rules
        .iter()
        .filter(|rule| !rule.allow)
        .take(RULES_TRIED)
        .filter_map(move |rule| {
            let path = rule.example_path();
            let page = readable(
                path.strip_prefix(old.base)
                    .filter(|page| page.starts_with('/'))
                    .unwrap_or(&path),
            );
            let went_with_its_page = sides.before.knows(&page) && !sides.now.knows(&page);
            let is_opened =
                !old.rules.allows(&path) && new.rules.allows(&path) && !went_with_its_page;
            is_opened.then(|| {
                Turn::new(
                    true,
                    wish == Some(true) && !wishes.closes(&page),
                    rule,
                    &page,
                )
            })
        })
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

fn sentence(turn: &Turn, tokens: &[&str], pages: &str, root: &str) -> String {
    let agents = some_of(tokens.iter().map(|token| format!("`{token}`")), 4);
    let is = if tokens.len() == 1 { "is" } else { "are" };
    let (rule, line) = (quote(&turn.rule), turn.line);
    match turn.opened {
        true => format!("{agents} {is} now let into {pages}, which {rule} closed in the baseline."),
        false if turn.pages[0] == root => {
            format!("{agents} {is} now shut out by robots.txt line {line}, {rule}.")
        }
        false => {
            format!("{agents} {is} now shut out of {pages} by robots.txt line {line}, {rule}.")
        }
    }
}

/// Each page is a finding of its own, so that a waiver for one does not lift the rest.
fn object(sides: &Sides, turn: &Turn, tokens: &[&str], before: &Before, changes: &mut Changes) {
    if turn.intended {
        return;
    }
    let target = sides.now.target;
    // The line that closed an opened path is the baseline's, and is no longer there.
    let (fault, line) = if turn.opened {
        (&NEWLY_OPEN, 1)
    } else {
        (&NEWLY_SHUT_OUT, turn.line)
    };
    let location = (target.kind == Kind::Directory).then(|| Location {
        file: format!("{}/robots.txt", target.url).into(),
        line,
    });
    let template = Finding {
        item: Some(tokens.join(", ").into()),
        location,
        ..Loss::new(&AGENTS, fault, &sides.now).on_site("/robots.txt", "")
    };
    let mut observation = sentence(turn, tokens, "it", sides.now.root());
    if target.kind == Kind::Preview && target.agents.iter().all(|agent| !agent.allowed) {
        observation += &format!(" {DECLARE_HIDING}.");
    }
    let observation: Text = observation.into();
    for page in &turn.pages {
        let finding = Finding {
            subject: Subject::page(page),
            page: page.as_str().into(),
            observation: observation.clone(),
            origin: (!turn.opened).then(|| rules_for(page).into()),
            ..template.clone()
        };
        changes.new.push(New {
            check: AGENTS.id.into(),
            finding,
            before: before.clone(),
        });
    }
}
