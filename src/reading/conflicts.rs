//! Facts that a page and its mirror state differently: figures, and lines of code.
//!
//! One side saying more than the other is no conflict. Each must have, in the same role, a fact that the other lacks.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use super::figures::{self, Figure, QUANTITY};
use super::{Alignment, Block, BlockKind, Match, Reading, letters};
use crate::util::limits::VALUES_PER_PAGE;
use crate::util::text::{excerpt, pattern};

const LINE_CHARACTERS: usize = 120;

/// The two forms may be stamped at different moments of one build.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\W*(?:last |page )?(?:updated?|modified|generated|built|rendered|fetched)\b[^$€£]{0,25}(?:\b(?:19|20)[0-9]{2}\b|\bago\b)",
    )
});
/// What a highlighter takes out of a line, or puts before it.
static ANNOTATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(?:[0-9]+\s|[$>+%-]\s)?|(?://|#|<!--|/\*|--)\s*(?:\[!code .*|\([0-9]+\)!?.*|highlight-.*|-->|\*/|)\s*$",
    )
});

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Conflict {
    pub on_page: String,
    pub in_mirror: String,
    pub is_code: bool,
    /// The page's heading above it.
    pub heading: Option<String>,
}

impl Conflict {
    /// Whether a text has one of its two sides: the line of code, or the figure with what it counts.
    pub fn is_stated_in(&self, text: &str, side: &str) -> bool {
        let Some(figure) = figures::of(side).next().filter(|_| !self.is_code) else {
            return text.contains(side.trim_end_matches('…'));
        };
        figures::of(&figures::plainly(text)).any(|other| {
            other.value == figure.value && (figure.unit.is_empty() || other.unit == figure.unit)
        })
    }
}

/// A block with no equal on the other side.
struct Unpaired<'a> {
    block: &'a Block,
    place: usize,
    /// The number of its gap in the alignment, which the blocks in its place on the other side have too.
    gap: usize,
}

type Side<'a> = (&'a Reading, &'a [Unpaired<'a>]);

/// One side's version of a fact, with the place of its block.
#[derive(Clone)]
struct Stated {
    written: String,
    place: usize,
}

pub(super) fn between(
    page: &Reading,
    mirror: &Reading,
    alignment: &Alignment,
    source: &str,
) -> Vec<Conflict> {
    let (mut on_page, mut in_mirror) = (Vec::new(), Vec::new());
    for (gap, places) in alignment.gaps().into_iter().enumerate() {
        for (unpaired, reading, matches, places) in [
            (&mut on_page, page, &alignment.old, places.old),
            (&mut in_mirror, mirror, &alignment.new, places.new),
        ] {
            let places = places.filter(|&place| matches[place].equal().is_none());
            unpaired.extend(places.map(|place| Unpaired {
                block: &reading.blocks[place],
                place,
                gap,
            }));
        }
    }
    if on_page.is_empty() || in_mirror.is_empty() {
        return Vec::new();
    }
    let (page, mirror) = ((page, &on_page[..]), (mirror, &in_mirror[..]));
    let lines = changed_lines(page, mirror, source);
    let (mut ours, mut theirs) = (statements(page), statements(mirror));
    // A line of code that differs in a number is told once, as the line.
    let (our_code, their_code): (HashSet<usize>, HashSet<usize>) = lines
        .iter()
        .map(|(ours, theirs)| (ours.place, theirs.place))
        .unzip();
    ours.retain(|statement| !our_code.contains(&statement.place));
    theirs.retain(|statement| !their_code.contains(&statement.place));
    let figures = in_the_same_words(&ours, &theirs)
        .into_iter()
        .chain(of_the_same_unit(&ours, &theirs))
        .chain(words_for_prices(page.0, mirror.0, alignment));

    let mut told = HashSet::default();
    let pairs = figures
        .map(|pair| (pair, false))
        .chain(lines.into_iter().map(|pair| (pair, true)));
    let conflict = |((ours, theirs), is_code): ((Stated, Stated), bool)| Conflict {
        heading: page.0.heading_over(ours.place.saturating_sub(1)),
        on_page: ours.written,
        in_mirror: theirs.written,
        is_code,
    };
    pairs
        .filter(|((_, theirs), _)| told.insert(theirs.written.clone()))
        .take(VALUES_PER_PAGE)
        .map(conflict)
        .collect()
}

/// A block that has figures.
struct Statement {
    /// A hash of its letters without the figures.
    words: u64,
    figures: Vec<Figure>,
    place: usize,
    gap: usize,
}

impl Statement {
    fn values(&self) -> Vec<(&str, &str)> {
        self.figures.iter().map(Figure::quantity).collect()
    }

    /// A number that stands alone may be anything.
    fn is_bare(&self) -> bool {
        self.words == letters::hash(&[]) && self.figures.len() == 1
    }

    fn stated(&self, figure: &Figure) -> Stated {
        Stated {
            written: figure.written.clone(),
            place: self.place,
        }
    }
}

