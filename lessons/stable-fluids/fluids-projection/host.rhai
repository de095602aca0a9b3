let grid = [ceil_div(n, 32), ceil_div(n, 8)];
let block = [32, 8];
let h = 6.283185307179586 / n;
let rate = viscosity * dt / (h * h);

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
            launch("diffuse", grid, block, [pair[0], spare, pair[1], n, rate]);
            launch("diffuse", grid, block, [spare, pair[0], pair[1], n, rate]);
        }
    }

    // The projection, which starts from the last step's pressure.
    launch("find_divergence", grid, block, [u, v, divergence, n]);
    let guess = pressure;
    let next = spare;
    for sweep in 0..sweeps {
        launch("jacobi", grid, block, [guess, next, divergence, n]);
        let old = guess; guess = next; next = old;
    }
    if sweeps % 2 == 1 {
        copy(pressure, spare);
    }
    launch("subtract_gradient", grid, block, [u, v, pressure, n]);

    launch("advect_dye", grid, block, [u, v, dye, next_dye, n, dt]);
    copy(dye, next_dye);

    // For the pictures: the divergence that is left.
    if animate > 0 || step == steps - 1 {
        launch("find_divergence", grid, block, [u, v, divergence, n]);
    }
    if animate > 0 && step < steps - 1 {
        frame();
    }
}
