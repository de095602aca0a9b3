//! Textures and surfaces: how coordinates become elements, and elements become values.

use crate::Gpu;
use crate::alu::decode;
use crate::ir::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChannelKind {
    Signed,
    Unsigned,
    Float,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub kind: ChannelKind,
    /// 1, 2 or 4.
    pub channel_bytes: u8,
    /// 1, 2 or 4.
    pub channels: u8,
}

impl Format {
    /// Of one element.
    pub fn bytes(self) -> u64 {
        u64::from(self.channel_bytes) * u64::from(self.channels)
    }
}

/// What lies beyond an edge.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Addressing {
    Wrap,
    #[default]
    Clamp,
    Mirror,
    Border,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sampler {
    pub addressing: [Addressing; 3],
    pub is_filtered: bool,
    /// Integers are read as fractions of their largest value.
    pub reads_fractions: bool,
    /// Coordinates run from 0 to 1.
    pub is_normalized: bool,
    pub border: [f32; 4],
}

/// A view of rows of elements in device memory. A surface is one whose sampler is not used.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Texture {
    pub address: u64,
    pub format: Format,
    /// In elements, each at least 1. Layers are the last axis.
    pub size: [u32; 3],
    pub row_bytes: u64,
    pub sampler: Sampler,
}

impl Gpu {
    /// Gives the handle by which kernels know it. No handle is given twice.
    pub fn add_texture(&mut self, texture: Texture) -> u64 {
        self.memory.textures_made += 1;
        self.memory.textures.insert(self.memory.textures_made, texture);
        self.memory.textures_made
    }

    /// Tells whether there was such a texture.
    pub fn remove_texture(&mut self, handle: u64) -> bool {
        self.memory.textures.remove(&handle).is_some()
    }
}

/// Hardware keeps eight bits of each fraction, and its weights add up to this.
const WHOLE: u32 = 256;

/// One axis of a fetch.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Coordinate {
    Real(f32),
    Index(i32),
    Layer(u32),
}

/// An element, or the border, with its weight.
pub(crate) type Tap = (Option<u64>, u32);

impl Texture {
    /// From its first byte to its last.
    pub fn bytes(&self) -> u64 {
        let [width, height, depth] = self.size.map(u64::from);
        (height * depth - 1).saturating_mul(self.row_bytes).saturating_add(width * self.format.bytes())
    }

    pub(crate) fn row_address(&self, y: u32, z: u32) -> u64 {
        let row = u64::from(z) * u64::from(self.size[1]) + u64::from(y);
        self.address.wrapping_add(row.wrapping_mul(self.row_bytes))
    }

    /// The first of the two elements that a coordinate lies between, and the second one's weight.
    fn locate(&self, axis: usize, coordinate: Coordinate, is_filtered: bool) -> (i64, u32) {
        let scale = if self.sampler.is_normalized { self.size[axis] } else { 1 };
        match coordinate {
            Coordinate::Index(index) => (index.into(), 0),
            Coordinate::Layer(layer) => (layer.min(self.size[axis] - 1).into(), 0),
            Coordinate::Real(real) if is_filtered => {
                let fixed =
                    libm::floor((f64::from(real) * f64::from(scale) - 0.5) * f64::from(WHOLE) + 0.5) as i64;
                (fixed >> 8, fixed as u32 % WHOLE)
            }
            Coordinate::Real(real) => (libm::floor(f64::from(real) * f64::from(scale)) as i64, 0),
        }
    }

    fn within(&self, axis: usize, index: i64) -> Option<u32> {
        let size = i64::from(self.size[axis]);
        let inside = match self.sampler.addressing[axis] {
            Addressing::Wrap => index.rem_euclid(size),
            Addressing::Clamp => index.clamp(0, size - 1),
            Addressing::Mirror => index.rem_euclid(2 * size).min(2 * size - 1 - index.rem_euclid(2 * size)),
            Addressing::Border => Some(index).filter(|index| (0..size).contains(index))?,
        };
        Some(inside as u32)
    }

    /// `corner` has a bit for each axis along which it is the second element.
    fn element(&self, first: [i64; 3], corner: usize) -> Option<u64> {
        let index = |axis: usize| self.within(axis, first[axis].saturating_add(corner as i64 >> axis & 1));
        Some(self.row_address(index(1)?, index(2)?).wrapping_add(u64::from(index(0)?) * self.format.bytes()))
    }

