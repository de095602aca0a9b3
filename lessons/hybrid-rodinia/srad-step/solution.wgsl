// The flat region is the top left FLAT x FLAT pixels.
const FLAT = 8;
const SAMPLES = FLAT * FLAT;

struct Size {
    width: i32,
    height: i32,
}

@group(0) @binding(0) var<storage, read> image: array<f32>;
@group(0) @binding(3) var<uniform> size: Size;

// The differences to the north, south, west and east, in x, y, z and w. Across an edge they are 0.
fn differences(i: i32) -> vec4f {
    let row = i / size.width;
    let column = i % size.width;
    return vec4f(image[select(i, i - size.width, row > 0)], image[select(i, i + size.width, row < size.height - 1)],
                 image[select(i, i - 1, column > 0)], image[select(i, i + 1, column < size.width - 1)]) - image[i];
}

var<workgroup> partial: array<f32, SAMPLES>;

// Every invocation t of the workgroup calls this, and gets the mean of all their values.
fn block_mean(t: i32, value: f32) -> f32 {
    partial[t] = value;
    workgroupBarrier();
    for (var stride = SAMPLES / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
        workgroupBarrier();
    }
    let mean = partial[0] / SAMPLES;
    // None may start on the next mean before all have read this one.
    workgroupBarrier();
    return mean;
}

struct Row {
    width: i32,
}

@group(0) @binding(1) var<storage, read_write> new_speckle: array<f32>;
@group(0) @binding(2) var<uniform> line: Row;

// Launched as one workgroup. The image's width is line.width.
@compute @workgroup_size(SAMPLES)
fn measure_speckle(@builtin(local_invocation_index) index: u32) {
    let t = i32(index);
    // BEGIN SOLUTION: Store the flat region's variance over its squared mean in new_speckle[0].
    let pixel = image[t / FLAT * line.width + t % FLAT];
    let mean = block_mean(t, pixel);
    // The mean square less the squared mean would cancel, once the region is smooth.
    let variance = block_mean(t, (pixel - mean) * (pixel - mean));
    if (t == 0) {
        new_speckle[0] = variance / (mean * mean);
    }
    // END SOLUTION
}

@group(0) @binding(1) var<storage, read> speckle: array<f32>;
@group(0) @binding(2) var<storage, read_write> new_c: array<f32>;

// One invocation for each pixel.
@compute @workgroup_size(256)
fn coefficients(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    if (i >= size.width * size.height) {
        return;
    }
    // BEGIN SOLUTION: Compute new_c[i].
    let q0 = speckle[0];
    let pixel = image[i];
    let d = differences(i);
    let gradient = dot(d, d) / (pixel * pixel);
    let laplacian = (d.x + d.y + d.z + d.w) / pixel;
    let ratio = 1.0 + 0.25 * laplacian;
    let q = (0.5 * gradient - laplacian * laplacian / 16.0) / (ratio * ratio);
    new_c[i] = clamp(1.0 / (1.0 + (q - q0) / (q0 * (1.0 + q0))), 0.0, 1.0);
    // END SOLUTION
}

@group(0) @binding(1) var<storage, read> c: array<f32>;
@group(0) @binding(2) var<storage, read_write> next: array<f32>;

// One invocation for each pixel.
@compute @workgroup_size(256)
fn diffuse(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    if (i >= size.width * size.height) {
        return;
    }
    // BEGIN SOLUTION: Compute next[i].
    let d = differences(i);
    let c_south = c[select(i, i + size.width, i / size.width < size.height - 1)];
    let c_east = c[select(i, i + 1, i % size.width < size.width - 1)];
    next[i] = image[i] + 0.125 * (c[i] * (d.x + d.z) + c_south * d.y + c_east * d.w);
    // END SOLUTION
}
