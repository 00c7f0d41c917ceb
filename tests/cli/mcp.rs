//! An MCP server: the probe, what a change takes from its clients, and the way to sign in.

use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::support::mcp::{CARD, Mcp, SESSION, card};
use crate::support::{
    PRODUCTION, Project, Reply, Request, Run, Site, assert_lacks, compare_served,
};

const RESOURCE: &str = "/.well-known/oauth-protected-resource";
const ISSUER: &str = "/.well-known/oauth-authorization-server";

fn project(policy: &str) -> Project {
    Project::with_policy(&format!(
        "[site]\nproduction_url = '{PRODUCTION}'\n{policy}"
    ))
}

fn probe(site: Site) -> Run {
    project("").scan(&site.serve(), "--probe-mcp --retries 0 --timeout 1")
}

/// A saved baseline and a live one must agree.
#[track_caller]
fn compare_probed(before: Site, now: Site) -> Run {
    let (project, old, new) = (project(""), before.serve(), now.serve());
    project.run(&format!(
        "scan {} --allow-private --probe-mcp --json base.json",
        old.origin
    ));
    let against = |baseline: &str| {
        project.scan(
            &new,
            &format!("--probe-mcp --retries 0 --baseline {baseline}"),
        )
    };
    let (live, saved) = (against(&old.origin), against("base.json"));
    live.agrees_with(&saved);
    saved
}

fn shop() -> Site {
    Mcp::shop().site()
}

fn changed(change: impl FnOnce(&mut Vec<Value>)) -> Site {
    let mut server = Mcp::shop();
    change(&mut server.tools);
    server.site()
}

fn answering(answer: impl Fn(&Request, Reply) -> Reply + Send + Sync + 'static) -> Site {
    shop().hook(move |request, reply| {
        if request.path == "/mcp" {
            answer(request, reply)
        } else {
            reply
        }
    })
}

fn asks_for(request: &Request, method: &str) -> bool {
    String::from_utf8_lossy(&request.body).contains(method)
}

#[test]
fn the_tools_are_listed_in_either_era_and_either_kind_of_answer() {
    for (has_handshake, is_stateless) in [(true, true), (true, false), (false, true)] {
        for streams in [false, true] {
            let server = Mcp {
                has_handshake,
                is_stateless,
                streams,
                ..Mcp::shop()
            }
            .site()
            .serve();
            let run = project("").scan(&server, "--probe-mcp");
            run.exits(0).says("protocol/mcp", "pass", "lists 2 tools");
            assert_lacks(run.target().to_string(), SESSION);
            assert_eq!(
                server
                    .requests()
                    .iter()
                    .any(|request| request.method == "DELETE"),
                has_handshake
            );
        }
    }
}

#[test]
fn without_the_flag_nothing_is_posted_and_a_card_is_told_of_it() {
    let server = shop().set(CARD, card("/mcp")).serve();
    project("")
        .scan(&server, "")
        .says("protocol/mcp", "pass", "--probe-mcp");
    assert!(
        server
            .requests()
            .iter()
            .all(|request| request.method == "GET")
    );
}

