//! Names for the parts of buffers and shared arrays, and text for the numbers in them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::exec::{Area, Machine};
use crate::ir::{Named, Scalar, ScalarKind, Shape};
use crate::memory::Buffer;
use crate::memory::address::{self, SHARED_HIGH_WORD, Window};

pub const UNSET: &str = "unset";

/// A buffer or a shared array, as a kernel knows it.
#[derive(Clone)]
pub struct Region {
    pub name: String,
    pub shape: Arc<Shape>,
    pub address: u64,
    pub bytes: u32,
}

impl Region {
    /// With no debug data, it is taken for words.
    pub fn new(name: &str, shape: Option<Arc<Shape>>, address: u64, bytes: u32) -> Self {
        let words = || {
            let element = Arc::new(Shape::Scalar(Scalar { kind: ScalarKind::Unsigned, bytes: 4 }));
            Arc::new(Shape::Array { element, stride: 4, length: None })
        };
        Self { name: name.to_owned(), shape: shape.unwrap_or_else(words), address, bytes }
    }

    pub fn of_buffer(buffer: &Buffer) -> Self {
        Self::new(
            buffer.name.as_deref().unwrap_or("memory"),
            buffer.shape.clone(),
            buffer.base,
            buffer.size as u32,
        )
    }

    pub fn element(&self, position: u32, bytes: u32) -> String {
        format!("{}{}", self.name, self.shape.path(position.into(), bytes))
    }

    /// The bytes of its smallest number.
    pub fn cell_bytes(&self) -> u32 {
        self.shape.parts(Named::MAX_PARTS).iter().map(|part| part.scalar.bytes).min().unwrap_or(4).max(1)
    }
}

#[derive(Default, Clone)]
pub struct Regions(FxHashMap<Area, Region>);

impl Regions {
    /// The shared arrays, and the buffers that the arguments point to.
    pub fn of_launch(machine: &Machine) -> Self {
        let mut regions = Self::default();
        for (index, array) in machine.shared.arrays.iter().enumerate() {
            let address = address::shared(index, array.start);
            regions.0.insert(
                Area::Shared(index),
                Region::new(&array.name, array.shape.clone(), address, array.bytes),
            );
        }
        for (_, address) in machine.pointer_arguments() {
            if let Ok(id) = machine.memory.live_buffer(address) {
                regions.learn(machine, Area::Global(id));
            }
        }
        regions
    }

    pub fn learn(&mut self, machine: &Machine, area: Area) {
        if let Area::Global(id) = area {
            self.0.entry(area).or_insert_with(|| Region::of_buffer(&machine.memory[id]));
        }
    }

    pub fn get(&self, area: Area) -> Option<&Region> {
        self.0.get(&area)
    }

    /// The number that begins these little-endian bytes.
    pub fn number(&self, Scalar { kind, bytes }: Scalar, from: &[u8]) -> String {
        let bits =
            from.iter().take(bytes.min(8) as usize).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let spare = 64 - 8 * bytes.clamp(1, 8);
        match (kind, bytes) {
            (ScalarKind::Float, 2) => format!("{:?}", half(bits as u16)),
            (ScalarKind::Float, 4) => format!("{:?}", f32::from_bits(bits as u32)),
            (ScalarKind::Float, _) => format!("{:?}", f64::from_bits(bits)),
            (ScalarKind::Signed, _) => ((bits << spare) as i64 >> spare).to_string(),
            (ScalarKind::Unsigned, _) => bits.to_string(),
            (ScalarKind::Truth, _) => (bits != 0).to_string(),
            (ScalarKind::Pointer, _) => self.pointer(bits),
        }
    }

    /// All the numbers in the bytes at a position.
    pub fn numbers(&self, region: &Region, position: u32, bytes: &[u8]) -> String {
        let number =
            |(skip, at): (usize, u32)| Some(self.number(region.shape.scalar_at(at)?, &bytes[skip..]));
        let numbers: Vec<String> = (0..bytes.len()).zip(position..).filter_map(number).collect();
        if let [only] = &numbers[..] { only.clone() } else { format!("({})", numbers.join(", ")) }
    }

    fn pointer(&self, address: u64) -> String {
        // A pointer into shared memory may be its low word alone.
        let generic = if address >> 32 == 0 { address | u64::from(SHARED_HIGH_WORD) << 32 } else { address };
        let window = Window::of(generic);
        match self.0.values().find(|region| Window::of(region.address) == window) {
            Some(region) => {
                let offset = generic.wrapping_sub(region.address) as i64;
                format!("&{}{}", region.name, region.shape.path(offset, region.cell_bytes()))
            }
            None if address == 0 => "null".into(),
            None if matches!(window, Window::Local(_)) => "a local's address".into(),
            None => format!("{address:#x}"),
        }
    }
}

fn half(bits: u16) -> f32 {
    use rustc_apfloat::{Float, FloatConvert, ieee};
    let single: ieee::Single = ieee::Half::from_bits(bits.into()).convert(&mut false).value;
    f32::from_bits(single.to_bits() as u32)
}
