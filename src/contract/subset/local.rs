//! One old shape beside one new one: what differs in them, and which pairs below them have to be looked at.

use std::cmp::Reverse;

use serde_json::Value;

use super::{Change, Flow};
use crate::contract::fit::own_misfit;
use crate::contract::{Property, Shape, ShapeId, Shapes, Types};
use crate::util::text::code;

/// The most alike of a union's alternatives that one of the other side's is held against.
const CANDIDATES: usize = 4;
/// Each format with one that has all its values.
const WIDER_FORMATS: [(&str, &str); 2] = [("int32", "int64"), ("float", "double")];

/// Those for which frameworks refuse any other text.
const ENFORCED_FORMATS: [&str; 8] = [
    "uuid",
    "date",
    "date-time",
    "time",
    "email",
    "uri",
    "ipv4",
    "ipv6",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pairing {
    pub flow: Flow,
    pub old: ShapeId,
    pub new: ShapeId,
    /// For two alternatives, in what they say of values of this type. None for two whole shapes.
    pub of_type: Option<Types>,
}

impl Pairing {
    /// From old and new, the side whose values are sent and the side that has to take them. And back again.
    fn ordered<T>(self, first: T, second: T) -> (T, T) {
        if self.flow == Flow::Output {
            (second, first)
        } else {
            (first, second)
        }
    }

    fn below(self, old: ShapeId, new: ShapeId) -> Vec<Self> {
        vec![Self {
            old,
            new,
            of_type: None,
            ..self
        }]
    }
}

/// Its sentence is the opening, the field's path, and the ending.
pub struct Local {
    pub change: Change,
    /// Empty for the value itself.
    pub field: String,
    pub aspect: String,
    pub opening: String,
    pub ending: String,
}

#[derive(Default)]
pub struct Found {
    pub locals: Vec<Local>,
    pub needs: Vec<(String, Vec<Pairing>)>,
}

impl Found {
    fn of_value(
        &mut self,
        change: Change,
        aspect: &str,
        opening: impl Into<String>,
        ending: impl Into<String>,
    ) {
        self.locals.push(Local {
            change,
            field: String::new(),
            aspect: aspect.into(),
            opening: opening.into(),
            ending: ending.into(),
        });
    }

    fn of_field(&mut self, change: Change, field: &Property, opening: &str) {
        self.locals.push(Local {
            change,
            field: field.name.clone(),
            aspect: String::new(),
            opening: opening.into(),
            ending: String::new(),
        });
    }

    /// A rule that the sender's values need not meet: `input` tells it of a request, and `output` of a response.
    fn of_rule(&mut self, flow: Flow, aspect: &str, input: String, output: String) {
        match flow {
            Flow::Output => self.of_value(Change::Minor, aspect, output, ""),
            _ => self.of_value(Change::InputNarrowed, aspect, input, ""),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Shaped<'a> {
    pub old: &'a Shapes,
    pub new: &'a Shapes,
}

type Leaf<'a> = (ShapeId, &'a Shape);

impl<'a> Shaped<'a> {
    pub fn look_at(self, pairing: Pairing) -> Found {
        let (old, new) = (self.old.get(pairing.old), self.new.get(pairing.new));
        let mut found = Found::default();
        let Some(types) = pairing.of_type else {
            self.alternatives(pairing, &mut found);
            return found;
        };
        other_keywords(&[old], &[new], &mut found);
        bounds(pairing, types, (old, new), &mut found);
        format(pairing, (old, new), &mut found);
        match (types, pairing.flow) {
            (Types::STRING, _) => patterns(pairing, (old, new), &mut found),
            (Types::ARRAY, _) => items(pairing, (old, new), &mut found),
            (Types::OBJECT, Flow::Output) => returned_properties(pairing, (old, new), &mut found),
            (Types::OBJECT, _) => taken_properties(self, pairing, (old, new), &mut found),
            _ => {}
        }
        found
    }

    /// Each alternative that is sent has to be taken by one on the other side.
    fn alternatives(self, pairing: Pairing, found: &mut Found) {
        let leaves = |shapes: &'a Shapes, id| -> Vec<Leaf> {
            shapes
                .leaves(id)
                .into_iter()
                .map(|leaf| (leaf, shapes.get(leaf)))
                .collect()
        };
        let (old, new) = (leaves(self.old, pairing.old), leaves(self.new, pairing.new));
        let (old_unions, new_unions) = (self.old.unions(pairing.old), self.new.unions(pairing.new));
        other_keywords(&old_unions, &new_unions, found);
        let unknown = |leaves: &[Leaf<'a>]| -> Vec<&Shape> {
            leaves
                .iter()
                .map(|(_, leaf)| *leaf)
                .filter(|leaf| leaf.is_unknown)
                .collect()
        };
        match (&unknown(&old)[..], &unknown(&new)[..]) {
            ([], []) => {}
            // A reference that leads nowhere has a finding of its own.
            (unknown_before, unknown_now) => {
                let is_too_wide = |leaves: &[Leaf], id| {
                    id != Shapes::UNKNOWN && leaves.iter().any(|(leaf, _)| *leaf == Shapes::UNKNOWN)
                };
                if is_too_wide(&old, pairing.old) || is_too_wide(&new, pairing.new) {
                    found.of_value(
                        Change::Unproven,
                        "alternatives",
                        "has too many alternatives to compare in",
                        "",
                    );
                }
                return other_keywords(unknown_before, unknown_now, found);
            }
        }
        let types_of = |leaves: &[Leaf]| {
            leaves
                .iter()
                .fold(Types::NONE, |types, (_, leaf)| types.or(leaf.types))
        };
        let (was, is) = (types_of(&old), types_of(&new));
        let (sent, taken) = pairing.ordered(was, is);
        let excused = match pairing.flow {
            Flow::Parameter if taken.has(Types::STRING) || taken.has(Types::ARRAY) => {
                Types::ALL.without(Types::ARRAY.or(Types::OBJECT))
            }
            Flow::Parameter => Types::NULL,
            _ => Types::NONE,
        };
        if !taken.or(excused).has(sent) {
            return match pairing.flow {
                Flow::Output => found.of_value(
                    Change::OutputLost,
                    "type",
                    "now returns",
                    format!(" as {is}, not {was}"),
                ),
                _ => found.of_value(
                    Change::InputNarrowed,
                    "type",
                    "now takes",
                    format!(" as {is}, not {was}"),
                ),
            };
        }
        let (senders, takers) = pairing.ordered(&old, &new);
        // One value of a list is written as it was alone, so the list's items have to take it.
        if let ([(_, list)], true) = (
            &new[..],
            pairing.flow == Flow::Parameter && !was.has(Types::ARRAY),
        ) && list.types.without(Types::NULL) == Types::ARRAY
        {
            return found
                .needs
                .push((String::new(), pairing.below(pairing.old, list.items)));
        }
        for (place, &(sender, shape)) in senders.iter().enumerate() {
            match &shape.values {
                Some(values) => listed_values(pairing.flow, (shape, values), takers, found),
                None => shape.types.and(taken).each().for_each(|types| {
                    self.match_up(pairing, (place, sender), types, takers, found)
                }),
            }
        }
    }

    fn match_up(
        self,
        pairing: Pairing,
        (place, sender): (usize, ShapeId),
        types: Types,
        takers: &[Leaf],
        found: &mut Found,
    ) {
        let (senders_shapes, takers_shapes) = pairing.ordered(self.old, self.new);
        let of_the_type = || {
            takers
                .iter()
                .enumerate()
                .filter(|(_, (_, taker))| taker.types.has(types))
        };
        let lists = |values: &[&str]| {
            values
                .iter()
                .all(|value| of_the_type().any(|(_, (_, taker))| taker.lists(value)))
        };
        if types == Types::NULL || types == Types::BOOLEAN && lists(&["true", "false"]) {
            if types == Types::NULL && !lists(&["null"]) {
                found.of_value(
                    Change::Unproven,
                    "null",
                    "has changed whether `null` is a value of",
                    "",
                );
            }
            return other_keywords_of_one(
                senders_shapes.get(sender),
                of_the_type().map(|(_, (_, taker))| *taker),
                found,
            );
        }
        let ranked = of_the_type()
            .filter(|(_, (_, taker))| taker.values.is_none())
            .map(|(other_place, &(taker, shape))| {
                let likeness = likeness(
                    (senders_shapes, senders_shapes.get(sender)),
                    (takers_shapes, shape),
                );
                (Reverse(likeness), other_place.abs_diff(place), taker)
            });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        match ranked.first() {
            None => found.of_rule(
                pairing.flow,
                "values",
                "now takes only listed values for".into(),
                "no longer lists the values of".into(),
            ),
            // No kind of that name is on the other side, and its fields are not to be held against another kind's.
            Some((Reverse(None), ..)) if takers.len() > 1 => match pairing.flow {
                Flow::Output => found.of_value(
                    Change::OutputLost,
                    "kinds",
                    "may now return another kind of object as",
                    "",
                ),
                _ => found.of_value(
                    Change::InputNarrowed,
                    "kinds",
                    "no longer takes one kind of object as",
                    "",
                ),
            },
            Some((Reverse(best), ..)) => {
                let alike = ranked
                    .iter()
                    .take(CANDIDATES)
                    .filter(|(Reverse(likeness), ..)| likeness.is_some() == best.is_some());
                let pair = |&(_, _, taker): &(_, _, ShapeId)| {
                    let (old, new) = pairing.ordered(sender, taker);
                    Pairing {
                        old,
                        new,
                        of_type: Some(types),
                        ..pairing
                    }
                };
                found.needs.push((String::new(), alike.map(pair).collect()));
            }
        }
    }
}

/// Higher for shapes that more likely stand for the same thing. None if a property that names their kind differs.
fn likeness((ours, one): (&Shapes, &Shape), (theirs, other): (&Shapes, &Shape)) -> Option<isize> {
    let mut shared = 0;
    for (own, same) in one
        .properties
        .iter()
        .filter_map(|own| Some((own, other.property(&own.name)?)))
    {
        let (own, same) = (ours.get(own.shape), theirs.get(same.shape));
        shared += match own.values.as_deref() {
            Some([kind]) if !same.lists(kind) => return None,
            Some([_]) if same.values.is_some() => 10,
            _ => 2 + isize::from(own.types == same.types),
        };
    }
    let has_the_same_rules = (&one.bounds, &one.patterns, &one.format)
        == (&other.bounds, &other.patterns, &other.format);
    Some(
        shared + isize::from(has_the_same_rules)
            - one.properties.len().abs_diff(other.properties.len()) as isize,
    )
}

fn listed_values(
    flow: Flow,
    (sender, values): (&Shape, &[String]),
    takers: &[Leaf],
    found: &mut Found,
) {
    // No value is held against a pattern, a format or the schemas below, so a change in those is not known to be harmless.
    let is_as_strict = |taker: &Shape| {
        taker
            .patterns
            .iter()
            .all(|pattern| sender.patterns.contains(pattern))
    };
    let has_rules_below = |taker: &Shape| {
        taker.is_closed
            || taker.others != 0
            || taker.items != 0
            || !taker.properties.is_empty()
            || !taker.first_items.is_empty()
            || taker
                .bounds
                .iter()
                .any(|bound| bound.keyword == "uniqueItems")
    };
    for text in values {
        let value: Value = serde_json::from_str(text).unwrap_or_default();
        let as_text =
            (flow == Flow::Parameter && !value.is_string()).then(|| Value::from(text.as_str()));
        let is_taken = |value: &Value| {
            takers
                .iter()
                .any(|(_, taker)| own_misfit(taker, value).is_none())
        };
        let is_taken_as_text = as_text.is_some_and(|text| value.is_null() || is_taken(&text));
        // Schemas do list values that their own rules refuse. Such a value is lost only with its place in the list.
        let is_listed_as_before = || {
            own_misfit(sender, &value).is_some()
                && takers.iter().any(|(_, taker)| taker.lists(text))
        };
        let fitting = || {
            takers
                .iter()
                .map(|(_, taker)| *taker)
                .filter(|taker| own_misfit(taker, &value).is_none())
        };
        let is_certain = |taker: &&Shape| {
            (!value.is_string() || is_as_strict(taker))
                && !((value.is_object() || value.is_array())
                    && taker.values.is_none()
                    && has_rules_below(taker))
        };
        if is_taken(&value) && !fitting().any(|taker| is_certain(&taker)) {
            found.of_value(
                Change::Unproven,
                text,
                format!("has other rules for the value {} of", code(text)),
                "",
            );
        }
        other_keywords_of_one(sender, fitting().filter(is_certain), found);
        let was_constant = matches!(takers, [(_, only)] if only.values.as_ref().is_some_and(|old| old.len() == 1 && !sender.lists(&old[0])));
        if flow == Flow::Output && was_constant {
            found.of_value(
                Change::OutputLost,
                text,
                format!("now returns {} for", code(text)),
                ", which had another constant value",
            );
        } else if !(is_taken(&value) || is_taken_as_text || is_listed_as_before()) {
            found.of_rule(
                flow,
                text,
                format!("no longer takes {} for", code(text)),
                format!("may now return {} for", code(text)),
            );
        }
    }
}

/// Tells each keyword that the two sides do not have alike.
fn other_keywords(old: &[&Shape], new: &[&Shape], found: &mut Found) {
    let [old, new] = [old, new].map(|shapes| {
        shapes
            .iter()
            .flat_map(|shape| &shape.other_keywords)
            .collect::<std::collections::BTreeSet<_>>()
    });
    for keyword in old.symmetric_difference(&new) {
        let ending = if keyword.is_beyond_the_limit {
            ", in a schema that is too large to compare in full"
        } else {
            ""
        };
        found.of_value(
            Change::Unproven,
            &keyword.name,
            format!("has changed {} for", code(&keyword.name)),
            ending,
        );
    }
}

/// One taker with the sender's own keywords is enough.
fn other_keywords_of_one<'a>(
    sender: &Shape,
    takers: impl Iterator<Item = &'a Shape>,
    found: &mut Found,
) {
    if let Some(taker) = takers.min_by_key(|taker| taker.other_keywords != sender.other_keywords) {
        other_keywords(&[sender], &[taker], found);
    }
}

