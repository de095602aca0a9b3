void reference(const double* x, double* cubes, int n) {
    for (int i = 0; i < n; i++) {
        cubes[i] = x[i] * x[i] * x[i];
    }
}
