//! Splits an instruction's lanes into one request for each variable that they point into.

use super::{Executor, Stop};
use crate::code::Slot;
use crate::ir::Access;
use crate::lanes::{
    ALL_LANES, Active, Row, WARP_SIZE, bounds, first_lane, has_lane, lanes_in, lanes_where, row_from, union,
};
use crate::memory::address::{self, Window};
use crate::memory::{BufferId, SetBytes};
use crate::observe::Use;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Area {
    Global(BufferId),
    /// An array of the shared layout.
    Shared(usize),
    /// A local of some activation.
    Local(usize),
}

/// The memory that a pointer may reach.
#[derive(Debug, Clone, Copy)]
pub struct Extent {
    pub area: Area,
    pub address: u64,
    pub bytes: u32,
    /// Where it begins in its buffer, the block's shared memory or, for lane 0, the warp's local memory.
    pub start: u32,
    pub lane_stride: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Load,
    Store,
    Atomic,
}

/// Lanes of one instruction whose accesses are sound, and lie in one extent. It is aligned, and
/// filled in place: moving it would stall the vector loads that follow.
#[repr(C, align(32))]
pub struct Request {
    /// As [`Extent::start`] counts. Other lanes repeat the last one's, so that loops need no mask.
    pub offsets: Row,
    /// The least and the greatest of them, but in local memory.
    pub bounds: (u32, u32),
    pub extent: Extent,
    pub lanes: u32,
    pub bytes: u32,
    /// All lanes take part, each with the word after its neighbour's. Most accesses are such.
    pub is_word_run: bool,
}

impl Request {
    #[inline(always)]
    pub(super) fn empty(bytes: u32) -> Self {
        let extent = Extent { area: Area::Local(0), address: 0, bytes: 0, start: 0, lane_stride: 0 };
        Self { offsets: [0; WARP_SIZE], bounds: (0, 0), extent, lanes: 0, bytes, is_word_run: false }
    }

    /// From the offsets that these lanes would have if they were lane 0.
    pub(super) fn new(extent: Extent, lanes: u32, offsets: Row, bytes: u32) -> Self {
        let mut request =
            Self { offsets: [offsets[lanes.ilog2() as usize]; WARP_SIZE], ..Self::empty(bytes) };
        Active::new(lanes).blend(&mut request.offsets, &offsets);
        request.bounds = bounds(&request.offsets);
        request.complete(extent, lanes);
        request
    }

    #[inline(always)]
    fn complete(&mut self, extent: Extent, lanes: u32) {
        (self.extent, self.lanes) = (extent, lanes);
        let (low, high) = self.bounds;
        if extent.lane_stride != 0 {
            self.offsets = row_from(|lane| self.offsets[lane] + lane as u32 * extent.lane_stride);
        } else if self.bytes == 4 && lanes == ALL_LANES && high - low == 4 * (WARP_SIZE as u32 - 1) {
            self.is_word_run = union(|lane| self.offsets[lane] ^ (low + 4 * lane as u32)) == 0;
        }
    }

    /// How far into the extent a lane's access lies.
    pub fn position(&self, lane: usize) -> u32 {
        self.offsets[lane] - self.extent.start - lane as u32 * self.extent.lane_stride
    }
}

/// Where an instruction's lanes point.
pub struct Addresses {
    /// The low and the high words.
    pub slots: [Slot; 2],
    pub offset: i32,
    pub align: u32,
}

impl Addresses {
    #[inline(always)]
    pub fn of(access: &Access, operands: &[Slot]) -> Self {
        Self {
            slots: [operands[0], operands[1]],
            offset: access.offset,
            align: access.align.max(access.piece_bytes).into(),
        }
    }
}

impl Executor<'_, '_> {
    #[inline(always)]
    pub fn extent_in(&self, window: Window) -> Option<Extent> {
        let machine = &self.machine;
        match window {
            Window::Shared(index) => {
                let array = machine.shared.arrays.get(index)?;
                let address = address::shared(index, array.start);
                Some(Extent {
                    area: Area::Shared(index),
                    address,
                    bytes: array.bytes,
                    start: array.start,
                    lane_stride: 0,
                })
            }
            Window::Local(index) => {
                let (activation, local) = machine.activations.local(index)?;
                let (start, lane_stride) =
                    (activation.local_start + local.offset, activation.code.frame_bytes);
                let address = address::local(index, local.offset);
                Some(Extent { area: Area::Local(index), address, bytes: local.bytes, start, lane_stride })
            }
            _ => {
                let id = machine.memory.buffer_in(window)?;
                let buffer = &machine.memory[id];
                let bytes = if buffer.is_freed { 0 } else { buffer.size as u32 };
                Some(Extent { area: Area::Global(id), address: buffer.base, bytes, start: 0, lane_stride: 0 })
            }
        }
    }

    #[inline(always)]
    pub fn storage(&mut self, area: Area) -> (&mut [u8], &mut SetBytes) {
        match area {
            Area::Global(id) => {
                let buffer = &mut self.machine.memory[id];
                (&mut buffer.data, &mut buffer.set)
            }
            Area::Shared(_) => (&mut self.block.shared.data, &mut self.block.shared.set),
            Area::Local(_) => (&mut self.warp.local.data, &mut self.warp.local.set),
        }
    }

