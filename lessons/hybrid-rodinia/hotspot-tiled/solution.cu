/* HOST SCRIPT
let now = temperature;
let next = spare;
let done = 0;
while done < steps {
    let arguments = [now, power, next, width, height, gain, leak];
    if steps - done >= 2 {
        // BEGIN SOLUTION: Launch two_steps, with a block for each tile of 14 x 14 cells.
        launch("two_steps", [ceil_div(width, 14), ceil_div(height, 14)], [16, 16], arguments);
        // END SOLUTION
        done += 2;
    } else {
        launch("one_step", [ceil_div(width, 16), ceil_div(height, 16)], [16, 16], arguments);
        done += 1;
    }
    let old = now; now = next; next = old;

    // Only the application draws.
    if draw_every > 0 && done % draw_every == 0 {
        copy(next, now);
        frame();
    }
}
// Both maps now hold the result, whichever of them is `temperature`.
copy(next, now);
*/

#define BLOCK 16
#define TILE (BLOCK - 2)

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

// Launched with a block of BLOCK x BLOCK threads for each tile of TILE x TILE cells.
__global__ void two_steps(const float* now, const float* power, float* next, int width, int height, float gain,
                          float leak) {
    // BEGIN SOLUTION: Take one step on the tile and a ring around it, and a second on the tile alone.
    __shared__ float between[BLOCK][BLOCK];
    int x = threadIdx.x;
    int y = threadIdx.y;
    int column = blockIdx.x * TILE + x - 1;
    int row = blockIdx.y * TILE + y - 1;

    // A thread beyond the chip repeats the edge's cell, which is just what the second step needs there.
    int nearest_row = min(max(row, 0), height - 1);
    int nearest_column = min(max(column, 0), width - 1);
    float t = next_of(now, power, nearest_row, nearest_column, width, height, gain, leak);
    between[y][x] = t;
    __syncthreads();

    if (x >= 1 && x <= TILE && y >= 1 && y <= TILE && column < width && row < height) {
        int i = row * width + column;
        float neighbours = between[y - 1][x] + between[y + 1][x] + between[y][x - 1] + between[y][x + 1];
        next[i] = advance(t, neighbours, power[i], gain, leak);
    }
    // END SOLUTION
}
