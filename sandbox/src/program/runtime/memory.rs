//! Allocations of every kind, and what lies at an address.

use std::ops::Range;

use warpschool_api::{Finding, FindingKind};
use warpschool_simulator::is_device_address;

use super::arena::pages_around;
use super::error::{Answer, Error, require};
use super::lines::Site;
use super::wire::Words;
use super::{Runtime, counted};
use warpschool_api::cost::CALL_NS;

const PITCH_BYTES: u64 = 512;
const MAPPED_FLAG: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Device,
    Array,
    Pinned,
    Managed,
}

impl Kind {
    fn noun(self) -> &'static str {
        match self {
            Self::Device => "device memory",
            Self::Array => "CUDA array",
            Self::Pinned => "pinned host memory",
            Self::Managed => "managed memory",
        }
    }

    fn freed_by(self) -> &'static str {
        match self {
            Self::Device | Self::Managed => "cudaFree",
            Self::Array => "cudaFreeArray",
            Self::Pinned => "cudaFreeHost",
        }
    }

    pub fn is_on_host_too(self) -> bool {
        matches!(self, Self::Pinned | Self::Managed)
    }
}

#[derive(Debug, Clone)]
pub struct Block {
    pub range: Range<u64>,
    pub kind: Kind,
    pub device: usize,
    /// The name of a `__device__`, `__constant__` or `__managed__` variable, which is never freed.
    pub variable: Option<String>,
    pub made: Site,
    pub freed: Option<Site>,
    flags: u32,
    /// Where it lies in the shared file.
    offset: Option<u64>,
}

