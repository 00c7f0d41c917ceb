//! The same pages, as four real generators build them with their llms plugins, and again with another theme.

use crate::support::{Project, assert_has, assert_lacks, repository};

const PAGES: [&str; 5] = [
    "index",
    "guide/install",
    "guide/water",
    "guide/japanese",
    "reference/limits",
];

const CHECKS_OF_THE_READING: [&str; 9] = [
    "content/parity",
    "content/mirror-links",
    "content/serving",
    "content/llms-txt",
    "content/llms-index",
    "content/llms-full",
    "content/reach",
    "crawl/anchors",
    "crawl/addresses",
];

struct Generator {
    /// Its folder below `READYGATE_GENERATORS`, which holds its `node_modules`.
    packages: &'static str,
    /// Runs before the pages are written.
    start: &'static str,
    sources: &'static str,
    /// Gives a page in its own dialect, from the page's name, its front matter and its text.
    dialect: fn(&str, &str, &str) -> (String, String),
    files: &'static [(&'static str, &'static str)],
    /// Writes `site`.
    build: &'static str,
    other_theme: &'static str,
    /// The path of the page with tabs.
    install: &'static str,
    /// What is true of its output, as "check:fault".
    findings: &'static [&'static str],
}

const TABS: [(&str, &str, &str); 2] = [
    (
        "Linux",
        "Use the package of your distribution.",
        "apt install greenhouse",
    ),
    (
        "macOS",
        "Homebrew has it too, for both kinds of processor.",
        "brew install greenhouse",
    ),
];
const NOTE: &str = "The sensor needs a port of its own.";

fn with_title(front: &str, text: &str) -> String {
    let title = front
        .lines()
        .find_map(|line| line.strip_prefix("title: "))
        .unwrap();
    format!("---\n{front}---\n\n# {title}\n{text}")
}

fn jsx_tabs(text: &str, imports: &str) -> String {
    let tab = |(label, sentence, command)| {
        format!(
            "<TabItem value=\"{label}\" label=\"{label}\">\n{sentence}\n\n```sh\n{command}\n```\n</TabItem>\n"
        )
    };
    let text = text.replace(
        "TABS",
        &format!("<Tabs>\n{}</Tabs>", TABS.map(tab).concat()),
    );
    format!(
        "\n{imports}\n{}",
        text.replace("NOTE", &format!(":::danger[Mind the port]\n{NOTE}\n:::"))
    )
}

const MKDOCS: Generator = Generator {
    packages: "",
    start: "",
    sources: "docs",
    dialect: |name, front, text| {
        let tab = |(label, sentence, command)| {
            format!("=== \"{label}\"\n\n    {sentence}\n\n    ```sh\n    {command}\n    ```\n\n")
        };
        let text = text.replace("TABS", &TABS.map(tab).concat()).replace(
            "NOTE",
            &format!("!!! warning \"Mind the port\"\n\n    {NOTE}"),
        );
        (format!("{name}.md"), with_title(front, &text))
    },
    files: &[(
        "mkdocs.yml",
        "site_name: Greenhouse
site_url: https://docs.example.com/
theme: {name: material, font: false, features: [content.code.copy, navigation.footer]}
markdown_extensions:
  - admonition
  - smarty
  - toc: {permalink: true}
  - pymdownx.highlight: {linenums: true, pygments_lang_class: true}
  - pymdownx.superfences
  - pymdownx.tabbed: {alternate_style: true}
plugins:
  - search
  - llmstxt: {full_output: llms-full.txt, sections: {Manual: [index.md, '*/*.md']}}
",
    )],
    build: "mkdocs build --quiet",
    other_theme: "sed -i 's/^theme:.*/theme: readthedocs/; s/linenums: true/linenums: false/' mkdocs.yml",
    install: "/guide/install/",
    findings: &["content/llms-index:no-pointer"],
};

