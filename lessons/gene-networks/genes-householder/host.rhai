let n = genes;
launch("apply_threshold", [ceil_div(n * n, 256), 1, matrices], 256, [correlation, thresholds, a, n]);

for k in 0..n - 2 {
    frame();
    let remaining = n - k;
    launch("find_mirror", [1, 1, matrices], 32, [a, v, n, k]);
    launch("multiply", [ceil_div(remaining, 32), 1, matrices], 32, [a, v, p, n, k]);
    launch("project", [1, 1, matrices], 32, [v, p, n, k]);
    launch("update", [ceil_div(remaining, 32), ceil_div(remaining, 4), matrices], [32, 4], [a, v, p, n, k]);
}
launch("gather_bands", [ceil_div(n, 32), 1, matrices], 32, [a, bands, n]);
