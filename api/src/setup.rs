//! The machine on which a program is timed, and what its budgets count there. See `docs/virtual-time.md`.

use serde::{Deserialize, Serialize};

use crate::Preset;

/// The devices, the links and the CPU. What is absent is as the preset has it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub preset: Preset,
    pub devices: Vec<DeviceSetup>,
    /// Of each device.
    pub multiprocessors: Option<u32>,
    /// The queues of each device through which kernels pass. Absent where each stream has its own.
    pub queues: Option<u32>,
    pub cores: u32,
    pub cpu_speed: f64,
    pub host_link: Option<Link>,
    /// Between two devices of one node.
    pub device_link: Option<Link>,
    pub node_link: Option<Link>,
}

impl Setup {
    pub const MAX_DEVICES: u32 = 8;

    /// Equal devices in one node.
    pub fn new(preset: Preset, devices: u32) -> Self {
        Self {
            preset,
            devices: vec![DeviceSetup { speed: 1.0, node: 0 }; devices as usize],
            multiprocessors: None,
            queues: None,
            cores: 4,
            cpu_speed: 1.0,
            host_link: None,
            device_link: None,
            node_link: None,
        }
    }

    pub fn share_a_node(&self, device: usize, other: usize) -> bool {
        self.devices[device].node == self.devices[other].node
    }
}

impl Default for Setup {
    fn default() -> Self {
        Self::new(Preset::default(), 1)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DeviceSetup {
    /// Of its kernels, as a multiple of the preset's.
    pub speed: f64,
    pub node: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// In bytes per nanosecond, which is GB/s.
    pub rate: f64,
    pub latency_ns: f64,
}

impl Link {
    pub fn copy_ns(self, bytes: u64) -> u64 {
        (self.latency_ns + bytes as f64 / self.rate) as u64
    }
}

/// The copies from one device to another.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PeerTraffic {
    pub copies: u64,
    pub bytes: u64,
    /// Those of them that go from one node to another.
    pub node_copies: u64,
    pub node_bytes: u64,
}

/// How well a program's work was laid out in virtual time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// From the start of the first work to the end of the last.
    pub makespan_ns: u64,
    /// These four are sums over the pieces of work, however they overlap.
    pub kernel_ns: u64,
    pub upload_ns: u64,
    pub download_ns: u64,
    pub cpu_ns: u64,
    pub overlap_ns: u64,
    pub hidden_transfer_ns: u64,
    /// Summed over the devices: the part of the makespan in which one runs no kernel.
    pub idle_ns: u64,
    /// The busiest device's time in kernels, over the mean of all devices.
    pub imbalance: f64,
    /// The most that run at once on one device.
    pub concurrent_kernels: u64,
    pub host_launches: u64,
    pub launching_threads: u64,
    pub host_waits: u64,
    pub device_waits: u64,
    pub peers: PeerTraffic,
}

impl Schedule {
    /// Under the names that budgets use.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let times = [
            ("makespan_seconds", self.makespan_ns),
            ("kernel_seconds", self.kernel_ns),
            ("upload_seconds", self.upload_ns),
            ("download_seconds", self.download_ns),
            ("cpu_seconds", self.cpu_ns),
            ("overlap_seconds", self.overlap_ns),
            ("hidden_transfer_seconds", self.hidden_transfer_ns),
            ("idle_seconds", self.idle_ns),
        ];
        let counts = [
            ("concurrent_kernels", self.concurrent_kernels),
            ("host_launches", self.host_launches),
            ("launching_threads", self.launching_threads),
            ("host_waits", self.host_waits),
            ("device_waits", self.device_waits),
            ("peer_copies", self.peers.copies),
            ("peer_bytes", self.peers.bytes),
            ("node_copies", self.peers.node_copies),
            ("node_bytes", self.peers.node_bytes),
        ];
        let times = times.into_iter().map(|(name, ns)| (name, ns as f64 / 1e9));
        times.chain(counts.map(|(name, count)| (name, count as f64))).chain([("imbalance", self.imbalance)])
    }
}
