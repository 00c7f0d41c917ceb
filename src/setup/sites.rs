//! The sites in a repository, by their generators' configurations and packages.

use std::collections::BTreeSet;

use anyhow::Result;

use super::node::Package;
use super::repository::{Repository, ancestors, below, folder_of, join};
use crate::generators::{Generator, Installation, Recipe, Settings};

/// A site below one of these is a sample, or someone else's.
const NOT_ITS_OWN: [&str; 10] = [
    "example",
    "examples",
    "test",
    "tests",
    "fixtures",
    "templates",
    "themes",
    "vendor",
    "playground",
    "e2e",
];

#[derive(Clone)]
pub struct Site {
    pub generator: Generator,
    pub recipe: &'static Recipe,
    pub folder: String,
    pub settings: Settings,
}

/// Those in a folder or below it, the nearest first.
pub fn below_folder(repository: &Repository, start: &str) -> Result<Vec<Site>> {
    let mut sites: Vec<Site> = Vec::new();
    for generator in Generator::all() {
        let Some(recipe) = &generator.entry().recipe else {
            continue;
        };
        let holding = |name: &'static str| {
            repository
                .files()
                .filter_map(move |file| file.strip_suffix(name))
                .filter_map(|folder| match folder {
                    "" => Some(""),
                    _ => folder.strip_suffix('/'),
                })
        };
        let configured: BTreeSet<&str> = recipe.configs.iter().copied().flat_map(holding).collect();
        // Most of npm's generators run with no configuration.
        let is_of_npm = matches!(recipe.installation, Installation::Npm(_));
        let unconfigured = holding("package.json").filter(|folder| {
            is_of_npm && !configured.iter().any(|site| below(folder, site).is_some())
        });
        for folder in configured.iter().copied().chain(unconfigured) {
            let is_its_own = below(start, folder)
                .is_some_and(|path| !path.split('/').any(|name| NOT_ITS_OWN.contains(&name)));
            // One of its longer configurations may lie in a site that is found already, as `app/main.py` does.
            let is_taken = sites.iter().any(|site| {
                site.folder == folder
                    || site.generator == generator && below(&site.folder, folder).is_some()
            });
            if is_its_own && !is_taken {
                let settings = settings(repository, recipe, folder)?;
                let is_installed = match recipe.installation {
                    Installation::Npm(package) => settings.has_package(package),
                    _ => true,
                };
                if is_installed && (recipe.is_a_site)(&settings) {
                    sites.push(Site {
                        generator,
                        recipe,
                        folder: folder.to_owned(),
                        settings,
                    });
                }
            }
        }
    }
    sites.sort_by_key(|site| ancestors(&site.folder).count());
    Ok(sites)
}

fn settings(repository: &Repository, recipe: &Recipe, folder: &str) -> Result<Settings> {
    let config = recipe
        .configs
        .iter()
        .find(|name| repository.has(&join(folder, name)))
        .copied()
        .unwrap_or_default();
    Ok(Settings {
        config_name: config.to_owned(),
        config: repository.text(&join(folder, config)),
        files: repository.names_in(folder),
        packages: Package::nearest(repository, folder)?
            .map(|package| package.dependencies())
            .unwrap_or_default(),
        ..Settings::default()
    })
}

/// A site that is committed as it is served.
pub fn plain_html(repository: &Repository, start: &str) -> Option<String> {
    let pages = ["public", "docs", "."].map(|folder| join(start, &format!("{folder}/index.html")));
    pages
        .into_iter()
        .find(|page| repository.has(page))
        .map(|page| folder_of(&page).to_owned())
}
