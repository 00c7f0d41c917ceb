//! JSON that is safe to print in a CI log.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, PrettyFormatter, Serializer};

use super::{Report, stored};

pub fn render(value: &impl Serialize) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    write(value, PrettyFormatter::new(), &mut bytes)?;
    Ok(String::from_utf8(bytes)?)
}

/// A large site's report is written as it is made, and never held as text.
pub fn write_report(report: &Report, out: &mut dyn Write) -> anyhow::Result<()> {
    write(
        &stored::Report::from(report),
        LinePerFinding::default(),
        out,
    )
}

fn write(
    value: &impl Serialize,
    formatter: impl Formatter,
    out: &mut dyn Write,
) -> anyhow::Result<()> {
    let mut out = io::BufWriter::with_capacity(
        1 << 16,
        NoDoubleHash {
            out,
            after_hash: false,
        },
    );
    value
        .serialize(&mut Serializer::with_formatter(&mut out, formatter))
        .map_err(io::Error::from)?;
    out.write_all(b"\n")?;
    Ok(out.flush()?)
}

/// Indents a report down to its findings, and writes each of those on one line. Indented too, they are twice the size.
#[derive(Default)]
struct LinePerFinding {
    indented: PrettyFormatter<'static>,
    depth: usize,
}

/// Each method may go down a level before it writes, or up a level after.
macro_rules! by_depth {
    ($($method:ident($($first:ident)?) $down:literal $up:literal;)*) => {$(
        fn $method<W: ?Sized + Write>(&mut self, out: &mut W $(, $first: bool)?) -> io::Result<()> {
            const DEPTH_OF_A_FINDING: usize = 7;
            let depth = self.depth + $down;
            self.depth = depth - $up;
            match depth < DEPTH_OF_A_FINDING {
                true => self.indented.$method(out $(, $first)?),
                false => CompactFormatter.$method(out $(, $first)?),
            }
        }
    )*};
}

impl Formatter for LinePerFinding {
    by_depth! {
        begin_array() 1 0;
        begin_array_value(first) 0 0;
        end_array_value() 0 0;
        end_array() 0 1;
        begin_object() 1 0;
        begin_object_key(first) 0 0;
        begin_object_value() 0 0;
        end_object_value() 0 0;
        end_object() 0 1;
    }
}

/// A runner obeys `##[` even inside a JSON string. Escaping the second sign changes nothing for a JSON reader.
struct NoDoubleHash<'a> {
    out: &'a mut dyn Write,
    after_hash: bool,
}

impl Write for NoDoubleHash<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.after_hash && bytes.first() == Some(&b'#') {
            self.after_hash = false;
            return self.out.write_all(br"\u0023").map(|()| 1);
        }
        let length = memchr::memmem::find(bytes, b"##").map_or(bytes.len(), |at| at + 1);
        self.after_hash = bytes[..length]
            .last()
            .map_or(self.after_hash, |last| *last == b'#');
        self.out.write_all(&bytes[..length]).map(|()| length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_hashes_meet_however_the_bytes_are_cut() {
        let mut written = Vec::new();
        let mut out = NoDoubleHash {
            out: &mut written,
            after_hash: false,
        };
        for piece in ["a#", "#[b###", "c"] {
            out.write_all(piece.as_bytes()).unwrap();
        }
        assert_eq!(String::from_utf8(written).unwrap(), r"a#\u0023[b#\u0023#c");
    }
}
