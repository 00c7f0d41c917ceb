//! How a generator is recognised in a repository, installed and run, and where its site then is.

use std::collections::BTreeMap;

use fancy_regex::{Regex, escape};

pub struct Recipe {
    pub installation: Installation,
    /// Its configuration's usual files, from the site's folder.
    pub configs: &'static [&'static str],
    /// Whether a folder with one of them, or with its npm package, holds a site of this generator.
    pub is_a_site: fn(&Settings) -> bool,
    /// A pattern for the start of a shell command by which it builds the site.
    pub builds: &'static str,
    /// What builds the site from its folder, where the project does not say.
    pub command: &'static str,
    /// The last word of `command`, if that is the output folder, so that another folder can take its place.
    pub output_argument: Option<&'static str>,
    pub output: fn(&Settings) -> Output,
    /// The keys of the site's origin and of the path that it lies below, for a generator whose pages need not name them.
    pub address_keys: (&'static str, &'static str),
}

impl Recipe {
    pub(super) const USUAL: Self = Self {
        installation: Installation::Npm(""),
        configs: &[],
        is_a_site: |_| true,
        builds: "",
        command: "",
        output: |_| Output::Folder(String::new()),
        address_keys: ("", ""),
        output_argument: None,
    };

    /// What follows the generator's name in one shell command, if that builds the site.
    pub fn arguments_in<'a>(&self, command: &'a str) -> Option<&'a str> {
        // A command may start with variables, and with a program that runs another. An install only names the generator.
        const BEFORE: &str = r"^(?:\w+=\S*\s+|(?:npx|bunx|uvx|yarn|pnpm|cross-env|python3?|\w+ (?:run|exec))(?:\s+-\S*(?:\s+[^\s-]\S*)??)*\s+)*";
        let pattern = format!(
            r"{BEFORE}(?:\S*/)?(?:{})(?=\s|$)(?!.*--(?:serve|watch|version|help)\b)",
            self.builds
        );
        let found = Regex::new(&pattern).ok()?.find(command).ok()??;
        (!self.builds.is_empty()).then(|| &command[found.end()..])
    }
}

#[derive(Clone, Copy)]
pub enum Installation {
    Npm(&'static str),
    /// With the packages that a word in the configuration calls for, where the project lists none.
    Pip(&'static str, &'static [(&'static str, &'static str)]),
    Gem,
    /// A binary in an archive of its makers'.
    Release {
        program: &'static str,
        /// Where the project names none.
        version: fn(&Settings) -> &'static str,
        address: fn(&str) -> String,
    },
}

pub enum Output {
    /// From the site's folder.
    Folder(String),
    /// A command of the project's packages, and the address that it answers at.
    Served(String, String),
}

/// What a project says to its generator.
#[derive(Clone, Default)]
pub struct Settings {
    pub config_name: String,
    pub config: String,
    /// The names in the site's folder.
    pub files: Vec<String>,
    /// Its npm packages, with their versions as written.
    pub packages: BTreeMap<String, String>,
    /// The command that runs the generator, and the words after the generator's name in it.
    pub command: String,
    pub arguments: Vec<String>,
    /// The path from the site's folder to the one where that command runs: empty, or with a final slash.
    pub command_folder: String,
}

impl Settings {
    pub fn has_file(&self, name: &str) -> bool {
        self.files.iter().any(|file| file == name)
    }

    pub fn has_package(&self, name: &str) -> bool {
        self.packages.contains_key(name)
    }

    pub fn config_matches(&self, pattern: &str) -> bool {
        Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(&self.config).unwrap_or(false))
    }

    /// The first plain value of a key, in JavaScript, TOML or YAML alike. One that code works out is not read.
    pub fn value(&self, key: &str) -> Option<&str> {
        if key.is_empty() {
            return None;
        }
        let is_code = !self.config_name.ends_with("ml");
        let bare = if is_code {
            "true|false"
        } else {
            r#"[^\s#"'][^\s#]*"#
        };
        let pattern = format!(
            r#"(?im)^(?:(?!//|#|/?\*\s).)*?(?<![\w.-])["']?{}["']?[ \t]*[:=(][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|({bare}))"#,
            escape(key)
        );
        let groups = Regex::new(&pattern).ok()?.captures(&self.config).ok()??;
        groups
            .iter()
            .skip(1)
            .flatten()
            .next()
            .map(|value| value.as_str())
    }

    /// The configuration from a key or a table on, for a key that other parts of it have too.
    pub fn starting_at(&self, start: &str) -> Self {
        let config = self.config.find(start).map_or("", |at| &self.config[at..]);
        Self {
            config: config.to_owned(),
            ..self.clone()
        }
    }

    pub fn option(&self, names: &[&str]) -> Option<&str> {
        let mut words = self.arguments.iter();
        while let Some(word) = words.next() {
            match word.split_once('=') {
                Some((name, value)) if names.contains(&name) => return Some(value),
                _ if names.contains(&word.as_str()) => return words.next().map(String::as_str),
                _ => {}
            }
        }
        None
    }

    /// The arguments that are no option, nor the value of one of `options`.
    pub fn operands(&self, options: &[&str]) -> Vec<&str> {
        let before = std::iter::once("").chain(self.arguments.iter().map(String::as_str));
        let words = self.arguments.iter().zip(before);
        words
            .filter(|(word, before)| !word.starts_with('-') && !options.contains(before))
            .map(|(word, _)| word.as_str())
            .collect()
    }

    /// A path that the command gives, as one from the site's folder.
    pub fn given_path(&self, path: &str) -> String {
        format!(
            "{}{path}",
            if path.starts_with('/') {
                ""
            } else {
                &self.command_folder
            }
        )
    }

    /// The folder that one of the command's options names, or else the configuration's key, or else the usual one.
    pub fn folder(&self, options: &[&str], key: &str, usual: &str) -> Output {
        let given = self.option(options).map(|path| self.given_path(path));
        Output::Folder(given.unwrap_or_else(|| self.value(key).unwrap_or(usual).to_owned()))
    }

    /// `base` is the key of the path that the site lies below.
    pub fn served(&self, command: &str, port: u16, base: &str) -> Output {
        let path = self
            .value(base)
            .filter(|path| path.starts_with('/'))
            .unwrap_or_default();
        Output::Served(command.to_owned(), format!("http://localhost:{port}{path}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_read_in_each_language_and_not_from_a_comment_or_from_code() {
        for (name, config, wanted) in [
            (
                "a.js",
                "// out: 'old'\nexport default { dir: { in: 'a', out: \"b c\" } }",
                Some("b c"),
            ),
            ("a.js", "const out = join(a, b);\nlayout: 'c'", None),
            (
                "a.js",
                " * out: 'old'\nconfig.set({ 'out': 'new' })",
                Some("new"),
            ),
            (
                "a.yml",
                "#out: old\r\nout: public # here\r\n",
                Some("public"),
            ),
            ("a.yml", "out:\nother: a", None),
            ("a.toml", "OUT = 'docs'", Some("docs")),
        ] {
            let settings = Settings {
                config_name: name.into(),
                config: config.into(),
                ..Settings::default()
            };
            assert_eq!(settings.value("out"), wanted, "{config}");
        }
    }
}
