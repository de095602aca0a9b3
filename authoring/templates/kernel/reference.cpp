#include <cmath>

// Each argument has the name of a buffer or a parameter in exercise.toml. Take those you need, in any order,
// as float, double or int. This file stays on the server.
void reference(const double* x, const double* y, double* lengths, int n) {
    for (int i = 0; i < n; i++) {
        lengths[i] = std::sqrt(x[i] * x[i] + y[i] * y[i]);
    }
}
