//! Pacing for one origin: how many requests at once, and how often one may start.

use std::time::Duration;

use tokio::sync::{Mutex, Semaphore, SemaphorePermit};
use tokio::time::Instant;

pub struct Pacer {
    slots: Semaphore,
    interval: Duration,
    next_start: Mutex<Instant>,
}

impl Pacer {
    pub fn new(concurrency: usize, per_second: Option<f64>) -> Self {
        let interval = per_second
            .and_then(|rate| Duration::try_from_secs_f64(1.0 / rate).ok())
            .unwrap_or_default();
        Self {
            slots: Semaphore::new(concurrency),
            interval,
            next_start: Mutex::new(Instant::now()),
        }
    }

    /// Waits for a turn, which lasts while the permit is held.
    pub async fn turn(&self) -> Option<SemaphorePermit<'_>> {
        let slot = self.slots.acquire().await.ok();
        loop {
            let mut next_start = self.next_start.lock().await;
            let (start, now) = (*next_start, Instant::now());
            if start <= now {
                *next_start = now + self.interval;
                return slot;
            }
            drop(next_start);
            tokio::time::sleep_until(start).await;
        }
    }

    /// Holds every request back, as `Retry-After` asks.
    pub async fn pause_until(&self, until: Instant) {
        let mut next_start = self.next_start.lock().await;
        *next_start = until.max(*next_start);
    }
}
