struct Params {
    days: i32,
    radius: i32,
}

@group(0) @binding(0) var<storage, read> temperature: array<f32>;
@group(0) @binding(1) var<storage, read_write> average: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(64)
fn moving_average(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    // BEGIN SOLUTION: If day i exists, average the days around it.
    if (i < params.days) {
        let first = max(i - params.radius, 0);
        let last = min(i + params.radius, params.days - 1);
        var sum = 0.0;
        for (var day = first; day <= last; day++) {
            sum += temperature[day];
        }
        average[i] = sum / f32(last - first + 1);
    }
    // END SOLUTION
}
