//! What the bits of an address mean.
//!
//! Every buffer and variable lies alone in the middle of a wide window of addresses. A stray index
//! therefore never reaches a neighbour, and still tells which variable it strayed from.

/// The low word of a buffer's or a frame's first byte.
pub const MIDDLE: u32 = 1 << 31;
pub const MAX_BUFFER_BYTES: u64 = 1 << 30;

const DEVICE: u32 = 0x4;
const LOCAL: u32 = 0x5;
const STRAY: u32 = 0x6;
const FUNCTION: u32 = 0x7;
/// The high word of every address in shared memory, whose low word PTX also uses alone.
pub const SHARED_HIGH_WORD: u32 = 0x3000_0000;

const SHARED_WINDOW_BITS: u32 = 22;
pub const MAX_SHARED_VARIABLES: usize = (1 << (32 - SHARED_WINDOW_BITS)) - 1;

/// Windows that a host process can map too. Most such buffers are small, and need many windows.
#[derive(Clone, Copy)]
pub struct HostWindows {
    start: u64,
    bits: u32,
}

pub const HOST_WINDOWS: [HostWindows; 2] =
    [HostWindows { start: 0x1000_0000_0000, bits: 24 }, HostWindows { start: 0x3000_0000_0000, bits: 32 }];

impl HostWindows {
    const SPAN: u64 = 0x2000_0000_0000;

    /// The address of a buffer in the window with this index, if it has room to spare there.
    pub fn base(self, index: usize, bytes: u64) -> Option<u64> {
        let offset = (index as u64) << self.bits;
        (offset < Self::SPAN && bytes <= 1 << (self.bits - 2))
            .then_some(self.start + offset + (1 << (self.bits - 1)))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Window {
    Device(usize),
    Host {
        class: usize,
        index: usize,
    },
    Shared(usize),
    Local(usize),
    /// Made by an index that was out of range.
    Stray(usize),
    Nowhere,
}

impl Window {
    #[inline]
    pub fn of(address: u64) -> Self {
        let (lo, hi) = (address as u32, (address >> 32) as u32);
        let index = (hi << 4 >> 8) as usize;
        match hi >> 28 {
            DEVICE => Self::Device(index),
            LOCAL => Self::Local(index),
            STRAY => Self::Stray(index),
            _ if hi == SHARED_HIGH_WORD => {
                (lo as usize >> SHARED_WINDOW_BITS).checked_sub(1).map_or(Self::Nowhere, Self::Shared)
            }
            _ => (HOST_WINDOWS.iter().enumerate())
                .find_map(|(class, windows)| {
                    let offset =
                        address.checked_sub(windows.start).filter(|&offset| offset < HostWindows::SPAN)?;
                    Some(Self::Host { class, index: (offset >> windows.bits) as usize })
                })
                .unwrap_or(Self::Nowhere),
        }
    }
}

fn middle_of(tag: u32, index: usize) -> u64 {
    u64::from(tag << 28 | (index as u32) << 4 | 8) << 32 | u64::from(MIDDLE)
}

pub fn device(index: usize) -> u64 {
    middle_of(DEVICE, index)
}

/// Offsets are part of local and shared addresses so that alignment is as on hardware.
pub fn local(index: usize, frame_offset: u32) -> u64 {
    middle_of(LOCAL, index) + u64::from(frame_offset)
}

pub fn shared(index: usize, block_offset: u32) -> u64 {
    let middle = (2 * index as u32 + 3) << (SHARED_WINDOW_BITS - 1);
    u64::from(SHARED_HIGH_WORD) << 32 | u64::from(middle + block_offset)
}

pub fn stray(index: usize) -> u64 {
    middle_of(STRAY, index)
}

/// Comes from the name, so that a pointer stored by one build of a program is good in the other.
pub fn function(symbol: &str) -> u64 {
    let hash = symbol.bytes().fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    u64::from(FUNCTION) << 60 | hash >> 8 << 4
}

/// Whether this points at or near memory that only the device can reach.
pub fn is_device_address(address: u64) -> bool {
    matches!(Window::of(address), Window::Device(_))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapped_unsigned_index_stays_in_its_buffers_window() {
        assert_eq!(Window::of(device(7) + 4 * u64::from(u32::MAX)), Window::Device(7));
        assert_eq!(Window::of(device(7) - 4), Window::Device(7));
    }

    #[test]
    fn each_kind_of_address_is_told_apart() {
        assert_eq!(Window::of(shared(3, 4096) - 8192), Window::Shared(3));
        assert_eq!(Window::of(local(2, 16)), Window::Local(2));
        assert_eq!(
            Window::of(HOST_WINDOWS[1].base(5, 1 << 30).unwrap()),
            Window::Host { class: 1, index: 5 }
        );
        for host_pointer in [0, 0x5555_5555_9000, 0x7ffc_0000_1000, function("f")] {
            assert_eq!(Window::of(host_pointer), Window::Nowhere);
        }
    }
}
