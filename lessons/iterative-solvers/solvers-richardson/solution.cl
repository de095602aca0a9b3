// Launched with a work-item for each node, in work-groups of 32 x 8.
__kernel void richardson(__global const float* u, __global const float* b,
                         __global const float* obstacle, __global float* next, int n) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    // BEGIN SOLUTION: Store the node's balanced height, or the obstacle's if that is higher.
    if (x < n && y < n) {
        int at = y * n + x;
        float beside = (x > 0 ? u[at - 1] : 0.0f) + (x < n - 1 ? u[at + 1] : 0.0f);
        float along = (y > 0 ? u[at - n] : 0.0f) + (y < n - 1 ? u[at + n] : 0.0f);
        next[at] = fmax(0.25f * (b[at] + beside + along), obstacle[at]);
    }
    // END SOLUTION
}
