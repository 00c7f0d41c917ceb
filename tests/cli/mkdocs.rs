//! A writer's edits and accidents on a 20-page site that MkDocs Material builds, under the policy that `init` writes.

use crate::support::{Project, Run, assert_has, prose};

const CONFIG: &str = "site_name: Greenhouse
site_url: https://docs.example.com/
repo_url: https://code.example/o/r
edit_uri: edit/main/docs/
theme:
  name: material
  font: false
  features: [content.action.edit]
plugins:
  - redirects:
      redirect_maps:
        setup.md: guide/install.md
  - llmstxt:
      sections:
        Manual: ['*/*.md']
";

const PAGES: &str = "guide/install guide/water guide/light guide/soil guide/feed guide/prune guide/repot \
    plants/fern plants/fig plants/moss plants/ivy plants/palm plants/cactus \
    reference/cli reference/config reference/errors reference/faq reference/changelog reference/glossary";

/// Each is a shell command in the project's folder.
const EDITS: [&str; 12] = [
    "sed -i s/fern/ferns/ docs/guide/water.md",
    "tac docs/plants/fig.md | rev | sed '1i# Pests' > docs/guide/pests.md",
    "printf '# Soon\\n\\nComing soon.\\n' > docs/guide/soon.md",
    "rm docs/plants/ivy.md",
    "sed -i '2,$y/aeo/eoa/; $d' docs/guide/light.md",
    "printf '\\n# Mixing your own\\n' >> docs/guide/soil.md",
    "echo '![](https://cdn.example/fig.png)' >> docs/plants/fig.md",
    "echo 'Open <http://localhost:8000/> or [the admin page](http://127.0.0.1:8000/admin).' >> docs/guide/install.md",
    "sed -i 's/## In depth/## Through the year/' docs/*/*.md",
    "printf '\\nUser-agent: GPTBot\\nAllow: /\\n' >> docs/robots.txt",
    "sed -n '1p; /^## /,$p' docs/plants/moss.md > docs/plants/moss-care.md; sed -i '/^## /,$d' docs/plants/moss.md",
    "mv docs/guide/feed.md docs/guide/feeding.md; sed -i '/setup.md/a\\        guide/feed.md: guide/feeding.md' mkdocs.yml",
];

/// Each with the causes that block, and something that the comment has to say.
const ACCIDENTS: [(&str, &str, &str); 12] = [
    ("mv docs/guide/water.md docs/guide/watering.md", "crawl/redirects:moved", r#""guide/water.md": "guide/watering.md""#),
    ("mv docs/plants docs/species", "crawl/redirects:moved", "(6 pages)"),
    ("echo 'See [soil](soyl.md).' >> docs/guide/light.md", "crawl/status:dead-link", "`docs/guide/light.md:14`"),
    ("sed -i '/llmstxt/,$d' mkdocs.yml", "content/llms-txt:gone content/parity:gone", "plugin"),
    ("sed -i s,https://docs.example.com,http://localhost:8000, mkdocs.yml", "crawl/canonical:build-address", "site URL"),
    ("sed -i s,https://docs,http://docs, mkdocs.yml", "crawl/canonical:plain-http", "site URL"),
    ("sed -i 's,Allow: /,Disallow: /,' docs/robots.txt", "crawl/agents:shut-out", "`docs/robots.txt:2`"),
    ("sed -i 's,Allow: /,Disallow: /*.md$,' docs/robots.txt", "crawl/agents:file-shut", "`docs/robots.txt:2`"),
    ("sed -i '2s/^/<!--/; $a-->' docs/reference/faq.md", "crawl/content:text-lost", "`docs/reference/faq.md:1`"),
    ("echo '# CLI' > docs/reference/cli.md", "crawl/content:text-lost", "`docs/reference/cli.md:1`"),
    ("sed -i '/- redirects/,+2d' mkdocs.yml", "crawl/redirects:lost", r#""setup.md": "guide/install.md""#),
    (
        "mkdir docs/.theme; sed -i '/font:/a\\  custom_dir: docs/.theme' mkdocs.yml
         echo '{% extends \"base.html\" %}{% block extrahead %}<meta name=robots content=noindex>{% endblock %}' > docs/.theme/main.html",
        "crawl/indexable:meta-noindex",
        "look in the theme",
    ),
];

fn write_sources(project: &Project) {
    project.shell("rm -rf docs").exits(0);
    project.write("mkdocs.yml", CONFIG);
    project.write(
        "docs/robots.txt",
        "User-agent: *\nAllow: /\nSitemap: https://docs.example.com/sitemap.xml\n",
    );
    project.write(
        "docs/index.md",
        format!("# Greenhouse\n\n{}\n", prose("home", 6)),
    );
    for page in PAGES.split_whitespace() {
        let (opening, rest) = (prose(page, 8), prose(&page.to_uppercase(), 14));
        let text = format!(
            "# On {page}\n\n{opening}\n\n## In depth\n\n{rest}\n\n```sh\ngreenhouse {page}\n```\n\nBack to [the start](../index.md).\n"
        );
        project.write(&format!("docs/{page}.md"), text);
    }
}

fn adopted() -> Project {
    let project = Project::new();
    write_sources(&project);
    project
        .shell("mkdocs build --quiet --site-dir base && \"$readygate\" init base")
        .exits(0)
        .prints("20 pages");
    project
}

fn after(project: &Project, change: &str) -> Run {
    write_sources(project);
    project
        .shell(&format!("set -e; {change}; mkdocs build --quiet"))
        .exits(0);
    project.scan_at("site", "--baseline base --markdown comment.md")
}

#[test]
#[ignore = "needs MkDocs Material, mkdocs-llmstxt and mkdocs-redirects"]
fn ordinary_edits_pass() {
    let project = adopted();
    for edit in EDITS {
        let run = after(&project, edit);
        assert_eq!(run.code, 0, "{edit}\n{}", run.text());
    }
}

#[test]
#[ignore = "needs MkDocs Material, mkdocs-llmstxt and mkdocs-redirects"]
fn each_accident_blocks_for_its_own_cause() {
    let project = adopted();
    for (accident, cause, words) in ACCIDENTS {
        let run = after(&project, accident);
        assert_eq!(run.causes().join(" "), cause, "{accident}\n{}", run.text());
        assert_has(project.read("comment.md"), words);
    }
}
