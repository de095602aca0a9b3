#include <algorithm>
#include <array>

// The exercise scales this cost, of each of the two passes over a pixel, to give a core its rate.
constexpr double PASS_NANOSECONDS = 500.0;

// To the north, south, west and east.
static std::array<float, 4> differences_on_cpu(const float* image, int i, int width, int height) {
    int row = i / width, column = i % width;
    return {image[row > 0 ? i - width : i] - image[i], image[row < height - 1 ? i + width : i] - image[i],
            image[column > 0 ? i - 1 : i] - image[i], image[column < width - 1 ? i + 1 : i] - image[i]};
}

// Returns q0. Reads the first 8 rows.
float speckle_on_cpu(const float* image, int width) {
    float mean = 0.0f, variance = 0.0f;
    for (int t = 0; t < 64; t++) {
        mean += image[t / 8 * width + t % 8] / 64;
    }
    for (int t = 0; t < 64; t++) {
        float deviation = image[t / 8 * width + t % 8] - mean;
        variance += deviation * deviation / 64;
    }
    cpu_work("speckle_on_cpu", 8 * PASS_NANOSECONDS, nullptr, 0);
    return variance / (mean * mean);
}

// Fills the rows of c from first up to last. It also reads the image's row on either side.
void coefficients_on_cpu(const float* image, float q0, float* c, int first, int last, int width, int height) {
    for (int i = first * width; i < last * width; i++) {
        auto [north, south, west, east] = differences_on_cpu(image, i, width, height);
        float gradient = (north * north + south * south + west * west + east * east) / (image[i] * image[i]);
        float laplacian = (north + south + west + east) / image[i];
        float ratio = 1.0f + 0.25f * laplacian;
        float q = (0.5f * gradient - laplacian * laplacian / 16.0f) / (ratio * ratio);
        c[i] = std::clamp(1.0f / (1.0f + (q - q0) / (q0 * (1.0f + q0))), 0.0f, 1.0f);
    }
    cpu_work("coefficients_on_cpu", PASS_NANOSECONDS * (last - first) * width, nullptr, 0);
}

// Fills the rows of next from first up to last. It also reads the image's row on either side, and c's row below.
void diffuse_on_cpu(const float* image, const float* c, float* next, int first, int last, int width, int height) {
    for (int i = first * width; i < last * width; i++) {
        auto [north, south, west, east] = differences_on_cpu(image, i, width, height);
        float c_south = c[i / width < height - 1 ? i + width : i];
        float c_east = c[i % width < width - 1 ? i + 1 : i];
        next[i] = image[i] + 0.125f * (c[i] * (north + west) + c_south * south + c_east * east);
    }
    int pixels = (last - first) * width;
    cpu_work("diffuse_on_cpu", PASS_NANOSECONDS * pixels, next + first * width, pixels);
}