    /// Makes the usual request: all the lanes, pointing soundly into one variable.
    #[inline(always)]
    pub(super) fn sole_request(&mut self, addresses: &Addresses, request: &mut Request) -> bool {
        self.check_use(&addresses.slots, Use::Address);
        let (lo, hi) = (self.row(addresses.slots[0]), self.row(addresses.slots[1]));
        let last = self.path.lanes.ilog2() as usize % WARP_SIZE;
        let (last_lo, last_hi) = (lo[last].wrapping_add_signed(addresses.offset), hi[last]);
        let Some(extent) = self.extent_in(Window::of(u64::from(last_hi) << 32 | u64::from(last_lo))) else {
            return false;
        };

        let (first, active) = (extent.address as u32, &self.active.row);
        let shift = extent.start.wrapping_sub(first).wrapping_add_signed(addresses.offset);
        let own_or_last = |lane: usize| lo[lane] & active[lane] | lo[last] & !active[lane];
        request.offsets = row_from(|lane| own_or_last(lane).wrapping_add(shift));
        request.bounds = bounds(&request.offsets);
        let elsewhere = |lane: usize| (hi[lane] ^ (extent.address >> 32) as u32) & active[lane];
        // Offsets are aligned as their addresses are.
        let faults = union(|lane| elsewhere(lane) | request.offsets[lane] & (addresses.align - 1));
        let (low, high) = request.bounds;
        let fits = low >= extent.start
            && u64::from(high) + u64::from(request.bytes) <= u64::from(extent.start + extent.bytes);
        if faults != 0 || !fits {
            return false;
        }
        request.complete(extent, self.path.lanes);
        true
    }

    /// The requests of an instruction that has no sole one. Lanes whose accesses are faulty are
    /// reported, and are in none.
    #[cold]
    pub(super) fn split_requests(
        &mut self,
        addresses: &Addresses,
        bytes: u32,
        action: Action,
    ) -> Result<Vec<Request>, Stop> {
        let [lo, hi] = addresses.slots.map(|slot| *self.row(slot));
        let address_of = |lane: usize| {
            u64::from(hi[lane]) << 32 | u64::from(lo[lane].wrapping_add_signed(addresses.offset))
        };
        let (mut rest, mut requests) = (self.path.lanes, Vec::new());
        while rest != 0 {
            let leader = address_of(first_lane(rest));
            let window = Window::of(leader);
            let group = rest & lanes_where(|lane| Window::of(address_of(lane)) == window);
            rest &= !group;
            let Some(extent) = self.extent_in(window) else {
                self.report_no_target(leader, group, action)?;
                continue;
            };
            let position = |lane: usize| address_of(lane).wrapping_sub(extent.address);
            let room = u64::from((extent.bytes + 1).saturating_sub(bytes));
            let lanes = group
                & lanes_where(|lane| {
                    position(lane) < room && address_of(lane) % u64::from(addresses.align) == 0
                });
            if lanes != group {
                let faulty = group & !lanes;
                self.report_bad_access(extent, address_of(first_lane(faulty)), faulty, bytes, action)?;
            }
            if lanes != 0 {
                requests.push(Request::new(
                    extent,
                    lanes,
                    row_from(|lane| extent.start.wrapping_add(position(lane) as u32)),
                    bytes,
                ));
            }
        }
        Ok(requests)
    }

    #[inline(always)]
    pub(super) fn element(&mut self, stride: u32, signed: bool, operands: &[Slot], results: &[Slot]) {
        let row = |operand: usize| self.row(operands[operand]);
        let (base_lo, base_hi, index, length) = (row(0), row(1), row(2), row(3));
        let strays = self.path.lanes & lanes_where(|lane| index[lane] >= length[lane]);
        let (mut lo, mut hi) =
            (row_from(|lane| base_lo[lane].wrapping_add(index[lane].wrapping_mul(stride))), *base_hi);
        if strays != 0 {
            let lane = first_lane(strays);
            let shown = if signed { i64::from(index[lane] as i32) } else { index[lane].into() };
            let stray = self.stray_address(self.wide(operands, lane), shown, stride, length[lane], lane);
            // An element of what is already astray stays so, for the first reason.
            let is_new = |&lane: &usize| !matches!(Window::of(u64::from(hi[lane]) << 32), Window::Stray(_));
            for lane in lanes_in(strays).filter(is_new).collect::<Vec<_>>() {
                (lo[lane], hi[lane]) = (stray as u32, (stray >> 32) as u32);
            }
        }
        self.check_use(&operands[2..3], Use::Address);
        self.write(results[0], &lo);
        self.write(results[1], &hi);
    }

    pub(super) fn bytes_from(&mut self, operands: &[Slot], result: Slot) {
        let bytes_from = |address: u64| {
            let extent = self.extent_in(Window::of(address))?;
            u32::try_from((extent.address + u64::from(extent.bytes)).checked_sub(address)?).ok()
        };
        let leader = self.wide(operands, first_lane(self.path.lanes));
        let of_leader = bytes_from(leader);
        let row = row_from(|lane| {
            let address = self.wide(operands, lane);
            let is_own = has_lane(self.path.lanes, lane) && address != leader;
            if is_own { bytes_from(address) } else { of_leader }.unwrap_or(0)
        });
        self.write(result, &row);
    }

    /// What lies from an address to the end of its extent, as one lane sees it. No observer is told.
    pub(super) fn peek(&mut self, address: u64, lane: usize) -> Option<&[u8]> {
        let extent = self.extent_in(Window::of(address))?;
        let start = (extent.start + lane as u32 * extent.lane_stride) as usize;
        let position = usize::try_from(address.checked_sub(extent.address)?).ok()?;
        self.storage(extent.area).0[start..start + extent.bytes as usize].get(position..)
    }
}