fn statements((reading, unpaired): Side) -> Vec<Statement> {
    let statement = |one: &Unpaired| {
        let letters = reading.letters(one.block);
        letters.iter().find(|byte| byte.is_ascii_digit())?;
        let text = figures::plainly(&reading.text(one.block));
        if one.block.is_links || STAMP.is_match(&excerpt(&text, 60).to_lowercase()) {
            return None;
        }
        let words = QUANTITY.replace_all(&text, "");
        let mut numbers = figures::of(&text).peekable();
        if one.block.kind() == BlockKind::Heading {
            numbers.next_if(|_| {
                !letters[0].is_ascii_digit()
                    && text.trim_start().starts_with(|c: char| c.is_ascii_digit())
            });
        }
        Some(Statement {
            words: letters::hash(&letters::of(words.as_bytes())),
            figures: numbers.collect(),
            place: one.place,
            gap: one.gap,
        })
    };
    unpaired.iter().filter_map(statement).collect()
}

/// Blocks that are the same but for their figures.
fn in_the_same_words(ours: &[Statement], theirs: &[Statement]) -> Vec<(Stated, Stated)> {
    fn whole(statements: &[Statement]) -> HashSet<(u64, Vec<(&str, &str)>)> {
        statements
            .iter()
            .map(|statement| (statement.words, statement.values()))
            .collect()
    }
    let (on_page, in_mirror) = (whole(ours), whole(theirs));
    let mut waiting: HashMap<(u64, usize), Vec<&Statement>> = HashMap::default();
    for statement in theirs
        .iter()
        .rev()
        .filter(|statement| !on_page.contains(&(statement.words, statement.values())))
    {
        waiting
            .entry((statement.words, statement.figures.len()))
            .or_default()
            .push(statement);
    }
    let mut pairs = Vec::new();

    for statement in ours
        .iter()
        .filter(|statement| !in_mirror.contains(&(statement.words, statement.values())))
    {
        let counterpart = waiting
            .get_mut(&(statement.words, statement.figures.len()))
            .and_then(Vec::pop);
        let Some(counterpart) = counterpart.filter(|_| !statement.is_bare()) else {
            continue;
        };
        let differing =
            statement
                .figures
                .iter()
                .zip(&counterpart.figures)
                .filter(|(own, other)| {
                    own.value != other.value
                        || [own, other]
                            .iter()
                            .all(|figure| !figure.quantity().1.is_empty())
                            && own.unit != other.unit
                });
        pairs.extend(
            differing.map(|(own, other)| (statement.stated(own), counterpart.stated(other))),
        );
    }
    pairs
}

/// For a mirror in other words: each side has a figure that the other lacks, and the two count the same thing. A number
/// that a page sets apart has no unit, so its place has to do.
fn of_the_same_unit(ours: &[Statement], theirs: &[Statement]) -> Vec<(Stated, Stated)> {
    fn all(statements: &[Statement]) -> impl DoubleEndedIterator<Item = (&Statement, &Figure)> {
        statements.iter().flat_map(|statement| {
            statement
                .figures
                .iter()
                .map(move |figure| (statement, figure))
        })
    }
    let on_page: HashSet<&str> = all(ours).map(|(_, figure)| figure.amount()).collect();
    let in_mirror: HashSet<&str> = all(theirs).map(|(_, figure)| figure.amount()).collect();
    let (mut by_unit, mut by_place) = (
        HashMap::<&str, Vec<Stated>>::default(),
        HashMap::<usize, Vec<Stated>>::default(),
    );
    for (statement, figure) in all(theirs)
        .rev()
        .filter(|(_, figure)| !on_page.contains(figure.amount()))
    {
        by_unit
            .entry(&figure.unit)
            .or_default()
            .push(statement.stated(figure));
        by_place
            .entry(statement.gap)
            .or_default()
            .push(statement.stated(figure));
    }
    let with_counterpart = |(statement, figure): (&Statement, &Figure)| {
        let waiting = match figure.unit.as_str() {
            // One with a leading zero is the number of a step or a card.
            "" if figure.written.starts_with('0') => None,
            "" if statement.is_bare() && statement.place > 0 => by_place.get_mut(&statement.gap),
            "" => None,
            unit => by_unit.get_mut(unit),
        };
        Some((statement.stated(figure), waiting?.pop()?))
    };
    all(ours)
        .filter(|(_, figure)| !in_mirror.contains(figure.amount()))
        .filter_map(with_counterpart)
        .collect()
}

