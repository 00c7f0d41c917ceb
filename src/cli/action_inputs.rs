//! The GitHub Action's inputs and its event, as the arguments of a scan.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use crate::util::environment::variable;

fn variable_of(input: &str) -> String {
    format!("READYGATE_INPUT_{}", input.to_uppercase().replace('-', "_"))
}

pub fn input(name: &str) -> Option<String> {
    variable(&variable_of(name))
}

/// For an input without which the gate would pass more. Its default is `none`, so an empty one is a slip.
fn safeguard(name: &str) -> Result<Option<String>> {
    let is_empty = input(name).is_none() && std::env::var_os(variable_of(name)).is_some();
    ensure!(
        !is_empty,
        "the input `{name}` is empty; check any step output that fills it, or give `none`"
    );
    Ok(input(name).filter(|value| value != "none"))
}

pub fn switch(name: &str) -> Result<Option<bool>> {
    input(name)
        .map(|value| {
            value
                .to_lowercase()
                .parse()
                .map_err(|_| anyhow!("the input `{name}` must be true or false"))
        })
        .transpose()
}

pub fn scan_arguments(event: &Value) -> Result<Vec<String>> {
    let mut arguments = shlex::split(&input("args").unwrap_or_default())
        .context("the input `args` has a quote that is not closed")?;
    let has_list = arguments
        .iter()
        .any(|argument| argument.starts_with("--targets"));
    let (targets, is_preview) = match input("target") {
        Some(targets) => (targets, input("serve").is_some()),
        None if has_list => (String::new(), false),
        None => deployed_target(event)?,
    };
    for name in ["baseline", "wait-for"] {
        arguments.extend(safeguard(name)?.map(|value| format!("--{name}={value}")));
    }
    for name in [
        "since",
        "policy",
        "production-url",
        "host",
        "wait",
        "serve",
        "accept",
    ] {
        arguments.extend(input(name).map(|value| format!("--{name}={value}")));
    }
    let lines = |text: &str| {
        text.lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    arguments.extend(
        lines(&input("headers").unwrap_or_default())
            .into_iter()
            .map(|header| format!("--header={header}")),
    );
    for (name, usual) in [("preview", is_preview), ("allow-private", false)] {
        let flag = format!("--{name}");
        if switch(name)?.unwrap_or(usual) && !arguments.contains(&flag) {
            arguments.push(flag);
        }
    }
    Ok([arguments, vec!["--".into()], lines(&targets)].concat())
}

/// The URL of a `deployment_status` event, and whether it is a preview. `target_url` is not used: it may be a log page.
fn deployed_target(event: &Value) -> Result<(String, bool)> {
    let status = &event["deployment_status"];
    ensure!(
        !status.is_null(),
        "the input `target` is empty; give a URL or a built directory, and check any step output that fills it"
    );
    ensure!(
        status["state"] != "failure" && status["state"] != "error",
        "the deployment failed, so there is nothing to scan"
    );
    ensure!(
        status["state"] == "success",
        "the deployment is not ready; run the job only where `github.event.deployment_status.state == 'success'`, or it is `failure` or `error`"
    );
    let Some(url) = status["environment_url"]
        .as_str()
        .filter(|url| url.starts_with("http"))
    else {
        bail!(
            "the input `target` is empty, and the deployment has no `environment_url`; set `target`"
        );
    };
    let environment = status["environment"]
        .as_str()
        .or(event["deployment"]["environment"].as_str())
        .unwrap_or_default();
    let is_production =
        event["deployment"]["production_environment"] == true || is_named_production(environment);
    Ok((
        url.to_owned(),
        !is_production || is_generated_by_vercel(url),
    ))
}

fn is_named_production(environment: &str) -> bool {
    // Vercel adds the project's name after a dash.
    let name = environment
        .split(" – ")
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let says = |words: &[&str]| {
        name.split(|c: char| !c.is_alphanumeric())
            .any(|word| words.contains(&word))
    };
    says(&["production", "prod"]) && !says(&["preview", "staging", "pre", "non"])
        || name == "github-pages"
}

/// For production too, its event names one deployment's own address, which is served with `noindex`.
fn is_generated_by_vercel(url: &str) -> bool {
    url::Url::parse(url).is_ok_and(|url| {
        url.host_str()
            .is_some_and(|host| host.ends_with(".vercel.app"))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_generated_address_is_a_preview_and_a_projects_name_decides_nothing() {
        let is_preview = |environment: &str, url: &str| {
            let event = json!({ "deployment_status": { "state": "success", "environment": environment, "environment_url": url } });
            super::deployed_target(&event).unwrap().1
        };
        assert!(is_preview(
            "Production",
            "https://shop-4f1c9a2bd-team.vercel.app"
        ));
        assert!(is_preview("Preview – prod-tools", "https://example.com"));
        assert!(!is_preview("Production – pre-order", "https://example.com"));
    }
}
