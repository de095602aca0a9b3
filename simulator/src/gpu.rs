//! A simulated device, as its host sees it.

use warpschool_api::Finding;

use crate::exec::{Build, SharedLayout};
use rustc_hash::FxHashMap;

use crate::ir::{Space, Variable};
use crate::memory::address::Window;
use crate::memory::{Buffer, BufferId, Memory, MemoryError, Pages};
use crate::observe::{History, Transfer, Work};
use crate::{Module, Probe, Turn};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub memory_bytes: u64,
    /// For each pass of each launch. One block may use a quarter of it.
    pub warp_instructions: u64,
    /// For each launch.
    pub printed_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_bytes: 1 << 30, warp_instructions: 500_000_000, printed_bytes: 1 << 20 }
    }
}

/// One address space, with the programs that are loaded in it. All that it does is deterministic.
pub struct Gpu {
    pub(crate) limits: Limits,
    pub(crate) memory: Memory,
    pub(crate) history: History,
    pub(crate) programs: Vec<Program>,
    pub(crate) probe: Option<Probe>,
}

pub(crate) struct Program {
    pub check: Build,
    pub profile: Option<Build>,
    pub is_checked: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ProgramId(pub(crate) usize);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Allocation {
    pub base: u64,
    pub bytes: u64,
    pub name: Option<String>,
    pub host_visible: bool,
}

impl From<&Buffer> for Allocation {
    fn from(buffer: &Buffer) -> Self {
        let host_visible = matches!(Window::of(buffer.base), Window::Host { .. });
        Self { base: buffer.base, bytes: buffer.size, name: buffer.name.clone(), host_visible }
    }
}

impl Gpu {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            memory: Memory::default(),
            history: History::default(),
            programs: Vec::new(),
            probe: None,
        }
    }

    pub fn limits_mut(&mut self) -> &mut Limits {
        &mut self.limits
    }

    pub fn used_bytes(&self) -> u64 {
        self.memory.used_bytes
    }

    /// Loads a program's unoptimised and optimised builds, which share its variables.
    ///
    /// A launch runs `check` for findings, undoes its writes, and runs `profile` for outputs and
    /// counters. With one build, one run gives all three.
    pub fn load(&mut self, check: Module, profile: Option<Module>) -> Result<ProgramId, MemoryError> {
        let is_watched = self.probe.as_ref().is_some_and(Probe::needs_watched_build);
        let check = self.place_variables(if is_watched { check.watched() } else { check }, None)?;
        let profile = profile.map(|module| self.place_variables(module, Some(&check))).transpose()?;
        self.programs.push(Program { check, profile, is_checked: true });
        Ok(ProgramId(self.programs.len() - 1))
    }

    /// Loads a build for the profile pass alone, which is faster. It finds no faults, and drops
    /// stray accesses in silence, so this is for code that has passed a check.
    pub fn load_unchecked(&mut self, module: Module) -> Result<ProgramId, MemoryError> {
        let program = self.load(module, None)?;
        self.programs[program.0].is_checked = false;
        Ok(program)
    }

    fn place_variables(&mut self, module: Module, other: Option<&Build>) -> Result<Build, MemoryError> {
        self.memory.capacity = self.limits.memory_bytes;
        let variables = &module.parts().variables;
        let mut twins = other.map(Build::variables_by_symbol).unwrap_or_default();
        let (mut addresses, mut fresh) = (Vec::new(), Vec::new());
        for variable in variables {
            // Builds number their string constants differently, so a name alone is not enough.
            let is_same =
                |twin: &Variable| (twin.bytes, &twin.initial) == (variable.bytes, &variable.initial);
            let namesakes = twins.entry(&variable.symbol).or_default();
            let address = match namesakes.iter().position(|(twin, _)| is_same(twin)) {
                _ if !matches!(variable.space, Space::Global | Space::Managed | Space::Constant) => 0,
                Some(index) => namesakes.remove(index).1,
                None => {
                    let id = self.allocate_variable(variable)?;
                    fresh.push((variable, id));
                    self.memory[id].base
                }
            };
            addresses.push(address);
        }
        for (variable, id) in fresh {
            for pointer in &variable.pointers {
                let address = addresses[pointer.to.0 as usize].wrapping_add_signed(pointer.offset);
                self.write(self.memory[id].base + pointer.at as u64, &address.to_le_bytes())?;
            }
        }
        Ok(Build { module: module.clone(), addresses })
    }

    fn allocate_variable(&mut self, variable: &Variable) -> Result<BufferId, MemoryError> {
        let id = self.memory.allocate(variable.bytes, variable.space == Space::Managed)?;
        let buffer = &mut self.memory[id];
        buffer.set.mark(0..variable.bytes as usize, true);
        buffer.data.iter_mut().zip(&variable.initial).for_each(|(byte, initial)| *byte = *initial);
        (buffer.name, buffer.shape) = (Some(variable.name.clone()), variable.shape.clone());
        (buffer.is_variable, buffer.is_constant) = (true, variable.space == Space::Constant);
        Ok(id)
    }

    /// The address of new memory, which is unset. Findings call it by the kernel parameter that it
    /// is passed as, or else by `name`.
    pub fn allocate(&mut self, name: Option<&str>, bytes: u64) -> Result<u64, MemoryError> {
        self.memory.capacity = self.limits.memory_bytes;
        let id = self.memory.allocate(bytes, false)?;
        self.memory[id].name = name.map(str::to_owned);
        Ok(self.memory[id].base)
    }

    /// Makes pinned or managed memory of at most 1 GiB. The address is page-aligned, never reused,
    /// and free for a host process to map the same pages at.
    pub fn attach(&mut self, pages: Pages) -> Result<u64, MemoryError> {
        self.memory.adopt(pages, true).map(|id| self.memory[id].base)
    }

    /// Moves an allocation's contents into pages that are at least as large, and uses those from now on.
    pub fn back_with(&mut self, address: u64, mut pages: Pages) -> Result<(), MemoryError> {
        let id = self.memory.live_buffer(address)?;
        let buffer = &mut self.memory[id];
        let too_small = MemoryError::OutOfRange { offset: 0, bytes: buffer.size, size: pages.len() as u64 };
        let size = buffer.size as usize;
        pages.get_mut(..size).ok_or(too_small)?.copy_from_slice(&buffer.data[..size]);
        buffer.data = pages;
        Ok(())
    }

    pub fn free(&mut self, address: u64) -> Result<(), MemoryError> {
        self.memory.free(address).map(|id| self.history.forget(id))
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        self.stretch(address, bytes.len() as u64, true).map(|stretch| stretch.copy_from_slice(bytes))
    }

    /// Writes poison: a kernel that depends on these bytes has an `uninitialized` finding.
    pub fn write_unset(&mut self, address: u64, bytes: &[u8]) -> Result<(), MemoryError> {
        self.stretch(address, bytes.len() as u64, false).map(|stretch| stretch.copy_from_slice(bytes))
    }

    pub fn fill(&mut self, address: u64, value: u8, bytes: u64) -> Result<(), MemoryError> {
        self.stretch(address, bytes, true).map(|stretch| stretch.fill(value))
    }

    fn stretch(&mut self, address: u64, bytes: u64, is_set: bool) -> Result<&mut [u8], MemoryError> {
        let (id, range) = self.memory.locate(address, bytes)?;
        if let Some(probe) = &mut self.probe {
            probe.note_host_write(id, range.clone(), None);
        }
        let buffer = &mut self.memory[id];
        buffer.set.mark(range.clone(), is_set);
        Ok(&mut buffer.data[range])
    }

    pub fn read(&self, address: u64, into: &mut [u8]) -> Result<(), MemoryError> {
        let (id, range) = self.memory.locate(address, into.len() as u64)?;
        into.copy_from_slice(&self.memory[id].data[range]);
        Ok(())
    }

    /// How many of these bytes nothing has written.
    pub fn unset_bytes(&self, address: u64, bytes: u64) -> Result<u64, MemoryError> {
        let (id, range) = self.memory.locate(address, bytes)?;
        Ok(self.memory[id].set.unset_runs(range).iter().map(|run| run.len() as u64).sum())
    }

    /// Bytes that were unset stay so, unless the host can see them.
    pub fn copy(&mut self, to: u64, from: u64, bytes: u64) -> Result<(), MemoryError> {
        let ((source, from), (target, to)) =
            (self.memory.locate(from, bytes)?, self.memory.locate(to, bytes)?);
        let (data, unset) = (
            self.memory[source].data[from.clone()].to_vec(),
            self.memory[source].set.unset_runs(from.clone()),
        );
        if let Some(probe) = &mut self.probe {
            probe.note_host_write(target, to.clone(), Some((source, from.start)));
        }
        let buffer = &mut self.memory[target];
        buffer.data[to.clone()].copy_from_slice(&data);
        buffer.set.mark(to.clone(), true);
        if !Allocation::from(&*buffer).host_visible {
            let moved = |offset: usize| offset - from.start + to.start;
            unset.into_iter().for_each(|run| buffer.set.mark(moved(run.start)..moved(run.end), false));
        }
        Ok(())
    }

    /// The allocation that an address lies in or has strayed from.
    pub fn allocation(&self, address: u64) -> Result<Allocation, MemoryError> {
        self.memory.live_buffer(address).map(|id| (&self.memory[id]).into())
    }

    /// A `__device__`, `__managed__` or `__constant__` variable.
    pub fn symbol(&self, program: ProgramId, name: &str) -> Option<Allocation> {
        let Program { check, profile, .. } = &self.programs[program.0];
        let mut variables = profile.iter().chain([check]).flat_map(Build::variables);
        self.allocation(variables.find(|(variable, address)| variable.symbol == name && *address != 0)?.1)
            .ok()
    }

    /// The `__managed__` variables, by symbol.
    pub fn managed_symbols(&self, program: ProgramId) -> Vec<(String, Allocation)> {
        let managed = self.programs[program.0]
            .check
            .variables()
            .filter(|(variable, _)| variable.space == Space::Managed);
        managed
            .filter_map(|(variable, address)| Some((variable.symbol.clone(), self.allocation(address).ok()?)))
            .collect()
    }

    /// Makes a program use the `__managed__` variables of an earlier load of the same modules, as devices do.
    pub fn share_managed(&mut self, program: ProgramId, first: ProgramId) {
        let shared: FxHashMap<_, _> = self.managed_symbols(first).into_iter().collect();
        for (_, own) in self.managed_symbols(program) {
            // Fails for none of these, which are live.
            let _ = self.free(own.base);
        }
        let Program { check, profile, .. } = &mut self.programs[program.0];
        for Build { module, addresses } in profile.iter_mut().chain([check]) {
            for (variable, address) in module.parts().variables.iter().zip(addresses) {
                *address = shared.get(&variable.symbol).map_or(*address, |allocation| allocation.base);
            }
        }
    }

    pub fn static_shared_bytes(&self, program: ProgramId, kernel: &str) -> Option<u32> {
        let Program { check, profile, .. } = &self.programs[program.0];
        let mut modules = profile.iter().chain([check]).map(|build| &build.module);
        modules.find_map(|module| Some(SharedLayout::fixed(module, module.kernel(kernel)?.function).bytes))
    }

    /// Records a copy or memset for the race check between streams, and gives its own race, if any.
    pub fn note_transfer(
        &mut self,
        address: u64,
        bytes: u64,
        is_write: bool,
        turn: &Turn,
        host_file: Option<String>,
        host_line: Option<u32>,
    ) -> Option<Finding> {
        let (buffer, range) = self.memory.locate(address, bytes).ok()?;
        let transfer = Transfer { buffer, range, is_write, file: host_file, line: host_line };
        let concurrent = self.history.begin(Work::Transfer(transfer.clone()), Some(turn));
        // Each device of a program loads the same modules.
        let files = self.programs.last().map_or(&[][..], |program| &program.check.module.parts().files);
        self.history.check_transfer(&transfer, &concurrent, self.memory[buffer].name.as_deref(), files)
    }
}

impl Build {
    fn variables(&self) -> impl Iterator<Item = (&Variable, u64)> {
        self.module.parts().variables.iter().zip(self.addresses.iter().copied())
    }

    fn variables_by_symbol(&self) -> FxHashMap<&str, Vec<(&Variable, u64)>> {
        let mut by_symbol = FxHashMap::<&str, Vec<_>>::default();
        self.variables().for_each(|entry| by_symbol.entry(&entry.0.symbol).or_default().push(entry));
        by_symbol
    }
}
