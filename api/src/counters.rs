use serde::{Deserialize, Serialize};

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What a launch, or one line of it, cost. A request is one instruction of one warp.
        #[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        #[serde(default)]
        pub struct Counters {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl Counters {
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// Each counter from its field name.
            pub fn from_fn(count: impl Fn(&str) -> u64) -> Self {
                Self { $($name: count(stringify!($name)),)* }
            }

            /// The counter with this field name.
            pub fn get(&self, name: &str) -> Option<u64> {
                match name {
                    $(stringify!($name) => Some(self.$name),)*
                    _ => None,
                }
            }
        }

        impl std::ops::AddAssign<&Counters> for Counters {
            fn add_assign(&mut self, other: &Counters) {
                $(self.$name += other.$name;)*
            }
        }
    };
}

counters! {
    /// Instructions, counted once per warp.
    warp_instructions,
    /// Instructions, counted once per active lane.
    thread_instructions,
    global_load_requests,
    /// 32-byte sectors, summed over requests.
    global_load_sectors,
    /// Loads, counted once per thread.
    global_loads,
    /// Distinct bytes that the lanes asked for, summed over requests.
    global_load_bytes_used,
    global_store_requests,
    global_store_sectors,
    global_stores,
    global_store_bytes_used,
    shared_load_requests,
    shared_store_requests,
    /// Wavefronts beyond the ideal number.
    shared_bank_conflicts,
    /// Conditional branches, counted once per warp.
    branches,
    /// Branches at which a warp's lanes went different ways.
    divergent_branches,
    /// Block-wide barriers, counted once per block.
    barriers,
    /// Shuffles, counted once per warp.
    shuffles,
    /// Atomic operations, counted once per thread.
    global_atomics,
    shared_atomics,
    /// Atomic operations that waited for another lane of their warp at the same address.
    atomic_conflicts,
    /// Floating-point operations per thread, a multiply-add being two.
    flops,
}

impl Counters {
    pub const SECTOR_BYTES: u64 = 32;

    /// Bytes that global loads and stores moved, used or not.
    pub fn global_bytes_moved(&self) -> u64 {
        (self.global_load_sectors + self.global_store_sectors) * Self::SECTOR_BYTES
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LineCounters {
    pub file: Option<String>,
    pub line: u32,
    pub counters: Counters,
}

/// The memory counters of one global buffer or shared array.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BufferCounters {
    pub name: String,
    pub counters: Counters,
}

/// One kernel launch. A hardware device leaves the counters at zero.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct LaunchReport {
    pub kernel: String,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// Static and dynamic shared memory of one block.
    pub shared_bytes: u32,
    pub counters: Counters,
    pub lines: Vec<LineCounters>,
    pub buffers: Vec<BufferCounters>,
    /// Present where ptxas counted the registers.
    pub occupancy: Option<crate::Occupancy>,
}
