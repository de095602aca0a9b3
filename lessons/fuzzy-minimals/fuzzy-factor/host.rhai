launch("find_factors", 1, 256, [points, mean, covariance, factors, n]);
launch("search", ceil_div(n, 64), 64, [points, factors, ends, steps, n, limit]);
launch("pick_prototypes", 1, 256, [ends, prototypes, cluster, count, n]);
