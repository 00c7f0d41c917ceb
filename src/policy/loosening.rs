//! How a policy is weaker than the base branch's.

use std::fmt::Display;

use super::{Block, OnLine, Policy, Rules, Waiver, score_name};
use crate::checks::{CHECKS, Check, Fault};
use crate::expectations::{Expectations, PathPattern};
use crate::hosts::Host;
use crate::parse::html::Selector;
use crate::snapshot::FaultKind;
use crate::util::text::{quote, some_of};

pub fn loosened(base: &Policy, now: &Policy) -> Vec<String> {
    let mut found = of_rules(&base.gate, &now.gate);
    let for_previews: Vec<String> = of_rules(&base.preview, &now.preview)
        .into_iter()
        .filter(|change| !found.contains(change))
        .collect();
    found.extend(
        for_previews
            .into_iter()
            .map(|change| format!("For previews, {change}")),
    );
    found.extend(
        now.waivers
            .iter()
            .filter(|waiver| !base.waivers.iter().any(|old| is_within(waiver, old)))
            .map(describe_waiver),
    );
    if now.max_pages != base.max_pages
        && now.max_pages.unwrap_or(50) < base.max_pages.unwrap_or(usize::MAX)
    {
        found.push(format!(
            "`max_pages` goes from {} to {}",
            page_limit(base.max_pages),
            page_limit(now.max_pages)
        ));
    }
    found.extend(of_agents(&base.wanted, &now.wanted));
    found.extend(of_site(&base.wanted, &now.wanted));
    found.into_iter().map(|change| change + ".").collect()
}

fn page_limit(pages: Option<usize>) -> String {
    pages.map_or("the default".into(), |pages| {
        if pages == usize::MAX {
            "all".into()
        } else {
            pages.to_string()
        }
    })
}

fn listed<T: Display>(
    items: impl IntoIterator<Item = T>,
    say: impl Fn(String) -> String,
) -> Option<String> {
    Some(some_of(items, 8))
        .filter(|list| !list.is_empty())
        .map(say)
}

fn lowered<T: PartialOrd + Display + Copy>(
    name: &str,
    base: Option<OnLine<T>>,
    now: Option<OnLine<T>>,
) -> Option<String> {
    match (base?.value, now.map(|now| now.value)) {
        (base, None) => Some(format!("`{name}` of {base} is removed")),
        (base, Some(now)) => {
            (now < base).then(|| format!("`{name}` is lowered from {base} to {now}"))
        }
    }
}

fn raised(name: &str, base: Option<OnLine<usize>>, now: Option<OnLine<usize>>) -> Option<String> {
    match (base?.value, now.map(|now| now.value)) {
        (base, None) => Some(format!("`{name}` of {base} is removed")),
        (base, Some(now)) => {
            (now > base).then(|| format!("`{name}` is raised from {base} to {now}"))
        }
    }
}

fn of_rules(base: &Rules, now: &Rules) -> Vec<String> {
    let ignored = CHECKS
        .iter()
        .filter(|check| now.ignores(check.id) && !base.ignores(check.id));
    let changes = [
        listed(
            CHECKS
                .iter()
                .flat_map(|check| no_longer_required(check, base, now)),
            |ids| format!("`require` no longer covers {ids}"),
        ),
        listed(
            ignored
                .map(|check| format!("`{}`", check.id))
                .chain(faults_where(|id, code| {
                    now.ignores_fault(id, code)
                        && !base.ignores_fault(id, code)
                        && !base.ignores(id)
                })),
            |ids| format!("`ignore` now covers {ids}"),
        ),
        listed(
            faults_where(|id, code| base.also_blocks(id, code) && !now.also_blocks(id, code)),
            |ids| format!("`also_block` no longer covers {ids}"),
        ),
        (base.block() == Block::All && now.block() == Block::Losses)
            .then(|| "new advice no longer blocks: `block` is now \"losses\"".into()),
        (now.accepts_in_description() && !base.accepts_in_description())
            .then(|| "`accept_in_description` is turned on".into()),
        lowered("min_level", base.min_level, now.min_level),
        lowered("min_pages", base.min_pages, now.min_pages),
        lowered(
            "min_text_density",
            base.min_text_density,
            now.min_text_density,
        ),
        raised("max_characters", base.max_characters, now.max_characters),
        (now.allow_inconclusive && !base.allow_inconclusive)
            .then(|| "`allow_inconclusive` is turned on".into()),
    ];
    let scores = base.min_score.iter().map(|(pillar, score)| {
        lowered(
            &score_name(*pillar),
            Some(*score),
            now.min_score.get(pillar).copied(),
        )
    });
    changes.into_iter().chain(scores).flatten().collect()
}

