//! Which accesses come before which. Only the language's own rules order them, never the order in
//! which the simulator happened to run them, and never the lockstep of a warp.

use std::rc::Rc;

use super::handover::{Address, Channels, Knowledge, Release};
use super::history::{Concurrent, History};
use super::shadow::{Record, Shadow, Touch};
use super::visit::DeferredReads;
use crate::ir::{Barrier, Scope};
use crate::lanes::{Row, WARP_SIZE, lanes_in, row_from};

/// The state of the race check for one grid.
pub struct Detector<'a> {
    pub(super) history: &'a mut History,
    pub(super) grid: GridOrder<'a>,
}

pub struct GridOrder<'a> {
    pub concurrent: &'a Concurrent,
    start: u32,
    /// When each block began or went on running.
    turns: Vec<(u32, u64)>,
    channels: Channels,
}

/// The state of the race check for one block.
#[derive(Default)]
pub struct BlockOrder {
    pub(super) shadow: Shadow,
    /// By shared array.
    pub(super) deferred: Vec<DeferredReads>,
    pub(super) times: BlockTimes,
}

#[derive(Default)]
pub struct BlockTimes {
    pub number: u64,
    resumed: u32,
    /// The last barriers that ordered each memory.
    shared_barrier: u32,
    global_barrier: u32,
    last_lane_sync: u32,
    warps: Vec<WarpTimes>,
    /// By thread. Empty until the block has to do with a fence.
    knowledge: Vec<Knowledge>,
    is_knowledge_pooled: bool,
}

#[derive(Default)]
struct WarpTimes {
    /// The last `__syncwarp` of all its lanes.
    all: u32,
    /// For each lane, the time up to which it is ordered after each other lane by partial ones.
    pairs: Option<Box<[Row; WARP_SIZE]>>,
}

/// Who made an earlier access.
pub enum Author<'a> {
    Block(u64),
    /// A kernel in a stream that is not ordered with this one.
    Kernel(&'a str),
    /// Work that ended before this grid began.
    Past,
}

impl<'a> Detector<'a> {
    pub fn new(history: &'a mut History, concurrent: &'a Concurrent) -> Self {
        let grid =
            GridOrder { concurrent, start: history.tick(), turns: Vec::new(), channels: Channels::default() };
        Self { history, grid }
    }

    /// The last block's records stay in the shadow, where their times make them harmless.
    pub fn start_block(
        &mut self,
        BlockOrder { times, deferred, .. }: &mut BlockOrder,
        number: u64,
        warps: usize,
        shared_arrays: usize,
    ) {
        deferred.resize_with(shared_arrays, DeferredReads::default);
        let now = self.history.tick();
        (times.number, times.shared_barrier, times.global_barrier) = (number, now, now);
        times.warps.resize_with(warps, WarpTimes::default);
        times.knowledge.clear();
    }

    pub fn resume_block(&mut self, BlockOrder { times, .. }: &mut BlockOrder) {
        times.resumed = self.history.tick();
        self.grid.turns.push((times.resumed, times.number));
    }

    pub fn barrier(&mut self, BlockOrder { times, .. }: &mut BlockOrder, barrier: Barrier) {
        let now = self.history.tick();
        if barrier.orders_shared {
            times.shared_barrier = now;
        }
        if barrier.orders_global {
            times.global_barrier = now;
        }
        if !std::mem::replace(&mut times.is_knowledge_pooled, true) && !times.knowledge.is_empty() {
            let pool = Knowledge::pooled(times.knowledge.iter());
            times.knowledge.fill(pool);
        }
    }

    pub fn sync_lanes(
        &mut self,
        BlockOrder { times, .. }: &mut BlockOrder,
        warp: usize,
        lanes: u32,
        is_whole_warp: bool,
    ) {
        let now = self.history.tick();
        times.last_lane_sync = now;
        if is_whole_warp {
            times.warps[warp].all = now;
        } else {
            let pairs = times.warps[warp].pairs.get_or_insert_default();
            let mut seen = lanes_in(lanes)
                .fold([0; WARP_SIZE], |seen, lane| row_from(|other| seen[other].max(pairs[lane][other])));
            lanes_in(lanes).for_each(|lane| seen[lane] = now);
            lanes_in(lanes).for_each(|lane| pairs[lane] = seen);
        }
        if let Some(knowledge) =
            times.knowledge.chunks_mut(WARP_SIZE).nth(warp).filter(|_| !times.is_knowledge_pooled)
        {
            let pool = Knowledge::pooled(lanes_in(lanes).map(|lane| &knowledge[lane]));
            lanes_in(lanes).for_each(|lane| knowledge[lane] = pool.clone());
        }
    }

    pub fn fence(
        &mut self,
        BlockOrder { times, .. }: &mut BlockOrder,
        first_thread: usize,
        lanes: u32,
        scope: Scope,
    ) {
        let (now, block, block_time) =
            (self.history.tick(), times.number, times.shared_barrier.min(times.global_barrier));
        for thread in lanes_in(lanes).map(|lane| (first_thread + lane) as u32) {
            let warp_mates = (first_thread..first_thread + WARP_SIZE).map(|mate| mate as u32);
            let synced = warp_mates
                .map(|mate| (mate, times.synced_time(thread, mate)))
                .filter(|&(_, time)| time > block_time);
            let thread_times = synced.chain([(thread, now)]).collect();
            let knowledge = times.knowledge_of(thread);
            let scope = knowledge
                .released
                .as_ref()
                .filter(|earlier| earlier.scope == Scope::Device)
                .map_or(scope, |earlier| earlier.scope);
            let acquired = Rc::clone(&knowledge.acquired);
            knowledge.released = Some(Rc::new(Release { block, scope, block_time, thread_times, acquired }));
        }
    }

