//! Loads, stores and atomics. An instruction's lanes are split into one request for each variable
//! that they point into, and the observers see each request once.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Executor, Stop};
use crate::alu;
use crate::code::Slot;
use crate::ir::{Access, Alu, Atomic, Opcode, Order, Type, Update};
use crate::lanes::{
    ALL_LANES, Active, Row, WARP_SIZE, first_lane, has_lane, lanes_in, lanes_where, row_from,
};
use crate::memory::address::{self, Window};
use crate::memory::{BufferId, SetBytes};
use crate::observe::{Touch, Use};

const RUN_BYTES: usize = 4 * WARP_SIZE;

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
    pub extent: Extent,
    pub lanes: u32,
    pub bytes: u32,
    /// All lanes take part, each with the word after its neighbour's. Most accesses are such.
    pub is_word_run: bool,
}

impl Request {
    #[inline(always)]
    fn empty(bytes: u32) -> Self {
        let extent = Extent { area: Area::Local(0), address: 0, bytes: 0, start: 0, lane_stride: 0 };
        Self { offsets: [0; WARP_SIZE], extent, lanes: 0, bytes, is_word_run: false }
    }

    /// How far into the extent a lane's access lies.
    pub fn position(&self, lane: usize) -> u32 {
        self.offsets[lane] - self.extent.start - lane as u32 * self.extent.lane_stride
    }
}

/// The addresses of an instruction, and the lanes that no request has taken yet.
#[repr(C, align(32))]
struct Addresses {
    lo: Row,
    hi: Row,
    rest: u32,
    align: u32,
    action: Action,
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

    #[inline(always)]
    fn addresses(&mut self, operands: &[Slot], offset: i32, align: u32, action: Action) -> Addresses {
        self.check_use(&operands[..2], Use::Address);
        let lo = self.row(operands[0]);
        let lo = row_from(|lane| lo[lane].wrapping_add_signed(offset));
        Addresses { lo, hi: *self.row(operands[1]), rest: self.path.lanes, align, action }
    }

