let tiles = [ceil_div(n, 32), ceil_div(n, 8)];
if frame_every > 0 {
    copy(rival, u);
}

for sweep in 0..sweeps {
    // The application races the lines against Richardson's method.
    if frame_every > 0 {
        launch("richardson", tiles, [32, 8], [rival, b, obstacle, spare, n]);
        if sweep % frame_every == 0 {
            let slot = sweep / frame_every;
            launch("measure", 1, 256, [rival, spare, b, history, n * n, ceil_div(sweeps, frame_every) + slot]);
            launch("richardson", tiles, [32, 8], [u, b, obstacle, factors, n]);
            launch("measure", 1, 256, [u, factors, b, history, n * n, slot]);
            frame();
        }
        copy(rival, spare);
    }
    launch("relax_lines", ceil_div(n, 32), 32, [u, b, obstacle, spare, factors, n]);
    copy(u, spare);
}
