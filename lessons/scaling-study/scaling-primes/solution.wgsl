struct Params {
    n: u32,
    stretch: u32,
}

@group(0) @binding(0) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(1) var<uniform> params: Params;

// A prime p is counted in counts[p / stretch]. counts starts at zero.
// Launched with at least n / 2 threads.
@compute @workgroup_size(128)
fn count_primes(@builtin(global_invocation_id) id: vec3u) {
    let thread = id.x;
    // BEGIN SOLUTION: Test this thread's candidate, and count it if it is a prime below n.
    // 1 is no prime, so its thread takes the only even one.
    let candidate = select(2u * thread + 1u, 2u, thread == 0u);
    if (candidate >= params.n) {
        return;
    }
    for (var divisor = 3u; divisor * divisor <= candidate; divisor += 2u) {
        if (candidate % divisor == 0u) {
            return;
        }
    }
    atomicAdd(&counts[candidate / params.stretch], 1u);
    // END SOLUTION
}
