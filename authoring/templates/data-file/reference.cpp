#include <algorithm>

void reference(const double* temperature, double* average, int days, int radius) {
    for (int i = 0; i < days; i++) {
        int first = std::max(i - radius, 0);
        int last = std::min(i + radius, days - 1);
        double sum = 0;
        for (int day = first; day <= last; day++) {
            sum += temperature[day];
        }
        average[i] = sum / (last - first + 1);
    }
}
