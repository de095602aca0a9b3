use wgpu::BufferUsages;

use super::WebGpu;
use crate::DeviceError;

/// Sums the time of compute passes, from the GPU's timestamps around each.
pub(super) struct Clock {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    used: u32,
    ticks: u64,
}

impl Clock {
    const QUERIES: u32 = 512;

    /// Nothing where the adapter has no timestamps.
    pub fn new(gpu: &WebGpu) -> Option<Self> {
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let set = wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: Self::QUERIES,
            };
            let bytes = u64::from(Self::QUERIES * wgpu::QUERY_SIZE);
            let resolved = gpu.buffer(bytes, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
            Self { queries: gpu.device.create_query_set(&set), resolved, used: 0, ticks: 0 }
        })
    }

    pub async fn next_pass(
        &mut self,
        gpu: &WebGpu,
    ) -> Result<wgpu::ComputePassTimestampWrites<'_>, DeviceError> {
        if self.used == Self::QUERIES {
            self.collect(gpu).await?;
        }
        self.used += 2;
        Ok(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(self.used - 2),
            end_of_pass_write_index: Some(self.used - 1),
        })
    }

    /// Browsers coarsen timestamps, so a short kernel may seem to take no time. That is no measurement.
    pub async fn take_seconds(&mut self, gpu: &WebGpu) -> Result<Option<f64>, DeviceError> {
        self.collect(gpu).await?;
        let ticks = std::mem::take(&mut self.ticks);
        Ok((ticks > 0).then(|| ticks as f64 * f64::from(gpu.queue.get_timestamp_period()) * 1e-9))
    }

    async fn collect(&mut self, gpu: &WebGpu) -> Result<(), DeviceError> {
        let used = std::mem::take(&mut self.used);
        if used > 0 {
            gpu.submit(|encoder| encoder.resolve_query_set(&self.queries, 0..used, &self.resolved, 0));
            let bytes = gpu.read(&self.resolved, 0, u64::from(used * wgpu::QUERY_SIZE)).await?;
            for &[start, end] in bytes.as_chunks::<8>().0.as_chunks().0 {
                self.ticks += u64::from_le_bytes(end).saturating_sub(u64::from_le_bytes(start));
            }
        }
        Ok(())
    }
}
