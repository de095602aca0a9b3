use std::collections::BTreeMap;

use warpschool_api::{DeviceInfo, Diagnostic, Language, Span};
use warpschool_simulator::{BindingAccess, Kernel, Module, ParamKind};
use wgpu::{BufferBindingType, BufferUsages};

use super::clock::Clock;
use super::{PendingError, WebGpu};
use crate::devices::{bound_buffer, interface, uniform_bytes};
use crate::{BufferPlan, Device, DeviceError, Launch, Launched, Plan, Signature};

/// One WGSL source on an open adapter.
pub struct WebGpuDevice {
    gpu: WebGpu,
    source: String,
    pipelines: BTreeMap<String, Pipeline>,
    buffers: Vec<wgpu::Buffer>,
    clock: Option<Clock>,
    /// Of work that nothing has waited for yet.
    errors: Vec<PendingError>,
}

struct Pipeline {
    kernel: Kernel,
    layout: wgpu::BindGroupLayout,
    bindings: u32,
    pipeline: wgpu::ComputePipeline,
}

impl WebGpuDevice {
    pub(super) fn new(gpu: WebGpu, source: &str) -> Self {
        let (pipelines, buffers, errors) = Default::default();
        Self { gpu, source: source.into(), pipelines, buffers, clock: None, errors }
    }

    fn enqueue<T>(&mut self, work: impl FnOnce(&Self) -> T) -> Result<T, DeviceError> {
        self.gpu.ensure_alive()?;
        let (result, error) = self.gpu.scoped(|| work(self));
        self.errors.push(error);
        Ok(result)
    }

    async fn settle(&mut self) -> Result<(), DeviceError> {
        for error in std::mem::take(&mut self.errors) {
            self.gpu.settle(error).await?;
        }
        Ok(())
    }

    /// A tab would otherwise hold large buffers until its next garbage collection.
    fn free_buffers(&mut self) {
        self.buffers.drain(..).for_each(|buffer| buffer.destroy());
    }
}

impl Drop for WebGpuDevice {
    fn drop(&mut self) {
        self.free_buffers();
    }
}

impl Pipeline {
    /// The layout has every binding that the exercise offers, whichever of them the kernel uses.
    fn new(
        device: &wgpu::Device,
        shader: &wgpu::ShaderModule,
        kernel: &Kernel,
        signature: &Signature,
    ) -> Self {
        let buffers = signature.buffers().count() as u32;
        let is_written = |wanted: u32| {
            kernel.params.iter().any(|param| {
                matches!(param.kind, ParamKind::Binding { binding, access: BindingAccess::ReadWrite, .. } if binding == wanted)
            })
        };
        let entry = |binding: u32| {
            let storage = BufferBindingType::Storage { read_only: !is_written(binding) };
            let ty = if binding < buffers { storage } else { BufferBindingType::Uniform };
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        };
        let entries: Vec<_> = (0..=buffers).map(entry).collect();
        let layout = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let groups =
            wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&layout)], ..Default::default() };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&groups)),
            module: shader,
            entry_point: Some(&signature.name),
            compilation_options: Default::default(),
            cache: None,
        });
        Self { kernel: kernel.clone(), layout, bindings: buffers + 1, pipeline }
    }
}

/// Browsers demand `enable subgroups;`, and naga, which compiles natively, refuses it.
fn for_this_compiler(source: &str) -> String {
    let source = source.trim_start_matches('\u{feff}');
    if cfg!(target_arch = "wasm32") { source.into() } else { source.replace("enable subgroups;", "") }
}

/// The browser's compiler may refuse what naga accepts.
fn diagnostic(message: wgpu::CompilationMessage) -> Option<Diagnostic> {
    let span = message.location.map(|at| {
        let (line, column) = (at.line_number, at.line_position);
        Span { line, column, end_line: line, end_column: column + at.length.max(1) }
    });
    (message.message_type == wgpu::CompilationMessageType::Error)
        .then(|| Diagnostic { span, ..Diagnostic::error(message.message) })
}

impl Device for WebGpuDevice {
    fn info(&self) -> DeviceInfo {
        self.gpu.info()
    }

