struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> votes: array<i32>;
@group(0) @binding(1) var<storage, read_write> tallies: array<i32>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(256)
fn count_votes(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if (i < params.n) {
        tallies[votes[i]] += 1;
    }
}
