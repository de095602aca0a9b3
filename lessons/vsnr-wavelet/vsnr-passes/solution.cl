// Beyond its ends a line is mirrored, and the ends are not repeated: ... 2 1 | 0 1 2 3 | 2 1 ...
int mirror(int i, int length) {
    if (i >= 0 && i < length) {
        return i;
    }
    int period = 2 * (length - 1);
    int folded = abs(i) % period;
    return min(folded, period - folded);
}

// Each filter's tap at the centre, and those 1 to 4 samples away on either side.
__constant float SMOOTH_TAPS[5] = {0.85269868f, 0.37740286f, -0.11062440f, -0.02384947f, 0.03782846f};
__constant float DETAIL_TAPS[4] = {-0.78848562f, 0.41809227f, 0.04068942f, -0.06453888f};

// Coefficient k of the line whose sample i is line[i * stride].
float coefficient(__global const float* line, int stride, int length, int k) {
    float sum = 0.0f;
    // BEGIN SOLUTION: Choose the filter and its centre, and add up the weighted samples.
    int smooth_count = (length + 1) / 2;
    if (k < smooth_count) {
        for (int j = -4; j <= 4; j++) {
            sum += SMOOTH_TAPS[abs(j)] * line[mirror(2 * k + j, length) * stride];
        }
    } else {
        int centre = 2 * (k - smooth_count) + 1;
        for (int j = -3; j <= 3; j++) {
            sum += DETAIL_TAPS[abs(j)] * line[mirror(centre + j, length) * stride];
        }
    }
    // END SOLUTION
    return sum;
}

// Both passes are launched with work-groups of 32 x 8 work-items, enough to cover width x height.
__kernel void wavelet_rows(__global const float* source, __global float* result, int width, int height,
                           int pitch) {
    // BEGIN SOLUTION: Compute one coefficient of one row.
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x < width && y < height) {
        result[y * pitch + x] = coefficient(source + y * pitch, 1, width, x);
    }
    // END SOLUTION
}

__kernel void wavelet_columns(__global const float* source, __global float* result, int width,
                              int height, int pitch) {
    // BEGIN SOLUTION: Compute one coefficient of one column.
    // A warp still lies along a row: its lanes filter neighbouring columns.
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x < width && y < height) {
        result[y * pitch + x] = coefficient(source + x, pitch, height, y);
    }
    // END SOLUTION
}

// ---- The rest of the algorithm is given. ----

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

Rectangle rectangle_of(int region, int width, int height) {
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
float value_at(__global const float* picture, __global const float* bands, int region, int i) {
    if (region == LUMINANCE) {
        return pow(GAIN * picture[i], GAMMA);
    }
    return region == PIXELS ? picture[i] : bands[i];
}

// Of some values: their number, their mean, and the sum of their squared distances from that mean.
typedef struct {
    float count, mean, squares;
} Moments;

// The moments of both sets together. Either or both may be empty.
Moments merge(Moments a, Moments b) {
    float share = b.count / fmax(a.count + b.count, 1.0f);
    float gap = b.mean - a.mean;
    a.squares += b.squares + gap * gap * a.count * share;
    a.mean += gap * share;
    a.count += b.count;
    return a;
}

// Gives work-item 0 the merged moments of all work-items. The whole work-group must call it.
Moments merge_block(Moments own, __local Moments* slots) {
    int t = get_local_id(0);
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        // The upper half hands over. No slot is written twice, so one barrier a step is enough.
        if (t >= stride && t < 2 * stride) {
            slots[t] = own;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < stride) {
            own = merge(own, slots[t + stride]);
        }
    }
    return own;
}

// Launched with parts x REGIONS work-groups. Each writes partials[region * parts + part].
__kernel void part_moments(__global const float* picture, __global const float* bands,
                           __global Moments* partials, int width, int height) {
    __local Moments slots[BLOCK];
    int t = get_local_id(0), part = get_group_id(0), parts = get_num_groups(0), region = get_group_id(1);
    Rectangle area = rectangle_of(region, width, height);
    Moments own = {0.0f, 0.0f, 0.0f};
    for (int k = part * BLOCK + t; k < area.width * area.height; k += parts * BLOCK) {
        int i = (area.top + k / area.width) * width + area.left + k % area.width;
        Moments single = {1.0f, value_at(picture, bands, region, i), 0.0f};
        own = merge(own, single);
    }
    own = merge_block(own, slots);
    if (t == 0) {
        partials[region * parts + part] = own;
    }
}

// Launched with a work-group for each region. Writes its mean and deviation to
// statistics[slot * REGIONS + region].
__kernel void finish_moments(__global const Moments* partials, __global float2* statistics, int parts,
                             int slot) {
    __local Moments slots[BLOCK];
    int t = get_local_id(0), region = get_group_id(0);
    Moments own = {0.0f, 0.0f, 0.0f};
    for (int part = t; part < parts; part += BLOCK) {
        own = merge(own, partials[region * parts + part]);
    }
    own = merge_block(own, slots);
    if (t == 0) {
        statistics[slot * REGIONS + region] = (float2)(own.mean, sqrt(own.squares / own.count));
    }
}

// The distortion alone, on a background of the original's mean. The distorted picture begins at column
// `left` of rows that are `pitch` long.
__kernel void error_picture(__global const float2* statistics, __global const float* original,
                            __global const float* distorted, __global float* error, int width,
                            int height, int left, int pitch) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x < width && y < height) {
        float pixel = distorted[y * pitch + left + x] - original[y * width + x] + statistics[PIXELS].x;
        error[y * width + x] = fmin(fmax(floor(pixel + 0.5f), 0.0f), 255.0f);
    }
}

// The deviation at one scale, in pixel values.
float level_deviation(__global const float2* statistics, int level) {
    float a = statistics[3 * level].y, b = statistics[3 * level + 1].y, c = statistics[3 * level + 2].y;
    return sqrt(a * a + b * b + c * c) / (2 << level);
}

// How far the contrasts `from` lie from those of the least annoying distortion of visibility v.
float distance_to_best(const float from[5], const float contrasts[5], float v) {
    float sum = 0.0f;
    for (int level = 0; level < 5; level++) {
        float log_frequency = log(32.0056f / (2 << level));
        float exponent = (-0.1087f - 0.8913f * v) * log_frequency - 0.1258f + 1.1258f * v;
        float gap = contrasts[level] / (59.8f * (1.0f - v) * exp(exponent * log_frequency)) - from[level];
        sum += gap * gap;
    }
    return sqrt(sum);
}

// One work-item for each frame. Slot 0 of statistics is the original's, and slot frame + 1 the error's.
__kernel void score_frames(__global const float2* statistics, __global float* scores, int frames) {
    int frame = get_global_id(0);
    if (frame >= frames) {
        return;
    }
    int error = (frame + 1) * REGIONS;
    float mean_luminance = statistics[LUMINANCE].x;
    float zeta = mean_luminance * pow(GAIN * statistics[PIXELS].x, 1.0f - GAMMA) / (GAMMA * GAIN);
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
    float distortion = 0.04f * contrast + 0.96f * distance_to_best(of_error, of_original, v) / sqrt(2.0f);
    scores[frame] = 20.0f * log10(statistics[LUMINANCE].y / mean_luminance / distortion);
}
