/* HOST SCRIPT
let grid = [ceil_div(width, 32), ceil_div(height, 8)];
let now = [white, black];
let next = [next_white, next_black];

// BEGIN SOLUTION: Send the planet to the device.
upload(white);
upload(black);
// END SOLUTION

for step in 1..=steps {
    // BEGIN SOLUTION: Advance by one step, and leave `now` naming the newest pair.
    launch("daisy_step", grid, [32, 8], [now[0], now[1], next[0], next[1], width, height, luminosity]);
    let old = now; now = next; next = old;
    // END SOLUTION

    // Only the application draws.
    if draw_every > 0 && step % draw_every == 0 {
        launch("daisy_draw", grid, [32, 8], [now[0], now[1], planet, climate, width, height, luminosity]);
        frame();
    }
}

// BEGIN SOLUTION: Bring the result back into the host's `white` and `black`.
// After an odd number of steps, the newest pair is the spare one.
download(white, now[0]);
download(black, now[1]);
// END SOLUTION
*/

// The sun is 0.7 times as bright at the poles as luminosity, and 1.2 times at the equator.
__device__ float sun_on_row(int row, int height, float luminosity) {
    float latitude = (2.0f * row + 1.0f) / height - 1.0f;
    return luminosity * (1.2f - 0.5f * latitude * latitude);
}

__device__ float albedo_of(float w, float b) {
    return 0.5f * (1.0f - w - b) + 0.75f * w + 0.25f * b;
}

__device__ float ground_temperature(float albedo, float sun) {
    return sqrtf(sqrtf(917.0f * sun * (1.0f - albedo) / 5.670374e-8f)) - 273.0f;
}

__device__ float birth_rate(float temperature) {
    float discomfort = 22.5f - temperature;
    return fmaxf(0.0f, 1.0f - 0.003265f * discomfort * discomfort);
}

__device__ float neighbour_sum(const float* cover, int row, int column, int width, int height) {
    int north = max(row - 1, 0);
    int south = min(row + 1, height - 1);
    int west = (column + width - 1) % width;
    int east = (column + 1) % width;
    return cover[north * width + column] + cover[south * width + column]
         + cover[row * width + west] + cover[row * width + east];
}

__device__ float advance(float cover, float neighbours, float bare, float temperature) {
    float growth = cover * (bare * birth_rate(temperature) - 0.3f);
    return cover + 0.1f * (growth + 0.1f * (neighbours - 4.0f * cover));
}

// Launched with blocks of 32 x 8 threads, enough to cover width x height.
__global__ void daisy_step(const float* white, const float* black, float* next_white, float* next_black,
                           int width, int height, float luminosity) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) {
        return;
    }
    int i = row * width + column;
    float sun = sun_on_row(row, height, luminosity);

    float w = white[i];
    float b = black[i];
    float bare = 1.0f - w - b;
    float albedo = albedo_of(w, b);
    float temperature = ground_temperature(albedo, sun);

    float white_around = neighbour_sum(white, row, column, width, height);
    float black_around = neighbour_sum(black, row, column, width, height);
    next_white[i] = advance(w, white_around, bare, temperature + 20.0f * (albedo - 0.75f));
    next_black[i] = advance(b, black_around, bare, temperature + 20.0f * (albedo - 0.25f));
}

// For the application. A fixed lottery shows each cell as one white daisy, one black daisy or bare ground.
__global__ void daisy_draw(const float* white, const float* black, float* planet, float* climate,
                           int width, int height, float luminosity) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) {
        return;
    }
    int i = row * width + column;
    float w = white[i];
    float b = black[i];
    climate[i] = ground_temperature(albedo_of(w, b), sun_on_row(row, height, luminosity));

    unsigned int hash = i * 2654435761u;
    float ticket = ((hash ^ (hash >> 15)) * 2246822519u >> 8) / 16777216.0f;
    const float ground[3] = {0.42f, 0.56f, 0.30f};
    for (int channel = 0; channel < 3; channel++) {
        planet[3 * i + channel] = ticket < w ? 1.0f : ticket < 1.0f - b ? ground[channel] : 0.05f;
    }
}
