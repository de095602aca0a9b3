//! The simulated devices: choosing one, its properties and limits, its errors, and its peers.

use std::collections::{BTreeSet, HashMap};

use super::Runtime;
use super::error::{Answer, Error, require};
use super::wire::Words;
use warpschool_api::cost::{self, Machine};

#[derive(Default)]
pub struct Device {
    /// A kernel's fault, and the time from which every call fails with it.
    pub fault: Option<(Error, u64)>,
    pub used_bytes: u64,
    /// The devices whose memory its kernels may use.
    pub peers: BTreeSet<usize>,
    flags: u32,
    cache_preference: u32,
    limits: HashMap<u64, u64>,
}

/// By `cudaLimit`: stack, printf buffer, heap, nesting depth (withdrawn), pending launches, fetch size, cache.
const DEFAULT_LIMITS: [Option<u64>; 7] =
    [Some(1024), Some(1 << 20), Some(8 << 20), None, Some(2048), Some(64), Some(0)];
const MAP_HOST_FLAG: u32 = 8;
const BUS_ATTRIBUTE: u64 = 33;
const LAST_ATTRIBUTE: u64 = 147;

/// Each `cudaDeviceAttr` that is not zero, with its field of `cudaDeviceProp` where it has one.
#[rustfmt::skip]
fn attributes(machine: &Machine) -> Vec<(u64, &'static str, u32)> {
    const LONG: u32 = i32::MAX as u32;
    vec![
        (1, "maxThreadsPerBlock", cost::MAX_BLOCK_THREADS),
        (2, "maxThreadsDim[0]", 1024), (3, "maxThreadsDim[1]", 1024), (4, "maxThreadsDim[2]", 64),
        (5, "maxGridSize[0]", LONG), (6, "maxGridSize[1]", 65535), (7, "maxGridSize[2]", 65535),
        (8, "sharedMemPerBlock", cost::DEFAULT_SHARED_BYTES), (9, "totalConstMem", 65536),
        (10, "warpSize", cost::WARP), (11, "memPitch", LONG), (12, "regsPerBlock", cost::MULTIPROCESSOR_REGISTERS),
        (13, "", (f64::from(machine.clock_mhz) * 1e3 * machine.speed).min(LONG.into()) as u32), (14, "textureAlignment", 512), (15, "", 1),
        (16, "multiProcessorCount", machine.multiprocessors), (19, "canMapHostMemory", 1),
        (21, "maxTexture1D", 131072), (22, "maxTexture2D[0]", 131072), (23, "maxTexture2D[1]", 65536),
        (24, "maxTexture3D[0]", 16384), (25, "maxTexture3D[1]", 16384), (26, "maxTexture3D[2]", 16384),
        (27, "maxTexture2DLayered[0]", 32768), (28, "maxTexture2DLayered[1]", 32768),
        (29, "maxTexture2DLayered[2]", 2048), (30, "surfaceAlignment", 512), (31, "concurrentKernels", 1),
        (BUS_ATTRIBUTE, "pciBusID", 1), (36, "", machine.memory_clock_mhz * 1000),
        (37, "memoryBusWidth", machine.bus_bits), (38, "l2CacheSize", machine.cache_bytes),
        (39, "maxThreadsPerMultiProcessor", machine.max_warps * cost::WARP),
        (40, "asyncEngineCount", machine.copy_engines), (41, "unifiedAddressing", 1),
        (42, "maxTexture1DLayered[0]", 32768), (43, "maxTexture1DLayered[1]", 2048),
        (45, "maxTexture2DGather[0]", 32768), (46, "maxTexture2DGather[1]", 32768),
        (51, "texturePitchAlignment", 32), (55, "maxSurface1D", 32768),
        (56, "maxSurface2D[0]", 131072), (57, "maxSurface2D[1]", 65536),
        (58, "maxSurface3D[0]", 16384), (59, "maxSurface3D[1]", 16384), (60, "maxSurface3D[2]", 16384),
        (69, "", 1 << 28), (70, "maxTexture2DLinear[0]", 131072), (71, "maxTexture2DLinear[1]", 65000),
        (72, "maxTexture2DLinear[2]", 2097120), (75, "major", 8), (78, "streamPrioritiesSupported", 1),
        (79, "globalL1CacheSupported", 1), (80, "localL1CacheSupported", 1),
        (81, "sharedMemPerMultiprocessor", machine.shared_bytes),
        (82, "regsPerMultiprocessor", cost::MULTIPROCESSOR_REGISTERS), (83, "managedMemory", 1), (87, "", 2),
        (89, "concurrentManagedAccess", 1), (90, "computePreemptionSupported", 1), (95, "cooperativeLaunch", 1),
        (97, "sharedMemPerBlockOptin", machine.max_block_shared_bytes()), (99, "hostRegisterSupported", 1),
        (106, "maxBlocksPerMultiProcessor", machine.max_blocks),
        (111, "reservedSharedMemPerBlock", cost::RESERVED_SHARED_BYTES), (115, "memoryPoolsSupported", 1),
    ]
}

