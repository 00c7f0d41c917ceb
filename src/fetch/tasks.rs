//! Work that needs the processor for long, kept off the threads that serve the sockets.

use tokio::task::JoinHandle;

/// It runs on rayon's thread for each core. Name lookups, which block for long, stay in the runtime's own pool.
pub async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    // Nobody is waiting any more once the scan has passed its deadline.
    rayon::spawn(move || drop(sender.send(work())));
    match receiver.await {
        Ok(value) => value,
        Err(_) => std::future::pending().await,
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
