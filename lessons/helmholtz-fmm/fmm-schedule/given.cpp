#include <cmath>
#include <complex>
#include <cstdlib>

// The near field of one box's points, on one core. Each pair of points costs 500 ns.
void near_on_cpu(const float* points, const float* charges, const int* starts, float* near, int box) {
    const double pi = std::acos(-1.0);
    int pairs = 0;
    for (int i = starts[box]; i < starts[box + 1]; i++) {
        std::complex<double> sum;
        for (int other = 0; other < 64; other++) {
            bool touches = std::abs(box % 4 - other % 4) <= 1 && std::abs(box / 4 % 4 - other / 4 % 4) <= 1
                        && std::abs(box / 16 - other / 16) <= 1;
            for (int j = starts[other]; touches && j < starts[other + 1]; j++, pairs++) {
                const float *a = points + 3 * i, *b = points + 3 * j;
                double r = std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
                std::complex<double> charge(charges[2 * j], charges[2 * j + 1]);
                if (r > 0.0) sum += charge * std::polar(1.0 / (4.0 * pi * r), 2.0 * pi * r);
            }
        }
        near[2 * i] = sum.real();
        near[2 * i + 1] = sum.imag();
    }
    cpu_work("near_on_cpu", 500.0 * pairs, near + 2 * starts[box], 2 * (starts[box + 1] - starts[box]));
}
