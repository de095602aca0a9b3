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

// Launched once, with blocks of 256 threads, enough to cover n.
__global__ void daisy_planets(const float* luminosity, float* white, float* black, float* temperature,
                              int n, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) {
        return;
    }
    // BEGIN SOLUTION: Take planet i through all the steps, and store its covers and its temperature.
    float sun = luminosity[i];
    float w = white[i];
    float b = black[i];

    for (int step = 0; step < steps; step++) {
        // Both species see the ground as it was before the step.
        float bare = 1.0f - w - b;
        float albedo = albedo_of(w, b);
        float ground = ground_temperature(albedo, sun);
        w += 0.1f * w * (bare * birth_rate(ground + 20.0f * (albedo - 0.75f)) - 0.3f);
        b += 0.1f * b * (bare * birth_rate(ground + 20.0f * (albedo - 0.25f)) - 0.3f);
    }

    white[i] = w;
    black[i] = b;
    temperature[i] = ground_temperature(albedo_of(w, b), sun);
    // END SOLUTION
}
