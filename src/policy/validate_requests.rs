//! Validates the requests that a policy declares: its actions and its calls.

use reqwest::header::{HeaderName, HeaderValue};
use serde_json::Value;

use super::diagnostics::Fault;
use super::validate::Validator;
use super::written::{self, At, Table};
use crate::expectations::requests::{Action, Call, Callee, Done, PLACEHOLDER, Step, TokenPlace};
use crate::util::json_value;

const TOKEN_PREFIX: &str = "READYGATE_ACTION_";
const METHODS: [&str; 5] = ["POST", "PUT", "PATCH", "DELETE", "GET"];
/// They would send the request elsewhere, or garble it.
const RESERVED_HEADERS: [&str; 5] = [
    "host",
    "content-length",
    "transfer-encoding",
    "connection",
    "upgrade",
];

/// The placeholders that the steps so far have filled.
struct Known {
    names: Vec<String>,
    /// In an action that captures nothing, a word in braces in a body is text, and is sent as it is.
    judges_json: bool,
}

impl Validator {
    pub fn action(&mut self, table: At<written::Action>) -> Option<Action> {
        let mut written = table.value;
        let needs_done =
            written.done.is_none() && (written.confirm.is_some() || written.undo.is_some());
        self.ensure(
            !needs_done,
            &written.name,
            "this action has `confirm` or `undo`, and no `done`",
            "add `done`, by which their effect is judged",
        );
        written
            .request
            .capture
            .get_or_insert_default()
            .extend(written.capture.into_iter().flatten());
        let has_captures = written.request.capture.iter().flatten().next().is_some();
        let mut known = Known {
            names: Vec::new(),
            judges_json: has_captures,
        };
        let request = self.step(written.request, &mut known);
        known.names.push("id".into());
        // `done` is read before `confirm` too, and what was made is undone even if `confirm` fails.
        let done = written.done.and_then(|done| {
            Some(Done {
                path: self.step_path(done.path, &known)?,
                pointer: self.pointer(done.pointer)?,
                equals: done.equals,
            })
        });
        let confirm = written.confirm.and_then(|step| self.step(step, &mut known));
        Some(Action {
            token_place: self.token_place(written.token_header, written.token_query),
            token_env: written.token_env.and_then(|name| self.token_variable(name)),
            weak_token_env: written
                .weak_token_env
                .and_then(|name| self.token_variable(name)),
            id: written
                .id
                .and_then(|pointer| self.pointer(pointer))
                .unwrap_or_else(|| "/id".into()),
            risky: written.risky.unwrap_or(false),
            confirm,
            done,
            audit: written
                .audit
                .and_then(|audit| self.step_path(audit.path, &known)),
            undo: written.undo.and_then(|step| self.step(step, &mut known)),
            name: self.filled(written.name)?,
            request: request?,
        })
    }

    fn token_place(&mut self, header: Option<At<String>>, query: Option<At<String>>) -> TokenPlace {
        if let (Some(_), Some(query)) = (&header, &query) {
            self.fault(
                query,
                "this action has `token_header` too",
                "keep one of them",
            );
        }
        let in_header = header
            .and_then(|name| self.header_name(&name.value, &name))
            .map(TokenPlace::Header);
        in_header
            .or_else(|| self.filled(query?).map(TokenPlace::Query))
            .unwrap_or(TokenPlace::Bearer)
    }

    fn step(&mut self, written: written::Step, known: &mut Known) -> Option<Step> {
        let method = written.method.value.trim().to_ascii_uppercase();
        if !METHODS.contains(&method.as_str()) {
            self.faults.push(Fault::unknown(
                written.method.span,
                "method",
                &written.method.value,
                METHODS,
            ));
        }
        if let Some(json) = written.json.as_ref().filter(|_| known.judges_json) {
            self.placeholders(&json.value.to_string(), json, known);
        }
        if let Some(form) = &written.form {
            self.ensure(
                written.json.is_none(),
                form,
                "this step has `json` too",
                "a request has one body; keep one of them",
            );
            form.value
                .values()
                .for_each(|value| self.placeholders(&json_value::plain(value), form, known));
        }
        let step = Step {
            method,
            headers: self.headers(written.headers, known),
            json: written.json.map(|json| json.value),
            form: written.form.map(|form| {
                form.value
                    .into_iter()
                    .map(|(name, value)| (name, json_value::plain(&value)))
                    .collect()
            }),
            path: self.step_path(written.path, known)?,
            captures: written
                .capture
                .into_iter()
                .flatten()
                .filter_map(|(name, pointer)| self.capture(name, pointer))
                .collect(),
        };
        known
            .names
            .extend(step.captures.iter().map(|(name, _)| name.clone()));
        Some(step)
    }

