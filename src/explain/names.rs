//! The names that a change takes out of the sources: of files, of keys in data, and of what a reference documents.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use crate::reading::{Block, BlockKind, Reading};
use crate::sources::is_prose;
use crate::util::text::pattern;
use crate::util::thresholds::is_nearly_all;

/// A slip of the keyboard changes this many letters at most.
const TYPO: usize = 2;

#[derive(Default)]
pub struct Names {
    /// Those that stood as a path, a string or a field does, and now stand there less often.
    references: HashSet<String>,
    /// Those that such references have newly.
    new_references: HashSet<String>,
    /// Any word that a file of code or settings now has less often.
    identifiers: HashSet<String>,
    /// The stems of the files that are left with next to nothing.
    emptied: Vec<String>,
}

impl Names {
    /// `new` is nothing for a file that is gone.
    pub fn changed_in(file: &str, old: &str, new: Option<&str>) -> Self {
        let (is_gone, new) = (new.is_none(), new.unwrap_or_default());
        let mut counts: HashMap<&str, (isize, isize)> = HashMap::default();
        for (text, step) in [(old, -1), (new, 1)] {
            for name in text
                .split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-'))
                .filter(|name| !name.is_empty())
            {
                let (before, rest) = text.split_at(name.as_ptr().addr() - text.as_ptr().addr());
                let has_an_extension = rest[name.len()..]
                    .strip_prefix('.')
                    .is_some_and(|rest| rest.starts_with(char::is_alphabetic));
                let count = counts.entry(name).or_default();
                count.0 += step;
                count.1 += if has_an_extension
                    || before.ends_with(['/', '.', '"', '\'', '<'])
                    || before.trim_end().ends_with("{{")
                {
                    step
                } else {
                    0
                };
            }
        }
        let those = |holds: &dyn Fn(&(isize, isize)) -> bool| {
            counts
                .iter()
                .filter(|(_, count)| holds(count))
                .map(|(name, _)| (*name).to_owned())
                .collect()
        };
        Self {
            references: those(&|count| count.1 < 0),
            new_references: those(&|count| count.1 > 0),
            // A file that is gone may only have a new name, and if not, its text has gone with it.
            identifiers: those(&|count| count.0 < 0 && !is_prose(file) && !new.is_empty()),
            emptied: Vec::from_iter(
                is_nearly_all(old.len().saturating_sub(new.len()), old.len())
                    .then(|| stem(file).to_owned())
                    .filter(|_| !is_prose(file) && !is_gone),
            ),
        }
    }

    pub fn and(mut self, other: Self) -> Self {
        self.references.extend(other.references);
        self.new_references.extend(other.new_references);
        self.identifiers.extend(other.identifiers);

        self.emptied.extend(other.emptied);
        self
    }

    /// Whether a reference to it was taken out, and not only mistyped. `exists` tells whether a name is a file's.
    pub fn drops_reference(&self, name: &str, exists: impl Fn(&str) -> bool) -> bool {
        self.references.contains(name)
            && !self
                .new_references
                .iter()
                .any(|new| is_a_typo(new, name) && !exists(new))
    }

    /// Whether a source calls a template that the change has emptied.
    pub fn empties_a_template_of(&self, source: &str) -> bool {
        let is_called = |name: &String| {
            source.match_indices(name).any(|(at, _)| {
                source[..at]
                    .trim_end()
                    .ends_with(['<', '%', '"', '\'', '/'])
            })
        };
        self.emptied.iter().any(is_called)
    }

    pub fn drops_identifier(&self, name: &str) -> bool {
        self.identifiers.contains(name)
    }
}

pub fn is_a_typo(new: &str, name: &str) -> bool {
    new != name
        && new.len().abs_diff(name.len()) <= TYPO
        && strsim::damerau_levenshtein(new, name) <= TYPO.min(name.len() / 2)
}

/// A file's name without its folder and its extensions.
pub fn stem(file: &str) -> &str {
    file.rsplit('/')
        .next()
        .unwrap_or_default()
        .split('.')
        .find(|part| !part.is_empty())
        .unwrap_or_default()
}

/// The keys on the lines of a span of front matter, data or a message catalogue, and the one that opens a group just above them.
pub fn keys_of(text: &str, span: std::ops::Range<usize>) -> Vec<String> {
    const LOOKBEHIND: usize = 2000;
    static KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^[\s-]*["']?([\w-]+)["']?\s*[:=]"#));
    static GROUP: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^[\s\["']*([\w-]+)["']?\s*(?:\]|:\s*[{|>]?)\s*$"#));
    let mut before = text
        [text.floor_char_boundary(span.start.saturating_sub(LOOKBEHIND))..span.start]
        .rsplit('\n');
    let own = before
        .next()
        .into_iter()
        .chain(text[span].lines().skip(1))
        .filter_map(|line| KEY.captures(line).or_else(|| GROUP.captures(line)));
    let group = before.next().and_then(|line| GROUP.captures(line));
    own.chain(group).map(|found| found[1].to_owned()).collect()
}

/// For each of these places, in order: the name in the last signature at or before it, and that of the class around that.
pub fn documented(reading: &Reading, places: &[usize]) -> Vec<Vec<String>> {
    static SIGNATURE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:([a-z]+) )*(?:[\w:]+\.)*(\w+) ?(?:[(:=<\[]|$)"));
    let (mut class, mut member) = (None, None);
    let mut names = |block: &Block| {
        let line = reading.opening(block, 200);
        // A sample defines names of its own, and a signature of several lines stands under a heading.
        let is_a_sample =
            block.kind() == BlockKind::Code && reading.text(block).trim().contains('\n');
        if let Some(signature) = SIGNATURE
            .captures(&line)
            .filter(|_| block.kind() != BlockKind::Row && !is_a_sample)
        {
            let is_a_class = signature.get(1).is_some_and(|word| {
                ["class", "exception", "struct", "interface"].contains(&word.as_str())
            });
            // "Parameters:" and its kin are parts of an entry, and no entries.
            if is_a_class {
                (class, member) = (Some(signature[2].to_owned()), None);
            } else if signature[0].ends_with('(') && !signature[0].ends_with(" (")
                || block.kind() == BlockKind::Heading
            {
                member = Some(signature[2].to_owned());
            }
        }
        class.iter().chain(&member).cloned().collect()
    };
    places
        .iter()
        .map(|&place| names(&reading.blocks[place]))
        .collect()
}
