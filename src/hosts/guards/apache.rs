//! `.htaccess`: the paths for which a visitor with no password, cookie or special address does not get the file.

use std::path::Path;

use fancy_regex::Regex;

use super::{Guard, files_below, text_of};
use crate::util::product::USER_AGENT;

pub fn guards(directory: &Path) -> Vec<Guard> {
    let files = files_below(directory).filter(|file| file.ends_with(".htaccess"));
    files
        .map(|file| {
            let above = file
                .parent()
                .and_then(|folder| folder.strip_prefix(directory).ok());
            let names = above
                .into_iter()
                .flatten()
                .map(|name| format!("/{}", name.to_string_lossy()));
            let folder = names.collect::<String>() + "/";
            let rules =
                text_of(&file).map_or_else(|| vec![Rule::Access(Matcher::ANY)], |text| read(&text));
            Guard::new(&file, move |path, file| {
                file.starts_with(&folder)
                    && rules.iter().any(|rule| rule.closes(&folder, path, file))
            })
        })
        .collect()
}

/// Any text fits one that could not be read.
#[derive(Clone)]
struct Matcher {
    regex: Option<Regex>,
    is_negated: bool,
}

impl Matcher {
    const ANY: Self = Self {
        regex: None,
        is_negated: false,
    };

    fn new(written: &str) -> Self {
        let source = written.trim_start_matches('!');
        // A file's test and a comparison are no expressions.
        let regex =
            (!source.starts_with(['-', '<', '>'])).then(|| match source.strip_prefix('=') {
                Some(text) => format!("^{}$", fancy_regex::escape(text.trim_matches('"'))),
                None => format!("(?i){source}"),
            });
        Self {
            regex: regex.and_then(|regex| Regex::new(&regex).ok()),
            is_negated: written.starts_with('!'),
        }
    }

    fn of_glob(glob: &str) -> Self {
        Self::new(&format!(
            "^{}$",
            glob.replace('.', r"\.")
                .replace('*', ".*")
                .replace('?', ".")
        ))
    }

    fn fits(&self, text: &str) -> bool {
        let found = self
            .regex
            .as_ref()
            .and_then(|regex| regex.is_match(text).ok());
        found.is_none_or(|found| found != self.is_negated)
    }
}

enum Rule {
    /// For the files of these names.
    Access(Matcher),
    /// For these whole paths.
    Redirect(Matcher),
    /// For these paths below the folder, if one condition of each group holds.
    Rewrite(Matcher, Vec<Vec<Condition>>),
}

struct Condition {
    variable: String,
    test: Matcher,
    is_for_missing_files: bool,
}

impl Rule {
    fn closes(&self, folder: &str, path: &str, file: &str) -> bool {
        match self {
            Self::Access(names) => names.fits(file.rsplit('/').next().unwrap_or_default()),
            Self::Redirect(paths) => paths.fits(path),
            Self::Rewrite(paths, groups) => {
                paths.fits(path.strip_prefix(folder).unwrap_or_default())
                    && groups
                        .iter()
                        .all(|group| group.iter().any(|condition| condition.holds(path)))
            }
        }
    }
}

impl Condition {
    /// For a plain request over HTTPS. It may hold if its variable is not known.
    fn holds(&self, path: &str) -> bool {
        let value = match self
            .variable
            .to_ascii_uppercase()
            .trim_matches(['%', '{', '}'])
        {
            _ if self.is_for_missing_files => return false,
            "REQUEST_URI" => path.to_owned(),
            "THE_REQUEST" => format!("GET {path} HTTP/1.1"),
            "REQUEST_METHOD" => "GET".into(),
            "HTTP_USER_AGENT" => USER_AGENT.into(),
            "HTTPS" => "on".into(),
            "HTTP_COOKIE" | "HTTP_REFERER" | "QUERY_STRING" | "HTTP_ACCEPT" | "REMOTE_ADDR"
            | "REMOTE_USER" => String::new(),
            header if header.starts_with("HTTP:") => String::new(),
            _ => return true,
        };
        self.test.fits(&value)
    }
}

