__global__ void moving_average(const float* temperature, float* average, int days, int radius) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // BEGIN SOLUTION: If day i exists, average the days around it.
    if (i < days) {
        int first = max(i - radius, 0);
        int last = min(i + radius, days - 1);
        float sum = 0.0f;
        for (int day = first; day <= last; day++) {
            sum += temperature[day];
        }
        average[i] = sum / (last - first + 1);
    }
    // END SOLUTION
}