#[test]
fn a_307_is_followed_within_the_origin_only() {
    let moved_to = |to: &str| {
        Mcp {
            path: "/mcp/",
            ..Mcp::shop()
        }
        .site()
        .set("/mcp", Reply::redirect(to).code(307))
    };
    compare_probed(shop(), moved_to("/mcp/"))
        .exits(0)
        .says("protocol/mcp", "pass", "2 tools");
    let elsewhere = shop().serve();
    probe(moved_to(&format!("{}/mcp", elsewhere.origin))).says(
        "protocol/mcp",
        "fail",
        "within the origin",
    );
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn what_has_no_end_is_cut_off_and_named() {
    let pings = Reply::raw(|stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n")?;
        loop {
            stream.write_all(b": ping\n\n")?;
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    });
    probe(answering(move |_, _| pings.clone())).says("protocol/mcp", "fail", "gives no answer");

    let page = AtomicU32::new(0);
    let next_page = move || {
        Reply::json(
            json!({ "jsonrpc": "2.0", "id": 1, "result": { "tools": [], "nextCursor": page.fetch_add(1, Ordering::SeqCst).to_string() } }),
        )
    };
    probe(answering(move |request, reply| {
        if asks_for(request, "tools/list") {
            next_page()
        } else {
            reply
        }
    }))
    .says("protocol/mcp", "fail", "100 pages");

    let huge = answering(|_, _| Reply::json(" ".repeat(9 << 20)));
    project("")
        .scan(&huge.serve(), "--probe-mcp")
        .says("protocol/mcp", "fail", "8 MiB");
}

#[test]
fn an_answer_is_taken_from_a_stream_that_stays_open() {
    let kept_open = answering(|request, reply| {
        if !asks_for(request, "tools/list") {
            return reply;
        }
        Reply::raw(move |stream| {
            stream.write_all(
                &[
                    b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\ndata: ",
                    &reply.body[..],
                    b"\n\n",
                ]
                .concat(),
            )?;
            std::thread::sleep(std::time::Duration::from_secs(60));
            Ok(())
        })
    });
    project("")
        .scan(&kept_open.serve(), "--probe-mcp --timeout 50 --deadline 20")
        .says("protocol/mcp", "pass", "2 tools");
}

#[test]
fn what_a_client_loses_blocks() {
    let cases = [
        (
            answering(|_, _| Reply::status(500)),
            "endpoint-fails",
            "500",
        ),
        (
            Mcp {
                path: "/v2/mcp",
                ..Mcp::shop()
            }
            .site(),
            "endpoint-fails",
            "404",
        ),
        (
            answering(|_, _| Reply::status(401).with("www-authenticate", "Bearer")),
            "now-secured",
            "wants a token",
        ),
        (
            Mcp {
                has_handshake: false,
                ..Mcp::shop()
            }
            .site(),
            "handshake-lost",
            "`initialize`",
        ),
        (
            changed(|tools| drop(tools.pop())),
            "tool-removed",
            "`order` is gone",
        ),
        (
            changed(|tools| tools[0]["name"] = json!("find")),
            "tool-removed",
            "`search` is gone",
        ),
        (
            changed(|tools| tools[0]["inputSchema"]["required"] = json!(["query", "limit"])),
            "now-required",
            "`search` now requires `limit`",
        ),
        (
            changed(|tools| {
                tools[0]["inputSchema"]["properties"]["query"]["type"] = json!("integer")
            }),
            "input-narrowed",
            "`query`",
        ),
        (
            changed(|tools| {
                tools[0]["outputSchema"] = json!({ "type": "object", "properties": { "cost": {} } })
            }),
            "output-lost",
            "`price`",
        ),
        (
            changed(|tools| tools[0]["description"] = json!(" ")),
            "description-lost",
            "`search`",
        ),
        (
            changed(|tools| tools[0]["annotations"] = json!({})),
            "less-safe",
            "only reads",
        ),
    ];
    for (now, fault, words) in cases {
        let run = compare_probed(shop(), now);
        assert_eq!(
            run.exits(1).prints(words).causes(),
            [format!("protocol/mcp:{fault}")]
        );
    }
}

#[test]
fn what_only_adds_or_rewords_passes() {
    let harmless = [
        changed(|tools| tools.push(json!({ "name": "care", "inputSchema": { "type": "object" } }))),
        changed(|tools| tools.reverse()),
        changed(|tools| {
            tools[0]["inputSchema"]["properties"]["colour"] = json!({ "type": "string" })
        }),
        changed(|tools| tools[0]["inputSchema"]["required"] = json!([])),
        changed(|tools| {
            tools[0]["outputSchema"]["properties"]["stock"] = json!({ "type": "integer" })
        }),
        changed(|tools| tools[0]["description"] = json!("Looks plants up.")),
        changed(|tools| tools[1]["annotations"] = json!({ "idempotentHint": true })),
        Mcp {
            is_stateless: false,
            streams: true,
            ..Mcp::shop()
        }
        .site(),
    ];
    for now in harmless {
        compare_probed(shop(), now).exits(0);
    }
}

#[test]
fn a_card_and_its_endpoint_are_guarded_without_the_probe() {
    let against_a_card = |now: Site| {
        compare_served(
            &project(""),
            shop().set(CARD, card("https://example.com/mcp")),
            now,
        )
    };
    let without_a_server =
        |endpoint: &str| Site::healthy().naming(PRODUCTION).set(CARD, card(endpoint));
    assert_eq!(
        against_a_card(without_a_server("https://example.com/mcp")).causes(),
        ["protocol/mcp:endpoint-gone"]
    );
    assert_eq!(
        against_a_card(shop().set(CARD, card("https://shop-4f1c9a2bd-team.vercel.app/mcp")))
            .causes(),
        ["protocol/mcp:build-endpoint"]
    );
    against_a_card(without_a_server("https://mcp.vendor.example/shop")).exits(0);
    compare_served(
        &project(""),
        Site::healthy().naming(PRODUCTION),
        shop().set(CARD, card("/mcp")),
    )
    .exits(0);
}

#[test]
fn a_card_is_held_to_the_patterns_of_its_schema() {
    let with = |name: &str, value: Value| {
        let schema = "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json";
        let mut card = json!({ "$schema": schema, "name": "com.example/shop", "version": "1", "description": "A shop", "remotes": [{ "type": "streamable-http", "url": "https://example.com/mcp" }] });
        card[name] = value;
        project("").scan(&shop().set(CARD, Reply::json(card)).serve(), "")
    };
    with("version", json!("2")).is("protocol/mcp", "pass");
    with("name", json!("my shop/a b")).says("protocol/mcp", "fail", "my shop");
    with(
        "remotes",
        json!([{ "type": "streamable-http", "url": "/mcp" }]),
    )
    .says("protocol/mcp", "fail", "absolute");
    with(
        "$schema",
        json!("https://static.modelcontextprotocol.io/schemas/2025-10-17/server.schema.json"),
    )
    .says("protocol/mcp", "warn", "dated");
}

#[test]
fn only_a_tool_that_says_it_only_reads_is_called() {
    let calling = |tool: &str, expects: &str, flags: &str| {
        let server = shop().serve();
        let run = project(&format!(
            "[gate]\nrequire = ['action/calls']\n[[call]]\nname = 'it'\ntool = '{tool}'\narguments = {{ query = 'fig' }}\n{expects}"
        ))
        .scan(&server, flags);
        (
            run,
            server
                .requests()
                .iter()
                .filter(|request| asks_for(request, "tools/call"))
                .count(),
        )
    };
    let cases = [
        (
            "search",
            "contains = 'fig'\npointer = '/price'\nequals = 45",
            "--probe-mcp",
            ("pass", "1 call made", 1),
        ),
        (
            "search",
            "contains = 'fern'",
            "--probe-mcp",
            ("fail", "fern", 1),
        ),
        ("order", "", "--probe-mcp", ("fail", "read-only", 0)),
        ("find", "", "--probe-mcp", ("fail", "no tool `find`", 0)),
        ("search", "", "", ("skip", "--probe-mcp", 0)),
    ];
    for (tool, expects, flags, (outcome, words, number)) in cases {
        let (run, made) = calling(tool, expects, flags);
        run.says("action/calls", outcome, words)
            .exits(match outcome {
                "pass" => 0,
                "fail" => 1,
                _ => 3,
            });
        assert_eq!(made, number);
    }
}

fn resource(identifier: &str) -> Reply {
    Reply::json(json!({ "resource": identifier, "authorization_servers": [PRODUCTION] }))
}

fn issuer(identifier: &str) -> Reply {
    let (authorize, token) = ("https://example.com/authorize", "https://example.com/token");
    Reply::json(
        json!({ "issuer": identifier, "authorization_endpoint": authorize, "token_endpoint": token, "response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"] }),
    )
}