    async fn load(&mut self, plan: &Plan) -> Result<(), DeviceError> {
        let module = Module::from_wgsl(&self.source).map_err(DeviceError::Rejected)?;
        let shader = self.enqueue(|this| {
            let source = wgpu::ShaderSource::Wgsl(for_this_compiler(&this.source).into());
            this.gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
        })?;
        for signature in &plan.kernels {
            let kernel = interface::find_kernel(&module, Language::Wgsl, signature)?;
            let pipeline =
                self.enqueue(|this| Pipeline::new(&this.gpu.device, &shader, kernel, signature))?;
            self.pipelines.insert(signature.name.clone(), pipeline);
        }
        self.clock = self.enqueue(|this| Clock::new(&this.gpu))?;
        let Err(refusal) = self.settle().await else { return Ok(()) };
        let messages = shader.get_compilation_info().await.messages;
        let diagnostics: Vec<_> = messages.into_iter().filter_map(diagnostic).collect();
        Err(if diagnostics.is_empty() || self.gpu.is_lost() {
            refusal
        } else {
            DeviceError::Rejected(diagnostics)
        })
    }

    async fn start_case(&mut self, buffers: &[BufferPlan]) -> Result<(), DeviceError> {
        self.free_buffers();
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        for (index, buffer) in buffers.iter().enumerate() {
            let created = self.enqueue(|this| this.gpu.buffer(buffer.bytes(), usage))?;
            self.buffers.push(created);
            self.write(index, 0, &buffer.poison()).await?;
        }
        Ok(())
    }

    async fn write(&mut self, buffer: usize, offset: u64, bytes: &[u8]) -> Result<(), DeviceError> {
        self.enqueue(|this| this.gpu.queue.write_buffer(&this.buffers[buffer], offset, bytes))
    }

    async fn read(&mut self, buffer: usize, offset: u64, bytes: u64) -> Result<Vec<u8>, DeviceError> {
        let contents = self.gpu.read(&self.buffers[buffer], offset, bytes).await;
        // An earlier error explains a failed read, and makes a successful one worthless.
        self.settle().await.and(contents)
    }

    async fn copy(&mut self, to: usize, from: usize, bytes: u64) -> Result<(), DeviceError> {
        self.enqueue(|Self { gpu, buffers, .. }| {
            gpu.submit(|encoder| encoder.copy_buffer_to_buffer(&buffers[from], 0, &buffers[to], 0, bytes));
        })
    }

    async fn launch(&mut self, launch: &Launch<'_>) -> Result<Launched, DeviceError> {
        let Self { gpu, pipelines, buffers, clock, errors, .. } = self;
        gpu.ensure_alive()?;
        let pipeline = &pipelines[&launch.kernel.name];
        interface::check_workgroup_size(&pipeline.kernel, launch.block)?;
        let timestamp_writes = match clock {
            Some(clock) => Some(clock.next_pass(gpu).await?),
            None => None,
        };
        let ((), error) = gpu.scoped(|| {
            let numbers = uniform_bytes(launch.arguments);
            let uniform = gpu.buffer(numbers.len() as u64, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
            gpu.queue.write_buffer(&uniform, 0, &numbers);
            let entry = |binding| {
                let buffer =
                    bound_buffer(launch.arguments, binding).map_or(&uniform, |index| &buffers[index]);
                wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
            };
            let entries: Vec<_> = (0..pipeline.bindings).map(entry).collect();
            let group =
                wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
            let group = gpu.device.create_bind_group(&group);
            gpu.submit(|encoder| {
                let mut pass = encoder
                    .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
                pass.set_pipeline(&pipeline.pipeline);
                pass.set_bind_group(0, &group, &[]);
                let [x, y, z] = launch.grid;
                pass.dispatch_workgroups(x, y, z);
            });
        });
        errors.push(error);
        Ok(Launched::unobserved(launch))
    }

    async fn finish_case(&mut self) -> Result<Option<f64>, DeviceError> {
        let seconds = match &mut self.clock {
            Some(clock) => clock.take_seconds(&self.gpu).await,
            None => Ok(None),
        };
        self.settle().await.and(seconds)
    }
}
