struct Params {
    n: i32,
}

@group(0) @binding(0) var<storage, read> u: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read> obstacle: array<f32>;
@group(0) @binding(3) var<storage, read_write> next: array<f32>;
@group(0) @binding(4) var<uniform> params: Params;

// Launched with an invocation for each node.
@compute @workgroup_size(32, 8)
fn richardson(@builtin(global_invocation_id) id: vec3u) {
    let n = params.n;
    let x = i32(id.x);
    let y = i32(id.y);
    // BEGIN SOLUTION: Store the node's balanced height, or the obstacle's if that is higher.
    if (x < n && y < n) {
        let at = y * n + x;
        var sum = b[at];
        if (x > 0) { sum += u[at - 1]; }
        if (x < n - 1) { sum += u[at + 1]; }
        if (y > 0) { sum += u[at - n]; }
        if (y < n - 1) { sum += u[at + n]; }
        next[at] = max(0.25 * sum, obstacle[at]);
    }
    // END SOLUTION
}
