//! A link set in JSON (RFC 9264), as an API catalog (RFC 9727) serves it.

use serde_json::Value;

use super::json::{self, Unreadable};
use crate::util::json_value::filled;
use crate::util::text::quote;

#[derive(Clone, Debug, Default)]
pub struct Linkset {
    pub contexts: usize,
    /// Relation type and target.
    pub links: Vec<(String, String)>,
}

impl Linkset {
    pub fn targets<'a>(&'a self, relation: &'a str) -> impl Iterator<Item = &'a str> {
        self.links
            .iter()
            .filter(move |(rel, _)| rel == relation)
            .map(|(_, href)| href.as_str())
    }
}

pub fn parse(bytes: &[u8]) -> Result<Linkset, Unreadable> {
    let shape =
        |why: String| Unreadable::Malformed(format!("it does not have a linkset's shape: {why}"));
    let document = json::from_bytes(bytes)?;
    let contexts = document["linkset"]
        .as_array()
        .ok_or_else(|| shape("there is no `linkset` array".into()))?;
    let mut linkset = Linkset {
        contexts: contexts.len(),
        links: Vec::new(),
    };
    for context in contexts {
        let context = context
            .as_object()
            .ok_or_else(|| shape("a member of `linkset` is not an object".into()))?;
        for (relation, targets) in context.iter().filter(|(name, _)| *name != "anchor") {
            let targets = match targets {
                Value::Array(targets) => targets,
                // RFC 9264 section 4.2.5 has readers ignore members that they do not know.
                Value::String(text) if !text.starts_with('/') && !text.contains("://") => continue,
                _ => {
                    return Err(shape(format!(
                        "the value of {} is not an array of targets",
                        quote(relation)
                    )));
                }
            };
            if matches!(relation.as_str(), "link" | "links") {
                return Err(shape(format!(
                    "{} is not a relation type; each relation must be a member of its own",
                    quote(relation)
                )));
            }
            for target in targets {
                let href = filled(&target["href"]).ok_or_else(|| {
                    shape(format!("a target of {} has no `href`", quote(relation)))
                })?;
                linkset
                    .links
                    .push((relation.to_ascii_lowercase(), href.to_owned()));
            }
        }
    }
    Ok(linkset)
}
