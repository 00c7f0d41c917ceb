//! Installing a Python project's packages into `.venv`, by whichever files list them.

use anyhow::Result;
use serde_json::Value;

use super::repository::{Repository, folder_of, join};
use super::shell::{Command, path_word};
use super::sites::Site;
use crate::parse::json::text_of;
use crate::util::json_value::{members, one_or_many};
use crate::util::text::{pattern, shell_word};

pub const USUAL_VERSION: &str = "3.13";
pub const CREATE: &str = "python -m venv .venv";
/// From the repository's top. uv then uses the same environment as pip and Poetry do.
pub const ACTIVATE: &str =
    r#". .venv/bin/activate && export UV_PROJECT_ENVIRONMENT="$VIRTUAL_ENV""#;

/// `package` is the generator's, and `companions` are for a project that lists nothing.
pub fn install(
    repository: &Repository,
    site: &Site,
    package: &str,
    companions: &[(&str, &str)],
) -> Result<Vec<Command>> {
    let manifest = repository.nearest(&site.folder, &["pyproject.toml", "setup.py"]);
    let root = manifest.as_deref().map_or("", folder_of);
    let project = manifest
        .as_deref()
        .filter(|file| file.ends_with(".toml"))
        .map(|file| repository.data(file))
        .transpose()?
        .unwrap_or_default();
    let has = |name: &str| repository.has(&join(root, name));
    // A theme brings its generator, so a list that is named for the documentation need not name it.
    let is_wanted = |name: &str, list: &str| {
        list.to_lowercase().contains(package) || ["doc", "docs"].contains(&name)
    };
    let wanted = |lists: &Value| {
        let all = members(lists).filter(|(name, list)| is_wanted(name, &list.to_string()));
        all.min_by_key(|(name, _)| !name.contains("doc"))
            .map(|(name, _)| name.clone())
    };
    let (tool, extra) = (
        &project["tool"],
        wanted(&project["project"]["optional-dependencies"]),
    );
    let group = wanted(&project["dependency-groups"]);
    let option = |flag: &str, name: Option<&String>| {
        name.map(|name| format!(" {flag} {}", shell_word(name)))
            .unwrap_or_default()
    };
    let is_required = is_wanted("", &project["project"]["dependencies"].to_string());
    let is_a_package = has("setup.py") || !project["build-system"].is_null();
    // Reference pages are made by importing the project.
    let itself = is_a_package
        && site
            .settings
            .config_matches("autodoc|autosummary|mkdocstrings|importlib|(?m:^from \\w+ import)");
    let pip = |words: String| {
        format!(
            "pip install {words}{}",
            if itself { " && pip install ." } else { "" }
        )
    };
    let words = |list: &Value| {
        one_or_many(list)
            .iter()
            .map(|item| shell_word(text_of(item)))
            .collect::<Vec<_>>()
            .join(" ")
    };

    let poetry_group = wanted(&tool["poetry"]["group"]).or(group.clone());
    let poetry_extra = wanted(&tool["poetry"]["extras"]).or(extra.clone());
    let is_for_poetry = has("poetry.lock") || tool["poetry"]["dependencies"].is_object();
    let lines = if has("uv.lock") && (group.is_some() || extra.is_some() || is_required) {
        let chosen = option("--group", group.as_ref()) + &option("--extra", extra.as_ref());
        vec![
            "pip install uv".into(),
            format!("uv sync --frozen --inexact{chosen}"),
        ]
    } else if is_for_poetry
        && (poetry_group.is_some()
            || poetry_extra.is_some()
            || is_required
            || is_wanted("", &tool["poetry"].to_string()))
    {
        let chosen =
            option("--with", poetry_group.as_ref()) + &option("--extras", poetry_extra.as_ref());
        let no_root = if itself { "" } else { " --no-root" };
        // Poetry's own packages must not mix with the project's.
        vec![
            r#"python -m venv "$HOME/poetry" && "$HOME/poetry/bin/pip" install poetry"#.into(),
            format!(r#""$HOME/poetry/bin/poetry" install{no_root}{chosen}"#),
        ]
    } else if let Some(file) = requirements(repository, site, root, is_wanted) {
        let mut lines = vec![pip(format!(
            "-r {}",
            path_word(
                &(super::repository::way_between(root, folder_of(&file))
                    + file.rsplit('/').next().unwrap_or_default())
            )
        ))];
        lines.extend(
            (!repository.text(&file).to_lowercase().contains(package))
                .then(|| format!("pip install {package}")),
        );
        lines
    } else if let Some(extra) = extra {
        vec![format!(
            "pip install {}",
            shell_word(&format!(".[{extra}]"))
        )]
    } else if let Some(group) = group {
        vec![
            "pip install --upgrade pip".into(),
            pip(format!("--group {}", shell_word(&group))),
        ]
    } else if let Some(environment) = wanted(&tool["hatch"]["envs"]) {
        let lists = &tool["hatch"]["envs"][environment];
        vec![
            format!(
                "pip install . {} {}",
                words(&lists["dependencies"]),
                words(&lists["extra-dependencies"])
            )
            .trim_end()
            .into(),
        ]
    } else {
        let called_for = companions
            .iter()
            .filter(|(word, _)| site.settings.config.contains(word));
        let listed = if is_required {
            words(&project["project"]["dependencies"])
        } else {
            package.to_owned()
        };
        vec![pip(called_for.fold(listed, |all, (_, companion)| {
            format!("{all} {}", shell_word(companion))
        }))]
    };
    Ok(lines
        .into_iter()
        .map(|line| Command::new(root, line))
        .collect())
}

/// The file of requirements that names the generator, or else the one that is for the documentation.
fn requirements(
    repository: &Repository,
    site: &Site,
    root: &str,
    is_wanted: impl Fn(&str, &str) -> bool,
) -> Option<String> {
    let is_a_list = pattern(r"requirements[^/]*(/[^/]*)?\.txt$");
    let near = [root, &site.folder, folder_of(&site.folder)].map(|folder| {
        [
            folder.to_owned(),
            join(folder, "docs"),
            join(folder, "requirements"),
        ]
    });
    let files = repository.files().filter(|file| {
        is_a_list.is_match(file)
            && near
                .as_flattened()
                .iter()
                .any(|folder| folder == folder_of(file))
    });
    let rank = |file: &str| {
        (
            !is_wanted("", &repository.text(file)),
            !file.contains("doc"),
        )
    };
    files
        .min_by_key(|file| rank(file))
        .filter(|file| rank(file) != (true, true))
        .map(str::to_owned)
}
