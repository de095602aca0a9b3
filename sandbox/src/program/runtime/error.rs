//! The values of `cudaError_t` that the runtime returns.

use warpschool_api::FindingKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Error {
    InvalidValue = 1,
    MemoryAllocation = 2,
    InvalidPitchValue = 12,
    InvalidSymbol = 13,
    InvalidChannelDescriptor = 20,
    InvalidMemcpyDirection = 21,
    InvalidFilterSetting = 26,
    InvalidNormSetting = 27,
    InvalidDevice = 101,
    UnsupportedLimit = 215,
    PeerAccessUnsupported = 217,
    InvalidResourceHandle = 400,
    IllegalState = 401,
    NotReady = 600,
    IllegalAddress = 700,
    LaunchOutOfResources = 701,
    PeerAccessAlreadyEnabled = 704,
    PeerAccessNotEnabled = 705,
    Assert = 710,
    HostMemoryAlreadyRegistered = 712,
    HostMemoryNotRegistered = 713,
    MisalignedAddress = 716,
    LaunchFailure = 719,
    CooperativeLaunchTooLarge = 720,
    NotPermitted = 800,
    NotSupported = 801,
    StreamCaptureUnsupported = 900,
    Unknown = 999,
}

impl Error {
    /// What a real GPU says of a kernel that ended in this way.
    pub fn of_fault(kind: FindingKind) -> Self {
        match kind {
            FindingKind::OutOfBounds | FindingKind::InvalidPointer | FindingKind::UseAfterFree => {
                Self::IllegalAddress
            }
            FindingKind::Misaligned => Self::MisalignedAddress,
            FindingKind::Assertion => Self::Assert,
            _ => Self::LaunchFailure,
        }
    }
}

pub type Answer<T = ()> = Result<T, Error>;

/// Returns [`Error::InvalidValue`] unless the condition holds.
pub fn require(condition: bool) -> Answer {
    if condition { Ok(()) } else { Err(Error::InvalidValue) }
}