/// Blocks that are the same, but that one has a price where the other has a word or two, such as "Free".
fn words_for_prices(
    page: &Reading,
    mirror: &Reading,
    alignment: &Alignment,
) -> Vec<(Stated, Stated)> {
    let edited = alignment
        .old
        .iter()
        .enumerate()
        .filter(|(_, found)| found.equal().is_none());
    let edited = edited.filter_map(|(place, found)| Some((place, found.partner()?)));
    let in_step = alignment
        .gaps()
        .into_iter()
        .filter(|gap| gap.old.len() == gap.new.len())
        .flat_map(|gap| gap.old.zip(gap.new));
    let conflict = |(place, other): (usize, usize)| {
        let (ours, theirs) = (&page.blocks[place], &mirror.blocks[other]);
        let is_one_priced = ours.has_price || theirs.has_price;
        if !is_one_priced
            || ours.kind() == BlockKind::Code
            || alignment.old[place]
                .equal()
                .or(alignment.new[other].equal())
                .is_some()
        {
            return None;
        }
        let [on_page, in_mirror] = differing_words(
            &figures::plainly(&page.text(ours)),
            &figures::plainly(&mirror.text(theirs)),
        );
        let is_one = is_a_price(&on_page) && is_a_phrase(&in_mirror)
            || is_a_phrase(&on_page) && is_a_price(&in_mirror);
        is_one.then_some((
            Stated {
                written: on_page,
                place,
            },
            Stated {
                written: in_mirror,
                place: other,
            },
        ))
    };
    edited.chain(in_step).filter_map(conflict).collect()
}

/// What is left of each text without the words that both start and end with.
pub fn differing_words(ours: &str, theirs: &str) -> [String; 2] {
    let [ours, theirs] = [ours, theirs].map(|text| {
        text.split_whitespace()
            .filter(|word| !letters::of(word.as_bytes()).is_empty())
            .collect::<Vec<_>>()
    });
    let is_same = |(a, b): &(&&str, &&str)| letters::of(a.as_bytes()) == letters::of(b.as_bytes());
    let start = ours.iter().zip(&theirs).take_while(is_same).count();
    let end = ours[start..]
        .iter()
        .rev()
        .zip(theirs[start..].iter().rev())
        .take_while(is_same)
        .count();
    [ours, theirs].map(|words| {
        words[start..words.len() - end]
            .join(" ")
            .trim_end_matches(['.', ',', ';'])
            .to_owned()
    })
}

/// It starts with a price, and has no other figure. A price of nothing is what "Free" says.
fn is_a_price(text: &str) -> bool {
    let figures: Vec<Figure> = figures::of(text).collect();
    !text.starts_with(char::is_alphabetic)
        && matches!(&figures[..], [only] if only.is_money() && !only.amount().is_empty())
}

fn is_a_phrase(text: &str) -> bool {
    matches!(text.split_whitespace().count(), 1 | 2)
        && text.chars().all(|c| c.is_alphabetic() || c == ' ')
}

fn line_key(line: &str) -> Vec<u8> {
    letters::without_spaces(ANNOTATION.replace_all(line, "").as_bytes())
}

/// Lines of code that are alike and not equal.
fn changed_lines(page: Side, mirror: Side, source: &str) -> Vec<(Stated, Stated)> {
    let has_code = |(_, unpaired): Side| {
        unpaired
            .iter()
            .any(|one| one.block.kind() == BlockKind::Code)
    };
    if !has_code(page) || !has_code(mirror) {
        return Vec::new();
    }
    // The source's own lines count, since code inside a component may not parse as code.
    let in_mirror = lines_of(mirror.0)
        .chain(source.lines().map(line_key))
        .collect();
    let (ours, theirs) = (
        own_lines(page, &in_mirror),
        own_lines(mirror, &lines_of(page.0).collect()),
    );
    let [our_lines, their_lines] = [&ours, &theirs].map(|lines| {
        Reading::of_blocks(
            BlockKind::Code,
            &lines.iter().map(|line| &line.written).collect::<Vec<_>>(),
        )
    });
    let edited = |(line, found): (Stated, Match)| match found {
        Match::Edited { partner, .. } => Some((line, theirs[partner?].clone())),
        _ => None,
    };
    ours.into_iter()
        .zip(Alignment::of(&our_lines, &their_lines).old)
        .filter_map(edited)
        .collect()
}

fn lines_of(reading: &Reading) -> impl Iterator<Item = Vec<u8>> {
    reading.blocks.iter().flat_map(|block| {
        reading
            .text(block)
            .lines()
            .map(line_key)
            .collect::<Vec<_>>()
    })
}

fn own_lines((reading, unpaired): Side, others: &HashSet<Vec<u8>>) -> Vec<Stated> {
    let mut own = Vec::new();
    for one in unpaired
        .iter()
        .filter(|one| one.block.kind() == BlockKind::Code)
    {
        let text = reading.text(one.block);
        let lines = text.lines().filter(|line| {
            !letters::of(excerpt(line, LINE_CHARACTERS).as_bytes()).is_empty()
                && !others.contains(&line_key(line))
        });

        own.extend(lines.map(|line| Stated {
            written: excerpt(line, LINE_CHARACTERS),
            place: one.place,
        }));
    }
    own
}
