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

/// Each with lines of its workflow.
fn projects() -> Vec<(Project, &'static [&'static str])> {
    let vitepress = r#"{"scripts":{"build":"tsc","docs:build":"vitepress build guide"},"devDependencies":{"vitepress":"1"}}"#;
    let next = (
        "package.json",
        r#"{"scripts":{"build":"next build"},"dependencies":{"next":"16"}}"#,
    );
    vec![
        (
            astro(),
            &["run: npm ci", "run: npm run build", "target: dist"],
        ),
        (
            with_files(&[("package.json", vitepress), ("pnpm-lock.yaml", "")]),
            &[
                "pnpm install --frozen-lockfile",
                "pnpm run docs:build",
                "target: guide/.vitepress/dist",
            ],
        ),
        (
            with_files(&[next]),
            &["target: http://localhost:3000", "serve: npx next start"],
        ),
        (
            with_files(&[
                next,
                ("next.config.mjs", "export default { output: 'export' }"),
            ]),
            &["target: out"],
        ),
        (
            with_files(&[
                ("mkdocs.yml", "\u{FEFF}site_dir: 'public' # here\r\n"),
                ("requirements.txt", ""),
            ]),
            &[
                "pip install -r requirements.txt",
                "mkdocs build",
                "target: public",
            ],
        ),
        (
            with_files(&[("app/main.py", "app = FastAPI()")]),
            &[
                "serve: .venv/bin/uvicorn app.main:app",
                "127.0.0.1:8000/openapi.json",
            ],
        ),
        (
            with_files(&[("main.py", "app=FastAPI()\n@app.get('/')\ndef home(): ...")]),
            &["pip install fastapi", "127.0.0.1:8000\n"],
        ),
    ]
}

#[test]
fn the_workflow_builds_what_the_project_has() {
    for (project, lines) in projects() {
        project
            .run("init --ci github")
            .exits(0)
            .prints("replace `OWNER/readygate@main`");
        lines
            .iter()
            .for_each(|line| assert_has(project.read(WORKFLOW), line));
    }
    Project::new()
        .run("init --ci github")
        .exits(2)
        .prints("--build");
    let other = Project::new();
    other
        .run("init public --ci github --build 'hugo # all: yes' --action o/gate@v1")
        .exits(0);
    assert_has(
        other.read(WORKFLOW),
        "run: \"hugo # all: yes\"\n      - uses: o/gate@v1",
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
        "run: cd web && npx astro build",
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
                "actionlint {WORKFLOW} && HOME=$PWD zizmor --offline {WORKFLOW}"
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
            "git init -q . && {COMMIT} && ln -s $readygate readygate-bin"
        ))
        .exits(0);
    project.write("readygate.toml", "[gate]\nmin_level = 1");
    let variables = format!(
        "CI_API_V4_URL={}/api/v4 CI_PROJECT_ID=5 CI_DEFAULT_BRANCH=main GITLAB_TOKEN={TOKEN} CI_MERGE_REQUEST_DIFF_BASE_SHA=$(git rev-parse HEAD)",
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
inputs: { name: { description: a }, path: { description: a }, overwrite: { description: a }, if-no-files-found: { description: a } }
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
        .replace("baseline:", &binary)
        .replace(".venv/bin/mkdocs", "mkdocs");
    project.write(
        WORKFLOW,
        workflow
            .lines()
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
