// Fails with race: one work-item overwrites what another has yet to read.
#define BLOCK 256

__kernel void reverse_blocks(__global float* data, int n) {
    int t = get_local_id(0);
    int start = get_group_id(0) * BLOCK;
    int count = min(BLOCK, n - start);

    if (t < count) {
        data[start + t] = data[start + count - 1 - t];
    }
}
