//! The one parallel loop of the references. Its items are independent, so no result depends on the threads.

use std::sync::Mutex;

use rayon::prelude::*;

/// Several, so that a thread with easy items can help the others.
const RUNS_PER_THREAD: usize = 8;

/// Does `work`, whose parallel loops then take this many threads. Without this they take one for each core.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> Result<T, String> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    Ok(pool.map_err(|error| format!("no threads could be started: {error}"))?.install(work))
}

/// `item(0)`, `item(1)`, and so on, on the threads of the current pool.
pub fn map<T: Send>(count: usize, item: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    let run = |start: usize, end: usize| (start..end).map(&item).collect::<Vec<T>>();
    if cfg!(target_arch = "wasm32") || rayon::current_num_threads() == 1 {
        return run(0, count);
    }
    let length = count.div_ceil(rayon::current_num_threads() * RUNS_PER_THREAD).max(1);
    let runs: Vec<Mutex<Vec<T>>> = (0..count.div_ceil(length)).map(|_| Mutex::default()).collect();
    for_each(runs.len(), &|index| {
        *runs[index].lock().expect("only this task locks it") =
            run(index * length, count.min((index + 1) * length));
    });
    let mut all = Vec::with_capacity(count);
    runs.into_iter().for_each(|run| all.append(&mut run.into_inner().expect("no task panicked")));
    all
}

/// Not generic: rayon's loop, compiled anew for each closure, would be most of this crate's build time.
fn for_each(count: usize, task: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(task);
}

#[cfg(test)]
mod tests {
    #[test]
    fn items_keep_their_order_on_any_number_of_threads() {
        for (threads, count) in [(1, 5), (3, 0), (3, 1), (3, 1000)] {
            let items = super::on_threads(threads, || super::map(count, |index| index));
            assert_eq!(items, Ok(Vec::from_iter(0..count)));
        }
    }
}
