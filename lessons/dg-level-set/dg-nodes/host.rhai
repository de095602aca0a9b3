let dt = pace / (2 * n * (2 * k + 1) * (abs(spin) + abs(swirl)));
let blocks = ceil_div(n, 16 / (k + 1));

for step in 0..steps {
    // The vortex reverses halfway.
    let vortex = if 2 * step < steps { swirl } else { -swirl };
    copy(start, phi);
    // Each of the three stages reads one field, writes another, and keeps a share of the start.
    for turn in [[phi, first, 0.0], [first, second, 0.75], [second, phi, 1.0 / 3.0]] {
        launch("stage", [blocks, blocks], [16, 16], [turn[0], basis, start, turn[1], n, k, dt, spin, vortex, turn[2]]);
    }
}
