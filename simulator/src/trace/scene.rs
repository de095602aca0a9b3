//! Tells one moment of a trace as the page shows it.

use std::sync::Arc;

use warpschool_api::{
    Activity, ArrayId, ArrayView, Cell, Deed, Look, Move, Scene, Spot, Standing, VariableView,
};

use super::inspector::Survey;
use super::moves::Arrival;
use super::record::{Access, Event, Trace, WarpState, WordKey, lane_of, warp_of};
use super::region::{Region, Regions, UNSET};
use crate::exec::{Area, Geometry};
use crate::ir::{Named, Part, Shape};
use crate::lanes::{WARP_SIZE, has_lane};
use crate::observe::{capitalised, name_thread};

const PAGE_CELLS: u32 = 512;
/// Longer rows wrap, as flat arrays do.
const MAX_COLUMNS: u32 = 66;
const FLAT_COLUMNS: u32 = 16;
const MAX_TOUCHES: usize = 12;
const MAX_VARIABLE_ROWS: usize = 96;

pub fn draw(cases: &[String], survey: &Survey, trace: &Trace, arrival: Arrival, look: &Look) -> Scene {
    let spot = Spot { time: arrival.spot.time.min(trace.duration), ..arrival.spot };
    let (launched, geometry) = (&survey.watcher.launches[spot.launch as usize], trace.geometry);
    let (state, lane) = (trace.state_at(spot.time), lane_of(spot.thread));
    let (warp, lane_count) = (&state.warps[warp_of(spot.thread)], lanes_of(geometry, warp_of(spot.thread)));
    let author = name_thread(launched.language, &geometry, Some(spot.block.into()), spot.thread);
    let standing = warp.standing(lane);
    let accesses =
        if standing.activity == Activity::Active { accesses_on_line(trace, spot) } else { Vec::new() };

    let most_awake = |(index, warp): (usize, &WarpState)| {
        (0..lanes_of(geometry, index)).map(|lane| warp.standing(lane)).min_by_key(|each| each.activity)
    };
    let shared = state.shared.iter().enumerate().filter_map(|(index, bytes)| {
        let (area, id) = (Area::Shared(index), ArrayId::Shared(index as u32));
        let region = trace.regions.get(area)?;
        let touched = accesses.iter().filter(|(_, access)| access.area == area);
        let deeds: Vec<_> = touched.map(|(_, access)| (access.range(lane), access.deed)).collect();
        let array = Array { id, region, columns: row_length(region), byte: &|at| bytes[at], deeds: &deeds };
        Some(array.page(&trace.regions, look))
    });
    Scene {
        cases: cases.to_vec(),
        case: cases[arrival.case].clone(),
        launch_count: survey.watcher.launches.len() as u32,
        kernel: launched.kernel.clone(),
        grid: geometry.grid,
        block: geometry.block,
        spot,
        duration: trace.duration,
        window: (!trace.is_from_start() || !trace.is_to_end())
            .then(|| [trace.window.start, trace.duration.min(trace.window.end - 1)]),
        status: format!("{} {}.", capitalised(&author), doing(standing)),
        note: arrival.note,
        lanes: (0..lane_count).map(|lane| warp.standing(lane)).collect(),
        warps: state.warps.iter().enumerate().filter_map(most_awake).collect(),
        variables: variables(&trace.regions, warp, lane, lane_count),
        touches: (accesses.iter().take(MAX_TOUCHES))
            .filter_map(|(event, access)| trace.touch(event, access, lane))
            .collect(),
        shared: shared.collect(),
        buffers: survey.end.buffers.iter().map(|buffer| buffer.name.clone()).collect(),
        buffer: look.buffer.as_ref().and_then(|name| buffer(survey, trace, name, look)),
        provenance: arrival.is_write.then(|| trace.provenance(spot, author)).flatten(),
    }
}

fn lanes_of(geometry: Geometry, warp: usize) -> usize {
    (geometry.threads() as usize - warp * WARP_SIZE).min(WARP_SIZE)
}

fn doing(Standing { activity, line }: Standing) -> String {
    let on_line = line.map(|line| format!(" on line {line}")).unwrap_or_default();
    match activity {
        Activity::Active => format!("is{on_line}"),
        Activity::Waiting => format!("waits{on_line} while others run"),
        Activity::AtBarrier => format!("waits at the barrier{on_line}"),
        Activity::NotStarted => "has not started".into(),
        Activity::Finished => "has finished".into(),
    }
}

/// Those between the thread's last stop and its next.
fn accesses_on_line(trace: &Trace, Spot { thread, time, .. }: Spot) -> Vec<(&Event, &Access)> {
    let is_stop = |event: &Event| event.includes(thread) && event.stop_line().is_some();
    let start = trace.split_at(time).0.iter().rposition(is_stop).map_or(0, |index| index + 1);
    (trace.events[start..].iter().take_while(|event| !is_stop(event)))
        .filter(|event| event.includes(thread))
        .filter_map(|event| Some((event, event.access()?)))
        .filter(|(_, access)| !matches!(access.area, Area::Local(_)))
        .collect()
}

