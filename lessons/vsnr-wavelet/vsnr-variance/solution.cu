#define BLOCK 64

// Regions 0 to 14 are the detail bands, three for each level. These two are the whole picture.
#define PIXELS 15
#define LUMINANCE 16
#define REGIONS 17

// The display turns a pixel value P into the luminance (GAIN * P)^GAMMA.
#define GAIN 0.02874f
#define GAMMA 2.2f

typedef struct {
    int left, top, width, height;
} Rectangle;

__device__ Rectangle rectangle_of(int region, int width, int height) {
    Rectangle area = {0, 0, width, height};
    if (region < PIXELS) {
        int level = region / 3, band = region % 3;
        int whole_x = ((width - 1) >> level) + 1, whole_y = ((height - 1) >> level) + 1;
        int smooth_x = (whole_x + 1) / 2, smooth_y = (whole_y + 1) / 2;
        area.left = band == 1 ? 0 : smooth_x;
        area.top = band == 0 ? 0 : smooth_y;
        area.width = band == 1 ? smooth_x : whole_x - smooth_x;
        area.height = band == 0 ? smooth_y : whole_y - smooth_y;
    }
    return area;
}

// The value at index i of the plane in which a region lies.
__device__ float value_at(const float* picture, const float* bands, int region, int i) {
    if (region == LUMINANCE) {
        return powf(GAIN * picture[i], GAMMA);
    }
    return region == PIXELS ? picture[i] : bands[i];
}

// Of some values: their number, their mean, and the sum of their squared distances from that mean.
typedef struct {
    float count, mean, squares;
} Moments;

// The moments of both sets together. Either or both may be empty.
__device__ Moments merge(Moments a, Moments b) {
    // BEGIN SOLUTION: Add b to a.
    float share = b.count / fmaxf(a.count + b.count, 1.0f);
    float gap = b.mean - a.mean;
    a.squares += b.squares + gap * gap * a.count * share;
    a.mean += gap * share;
    a.count += b.count;
    // END SOLUTION
    return a;
}

// Gives thread 0 the merged moments of all threads. The whole block must call it.
__device__ Moments merge_block(Moments own, Moments* slots) {
    int t = threadIdx.x;
    // BEGIN SOLUTION: Merge by a tree in slots.
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        // The upper half hands over. No slot is written twice, so one barrier a step is enough.
        if (t >= stride && t < 2 * stride) {
            slots[t] = own;
        }
        __syncthreads();
        if (t < stride) {
            own = merge(own, slots[t + stride]);
        }
    }
    // END SOLUTION
    return own;
}

// Launched with parts x REGIONS blocks. Each writes partials[region * parts + part].
__global__ void part_moments(const float* picture, const float* bands, Moments* partials, int width,
                             int height) {
    __shared__ Moments slots[BLOCK];
    int t = threadIdx.x, part = blockIdx.x, parts = gridDim.x, region = blockIdx.y;
    Rectangle area = rectangle_of(region, width, height);
    Moments own = {0.0f, 0.0f, 0.0f};
    // BEGIN SOLUTION: Merge this thread's share of the rectangle into own.
    for (int k = part * BLOCK + t; k < area.width * area.height; k += parts * BLOCK) {
        int i = (area.top + k / area.width) * width + area.left + k % area.width;
        Moments single = {1.0f, value_at(picture, bands, region, i), 0.0f};
        own = merge(own, single);
    }
    // END SOLUTION
    own = merge_block(own, slots);
    if (t == 0) {
        partials[region * parts + part] = own;
    }
}

// Launched with a block for each region. Writes its mean and deviation to
// statistics[slot * REGIONS + region].
__global__ void finish_moments(const Moments* partials, float2* statistics, int parts, int slot) {
    __shared__ Moments slots[BLOCK];
    int t = threadIdx.x, region = blockIdx.x;
    Moments own = {0.0f, 0.0f, 0.0f};
    // BEGIN SOLUTION: Merge the region's partials, and store the result.
    for (int part = t; part < parts; part += BLOCK) {
        own = merge(own, partials[region * parts + part]);
    }
    own = merge_block(own, slots);
    if (t == 0) {
        statistics[slot * REGIONS + region] = make_float2(own.mean, sqrtf(own.squares / own.count));
    }
    // END SOLUTION
}

