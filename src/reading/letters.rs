//! Text folded to its letters and digits, so that case, spacing, quotes, emphasis and Unicode forms do not count.
//!
//! No script needs to have words. Keys are worked out when a snapshot is loaded, so the folding can be corrected.

use std::sync::OnceLock;

use twox_hash::XxHash3_64;
use unicode_normalization::char::decompose_compatible;

use super::figures::{NUMBER, plain_number};
use crate::util::text::is_unspaced_script;
use crate::web::page_path::mix;

pub const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺";

/// Characters up to here are folded once, and looked up after that. They are the alphabets, punctuation and kana.
const LOOKED_UP: usize = 0x3100;

pub fn of(text: &[u8]) -> Vec<u8> {
    let mut letters = Vec::new();
    fold_into(text, &mut letters);
    letters
}

/// `text` is UTF-8. Tells whether it has a currency's sign and a digit, which costs nothing to see here.
pub fn fold_into(text: &[u8], letters: &mut Vec<u8>) -> bool {
    let (mut at, mut has_digit, mut has_currency) = (0, false, false);
    while at < text.len() {
        at += fold_plain(&text[at..], letters);
        while let Some(&byte) = text
            .get(at)
            .filter(|byte| byte.is_ascii_digit() || !byte.is_ascii())
        {
            if byte.is_ascii_digit() {
                // `$12.50` is not `1250`, and `-5` is not `5`.
                letters.extend(ends_in_a_minus(&text[..at]).then_some(b'-'));
                letters.extend(text[..at].last().filter(|sign| b".$".contains(sign)));
                has_digit = true;
                has_currency |= text[..at].ends_with(b"$");
                letters.push(byte);
                at += 1;
                letters.extend(text.get(at).filter(|sign| **sign == b'%'));
            } else {
                let length = (byte.leading_ones() as usize).clamp(1, text.len() - at);
                has_currency |= matches!(
                    text[at..],
                    [0xC2, 0xA3 | 0xA5, ..] | [0xE2, 0x82, 0xA0..=0xBF, ..]
                );
                fold_other(&text[at..at + length], letters);
                at += length;
            }
        }
    }
    has_digit && has_currency
}

/// Whether a number after this text is negative. A dash after a word or a number is a hyphen, or marks a range.
pub fn ends_in_a_minus(before: &[u8]) -> bool {
    fn without_a_dash(text: &[u8]) -> Option<&[u8]> {
        ["-", "−", "–", "—"]
            .iter()
            .find_map(|dash| text.strip_suffix(dash.as_bytes()))
    }
    let before = before.strip_suffix(b"$").unwrap_or(before);
    // A typesetter makes one dash of two or three hyphens.
    let rest = std::iter::successors(without_a_dash(before), |rest| without_a_dash(rest)).last();
    rest.is_some_and(|rest| !rest.last().is_some_and(u8::is_ascii_alphanumeric))
}

/// Folds up to the first digit or byte that is not ASCII, or 64 bytes, and gives how many that were.
///
/// Every byte of every page comes through here, so the letters are found all at once and copied a word at a time.
fn fold_plain(text: &[u8], letters: &mut Vec<u8>) -> usize {
    const STEP: usize = u64::BITS as usize;
    const COPIED: usize = STEP / 2;
    const LOWER_CASE: u8 = 0x20;
    let mut padded;
    let bytes = match text.first_chunk() {
        Some(bytes) => bytes,
        None => {
            padded = [0; STEP + COPIED];
            padded[..text.len()].copy_from_slice(text);
            &padded
        }
    };
    let is_other = |byte: u8| byte.is_ascii_digit() | !byte.is_ascii();
    let has_others = bytes[..STEP]
        .iter()
        .fold(false, |found, &byte| found | is_other(byte));
    let others = if has_others { bits(bytes, is_other) } else { 0 };
    let plain = bits(bytes, |byte| (byte | LOWER_CASE).is_ascii_lowercase())
        & !others
        & others.wrapping_sub(1);
    // Words are also parted in the middle of the step, so that none is longer than one copy.
    let mut firsts = plain & (!(plain << 1) | 1 << COPIED);
    let mut lasts = plain & (!(plain >> 1) | 1 << (COPIED - 1));
    let (mut kept, mut length) = ([0; STEP + COPIED], 0);
    while firsts != 0 {
        let first = firsts.trailing_zeros() as usize;
        kept[length % STEP..][..COPIED].copy_from_slice(&bytes[first..][..COPIED]);
        length += lasts.trailing_zeros() as usize + 1 - first;
        (firsts, lasts) = (firsts & (firsts - 1), lasts & lasts.wrapping_sub(1));
    }
    let end = letters.len() + length;
    letters.extend(kept[..STEP].iter().map(|byte| byte | LOWER_CASE));
    letters.truncate(end);
    (others.trailing_zeros() as usize).min(text.len())
}

/// A bit for each of the first 64 bytes that passes the test.
#[inline(always)]
fn bits<const N: usize>(bytes: &[u8; N], test: impl Fn(u8) -> bool) -> u64 {
    let flags: [u8; 64] = std::array::from_fn(|at| u8::from(test(bytes[at])));
    // The product has the lowest bit of each of eight bytes in its top byte.
    let gathered =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags
        .as_chunks()
        .0
        .iter()
        .rfold(0, |bits, eight| bits << 8 | gathered(eight))
}

