//! Pacing for one origin: how many requests at once, and how often one may start. It slows down for a host that refuses.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

use crate::util::lock::locked;

const SECOND: Duration = Duration::from_secs(1);
/// This many refusals among the last 16 answers are a limit. Fewer are chance, which no pace would mend.
const REFUSALS_OF_A_LIMIT: u32 = 3;
/// A path that is always refused must not go on slowing the others.
const TRIES_THAT_COUNT: u32 = 3;
/// After giving up on so many requests, slowing down is known not to help.
const HOPELESS: u32 = 10;
/// The share by which one answer may shorten the interval.
const GREATEST_GAIN: f64 = 0.07;
const SLOWEST: Duration = Duration::from_secs(5);

pub struct Pacer {
    slots: Semaphore,
    /// Starts are given out in the order of asking.
    queue: tokio::sync::Mutex<()>,
    tempo: Mutex<Tempo>,
}

/// One request that the host turned away.
#[derive(Clone, Copy)]
pub struct Refusal {
    pub sent: Instant,
    /// Which try of that request it was, from 1.
    pub try_number: u32,
    /// It is a 429. Other answers are taken for a limit only once waiting has helped.
    pub names_a_limit: bool,
}

impl Pacer {
    pub fn new(concurrency: usize, per_second: Option<f64>) -> Self {
        let interval = per_second
            .and_then(|rate| Duration::try_from_secs_f64(1.0 / rate).ok())
            .unwrap_or_default();
        Self {
            slots: Semaphore::new(concurrency),
            queue: tokio::sync::Mutex::default(),
            tempo: Mutex::new(Tempo::new(interval, Instant::now())),
        }
    }

    /// Waits for a turn, which lasts while the permit is held.
    pub async fn turn(&self) -> Option<SemaphorePermit<'_>> {
        let slot = self.slots.acquire().await.ok();
        self.start().await;
        slot
    }

    /// Keeps to the pace, and does not wait for other requests to end.
    pub async fn start(&self) {
        let _first = self.queue.lock().await;
        loop {
            let Err(later) = locked(&self.tempo).start(Instant::now()) else {
                return;
            };
            tokio::time::sleep_until(later).await;
        }
    }

    /// Holds every request back, as `Retry-After` asks.
    pub fn pause_until(&self, until: Instant) {
        let mut tempo = locked(&self.tempo);
        tempo.next_start = until.max(tempo.next_start);
    }

    pub fn answered(&self, was_refused_before: bool) {
        locked(&self.tempo).answered(Instant::now(), was_refused_before);
    }

    /// Tells whether the pace may be to blame, so that the request deserves more tries.
    pub fn refused(&self, refusal: Refusal) -> bool {
        locked(&self.tempo).refused(Instant::now(), refusal)
    }

    /// A request was refused to the end, so the pace was not the cause.
    pub fn gave_up(&self) {
        let mut tempo = locked(&self.tempo);
        tempo.given_up += 1;
        (tempo.interval, tempo.has_slowed) = (tempo.shortest, false);
    }
}

struct Tempo {
    /// What the flags allow.
    shortest: Duration,
    interval: Duration,
    next_start: Instant,
    /// When the interval last grew. What was sent earlier says nothing of the new pace.
    slowed_at: Instant,
    has_slowed: bool,
    /// The host has refused at a slower pace too. The first such pace is a guess, and may be far too slow.
    is_near_the_limit: bool,
    /// A host that answers nothing is away, and not overtaxed.
    has_answered_at_this_pace: bool,
    waiting_has_helped: bool,
    answers_of_the_last_second: VecDeque<Instant>,
    /// A bit for each of the last answers, set for a refusal that counts.
    refusals: u16,
    answers_in_a_row: u32,
    given_up: u32,
}

impl Tempo {
    fn new(shortest: Duration, now: Instant) -> Self {
        Self {
            shortest,
            interval: shortest,
            next_start: now,
            slowed_at: now,
            has_slowed: false,
            is_near_the_limit: false,
            has_answered_at_this_pace: false,
            waiting_has_helped: false,
            answers_of_the_last_second: VecDeque::new(),
            refusals: 0,
            answers_in_a_row: 0,
            given_up: 0,
        }
    }

    /// The error is when to ask again.
    fn start(&mut self, now: Instant) -> Result<(), Instant> {
        if now < self.next_start {
            return Err(self.next_start);
        }
        self.next_start = now + self.interval;
        Ok(())
    }

