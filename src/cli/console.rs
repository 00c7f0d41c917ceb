//! The standard streams: messages, progress, and pipes that close early.

use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anstyle::AnsiColor;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

use crate::crawl::OnProgress;
use crate::engine::Observer;
use crate::util::{escape, files};

const PLAIN_LINE_EVERY: Duration = Duration::from_secs(10);

/// A reader that has gone away, as `head` does, is no error.
fn write_to(mut stream: impl Write, text: &str) -> Result<()> {
    match stream
        .write_all(text.as_bytes())
        .and_then(|()| stream.flush())
    {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}

pub fn print(text: &str) -> Result<()> {
    write_to(std::io::stdout().lock(), text)
}

/// For text that is written as it is made.
pub fn print_with(write: files::Content) -> Result<()> {
    let is_closed = |error: &anyhow::Error| {
        error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    };
    match write(&mut std::io::stdout().lock()) {
        Err(error) if !is_closed(&error) => Err(error.context("cannot write to standard output")),
        _ => Ok(()),
    }
}

/// For text with colour codes, which only a terminal that wants them gets.
pub fn print_styled(text: &str) -> Result<()> {
    write_to(anstream::stdout().lock(), text)
}

/// There is nowhere to report a failure of standard error.
pub fn aside_styled(text: &str) {
    let _ = write_to(anstream::stderr().lock(), text);
}

pub fn aside(message: &str) {
    aside_styled(&format!("{}\n", escape::lines(message)));
}

fn labelled(label: &str, colour: AnsiColor, message: &str) {
    let style = colour.on_default().bold();
    aside_styled(&format!(
        "{style}{label}:{style:#} {}\n",
        escape::lines(message)
    ));
}

pub fn warn(message: &str) {
    labelled("warning", AnsiColor::Yellow, message);
}

pub fn error(error: &anyhow::Error) {
    let message = format!("{error:#}");
    labelled(
        "error",
        AnsiColor::Red,
        message.strip_prefix("error: ").unwrap_or(&message),
    );
}

pub fn observer(quiet: bool) -> Observer {
    Observer {
        on_progress: if quiet {
            Arc::new(|_, _| {})
        } else {
            progress(&SCANNING)
        },
        on_warning: warn,
    }
}

/// The words of a progress bar.
pub struct Work {
    doing: &'static str,
    done: &'static str,
    units: &'static str,
}

const SCANNING: Work = Work {
    doing: "Scanning",
    done: "Scanned",
    units: "pages",
};
pub const FIXING: Work = Work {
    doing: "Fixing",
    done: "Took",
    units: "steps",
};

/// A bar on a terminal, and an occasional plain line anywhere else. The bar is cleared when this is dropped.
pub fn progress(work: &'static Work) -> OnProgress {
    if std::io::stderr().is_terminal() {
        let style = ProgressStyle::with_template(&format!(
            "{} {{bar:30}} {{pos}}/{{len}} {}, {{elapsed}}",
            work.doing, work.units
        ))
        .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(0).with_style(style);
        return Arc::new(move |done, planned| {
            bar.inc_length(planned as u64);
            bar.inc(done as u64);
        });
    }
    let state = Mutex::new((0, 0, Instant::now()));
    Arc::new(move |done, planned| {
        let Ok(mut state) = state.lock() else { return };
        *state = (state.0 + done, state.1 + planned, state.2);
        if state.2.elapsed() >= PLAIN_LINE_EVERY {
            state.2 = Instant::now();
            aside(&format!(
                "{} {} of {} {}",
                work.done, state.0, state.1, work.units
            ));
        }
    })
}