    /// The elements that a fetch blends or, each with the whole weight, the four that `tld4` gathers.
    pub(crate) fn taps(&self, coordinates: [Coordinate; 3], gathers: bool) -> Vec<Tap> {
        let [x, y, z] =
            [0, 1, 2].map(|axis| self.locate(axis, coordinates[axis], gathers || self.sampler.is_filtered));
        let tap = |(corner, weight)| (self.element([x.0, y.0, z.0], corner), weight);
        if gathers {
            return [2, 3, 1, 0].map(|corner| tap((corner, WHOLE))).into();
        }
        weights([x.1, y.1, z.1]).into_iter().enumerate().filter(|&(_, weight)| weight != 0).map(tap).collect()
    }

    /// The bits of each channel, from the bytes and weight of each tap.
    pub(crate) fn blend<'a>(&self, taps: impl Iterator<Item = (Option<&'a [u8]>, u32)> + Clone) -> [u32; 4] {
        let Format { kind, channel_bytes, channels } = self.format;
        let (width, bits) = (usize::from(channel_bytes), u32::from(channel_bytes) * 8);
        let is_fraction = self.sampler.reads_fractions && kind != ChannelKind::Float;
        let largest = f64::from(u32::MAX >> (32 - bits + u32::from(kind == ChannelKind::Signed)));
        let value = |element: Option<&[u8]>, channel: usize| {
            let Some(bytes) = element else {
                return f64::from(self.sampler.border[channel]) * if is_fraction { largest } else { 1.0 };
            };
            let raw = bytes[channel * width..][..width]
                .iter()
                .rev()
                .fold(0, |raw, &byte| raw << 8 | u32::from(byte));
            match kind {
                ChannelKind::Unsigned => raw.into(),
                ChannelKind::Signed => ((raw << (32 - bits)) as i32 >> (32 - bits)).into(),
                ChannelKind::Float if width == 2 => decode(Type::F16, raw.into()),
                ChannelKind::Float => f32::from_bits(raw).into(),
            }
        };
        std::array::from_fn(|channel| {
            if channel >= channels.into() {
                return 0;
            }
            let sum: f64 =
                taps.clone().map(|(element, weight)| value(element, channel) * f64::from(weight)).sum();
            let mean = sum / f64::from(WHOLE);
            match kind {
                // Hardware blends these as 16-bit integers.
                ChannelKind::Unsigned if is_fraction => {
                    ((libm::round(mean * (65535.0 / largest)) / 65535.0) as f32).to_bits()
                }
                ChannelKind::Signed if is_fraction => ((mean / largest).max(-1.0) as f32).to_bits(),
                ChannelKind::Float if mean.is_nan() => 0x7fff_ffff,
                ChannelKind::Float => (mean as f32).to_bits(),
                _ => mean as i64 as u32,
            }
        })
    }
}

/// The weight of each corner of a cube. Hardware splits the whole along z, then x, then y, rounding each time.
fn weights([x, y, z]: [u32; 3]) -> [u32; 8] {
    let share = |weight: u32, fraction: u32| (weight * fraction + WHOLE / 2) / WHOLE;
    let [near, far] = [WHOLE - z, z].map(|slice| {
        let right = share(slice, x);
        let (upper_left, lower_right) = (share(slice - right, WHOLE - y), share(right, y));
        [upper_left, right - lower_right, slice - right - upper_left, lower_right]
    });
    std::array::from_fn(|corner| if corner < 4 { near[corner] } else { far[corner - 4] })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Read from an NVIDIA H200, with textures that held a single one.
    #[test]
    fn weights_are_the_hardwares() {
        assert_eq!(weights([37, 33, 0]), [191, 32, 28, 5, 0, 0, 0, 0]);
        assert_eq!(weights([37, 33, 8]), [185, 31, 27, 5, 6, 1, 1, 0]);
        assert_eq!(weights([222, 202, 50]), [6, 38, 21, 141, 1, 9, 6, 34]);
    }

    #[test]
    fn each_addressing_continues_a_row_in_its_own_way() {
        let format = Format { kind: ChannelKind::Unsigned, channel_bytes: 1, channels: 1 };
        let row = |addressing| {
            let sampler = Sampler { addressing: [addressing; 3], ..Sampler::default() };
            let texture = Texture { address: 0, format, size: [3, 1, 1], row_bytes: 3, sampler };
            [-4, -1, 0, 2, 3, i64::MAX].map(|index| texture.within(0, index).map_or(-1, i64::from))
        };
        assert_eq!(row(Addressing::Wrap), [2, 2, 0, 2, 0, 1]);
        assert_eq!(row(Addressing::Clamp), [0, 0, 0, 2, 2, 2]);
        assert_eq!(row(Addressing::Mirror), [2, 0, 0, 2, 2, 1]);
        assert_eq!(row(Addressing::Border), [-1, -1, 0, 2, -1, -1]);
    }
}
