//! How a project is built, and where its site then is.

use std::path::Path;

use serde_json::Value;

use crate::parse::json;
use crate::util::files;
use crate::util::json_value::members;
use crate::util::limits::PAGE_BYTES;
use crate::util::text::{pattern, shell_word};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Runtime {
    #[default]
    Node,
    Python,
}

#[derive(Clone, Default)]
pub struct Build {
    /// The generator or framework.
    pub name: &'static str,
    pub runtime: Runtime,
    pub commands: Vec<String>,
    /// A folder, or with `serve` an address.
    pub target: String,
    pub serve: Option<String>,
}

/// Each with its package, its own build command and its output. Vite comes last, since others depend on it.
const NODE_GENERATORS: [(&str, &str, &str, &str); 8] = [
    ("Next.js", "next", "next build", "out"),
    ("Nuxt", "nuxt", "nuxt build", ".output/public"),
    ("SvelteKit", "@sveltejs/kit", "vite build", "build"),
    ("Astro", "astro", "astro build", "dist"),
    (
        "Docusaurus",
        "@docusaurus/core",
        "docusaurus build",
        "build",
    ),
    (
        "VitePress",
        "vitepress",
        "vitepress build",
        ".vitepress/dist",
    ),
    ("Eleventy", "@11ty/eleventy", "eleventy", "_site"),
    ("Vite", "vite", "vite build", "dist"),
];

/// Each with its lock file and its command that installs.
const PACKAGE_MANAGERS: [(&str, &str, &str); 4] = [
    (
        "pnpm",
        "pnpm-lock.yaml",
        "corepack enable && pnpm install --frozen-lockfile",
    ),
    ("yarn", "yarn.lock", "corepack enable && yarn install"),
    (
        "bun",
        "bun.lock",
        "npm install --global bun && bun install --frozen-lockfile",
    ),
    ("npm", "package-lock.json", "npm ci"),
];

pub fn detect(folder: &Path) -> Option<Build> {
    let project = Project(folder);
    project
        .mkdocs()
        .or_else(|| project.node())
        .or_else(|| project.fastapi())
        .or_else(|| project.plain())
}

struct Project<'a>(&'a Path);

