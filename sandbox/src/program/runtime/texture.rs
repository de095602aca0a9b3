//! CUDA arrays, and the texture and surface objects over them. An array is plain rows of device memory.

use warpschool_api::FindingKind;
use warpschool_simulator::{Addressing, ChannelKind, Format, Sampler, Texture};

use super::error::{Answer, Error, require};
use super::memory::Kind;
use super::transfer::{Extent, Region};
use super::wire::Words;
use super::{Object, Runtime};

const CUBEMAP_FLAG: u64 = 4;
/// Values of `cudaResourceType`.
const ARRAY: u64 = 0;
const LINEAR: u64 = 2;
const PITCHED: u64 = 3;

#[derive(Clone, Copy)]
pub struct Array {
    address: u64,
    format: Format,
    /// In elements. Layers are the last axis.
    size: [u64; 3],
}

impl Array {
    fn pitch(&self) -> u64 {
        self.size[0] * self.format.bytes()
    }

    fn region(&self) -> Region {
        Region { address: self.address, pitch: self.pitch(), rows: self.size[1] }
    }
}

/// From a `cudaChannelFormatDesc`: the bits of four channels, then their kind.
fn format(words: &[u64]) -> Answer<Format> {
    let (bits, channels) = (words[0], words[..4].iter().take_while(|&&bits| bits == words[0]).count());
    let kind = match (words[4], bits) {
        (0, 8 | 16 | 32) => ChannelKind::Signed,
        (1, 8 | 16 | 32) => ChannelKind::Unsigned,
        (2, 16 | 32) => ChannelKind::Float,
        _ => return Err(Error::InvalidChannelDescriptor),
    };
    if channels == 3 || words[channels..4].iter().any(|&bits| bits != 0) {
        return Err(Error::InvalidChannelDescriptor);
    }
    Ok(Format { kind, channel_bytes: bits as u8 / 8, channels: channels as u8 })
}

/// From a `cudaTextureDesc`.
fn sampler(words: &[u64]) -> Sampler {
    let (is_filtered, reads_fractions, is_normalized) = (words[3] != 0, words[4] != 0, words[5] != 0);
    // Coordinates that count elements can neither wrap nor mirror.
    let addressing = [0, 1, 2].map(|axis| match words[axis] {
        0 if is_normalized => Addressing::Wrap,
        2 if is_normalized => Addressing::Mirror,
        3 => Addressing::Border,
        _ => Addressing::Clamp,
    });
    let border = [7, 8, 9, 10].map(|index| f32::from_bits(words[index] as u32));
    Sampler { addressing, is_filtered, reads_fractions, is_normalized, border }
}