fn protected() -> Site {
    Site::healthy()
        .naming(PRODUCTION)
        .set(RESOURCE, resource(PRODUCTION))
        .set(ISSUER, issuer(PRODUCTION))
}

#[test]
fn a_401_is_followed_to_the_metadata_and_the_issuer_on_the_preview() {
    let challenge = r#"Bearer error="invalid_token", resource_metadata="https://example.com/auth/resource.json""#;
    let refusing = Site::healthy().naming(PRODUCTION).set(
        "/mcp",
        Reply::status(401).with("www-authenticate", challenge),
    );
    let with_metadata = refusing.set("/auth/resource.json", resource("https://example.com/mcp"));
    let whole = with_metadata.clone().set(ISSUER, issuer(PRODUCTION));
    probe(whole.clone())
        .is("protocol/oauth", "pass")
        .says("protocol/mcp", "pass", "wants a token");
    compare_probed(whole, with_metadata).exits(1).prints(ISSUER);
}

#[test]
fn metadata_by_which_no_client_can_sign_in_blocks() {
    let spoilt = [
        (RESOURCE, resource("http://example.com")),
        (RESOURCE, resource("http://10.0.0.5:8000")),
        (RESOURCE, Reply::status(401)),
        (RESOURCE, Reply::status(404)),
        (ISSUER, issuer("http://localhost:8000")),
        (ISSUER, issuer("https://example.com/tenant")),
        (ISSUER, issuer("https://example.com/?x=1")),
    ];
    for (path, reply) in spoilt {
        let run = compare_served(&project(""), protected(), protected().set(path, reply));
        assert!(
            run.exits(1)
                .causes()
                .iter()
                .all(|cause| cause.starts_with("protocol/oauth:")),
            "{}",
            run.text()
        );
    }
}