impl Project<'_> {
    fn text(&self, name: &str) -> Option<String> {
        files::read_text(&self.0.join(name), PAGE_BYTES).ok()
    }

    fn has(&self, name: &str) -> bool {
        self.0.join(name).exists()
    }

    fn node(&self) -> Option<Build> {
        let package = json::from_text(&self.text("package.json")?).ok()?;
        let uses = |name: &str| {
            ["dependencies", "devDependencies"]
                .iter()
                .any(|list| !package[list][name].is_null())
        };
        let (name, _, own_command, output) = NODE_GENERATORS
            .into_iter()
            .find(|(_, package, ..)| uses(package))?;
        // A workspace keeps its lock file above.
        let is_locked_by = |file: &str| self.0.ancestors().any(|folder| folder.join(file).exists());
        let (manager, _, install) = PACKAGE_MANAGERS
            .into_iter()
            .find(|(_, file, _)| is_locked_by(file))
            .unwrap_or(("npm", "", "npm install"));
        let sources = if name == "VitePress" && !self.has(".vitepress") {
            "docs"
        } else {
            "."
        };
        let script = build_script(&package, own_command);
        let sources = script
            .and_then(|(_, line)| vitepress_root(line))
            .unwrap_or(sources);
        let build = match (script, sources) {
            (Some((script, _)), _) => format!("{manager} run {}", shell_word(script)),
            (None, ".") => format!("npx {own_command}"),
            (None, sources) => format!("npx {own_command} {sources}"),
        };
        let server = match name {
            "Next.js" if !self.exports_static_files() => Some(("npx next start", 3000)),
            "Nuxt" => Some(("node .output/server/index.mjs", 3000)),
            "SvelteKit" if !uses("@sveltejs/adapter-static") => Some(("npx vite preview", 4173)),
            "Astro" if uses("@astrojs/node") => Some(("npx astro preview", 4321)),
            _ => None,
        };
        let folder = if sources == "." {
            output.to_owned()
        } else {
            format!("{sources}/{output}")
        };
        Some(Build {
            name,
            runtime: Runtime::Node,
            commands: vec![install.into(), build],
            target: server.map_or(folder, |(_, port)| format!("http://localhost:{port}")),
            serve: server.map(|(command, _)| command.into()),
        })
    }

    fn exports_static_files(&self) -> bool {
        let config = ["js", "mjs", "ts"]
            .iter()
            .find_map(|extension| self.text(&format!("next.config.{extension}")));
        config.is_some_and(|config| config.contains("'export'") || config.contains("\"export\""))
    }

    /// The commands that make `.venv`. `usual` are the packages for a project that lists none.
    fn python(&self, usual: &str) -> Vec<String> {
        let list = ["requirements.txt", "docs/requirements.txt"]
            .into_iter()
            .find(|file| self.has(file));
        let install = match list {
            _ if self.has("uv.lock") => {
                "pip install uv && .venv/bin/uv sync --frozen --inexact --all-groups".into()
            }
            Some(file) => format!("pip install -r {file}"),
            None => format!("pip install {usual}"),
        };
        vec![
            "python3 -m venv .venv".into(),
            format!(".venv/bin/{install}"),
        ]
    }

    fn mkdocs(&self) -> Option<Build> {
        let config = self
            .text("mkdocs.yml")
            .or_else(|| self.text("mkdocs.yaml"))?;
        // The file has Python's tags, which a YAML parser refuses.
        let output = config
            .lines()
            .find_map(|line| line.strip_prefix("site_dir:")?.split_whitespace().next());
        let plugins = ["material", "llmstxt", "redirects"]
            .into_iter()
            .filter(|name| config.contains(name));
        let mut commands = self.python(&plugins.fold("mkdocs".to_owned(), |all, name| {
            format!("{all} mkdocs-{name}")
        }));
        commands.push(".venv/bin/mkdocs build".into());
        let target = output.unwrap_or("site").trim_matches(['"', '\'']).into();
        Some(Build {
            name: "MkDocs",
            runtime: Runtime::Python,
            commands,
            target,
            serve: None,
        })
    }

    fn fastapi(&self) -> Option<Build> {
        let application = pattern(r"(?m)^app\b[^=\n]*=\s*(fastapi\.)?FastAPI\(");
        let with_its_code = |module: &'static str| {
            let code = self.text(&format!("{}.py", module.replace('.', "/")))?;
            application.is_match(&code).then_some((module, code))
        };
        let (module, code) = ["main", "app", "app.main"]
            .into_iter()
            .find_map(with_its_code)?;
        // A scan starts at a page that answers, and many an API has none but its description.
        let has_a_home_page = pattern(r#"app\.(get|mount)\(\s*["']/["']"#).is_match(&code);
        let start = if has_a_home_page { "" } else { "/openapi.json" };
        Some(Build {
            name: "FastAPI",
            runtime: Runtime::Python,
            commands: self.python(if self.has("pyproject.toml") {
                ". uvicorn"
            } else {
                "fastapi uvicorn"
            }),
            target: format!("http://127.0.0.1:8000{start}"),
            serve: Some(format!(".venv/bin/uvicorn {module}:app")),
        })
    }

    fn plain(&self) -> Option<Build> {
        let is_built_by_something = ["package.json", "_config.yml", "hugo.toml"]
            .iter()
            .any(|file| self.has(file));
        let folder = ["public", "docs", "."]
            .into_iter()
            .find(|folder| self.has(&format!("{folder}/index.html")));
        Some(Build {
            name: "plain HTML",
            target: folder.filter(|_| !is_built_by_something)?.into(),
            ..Build::default()
        })
    }
}

/// The name and the line of the script that runs the generator, with `build` as the first choice.
fn build_script<'a>(package: &'a Value, own_command: &str) -> Option<(&'a str, &'a str)> {
    let scripts = members(&package["scripts"])
        .filter_map(|(name, line)| Some((name.as_str(), line.as_str()?)));
    let building = scripts.filter(|(name, line)| {
        line.contains(own_command) && !line.contains("--serve") && !line.contains("--watch")
            || *name == "build"
    });
    building.min_by_key(|(name, line)| (!line.contains(own_command), *name != "build"))
}

fn vitepress_root(line: &str) -> Option<&str> {
    let next_word = line
        .split_once("vitepress build")?
        .1
        .split_whitespace()
        .next();
    Some(
        next_word
            .filter(|word| !word.starts_with(['-', '&', ';']))
            .unwrap_or("."),
    )
}
