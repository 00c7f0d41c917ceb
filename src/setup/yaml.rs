//! A project's text as a value in YAML.

use crate::util::text::is_unprintable;

/// `indent` is that of the lines of a block, which a text of several lines becomes.
pub fn value(text: &str, indent: usize) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '.')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || " ./-_&:@=".contains(c))
        && !text.contains(": ")
        && !text.ends_with([':', ' '])
        && crate::parse::yaml::parse(text).is_ok_and(|read| read == text)
        // The older YAML that GitLab reads takes these for truth values.
        && !["y", "n", "yes", "no", "on", "off"].contains(&&*text.to_ascii_lowercase());
    let fits_a_block = text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.contains(|c| c != '\n' && is_unprintable(c));
    if is_plain {
        text.to_owned()
    } else if fits_a_block {
        text.lines().fold("|".into(), |block, line| {
            format!("{block}\n{:indent$}{line}", "")
        })
    } else {
        // A JSON string is a YAML string too.
        serde_json::Value::from(text).to_string()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_text_reads_back_as_itself() {
        for text in [
            "a b",
            "a: b",
            "a #b",
            "true",
            "null",
            ".5",
            "3.10",
            "- a",
            "a\n  b: c\n",
            " a\nb",
            "a\r\nb",
            "'",
            "*a",
            "",
        ] {
            let read = crate::parse::yaml::parse(&format!("key: {}\n", super::value(text, 2)));
            assert_eq!(read.unwrap()["key"], text);
        }
    }
}
