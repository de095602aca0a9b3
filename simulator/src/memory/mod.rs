//! The device's global memory: buffers, and the means to undo a pass over them.

pub mod address;
mod set_bytes;

use std::ops::{DerefMut, Range};
use std::sync::Arc;

use address::{HOST_WINDOWS, MAX_BUFFER_BYTES, Window};
pub use set_bytes::SetBytes;

use crate::ir::Shape;

/// A buffer's bytes, which may be pages that a host process shares.
pub type Pages = Box<dyn DerefMut<Target = [u8]> + Send>;

/// Addresses are never reused, so that a freed buffer is always recognised. This bounds their number.
const MAX_BUFFERS: usize = 1 << 21;
const UNDO_PAGE_BYTES: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum MemoryError {
    #[error("the simulated device is out of memory")]
    OutOfMemory,
    #[error("the address is not in device memory")]
    NotAllocated,
    #[error("the memory has been freed")]
    Freed,
    #[error("{bytes} bytes at offset {offset} do not fit a buffer of {size} bytes")]
    OutOfRange { offset: i64, bytes: u64, size: u64 },
    #[error("the address is not the start of a buffer")]
    NotABase,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BufferId(pub usize);

pub struct Buffer {
    pub base: u64,
    pub size: u64,
    pub data: Pages,
    pub set: SetBytes,
    pub name: Option<String>,
    /// A variable does not take the names of the parameters that it is passed as.
    pub is_variable: bool,
    /// Where the pointer that gave it its name points.
    pub name_offset: i64,
    pub shape: Option<Arc<Shape>>,
    pub is_constant: bool,
    pub is_freed: bool,
    /// What the pages held before the pass that will be undone.
    saved_pages: Vec<Option<Box<[u8]>>>,
}

#[derive(Default)]
pub struct Memory {
    buffers: Vec<Buffer>,
    host_windows: [Vec<BufferId>; 2],
    pub used_bytes: u64,
    pub capacity: u64,
    /// By their handles.
    pub textures: rustc_hash::FxHashMap<u64, crate::Texture>,
    pub textures_made: u64,
    undo: Option<Undo>,
}

#[derive(Default)]
struct Undo {
    buffer_count: usize,
    written: Vec<BufferId>,
    freed: Vec<BufferId>,
}

impl Memory {
    /// A buffer of zeros that count as unset.
    pub fn allocate(&mut self, bytes: u64, host_visible: bool) -> Result<BufferId, MemoryError> {
        if self.used_bytes.saturating_add(bytes) > self.capacity || bytes > MAX_BUFFER_BYTES {
            return Err(MemoryError::OutOfMemory);
        }
        let id = self.adopt(Box::new(vec![0; bytes as usize]), host_visible)?;
        // The host's own writes cannot be seen, so memory that it shares counts as set.
        self[id].set = SetBytes::new(bytes as usize, host_visible);
        Ok(id)
    }

    /// Makes a buffer of bytes that count as set.
    pub fn adopt(&mut self, data: Pages, host_visible: bool) -> Result<BufferId, MemoryError> {
        let (id, size) = (BufferId(self.buffers.len()), data.len() as u64);
        if id.0 == MAX_BUFFERS {
            return Err(MemoryError::OutOfMemory);
        }
        let mut base = address::device(id.0);
        if host_visible {
            let mut classes = HOST_WINDOWS.iter().zip(&mut self.host_windows);
            let free_window =
                classes.find_map(|(windows, taken)| Some((windows.base(taken.len(), size)?, taken)));
            let (host_base, taken) = free_window.ok_or(MemoryError::OutOfMemory)?;
            taken.push(id);
            base = host_base;
        }
        self.used_bytes += size;
        self.buffers.push(Buffer {
            base,
            size,
            set: SetBytes::new(data.len(), true),
            data,
            name: None,
            is_variable: false,
            name_offset: 0,
            shape: None,
            is_constant: false,
            is_freed: false,
            saved_pages: Vec::new(),
        });
        Ok(id)
    }

    pub fn free(&mut self, address: u64) -> Result<BufferId, MemoryError> {
        let id = self.live_buffer(address)?;
        if self[id].base != address {
            return Err(MemoryError::NotABase);
        }
        self[id].is_freed = true;
        self.used_bytes -= self[id].size;
        match &mut self.undo {
            Some(undo) if id.0 < undo.buffer_count => undo.freed.push(id),
            _ => self.release(id),
        }
        Ok(id)
    }

    fn release(&mut self, id: BufferId) {
        self[id].data = Box::new(Vec::new());
        self[id].set = SetBytes::default();
    }

    #[inline]
    pub fn buffer_in(&self, window: Window) -> Option<BufferId> {
        match window {
            Window::Device(index) => (index < self.buffers.len()).then_some(BufferId(index)),
            Window::Host { class, index } => self.host_windows[class].get(index).copied(),
            _ => None,
        }
    }

    /// The buffer that an address lies in or near.
    pub fn live_buffer(&self, address: u64) -> Result<BufferId, MemoryError> {
        let id = self.buffer_in(Window::of(address)).ok_or(MemoryError::NotAllocated)?;
        if self[id].is_freed { Err(MemoryError::Freed) } else { Ok(id) }
    }

    pub fn locate(&self, address: u64, bytes: u64) -> Result<(BufferId, Range<usize>), MemoryError> {
        let id = self.live_buffer(address)?;
        let (offset, size) = (address.wrapping_sub(self[id].base), self[id].size);
        match offset.checked_add(bytes) {
            Some(end) if end <= size => Ok((id, offset as usize..end as usize)),
            _ => Err(MemoryError::OutOfRange { offset: offset as i64, bytes, size }),
        }
    }

    /// From here on, kernels' writes can be undone.
    pub fn begin_trial(&mut self) {
        self.undo = Some(Undo { buffer_count: self.buffers.len(), ..Undo::default() });
    }

    /// To be called before a kernel writes `bytes` at each of these offsets, which lie within the bounds.
    #[inline]
    pub fn prepare_write(&mut self, id: BufferId, offsets: &[u32], (low, high): (u32, u32), bytes: u32) {
        let Some(undo) = self.undo.as_mut().filter(|undo| id.0 < undo.buffer_count) else { return };
        let buffer = &mut self.buffers[id.0];
        if buffer.saved_pages.is_empty() {
            buffer.saved_pages.resize(buffer.data.len().div_ceil(UNDO_PAGE_BYTES), None);
            undo.written.push(id);
        }
        let page_of = |offset: u32| offset as usize / UNDO_PAGE_BYTES;

        let ends = [low, high];
        let distinct = if page_of(high) - page_of(low) <= 1 { &ends[..] } else { offsets };
        for page in distinct.iter().flat_map(|&first| [page_of(first), page_of(first + bytes - 1)]) {
            if buffer.saved_pages[page].is_none() {
                buffer.saved_pages[page] = buffer.data.chunks(UNDO_PAGE_BYTES).nth(page).map(Box::from);
            }
        }
    }

    /// Restores what buffers held and which existed. Bytes that the trial set stay marked so.
    pub fn undo_trial(&mut self) {
        let undo = self.undo.take().unwrap_or_default();
        for id in undo.written {
            let saved_pages = std::mem::take(&mut self[id].saved_pages);
            for (page, saved) in self[id].data.chunks_mut(UNDO_PAGE_BYTES).zip(saved_pages) {
                if let Some(saved) = saved {
                    page.copy_from_slice(&saved);
                }
            }
        }
        for id in undo.freed {
            self[id].is_freed = false;
            self.used_bytes += self[id].size;
        }
        for index in undo.buffer_count..self.buffers.len() {
            // Fails only for those that the trial itself freed.
            let _ = self.free(self.buffers[index].base);
        }
    }

    pub fn keep_trial(&mut self) {
        let undo = self.undo.take().unwrap_or_default();
        undo.written.into_iter().for_each(|id| self[id].saved_pages = Vec::new());
        undo.freed.into_iter().for_each(|id| self.release(id));
    }
}

impl std::ops::Index<BufferId> for Memory {
    type Output = Buffer;

    #[inline]
    fn index(&self, id: BufferId) -> &Buffer {
        &self.buffers[id.0]
    }
}

impl std::ops::IndexMut<BufferId> for Memory {
    #[inline]
    fn index_mut(&mut self, id: BufferId) -> &mut Buffer {
        &mut self.buffers[id.0]
    }
}

/// Shared or local memory.
#[derive(Default)]
pub struct Scratch {
    pub data: Vec<u8>,
    pub set: SetBytes,
}
