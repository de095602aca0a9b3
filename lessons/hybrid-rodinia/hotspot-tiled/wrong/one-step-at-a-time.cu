// Fails with budget: every step is a launch, and goes through global memory.
/* HOST SCRIPT
let now = temperature;
let next = spare;
for step in 0..steps {
    launch("one_step", [ceil_div(width, 16), ceil_div(height, 16)], [16, 16], [now, power, next, width, height, gain, leak]);
    let old = now; now = next; next = old;
}
copy(next, now);
*/

// A cell's next temperature, from its own and the sum of its four neighbours'.
__device__ float advance(float t, float neighbours, float power, float gain, float leak) {
    return t + gain * (power + 0.1f * (neighbours - 4.0f * t) + leak * (80.0f - t));
}

__device__ float next_of(const float* now, const float* power, int row, int column, int width, int height,
                         float gain, float leak) {
    int i = row * width + column;
    float neighbours = now[row > 0 ? i - width : i] + now[row < height - 1 ? i + width : i]
                     + now[column > 0 ? i - 1 : i] + now[column < width - 1 ? i + 1 : i];
    return advance(now[i], neighbours, power[i], gain, leak);
}

// Launched with blocks of 16 x 16 threads, enough to cover width x height.
__global__ void one_step(const float* now, const float* power, float* next, int width, int height, float gain,
                         float leak) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column < width && row < height) {
        next[row * width + column] = next_of(now, power, row, column, width, height, gain, leak);
    }
}

__global__ void two_steps(const float* now, const float* power, float* next, int width, int height, float gain,
                          float leak) {}
