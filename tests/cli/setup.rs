//! `init --ci`, and the whole story of the workflow that it writes.

use serde_json::{Value, json};

use crate::support::forge::{BASE, Forge, TOKEN, pull_request_event};
use crate::support::{Project, Site, assert_has, assert_lacks, repository};

const WORKFLOW: &str = ".github/workflows/readygate.yml";
const COMMIT: &str = "git add . && git -c user.name=t -c user.email=t@example.com commit -qm t";

fn with_files(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files
        .iter()
        .for_each(|(name, text)| project.write(name, text));
    project
}

fn astro() -> Project {
    with_files(&[
        (
            "package.json",
            r#"{"scripts":{"build":"astro build"},"dependencies":{"astro":"7","vite":"7"}}"#,
        ),
        ("package-lock.json", "{}"),
    ])
}

fn node(dependency: &str, scripts: &str) -> String {
    format!(r#"{{"scripts":{{{scripts}}},"devDependencies":{{"{dependency}":"1"}}}}"#)
}

const HUGO_WORKFLOW: &str = r#"on: push
jobs:
  pages:
    env: { HUGO_VERSION: 0.128.0 }
    steps:
      - uses: actions/checkout@v7
        with: { fetch-depth: 0 }
      - run: |
          hugo \
            --minify --baseURL "${{ steps.pages.outputs.base_url }}/" -d www
          rsync -r www host.example:/srv
        env: { HUGO_ENV: production, KEY: "${{ secrets.KEY }}" }
"#;

type Case<'a> = (&'a [(&'a str, &'a str)], &'static [&'static str]);

