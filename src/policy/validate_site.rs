//! Validates what the policy says of the site: its address, agents, pages and questions.

use url::Url;

use super::diagnostics::Fault;
use super::validate::Validator;
use super::written::{self, At};
use crate::expectations::{AgentWishes, PATH_PLACEHOLDER, PageWishes, Question};
use crate::web::agents::{AGENTS, Purpose};
use crate::web::{address, page_path, schema_org};

impl Validator {
    pub fn production_url(&mut self, written: &At<String>) -> Option<Url> {
        address::production_url(&written.value)
            .map_err(|why| self.fault(written, why, "write it as `https://example.com`"))
            .ok()
    }

    fn plain_path(&mut self, written: At<String>) -> Option<String> {
        let is_plain =
            written.value.trim().starts_with('/') && !written.value.contains(['*', '?', '#']);
        self.ensure(
            is_plain,
            &written,
            "this must be one plain path",
            "write the path below the site's base, such as `/checkout`, with no glob or query",
        )?;
        Some(page_path::readable(written.value.trim()).into_owned())
    }

    pub fn agents(&mut self, written: written::Agents) -> AgentWishes {
        let allow = self.each(written.allow, Self::agent);
        for name in written.block.iter().flatten().filter(|name| {
            allow
                .iter()
                .any(|allowed| allowed.eq_ignore_ascii_case(name.value.trim()))
        }) {
            self.fault(
                name,
                "this is in both `allow` and `block`",
                "keep one; a product token in one list wins over its purpose in the other",
            );
        }
        AgentWishes {
            allow,
            block: self.each(written.block, Self::agent),
            closed: self.each(written.closed, Self::plain_path),
        }
    }

    /// Any product token is accepted, apart from a near miss of a known name, which is more likely a slip.
    fn agent(&mut self, written: At<String>) -> Option<String> {
        let name = written.value.trim();
        let known = || {
            Purpose::NAMED
                .map(Purpose::name)
                .into_iter()
                .chain(AGENTS.iter().map(|(token, _)| *token))
        };
        let distance = known()
            .map(|known| strsim::damerau_levenshtein(&known.to_lowercase(), &name.to_lowercase()))
            .min();
        let is_token = !name.is_empty()
            && name.len() <= 100
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if distance == Some(1) || !is_token || ["train", "all"].contains(&name) {
            self.faults.push(Fault::unknown(
                written.span.clone(),
                "purpose or agent",
                name,
                known(),
            ));
            return None;
        }
        Some(name.to_owned())
    }

    pub fn page(&mut self, written: written::Page) -> Option<PageWishes> {
        let (types, text, terms) = (
            self.each(written.types, Self::class),
            self.each(written.text, Self::filled),
            self.each(written.terms, Self::filled),
        );
        let source = written.source.and_then(|source| self.source(source));
        Some(PageWishes {
            path: self.path_pattern(written.path)?,
            types,
            text,
            terms,
            source,
        })
    }

    fn source(&mut self, written: At<String>) -> Option<String> {
        let is_relative = !written.value.starts_with(['/', '\\']) && !written.value.contains(':');
        self.ensure(
            is_relative,
            &written,
            "`source` must be a relative path",
            "give the file's path from the repository's root",
        )?;
        // Gatsby's file names have braces too, always with a dot between them.
        let in_braces = written
            .value
            .split('{')
            .skip(1)
            .filter_map(|rest| Some(rest.split_once('}')?.0));
        let unknown = in_braces
            .filter(|name| !name.contains('.'))
            .map(|name| format!("{{{name}}}"))
            .find(|name| name != PATH_PLACEHOLDER);
        if let Some(placeholder) = unknown {
            self.faults.push(Fault::unknown(
                written.span.clone(),
                "placeholder",
                &placeholder,
                [PATH_PLACEHOLDER],
            ));
        }
        self.filled(written)
    }

    /// A type of another vocabulary is written with its prefix or as a URL.
    fn class(&mut self, written: At<String>) -> Option<String> {
        let name = written.value.trim();
        let name = ["https://schema.org/", "http://schema.org/", "schema:"]
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .unwrap_or(name);
        if !name.contains(':') && !schema_org::class_names().any(|class| class == name) {
            let mut classes: Vec<&str> = schema_org::class_names().collect();
            classes.sort_unstable();
            self.faults.push(Fault::unknown(
                written.span.clone(),
                "schema.org type",
                name,
                classes,
            ));
            return None;
        }
        Some(name.to_owned())
    }

    pub fn question(&mut self, written: written::Question) -> Option<Question> {
        self.ensure(
            !written.expect.value.is_empty(),
            &written.expect,
            "`expect` is empty",
            "list at least one right answer",
        );
        let (page, ask, expect) = (
            self.plain_path(written.page),
            self.filled(written.ask),
            self.each(Some(written.expect.value), Self::filled),
        );
        Some(Question {
            page: page?,
            ask: ask?,
            expect,
        })
    }
}
