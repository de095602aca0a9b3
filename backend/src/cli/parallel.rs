use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

/// Works on `jobs` threads, or on one for each core. The results keep the items' order.
pub fn map<T: Send, R: Send>(
    items: Vec<T>,
    jobs: Option<NonZero<usize>>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let threads = jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get).min(items.len());
    let remaining = Mutex::new(items.into_iter().enumerate());
    let next = || remaining.lock().ok()?.next();
    let work = || std::iter::from_fn(next).map(|(place, item)| (place, work(item))).collect::<Vec<_>>();
    let mut results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("the work does not panic")).collect()
    });
    results.sort_by_key(|&(place, _)| place);
    results.into_iter().map(|(_, result)| result).collect()
}
