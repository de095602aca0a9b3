#define TILE 32
#define ROWS 4

// image is height x width, and transposed is width x height.
// Launched with one work-group of TILE x ROWS work-items for each TILE x TILE patch of image.
__kernel void transpose_image(__global const float* image, __global float* transposed, int width,
                              int height) {
    int tx = get_local_id(0);
    int ty = get_local_id(1);
    int left = get_group_id(0) * TILE;
    int top = get_group_id(1) * TILE;
    __local float tile[TILE][TILE];

    for (int turn = 0; turn < TILE / ROWS; turn++) {
        int k = turn * ROWS + ty;
        bool is_inside = top + k < height && left + tx < width;
        tile[k][tx] = is_inside ? image[(top + k) * width + left + tx] : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Column k of the patch is row left + k of the result.
    for (int turn = 0; turn < TILE / ROWS; turn++) {
        int k = turn * ROWS + ty;
        if (left + k < width && top + tx < height) {
            transposed[(left + k) * height + top + tx] = tile[tx][k];
        }
    }
}