// ---- The rest of the algorithm is given. ----

// Beyond its ends a line is mirrored, and the ends are not repeated: ... 2 1 | 0 1 2 3 | 2 1 ...
__device__ int mirror(int i, int length) {
    if (i >= 0 && i < length) {
        return i;
    }
    int period = 2 * (length - 1);
    int folded = abs(i) % period;
    return min(folded, period - folded);
}

#define TILE 32                // a tile has this many lines, and this many pairs of samples in each
#define HALO 2                 // pairs at each end of a line that only serve their neighbours
#define KEPT (TILE - 2 * HALO)
#define ROWS 8                 // a block has TILE x ROWS threads

__constant__ float LIFTING_STEPS[4] = {-1.586134342f, -0.052980119f, 0.882911076f, 0.443506852f};
#define SCALE 1.149604399f

// Pair p of a line holds its samples 2p and 2p + 1.
struct Tile {
    // Indexed [line][pair]. The spare column puts each line of one pair in a different bank.
    float even[TILE][TILE + 1];
    float odd[TILE][TILE + 1];
};

// Sample i of the mirrored line whose samples are line[i * stride]. Those too far out to matter cost no load.
__device__ float fetch(const float* line, int stride, int length, int i) {
    return i < length + 2 * HALO ? line[mirror(i, length) * stride] : 0.0f;
}

// Scales a lifted pair, and stores it in the smooth and the detail half of its line, if it has a place there.
__device__ void store_pair(float* line, int stride, int length, int pair, float even, float odd) {
    if (2 * pair < length) {
        line[pair * stride] = SCALE * even;
    }
    if (2 * pair + 1 < length) {
        line[((length + 1) / 2 + pair) * stride] = -1.0f / SCALE * odd;
    }
}

// Lifts the first `lines` lines of a freshly loaded tile. The whole block must call it.
__device__ void lift(Tile& tile, int lines) {
    // A pair at the tile's end lacks a neighbour. Any will do, since the halo is thrown away.
    int p = threadIdx.x;
    int before = max(p - 1, 0), after = min(p + 1, TILE - 1);
    for (int step = 0; step < 4; step += 2) {
        __syncthreads();
        for (int line = threadIdx.y; line < lines; line += ROWS) {
            tile.odd[line][p] += LIFTING_STEPS[step] * (tile.even[line][p] + tile.even[line][after]);
        }
        __syncthreads();
        for (int line = threadIdx.y; line < lines; line += ROWS) {
            tile.even[line][p] += LIFTING_STEPS[step + 1] * (tile.odd[line][before] + tile.odd[line][p]);
        }
    }
    __syncthreads();
}

// A block takes `lines` rows from row `top`. Its tile's pair 0 is pair `first` of each.
__global__ void wavelet_rows(const float* source, float* result, int width, int height, int pitch) {
    __shared__ Tile tile;
    int first = blockIdx.x * KEPT - HALO;
    int top = blockIdx.y * TILE;
    int lines = min(TILE, height - top);
    int p = threadIdx.x;
    for (int line = threadIdx.y; line < lines; line += ROWS) {
        const float* row = source + (top + line) * pitch;
        tile.even[line][p] = fetch(row, 1, width, 2 * (first + p));
        tile.odd[line][p] = fetch(row, 1, width, 2 * (first + p) + 1);
    }
    lift(tile, lines);
    if (p >= HALO && p < TILE - HALO) {
        for (int line = threadIdx.y; line < lines; line += ROWS) {
            float* row = result + (top + line) * pitch;
            store_pair(row, 1, width, first + p, tile.even[line][p], tile.odd[line][p]);
        }
    }
}