/// Fields that have come, or have been deprecated.
fn notes(verb: &str, (old, new): (&Shape, &Shape), found: &mut Found) {
    for property in &new.properties {
        match old.property(&property.name) {
            None => found.of_field(Change::Noted, property, &format!("now also {verb}")),
            Some(before) if property.is_deprecated && !before.is_deprecated => {
                found.of_field(Change::Noted, property, "deprecates")
            }
            Some(_) => {}
        }
    }
    for property in old
        .properties
        .iter()
        .filter(|property| property.is_deprecated && new.property(&property.name).is_none())
    {
        found.of_field(Change::Noted, property, "has dropped the deprecated");
    }
}

fn bounds(pairing: Pairing, types: Types, (old, new): (&Shape, &Shape), found: &mut Found) {
    let (sender, taker) = pairing.ordered(old, new);
    for bound in taker
        .bounds_on(types)
        .filter(|bound| !sender.bounds.iter().any(|own| bound.follows_from(own)))
    {
        found.of_rule(
            pairing.flow,
            &bound.keyword,
            format!("now has {bound} for"),
            format!("no longer promises {bound} for"),
        );
    }
}

/// Whether one pattern takes all that another does cannot be told.
fn patterns(pairing: Pairing, (old, new): (&Shape, &Shape), found: &mut Found) {
    let (sender, taker) = pairing.ordered(old, new);
    match taker
        .patterns
        .iter()
        .find(|pattern| !sender.patterns.contains(pattern))
        .map(|pattern| code(pattern))
    {
        Some(pattern) if sender.patterns.is_empty() => found.of_rule(
            pairing.flow,
            "pattern",
            format!("now has the pattern {pattern} for"),
            format!("no longer promises the pattern {pattern} for"),
        ),
        Some(_) => found.of_value(Change::Minor, "pattern", "has another pattern for", ""),
        None => {}
    }
}

