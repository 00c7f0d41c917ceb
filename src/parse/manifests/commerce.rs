//! The profiles of the Universal Commerce Protocol and the Agentic Commerce Protocol.

use serde_json::Value;

use super::{Manifest, entries, lacking};
use crate::util::json_value::{filled, members};
use crate::util::text::{count, quote};

/// Of a JSON Web Key.
const PRIVATE_MEMBERS: [&str; 7] = ["d", "p", "q", "dp", "dq", "qi", "k"];

impl Manifest {
    pub(super) fn read_ucp(&mut self, profile: &Value) {
        let ucp = &profile["ucp"];
        self.summary = format!(
            "a UCP profile with {}",
            count(members(&ucp["services"]).count(), "service")
        );
        self.faults
            .extend(lacking(ucp, "`ucp`", &["version", "services"]));
        self.check_version(&ucp["version"]);
        // UCP's first version had one object for each service, and its payment handlers elsewhere.
        if filled(&ucp["version"]) == Some("2026-01-11") {
            return;
        }
        self.faults
            .extend(lacking(ucp, "`ucp`", &["payment_handlers"]));
        for name in ["services", "payment_handlers", "capabilities"] {
            let is_sound = ucp[name].is_null()
                || ucp[name]
                    .as_object()
                    .is_some_and(|map| map.values().all(Value::is_array));
            self.faults
                .extend((!is_sound).then(|| format!("`ucp.{name}` is not a map of arrays")));
        }
        let each = |name: &str| {
            members(&ucp[name])
                .take(1_000)
                .flat_map(|(name, list)| entries(list).map(move |entry| (name, entry)))
        };
        for (name, service) in each("services") {
            self.read_ucp_service(&format!("the service {}", quote(name)), service);
        }
        for (name, capability) in each("capabilities") {
            self.faults.extend(lacking(
                capability,
                &format!("the capability {}", quote(name)),
                &["version", "schema"],
            ));
        }
        let mut keys = entries(&profile["keys"]).chain(entries(&profile["signing_keys"]));
        if keys.any(|key| PRIVATE_MEMBERS.iter().any(|member| !key[member].is_null())) {
            self.faults.push(
                "a key has a private member; replace that key, and publish only its public part"
                    .into(),
            );
        }
    }

    fn read_ucp_service(&mut self, owner: &str, service: &Value) {
        let transport = filled(&service["transport"]);
        let required = ["version", "transport", "endpoint"];
        self.faults.extend(lacking(
            service,
            owner,
            &required[..if transport == Some("embedded") { 2 } else { 3 }],
        ));
        if let Some(other) =
            transport.filter(|transport| !["rest", "mcp", "a2a", "embedded"].contains(transport))
        {
            self.faults.push(format!(
                "{owner} has the transport {}, not `rest`, `mcp`, `a2a` or `embedded`",
                quote(other)
            ));
        }
        self.endpoints
            .extend(filled(&service["endpoint"]).map(str::to_owned));
    }

    pub(super) fn read_acp(&mut self, profile: &Value) {
        let protocol = &profile["protocol"];
        self.summary = "an ACP profile".into();
        self.faults
            .extend(lacking(profile, "it", &["api_base_url", "transports"]));
        self.faults.extend(lacking(
            protocol,
            "`protocol`",
            &["name", "version", "supported_versions"],
        ));
        self.faults.extend(lacking(
            &profile["capabilities"],
            "`capabilities`",
            &["services"],
        ));
        if let Some(name) = filled(&protocol["name"]).filter(|name| *name != "acp") {
            self.faults
                .push(format!("the protocol's name is {}, not `acp`", quote(name)));
        }
        self.check_version(&protocol["version"]);
        self.endpoints
            .extend(filled(&profile["api_base_url"]).map(str::to_owned));
    }

    fn check_version(&mut self, version: &Value) {
        let is_a_date = version
            .as_str()
            .is_some_and(|text| text.parse::<jiff::civil::Date>().is_ok());
        if !version.is_null() && !is_a_date {
            self.faults
                .push("its version is not a date such as `2026-04-08`".into());
        }
    }
}
