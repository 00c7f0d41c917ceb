//! Whether an origin is up. That tells a page that fails from a host that does, and ends a scan of a host that is down.

use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::Instant;

use super::{Failure, Head, Read, Request};
use crate::snapshot::Reason;
use crate::util::lock::locked;

pub const DOWN_NOTE: &str = "the host stopped answering during the scan, or gave only errors; check that it is up, and scan again";
/// Long enough for a scan to run out of requests, and short enough for `--wait` to see the host come back.
const DOWN_FOR: Duration = Duration::from_secs(3);
/// After so many requests that failed to the end, a fault is taken for the site's own, and no pause is spent on it.
const LASTING_FAULTS: u32 = 20;

#[derive(Default)]
pub struct Health {
    state: Mutex<State>,
    went_down: Notify,
    /// One request finds out for all whether the host is back.
    pub watch: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    /// When the latest request was sent that got an answer.
    answered: Option<Instant>,
    witness: Option<Request>,
    witness_is_a_page: bool,
    down_until: Option<Instant>,
    lasting_faults: u32,
}

impl Health {
    pub fn answered(&self, request: &Request, sent: Instant, head: &Head) {
        let mut state = locked(&self.state);
        state.answered = state.answered.max(Some(sent));
        if state.witness_is_a_page || !request.is_plain() {
            return;
        }
        // A proxy may serve robots.txt by itself, while the application behind it is away.
        state.witness_is_a_page = head.is_success() && head.media_type().is_html();
        if state.witness.is_none() || state.witness_is_a_page {
            state.witness = Some(Request {
                read: Read::Start(0),
                ..request.clone()
            });
        }
    }

    pub fn has_answered_since(&self, time: Instant) -> bool {
        locked(&self.state).answered > Some(time)
    }

    /// A request that the host has answered before.
    pub fn witness(&self) -> Option<Request> {
        locked(&self.state).witness.clone()
    }

    pub fn gave_up(&self) {
        locked(&self.state).lasting_faults += 1;
    }

    pub fn faults_tend_to_last(&self) -> bool {
        locked(&self.state).lasting_faults >= LASTING_FAULTS
    }

    pub fn declare_down(&self) {
        locked(&self.state).down_until = Some(Instant::now() + DOWN_FOR);
        self.went_down.notify_waiters();
    }

    pub fn is_down(&self) -> bool {
        locked(&self.state)
            .down_until
            .is_some_and(|until| Instant::now() < until)
    }

    /// Ends `work` as soon as the host is found to be down.
    pub async fn unless_down<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let went_down = self.went_down.notified();
        if self.is_down() {
            return Err(down());
        }
        tokio::select! {
            biased;
            outcome = work => outcome,
            () = went_down => Err(down()),
        }
    }
}

pub fn down() -> Failure {
    Failure::lasting(Reason::Connect, DOWN_NOTE)
}
