//! A plant shop's pages, order API and MCP endpoint, with faults that can be switched on. Its API description is the same in every mode.

#[path = "mcp.rs"]
mod mcp;

use std::collections::{BTreeMap, HashMap};
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

pub const WRITE_TOKEN: &str = "write-token";
pub const READ_TOKEN: &str = "read-token";
/// By name: what the shop does wrong.
pub const FAULTS: [&str; 7] = [
    "no-auth",
    "no-scopes",
    "no-confirmation",
    "no-idempotency",
    "bare-errors",
    "no-audit",
    "no-undo",
];
/// The shop that charges a retrying agent twice.
pub const BROKEN: [&str; 3] = ["no-confirmation", "no-idempotency", "no-undo"];

const FILES: [(&str, &str, &str); 6] = [
    ("/", "text/html", include_str!("site/index.html")),
    ("/fig", "text/html", include_str!("site/fig.html")),
    ("/delivery", "text/html", include_str!("site/delivery.html")),
    ("/robots.txt", "text/plain", include_str!("site/robots.txt")),
    (
        "/sitemap.xml",
        "application/xml",
        include_str!("site/sitemap.xml"),
    ),
    (
        "/openapi.json",
        "application/json",
        include_str!("site/openapi.json"),
    ),
];
const FIG_WITH_DELIVERY: u64 = 45 + 12;

pub struct Call<'a> {
    pub method: &'a str,
    pub path: &'a str,
    pub host: &'a str,
    pub authorization: &'a str,
    pub idempotency_key: &'a str,
    pub body: &'a [u8],
}

/// Status, content type and body.
pub type Answer = (u16, &'static str, String);

#[derive(Default)]
pub struct Shop {
    faults: Vec<String>,
    pub orders: BTreeMap<String, Value>,
    ids_by_key: HashMap<String, String>,
    log: Vec<Value>,
}

impl Shop {
    pub fn new(faults: &[&str]) -> Self {
        Self {
            faults: faults.iter().map(|&fault| fault.to_owned()).collect(),
            ..Self::default()
        }
    }

    fn has(&self, fault: &str) -> bool {
        self.faults.iter().any(|known| known == fault)
    }

    fn problem(&self, status: u16, detail: &str) -> Answer {
        match self.has("bare-errors") {
            true => (status, "text/plain", "Error".into()),
            false => (
                status,
                "application/problem+json",
                json!({ "status": status, "detail": detail }).to_string(),
            ),
        }
    }

    pub fn answer(&mut self, call: &Call) -> Answer {
        if let Some((_, media_type, text)) = FILES.iter().find(|(path, ..)| *path == call.path) {
            return (
                200,
                media_type,
                text.replace("{origin}", &format!("http://{}", call.host)),
            );
        }
        let segments: Vec<&str> = call.path.split('/').skip(1).collect();
        let token = call
            .authorization
            .strip_prefix("Bearer ")
            .unwrap_or_default();
        let may_write = token == WRITE_TOKEN
            || self.has("no-auth")
            || token == READ_TOKEN && self.has("no-scopes");
        match (call.method, &segments[..]) {
            ("POST", ["mcp"]) => {
                let (status, body) = mcp::answer(call.body);
                (status, "application/json", body)
            }
            (_, ["mcp"]) => self.problem(405, "The MCP endpoint takes only POST."),
            (_, ["api", "orders" | "audit", ..]) if !may_write && token != READ_TOKEN => {
                self.problem(401, "Send a bearer token.")
            }
            ("POST" | "DELETE", ["api", "orders", ..]) if !may_write => {
                self.problem(403, "The token lacks the scope orders:write.")
            }
            ("POST", ["api", "orders"]) => self.create(call),
            (_, ["api", "orders", id, ..]) if !self.orders.contains_key(*id) => {
                self.problem(404, "There is no such order.")
            }
            ("GET", ["api", "orders", id]) => {
                (200, "application/json", self.orders[*id].to_string())
            }
            ("POST", ["api", "orders", id, "confirm"]) => self.change(id, "placed"),
            ("DELETE", ["api", "orders", _]) if self.has("no-undo") => {
                self.problem(405, "Orders cannot be cancelled.")
            }
            ("DELETE", ["api", "orders", id]) => self.change(id, "cancelled"),
            ("GET", ["api", "audit"]) => (200, "application/json", json!(self.log).to_string()),
            _ => self.problem(404, "There is nothing at this path."),
        }
    }

    fn create(&mut self, call: &Call) -> Answer {
        let Ok(wanted) = serde_json::from_slice::<Value>(call.body) else {
            return self.problem(400, "The body is not JSON.");
        };
        let Some(quantity) = wanted["quantity"]
            .as_u64()
            .filter(|quantity| (1..=10).contains(quantity) && wanted["sku"] == "fig")
        else {
            return self.problem(422, "Give the sku \"fig\" and a quantity from 1 to 10.");
        };
        if let Some(id) = self
            .ids_by_key
            .get(call.idempotency_key)
            .filter(|_| !call.idempotency_key.is_empty() && !self.has("no-idempotency"))
        {
            return (200, "application/json", self.orders[id].to_string());
        }
        let id = format!("order-{}", self.orders.len() + 1);
        self.ids_by_key
            .insert(call.idempotency_key.to_owned(), id.clone());
        self.orders.insert(
            id.clone(),
            json!({ "id": id, "total": quantity * FIG_WITH_DELIVERY }),
        );
        let (_, media_type, order) = self.change(
            &id,
            if self.has("no-confirmation") {
                "placed"
            } else {
                "pending"
            },
        );
        (201, media_type, order)
    }

    fn change(&mut self, id: &str, status: &str) -> Answer {
        if !self.has("no-audit") {
            let time = SystemTime::now()
                .duration_since(UNIX_EPOCH)
                .unwrap_or_default()
                .as_secs();
            self.log
                .push(json!({ "order": id, "action": status, "actor": "agent", "time": time }));
        }
        let order = self.orders.entry(id.to_owned()).or_default();
        order["status"] = status.into();
        (200, "application/json", order.to_string())
    }
}
