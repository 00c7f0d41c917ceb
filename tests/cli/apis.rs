//! An API description, and what a change to it takes from its callers.

use serde_json::{Value, json};

use crate::support::{
    PRODUCTION, Project, Reply, Run, Site, assert_has, assert_lacks, blocks, compare,
    compare_served, passes, scan, shared,
};

const SEARCH: &str = "/paths/~1search/get";
const ORDER: &str = "/paths/~1orders/post";
const PLANT: &str = "/components/schemas/Plant";
const NEW_ORDER: &str = "/components/schemas/NewOrder";

fn description() -> Value {
    let body = |schema: Value| json!({ "description": "It", "content": { "application/json": { "schema": schema } } });
    let plant = json!({ "$ref": "#/components/schemas/Plant" });
    let text = json!({ "type": "string" });
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Shop", "version": "1" },
        "servers": [{ "url": "/api" }],
        "paths": {
            "/search": { "get": {
                "parameters": [{ "name": "q", "in": "query", "required": true, "schema": text }, { "name": "country", "in": "query", "schema": text }],
                "responses": { "200": body(json!({ "type": "array", "items": plant })) },
            } },
            "/plants/{id}": { "get": {
                "parameters": [{ "name": "id", "in": "path", "required": true, "schema": text }],
                "responses": { "200": body(plant) },
            } },
            "/stock": { "get": { "deprecated": true, "responses": { "200": body(json!({ "type": "integer" })) } } },
            "/orders": { "post": {
                "security": [{ "token": ["orders"] }],
                "requestBody": body(json!({ "$ref": "#/components/schemas/NewOrder" })),
                "responses": { "201": body(text.clone()) },
            } },
        },
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "schemas": {
                "Plant": { "type": "object", "required": ["name", "price"], "properties": { "name": text, "price": { "type": "number" }, "parent": { "$ref": "#/components/schemas/Plant" } } },
                "NewOrder": { "type": "object", "required": ["sku"], "properties": { "sku": text, "speed": { "enum": ["slow", "fast"] }, "quantity": { "type": "integer", "maximum": 10 } } },
            },
        },
    })
}

fn describing(description: &Value) -> Site {
    Site::healthy()
        .naming(PRODUCTION)
        .set("/openapi.json", Reply::json(description))
}

fn shop() -> Site {
    describing(&description())
}

/// Sets the member `name` of the object at a pointer. Null takes it away.
fn put(description: &mut Value, pointer: &str, name: &str, value: Value) {
    let members = description
        .pointer_mut(pointer)
        .unwrap()
        .as_object_mut()
        .unwrap();
    match value {
        Value::Null => members.remove(name),
        value => members.insert(name.into(), value),
    };
}

fn with(pointer: &str, name: &str, value: Value) -> Site {
    let mut description = description();
    put(&mut description, pointer, name, value);
    describing(&description)
}

#[test]
fn what_breaks_a_caller_blocks_and_is_named() {
    let (plant, order) = (
        format!("{PLANT}/properties"),
        format!("{NEW_ORDER}/properties"),
    );
    let cases = [
        (
            with("/paths", "/search", Value::Null),
            "removed",
            "`GET /search` is gone",
        ),
        (
            with(&format!("{SEARCH}/parameters/1"), "required", json!(true)),
            "now-required",
            "`GET /search` now requires `country`",
        ),
        (
            with(NEW_ORDER, "required", json!(["sku", "speed"])),
            "now-required",
            "`POST /orders` now requires `speed`",
        ),
        (
            with(&order, "speed", json!({ "enum": ["slow"] })),
            "input-narrowed",
            "fast",
        ),
        (
            with(
                &order,
                "quantity",
                json!({ "type": "integer", "maximum": 5 }),
            ),
            "input-narrowed",
            "`quantity`",
        ),
        (with(&plant, "price", Value::Null), "output-lost", "price`"),
        (
            with(&plant, "price", json!({ "type": "string" })),
            "output-lost",
            "price`",
        ),
        (
            with(SEARCH, "security", json!([{ "token": [] }])),
            "now-secured",
            "`GET /search` now needs credentials",
        ),
        (
            with(
                "",
                "servers",
                json!([{ "url": "http://localhost:8000/api" }]),
            ),
            "build-server",
            "localhost:8000",
        ),
        (
            with("/components", "schemas", Value::Null),
            "dangling-ref",
            "names nothing",
        ),
    ];
    for (now, fault, words) in cases {
        blocks(shop(), now, &[&format!("protocol/openapi:{fault}")]).prints(words);
    }
    blocks(
        shop(),
        with(ORDER, "security", Value::Null),
        &["action/auth:public"],
    );
}

