let n = 1 + 4 * rings * (rings + 1);
let blocks = ceil_div(n, 128);
zero(potentials);
zero(rz);

for pattern in 0..patterns {
    zero(q);
    launch("begin", 1, 128, [electrodes, q, r, n, pattern]);
    for iteration in 0..iterations {
        launch("precondition", blocks, 128, [diagonal, r, z, n]);
        launch("turn", 1, 128, [r, z, rz, p, n, pattern, iteration]);
        launch("multiply", blocks, 128, [row_starts, row_columns, row_values, diagonal, p, q, n]);
        launch("descend", 1, 128, [p, q, rz, potentials, r, n, pattern, iteration]);
    }
}
launch("show", blocks, 128, [potentials, shown, n]);
