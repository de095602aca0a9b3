//! The program's device code: which host address stands for which kernel or variable, and their attributes.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use warpschool_api::{FindingKind, Occupancy};
use warpschool_simulator::{Kernel, Module, ProgramId, PtxError};

use super::Runtime;
use super::error::{Answer, Error, require};
use super::memory::{Block, Kind};
use super::wire::Words;
use crate::ptxas::Resources;
use warpschool_api::cost::{self, DEFAULT_SHARED_BYTES, MAX_BLOCK_THREADS, WARP};

const MAX_NAME_BYTES: u64 = 1 << 20;
/// The PTX is made for compute capability 8.0.
const ARCHITECTURE: u32 = 80;
/// Values of `cudaFuncAttribute`.
const MAX_DYNAMIC_SHARED_BYTES: u64 = 8;
const PREFERRED_CARVE_OUT: u64 = 9;

#[derive(Default)]
pub struct Code {
    /// The check and profile builds of each source, or of all together where they are linked.
    modules: Vec<(Module, Module)>,
    /// By module and device.
    programs: HashMap<(usize, usize), ProgramId>,
    /// By module. Each device has its own variables, but all share the managed ones of this load.
    first_loads: HashMap<usize, ProgramId>,
    /// These two go by their address on the host.
    kernels: HashMap<u64, Rc<Function>>,
    variables: HashMap<u64, (usize, String)>,
    /// By kernel, device and attribute.
    settings: HashMap<(u64, usize, u64), u32>,
    pub managed_variables: Vec<u64>,
}

pub struct Function {
    pub module: usize,
    pub kernel: Kernel,
    pub resources: Resources,
}

impl Function {
    /// What its registers and its `__launch_bounds__` allow.
    pub fn max_threads(&self) -> u32 {
        let by_registers = cost::warps_with_registers(self.resources.registers) * WARP;
        self.kernel.max_threads.unwrap_or(MAX_BLOCK_THREADS).min(MAX_BLOCK_THREADS).min(by_registers)
    }
}

impl Code {
    /// The next use loads the code afresh, with its variables as they were at first.
    pub fn unload(&mut self, device: usize) {
        self.programs.retain(|&(_, own), _| own != device);
        self.settings.retain(|&(_, own, _), _| own != device);
    }
}