#[test]
fn what_only_adds_or_renames_passes() {
    let (plant, order) = (
        format!("{PLANT}/properties"),
        format!("{NEW_ORDER}/properties"),
    );
    let answers = json!({ "responses": { "200": { "description": "It" } } });
    let renamed = description()
        .to_string()
        .replace("{id}", "{sku}")
        .replace(r#""id""#, r#""sku""#)
        .replace("Plant", "Product");
    let composed = json!({ "title": "A plant", "allOf": [description().pointer(PLANT), { "properties": { "height": { "type": "number" } } }] });
    let harmless = [
        with("/paths", "/offers", json!({ "get": answers })),
        with("/paths", "/feedback", json!({ "post": answers })),
        with("/paths", "/stock", Value::Null),
        with(&format!("{SEARCH}/parameters/0"), "required", json!(false)),
        with(&order, "note", json!({ "type": "string" })),
        with(
            &order,
            "speed",
            json!({ "enum": ["fast", "slow", "today"] }),
        ),
        with(
            &order,
            "quantity",
            json!({ "type": "number", "maximum": 20 }),
        ),
        with(&plant, "height", json!({ "type": "number" })),
        with(&plant, "price", json!({ "type": "integer" })),
        with("/components/schemas", "Plant", composed),
        with(
            "",
            "servers",
            json!([{ "url": "/api" }, { "url": "http://localhost:8000/api" }]),
        ),
        describing(&serde_json::from_str(&renamed).unwrap()),
    ];
    for now in harmless {
        passes(shop(), now);
    }
}

#[test]
fn the_way_to_authenticate_may_be_renamed_and_may_not_change() {
    let key = |name: &str| json!({ "type": "apiKey", "in": "header", "name": name });
    let secured_by = |scheme: Value| with("/components/securitySchemes", "token", scheme);
    blocks(
        secured_by(key("X-Key")),
        secured_by(key("X-Api-Key")),
        &["protocol/openapi:now-secured"],
    )
    .prints("where `header x-key` was enough");
    blocks(
        secured_by(key("X-Key")),
        shop(),
        &["protocol/openapi:now-secured"],
    );
    passes(secured_by(key("X-Key")), secured_by(key("x-key")));
    passes(secured_by(key("Authorization")), shop());
    passes(
        shop(),
        with(SEARCH, "security", json!([{ "token": [] }, {}])),
    );

    let mut as_a_parameter = description();
    put(&mut as_a_parameter, ORDER, "security", Value::Null);
    put(
        &mut as_a_parameter,
        ORDER,
        "parameters",
        json!([{ "name": "X-Key", "in": "header", "required": true }]),
    );
    passes(describing(&as_a_parameter), secured_by(key("X-Key")));
}

#[test]
fn a_default_or_a_list_takes_nothing_away_and_an_enforced_format_does() {
    let country = |schema: Value| with(&format!("{SEARCH}/parameters/1"), "schema", schema);
    passes(
        shop(),
        country(
            json!({ "anyOf": [{ "type": "array", "items": { "type": "string" } }, { "type": "null" }] }),
        ),
    );
    passes(
        shop(),
        country(json!({ "type": "string", "format": "iso-3166" })),
    );
    blocks(
        shop(),
        country(json!({ "type": "string", "format": "uuid" })),
        &["protocol/openapi:input-narrowed"],
    );

    let mut optional = description();
    put(&mut optional, PLANT, "required", json!(["name"]));
    blocks(
        shop(),
        describing(&optional),
        &["protocol/openapi:output-lost"],
    );
    put(
        &mut optional,
        &format!("{PLANT}/properties/price"),
        "default",
        json!(0),
    );
    passes(shop(), describing(&optional));
}

#[test]
fn one_loss_is_accepted_alone() {
    let mut changed = description();
    put(
        &mut changed,
        &format!("{SEARCH}/parameters/1"),
        "required",
        json!(true),
    );
    let project = Project::new();
    project
        .build("old", &shop())
        .build("new", &describing(&changed))
        .scan_at("new", "--baseline old")
        .exits(1);
    project
        .run("accept out.json --reason 'Prices differ by country'")
        .exits(0);
    project.scan_at("new", "--baseline old").exits(0);

    put(
        &mut changed,
        &format!("{SEARCH}/parameters/0"),
        "name",
        json!("query"),
    );
    let second = project
        .build("new", &describing(&changed))
        .scan_at("new", "--baseline old");
    assert_eq!(
        second
            .exits(1)
            .prints("now requires `query`")
            .blocked()
            .len(),
        1
    );
}

#[test]
fn a_move_from_swagger_to_openapi_passes() {
    let text = json!({ "type": "string" });
    let swagger = json!({ "swagger": "2.0", "basePath": "/api", "paths": { "/search": { "get": {
        "parameters": [{ "name": "q", "in": "query", "required": true, "type": "string" }],
        "responses": { "200": { "schema": { "type": "array", "items": { "properties": { "name": text } } } } },
    } } } });
    passes(describing(&swagger), shop());
    blocks(
        describing(&swagger),
        with(&format!("{PLANT}/properties"), "name", Value::Null),
        &["protocol/openapi:output-lost"],
    );
}

#[test]
fn a_file_of_schemas_must_be_published_with_the_description() {
    let apart = with(
        "/components/schemas",
        "NewOrder",
        json!({ "$ref": "order.json" }),
    );
    let both = apart.clone().set(
        "/order.json",
        Reply::json(description().pointer(NEW_ORDER).unwrap()),
    );
    passes(shop(), both.clone());
    blocks(both, apart, &["protocol/openapi:missing-file"]).prints("/order.json");
}

#[test]
fn the_catalog_must_answer_to_its_own_media_type() {
    let refusing =
        Site::healthy().hook(
            |request, reply| match request.header("accept").contains("linkset") {
                true => Reply::status(406),
                false => reply,
            },
        );
    compare_served(&Project::new(), Site::healthy(), refusing)
        .exits(1)
        .prints("406");
}

#[test]
fn what_is_new_in_3_2_is_read() {
    let schema = json!({ "type": "array", "prefixItems": [{ "type": "string" }], "items": { "type": "integer" } });
    let body =
        json!({ "content": { "application/json": { "$ref": "#/components/mediaTypes/List" } } });
    let operation = json!({ "summary": "Do it", "requestBody": body, "responses": { "200": body, "400": body } });
    let description = |example: Value| {
        json!({
            "openapi": "3.2.0",
            "paths": { "/lists": { "query": operation, "additionalOperations": { "COPY": operation } } },
            "components": { "mediaTypes": { "List": { "schema": schema, "examples": { "one": { "dataValue": example } } } } },
        })
    };
    let fitting = scan(describing(&description(json!(["a", 1]))));
    fitting.says("protocol/openapi", "pass", "2 operations");
    assert_lacks(
        fitting.check("guidance/schemas")["findings"].to_string(),
        "example",
    );
    assert_has(
        scan(describing(&description(json!(["a", "b"])))).check("guidance/schemas")["findings"]
            .to_string(),
        "at '/1'",
    );
}

fn with_calls(site: Site, calls: &str) -> Run {
    Project::with_policy(&format!("[gate]\nrequire = ['action/calls']\n{calls}"))
        .scan(&site.serve(), "--retries 0")
}

#[test]
fn a_call_must_give_its_result() {
    let call = "[[call]]\nname = 'search'\npath = '/api/search?q=fig'\ncontains = 'Feige'\npointer = '/0/price'\nequals = 45\n";
    let answering = |reply: Reply| with_calls(shop().set("/api/search", reply), call);
    answering(Reply::json(r#"[{"name":"\u0046eige","price":45.0}]"#))
        .exits(0)
        .is("action/calls", "pass");
    answering(Reply::json("[]"))
        .exits(1)
        .says("action/calls", "fail", "Feige");
    answering(Reply::json(r#"[{"name":"Feige","price":"45"}]"#))
        .exits(1)
        .says("action/calls", "fail", "`/0/price`");
    answering(Reply::status(500))
        .exits(1)
        .says("action/calls", "fail", "500");

    let elsewhere = Site::healthy().serve();
    answering(Reply::redirect(&elsewhere.origin)).exits(1).says(
        "action/calls",
        "fail",
        "redirects",
    );
    assert!(elsewhere.requests().is_empty());
    with_calls(shop(), "[[call]]\nname = 'a'\npath = '//other.example/a'")
        .exits(2)
        .prints("one `/`");
}

#[test]
fn init_drafts_the_calls_that_work_and_an_action() {
    let answers =
        json!({ "get": { "responses": { "200": { "content": { "application/json": {} } } } } });
    let mut description = description();
    ["/offers", "/broken", "/logout"]
        .into_iter()
        .for_each(|path| put(&mut description, "/paths", path, answers.clone()));
    let (project, server) = (
        Project::new(),
        describing(&description)
            .set("/api/offers", Reply::json("[]"))
            .serve(),
    );
    project.run(&format!("init {}", server.origin)).exits(0);

    let policy = project.read("readygate.toml");
    assert_has(
        &policy,
        "[[call]]\nname = \"GET /offers\"\npath = \"/api/offers\"",
    );
    assert_has(
        &policy,
        "# request = { method = \"POST\", path = \"/api/orders\", json = { \"sku\" = \"\" } }",
    );
    assert_lacks(&policy, "/broken");
    assert_eq!(server.requests_for("/api/logout"), 0);
    project
        .scan(&server, "")
        .exits(0)
        .is("action/calls", "pass");
}

fn operations(description: &Value) -> Vec<(String, &'static str)> {
    let paths = description["paths"].as_object().unwrap();
    let each = paths
        .keys()
        .flat_map(|path| ["get", "post", "delete"].map(|method| (path.clone(), method)));
    each.filter(|(path, method)| {
        paths[path][method].is_object() && paths[path][method]["deprecated"] != true
    })
    .collect()
}

#[test]
#[ignore = "needs the public corpus"]
fn real_descriptions_pass_against_themselves_and_show_exactly_a_planted_loss() {
    let files = [
        "adyen-transfers-v4.yaml",
        "oai-petstore-expanded-v2.yaml",
        "paypal-payments-v2.json",
        "petstore-v3.yaml",
        "redocly-museum.yaml",
        "square.json",
        "sumup.yaml",
    ];
    for (seed, file) in files.into_iter().enumerate() {
        let text = std::fs::read_to_string(shared(&format!("corpus/openapi/{file}"))).unwrap();
        let original: Value =
            serde_json::from_str(&text).unwrap_or_else(|_| serde_saphyr::from_str(&text).unwrap());
        let as_written = shop().set("/openapi.json", Reply::json(&text));
        compare(as_written.clone(), describing(&original)).exits(0);

        let (all, mut changed) = (operations(&original), original.clone());
        let ((gone, its_method), (kept, method)) =
            (&all[seed * 7 % all.len()], &all[(seed * 7 + 1) % all.len()]);
        changed["paths"][gone]
            .as_object_mut()
            .unwrap()
            .remove(*its_method);
        let parameters = &mut changed["paths"][kept][method]["parameters"];
        let added = json!({ "name": "planted", "in": "query", "required": true });
        *parameters = parameters
            .as_array()
            .into_iter()
            .flatten()
            .cloned()
            .chain([added])
            .collect();
        let mut found = compare(as_written, describing(&changed)).blocked();
        found.retain(|violation| violation.starts_with("protocol/openapi"));
        assert_eq!(found.len(), 2, "{file}: {found:?}");
        assert_has(&found[0], "planted");
        assert_has(&found[1], ":removed");
    }
}