/// Any other format that comes or goes is a change of documentation.
fn format(pairing: Pairing, (old, new): (&Shape, &Shape), found: &mut Found) {
    let (sent, taken) = pairing.ordered(old.format.as_deref(), new.format.as_deref());
    if let (None, Some(format)) = (
        sent,
        taken.filter(|format| ENFORCED_FORMATS.contains(format)),
    ) {
        let format = code(format);
        found.of_rule(
            pairing.flow,
            "format",
            format!("now takes only the format {format} for"),
            format!("no longer promises the format {format} for"),
        );
    }
    let Some((was, is)) = old.format.as_deref().zip(new.format.as_deref()) else {
        return;
    };
    if was != is
        && !WIDER_FORMATS.contains(&pairing.ordered(was, is))
        && old.types.without(Types::NULL) == new.types.without(Types::NULL)
    {
        let (change, opening) = match pairing.flow {
            Flow::Output => (Change::OutputLost, "now returns"),
            _ => (Change::InputNarrowed, "now takes"),
        };
        found.of_value(
            change,
            "format",
            opening,
            format!(" as {}, not {}", code(is), code(was)),
        );
    }
}

fn items(pairing: Pairing, (old, new): (&Shape, &Shape), found: &mut Found) {
    let first_items = old.first_items.len().max(new.first_items.len());
    found.needs.extend((0..first_items).map(|place| {
        (
            format!("[{place}]"),
            pairing.below(old.item(place), new.item(place)),
        )
    }));
    found
        .needs
        .push(("[]".into(), pairing.below(old.items, new.items)));
}