/// The stand-in's `attributes.inc`, which fills a `cudaDeviceProp`.
pub fn properties_code() -> String {
    let fields =
        attributes(Machine::of(Default::default())).into_iter().filter(|(_, field, _)| !field.is_empty());
    fields.map(|(id, field, _)| format!("p->{field} = attribute(cudaDeviceAttr({id}), device);\n")).collect()
}

impl Runtime<'_> {
    pub(super) fn sticky_error(&self, device: usize) -> Answer {
        let fault = self.devices[device].fault.filter(|&(_, from_ns)| from_ns <= self.timeline.host.ns);
        fault.map_or(Ok(()), |(error, _)| Err(error))
    }

    pub(super) fn device_numbered(&self, number: u64) -> Answer<usize> {
        Some(number as usize).filter(|&device| device < self.devices.len()).ok_or(Error::InvalidDevice)
    }

    fn current(&mut self) -> &mut Device {
        let device = self.device();
        &mut self.devices[device]
    }

    pub(super) fn take_last_error(&mut self, _: Words) -> Answer {
        self.thread().last_error.take().map_or(Ok(()), Err)
    }

    pub(super) fn peek_at_last_error(&mut self, _: Words) -> Answer {
        self.thread().last_error.map_or(Ok(()), Err)
    }

    /// For calls that tune a real GPU and change no result.
    pub(super) fn take_hint(&mut self, _: Words) -> Answer {
        Ok(())
    }

    pub(super) fn device_count(&mut self, [out, ..]: Words) -> Answer {
        self.store_int(out, self.devices.len() as u32)
    }

    pub(super) fn get_device(&mut self, [out, ..]: Words) -> Answer {
        self.store_int(out, self.device() as u32)
    }

    pub(super) fn set_device(&mut self, [device, ..]: Words) -> Answer {
        self.thread().device = self.device_numbered(device)?;
        Ok(())
    }

    pub(super) fn init_device(&mut self, [device, ..]: Words) -> Answer {
        self.device_numbered(device).map(drop)
    }

    /// They all have the same properties.
    pub(super) fn choose_device(&mut self, [out, ..]: Words) -> Answer {
        self.store_int(out, 0)
    }

    pub(super) fn properties(&mut self, [device, name, memory, uuid, ..]: Words) -> Answer {
        self.device_numbered(device)?;
        self.store(name, format!("Warpschool simulator of {}\0", self.machine.name).as_bytes())?;
        self.store_word(memory, self.job.simulation.memory_bytes)?;
        self.store_word(uuid, device + 1)
    }

    pub(super) fn attribute(&mut self, [out, which, device, ..]: Words) -> Answer {
        let device = self.device_numbered(device)?;
        require((1..=LAST_ATTRIBUTE).contains(&which))?;
        let value = attributes(&Machine::of_device(self.setup, device))
            .iter()
            .find(|entry| entry.0 == which)
            .map_or(0, |entry| entry.2);
        self.store_int(out, if which == BUS_ATTRIBUTE { value + device as u32 } else { value })
    }

    pub(super) fn bus_id(&mut self, [out, room, device, ..]: Words) -> Answer {
        let id = format!("0000:{:02X}:00.0\0", self.device_numbered(device)? + 1);
        require(room as i64 >= id.len() as i64)?;
        self.store(out, id.as_bytes())
    }

    pub(super) fn synchronize_device(&mut self, _: Words) -> Answer {
        self.wait_for_device(self.device())
    }

    pub(super) fn wait_for_device(&mut self, device: usize) -> Answer {
        self.spend(cost::CALL_NS);
        self.wait_until(&self.timeline.end_of_device(device), device)
    }

    pub(super) fn reset(&mut self, _: Words) -> Answer {
        let device = self.device();
        self.current().fault = None;
        self.wait_for_device(device)?;
        self.release_all(device);
        self.code.unload(device);
        *self.current() = Device::default();
        Ok(())
    }

    pub(super) fn set_device_flags(&mut self, [flags, ..]: Words) -> Answer {
        require(flags <= 0xff)?;
        self.current().flags = flags as u32;
        Ok(())
    }

    pub(super) fn device_flags(&mut self, [out, ..]: Words) -> Answer {
        let flags = self.current().flags;
        self.store_int(out, flags | MAP_HOST_FLAG)
    }

    pub(super) fn set_limit(&mut self, [which, value, ..]: Words) -> Answer {
        DEFAULT_LIMITS.get(which as usize).ok_or(Error::UnsupportedLimit)?;
        self.current().limits.insert(which, value);
        Ok(())
    }

    pub(super) fn limit(&mut self, [out, which, ..]: Words) -> Answer {
        let value =
            self.current().limits.get(&which).copied().or_else(|| *DEFAULT_LIMITS.get(which as usize)?);
        self.store_word(out, value.ok_or(Error::UnsupportedLimit)?)
    }

    pub(super) fn set_cache_preference(&mut self, [preference, ..]: Words) -> Answer {
        self.current().cache_preference = preference as u32;
        Ok(())
    }

    pub(super) fn cache_preference(&mut self, [out, ..]: Words) -> Answer {
        let preference = self.current().cache_preference;
        self.store_int(out, preference)
    }

    pub(super) fn bank_size(&mut self, [out, ..]: Words) -> Answer {
        const FOUR_BYTES: u32 = 1;
        self.store_int(out, FOUR_BYTES)
    }

    pub(super) fn can_access_peer(&mut self, [out, device, peer, ..]: Words) -> Answer {
        let may_be_peers = self.may_be_peers(self.device_numbered(device)?, self.device_numbered(peer)?);
        self.store_int(out, may_be_peers.into())
    }

    fn may_be_peers(&self, device: usize, other: usize) -> bool {
        device != other && self.setup.share_a_node(device, other)
    }

    pub(super) fn peer_attribute(&mut self, [out, which, device, peer, ..]: Words) -> Answer {
        const ACCESS_AND_ATOMICS: [u64; 2] = [2, 3];
        let (device, peer) = (self.device_numbered(device)?, self.device_numbered(peer)?);
        if device == peer {
            return Err(Error::InvalidDevice);
        }
        self.store_int(out, (ACCESS_AND_ATOMICS.contains(&which) && self.may_be_peers(device, peer)).into())
    }

    pub(super) fn enable_peer_access(&mut self, [peer, flags, ..]: Words) -> Answer {
        let peer = self.device_numbered(peer)?;
        require(flags == 0)?;
        if !self.may_be_peers(self.device(), peer) {
            return Err(Error::PeerAccessUnsupported);
        }
        self.current().peers.insert(peer).then_some(()).ok_or(Error::PeerAccessAlreadyEnabled)
    }

    pub(super) fn disable_peer_access(&mut self, [peer, ..]: Words) -> Answer {
        let peer = self.device_numbered(peer)?;
        self.current().peers.remove(&peer).then_some(()).ok_or(Error::PeerAccessNotEnabled)
    }
}