const VITEPRESS: Generator = Generator {
    packages: "vitepress",
    start: "",
    sources: "docs",
    dialect: |name, front, text| {
        let tabs = TABS.map(|(label, _, command)| format!("```sh [{label}]\n{command}\n```\n\n")).concat();
        let text = text.replace("TABS", &format!("::: code-group\n\n{tabs}:::")).replace("NOTE", &format!("::: warning Mind the port\n{NOTE}\n:::"));
        (format!("{name}.md"), with_title(front, &text))
    },
    files: &[
        (
            "docs/.vitepress/config.mjs",
            "import llms from 'vitepress-plugin-llms';
const items = ['guide/install', 'guide/water', 'guide/japanese', 'reference/limits'].map((page) => ({ text: page, link: `/${page}` }));
export default {
  title: 'Greenhouse', sitemap: { hostname: 'https://docs.example.com' }, markdown: { lineNumbers: true },
  themeConfig: { sidebar: [{ text: 'Manual', items }] }, vite: { plugins: [llms({ domain: 'https://docs.example.com' })] },
};",
        ),
        (
            "other/index.js",
            "import { h } from 'vue';
import { Content } from 'vitepress';
export default { Layout: () => h('div', [h('header', h('a', { href: '/' }, 'Home')), h('article', h(Content)), h('div', { id: 'toasts' })]) };",
        ),
    ],
    build: "node_modules/.bin/vitepress build docs --outDir site",
    other_theme: "mv other docs/.vitepress/theme",
    install: "/guide/install.html",
    findings: &["content/mirror-links:relative"],
};

const STARLIGHT: Generator = Generator {
    packages: "starlight",
    start: "",
    sources: "src/content/docs",
    dialect: |name, front, text| {
        let text = jsx_tabs(text, "import { Tabs, TabItem } from '@astrojs/starlight/components';");
        let text = text.replace("](../", "](").replace("](", "](/").replace(".md", "/");
        (format!("{name}.mdx"), format!("---\n{front}---\n{text}"))
    },
    files: &[
        (
            "astro.config.mjs",
            "import starlight from '@astrojs/starlight';
import llms from 'starlight-llms-txt';
import rapide from 'starlight-theme-rapide';
export default { site: 'https://docs.example.com', outDir: 'site', integrations: [starlight({ title: 'Greenhouse', plugins: [llms()] })] };",
        ),
        (
            "src/content.config.ts",
            "import { defineCollection } from 'astro:content';
import { docsLoader } from '@astrojs/starlight/loaders';
import { docsSchema } from '@astrojs/starlight/schema';
export const collections = { docs: defineCollection({ loader: docsLoader(), schema: docsSchema() }) };",
        ),
    ],
    build: "node_modules/.bin/astro build",
    other_theme: "sed -i 's/llms()/llms(), rapide()/' astro.config.mjs",
    install: "/guide/install/",
    findings: &["content/llms-index:no-pointer"],
};

/// On its own starter site. The plugin keeps only the first entry of a list of posts, cards or years.
const DOCUSAURUS: Generator = Generator {
    packages: "docusaurus",
    start: "template=node_modules/create-docusaurus/templates; cp -rL $template/shared/. $template/classic/. .
        sed -i \"s|^  presets: \\[|  plugins: [['@signalwire/docusaurus-plugin-llms-txt', {content: {enableLlmsFullTxt: true, includeBlog: true}}]],\\n&|\" docusaurus.config.js",
    sources: "docs/greenhouse",
    dialect: |name, front, text| {
        let text = jsx_tabs(text, "import Tabs from '@theme/Tabs';\nimport TabItem from '@theme/TabItem';");
        (format!("{name}.md"), format!("---\n{front}---\n{text}"))
    },
    files: &[("other/DocItem/Layout/index.js", "import Content from '@theme/DocItem/Content';\nimport Breadcrumbs from '@theme/DocBreadcrumbs';\nexport default ({ children }) => <article><Content>{children}</Content><Breadcrumbs /></article>;")],
    build: "node_modules/.bin/docusaurus build --out-dir site",
    other_theme: "mv other src/theme; sed -i s/prismThemes.github/prismThemes.nightOwl/ docusaurus.config.js",
    install: "/docs/greenhouse/guide/install",
    findings: &["content/llms-index:no-pointer", "content/parity:incomplete"],
};

