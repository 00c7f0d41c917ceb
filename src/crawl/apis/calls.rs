//! `[[call]]`: read-only requests, each with a result that the policy expects.

use serde_json::Value;

use super::mcp::Trouble;
use crate::contract::{ShapeId, Shapes, misfit};
use crate::crawl::evidence::{ApiFile, State, Unread};
use crate::crawl::session::Session;
use crate::expectations::requests::{Call, Callee};
use crate::fetch::{Read, Request};
use crate::parse::json;
use crate::snapshot::Reason;
use crate::util::encoding;
use crate::util::json_value::{self, one_or_many};
use crate::util::limits::ANSWER_BYTES;
use crate::util::text::{code, quote};

pub struct Called {
    pub name: String,
    pub outcome: Outcome,
}

/// Each but the first with a sentence.
pub enum Outcome {
    AsExpected,
    Fails(String),
    OtherResult(String),
    Contradicts(String),
    NotReadOnly(String),
    Unread(Unread),
}

/// Those that are plain GETs.
pub async fn over_http(session: &Session, apis: &[ApiFile]) -> Vec<Called> {
    let mut called = Vec::new();
    for call in &session.wanted.calls {
        if let Callee::Path(path) = &call.callee {
            called.push(Called {
                name: call.name.clone(),
                outcome: get(session, call, path, apis).await,
            });
        }
    }
    called
}

async fn get(session: &Session, call: &Call, path: &str, apis: &[ApiFile]) -> Outcome {
    let scope = &session.scope;
    let request = Request::get(scope.with_query(path), Read::Whole(ANSWER_BYTES))
        .with_header("accept", "application/json, */*;q=0.5");
    let response = match session.get_on_target(request).await {
        Ok(response) => response,
        Err(failure) if matches!(failure.reason, Reason::Redirect | Reason::TooLarge) => {
            return Outcome::Fails(failure.detail);
        }
        Err(failure) => return Outcome::Unread(failure.into()),
    };
    match session.without_content::<()>(&response) {
        None => {
            let text = encoding::decode(
                &response.body,
                response.head.media_type().charset.as_deref(),
            );
            let value = json::from_text(&text).ok();
            let outcome =
                Outcome::against(session, call, &text, value.as_ref().unwrap_or(&Value::Null));
            match (declared(apis, &response.head), &value) {
                (Some(schema), Some(value)) => outcome.held_to(schema, value),
                _ => outcome,
            }
        }
        Some(State::Unknown(why)) => Outcome::Unread(why),
        Some(_) if response.head.not_followed.is_some() => {
            Outcome::Fails("it redirects away from the site, or to a sign-in page".into())
        }
        Some(_) => Outcome::Fails(format!("it answers {}", response.head.status)),
    }
}

/// The schema of the answer to a GET. A path with no parameter wins over a template.
fn declared<'a>(apis: &'a [ApiFile], head: &crate::fetch::Head) -> Option<(&'a Shapes, ShapeId)> {
    let segments = |path: &str| {
        path.trim_end_matches('/')
            .split('/')
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let asked = segments(head.url.path());
    let fits = |template: Vec<String>| {
        template.len() == asked.len()
            && template
                .iter()
                .zip(&asked)
                .all(|(part, given)| part == given || part.starts_with('{') && part.ends_with('}'))
    };
    let contracts = apis
        .iter()
        .filter_map(|file| Some(&file.fetched.found()?.contract));
    let (api, operation) = contracts
        .flat_map(|api| api.operations.iter().map(move |operation| (api, operation)))
        .filter(|(_, operation)| {
            operation.method == "GET"
                && fits(segments(&format!("{}{}", operation.base, operation.path)))
        })
        .min_by_key(|(_, operation)| operation.path.matches('{').count())?;
    let response = [head.status.to_string(), "2XX".into()]
        .into_iter()
        .find_map(|status| {
            operation
                .responses
                .iter()
                .find(|response| response.status == status)
        })?;
    Some((
        &api.shapes,
        response
            .bodies
            .iter()
            .find(|body| body.media_type == head.media_type().essence)?
            .shape,
    ))
}

impl Outcome {
    fn held_to(self, (shapes, id): (&Shapes, ShapeId), value: &Value) -> Self {
        match (self, misfit(shapes, id, value)) {
            (Self::AsExpected, Some(why)) => Self::Contradicts(format!(
                "the answer does not fit its declared schema: {}",
                quote(why)
            )),
            (outcome, _) => outcome,
        }
    }

    pub fn of_tool(
        session: &Session,
        call: &Call,
        result: Result<Value, Trouble>,
        schema: (&Shapes, ShapeId),
    ) -> Self {
        let result = match result {
            Ok(result) => result,
            Err(Trouble::Unread(why)) => return Self::Unread(why),
            Err(trouble) => return Self::Fails(trouble.to_string()),
        };
        if result["resultType"] == "input_required" {
            return Self::Fails("the tool asks for more input, and gives no result".into());
        }
        let texts = one_or_many(&result["content"]).iter().filter_map(|block| {
            block["text"]
                .as_str()
                .or(block["resource"]["text"].as_str())
        });
        let text = texts.collect::<Vec<_>>().join("\n");
        if result["isError"] == true {
            return Self::Fails(format!(
                "the tool gives an error{}",
                shown(session, || format!(": {}", quote(text)))
            ));
        }
        let structured = result
            .get("structuredContent")
            .cloned()
            .or_else(|| json::from_text(&text).ok());
        let value = structured.unwrap_or_default();
        Self::against(session, call, &text, &value).held_to(schema, &value)
    }

    fn against(session: &Session, call: &Call, text: &str, value: &Value) -> Self {
        // In JSON, a phrase may stand with some of its letters escaped.
        let is_there = |phrase: &&String| {
            text.contains(*phrase)
                || !value.is_null() && value.to_string().contains(*phrase)
                || has_phrase(value, phrase)
        };
        if let Some(phrase) = call.contains.as_ref().filter(|phrase| !is_there(phrase)) {
            return Self::OtherResult(format!(
                "the answer does not hold {}{}",
                quote(phrase),
                shown(session, || format!(". It starts {}", quote(text)))
            ));
        }
        let Some((pointer, expected)) = &call.equals else {
            return Self::AsExpected;
        };
        match value.pointer(pointer) {
            Some(found)
                if found == expected
                    || found
                        .as_f64()
                        .is_some_and(|number| Some(number) == expected.as_f64()) =>
            {
                Self::AsExpected
            }
            Some(found) => Self::OtherResult(format!(
                "{} is {}not {}",
                code(pointer),
                shown(session, || format!("{}, ", code(&found.to_string()))),
                code(&expected.to_string())
            )),
            None => Self::OtherResult(format!(
                "the answer has nothing at {}{}",
                code(pointer),
                shown(session, || {
                    let start = if value.is_null() {
                        text.to_owned()
                    } else {
                        value.to_string()
                    };
                    format!(". It starts {}", quote(start))
                })
            )),
        }
    }
}

/// An answer to a request with credentials may hold anybody's data, and a report may be public.
fn shown(session: &Session, quotation: impl FnOnce() -> String) -> String {
    if session.fetcher.credentials.were_given() {
        String::new()
    } else {
        quotation()
    }
}

fn has_phrase(value: &Value, phrase: &str) -> bool {
    match value {
        Value::String(text) => text.contains(phrase),
        Value::Array(items) => items.iter().any(|item| has_phrase(item, phrase)),
        _ => json_value::members(value).any(|(_, member)| has_phrase(member, phrase)),
    }
}
