//! The whole contract of an API, from two descriptions with no site, and live answers against their schemas.

use serde_json::{Value, json};

use crate::support::{Project, Reply, Run, Site, assert_has, assert_lacks};

const BEFORE: &str = r##"openapi: 3.1.0
info: {title: Shop, version: "1"}
servers: [{url: /v1}]
paths:
  /plants:
    get:
      operationId: list
      parameters:
        - {name: ids, in: query, schema: {type: array, items: {type: string}}}
        - {name: sort, in: query, schema: {type: string, default: name}}
        - {name: size, in: query, schema: {type: number}}
        - {name: code, in: query, schema: {type: string, pattern: ""}}
      responses:
        "200":
          description: All
          headers: {X-Total: {schema: {type: integer}}}
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Plant"}}}}
        "400":
          description: Refused
          content: {application/json: {schema: {type: object, properties: {reason: {type: string}}}}}
  /plants/{id}:
    get:
      operationId: read
      parameters: [{name: id, in: path, required: true, example: fig, schema: {type: string}}]
      responses:
        "200": {description: One, content: {application/json: {schema: {$ref: "#/components/schemas/Plant"}}}}
  /events:
    get:
      responses:
        "200":
          description: A stream
          content:
            text/event-stream:
              itemSchema:
                oneOf:
                  - {type: object, required: [event], properties: {event: {const: sold}}}
                  - {type: object, required: [event], properties: {event: {const: grown}}} # last event
  /orders:
    post:
      deprecated: true
      x-sunset: "2020-01-01"
      security: [{token: [orders]}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                note: {type: string, not: {const: x}}
                speed: {type: string, x-extensible-enum: [slow, fast]}
      responses:
        "201": {description: Made}
webhooks:
  shipped:
    post:
      requestBody: {content: {application/json: {schema: {type: object, properties: {parcel: {type: string}}}}}}
components:
  securitySchemes:
    token: {type: oauth2, flows: {clientCredentials: {tokenUrl: "https://auth.example/token", scopes: {}}}}
  schemas:
    Plant:
      type: object
      required: [price]
      properties:
        kind: {const: plant}
        price: {type: number}
"##;

fn compare_to(now: &str) -> (Project, Run) {
    let project = Project::new();
    project.write("old.yaml", BEFORE);
    project.write("api/new.yaml", now);
    let run = project.scan_at("api/new.yaml", "--baseline old.yaml --markdown out.md");
    (project, run)
}

#[track_caller]
fn edited(from: &str, to: &str) -> (Project, Run) {
    assert_has(BEFORE, from);
    compare_to(&BEFORE.replace(from, to))
}

#[test]
fn what_breaks_a_caller_blocks_as_one_entry() {
    for (from, to, fault) in [
        ("  shipped:", "  delivered:", "webhook-removed"),
        ("{parcel: {type: string}}", "{}", "output-lost"),
        (
            "token: [orders]",
            "token: [orders, admin]",
            "scope-required",
        ),
        (
            "auth.example/token",
            "auth.example/v2/token",
            "sign-in-moved",
        ),
        (
            "name: ids, in: query,",
            "name: ids, in: query, explode: false,",
            "style-changed",
        ),
        ("url: /v1", "url: /v2", "base-path-changed"),
        (
            "size, in: query, schema: {type: number}",
            "size, in: query, schema: {type: array, items: {type: integer}}",
            "input-narrowed",
        ),
        ("pattern: \"\"", "pattern: \"^[a-z]+$\"", "input-narrowed"),
        ("kind: {const: plant}", "kind: {const: item}", "output-lost"),
        ("name: sort,", "name: order,", "input-narrowed"),
        ("note: {", "remark: {", "input-narrowed"),
        ("operationId: read", "operationId: list", "shared-id"),
    ] {
        let run = edited(from, to).1;
        assert_eq!(
            (run.causes(), run.blocked().len()),
            (vec![format!("protocol/openapi:{fault}")], 1),
            "{to}: {}",
            run.text()
        );
    }
}

#[test]
fn the_nearest_harmless_changes_pass_with_no_advice() {
    for (from, to) in [
        ("token: [orders]}", "token: [orders]}, {token: [admin]}"),
        (
            "name: sort, in: query,",
            "name: sort, in: query, explode: false,",
        ),
        (
            "name: ids, in: query,",
            "name: ids, in: query, style: form, explode: true,",
        ),
        (
            "size, in: query, schema: {type: number}",
            "size, in: query, schema: {type: array, items: {type: number}}",
        ),
        ("pattern: \"\"", "pattern: \".*\""),
        (
            "not: {const: x}",
            "not: {description: Anything else, const: x}",
        ),
        (
            " # last event",
            "\n                  - {type: object, required: [event], properties: {event: {const: wilted}}}",
        ),
        (
            "{parcel: {type: string}}",
            "{parcel: {type: string}, weight: {type: number}}",
        ),
        ("Plant", "Herb"),
    ] {
        let run = edited(from, to).1;
        assert!(
            run.exits(0).target()["comparison"]["advice"].is_null(),
            "{to}: {}",
            run.text()
        );
    }
    let (start, end) = (
        BEFORE.find("  /orders:").unwrap(),
        BEFORE.find("webhooks:").unwrap(),
    );
    edited(&BEFORE[start..end], "")
        .1
        .exits(0)
        .prints("was deprecated, and is gone");
}

#[test]
fn what_cannot_be_shown_harmless_is_advice_with_its_keyword_and_its_place() {
    for (from, to, words) in [
        ("default: name", "default: price", "`default` for `sort`"),
        ("[slow, fast]", "[slow]", "`x-extensible-enum` for `speed`"),
        ("not: {const: x}", "not: {const: y}", "`not` for `note`"),
        (
            "reason: {type: string}",
            "why: {type: string}",
            "no longer returns `reason` with `400`",
        ),
        ("X-Total", "X-Count", "the header `x-total`"),
        (
            "        - {name: size, in: query, schema: {type: number}}\n",
            "",
            "no longer takes `size`",
        ),
    ] {
        assert_has(
            edited(from, to).1.exits(0).target()["comparison"]["advice"].to_string(),
            words,
        );
    }
}

#[test]
fn an_edit_of_a_shared_schema_is_at_its_line_and_the_command_shows_it() {
    let (project, run) = edited("price: {type: number}", "price: {type: string}");
    let line = BEFORE
        .lines()
        .position(|line| line == "    Plant:")
        .unwrap()
        + 1;
    run.exits(1)
        .prints("Each of 2 operations now returns `Plant.price` as string")
        .prints(&format!("api/new.yaml:{line}"));
    let command = run
        .stdout
        .lines()
        .find_map(|line| line.trim().strip_prefix("See it: "))
        .unwrap();
    assert!(
        project
            .shell(command)
            .prints("price: {type: string}")
            .stdout
            .starts_with(&line.to_string())
    );
    project.run("accept out.json --reason meant").exits(0);
    project
        .scan_at("api/new.yaml", "--baseline old.yaml")
        .exits(0);
}

#[test]
fn the_comment_has_a_changelog() {
    let now = BEFORE
        .replace(
            "price: {type: number}",
            "price: {type: number}\n        <b>height: {type: number}",
        )
        .replace(
            "operationId: read",
            "operationId: read\n      deprecated: true",
        );
    let (project, run) =
        compare_to(&now.replace("paths:\n", "paths:\n  /pots: {get: {responses: {}}}\n"));
    run.exits(0);
    let comment = project.read("out.md");
    for words in [
        "API changelog (3)",
        "<code>GET /pots</code> is new",
        "now also returns <code>Plant.&lt;b&gt;height</code>",
        "is deprecated",
    ] {
        assert_has(&comment, words);
    }
}

#[test]
fn a_file_that_is_no_description_is_refused_on_either_side_and_a_saved_report_serves_as_the_baseline()
 {
    let (project, _) = compare_to(&BEFORE.replace("url: /v1", "url: /v2"));
    project.write("package.json", "{}");
    for (command, words) in [
        ("scan package.json --baseline old.yaml", "package.json"),
        ("scan old.yaml --baseline package.json", "package.json"),
        ("scan missing.yaml --baseline old.yaml", "there is no file"),
    ] {
        project.run(command).exits(2).prints(words);
    }
    project.run("scan old.yaml --json base.json").exits(0);
    project
        .run("scan api/new.yaml --baseline base.json")
        .exits(1)
        .prints("4 operations");
}

#[test]
fn many_lists_of_alternatives_side_by_side_are_bounded_and_a_change_in_them_is_told() {
    let project = Project::new();
    for (file, last) in [("old.json", "string"), ("new.json", "integer")] {
        let field = |name: String, kind: &str| json!({ "properties": { name: { "type": kind } } });
        let lists: Value = (0..24).map(|place| json!({ "oneOf": [field(format!("a{place}"), if place == 23 { last } else { "string" }), field(format!("b{place}"), "string")] })).collect();
        let body = json!({ "content": { "application/json": { "schema": { "allOf": lists } } } });
        project.write(
            file,
            json!({ "openapi": "3.1.0", "paths": { "/a": { "post": { "requestBody": body } } } })
                .to_string(),
        );
    }
    project
        .scan_at("new.json", "--baseline old.json")
        .exits(0)
        .prints("too large to compare in full");
    assert_lacks(
        project
            .scan_at("old.json", "--baseline old.json")
            .exits(0)
            .text(),
        "too large",
    );
}

#[test]
fn init_drafts_a_call_from_an_example_and_its_answer_is_held_to_the_schema() {
    let answering = |plant: Value| {
        Site::healthy()
            .set("/openapi.yaml", Reply::text(BEFORE))
            .set("/v1/plants/fig", Reply::json(plant))
            .serve()
    };
    let (project, sound) = (Project::new(), answering(json!({ "price": 45 })));
    project
        .run(&format!("init {} --allow-private", sound.origin))
        .exits(0);
    assert_has(project.read("readygate.toml"), "path = \"/v1/plants/fig\"");
    project.scan(&sound, "").exits(0);
    project.write("base.json", project.read("out.json"));
    project
        .scan(
            &answering(json!({ "price": 50, "new": true })),
            "--baseline base.json",
        )
        .exits(0);
    let run = project.scan(&answering(json!({ "price": "45" })), "--baseline base.json");
    assert_eq!(
        run.exits(1).prints("/price").causes(),
        ["action/calls:contradicts-schema"]
    );
}