impl Runtime<'_> {
    pub(super) fn malloc_array(&mut self, words: Words) -> Answer {
        self.add_array(words[0], &words[1..], [words[6], words[7], 0], words[8])
    }

    pub(super) fn malloc_3d_array(&mut self, words: Words) -> Answer {
        self.add_array(words[0], &words[1..], [words[6], words[7], words[8]], words[9])
    }

    fn add_array(&mut self, out: u64, channels: &[u64], size: [u64; 3], flags: u64) -> Answer {
        if flags & CUBEMAP_FLAG != 0 {
            return self.unsupported("A cubemap");
        }
        let format = format(channels)?;
        require(size[0] > 0 && size.iter().all(|&side| side <= 1 << 17))?;
        let size = size.map(|side| side.max(1));
        let address = self.allocate(Kind::Array, size.iter().product::<u64>() * format.bytes(), 0)?;
        let handle = self.add_object(Object::Array(Array { address, format, size }));
        self.store_word(out, handle)
    }

    fn array(&mut self, handle: u64) -> Answer<Array> {
        match self.objects.get(&handle) {
            Some(&Object::Array(array)) => Ok(array),
            _ => self.refuse_handle("array", "cudaMallocArray"),
        }
    }

    pub(super) fn free_array(&mut self, [handle, ..]: Words) -> Answer {
        let address = if handle == 0 { 0 } else { self.array(handle)?.address };
        self.wait_and_free(address, "cudaFreeArray")
    }

    /// A box within an array. Its position and its width count bytes.
    fn window(&mut self, handle: u64, position: [u64; 3], extent: Extent) -> Answer<Region> {
        let array = self.array(handle)?;
        let sides = [(array.pitch(), "bytes of a row"), (array.size[1], "rows"), (array.size[2], "slices")];
        for (axis, (side, noun)) in sides.into_iter().enumerate() {
            let needed = position[axis].saturating_add(extent[axis]);
            if needed > side {
                let message =
                    format!("`{}` needs {needed} {noun}, but the array has {side}.", self.caller.name);
                let advice =
                    "A 2D copy's width counts bytes. An array's size, and a 3D copy's, count elements.";
                return self.refuse(Error::InvalidValue, FindingKind::InvalidCopy, message, advice);
            }
        }
        Ok(array.region().at(position))
    }

    pub(super) fn memcpy_2d_to_array(&mut self, words: Words) -> Answer {
        let [array, x, y, from, pitch, width, height, direction, stream, ..] = words;
        let to = self.window(array, [x, y, 0], [width, height, 1])?;
        self.copy(to, Region::pitched(from, pitch), [width, height, 1], direction, stream)
    }

    pub(super) fn memcpy_2d_from_array(&mut self, words: Words) -> Answer {
        let [to, pitch, array, x, y, width, height, direction, stream, ..] = words;
        let from = self.window(array, [x, y, 0], [width, height, 1])?;
        self.copy(Region::pitched(to, pitch), from, [width, height, 1], direction, stream)
    }

    pub(super) fn memcpy_between_arrays(&mut self, words: Words) -> Answer {
        let [to, to_x, to_y, from, from_x, from_y, width, height, direction, ..] = words;
        let extent = [width, height, 1];
        let (to, from) =
            (self.window(to, [to_x, to_y, 0], extent)?, self.window(from, [from_x, from_y, 0], extent)?);
        self.copy(to, from, extent, direction, 0)
    }

    pub(super) fn memcpy_to_array(
        &mut self,
        [array, x, y, from, bytes, direction, stream, ..]: Words,
    ) -> Answer {
        let to = self.array(array)?.region().at([x, y, 0]);
        self.copy(to, Region::flat(from), [bytes, 1, 1], direction, stream)
    }

    pub(super) fn memcpy_from_array(
        &mut self,
        [to, array, x, y, bytes, direction, stream, ..]: Words,
    ) -> Answer {
        let from = self.array(array)?.region().at([x, y, 0]);
        self.copy(Region::flat(to), from, [bytes, 1, 1], direction, stream)
    }

    /// Each end is seven words: an array, a position, and a pointer with its pitch and rows.
    pub(super) fn memcpy_3d(&mut self, words: Words) -> Answer {
        let (to, from) = (&words[..7], &words[7..14]);
        let [width, height, depth, direction, stream] = [14, 15, 16, 17, 18].map(|index| words[index]);
        // Where an array takes part, widths count its elements.
        let element = match [to[0], from[0]].into_iter().find(|&handle| handle != 0) {
            Some(handle) => self.array(handle)?.format.bytes(),
            None => 1,
        };
        let extent = [width.saturating_mul(element), height, depth];
        let mut region = |end: &[u64]| match end[0] {
            0 => Ok(Region { address: end[4], pitch: end[5], rows: end[6] }.at([end[1], end[2], end[3]])),
            array => self.window(array, [end[1].saturating_mul(element), end[2], end[3]], extent),
        };
        let (to, from) = (region(to)?, region(from)?);
        self.copy(to, from, extent, direction, stream)
    }

    /// From a `cudaResourceDesc`: its type, an array or a pointer, a format, width, height and pitch.
    fn resource(&mut self, words: &[u64], sampler: Sampler) -> Answer<Texture> {
        let [kind, address, width, height, pitch] = [0, 1, 7, 8, 9].map(|index| words[index]);
        let (address, format, size, row_bytes) = match kind {
            ARRAY => {
                self.array(address).map(|array| (array.address, array.format, array.size, array.pitch()))?
            }
            LINEAR => format(&words[2..]).map(|format| {
                (address, format, [width / format.bytes(), 1, 1], width / format.bytes() * format.bytes())
            })?,
            PITCHED => (address, format(&words[2..])?, [width, height, 1], pitch),
            _ => return self.unsupported("A mipmapped array"),
        };
        require(
            size.iter().all(|side| (1..=1 << 28).contains(side)) && size[0] * format.bytes() <= row_bytes,
        )?;
        require(address.is_multiple_of(format.bytes()) && row_bytes.is_multiple_of(format.bytes()))?;
        let texture = Texture { address, format, size: size.map(|side| side as u32), row_bytes, sampler };
        if self.live_block(address).is_none_or(|block| texture.bytes() > block.range.end - address) {
            let message =
                format!("`{}` is given memory that is not all in one CUDA allocation.", self.caller.name);
            let advice = "Pass a device pointer that has not been freed, and no more than its size.";
            return self.refuse(Error::InvalidValue, FindingKind::InvalidPointer, message, advice);
        }
        // A fetch from linear memory is never filtered, and gives zero beyond the ends.
        let plain = Sampler {
            addressing: [Addressing::Border; 3],
            reads_fractions: sampler.reads_fractions,
            ..Sampler::default()
        };
        Ok(if kind == LINEAR { Texture { sampler: plain, ..texture } } else { texture })
    }

    pub(super) fn create_texture(&mut self, words: Words) -> Answer {
        let (resource, how, view) = (&words[1..11], &words[11..22], words[22]);
        let is_srgb = how[6] != 0;
        if view != 0 || is_srgb {
            return self.unsupported("A texture with a resource view or sRGB colours");
        }
        let texture = self.resource(resource, sampler(how))?;
        let (Format { kind, channel_bytes, .. }, sampler) = (texture.format, texture.sampler);
        let is_integer = kind != ChannelKind::Float;
        if sampler.reads_fractions && is_integer && channel_bytes == 4 {
            return Err(Error::InvalidNormSetting);
        }
        if sampler.is_filtered && is_integer && !sampler.reads_fractions {
            return Err(Error::InvalidFilterSetting);
        }
        let handle = self.gpu.add_texture(texture);
        self.store_word(words[0], handle)
    }

    pub(super) fn create_surface(&mut self, words: Words) -> Answer {
        require(words[1] == ARRAY)?;
        let surface = self.resource(&words[1..], Sampler::default())?;
        let handle = self.gpu.add_texture(surface);
        self.store_word(words[0], handle)
    }

    pub(super) fn destroy_texture(&mut self, [handle, ..]: Words) -> Answer {
        require(handle == 0 || self.gpu.remove_texture(handle))
    }
}
