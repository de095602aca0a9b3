#include <algorithm>

void reference(const float* x, float* largest, int n) {
    *largest = *std::max_element(x, x + n);
}
