//! The judge's device on the one OpenCL platform that the jail shows.

use std::collections::BTreeMap;
use std::ptr;

use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::{self, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU};
use opencl3::error_codes::{
    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES, ClError,
};
use opencl3::event::Event;
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use warpschool_api::{DeviceInfo, DeviceKind, Diagnostic};
use warpschool_judge::{Argument, BufferPlan, Device, DeviceError, Launch, Launched, Plan};

use super::clang::{self, FILE_NAME};
use crate::SOURCE_DIR;

pub struct OpenClDevice {
    context: Context,
    queue: CommandQueue,
    info: DeviceInfo,
    source: String,
    kernels: BTreeMap<String, Kernel>,
    buffers: Vec<Buffer<u8>>,
    /// One for each launch of the case.
    events: Vec<Event>,
}

impl OpenClDevice {
    /// Opens the platform's first GPU, or else its first device.
    pub fn open(source: String) -> Result<Self, String> {
        let open = || -> Result<Option<Self>, ClError> {
            let Some(platform) = opencl3::platform::get_platforms()?.into_iter().next() else {
                return Ok(None);
            };
            let first = |kind| platform.get_devices(kind).ok()?.into_iter().next();
            let (id, kind) = match (first(CL_DEVICE_TYPE_GPU), first(CL_DEVICE_TYPE_ALL)) {
                (Some(id), _) => (id, DeviceKind::Gpu),
                (_, Some(id)) => (id, DeviceKind::Software),
                _ => return Ok(None),
            };
            let device = device::Device::new(id);
            let context = Context::from_device(&device)?;
            let queue = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)?;
            let platform = platform.name()?.replace("Portable Computing Language", "PoCL");
            let info =
                DeviceInfo { kind, name: format!("{} through OpenCL ({platform})", device.name()?.trim()) };
            Ok(Some(Self {
                context,
                queue,
                info,
                source,
                kernels: BTreeMap::new(),
                buffers: Vec::new(),
                events: Vec::new(),
            }))
        };
        open().map_err(|error| format!("OpenCL says: {error}."))?.ok_or("The platform has no device.".into())
    }
}

/// A kernel's crash shows in whichever call comes next.
fn blame(error: ClError) -> DeviceError {
    /// NVIDIA's code for a stray access.
    const ILLEGAL_ACCESS: i32 = -9999;
    match error.0 {
        CL_OUT_OF_RESOURCES
        | CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
        | CL_INVALID_WORK_GROUP_SIZE
        | ILLEGAL_ACCESS => DeviceError::Fault(format!("The kernel failed on the device: {error}.")),
        _ => DeviceError::Unavailable(format!("The OpenCL device could not do the job: {error}.")),
    }
}

impl Device for OpenClDevice {
    fn info(&self) -> DeviceInfo {
        self.info.clone()
    }

    async fn load(&mut self, plan: &Plan) -> Result<(), DeviceError> {
        // Each platform has its own name for a source that is no file.
        let named = format!("#line 1 \"{SOURCE_DIR}/{FILE_NAME}\"\n{}", self.source);
        let program =
            Program::create_and_build_from_source(&self.context, &named, "-cl-std=CL1.2").map_err(|log| {
                let heading = format!(
                    "{} does not compile this: {}",
                    self.info.name,
                    &log[..log.floor_char_boundary(2000)]
                );
                let placed = clang::read_log(&log, &self.source)
                    .into_iter()
                    .filter(|diagnostic| diagnostic.span.is_some());
                DeviceError::Rejected([Diagnostic::error(heading)].into_iter().chain(placed).collect())
            })?;
        for name in plan.kernels.iter().map(|kernel| &kernel.name) {
            self.kernels.insert(name.clone(), Kernel::create(&program, name).map_err(blame)?);
        }
        Ok(())
    }

