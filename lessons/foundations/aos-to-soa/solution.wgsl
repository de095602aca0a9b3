const FIELDS = 4u;

// Field f of record i is records[i * FIELDS + f]. new_table is as long as records.
@group(0) @binding(0) var<storage, read> records: array<f32>;
@group(0) @binding(1) var<storage, read_write> new_table: array<f32>;
@group(0) @binding(2) var<uniform> count: Count;

struct Count {
    n: u32,
}

@compute @workgroup_size(256)
fn rearrange(@builtin(global_invocation_id) id: vec3u) {
    let n = count.n;
    let i = id.x;
    // BEGIN SOLUTION: Copy the fields of record i into new_table, in a layout that suits add_field.
    if (i < n) {
        for (var field = 0u; field < FIELDS; field++) {
            new_table[field * n + i] = records[i * FIELDS + field];
        }
    }
    // END SOLUTION
}

// Each kernel has bindings of its own. table is the buffer that rearrange calls new_table.
@group(0) @binding(0) var<storage, read> table: array<f32>;
@group(0) @binding(1) var<storage, read_write> scores: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

struct Params {
    n: u32,
    field: u32,
    weight: f32,
}

@compute @workgroup_size(256)
fn add_field(@builtin(global_invocation_id) id: vec3u) {
    let n = params.n;
    let i = id.x;
    // BEGIN SOLUTION: Add params.weight times field params.field of record i to scores[i].
    if (i < n) {
        scores[i] += params.weight * table[params.field * n + i];
    }
    // END SOLUTION
}
