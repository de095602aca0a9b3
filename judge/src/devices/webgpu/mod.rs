//! WGSL on WebGPU in a tab, and on Vulkan natively, through wgpu.

mod clock;
mod device;

use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use warpschool_api::{DeviceInfo, DeviceKind};
use wgpu::{BufferUsages, ErrorFilter};

use crate::DeviceError;
pub use device::WebGpuDevice;

/// Natively, how long a wait for the GPU may last. A browser has its own watchdog.
const PATIENCE: Duration = Duration::from_secs(20);

/// An open adapter, held to WebGPU's default limits. Opening takes a while, so keep it between runs.
#[derive(Clone)]
pub struct WebGpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    info: DeviceInfo,
    lost: Arc<OnceLock<String>>,
}

impl WebGpu {
    /// The error is a sentence that says why there is no adapter.
    pub async fn request() -> Result<Self, String> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        if cfg!(target_arch = "wasm32") && !wgpu::util::is_browser_webgpu_supported().await {
            return Err("This browser offers no WebGPU adapter.".into());
        }
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = instance.request_adapter(&options).await;
        let adapter =
            adapter.map_err(|_| "No WebGPU adapter was found. It needs a GPU with a Vulkan driver.")?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features()
                & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::SUBGROUP),
            required_limits: wgpu::Limits::defaults(),
            ..Default::default()
        };
        let opened = adapter.request_device(&descriptor).await;
        let (device, queue) =
            opened.map_err(|error| format!("The WebGPU adapter would not open: {error}."))?;

        let lost = Arc::<OnceLock<String>>::default();
        let (on_loss, on_error) = (Arc::clone(&lost), Arc::clone(&lost));
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(message));
        // wgpu's own handler would panic.
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = on_error.set(error.to_string())));
        Ok(Self { device, queue, info: describe(&adapter.get_info()), lost })
    }

    pub fn info(&self) -> DeviceInfo {
        self.info.clone()
    }

    /// A lost device stays lost: request another.
    pub fn is_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    /// Gives the adapter's memory back at once. The device is lost from then on.
    pub fn close(&self) {
        self.device.destroy();
        _ = self.lost.set("it was closed".into());
    }

    pub fn device(&self, source: &str) -> WebGpuDevice {
        WebGpuDevice::new(self.clone(), source)
    }

    /// For a shader that no exercise describes, such as the playground's.
    pub fn wgpu(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.device, &self.queue)
    }

    fn ensure_alive(&self) -> Result<(), DeviceError> {
        self.lost.get().map_or(Ok(()), |reason| Err(lost(reason)))
    }

    /// Gives the work's result at once, and its first error when the GPU's process has caught up.
    pub fn scoped<T>(&self, work: impl FnOnce() -> T) -> (T, PendingError) {
        let filters = [ErrorFilter::Internal, ErrorFilter::OutOfMemory, ErrorFilter::Validation];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().map(|scope| scope.pop()).collect();
        let first = async {
            for error in errors {
                if let Some(error) = error.await {
                    return Some(error);
                }
            }
            None
        };
        (result, Box::pin(first))
    }

    pub fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    pub async fn read(&self, buffer: &wgpu::Buffer, offset: u64, bytes: u64) -> Result<Vec<u8>, DeviceError> {
        self.ensure_alive()?;
        let (sender, mapped) = futures_channel::oneshot::channel();
        let (staging, error) = self.scoped(|| {
            let staging = self.buffer(bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
            self.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, bytes));
            staging.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
            staging
        });
        let wait = wgpu::PollType::Wait { submission_index: None, timeout: Some(PATIENCE) };
        // A browser cannot wait, and polls by itself.
        if cfg!(not(target_arch = "wasm32")) && self.device.poll(wait).is_err() {
            _ = self.lost.set(format!("it was still busy after {} s", PATIENCE.as_secs()));
        }
        self.ensure_alive()?;
        let mapped = mapped.await;
        self.settle(error).await?;
        let view = mapped.ok().and_then(Result::ok).and_then(|()| staging.get_mapped_range(..).ok());
        let contents = view.map(|view| view.to_vec());
        staging.destroy();
        contents.ok_or_else(|| lost(self.lost.get_or_init(|| "a result could not be read back".into())))
    }

    pub async fn settle(&self, error: PendingError) -> Result<(), DeviceError> {
        let error = error.await;
        self.ensure_alive()?;
        error
            .map_or(Ok(()), |error| Err(DeviceError::Unavailable(format!("WebGPU refused the run: {error}"))))
    }
}

type PendingError = Pin<Box<dyn Future<Output = Option<wgpu::Error>>>>;

fn lost(reason: &str) -> DeviceError {
    let reason = if reason.is_empty() { "no reason was given" } else { reason.trim_end_matches('.') };
    DeviceError::Unavailable(format!("The WebGPU device was lost: {reason}."))
}

fn describe(adapter: &wgpu::AdapterInfo) -> DeviceInfo {
    // Browsers do not flag every software adapter, so the well-known ones go by name too.
    const SOFTWARE: [&str; 3] = ["swiftshader", "llvmpipe", "basic render"];
    let is_software = adapter.device_type == wgpu::DeviceType::Cpu
        || SOFTWARE.iter().any(|name| adapter.name.to_lowercase().contains(name));
    let name = match adapter.name.as_str() {
        "" if is_software => "the browser's fallback adapter",
        "" => "your GPU",
        name => name,
    };
    let kind = if is_software { DeviceKind::Software } else { DeviceKind::Gpu };
    DeviceInfo { kind, name: format!("{name} through WebGPU") }
}
