let m = rows * columns;
launch("gauss_direct", ceil_div(m, 64), 64, [sources, weights, targets, density, n, m, h]);
