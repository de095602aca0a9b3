let size = n * n;
let blocks = ceil_div(size, 128);
let drift = wind / (n + 1);

for cycle in 0..cycles {
    launch("residual", blocks, 128, [x, w, b, n, drift]);
    // The basis has `count` vectors so far.
    for count in 0..=restart {
        if count > 0 {
            launch("multiply", blocks, 128, [basis, w, n, drift, count - 1]);
            // Gram and Schmidt, twice. Each pass has its own 16 places in `sums`.
            for first in [0, 16] {
                launch("dots", blocks, 128, [basis, w, partial, size, count]);
                launch("gather", count, 128, [partial, sums, blocks, first]);
                launch("subtract", blocks, 128, [basis, sums, w, size, count, first]);
            }
        }
        launch("squares", blocks, 128, [w, partial, size]);
        launch("gather", 1, 128, [partial, sums, blocks, 32]);
        launch("rotate", 1, 1, [sums, small, history, count, cycle * restart + count, restart]);
        if count < restart {
            launch("normalise", blocks, 128, [w, sums, basis, size, count]);
        }
    }
    // The last rotation has left the basis vectors' weights in `sums`, negated.
    launch("subtract", blocks, 128, [basis, sums, x, size, restart, 0]);
    frame();
}
