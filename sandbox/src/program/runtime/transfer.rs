//! What a copy or memset moves: a box of bytes, one row high and one slice deep in the simplest case.

use std::ops::Range;

/// Bytes in a row, rows in a slice, and slices.
pub type Extent = [u64; 3];

/// One end of a copy.
#[derive(Debug, Clone, Copy)]
pub struct Region {
    pub address: u64,
    pub pitch: u64,
    /// Rows from one slice to the next.
    pub rows: u64,
}

impl Region {
    pub fn flat(address: u64) -> Self {
        Self::pitched(address, u64::MAX)
    }

    pub fn pitched(address: u64, pitch: u64) -> Self {
        Self { address, pitch, rows: u64::MAX }
    }

    /// Saturates, which no allocation is large enough for.
    fn offset(&self, [x, y, z]: [u64; 3]) -> u64 {
        z.saturating_mul(self.rows).saturating_add(y).saturating_mul(self.pitch).saturating_add(x)
    }

    pub fn at(self, position: [u64; 3]) -> Self {
        Self { address: self.address.saturating_add(self.offset(position)), ..self }
    }

    /// From its first byte to its last, gaps included.
    pub fn span(&self, [width, height, depth]: Extent) -> u64 {
        self.offset([width, height - 1, depth - 1])
    }

    pub fn rows(self, [width, height, depth]: Extent) -> impl Iterator<Item = Range<u64>> {
        let starts = (0..depth).flat_map(move |z| (0..height).map(move |y| self.at([0, y, z]).address));
        starts.map(move |start| start..start.saturating_add(width))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Transfer {
    pub to: Region,
    pub source: Source,
    pub extent: Extent,
}

#[derive(Debug, Clone, Copy)]
pub enum Source {
    Memory(Region),
    Byte(u8),
}

impl Transfer {
    pub fn bytes(&self) -> u64 {
        self.extent.into_iter().fold(1, u64::saturating_mul)
    }

    pub fn ends(&self) -> impl Iterator<Item = (Region, bool)> + use<> {
        let from = if let Source::Memory(from) = self.source { Some((from, false)) } else { None };
        [(self.to, true)].into_iter().chain(from)
    }

    /// As one row, where neither end has gaps.
    pub fn joined(self) -> Self {
        let is_solid = self.ends().all(|(region, _)| region.span(self.extent) == self.bytes());
        if is_solid { Self { extent: [self.bytes(), 1, 1], ..self } } else { self }
    }
}