    pub(super) fn has_handovers(&self, times: &BlockTimes) -> bool {
        !self.grid.channels.is_empty() || !times.knowledge.is_empty()
    }

    pub(super) fn hand_over(&mut self, times: &mut BlockTimes, thread: u32, address: Address, touch: Touch) {
        let knowledge = times.knowledge_of(thread);
        if touch != Touch::AtomicWrite {
            self.grid.channels.acquire(address, knowledge);
        }
        if let Some(release) = knowledge.released.as_ref().filter(|_| touch.writes()) {
            self.grid.channels.publish(address, self.history.now, release);
        }
    }
}

impl BlockTimes {
    fn knowledge_of(&mut self, thread: u32) -> &mut Knowledge {
        if self.knowledge.is_empty() {
            self.knowledge.resize(self.warps.len() * WARP_SIZE, Knowledge::default());
        }
        self.is_knowledge_pooled = false;
        &mut self.knowledge[thread as usize]
    }

    pub fn has_fenced(&self, thread: u32) -> bool {
        self.knowledge.get(thread as usize).is_some_and(|knowledge| knowledge.released.is_some())
    }

    /// Up to when `thread` is ordered after `mate` by `__syncwarp`.
    #[inline(always)]
    fn synced_time(&self, thread: u32, mate: u32) -> u32 {
        let (thread, mate) = (thread as usize, mate as usize);
        if thread / WARP_SIZE != mate / WARP_SIZE {
            return 0;
        }
        let warp = &self.warps[thread / WARP_SIZE];
        warp.all.max(warp.pairs.as_ref().map_or(0, |pairs| pairs[thread % WARP_SIZE][mate % WARP_SIZE]))
    }
}

/// The order as the running block sees it, for one memory.
pub struct View<'v> {
    grid: &'v GridOrder<'v>,
    block: &'v BlockTimes,
    /// All before this time is ordered before the present.
    pub floor: u32,
    /// All from this time on is the block's own.
    own_from: u32,
    barrier: u32,
    /// Whether `__syncwarp` may order more than the last barrier does.
    pub has_synced_lanes: bool,
}

impl<'v> View<'v> {
    #[inline(always)]
    pub fn new(grid: &'v GridOrder<'v>, block: &'v BlockTimes, is_shared: bool) -> Self {
        let earliest_unordered = grid.concurrent.kernels.first().map_or(grid.start, |(ran, _)| ran.start);
        let (floor, own_from, barrier) = match is_shared {
            true => (block.shared_barrier, 0, block.shared_barrier),
            false => (earliest_unordered, block.resumed, block.global_barrier),
        };
        Self { grid, block, floor, own_from, barrier, has_synced_lanes: block.last_lane_sync > barrier }
    }

    /// As [`Self::plainly_orders`] but for `__syncwarp`, and without branches.
    #[inline(always)]
    pub fn obviously_orders(&self, record: Record, thread: u32) -> bool {
        let time = record.time();
        (time < self.floor) | (time >= self.own_from) & ((record.thread() == thread) | (time < self.barrier))
    }

    /// Whether program order, barriers or `__syncwarp` put an access before a thread's next one.
    #[inline(always)]
    pub fn plainly_orders(&self, record: Record, thread: u32) -> bool {
        let time = record.time();
        time < self.floor || time >= self.own_from && self.orders_within_block(record, thread)
    }

    #[inline(always)]
    fn orders_within_block(&self, record: Record, thread: u32) -> bool {
        record.thread() == thread
            || record.time() < self.barrier
            || self.has_synced_lanes && record.time() < self.block.synced_time(thread, record.thread())
    }

    #[inline(always)]
    pub fn orders(&self, record: Record, thread: u32) -> bool {
        self.plainly_orders(record, thread) || self.orders_otherwise(record, thread)
    }

    #[inline(never)]
    fn orders_otherwise(&self, record: Record, thread: u32) -> bool {
        match self.author(record) {
            Author::Past => true,
            Author::Kernel(_) => false,
            Author::Block(block)
                if block == self.block.number && self.orders_within_block(record, thread) =>
            {
                true
            }
            Author::Block(block) => (self.block.knowledge.get(thread as usize)).is_some_and(|knowledge| {
                self.grid.channels.orders(&knowledge.acquired, self.block.number, block, record)
            }),
        }
    }

    pub fn author(&self, record: Record) -> Author<'v> {
        let (time, turns) = (record.time(), &self.grid.turns);
        if time >= self.own_from {
            return Author::Block(self.block.number);
        }
        match turns.partition_point(|turn| turn.0 <= time).checked_sub(1) {
            Some(turn) => Author::Block(turns[turn].1),
            None => self.grid.concurrent.kernel_at(time).map_or(Author::Past, Author::Kernel),
        }
    }
}