// A block takes `lines` columns from column `left`. Its tile's pair 0 is pair `first` of each.
__global__ void wavelet_columns(const float* source, float* result, int width, int height, int pitch) {
    __shared__ Tile tile;
    int first = blockIdx.y * KEPT - HALO;
    int left = blockIdx.x * TILE;
    int lines = min(TILE, width - left);
    int line = threadIdx.x;
    if (line < lines) {
        for (int p = threadIdx.y; p < TILE; p += ROWS) {
            tile.even[line][p] = fetch(source + left + line, pitch, height, 2 * (first + p));
            tile.odd[line][p] = fetch(source + left + line, pitch, height, 2 * (first + p) + 1);
        }
    }
    lift(tile, lines);
    if (line < lines) {
        for (int p = HALO + threadIdx.y; p < TILE - HALO; p += ROWS) {
            store_pair(result + left + line, pitch, height, first + p, tile.even[line][p], tile.odd[line][p]);
        }
    }
}

// The distortion alone, on a background of the original's mean. The distorted picture begins at column
// `left` of rows that are `pitch` long.
__global__ void error_picture(const float2* statistics, const float* original, const float* distorted,
                              float* error, int width, int height, int left, int pitch) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        float pixel = distorted[y * pitch + left + x] - original[y * width + x] + statistics[PIXELS].x;
        error[y * width + x] = fminf(fmaxf(floorf(pixel + 0.5f), 0.0f), 255.0f);
    }
}

// The deviation at one scale, in pixel values.
__device__ float level_deviation(const float2* statistics, int level) {
    float a = statistics[3 * level].y, b = statistics[3 * level + 1].y, c = statistics[3 * level + 2].y;
    return sqrtf(a * a + b * b + c * c) / (2 << level);
}

// How far the contrasts `from` lie from those of the least annoying distortion of visibility v.
__device__ float distance_to_best(const float from[5], const float contrasts[5], float v) {
    float sum = 0.0f;
    for (int level = 0; level < 5; level++) {
        float log_frequency = logf(32.0056f / (2 << level));
        float exponent = (-0.1087f - 0.8913f * v) * log_frequency - 0.1258f + 1.1258f * v;
        float gap = contrasts[level] / (59.8f * (1.0f - v) * expf(exponent * log_frequency)) - from[level];
        sum += gap * gap;
    }
    return sqrtf(sum);
}

// One thread for each frame. Slot 0 of statistics is the original's, and slot frame + 1 the error's.
__global__ void score_frames(const float2* statistics, float* scores, int frames) {
    int frame = blockIdx.x * blockDim.x + threadIdx.x;
    if (frame >= frames) {
        return;
    }
    int error = (frame + 1) * REGIONS;
    float mean_luminance = statistics[LUMINANCE].x;
    float zeta = mean_luminance * powf(GAIN * statistics[PIXELS].x, 1.0f - GAMMA) / (GAMMA * GAIN);
    float none[5], of_original[5], of_error[5];
    for (int level = 0; level < 5; level++) {
        none[level] = 0.0f;
        of_original[level] = level_deviation(statistics, level) / zeta;
        of_error[level] = level_deviation(statistics + error, level) / zeta;
    }
    float contrast = statistics[error + LUMINANCE].y / mean_luminance;
    if (contrast <= distance_to_best(none, of_original, 0.0f)) {
        scores[frame] = 100.0f;  // invisible
        return;
    }
    float v = 0.5f;
    for (float change = 0.25f; change > 2e-7f; change *= 0.5f) {
        v += distance_to_best(none, of_original, v) < contrast ? change : -change;
    }
    float distortion = 0.04f * contrast + 0.96f * distance_to_best(of_error, of_original, v) / sqrtf(2.0f);
    scores[frame] = 20.0f * log10f(statistics[LUMINANCE].y / mean_luminance / distortion);
}
