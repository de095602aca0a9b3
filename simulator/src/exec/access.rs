//! Loads, stores and atomics. The observers see each request once.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::request::Addresses;
use super::{Action, Area, Executor, Request, Stop};
use crate::alu;
use crate::code::Slot;
use crate::ir::{Access, Alu, Atomic, Opcode, Order, Type, Update};
use crate::lanes::{Active, Row, WARP_SIZE, lanes_in, lanes_where, pick, row_from};
use crate::memory::SetBytes;
use crate::observe::{Touch, Use};

const RUN_BYTES: usize = 4 * WARP_SIZE;

impl Executor<'_, '_> {
    #[inline(always)]
    pub(super) fn load(&mut self, access: &Access, operands: &[Slot], results: &[Slot]) -> Result<(), Stop> {
        let addresses = Addresses::of(access, operands);
        let mut request = Request::empty(u32::from(access.piece_bytes) * results.len() as u32);
        if !self.sole_request(&addresses, &mut request) {
            return self.load_split(access, &addresses, request.bytes, results);
        }
        self.load_request(access, &request, results);
        Ok(())
    }

    #[cold]
    fn load_split(
        &mut self,
        access: &Access,
        addresses: &Addresses,
        bytes: u32,
        results: &[Slot],
    ) -> Result<(), Stop> {
        let requests = self.split_requests(addresses, bytes, Action::Load)?;
        // Which is what the faulty lanes keep.
        results.iter().for_each(|&result| self.write(result, &[0; WARP_SIZE]));
        for request in &requests {
            let all = std::mem::replace(&mut self.active, Active::new(request.lanes));
            self.load_request(access, request, results);
            self.active = all;
        }
        Ok(())
    }

