// One CPU core advances the rows from first up to last by one step. It also reads the row on either side.
void step_on_cpu(const float* now, const float* power, float* next, int first, int last, int width, int height,
                 float gain, float leak) {
    for (int row = first; row < last; row++) {
        for (int column = 0; column < width; column++) {
            int i = row * width + column;
            float neighbours = now[row > 0 ? i - width : i] + now[row < height - 1 ? i + width : i]
                             + now[column > 0 ? i - 1 : i] + now[column < width - 1 ? i + 1 : i];
            next[i] = now[i] + gain * (power[i] + 0.1f * (neighbours - 4.0f * now[i]) + leak * (80.0f - now[i]));
        }
    }
    // The exercise scales this microsecond for each cell to give the core its rate.
    int cells = (last - first) * width;
    cpu_work("step_on_cpu", 1000.0 * cells, next + first * width, cells);
}
