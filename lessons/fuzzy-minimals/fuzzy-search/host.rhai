launch("find_factors", 1, 256, [points, mean, covariance, factors, n]);

// For the animation, run the searches again and again, cut short a little later each time.
if side > 1 {
    zero(cluster);
    for cut in [1, 2, 3, 4, 6, 9] {
        launch("search", ceil_div(n, 64), 64, [points, factors, ends, steps, n, cut]);
        launch("draw_map", ceil_div(side * side, 256), 256, [ends, factors, map, n, side]);
        frame();
    }
}

launch("search", ceil_div(n, 64), 64, [points, factors, ends, steps, n, limit]);
launch("pick_prototypes", 1, 256, [ends, prototypes, cluster, count, n]);
if side > 1 {
    launch("draw_map", ceil_div(side * side, 256), 256, [ends, factors, map, n, side]);
}
