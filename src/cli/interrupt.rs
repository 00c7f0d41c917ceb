//! Ctrl-C and SIGTERM.

use anyhow::Result;

use super::console;
use crate::collect::actions::Interrupt;

/// Ctrl-C or SIGTERM ended the command. It says how that left things.
#[derive(Debug)]
pub struct Interrupted(pub &'static str);

impl std::fmt::Display for Interrupted {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "interrupted; {}", self.0)
    }
}

impl std::error::Error for Interrupted {}

/// Runs `work` until Ctrl-C or SIGTERM. Action probes then get to undo what they created.
pub async fn interruptible<T>(
    interrupt: &Interrupt,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let mut work = Box::pin(work);
    tokio::select! {
        biased;
        () = stop_signal() => {}
        done = &mut work => return done,
    }
    let keep_working = async {
        let _ = work.await;
        std::future::pending().await
    };
    let left_behind = tokio::select! {
        biased;
        left = interrupt.stop_and_wait() => left,
        never = keep_working => never,
    };
    left_behind
        .iter()
        .for_each(|left| console::warn(&format!("an action probe could not undo {left}")));
    Err(Interrupted("no report was written").into())
}

async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        return tokio::select! {
            _ = terminate.recv() => {}
            Ok(()) = tokio::signal::ctrl_c() => {}
        };
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
