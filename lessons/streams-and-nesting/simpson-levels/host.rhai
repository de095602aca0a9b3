let now = queue;
let next = next_queue;
launch("plant", ceil_div(curves, 64), 64, [now, curves]);
zero(sums);
if draws == 1 {
    zero(tree);
}

// Nine levels are all that there can be. The host must learn each one's size before it can launch for it.
let count = curves;
for level in 0..9 {
    if draws == 1 {
        launch("draw", 4, 64, [peaks, now, outline, tree, count, level]);
        frame();
    }
    zero(next_count);
    launch("refine", ceil_div(count, 64), 64, [peaks, now, next, next_count, sums, leaves, count]);
    count = min(read(next_count, 0), 8 * curves + 32);
    if count <= 0 {
        break;
    }
    let old = now; now = next; next = old;
}
launch("finish", ceil_div(curves, 64), 64, [sums, areas, curves]);
