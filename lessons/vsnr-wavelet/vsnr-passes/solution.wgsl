struct Corner {
    width: i32,
    height: i32,
    pitch: i32,
}

// For both wavelet passes. The other kernels declare their own bindings.
@group(0) @binding(0) var<storage, read> source: array<f32>;
@group(0) @binding(1) var<storage, read_write> result: array<f32>;
@group(0) @binding(2) var<uniform> corner: Corner;

// Beyond its ends a line is mirrored, and the ends are not repeated: ... 2 1 | 0 1 2 3 | 2 1 ...
fn mirror(i: i32, count: i32) -> i32 {
    if (i >= 0 && i < count) {
        return i;
    }
    let period = 2 * (count - 1);
    let folded = abs(i) % period;
    return min(folded, period - folded);
}

// Each filter's tap at the centre, and those 1 to 4 samples away on either side.
const SMOOTH_TAPS = array<f32, 5>(0.85269868, 0.37740286, -0.11062440, -0.02384947, 0.03782846);
const DETAIL_TAPS = array<f32, 4>(-0.78848562, 0.41809227, 0.04068942, -0.06453888);

// Coefficient k of the line of count samples whose sample i is source[first + i * stride].
fn coefficient(first: i32, stride: i32, count: i32, k: i32) -> f32 {
    var sum = 0.0;
    // BEGIN SOLUTION: Choose the filter and its centre, and add up the weighted samples.
    let smooth_count = (count + 1) / 2;
    if (k < smooth_count) {
        for (var j = -4; j <= 4; j++) {
            sum += SMOOTH_TAPS[abs(j)] * source[first + mirror(2 * k + j, count) * stride];
        }
    } else {
        let centre = 2 * (k - smooth_count) + 1;
        for (var j = -3; j <= 3; j++) {
            sum += DETAIL_TAPS[abs(j)] * source[first + mirror(centre + j, count) * stride];
        }
    }
    // END SOLUTION
    return sum;
}

// Both passes are launched with enough workgroups to cover corner.width x corner.height.
@compute @workgroup_size(32, 8)
fn wavelet_rows(@builtin(global_invocation_id) id: vec3u) {
    // BEGIN SOLUTION: Compute one coefficient of one row.
    let x = i32(id.x);
    let y = i32(id.y);
    if (x < corner.width && y < corner.height) {
        result[y * corner.pitch + x] = coefficient(y * corner.pitch, 1, corner.width, x);
    }
    // END SOLUTION
}

@compute @workgroup_size(32, 8)
fn wavelet_columns(@builtin(global_invocation_id) id: vec3u) {
    // BEGIN SOLUTION: Compute one coefficient of one column.
    // A warp still lies along a row: its lanes filter neighbouring columns.
    let x = i32(id.x);
    let y = i32(id.y);
    if (x < corner.width && y < corner.height) {
        result[y * corner.pitch + x] = coefficient(x, corner.pitch, corner.height, y);
    }
    // END SOLUTION
}

// ---- The rest of the algorithm is given. ----

const BLOCK = 64;

// Regions 0 to 14 are the detail bands, three for each level. These two are the whole picture.
const PIXELS = 15;
const LUMINANCE = 16;
const REGIONS = 17;

// The display turns a pixel value P into the luminance (GAIN * P)^GAMMA.
const GAIN = 0.02874;
const GAMMA = 2.2;

struct Size {
    width: i32,
    height: i32,
}

@group(0) @binding(0) var<storage, read> picture: array<f32>;
@group(0) @binding(1) var<storage, read> bands: array<f32>;
@group(0) @binding(2) var<storage, read_write> partials: array<f32>;
@group(0) @binding(3) var<uniform> size: Size;

struct Rectangle {
    left: i32,
    top: i32,
    width: i32,
    height: i32,
}

fn rectangle_of(region: i32) -> Rectangle {
    if (region >= PIXELS) {
        return Rectangle(0, 0, size.width, size.height);
    }
    let whole = ((vec2i(size.width, size.height) - 1) >> vec2u(u32(region / 3))) + 1;
    let middle = (whole + 1) / 2;
    let is_detail = vec2(region % 3 != 1, region % 3 != 0);
    let start = select(vec2i(0), middle, is_detail);
    let extent = select(middle, whole - middle, is_detail);
    return Rectangle(start.x, start.y, extent.x, extent.y);
}

// The value at index i of the plane in which a region lies.
fn value_at(region: i32, i: i32) -> f32 {
    if (region == LUMINANCE) {
        return pow(max(GAIN * picture[i], 1e-9), GAMMA);  // WGSL leaves a power of zero undefined.
    }
    if (region == PIXELS) {
        return picture[i];
    }
    return bands[i];
}

// Of some values: their number, their mean, and the sum of their squared distances from that mean.
struct Moments {
    count: f32,
    mean: f32,
    squares: f32,
}

// The moments of both sets together. Either or both may be empty.
fn merge(a: Moments, b: Moments) -> Moments {
    var both = a;
    let share = b.count / max(a.count + b.count, 1.0);
    let gap = b.mean - a.mean;
    both.squares += b.squares + gap * gap * a.count * share;
    both.mean += gap * share;
    both.count += b.count;
    return both;
}

var<workgroup> slots: array<Moments, BLOCK>;

// Gives invocation 0 the merged moments of all. The whole workgroup must call it.
fn merge_block(start: Moments, t: i32) -> Moments {
    var own = start;
    for (var stride = BLOCK / 2; stride > 0; stride /= 2) {
        // The upper half hands over. No slot is written twice, so one barrier a step is enough.
        if (t >= stride && t < 2 * stride) {
            slots[t] = own;
        }
        workgroupBarrier();
        if (t < stride) {
            own = merge(own, slots[t + stride]);
        }
    }
    return own;
}