impl Runtime<'_> {
    pub(super) fn load_modules(&mut self) {
        let executable = &self.job.executable;
        let together = if executable.is_linked { executable.units.len().max(1) } else { 1 };
        let load = |units: &[warpschool_api::Ptx]| -> Result<_, PtxError> {
            let check: Vec<_> = units.iter().map(|ptx| ptx.check.as_str()).collect();
            let profile: Vec<_> = units.iter().map(|ptx| ptx.profile.as_str()).collect();
            Ok((Module::link_ptx(&check)?, Module::link_ptx(&profile)?))
        };
        match executable.units.chunks(together).map(load).collect() {
            Ok(modules) => self.code.modules = modules,
            Err(error) => _ = self.unsupported::<()>(&format!("This program's device code ({error})")),
        }
    }

    pub(super) fn program(&mut self, module: usize, device: usize) -> Answer<ProgramId> {
        if let Some(&program) = self.code.programs.get(&(module, device)) {
            return Ok(program);
        }
        let (check, profile) = self.code.modules[module].clone();
        let Ok(program) = self.gpu.load(check, Some(profile)) else {
            return self
                .unsupported("A program whose `__device__` variables are larger than the device's memory");
        };
        let first = *self.code.first_loads.entry(module).or_insert(program);
        if first != program {
            self.gpu.share_managed(program, first);
        }
        self.code.programs.insert((module, device), program);
        Ok(program)
    }

    /// The module and the name in a registration. Sources count from 1.
    fn registered(&mut self, [unit, _, name, length, ..]: Words) -> Answer<(usize, String)> {
        let module = if self.job.executable.is_linked { 0 } else { unit.wrapping_sub(1) as usize };
        require(module < self.code.modules.len() && length <= MAX_NAME_BYTES)?;
        Ok((module, String::from_utf8_lossy(&self.load(&[(name, length as usize)])?[0]).into()))
    }

    pub(super) fn register_kernel(&mut self, words @ [_, stub, ..]: Words) -> Answer {
        let (module, symbol) = self.registered(words)?;
        let kernel = self.code.modules[module].0.kernel(&symbol).ok_or(Error::InvalidValue)?.clone();
        let resources = self.job.executable.resources.get(&symbol).copied().unwrap_or_default();
        self.code.kernels.insert(stub, Rc::new(Function { module, kernel, resources }));
        Ok(())
    }

    pub(super) fn register_variable(&mut self, words @ [_, shadow, ..]: Words) -> Answer {
        let variable = self.registered(words)?;
        self.code.variables.insert(shadow, variable);
        Ok(())
    }

    /// The host reaches a managed variable through a pointer, which this sets.
    pub(super) fn register_managed_variable(&mut self, words @ [_, pointer, ..]: Words) -> Answer {
        let (module, symbol) = self.registered(words)?;
        let program = self.program(module, 0)?;
        let variable = self.gpu.symbol(program, &symbol).ok_or(Error::InvalidSymbol)?;
        let base = variable.base;
        if !self.blocks.contains_key(&base) {
            let back = |gpu: &mut warpschool_simulator::Gpu, pages| {
                gpu.back_with(base, Box::new(pages)).ok().map(|()| base)
            };
            let Some(mut block) = self.share(variable.bytes, Kind::Managed, back) else {
                return self.unsupported("A `__managed__` variable that is larger than the managed memory");
            };
            block.variable = variable.name.or(Some(symbol.clone()));
            self.blocks.insert(base, block);
            self.code.managed_variables.push(base);
        }
        self.code.variables.extend([pointer, base].map(|address| (address, (module, symbol.clone()))));
        self.store_word(pointer, base)
    }

    /// Where the current device has the variable that the host knows by this address.
    pub(super) fn variable(&mut self, shadow: u64) -> Answer<Range<u64>> {
        let Some((module, symbol)) = self.code.variables.get(&shadow).cloned() else {
            let message = format!("`{}` is given something that is no device variable.", self.caller.name);
            let advice =
                "Pass the `__device__` or `__constant__` variable itself: no `&`, no index and no quotes.";
            return self.refuse(Error::InvalidSymbol, FindingKind::InvalidCopy, message, advice);
        };
        let device = self.device();
        let program = self.program(module, device)?;
        let variable = self.gpu.symbol(program, &symbol).ok_or(Error::InvalidSymbol)?;
        let mut block = Block::new(variable.base, variable.bytes, Kind::Device, device);
        block.variable = variable.name.or(Some(symbol));
        Ok(self.blocks.entry(variable.base).or_insert(block).range.clone())
    }

    pub(super) fn symbol_address(&mut self, [out, shadow, ..]: Words) -> Answer {
        let variable = self.variable(shadow)?;
        self.store_word(out, variable.start)
    }

    pub(super) fn symbol_size(&mut self, [out, shadow, ..]: Words) -> Answer {
        let variable = self.variable(shadow)?;
        self.store_word(out, variable.end - variable.start)
    }

    pub(super) fn function(&self, stub: u64) -> Answer<Rc<Function>> {
        self.code.kernels.get(&stub).cloned().ok_or(Error::InvalidResourceHandle)
    }

    pub(super) fn max_dynamic_shared_bytes(&self, stub: u64, function: &Function) -> u32 {
        let set = self.code.settings.get(&(stub, self.device(), MAX_DYNAMIC_SHARED_BYTES)).copied();
        set.unwrap_or(DEFAULT_SHARED_BYTES.saturating_sub(function.resources.shared_bytes))
    }

    pub(super) fn occupancy(&self, function: &Function, threads: u32, dynamic_bytes: u64) -> Occupancy {
        let Resources { registers, shared_bytes, .. } = function.resources;
        self.machine.occupancy(threads, registers, dynamic_bytes.saturating_add(shared_bytes.into()))
    }

    pub(super) fn function_attributes(&mut self, words: Words) -> Answer {
        let [stub, shared, local, threads, registers, ptx, binary, dynamic, carve_out, ..] = words;
        let function = self.function(stub)?;
        self.store_word(shared, function.resources.shared_bytes.into())?;
        self.store_word(local, function.resources.local_bytes.into())?;
        let preferred = self.code.settings.get(&(stub, self.device(), PREFERRED_CARVE_OUT)).copied();
        let values = [
            (threads, function.max_threads()),
            (registers, function.resources.registers),
            (ptx, ARCHITECTURE),
            (binary, ARCHITECTURE),
            (dynamic, self.max_dynamic_shared_bytes(stub, &function)),
            (carve_out, preferred.unwrap_or(u32::MAX)),
        ];
        values.into_iter().try_for_each(|(out, value)| self.store_int(out, value))
    }

    pub(super) fn set_function_attribute(&mut self, [stub, attribute, value, ..]: Words) -> Answer {
        let room =
            self.machine.max_block_shared_bytes().saturating_sub(self.function(stub)?.resources.shared_bytes);
        match attribute {
            MAX_DYNAMIC_SHARED_BYTES => require(value <= room.into())?,
            PREFERRED_CARVE_OUT => require((-1..=100).contains(&(value as i64)))?,
            _ => return self.unsupported("A thread block cluster"),
        }
        self.code.settings.insert((stub, self.device(), attribute), value as u32);
        Ok(())
    }

    pub(super) fn resident_blocks(&mut self, [out, stub, threads, dynamic_bytes, ..]: Words) -> Answer {
        let function = self.function(stub)?;
        require(threads as i32 > 0)?;
        let fits = threads <= MAX_BLOCK_THREADS.into()
            && dynamic_bytes <= self.max_dynamic_shared_bytes(stub, &function).into();
        let blocks =
            if fits { self.occupancy(&function, threads as u32, dynamic_bytes).resident_blocks } else { 0 };
        self.store_int(out, blocks)
    }

    pub(super) fn spare_shared_bytes(&mut self, [out, stub, blocks, ..]: Words) -> Answer {
        let function = self.function(stub)?;
        require(blocks as i32 > 0)?;
        let share = self.machine.shared_bytes / blocks as u32 / 128 * 128;
        let spare = share.saturating_sub(cost::RESERVED_SHARED_BYTES + function.resources.shared_bytes);
        self.store_word(out, spare.min(self.max_dynamic_shared_bytes(stub, &function)).into())
    }
}
