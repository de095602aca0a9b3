//! Memory of the program's own that it has registered with CUDA.

use std::ops::Range;

use super::Runtime;
use super::error::{Answer, Error, require};
use super::memory::Place;
use super::wire::Words;

/// The program's own memory, after `cudaHostRegister`.
#[derive(Debug, Clone)]
pub struct Pin {
    pub range: Range<u64>,
    /// A copy on the device, which stands in for it during each launch.
    pub alias: Option<u64>,
}

impl Runtime<'_> {
    pub(super) fn pin_at(&self, address: u64) -> Option<&Pin> {
        self.pins.range(..=address).next_back().map(|(_, pin)| pin).filter(|pin| pin.range.contains(&address))
    }

    pub(super) fn pin(&mut self, [address, bytes, ..]: Words) -> Answer {
        let end = address.checked_add(bytes).ok_or(Error::InvalidValue)?;
        if self.pins.range(..end).next_back().is_some_and(|(_, pin)| pin.range.end > address) {
            return Err(Error::HostMemoryAlreadyRegistered);
        }
        require(address != 0 && bytes != 0 && matches!(self.place(address), Place::Pageable))?;
        self.pins.insert(address, Pin { range: address..end, alias: None });
        Ok(())
    }

    pub(super) fn unpin(&mut self, [address, ..]: Words) -> Answer {
        let pin = self.pins.remove(&address).ok_or(Error::HostMemoryNotRegistered)?;
        pin.alias.map_or(Ok(()), |alias| self.gpu.free(alias)).map_err(|_| Error::Unknown)
    }

    /// The address by which a kernel reaches registered memory.
    pub(super) fn alias_of(&mut self, address: u64) -> Option<u64> {
        let Pin { range, alias } = self.pin_at(address)?.clone();
        let base = alias.or_else(|| self.gpu.allocate(None, range.end - range.start).ok())?;
        let offset = address - range.start;
        self.pins.insert(range.start, Pin { range, alias: Some(base) });
        Some(base + offset)
    }

    /// The host's address for an alias, and any other address as it is.
    pub(super) fn behind_alias(&self, address: u64) -> u64 {
        let host_address = |pin: &Pin| pin.range.start.checked_add(address.checked_sub(pin.alias?)?);
        let found =
            self.pins.values().find_map(|pin| host_address(pin).filter(|own| pin.range.contains(own)));
        found.unwrap_or(address)
    }

    pub(super) fn device_pointer(&mut self, [out, address, ..]: Words) -> Answer {
        let is_mapped = self.live_block(address).is_some_and(|block| block.kind.is_on_host_too());
        let on_device =
            if is_mapped { address } else { self.alias_of(address).ok_or(Error::InvalidValue)? };
        self.store_word(out, on_device)
    }
}
