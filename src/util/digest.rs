//! Digests that name things the same way on every machine and in every release.

use sha2::Digest;

/// 48 bits: short enough to paste, and two of a million ids are still unlikely to meet.
pub const ID_DIGITS: usize = 12;

/// The SHA-256 digest of `bytes` in lower-case hexadecimal.
pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex(&sha2::Sha256::digest(bytes))
}

/// A short id for a sequence of texts.
pub fn short_id<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = sha2::Sha256::new();
    for part in parts {
        hasher.update(part);
        // No text holds this byte, so two different sequences never run together into one.
        hasher.update([0xFF]);
    }
    hex(&hasher.finalize()[..ID_DIGITS / 2])
}

fn hex(bytes: &[u8]) -> String {
    let nibbles = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xF]);
    nibbles
        .filter_map(|nibble| char::from_digit(nibble.into(), 16))
        .collect()
}
