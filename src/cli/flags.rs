//! The flags that several commands share: how a site is fetched, and which policy is read.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use reqwest::header::{HeaderName, HeaderValue};
use url::Url;

use crate::crawl::Negotiate;
use crate::engine::{Fetching, PolicyFiles};
use crate::fetch::{Network, Options, SecretHeader, read_certificates};
use crate::hosts::{self, Host};
use crate::util::limits::PAGE_BYTES;
use crate::util::{encoding, files};
use crate::web::address;

const WAIT_FOR_DEFAULT: Duration = Duration::from_secs(120);

#[derive(clap::Args, Clone)]
pub struct FetchFlags {
    /// The target is not production: map production's URLs onto it, and apply `[preview]`
    #[arg(long)]
    pub preview: bool,
    /// Production's address. Overrides `site.production_url`
    #[arg(long, value_name = "URL")]
    pub production_url: Option<String>,
    /// Answer as this host serves a built directory. Overrides `site.host`
    #[arg(long, value_name = "HOST", value_parser = static_host(), ignore_case = true)]
    pub host: Option<&'static dyn Host>,
    /// How many pages to scan [default: all of a directory or a local server, else 50]
    #[arg(long, value_name = "N|all", value_parser = page_count)]
    pub max_pages: Option<usize>,

    /// A header for the target's origin alone. Its value appears in no output
    #[arg(long, value_name = "'NAME: VALUE'", help_heading = "Access")]
    pub header: Vec<String>,
    /// The same, with the value read from an environment variable
    #[arg(long, value_name = "NAME=VAR", help_heading = "Access")]
    header_env: Vec<String>,
    /// Let the hosts named on the command line be loopback or private
    #[arg(long, help_heading = "Access")]
    pub allow_private: bool,
    /// Another public host whose advertised files may be read
    #[arg(long, value_name = "HOST", value_parser = host_name, help_heading = "Access")]
    pub also_fetch: Vec<String>,
    /// For owners: scan although robots.txt disallows readygate
    #[arg(long, help_heading = "Access")]
    pub ignore_robots: bool,
    /// Extra trust roots, as PEM
    #[arg(long, value_name = "FILE", help_heading = "Access")]
    pub ca_cert: Option<PathBuf>,

    /// When to ask the root for Markdown. `auto` does not where that could poison a public cache
    #[arg(
        long,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "Requests"
    )]
    pub negotiate: Negotiate,
    /// For one request
    #[arg(long, value_name = "SECS", default_value = "15", value_parser = positive_seconds, help_heading = "Requests")]
    timeout: Duration,
    /// For one site, writing included. Reaching it reports what was seen, and cannot pass
    #[arg(long, value_name = "SECS", default_value = "600", value_parser = positive_seconds, help_heading = "Requests")]
    pub deadline: Duration,
    /// After a reset, a time-out, 408, 429 or 5xx. A host that limits requests gets more, at a slower pace
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(..=100), help_heading = "Requests")]
    retries: u32,
    /// Requests at once, for each origin [default: 6 public, 16 private]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Requests")]
    concurrency: Option<u16>,
    /// Requests a second, for each origin [default: 10 public, unlimited private]
    #[arg(long, value_name = "N", value_parser = positive_number, help_heading = "Requests")]
    rate: Option<f64>,
    /// Poll for this long until the target and a baseline URL answer [default: 120 with --wait-for]
    #[arg(long, value_name = "SECS", value_parser = seconds, help_heading = "Requests")]
    wait: Option<Duration>,
    /// Poll until the root's headers or body hold this, such as a commit id
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new(), help_heading = "Requests")]
    pub wait_for: Option<String>,
}

#[derive(clap::Args, Clone)]
pub struct PolicyFlags {
    /// [default: ./readygate.toml, if it is there]
    #[arg(id = "policy", long = "policy", value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// Do not read ./readygate.toml
    #[arg(id = "no_policy", long = "no-policy", conflicts_with = "policy")]
    pub disabled: bool,
}

impl PolicyFlags {
    /// With no base branch.
    pub fn files(&self) -> PolicyFiles {
        PolicyFiles {
            file: self.file.clone(),
            disabled: self.disabled,
            base: None,
            base_is_unknown: false,
        }
    }
}

#[derive(clap::Args, Clone)]
pub struct BaselineHeaders {
    /// A header for a protected baseline URL, which does not get the target's
    #[arg(
        long,
        value_name = "NAME=VAR",
        requires = "baseline",
        help_heading = "Access"
    )]
    baseline_header_env: Vec<String>,
}

impl BaselineHeaders {
    pub fn read(&self) -> Result<Vec<SecretHeader>> {
        headers_from_environment(&self.baseline_header_env)
    }
}

pub fn static_host() -> impl TypedValueParser<Value = &'static dyn Host> {
    PossibleValuesParser::new(hosts::ids()).try_map(|id| hosts::named(&id).ok_or("it is no host"))
}

fn page_count(text: &str) -> Result<usize, &'static str> {
    if text.eq_ignore_ascii_case("all") {
        Ok(usize::MAX)
    } else {
        text.parse()
            .ok()
            .filter(|&pages| pages > 0)
            .ok_or("give a whole number from 1, or `all`")
    }
}

