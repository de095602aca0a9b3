//! An NVIDIA GPU, through its driver.

use std::collections::BTreeMap;
use std::sync::Arc;

use cudarc::driver::sys::{self, CUdevice_attribute, CUevent_flags, CUresult};
use cudarc::driver::{
    CudaContext, CudaEvent, CudaFunction, CudaSlice, CudaStream, DriverError, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;
use warpschool_api::{DeviceInfo, DeviceKind};
use warpschool_judge::{Argument, BufferPlan, Device, DeviceError, Launch, Launched, Plan};
use warpschool_simulator::Module;

pub struct CudaDevice {
    stream: Arc<CudaStream>,
    name: String,
    architecture: String,
    cubin: Vec<u8>,
    ptx: String,
    kernels: BTreeMap<String, CudaFunction>,
    buffers: Vec<CudaSlice<u8>>,
    /// Twice the L2 cache. Writing it evicts a case's inputs, which would otherwise be read faster than memory allows.
    eviction: CudaSlice<u8>,
    /// Around each launch of the case, and each copy within the device.
    events: Vec<(CudaEvent, CudaEvent)>,
}

impl CudaDevice {
    /// Opens the first GPU. `ptx` is of the same source as `cubin`.
    pub fn open(cubin: Vec<u8>, ptx: String) -> Result<Self, String> {
        // SAFETY: this loads NVIDIA's driver, whose initialisers are sound.
        if !unsafe { sys::is_culib_present() } {
            return Err("NVIDIA's driver (libcuda.so.1) is not installed.".into());
        }
        let open = || {
            let context = CudaContext::new(0)?;
            // SAFETY: all work goes to one stream, so it needs no events to order it.
            unsafe { context.disable_event_tracking() };
            let (major, minor) = context.compute_capability()?;
            let cache_bytes = context.attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?;
            Ok(Self {
                stream: context.default_stream(),
                name: format!("{} through CUDA", context.name()?),
                architecture: format!("sm_{major}{minor}"),
                cubin,
                ptx,
                kernels: BTreeMap::new(),
                buffers: Vec::new(),
                eviction: context.default_stream().alloc_zeros(2 * cache_bytes as usize)?,
                events: Vec::new(),
            })
        };
        open().map_err(|error| format!("NVIDIA's driver says: {}.", describe(error)))
    }

    fn start_cold(&mut self) -> Result<(), DeviceError> {
        if self.events.is_empty() {
            self.stream.memset_zeros(&mut self.eviction).map_err(blame)?;
        }
        Ok(())
    }

    pub fn architecture(&self) -> &str {
        &self.architecture
    }
}

fn describe(error: DriverError) -> String {
    error.error_string().map_or_else(|_| format!("{:?}", error.0), |text| text.to_string_lossy().into())
}

/// A kernel's crash shows in whichever call comes next.
fn blame(error: DriverError) -> DeviceError {
    use CUresult::*;
    match error.0 {
        CUDA_ERROR_ILLEGAL_ADDRESS
        | CUDA_ERROR_MISALIGNED_ADDRESS
        | CUDA_ERROR_INVALID_ADDRESS_SPACE
        | CUDA_ERROR_ILLEGAL_INSTRUCTION
        | CUDA_ERROR_INVALID_PC
        | CUDA_ERROR_HARDWARE_STACK_ERROR
        | CUDA_ERROR_ASSERT
        | CUDA_ERROR_LAUNCH_FAILED
        | CUDA_ERROR_LAUNCH_TIMEOUT
        | CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES => {
            DeviceError::Fault(format!("The kernel failed on the GPU: {}.", describe(error)))
        }
        _ => DeviceError::Unavailable(format!("The GPU could not do the job: {}.", describe(error))),
    }
}

impl Device for CudaDevice {
    fn info(&self) -> DeviceInfo {
        DeviceInfo { kind: DeviceKind::Gpu, name: self.name.clone() }
    }

    async fn load(&mut self, plan: &Plan) -> Result<(), DeviceError> {
        let names =
            Module::from_ptx(&self.ptx).map_err(|error| DeviceError::Unavailable(error.to_string()))?;
        let module =
            self.stream.context().load_module(Ptx::from_binary(self.cubin.clone())).map_err(blame)?;
        for name in plan.kernels.iter().map(|kernel| &kernel.name) {
            let symbol = names.kernel(name).map_or(name, |kernel| &kernel.symbol);
            self.kernels.insert(name.clone(), module.load_function(symbol).map_err(blame)?);
        }
        Ok(())
    }

    async fn start_case(&mut self, buffers: &[BufferPlan]) -> Result<(), DeviceError> {
        self.buffers.clear();
        for buffer in buffers {
            self.buffers.push(self.stream.clone_htod(&buffer.poison()).map_err(blame)?);
        }
        Ok(())
    }

    async fn write(&mut self, buffer: usize, offset: u64, bytes: &[u8]) -> Result<(), DeviceError> {
        let mut target = self.buffers[buffer].slice_mut(offset as usize..offset as usize + bytes.len());
        self.stream.memcpy_htod(bytes, &mut target).map_err(blame)
    }

    async fn read(&mut self, buffer: usize, offset: u64, bytes: u64) -> Result<Vec<u8>, DeviceError> {
        let source = self.buffers[buffer].slice(offset as usize..(offset + bytes) as usize);
        let contents = self.stream.clone_dtoh(&source).map_err(blame)?;
        self.stream.synchronize().map_err(blame)?;
        Ok(contents)
    }

    async fn copy(&mut self, to: usize, from: usize, bytes: u64) -> Result<(), DeviceError> {
        self.start_cold()?;
        let Ok([to, from]) = self.buffers.get_disjoint_mut([to, from]) else { return Ok(()) };
        let now = || self.stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT)).map_err(blame);
        let (start, range) = (now()?, ..bytes as usize);
        self.stream.memcpy_dtod(&from.slice(range), &mut to.slice_mut(range)).map_err(blame)?;
        self.events.push((start, now()?));
        Ok(())
    }

    async fn launch(&mut self, launch: &Launch<'_>) -> Result<Launched, DeviceError> {
        self.start_cold()?;
        let number = |argument: &Argument| match *argument {
            Argument::Number(bytes) => u32::from_le_bytes(bytes),
            Argument::Buffer(_) => 0,
        };
        let numbers: Vec<u32> = launch.arguments.iter().map(number).collect();
        let mut call = self.stream.launch_builder(&self.kernels[&launch.kernel.name]);
        for (argument, number) in launch.arguments.iter().zip(&numbers) {
            match *argument {
                Argument::Buffer(buffer) => call.arg(&self.buffers[buffer]),
                Argument::Number(_) => call.arg(number),
            };
        }
        let shape = LaunchConfig {
            grid_dim: launch.grid.into(),
            block_dim: launch.block.into(),
            shared_mem_bytes: 0,
        };
        // SAFETY: the simulator has checked the parameters. Beyond that a kernel can do harm only to this
        // process, which is jailed and holds no expected value.
        let events = unsafe { call.record_kernel_launch(CUevent_flags::CU_EVENT_DEFAULT).launch(shape) };
        self.events.extend(events.map_err(blame)?);
        Ok(Launched::unobserved(launch))
    }

    async fn finish_case(&mut self) -> Result<Option<f64>, DeviceError> {
        self.stream.context().synchronize().map_err(blame)?;
        let milliseconds = self.events.drain(..).map(|(start, end)| start.elapsed_ms(&end).map(f64::from));
        Ok(Some(milliseconds.sum::<Result<f64, _>>().map_err(blame)? / 1e3))
    }
}
