//! Level 3, declared and verified, on the example shop.

#[path = "../../examples/shop/shop.rs"]
mod shop;

use std::sync::{Arc, Mutex};
#[cfg(unix)]
use std::time::Duration;

use serde_json::json;
use shop::{BROKEN, Call, FAULTS, READ_TOKEN, Shop, WRITE_TOKEN};

use crate::support::{Project, Reply, Request, Run, Server, Site, assert_lacks, scan};

const SHOP_POLICY: &str = include_str!("../../examples/shop/readygate.toml");

/// `change` may replace any of the shop's answers, after the shop has acted.
fn open_shop(
    faults: &[&str],
    change: impl Fn(&Request, Reply) -> Reply + Send + Sync + 'static,
) -> (Server, Arc<Mutex<Shop>>) {
    let shop = Arc::new(Mutex::new(Shop::new(faults)));
    let shared = shop.clone();
    let server = Server::start(move |request| {
        let (host, authorization, idempotency_key) = (
            request.header("host"),
            request.header("authorization"),
            request.header("idempotency-key"),
        );
        let call = Call {
            method: &request.method,
            path: &request.path,
            host,
            authorization,
            idempotency_key,
            body: &request.body,
        };
        let (status, media_type, text) = shared.lock().unwrap().answer(&call);
        change(request, Reply::new(media_type, text).code(status))
    });
    (server, shop)
}

fn shop(faults: &[&str]) -> Server {
    open_shop(faults, |_, reply| reply).0
}

fn with_tokens(policy: &str) -> Project {
    Project::with_policy(policy)
        .env("READYGATE_ACTION_TOKEN", WRITE_TOKEN)
        .env("READYGATE_ACTION_READ_TOKEN", READ_TOKEN)
}

fn probe(server: &Server) -> Run {
    with_tokens(SHOP_POLICY).scan(server, "--run-actions")
}

fn open_orders(shop: &Mutex<Shop>) -> usize {
    shop.lock()
        .unwrap()
        .orders
        .values()
        .filter(|order| order["status"] != "cancelled")
        .count()
}

fn mutations(server: &Server) -> usize {
    server
        .requests()
        .iter()
        .filter(|request| request.method != "GET")
        .count()
}

