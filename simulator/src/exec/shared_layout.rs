use std::sync::Arc;

use super::Grid;
use crate::ir::{FunctionId, Shape, Space, VariableId};
use crate::memory::{Scratch, SetBytes, address};
use crate::{Argument, Module};

/// Where a kernel's variables lie in a block's shared memory.
#[derive(Default)]
pub struct SharedLayout {
    pub arrays: Vec<SharedArray>,
    /// The array that each variable is.
    variables: Vec<(VariableId, usize)>,
    pub bytes: u32,
    pub dynamic_bytes: u32,
}

pub struct SharedArray {
    pub name: String,
    pub shape: Option<Arc<Shape>>,
    pub space: Space,
    pub start: u32,
    pub bytes: u32,
}

impl SharedLayout {
    /// The variables of fixed size alone.
    pub fn fixed(module: &Module, kernel: FunctionId) -> Self {
        let mut layout = Self::default();
        for &id in module.shared_variables(kernel) {
            let variable = module.variable(id);
            if variable.space != Space::DynamicShared {
                layout.variables.push((id, layout.arrays.len()));
                let bytes = u32::try_from(variable.bytes).unwrap_or(u32::MAX);
                layout.add(&variable.name, variable.shape.clone(), variable.space, bytes, variable.align);
            }
        }
        layout
    }

    /// The whole layout, and the kernel's arguments, among which may be addresses in it.
    pub fn with_arguments(module: &Module, grid: &Grid) -> (Self, Vec<u8>) {
        let kernel = &module.kernels()[grid.kernel];
        let mut layout = Self::fixed(module, kernel.function);
        layout.dynamic_bytes = grid.dynamic_shared_bytes;
        let variables = module.shared_variables(kernel.function).iter().copied();
        let dynamic: Vec<VariableId> =
            variables.filter(|&id| module.variable(id).space == Space::DynamicShared).collect();
        layout.variables.extend(dynamic.iter().map(|&id| (id, layout.arrays.len())));
        if let Some(variable) = dynamic.first().map(|&id| module.variable(id)) {
            layout.add(&variable.name, variable.shape.clone(), variable.space, grid.dynamic_shared_bytes, 16);
        } else {
            layout.bytes = layout.bytes.saturating_add(grid.dynamic_shared_bytes);
        }

        let mut packed = Vec::new();
        for (param, argument) in kernel.params.iter().zip(&grid.arguments) {
            packed.resize(param.offset as usize, 0);
            match argument {
                Argument::Bytes(bytes) => packed.extend(bytes),
                Argument::Shared(bytes) => {
                    let name = param.name.as_deref().unwrap_or("local memory");
                    let start = layout.add(name, param.target.clone(), Space::DynamicShared, *bytes, 128);
                    let address = address::shared(layout.arrays.len() - 1, start.min(1 << 20));
                    packed.extend(address.to_le_bytes().iter().take(param.bytes as usize));
                }
            }
        }
        (layout, packed)
    }

    fn add(&mut self, name: &str, shape: Option<Arc<Shape>>, space: Space, bytes: u32, align: u32) -> u32 {
        let start = self.bytes.checked_next_multiple_of(align.max(1)).unwrap_or(u32::MAX);
        self.bytes = start.saturating_add(bytes);
        self.arrays.push(SharedArray { name: name.to_owned(), shape, space, start, bytes });
        start
    }

    pub fn address_of(&self, variable: VariableId) -> Option<u64> {
        let &(_, index) = self.variables.iter().find(|(id, _)| *id == variable)?;
        Some(address::shared(index, self.arrays[index].start))
    }

    /// Makes memory as a block finds it.
    pub fn reset(&self, shared: &mut Scratch, tracks_unset: bool) {
        shared.data.clear();
        shared.data.resize(self.bytes as usize, 0);
        shared.set = SetBytes::new(self.bytes as usize, true);
        for array in self.arrays.iter().filter(|array| tracks_unset && array.space != Space::ZeroedShared) {
            shared.set.mark(array.start as usize..(array.start + array.bytes) as usize, false);
        }
    }
}
