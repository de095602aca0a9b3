//! What one warp's access costs the memory system: sectors of global memory, with no cache, and
//! wavefronts over 32 four-byte banks of shared memory.

use warpschool_api::Counters;

use crate::exec::Request;
use crate::lanes::{Row, WARP_SIZE, lanes_in, lanes_where, pick, row_from, union};

const SECTOR_BYTES: u32 = Counters::SECTOR_BYTES as u32;
const BANKS: u32 = 32;

fn count_distinct(values: &mut [u32]) -> u64 {
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).count() as u64
}

/// How many different values `offset >> shift` takes.
#[inline(always)]
pub fn distinct_units(request: &Request, shift: u32) -> u64 {
    let (low, high) = (request.bounds.0 >> shift, request.bounds.1 >> shift);
    let units = row_from(|lane| (request.offsets[lane] >> shift) - low);
    let among_32 =
        |first: u32| union(|lane| 1u32.unbounded_shl(units[lane].wrapping_sub(first))).count_ones();
    if high - low < 32 {
        return among_32(0).into();
    } else if high - low < 64 {
        return (among_32(0) + among_32(32)).into();
    }
    let before = pick(&units, &row_from(|lane| lane.saturating_sub(1) as u32));
    if lanes_where(|lane| units[lane] < before[lane]) == 0 {
        return 1 + u64::from(lanes_where(|lane| units[lane] != before[lane]).count_ones());
    }
    distinct_unsorted_units(units, high - low)
}

#[inline(never)]
fn distinct_unsorted_units(mut units: Row, greatest: u32) -> u64 {
    if greatest < u128::BITS {
        units.iter().fold(0, |seen: u128, &unit| seen | 1 << unit).count_ones().into()
    } else {
        count_distinct(&mut units)
    }
}

#[inline(always)]
pub fn sectors(request: &Request) -> u64 {
    let Request { offsets, bytes, is_word_run, .. } = request;
    if *is_word_run {
        return 4 + u64::from(offsets[0] % SECTOR_BYTES != 0);
    }
    if union(|lane| (offsets[lane] % SECTOR_BYTES + bytes - 1) / SECTOR_BYTES) == 0 {
        return distinct_units(request, SECTOR_BYTES.ilog2());
    }
    let mut sectors: Vec<u32> = offsets
        .iter()
        .flat_map(|offset| offset / SECTOR_BYTES..=(offset + bytes - 1) / SECTOR_BYTES)
        .collect();
    count_distinct(&mut sectors)
}

#[inline(always)]
pub fn bytes_used(request: &Request) -> u64 {
    let accesses =
        if request.is_word_run { WARP_SIZE as u64 } else { distinct_units(request, request.bytes.ilog2()) };
    accesses * u64::from(request.bytes)
}

/// Wavefronts beyond the ideal. Wide accesses are served in phases: half a warp at a time for 8
/// bytes, a quarter for 16.
#[inline(always)]
pub fn bank_conflicts(request: &Request) -> u64 {
    let shift = request.bytes.next_power_of_two().clamp(4, 16).ilog2();
    let lanes_per_phase = (BANKS * 4) >> shift;
    let is_within_one_row = (request.bounds.1 >> shift) - (request.bounds.0 >> shift) < lanes_per_phase;
    if is_within_one_row { 0 } else { spread_bank_conflicts(request, shift, lanes_per_phase) }
}

#[inline(never)]
fn spread_bank_conflicts(request: &Request, shift: u32, lanes_per_phase: u32) -> u64 {
    let units = row_from(|lane| request.offsets[lane] >> shift);
    let phases = (0..WARP_SIZE as u32).step_by(lanes_per_phase as usize);
    let lanes_of = |first: u32| request.lanes & u32::MAX >> (BANKS - lanes_per_phase) << first;
    phases.map(|first| extra_wavefronts(&units, lanes_of(first), lanes_per_phase)).sum()
}

fn extra_wavefronts(units: &Row, lanes: u32, banks: u32) -> u64 {
    let bank_of = |unit: u32| (unit & (banks - 1)) as usize % WARP_SIZE;
    let mut held = [0; WARP_SIZE];
    lanes_in(lanes).for_each(|lane| held[bank_of(units[lane])] = units[lane]);
    if lanes_in(lanes).all(|lane| held[bank_of(units[lane])] == units[lane]) {
        return 0;
    }
    let mut wanted: Vec<u32> = lanes_in(lanes).map(|lane| units[lane]).collect();
    wanted.sort_unstable();
    wanted.dedup();
    let mut queues = [0; WARP_SIZE];
    wanted.into_iter().for_each(|unit| queues[bank_of(unit)] += 1);
    queues.into_iter().max().unwrap_or(1) - 1
}