fn words(line: &str) -> Vec<&str> {
    let parts = line.split('"').enumerate();
    parts
        .flat_map(|(place, part)| match place % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        })
        .collect()
}

fn read(text: &str) -> Vec<Rule> {
    let mut rules = Vec::new();
    let (mut names, mut is_about_get) = (Matcher::ANY, true);
    let (mut conditions, mut is_an_alternative) = (Vec::<Vec<Condition>>::new(), false);
    for line in text
        .replace("\\\r\n", " ")
        .replace("\\\n", " ")
        .lines()
        .map(str::trim)
    {
        let words = words(
            line.strip_suffix('>')
                .filter(|_| line.starts_with('<'))
                .unwrap_or(line),
        );
        let Some((directive, arguments)) = words.split_first() else {
            continue;
        };
        let says = |word: &str| {
            arguments
                .iter()
                .any(|argument| argument.eq_ignore_ascii_case(word))
        };
        match (directive.to_ascii_lowercase().as_str(), arguments) {
            ("<files", ["~", expression]) | ("<filesmatch", [expression]) => {
                names = Matcher::new(expression)
            }
            ("<files", [glob]) => names = Matcher::of_glob(glob),
            ("</files" | "</filesmatch", _) => names = Matcher::ANY,
            ("<limit", _) => is_about_get = says("GET"),
            ("<limitexcept", _) => is_about_get = !says("GET"),
            ("</limit" | "</limitexcept", _) => is_about_get = true,
            ("require", _) if says("granted") || says("not") => {}
            ("deny", _) if !says("all") => {}
            ("allow", _) if says("all") => {}
            ("require" | "deny" | "allow", _) if is_about_get => {
                rules.push(Rule::Access(names.clone()))
            }
            (redirect @ ("redirect" | "redirectmatch"), [first, rest @ ..]) => {
                let has_a_status = first.bytes().all(|byte| byte.is_ascii_alphanumeric());
                let path = rest.first().filter(|_| has_a_status).unwrap_or(first);
                rules.push(Rule::Redirect(Matcher::new(&match redirect {
                    "redirect" => {
                        format!("^{}(/|$)", fancy_regex::escape(path.trim_end_matches('/')))
                    }
                    _ => (*path).to_owned(),
                })));
            }
            ("rewritecond", [variable, test, flags @ ..]) => {
                let condition = Condition {
                    variable: (*variable).to_owned(),
                    test: Matcher::new(test),
                    is_for_missing_files: *test == "!-f" && variable.ends_with("_FILENAME}"),
                };
                match conditions.last_mut().filter(|_| is_an_alternative) {
                    Some(group) => group.push(condition),
                    None => conditions.push(vec![condition]),
                }
                is_an_alternative = has_flag(flags, |flag| matches!(flag, "OR" | "ORNEXT"));
            }
            ("rewriterule", [paths, target, flags @ ..]) => {
                let conditions = std::mem::take(&mut conditions);
                if leads_elsewhere(target, flags) {
                    rules.push(Rule::Rewrite(Matcher::new(paths), conditions));
                }
            }
            _ => {}
        }
    }
    rules
}

fn has_flag(flags: &[&str], is_wanted: impl Fn(&str) -> bool) -> bool {
    flags
        .join(",")
        .to_ascii_uppercase()
        .split(['[', ',', ']'])
        .any(is_wanted)
}

/// A target that is made of the path only respells it, unless a script gets it.
fn leads_elsewhere(target: &str, flags: &[&str]) -> bool {
    let path = target.split('?').next().unwrap_or_default();
    let respells = path == "-" || path.contains(['$', '%']) && !path.contains(".php");
    !respells
        || has_flag(flags, |flag| {
            matches!(flag, "F" | "FORBIDDEN" | "G" | "GONE") || flag.contains("=4")
        })
}
