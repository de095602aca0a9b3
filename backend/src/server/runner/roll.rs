//! Who is there, by their announcements, and what they can do together.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use warpschool_api::{DeviceInfo, DeviceKind, Language};
use warpschool_classroom_api::WorkerStatus;
use warpschool_dispatch::Lane;

use crate::embedded;

/// Other releases read it too, so that an upgrade shows their workers.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Announcement {
    /// New at each start.
    pub id: String,
    pub is_server: bool,
    pub has_left: bool,
    /// A server gives its release alone.
    pub status: WorkerStatus,
    pub compilers: BTreeMap<Language, String>,
}

pub fn cpu_lane() -> Lane {
    Lane::new(&format!("{} cpu", embedded::release()))
}

pub fn device_lane(language: Language, device: &str) -> Lane {
    Lane::new(&format!("{} {language} {device}", embedded::release()))
}

#[derive(Default)]
pub struct Roll(BTreeMap<String, (Announcement, Instant)>);

/// Of the servers and workers of this release.
#[derive(Default, PartialEq)]
pub struct Capacity {
    pub servers: usize,
    pub slots: usize,
    pub device_slots: usize,
    /// Those with a worker, be it one that is stopping.
    pub lanes: BTreeSet<Lane>,
    /// The best for each language: a GPU before software, and then the commonest.
    pub devices: BTreeMap<Language, DeviceInfo>,
    pub compilers: BTreeMap<Language, BTreeSet<String>>,
}

impl Roll {
    /// Whether someone has come or gone.
    pub fn hear(&mut self, announcement: Announcement) -> bool {
        let (id, name) = (announcement.id.clone(), announcement.status.name.clone());
        let is_worker = !announcement.is_server;
        if announcement.has_left {
            return self.0.remove(&id).is_some();
        }
        let is_new = self.0.insert(id, (announcement, Instant::now())).is_none();
        if is_new && is_worker {
            tracing::info!(worker = name, "a worker has come");
        }
        is_new
    }

    pub fn forget_silent(&mut self, patience: Duration) {
        for (_, (silent, _)) in self.0.extract_if(.., |_, (_, heard)| heard.elapsed() > patience) {
            if !silent.is_server {
                tracing::warn!(worker = silent.status.name, "a worker has fallen silent");
            }
        }
    }

    pub fn workers(&self) -> Vec<WorkerStatus> {
        let workers = self.0.values().filter(|(it, _)| !it.is_server);
        let mut workers: Vec<_> = workers.map(|(it, _)| it.status.clone()).collect();
        workers.sort_by(|a, b| a.name.cmp(&b.name));
        workers
    }

    pub fn capacity(&self) -> Capacity {
        let (mut all, mut devices) = (Capacity::default(), BTreeMap::new());
        let own = self.0.values().filter(|(it, _)| it.status.release == embedded::release());
        for (Announcement { is_server, status, compilers, .. }, _) in own {
            all.servers += usize::from(*is_server);
            all.lanes.extend((status.slots > 0).then(cpu_lane));
            all.lanes.extend(status.devices.iter().map(|(&language, it)| device_lane(language, &it.name)));
            if status.is_stopping {
                continue;
            }
            all.slots += status.slots as usize;
            all.device_slots += usize::from(!status.devices.is_empty());
            for (&language, compiler) in compilers.iter().filter(|_| status.slots > 0) {
                all.compilers.entry(language).or_default().insert(compiler.clone());
            }
            for (&language, device) in &status.devices {
                devices.entry((language, &device.name)).or_insert((device, 0)).1 += 1;
            }
        }
        let mut ranked: Vec<_> = devices.into_iter().collect();
        ranked.sort_by_key(|&(_, (device, count))| (device.kind == DeviceKind::Gpu, count));
        all.devices.extend(ranked.into_iter().map(|((language, _), (device, _))| (language, device.clone())));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worker(id: &str, slots: u32, kind: DeviceKind, device: &str) -> Announcement {
        let devices = [(Language::OpenCl, DeviceInfo { kind, name: device.into() })].into();
        let status =
            WorkerStatus { release: embedded::release().into(), slots, devices, ..Default::default() };
        Announcement { id: id.into(), status, ..Announcement::default() }
    }

    #[test]
    fn one_gpu_comes_before_any_number_of_software_devices() {
        let mut roll = Roll::default();
        roll.hear(worker("a", 4, DeviceKind::Software, "PoCL"));
        roll.hear(worker("b", 4, DeviceKind::Software, "PoCL"));
        roll.hear(worker("c", 0, DeviceKind::Gpu, "A GPU"));
        let all = roll.capacity();
        assert_eq!((all.slots, &*all.devices[&Language::OpenCl].name), (8, "A GPU"));
        roll.hear(Announcement { has_left: true, ..worker("c", 0, DeviceKind::Gpu, "A GPU") });
        assert_eq!(roll.capacity().devices[&Language::OpenCl].name, "PoCL");
    }

    #[test]
    fn a_worker_of_another_release_is_listed_and_not_counted() {
        let (mut roll, mut old) = (Roll::default(), worker("a", 4, DeviceKind::Gpu, "A GPU"));
        old.status.release = "0.0.1".into();
        roll.hear(old);
        assert!(roll.workers().len() == 1 && roll.capacity() == Capacity::default());
    }
}
