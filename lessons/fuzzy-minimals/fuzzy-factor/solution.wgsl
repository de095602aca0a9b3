const BLOCK = 256;      // invocations of a kernel that runs as one workgroup
const SEARCHES = 64;    // invocations of a workgroup of searches
const SETTLED = 1e-4;   // a shorter step ends a search

// Each kernel declares its own bindings, but for this one.
@group(0) @binding(0) var<storage, read> points: array<vec2f>;

// How much a point belongs to a prototype at centre, from 0 to 1.
fn membership(point: vec2f, centre: vec2f, r: f32) -> f32 {
    let d = point - centre;
    return 1.0 / (1.0 + r * r * dot(d, d));
}

@group(0) @binding(1) var<storage, read_write> mean: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> covariance: array<f32>;
@group(0) @binding(3) var<storage, read_write> found_factors: array<f32>;
@group(0) @binding(4) var<uniform> factors_n: i32;

var<workgroup> slots: array<f32, BLOCK>;

// Gives every invocation the sum of all their values. The whole workgroup must call it.
fn block_sum(value: f32, t: i32) -> f32 {
    var sum = value;
    // BEGIN SOLUTION: Add up by a tree in slots. Leave them safe for the next call.
    slots[t] = value;
    workgroupBarrier();
    for (var stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            slots[t] += slots[t + stride];
        }
        workgroupBarrier();
    }
    sum = slots[0];
    workgroupBarrier();  // All have read the sum before the next call overwrites it.
    // END SOLUTION
    return sum;
}

// Launched as one workgroup. Writes the mean, the covariance (xx, xy, yy), and the factors f and r.
@compute @workgroup_size(BLOCK)
fn find_factors(@builtin(local_invocation_index) index: u32) {
    let t = i32(index);
    let n = factors_n;

    var m = vec2f(0.0);
    for (var i = t; i < n; i += BLOCK) {
        m += points[i];
    }
    m.x = block_sum(m.x, t) / f32(n);
    m.y = block_sum(m.y, t) / f32(n);

    var xx = 0.0;
    var xy = 0.0;
    var yy = 0.0;
    var f = 0.0;
    var r = 0.0;
    // BEGIN SOLUTION: Find xx, xy and yy, then f, and then r by 24 bisections.
    for (var i = t; i < n; i += BLOCK) {
        let d = points[i] - m;
        xx += d.x * d.x;
        xy += d.x * d.y;
        yy += d.y * d.y;
    }
    xx = block_sum(xx, t) / f32(n);
    xy = block_sum(xy, t) / f32(n);
    yy = block_sum(yy, t) / f32(n);

    // The determinant of the scatter about a point follows from the covariance and its offset.
    for (var i = t; i < n; i += BLOCK) {
        let d = points[i] - m;
        f += inverseSqrt(xx * yy - xy * xy + yy * d.x * d.x - 2.0 * xy * d.x * d.y + xx * d.y * d.y);
    }
    f = block_sum(f, t) / f32(n);

    // Every invocation gets the same sum, so all keep the same interval.
    var low = 0.0;
    var high = sqrt(f * f32(n));
    for (var bisection = 0; bisection < 24; bisection++) {
        r = 0.5 * (low + high);
        var total = 0.0;
        for (var i = t; i < n; i += BLOCK) {
            total += membership(points[i], m, r);
        }
        if (r * r < f * block_sum(total, t)) {
            low = r;
        } else {
            high = r;
        }
    }
    // END SOLUTION

    if (t == 0) {
        mean[0] = m;
        covariance[0] = xx;
        covariance[1] = xy;
        covariance[2] = yy;
        found_factors[0] = f;
        found_factors[1] = r;
    }
}

// ---- The rest of the algorithm is given. ----

struct SearchParams {
    n: i32,
    limit: i32,
}

@group(0) @binding(1) var<storage, read> factors: array<f32>;
@group(0) @binding(2) var<storage, read_write> ends: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> steps: array<i32>;
@group(0) @binding(4) var<uniform> params: SearchParams;

// Launched with enough workgroups for one search from each point.
@compute @workgroup_size(SEARCHES)
fn search(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    let n = params.n;
    let r = factors[1];
    if (i >= n) {
        return;
    }
    var v = points[i];
    var taken = 0;
    var moving = true;
    while (moving) {
        var pull = vec2f(0.0);
        var total = 0.0;
        for (var j = 0; j < n; j++) {
            let point = points[j];
            let mu = membership(point, v, r);
            let weight = mu * mu;
            pull += weight * (point - v);
            total += weight;
        }
        let shift = pull / total;
        v += shift;
        taken++;
        moving = dot(shift, shift) >= SETTLED * SETTLED && taken < params.limit;
    }
    ends[i] = v;
    steps[i] = taken;
}

@group(0) @binding(0) var<storage, read> final_ends: array<vec2f>;
@group(0) @binding(1) var<storage, read_write> prototypes: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> cluster: array<i32>;
@group(0) @binding(3) var<storage, read_write> count: array<i32>;
@group(0) @binding(4) var<uniform> pick_n: i32;

var<workgroup> first_free: atomic<i32>;
var<workgroup> chosen: i32;

// Launched as one workgroup. In each round the first end with no cluster becomes a prototype, and claims
// the ends within 0.05 of it.
@compute @workgroup_size(BLOCK)
fn pick_prototypes(@builtin(local_invocation_index) index: u32) {
    let t = i32(index);
    let n = pick_n;
    for (var i = t; i < n; i += BLOCK) {
        cluster[i] = -1;
    }
    var own_free = t;  // the first of this invocation's ends that may have no cluster
    for (var found = 0; ; found++) {
        if (t == 0) {
            atomicStore(&first_free, n);
        }
        workgroupBarrier();
        while (own_free < n && cluster[own_free] >= 0) {
            own_free += BLOCK;
        }
        atomicMin(&first_free, own_free);
        workgroupBarrier();
        if (t == 0) {
            chosen = atomicLoad(&first_free);
        }
        let kept = workgroupUniformLoad(&chosen);
        if (kept == n) {
            if (t == 0) {
                count[0] = found;
            }
            return;
        }
        let prototype = final_ends[kept];
        for (var i = own_free; i < n; i += BLOCK) {
            if (i == kept) {
                prototypes[found] = prototype;
                cluster[i] = found;
            } else if (cluster[i] < 0 && distance(final_ends[i], prototype) <= 0.05) {
                cluster[i] = found;
            }
        }
    }
}
