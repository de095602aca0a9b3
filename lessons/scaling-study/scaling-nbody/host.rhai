for step in 0..steps {
    if step % steps_per_frame == 0 {
        frame();
    }
    launch("attract", ceil_div(n, 64), 64, [positions, masses, accelerations, n]);
    launch("advance", ceil_div(2 * n, 256), 256, [accelerations, velocities, positions, 2 * n, dt]);
}