#[test]
fn both_shops_meet_two_levels_and_only_the_fixed_one_meets_the_third() {
    assert_eq!(probe(&shop(&[])).exits(0).target()["level"], 3);
    let broken = probe(&shop(&BROKEN));
    assert_eq!(
        broken
            .exits(1)
            .says("action/idempotency", "fail", "two ids")
            .prints("“order-2”")
            .target()["level"],
        2
    );
    assert_eq!(
        broken.target()["run"]["not_undone"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_shop_with_one_fault_fails_only_that_check_and_is_left_clean() {
    let checks = [
        "auth",
        "auth",
        "confirmation",
        "idempotency",
        "errors",
        "audit",
        "undo",
    ];
    for (fault, check) in FAULTS.into_iter().zip(checks) {
        let (server, state) = open_shop(&[fault], |_, reply| reply);
        let run = probe(&server);
        assert_eq!(
            run.faults()
                .into_iter()
                .filter(|id| id.starts_with("action/"))
                .collect::<Vec<_>>(),
            [format!("action/{check}")],
            "{fault}"
        );
        assert_eq!(
            run.is(&format!("action/{check}"), "fail").exits(1).target()["levels"]["actionable"],
            "unmet"
        );
        assert_eq!(
            open_orders(&state),
            usize::from(fault == "no-undo"),
            "{fault}"
        );
    }
}

#[test]
fn the_policy_alone_sends_no_mutation_and_cannot_meet_the_third_level() {
    let server = shop(&BROKEN);
    let run = with_tokens(SHOP_POLICY).scan(&server, "");
    assert_eq!(
        run.says("action/idempotency", "pass", "Declared").target()["levels"]["actionable"],
        "declared"
    );
    assert_eq!(
        (run.violations(), mutations(&server)),
        (vec!["min-level min_level".to_owned()], 0)
    );
}

#[test]
fn probes_are_refused_before_any_request_where_they_could_do_harm() {
    let server = shop(&[]);
    let on_production = format!("--production-url {} --run-actions", server.origin);
    with_tokens(SHOP_POLICY)
        .scan(&server, &on_production)
        .exits(2)
        .prints("--run-actions=production");
    with_tokens(SHOP_POLICY)
        .run(&format!("scan {} --run-actions", server.origin))
        .exits(2)
        .prints("--preview");
    with_tokens("")
        .scan(&server, "--run-actions")
        .exits(2)
        .prints("no `[[action]]`");
    assert!(server.requests().is_empty());
    with_tokens(SHOP_POLICY)
        .scan(&server, &format!("{on_production}=production"))
        .exits(0);
}

#[test]
fn a_mutation_is_neither_redirected_nor_retried() {
    let other = Server::start(|_| Reply::status(201));
    let away = Reply::redirect(&other.origin).code(307);
    for (answer, outcome) in [
        (away, "fail"),
        (Reply::status(503), "unknown"),
        (Reply::status(403).with("cf-mitigated", "challenge"), "fail"),
    ] {
        let (server, _) = open_shop(&[], move |request, reply| {
            if request.method == "POST" {
                answer.clone()
            } else {
                reply
            }
        });
        probe(&server)
            .is("action/interface", outcome)
            .is("action/idempotency", "unknown");
        assert_eq!(mutations(&server), 4);
    }
    assert!(other.requests().is_empty());
}

#[test]
fn an_action_with_no_confirm_undo_or_audit_fails_those_checks() {
    let bare: String = SHOP_POLICY
        .lines()
        .filter(|line| {
            !["confirm =", "undo =", "audit ="]
                .iter()
                .any(|key| line.starts_with(key))
        })
        .map(|line| format!("{line}\n"))
        .collect();
    let run = with_tokens(&bare).scan(&shop(&[]), "--run-actions");
    run.is("action/confirmation", "fail")
        .is("action/undo", "fail")
        .is("action/audit", "fail")
        .is("action/idempotency", "pass")
        .prints("“order-1”");
}

#[test]
fn exchanges_are_shown_without_tokens() {
    let (server, _) = open_shop(&[], |request, reply| {
        if reply.status == 403 {
            Reply::json(json!({ "detail": request.header("authorization") })).code(403)
        } else {
            reply
        }
    });
    let project = with_tokens(SHOP_POLICY);
    let run = project.scan_to_all_formats(&server.origin, "--run-actions --verbose");
    run.prints("same request again: POST /api/orders → 200")
        .prints("Bearer REDACTED");
    project.all_formats().iter().for_each(|text| {
        [WRITE_TOKEN, READ_TOKEN]
            .iter()
            .for_each(|token| assert_lacks(text, token))
    });
}

#[cfg(unix)]
#[test]
fn ctrl_c_undoes_what_was_created() {
    let (server, state) = open_shop(&["no-idempotency"], |request, reply| {
        std::thread::sleep(Duration::from_millis(
            if request.path.ends_with("/confirm") {
                1_500
            } else {
                0
            },
        ));
        reply
    });
    let code = with_tokens(SHOP_POLICY).interrupt_scan(
        &server,
        "--run-actions --quiet",
        "/api/orders/order-1/confirm",
    );
    assert_eq!(
        (
            code,
            open_orders(&state),
            state.lock().unwrap().orders.len()
        ),
        (Some(130), 0, 2)
    );
}

fn describing(description: impl ToString) -> Site {
    Site::healthy().set("/openapi.json", Reply::json(description))
}

#[test]
fn a_careless_description_warns_and_names_its_operations() {
    let run = scan(describing(
        json!({ "swagger": "2.0", "paths": { "/orders": { "post": { "responses": { "201": {} } } } } }),
    ));
    for check in [
        "interface",
        "auth",
        "confirmation",
        "idempotency",
        "errors",
        "undo",
    ] {
        run.says(&format!("action/{check}"), "warn", "“POST /orders”");
    }
    assert_eq!(
        run.is("action/audit", "warn")
            .is("action/handoff", "warn")
            .target()["levels"]["actionable"],
        "declared"
    );
}

#[test]
fn an_advertised_description_that_is_broken_fails_and_one_in_another_format_does_not() {
    let advertising =
        |path: &str| Site::healthy().in_head("/", &format!("<link rel=service-desc href={path}>"));
    scan(advertising("/openapi.json")).says("action/interface", "fail", "404");
    scan(
        advertising("/events.json")
            .set("/events.json", Reply::json(json!({ "asyncapi": "3.0.0" }))),
    )
    .is("action/interface", "info");
}

#[test]
fn a_form_that_submits_itself_has_no_confirmation() {
    let form = |attribute: &str| {
        scan(Site::healthy().in_main(
            "/docs",
            &format!(
                "<form toolname=placeOrder tooldescription=Order {attribute}><input name=a></form>"
            ),
        ))
    };
    form("")
        .is("action/confirmation", "pass")
        .is("protocol/webmcp", "pass");
    form("toolautosubmit").says("action/confirmation", "warn", "“placeOrder”");
}

#[test]
fn references_are_followed_on_the_site_and_nowhere_else() {
    let (other, project) = (Server::start(|_| Reply::json("{}")), Project::new());
    project.write(
        "local.json",
        json!({ "post": { "summary": "from a file" } }).to_string(),
    );
    let paths = json!({
        "/a": { "$ref": "parts.json#/a" },
        "/b": { "$ref": format!("{}/b.json", other.origin) },
        "/c": { "$ref": format!("file://{}", project.path("local.json").display()) },
        "/d": { "$ref": "#/paths/~1d" },
    });
    let site = describing(json!({ "openapi": "3.1.0", "paths": paths })).set(
        "/parts.json",
        Reply::json(json!({ "a": { "get": { "summary": "a" } } })),
    );
    project
        .scan(&site.serve(), "")
        .says("action/interface", "pass", "1 of 1 operation")
        .says("action/interface", "pass", "2 files");
    assert!(other.requests().is_empty());
}

#[test]
fn a_yaml_alias_bomb_is_refused_by_name() {
    let levels: String = (1..12)
        .map(|level| {
            format!(
                "a{level}: &a{level} [{}]\n",
                format!("*a{}, ", level - 1).repeat(9)
            )
        })
        .collect();
    scan(Site::healthy().set(
        "/openapi.yaml",
        Reply::text(format!("openapi: 3.1.0\na0: &a0 [x]\n{levels}")),
    ))
    .says("action/interface", "unknown", "limit");
}

#[test]
fn an_example_must_fit_its_schema_even_a_cyclic_one() {
    let with_example = |example| {
        let body = json!({ "content": { "application/json": { "schema": { "$ref": "#/node" }, "example": example } } });
        let node = json!({ "type": "object", "properties": { "size": { "type": "integer" }, "next": { "$ref": "#/node" } } });
        scan(describing(
            json!({ "openapi": "3.0.0", "node": node, "paths": { "/a": { "get": { "responses": { "200": body } } } } }),
        ))
    };
    with_example(json!({ "next": { "size": 1 } })).is("guidance/schemas", "pass");
    with_example(json!({ "next": { "size": "big" } })).says(
        "guidance/schemas",
        "warn",
        "does not fit",
    );
}

#[test]
fn the_reproduce_command_of_a_probe_shows_the_fault_again() {
    let (project, server) = (with_tokens(""), shop(&["no-idempotency"]));
    project.write("the shop.toml", SHOP_POLICY);
    let run = project.scan(&server, "--policy 'the shop.toml' --run-actions");
    let command = run.check("action/idempotency")["reproduce"]
        .as_str()
        .unwrap();
    project
        .shell(&format!("${command}"))
        .exits(1)
        .prints("a retry acts twice");
}

#[test]
fn work_that_is_only_accepted_is_waited_for() {
    for (pending_reads, outcome) in [(2, "pass"), (usize::MAX, "unknown")] {
        let left = Mutex::new(0);
        let (server, _) = open_shop(&[], move |request, reply| {
            let mut left = left.lock().unwrap();
            match request.path.as_str() {
                "/api/orders/order-1/confirm" => {
                    *left = pending_reads;
                    reply.code(202)
                }
                "/api/orders/order-1" if request.method == "GET" && *left > 0 => {
                    *left -= 1;
                    Reply::json(json!({ "status": "pending" }))
                }
                _ => reply,
            }
        });
        let run = with_tokens(SHOP_POLICY).scan(&server, "--run-actions --timeout 2");
        assert_eq!(
            run.is("action/confirmation", outcome)
                .stdout
                .contains("could not undo"),
            outcome == "unknown"
        );
    }
}

#[test]
fn a_record_that_comes_with_an_error_is_undone_or_listed() {
    for (status, left) in [(402, "cancelled"), (500, "pending")] {
        let (server, shop) = open_shop(&[], move |_, reply| {
            if reply.status == 201 {
                reply.code(status)
            } else {
                reply
            }
        });
        assert_eq!(
            probe(&server)
                .is("action/interface", "fail")
                .stdout
                .contains("“order-1”, which came with"),
            status == 500
        );
        assert_eq!(shop.lock().unwrap().orders["order-1"]["status"], left);
    }
    probe(
        &open_shop(&[], |_, reply| {
            if reply.status == 201 {
                Reply::status(500)
            } else {
                reply
            }
        })
        .0,
    )
    .prints("no id came back");
    let to_login = open_shop(&[], |_, reply| {
        if matches!(reply.status, 401 | 403) {
            Reply::redirect("/login")
        } else {
            reply
        }
    })
    .0;
    assert_lacks(probe(&to_login).text(), "could not undo");
}

#[test]
fn only_a_new_log_entry_with_an_actor_counts() {
    let old_entry = json!([{ "order": "order-1", "actor": "someone", "time": 1 }]);
    let logs = [
        (Reply::json(old_entry), "fail"),
        (
            Reply::json("[]").with("link", "</api/audit?page=2>; rel=next"),
            "unknown",
        ),
    ];
    for (log, outcome) in logs {
        probe(
            &open_shop(&[], move |request, reply| {
                if request.path == "/api/audit" {
                    log.clone()
                } else {
                    reply
                }
            })
            .0,
        )
        .is("action/audit", outcome);
    }
    for (key, outcome) in [("email", "pass"), ("user_agent", "fail")] {
        let renamed = move |_: &Request, reply: Reply| {
            Reply::json(String::from_utf8_lossy(&reply.body).replace("actor", key))
        };
        probe(
            &open_shop(&[], move |request, reply| {
                if request.path == "/api/audit" {
                    renamed(request, reply)
                } else {
                    reply
                }
            })
            .0,
        )
        .is("action/audit", outcome);
    }
}

#[test]
fn a_proven_fault_blocks_against_a_baseline_that_was_not_probed() {
    let (production, project) = (
        shop(&[]),
        with_tokens(&format!(
            "[[action]]{}",
            SHOP_POLICY.split_once("[[action]]").unwrap().1
        )),
    );
    let flags = format!("--run-actions --baseline {}", production.origin);
    assert_eq!(
        project.scan(&shop(&["no-auth"]), &flags).exits(1).causes(),
        ["action/auth:no-token"]
    );
    project.scan(&shop(&[]), &flags).exits(0);
    assert!(
        production
            .requests()
            .iter()
            .all(|request| request.method == "GET")
    );
}

#[test]
fn a_run_without_its_token_says_that_the_probes_were_skipped() {
    let server = shop(&[]);
    let on_a_fork = |policy: &str| {
        Project::with_policy(policy)
            .env("READYGATE_ACTION_TOKEN", "")
            .scan(&server, "--run-actions")
    };
    on_a_fork(&SHOP_POLICY.replace("min_level = 3", ""))
        .exits(0)
        .prints("probes were skipped")
        .prints("READYGATE_ACTION_TOKEN");
    on_a_fork(SHOP_POLICY)
        .exits(3)
        .prints("probes were skipped");
    assert_eq!(mutations(&server), 0);
}

const BOOKING: &str = r#"
[[action]]
name = "book"
token_env = "READYGATE_ACTION_TOKEN"
token_header = "X-API-Key"
request = { method = "POST", path = "/bookings", form = { name = "A & B", seats = 2 }, headers = { X-Shop = "one" } }
capture = { key = "/links/key" }
done = { path = "/bookings/{id}", pointer = "/status", equals = "booked" }
undo = { method = "DELETE", path = "/bookings/{id}?key={key}", headers = { If-Match = "{key}" } }
"#;

/// Takes a booking as a form, with an API key if `needs_key`.
fn bookings(needs_key: bool) -> Server {
    let status = Mutex::new("booked");
    let answer = move |request: &Request| match request.method.as_str() {
        _ if needs_key && request.header("x-api-key") != WRITE_TOKEN => Reply::status(401),
        "POST" if request.body == b"name=A+%26+B&seats=2" && request.header("x-shop") == "one" => {
            *status.lock().unwrap() = "booked";
            Reply::json(json!({ "id": 7, "links": { "key": "k/1" } })).code(201)
        }
        "DELETE" if request.query == "key=k%2F1" && request.header("if-match") == "k/1" => {
            *status.lock().unwrap() = "cancelled";
            Reply::json("{}")
        }
        "GET" => Reply::json(json!({ "status": *status.lock().unwrap() })),
        _ => Reply::status(400),
    };
    Site::healthy()
        .hook(move |request, reply| {
            if request.path.starts_with("/bookings") {
                answer(request)
            } else {
                reply
            }
        })
        .serve()
}

#[test]
fn an_action_may_use_an_api_key_a_form_headers_and_captures() {
    let run = with_tokens(BOOKING).scan(&bookings(true), "--run-actions");
    run.is("action/interface", "pass").is("action/undo", "pass");
    assert_lacks(run.target().to_string(), WRITE_TOKEN);
    with_tokens(&BOOKING.replace("={key}", "={kye}"))
        .scan(&bookings(true), "")
        .exits(2)
        .prints("unknown placeholder `{kye}`");
}

#[test]
fn the_probe_without_a_token_leaves_out_the_users_own_key() {
    let is_found_open = |needs_key: bool| {
        let run = with_tokens(BOOKING).scan(
            &bookings(needs_key),
            "--run-actions --header-env X-API-Key=READYGATE_ACTION_TOKEN",
        );
        run.check("action/auth")["findings"]
            .to_string()
            .contains("no-token")
    };
    assert_eq!((is_found_open(true), is_found_open(false)), (false, true));
}

#[test]
fn the_shops_tool_gives_the_price() {
    with_tokens(SHOP_POLICY)
        .scan(&shop(&[]), "--run-actions --probe-mcp")
        .exits(0)
        .says("action/calls", "pass", "2 calls made");
}
