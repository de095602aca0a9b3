use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// What was fetched from another system, each for as long as it may be trusted.
pub struct Recent<T>(Mutex<HashMap<String, (Instant, T)>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Recent<T> {
    fn entries(&self) -> MutexGuard<'_, HashMap<String, (Instant, T)>> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|_, (end, _)| *end > Instant::now());
        entries
    }

    pub fn get(&self, key: &str) -> Option<T> {
        self.entries().get(key).map(|(_, value)| value.clone())
    }

    pub fn keep(&self, key: &str, value: T, life: Duration) -> T {
        self.entries().insert(key.into(), (Instant::now() + life, value.clone()));
        value
    }

    pub fn forget(&self, key: &str) {
        self.entries().remove(key);
    }
}
