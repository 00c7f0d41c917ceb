//! What a shopping agent acts on: prices, stock, forms and commerce profiles.

use serde_json::{Value, json};

use crate::support::{Project, Reply, Site, assert_has, blocks, passes};

fn offering(price: u32, currency: &str, availability: &str, shown: &str) -> Site {
    let offer = json!({ "@type": "Offer", "price": price, "priceCurrency": currency, "availability": format!("https://schema.org/{availability}") });
    let product = json!({ "@context": "https://schema.org", "@type": "Product", "name": "Fig", "offers": offer });
    Site::healthy()
        .json_ld("/pricing", &product.to_string())
        .in_main("/pricing", shown)
}

fn fig() -> Site {
    offering(45, "USD", "InStock", "<p>$45</p><p>In stock</p>")
}

#[test]
fn an_offer_that_contradicts_its_page_blocks() {
    let cases = [
        (
            offering(
                45,
                "USD",
                "InStock",
                "<p><del>$45</del> $39</p><p>In stock</p>",
            ),
            "struck-price",
        ),
        (
            offering(45, "EUR", "InStock", "<p>$45</p><p>In stock</p>"),
            "other-currency",
        ),
        (
            offering(45, "USD", "InStock", "<p>$45</p><p>Sold out</p>"),
            "other-stock",
        ),
        (
            offering(45, "USD", "OutOfStock", "<p>$45</p><p>In stock</p>"),
            "other-stock",
        ),
    ];
    for (now, fault) in cases {
        blocks(fig(), now, &[&format!("page/claims:{fault}")]);
    }
}

#[test]
fn an_offer_that_changes_everywhere_passes() {
    let harmless = [
        offering(
            39,
            "USD",
            "InStock",
            "<p><del>$45</del> $39</p><p>In stock</p>",
        ),
        offering(45, "EUR", "InStock", "<p>45 €</p><p>In stock</p>"),
        offering(45, "CAD", "InStock", "<p>$45</p><p>In stock</p>"),
        offering(
            45,
            "USD",
            "OutOfStock",
            "<p>$45</p><p>Sold out</p><p>Tell me when back in stock</p>",
        ),
        offering(
            45,
            "USD",
            "InStock",
            "<p><span>$</span><span>45</span></p><p>In stock</p><h2>Also</h2><p>Sold out</p>",
        ),
    ];
    for now in harmless {
        passes(fig(), now);
    }
}

const SEARCH: &str =
    "<form action='/search'><label>Search <input name=q></label><button>Go</button></form>";

#[test]
fn a_form_may_move_or_lose_its_labels_and_may_not_vanish() {
    let with = |path: &str, markup: &str| Site::healthy().in_main(path, markup);
    let scripted = "<div><div contenteditable>Search</div><div onclick='go()'>Go</div></div>";
    blocks(
        with("/docs", SEARCH),
        with("/docs", scripted),
        &["page/forms:lost"],
    )
    .prints("/search");
    passes(with("/docs", SEARCH), with("/pricing", SEARCH));
    passes(
        with("/docs", SEARCH),
        with("/docs", &SEARCH.replace("/search", "/find")),
    );
    let unlabelled = passes(
        with("/docs", SEARCH),
        with("/docs", &SEARCH.replace("label>", "span>")),
    );
    assert_has(unlabelled.check("page/forms").to_string(), "unlabelled");
}

#[test]
fn a_commerce_profile_must_have_its_shape() {
    let service = json!({ "version": "2026-04-08", "transport": "rest", "endpoint": "https://example.com/ucp" });
    let ucp = json!({ "ucp": { "version": "2026-04-08", "services": { "shopping": [service] }, "payment_handlers": {} }, "keys": [{ "kty": "EC" }] });
    let protocol =
        json!({ "name": "acp", "version": "2026-04-17", "supported_versions": ["2026-04-17"] });
    let acp = json!({ "protocol": protocol, "api_base_url": "https://example.com/acp", "transports": ["rest"], "capabilities": { "services": ["checkout"] } });
    let cases = [
        (
            "ucp",
            &ucp,
            "/ucp/services/shopping/0/endpoint",
            Value::Null,
            "`endpoint`",
        ),
        ("ucp", &ucp, "/ucp/version", json!("1.0"), "date"),
        (
            "ucp",
            &ucp,
            "/keys/0",
            json!({ "kty": "EC", "d": "a" }),
            "private member",
        ),
        (
            "acp.json",
            &acp,
            "/api_base_url",
            json!("http://localhost:3000"),
            "private host",
        ),
        (
            "acp.json",
            &acp,
            "/protocol/name",
            json!("ucp"),
            "not `acp`",
        ),
    ];
    for (name, sound, pointer, value, words) in cases {
        let publishing = |profile: &Value| {
            Site::healthy().set(&format!("/.well-known/{name}"), Reply::json(profile))
        };
        let mut spoilt = sound.clone();
        *spoilt.pointer_mut(pointer).unwrap() = value;
        let project = Project::new();
        project
            .build("old", &publishing(sound))
            .scan_at("old", "")
            .is("protocol/commerce", "pass");
        project
            .build("new", &publishing(&spoilt))
            .scan_at("new", "--baseline old")
            .exits(1)
            .prints(words);
    }
}