    async fn start_case(&mut self, buffers: &[BufferPlan]) -> Result<(), DeviceError> {
        self.buffers.clear();
        for (index, plan) in buffers.iter().enumerate() {
            // SAFETY: the flags ask for no host memory, so the pointer is not used.
            let buffer = unsafe {
                Buffer::create(&self.context, CL_MEM_READ_WRITE, plan.bytes() as usize, ptr::null_mut())
            };
            self.buffers.push(buffer.map_err(blame)?);
            self.write(index, 0, &plan.poison()).await?;
        }
        Ok(())
    }

    async fn write(&mut self, buffer: usize, offset: u64, bytes: &[u8]) -> Result<(), DeviceError> {
        if bytes.is_empty() {
            return Ok(());
        }
        // SAFETY: the call blocks, so the bytes outlive it, and OpenCL checks the range.
        let written = unsafe {
            self.queue.enqueue_write_buffer(
                &mut self.buffers[buffer],
                CL_BLOCKING,
                offset as usize,
                bytes,
                &[],
            )
        };
        written.map(drop).map_err(blame)
    }

    async fn read(&mut self, buffer: usize, offset: u64, bytes: u64) -> Result<Vec<u8>, DeviceError> {
        let mut contents = vec![0; bytes as usize];
        if bytes > 0 {
            // SAFETY: as in `write`.
            let read = unsafe {
                self.queue.enqueue_read_buffer(
                    &self.buffers[buffer],
                    CL_BLOCKING,
                    offset as usize,
                    &mut contents,
                    &[],
                )
            };
            read.map_err(blame)?;
        }
        Ok(contents)
    }

    async fn copy(&mut self, to: usize, from: usize, bytes: u64) -> Result<(), DeviceError> {
        let (Ok([to, from]), 1..) = (self.buffers.get_disjoint_mut([to, from]), bytes) else { return Ok(()) };
        // SAFETY: OpenCL checks the range, and keeps both buffers until the copy is done.
        unsafe { self.queue.enqueue_copy_buffer(from, to, 0, 0, bytes as usize, &[]) }
            .map(drop)
            .map_err(blame)
    }

    async fn launch(&mut self, launch: &Launch<'_>) -> Result<Launched, DeviceError> {
        let kernel = &self.kernels[&launch.kernel.name];
        let local = launch.block.map(|size| size as usize);
        let global: [usize; 3] = std::array::from_fn(|axis| local[axis] * launch.grid[axis] as usize);
        // The simulator's `get_work_dim` counts the same way.
        let axes = global.iter().rposition(|&size| size > 1).unwrap_or(0) as u32 + 1;
        // SAFETY: the simulator has checked the parameters. Beyond that a kernel can do harm only to this
        // process, which is jailed and holds no expected value.
        let event = unsafe {
            for (index, argument) in (0..).zip(launch.arguments) {
                match argument {
                    Argument::Buffer(buffer) => kernel.set_arg(index, &self.buffers[*buffer].get()),
                    Argument::Number(bytes) => kernel.set_arg(index, bytes),
                }
                .map_err(blame)?;
            }
            self.queue.enqueue_nd_range_kernel(
                kernel.get(),
                axes,
                ptr::null(),
                global.as_ptr(),
                local.as_ptr(),
                &[],
            )
        };
        self.events.push(event.map_err(blame)?);
        Ok(Launched::unobserved(launch))
    }

    async fn finish_case(&mut self) -> Result<Option<f64>, DeviceError> {
        self.queue.finish().map_err(blame)?;
        // Only its event tells that a kernel failed.
        self.events.iter().try_for_each(Event::wait).map_err(blame)?;
        let lasted = |event: Event| {
            Ok(event.profiling_command_end()?.saturating_sub(event.profiling_command_start()?))
        };
        let nanoseconds = self.events.drain(..).map(lasted).sum::<Result<u64, ClError>>().map_err(blame)?;
        Ok(Some(nanoseconds as f64 / 1e9))
    }
}
