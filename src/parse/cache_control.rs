//! The `Cache-Control` field by RFC 9111.

use super::link_header::{split_outside_quotes, unquote};

#[derive(Clone, Debug, Default)]
pub struct CacheControl {
    directives: Vec<(String, Option<String>)>,
}

const KNOWN: &[&str] = &[
    "max-age",
    "s-maxage",
    "no-cache",
    "no-store",
    "no-transform",
    "must-revalidate",
    "proxy-revalidate",
    "must-understand",
    "private",
    "public",
    "immutable",
    "stale-while-revalidate",
    "stale-if-error",
];
const LIFETIMES: [&str; 2] = ["max-age", "s-maxage"];

impl CacheControl {
    pub fn parse<'a>(fields: impl IntoIterator<Item = &'a str>) -> Self {
        let members = fields
            .into_iter()
            .flat_map(|field| split_outside_quotes(field, ','))
            .filter(|member| !member.is_empty());
        let directive = |member: &str| match member.split_once('=') {
            Some((name, value)) => (name.to_ascii_lowercase(), Some(unquote(value))),
            None => (member.to_ascii_lowercase(), None),
        };
        Self {
            directives: members.map(directive).collect(),
        }
    }

    pub fn declares_policy(&self) -> bool {
        self.directives
            .iter()
            .any(|(name, _)| KNOWN.contains(&name.as_str()))
    }

    /// Whether the directive is there without a list of field names, which would narrow it to those fields.
    pub fn has(&self, directive: &str) -> bool {
        self.directives
            .iter()
            .any(|(name, value)| name == directive && value.is_none())
    }

    /// Each value of a lifetime directive; `None` for one that is not a number of seconds.
    fn lifetimes<'a>(&'a self, directive: &'a str) -> impl Iterator<Item = Option<u64>> + 'a {
        self.directives
            .iter()
            .filter(move |(name, _)| name == directive)
            .map(|(_, value)| {
                let digits = value.as_deref().filter(|value| {
                    !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit())
                })?;
                Some(digits.parse().unwrap_or(u64::MAX))
            })
    }

    pub fn storable(&self, shared: bool) -> bool {
        !(self.has("no-store") || shared && self.has("private"))
    }

    /// For how many seconds a cache may reuse the response without asking, if the field says.
    pub fn freshness(&self, shared: bool) -> Option<u64> {
        if !self.storable(shared) || self.has("no-cache") {
            return Some(0);
        }
        let declared = self
            .lifetimes("s-maxage")
            .next()
            .filter(|_| shared)
            .or_else(|| self.lifetimes("max-age").next());
        declared.map(Option::unwrap_or_default)
    }

    pub fn contradiction(&self) -> Option<String> {
        for directive in LIFETIMES {
            let values: Vec<_> = self.lifetimes(directive).collect();
            if values.contains(&None) {
                return Some(format!("`{directive}` is not a number of seconds"));
            }
            if values.windows(2).any(|pair| pair[0] != pair[1]) {
                return Some(format!(
                    "`{directive}` is given twice with different values"
                ));
            }
            // `must-understand` is meant to be sent with `no-store`, as its fallback.
            if self.has("no-store")
                && !self.has("must-understand")
                && values.iter().any(|&seconds| seconds > Some(0))
            {
                return Some(format!(
                    "`no-store` forbids the storing that `{directive}` allows"
                ));
            }
        }
        let clash = [("public", "private"), ("no-store", "immutable")]
            .into_iter()
            .find(|(a, b)| self.has(a) && self.has(b));
        clash.map(|(a, b)| format!("`{a}` and `{b}` exclude each other"))
    }
}
