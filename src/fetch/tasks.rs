//! Work that needs the processor for long, kept off the threads that serve the sockets.

use std::num::NonZero;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

/// A thread for each core, each taking its next piece of work without sleeping. Name lookups, which block for long,
/// stay in the main runtime's pool.
static PROCESSORS: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_current_thread()
        .max_blocking_threads(std::thread::available_parallelism().map_or(1, NonZero::get))
        .build()
});

pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match &*PROCESSORS {
        Ok(pool) => joined(pool.spawn_blocking(work)).await,
        Err(_) => work(),
    }
}

/// The result of a task. Its panic is passed on; a task is cancelled only when the runtime stops.
pub async fn joined<T>(task: JoinHandle<T>) -> T {
    match task.await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        Err(Err(_)) => std::future::pending().await,
    }
}