    fn headers(&mut self, written: Table, known: &Known) -> Vec<(String, String)> {
        let header = |(name, value): (String, At<String>)| {
            self.placeholders(&value.value, &value, known);
            self.ensure(
                HeaderValue::try_from(&value.value).is_ok(),
                &value,
                "a header's value must be one line",
                "",
            )?;
            Some((self.header_name(&name, &value)?, value.value))
        };
        written.into_iter().flatten().filter_map(header).collect()
    }

    fn header_name(&mut self, name: &str, at: &At<String>) -> Option<String> {
        let name = HeaderName::try_from(name.trim())
            .ok()
            .filter(|name| !RESERVED_HEADERS.contains(&name.as_str()));
        self.ensure(
            name.is_some(),
            at,
            "a step cannot set a header of this name",
            "give a name such as `X-API-Key`",
        );
        name.map(|name| name.to_string())
    }

    fn capture(&mut self, name: String, pointer: At<String>) -> Option<(String, String)> {
        let is_a_name = PLACEHOLDER
            .find(&format!("{{{name}}}"))
            .is_some_and(|found| found.len() == name.len() + 2)
            && name != "id";
        self.ensure(
            is_a_name,
            &pointer,
            "a capture's name is of letters, digits and `_`, and is not `id`",
            "`id` is a key of the action itself",
        )?;
        Some((name, self.pointer(pointer)?))
    }

    fn placeholders<T>(&mut self, text: &str, at: &At<T>, known: &Known) {
        let mut names = PLACEHOLDER
            .captures_iter(text)
            .filter_map(|found| found.get(2));
        if let Some(name) =
            names.find(|name| !known.names.iter().any(|known| known == name.as_str()))
        {
            let filled: Vec<String> = known
                .names
                .iter()
                .map(|name| format!("`{{{name}}}`"))
                .collect();
            let filled = if filled.is_empty() {
                "none".into()
            } else {
                filled.join(", ")
            };
            let help = format!(
                "earlier steps fill {filled}; add it to `capture`, or write it in double braces to send it as it is"
            );
            self.fault(
                at,
                format!("unknown placeholder `{{{}}}`", name.as_str()),
                help,
            );
        }
    }

    fn step_path(&mut self, written: At<String>, known: &Known) -> Option<String> {
        self.placeholders(&written.value, &written, known);
        self.request_path(written)
    }

    pub fn calls(&mut self, written: Option<Vec<written::Call>>) -> Vec<Call> {
        let mut names = std::collections::HashSet::new();
        for call in written
            .iter()
            .flatten()
            .filter(|call| !names.insert(call.name.value.trim()))
        {
            self.fault(
                &call.name,
                "another call has this name",
                "give each its own",
            );
        }
        self.each(written, Self::call)
    }

    fn call(&mut self, written: written::Call) -> Option<Call> {
        let callee = match (written.path, written.tool, written.arguments) {
            (Some(path), None, None) => {
                self.ensure(
                    !PLACEHOLDER.is_match(&path.value),
                    &path,
                    "a call's path has no placeholders",
                    "write a real value in its place",
                )?;
                Callee::Path(self.request_path(path)?)
            }
            (None, Some(tool), arguments) => Callee::Tool {
                name: self.filled(tool)?,
                arguments: Value::Object(
                    arguments
                        .into_iter()
                        .flat_map(|arguments| arguments.value)
                        .collect(),
                ),
            },
            _ => {
                self.fault(
                    &written.name,
                    "a call has either `path`, or `tool` with any `arguments`",
                    "a GET's parameters go in the path's query",
                );
                return None;
            }
        };
        self.ensure(
            written.pointer.is_some() == written.equals.is_some(),
            &written.name,
            "`pointer` and `equals` go together",
            "give both, or neither; `contains` looks in the whole answer",
        )?;
        Some(Call {
            callee,
            contains: written.contains.and_then(|text| self.filled(text)),
            equals: written
                .pointer
                .and_then(|pointer| self.pointer(pointer))
                .zip(written.equals.map(|value| value.value)),
            name: self.filled(written.name)?,
        })
    }

    fn request_path(&mut self, written: At<String>) -> Option<String> {
        let path = &written.value;
        let stays = path.starts_with('/') && !path.starts_with("//") && !path.contains('\\');
        self.ensure(
            stays,
            &written,
            "a request's path must start with one `/`",
            "probes go only to the target, so give a path and no host",
        )
        .map(|()| written.value)
    }

    fn pointer(&mut self, written: At<String>) -> Option<String> {
        self.ensure(
            written.value.starts_with('/'),
            &written,
            "a JSON pointer starts with `/`",
            "write it as `/id` or `/order/status`",
        )
        .map(|()| written.value)
    }

    fn token_variable(&mut self, written: At<String>) -> Option<String> {
        let is_ours = written.value.starts_with(TOKEN_PREFIX)
            && written
                .value
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let help = "a pull request can edit the policy, so it may not name any other secret";
        self.ensure(
            is_ours,
            &written,
            &format!("only variables named `{TOKEN_PREFIX}*` are accepted"),
            help,
        )
        .map(|()| written.value)
    }
}
