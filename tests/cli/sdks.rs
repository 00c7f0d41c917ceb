//! The shops in `tests/servers`, which use the official MCP SDKs. `READYGATE_SDKS` names the folder that has them.

use std::path::PathBuf;

use crate::support::{Project, WebServer, assert_has, free_address, repository};

const TOOL_LOSSES: [&str; 3] = [
    "protocol/mcp:now-required",
    "protocol/mcp:output-lost",
    "protocol/mcp:tool-removed",
];
const API_LOSSES: [&str; 3] = [
    "protocol/openapi:now-required",
    "protocol/openapi:output-lost",
    "protocol/openapi:removed",
];

fn sdk(name: &str) -> PathBuf {
    PathBuf::from(std::env::var("READYGATE_SDKS").unwrap()).join(name)
}

fn fastapi(project: &Project, environment: &str, change: &str) -> WebServer {
    let address = free_address();
    let mut command = project.program(sdk(environment).join("bin/uvicorn").to_str().unwrap());
    command
        .args([
            "shop:app",
            "--log-level",
            "critical",
            "--port",
            &address.port().to_string(),
            "--app-dir",
        ])
        .arg(repository("tests/servers"));
    WebServer::start(
        command
            .env("CHANGE", change)
            .env("PYTHONDONTWRITEBYTECODE", "1"),
        "http",
        address,
    )
}

fn node(project: &Project, change: &str) -> WebServer {
    // Node.js looks for packages from the script's own folder.
    let (address, script) = (free_address(), sdk("mcp-node").join("shop.mts"));
    std::fs::copy(repository("tests/servers/shop.mts"), &script).unwrap();
    WebServer::start(
        project
            .program("node")
            .arg(script)
            .arg(address.port().to_string())
            .env("CHANGE", change),
        "http",
        address,
    )
}

/// As a new user would: `init`, one call by hand, a baseline, and two pull requests.
fn guard(start: impl Fn(&Project, &str) -> WebServer, losses: &[&str]) {
    let project = Project::new();
    let main = start(&project, "");
    project
        .run(&format!("init {} --probe-mcp", main.origin))
        .exits(0);
    let drafted = project.read("readygate.toml");
    assert_has(&drafted, "tool = \"offers\"");
    let call = "[[call]]\nname = 'fig'\ntool = 'search'\narguments = { query = 'fig' }\npointer = '/price'\nequals = 45";
    project.write("readygate.toml", format!("{drafted}\n{call}"));
    main.scan(&project, "--probe-mcp")
        .exits(0)
        .is("action/calls", "pass")
        .says("protocol/mcp", "pass", "2 tools");
    project.write("base.json", project.read("out.json"));

    start(&project, "harmless")
        .scan(&project, "--probe-mcp --baseline base.json")
        .exits(0);
    let harmful = start(&project, "harmful").scan(&project, "--probe-mcp --baseline base.json");
    harmful.exits(1).prints("`search` now requires `country`");
    assert_eq!(harmful.causes(), [&["action/calls:fails"], losses].concat());
}

#[test]
#[ignore = "needs FastAPI and the mcp package"]
fn fastapi_with_the_current_python_sdk() {
    guard(
        |project, change| fastapi(project, "mcp-new", change),
        &[TOOL_LOSSES, API_LOSSES].concat(),
    );
}

#[test]
#[ignore = "needs FastAPI and the mcp package"]
fn fastapi_with_the_first_python_sdk() {
    guard(
        |project, change| fastapi(project, "mcp-old", change),
        &[TOOL_LOSSES, API_LOSSES].concat(),
    );
}

#[test]
#[ignore = "needs Node.js and the TypeScript SDK"]
fn the_typescript_sdk() {
    guard(node, &TOOL_LOSSES);
}