    #[inline(always)]
    fn load_request(&mut self, access: &Access, request: &Request, results: &[Slot]) {
        let piece_bytes = u32::from(access.piece_bytes);
        for (piece, &result) in results.iter().enumerate() {
            let skip = piece as u32 * piece_bytes;
            let (data, set) = self.storage(request.extent.area);
            let (values, may_be_unset) = (gather(&data[skip as usize..], request, access), !set.is_all_set());
            self.write(result, &values);
            if may_be_unset && self.machine.checks.is_some() {
                self.track_load(request, skip, piece_bytes, result);
            }
        }
        if access.order != Order::Plain {
            self.note_poll(request, results);
        }
        let touch = if access.order == Order::Plain { Touch::Read } else { Touch::AtomicRead };
        self.check_races(request, piece_bytes, touch, 0);
        if !access.constant {
            self.count_request(request, Action::Load);
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, access: &Access, operands: &[Slot]) -> Result<(), Stop> {
        let (addresses, values) = (Addresses::of(access, operands), &operands[2..]);
        let mut request = Request::empty(u32::from(access.piece_bytes) * values.len() as u32);
        if !self.sole_request(&addresses, &mut request) {
            return self.store_split(access, &addresses, request.bytes, values);
        }
        self.store_request(access, &request, values);
        Ok(())
    }

    #[cold]
    fn store_split(
        &mut self,
        access: &Access,
        addresses: &Addresses,
        bytes: u32,
        values: &[Slot],
    ) -> Result<(), Stop> {
        let requests = self.split_requests(addresses, bytes, Action::Store)?;
        requests.iter().for_each(|request| self.store_request(access, request, values));
        Ok(())
    }

    #[inline(always)]
    fn store_request(&mut self, access: &Access, request: &Request, values: &[Slot]) {
        self.prepare_write(request);
        let (piece_bytes, mut unchanged) = (u32::from(access.piece_bytes), request.lanes);
        for (piece, &value) in values.iter().enumerate() {
            let (skip, row) = (piece as u32 * piece_bytes, *self.row(value));
            let (data, set) = self.storage(request.extent.area);
            unchanged &= match piece_bytes {
                4 if request.is_word_run => store_run(data, set, request.offsets[0], &row),
                1 => scatter::<1>(data, set, request, skip, &row),
                2 => scatter::<2>(data, set, request, skip, &row),
                _ => scatter::<4>(data, set, request, skip, &row),
            };
            if self.warp.registers.any_unset {
                self.track_store(request, skip, piece_bytes, value);
            }
        }
        self.note_changes(request, request.lanes & !unchanged);
        let touch = match access.order {
            Order::Plain => Touch::Write,
            Order::Volatile if !self.is_volatile_store_a_signal(request.lanes) => Touch::Write,
            Order::Volatile | Order::Atomic => Touch::AtomicWrite,
        };
        self.check_races(request, piece_bytes, touch, unchanged);
        self.count_request(request, Action::Store);
    }

    #[inline(always)]
    pub(super) fn atomic(
        &mut self,
        atomic: &Atomic,
        operands: &[Slot],
        results: &[Slot],
    ) -> Result<(), Stop> {
        let bytes = atomic.ty.bytes();
        let addresses = Addresses { slots: [operands[0], operands[1]], offset: atomic.offset, align: bytes };
        self.check_use(&operands[2..], Use::Atomic);
        let values =
            [*self.row(operands[2]), *self.row(operands[3]), *self.row(operands[4]), *self.row(operands[5])];
        let (mut request, split) = (Request::empty(bytes), &mut Vec::new());
        let requests = if self.sole_request(&addresses, &mut request) {
            std::slice::from_ref(&request)
        } else {
            *split = self.split_requests(&addresses, bytes, Action::Atomic)?;
            split
        };
        let is_word_sum = atomic.update == Update::Combine(Opcode::Add) && !atomic.ty.is_float();
        let (mut olds, mut any_changed) = ([0; WARP_SIZE], false);
        for request in requests {
            self.prepare_write(request);
            if atomic.update != Update::Exchange && self.machine.checks.is_some() {
                self.check_atomic_target(request);
            }
            let (data, set) = self.storage(request.extent.area);
            let changed = match bytes {
                2 => update_each::<2>(data, set, request, atomic, &values, &mut olds),
                4 if is_word_sum && set.is_all_set() => add_each(data, request, &values[0], &mut olds),
                4 => update_each::<4>(data, set, request, atomic, &values, &mut olds),
                _ => update_each::<8>(data, set, request, atomic, &values, &mut olds),
            };
            any_changed |= changed != 0;
            self.note_changes(request, changed);
            let touch = if atomic.update == Update::CompareExchange {
                Touch::CompareExchange
            } else {
                Touch::AtomicUpdate
            };
            self.check_races(request, bytes.min(4), touch, request.lanes & !changed);
            self.count_request(request, Action::Atomic);
        }
        self.write_wide(results, &olds);
        if let (false, Some(request)) = (any_changed, requests.first()) {
            self.note_poll(request, results);
        }
        Ok(())
    }

    #[inline(always)]
    fn prepare_write(&mut self, request: &Request) {
        if let Area::Global(id) = request.extent.area {
            self.machine.memory.prepare_write(id, &request.offsets, request.bounds, request.bytes);
        }
    }

    #[inline(always)]
    fn note_changes(&mut self, request: &Request, changed: u32) {
        self.machine.changes += u64::from(changed != 0 && !matches!(request.extent.area, Area::Local(_)));
    }

    #[inline(never)]
    fn note_poll(&mut self, request: &Request, results: &[Slot]) {
        let values = row_from(|lane| self.row(results[0])[lane] & self.active.row[lane]);
        let seen = (self.path.step, request.extent.area, request.lanes, &request.offsets, values);
        self.warp.polls.note(FxBuildHasher.hash_one(seen));
    }
}

#[inline(always)]
fn piece<const N: usize>(data: &[u8], offset: u32) -> [u8; N] {
    let offset = offset as usize;
    data[offset..offset + N].try_into().expect("the range has N bytes")
}

#[inline(always)]
fn load_run(data: &[u8], offset: u32) -> Row {
    let run = piece::<RUN_BYTES>(data, offset);
    row_from(|lane| u32::from_le_bytes(piece(&run, 4 * lane as u32)))
}

#[inline(always)]
fn gather(data: &[u8], request: &Request, access: &Access) -> Row {
    let Request { offsets, bounds: (low, high), is_word_run, extent, .. } = request;
    if access.piece_bytes != 4 {
        return gather_narrow(data, offsets, access);
    } else if *is_word_run {
        return load_run(data, offsets[0]);
    }
    // Lanes that read a row or a column of a tile lie within one run's reach.
    if extent.lane_stride == 0 && high - low < RUN_BYTES as u32 && data.len() >= RUN_BYTES {
        let start = (*low).min((data.len() - RUN_BYTES) as u32 & !3);
        return pick(&load_run(data, start), &row_from(|lane| offsets[lane].wrapping_sub(start) / 4));
    }
    let mut values = [0; WARP_SIZE];
    gather_spread(data, offsets, &mut values);
    values
}

#[inline(never)]
fn gather_spread(data: &[u8], offsets: &Row, values: &mut Row) {
    let words = data.as_chunks().0;
    for (value, offset) in values.iter_mut().zip(offsets) {
        *value = u32::from_le_bytes(words[*offset as usize / 4]);
    }
}

#[inline(never)]
fn gather_narrow(data: &[u8], offsets: &Row, access: &Access) -> Row {
    match (access.piece_bytes, access.signed) {
        (1, false) => row_from(|lane| u8::from_le_bytes(piece(data, offsets[lane])).into()),
        (1, true) => row_from(|lane| i8::from_le_bytes(piece(data, offsets[lane])) as u32),
        (_, false) => row_from(|lane| u16::from_le_bytes(piece(data, offsets[lane])).into()),
        (_, true) => row_from(|lane| i16::from_le_bytes(piece(data, offsets[lane])) as u32),
    }
}

/// Like [`scatter`], for a run of words.
#[inline(always)]
fn store_run(data: &mut [u8], set: &mut SetBytes, offset: u32, values: &Row) -> u32 {
    let (run, old) = (offset as usize..offset as usize + RUN_BYTES, load_run(data, offset));
    let words = data[run.clone()].as_chunks_mut().0;
    words.iter_mut().zip(values).for_each(|(word, value)| *word = value.to_le_bytes());
    set.mark(run, true);
    lanes_where(|lane| old[lane] == values[lane])
}

/// Gives the lanes that wrote what was there already.
#[inline(never)]
fn scatter<const N: usize>(
    data: &mut [u8],
    set: &mut SetBytes,
    request: &Request,
    skip: u32,
    values: &Row,
) -> u32 {
    let mut unchanged = 0;
    for lane in lanes_in(request.lanes) {
        let (offset, new) = (request.offsets[lane] + skip, piece::<N>(&values[lane].to_le_bytes(), 0));
        unchanged |= u32::from(piece::<N>(data, offset) == new) << lane;
        put(data, set, offset, new);
    }
    unchanged
}

#[inline(always)]
fn put<const N: usize>(data: &mut [u8], set: &mut SetBytes, offset: u32, bytes: [u8; N]) {
    data[offset as usize..offset as usize + N].copy_from_slice(&bytes);
    if !set.is_all_set() {
        set.set_piece(offset as usize, N);
    }
}

/// Like [`update_each`], for the commonest atomic.
#[inline(never)]
fn add_each(data: &mut [u8], request: &Request, amounts: &Row, olds: &mut [u64; WARP_SIZE]) -> u32 {
    let words = data.as_chunks_mut().0;
    for lane in lanes_in(request.lanes) {
        let word = &mut words[request.offsets[lane] as usize / 4];
        let old = u32::from_le_bytes(*word);
        (olds[lane], *word) = (old.into(), old.wrapping_add(amounts[lane]).to_le_bytes());
    }
    request.lanes & lanes_where(|lane| amounts[lane] != 0)
}

/// Applies an atomic lane by lane, and gives the lanes that changed memory.
#[inline(never)]
fn update_each<const N: usize>(
    data: &mut [u8],
    set: &mut SetBytes,
    request: &Request,
    atomic: &Atomic,
    values: &[Row; 4],
    olds: &mut [u64; WARP_SIZE],
) -> u32 {
    // Global memory's own adder flushes subnormals.
    let flush = atomic.ty == Type::F32 && matches!(request.extent.area, Area::Global(_));
    let (mask, mut changed) = (u64::MAX >> (64 - 8 * N), 0);
    for lane in lanes_in(request.lanes) {
        let value =
            |low: usize| (u64::from(values[low + 1][lane]) << 32 | u64::from(values[low][lane])) & mask;
        let (b, c) = (value(0), value(2));
        let mut old = [0; 8];
        old[..N].copy_from_slice(&piece::<N>(data, request.offsets[lane]));
        olds[lane] = u64::from_le_bytes(old);
        let new = updated(atomic, flush, olds[lane], b, c) & mask;
        changed |= u32::from(new != olds[lane]) << lane;
        put(data, set, request.offsets[lane], piece::<N>(&new.to_le_bytes(), 0));
    }
    changed
}

#[inline(always)]
fn updated(atomic: &Atomic, flush: bool, old: u64, b: u64, c: u64) -> u64 {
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