fn project_for(generator: &Generator) -> Project {
    let project = Project::new()
        .env("ASTRO_TELEMETRY_DISABLED", "1")
        .env("NO_UPDATE_NOTIFIER", "1");
    if !generator.packages.is_empty() {
        let installed = std::env::var("READYGATE_GENERATORS").unwrap();
        // Hard links, since a bundler follows a symbolic link out of the project.
        let packages = format!("{installed}/{}", generator.packages);
        let modules = format!("{packages}/node_modules");
        project.shell(&format!("cp -al '{modules}' . 2>/dev/null || {{ rm -rf node_modules; cp -a '{modules}' .; }}")).exits(0);
        project.write(
            "package.json",
            std::fs::read(format!("{packages}/package.json")).unwrap(),
        );
    }
    project
        .shell(&format!("set -e; {}", generator.start))
        .exits(0);
    for page in PAGES {
        let source =
            std::fs::read_to_string(repository(&format!("tests/generators/pages/{page}.md")))
                .unwrap();
        let (front, text) = source[4..].split_once("---\n").unwrap();
        let (name, source) = (generator.dialect)(page, front, text);
        project.write(&format!("{}/{name}", generator.sources), source);
    }
    generator
        .files
        .iter()
        .for_each(|(name, text)| project.write(name, text));
    project
}

fn holds_to(generator: &Generator) {
    let project = project_for(generator);
    project
        .shell(&format!(
            "{} && mv site stock && \"$readygate\" init stock",
            generator.build
        ))
        .exits(0);
    let stock = project.scan_at("stock", "");
    let of_check = |id| {
        stock.check(id)["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(move |finding| format!("{id}:{}", finding["fault"].as_str().unwrap()))
    };
    let findings: std::collections::BTreeSet<String> = CHECKS_OF_THE_READING
        .into_iter()
        .flat_map(of_check)
        .collect();
    assert_eq!(
        Vec::from_iter(findings),
        generator.findings,
        "{}",
        stock.check("content/parity")["observation"]
    );

    project
        .shell(&format!(
            "set -e; {}; {}",
            generator.other_theme, generator.build
        ))
        .exits(0);
    project.scan_at("site", "--baseline stock").exits(0);

    project.shell("cp -r stock dist").exits(0);
    assert_lacks(project.fix("--host netlify").stdout, "Held back");
    let fixed = project.scan_at("dist", "--host netlify --baseline stock");
    assert!(fixed.exits(0).score() >= 75.0, "{}", fixed.stdout);

    // With no mirrors, `view` converts the page.
    project
        .shell("cp -r stock bare; find bare -name '*.md' -delete")
        .exits(0);
    let converted = project
        .run(&format!("view bare {}", generator.install))
        .stdout;
    for kept in [
        "# Install\n",
        "## 2. Check it\n",
        "**macOS**\n",
        "```sh\nbrew install greenhouse\n```",
        "1. Plug in the sensor.",
        "[the limits](/",
    ] {
        assert_has(&converted, kept);
    }

    project.shell("rm -r site; cp -r stock site; find site -name '*.html' -exec sed -i 's/[$]12.50/$15.00/' {} +").exits(0);
    let has_mirrors = stock
        .list("pages")
        .iter()
        .any(|page| page["mirror"].is_string());
    let wanted: &[&str] = if has_mirrors {
        &["content/drift:other-facts", "content/parity:other-facts"]
    } else {
        &["content/drift:other-facts"]
    };
    assert_eq!(project.scan_at("site", "--baseline stock").causes(), wanted);
}

#[test]
#[ignore = "needs MkDocs Material and mkdocs-llmstxt"]
fn mkdocs_material() {
    holds_to(&MKDOCS);
}

#[test]
#[ignore = "needs the npm packages that .ci/run installs"]
fn vitepress() {
    holds_to(&VITEPRESS);
}

#[test]
#[ignore = "needs the npm packages that .ci/run installs"]
fn starlight() {
    holds_to(&STARLIGHT);
}

#[test]
#[ignore = "needs the npm packages that .ci/run installs"]
fn docusaurus() {
    holds_to(&DOCUSAURUS);
}
