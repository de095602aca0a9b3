#define LOADS 8

// Job j is load j % LOADS at size number j / LOADS. times holds three tables of jobs, one after another:
// the CPU's, the GPU's with copies, and the GPU's without. Launched with a work-item for each job.
__kernel void predict(__global const float* costs, __global float* times, __global float* gains,
                      int jobs, float latency, float link, float peak, float bandwidth, float cpu_peak,
                      float cpu_bandwidth) {
    int job = get_global_id(0);
    if (job >= jobs) {
        return;
    }
    float operations = costs[4 * job];
    float traffic = costs[4 * job + 1];
    float copied = costs[4 * job + 2];
    float share = costs[4 * job + 3];
    // BEGIN SOLUTION: Store the job's three times, in microseconds, and its gain.
    // Dividing by a rate gives nanoseconds.
    float cpu = fmax(operations / cpu_peak, traffic / cpu_bandwidth) / 1000.0f;
    float resident = latency + fmax(operations / (peak * share), traffic / bandwidth) / 1000.0f;
    float copying = resident + copied / link / 1000.0f;

    times[job] = cpu;
    times[jobs + job] = copying;
    times[2 * jobs + job] = resident;
    gains[job] = log2(cpu / copying);
    // END SOLUTION
}

// There are count sizes, in rising order. Launched with LOADS work-items.
__kernel void find_crossovers(__global const float* sizes, __global const float* gains,
                              __global float* crossovers, int count) {
    int load = get_local_id(0);
    // BEGIN SOLUTION: Store the smallest size at which this load's gain is positive, or 0.
    int first = 0;
    while (first < count && gains[first * LOADS + load] <= 0.0f) {
        first++;
    }
    crossovers[load] = first < count ? sizes[first] : 0.0f;
    // END SOLUTION
}

// For the roofline: one load's intensity and rate at each size or, for load LOADS, the roof itself.
// Launched with a work-group of one work-item for each point.
__kernel void place_points(__global const float* costs, __global const float* times,
                           __global float* points, int count, int load, float peak, float bandwidth) {
    int i = get_group_id(0);
    if (load < LOADS) {
        int job = i * LOADS + load;
        points[2 * i] = costs[4 * job] / costs[4 * job + 1];
        points[2 * i + 1] = costs[4 * job] / times[2 * count * LOADS + job] / 1000.0f;
    } else {
        float intensity = exp2(i / 8.0f - 4.0f);
        points[2 * i] = intensity;
        points[2 * i + 1] = fmin(peak, intensity * bandwidth);
    }
}
