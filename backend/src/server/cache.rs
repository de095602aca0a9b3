//! Keeps what is slow to load, up to a number of bytes. The least recently used goes first.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio::sync::OnceCell;

/// What an entry counts for at least, so that their number is bounded too.
const LEAST_BYTES: usize = 16 << 10;

pub struct Cache<T> {
    room: usize,
    entries: Mutex<HashMap<String, Entry<T>>>,
}

struct Entry<T> {
    value: Arc<OnceCell<(Arc<T>, usize)>>,
    used_at: Instant,
}

impl<T> Entry<T> {
    fn bytes(&self) -> usize {
        self.value.get().map_or(0, |&(_, bytes)| bytes.max(LEAST_BYTES))
    }
}

impl<T> Cache<T> {
    pub fn new(room: usize) -> Self {
        Self { room, entries: Mutex::default() }
    }

    /// Of those who ask at once, one loads and the others wait. `load` also gives the value's size. A failure
    /// is not kept.
    pub async fn get<E>(
        &self,
        name: &str,
        load: impl Future<Output = Result<(Arc<T>, usize), E>>,
    ) -> Result<Arc<T>, E> {
        let cell = {
            let (mut entries, used_at) = (self.entries(), Instant::now());
            let entry =
                entries.entry(name.into()).or_insert_with(|| Entry { value: Arc::default(), used_at });
            entry.used_at = used_at;
            entry.value.clone()
        };
        if let Some((value, _)) = cell.get() {
            return Ok(value.clone());
        }
        let value = cell.get_or_try_init(|| load).await.map(|(value, _)| value.clone());
        drop(cell);
        self.make_room(name);
        value
    }

    fn make_room(&self, newest: &str) {
        let mut entries = self.entries();
        entries.retain(|_, entry| entry.value.initialized() || Arc::strong_count(&entry.value) > 1);
        while entries.values().map(Entry::bytes).sum::<usize>() > self.room {
            let others = entries.iter().filter(|&(name, entry)| name != newest && entry.value.initialized());
            let Some(oldest) = others.min_by_key(|(_, entry)| entry.used_at).map(|(name, _)| name.clone())
            else {
                break;
            };
            entries.remove(&oldest);
        }
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<String, Entry<T>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives `fresh` where the cache had to load.
    async fn ask(cache: &Cache<u8>, name: &str, fresh: u8) -> u8 {
        let load = async {
            tokio::task::yield_now().await;
            Ok::<_, ()>((Arc::new(fresh), LEAST_BYTES))
        };
        *cache.get(name, load).await.unwrap()
    }

    #[tokio::test]
    async fn those_who_ask_at_once_share_one_load() {
        let cache = Cache::new(LEAST_BYTES);
        assert_eq!(tokio::join!(ask(&cache, "a", 1), ask(&cache, "a", 2)), (1, 1));
    }

    #[tokio::test]
    async fn the_least_recently_used_makes_room() {
        let cache = Cache::new(2 * LEAST_BYTES);
        for name in ["a", "b", "a", "c"] {
            ask(&cache, name, 1).await;
        }
        assert_eq!(
            [ask(&cache, "a", 2).await, ask(&cache, "c", 2).await, ask(&cache, "b", 2).await],
            [1, 1, 2]
        );
    }

    #[tokio::test]
    async fn a_failure_leaves_nothing_behind() {
        let cache = Cache::<u8>::new(LEAST_BYTES);
        assert_eq!(cache.get("a", async { Err("no") }).await, Err("no"));
        assert!(cache.entries().is_empty());
    }
}