fn taken_properties(
    shaped: Shaped,
    pairing: Pairing,
    (old, new): (&Shape, &Shape),
    found: &mut Found,
) {
    notes("takes", (old, new), found);
    let can_be_sent = |property: &&Property| !property.is_read_only;
    for property in new.properties.iter().filter(can_be_sent) {
        let before = old.property(&property.name).filter(can_be_sent);
        if property.is_required && !before.is_some_and(|before| before.is_required) {
            found.of_field(Change::NowRequired, property, "now requires");
        }
        found.needs.extend(before.map(|before| {
            (
                property.name.clone(),
                pairing.below(before.shape, property.shape),
            )
        }));
    }
    let is_gone = |property: &&Property| {
        new.property(&property.name).filter(can_be_sent).is_none() && !property.is_deprecated
    };
    for property in old.properties.iter().filter(can_be_sent).filter(is_gone) {
        let is_its_new_name = |other: &&Property| {
            !other.is_required
                && old.property(&other.name).is_none()
                && shaped.new.get(other.shape).types == shaped.old.get(property.shape).types
        };
        if let Some(other) = new
            .properties
            .iter()
            .filter(can_be_sent)
            .find(is_its_new_name)
            .filter(|_| !new.is_closed)
        {
            found.of_field(
                Change::InputNarrowed,
                property,
                &format!("takes {} in place of", code(&other.name)),
            );
            continue;
        }
        found.of_field(
            if new.is_closed {
                Change::InputNarrowed
            } else {
                Change::InputRemoved
            },
            property,
            "no longer takes",
        );
    }
    if new.is_closed && !old.is_closed {
        found.of_value(
            Change::InputNarrowed,
            "other fields",
            "now refuses unlisted fields in",
            "",
        );
    } else if old.others != 0 || new.others != 0 && !old.is_closed {
        found
            .needs
            .push(("*".into(), pairing.below(old.others, new.others)));
    }
}

fn returned_properties(pairing: Pairing, (old, new): (&Shape, &Shape), found: &mut Found) {
    let is_returned = |property: &&Property| !property.is_write_only;
    notes("returns", (old, new), found);
    if old.is_closed && !new.is_closed || old.others != 0 && new.others == 0 && !new.is_closed {
        found.of_value(
            Change::Unproven,
            "other fields",
            "no longer says which other fields may be in",
            "",
        );
    }
    for property in old.properties.iter().filter(is_returned) {
        let Some(now) = new.property(&property.name).filter(is_returned) else {
            if !property.is_deprecated {
                found.of_field(Change::OutputLost, property, "no longer returns");
            }
            continue;
        };
        if property.is_required && !now.is_required {
            // A model's field that gains a default is described as optional, and is still sent.
            let change = if now.has_default {
                Change::Minor
            } else {
                Change::OutputLost
            };
            found.of_field(change, property, "may now leave out");
        }
        found.needs.push((
            property.name.clone(),
            pairing.below(property.shape, now.shape),
        ));
    }
    if new.others != 0 {
        found
            .needs
            .push(("*".into(), pairing.below(old.others, new.others)));
    }
}
