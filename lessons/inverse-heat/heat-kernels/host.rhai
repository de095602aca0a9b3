let blocks = ceil_div(4 * n * n, 128);
zero(temperature);
zero(rz);

for time in 0..steps {
    // Every dot product has a slot of its own in `rz` or `pq`.
    let first = time * (iterations + 1);
    launch("begin_step", blocks, 128, [temperature, r, n]);
    launch("precondition", blocks, 128, [r, p, n]);
    launch("dot_blocks", blocks, 128, [r, p, partials, n]);
    launch("dot_finish", 1, 128, [partials, rz, blocks, first]);
    let old_rz = read(rz, first);

    for slot in first..first + iterations {
        launch("multiply", blocks, 128, [p, q, n]);
        launch("dot_blocks", blocks, 128, [p, q, partials, n]);
        launch("dot_finish", 1, 128, [partials, pq, blocks, slot]);
        let curvature = read(pq, slot);
        let alpha = if curvature > 1e-30 { old_rz / curvature } else { 0.0 };

        launch("combine", blocks, 128, [p, temperature, n, alpha, 1.0]);
        launch("combine", blocks, 128, [q, r, n, -alpha, 1.0]);
        launch("precondition", blocks, 128, [r, z, n]);
        launch("dot_blocks", blocks, 128, [r, z, partials, n]);
        launch("dot_finish", 1, 128, [partials, rz, blocks, slot + 1]);
        let new_rz = read(rz, slot + 1);
        let beta = if old_rz > 1e-30 { new_rz / old_rz } else { 0.0 };

        launch("combine", blocks, 128, [z, p, n, 1.0, beta]);
        old_rz = new_rz;
    }

    launch("sense", 1, 36, [temperature, responses, n, time]);
    if animate == 1 || time == steps - 1 {
        launch("recover", 1, 20, [responses, readings, powers, 9 * (time + 1), lambda]);
        launch("draw_plate", ceil_div(n * n, 128), 128, [temperature, powers, plate, n]);
        frame();
    }
}
