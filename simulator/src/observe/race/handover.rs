//! Ordering by fence and atomic, as in a lock or a "last block" counter.
//!
//! A fence makes a [`Release`] of all that its thread is ordered after. The thread's later atomic
//! writes publish it on a channel, one for each address. An atomic read acquires what the channel
//! holds so far. Nothing is copied on the way: a question walks the channels.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::shadow::Record;
use crate::exec::Area;
use crate::ir::Scope;

/// A question that would visit more releases than this is answered "ordered".
const MAX_VISITS: usize = 4096;

/// For each channel, how many of its releases have been acquired.
type Acquired = FxHashMap<usize, usize>;

#[derive(Clone)]
pub struct Release {
    pub block: u64,
    pub scope: Scope,
    /// Covers all that the block did before this time,
    pub block_time: u32,
    /// and what these of its threads did before theirs.
    pub thread_times: FxHashMap<u32, u32>,
    pub acquired: Rc<Acquired>,
}

#[derive(Clone, Default)]
pub struct Knowledge {
    pub acquired: Rc<Acquired>,
    pub released: Option<Rc<Release>>,
}

/// An address, with the block if it is a shared one.
pub type Address = (Area, u32, u64);

#[derive(Default)]
pub struct Channels {
    indices: FxHashMap<Address, usize>,
    /// Each release with the time when it was published.
    published: Vec<Vec<(u32, Rc<Release>)>>,
}

impl Channels {
    pub fn is_empty(&self) -> bool {
        self.published.is_empty()
    }

    pub fn publish(&mut self, address: Address, now: u32, release: &Rc<Release>) {
        let index = *self.indices.entry(address).or_insert(self.published.len());
        self.published.resize_with(self.published.len().max(index + 1), Vec::new);
        let channel = &mut self.published[index];
        if !channel.last().is_some_and(|(_, last)| Rc::ptr_eq(last, release)) {
            channel.push((now, Rc::clone(release)));
        }
    }

    pub fn acquire(&self, address: Address, knowledge: &mut Knowledge) {
        let Some(&index) = self.indices.get(&address) else { return };
        let count = self.published[index].len();
        if knowledge.acquired.get(&index) != Some(&count) {
            Rc::make_mut(&mut knowledge.acquired).insert(index, count);
        }
    }

    /// Whether a thread of block `asker` that has acquired this is ordered after an access of `block`.
    pub fn orders(&self, acquired: &Acquired, asker: u64, block: u64, record: Record) -> bool {
        let mut pending: Vec<(usize, usize, u64)> =
            acquired.iter().map(|(&channel, &count)| (channel, count, asker)).collect();
        let (mut visited, mut visits) = (Acquired::default(), 0);
        while let Some((index, count, reader)) = pending.pop() {
            let channel = &self.published[index];
            // What was published before the access cannot cover it.
            let visited = visited
                .entry(index)
                .or_insert_with(|| channel.partition_point(|(time, _)| *time <= record.time()));
            for (_, release) in channel.get(*visited..count).unwrap_or_default() {
                visits += 1;
                if release.scope == Scope::Block && release.block != reader {
                    continue;
                }
                if release.covers(block, record) || visits > MAX_VISITS {
                    return true;
                }
                pending.extend(
                    release.acquired.iter().map(|(&channel, &count)| (channel, count, release.block)),
                );
            }
            *visited = count.max(*visited);
        }
        false
    }
}

impl Release {
    fn covers(&self, block: u64, record: Record) -> bool {
        let thread_time = self.thread_times.get(&record.thread()).copied().unwrap_or(0);
        self.block == block && record.time() < self.block_time.max(thread_time)
    }
}

fn join(into: &mut Rc<Acquired>, other: &Rc<Acquired>) {
    if into.is_empty() {
        *into = Rc::clone(other);
    } else if !Rc::ptr_eq(into, other) {
        for (&channel, &count) in other.iter() {
            if into.get(&channel).is_none_or(|&known| known < count) {
                Rc::make_mut(into).insert(channel, count);
            }
        }
    }
}

impl Knowledge {
    /// What threads all know once they have met. Any of them may then publish the others' fences.
    pub fn pooled<'k>(threads: impl Iterator<Item = &'k Self>) -> Self {
        let mut pool = Self::default();
        for thread in threads {
            join(&mut pool.acquired, &thread.acquired);
            match (&mut pool.released, &thread.released) {
                (Some(pooled), Some(own)) if !Rc::ptr_eq(pooled, own) => {
                    let pooled = Rc::make_mut(pooled);
                    pooled.scope = if own.scope == Scope::Device { own.scope } else { pooled.scope };
                    pooled.block_time = pooled.block_time.max(own.block_time);
                    join(&mut pooled.acquired, &own.acquired);
                    for (&thread, &time) in &own.thread_times {
                        let known = pooled.thread_times.entry(thread).or_default();
                        *known = time.max(*known);
                    }
                }
                (pooled @ None, own) => pooled.clone_from(own),
                _ => {}
            }
        }
        pool
    }
}