fn fold_other(encoded: &[u8], letters: &mut Vec<u8>) {
    static TABLE: [OnceLock<Box<[u8]>>; LOOKED_UP] = [const { OnceLock::new() }; LOOKED_UP];
    let Some(character) = std::str::from_utf8(encoded)
        .ok()
        .and_then(|text| text.chars().next())
    else {
        return;
    };
    match TABLE.get(character as usize) {
        Some(known) => letters.extend_from_slice(known.get_or_init(|| folded(character).into())),
        None if matches!(character, '\u{4E00}'..='\u{9FFF}') => letters.extend_from_slice(encoded),
        None => letters.extend(folded(character)),
    }
}

fn folded(character: char) -> Vec<u8> {
    let mut kept = String::new();
    decompose_compatible(character, |part| {
        if part.is_alphanumeric() || CURRENCY_SIGNS.contains(part) {
            kept.extend(plain_digit(part).to_lowercase());
        }
    });
    kept.into_bytes()
}

/// The digits of Arabic, Persian, the scripts of India and Thai, as ASCII. Any other character stays.
pub fn plain_digit(character: char) -> char {
    let value = match u32::from(character) {
        code @ (0x660..=0x669 | 0x6F0..=0x6F9 | 0xE50..=0xE59) => code & 0xF,
        code @ 0x900..0xE00 if (0x66..=0x6F).contains(&(code & 0x7F)) => (code & 0xF) - 6,
        _ => return character,
    };
    char::from_digit(value, 10).unwrap_or(character)
}

/// Whether one has a space or a line break wherever the other has, and both are the same otherwise.
pub fn differ_only_in_spaces(one: &[u8], other: &[u8]) -> bool {
    // With no branch, so that the compiler compares many bytes at once.
    let differences = |all: u8, (&one, &other): (&u8, &u8)| all | one.max(b' ') ^ other.max(b' ');
    one.len() == other.len() && one.iter().zip(other).fold(0, differences) == 0
}

pub fn hash(letters: &[u8]) -> u64 {
    XxHash3_64::oneshot(letters)
}

/// In code, case and every sign count. Only spacing does not.
pub fn hash_of_code(code: &[u8]) -> u64 {
    hash(&without_spaces(code))
}

pub fn without_spaces(code: &[u8]) -> Vec<u8> {
    // With no branch, since spaces come at no steady beat.
    let (mut kept, mut length) = (code.to_vec(), 0);
    for &byte in code {
        kept[length] = byte;
        length += usize::from(byte > b' ');
    }
    kept.truncate(length);
    // Highlighters indent with no-break spaces, and let long names break at zero-width ones.
    if kept.iter().any(|byte| matches!(byte, 0xC2 | 0xE2 | 0xE3)) {
        kept = String::from_utf8_lossy(&kept)
            .replace(|c: char| c.is_whitespace() || c == '\u{200B}', "")
            .into_bytes();
    }
    kept
}

/// Hashes of a text's numbers, of the stems of its words, and of each pair of characters in a script with no spaces.
pub fn words(text: &str, is_code: bool) -> impl Iterator<Item = u64> {
    const STEM: usize = 5;
    let spaced = text
        .split(|c: char| !c.is_alphabetic() || is_unspaced_script(c))
        // The shortest words of prose are in every text.
        .filter(move |word| word.len() > if is_code { 0 } else { 2 })
        .map(|word| {
            word.chars()
                .take(STEM)
                .flat_map(char::to_lowercase)
                .fold(1_u64, |stem, letter| {
                    stem.rotate_left(12) ^ u64::from(letter)
                })
        });
    let dense = if text.is_ascii() { "" } else { text };
    let pairs = dense.chars().zip(dense.chars().skip(1));
    let unspaced = pairs
        .filter(|&(first, second)| is_unspaced_script(first) && is_unspaced_script(second))
        .map(|(first, second)| mix(u64::from(first) << 32 | u64::from(second)));
    let numbers = NUMBER
        .find_iter(text)
        .map(|number| hash(plain_number(number.as_str()).as_bytes()));
    spaced.chain(unspaced).chain(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn form_is_folded_and_figures_are_not() {
        let same = |a: &str, b: &str| of(a.as_bytes()) == of(b.as_bytes());
        assert!(same(
            "It’s a “Café” – _open_.",
            "it's a \"cafe\u{301}\" -- OPEN"
        ));
        assert!(same("月に２回、\n水を。", "月に2回 水を"));
        assert!(same("5,000\u{A0}plants.", "5000 plants"));
        assert!(!same("$12.50", "$1250"));
        assert!(!same("$5", "€5"));
        assert!(!same("5%", "5"));
        assert!(!same("down to -5", "down to 5") && !same("-$5", "$5"));
        assert!(same("-5", "−5") && same("3-5", "3–5") && same("a ---5", "a —5"));
        assert_eq!(of(b"Version 4.2, at $9."), b"version4.2at$9");
    }

    #[test]
    fn many_at_a_time_gives_what_one_at_a_time_does() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2_000 {
            let text: Vec<u8> = (0..random.usize(..600))
                .map(|_| random.u8(..128))
                .filter(|byte| !b".$%-".contains(byte) && (!byte.is_ascii_digit() || byte % 8 == 7))
                .collect();
            let wanted: Vec<u8> = text
                .iter()
                .filter(|byte| byte.is_ascii_alphanumeric())
                .map(u8::to_ascii_lowercase)
                .collect();
            assert_eq!(of(&text), wanted);
        }
    }

    #[test]
    fn code_keeps_its_signs_and_not_its_spacing() {
        assert_eq!(
            hash_of_code(b"if a == b {\n\tgo()\n}"),
            hash_of_code("if a\u{A0}== b { go() }".as_bytes())
        );
        assert_ne!(hash_of_code(b"a == b"), hash_of_code(b"a != b"));
    }
}
