#define RADIUS 1000

// Dart i landed at (darts[2 * i], darts[2 * i + 1]). hits starts at zero.
// Launched with work-groups of 256 work-items, and at least n work-items in all.
__kernel void count_hits(__global const int* darts, __global int* hits, int n) {
    int i = get_global_id(0);
    if (i < n) {
        int x = darts[2 * i];
        int y = darts[2 * i + 1];
        if (x * x + y * y < RADIUS * RADIUS) {
            atomic_add(&hits[0], 1);
        }
    }
}
