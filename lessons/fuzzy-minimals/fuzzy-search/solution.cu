#define BLOCK 256        // threads of a kernel that runs as one block
#define SEARCHES 64      // threads of a block of searches
#define SETTLED 1e-4f    // a shorter step ends a search

__device__ float squared_distance(float2 a, float2 b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

// How much a point belongs to a prototype at centre, from 0 to 1.
__device__ float membership(float2 point, float2 centre, float r) {
    return 1.0f / (1.0f + r * r * squared_distance(point, centre));
}

// Launched with blocks of SEARCHES threads, enough for one search from each point.
__global__ void search(const float2* points, const float* factors, float2* ends, int* steps, int n,
                       int limit) {
    int i = blockIdx.x * SEARCHES + threadIdx.x;
    float r = factors[1];
    // BEGIN SOLUTION: Slide from points[i] until settled. Write ends[i] and steps[i].
    if (i >= n) {
        return;
    }
    float2 v = points[i];
    int taken = 0;
    bool moving = true;
    while (moving) {
        float pull_x = 0.0f, pull_y = 0.0f, total = 0.0f;
        for (int j = 0; j < n; j++) {
            float2 point = points[j];
            float mu = membership(point, v, r);
            float weight = mu * mu;
            pull_x += weight * (point.x - v.x);
            pull_y += weight * (point.y - v.y);
            total += weight;
        }
        float dx = pull_x / total, dy = pull_y / total;
        v.x += dx;
        v.y += dy;
        taken++;
        moving = dx * dx + dy * dy >= SETTLED * SETTLED && taken < limit;
    }
    ends[i] = v;
    steps[i] = taken;
    // END SOLUTION
}

// ---- The rest of the algorithm is given. ----

// Gives every thread the sum of all threads' values. The whole block must call it.
__device__ float block_sum(float value, float* slots) {
    int t = threadIdx.x;
    slots[t] = value;
    __syncthreads();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            slots[t] += slots[t + stride];
        }
        __syncthreads();
    }
    value = slots[0];
    __syncthreads();  // All have read the sum before the next call overwrites it.
    return value;
}

// Launched as one block. Writes the mean, the covariance (xx, xy, yy), and the factors f and r.
__global__ void find_factors(const float2* points, float* mean, float* covariance, float* factors, int n) {
    __shared__ float slots[BLOCK];
    int t = threadIdx.x;

    float2 m = make_float2(0.0f, 0.0f);
    for (int i = t; i < n; i += BLOCK) {
        float2 point = points[i];
        m.x += point.x;
        m.y += point.y;
    }
    m.x = block_sum(m.x, slots) / n;
    m.y = block_sum(m.y, slots) / n;

    float xx = 0.0f, xy = 0.0f, yy = 0.0f, f = 0.0f, r = 0.0f;
    for (int i = t; i < n; i += BLOCK) {
        float2 point = points[i];
        float dx = point.x - m.x, dy = point.y - m.y;
        xx += dx * dx;
        xy += dx * dy;
        yy += dy * dy;
    }
    xx = block_sum(xx, slots) / n;
    xy = block_sum(xy, slots) / n;
    yy = block_sum(yy, slots) / n;

    // The determinant of the scatter about a point follows from the covariance and its offset.
    for (int i = t; i < n; i += BLOCK) {
        float2 point = points[i];
        float dx = point.x - m.x, dy = point.y - m.y;
        f += rsqrtf(xx * yy - xy * xy + yy * dx * dx - 2.0f * xy * dx * dy + xx * dy * dy);
    }
    f = block_sum(f, slots) / n;

    // Every thread gets the same sum, so all keep the same interval.
    float low = 0.0f, high = sqrtf(f * n);
    for (int bisection = 0; bisection < 24; bisection++) {
        r = 0.5f * (low + high);
        float total = 0.0f;
        for (int i = t; i < n; i += BLOCK) {
            total += membership(points[i], m, r);
        }
        if (r * r < f * block_sum(total, slots)) {
            low = r;
        } else {
            high = r;
        }
    }

    if (t == 0) {
        mean[0] = m.x;
        mean[1] = m.y;
        covariance[0] = xx;
        covariance[1] = xy;
        covariance[2] = yy;
        factors[0] = f;
        factors[1] = r;
    }
}

// Launched as one block. In each round the first end with no cluster becomes a prototype, and claims
// the ends within 0.05 of it.
__global__ void pick_prototypes(const float2* ends, float2* prototypes, int* cluster, int* count, int n) {
    __shared__ int first_free;
    int t = threadIdx.x;
    for (int i = t; i < n; i += BLOCK) {
        cluster[i] = -1;
    }
    int own_free = t;  // the first of this thread's ends that may have no cluster
    for (int found = 0;; found++) {
        if (t == 0) {
            first_free = n;
        }
        __syncthreads();
        while (own_free < n && cluster[own_free] >= 0) {
            own_free += BLOCK;
        }
        atomicMin(&first_free, own_free);
        __syncthreads();
        int kept = first_free;
        __syncthreads();
        if (kept == n) {
            if (t == 0) {
                count[0] = found;
            }
            return;
        }
        float2 prototype = ends[kept];
        for (int i = own_free; i < n; i += BLOCK) {
            if (i == kept) {
                prototypes[found] = prototype;
                cluster[i] = found;
            } else if (cluster[i] < 0 && squared_distance(ends[i], prototype) <= 0.05f * 0.05f) {
                cluster[i] = found;
            }
        }
    }
}

// For the application: how much each place from (-3, -3) to (7, 7) belongs to the nearest search.
__global__ void draw_map(const float2* ends, const float* factors, float* map, int n, int side) {
    int pixel = blockIdx.x * BLOCK + threadIdx.x;
    if (pixel >= side * side) {
        return;
    }
    float2 place = make_float2((pixel % side + 0.5f) * 10.0f / side - 3.0f,
                               (pixel / side + 0.5f) * 10.0f / side - 3.0f);
    float r = factors[1], most = 0.0f;
    for (int i = 0; i < n; i++) {
        most = fmaxf(most, membership(place, ends[i], r));
    }
    map[pixel] = most;
}