// Launched with parts x REGIONS workgroups. Each writes three floats, from 3 * (region * parts + part).
@compute @workgroup_size(BLOCK)
fn part_moments(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u,
                @builtin(num_workgroups) groups: vec3u) {
    let t = i32(index);
    let part = i32(group.x);
    let parts = i32(groups.x);
    let region = i32(group.y);
    let area = rectangle_of(region);
    var own = Moments(0.0, 0.0, 0.0);
    for (var k = part * BLOCK + t; k < area.width * area.height; k += parts * BLOCK) {
        let i = (area.top + k / area.width) * size.width + area.left + k % area.width;
        own = merge(own, Moments(1.0, value_at(region, i), 0.0));
    }
    own = merge_block(own, t);
    if (t == 0) {
        let first = 3 * (region * parts + part);
        partials[first] = own.count;
        partials[first + 1] = own.mean;
        partials[first + 2] = own.squares;
    }
}

struct FinishParams {
    parts: i32,
    slot: i32,
}

@group(0) @binding(0) var<storage, read> all_partials: array<f32>;
@group(0) @binding(1) var<storage, read_write> new_statistics: array<vec2f>;
@group(0) @binding(2) var<uniform> finish: FinishParams;

fn partial_of(region: i32, part: i32) -> Moments {
    let first = 3 * (region * finish.parts + part);
    return Moments(all_partials[first], all_partials[first + 1], all_partials[first + 2]);
}

// Launched with a workgroup for each region. Writes its mean and deviation to
// new_statistics[finish.slot * REGIONS + region].
@compute @workgroup_size(BLOCK)
fn finish_moments(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u) {
    let t = i32(index);
    let region = i32(group.x);
    var own = Moments(0.0, 0.0, 0.0);
    for (var part = t; part < finish.parts; part += BLOCK) {
        own = merge(own, partial_of(region, part));
    }
    own = merge_block(own, t);
    if (t == 0) {
        new_statistics[finish.slot * REGIONS + region] = vec2f(own.mean, sqrt(own.squares / own.count));
    }
}

struct ErrorParams {
    width: i32,
    height: i32,
    left: i32,
    pitch: i32,
}

@group(0) @binding(0) var<storage, read> statistics: array<vec2f>;
@group(0) @binding(1) var<storage, read> original: array<f32>;
@group(0) @binding(2) var<storage, read> distorted: array<f32>;
@group(0) @binding(3) var<storage, read_write> error: array<f32>;
@group(0) @binding(4) var<uniform> strip: ErrorParams;

// The distortion alone, on a background of the original's mean. The distorted picture begins at column
// `left` of rows that are `pitch` long.
@compute @workgroup_size(32, 8)
fn error_picture(@builtin(global_invocation_id) id: vec3u) {
    let x = i32(id.x);
    let y = i32(id.y);
    if (x < strip.width && y < strip.height) {
        let i = y * strip.width + x;
        let pixel = distorted[y * strip.pitch + strip.left + x] - original[i] + statistics[PIXELS].x;
        error[i] = clamp(floor(pixel + 0.5), 0.0, 255.0);
    }
}

@group(0) @binding(1) var<storage, read_write> scores: array<f32>;
@group(0) @binding(2) var<uniform> frames: i32;

alias Levels = array<f32, 5>;

// A picture's contrast at each scale. zeta is the number of pixel values in a unit of contrast.
fn level_contrasts(slot: i32, zeta: f32) -> Levels {
    var contrasts: Levels;
    for (var level = 0; level < 5; level++) {
        let i = slot * REGIONS + 3 * level;
        let deviations = vec3f(statistics[i].y, statistics[i + 1].y, statistics[i + 2].y);
        contrasts[level] = length(deviations) / (f32(2 << u32(level)) * zeta);
    }
    return contrasts;
}

// How far the contrasts `given` lie from those of the least annoying distortion of visibility v.
fn distance_to_best(given: Levels, contrasts: Levels, v: f32) -> f32 {
    var sum = 0.0;
    for (var level = 0; level < 5; level++) {
        let log_frequency = log(32.0056 / f32(2 << u32(level)));
        let exponent = (-0.1087 - 0.8913 * v) * log_frequency - 0.1258 + 1.1258 * v;
        let gap = contrasts[level] / (59.8 * (1.0 - v) * exp(exponent * log_frequency)) - given[level];
        sum += gap * gap;
    }
    return sqrt(sum);
}

// One invocation for each frame. Slot 0 of statistics is the original's, and slot frame + 1 the error's.
@compute @workgroup_size(32)
fn score_frames(@builtin(global_invocation_id) id: vec3u) {
    let frame = i32(id.x);
    if (frame >= frames) {
        return;
    }
    let mean_luminance = statistics[LUMINANCE].x;
    let zeta = mean_luminance * pow(GAIN * statistics[PIXELS].x, 1.0 - GAMMA) / (GAMMA * GAIN);
    let of_original = level_contrasts(0, zeta);
    let contrast = statistics[(frame + 1) * REGIONS + LUMINANCE].y / mean_luminance;
    if (contrast <= distance_to_best(Levels(), of_original, 0.0)) {
        scores[frame] = 100.0;  // invisible
        return;
    }
    var v = 0.5;
    for (var change = 0.25; change > 2e-7; change *= 0.5) {
        v += select(-change, change, distance_to_best(Levels(), of_original, v) < contrast);
    }
    let gap = distance_to_best(level_contrasts(frame + 1, zeta), of_original, v);
    let distortion = 0.04 * contrast + 0.96 * gap / sqrt(2.0);
    scores[frame] = 20.0 * log(statistics[LUMINANCE].y / mean_luminance / distortion) / log(10.0);
}