/// Those in the scope of one lane, for all the lanes. The last declared come first.
fn variables(regions: &Regions, warp: &WarpState, lane: usize, lane_count: usize) -> Vec<VariableView> {
    let Some(scope) = warp.scope(lane) else { return Vec::new() };
    let row = |named: &Arc<Named>, part: &Part| {
        let words = part.offset / 4..(part.offset + part.scalar.bytes).div_ceil(4);
        let words: Vec<_> =
            words.map(|word| warp.words.get(&WordKey::new(scope.base, named, word))).collect();
        let value = |lane: usize| {
            let own = warp.scope(lane).filter(|own| own.base == scope.base)?;
            own.visible.iter().find(|each| Arc::ptr_eq(each, named))?;
            if words[0].is_none_or(|word| !has_lane(word.set, lane)) {
                // It is not unset on the line that declares it: it is not there yet.
                return (own.line != named.line).then(|| UNSET.to_owned());
            }
            let bytes: Vec<u8> =
                words.iter().flat_map(|word| word.map_or(0, |word| word.row[lane]).to_le_bytes()).collect();
            Some(regions.number(part.scalar, &bytes[part.offset as usize % 4..]))
        };
        VariableView {
            name: format!("{}{}", named.name, part.path),
            values: (0..lane_count).map(|lane| value(lane).unwrap_or_default()).collect(),
            has_changed: warp.halts[1] > 0
                && words.iter().flatten().any(|word| word.changed_at > warp.halts[1]),
        }
    };
    let visible = scope.visible.iter().enumerate().rev();
    let unshadowed = visible
        .filter(|(index, named)| scope.visible[index + 1..].iter().all(|later| later.name != named.name));
    let mut rows: Vec<_> = unshadowed
        .flat_map(|(_, named)| named.parts.iter().map(move |part| row(named, part)))
        .filter(|row| row.values.iter().any(|value| !value.is_empty()))
        .collect();
    rows.truncate(MAX_VARIABLE_ROWS);
    rows
}

/// The cells in a row of a two-dimensional array.
fn row_length(region: &Region) -> Option<u32> {
    let Shape::Array { element, stride, .. } = &*region.shape else { return None };
    matches!(**element, Shape::Array { .. }).then(|| stride / region.cell_bytes())
}

fn buffer(survey: &Survey, trace: &Trace, name: &str, look: &Look) -> Option<ArrayView> {
    let columns = survey.end.buffers.iter().find(|buffer| buffer.name == name)?.columns;
    let buffer = &survey.end.gpu.memory[survey.buffer_named(name)?];
    let id = ArrayId::Buffer(name.to_owned());
    let asked = match &look.to {
        Move::Writer { array, offset } if *array == id => {
            Some((*offset..offset.saturating_add(1), Deed::Write))
        }
        _ => None,
    };
    let region = &Region { name: name.to_owned(), ..Region::of_buffer(buffer) };
    let byte = &|at: usize| buffer.set.has_any(at, 1).then(|| buffer.data[at]);
    Some(Array { id, region, columns, byte, deeds: asked.as_slice() }.page(&trace.regions, look))
}

struct Array<'a> {
    id: ArrayId,
    region: &'a Region,
    columns: Option<u32>,
    /// Nothing where it is unset.
    byte: &'a dyn Fn(usize) -> Option<u8>,
    deeds: &'a [(std::ops::Range<u32>, Deed)],
}

impl Array<'_> {
    /// The page that was asked for, or else the one that the thread touches.
    fn page(self, regions: &Regions, look: &Look) -> ArrayView {
        let Region { name, shape, bytes, .. } = self.region;
        let (cell_bytes, length) = (self.region.cell_bytes(), bytes / self.region.cell_bytes());
        let columns =
            self.columns.filter(|columns| (2..=MAX_COLUMNS).contains(columns)).unwrap_or(FLAT_COLUMNS);
        let page_length = PAGE_CELLS / columns * columns;
        let asked = look.pages.iter().find(|(id, _)| *id == self.id).map(|&(_, first)| first);
        let touched = self.deeds.first().map(|(range, _)| range.start / cell_bytes);
        let first = asked.or(touched).unwrap_or(0).min(length.saturating_sub(1)) / page_length * page_length;
        let cell = |index: u32| {
            let at = index * cell_bytes;
            let value = shape.scalar_at(at).map_or(Some(String::new()), |scalar| {
                let range = at as usize..(at + scalar.bytes).min(*bytes) as usize;
                Some(regions.number(scalar, &range.map(self.byte).collect::<Option<Vec<u8>>>()?))
            });
            let deed =
                self.deeds.iter().filter(|(range, _)| range.contains(&at)).map(|&(_, deed)| deed).max();
            Cell { path: shape.path(at.into(), cell_bytes), value, deed }
        };
        let is_unset = |&at: &u32| (self.byte)(at as usize).is_none() && shape.scalar_at(at).is_some();
        ArrayView {
            name: name.clone(),
            columns,
            length,
            first,
            page_length,
            cell_bytes,
            unset_count: (0..length).map(|index| index * cell_bytes).filter(is_unset).count() as u32,
            cells: (first..length.min(first + page_length)).map(cell).collect(),
            id: self.id.clone(),
        }
    }
}
