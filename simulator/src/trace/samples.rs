//! Keeps the costliest request that each line makes of each array, in the pass that counts.

use std::collections::BTreeMap;

use warpschool_api::{Counters, Deed, LaneAccess, WarpAccess};

use super::recorder::deed;
use super::region::{Region, Regions};
use crate::exec::{Action, Area, Executor, Machine, Request};
use crate::lanes::{WARP_SIZE, lanes_in};
use crate::observe::transactions;

#[derive(Default)]
pub struct Sampler {
    /// As the check pass knows them. An optimised build has no layouts.
    shared: Vec<Region>,
    samples: BTreeMap<(u32, Deed, String), WarpAccess>,
}

/// Waste counts first, and then how many lanes take part.
fn rank(cost: u32, ideal: u32, lanes: usize) -> (u32, usize) {
    (cost - ideal, lanes)
}

impl Sampler {
    pub fn begin_launch(&mut self, machine: &Machine) {
        let regions = Regions::of_launch(machine);
        self.shared = (0..).map_while(|index| regions.get(Area::Shared(index)).cloned()).collect();
    }

    pub fn request(&mut self, executor: &Executor, request: &Request, action: Action) {
        let (machine, Some(place)) = (&*executor.machine, executor.place()) else { return };
        let (region, cost, ideal) = match request.extent.area {
            Area::Global(id) if !machine.memory[id].is_constant => {
                let ideal = transactions::bytes_used(request).div_ceil(Counters::SECTOR_BYTES);
                (Region::of_buffer(&machine.memory[id]), transactions::sectors(request) as u32, ideal as u32)
            }
            Area::Shared(index) => {
                let array = &machine.shared.arrays[index];
                // clang calls an array `kernel_$_tile`.
                let name = array.name.rsplit("_$_").next().unwrap_or_default();
                let known = self.shared.iter().find(|region| region.name == name).cloned();
                let region = known.unwrap_or_else(|| Region::new(name, None, 0, array.bytes));
                let lanes_per_phase = WARP_SIZE * 4 / request.bytes.clamp(4, 16) as usize;
                let phases =
                    lanes_in(request.lanes).fold(0u32, |phases, lane| phases | 1 << (lane / lanes_per_phase));
                let ideal = phases.count_ones();
                (region, ideal + transactions::bank_conflicts(request) as u32, ideal)
            }
            _ => return,
        };
        let key = (place.line, deed(action), region.name.clone());
        let mut requests = 1;
        if let Some(known) = self.samples.get_mut(&key) {
            known.requests += 1;
            requests = known.requests;
            let lanes = request.lanes.count_ones() as usize;
            if rank(cost, ideal, lanes) <= rank(known.cost, known.ideal, known.lanes.len()) {
                return;
            }
        }
        let lane = |lane: usize| LaneAccess {
            lane: lane as u32,
            offset: request.offsets[lane],
            element: region.element(request.position(lane), request.bytes),
        };
        let sample = WarpAccess {
            line: place.line,
            array: region.name.clone(),
            is_shared: matches!(request.extent.area, Area::Shared(_)),
            deed: key.1,
            warp: format!("warp {} of {}", executor.warp.index, machine.name_block(executor.block.number)),
            requests,
            bytes: request.bytes,
            cost,
            ideal,
            lanes: lanes_in(request.lanes).map(lane).collect(),
        };
        self.samples.insert(key, sample);
    }

    pub fn into_accesses(self) -> Vec<WarpAccess> {
        self.samples.into_values().collect()
    }
}
