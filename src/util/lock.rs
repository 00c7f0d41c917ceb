//! Taking a lock.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic elsewhere ends the program, so a poisoned lock needs no handling.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
