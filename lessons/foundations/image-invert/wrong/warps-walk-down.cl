// Fails with budget: within a work-group, neighbouring work-items take neighbouring rows.
__kernel void invert(__global float* image, int width, int height, int pitch) {
    int t = get_local_id(1) * 32 + get_local_id(0);
    int column = get_group_id(0) * 32 + t / 8;
    int row = get_group_id(1) * 8 + t % 8;
    if (column < width && row < height) {
        int i = row * pitch + column;
        image[i] = 1.0f - image[i];
    }
}
