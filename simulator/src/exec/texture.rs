//! Texture fetches and the addresses of surfaces. Fetches are checked as loads are, but no counter counts them.

use warpschool_api::FindingKind;

use super::{Area, Executor, Request, Stop};
use crate::code::Slot;
use crate::ir::{Boundary, TextureOp};
use crate::lanes::{Active, WARP_SIZE, first_lane, lanes_in, lanes_where};
use crate::memory::BufferId;
use crate::memory::address::Window;
use crate::observe::{Touch, Use};
use crate::texture::{Coordinate, Tap, Texture};

/// A filter blends at most the corners of a cube.
const MAX_TAPS: usize = 8;
/// What a fetch counts against the budget, in warp instructions.
const FETCH_COST: u64 = 50;

impl Executor<'_, '_> {
    pub(super) fn texture(&mut self, op: TextureOp, operands: &[Slot], results: &[Slot]) -> Result<(), Stop> {
        self.check_use(operands, Use::Address);
        let mut rest = self.path.lanes;
        while rest != 0 {
            let handle = self.wide(operands, first_lane(rest));
            let lanes = rest & lanes_where(|lane| self.wide(operands, lane) == handle);
            rest &= !lanes;
            self.machine.log.budget.spend(FETCH_COST);
            let (texture, buffer) = self.find_texture(handle, first_lane(lanes))?;
            let mut rows = [[0; WARP_SIZE]; 4];
            let mut reads = [(0, [0; WARP_SIZE]); MAX_TAPS];
            for lane in lanes_in(lanes) {
                let place = [2, 3, 4].map(|operand| self.row(operands[operand])[lane]);
                let words = match op {
                    TextureOp::Locate { bytes, boundary } => {
                        self.locate(&texture, place, bytes, boundary, lane)?
                    }
                    TextureOp::Fetch { axes, is_layered, is_indexed, gathered } => {
                        let coordinates = [0, 1, 2].map(|axis| match place[axis] {
                            layer if is_layered && axis == 2 => Coordinate::Layer(layer),
                            real if axis < axes.into() && !is_indexed => {
                                Coordinate::Real(f32::from_bits(real))
                            }
                            index => Coordinate::Index(index as i32),
                        });
                        let taps = texture.taps(coordinates, gathered.is_some());
                        let base = self.machine.memory[buffer].base;
                        for ((lanes, offsets), address) in
                            reads.iter_mut().zip(taps.iter().filter_map(|tap| tap.0))
                        {
                            (*lanes, offsets[lane]) = (*lanes | 1 << lane, (address - base) as u32);
                        }
                        self.sample(&texture, buffer, &taps, gathered)
                    }
                };
                rows.iter_mut().zip(words).for_each(|(row, word)| row[lane] = word);
            }
            for (&result, row) in results.iter().zip(&rows) {
                self.warp.registers.write(self.row_index(result), row, &Active::new(lanes));
            }
            for (lanes, offsets) in reads.into_iter().filter(|&(lanes, _)| lanes != 0) {
                self.check_fetch(&texture, lanes, offsets, results);
            }
        }
        Ok(())
    }

    /// A texture whose every element is in this buffer.
    fn find_texture(&mut self, handle: u64, lane: usize) -> Result<(Texture, BufferId), Stop> {
        let memory = &self.machine.memory;
        let (kind, fault, advice) = match memory.textures.get(&handle) {
            Some(texture) => match memory.locate(texture.address, texture.bytes()) {
                Ok((buffer, _)) => return Ok((*texture, buffer)),
                Err(_) => (
                    FindingKind::UseAfterFree,
                    "whose memory has been freed",
                    "Free the array after the last kernel that reads it.",
                ),
            },
            None => (
                FindingKind::InvalidPointer,
                "that was never created, or has been destroyed",
                "Check the error that `cudaCreateTextureObject` or `cudaCreateSurfaceObject` returns.",
            ),
        };
        let message = format!("A texture or surface {fault} is used by {}.", self.name_lane(lane));
        Err(self.machine.stop(kind, self.place(), message, Some(advice)))
    }

    fn sample(&self, texture: &Texture, buffer: BufferId, taps: &[Tap], gathered: Option<u8>) -> [u32; 4] {
        let buffer = &self.machine.memory[buffer];
        let element = |address: u64| &buffer.data[(address - buffer.base) as usize..];
        let blend = |taps: &[Tap]| {
            texture.blend(taps.iter().map(|&(address, weight)| (address.map(element), weight)))
        };
        match gathered {
            Some(channel) => [0, 1, 2, 3].map(|corner| blend(&taps[corner..=corner])[usize::from(channel)]),
            None => blend(taps),
        }
    }

    fn check_fetch(&mut self, texture: &Texture, lanes: u32, offsets: [u32; WARP_SIZE], results: &[Slot]) {
        let extent = self.extent_in(Window::of(texture.address));
        let Some(extent) =
            extent.filter(|extent| self.machine.checks.is_some() && matches!(extent.area, Area::Global(_)))
        else {
            return;
        };
        let (channel_bytes, bytes) = (u32::from(texture.format.channel_bytes), texture.format.bytes() as u32);
        let request = Request::new(extent, lanes, offsets, bytes);
        for (skip, &result) in (0..bytes).step_by(channel_bytes as usize).zip(results) {
            self.track_load(&request, skip, channel_bytes, result);
        }
        self.check_races(&request, channel_bytes, Touch::Read, 0);
    }

    /// `x` counts bytes. Gives the address's two words, and whether there is anything at it.
    fn locate(
        &mut self,
        surface: &Texture,
        place: [u32; 3],
        bytes: u32,
        boundary: Boundary,
        lane: usize,
    ) -> Result<[u32; 4], Stop> {
        let [width, height, depth] = surface.size.map(i64::from);
        let last = [width * surface.format.bytes() as i64 - i64::from(bytes), height - 1, depth - 1];
        let asked = place.map(|coordinate| i64::from(coordinate as i32));
        let [x, y, z] = [0, 1, 2].map(|axis| asked[axis].min(last[axis]).max(0));
        if [x, y, z] != asked && boundary == Boundary::Trap {
            let ([x, y, z], thread, row) = (asked, self.name_lane(lane), last[0] + i64::from(bytes));
            let message = format!(
                "A surface is used at ({x}, {y}, {z}) by {thread}, but it is {row} bytes wide, {height} high and {depth} deep."
            );
            let advice = "A surface's x counts bytes. Guard the threads beyond its edges, or choose another boundary mode.";
            return Err(self.machine.stop(FindingKind::OutOfBounds, self.place(), message, Some(advice)));
        }
        let address = surface.row_address(y as u32, z as u32) + x as u64;
        Ok([
            address as u32,
            (address >> 32) as u32,
            ([x, y, z] == asked || boundary == Boundary::Clamp).into(),
            0,
        ])
    }
}
