let dt = pace / (2 * n * (2 * k + 1) * (abs(spin) + abs(swirl)));
let cell_blocks = ceil_div(n * n, 256);

for step in 0..steps {
    // The vortex reverses halfway.
    let vortex = if 2 * step < steps { swirl } else { -swirl };
    copy(start, phi);
    // Cells outside the band keep their values in every stage.
    copy(first, phi);
    copy(second, phi);

    zero(count);
    launch("mark", cell_blocks, 256, [phi, marks, n, k]);
    launch("compact", cell_blocks, 256, [marks, band, count, n]);
    let listed = read(count, 0);
    let blocks = max(1, ceil_div(listed * (k + 1) * (k + 1), 256));

    // Each of the three stages reads one field, writes another, and keeps a share of the start.
    for turn in [[phi, first, 0.0], [first, second, 0.75], [second, phi, 1.0 / 3.0]] {
        launch("stage", blocks, 256, [turn[0], basis, start, turn[1], band, n, k, dt, spin, vortex, turn[2], listed]);
    }
}
