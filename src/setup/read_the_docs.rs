//! `.readthedocs.yaml`, whose paths and commands are from the repository's top.

use serde_json::Value;

use super::deployments::Deployment;
use super::repository::{folder_of, join};
use super::shell::{Command, path_word};
use crate::parse::json::text_of;
use crate::util::json_value::{filled, members, one_or_many, plain};
use crate::util::text::{pattern, shell_word};

/// In place of `$READTHEDOCS_OUTPUT`.
const OUTPUT: &str = "_readthedocs";

pub fn deployment(file: &str, config: &Value) -> Deployment {
    let (build, jobs) = (&config["build"], &config["build"]["jobs"]);
    let (sphinx, mkdocs) = (
        filled(&config["sphinx"]["configuration"]),
        filled(&config["mkdocs"]["configuration"]),
    );
    let folder = join("", folder_of(sphinx.or(mkdocs).unwrap_or_default()));
    let of_jobs = |names: &[&str]| {
        names
            .iter()
            .flat_map(|name| commands(&jobs[name]))
            .collect::<Vec<_>>()
    };
    let packages = match commands(&jobs["install"]) {
        own if own.is_empty() => one_or_many(&config["python"]["install"])
            .iter()
            .flat_map(install)
            .collect(),
        own => own,
    };
    // The host installs the generator itself.
    let generator = (!packages.is_empty()).then(|| {
        Command::new(
            "",
            if mkdocs.is_some() {
                "pip install mkdocs"
            } else {
                "pip install sphinx"
            },
        )
    });
    let is_by_uv = packages.iter().any(|command| command.line.contains("uv "));
    let before = of_jobs(&[
        "pre_create_environment",
        "create_environment",
        "post_create_environment",
        "pre_install",
    ]);
    let is_installed_by_jobs = !packages.is_empty() || jobs["post_install"].is_array();
    let install = [
        packages,
        Vec::from_iter(generator.filter(|_| !is_by_uv)),
        of_jobs(&["post_install"]),
    ]
    .concat();

    let own = [
        commands(&build["commands"]),
        commands(&jobs["build"]["html"]),
    ]
    .concat();
    let builder = filled(&config["sphinx"]["builder"])
        .filter(|builder| builder.contains("dir"))
        .map_or("html", |_| "dirhtml");
    let html = match (sphinx, mkdocs) {
        _ if !own.is_empty() => own,
        (Some(_), _) => vec![Command::new(
            &folder,
            format!("python -m sphinx -b {builder} . _build/html"),
        )],
        (None, Some(config)) => vec![Command::new(
            "",
            format!("mkdocs build -f {}", path_word(config)),
        )],
        (None, None) => Vec::new(),
    };
    let writes_its_own = html.iter().any(|command| command.line.contains(OUTPUT));
    let system: Vec<String> = one_or_many(&build["apt_packages"])
        .iter()
        .map(|name| shell_word(text_of(name)))
        .collect();
    let apt = format!(
        "$(command -v sudo) sh -c 'apt-get update && apt-get install -y \"$@\"' - {}",
        system.join(" ")
    );
    let mut deployment = Deployment {
        file: file.to_owned(),
        tools: (!system.is_empty())
            .then(|| Command::new("", apt))
            .into_iter()
            .chain(before)
            .collect(),
        install: if is_installed_by_jobs {
            install
        } else {
            Vec::new()
        },
        output: writes_its_own.then(|| format!("{OUTPUT}/html")),
        build: if html.is_empty() {
            html
        } else {
            [of_jobs(&["pre_build"]), html].concat()
        },
        needs_history: jobs.to_string().contains("--unshallow")
            || build["commands"].to_string().contains("--unshallow"),
        folder,
        ..Deployment::default()
    };
    for (tool, version) in members(&build["tools"]) {
        deployment.add_version(
            if tool == "nodejs" { "node" } else { tool },
            &plain(version),
        );
    }
    deployment.versions.retain(|_, version| version != "3");
    deployment
}

/// In the terms of any other machine. The environment and the checkout are there already, and PyPI has the tools that `asdf` would bring.
fn commands(lines: &Value) -> Vec<Command> {
    let translated = |line: &str| {
        if let Some(tool) = line.strip_prefix("asdf plugin add ") {
            return Some(format!(
                "pip install {}",
                if tool.trim() == "just" {
                    "rust-just"
                } else {
                    tool
                }
            ));
        }
        let line =
            pattern(r"\$\{?READTHEDOCS_VIRTUALENV_PATH\}?").replace_all(line, "$$VIRTUAL_ENV");
        let line = pattern(r"\$\{?READTHEDOCS_OUTPUT\}?")
            .replace_all(&line, format!("$$VIRTUAL_ENV/../{OUTPUT}"));
        let line = pattern(r"\$\{?READTHEDOCS_LANGUAGE\}?").replace_all(&line, "en");
        (!pattern(r"^(asdf|uv venv|git fetch) |-m ?(venv|virtualenv) ").is_match(&line))
            .then(|| line.trim().to_owned())
    };
    one_or_many(lines)
        .iter()
        .filter_map(Value::as_str)
        .filter_map(translated)
        .map(|line| Command::new("", line))
        .collect()
}

fn install(entry: &Value) -> Vec<Command> {
    let names = |key: &str| {
        one_or_many(&entry[key])
            .iter()
            .map(text_of)
            .collect::<Vec<_>>()
    };
    let options = |flag: &str, key: &str| match names(key)[..] {
        ["all"] => format!(" --all-{key}"),
        ref some => some
            .iter()
            .map(|name| format!(" {flag} {}", shell_word(name)))
            .collect(),
    };
    let extras = [names("extra_requirements"), names("extras")]
        .concat()
        .join(",");
    let path = filled(&entry["path"]).unwrap_or(".");
    let package = format!(
        "{}{path}{}",
        if path.starts_with('.') { "" } else { "./" },
        if extras.is_empty() {
            extras
        } else {
            format!("[{extras}]")
        }
    );
    let lines = match filled(&entry["requirements"]) {
        Some(file) => vec![format!("pip install -r {}", path_word(file))],
        None if entry["command"] == "sync" => {
            vec![
                "pip install uv".into(),
                format!(
                    "uv sync --inexact{}{}",
                    options("--group", "groups"),
                    options("--extra", "extras")
                ),
            ]
        }
        None => vec![format!("pip install {}", shell_word(&package))],
    };
    lines
        .into_iter()
        .map(|line| Command::new("", line))
        .collect()
}
