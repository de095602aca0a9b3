// Kernels are launched with work-groups of 32 x 8 work-items, enough to cover the n x n cells.

// The width of a cell, h.
float spacing(int n) { return 6.2831853f / n; }

// The neighbours of a column or a row. The grid wraps both ways.
int before(int i, int n) { return i == 0 ? n - 1 : i - 1; }
int after(int i, int n) { return i == n - 1 ? 0 : i + 1; }

// BEGIN SOLUTION: Helper functions can go here.
float neighbour_sum(__global const float* field, int x, int y, int n) {
    return field[y * n + before(x, n)] + field[y * n + after(x, n)]
         + field[before(y, n) * n + x] + field[after(y, n) * n + x];
}
// END SOLUTION

// One sweep of diffusion, for one component of the velocity.
__kernel void diffuse(__global const float* guess, __global float* next,
                      __global const float* start, int n, float rate) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;

    // BEGIN SOLUTION: Compute next[i].
    next[i] = (start[i] + rate * neighbour_sum(guess, x, y, n)) / (1.0f + 4.0f * rate);
    // END SOLUTION
}

__kernel void find_divergence(__global const float* u, __global const float* v,
                              __global float* divergence, int n) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;

    // BEGIN SOLUTION: Compute divergence[i].
    divergence[i] = (u[y * n + after(x, n)] - u[i] + v[after(y, n) * n + x] - v[i]) / spacing(n);
    // END SOLUTION
}

// One damped sweep for the pressure.
__kernel void jacobi(__global const float* guess, __global float* next,
                     __global const float* divergence, int n) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;

    // BEGIN SOLUTION: Compute next[i].
    float h = spacing(n);
    float balanced = 0.25f * (neighbour_sum(guess, x, y, n) - h * h * divergence[i]);
    next[i] = guess[i] + 0.8f * (balanced - guess[i]);
    // END SOLUTION
}

__kernel void subtract_gradient(__global float* u, __global float* v,
                                __global const float* pressure, int n) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;

    // BEGIN SOLUTION: Correct u[i] and v[i].
    // In place is safe here, since no work-item reads another's velocity.
    float here = pressure[i], h = spacing(n);
    u[i] -= (here - pressure[y * n + before(x, n)]) / h;
    v[i] -= (here - pressure[before(y, n) * n + x]) / h;
    // END SOLUTION
}

// ---- The rest is given. ----

// The remainder of a negative number is negative, so it takes a second step.
int wrap(int i, int n) {
    int rest = i % n;
    return rest < 0 ? rest + n : rest;
}

// Bilinear interpolation at any column x and row y. The field has a value every `stride` floats.
float sample(__global const float* field, int stride, float x, float y, int n) {
    float whole_x = floor(x), whole_y = floor(y);
    float a = x - whole_x, b = y - whole_y;
    int x0 = wrap((int)whole_x, n), x1 = after(x0, n);
    int y0 = wrap((int)whole_y, n), y1 = after(y0, n);
    float upper = (1.0f - a) * field[stride * (y0 * n + x0)] + a * field[stride * (y0 * n + x1)];
    float lower = (1.0f - a) * field[stride * (y1 * n + x0)] + a * field[stride * (y1 * n + x1)];
    return (1.0f - b) * upper + b * lower;
}

__kernel void advect_velocity(__global const float* u, __global const float* v,
                              __global float* next_u, __global float* next_v, int n, float dt) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;
    float reach = dt / spacing(n);

    // Each face holds one component of the flow, and interpolates the other.
    float v_at_u = sample(v, 1, x - 0.5f, y + 0.5f, n);
    float u_at_v = sample(u, 1, x + 0.5f, y - 0.5f, n);
    next_u[i] = sample(u, 1, x - reach * u[i], y - reach * v_at_u, n);
    next_v[i] = sample(v, 1, x - reach * u_at_v, y - reach * v[i], n);
}

// Cell i has its red, green and blue at 3 * i, 3 * i + 1 and 3 * i + 2.
__kernel void advect_dye(__global const float* u, __global const float* v,
                         __global const float* dye, __global float* next_dye, int n, float dt) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;
    float reach = dt / spacing(n);

    float from_x = x - reach * 0.5f * (u[i] + u[y * n + after(x, n)]);
    float from_y = y - reach * 0.5f * (v[i] + v[after(y, n) * n + x]);
    for (int channel = 0; channel < 3; channel++) {
        next_dye[3 * i + channel] = sample(dye + channel, 3, from_x, from_y, n);
    }
}

// The force. Near a jet, the fluid is drawn towards its velocity and its colour.
__kernel void stir(__global float* u, __global float* v, __global float* dye, int n, float jet_x,
                   float jet_y, float jet_u, float jet_v, float red, float green, float blue) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;
    float dx = (x + 0.5f) / n - jet_x, dy = (y + 0.5f) / n - jet_y;
    dx -= rint(dx);
    dy -= rint(dy);
    float grip = 0.5f * exp(-625.0f * (dx * dx + dy * dy));
    u[i] += grip * (jet_u - u[i]);
    v[i] += grip * (jet_v - v[i]);
    dye[3 * i] += grip * (red - dye[3 * i]);
    dye[3 * i + 1] += grip * (green - dye[3 * i + 1]);
    dye[3 * i + 2] += grip * (blue - dye[3 * i + 2]);
}
