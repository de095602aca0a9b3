#define LOADS 8

// Job j is load j % LOADS at size number j / LOADS. times holds three tables of jobs, one after another:
// the CPU's, the GPU's with copies, and the GPU's without. Launched with a thread for each job.
__global__ void predict(const float* costs, float* times, float* gains, int jobs, float latency,
                        float link, float peak, float bandwidth, float cpu_peak, float cpu_bandwidth) {
    int job = blockIdx.x * blockDim.x + threadIdx.x;
    if (job >= jobs) {
        return;
    }
    float operations = costs[4 * job];
    float traffic = costs[4 * job + 1];
    float copied = costs[4 * job + 2];
    float share = costs[4 * job + 3];
    // BEGIN SOLUTION: Store the job's three times, in microseconds, and its gain.
    // Dividing by a rate gives nanoseconds.
    float cpu = fmaxf(operations / cpu_peak, traffic / cpu_bandwidth) / 1000.0f;
    float resident = latency + fmaxf(operations / (peak * share), traffic / bandwidth) / 1000.0f;
    float copying = resident + copied / link / 1000.0f;

    times[job] = cpu;
    times[jobs + job] = copying;
    times[2 * jobs + job] = resident;
    gains[job] = log2f(cpu / copying);
    // END SOLUTION
}

// There are count sizes, in rising order. Launched with LOADS threads.
__global__ void find_crossovers(const float* sizes, const float* gains, float* crossovers, int count) {
    int load = threadIdx.x;
    // BEGIN SOLUTION: Store the smallest size at which this load's gain is positive, or 0.
    int first = 0;
    while (first < count && gains[first * LOADS + load] <= 0.0f) {
        first++;
    }
    crossovers[load] = first < count ? sizes[first] : 0.0f;
    // END SOLUTION
}

// For the roofline: one load's intensity and rate at each size or, for load LOADS, the roof itself.
// Launched with a block of one thread for each point.
__global__ void place_points(const float* costs, const float* times, float* points, int count, int load,
                             float peak, float bandwidth) {
    int i = blockIdx.x;
    if (load < LOADS) {
        int job = i * LOADS + load;
        points[2 * i] = costs[4 * job] / costs[4 * job + 1];
        points[2 * i + 1] = costs[4 * job] / times[2 * count * LOADS + job] / 1000.0f;
    } else {
        float intensity = exp2f(i / 8.0f - 4.0f);
        points[2 * i] = intensity;
        points[2 * i + 1] = fminf(peak, intensity * bandwidth);
    }
}
