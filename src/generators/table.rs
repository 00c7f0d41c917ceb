//! The generators. Where two fit one folder, the earlier is taken, so Vite follows those that are built on it.

use super::recipe::Installation::{Gem, Npm, Pip, Release};
use super::recipe::Output::{Folder, Served};
use super::redirects::literal;
use super::theme::Theme;
use super::{Class, Construct, Definition, Entry, Output, Recipe, Redirects, Settings, USUAL};
use crate::web::page_path::{is_edition, key};

pub static TABLE: &[Entry] = &[
    NEXT,
    NUXT,
    SVELTEKIT,
    REACT_ROUTER,
    ASTRO,
    STARLIGHT,
    DOCUSAURUS,
    VITEPRESS,
    ELEVENTY,
    MKDOCS,
    SPHINX,
    HUGO,
    JEKYLL,
    MDBOOK,
    VITE,
    FASTAPI,
    RUSTDOC,
    TYPEDOC,
];

const SCRIPTS: &[&str] = &["tsx", "jsx", "js", "ts"];

const NEXT: Entry = Entry {
    name: "Next.js",
    asset: "/_next/static/",
    prose: &["md", "mdx"],
    routes: (&["app", "pages"], SCRIPTS),
    redirects: Some(Redirects {
        advice: "Add to what `redirects()` returns in next.config.js:",
        line: |moved| {
            format!(
                "{{ source: {}, destination: {}, permanent: true }},",
                literal(key(moved.from)),
                literal(moved.to)
            )
        },
        need_a_server: true,
    }),
    recipe: Some(Recipe {
        installation: Npm("next"),
        configs: &[
            "next.config.js",
            "next.config.mjs",
            "next.config.ts",
            "next.config.mts",
        ],
        builds: "next build",
        address_keys: ("", "basePath"),
        command: "next build",
        output: |settings| match settings.value("output") {
            Some("export") => settings.folder(&[], "distDir", "out"),
            _ => settings.served("next start", 3000, "basePath"),
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const NUXT: Entry = Entry {
    name: "Nuxt",
    routes: (&["pages"], &["vue"]),
    recipe: Some(Recipe {
        installation: Npm("nuxt"),
        configs: &["nuxt.config.ts", "nuxt.config.js"],
        builds: "nux[ti] (build|generate)",
        address_keys: ("", "baseURL"),
        command: "nuxt build",
        output: |settings| match settings.command.contains(" generate")
            || settings.command.contains("--prerender")
        {
            true => Folder(".output/public".into()),
            false => settings.served("node .output/server/index.mjs", 3000, "baseURL"),
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const SVELTEKIT: Entry = Entry {
    name: "SvelteKit",
    routes: (&["routes"], &["svelte", "js", "ts"]),
    recipe: Some(Recipe {
        installation: Npm("@sveltejs/kit"),
        address_keys: ("", "base"),
        configs: &["svelte.config.js", "vite.config.ts", "vite.config.js"],
        builds: "vite build",
        command: "vite build",
        output: |settings| match settings.has_package("@sveltejs/adapter-static") {
            true => settings.folder(&[], "pages", "build"),
            false => settings.served("vite preview", 4173, "base"),
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const REACT_ROUTER: Entry = Entry {
    name: "React Router",
    routes: (&["routes"], SCRIPTS),
    recipe: Some(Recipe {
        installation: Npm("@react-router/dev"),
        configs: &["react-router.config.ts", "react-router.config.js"],
        builds: "react-router build",
        address_keys: ("", "basename"),
        command: "react-router build",
        output: |settings| {
            let build = settings.value("buildDirectory").unwrap_or("build");
            let server = crate::util::text::shell_word(&format!("{build}/server/index.js"));
            match settings.value("ssr") {
                Some("false") => Folder(format!("{build}/client")),
                _ => settings.served(&format!("react-router-serve {server}"), 3000, "basename"),
            }
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const ASTRO: Entry = Entry {
    name: "Astro",
    meta: "astro",
    is_built_on_by_others: true,
    prose: &["md", "mdx", "mdoc"],
    routes: (&["pages"], &["astro", "html", "js", "ts"]),
    redirects: Some(Redirects {
        advice: "Add to `redirects` in astro.config.mjs:",
        line: |moved| {
            format!(
                "{}: {},",
                literal(key(moved.from)),
                literal(&format!("{}{}", moved.base, moved.to))
            )
        },
        need_a_server: false,
    }),
    recipe: Some(Recipe {
        installation: Npm("astro"),
        configs: &[
            "astro.config.mjs",
            "astro.config.ts",
            "astro.config.js",
            "astro.config.mts",
        ],
        builds: "astro build",
        address_keys: ("site", "base"),
        command: "astro build",
        output: astro_output,
        ..Recipe::USUAL
    }),
    ..USUAL
};

fn astro_output(settings: &Settings) -> Output {
    let uses = |adapter: &str| {
        settings.config_matches(&format!(r#"(?m)^import .*["']@astrojs/{adapter}\b"#))
    };
    let version = settings.packages.get("@astrojs/cloudflare");
    let major = version.and_then(|version| {
        version
            .trim_start_matches(['^', '~'])
            .split('.')
            .next()?
            .parse::<u32>()
            .ok()
    });
    let has_a_client_folder = uses("cloudflare") && major.is_none_or(|major| major >= 13);
    match settings.folder(&["--outDir"], "outDir", "dist") {
        _ if uses("node") => settings.served("astro preview", 4321, "base"),
        _ if uses("vercel") => Folder(".vercel/output/static".into()),
        Folder(folder) if has_a_client_folder => Folder(format!("{folder}/client")),
        output => output,
    }
}

const STARLIGHT: Entry = Entry {
    name: "Starlight",
    meta: "starlight",
    is_built_on_by_others: false,
    is_for_documentation: true,
    theme: Theme {
        layout: &[(Class::Furniture, "pagination-links")],
        constructs: &[
            (Construct::Note, "starlight-aside"),
            (Construct::NoteTitle, "starlight-aside__title"),
        ],
        ..Theme::NONE
    },
    recipe: None,
    ..ASTRO
};

const DOCUSAURUS: Entry = Entry {
    name: "Docusaurus",
    meta: "docusaurus",
    is_for_documentation: true,
    theme: Theme {
        layout: &[(Class::Furniture, "hash-link theme-edit-this-page")],
        constructs: &[(Construct::Note, "theme-admonition")],
        ..Theme::NONE
    },
    prose: &["md", "mdx"],
    routes: (&["pages"], SCRIPTS),
    redirects: Some(Redirects {
        advice: "Add to `redirects` in the options of `@docusaurus/plugin-client-redirects`, in docusaurus.config.js:",
        line: |moved| {
            format!(
                "{{ from: {}, to: {} }},",
                literal(key(moved.from)),
                literal(moved.to)
            )
        },
        need_a_server: false,
    }),
    recipe: Some(Recipe {
        installation: Npm("@docusaurus/core"),
        configs: &[
            "docusaurus.config.js",
            "docusaurus.config.ts",
            "docusaurus.config.mjs",
        ],
        builds: "docusaurus build",
        command: "docusaurus build",
        output: |settings| settings.folder(&["--out-dir"], "outDir", "build"),
        ..Recipe::USUAL
    }),
    ..USUAL
};

const VITEPRESS: Entry = Entry {
    name: "VitePress",
    meta: "vitepress",
    is_for_documentation: true,
    theme: Theme {
        layout: &[
            (Class::TabGroup, "vp-code-group"),
            (Class::TabListOfGroup, "tabs"),
            (Class::PanelsOfGroup, "blocks"),
            (Class::InlineFurniture, "lang"),
            (
                Class::Furniture,
                "line-numbers-wrapper twoslash-popup-container",
            ),
        ],
        constructs: &[
            (Construct::Note, "custom-block"),
            (Construct::NoteTitle, "custom-block-title"),
        ],
        ..Theme::NONE
    },
    prose: &["md"],
    recipe: Some(Recipe {
        installation: Npm("vitepress"),
        configs: &[
            ".vitepress/config.mts",
            ".vitepress/config.ts",
            ".vitepress/config.js",
            ".vitepress/config.mjs",
        ],
        builds: "vitepress build",
        address_keys: ("", "base"),
        command: "vitepress build",
        output: |settings| {
            let root = settings
                .operands(&["--outDir", "--base"])
                .first()
                .map(|root| settings.given_path(&format!("{root}/")));
            let folder = settings.value("outDir").unwrap_or(".vitepress/dist");
            let given = settings
                .option(&["--outDir"])
                .map(|path| settings.given_path(path));
            Folder(given.unwrap_or_else(|| root.unwrap_or_default() + folder))
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const ELEVENTY: Entry = Entry {
    name: "Eleventy",
    meta: "eleventy",
    prose: &["md"],
    routes: (
        &["content", "pages", "views"],
        &["html", "njk", "liquid", "js"],
    ),
    recipe: Some(Recipe {
        installation: Npm("@11ty/eleventy"),
        configs: &[
            "eleventy.config.js",
            ".eleventy.js",
            "eleventy.config.mjs",
            "eleventy.config.cjs",
        ],
        builds: "eleventy",
        address_keys: ("", "pathPrefix"),
        command: "eleventy",
        output: |settings| {
            // Plugins have options that are named `output` too.
            let folders = settings.starting_at("dir:");
            let usual = folders.value("output").unwrap_or("_site");
            settings.folder(&["--output"], "eleventyConfig.setOutputDirectory", usual)
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const MKDOCS: Entry = Entry {
    name: "MkDocs",
    meta: "mkdocs",
    asset: "search/main.js",
    is_for_documentation: true,
    theme: Theme {
        layout: &[
            (Class::TabList, "tabbed-labels"),
            (Class::TabPanel, "tabbed-block"),
        ],
        constructs: &[(Construct::Formula, "arithmatex")],
        definitions: &[(Definition::WholeId, "doc-heading")],
    },
    prose: &["md", "markdown"],
    redirects: Some(Redirects {
        advice: "Install mkdocs-redirects, and add to `redirect_maps` of the `redirects` plugin in mkdocs.yml:",
        line: |moved| {
            format!(
                "{}: {}",
                literal(&format!("{}.md", moved.old_stem())),
                literal(moved.source)
            )
        },
        need_a_server: false,
    }),
    recipe: Some(Recipe {
        installation: Pip(
            "mkdocs",
            &[
                ("material", "mkdocs-material"),
                ("mkdocstrings", "mkdocstrings[python]"),
                ("llmstxt", "mkdocs-llmstxt"),
                ("redirects", "mkdocs-redirects"),
            ],
        ),
        configs: &["mkdocs.yml", "mkdocs.yaml"],
        builds: "mkdocs build",
        command: "mkdocs build",
        output: |settings| {
            // Its option is a path from the configuration's folder too.
            let folder = settings
                .option(&["-d", "--site-dir"])
                .or_else(|| settings.value("site_dir"));
            Folder(folder.unwrap_or("site").into())
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const SPHINX: Entry = Entry {
    name: "Sphinx",
    asset: "_static/documentation_options.js",
    is_for_documentation: true,
    theme: Theme {
        layout: &[
            (Class::TabPanel, "sd-tab-content"),
            (
                Class::LayoutTable,
                "highlighttable indextable contentstable hlist",
            ),
            (
                Class::Furniture,
                "headerlink linenos viewcode-link viewcode-back",
            ),
        ],
        constructs: &[
            (Construct::Signature, "sig"),
            (Construct::Note, "admonition"),
            (Construct::NoteTitle, "admonition-title"),
            (Construct::Formula, "math"),
        ],
        definitions: &[(Definition::WholeId, "sig-object")],
    },
    prose: &["rst", "md", "ipynb", "qmd"],
    redirects: Some(Redirects {
        advice: "Install sphinx-reredirects, add `sphinx_reredirects` to `extensions` in conf.py, and add to `redirects` there:",
        line: |moved| format!("{}: {},", literal(moved.old_stem()), literal(&moved.link())),
        need_a_server: false,
    }),
    recipe: Some(Recipe {
        installation: Pip(
            "sphinx",
            &[
                ("furo", "furo"),
                ("sphinx_rtd_theme", "sphinx-rtd-theme"),
                ("myst_parser", "myst-parser"),
            ],
        ),
        configs: &["conf.py"],
        is_a_site: |settings| {
            settings.config_matches(r"(?m)^(project|extensions|html_theme)\b[^=\n]*=")
        },
        builds: r"(sphinx-build|-m sphinx)(?!.*\s(-b|-M|--builder)[ =]?(?![ =]|html\b|dirhtml\b))",
        command: "sphinx-build -b html . _build/html",
        output_argument: Some("_build/html"),
        output: |settings| {
            let operands = settings.operands(&[
                "-b",
                "--builder",
                "-M",
                "-c",
                "-d",
                "--doctree-dir",
                "-D",
                "-A",
                "-t",
                "-j",
                "--jobs",
                "-w",
            ]);
            let folder = operands
                .get(1)
                .map_or("_build/html".into(), |folder| settings.given_path(folder));
            Folder(
                settings
                    .option(&["-M"])
                    .map_or(folder.clone(), |builder| format!("{folder}/{builder}")),
            )
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const HUGO: Entry = Entry {
    name: "Hugo",
    meta: "hugo",
    theme: Theme {
        layout: &[
            (Class::LayoutTable, "lntable"),
            (Class::InlineFurniture, "ln lnt"),
        ],
        ..Theme::NONE
    },
    prose: &["md", "adoc"],
    routes: (&["content"], &["html"]),
    redirects: Some(Redirects {
        advice: "Add to the front matter of the page that each line names:",
        line: |moved| {
            format!(
                "aliases: [{}]  # in the page of {}",
                literal(moved.from),
                literal(moved.to)
            )
        },
        need_a_server: false,
    }),
    recipe: Some(Recipe {
        installation: Release {
            program: "hugo",
            version: |_| "0.162.1",
            address: |version| {
                let minor = version
                    .split('.')
                    .nth(1)
                    .and_then(|minor| minor.parse::<u32>().ok());
                let system = if minor.is_some_and(|minor| minor < 103) {
                    "Linux-64bit"
                } else {
                    "linux-amd64"
                };
                format!(
                    "https://github.com/gohugoio/hugo/releases/download/v{version}/hugo_extended_{version}_{system}.tar.gz"
                )
            },
        },
        configs: &[
            "hugo.toml",
            "hugo.yaml",
            "hugo.yml",
            "hugo.json",
            "config/_default/hugo.toml",
            "config/_default/hugo.yaml",
            "config/_default/config.toml",
            "config/_default/config.yaml",
            "config.toml",
            "config.yaml",
            "config.yml",
        ],
        is_a_site: |settings| {
            settings.config_name.contains("hugo")
                || settings.has_file("content") && settings.config_matches(r"(?im)^\W*baseurl\b")
        },
        builds: r"hugo( build)?(?=\s*$|\s+[-#])",
        command: "hugo",
        output: |settings| {
            Folder(
                settings
                    .option(&["-d", "--destination"])
                    .or_else(|| settings.value("publishDir"))
                    .unwrap_or("public")
                    .into(),
            )
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const JEKYLL: Entry = Entry {
    name: "Jekyll",
    meta: "jekyll",
    theme: Theme {
        layout: &[
            (Class::LayoutTable, "rouge-table"),
            (Class::Furniture, "rouge-gutter"),
        ],
        ..Theme::NONE
    },
    prose: &["md", "markdown"],
    recipe: Some(Recipe {
        installation: Gem,
        address_keys: ("url", "baseurl"),
        configs: &["_config.yml", "_config.yaml"],
        // Hexo and Jupyter Book have a configuration of the same name.
        is_a_site: |settings| !settings.has_package("hexo") && !settings.has_file("_toc.yml"),
        builds: "jekyll b(uild)?",
        command: "JEKYLL_ENV=production bundle exec jekyll build",
        output: |settings| {
            // It is a path from where Jekyll runs, wherever the sources are.
            let folder = settings
                .option(&["-d", "--destination"])
                .or_else(|| settings.value("destination"));
            Folder(settings.given_path(folder.unwrap_or("_site")))
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const MDBOOK: Entry = Entry {
    name: "mdBook",
    asset: "css/chrome",
    is_for_documentation: true,
    prose: &["md"],
    redirects: Some(Redirects {
        advice: "Add under `[output.html.redirect]` in book.toml:",
        line: |moved| {
            let index = if moved.from.ends_with('/') {
                "index.html"
            } else {
                ""
            };
            format!(
                "{} = {}",
                literal(&format!("{}{index}", moved.from)),
                literal(&moved.link())
            )
        },
        need_a_server: false,
    }),
    recipe: Some(Recipe {
        installation: Release {
            program: "mdbook",
            // Version 0.5 refuses these keys, which 0.4 wrote into each new book or accepted.
            version: |settings| {
                if settings.config_matches(r"(?m)^(multilingual|copy-fonts|curly-quotes)\b") {
                    "0.4.52"
                } else {
                    "0.5.2"
                }
            },
            address: |version| {
                format!(
                    "https://github.com/rust-lang/mdBook/releases/download/v{version}/mdbook-v{version}-x86_64-unknown-linux-gnu.tar.gz"
                )
            },
        },
        configs: &["book.toml"],
        builds: "mdbook build",
        command: "mdbook build",
        output: |settings| match settings.folder(&["-d", "--dest-dir"], "build-dir", "book") {
            // With a second output, each gets a folder of its own.
            Folder(folder) if settings.config_matches(r"(?m)^\[output\.(?!html\b)") => {
                Folder(format!("{folder}/html"))
            }
            output => output,
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const VITE: Entry = Entry {
    name: "Vite",
    routes: (&["pages", "views"], &["vue", "tsx", "jsx"]),
    recipe: Some(Recipe {
        installation: Npm("vite"),
        address_keys: ("", "base"),
        configs: &[
            "vite.config.ts",
            "vite.config.js",
            "vite.config.mjs",
            "vite.config.mts",
        ],
        // Libraries are built with it too.
        is_a_site: |settings| settings.has_file("index.html"),
        builds: "vite build",
        command: "vite build",
        // Plugins have options that are named `outDir` too.
        output: |settings| {
            settings
                .starting_at("build:")
                .folder(&["--outDir"], "outDir", "dist")
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const FASTAPI: Entry = Entry {
    name: "FastAPI",
    recipe: Some(Recipe {
        installation: Pip("fastapi", &[("", "uvicorn")]),
        configs: &["main.py", "app.py", "app/main.py"],
        is_a_site: |settings| {
            settings.config_matches(r"(?m)^app\b[^=\n]*=\s*(fastapi\.)?FastAPI\(")
        },
        output: |settings| {
            let module = settings
                .config_name
                .trim_end_matches(".py")
                .replace('/', ".");
            // A scan starts at a page that answers, and many an API has none but its description.
            let has_a_home_page = settings.config_matches(r#"app\.(get|mount)\(\s*["']/["']"#);
            let start = if has_a_home_page { "" } else { "/openapi.json" };
            Served(
                format!("uvicorn {module}:app"),
                format!("http://127.0.0.1:8000{start}"),
            )
        },
        ..Recipe::USUAL
    }),
    ..USUAL
};

const RUSTDOC: Entry = Entry {
    name: "rustdoc",
    meta: "rustdoc",
    is_for_documentation: true,
    theme: Theme {
        layout: &[
            (Class::Block, "structfield"),
            (Class::InlineFurniture, "rightside"),
            (Class::LinkFurniture, "src"),
            (Class::Furniture, "hideme doc-anchor"),
        ],
        constructs: &[(Construct::Signature, "code-header")],
        definitions: &[(
            Definition::AfterKind,
            "method variant structfield associatedconstant associatedtype",
        )],
    },
    item_of_page: |path| {
        let (folders, file) = path.rsplit_once('/')?;
        let (_, item) = file.split_once('.').filter(|(_, item)| *item != "rs")?;
        let modules = folders
            .split('/')
            .filter(|folder| !folder.is_empty() && !is_edition(folder));
        Some((modules.chain([item]).collect::<Vec<_>>().join("::"), "::"))
    },
    ..USUAL
};

const TYPEDOC: Entry = Entry {
    name: "TypeDoc",
    asset: "assets/navigation.js",
    is_for_documentation: true,
    theme: Theme {
        definitions: &[(Definition::WholeId, "tsd-anchor tsd-anchor-link")],
        ..Theme::NONE
    },
    item_of_page: |path| {
        let (folders, file) = path.rsplit_once('/')?;
        let kinds = [
            "classes",
            "enums",
            "functions",
            "interfaces",
            "types",
            "variables",
        ];
        kinds
            .contains(&folders.rsplit('/').next()?)
            .then(|| (file.to_owned(), "."))
    },
    ..USUAL
};
