//! robots.txt by RFC 9309. Written here because no crate keeps the deciding line.

use std::borrow::Cow;

use crate::util::encoding;
use crate::web::robots_rules::{Group, Rule, normalise};

#[derive(Clone, Debug, Default)]
pub struct Robots {
    pub groups: Vec<Group>,
    pub sitemaps: Vec<String>,
    /// The targets of `Agentmap` lines.
    pub agent_maps: Vec<String>,
    pub signals: Vec<SignalLine>,
    /// Saved as UTF-16, which crawlers do not read.
    pub utf16: bool,
    /// A CDN added a block of its own.
    pub managed: bool,
    /// The file went on beyond the size limit.
    pub truncated: bool,
}

/// A `Content-Signal` or `Content-Usage` line.
#[derive(Clone, Debug)]
pub struct SignalLine {
    pub field: &'static str,
    pub value: String,
    pub line: u32,
    /// It stands in a `*` group, or before any group.
    pub for_everyone: bool,
}

pub fn parse(bytes: &[u8], truncated: bool) -> Robots {
    let mut robots = Robots {
        utf16: encoding::is_utf16(bytes),
        truncated,
        ..Robots::default()
    };
    let bytes = if robots.utf16 {
        Cow::Owned(encoding::decode(bytes, None).into_owned().into_bytes())
    } else {
        Cow::Borrowed(bytes)
    };
    // Half a rule would cover more than the whole one.
    let end = if truncated {
        memchr::memrchr2(b'\n', b'\r', &bytes).unwrap_or(0)
    } else {
        bytes.len()
    };
    let lines = bytes[..end].split(|&byte| byte == b'\n').flat_map(|line| {
        line.strip_suffix(b"\r")
            .unwrap_or(line)
            .split(|&byte| byte == b'\r')
    });

    let (mut naming_agents, mut in_managed_block) = (false, false);
    for (line, text) in (1..).zip(lines) {
        let text = text
            .strip_prefix(b"\xEF\xBB\xBF")
            .filter(|_| line == 1)
            .unwrap_or(text)
            .trim_ascii();
        if text.eq_ignore_ascii_case(b"# BEGIN Cloudflare Managed content") {
            (in_managed_block, robots.managed) = (true, true);
        } else if text.eq_ignore_ascii_case(b"# END Cloudflare Managed content") {
            in_managed_block = false;
        }
        let record = &text[..memchr::memchr(b'#', text).unwrap_or(text.len())];
        let Some(colon) = memchr::memchr(b':', record) else {
            continue;
        };
        let value = record[colon + 1..].trim_ascii();
        let value_text = || String::from_utf8_lossy(value).into_owned();
        match record[..colon].trim_ascii().to_ascii_lowercase().as_slice() {
            b"user-agent" => {
                if !naming_agents {
                    robots.groups.push(Group {
                        managed: in_managed_block,
                        ..Group::default()
                    });
                }
                naming_agents = true;
                if let Some(group) = robots.groups.last_mut() {
                    group.agents.extend(product_token(value));
                }
            }
            field @ (b"allow" | b"disallow") => {
                naming_agents = false;
                if let Some(group) = robots.groups.last_mut().filter(|_| !value.is_empty()) {
                    group.rules.push(Rule {
                        allow: field == b"allow",
                        pattern: pattern(value),
                        line,
                    });
                }
            }
            b"sitemap" if !value.is_empty() => robots.sitemaps.push(value_text()),
            b"agentmap" if !value.is_empty() => robots.agent_maps.push(value_text()),
            field @ (b"content-signal" | b"content-usage") => {
                let field = if field == b"content-signal" {
                    "Content-Signal"
                } else {
                    "Content-Usage"
                };
                let for_everyone = robots
                    .groups
                    .last()
                    .is_none_or(|group| group.agents.iter().any(|agent| agent == "*"));
                robots.signals.push(SignalLine {
                    field,
                    value: value_text(),
                    line,
                    for_everyone,
                });
            }
            _ => {}
        }
    }
    robots
}

/// Digits are kept although the RFC has none, because real tokens such as `AI2Bot` do.
fn product_token(value: &[u8]) -> Option<String> {
    if value.split(u8::is_ascii_whitespace).next() == Some(b"*") {
        return Some("*".into());
    }
    let token = value
        .split(|byte| !(byte.is_ascii_alphanumeric() || b"-_".contains(byte)))
        .next()?;
    (!token.is_empty()).then(|| String::from_utf8_lossy(token).to_ascii_lowercase())
}

/// `$` is special only at the end.
fn pattern(value: &[u8]) -> String {
    let (open, anchor) = value
        .strip_suffix(b"$")
        .map_or((value, ""), |open| (open, "$"));
    normalise(open).replace('$', "%24") + anchor
}
