//! Runs a shader of the playground on WebGPU.

use warpschool_api::{BufferView, DeviceInfo};
use warpschool_judge::{DeviceError, WebGpu};
use wgpu::BufferUsages;

use super::setup::{Dispatch, Setup};
use crate::webgpu;

/// Gives the device and the buffers as the shader left them, or why it cannot.
pub async fn run(source: &str, setup: &Setup<'_>) -> Result<(DeviceInfo, Vec<BufferView>), String> {
    let gpu = webgpu::open().await?;
    let (buffers, error) = gpu.scoped(|| submit(&gpu, source, setup));
    let views = async {
        gpu.settle(error).await?;
        let mut views = Vec::new();
        for (buffer, on_gpu) in setup.buffers.iter().zip(&buffers) {
            views.push(buffer.view(&gpu.read(on_gpu, 0, buffer.shown_bytes() as u64).await?));
        }
        Ok(views)
    }
    .await;
    buffers.iter().for_each(wgpu::Buffer::destroy);
    views.map(|views| (gpu.info(), views)).map_err(|error| match error {
        DeviceError::Fault(why) | DeviceError::Unavailable(why) => why,
        DeviceError::Rejected(_) => "WebGPU refused the shader.".into(),
    })
}

fn submit(gpu: &WebGpu, source: &str, setup: &Setup) -> Vec<wgpu::Buffer> {
    let (device, queue) = gpu.wgpu();
    let usage =
        BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let mut buffers = Vec::new();
    for buffer in &setup.buffers {
        let on_gpu = gpu.buffer(buffer.bytes.len() as u64, usage);
        queue.write_buffer(&on_gpu, 0, &buffer.bytes);
        buffers.push(on_gpu);
    }
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let shader = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    for &Dispatch { kernel, workgroups: [x, y, z] } in &setup.dispatches {
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &shader,
            entry_point: Some(&kernel.name),
            compilation_options: Default::default(),
            cache: None,
        });
        let mut groups = std::collections::BTreeMap::<u32, Vec<_>>::new();
        for index in setup.bound_by(kernel) {
            let (buffer, resource) = (&setup.buffers[index], buffers[index].as_entire_binding());
            groups
                .entry(buffer.group)
                .or_default()
                .push(wgpu::BindGroupEntry { binding: buffer.binding, resource });
        }
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            for (&number, entries) in &groups {
                let layout = &pipeline.get_bind_group_layout(number);
                let group =
                    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
                pass.set_bind_group(number, &group, &[]);
            }
            pass.dispatch_workgroups(x, y, z);
        });
    }
    buffers
}
