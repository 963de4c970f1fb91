//! Waiting on conditions, always with a limit.

use std::time::{Duration, Instant};

/// The usual limit. It is generous because tests must pass on a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(180);

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// Calls `look` until it gives a value, or `limit` has passed.
pub fn poll<T>(limit: Duration, mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let value = look();
        let waited = start.elapsed();
        if value.is_some() || waited > limit {
            return value;
        }
        // Pauses grow with the wait, so that polling adds at most a twentieth to it.
        std::thread::sleep((waited / 20).clamp(FIRST_PAUSE, LONGEST_PAUSE));
    }
}

#[track_caller]
pub fn wait_within<T>(limit: Duration, what: &str, look: impl FnMut() -> Option<T>) -> T {
    let Some(value) = poll(limit, look) else { panic!("waited {limit:?} for {what}") };
    value
}

#[track_caller]
pub fn wait_for<T>(what: &str, look: impl FnMut() -> Option<T>) -> T {
    wait_within(PATIENCE, what, look)
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}