fn faults_where(holds: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let all = CHECKS
        .iter()
        .flat_map(|check| check.faults.iter().map(|fault| (check.id, fault.code)));
    all.filter(|(id, code)| holds(id, code))
        .map(|(id, code)| format!("`{id}:{code}`"))
        .collect()
}

/// The check, or those of its faults that only the base branch requires.
fn no_longer_required(check: &Check, base: &Rules, now: &Rules) -> Vec<String> {
    let is_whole = |rules: &Rules| rules.requires_whole(check.id, check.standing);
    if is_whole(base) && !is_whole(now) {
        return vec![format!("`{}`", check.id)];
    }
    let forbids = |rules: &Rules, fault: &Fault| {
        rules.names_fault(check.id, fault.code)
            || is_whole(rules) && fault.kind != FaultKind::Advice
    };
    let dropped = check
        .faults
        .iter()
        .filter(|fault| forbids(base, fault) && !forbids(now, fault));
    dropped
        .map(|fault| format!("`{}:{}`", check.id, fault.code))
        .collect()
}

fn has_pattern(patterns: &[PathPattern], pattern: &PathPattern) -> bool {
    patterns.iter().any(|known| {
        known.text == pattern.text || pattern.is_plain() && known.matches(&pattern.text)
    })
}

fn is_within(waiver: &Waiver, old: &Waiver) -> bool {
    let same_checks = CHECKS
        .iter()
        .all(|check| !waiver.check.matches(check.id) || old.check.matches(check.id));
    let same_faults = (old.fault.is_none() || waiver.fault == old.fault)
        && (old.item.is_none() || waiver.item == old.item);
    let same_pages = waiver
        .pages
        .written
        .iter()
        .all(|pattern| has_pattern(&old.pages.written, pattern));
    let same_subjects = waiver
        .subjects
        .iter()
        .all(|subject| old.subjects.contains(subject));
    let same_places = old.is_everywhere() || !waiver.is_everywhere() && same_pages && same_subjects;
    let ends_no_later = old
        .expires
        .is_none_or(|last| waiver.expires.is_some_and(|date| date <= last));
    let no_more = old
        .amount
        .is_none_or(|most| waiver.amount.is_some_and(|amount| amount <= most));
    let same_sites = old.site.is_none() || waiver.site == old.site;
    same_sites && no_more && same_checks && same_faults && same_places && ends_no_later
}

fn describe_waiver(waiver: &Waiver) -> String {
    let fault = waiver
        .fault
        .as_ref()
        .map(|fault| format!(":{fault}"))
        .unwrap_or_default();
    let item = waiver
        .item
        .as_ref()
        .map(|item| format!(" of {}", quote(item)))
        .unwrap_or_default();
    let places = waiver
        .pages
        .written
        .iter()
        .map(|pattern| &pattern.text)
        .chain(&waiver.subjects);
    let places = listed(places.map(quote), |places| format!(" on {places}")).unwrap_or_default();
    let until = waiver
        .expires
        .map(|date| format!(" until {date}"))
        .unwrap_or_default();
    let what = quote(format!("{}{fault}", waiver.check.text));
    let site = waiver
        .site
        .as_ref()
        .map(|site| format!(" of the site {}", quote(site)))
        .unwrap_or_default();
    format!(
        "A waiver is added or widened for {what}{item}{places}{site}{until}: {}",
        quote(&waiver.reason)
    )
}

