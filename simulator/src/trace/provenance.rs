//! Finds the reads that a written value was computed from, by following its thread's flow of values backwards.
//! Reads that only chose an address or a branch are not among them.

use rustc_hash::FxHashSet;
use warpschool_api::{Deed, Provenance, Spot, Touch};

use super::record::{Access, Event, Trace, What, lane_of};
use super::region::UNSET;
use crate::exec::Area;
use crate::ir::{Carrier, FlowKind};
use crate::lanes::has_lane;

/// What the value is still known to depend on, at some point of the way back.
#[derive(Default)]
struct Needs {
    carriers: FxHashSet<(usize, Carrier)>,
    local_bytes: FxHashSet<u32>,
}

fn in_call(base: usize, carrier: Carrier) -> (usize, Carrier) {
    (if let Carrier::Passed(_) = carrier { 0 } else { base }, carrier)
}

impl Needs {
    fn add(&mut self, base: usize, carriers: &[Carrier]) {
        self.carriers.extend(carriers.iter().map(|&carrier| in_call(base, carrier)));
    }

    /// Whether any of these was needed.
    fn settle(&mut self, base: usize, carriers: &[Carrier]) -> bool {
        carriers.iter().filter(|&&carrier| self.carriers.remove(&in_call(base, carrier))).count() > 0
    }

    fn is_empty(&self) -> bool {
        self.carriers.is_empty() && self.local_bytes.is_empty()
    }
}

enum Source<'a> {
    Read(&'a Event, &'a Access),
    Exchange(Option<u32>),
}

impl Trace {
    /// Nothing for local memory.
    pub fn touch(&self, event: &Event, access: &Access, lane: usize) -> Option<Touch> {
        let (region, position) = (self.regions.get(access.area)?, access.positions[lane]);
        let value = match has_lane(access.unset, lane) {
            true => UNSET.to_owned(),
            false => self.regions.numbers(region, position, access.data_of(lane)),
        };
        let writer = match (access.deed, access.area) {
            (Deed::Read, Area::Shared(_)) => self.last_write(access.area, position, event.time),
            _ => access.writers.get(lane).copied().flatten(),
        };
        Some(Touch {
            deed: access.deed,
            element: region.element(position, access.bytes),
            value,
            line: access.line,
            writer,
        })
    }

    /// Nothing, unless the thread writes at just that time.
    pub fn provenance(&self, Spot { thread, time, .. }: Spot, author: String) -> Option<Provenance> {
        let lane = lane_of(thread);
        let mut way_back = self.split_at(time).0.iter().rev().filter(|event| event.includes(thread));
        let event = way_back.next().filter(|event| event.time == time)?;
        let write = self.touch(event, event.access()?, lane)?;
        let (mut needs, mut sources) = (Needs::default(), Vec::new());
        // The write begins its stretch, so the rest of that came later.
        way_back.find_map(|event| match &event.what {
            What::Stretch { flows, base } => Some(flows.first().inspect(|flow| needs.add(*base, &flow.from))),
            _ => None,
        });

        let mut last_access = None;
        for event in way_back {
            let What::Stretch { flows, base } = &event.what else {
                last_access = event.access().map(|access| (event, access)).or(last_access);
                continue;
            };
            if needs.is_empty() {
                break;
            }
            let touched = last_access.take();
            for flow in flows.iter().rev() {
                let is_needed = needs.settle(*base, &flow.to);
                match (flow.kind, touched) {
                    (FlowKind::Memory, Some((_, access))) if matches!(access.area, Area::Local(_)) => {
                        if is_needed {
                            needs.local_bytes.extend(access.range(lane));
                        } else if access.deed != Deed::Read
                            && access.range(lane).filter(|byte| needs.local_bytes.remove(byte)).count() > 0
                        {
                            needs.add(*base, &flow.from);
                        }
                    }
                    _ if !is_needed => {}
                    (FlowKind::Plain, _) => needs.add(*base, &flow.from),
                    (FlowKind::Memory, _) => {
                        sources.extend(touched.map(|(event, access)| Source::Read(event, access)))
                    }
                    (FlowKind::Exchange { line }, _) => sources.push(Source::Exchange(line)),
                }
            }
        }
        let told = |source: &Source| match *source {
            Source::Read(event, access) => self.touch(event, access, lane),
            Source::Exchange(line) => Some(Touch {
                deed: Deed::Exchange,
                element: String::new(),
                value: String::new(),
                line,
                writer: None,
            }),
        };
        Some(Provenance {
            write,
            author,
            sources: sources.iter().take(Provenance::LISTED).rev().filter_map(told).collect(),
            source_count: sources.len() as u32,
            is_partial: !needs.is_empty() && !self.is_from_start(),
        })
    }
}