#[test]
fn metadata_may_stand_at_the_endpoints_own_path() {
    let moved = || {
        protected().remove(RESOURCE).set(
            &format!("{RESOURCE}/mcp"),
            resource("https://example.com/mcp"),
        )
    };
    compare_served(
        &project(""),
        protected(),
        moved().set(ISSUER, issuer("https://example.com/")),
    )
    .exits(0);
    project("")
        .scan(&moved().serve(), "")
        .is("protocol/oauth", "pass");
}

#[test]
fn a_scan_without_the_flag_cannot_pass_the_tools_of_its_baseline() {
    let (project, server) = (project(""), shop().serve());
    project.scan(&server, "--probe-mcp").exits(0);
    project.write("base.json", project.read("out.json"));
    project
        .scan(&server, "--baseline base.json")
        .exits(3)
        .prints("not compared");
}

#[test]
fn a_mistyped_argument_fails_its_call() {
    let policy = "[gate]\nmin_pages = 1\n[[call]]\nname = 'it'\ntool = 'search'\narguments = { query = 'fig', limti = 1 }";
    project(policy)
        .scan(&shop().serve(), "--probe-mcp")
        .says("action/calls", "fail", "no `limti`")
        .prints("It is not met now");
}

/// The shop, with this result in place of its own for one method.
fn with_results(results: Vec<(&'static str, Value)>) -> Site {
    answering(move |request, reply| {
        let offered = json!({ "supportedVersions": ["2026-07-28"], "capabilities": { "tools": {}, "resources": {}, "prompts": {} } });
        let found = results
            .iter()
            .cloned()
            .chain([("server/discover", offered)])
            .find(|(method, _)| asks_for(request, method));
        found.map_or(reply, |(_, result)| {
            Reply::json(json!({ "jsonrpc": "2.0", "id": 1, "result": result }))
        })
    })
}

#[test]
fn a_resource_a_template_or_a_prompt_that_goes_blocks() {
    let offering = |uri: &str, template: &str, prompt: &str| {
        with_results(vec![
            ("resources/list", json!({ "resources": [{ "uri": uri }] })),
            (
                "resources/templates/list",
                json!({ "resourceTemplates": [{ "uriTemplate": template }] }),
            ),
            ("prompts/list", json!({ "prompts": [{ "name": prompt }] })),
        ])
    };
    let before = || offering("shop://terms", "shop://plants/{id}", "advise");
    compare_probed(
        before(),
        offering("shop://terms", "shop://plants/{name}", "advise"),
    )
    .exits(0);
    for (now, fault) in [
        (
            offering("shop://rules", "shop://plants/{id}", "advise"),
            "resource",
        ),
        (
            offering("shop://terms", "shop://items/{id}", "advise"),
            "resource",
        ),
        (
            offering("shop://terms", "shop://plants/{id}", "help"),
            "prompt",
        ),
    ] {
        assert_eq!(
            compare_probed(before(), now).causes(),
            [format!("protocol/mcp:{fault}-removed")]
        );
    }
}

#[test]
fn a_tool_that_clients_refuse_or_whose_arguments_say_nothing_blocks() {
    let with_tool = |name: String, argument: Value| {
        changed(|tools| {
            tools.push(json!({ "name": name, "description": "More.", "inputSchema": { "type": "object", "properties": { "a": argument } } }))
        })
    };
    let described =
        |text: &str| json!({ "type": "string", "description": text, "x-mcp-header": "Region" });
    compare_probed(shop(), with_tool("a".repeat(64), described("It"))).exits(0);
    for now in [
        with_tool("a".repeat(65), described("It")),
        with_tool(
            "a".into(),
            json!({ "type": "object", "x-mcp-header": "Region" }),
        ),
    ] {
        assert_eq!(
            compare_probed(shop(), now).causes(),
            ["protocol/mcp:unusable-tool"]
        );
    }
    let before = || with_tool("a".into(), described("It"));
    compare_probed(before(), with_tool("a".into(), described("Other words"))).exits(0);
    assert_eq!(
        compare_probed(before(), with_tool("a".into(), described(""))).causes(),
        ["protocol/mcp:arguments-undescribed"]
    );
}

#[test]
fn a_call_repeats_marked_arguments_as_headers_and_needs_a_result_that_fits() {
    let call = |site: Site| {
        let server = site.serve();
        let run = project("[gate]\nrequire = ['action/calls']\n[[call]]\nname = 'a'\ntool = 'search'\narguments = { query = 'fig' }\n").scan(&server, "--probe-mcp");
        (
            run.causes(),
            server
                .requests()
                .iter()
                .map(|request| request.header("mcp-param-query"))
                .collect::<String>(),
        )
    };
    assert_eq!(
        call(changed(
            |tools| tools[0]["inputSchema"]["properties"]["query"]["x-mcp-header"] = "Query".into()
        )),
        (vec![], "fig".into())
    );
    for (result, fault) in [
        (json!({ "resultType": "input_required" }), "fails"),
        (
            json!({ "structuredContent": { "price": "45" } }),
            "contradicts-schema",
        ),
    ] {
        assert_eq!(
            call(with_results(vec![("tools/call", result)])).0,
            [format!("action/calls:{fault}")]
        );
    }
}

#[test]
fn sign_in_blocks_when_it_loses_pkce_or_names_another_resource() {
    let issuer = |methods: Value| {
        Reply::json(
            json!({ "issuer": PRODUCTION, "response_types_supported": ["code"], "authorization_endpoint": format!("{PRODUCTION}/a"), "token_endpoint": format!("{PRODUCTION}/t"), "code_challenge_methods_supported": methods }),
        )
    };
    let site = |path: &str, methods: Value| {
        protected()
            .set("/mcp", Reply::status(401))
            .set(RESOURCE, resource(&format!("{PRODUCTION}{path}")))
            .set(ISSUER, issuer(methods))
    };
    compare_probed(site("/mcp", json!(["S256"])), site("", json!(["S256"]))).exits(0);
    compare_probed(site("/mcp", Value::Null), site("/mcp", Value::Null)).exits(0);
    assert_eq!(
        compare_probed(site("/mcp", json!(["S256"])), site("/mcp", Value::Null)).causes(),
        ["protocol/oauth:lacks-for-mcp"]
    );
    assert_eq!(
        compare_probed(site("/mcp", json!(["S256"])), site("/m", json!(["S256"]))).causes(),
        ["protocol/oauth:other-resource"]
    );
}

#[test]
fn a_server_with_no_card_is_noticed_and_a_card_inside_a_catalog_is_read() {
    let refusal = Reply::json(json!({ "jsonrpc": "2.0", "error": { "code": -32600 } })).code(406);
    let (server, fresh) = (Site::healthy().set("/mcp", refusal).serve(), Project::new());
    project("")
        .scan(&server, "--verbose")
        .prints("`--probe-mcp` guards its tools");
    fresh
        .run(&format!("init {} --ci github", server.origin))
        .exits(0);
    crate::support::assert_has(fresh.read(".github/workflows/readygate.yml"), "--probe-mcp");
    let inline = json!({ "identifier": "urn:shop", "type": "application/mcp-server-card+json", "data": { "name": "shop", "url": "http://localhost:9/mcp" } });
    let site = shop().set(
        "/.well-known/ai-catalog.json",
        Reply::json(json!({ "specVersion": "1", "entries": [inline] })),
    );
    project("")
        .scan(&site.serve(), "")
        .says("protocol/ai-catalog", "fail", "private host");
}

#[test]
fn a_skill_whose_front_matter_no_longer_parses_blocks() {
    let site = |description: &str| {
        shop().set("/.well-known/skills/index.json", Reply::json(json!({ "skills": [{ "name": "order", "description": "Orders.", "files": ["SKILL.md"] }] })))
   .set("/.well-known/skills/order/SKILL.md", Reply::text(format!("---\nname: order\ndescription: {description}\n---\n# Order\n")))
    };
    compare_probed(site("Orders."), site("'Use it: for orders.'")).exits(0);
    assert_eq!(
        compare_probed(site("Orders."), site("Use it: for orders.")).causes(),
        ["protocol/skills:front-matter"]
    );
}

#[test]
fn a_card_below_an_endpoint_at_any_path_is_read() {
    let site = Mcp {
        path: "/api/tools",
        ..Mcp::shop()
    }
    .site()
    .set("/api/tools/server-card", card("http://localhost:9/mcp"));
    project("")
        .scan(&site.serve(), "--probe-mcp=/api/tools")
        .says("protocol/mcp", "fail", "private host");
}
