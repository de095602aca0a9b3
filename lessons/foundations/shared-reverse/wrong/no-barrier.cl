// Fails with race: the tile is read before it is known to be full.
#define BLOCK 256

__kernel void reverse_blocks(__global float* data, int n) {
    __local float tile[BLOCK];

    int t = get_local_id(0);
    int start = get_group_id(0) * BLOCK;
    int count = min(BLOCK, n - start);

    if (t < count) {
        tile[t] = data[start + t];
    }
    if (t < count) {
        data[start + t] = tile[count - 1 - t];
    }
}
