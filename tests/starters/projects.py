"""A small project for each generator. It comes from the generator's starter, unless that one needs GitHub or does not exist."""

from dataclasses import dataclass, field

TEXT = " ".join(f"Step {step} waters the fig tree in pot number {step * 7} until its soil is damp." for step in range(12))
HOME = "We sell figs and ferns, and deliver them within a week of your order. " * 4


@dataclass
class Project:
    name: str
    # Shell commands that make the project in the working directory.
    create: str
    # The source of the page that is edited, and then moved with no redirect.
    page: str
    # Written over what the starter made.
    files: dict[str, str] = field(default_factory=dict)
    flags: tuple[str, ...] = ()


def body(title: str, text: str, link: str) -> str:
    return f'<main><h1>{title}</h1><p>{text}</p><a href="{link}">More</a></main>'


def document(title: str, text: str, link: str) -> str:
    return f'<!doctype html><html lang="en"><head><title>{title}</title></head><body>{body(title, text, link)}</body></html>'


def component(title: str, text: str, link: str) -> str:
    return f"export default function Page() {{ return {body(title, text, link)}; }}"


def markdown(folder: str, link: str, start: str = "") -> dict[str, str]:
    return {f"{folder}index.md": f"{start}# Shop\n\n{HOME}\n\n[Water]({link})\n", f"{folder}water.md": f"{start}# Water\n\n{TEXT}\n"}


def npm(packages: str, build: str) -> str:
    return f"echo '{{}}' > package.json && npm pkg set type=module 'scripts.build={build}' && npm install --package-lock-only {packages}"


def astro(name: str, adapter: str) -> Project:
    imports = f'import adapter from "@astrojs/{adapter}";\n' if adapter else ""
    options = {"": "", "node": 'adapter: adapter({ mode: "standalone" })'}.get(adapter, "adapter: adapter()")
    files = {
        "astro.config.mjs": f'{imports}export default {{ redirects: {{ "/old": "/" }}, {options} }};',
        "src/pages/index.astro": document("Shop", HOME, "/water/"),
        "src/pages/water.astro": document("Water", TEXT, "/"),
    }
    if adapter:
        files["src/pages/stock.astro"] = f"---\nexport const prerender = false;\n---\n{document('Stock', HOME, '/')}"
    return Project(name, npm(f"astro @astrojs/{adapter}" if adapter else "astro", "astro build"), "src/pages/water.astro", files)


def next_js(name: str, config: str, more: str = "", base: str = "", flags: tuple[str, ...] = ()) -> Project:
    create = "npx -y create-next-app . --empty --js --app --no-tailwind --no-eslint --no-src-dir --skip-install --disable-git --yes"
    files = {
        "next.config.mjs": f"export default {{ {config} }};",
        "app/page.js": component("Shop", HOME, f"{base}/water"),
        "app/water/page.js": component("Water", TEXT, f"{base}/"),
    }
    return Project(name, f"{create} && {more or 'npm install --package-lock-only'}", "app/water/page.js", files, flags)


VITEPRESS = """node --input-type=module -e "import { scaffold } from 'vitepress';
scaffold({ root: 'docs', title: 'Shop', description: 'Figs', theme: 'default theme', useTs: false, injectNpmScripts: true })" """
YARN = "npx -y -p @yarnpkg/cli-dist@4 yarn"
PYPROJECT = r"""printf '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\n' > pyproject.toml"""

