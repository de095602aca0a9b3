// One CPU core fills states[0] to states[count - 1] with the states that follow x.
void generate_on_cpu(unsigned int x, unsigned int* states, int count) {
    for (int i = 0; i < count; i++) {
        x = 1664525u * x + 1013904223u;
        states[i] = x;
    }
    // The exercise scales this microsecond to give the core its rate.
    cpu_work("generate_on_cpu", 1000.0 * count, states, count);
}

// For the picture: what each side would take at each of 21 shares, and the time that was measured.
void chart_times(float* times, int n, float core_rate, float gpu_rate, float microseconds) {
    for (int step = 0; step <= 20; step++) {
        float share = step / 20.0f;
        times[step] = (1.0f - share) * n / (4.0f * core_rate);
        times[21 + step] = share * n / gpu_rate;
        times[42 + step] = microseconds;
    }
}
