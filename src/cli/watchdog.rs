//! Ends a command from outside, whatever it is doing: on Ctrl-C or SIGTERM, and when it overruns `--deadline`.
//!
//! It has its own thread, so no parser and no stalled pipe holds it up.

use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use anyhow::{Result, anyhow};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};

use super::{EXIT_INTERRUPTED, EXIT_UNSEEN, console, serve};
use crate::crawl::apis::actions::Interrupt;
use crate::util::lock::locked;
use crate::util::scratch;

/// A scan that reaches its deadline has this long, and a tenth of the deadline, to report what it saw.
const GRACE: Duration = Duration::from_secs(5);
/// Standard error may be stalled too.
const TIME_FOR_LAST_WORDS: Duration = Duration::from_millis(500);
const OVERRUN: &str = "the command overran `--deadline`; raise it, or see that the output is read";

/// Action probes get to undo what they created.
pub static PROBES: LazyLock<Arc<Interrupt>> = LazyLock::new(Arc::default);
static DEADLINE: LazyLock<watch::Sender<Option<Deadline>>> = LazyLock::new(Default::default);
/// Taken for good when the program is being ended.
static RUNNING: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy)]
pub struct Deadline {
    at: Instant,
    grace: Duration,
}

/// The deadline is enforced until this is dropped.
#[must_use]
pub struct Enforced(());

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        let allowed = allowed.min(YEAR);
        Self {
            at: Instant::now() + allowed,
            grace: GRACE + allowed / 10,
        }
    }

    pub fn enforce(self) -> Enforced {
        DEADLINE.send_replace(Some(self));
        Enforced(())
    }

    async fn until_overrun(self) {
        sleep_until(self.at).await;
        PROBES.until_idle().await;
        sleep(self.grace).await;
    }
}

impl Drop for Enforced {
    fn drop(&mut self) {
        DEADLINE.send_replace(None);
    }
}

/// Never returns once the program is being ended, so that no verdict follows an interruption.
pub fn checkpoint() {
    drop(locked(&RUNNING));
}

pub fn start() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let signal = runtime.block_on(async { stop_signal() })?;
    std::thread::Builder::new().spawn(move || {
        let (code, why) = runtime.block_on(async {
            tokio::select! {
                () = signal => (EXIT_INTERRUPTED, "interrupted"),
                () = until_overrun() => (EXIT_UNSEEN, OVERRUN),
            }
        });
        let _ending = locked(&RUNNING);
        let has_written = scratch::abandon();
        let left_behind = runtime.block_on(PROBES.stop_and_wait());
        serve::stop_application();
        say_last_words(why, has_written, left_behind);
        std::process::exit(code.into())
    })?;
    Ok(())
}

async fn until_overrun() {
    let mut changes = DEADLINE.subscribe();
    loop {
        let deadline = *changes.borrow_and_update();
        let overrun = async {
            deadline.map(Deadline::until_overrun)?.await;
            Some(())
        };
        tokio::select! {
            Some(()) = overrun => return,
            _ = changes.changed() => {}
        }
    }
}

fn say_last_words(why: &'static str, has_written: bool, left_behind: Vec<String>) {
    let state = if has_written {
        "Each file is whole, and running the command again goes on from here"
    } else {
        "No file was written"
    };
    let (said, heard) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for left in left_behind {
            console::warn(&format!("an action probe could not undo {left}"));
        }
        console::error(&anyhow!("{why}. {state}"));
        said.send(())
    });
    let _ = heard.recv_timeout(TIME_FOR_LAST_WORDS);
}

/// The handlers are in place when this returns.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
    );
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
