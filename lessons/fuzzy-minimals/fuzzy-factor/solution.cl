#define BLOCK 256        // work-items of a kernel that runs as one work-group
#define SEARCHES 64      // work-items of a work-group of searches
#define SETTLED 1e-4f    // a shorter step ends a search

float squared_distance(float2 a, float2 b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

// How much a point belongs to a prototype at centre, from 0 to 1.
float membership(float2 point, float2 centre, float r) {
    return 1.0f / (1.0f + r * r * squared_distance(point, centre));
}

// Gives every work-item the sum of all work-items' values. The whole work-group must call it.
float block_sum(float value, __local float* slots) {
    int t = get_local_id(0);
    // BEGIN SOLUTION: Add up by a tree in slots. Leave them safe for the next call.
    slots[t] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            slots[t] += slots[t + stride];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    value = slots[0];
    barrier(CLK_LOCAL_MEM_FENCE);  // All have read the sum before the next call overwrites it.
    // END SOLUTION
    return value;
}

// Launched as one work-group. Writes the mean, the covariance (xx, xy, yy), and the factors f and r.
__kernel void find_factors(__global const float2* points, __global float* mean,
                           __global float* covariance, __global float* factors, int n) {
    __local float slots[BLOCK];
    int t = get_local_id(0);

    float2 m = (float2)(0.0f, 0.0f);
    for (int i = t; i < n; i += BLOCK) {
        float2 point = points[i];
        m.x += point.x;
        m.y += point.y;
    }
    m.x = block_sum(m.x, slots) / n;
    m.y = block_sum(m.y, slots) / n;

    float xx = 0.0f, xy = 0.0f, yy = 0.0f, f = 0.0f, r = 0.0f;
    // BEGIN SOLUTION: Find xx, xy and yy, then f, and then r by 24 bisections.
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
        f += rsqrt(xx * yy - xy * xy + yy * dx * dx - 2.0f * xy * dx * dy + xx * dy * dy);
    }
    f = block_sum(f, slots) / n;

    // Every work-item gets the same sum, so all keep the same interval.
    float low = 0.0f, high = sqrt(f * n);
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
    // END SOLUTION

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

// ---- The rest of the algorithm is given. ----

// Launched with work-groups of SEARCHES work-items, enough for one search from each point.
__kernel void search(__global const float2* points, __global const float* factors,
                     __global float2* ends, __global int* steps, int n, int limit) {
    int i = get_group_id(0) * SEARCHES + get_local_id(0);
    float r = factors[1];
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
}

// Launched as one work-group. In each round the first end with no cluster becomes a prototype, and claims
// the ends within 0.05 of it.
__kernel void pick_prototypes(__global const float2* ends, __global float2* prototypes,
                              __global int* cluster, __global int* count, int n) {
    __local int first_free;
    int t = get_local_id(0);
    for (int i = t; i < n; i += BLOCK) {
        cluster[i] = -1;
    }
    int own_free = t;  // the first of this work-item's ends that may have no cluster
    for (int found = 0;; found++) {
        if (t == 0) {
            first_free = n;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        while (own_free < n && cluster[own_free] >= 0) {
            own_free += BLOCK;
        }
        atomic_min(&first_free, own_free);
        barrier(CLK_LOCAL_MEM_FENCE);
        int kept = first_free;
        barrier(CLK_LOCAL_MEM_FENCE);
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
