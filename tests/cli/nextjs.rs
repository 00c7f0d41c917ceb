//! A real Next.js shop with streaming, middleware, moving stock, rotating products and an A/B test.

use std::process::Stdio;

use crate::support::{Project, repository};
use crate::support::{WebServer, free_address};

/// Each loss that the shop can be told to have, with a cause that has to block.
const LOSSES: [(&str, &str); 9] = [
    ("price", "content/parity:other-facts"),
    ("form", "page/forms:lost"),
    ("reviews", "crawl/content:"),
    ("catalogue", "crawl/content:"),
    ("second-page", "crawl/status:query-fails"),
    ("facet", "crawl/status:query-fails"),
    ("noindex", "crawl/indexable:"),
    ("mirrors", "content/"),
    ("agent", "crawl/agent-access:now-refused"),
];

/// `READYGATE_RUNS` sets the number of unchanged runs. Each loss gets a tenth as many.
#[test]
#[ignore = "needs the npm packages that .ci/run installs"]
fn a_shop_that_moves_has_a_steady_verdict() {
    let runs: usize = std::env::var("READYGATE_RUNS").map_or(10, |runs| runs.parse().unwrap());
    let project = Project::new().env("NEXT_TELEMETRY_DISABLED", "1");
    let (sources, packages) = (
        repository("tests/servers/next-shop"),
        format!("{}/next", std::env::var("READYGATE_GENERATORS").unwrap()),
    );
    project.write("loss.txt", "");
    let copy = format!(
        "cp -R '{}/.' '{packages}/package.json' . && (cp -al '{packages}/node_modules' . || cp -a '{packages}/node_modules' .)",
        sources.display()
    );
    project
        .shell(&format!("{copy} && node_modules/.bin/next build"))
        .exits(0);
    let (address, mut node) = (free_address(), project.program("node"));
    node.args([
        "node_modules/.bin/next",
        "start",
        "-H",
        "127.0.0.1",
        "-p",
        &address.port().to_string(),
    ]);
    let server = WebServer::start(
        node.stdout(Stdio::null()).stderr(Stdio::null()),
        "http",
        address,
    );
    let scan = |flags: &str| {
        server.scan(
            &project,
            &format!("--production-url https://example.com --probe-agents --retries 0 {flags}"),
        )
    };

    // The harder baseline is of the variant that has the form.
    let has_the_form = (0..40).any(|_| scan("").exits(0).target()["site"]["forms"][0].is_object());
    assert!(has_the_form);
    project.write("base.json", project.read("out.json"));

    let reds: Vec<String> = (0..runs)
        .map(|_| scan("--baseline base.json"))
        .filter(|run| run.code != 0)
        .map(|run| run.text())
        .collect();
    assert!(reds.len() <= 1, "{}", reds.join("\n"));
    for (loss, cause) in LOSSES.repeat(runs.div_ceil(10)) {
        project.write("loss.txt", loss);
        let run = scan("--baseline base.json");
        assert!(
            run.code == 1 && run.causes().iter().any(|found| found.starts_with(cause)),
            "{loss}: {}",
            run.text()
        );
    }
}
