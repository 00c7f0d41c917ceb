//! `readygate view`.

use anyhow::Result;

use super::flags::{BaselineHeaders, FetchFlags, PolicyFlags};
use super::watchdog::Deadline;
use super::{EXIT_UNSEEN, console};
use crate::engine::{self, Unseen, Viewed, Viewing};
use crate::output::view;
use crate::util::text::some_of;
use crate::web::readers::{READERS, Reader};

#[derive(clap::Args)]
pub struct Args {
    /// A URL, a host (https is assumed) or a built directory
    target: String,
    /// The page's path or URL, with `#ID` for one section, or the name of a documented symbol
    #[arg(default_value = "/")]
    page: String,
    /// Print a unified diff against the same page of this report, URL or directory
    #[arg(long, value_name = "REPORT|URL|DIR")]
    baseline: Option<String>,
    /// Ask as this agent does, and mark where it stops reading: claude-code, cursor, opencode, gemini-cli, codex, copilot or mcp-fetch
    #[arg(long = "as", value_name = "AGENT", value_parser = reader)]
    reader: Option<&'static Reader>,
    #[command(flatten)]
    policy: PolicyFlags,
    #[command(flatten)]
    fetch: FetchFlags,
    #[command(flatten)]
    baseline_headers: BaselineHeaders,
}

/// By its id, its name, or the start of either.
fn reader(typed: &str) -> Result<&'static Reader, String> {
    let plain = |name: &str| {
        name.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let typed = plain(typed);
    let mut named = READERS.iter().filter(|reader| {
        [reader.id, reader.name]
            .iter()
            .any(|name| plain(name).starts_with(&typed))
    });
    match (named.next(), named.next()) {
        (Some(only), None) => Ok(only),
        _ => Err(format!(
            "give one of {}",
            some_of(READERS.iter().map(|reader| reader.id), READERS.len())
        )),
    }
}

pub async fn run(args: Args) -> Result<u8> {
    let viewing = Viewing {
        fetching: args.fetch.settings()?,
        baseline_headers: args.baseline_headers.read()?,
        target: args.target,
        page: args.page,
        baseline: args.baseline,
        reader: args.reader,
        policy: args.policy.files(),
    };
    let _enforced = Deadline::after(viewing.fetching.time_allowed()).enforce();
    match engine::view(viewing).await {
        Ok(Viewed::Page(page)) => {
            console::aside(&view::provenance(&page, args.reader));
            console::print(&view::text(&page, args.reader))?;
        }
        Ok(Viewed::Both(before, now)) => {
            match view::diff(before.as_ref(), now.as_ref(), args.reader) {
                Some(diff) => console::print_styled(&diff)?,
                None => console::aside("Agents get the same text from both."),
            }
        }
        Err(error) if error.is::<Unseen>() => {
            console::error(&error);
            return Ok(EXIT_UNSEEN);
        }
        Err(error) => return Err(error),
    }
    Ok(0)
}