    fn answered(&mut self, now: Instant, was_refused_before: bool) {
        self.forget_old_answers(now);
        self.answers_of_the_last_second.push_back(now);
        self.refusals <<= 1;
        self.has_answered_at_this_pace = true;
        self.waiting_has_helped |= was_refused_before;
        self.answers_in_a_row = self.answers_in_a_row.saturating_add(1);
        let gain = match self.is_near_the_limit {
            true => (f64::from(self.answers_in_a_row) / 1_000.0).min(GREATEST_GAIN),
            false => GREATEST_GAIN,
        };
        self.interval = match self.interval.mul_f64(1.0 - gain) {
            // Timers are no finer than this.
            shorter if shorter < Duration::from_millis(1) => self.shortest,
            shorter => shorter.max(self.shortest),
        };
    }

    fn refused(&mut self, now: Instant, refusal: Refusal) -> bool {
        if self.given_up >= HOPELESS {
            return false;
        }
        // Some hosts fail each first request, as when a function starts cold.
        let first_that_counts = if self.has_slowed { 1 } else { 2 };
        let counts = refusal.sent >= self.slowed_at
            && (first_that_counts..=TRIES_THAT_COUNT).contains(&refusal.try_number);
        self.refusals = self.refusals << 1 | u16::from(counts);
        self.answers_in_a_row = 0;
        self.is_near_the_limit |= self.has_slowed && counts;
        if self.refusals.count_ones() >= REFUSALS_OF_A_LIMIT
            && self.has_answered_at_this_pace
            && (refusal.names_a_limit || self.waiting_has_helped)
        {
            self.slow_down(now);
        }
        self.has_slowed || self.waiting_has_helped
    }

    /// To a little below what the host has just taken, and after that by steps.
    fn slow_down(&mut self, now: Instant) {
        self.forget_old_answers(now);
        let taken = self.answers_of_the_last_second.len() as f64;
        let measured = SECOND.div_f64((0.8 * taken).max(2.0));
        let stepped = self.interval.div_f64(0.7).min(SLOWEST);
        self.interval = match self.has_slowed {
            true if !self.interval.is_zero() => stepped,
            _ => stepped.max(measured),
        }
        .max(self.shortest);
        self.next_start = self.next_start.max(now + self.interval);
        (self.slowed_at, self.refusals) = (now, 0);
        (self.has_slowed, self.has_answered_at_this_pace) = (true, false);
    }

    fn forget_old_answers(&mut self, now: Instant) {
        let answers = &mut self.answers_of_the_last_second;
        while answers.pop_front_if(|at| now - *at > SECOND).is_some() {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays requests on a made-up clock, sixteen at a time, and gives the time that took and the number of refusals.
    /// `takes` is given the time since the start, and which try of a request it is.
    fn play(requests: usize, mut takes: impl FnMut(Duration, u32) -> bool) -> (Duration, u64) {
        let began = Instant::now();
        let (mut tempo, mut now, mut refused) = (Tempo::new(Duration::ZERO, began), began, 0);
        let (mut tries, mut left) = (VecDeque::from([1; 16]), requests - 16);
        while let Some(try_number) = tries.pop_front() {
            now = (now + Duration::from_millis(1)).max(tempo.next_start);
            tempo.start(now).unwrap();
            if takes(now - began, try_number) {
                tempo.answered(now, try_number > 1);
                tries.extend((left > 0).then_some(1));
                left = left.saturating_sub(1);
            } else {
                tempo.refused(
                    now,
                    Refusal {
                        sent: now,
                        try_number,
                        names_a_limit: true,
                    },
                );
                tries.push_back(try_number + 1);
                refused += 1;
            }
        }
        (now - began, refused)
    }

    #[test]
    fn the_pace_settles_near_a_host_s_limit() {
        for limit in [2_u32, 5, 30] {
            let mut free_at = Duration::ZERO;
            let (time, refused) = play(600, |now, _| {
                let is_free = now >= free_at;
                free_at = if is_free {
                    now + SECOND / limit
                } else {
                    free_at
                };
                is_free
            });
            // The first slow pace is a guess, and coming up from it takes 7 s.
            assert!(
                time < SECOND * 7 + SECOND * 900 / limit && refused < 120,
                "{limit}: {time:?}, {refused}"
            );
        }
    }

    #[test]
    fn chance_refusals_and_cold_starts_slow_nothing() {
        let mut random = fastrand::Rng::with_seed(1);
        let (time, refused) = play(10_000, |_, _| random.usize(..50) > 0);
        assert_eq!(time, Duration::from_millis(10_000 + refused));
        assert_eq!(
            play(100, |_, try_number| try_number > 1).0,
            Duration::from_millis(200)
        );
    }
}
