//! The one parallel loop of the references. Its items are independent, so no result depends on the threads.

use rayon::prelude::*;

/// `item(0)`, `item(1)`, and so on, on the threads of the current pool.
pub fn map<T: Send>(count: usize, item: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    if cfg!(target_arch = "wasm32") {
        (0..count).map(item).collect()
    } else {
        (0..count).into_par_iter().map(item).collect()
    }
}
