//! The proportions and sizes that rules share. Each can decide a red, so each has its reason.

/// In letters or characters: about eight words. A label, a date or a loading message is shorter.
pub const SENTENCE: usize = 40;

/// In letters or characters: a paragraph of about fifty words. An error, a notice or a description is shorter.
pub const PARAGRAPH: usize = 300;

/// In characters: all that a page has which only stands in the way, such as a challenge that explains itself at some length.
pub const SHORT_PAGE: usize = 2_000;

/// An author does a thing on a page or two. The same on this many pages is a template's doing.
pub const PAGES_OF_A_TEMPLATE: usize = 3;

/// At least half: two texts that share so much are versions of one.
pub fn is_half(part: usize, whole: usize) -> bool {
    part > 0 && part * 2 >= whole
}

/// Over half: what holds for so many is the rule, and not the exception.
pub fn is_most(part: usize, whole: usize) -> bool {
    part * 2 > whole
}

/// Over 80%. Editors do cut a text by half, but so much goes only by accident or by a decision worth a second look.
pub fn is_nearly_all(part: usize, whole: usize) -> bool {
    part * 5 > whole * 4
}
