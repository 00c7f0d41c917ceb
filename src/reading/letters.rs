//! Text folded to its letters and digits, so that case, spacing, quotes, emphasis and Unicode forms do not count.
//!
//! No script needs to have words. Stored reports hold hashes of the result, so neither the folding nor the hash changes.

use encoding_rs::Encoding;
use unicode_normalization::char::decompose_compatible;

use super::figures::{NUMBER, plain_number};
use crate::text::is_unspaced_script;
use crate::web::page_path::mix;

pub const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺";

const KEPT: u8 = 1;
const DIGIT: u8 = 2;
/// Kept only before a digit: `$12.50` is not `1250`.
const SIGN: u8 = 4;

const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0_u8);
    while byte.is_ascii() {
        classes[byte as usize] = match byte {
            b'0'..=b'9' => KEPT | DIGIT,
            b'a'..=b'z' | b'A'..=b'Z' | b'%' => KEPT,
            b'.' | b'$' => SIGN,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

pub fn of(text: &[u8]) -> Vec<u8> {
    let mut letters = Vec::new();
    fold_into(text, &mut letters);
    letters
}

pub fn fold_into(mut text: &[u8], letters: &mut Vec<u8>) {
    while !text.is_empty() {
        let (ascii, rest) = text.split_at(Encoding::ascii_valid_up_to(text));
        fold_ascii(ascii, letters);
        let (other, rest) = rest.split_at(rest.iter().take_while(|byte| !byte.is_ascii()).count());
        for character in other.utf8_chunks().flat_map(|chunk| chunk.valid().chars()) {
            fold_other(character, letters);
        }
        text = rest;
    }
}

/// With no branch on a byte, since spaces come too irregularly for one to be predicted.
fn fold_ascii(text: &[u8], letters: &mut Vec<u8>) {
    let start = letters.len();
    letters.resize(start + text.len(), 0);
    let (room, mut length, mut previous) = (&mut letters[start..], 0, 0);
    for &byte in text {
        let class = CLASSES[usize::from(byte)];
        length += usize::from(previous >> 2 & class >> 1 & 1);
        // This bit makes a letter small, and every other byte that is kept has it already.
        room[length] = byte | 0x20;
        length += usize::from(class & KEPT);
        previous = class;
    }
    letters.truncate(start + length);
}

fn fold_other(character: char, letters: &mut Vec<u8>) {
    let mut keep = |kept: char| letters.extend_from_slice(kept.encode_utf8(&mut [0; 4]).as_bytes());
    if matches!(character, '\u{4E00}'..='\u{9FFF}') {
        return keep(character);
    }
    decompose_compatible(character, |part| {
        if part.is_alphanumeric() || CURRENCY_SIGNS.contains(part) {
            part.to_lowercase().for_each(&mut keep);
        }
    });
}

pub fn hash(letters: &[u8]) -> u64 {
    let step =
        |hash: u64, word: u64| (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (words, rest) = letters.as_chunks();
    let of_words = words.iter().fold(letters.len() as u64, |hash, word| {
        step(hash, u64::from_le_bytes(*word))
    });
    mix(step(
        of_words,
        rest.iter()
            .fold(0, |word, &byte| word << 8 | u64::from(byte)),
    ))
}

/// In code, case and every sign count. Only spacing does not.
pub fn hash_of_code(code: &[u8]) -> u64 {
    hash(&without_spaces(code))
}

pub fn without_spaces(code: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(code.len());
    for chunk in code.utf8_chunks() {
        for word in chunk
            .valid()
            .split(|c: char| c.is_whitespace() || c == '\u{200B}')
        {
            kept.extend_from_slice(word.as_bytes());
        }
    }
    kept
}

/// Hashes of a text's numbers, of the stems of its words, and of each pair of characters in a script with no spaces.
pub fn words(text: &str) -> impl Iterator<Item = u64> {
    const STEM: usize = 5;
    let spaced = text
        .split(|c: char| !c.is_alphabetic() || is_unspaced_script(c))
        .filter(|word| word.len() > 2)
        .map(|word| hash(&of(word.chars().take(STEM).collect::<String>().as_bytes())));
    let pairs = text.chars().zip(text.chars().skip(1));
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
        assert_eq!(of(b"Version 4.2, at $9."), b"version4.2at$9");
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