    /// False if there is none. Lanes whose accesses are faulty are reported, and are in no request.
    #[inline(always)]
    fn next_request(&mut self, addresses: &mut Addresses, request: &mut Request) -> Result<bool, Stop> {
        let bytes = request.bytes;
        let &mut Addresses { ref lo, ref hi, ref mut rest, align, action } = addresses;
        let address_of = |lane: usize| u64::from(hi[lane]) << 32 | u64::from(lo[lane]);
        while *rest != 0 {
            let leader = first_lane(*rest);
            let window = Window::of(address_of(leader));
            let (shared_bits, leader_lo, leader_hi) = (window.low_word_mask(), lo[leader], hi[leader]);
            let group = *rest
                & lanes_where(|lane| (hi[lane] ^ leader_hi) | (lo[lane] ^ leader_lo) & shared_bits == 0);
            *rest &= !group;
            let Some(extent) = self.extent_in(window) else {
                self.report_no_target(address_of(leader), group, action)?;
                continue;
            };

            let first = extent.address as u32;
            let is_near = leader_hi == (extent.address >> 32) as u32;
            let room = if is_near { (extent.bytes + 1).saturating_sub(bytes) } else { 0 };
            let lanes = group
                & lanes_where(|lane| (lo[lane].wrapping_sub(first) < room) & (lo[lane] & (align - 1) == 0));
            if lanes != group {
                let faulty = group & !lanes;
                self.report_bad_access(extent, address_of(first_lane(faulty)), faulty, bytes, action)?;
            }
            if lanes != 0 {
                let shift = extent.start.wrapping_sub(first);
                let offsets = &mut request.offsets;
                *offsets = row_from(|lane| lo[lane].wrapping_add(shift));
                if extent.lane_stride != 0 {
                    *offsets = row_from(|lane| offsets[lane].wrapping_add(lane as u32 * extent.lane_stride));
                }
                if lanes != ALL_LANES {
                    let filler = [offsets[lanes.ilog2() as usize]; WARP_SIZE];
                    Active::new(!lanes).blend(offsets, &filler);
                }
                // The ends rule most others out.
                request.is_word_run = bytes == 4
                    && lanes == ALL_LANES
                    && offsets[WARP_SIZE - 1].wrapping_sub(offsets[0]) == 4 * (WARP_SIZE as u32 - 1)
                    && lanes_where(|lane| offsets[lane].wrapping_sub(4 * lane as u32) == offsets[0])
                        == ALL_LANES;
                (request.extent, request.lanes) = (extent, lanes);
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    pub(super) fn load(&mut self, access: &Access, operands: &[Slot], results: &[Slot]) -> Result<(), Stop> {
        let piece_bytes = u32::from(access.piece_bytes);
        let bytes = piece_bytes * results.len() as u32;
        let mut addresses = self.addresses(
            operands,
            access.offset,
            access.align.max(access.piece_bytes).into(),
            Action::Load,
        );
        let mut faulty = self.path.lanes;
        let mut request = Request::empty(bytes);
        while self.next_request(&mut addresses, &mut request)? {
            faulty &= !request.lanes;

            for (piece, &result) in results.iter().enumerate() {
                let skip = piece as u32 * piece_bytes;
                let (data, set) = self.storage(request.extent.area);
                let (values, may_be_unset) =
                    (gather(&data[skip as usize..], &request, access), !set.is_all_set());
                match request.lanes == self.active.mask {
                    true => self.write(result, &values),
                    false => self.warp.registers.write(
                        self.base + result as usize,
                        &values,
                        &Active::new(request.lanes),
                    ),
                }
                if may_be_unset && self.machine.checks.is_some() {
                    self.track_load(&request, skip, piece_bytes, result);
                }
                if access.order != Order::Plain && piece == 0 {
                    self.note_poll(&request, &values);
                }
            }
            let touch = if access.order == Order::Plain { Touch::Read } else { Touch::AtomicRead };
            self.check_races(&request, piece_bytes, touch, 0);
            if !access.constant {
                self.count_request(&request, Action::Load);
            }
        }
        if faulty != 0 {
            for &result in results {
                self.warp.registers.write(self.base + result as usize, &[0; WARP_SIZE], &Active::new(faulty));
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn store(&mut self, access: &Access, operands: &[Slot]) -> Result<(), Stop> {
        let (piece_bytes, values) = (u32::from(access.piece_bytes), &operands[2..]);
        let bytes = piece_bytes * values.len() as u32;
        let mut addresses = self.addresses(
            operands,
            access.offset,
            access.align.max(access.piece_bytes).into(),
            Action::Store,
        );
        let mut request = Request::empty(bytes);
        while self.next_request(&mut addresses, &mut request)? {
            self.prepare_write(&request);
            let mut unchanged = request.lanes;
            for (piece, &value) in values.iter().enumerate() {
                let (skip, row) = (piece as u32 * piece_bytes, *self.row(value));
                let (data, set) = self.storage(request.extent.area);
                unchanged &= match piece_bytes {
                    1 => scatter::<1>(data, set, &request, skip, &row),
                    2 => scatter::<2>(data, set, &request, skip, &row),
                    _ => scatter::<4>(data, set, &request, skip, &row),
                };
                if self.warp.registers.any_unset {
                    self.track_store(&request, skip, piece_bytes, value);
                }
            }
            self.note_changes(&request, request.lanes & !unchanged);
            let touch = match access.order {
                Order::Plain => Touch::Write,
                Order::Volatile if !self.is_volatile_store_a_signal(request.lanes) => Touch::Write,
                Order::Volatile | Order::Atomic => Touch::AtomicWrite,
            };
            self.check_races(&request, piece_bytes, touch, unchanged);
            self.count_request(&request, Action::Store);
        }
        Ok(())
    }

    pub(super) fn atomic(
        &mut self,
        atomic: &Atomic,
        operands: &[Slot],
        results: &[Slot],
    ) -> Result<(), Stop> {
        let bytes = atomic.ty.bytes();
        let mut addresses = self.addresses(operands, atomic.offset, bytes, Action::Atomic);
        self.check_use(&operands[2..], Use::Atomic);
        let mut olds = [0; WARP_SIZE];
        let mut request = Request::empty(bytes);
        while self.next_request(&mut addresses, &mut request)? {
            self.prepare_write(&request);
            if atomic.update != Update::Exchange && self.machine.checks.is_some() {
                self.check_atomic_target(&request);
            }
            // Global memory's own adder flushes subnormals.
            let flush = atomic.ty == Type::F32 && matches!(request.extent.area, Area::Global(_));
            let mut changed = 0;
            for lane in lanes_in(request.lanes) {
                let (b, c) = (self.wide(&operands[2..], lane), self.wide(&operands[4..], lane));
                let (data, set) = self.storage(request.extent.area);
                let (offset, update) = (request.offsets[lane], |old| updated(atomic, flush, old, b, c));
                let (old, new) = match bytes {
                    2 => exchange::<2>(data, offset, update),
                    4 => exchange::<4>(data, offset, update),
                    _ => exchange::<8>(data, offset, update),
                };
                (olds[lane], changed) = (old, changed | u32::from(new != old) << lane);
                if !set.is_all_set() {
                    set.set_piece(offset as usize, bytes as usize);
                }
            }
            self.note_changes(&request, changed);
            self.note_poll(&request, &olds.map(|old| old as u32));
            let touch = if atomic.update == Update::CompareExchange {
                Touch::CompareExchange
            } else {
                Touch::AtomicUpdate
            };
            self.check_races(&request, bytes.min(4), touch, request.lanes & !changed);
            self.count_request(&request, Action::Atomic);
        }
        self.write_wide(results, &olds);
        Ok(())
    }

    #[inline(always)]
    fn prepare_write(&mut self, request: &Request) {
        if let Area::Global(id) = request.extent.area {
            self.machine.memory.prepare_write(id, &request.offsets, request.bytes);
        }
    }

    #[inline(always)]
    fn note_changes(&mut self, request: &Request, changed: u32) {
        self.machine.changes += u64::from(changed != 0 && !matches!(request.extent.area, Area::Local(_)));
    }

    fn note_poll(&mut self, request: &Request, values: &Row) {
        let seen = (self.path.step, request.extent.area, request.lanes, &request.offsets, values);
        self.warp.polls.note(FxBuildHasher.hash_one(seen));
    }

    #[inline(always)]
    pub(super) fn element(&mut self, stride: u32, signed: bool, operands: &[Slot], results: &[Slot]) {
        let [base_lo, base_hi, index, length] = [0, 1, 2, 3].map(|operand| self.row(operands[operand]));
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

#[inline(always)]
fn piece<const N: usize>(data: &[u8], offset: u32) -> [u8; N] {
    let offset = offset as usize;
    data[offset..offset + N].try_into().expect("the range has N bytes")
}

#[inline(always)]
fn gather(data: &[u8], Request { offsets, is_word_run, .. }: &Request, access: &Access) -> Row {
    match (access.piece_bytes, access.signed) {
        (4, _) if *is_word_run => {
            let run = piece::<RUN_BYTES>(data, offsets[0]);
            row_from(|lane| u32::from_le_bytes(piece(&run, 4 * lane as u32)))
        }
        (1, false) => row_from(|lane| u8::from_le_bytes(piece(data, offsets[lane])).into()),
        (1, true) => row_from(|lane| i8::from_le_bytes(piece(data, offsets[lane])) as u32),
        (2, false) => row_from(|lane| u16::from_le_bytes(piece(data, offsets[lane])).into()),
        (2, true) => row_from(|lane| i16::from_le_bytes(piece(data, offsets[lane])) as u32),
        _ => {
            // Clamping, which changes no offset, lets one bounds check serve all lanes.
            let words = data.as_chunks().0;
            let last = words.len().checked_sub(1).expect("the request lies in the memory");
            row_from(|lane| u32::from_le_bytes(words[(offsets[lane] as usize / 4).min(last)]))
        }
    }
}

/// Gives the lanes that wrote what was there already.
#[inline(always)]
fn scatter<const N: usize>(
    data: &mut [u8],
    set: &mut SetBytes,
    request: &Request,
    skip: u32,
    values: &Row,
) -> u32 {
    if N == 4 && request.is_word_run {
        let run = request.offsets[0] as usize..request.offsets[0] as usize + RUN_BYTES;
        let old = piece::<RUN_BYTES>(data, request.offsets[0]);
        data[run.clone()]
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(values)
            .for_each(|(word, value)| *word = value.to_le_bytes());
        set.mark(run, true);
        return lanes_where(|lane| u32::from_le_bytes(piece(&old, 4 * lane as u32)) == values[lane]);
    }
    let mut unchanged = 0;
    for lane in lanes_in(request.lanes) {
        let (offset, new) = (request.offsets[lane] + skip, piece::<N>(&values[lane].to_le_bytes(), 0));
        unchanged |= u32::from(piece::<N>(data, offset) == new) << lane;
        data[offset as usize..offset as usize + N].copy_from_slice(&new);
        if !set.is_all_set() {
            set.set_piece(offset as usize, N);
        }
    }
    unchanged
}

/// Gives what memory held, and what it holds now.
#[inline(always)]
fn exchange<const N: usize>(data: &mut [u8], offset: u32, update: impl Fn(u64) -> u64) -> (u64, u64) {
    let (cell, mut old) = (&mut data[offset as usize..offset as usize + N], [0; 8]);
    old[..N].copy_from_slice(cell);
    let old = u64::from_le_bytes(old);
    let new = update(old) & u64::MAX >> (64 - 8 * N);
    cell.copy_from_slice(&new.to_le_bytes()[..N]);
    (old, new)
}

#[inline(always)]
fn updated(atomic: &Atomic, flush: bool, old: u64, b: u64, c: u64) -> u64 {
    let b = b & u64::MAX >> (64 - atomic.ty.bits());
    match atomic.update {
        Update::Combine(Opcode::Add) if !atomic.ty.is_float() => old.wrapping_add(b),
        Update::Combine(opcode) => alu::evaluate(Alu { flush, ..Alu::new(opcode, atomic.ty) }, old, b, 0),
        Update::Exchange => b,
        Update::CompareExchange if old == b => c,
        Update::CompareExchange => old,
        Update::Increment if old >= b => 0,
        Update::Increment => old + 1,
        Update::Decrement if old == 0 || old > b => b,
        Update::Decrement => old - 1,
    }
}
