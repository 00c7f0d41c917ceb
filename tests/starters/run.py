"""Runs the steps of a workflow that `init --ci github` wrote, in a clean clone, for a harmless change and a harmful one."""

import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml
from projects import PROJECTS, Project

READYGATE = os.environ["READYGATE"]
COMMIT = "git add -A && git -c user.name=t -c user.email=t@example.com commit -qm t"
QUIET = ["DO_NOT_TRACK", "ASTRO_TELEMETRY_DISABLED", "NEXT_TELEMETRY_DISABLED", "NUXT_TELEMETRY_DISABLED"]
# In place of the download of a release, which gets the program of the same name from this machine.
CURL = """curl() {
  local program; program=$(PATH=$STARTER_PATH command -v "$(basename "${2%%/releases/*}" | tr '[:upper:]' '[:lower:]')")
  tar -czh -C "$(dirname "$program")" "$(basename "$program")"
}
"""


class Failure(Exception):
    pass


def shell(script: str, folder: Path, code: int = 0, *, is_offline: bool = False) -> None:
    """Each project has a home folder of its own, as a runner has. The caches of packages are shared."""
    home, cache = folder.parent / "home", Path.home() / ".cache"
    environment = {
        **os.environ,
        **dict.fromkeys(QUIET, "1"),
        "CI": "true",
        "WRANGLER_SEND_METRICS": "false",
        "YARN_ENABLE_TELEMETRY": "0",
        "HOME": str(home),
        "XDG_CACHE_HOME": str(cache),
        "npm_config_cache": str(Path.home() / ".npm"),
        "npm_config_userconfig": str(Path.home() / ".npmrc"),
        "npm_config_prefix": str(home),
        "npm_config_audit": "false",
        "PATH": f"{home}/bin:{os.environ['PATH']}",
    }
    command = ["bash", "-e", "-c", f"ip link set lo up\n{script}" if is_offline else script]
    done = subprocess.run(
        ["unshare", "-n", *command] if is_offline else command,
        cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False,
    )
    if done.returncode != code:
        raise Failure(f"{script}\ngave {done.returncode}, not {code}:\n{done.stdout[-2500:]}")


class Workflow:
    def __init__(self, clone: Path) -> None:
        self.clone = clone
        steps = yaml.safe_load((clone / ".github/workflows/readygate.yml").read_text())["jobs"]["readygate"]["steps"]
        self.scripts: dict[str, str] = {step["name"]: step["run"] for step in steps if "run" in step}
        self.inputs: dict[str, str] = steps[-1]["with"]

    def install(self) -> None:
        shell(CURL + self.scripts.get("Install", ""), self.clone)

    def build_and_scan(self, flags: str, code: int) -> None:
        target = self.inputs["target"]
        options = [f"--{name}={self.inputs[name]}" for name in ("serve", "policy", "host") if name in self.inputs]
        options += ["--preview"] if "serve" in self.inputs else []
        shell(f"git clean -dfxq -- {shlex.quote(target)}\n{self.scripts.get('Build', '')}", self.clone, is_offline=True)
        shell(f"{shlex.join([READYGATE, 'scan', target, *options])} {self.inputs.get('args', '')} {flags}", self.clone, code, is_offline=True)


def try_project(project: Project, scratch: Path) -> None:
    origin, clone = scratch / "shop", scratch / "clone"
    origin.mkdir()
    (scratch / "home" / "lib").mkdir(parents=True)
    shell(f"export PATH=$PATH:$STARTER_PATH YARN_ENABLE_IMMUTABLE_INSTALLS=false\n{project.create}", origin)
    for name, text in project.files.items():
        (origin / name).parent.mkdir(parents=True, exist_ok=True)
        (origin / name).write_text(text)
    init = shlex.join([READYGATE, "init", "--ci", "github", *project.flags])
    shell(f"git init -q -b main && echo node_modules >> .gitignore && {init} && {COMMIT} && git clone -q . ../clone", origin)

    workflow = Workflow(clone)
    workflow.install()
    workflow.build_and_scan("--json ../baseline.json", 0)
    page = clone / project.page
    page.write_text(page.read_text().replace("Step 3 waters", "Mind the roots. Step 3 waters"))
    workflow.build_and_scan("--baseline ../baseline.json", 0)
    moved = clone / project.page.replace("water", "watering")
    moved.parent.mkdir(exist_ok=True)
    page.rename(moved)
    for contents in [*clone.glob("src/SUMMARY.md"), *clone.glob("docs/source/index.rst")]:
        contents.write_text(contents.read_text().replace("water", "watering"))
    if moved == page:
        page.write_text(page.read_text().replace("/water", "/watering"))
    workflow.build_and_scan("--baseline ../baseline.json", 1)


def passes(project: Project) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        try:
            try_project(project, Path(scratch))
        except Failure as failure:
            print(f"FAILED {project.name}: {failure}", flush=True)
            return False
    print(f"ok {project.name}", flush=True)
    return True


def main() -> None:
    names = sys.argv[1:] or [project.name for project in PROJECTS]
    by_name = {project.name: project for project in PROJECTS}
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(passes, [by_name[name] for name in names]))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
