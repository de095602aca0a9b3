// Fails with wrong-output: 1 / 4 is 0 in integer arithmetic.
float sun_on_row(int row, int height, float luminosity) {
    float latitude = (2.0f * row + 1.0f) / height - 1.0f;
    return luminosity * (1.2f - 0.5f * latitude * latitude);
}

float birth_rate(float temperature) {
    float discomfort = 22.5f - temperature;
    return fmax(0.0f, 1.0f - 0.003265f * discomfort * discomfort);
}

float neighbour_sum(__global const float* cover, int row, int column, int width, int height) {
    int north = max(row - 1, 0);
    int south = min(row + 1, height - 1);
    int west = (column + width - 1) % width;
    int east = (column + 1) % width;
    return cover[north * width + column] + cover[south * width + column]
         + cover[row * width + west] + cover[row * width + east];
}

float advance(float cover, float neighbours, float bare, float temperature) {
    float growth = cover * (bare * birth_rate(temperature) - 0.3f);
    return cover + 0.1f * (growth + 0.1f * (neighbours - 4.0f * cover));
}

__kernel void daisy_step(__global const float* white, __global const float* black,
                         __global float* next_white, __global float* next_black, int width,
                         int height, float luminosity) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (column >= width || row >= height) {
        return;
    }
    int i = row * width + column;
    float sun = sun_on_row(row, height, luminosity);

    float w = white[i];
    float b = black[i];
    float bare = 1.0f - w - b;
    float albedo = 0.5f * bare + 0.75f * w + 0.25f * b;
    float temperature = pow(917.0f * sun * (1.0f - albedo) / 5.670374e-8f, (float)(1 / 4)) - 273.0f;

    float white_around = neighbour_sum(white, row, column, width, height);
    float black_around = neighbour_sum(black, row, column, width, height);
    next_white[i] = advance(w, white_around, bare, temperature + 20.0f * (albedo - 0.75f));
    next_black[i] = advance(b, black_around, bare, temperature + 20.0f * (albedo - 0.25f));
}
