const LOADS = 8u;

struct Machines {
    jobs: u32,
    latency: f32,
    link: f32,
    peak: f32,
    bandwidth: f32,
    cpu_peak: f32,
    cpu_bandwidth: f32,
}

// Job j is load j % LOADS at size number j / LOADS. times holds three tables of jobs, one after another:
// the CPU's, the GPU's with copies, and the GPU's without.
@group(0) @binding(0) var<storage, read> costs: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> times: array<f32>;
@group(0) @binding(2) var<storage, read_write> gains: array<f32>;
@group(0) @binding(3) var<uniform> m: Machines;

// Launched with a thread for each job.
@compute @workgroup_size(64)
fn predict(@builtin(global_invocation_id) id: vec3u) {
    let job = id.x;
    if (job >= m.jobs) {
        return;
    }
    let operations = costs[job].x;
    let traffic = costs[job].y;
    let copied = costs[job].z;
    let share = costs[job].w;
    // BEGIN SOLUTION: Store the job's three times, in microseconds, and its gain.
    // Dividing by a rate gives nanoseconds.
    let cpu = max(operations / m.cpu_peak, traffic / m.cpu_bandwidth) / 1000.0;
    let resident = m.latency + max(operations / (m.peak * share), traffic / m.bandwidth) / 1000.0;
    let copying = resident + copied / m.link / 1000.0;

    times[job] = cpu;
    times[m.jobs + job] = copying;
    times[2u * m.jobs + job] = resident;
    gains[job] = log2(cpu / copying);
    // END SOLUTION
}

struct Search {
    count: u32,
}

// There are count sizes, in rising order. all_gains is the buffer that predict calls gains.
@group(0) @binding(0) var<storage, read> sizes: array<f32>;
@group(0) @binding(1) var<storage, read> all_gains: array<f32>;
@group(0) @binding(2) var<storage, read_write> crossovers: array<f32>;
@group(0) @binding(3) var<uniform> search: Search;

@compute @workgroup_size(LOADS)
fn find_crossovers(@builtin(local_invocation_index) load: u32) {
    let count = search.count;
    // BEGIN SOLUTION: Store the smallest size at which this load's gain is positive, or 0.
    var first = 0u;
    while (first < count && all_gains[first * LOADS + load] <= 0.0) {
        first++;
    }
    var size = 0.0;
    if (first < count) {
        size = sizes[first];
    }
    crossovers[load] = size;
    // END SOLUTION
}

struct Plot {
    count: u32,
    load: u32,
    peak: f32,
    bandwidth: f32,
}

@group(0) @binding(1) var<storage, read> all_times: array<f32>;
@group(0) @binding(2) var<storage, read_write> points: array<vec2f>;
@group(0) @binding(3) var<uniform> plot: Plot;

// For the roofline: one load's intensity and rate at each size or, for load LOADS, the roof itself.
// Launched with a thread for each point.
@compute @workgroup_size(1)
fn place_points(@builtin(workgroup_id) group: vec3u) {
    let i = group.x;
    if (plot.load < LOADS) {
        let job = i * LOADS + plot.load;
        let cost = costs[job];
        points[i] = vec2f(cost.x / cost.y, cost.x / all_times[2u * plot.count * LOADS + job] / 1000.0);
    } else {
        let intensity = exp2(f32(i) / 8.0 - 4.0);
        points[i] = vec2f(intensity, min(plot.peak, intensity * plot.bandwidth));
    }
}