/// Any change of a wish counts: a new one excuses the regression that it describes.
fn of_agents(base: &Expectations, now: &Expectations) -> impl Iterator<Item = String> {
    let (base, now) = (&base.agents, &now.agents);
    let mut agents = base.agents();
    agents.extend(
        now.agents()
            .into_iter()
            .filter(|agent| !base.agents().contains(agent)),
    );
    let changed =
        |was: &dyn Fn(Option<bool>) -> bool, is: &dyn Fn(Option<bool>) -> bool| -> Vec<String> {
            let fits = agents.iter().filter(|(token, purpose)| {
                was(base.wants_allowed(token, *purpose)) && is(now.wants_allowed(token, *purpose))
            });
            fits.map(|(token, _)| format!("`{token}`")).collect()
        };
    let changes = [
        listed(
            changed(&|wish| wish == Some(true), &|wish| wish.is_none()),
            |names| format!("`[agents]` no longer allows {names}"),
        ),
        listed(
            changed(&|wish| wish != Some(false), &|wish| wish == Some(false)),
            |names| format!("`[agents]` now blocks {names}"),
        ),
        listed(
            changed(&|wish| wish == Some(false), &|wish| wish != Some(false)),
            |names| format!("`[agents]` no longer blocks {names}"),
        ),
        listed(
            base.closed
                .iter()
                .filter(|path| !now.closes(path))
                .map(quote),
            |paths| format!("`closed` no longer covers {paths}"),
        ),
        listed(
            now.closed
                .iter()
                .filter(|path| !base.closes(path))
                .map(quote),
            |paths| format!("`closed` now lets robots.txt shut agents out of {paths}"),
        ),
    ];
    changes.into_iter().flatten()
}

fn of_site(base: &Expectations, now: &Expectations) -> impl Iterator<Item = String> {
    let demands = |wanted: &Expectations| -> Vec<String> {
        let of_pages = wanted.pages.iter().flat_map(|page| {
            let entries = page.types.iter().chain(&page.text).chain(&page.terms);
            entries.map(|entry| format!("{} on {}", quote(entry), quote(&page.path.text)))
        });
        wanted
            .key_pages()
            .map(|path| format!("the key page {}", quote(path)))
            .chain(of_pages)
            .collect()
    };
    let kept = demands(now);
    let keeps_question = |old: &&crate::expectations::Question| {
        now.questions.iter().any(|new| {
            new.page == old.page
                && new.ask == old.ask
                && new.expect.iter().all(|answer| old.expect.contains(answer))
        })
    };
    let changes = [
        listed(
            now.exclude
                .iter()
                .filter(|pattern| !has_pattern(&base.exclude, pattern))
                .map(|pattern| quote(&pattern.text)),
            |paths| format!("`exclude` now covers {paths}"),
        ),
        listed(
            now.selectors
                .iter()
                .map(Selector::setting)
                .filter(|setting| base.selectors.iter().all(|old| old.setting() != *setting))
                .map(quote),
            |settings| format!("`[reading]` now has {settings}"),
        ),
        listed(
            now.public
                .iter()
                .flatten()
                .filter(|pattern| !has_pattern(base.public.as_deref().unwrap_or_default(), pattern))
                .map(|pattern| quote(&pattern.text)),
            |paths| format!("`public` now lets `fix` publish {paths}"),
        ),
        listed(
            base.not_to_fix
                .iter()
                .filter(|pattern| !has_pattern(&now.not_to_fix, pattern))
                .map(|pattern| quote(&pattern.text)),
            |paths| format!("`fix` no longer excludes {paths}"),
        ),
        listed(
            demands(base)
                .into_iter()
                .filter(|demand| !kept.contains(demand)),
            |demands| format!("The policy no longer asks for {demands}"),
        ),
        listed(
            base.questions
                .iter()
                .filter(|old| !keeps_question(old))
                .map(|old| quote(&old.ask)),
            |asks| format!("A question is removed or accepts other answers: {asks}"),
        ),
        listed(
            base.actions
                .iter()
                .filter(|old| !now.actions.contains(old))
                .map(|old| quote(&old.name)),
            |names| format!("An action is removed or changed: {names}"),
        ),
        listed(
            base.calls
                .iter()
                .filter(|old| !now.calls.contains(old))
                .map(|old| quote(&old.name)),
            |names| format!("A call is removed or changed: {names}"),
        ),
        (now.hidden_by_meta && !base.hidden_by_meta)
            .then(|| "`hidden_by` now defers a site-wide meta `noindex`".into()),
        (now.hidden_by_header && !base.hidden_by_header)
            .then(|| "`hidden_by` now defers a site-wide `X-Robots-Tag`".into()),
        (now.hidden_by_robots && !base.hidden_by_robots)
            .then(|| "`hidden_by` now defers a blanket `Disallow`".into()),
        base.host
            .filter(|old| now.host.map(Host::id) != Some(old.id()))
            .map(|old| format!("`host` is no longer {}", quote(old.id()))),
        base.production_url
            .as_ref()
            .filter(|old| now.production_url.as_ref() != Some(old))
            .map(|old| format!("`production_url` is no longer {}", quote(old))),
    ];
    changes.into_iter().flatten()
}
