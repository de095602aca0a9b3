let n = 1 + 4 * rings * (rings + 1);
let blocks = ceil_div(n, 128);
let cells = 8 * rings * rings;

// Colour c has the rows from bounds[c] up to bounds[c + 1].
let bounds = [];
for c in 0..=4 {
    bounds.push(read(colour_starts, c));
}
zero(potentials);
let temperature = first_temperature;

for round in 0..rounds {
    // Solve for the image so far, starting from the last round's potentials.
    launch("assemble", blocks, 128, [row_starts, sides, couplings, sigma, row_values, diagonal, n]);
    launch("pack", blocks, 128, [slice_starts, row_starts, row_columns, row_values, columns, values, n]);
    launch("multiply", [blocks, 16], 128, [slice_starts, columns, values, diagonal, potentials, q, n]);
    launch("begin", 16, 128, [electrodes, q, r, n, 0]);
    for iteration in 0..iterations {
        // Up through the colours and back. On the way up, only the earlier colours have a z yet.
        for visit in 0..7 {
            let colour = min(visit, 6 - visit);
            let first = bounds[colour];
            let end = bounds[colour + 1];
            let known = if visit < 4 { first } else { n };
            let grid = [ceil_div(end - first / 32 * 32, 128), 16];
            launch("sweep", grid, 128, [slice_starts, columns, values, diagonal, r, z, n, first, end, known]);
        }
        launch("turn", 16, 128, [r, z, rz, p, n, 0, iteration]);
        launch("multiply", [blocks, 16], 128, [slice_starts, columns, values, diagonal, p, q, n]);
        launch("descend", 16, 128, [p, q, rz, potentials, r, n, 0, iteration]);
    }
    launch("linearise", cells, 112, [electrodes, triangles, couplings, potentials, measured, slopes, misfit, n]);

    for number in round * sweeps..(round + 1) * sweeps {
        // Outside-in: one more ring of triangles opens after every `patience` sweeps.
        let closed_rings = max(rings - 1 - number / patience, 0);
        let closed = 8 * closed_rings * closed_rings;
        let step = reach * sqrt(temperature / first_temperature);
        launch("anneal", 1, 32, [neighbours, slopes, picks, draws, sigma, misfit, costs,
                                 cells, closed, number, temperature, step, lambda]);
        temperature *= 0.95;
        if number % 2 == 0 {
            frame();
        }
    }
}