impl Block {
    pub fn new(base: u64, bytes: u64, kind: Kind, device: usize) -> Self {
        let range = base..base + bytes;
        Self {
            range,
            kind,
            device,
            variable: None,
            made: Site::default(),
            freed: None,
            flags: 0,
            offset: None,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// Such as "the device memory allocated on line 12", for a finding at `here`.
    pub fn describe(&self, here: &Site) -> String {
        match &self.variable {
            Some(name) => format!("`{name}`"),
            None => format!("the {} allocated{}", self.kind.noun(), self.made.seen_from(here)),
        }
    }
}

/// What lies at an address.
#[derive(Debug, Clone)]
pub enum Place {
    /// The program's own memory, or nothing at all.
    Pageable,
    Registered,
    /// At or near this block, which may have been freed.
    Block(Block),
    /// A device address that is near no allocation.
    Stray,
}

impl Runtime<'_> {
    pub(super) fn place(&self, address: u64) -> Place {
        let below = self.blocks.range(..=address).next_back().map(|(_, block)| block);
        let is_near = |block: &&Block| match block.kind.is_on_host_too() {
            true => address <= pages_around(&block.range).end,
            false => {
                is_device_address(address) && address - block.range.start < 2 * block.bytes() + (1 << 20)
            }
        };
        match below.filter(is_near) {
            Some(block) => Place::Block(block.clone()),
            None if is_device_address(address) => Place::Stray,
            None if self.pin_at(address).is_some() => Place::Registered,
            None => Place::Pageable,
        }
    }

    pub(super) fn live_block(&self, address: u64) -> Option<&Block> {
        let (_, block) = self.blocks.range(..=address).next_back()?;
        (block.freed.is_none() && block.range.contains(&address)).then_some(block)
    }

    /// Reads small pieces of the program's memory.
    pub(super) fn load(&mut self, pieces: &[(u64, usize)]) -> Answer<Vec<Vec<u8>>> {
        for &(address, _) in pieces {
            self.lift_guards_at(address);
        }
        let mut loaded = Vec::new();
        for batch in pieces.chunks(super::Wire::MAX_READS) {
            loaded.extend(self.wire.read(batch).ok_or(Error::InvalidValue)?);
        }
        Ok(loaded)
    }

    /// Writes a call's result where the program asked for it.
    pub(super) fn store(&mut self, address: u64, bytes: &[u8]) -> Answer {
        require(address != 0)?;
        self.lift_guards_at(address);
        self.wire.write(address, bytes);
        Ok(())
    }

    pub(super) fn store_int(&mut self, address: u64, value: u32) -> Answer {
        self.store(address, &value.to_le_bytes())
    }

    pub(super) fn store_word(&mut self, address: u64, value: u64) -> Answer {
        self.store(address, &value.to_le_bytes())
    }

    /// No bytes give a null pointer.
    pub(super) fn allocate(&mut self, kind: Kind, bytes: u64, flags: u32) -> Answer<u64> {
        self.spend(CALL_NS);
        if bytes == 0 {
            return Ok(0);
        }
        let (device, size) = (self.device(), self.job.simulation.memory_bytes);
        let block = if kind.is_on_host_too() {
            self.share(bytes, kind, |gpu, pages| gpu.attach(Box::new(pages)).ok())
        } else if bytes <= size - self.devices[device].used_bytes {
            let base = self.gpu.allocate(None, bytes).ok();
            base.inspect(|_| self.devices[device].used_bytes += bytes)
                .map(|base| Block::new(base, bytes, kind, device))
        } else {
            None
        };
        let Some(block) = block else {
            let (name, megabytes) = (&self.caller.name, size >> 20);
            let message = format!("`{name}` cannot have {}, so it fails.", counted(bytes, "byte"));
            let advice =
                format!("There are {megabytes} MB of this kind of memory. Use less, or free some first.");
            let finding = Finding::error(FindingKind::InvalidPointer, message).with_advice(advice);
            self.warn_at(&self.caller.site.clone(), finding);
            return Err(Error::MemoryAllocation);
        };
        let base = block.range.start;
        self.blocks.insert(base, Block { made: self.caller.site.clone(), flags, ..block });
        let shared = self.shared_blocks.iter().filter_map(|base| self.blocks.get(base));
        let managed = shared.filter(|block| block.kind == Kind::Managed).map(Block::bytes);
        let held_bytes = self.devices.iter().map(|device| device.used_bytes).chain(managed).sum();
        self.recorder.record(&crate::program::journal::Record::Allocated(held_bytes));
        Ok(base)
    }

    /// Makes pages that the program has at the address at which `attach` gives them to the GPU.
    pub(super) fn share(
        &mut self,
        bytes: u64,
        kind: Kind,
        attach: impl FnOnce(&mut warpschool_simulator::Gpu, memmap2::MmapMut) -> Option<u64>,
    ) -> Option<Block> {
        let (offset, pages) = self.arena.take(bytes)?;
        let Some(base) = attach(&mut self.gpu, pages) else {
            self.arena.give_back(offset);
            return None;
        };
        let block = Block { offset: Some(offset), ..Block::new(base, bytes, kind, self.device()) };
        if self.wire.map(pages_around(&block.range), offset) {
            self.shared_blocks.insert(base);
            return Some(block);
        }
        self.discard(&block);
        None
    }

    fn discard(&mut self, block: &Block) {
        if self.gpu.free(block.range.start).is_err() {
            return;
        }
        match block.offset {
            Some(offset) => {
                self.lift_guards_at(block.range.start);
                self.shared_blocks.remove(&block.range.start);
                self.wire.unmap(pages_around(&block.range));
                self.arena.give_back(offset);
            }
            None => self.devices[block.device].used_bytes -= block.bytes(),
        }
    }

    pub(super) fn release(&mut self, block: Block) {
        self.discard(&block);
        self.blocks.insert(block.range.start, Block { freed: Some(self.caller.site.clone()), ..block });
    }

    fn held_blocks(&self) -> Vec<Block> {
        self.blocks
            .values()
            .filter(|block| block.freed.is_none() && block.variable.is_none())
            .cloned()
            .collect()
    }

    pub(super) fn release_all(&mut self, device: usize) {
        for block in self.held_blocks().into_iter().filter(|block| block.device == device) {
            self.release(block);
        }
    }

    pub(super) fn report_leaks(&mut self) {
        for block in self.held_blocks() {
            let message =
                format!("This {} ({}) is never freed.", block.kind.noun(), counted(block.bytes(), "byte"));
            let advice = format!("Call `{}` when the program is done with it.", block.kind.freed_by());
            self.warn_at(&block.made, Finding::error(FindingKind::Leak, message).with_advice(advice));
        }
    }

    /// The block that `freer`, or a call like it, may free at this address.
    pub(super) fn block_to_free(&mut self, address: u64, freer: &str) -> Answer<Block> {
        use FindingKind::{InvalidPointer, UseAfterFree};
        let here = &self.caller.site;
        let (kind, problem, advice) = match self.place(address) {
            Place::Block(block) => match &block.freed {
                Some(freed) => (
                    UseAfterFree,
                    format!("{}, which was already freed{}", block.describe(here), freed.seen_from(here)),
                    "Free each allocation once. Setting the pointer to `nullptr` makes a second call harmless.".into(),
                ),
                None if block.variable.is_some() => (
                    InvalidPointer,
                    format!("the variable {}", block.describe(here)),
                    "A variable lasts as long as the program. Remove this call.".into(),
                ),
                None if block.kind.freed_by() != freer => {
                    (InvalidPointer, block.describe(here), format!("Free it with `{}`.", block.kind.freed_by()))
                }
                None if address != block.range.start => (
                    InvalidPointer,
                    format!("a pointer {} into {}", counted(address - block.range.start, "byte"), block.describe(here)),
                    "Free the very pointer that the allocation returned.".into(),
                ),
                None => return Ok(block),
            },
            _ => (
                InvalidPointer,
                "a pointer that CUDA did not allocate".into(),
                "Memory from `malloc` or `new` is freed with `free` or `delete`.".into(),
            ),
        };
        self.refuse(Error::InvalidValue, kind, format!("`{}` is given {problem}.", self.caller.name), &advice)
    }

    /// The host crashed in C's `free` of this address. False if that is not CUDA's memory.
    pub(super) fn report_wrong_free(&mut self, address: u64) -> bool {
        let Some(block) = self.live_block(address).filter(|block| block.variable.is_none()) else {
            return false;
        };
        let message = format!("`free` or `delete` is given {}.", block.describe(&self.caller.site));
        let advice = format!("Free it with `{}`.", block.kind.freed_by());
        self.report(Finding::error(FindingKind::InvalidPointer, message).with_advice(advice));
        true
    }

    /// Freeing waits for the device, so that no kernel loses its memory.
    pub(super) fn wait_and_free(&mut self, address: u64, freer: &str) -> Answer {
        if address != 0 {
            let block = self.block_to_free(address, freer)?;
            self.wait_for_device(block.device)?;
            self.release(block);
        }
        Ok(())
    }

    fn allocate_to(&mut self, out: u64, kind: Kind, bytes: u64, flags: u64) -> Answer {
        require(out != 0)?;
        let base = self.allocate(kind, bytes, flags as u32);
        self.store_word(out, base.unwrap_or(0))?;
        base.map(drop)
    }

    pub(super) fn malloc(&mut self, [out, bytes, ..]: Words) -> Answer {
        self.allocate_to(out, Kind::Device, bytes, 0)
    }

    pub(super) fn malloc_pinned(&mut self, [out, bytes, flags, ..]: Words) -> Answer {
        require(flags < 8)?;
        self.allocate_to(out, Kind::Pinned, bytes, flags)
    }

    pub(super) fn malloc_managed(&mut self, [out, bytes, flags, ..]: Words) -> Answer {
        require(matches!(flags, 1 | 2))?;
        self.allocate_to(out, Kind::Managed, bytes, 0)
    }

    pub(super) fn malloc_async(&mut self, [out, bytes, stream, ..]: Words) -> Answer {
        self.uncaptured_stream(stream)?;
        self.allocate_to(out, Kind::Device, bytes, 0)
    }

    pub(super) fn malloc_from_pool(&mut self, mut words: Words) -> Answer {
        const POOL: usize = 2;
        words.copy_within(POOL + 1.., POOL);
        self.malloc_async(words)
    }

    pub(super) fn malloc_pitch(&mut self, [out, pitch_out, width, height, ..]: Words) -> Answer {
        self.allocate_rows(out, pitch_out, width, height)
    }

    /// `out` is a `cudaPitchedPtr`: pointer, pitch, width and height.
    pub(super) fn malloc_3d(&mut self, [out, width, height, depth, ..]: Words) -> Answer {
        self.allocate_rows(out, out.wrapping_add(8), width, height.saturating_mul(depth))?;
        self.store(out.wrapping_add(16), [width, height].map(u64::to_le_bytes).as_flattened())
    }

    fn allocate_rows(&mut self, out: u64, pitch_out: u64, width: u64, rows: u64) -> Answer {
        let pitch = width.checked_next_multiple_of(PITCH_BYTES).ok_or(Error::InvalidValue)?;
        self.allocate_to(out, Kind::Device, pitch.saturating_mul(rows), 0)?;
        self.store_word(pitch_out, pitch)
    }

    pub(super) fn free(&mut self, [address, ..]: Words) -> Answer {
        self.wait_and_free(address, "cudaFree")
    }

    pub(super) fn free_pinned(&mut self, [address, ..]: Words) -> Answer {
        self.wait_and_free(address, "cudaFreeHost")
    }

    pub(super) fn free_async(&mut self, [address, stream, ..]: Words) -> Answer {
        let stream = self.uncaptured_stream(stream)?;
        if address != 0 {
            let block = self.block_to_free(address, "cudaFree")?;
            self.spend(CALL_NS);
            // To another stream that still uses the memory, freeing it is as bad as writing it.
            let turn = self.timeline.begin(stream);
            self.note_access(&block.range, true, &turn);
            self.release(block);
        }
        Ok(())
    }

    pub(super) fn pinned_flags(&mut self, [out, address, ..]: Words) -> Answer {
        let block = self.live_block(address).filter(|block| block.kind == Kind::Pinned);
        self.store_int(out, block.ok_or(Error::InvalidValue)?.flags | MAPPED_FLAG)
    }

    pub(super) fn memory_info(&mut self, [free, total, ..]: Words) -> Answer {
        let size = self.job.simulation.memory_bytes;
        for (out, value) in [(free, size - self.devices[self.device()].used_bytes), (total, size)] {
            if out != 0 {
                self.store_word(out, value)?;
            }
        }
        Ok(())
    }

    pub(super) fn pointer_attributes(
        &mut self,
        [address, kind, device, on_device, on_host, ..]: Words,
    ) -> Answer {
        const NO_DEVICE: u32 = -2i32 as u32;
        let address = self.behind_alias(address);
        let known = self.live_block(address).map(|block| (block.kind, block.device as u32));
        let facts = match (known, self.alias_of(address)) {
            (Some((Kind::Pinned, device)), _) => (1, device, address, address),
            (Some((Kind::Device | Kind::Array, device)), _) => (2, device, address, 0),
            (Some((Kind::Managed, device)), _) => (3, device, address, address),
            (None, Some(alias)) => (1, self.device() as u32, alias, address),
            (None, None) => (0, NO_DEVICE, 0, address),
        };
        self.store_int(kind, facts.0)?;
        self.store_int(device, facts.1)?;
        self.store_word(on_device, facts.2)?;
        self.store_word(on_host, facts.3)
    }

    /// Managed memory never migrates here, so advice changes nothing.
    pub(super) fn advise(&mut self, [address, bytes, ..]: Words) -> Answer {
        self.require_managed(address, bytes)
    }

    pub(super) fn attach_to_stream(&mut self, [stream, address, bytes, ..]: Words) -> Answer {
        self.stream(stream)?;
        self.require_managed(address, bytes)
    }

    fn require_managed(&self, address: u64, bytes: u64) -> Answer {
        let block = self.live_block(address);
        require(block.is_some_and(|block| block.kind == Kind::Managed && bytes <= block.range.end - address))
    }

    pub(super) fn memory_pool(&mut self, [out, device, ..]: Words) -> Answer {
        let handle = self.device_numbered(device)? as u64 + 1;
        self.store_word(out, handle)
    }
}
