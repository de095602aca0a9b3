launch("find_factors", 1, 256, [points, mean, covariance, factors, n]);
launch("queue_all", ceil_div(n, 64), 64, [queue, n]);
copy(ends, points);
zero(cluster);

let now = queue;
let next = next_queue;
let waiting = n;
for step in 0..limit {
    // Most of the movement comes early, so the animation skips later steps.
    if side > 1 && (step < 10 || step == 14 || step == 20) {
        launch("draw_map", ceil_div(side * side, 256), 256, [ends, factors, map, n, side]);
        frame();
    }

    // The grid shrinks with the queue.
    zero(next_waiting);
    launch("search_step", ceil_div(waiting, 64), 64, [points, factors, now, ends, steps, next, next_waiting, n, waiting]);
    waiting = read(next_waiting, 0);
    if waiting == 0 {
        break;
    }
    let old = now; now = next; next = old;
}

launch("pick_prototypes", 1, 256, [ends, prototypes, cluster, count, n]);
if side > 1 {
    launch("draw_map", ceil_div(side * side, 256), 256, [ends, factors, map, n, side]);
}
