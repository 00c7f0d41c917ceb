//! Which of the findings on a served site hold from one request to the next, and which come and go.

use foldhash::{HashMap, HashSet};

use super::breadth::declaration;
use crate::checks::Part;
use crate::report::{Target, Verdict, Violation};
use crate::snapshot::{Finding, PageKind, Text};
use crate::util::limits::ASKED_AGAIN;
use crate::util::text::{count, quote, some_of};

/// A variant that is shown half the time comes seven times in a row once in 128.
const REPEATS: u32 = 7;

/// What a violation says. Its fault is no part of it, since a page that answers 404 and 500 in turns is broken throughout.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Fact {
    rule: Text,
    subject: String,
    item: String,
    /// Both of the figures that it compares.
    figures: Option<Text>,
    /// It says that no link leads to a page.
    is_of_a_missing_link: bool,
}

impl Fact {
    fn of(
        Violation {
            rule,
            finding,
            is_threshold,
            ..
        }: &Violation,
    ) -> Self {
        let fault = declaration(rule, finding);
        Self {
            is_of_a_missing_link: rests_on_other_pages_links(rule, finding),
            rule: rule.clone(),
            subject: finding.subject.key().into(),
            item: if *is_threshold {
                ""
            } else {
                finding.item_key()
            }
            .into(),
            figures: fault
                .filter(|fault| fault.compares_figures)
                .map(|_| finding.observation.clone()),
        }
    }
}

pub fn rests_on_other_pages_links(rule: &str, finding: &Finding) -> bool {
    declaration(rule, finding).is_some_and(|fault| fault.follows_from_wrong_links)
}

struct Record {
    page: Text,
    sentence: Text,
    /// How often it was asked about, and was there again.
    repeats: u32,
    is_noise: bool,
    /// Its page answered as a page when it was first seen.
    was_html: bool,
    /// It is one more value of something that moves.
    is_a_further_value: bool,
}

/// What all looks at one site have shown so far.
#[derive(Default)]
pub struct Noise {
    records: HashMap<Fact, Record>,
    /// The faults, by their sentences, and the subjects on which an item has come and gone, as a figure that moves does.
    moving: HashSet<(Text, String)>,
    /// A page links to other pages each time, so that one with no link has only missed its turn.
    pub links_rotate: bool,
    /// The rules that have had noise.
    rules: HashSet<Text>,
}

fn all_of(verdict: &Verdict) -> impl Iterator<Item = &Violation> {
    verdict.violations.iter().chain(&verdict.consequences)
}

impl Noise {
    pub fn covers(&self, violation: &Violation) -> bool {
        !self.rules.is_empty()
            && self
                .records
                .get(&Fact::of(violation))
                .is_some_and(|record| record.is_noise)
    }

    /// Takes in a verdict that was reached with no noise left out. `asked` are what its new answers were fetched for.
    pub fn observe(&mut self, Target { snapshot, verdict }: &Target, asked: &[Violation]) {
        let present: HashMap<Fact, &Finding> = all_of(verdict)
            .map(|violation| (Fact::of(violation), &violation.finding))
            .collect();
        // A passing error on a page hides the page's other faults, and does not show that they are gone.
        let hides_others = |(fact, finding): &(&Fact, &&Finding)| {
            finding.fault.total || fact.figures.is_none() && !self.records.contains_key(fact)
        };
        let spoilt: HashSet<&Text> = present
            .iter()
            .filter(hides_others)
            .map(|(_, finding)| &finding.page)
            .collect();
        // Figures are compared with the Markdown, so none differ while that is absent.
        let lacking: HashSet<&Text> = present
            .iter()
            .filter(|(fact, finding)| {
                declaration(&fact.rule, finding)
                    .is_some_and(|fault| fault.part == Some(Part::Mirror))
            })
            .map(|(_, finding)| &finding.page)
            .collect();
        let kind = |path: &str| snapshot.page(path).map(|page| page.kind);
        let is_spoilt = |record: &Record| {
            spoilt.contains(&record.page)
                || kind(&record.page).is_some_and(|kind| {
                    matches!(kind, PageKind::Broken | PageKind::Unknown)
                        || record.was_html && kind != PageKind::Html
                })
        };
        let pages: HashSet<&Text> = asked
            .iter()
            .map(|violation| &violation.finding.page)
            .collect();
        let asked: HashSet<Fact> = asked.iter().map(Fact::of).collect();
        for (fact, record) in &mut self.records {
            if present.contains_key(fact) {
                record.repeats += u32::from(
                    asked.contains(fact)
                        || pages.contains(&record.page) && *record.page != *snapshot.site.root,
                );
            } else if !is_spoilt(record)
                && (fact.figures.is_none() || !lacking.contains(&record.page))
            {
                record.is_noise = true;
                self.moving.extend(
                    (!fact.item.is_empty())
                        .then(|| (record.sentence.clone(), fact.subject.clone())),
                );
            }
        }
        for (fact, finding) in present {
            let is_noise = self.is_moving(&fact, finding);
            self.records.entry(fact).or_insert_with(|| Record {
                page: finding.page.clone(),
                sentence: finding.fault.sentence.clone(),
                repeats: 0,
                is_noise,
                is_a_further_value: is_noise,
                was_html: kind(&finding.page) == Some(PageKind::Html),
            });
        }
        for (fact, record) in &mut self.records {
            record.is_noise |= self.links_rotate && fact.is_of_a_missing_link;
            self.rules
                .extend(record.is_noise.then(|| fact.rule.clone()));
        }
    }

