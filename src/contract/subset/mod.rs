//! What a change to a schema does to a caller. A request may widen, and a response may narrow.
//!
//! Each pair of an old and a new shape is looked at once, for what differs in it and for the pairs that it rests on. How
//! bad each is then spreads upwards, so cycles need no special care and shared schemas cost nothing twice.

mod local;
#[cfg(test)]
mod soundness;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};

use foldhash::{HashMap, HashSet};

use self::local::{Local, Pairing, Shaped};
use super::{ShapeId, Shapes};
use crate::util::limits::SHAPE_PAIRS;
use crate::util::text::code;

/// Of each weight, for one request or response.
const DIFFERENCES: usize = 50;
/// Those in named schemas are told once for all operations, so there is room for more.
const DIFFERENCES_IN_SCHEMAS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    Input,
    /// Input that travels as text, where there is no null and a string takes any number.
    Parameter,
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Change {
    NowRequired,
    InputNarrowed,
    /// A server may well ignore what it no longer lists.
    InputRemoved,
    OutputLost,
    /// Few callers will notice.
    Minor,
    /// It may be harmless, and that cannot be shown.
    Unproven,
    /// A field has come, or has been deprecated. It is only for the changelog.
    Noted,
}

impl Change {
    fn weight(self) -> u8 {
        match self {
            Self::Noted => 1,
            Self::Minor | Self::Unproven => 2,
            Self::InputRemoved => 3,
            _ => 4,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub change: Change,
    /// The field, and what about it has changed.
    pub item: String,
    /// Goes on from the name of the operation or tool.
    pub says: String,
    /// The same, told of the nearest schema that has a name.
    pub in_schema: Option<Box<InSchema>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InSchema {
    pub name: String,
    pub item: String,
    pub says: String,
}

struct Pair {
    new: ShapeId,
    /// It has only notes, and an earlier operation has told those.
    is_told: bool,
    locals: Vec<Local>,
    /// Each with the step that leads there, and the pairs of which any one will do.
    needs: Vec<(String, Vec<usize>)>,
    needed_by: Vec<usize>,
    /// Of the worst change in it or below it.
    weight: u8,
}

pub struct Comparer<'a> {
    shaped: Shaped<'a>,
    pairs: Vec<Pair>,
    places: HashMap<Pairing, usize>,
}

impl<'a> Comparer<'a> {
    pub fn new(old: &'a Shapes, new: &'a Shapes) -> Self {
        Self {
            shaped: Shaped { old, new },
            pairs: Vec::new(),
            places: HashMap::default(),
        }
    }

    /// Some pairs were left out.
    pub fn is_exhausted(&self) -> bool {
        self.pairs.len() >= SHAPE_PAIRS
    }

    pub fn have_the_same_types(&self, old: ShapeId, new: ShapeId) -> bool {
        self.shaped.old.get(old).types == self.shaped.new.get(new).types
    }

    /// `name` is that of a parameter, and empty for a whole body.
    pub fn differences(
        &mut self,
        flow: Flow,
        old: ShapeId,
        new: ShapeId,
        name: &str,
    ) -> Vec<Difference> {
        let known = self.pairs.len();
        let top = self.explore(Pairing {
            flow,
            old,
            new,
            of_type: None,
        });
        self.spread(known);
        self.gather(top, flow, name)
    }

    fn explore(&mut self, top: Pairing) -> usize {
        let mut waiting = Vec::new();
        let top = self.place_of(top, &mut waiting);
        while let Some((place, pairing)) = waiting.pop().filter(|_| !self.is_exhausted()) {
            let found = self.shaped.look_at(pairing);
            for (step, candidates) in found.needs {
                let candidates: Vec<usize> = candidates
                    .into_iter()
                    .map(|candidate| self.place_of(candidate, &mut waiting))
                    .collect();
                candidates
                    .iter()
                    .for_each(|&candidate| self.pairs[candidate].needed_by.push(place));
                self.pairs[place].needs.push((step, candidates));
            }
            self.pairs[place].locals = found.locals;
        }
        top
    }

    fn place_of(&mut self, pairing: Pairing, waiting: &mut Vec<(usize, Pairing)>) -> usize {
        *self.places.entry(pairing).or_insert_with(|| {
            waiting.push((self.pairs.len(), pairing));
            self.pairs.push(Pair {
                new: pairing.new,
                is_told: false,
                locals: Vec::new(),
                needs: Vec::new(),
                needed_by: Vec::new(),
                weight: 0,
            });
            self.pairs.len() - 1
        })
    }

    /// Those before `first` are settled, and rest on no later one. A weight only rises, so this ends.
    fn spread(&mut self, first: usize) {
        let mut waiting: Vec<usize> = (first..self.pairs.len()).collect();
        let mut is_waiting = vec![true; waiting.len()];
        while let Some(place) = waiting.pop() {
            is_waiting[place - first] = false;
            let pair = &self.pairs[place];
            let below = pair
                .needs
                .iter()
                .filter_map(|(_, candidates)| Some(self.pairs[self.best(candidates)?].weight));
            let weight = pair
                .locals
                .iter()
                .map(|local| local.change.weight())
                .chain(below)
                .max()
                .unwrap_or(0);
            if weight > pair.weight {
                waiting.extend(
                    pair.needed_by
                        .iter()
                        .filter(|&&above| !std::mem::replace(&mut is_waiting[above - first], true)),
                );
                self.pairs[place].weight = weight;
            }
        }
    }

    fn best(&self, candidates: &[usize]) -> Option<usize> {
        candidates
            .iter()
            .copied()
            .min_by_key(|&candidate| self.pairs[candidate].weight)
    }

    /// Each by its shortest path.
    fn gather(&mut self, top: usize, flow: Flow, name: &str) -> Vec<Difference> {
        let (mut differences, mut counts, mut items) = (Vec::new(), [0; 5], HashSet::default());
        let (mut waiting, mut seen) = (
            VecDeque::from([(top, name.to_owned(), None)]),
            HashSet::default(),
        );
        let mut untold: BTreeMap<Change, usize> = BTreeMap::new();
        while let Some((place, path, within)) = waiting.pop_front() {
            if self.pairs[place].weight == Change::Noted.weight()
                && std::mem::replace(&mut self.pairs[place].is_told, true)
            {
                continue;
            }
            let pair = &self.pairs[place];
            let within: Option<(&str, String)> = self
                .shaped
                .new
                .get(pair.new)
                .name
                .as_deref()
                .map(|name| (name, name.to_owned()))
                .or(within);
            for difference in pair.locals.iter().map(|local| {
                let in_schema = within.as_ref().map(|(name, path)| {
                    let Difference { item, says, .. } = described(local, path, flow);
                    Box::new(InSchema {
                        name: (*name).to_owned(),
                        item,
                        says,
                    })
                });
                Difference {
                    in_schema,
                    ..described(local, &path, flow)
                }
            }) {
                let count = &mut counts[usize::from(difference.change.weight())];
                if items.insert((difference.change, difference.item.clone())) {
                    *count += 1;
                    match *count <= DIFFERENCES
                        || difference.change == Change::Noted
                        || difference.in_schema.is_some() && *count <= DIFFERENCES_IN_SCHEMAS
                    {
                        true => differences.push(difference),
                        false => *untold.entry(difference.change).or_default() += 1,
                    }
                }
            }
            for (step, candidates) in &pair.needs {
                let next = self
                    .best(candidates)
                    .filter(|&next| self.pairs[next].weight > 0 && seen.insert(next));
                waiting.extend(next.map(|next| {
                    (
                        next,
                        joined(&path, step),
                        within
                            .as_ref()
                            .map(|(name, path)| (*name, joined(path, step))),
                    )
                }));
            }
        }
        // Their number is their item, so that accepting these does not cover more.
        differences.extend(untold.into_iter().map(|(change, number)| Difference {
            change,
            item: format!("{number} more"),
            says: format!("has {number} more changes of this kind"),
            in_schema: None,
        }));
        differences
    }
}

fn joined(path: &str, step: &str) -> String {
    /// A schema may be nested in itself any number of times.
    const LONGEST: usize = 200;
    let dot = if path.is_empty() || step.is_empty() || step.starts_with('[') {
        ""
    } else {
        "."
    };
    let whole = format!("{path}{dot}{step}");
    whole[whole.ceil_char_boundary(whole.len().saturating_sub(LONGEST))..].to_owned()
}

fn described(local: &Local, path: &str, flow: Flow) -> Difference {
    let path = joined(path, &local.field);
    let field = match (path.as_str(), flow) {
        ("", Flow::Output) => "its answer".into(),
        ("", _) => "its input".into(),
        _ => code(&path),
    };
    let parts = [path.as_str(), local.aspect.as_str()]
        .into_iter()
        .filter(|part| !part.is_empty());
    Difference {
        change: local.change,
        item: parts.collect::<Vec<_>>().join(": "),
        says: format!("{} {field}{}", local.opening, local.ending),
        in_schema: None,
    }
}