fn positive_number(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number| (0.001..=1e8).contains(number))
        .ok_or("give a number from 0.001 to 100000000")
}

fn positive_seconds(text: &str) -> Result<Duration, &'static str> {
    positive_number(text).map(Duration::from_secs_f64)
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    if text == "0" {
        Ok(Duration::ZERO)
    } else {
        positive_seconds(text)
    }
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(&if text.contains("://") {
        text.to_owned()
    } else {
        format!("https://{text}")
    })
    .ok();
    url.and_then(|url| url.host_str().map(str::to_owned))
        .ok_or("give a host name, such as `cdn.example.com`")
}

/// No message here repeats a value, which may be a secret.
fn secret_header(name: &str, value: &str, variable: Option<&str>) -> Result<SecretHeader> {
    let name = HeaderName::try_from(name.trim())
        .map_err(|_| anyhow!("a header's name is not valid; write `--header 'Name: value'` or `--header-env Name=VARIABLE`"))?;
    // `Name=$VARIABLE` puts the secret where its name belongs, so only what looks like a name is repeated.
    let looks_like_a_name = |text: &&str| {
        !text.contains(char::is_lowercase) && text.matches(char::is_numeric).count() <= 2
    };
    ensure!(
        !value.trim().is_empty() || variable.is_none_or(|text| looks_like_a_name(&text)),
        "the variable for the header {name} is empty or not set. Give its name, without `$`"
    );
    let source = variable.map_or_else(
        || format!("the value of the header {name}"),
        |variable| format!("the variable {variable}, for the header {name},"),
    );
    ensure!(
        !value.trim().is_empty(),
        "{source} is empty or not set. A pull request from a fork gets no secrets"
    );
    ensure!(
        !matches!(value.trim(), "Bearer" | "Basic"),
        "{source} ends before its token; put quotes around the whole header"
    );
    let mut value = HeaderValue::try_from(value.trim())
        .map_err(|_| anyhow!("{source} holds a line break or a control character"))?;
    value.set_sensitive(true);
    Ok(SecretHeader {
        name,
        value,
        variable: variable.map(str::to_owned),
    })
}

fn headers_from_environment(pairs: &[String]) -> Result<Vec<SecretHeader>> {
    let header = |pair: &String| {
        let is_name = |variable: &str| {
            !variable.is_empty()
                && variable
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let (name, variable) = pair
            .split_once('=')
            .filter(|(_, variable)| is_name(variable))
            .context("`--header-env` takes `Name=VARIABLE`: the variable's name, without `$`")?;
        secret_header(
            name,
            &std::env::var(variable).unwrap_or_default(),
            Some(variable),
        )
    };
    pairs.iter().map(header).collect()
}

impl FetchFlags {
    pub fn settings(&self) -> Result<Fetching> {
        let options = Options {
            timeout: self.timeout,
            retries: self.retries,
            concurrency: self.concurrency.map(usize::from),
            rate: self.rate,
        };
        let usual_wait = if self.wait_for.is_some() {
            WAIT_FOR_DEFAULT
        } else {
            Duration::ZERO
        };
        Ok(Fetching {
            headers: self.headers()?,
            production_url: self.production_url()?,
            network: network(options, self.ca_cert.as_ref())?,
            host: self.host,
            preview: self.preview,
            is_own_server: false,
            max_pages: self.max_pages,
            allow_private: self.allow_private,
            also_fetch: self.also_fetch.clone(),
            ignore_robots: self.ignore_robots,
            ca_cert: self.ca_cert.clone(),
            negotiate: self.negotiate,
            deadline: self.deadline,
            wait: self.wait.unwrap_or(usual_wait),
            wait_for: self.wait_for.clone(),
        })
    }

    fn headers(&self) -> Result<Vec<SecretHeader>> {
        let written = self.header.iter().map(|line| {
            line.split_once(':')
                .context("`--header` takes `Name: value`")
                .and_then(|(name, value)| secret_header(name, value, None))
        });
        written
            .chain(
                headers_from_environment(&self.header_env)?
                    .into_iter()
                    .map(Ok),
            )
            .collect()
    }

    fn production_url(&self) -> Result<Option<Url>> {
        let parse = |text: &String| {
            address::production_url(text).map_err(|why| {
                anyhow!("`--production-url`: {why}; write it as `https://example.com`")
            })
        };
        self.production_url.as_ref().map(parse).transpose()
    }
}

pub fn network(options: Options, ca_cert: Option<&PathBuf>) -> Result<Arc<Network>> {
    let read = |file: &PathBuf| {
        let roots = files::read_bytes(file, PAGE_BYTES).and_then(|bytes| {
            read_certificates(&encoding::decode_exactly(&bytes).map_or(bytes, String::into_bytes))
        });
        roots.with_context(|| format!("cannot use `--ca-cert` {}", file.display()))
    };
    Network::new(options, ca_cert.map(read).transpose()?.unwrap_or_default())
}