    /// A link's target is no figure: a page may have one link that fails in passing, and another that is dead.
    fn is_moving(&self, fact: &Fact, finding: &Finding) -> bool {
        !finding.fault.links
            && self
                .moving
                .contains(&(finding.fault.sentence.clone(), fact.subject.clone()))
    }

    /// What to ask about next: the first violation of each cause that is not yet confirmed, then the second of each, and so on.
    pub fn unconfirmed(&self, verdict: &Verdict) -> Vec<Violation> {
        let confirmed = self.confirmed_causes(verdict);
        let mut counts = HashMap::default();
        let mut ranked: Vec<(usize, &Violation)> = Vec::new();
        // Noise is asked about until it is absent, since it may hide a steady fault, and this scan may become a baseline.
        let may_go = |violation: &&Violation| {
            let fact = Fact::of(violation);
            let is_endless = fact.is_of_a_missing_link
                || fact.figures.is_some()
                || self
                    .records
                    .get(&fact)
                    .is_some_and(|record| record.is_a_further_value);
            !(is_endless && self.covers(violation))
        };
        for violation in all_of(verdict).filter(may_go) {
            // Once a rule has had noise, one steady finding does not vouch for the others.
            let is_settled = self.is_confirmed(violation)
                || confirmed.contains(&violation.cause()) && !self.rules.contains(&violation.rule);
            if !is_settled {
                ranked.push((
                    *counts
                        .entry(violation.cause())
                        .and_modify(|count| *count += 1)
                        .or_insert(0),
                    violation,
                ));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked
            .into_iter()
            .take(ASKED_AGAIN + self.noisy_pages())
            .map(|(_, violation)| violation.clone())
            .collect()
    }

    /// The site has had noise, nothing is confirmed, and something is not known to be noise.
    pub fn leaves_undecided(&self, verdict: &Verdict) -> bool {
        !self.is_empty()
            && self.confirmed_causes(verdict).is_empty()
            && self.records.values().any(|record| !record.is_noise)
    }

    fn confirmed_causes<'a>(&self, verdict: &'a Verdict) -> HashSet<(&'a str, &'a str)> {
        all_of(verdict)
            .filter(|violation| self.is_confirmed(violation))
            .map(Violation::cause)
            .collect()
    }

    /// The more findings come and go, the likelier one of them is to last by chance, so each doubling costs a repeat.
    fn is_confirmed(&self, violation: &Violation) -> bool {
        self.records
            .get(&Fact::of(violation))
            .is_some_and(|record| {
                !record.is_noise
                    && record.repeats >= REPEATS
                    && record.repeats
                        >= REPEATS + (self.noisy_pages() + 1).next_power_of_two().ilog2()
            })
    }

    fn noisy_pages(&self) -> usize {
        self.records
            .iter()
            .filter(|(_, record)| record.is_noise)
            .map(|(fact, record)| (&fact.rule, &record.page))
            .collect::<HashSet<_>>()
            .len()
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// One sentence for all of it.
    pub fn note(&self) -> Option<String> {
        let mut pages = std::collections::BTreeMap::<&str, std::collections::BTreeSet<&str>>::new();
        for record in self.records.values().filter(|record| record.is_noise) {
            pages
                .entry(&record.sentence)
                .or_default()
                .insert(&record.page);
        }
        let each = pages.iter().map(|(sentence, pages)| match pages.first() {
            Some(page) if pages.len() == 1 => format!("{sentence} ({})", quote(page)),
            _ => format!("{sentence} ({})", count(pages.len(), "page")),
        });
        (!self.is_empty()).then(|| {
            format!(
                "This changes from one request to the next, so it does not block: {}.",
                some_of(each, 3)
            )
        })
    }
}
