//! Every call that the runtime answers. The stand-in's functions are made from this table.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Runtime;
use super::error::Answer;
use super::wire::Words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Fails once a kernel has broken the device.
    Work,
    Query,
    /// Leaves the thread's last error alone.
    Internal,
}

pub struct Entry {
    name: &'static str,
    pub kind: Kind,
    pub handler: fn(&mut Runtime, Words) -> Answer,
}

/// The stand-in fills in their structures, so it defines them itself.
const WRITTEN_BY_HAND: [&str; 3] =
    ["cudaGetDeviceProperties", "cudaFuncGetAttributes", "cudaPointerGetAttributes"];

macro_rules! calls {
    ($($kind:ident { $($($name:literal)|+ => $handler:ident,)* })*) => {
        &[$($($(Entry {
            name: $name,
            kind: Kind::$kind,
            handler: |runtime, words| runtime.$handler(words),
        },)+)*)*]
    };
}

/// Calls share a handler where one only lacks the other's last arguments, which then read as zero.
const CALLS: &[Entry] = calls! {
    Internal {
        "register kernel" => register_kernel,
        "register variable" => register_variable,
        "register managed variable" => register_managed_variable,
        "signal" => signal,
        "wild pointer" => wild_pointer,
        "sleep" => sleep,
        "cpu work" => cpu_work,
        "deadlock" => deadlock,
        "exit" => exit,
        "measured" => measured_event,
        "omitted" => omitted_events,
        "cudaGetLastError" => take_last_error,
        "cudaPeekAtLastError" => peek_at_last_error,
    }
    Query {
        "cudaGetDeviceCount" => device_count,
        "cudaGetDevice" => get_device,
        "cudaSetDevice" => set_device,
        "cudaInitDevice" => init_device,
        "cudaChooseDevice" => choose_device,
        "cudaGetDeviceProperties" => properties,
        "cudaDeviceGetAttribute" => attribute,
        "cudaDeviceGetPCIBusId" => bus_id,
        "cudaDeviceCanAccessPeer" => can_access_peer,
        "cudaDeviceGetP2PAttribute" => peer_attribute,
        "cudaDeviceReset" => reset,
    }
    Work {
        "cudaDeviceSynchronize" => synchronize_device,
        "cudaSetDeviceFlags" => set_device_flags,
        "cudaGetDeviceFlags" => device_flags,
        "cudaDeviceSetLimit" => set_limit,
        "cudaDeviceGetLimit" => limit,
        "cudaDeviceSetCacheConfig" => set_cache_preference,
        "cudaDeviceGetCacheConfig" => cache_preference,
        "cudaDeviceGetSharedMemConfig" => bank_size,
        "cudaDeviceEnablePeerAccess" => enable_peer_access,
        "cudaDeviceDisablePeerAccess" => disable_peer_access,
        "cudaDeviceSetSharedMemConfig" | "cudaFuncSetCacheConfig" | "cudaFuncSetSharedMemConfig"
            | "cudaCtxResetPersistingL2Cache" | "cudaStreamSetAttribute" | "cudaMemPoolTrimTo"
            | "cudaMemPoolSetAttribute" | "cudaGraphUpload" | "cudaProfilerStart" | "cudaProfilerStop" => take_hint,

        "cudaMalloc" => malloc,
        "cudaMallocAsync" => malloc_async,
        "cudaMallocFromPoolAsync" => malloc_from_pool,
        "cudaMallocPitch" => malloc_pitch,
        "cudaMalloc3D" => malloc_3d,
        "cudaMallocHost" | "cudaHostAlloc" => malloc_pinned,
        "cudaMallocManaged" => malloc_managed,
        "cudaFree" => free,
        "cudaFreeAsync" => free_async,
        "cudaFreeHost" => free_pinned,
        "cudaHostRegister" => pin,
        "cudaHostUnregister" => unpin,
        "cudaHostGetDevicePointer" => device_pointer,
        "cudaHostGetFlags" => pinned_flags,
        "cudaMemGetInfo" => memory_info,
        "cudaPointerGetAttributes" => pointer_attributes,
        "cudaMemAdvise" | "cudaMemPrefetchAsync" => advise,
        "cudaStreamAttachMemAsync" => attach_to_stream,
        "cudaDeviceGetDefaultMemPool" | "cudaDeviceGetMemPool" => memory_pool,
        "cudaGetSymbolAddress" => symbol_address,
        "cudaGetSymbolSize" => symbol_size,

        "cudaMemcpy" | "cudaMemcpyAsync" => memcpy,
        "cudaMemcpyPeer" | "cudaMemcpyPeerAsync" => memcpy_peer,
        "cudaMemcpy2D" | "cudaMemcpy2DAsync" => memcpy_2d,
        "cudaMemcpy3D" | "cudaMemcpy3DAsync" | "cudaMemcpy3DPeer" | "cudaMemcpy3DPeerAsync" => memcpy_3d,
        "cudaMemcpyToSymbol" | "cudaMemcpyToSymbolAsync" => memcpy_to_symbol,
        "cudaMemcpyFromSymbol" | "cudaMemcpyFromSymbolAsync" => memcpy_from_symbol,
        "cudaMemset" | "cudaMemsetAsync" => memset,
        "cudaMemset2D" | "cudaMemset2DAsync" => memset_2d,
        "cudaMemset3D" | "cudaMemset3DAsync" => memset_3d,

        "cudaMallocArray" => malloc_array,
        "cudaMalloc3DArray" => malloc_3d_array,
        "cudaFreeArray" => free_array,
        "cudaMemcpy2DToArray" | "cudaMemcpy2DToArrayAsync" => memcpy_2d_to_array,
        "cudaMemcpy2DFromArray" | "cudaMemcpy2DFromArrayAsync" => memcpy_2d_from_array,
        "cudaMemcpy2DArrayToArray" => memcpy_between_arrays,
        "cudaMemcpyToArray" | "cudaMemcpyToArrayAsync" => memcpy_to_array,
        "cudaMemcpyFromArray" | "cudaMemcpyFromArrayAsync" => memcpy_from_array,
        "cudaCreateTextureObject" => create_texture,
        "cudaCreateSurfaceObject" => create_surface,
        "cudaDestroyTextureObject" | "cudaDestroySurfaceObject" => destroy_texture,

        "cudaStreamCreate" | "cudaStreamCreateWithFlags" | "cudaStreamCreateWithPriority" => create_stream,
        "cudaStreamDestroy" => destroy_stream,
        "cudaStreamSynchronize" => synchronize_stream,
        "cudaStreamQuery" => query_stream,
        "cudaStreamWaitEvent" => wait_for_event,
        "cudaStreamGetFlags" => stream_flags,
        "cudaStreamGetPriority" => stream_priority,
        "cudaStreamGetDevice" => stream_device,
        "cudaStreamGetId" => stream_id,
        "cudaDeviceGetStreamPriorityRange" => priority_range,
        "cudaStreamAddCallback" => add_callback,
        "cudaLaunchHostFunc" => launch_host_function,
        "cudaEventCreate" | "cudaEventCreateWithFlags" => create_event,
        "cudaEventDestroy" => destroy_event,
        "cudaEventRecord" | "cudaEventRecordWithFlags" => record_event,
        "cudaEventSynchronize" => synchronize_event,
        "cudaEventQuery" => query_event,
        "cudaEventElapsedTime" => elapsed_time,

        "cudaStreamBeginCapture" => begin_capture,
        "cudaStreamEndCapture" => end_capture,
        "cudaStreamIsCapturing" => is_capturing,
        "cudaGraphInstantiate" | "cudaGraphInstantiateWithFlags" | "cudaGraphClone" => copy_graph,
        "cudaGraphLaunch" => launch_graph,
        "cudaGraphDestroy" | "cudaGraphExecDestroy" => destroy_graph,

        "<<<...>>>" | "cudaLaunchKernel" => launch,
        "cudaLaunchCooperativeKernel" => launch_cooperative,
        "cudaLaunchKernelExC" => launch_configured,
        "cudaFuncGetAttributes" => function_attributes,
        "cudaFuncSetAttribute" => set_function_attribute,
        "cudaOccupancyMaxActiveBlocksPerMultiprocessor"
            | "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags" => resident_blocks,
        "cudaOccupancyAvailableDynamicSMemPerBlock" => spare_shared_bytes,
    }
};

pub fn find(name: &str) -> Option<&'static Entry> {
    static BY_NAME: LazyLock<HashMap<&str, &Entry>> =
        LazyLock::new(|| CALLS.iter().map(|entry| (entry.name, entry)).collect());
    BY_NAME.get(name).copied()
}

/// The stand-in's `forwarded.inc`.
pub fn forwarding_code() -> String {
    let names = CALLS.iter().map(|entry| entry.name);
    let forwarded = names.filter(|name| name.starts_with("cuda") && !WRITTEN_BY_HAND.contains(name));
    forwarded.map(|name| format!("FORWARD({name})\n")).collect()
}