PROJECTS = [
    astro("astro", ""),
    astro("astro-node", "node"),
    astro("astro-vercel", "vercel"),
    astro("astro-netlify", "netlify"),
    astro("astro-cloudflare", "cloudflare"),
    next_js("next-yarn", "", f"touch yarn.lock && echo 'nodeLinker: node-modules' > .yarnrc.yml && {YARN} install --mode update-lockfile"),
    next_js(
        "next-vercel",
        'output: "export", basePath: "/shop"',
        "npm install --package-lock-only && echo '{}' > vercel.json",
        "/shop",
        ("--production-url", "https://example.com/shop", "--host", "vercel"),
    ),
    next_js(
        "next-netlify",
        "",
        r"""npm install --package-lock-only && printf '[build]\ncommand = "next build"\npublish = ".next"\n' > netlify.toml""",
    ),
    Project(
        "nuxt",
        npm("nuxt vue vue-router", "nuxt generate"),
        "app/pages/water.vue",
        {
            "nuxt.config.ts": "export default defineNuxtConfig({ nitro: { prerender: { failOnError: false } } });",
            "app/pages/index.vue": f"<template>{body('Shop', HOME, '/water')}</template>",
            "app/pages/water.vue": f"<template>{body('Water', TEXT, '/')}</template>",
        },
    ),
    Project(
        "sveltekit",
        "npx -y sv create . --template minimal --no-types --no-add-ons --no-install --no-dir-check && npm install --package-lock-only",
        "src/routes/water/+page.svelte",
        {"src/routes/+page.svelte": body("Shop", HOME, "/water"), "src/routes/water/+page.svelte": body("Water", TEXT, "/")},
    ),
    Project(
        "react-router",
        npm("react react-dom react-router isbot@5 vite @react-router/{dev,node,serve,fs-routes}", "react-router build"),
        "app/routes/water.jsx",
        {
            "vite.config.js": 'import { reactRouter } from "@react-router/dev/vite";\nexport default { plugins: [reactRouter()] };',
            "app/routes.js": 'import { flatRoutes } from "@react-router/fs-routes";\nexport default flatRoutes();',
            "app/root.jsx": 'import { Outlet } from "react-router";\n'
            "export default function Root() { return <html><head><title>Shop</title></head><body><Outlet /></body></html>; }",
            "app/routes/_index.jsx": component("Shop", HOME, "/water"),
            "app/routes/water.jsx": component("Water", TEXT, "/"),
        },
    ),
    Project(
        "docusaurus",
        "npx -y create-docusaurus website classic --javascript --skip-install && cd website && npm install --package-lock-only",
        "website/docs/water.md",
        {"website/docs/water.md": f"# Water\n\n{TEXT}\n"},
    ),
    Project(
        "vitepress-pnpm",
        f"echo '{{}}' > package.json && npx -y pnpm@10 add -D vitepress && {VITEPRESS}",
        "docs/water.md",
        markdown("docs/", "/water.html") | {"docs/.vitepress/config.mjs": "export default { ignoreDeadLinks: true };"},
    ),
    Project(
        "vite-yarn",
        f"npx -y create-vite . --template vanilla --no-interactive && touch yarn.lock && {YARN} install --mode update-lockfile",
        "public/water.html",
        {"index.html": document("Shop", HOME, "/water.html"), "public/water.html": document("Water", TEXT, "/")},
    ),
    Project(
        "eleventy",
        npm("@11ty/eleventy", "eleventy"),
        "src/water.html",
        {
            "eleventy.config.js": 'export const config = { dir: { input: "src", output: "www" } };',
            "src/index.html": document("Shop", HOME, "/water/"),
            "src/water.html": document("Water", TEXT, "/"),
        },
    ),
    Project("mkdocs-uv", f"mkdocs new . && {PYPROJECT} && uv add --no-sync --optional docs mkdocs", "docs/water.md", markdown("docs/", "water.md")),
    Project(
        "sphinx-poetry",
        f"sphinx-quickstart docs --quiet --sep -p Shop -a Shop && {PYPROJECT} && poetry add --lock --group docs 'sphinx<9'",
        "docs/source/water.rst",
        {"docs/source/index.rst": f"Shop\n====\n\n{HOME}\n\n.. toctree::\n\n   water\n", "docs/source/water.rst": f"Water\n=====\n\n{TEXT}\n"},
    ),
    Project(
        "hugo",
        "hugo new site . --force --format yaml && hugo new theme plain && echo 'theme: plain' >> hugo.yaml",
        "content/posts/water.md",
        {"content/posts/water.md": f"---\ntitle: Water\n---\n{TEXT}\n"},
    ),
    Project("jekyll", "jekyll new . --skip-bundle && sed -i '/^platforms/,$d' Gemfile && bundle install --local", "water.md", {"water.md": f"---\nlayout: page\ntitle: Water\n---\n{TEXT}\n"}),
    Project(
        "mdbook",
        "mdbook init . --force --title Shop --ignore git",
        "src/water.md",
        markdown("src/", "water.md") | {"src/SUMMARY.md": "- [Shop](index.md)\n- [Water](water.md)\n"},
    ),
    Project(
        "fastapi",
        "echo 'fastapi\nuvicorn' > requirements.txt",
        "main.py",
        {"main.py": f'from fastapi import FastAPI\n\napp = FastAPI()\n\n\n@app.get("/water")\ndef guide() -> str:\n    """{TEXT}"""\n    return ""\n'},
    ),
]
