struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read_write> lengths: array<u32>;
@group(0) @binding(1) var<uniform> params: Params;

// The length of a start s goes in lengths[s - 1], for s from 1 to n.
// Launched with at least (n + 1) / 2 threads.
@compute @workgroup_size(128)
fn collatz(@builtin(global_invocation_id) id: vec3u) {
    let n = params.n;
    let thread = id.x;
    // BEGIN SOLUTION: Follow one odd start down to 1. Store its length, and those of its doublings.
    var start = 2u * thread + 1u;
    if (start > n) {
        return;
    }
    var steps = 0u;
    var x = start;
    while (x != 1u) {
        x = 3u * x + 1u;
        let halvings = countTrailingZeros(x);
        x >>= halvings;
        steps += 1u + halvings;
    }

    for (; start <= n; start *= 2u) {
        lengths[start - 1u] = steps;
        steps++;
    }
    // END SOLUTION
}