/// Each with lines of its workflow. One that starts with `!` is not there.
#[rustfmt::skip]
fn projects() -> Vec<(Project, &'static [&'static str])> {
    let next = ("package.json", &*node("next", r#""build":"next build""#));
    let mkdocs = ("mkdocs.yml", "site_name: a\nplugins: [mkdocstrings]");
    let sphinx = ("docs/conf.py", "project = 'a'");
    const WORK: &str = ".github/workflows/a.yml";
    let steps = |script: &str| json!({ "jobs": { "a": { "steps": [{ "run": script }] } } }).to_string();
    let cases: [Case; _] = [
        (&[("package.json", &node("vitepress", r#""build":"tsc","docs:build":"vitepress build guide""#)), ("pnpm-lock.yaml", "lockfileVersion: '9.0'")],
            &["pnpm@10", "pnpm install --frozen-lockfile", "pnpm run docs:build", "target: guide/.vitepress/dist"]),
        (&[("package.json", &node("astro", r#""build":"npm run build:site && node llms.js","build:site":"astro build --outDir=www""#)), (".nvmrc", "v22.23.4\r\n")],
            &["run: npm run build\n", "target: www", "node-version: \"22.23.4\""]),
        (&[("package.json", r#"{"dependencies":{"astro":"7"},"engines":{"node":">=18.20 <23"}}"#), ("bun.lockb", ""), ("astro.config.mjs", "import vercel from '@astrojs/vercel';")],
            &["bun install --frozen-lockfile", "target: .vercel/output/static", "node-version: \"22\""]),
        (&[next], &["target: http://localhost:3000", "serve: npx next start"]),
        (&[next, ("yarn.lock", "__metadata:"), ("next.config.js", "// output: 'export'\nmodule.exports = { basePath: '/docs' }")],
            &["yarn install --immutable", "serve: yarn next start", "localhost:3000/docs"]),
        (&[next, ("next.config.mjs", "export default { output: 'export' }")], &["target: out"]),
        (&[("package.json", &node("nuxt", r#""generate":"nuxt generate""#))], &["target: .output/public", "!serve"]),
        (&[("package.json", &node("@react-router/dev", "")), ("react-router.config.ts", "export default { ssr: false }")], &["target: build/client"]),
        (&[("package.json", &node("@11ty/eleventy", "")), (".eleventy.js", "use({ output: 'feed.xml' });\nreturn { dir: { output: 'www' } };")], &["target: www"]),
        (&[("mkdocs.yml", "\u{FEFF}site_dir: 'public' # here\r\n"), ("requirements.txt", "flask"), ("docs/requirements.txt", "mkdocs-material")],
            &["pip install -r docs/requirements.txt", "mkdocs build", "target: public"]),
        (&[mkdocs, ("uv.lock", ""), ("pyproject.toml", "[project.optional-dependencies]\ndocs = ['mkdocs']")], &["uv sync --frozen --inexact --extra docs"]),
        (&[mkdocs, ("pyproject.toml", "[build-system]\n[tool.poetry.dependencies]\n[tool.poetry.group.site.dependencies]\nmkdocs = '1'")], &["poetry\" install --with site"]),
        (&[mkdocs, (".github/workflows/a.yml", "jobs: { a: { steps: [{ run: pip install mkdocs-a }, { run: mkdocs gh-deploy --force }] } }")],
            &["pip install mkdocs-a", "mkdocs build", "!gh-deploy"]),
        (&[sphinx, (".readthedocs.yaml", "build: { tools: { python: '3.10' } }\nsphinx: { configuration: docs/conf.py, builder: dirhtml }\npython: { install: [{ path: ., extra_requirements: [docs] }] }")],
            &["python-version: \"3.10\"", "pip install '.[docs]'", "-b dirhtml", "target: docs/_build/html"]),
        (&[sphinx, (".readthedocs.yaml", "build:\n  jobs:\n    create_environment: [asdf plugin add uv, asdf install uv latest]\n    build: { html: [uvx tox -- $READTHEDOCS_OUTPUT] }")],
            &["pip install uv", "uvx tox", "_readthedocs/html", "!asdf"]),
        (&[sphinx, (".github/workflows/a.yml", "jobs: { a: { steps: [{ run: sphinx-build -b linkcheck docs a }, { run: sphinx-build -M html docs b -W }] } }")], &["target: b/html", "!linkcheck", "!-W"]),
        (&[("hugo.yaml", ""), ("public/index.html", ""), (".gitignore", "public"), (".gitmodules", ""), (".github/workflows/a.yml", HUGO_WORKFLOW), ("readygate.toml", "")],
            &["hugo_extended_0.128.0", "submodules: recursive", "fetch-depth: 0", "HUGO_ENV=production", "--minify -d www", "target: www", "!rsync", "!secrets"]),
        (&[("site/hugo.toml", ""), ("netlify.toml", "[build]\nbase = 'site'\ncommand = 'hugo -b $URL'\npublish = 'out'\nenvironment = { HUGO_VERSION = '0.100.0' }")],
            &["0.100.0_Linux-64bit", "cd site\n          hugo\n", "target: site/out"]),
        (&[("package.json", "{}"), ("vercel.json", r#"{"buildCommand":"make site","outputDirectory":"www"}"#)], &["npm install", "make site", "target: www"]),
        (&[("_config.yml", "url: https://example.com\nbaseurl: /blog"), ("Gemfile", ""), (".ruby-version", "3.2.2")],
            &["ruby-version: \"3.2.2\"", "bundle install", "--production-url=https://example.com/blog"]),
        (&[("guide/book.toml", "[build]\nbuild-dir = 'out'"), ("examples/a/book.toml", "")], &["mdbook-v0.5", "target: guide/out"]),
        (&[("book.toml", ""), (".github/workflows/a.yml", "jobs: { a: { steps: [{ run: ./bin/mdbook build -d www }] } }")], &["  mdbook build -d www"]),
        (&[("package.json", &node("astro", r#""ship":"astro build && aws s3 sync dist s3://a","postship":"gh-pages -d dist""#)), (WORK, &*steps("npm run ship"))], &["astro build", "!ship", "!aws", "!gh-pages"]),
        (&[("package.json", &node("astro", r#""build":"astro build && wrangler pages deploy dist""#))], &["astro build", "!deploy"]),
        (&[("hugo.toml", ""), ("netlify.toml", "[build]\ncommand = 'hugo --minify $FLAGS && scp -r public a:b'\nenvironment = { SEARCH_KEY = 'a', DOCS_VERSION = '2.1' }")],
            &["hugo --minify $FLAGS", "DOCS_VERSION=2.1", "!scp", "!SEARCH_KEY"]),
        (&[("hugo.toml", ""), (WORK, &*steps("sudo snap install hugo\nwhich hugo\nhugo --minify 2>&1 | tee log"))], &["hugo --minify 2>&1\n", "!which hugo", "!snap"]),
        (&[mkdocs, ("b.yml", "site_dir: www"), (WORK, &*steps("python a.py\npoetry run mkdocs build -f b.yml\ncp llms.txt www"))],
            &["python a.py\n          mkdocs build -f b.yml\n          cp llms.txt www", "target: www"]),
        (&[mkdocs, (WORK, &*steps("pip install -i https://a:pass@a.example mkdocs\nuv run --with a mkdocs build"))], &["pip install uv", "uv run --with a mkdocs build", "!pass@"]),
        (&[("docs/_config.yml", ""), (WORK, &*steps("jekyll build --source docs"))], &["target: \"_site\""]),
        (&[("package.json", &node("vite", "")), ("index.html", ""), ("vite.config.js", "plugins: [dts({ outDir: 'types' })],\nbuild: { outDir: 'www' }")], &["target: www"]),
        (&[next, ("next.config.js", "output: 'export'"), ("netlify.toml", "[build]\ncommand = 'next build'\npublish = '.next'")], &["target: out"]),
        (&[("app/main.py", "app = FastAPI()")], &["uvicorn app.main:app", "127.0.0.1:8000/openapi.json"]),
        (&[("main.py", "app=FastAPI()\n@app.get('/')\ndef home(): ...")], &["pip install fastapi uvicorn", "127.0.0.1:8000\n"]),
    ];
    cases.into_iter().map(|(files, lines)| (with_files(files), lines)).collect()
}

#[cfg(unix)]
fn gate_job(project: &Project) -> Value {
    serde_saphyr::from_str::<Value>(&project.read(WORKFLOW)).unwrap()["jobs"]["readygate"].take()
}

#[test]
fn what_cannot_be_told_is_asked_for_and_nothing_is_written() {
    let based = [
        ("package.json", &*node("vitepress", "")),
        (".vitepress/config.ts", "export default { base: '/a/' }"),
    ];
    for (files, arguments, words) in [
        (&[][..], "", "--build 'make html'"),
        (&[], "public", "Add `--build"),
        (
            &[("package.json", &*node("other", r#""build":"other""#))],
            "",
            "Name the folder",
        ),
        (
            &[("a/book.toml", ""), ("b/mkdocs.yml", "")],
            "",
            "b (MkDocs), a (mdBook)",
        ),
        (&[("netlify.toml", "[build")], "", "cannot use netlify.toml"),
        (&based, "", "--production-url https://example.com/a/"),
    ] {
        let project = with_files(files);
        project
            .run(&format!("init {arguments} --ci github"))
            .exits(2)
            .prints(words);
        assert!(!project.path(WORKFLOW).exists());
    }
}

#[test]
fn a_workflow_that_builds_the_site_is_offered_the_step() {
    with_files(&[
        ("hugo.toml", ""),
        (".github/workflows/pages.yml", HUGO_WORKFLOW),
    ])
    .run("init --ci github")
    .exits(0)
    .prints("The job `pages` in .github/workflows/pages.yml")
    .prints("          target: www\n          baseline: auto");
}

#[test]
fn a_workflow_that_cannot_be_read_is_named() {
    with_files(&[
        ("hugo.toml", ""),
        (".github/workflows/pages.yml", "jobs: [pages"),
    ])
    .run("init --ci github")
    .exits(0)
    .prints("which scans public (Hugo)")
    .prints("run `init` again: cannot use .github/workflows/pages.yml: ");
}

#[cfg(unix)]
#[test]
fn a_folder_s_name_stays_text_in_yaml_and_in_the_shell() {
    let folder = "-a 'b' $(touch run) #c";
    let netlify = format!(
        "[build]\nbase = \"{folder}\"\ncommand = 'echo \"$A\" > seen'\npublish = '.'\nenvironment = {{ A = '`touch run`' }}"
    );
    let project = with_files(&[("netlify.toml", &netlify), (&format!("{folder}/a"), "")]);
    project.run("init --ci github").exits(0);
    let job = gate_job(&project);
    assert_eq!(job["steps"][2]["with"]["target"], folder);
    project
        .shell(job["steps"][1]["run"].as_str().unwrap())
        .exits(0);
    assert_eq!(project.read(&format!("{folder}/seen")), "`touch run`\n");
    assert!(!project.path("run").exists());

    let project = with_files(&[("${{ github.token }}/book.toml", "")]);
    project.run("init --ci github").exits(0);
    assert_lacks(project.read(WORKFLOW), "${{ github.token");
}

#[test]
fn the_gitlab_jobs_join_the_pipelines_and_the_stages_that_the_project_has() {
    for (existing, has_rules, stage) in [
        (
            "before_script: [npm ci]\ntest: { script: !reference [a, b] }",
            false,
            "test",
        ),
        (
            "stages:\n  - .pre\n  - build\n  - deploy\na: { only: [merge_requests] }",
            true,
            "build",
        ),
        (
            "stages: [lint, test]\r\n# merge_request_event\r\n",
            false,
            "test",
        ),
    ] {
        let project = astro();
        project.write(".gitlab-ci.yml", existing);
        project.run("init --ci gitlab").exits(0);
        let file: Value = serde_saphyr::from_str(&project.read(".gitlab/readygate.yml")).unwrap();
        let shared = &file[".readygate"];
        assert_eq!(
            (
                shared["rules"].is_array(),
                shared["stage"].as_str(),
                &shared["inherit"]["default"]
            ),
            (has_rules, Some(stage), &json!(["tags"]))
        );
        assert!(file["workflow"].is_null());
    }
}

#[test]
fn the_workflow_builds_what_the_project_has() {
    for (project, lines) in projects() {
        project
            .run("init --ci github")
            .exits(0)
            .prints("replace `OWNER/readygate@main`");
        for line in lines {
            match line.strip_prefix('!') {
                Some(unwanted) => assert_lacks(project.read(WORKFLOW), unwanted),
                None => assert_has(project.read(WORKFLOW), line),
            }
        }
    }
    let other = Project::new();
    other
        .run("init public --ci github --build 'hugo # all: yes' --action o/gate@v1")
        .exits(0);
    assert_has(
        other.read(WORKFLOW),
        "hugo # all: yes\n      - uses: o/gate@v1",
    );
}

#[test]
fn the_examples_are_what_it_writes() {
    for (service, file, example) in [
        ("github", WORKFLOW, "github/built-directory.yml"),
        ("gitlab", ".gitlab-ci.yml", "other-ci/gitlab-ci.yml"),
    ] {
        let project = astro();
        project.run(&format!("init --ci {service}")).exits(0);
        assert_eq!(
            project.read(file),
            std::fs::read_to_string(repository("examples").join(example)).unwrap()
        );
    }
}

#[test]
fn no_file_is_replaced() {
    let project = astro();
    project
        .build("dist", &Site::healthy())
        .write(WORKFLOW, "mine");
    project
        .run("init --ci github --force")
        .exits(2)
        .prints("never replaced");
    assert!(project.read(WORKFLOW) == "mine" && !project.path("readygate.toml").exists());

    project.write(".gitlab-ci.yml", "mine");
    project.write("readygate.toml", "# mine");
    project
        .run("init --ci gitlab")
        .exits(0)
        .prints("include: .gitlab/readygate.yml");
    assert_eq!(
        (
            project.read(".gitlab-ci.yml"),
            project.read("readygate.toml")
        ),
        ("mine".into(), "# mine".into())
    );
}

#[test]
fn a_site_in_a_folder_gets_its_workflow_at_the_top_and_a_policy_if_it_is_built() {
    let project = with_files(&[
        (".git/HEAD", ""),
        ("web/package.json", r#"{"dependencies":{"astro":"7"}}"#),
    ]);
    project
        .build("web/dist", &Site::healthy())
        .shell("cd web && $readygate init --ci github")
        .exits(0);
    [
        "cd web\n          npx astro build",
        "target: web/dist",
        "policy: web/readygate.toml",
    ]
    .iter()
    .for_each(|line| assert_has(project.read(WORKFLOW), line));
}

#[test]
#[ignore = "needs actionlint and zizmor"]
fn each_workflow_passes_the_linters() {
    for (project, _) in projects() {
        project.run("init --ci github").exits(0);
        project
            .shell(&format!(
                "SHELLCHECK_OPTS=--severity=warning actionlint {WORKFLOW} && HOME=$PWD zizmor --offline {WORKFLOW}"
            ))
            .exits(0);
    }
}

#[test]
#[ignore = "needs git"]
fn the_gitlab_job_shows_a_loosened_policy() {
    let (project, forge) = (
        Project::with_policy("[gate]\nmin_level = 2"),
        Forge::start(),
    );
    project
        .build("public", &Site::healthy())
        .run("init --ci gitlab")
        .exits(0);
    let job: Value = serde_saphyr::from_str(&project.read(".gitlab-ci.yml")).unwrap();
    let lines: Vec<&str> = job["readygate"]["script"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_str)
        .collect();
    project
        .shell(&format!(
            "git init -q -b main . && git remote add origin . && {COMMIT} && ln -s $readygate readygate-bin"
        ))
        .exits(0);
    project.write("readygate.toml", "[gate]\nmin_level = 1");
    let variables = format!(
        "CI_API_V4_URL={}/api/v4 CI_PROJECT_ID=5 CI_DEFAULT_BRANCH=main CI_COMMIT_BRANCH=change GITLAB_TOKEN={TOKEN}",
        forge.server.origin
    );
    project
        .shell(&format!("set -e; export {variables}\n{}", lines.join("\n")))
        .exits(0)
        .prints("lowered from 2 to 1")
        .prints("There is no baseline");
}

/// In the place of `actions/upload-artifact`, which needs GitHub's own services.
const UPLOAD: &str = "name: upload
description: upload
inputs: { name: { description: a }, path: { description: a }, overwrite: { description: a }, if-no-files-found: { description: a }, retention-days: { description: a } }
runs:
  using: composite
  steps: [{ shell: bash, run: 'curl -fsS -H Expect: -T \"${{ inputs.path }}\" \"$STORE/${{ inputs.name }}?$PUSHED\"' }]
";

#[test]
#[ignore = "needs act and MkDocs"]
fn a_push_saves_the_baseline_a_loss_is_red_and_a_line_accepts_it() {
    let text = "We sell figs and ferns, and deliver them within a week. ".repeat(8);
    let (home, water) = (
        format!("# Shop\n\n{text}"),
        format!("# Water\n\n{}", crate::support::prose("water", 12)),
    );
    let project = with_files(&[
        (
            "mkdocs.yml",
            "site_name: Shop\nsite_url: https://example.com",
        ),
        ("docs/index.md", &home),
        ("docs/water.md", &water),
    ]);
    project
        .shell("git init -q -b main . && $readygate init --ci github")
        .exits(0);

    // The test has no network: MkDocs is on the PATH, and the Action is a copy.
    let binary = format!(
        "binary: '{}'\n          token: {TOKEN}\n          baseline:",
        env!("CARGO_BIN_EXE_readygate")
    );
    let workflow = project
        .read(WORKFLOW)
        .replace("OWNER/readygate@main", "./gate")
        .replace("baseline:", &binary);
    let (start, rest) = workflow
        .split_once("      - uses: actions/setup-python")
        .unwrap();
    let from_the_build = &rest[rest.find("      - name: Build").unwrap()..];
    let lines = start.lines().chain(from_the_build.lines());
    project.write(
        WORKFLOW,
        lines
            .filter(|line| !line.contains("venv"))
            .map(|line| format!("{line}\n"))
            .collect::<String>(),
    );
    for file in [
        "action.yml",
        "Cargo.toml",
        "action/find-binary.sh",
        "action/upload/action.yml",
    ] {
        project.write(
            &format!("gate/{file}"),
            std::fs::read(repository(file)).unwrap(),
        );
    }
    let (forge, outside) = (Forge::start(), with_files(&[("upload/action.yml", UPLOAD)]));
    forge.state().history.commits = vec![(BASE.into(), "First")];
    let under_act = |name: &str, mut event: Value| {
        event["repository"] = json!({ "default_branch": "main" });
        outside.write("event.json", event.to_string());
        let (outside, api, origin) = (
            outside.path("").display().to_string(),
            forge.api_url(),
            &forge.server.origin,
        );
        let upload = format!(
            "actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a={outside}/upload"
        );
        let offline = "-P ubuntu-latest=-self-hosted --action-offline-mode --no-cache-server --container-daemon-socket -";
        let variables = format!(
            "--env GITHUB_REPOSITORY=o/r --env GITHUB_API_URL={api} --env STORE={origin}/store --env PUSHED={BASE}"
        );
        project.shell(&format!("HOME={outside} ACT_DISABLE_VERSION_CHECK=1 act {name} {offline} -e {outside}/event.json --local-repository {upload} {variables}"))
    };

    project.shell(COMMIT).exits(0);
    outside.write("upload/action.yml", UPLOAD.replace("curl", "false"));
    under_act("push", json!({ "ref": "refs/heads/main" }))
        .exits(0)
        .prints("GitHub refused the upload");
    outside.write("upload/action.yml", UPLOAD);
    under_act("push", json!({ "ref": "refs/heads/main" })).exits(0);
    assert_eq!(forge.state().history.artifacts.len(), 1);
    assert!(forge.bodies().is_empty());

    project
        .shell(&format!(
            "git mv docs/water.md docs/watering.md && {COMMIT}"
        ))
        .exits(0);
    under_act("pull_request", pull_request_event()).exits(1);
    let comment = forge.bodies().concat();
    let line =
        &comment[comment.find("Readygate-Accept: ").unwrap()..][.."Readygate-Accept: ".len() + 12];

    forge.state().description = line.into();
    assert_lacks(
        under_act("pull_request", pull_request_event())
            .exits(0)
            .text(),
        "Save the baseline",
    );
    assert_eq!(forge.bodies().len(), 1);
    assert_has(&forge.bodies()[0], "**Accepted**");
}

#[test]
fn a_named_folder_is_what_the_build_writes_or_else_the_doubt_is_told() {
    let project = with_files(&[("docs/conf.py", "project = 'a'")]);
    project
        .run("init docs/out --ci github")
        .exits(0)
        .prints("No policy was written");
    assert_has(project.read(WORKFLOW), "sphinx-build -b html . out\n");
    astro()
        .run("init www --ci github")
        .exits(0)
        .prints("seems to write dist");
}
