// Fails with wrong-output: the last two values are never added.
#define BLOCK 256

__kernel void block_sums(__global const float* x, __global float* sums, int n) {
    __local float partial[BLOCK];

    int t = get_local_id(0);
    int i = get_group_id(0) * BLOCK + t;
    partial[t] = i < n ? x[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int stride = BLOCK / 2; stride > 1; stride /= 2) {
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (t == 0) {
        sums[get_group_id(0)] = partial[0];
    }
}
