let grid = [ceil_div(n, 32), ceil_div(n, 8)];
let block = [32, 8];
let h = 6.283185307179586 / n;
let rate = viscosity * dt / (h * h);

// After `n`, `combine` takes the weights of the centre, west, east, north and south of its first field, and then
// that of the centre of its second.
let own = 1.0 / (1.0 + 4.0 * rate);
let side = rate * own;
let slope = 1.0 / h;

for step in 0..steps {
    // Two jets, and the pointer.
    launch("stir", grid, block, [u, v, dye, n, 0.2, 0.47, 2.0, 0.0, 1.0, 0.45, 0.1]);
    launch("stir", grid, block, [u, v, dye, n, 0.8, 0.53, -2.0, 0.0, 0.1, 0.8, 1.0]);
    if pressed > 0 {
        let jet_u = max(-6.0, min(6.0, drag_x * n * h / (steps * dt)));
        let jet_v = max(-6.0, min(6.0, drag_y * n * h / (steps * dt)));
        launch("stir", grid, block, [u, v, dye, n, pointer_x, pointer_y, jet_u, jet_v, 1.0, 0.95, 0.7]);
    }

    launch("advect_velocity", grid, block, [u, v, next_u, next_v, n, dt]);
    copy(u, next_u);
    copy(v, next_v);

    // Four sweeps of diffusion for each component: twice to `spare` and back.
    if viscosity > 0.0 {
        for pair in [[u, next_u], [v, next_v], [u, next_u], [v, next_v]] {
            launch("combine", grid, block, [pair[0], pair[1], spare, n, 0.0, side, side, side, side, own]);
            launch("combine", grid, block, [spare, pair[1], pair[0], n, 0.0, side, side, side, side, own]);
        }
    }

    // The projection, which starts from the last step's pressure.
    launch("combine", grid, block, [u, v, spare, n, -slope, 0.0, slope, 0.0, 0.0, 0.0]);
    launch("combine", grid, block, [v, spare, divergence, n, -slope, 0.0, 0.0, 0.0, slope, 1.0]);
    let guess = pressure;
    let next = spare;
    for sweep in 0..sweeps {
        launch("combine", grid, block, [guess, divergence, next, n, 0.2, 0.2, 0.2, 0.2, 0.2, -0.2 * h * h]);
        let old = guess; guess = next; next = old;
    }
    if sweeps % 2 == 1 {
        copy(pressure, spare);
    }
    launch("combine", grid, block, [pressure, u, next_u, n, -slope, slope, 0.0, 0.0, 0.0, 1.0]);
    launch("combine", grid, block, [pressure, v, next_v, n, -slope, 0.0, 0.0, slope, 0.0, 1.0]);
    copy(u, next_u);
    copy(v, next_v);

    launch("advect_dye", grid, block, [u, v, dye, next_dye, n, dt]);
    copy(dye, next_dye);

    // For the pictures: the divergence that is left.
    if animate > 0 || step == steps - 1 {
        launch("combine", grid, block, [u, v, spare, n, -slope, 0.0, slope, 0.0, 0.0, 0.0]);
        launch("combine", grid, block, [v, spare, divergence, n, -slope, 0.0, 0.0, 0.0, slope, 1.0]);
    }
    if animate > 0 && step < steps - 1 {
        frame();
    }
}
