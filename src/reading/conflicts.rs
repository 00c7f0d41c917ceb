//! Facts that a page and its mirror state differently: figures, and lines of code.
//!
//! One side saying more than the other is no conflict. Each must have, in the same role, a fact that the other lacks.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use super::figures::{self, Figure, QUANTITY};
use super::letters;
use super::parity::Unpaired;
use super::{BlockKind, Reading};
use crate::text::{excerpt, pattern};

/// Lines of each side that are tried against each other.
const LINES_TRIED: usize = 40;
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

#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    pub on_page: String,
    pub in_mirror: String,
    pub is_code: bool,
    /// The page's heading above it.
    pub heading: Option<String>,
}

type Side<'a> = (&'a Reading, &'a [Unpaired<'a>]);

/// One side's version of a fact, with the place of its block.
#[derive(Clone)]
struct Stated {
    written: String,
    place: usize,
}

pub(super) fn between(page: Side, mirror: Side, source: &str) -> Vec<Conflict> {
    if page.1.is_empty() || mirror.1.is_empty() {
        return Vec::new();
    }
    let lines = changed_lines(page, mirror, source);
    let (mut ours, mut theirs) = (statements(page), statements(mirror));
    // A line of code that differs in a number is told once, as the line.
    ours.retain(|statement| lines.iter().all(|(line, _)| line.place != statement.place));
    theirs.retain(|statement| lines.iter().all(|(_, line)| line.place != statement.place));
    let figures = in_the_same_words(&ours, &theirs)
        .into_iter()
        .chain(of_the_same_unit(&ours, &theirs));

    let mut told = HashSet::default();
    let pairs = figures
        .map(|pair| (pair, false))
        .chain(lines.into_iter().map(|pair| (pair, true)));
    let conflict = |((ours, theirs), is_code): ((Stated, Stated), bool)| {
        let heading = page.0.blocks[..ours.place]
            .iter()
            .rfind(|block| block.kind() == BlockKind::Heading);
        Conflict {
            on_page: ours.written,
            in_mirror: theirs.written,
            is_code,
            heading: heading.map(|heading| page.0.opening(heading, 60)),
        }
    };
    pairs
        .filter(|((_, theirs), _)| told.insert(theirs.written.clone()))
        .map(conflict)
        .collect()
}

/// A block that has figures.
struct Statement {
    /// A hash of its letters without the figures.
    words: u64,
    figures: Vec<Figure>,
    place: usize,
    /// The last block before it that both sides have.
    after: u64,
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
            after: one.after,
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
        let twin = waiting
            .get_mut(&(statement.words, statement.figures.len()))
            .and_then(Vec::pop);
        let Some(twin) = twin.filter(|_| !statement.is_bare()) else {
            continue;
        };
        let differing = statement
            .figures
            .iter()
            .zip(&twin.figures)
            .filter(|(own, other)| {
                own.value != other.value
                    || [own, other]
                        .iter()
                        .all(|figure| !figure.quantity().1.is_empty())
                        && own.unit != other.unit
            });
        pairs.extend(differing.map(|(own, other)| (statement.stated(own), twin.stated(other))));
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
        HashMap::<u64, Vec<Stated>>::default(),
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
            .entry(statement.after)
            .or_default()
            .push(statement.stated(figure));
    }
    let with_twin = |(statement, figure): (&Statement, &Figure)| {
        let waiting = match figure.unit.as_str() {
            "" if statement.is_bare() && statement.after != 0 => by_place.get_mut(&statement.after),
            "" => None,
            unit => by_unit.get_mut(unit),
        };
        Some((statement.stated(figure), waiting?.pop()?))
    };
    all(ours)
        .filter(|(_, figure)| !in_mirror.contains(figure.amount()))
        .filter_map(with_twin)
        .collect()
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
    let (ours, mut theirs) = (
        own_lines(page, &in_mirror),
        own_lines(mirror, &lines_of(page.0).collect()),
    );
    let mut pairs = Vec::new();
    for line in ours {
        let likeness = theirs
            .iter()
            .map(|other| strsim::normalized_levenshtein(&line.written, &other.written));
        let likest = likeness
            .enumerate()
            .max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
        if let Some((place, _)) = likest.filter(|(_, likeness)| (0.5..1.0).contains(likeness)) {
            pairs.push((line, theirs.remove(place)));
        }
    }
    pairs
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
            line.contains(char::is_alphanumeric) && !others.contains(&line_key(line))
        });
        let room = LINES_TRIED - own.len();
        own.extend(lines.take(room).map(|line| Stated {
            written: excerpt(line, LINE_CHARACTERS),
            place: one.place,
        }));
    }
    own
}
